"""All that is known of what earlier versions stored. It is applied as a run's folder or the store of runs is read."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from ods_agent.core.config.settings import user_folder
from ods_agent.core.report import Report
from ods_agent.core.safe_files import make_private
from ods_agent.runs.schema import RunInfo, Step, digest_of

# What a prompt asks for, as against the evidence and the instructions that it comes with.
_JOB = re.compile(r"(?m)^(?:Question|Your section|Earlier queries): .*|^<claim id=.*?</claim>")
_KNOWN_BY_THEIR_JOB = ("plan", "assess", "write", "write_section", "write_summary", "judge", "review")


@cache
def close_to_others(runs_dir: Path) -> None:
    """Folders were once left open to other users. The one that holds the runs stays so: it may hold other things."""
    runs = runs_dir.glob("[0-9]" * 8 + "-" + "[0-9]" * 6 + "-????")
    for path in (user_folder("config"), user_folder("data"), user_folder("cache"), *runs):
        make_private(path)


def upgraded_info(stored: dict[str, Any]) -> dict[str, Any]:
    research = stored["settings"].get("research", {})
    if research.get("max_tokens") is None:  # there was no default limit
        research.pop("max_tokens", None)
    for globs in ("include", "exclude"):
        research.setdefault(globs, [])
    return stored


def date_report(report: Report, info: Callable[[], RunInfo]) -> None:
    """A report did not note the day on which its sources were read."""
    report.day = report.day or info().started.astimezone().date()


def keep_its_rules(info: RunInfo) -> None:
    """A run from before the model led is finished as it was begun: in two rounds, and reading nothing whole."""
    research = info.settings["research"]
    if "source_tokens" not in research:
        research["source_tokens"] = 0
        research["max_rounds"] = research["max_rounds"] or (1 if research["depth"] == "quick" else 2)


def upgrade_steps(steps: list[Step]) -> None:
    """Make them as today's code looks for them."""
    decisions = [step for step in steps if step.kind == "decision" and step.output]
    for step in steps:
        if step.kind == "model":  # the first release filed it under the step around it
            step.key = f"{digest_of(None, step.kind, step.name, step.input)}-{step.key.rpartition('-')[2]}"
    for step in decisions:
        step.input = {"step" if name == "link_round" else name: value for name, value in step.input.items()}
    for step in decisions:
        with suppress(LookupError, TypeError):  # one of no known shape is decided again
            step.output = step.output | _lacking_in(step, decisions)


def _lacking_in(step: Step, decisions: list[Step]) -> dict[str, Any]:
    if step.name == "keep_passages" and "passages" in step.output:  # enough to show it, though not to reuse it
        return {"evidence": {"excerpts": step.output["passages"]}}
    if step.name == "keep_passages" and "new" not in step.output:
        return {"new": [[excerpt["source"], excerpt["position"]] for excerpt in step.output["evidence"]["excerpts"]]}
    if step.name == "assess" and "conclusions" in step.output:
        links = [other for other in decisions if other.name == "choose_links" and other.input == step.input]
        return {"pages": [hit for other in links for hit in other.output["hits"]]}
    return {}


class Inheritance:
    """What another version did in a run, and this one has not yet come to.

    Its decisions stand, since effects followed from them. So do the replies that it paid for.
    """

    def __init__(self, steps: Iterable[Step]) -> None:
        self._left = [step for step in steps if step.finished and step.output and step.kind in ("decision", "model")]

    def take(self, step: Step, known: Step | None, validate: Callable[[Any], object]) -> Step | None:
        """The record that stands for this step, if its output is still valid. `known` has the very same key."""
        for earlier in sorted(self._left, key=lambda earlier: earlier is not known):
            if earlier is known or _serves_for(earlier, step):
                with suppress(ValueError):
                    validate(earlier.output)
                    self._left.remove(earlier)
                    return earlier
        return None


def _serves_for(earlier: Step, step: Step) -> bool:
    if (earlier.kind, earlier.name) != (step.kind, step.name):
        return False
    if step.kind == "decision":
        return step.input.items() <= earlier.input.items()  # it may have noted more of its input
    return _job_of(step) is not None and _job_of(step) == _job_of(earlier)


def _job_of(step: Step) -> tuple[str, ...] | None:
    """Of a model call. Its reply still serves when a later version words the same job otherwise."""
    if step.kind != "model" or step.name not in _KNOWN_BY_THEIR_JOB:
        return None
    return step.name, *_JOB.findall(step.input["messages"][-1]["content"])


@contextmanager
def keeping_memory(db: sqlite3.Connection, version: int) -> Iterator[None]:
    """Around the making of today's tables. Format 1 had the facts alone, and their words in a full-text table."""
    if version != 1:
        yield
        return
    db.execute("ALTER TABLE runs RENAME TO old_runs")
    yield
    db.execute("""INSERT INTO runs (run_id, had_folder, fact_words, entry)
                  SELECT run_id, 0, question || char(10) || facts, entry
                  FROM old_runs LEFT JOIN words ON words.rowid = old_runs.id""")
    db.execute("DROP TABLE words")
    db.execute("DROP TABLE old_runs")


def history_beside(store: Path) -> Path | None:
    """The folders, the words of reports and the forgotten ids once had a file of their own."""
    path = store.with_name("history.sqlite")
    return path if os.path.isfile(path) else None  # noqa: PTH113 (never raises)


def take_in_history(db: sqlite3.Connection, store: Path) -> None:
    """The file is removed only once its content is committed. After a kill in between, it is taken in again."""
    if not history_beside(store):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")  # so that only one process at a time touches the file
        if history := history_beside(store):
            _copy_history(db, history)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if history:
            history.with_name(f"{history.name}-journal").unlink(missing_ok=True)
            history.unlink(missing_ok=True)


def _copy_history(db: sqlite3.Connection, history: Path) -> None:
    try:
        with closing(sqlite3.connect(history)) as old:
            folders = old.execute("SELECT path FROM folders ORDER BY rowid").fetchall()
            runs = old.execute("""SELECT run_id, standing, question || char(10) || report
                                  FROM runs LEFT JOIN words ON words.rowid = runs.id""").fetchall()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            return  # damaged or empty: the version that wrote it would have started afresh too
        raise OSError(f"{history}: {error}") from None
    db.executemany("INSERT OR IGNORE INTO folders VALUES (?)", folders)
    for run_id, standing, words in runs:
        if standing == "forgotten":
            db.execute("REPLACE INTO runs (run_id, hidden) VALUES (?, 'forgotten')", [run_id])
        else:
            db.execute("INSERT OR IGNORE INTO runs (run_id) VALUES (?)", [run_id])
            sql = "UPDATE runs SET had_folder = 1, hidden = ?, report_words = ? WHERE run_id = ? AND hidden IS NULL"
            db.execute(sql, ["private" if standing == "private" else None, words, run_id])
