"""All that is known of what earlier versions stored. It is applied as a run's folder or the store of runs is read."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ods_agent.runs.schema import RunInfo, Step, digest_of

# What a prompt asks for, as against the evidence and the instructions that it comes with.
_JOB = re.compile(r"(?m)^(?:Question|Your section|Earlier queries): .*|^<claim id=.*?</claim>")
_KNOWN_BY_THEIR_JOB = ("plan", "assess", "write", "write_section", "write_summary", "judge", "review")


def upgraded_info(stored: dict[str, Any]) -> dict[str, Any]:
    research = stored["settings"].get("research", {})
    if research.get("max_tokens") is None:  # there was no default limit
        research.pop("max_tokens", None)
    return stored


def keep_its_rules(info: RunInfo) -> None:
    """A run from before the model led is finished as it was begun: in two rounds, and reading nothing whole."""
    research = info.settings["research"]
    if "source_tokens" not in research:
        research["source_tokens"] = 0
        research["max_rounds"] = research["max_rounds"] or (1 if research["depth"] == "quick" else 2)


def upgraded_steps(steps: Sequence[Step]) -> list[Step]:
    """Copies, as today's machine would look for them."""
    copies = [step.model_copy() for step in steps]
    for step in copies:
        if step.kind == "model":  # the first release filed it under the step around it
            step.key = f"{digest_of(None, step.kind, step.name, step.input)}-{step.key.rpartition('-')[2]}"
        elif step.kind == "decision" and step.output:
            step.input = {"step" if name == "link_round" else name: value for name, value in step.input.items()}
    for step in (step for step in copies if step.kind == "decision" and step.output):
        if step.name == "keep_passages" and "evidence" in step.output and "new" not in step.output:
            keys = [[excerpt["source"], excerpt["position"]] for excerpt in step.output["evidence"]["excerpts"]]
            step.output = step.output | {"new": keys}
        elif step.name == "assess" and "conclusions" in step.output:
            links = [other for other in copies if other.name == "choose_links" and other.input == step.input]
            step.output = step.output | {"pages": [hit for other in links for hit in other.output["hits"]]}
    return copies


def job_of(step: Step) -> tuple[str, ...] | None:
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
