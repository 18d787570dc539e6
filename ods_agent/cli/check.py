"""ods check"""

import os
import re
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli import options
from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import FAILED, console, print_json, print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line, shorten

if TYPE_CHECKING:
    from ods_agent.citations.check_report import Audit

_STYLES = {
    "quoted": "green",
    "matches": "green",
    "unchecked": "yellow",
    "unsupported": "bold red",
    "dead link": "bold red",
}


def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Markdown, DOCX, PDF or HTML, or - for standard input.")],
    source: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Let the report cite this file or folder. Repeatable.")
    ] = None,
    model: options.ModelName = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Check by code alone, with no judge.")] = False,
    max_seconds: options.MaxSeconds = None,
    max_tokens: options.MaxTokens = None,
    max_cost: options.MaxCost = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods check report.md
      ods check report.docx --source notes/ --json

    Check the citations of any report: by code, then by a model if one is set.
    Exits with 1 if a claim is unsupported or a link is dead.
    """
    from ods_agent.agent import Agent

    markdown = _with_whole_paths(_read(file), source or [])
    agent = Agent(
        config,
        source=source,
        model=model,
        no_model=no_model,
        max_seconds=max_seconds,
        max_tokens=max_tokens,
        max_cost=max_cost,
    )
    for path in source or []:
        if not Path(path).expanduser().exists():
            raise OdsError(ErrorKind.INVALID_INPUT, f"--source {path} does not exist. Name a local file or folder.")
    found = agent.check(markdown, Path(file).parent)
    for warning in found.warnings:
        tell(f"Warning: {warning}", "yellow")
    if found.judge:
        usage = found.usage
        cost = "" if usage.cost_usd is None else f", ${usage.cost_usd:.4f}"
        spent = f"{usage.input_tokens + usage.output_tokens:,} tokens{cost}"
        tell(f"The model {found.judge} was the judge of what code could not settle ({spent}). --no-model turns it off.")
    if as_json:
        print_json(found)
    else:
        _show(found)
    if found.sources and all(source.error for source in found.sources):  # a check of nothing must not pass
        raise OdsError(ErrorKind.UNREADABLE, "No source could be read, so nothing was checked. The reasons are above.")
    if found.sources and not any(claim.sources for claim in found.claims):
        message = "No sentence cites a listed source, so nothing was checked. Mark the citations as [1] or as links."
        raise OdsError(ErrorKind.UNREADABLE, message)
    raise typer.Exit(0 if found.clean else FAILED)


def _read(file: str) -> str:
    from ods_agent.citations.check_report import LARGEST_REPORT
    from ods_agent.citations.documents.reading import LARGEST_DOCUMENT, document_as_markdown
    from ods_agent.sources.formats.decoding import decode, is_binary

    name = "Standard input" if file == "-" else file
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            body = stream.read(LARGEST_DOCUMENT + 1)
    except OSError as error:
        raise OdsError(
            ErrorKind.INVALID_INPUT, f"Cannot read {file}: {error.strerror}. Name the report's file."
        ) from None
    if len(body) > LARGEST_DOCUMENT:
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} is over {LARGEST_DOCUMENT:,} bytes. Check it in parts.")
    if (converted := document_as_markdown(name, body)) is not None:
        body = converted.encode(errors="replace")
    if len(body) > LARGEST_REPORT:
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} has over {LARGEST_REPORT:,} bytes of text. Check it in parts.")
    if "\0" in (text := decode(body)) or is_binary(text):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} is not text. Save the report as Markdown in UTF-8.")
    return text


def _with_whole_paths(markdown: str, sources: list[str]) -> str:
    """An export names a file as …/notes/log.md. Its folders are those of the --source that holds it."""
    given = [Path(source).expanduser().absolute() for source in sources]

    def whole(cited: re.Match[str]) -> str:
        paths = (folder / cited[1] for path in given for folder in (path.parent, path))
        return next((f"`{path}`" for path in paths if os.path.isfile(path)), cited[0])  # noqa: PTH113 (never raises)

    return re.sub(r"`…[/\\]([^`\n]+)`", whole, markdown)


def _show(found: "Audit") -> None:
    for claim in found.claims:
        notes = [claim.reason] if claim.reason else []
        if claim.quote and claim.verdict != "quoted":
            notes.append(f"{'quote' if claim.checked_by == 'model' else 'closest'}: {shorten(claim.quote, 200)}")
        _entry(claim.verdict, f"{claim.text} {''.join(f'[{number}]' for number in claim.sources)}", notes)
    for source in found.sources:
        if source.reason:
            _entry(
                "dead link" if source.dead else "not read",
                f"[{source.id}] {source.url or source.title}",
                [source.reason],
            )
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(c.verdict for c in found.claims).items())
    sources = Counter("dead" if s.dead else "not read" if s.reason else "read" for s in found.sources)
    print_text(f"\nClaims: {verdicts}. Sources: {', '.join(f'{n} {state}' for state, n in sources.items()) or 'none'}.")


def _entry(word: str, text: str, notes: list[str]) -> None:
    console().print(f"{word:13}", style=_STYLES.get(word, "yellow"), end="")
    console().print(one_line(text), soft_wrap=True)
    for note in notes:
        console().print(" " * 13 + one_line(note), style="dim", soft_wrap=True)
