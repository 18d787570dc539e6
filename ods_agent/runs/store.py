"""All that is known of a user's runs outside their folders, in one SQLite file that several processes may share."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import private_file, private_folder
from ods_agent.evidence.question import analyse
from ods_agent.language.words import terms
from ods_agent.runs import upgrade
from ods_agent.runs.memory import RememberedRun

MOST_WORDS, EVERY_WORD = 0.5, 1.0  # shares of a query's terms

_VERSION = 2  # raise it, with a migration, also if `terms` changes: the words are made by it
_SCHEMA = (
    # Runs are copied, moved and deleted by hand, so the folders are asked which of them holds a run.
    "CREATE TABLE folders (path BLOB PRIMARY KEY)",
    """CREATE TABLE runs (
        run_id TEXT PRIMARY KEY,
        hidden TEXT,  -- 'private' if it was made with memory off, or 'forgotten'
        had_folder INTEGER NOT NULL DEFAULT 1,  -- 0 while only its facts are known
        report_words TEXT,  -- while it is finished and has a folder
        fact_words TEXT,
        entry TEXT  -- a RememberedRun
    )""",
)
_FORGET = "UPDATE runs SET hidden = 'forgotten', report_words = NULL, fact_words = NULL, entry = NULL"
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")  # the last is for a missing table


class DamagedStoreError(OdsError):
    pass


class KnownRun(NamedTuple):
    hidden: Literal["private", "forgotten"] | None = None
    report_words: str | None = None
    fact_words: str | None = None  # given only if its folder was never seen


def words_of(question: str, lines: Iterable[str]) -> str:
    """A run as it is searched: a line with the terms of its question, and a line with its other terms."""
    return "\n".join(" ".join(dict.fromkeys(terms(text))) for text in (question, "\n".join(lines)))


def wanted_terms(query: str) -> set[str]:
    return set(analyse(query).terms or terms(query))


def best_first(words: Mapping[str, str], wanted: set[str], share: float) -> list[str]:
    """The runs that have all of the terms, or more than that share of them.

    Those with the most come first, then those with the most in their question, then the newest.
    """
    ranks = []
    for run_id, of_run in words.items():
        found = len(wanted.intersection(of_run.split()))
        if found and (found == len(wanted) or found > share * len(wanted)):
            question = of_run.partition("\n")[0]
            ranks.append((found, len(wanted.intersection(question.split())), run_id))
    return [run_id for _, _, run_id in sorted(ranks, reverse=True)]


class RunStore:
    def __init__(self, patience: float = 30) -> None:
        self.path = user_folder("data") / "memory.sqlite"
        self._patience = patience  # seconds to wait for another process

    def folders(self) -> list[Path]:
        """Each runs folder in which a run was made or searched for."""
        return [Path(os.fsdecode(path)) for (path,) in self._read("SELECT path FROM folders ORDER BY rowid")]

    def runs(self) -> dict[str, KnownRun]:
        sql = "SELECT run_id, hidden, report_words, CASE WHEN NOT had_folder THEN fact_words END FROM runs"
        return {run_id: KnownRun(*rest) for run_id, *rest in self._read(sql)}

    def hidden(self) -> set[str]:
        return {run_id for (run_id,) in self._read("SELECT run_id FROM runs WHERE hidden NOT NULL")}

    def entries(self, limit: int | None = None, prefix: str = "") -> list[RememberedRun]:
        """Newest first."""
        sql = "SELECT entry FROM runs WHERE run_id BETWEEN ? AND ? AND entry NOT NULL ORDER BY run_id DESC LIMIT ?"
        rows = self._read(sql, prefix, f"{prefix}~", limit or -1)  # "~" sorts after every character of an id
        try:
            return [RememberedRun.model_validate_json(entry) for (entry,) in rows]
        except ValueError:
            raise self._damaged("an entry cannot be read") from None

    def search(self, query: str, limit: int | None = 10, share: float = MOST_WORDS) -> list[RememberedRun]:
        """By their questions and facts, best first."""
        words = dict(self._read("SELECT run_id, fact_words FROM runs WHERE fact_words NOT NULL"))
        found = best_first(words, wanted_terms(query), share)[:limit]
        return [entry for run_id in found for entry in self.entries(prefix=run_id)]

    def remember(self, entry: RememberedRun) -> None:
        said = (" ".join([fact.text, fact.quote, fact.title, *fact.labels]) for fact in entry.facts)
        row = [words_of(entry.question, said), entry.model_dump_json(), entry.run_id]
        with self._writing() as db:
            _add_rows(db, [entry.run_id])
            db.execute("UPDATE runs SET fact_words = ?, entry = ? WHERE run_id = ? AND hidden IS NOT 'forgotten'", row)

    def take_in(self, runs_dir: Path | None, words: Mapping[str, str], private: Sequence[str] = ()) -> None:
        """A folder of runs, and the words of reports. A private or forgotten run never gets any."""
        with self._writing() as db:
            if runs_dir:
                db.execute("INSERT OR IGNORE INTO folders VALUES (?)", [os.fsencode(os.path.realpath(runs_dir))])
            _add_rows(db, [*words, *private])
            db.executemany("UPDATE runs SET hidden = 'private' WHERE run_id = ? AND hidden IS NULL", zip(private))
            sql = "UPDATE runs SET had_folder = 1, report_words = ? WHERE run_id = ? AND hidden IS NULL"
            db.executemany(sql, [(of_run, run_id) for run_id, of_run in words.items()])

    def unlist(self, run_ids: Iterable[str]) -> None:
        """For runs whose folders have gone. Their facts stay."""
        with self._writing() as db:
            db.executemany("UPDATE runs SET had_folder = 1, report_words = NULL WHERE run_id = ?", zip(run_ids))

    def forget(self, run_ids: list[str], *, and_all_others: bool = False) -> None:
        """Only the id stays, so that a run's words are never read from its folder again."""
        with self._writing() as db:
            _add_rows(db, run_ids)
            if and_all_others:
                db.execute(_FORGET)
            else:
                db.executemany(f"{_FORGET} WHERE run_id = ?", zip(run_ids))
        # A row that SQLite once moved between pages may have left a copy, which `secure_delete` knows nothing of.
        with suppress(OdsError), self._connection() as db:
            db.execute("VACUUM")

    def discard(self) -> None:
        """The way out when the file is damaged."""
        for path in (self.path, self.path.with_name(f"{self.path.name}-journal")):
            path.unlink(missing_ok=True)

    def _read(self, sql: str, *values: object) -> list[Any]:
        if not (os.path.exists(self.path) or upgrade.history_beside(self.path)):  # noqa: PTH110 (never raises)
            return []
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """There is no write-ahead log, in which forgotten words would linger."""
        try:
            private_folder(self.path.parent)
            private_file(self.path)
            with closing(sqlite3.connect(self.path, timeout=self._patience, isolation_level=None)) as db:
                db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
                if _version(db) > _VERSION:
                    raise OdsError(ErrorKind.UNREADABLE, f"{self.path} was made by a newer ods. Upgrade to use it.")
                if _version(db) < _VERSION:
                    _make_tables(db)
                upgrade.take_in_history(db, self.path)
                yield db
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise self._damaged(str(error)) from None
            raise OdsError(ErrorKind.UNAVAILABLE, f"Cannot use the memory in {self.path}: {error}.") from None

    def _damaged(self, how: str) -> DamagedStoreError:
        message = f"The memory in {self.path} is damaged: {how}. To start afresh, run `ods memory forget --all`."
        return DamagedStoreError(ErrorKind.UNREADABLE, message)


def _make_tables(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        if (version := _version(db)) < _VERSION:  # unless another process was first
            with upgrade.keeping_memory(db, version):
                for statement in _SCHEMA:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {_VERSION}")


def _add_rows(db: sqlite3.Connection, run_ids: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO runs (run_id) VALUES (?)", zip(run_ids))


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
