"""ods compare"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ods_agent.cli import options
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.saving import Target


def compare(
    old: Annotated[str, Argument(metavar="OLD", help="The earlier version: a file or an address.")],
    new: Annotated[str, Argument(metavar="NEW", help="The later one, in any format that ods reads.")],
    model: options.ModelName = None,
    no_model: options.NoModel = False,
    max_seconds: options.MaxSeconds = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    lang: options.Lang = None,
    style: options.Style = None,
    strict: options.Strict = False,
    no_review: options.NoReview = False,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="As for ods ask.")] = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    config: options.Config = None,
) -> None:
    """\b
    Examples:
      ods compare terms-2025.pdf terms-2026.docx
      ods compare old.xlsx new.xlsx -o changes.html

    List every addition, removal and change between two versions of a document. What has only moved or been renumbered
    is no change. With a model, a checked summary comes first.
    """
    flags = options.for_agent(locals())
    from ods_agent.agent import Agent
    from ods_agent.cli.follow_run import follow

    hint_at_unused_files(config, None)
    target = Target.checked(output, config, sources=[old, new], question=old + new) if output else None
    agent = Agent(config, max_cost=max_cost, **flags)
    follow(
        lambda on_event: agent.compare(old, new, on_event=on_event),
        as_json=as_json,
        output=target,
        config=config,
        skills_dir=None,
        quiet=quiet,
    )
