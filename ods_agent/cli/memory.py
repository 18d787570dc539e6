"""ods memory"""

import re
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli import completion
from ods_agent.cli.options import Json, group
from ods_agent.cli.output import print_json, print_table, print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.runs.memory import Memory, RememberedRun
    from ods_agent.runs.search import RunSearch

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
    what: Annotated[
        list[str] | None, typer.Argument(metavar="RUN|WORDS", show_default=False, autocompletion=completion.runs)
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Forget every run.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: Json = False,
) -> None:
    """\b
    Examples:
      ods memory forget last
      ods memory forget salary review --yes

    Forget a run, or every run that has all of the given words. `ods runs search` no longer finds it. The run's own
    folder stays; see `ods runs prune`.
    """
    from ods_agent.runs.index import RunIndex

    memory, named = _memory(), " ".join(what or []).strip()
    if everything == bool(named):
        raise OdsError(ErrorKind.INVALID_INPUT, "Say what to forget: a run, some words, or --all.")
    runs = _run_search()
    questions: dict[str, str] = {}
    if everything:
        with suppress(OdsError, ValueError):  # a damaged memory cannot be listed, but must go all the same
            questions = _questions(memory.entries())
        memory.discard()
    else:
        questions = _fitting(named, memory, runs)
        if not questions:
            raise OdsError(ErrorKind.NOT_FOUND, f"Nothing remembered fits {named}. See: ods memory list")
        if len(questions) > 1 and not yes:
            _confirm(questions)
        memory.forget(list(questions))
    try:
        RunIndex(patience=30).forget([*questions, *(runs.ids() if everything else [])])
    except OdsError as error:
        _warn(f"{error} `ods runs search` may still find what the memory has forgotten. Mend that, and forget again.")
    count = len(questions)
    if as_json:
        print_json({"forgotten": list(questions)})
    else:
        print_text(f"Forgot {count} run{'s' if count > 1 else ''}." if count else "The memory is empty now.")


def _fitting(named: str, memory: "Memory", runs: "RunSearch") -> dict[str, str]:
    """Ids and questions, also of runs that a search finds though they left nothing to remember."""
    if named == "last":
        return _questions(memory.entries(1))
    questions = {}
    if re.fullmatch(r"\d{8}[-\da-f]*", named):
        questions = _questions(memory.entries(prefix=named))
        for run_id in runs.ids():
            if run_id.startswith(named) and run_id not in questions:
                with suppress(OdsError):
                    questions[run_id] = runs.describe(run_id, set()).question
    if questions:
        return questions
    found = {match.run_id: match.question for match in runs.matches(named, every_word=True)}
    return _questions(memory.search(named, None, every_word=True)) | found


def _questions(entries: list["RememberedRun"]) -> dict[str, str]:
    return {entry.run_id: entry.question for entry in entries}


def _confirm(questions: dict[str, str]) -> None:
    for run_id, question in questions.items():
        tell(f"{run_id}  {shorten(question, 90)}")
    if not (sys.stdin.isatty() and typer.confirm(f"Forget these {len(questions)} runs?", err=True)):
        raise OdsError(ErrorKind.INVALID_INPUT, f"Nothing was forgotten. To forget these {len(questions)}, add --yes.")


def _run_search() -> "RunSearch":
    from ods_agent.core.config import Settings, load_settings
    from ods_agent.runs.search import RunSearch

    try:
        settings = load_settings()
    except OdsError:  # a slip in the settings must not stand in the way of forgetting
        settings = Settings()
    return RunSearch(settings, _warn)


def _warn(message: str) -> None:
    tell(f"warning: {message}", "yellow")


def _memory() -> "Memory":
    from ods_agent.runs.memory import Memory

    return Memory()


def _show(entries: list["RememberedRun"], as_json: bool) -> None:
    if as_json:
        print_json(entries)
    elif entries:
        rows = [(e.run_id, f"{shorten(e.question, 100)}\n{shorten(e.facts[0].text, 200)}") for e in entries]
        print_table(["Run", "Question and first finding"], rows)
    else:
        tell("Nothing is remembered that fits.")
