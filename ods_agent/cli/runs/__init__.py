"""ods runs"""

from ods_agent.cli.options import group
from ods_agent.cli.runs import again, export, listing, prune, show

app = group(
    """\b
    Examples:
      ods runs search checkpoint
      ods runs show last
      ods runs view last
      ods runs resume last

    Inspect earlier runs, or take one up again.
    """
)
app.command("list")(listing.list_runs)
app.command()(listing.search)
app.command()(show.show)
app.command()(export.view)
app.command()(export.export)
app.command()(again.resume)
app.command()(again.replay)
app.command()(again.refresh)
app.command()(prune.prune)
