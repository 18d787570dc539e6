"""What several commands share."""

import sys
from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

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


def _switch(name: str, help: str) -> Any:
    return Annotated[bool, Option(name, help=help)]


def _value(metavar: str, help: str, kind: Any = str, **more: Any) -> Any:
    return Annotated[kind | None, Option(metavar=metavar, help=help, **more)]


def _values(metavar: str, help: str, **more: Any) -> Any:
    return _value(metavar, f"{help} Repeatable.", list[str], **more)


# The options of `ask` that an `Agent` takes under the same names.
_RESEARCH: dict[str, Any] = {
    "source": Sources,
    "include": _values("GLOB", "In folders, read only these files."),
    "exclude": _values("GLOB", "In folders, leave these out."),
    "web": _switch("--web", "Search the web as well as the given sources."),
    "follow_links": _switch("--follow-links", "Follow links from a given page, within its site."),
    "search": _values("PROVIDER", "Search with this.", autocompletion=completion.providers),
    "model": ModelName,
    "no_model": NoModel,
    "skills_dir": SkillsDirs,
    "depth": _value("quick|standard|deep", "How far to go."),
    "max_rounds": _value("N", "Search at most this many times over. By default 6, or 2 with no model.", int),
    "max_seconds": MaxSeconds,
    "max_tokens": MaxTokens,
    "max_cost": MaxCost,
    "since": _value("7d|DATE", "Leave out pages known to be older."),
    "site": _values("HOST", "Use only this site."),
    "exclude_site": _values("HOST", "Never use this site."),
    "lang": _value("CODE", "Write in this language, such as en or zh."),
    "style": _value("TEXT", "Tell the model how to write."),
    "cite": Cite,
    "strict": _switch("--strict", "Remove unsupported sentences instead of marking them."),
    "no_review": _switch("--no-review", "Skip the model's review of the report."),
    "recall": _switch("--recall", "Start from what earlier runs found."),
}
_JOINED = ("search", "site", "exclude_site")  # which it takes with commas between their values
_OF_ASK: dict[str, Any] = {
    **_RESEARCH,
    "plan": _switch("--plan", "Show the plan, and let you edit it first."),
    "after": _value("RUN", "Follow up on this run, reusing what it read.", autocompletion=completion.runs),
    "output": Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="Write to .md .html .docx .pdf .json .xlsx .csv .bib .ris"),
    ],
    "as_json": Json,
    "quiet": Quiet,
    "config": Config,
}


def of_ask(*, only: str = "", without: str = "") -> Callable[[_Function], _Function]:
    """Gives a command the options of `ask`, after its own, in `**flags`. `only` and `without` are lists of names."""

    def add_to(command: _Function) -> _Function:
        own = {name: each for name, each in signature(command).parameters.items() if name != "flags"}
        parameters = list(own.values())
        for name in only.split() or _OF_ASK:
            if name not in own and name not in without.split():
                default = False if get_args(_OF_ASK[name])[0] is bool else None
                parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=_OF_ASK[name]))
        # typer learns a command's options from these two.
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return add_to


def for_agent(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The research flags that were given. The settings decide the rest."""
    # A batch's ledger knows them in this order: values, then switches, then those that are joined.
    given = {name: flags[name] for name in _RESEARCH if flags.get(name) is not None and flags[name] is not False}
    given = dict(sorted(given.items(), key=lambda flag: (flag[0] in _JOINED, flag[1] is True)))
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
