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
app.command("list", short_help="List the skills.")(browse.list_skills)
app.command(short_help="Show what a skill does and the fields it takes.")(browse.show)
app.command(short_help="Run one skill.")(run.run)
app.command(short_help="Write a working skill and its test.")(new.new)
app.command(short_help="Print Markdown that describes every skill.")(browse.docs)
app.command(short_help="Show each skill's calls, success rate and durations.")(browse.stats)
