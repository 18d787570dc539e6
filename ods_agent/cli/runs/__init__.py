"""ods runs"""

from ods_agent.cli.options import group
from ods_agent.cli.runs import again, inspect

app = group(
    """\b
    Examples:
      ods runs show last
      ods runs resume last

    Inspect earlier runs, or take one up again.
    """
)
app.command("list")(inspect.list_runs)
app.command()(inspect.show)
app.command()(again.resume)
app.command()(again.replay)
app.command()(again.refresh)
