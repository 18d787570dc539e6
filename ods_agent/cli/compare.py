"""ods compare"""

from typing import Annotated, Unpack

from typer import Argument

from ods_agent.cli import options
from ods_agent.cli.ask import show_run
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.saving import Target


@options.of_ask(
    only="model no_model max_seconds max_tokens max_cost lang style strict no_review output as_json quiet config"
)
def compare(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier version: a file or an address.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later one, in any format that ods reads.")],
    **flags: Unpack[options.Flags],
) -> None:
    """\b
    Examples:
      ods compare terms-2025.pdf terms-2026.docx
      ods compare old.xlsx new.xlsx -o changes.html

    List every addition, removal and change between two versions of a document. What has only moved or been renumbered
    is no change. With a model, a checked summary comes first.
    """
    config, output = flags["config"], flags["output"]
    hint_at_unused_files(config, None)
    target = Target.checked(output, config, sources=[old, new], question=old + new) if output else None
    show_run(lambda agent, events: agent.compare(old, new, on_event=events), flags, target)
