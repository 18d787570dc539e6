"""ods memory"""

import re
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli.options import Json, group
from ods_agent.cli.output import print_json, print_table, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.runs.memory import Entry, Memory

Limit = Annotated[int, typer.Option("--limit", "-n", min=0, help="How many to show; 0 for all.")]

app = group(
    """\b
    Examples:
      ods memory search checkpoint
      ods memory forget last

    See and remove what earlier runs found. `ods ask --recall` starts from it.
    """
)


@app.command()
def search(words: list[str], limit: Limit = 10, as_json: Json = False) -> None:
    """\b
    Example:
      ods memory search 软件源

    Find remembered runs by their words, best first.
    """
    _show(_memory().search(" ".join(words), limit or None), as_json)


@app.command("list")
def list_entries(limit: Limit = 20, as_json: Json = False) -> None:
    """\b
    Example:
      ods memory list -n 5

    List the remembered runs, newest first.
    """
    _show(_memory().entries(limit), as_json)


@app.command()
def forget(
    what: Annotated[list[str] | None, typer.Argument(metavar="RUN|WORDS", show_default=False)] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget every run.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """\b
    Examples:
      ods memory forget last
      ods memory forget salary review --yes

    Forget a run, or every run that has all of the given words. The run's own folder stays; see `ods runs prune`.
    """
    memory, named = _memory(), " ".join(what or []).strip()
    if everything == bool(named):
        raise OdsError(ErrorKind.INVALID_INPUT, "Say what to forget: a run, some words, or --all.")
    entries = []
    if everything:
        with suppress(OdsError, ValueError):  # a damaged memory cannot be listed, but must go all the same
            entries = memory.entries()
    elif named == "last":
        entries = memory.entries(1)
    else:
        entries = memory.entries(prefix=named) if re.fullmatch(r"\d{8}[-\da-f]*", named) else []
        entries = entries or memory.search(named, None, every_word=True)
    if named and not entries:
        raise OdsError(ErrorKind.NOT_FOUND, f"Nothing remembered fits {named}. See: ods memory list")
    if len(entries) > 1 and not (yes or everything):
        for entry in entries:
            tell(f"{entry.run_id}  {shorten(entry.question, 90)}")
        if not (sys.stdin.isatty() and typer.confirm(f"Forget these {len(entries)} runs?", err=True)):
            raise OdsError(
                ErrorKind.INVALID_INPUT, f"Nothing was forgotten. To forget these {len(entries)}, add --yes."
            )
    if everything:
        memory.discard()
    else:
        memory.forget([entry.run_id for entry in entries])
    if as_json:
        print_json({"forgotten": [entry.run_id for entry in entries]})
    else:
        print(f"Forgot {len(entries)} run{'s' if len(entries) > 1 else ''}." if entries else "The memory is empty now.")


def _memory() -> "Memory":
    from ods_agent.runs.memory import Memory

    return Memory()


def _show(entries: list["Entry"], as_json: bool) -> None:
    if as_json:
        print_json(entries)
    elif entries:
        rows = [(e.run_id, f"{shorten(e.question, 100)}\n{shorten(e.facts[0].text, 200)}") for e in entries]
        print_table(["Run", "Question and first finding"], rows)
    else:
        tell("Nothing is remembered that fits.")
