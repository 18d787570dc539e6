"""What several commands share."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from ods_agent.cli import completion
from ods_agent.cli.output import reserve_stdout, warn
from ods_agent.core.errors import ErrorKind, OdsError

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Limit = Annotated[int, Option("--limit", "-n", min=0, help="How many to show; 0 for all.")]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Show no progress or warnings: only the result, or an error.")]
Config = Annotated[Path | None, Option(metavar="FILE", help="Read settings from this file.")]
Question = Annotated[list[str], typer.Argument(metavar="QUESTION", help="In any language.", show_default=False)]
SkillsDirs = Annotated[list[Path] | None, Option(metavar="DIR", help="Load the skills in this folder. Repeatable.")]
RunName = Annotated[
    str, typer.Argument(metavar="RUN", help="An id, the start of one, or 'last'.", autocompletion=completion.runs)
]
After = Annotated[
    str | None,
    Option(metavar="RUN", help="Follow up on this run, reusing what it read.", autocompletion=completion.runs),
]
ModelName = Annotated[str | None, Option("--model", metavar="NAME", help="Use this model.")]
NoModel = Annotated[bool, Option("--no-model", help="Use no model: plan by rule, and quote the sources.")]
Sources = Annotated[
    list[str] | None,
    Option(metavar="PATH|URL", help="A file, folder or page, or - for standard input. Repeatable."),
]
Included = Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, read only these files. Repeatable.")]
Excluded = Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, leave these out. Repeatable.")]
Web = Annotated[bool, Option("--web", help="Search the web as well as the given sources.")]
FollowLinks = Annotated[bool, Option("--follow-links", help="Follow links from a given page, within its site.")]
Search = Annotated[
    list[str] | None,
    Option(metavar="PROVIDER", help="Search with this. Repeatable.", autocompletion=completion.providers),
]
Depth = Annotated[str | None, Option(metavar="quick|standard|deep", help="How far to go.")]
MaxRounds = Annotated[
    int | None, Option(metavar="N", help="Search at most this many times over. By default 6, or 2 with no model.")
]
MaxSeconds = Annotated[float | None, Option(metavar="N", help="Report what there is after this long.")]
MaxTokens = Annotated[
    int | None, Option(metavar="N", help="Spend at most this many model tokens. By default 1,000,000.")
]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Spend at most this much on the model.")]
Since = Annotated[str | None, Option(metavar="7d|DATE", help="Leave out pages known to be older.")]
Sites = Annotated[list[str] | None, Option(metavar="HOST", help="Use only this site. Repeatable.")]
ExcludedSites = Annotated[list[str] | None, Option(metavar="HOST", help="Never use this site. Repeatable.")]
Lang = Annotated[str | None, Option(metavar="CODE", help="Write in this language, such as en or zh.")]
Style = Annotated[str | None, Option(metavar="TEXT", help="Tell the model how to write.")]
Cite = Annotated[str | None, Option(metavar="STYLE", help="References in apa, ieee, vancouver, gb-t-7714 or FILE.csl.")]
Strict = Annotated[bool, Option("--strict", help="Remove unsupported sentences instead of marking them.")]
NoReview = Annotated[bool, Option("--no-review", help="Skip the model's review of the report.")]
Recall = Annotated[bool, Option("--recall", help="Start from what earlier runs found.")]

_LISTS = ("search", "site", "exclude_site")
_SWITCHES = ("web", "follow_links", "no_model", "strict", "no_review", "recall")
_VALUES = (
    "source",
    "include",
    "exclude",
    "model",
    "skills_dir",
    "depth",
    "max_rounds",
    "max_seconds",
    "max_tokens",
    "since",
    "lang",
    "style",
    "cite",
)


def for_agent(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The research flags that were given, out of a command's arguments. The settings decide the rest."""
    flags = {name: arguments[name] for name in _VALUES if arguments.get(name) is not None}
    flags |= {name: True for name in _SWITCHES if arguments.get(name)}
    if "-" in flags.get("source", []):
        piped = _standard_input(arguments["config"])
        flags["source"] = [piped if source == "-" else source for source in flags["source"]]
    return flags | {name: ",".join(arguments[name]) for name in _LISTS if arguments.get(name)}


def _standard_input(config: Path | None) -> str:
    from ods_agent.core.config import load_settings
    from ods_agent.sources.local.piped import keep_piped

    if not sys.stdin or sys.stdin.isatty():
        message = 'Nothing is piped into --source -. Try: cat notes.txt | ods ask "..." --source -'
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    return keep_piped(sys.stdin.buffer, load_settings(config))


def with_wildcards_expanded(sources: list[str]) -> list[str]:
    """A shell on Windows leaves a `*` as it is, and so does any shell within quotes."""
    from ods_agent.sources.local.wildcards import expanded

    return [name for source in sources for name in expanded(source, warn)]


class _Command(TyperCommand):
    def invoke(self, ctx: Any) -> Any:
        reserve_stdout()  # no sooner, since help and completion are printed while the arguments are parsed
        _close_our_folders()
        return super().invoke(ctx)


def _close_our_folders() -> None:
    """Earlier releases left them open to other users."""
    from ods_agent.core.config.settings import user_folder
    from ods_agent.core.safe_files import make_private

    for kind in ("config", "data", "cache"):
        make_private(user_folder(kind))


class _Group(typer.Typer):
    def command(self, name: str | None = None, **options: Any) -> Any:
        return super().command(name, cls=_Command, **options)


def group(help: str, *, add_completion: bool = False) -> typer.Typer:
    return _Group(
        help=help,
        no_args_is_help=True,
        add_completion=add_completion,
        rich_markup_mode=None,  # plain help takes half the time to start
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
