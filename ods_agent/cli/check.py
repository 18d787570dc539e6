"""ods check"""

import mimetypes
import sys
from codecs import BOM_UTF16_BE
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli import options
from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import FAILED, console, print_json, print_text, tell, warn
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line, shorten

if TYPE_CHECKING:
    from ods_agent.citations.check_report import Audit
    from ods_agent.cli.saving import Target
    from ods_agent.core.claims import Claim

_STYLES = {
    "quoted": "green",
    "matches": "green",
    "inference": "green",
    "unchecked": "yellow",
    "unsupported": "bold red",
    "dead link": "bold red",
    "no such DOI": "bold red",
    "other paper": "bold red",
    "retracted": "bold red",
}
# For each status of a DOI: its label, and its words in the count.
_DOI_WORDS = {
    "found": ("found", "found"),
    "not_found": ("no such DOI", "not found"),
    "other_paper": ("other paper", "of another paper"),
    "retracted": ("retracted", "retracted"),
    "not_checked": ("not checked", "not checked"),
}


def check(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Markdown, DOCX, PDF or HTML, or - for standard input.")],
    source: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Let the report cite this file or folder. Repeatable.")
    ] = None,
    model: options.ModelName = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Check by code alone, with no judge.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Have the model mend a Markdown report. Needs -o.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where --fix writes the mended copy.")
    ] = None,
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
      ods check report.md --fix -o mended.md

    Check the citations of any report: by code, then by a model if one is set.
    Its DOIs are looked up. Exits with 1 if a claim is unsupported, a link is dead,
    a DOI is wrong, a paper was retracted or nothing could be checked.
    """
    from ods_agent.agent import Agent

    if fix != bool(output):
        message = "--fix and -o go together: the report itself is never changed. Try: --fix -o mended.md"
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    markdown, encoding = _read(file, exactly=fix)
    target = _target(output, file, config, source) if output else None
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
    found = agent.check(markdown, Path(file).parent, fix=fix)
    if target and found.mended is not None:
        _write(target, found.mended.encode(encoding, _errors(encoding)))
    for warning in found.warnings:
        warn(warning)
    if found.judge:
        usage = found.usage
        cost = "" if usage.cost_usd is None else f", ${usage.cost_usd:.4f}"
        spent = f"{usage.input_tokens + usage.output_tokens:,} tokens{cost}"
        tell(f"The model {found.judge} was the judge of what code could not settle ({spent}). --no-model turns it off.")
    if as_json:
        print_json(found)
    else:
        _show(found)
    if output:
        _tell_of_mending(found, output)
    if found.nothing_checked:
        raise OdsError(ErrorKind.UNREADABLE, found.nothing_checked)
    raise typer.Exit(0 if found.clean else FAILED)


def _read(file: str, *, exactly: bool) -> tuple[str, str]:
    """The text and its encoding. If it is read `exactly`, the one gives the same bytes again by the other."""
    from ods_agent.citations.check_report import LARGEST_REPORT
    from ods_agent.citations.documents.reading import LARGEST_DOCUMENT, document_as_markdown
    from ods_agent.sources.formats.decoding import decode, encoding_of, is_binary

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
    converted = document_as_markdown(name, body)
    if exactly and (
        converted is not None or mimetypes.guess_type(file)[0] not in (None, "text/markdown", "text/plain")
    ):
        message = f"--fix mends only Markdown, and {name} is not. Save it as Markdown, or leave out --fix and -o."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    if converted is not None:
        body = converted.encode(errors="replace")
    if len(body) > LARGEST_REPORT:
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} has over {LARGEST_REPORT:,} bytes of text. Check it in parts.")
    if "\0" in (text := decode(body)) or is_binary(text):
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} is not text. Save the report as Markdown in UTF-8.")
    if not exactly:
        return text, "utf-8"
    # These codecs leave a byte-order mark in the text, and so put back just the one that was there.
    order = "be" if body.startswith(BOM_UTF16_BE) else "le"
    encoding = encoding_of(body).lower()
    encoding = {"utf-8-sig": "utf-8", "utf-16": f"utf-16-{order}"}.get(encoding, encoding)
    text = body.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    if text.encode(encoding, _errors(encoding)) != body:
        raise OdsError(ErrorKind.INVALID_INPUT, f"{name} cannot be copied as it is. Save it in UTF-8.")
    return text, encoding


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "xmlcharrefreplace"


def _target(output: Path, file: str, config: Path | None, sources: list[str] | None) -> "Target":
    from ods_agent.cli.saving import Target, format_of
    from ods_agent.sources.local.overwriting import check_writable

    is_stream = output.match("/dev/*") or output.match("fd/1") or (output.exists() and not output.is_file())
    if is_stream or format_of(output) not in (None, "md"):
        raise OdsError(ErrorKind.INVALID_INPUT, "The mended copy is a Markdown file. Give -o a name such as mended.md.")
    if file != "-":
        check_writable(output, {Path(file): "the report itself"}, lambda _: None)
    return Target.checked(output, config, sources=sources)


def _write(target: "Target", body: bytes) -> None:
    target.check()  # it may have been edited meanwhile
    try:
        target.replace_with(body)
    except OSError as error:
        message = f"Cannot write {target.path}: {error.strerror}. It is unchanged. Give -o another path."
        raise OdsError(ErrorKind.UNAVAILABLE, message) from None


def _tell_of_mending(found: "Audit", output: Path) -> None:
    kept = [claim for claim in found.claims if not claim.removed]
    mended = sum(bool(claim.was) and claim.verdict != "unsupported" for claim in kept)
    failing = sum(claim.verdict == "unsupported" for claim in kept)
    told = f"Wrote {output}: {mended} mended, {len(found.claims) - len(kept)} dropped, {failing} still unsupported."
    tell(told + " Look for ⚠ in the copy." * ("⚠" in (found.mended or "")), "yellow" if failing else "green")


def _state(claim: "Claim") -> str:
    return "dropped" if claim.removed else claim.state


def _show(found: "Audit") -> None:
    for claim in found.claims:
        notes = [note for note in (claim.was and f"was: {claim.was}", claim.reason) if note]
        if claim.quote and claim.verdict != "quoted":
            notes.append(f"{'quote' if claim.checked_by == 'model' else 'closest'}: {shorten(claim.quote, 200)}")
        _entry(_state(claim), f"{claim.text} {''.join(f'[{number}]' for number in claim.sources)}", notes)
    told = {doi.source for doi in found.dois if doi.status == "retracted"}
    for source in found.sources:
        name = f"[{source.id}] {source.url or source.title}"
        if source.reason:
            _entry(
                "dead link" if source.dead else "abstract" if source.abstract_only else "not read",
                name,
                [source.reason],
            )
        if source.retracted and source.id not in told:
            _entry("retracted", name, ["Its page says that it was retracted."])
    for doi in found.dois:
        if doi.reason:
            _entry(_DOI_WORDS[doi.status][0], f"[{doi.source}] " * bool(doi.source) + doi.doi, [doi.reason])
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in Counter(map(_state, found.claims)).items())
    sources = Counter(source.state for source in found.sources)
    states = ", ".join(f"{count} {state}" for state, count in sources.items())
    print_text(f"\nClaims: {verdicts or 'none'}. Sources: {states or 'none'}.")
    if found.dois:
        print_text(f"DOIs: {', '.join(f'{n} {_DOI_WORDS[status][1]}' for status, n in found.doi_counts.items())}.")


def _entry(word: str, text: str, notes: list[str]) -> None:
    console().print(f"{word:13}", style=_STYLES.get(word, "yellow"), end="")
    console().print(one_line(text), soft_wrap=True)
    for note in notes:
        console().print(" " * 13 + one_line(note), style="dim", soft_wrap=True)
