"""ods skill"""

from ods_agent.cli.options import group
from ods_agent.cli.skill import browse, new, run

app = group(
    """\b
    Examples:
      ods skill list
      ods skill run search query="SQLite WAL"
      ods skill new greet

    List, run and write skills.
    """
)
app.command("list")(browse.list_skills)
app.command()(browse.show)
app.command()(run.run)
app.command()(new.new)
app.command()(browse.docs)
app.command()(browse.stats)
