"""What several commands share."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypedDict, TypeVar, get_args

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
ModelName = Annotated[str | None, Option("--model", metavar="NAME", help="Use this model.")]
NoModel = Annotated[bool, Option("--no-model", help="Use no model: plan by rule, and quote the sources.")]
Sources = Annotated[
    list[str] | None,
    Option(metavar="PATH|URL", help="A file, folder or page, or - for standard input. Repeatable."),
]
MaxSeconds = Annotated[float | None, Option(metavar="N", help="Report what there is after this long.")]
MaxTokens = Annotated[
    int | None, Option(metavar="N", help="Spend at most this many model tokens. By default 1,000,000.")
]
MaxCost = Annotated[float | None, Option(metavar="USD", help="Spend at most this much on the model.")]
Cite = Annotated[str | None, Option(metavar="STYLE", help="References in apa, ieee, vancouver, gb-t-7714 or FILE.csl.")]

_Function = TypeVar("_Function", bound=Callable[..., None])
_JOINED = ("search", "site", "exclude_site")  # which an `Agent` takes with commas between their values


class _ResearchFlags(TypedDict):
    """The options of `ask` that an `Agent` takes under the same names."""

    source: Sources
    include: Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, read only these files. Repeatable.")]
    exclude: Annotated[list[str] | None, Option(metavar="GLOB", help="In folders, leave these out. Repeatable.")]
    web: Annotated[bool, Option("--web", help="Search the web as well as the given sources.")]
    follow_links: Annotated[bool, Option("--follow-links", help="Follow links from a given page, within its site.")]
    search: Annotated[
        list[str] | None,
        Option(metavar="PROVIDER", help="Search with this. Repeatable.", autocompletion=completion.providers),
    ]
    model: ModelName
    no_model: NoModel
    skills_dir: SkillsDirs
    depth: Annotated[str | None, Option(metavar="quick|standard|deep", help="How far to go.")]
    max_rounds: Annotated[
        int | None, Option(metavar="N", help="Search at most this many times over. By default 6, or 2 with no model.")
    ]
    max_seconds: MaxSeconds
    max_tokens: MaxTokens
    max_cost: MaxCost
    since: Annotated[str | None, Option(metavar="7d|DATE", help="Leave out pages known to be older.")]
    site: Annotated[list[str] | None, Option(metavar="HOST", help="Use only this site. Repeatable.")]
    exclude_site: Annotated[list[str] | None, Option(metavar="HOST", help="Never use this site. Repeatable.")]
    lang: Annotated[str | None, Option(metavar="CODE", help="Write in this language, such as en or zh.")]
    style: Annotated[str | None, Option(metavar="TEXT", help="Tell the model how to write.")]
    cite: Cite
    strict: Annotated[bool, Option("--strict", help="Remove unsupported sentences instead of marking them.")]
    no_review: Annotated[bool, Option("--no-review", help="Skip the model's review of the report.")]
    recall: Annotated[bool, Option("--recall", help="Start from what earlier runs found.")]


class Flags(_ResearchFlags):
    """All the options of `ask`."""

    plan: Annotated[bool, Option("--plan", help="Show the plan, and let you edit it first.")]
    after: Annotated[
        str | None,
        Option(metavar="RUN", help="Follow up on this run, reusing what it read.", autocompletion=completion.runs),
    ]
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write to .md .html .docx .pdf .json .xlsx .csv .bib .ris"),
    ]
    as_json: Json
    quiet: Quiet
    config: Config


def of_ask(*, only: str = "", without: str = "") -> Callable[[_Function], _Function]:
    """Gives a command `**flags: Unpack[Flags]`, after its own options. Those that it does not offer are unset."""
    kinds = Flags.__annotations__
    unset = {name: False if get_args(kind)[0] is bool else None for name, kind in kinds.items()}
    offered = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=unset[name], annotation=kinds[name])
        for name in only.split() or kinds
        if name not in without.split()
    ]

    def add_to(command: _Function) -> Any:
        @wraps(command)
        def with_all_flags(**given: Any) -> None:
            command(**unset | given)

        *own, _ = signature(command).parameters.values()
        # typer learns a command's options from these two.
        with_all_flags.__signature__ = Signature(own + offered)  # type: ignore[attr-defined]
        with_all_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in own + offered}
        return with_all_flags

    return add_to


def for_agent(flags: Flags) -> dict[str, Any]:
    """The research flags that were given. The settings decide the rest."""
    given: dict[str, Any] = {
        name: value
        for name, value in flags.items()
        if name in _ResearchFlags.__annotations__ and value is not None and value is not False
    }
    if "-" in given.get("source", []):
        piped = _standard_input(flags["config"])
        given["source"] = [piped if source == "-" else source for source in given["source"]]
    return given | {name: ",".join(given[name]) for name in _JOINED if name in given}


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
        return super().invoke(ctx)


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
