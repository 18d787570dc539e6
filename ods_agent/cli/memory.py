"""ods memory"""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli import completion
from ods_agent.cli.options import Json, Limit, group
from ods_agent.cli.output import confirmed, print_json, print_table, print_text, tell, warn
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.core.config import Settings
    from ods_agent.runs.memory import RememberedRun
    from ods_agent.runs.store import RunStore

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
    _show(_store().search(" ".join(words), limit or None), as_json)


@app.command("list")
def list_entries(limit: Limit = 20, as_json: Json = False) -> None:
    """\b
    Example:
      ods memory list -n 5

    List the remembered runs, newest first.
    """
    _show(_store().entries(limit), as_json)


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
    store, named = _store(), " ".join(what or []).strip()
    if everything == bool(named):
        raise OdsError(ErrorKind.INVALID_INPUT, "Say what to forget: a run, some words, or --all.")
    if everything:
        questions = _forget_all(store)
    else:
        questions = _fitting(named, store)
        if not questions:
            raise OdsError(ErrorKind.NOT_FOUND, f"Nothing remembered fits {named}. See: ods memory list")
        if len(questions) > 1 and not yes:
            _confirm(questions)
        store.forget(list(questions))
    count = len(questions)
    if as_json:
        print_json({"forgotten": list(questions)})
    else:
        print_text(f"Forgot {count} run{'s' if count > 1 else ''}." if count else "The memory is empty now.")


def _forget_all(store: "RunStore") -> dict[str, str]:
    """Also the runs whose words have not been read yet. A damaged store cannot be listed, but must go all the same."""
    from ods_agent.runs.history import runs_in
    from ods_agent.runs.store import DamagedStoreError

    folders = [_settings().runs_dir]
    try:
        folders += store.folders()
        questions = _questions(store.entries())
        store.forget(list(runs_in(folders)), and_all_others=True)
    except DamagedStoreError:
        questions = {}
        store.discard()
        store.forget(list(runs_in(folders + store.folders())), and_all_others=True)
    return questions


def _fitting(named: str, store: "RunStore") -> dict[str, str]:
    """Ids and questions, also of runs that a search finds though they left nothing to remember."""
    from ods_agent.runs.search import RunSearch
    from ods_agent.runs.store import EVERY_WORD

    if named == "last":
        return _questions(store.entries(1))
    runs, questions = RunSearch(_settings(), warn), {}
    if re.fullmatch(r"\d{8}[-\da-f]*", named):
        questions = _questions(store.entries(prefix=named))
        for run_id in runs.ids():
            if run_id.startswith(named) and run_id not in questions:
                with suppress(OdsError):
                    questions[run_id] = runs.describe(run_id, set()).question
    if questions:
        return questions
    found = {match.run_id: match.question for match in runs.matches(named, EVERY_WORD)}
    return _questions(store.search(named, None, EVERY_WORD)) | found


def _questions(entries: list["RememberedRun"]) -> dict[str, str]:
    return {entry.run_id: entry.question for entry in entries}


def _confirm(questions: dict[str, str]) -> None:
    for run_id, question in questions.items():
        tell(f"{run_id}  {shorten(question, 90)}")
    if not confirmed(f"Forget these {len(questions)} runs?"):
        raise OdsError(ErrorKind.INVALID_INPUT, f"Nothing was forgotten. To forget these {len(questions)}, add --yes.")


def _settings() -> "Settings":
    from ods_agent.core.config import Settings, load_settings

    try:
        return load_settings()
    except OdsError:  # a slip in the settings must not stand in the way of forgetting
        return Settings()


def _store() -> "RunStore":
    from ods_agent.runs.store import RunStore

    return RunStore()


def _show(entries: list["RememberedRun"], as_json: bool) -> None:
    if as_json:
        print_json(entries)
    elif entries:
        rows = [(e.run_id, f"{shorten(e.question, 100)}\n{shorten(e.facts[0].text, 200)}") for e in entries]
        print_table(["Run", "Question and first finding"], rows)
    else:
        tell("Nothing is remembered that fits.")
