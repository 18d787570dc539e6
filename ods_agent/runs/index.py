"""The index of all of a user's runs: the folders that hold them, and the words of those that may be searched."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from ods_agent.core.config.settings import user_folder
from ods_agent.runs.word_store import WordStore, erase_words, words_table


class Standing(StrEnum):
    SEEN = "seen"  # its folder has gone, and its words with it
    INDEXED = "indexed"
    PRIVATE = "private"  # made with memory turned off
    FORGOTTEN = "forgotten"


class RunIndex(WordStore):
    """It does not say which folder holds which run. The folders are asked, so that no answer is out of date."""

    version = 1
    schema = (
        "CREATE TABLE folders (path BLOB PRIMARY KEY)",
        "CREATE TABLE runs (id INTEGER PRIMARY KEY, run_id TEXT UNIQUE NOT NULL, standing TEXT NOT NULL)",
        words_table("report"),
    )

    def __init__(self, patience: float = 5) -> None:
        super().__init__(user_folder("data") / "history.sqlite", patience)

    def folders(self) -> list[Path]:
        if not os.path.exists(self.path):  # noqa: PTH110 (never raises)
            return []
        with self._open() as db:
            return [Path(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM folders ORDER BY rowid")]

    def standings(self) -> dict[str, str]:
        with self._open() as db:
            return dict(db.execute("SELECT run_id, standing FROM runs"))

    def add_folder(self, runs_dir: Path) -> None:
        with self._open(writing=True) as db:
            _add_folder(db, runs_dir)

    def register(self, path: Path, *, private: bool, words: tuple[str, str] | None = None) -> None:
        with self._open(writing=True) as db:
            _add_folder(db, path.parent)
            if private:
                _promote(db, path.name, Standing.PRIVATE)
            elif words:
                _add_words(db, path.name, words)

    def add_words(self, words: Mapping[str, tuple[str, str]]) -> None:
        with self._open(writing=True) as db:
            for run_id, of_run in words.items():
                _add_words(db, run_id, of_run)

    def drop(self, run_ids: Sequence[str]) -> None:
        """For runs whose folders have gone. The ids stay, or what the memory has of them would be listed instead."""
        with self._open(writing=True) as db:
            erase_words(db, run_ids)
            sql = f"""INSERT INTO runs (run_id, standing) VALUES (?, '{Standing.SEEN}') ON CONFLICT (run_id)
                      DO UPDATE SET standing = excluded.standing WHERE standing = '{Standing.INDEXED}'"""
            db.executemany(sql, [[run_id] for run_id in run_ids])

    def forget(self, run_ids: Sequence[str]) -> None:
        with self._open(writing=True) as db:
            erase_words(db, run_ids)
            sql = "INSERT OR REPLACE INTO runs (run_id, standing) VALUES (?, ?)"
            db.executemany(sql, [[run_id, Standing.FORGOTTEN] for run_id in run_ids])

    def _trouble(self, error: Exception) -> str:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            with suppress(OSError):
                self.discard()
                return f"The index of runs in {self.path} was damaged, and starts afresh."
        return f"Cannot use the index of runs in {self.path}: {error}."


def _add_folder(db: sqlite3.Connection, runs_dir: Path) -> None:
    db.execute("INSERT OR IGNORE INTO folders VALUES (?)", [os.fsencode(os.path.realpath(runs_dir))])


def _promote(db: sqlite3.Connection, run_id: str, standing: Standing) -> int | None:
    """The run's row, unless it was settled already: a private or forgotten run stays so."""
    db.execute("INSERT OR IGNORE INTO runs (run_id, standing) VALUES (?, ?)", [run_id, Standing.SEEN])
    [(row, was)] = db.execute("SELECT id, standing FROM runs WHERE run_id = ?", [run_id])
    if was != Standing.SEEN:
        return None
    db.execute("UPDATE runs SET standing = ? WHERE id = ?", [standing, row])
    return int(row)


def _add_words(db: sqlite3.Connection, run_id: str, words: tuple[str, str]) -> None:
    if row := _promote(db, run_id, Standing.INDEXED):
        db.execute("INSERT INTO words (rowid, question, report) VALUES (?, ?, ?)", [row, *words])
