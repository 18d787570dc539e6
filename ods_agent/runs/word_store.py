"""What the memory and the index of runs share: a SQLite file of runs and their words, for several processes."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import private_file, private_folder


class WordStore:
    """A table `runs` has an `id` and a `run_id`. A table `words` has each one's terms under the same `id`."""

    schema: tuple[str, ...]
    version: int  # raise it, with a migration, also if `terms` changes: the index is made of them

    def __init__(self, path: Path, patience: float) -> None:
        self.path = path
        self._patience = patience  # seconds to wait for another process

    def discard(self) -> None:
        """The way out when the file is damaged."""
        for path in (self.path, self.path.with_name(f"{self.path.name}-journal")):
            path.unlink(missing_ok=True)

    def _trouble(self, error: Exception) -> str:
        """Deal with a failure, and say what it means."""
        raise NotImplementedError

    @contextmanager
    def _open(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction. There is no write-ahead log, in which forgotten words would linger."""
        try:
            private_folder(self.path.parent)
            private_file(self.path)
            with closing(sqlite3.connect(self.path, timeout=self._patience, isolation_level=None)) as db:
                db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
                db.execute("BEGIN IMMEDIATE" if writing or not _version(db) else "BEGIN")
                if _version(db) > self.version:
                    raise OdsError(ErrorKind.UNREADABLE, f"{self.path} was made by a newer ods. Upgrade to use it.")
                for statement in [] if _version(db) else [*self.schema, f"PRAGMA user_version = {self.version}"]:
                    db.execute(statement)
                yield db
                db.execute("COMMIT")
        except (OSError, sqlite3.Error) as error:
            raise OdsError(ErrorKind.UNAVAILABLE, self._trouble(error)) from None

    def matching(self, wanted: Iterable[str]) -> Iterator[tuple[str, str, str]]:
        """Each run that has any of the terms: its id, the terms of its question, and its other terms."""
        if os.path.exists(self.path):  # noqa: PTH110 (never raises)
            with self._open() as db:
                sql = "SELECT run_id, words.* FROM words JOIN runs ON runs.id = words.rowid WHERE words MATCH ?"
                yield from db.execute(sql, [match_of(wanted)])


def words_table(rest: str) -> str:
    return f"""CREATE VIRTUAL TABLE words USING fts5(question, {rest}, tokenize = "ascii tokenchars '._'")"""


def match_of(wanted: Iterable[str], *, every_word: bool = False) -> str:
    return (" AND " if every_word else " OR ").join(f'"{term}"' for term in sorted(wanted))


def erase_words(db: sqlite3.Connection, run_ids: Iterable[str]) -> None:
    sql = "DELETE FROM words WHERE rowid = (SELECT id FROM runs WHERE run_id = ?)"
    if db.executemany(sql, [[run_id] for run_id in run_ids]).rowcount:
        db.execute("INSERT INTO words (words) VALUES ('rebuild')")  # or old segments would still hold the words


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
