"""What a batch has done and spent, in SQLite beside its output. One process holds it at a time."""

import hashlib
import json
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.batch.jobs import UNFINISHED, Job, JobResult
from ods_agent.batch.shown import Shown
from ods_agent.batch.table import Cells, InputRow
from ods_agent.batch.value import Value
from ods_agent.batch.workbook_in import Origin, Placed
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.safe_files import make_private, private_file

# An exclusive lock is held until the connection closes, and dies with its process.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -500;
PRAGMA temp.cache_size = -500;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS jobs (
    question TEXT PRIMARY KEY,  -- as `_key` gives it
    status TEXT DEFAULT 'pending',
    tries INTEGER DEFAULT 0,
    running INTEGER DEFAULT 0,
    run_id TEXT,
    spent REAL DEFAULT 0,    -- by that run
    earlier REAL DEFAULT 0,  -- by runs that were given up
    share REAL,              -- held for it while it runs
    outcome TEXT DEFAULT '{}'
);
CREATE TEMP TABLE rows (cells TEXT, numbers TEXT);
CREATE TEMP TABLE asks (row INTEGER, question TEXT, skipped TEXT);  -- for each row, one or else one a field
CREATE INDEX temp.asks_by_question ON asks (question);
CREATE INDEX temp.asks_by_row ON asks (row);
CREATE TEMP TABLE todo (question TEXT, row INTEGER);
CREATE TEMP TABLE busy (question TEXT PRIMARY KEY, row INTEGER UNIQUE);
COMMIT;
"""
_ASKED = "question IN (SELECT question FROM asks)"
_FIRST_ROW = "(SELECT row FROM asks WHERE asks.question = jobs.question ORDER BY rowid LIMIT 1)"
_APART = "\x1f"  # no question or cell keeps a control character


class Ledger:
    """Work is kept by the question's text, so rows may be added, moved or repeated between runs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns: dict[str, None] = {}  # of the input, in order
        self.fields: list[str] = []
        self.origin: Origin | None = None
        self.origin_rows: list[int] = []  # where each row stands there
        self._lock = threading.Lock()
        with suppress(OSError):  # SQLite says what is wrong
            private_file(path)
        make_private(path.with_name(f"{path.name}-wal"))
        try:
            self._db = sqlite3.connect(path, timeout=0.2, isolation_level=None, check_same_thread=False)
            self._db.executescript(_SCHEMA)
        except sqlite3.Error as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                message = (
                    f"Another process is running this batch ({path}). Wait for it to end, or give -o another path."
                )
                raise OdsError(ErrorKind.UNAVAILABLE, message) from None
            raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot use {path}: {error}. Give -o another path.") from None
        self._id = self.recall("id") or secrets.token_hex(8)
        self.remember("id", self._id)

    def close(self) -> None:
        unused = not self._run("SELECT 1 FROM jobs LIMIT 1")
        with self._lock:
            self._db.close()
        if unused:
            self.path.unlink(missing_ok=True)

    def recall(self, name: str) -> Any:
        return next((json.loads(value) for (value,) in self._run("SELECT value FROM facts WHERE name = ?", name)), None)

    def remember(self, name: str, value: Any) -> None:
        self._run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value, default=str))

    def load(self, rows: Iterable[InputRow]) -> None:
        """Take in today's input. Nothing is kept of it until `admit`."""
        for number, row in enumerate(rows, 1):
            self.columns |= dict.fromkeys(row.cells)
            self.fields = [ask.field for ask in row.asks]
            if isinstance(row.cells, Placed):
                self.origin = row.cells.origin
                self.origin_rows.append(row.cells.row)
            numbers = {name: (c.value, c.number_format) for name, c in row.cells.items() if isinstance(c, Shown)}
            self._run(
                "INSERT INTO rows VALUES (?, ?)", exact_json.dumps(row.cells, ensure_ascii=True), json.dumps(numbers)
            )
            asks = [(None if ask.skipped else _key(ask.question, ask.about), ask.skipped) for ask in row.asks]
            for question, skipped in asks or [(row.question, "")]:
                self._run("INSERT INTO asks VALUES (?, ?, ?)", number, question, skipped)

    def knows_any(self) -> bool:
        return bool(self._run(f"SELECT 1 FROM jobs WHERE {_ASKED} LIMIT 1"))

    def reopen(self, is_outdated: Callable[[JobResult], bool]) -> int:
        """Drop the finished answers that no longer hold, and count them. What they cost stays spent."""
        count = position = 0
        while page := self._run(
            "SELECT rowid, outcome FROM jobs WHERE rowid > ? AND json_array_length(outcome, '$.files') "
            f"AND status NOT IN {UNFINISHED} AND {_ASKED} ORDER BY rowid LIMIT 200",
            position,
        ):
            for position, stored in page:
                if is_outdated(JobResult.model_validate_json(stored)):
                    count += 1
                    self._run(
                        "UPDATE jobs SET status = 'pending', outcome = '{}', run_id = NULL, "
                        "earlier = earlier + spent, spent = 0 WHERE rowid = ?",
                        position,
                    )
        return count

    def admit(self) -> None:
        """Line up what is unfinished: first what was under way, and last what has failed most often.

        A question that has left the input is still seen to its end if it holds a share of the cap.
        """
        self._run("INSERT OR IGNORE INTO jobs (question) SELECT question FROM asks WHERE skipped = '' ORDER BY rowid")
        self._run(
            f"INSERT INTO todo SELECT question, {_FIRST_ROW} FROM jobs "
            f"WHERE status IN {UNFINISHED} AND ({_ASKED} OR share > 0) ORDER BY running DESC, tries, rowid"
        )

    def upcoming(self) -> Job | None:
        """The next job whose row has none running. It has a share if it was under way when the last process ended."""
        for key, row, tries, run_id, spent, share in self._run(
            "SELECT question, row, tries, run_id, spent, share FROM todo CROSS JOIN jobs USING (question) "
            "WHERE NOT EXISTS (SELECT 1 FROM busy WHERE busy.row = todo.row) ORDER BY todo.rowid LIMIT 1"
        ):
            name = f"{self._id}-{hashlib.sha256(key.encode()).hexdigest()[:20]}-{tries}"
            job = Job(id=name, question=key, run_id=run_id, spent=spent, share=share)
            if key.startswith(_APART):
                _, job.question, *job.about = key.split(_APART)
                job.shares = self._last_run_in(row)
            return job
        return None

    def _last_run_in(self, row: int | None) -> str | None:
        """Not that of a question which an earlier row asked first, since it holds that row's pages."""
        found = self._run(
            "SELECT run_id FROM asks own CROSS JOIN jobs USING (question) "
            f"WHERE own.row = ? AND {_FIRST_ROW} = own.row AND status NOT IN {UNFINISHED} ORDER BY own.rowid DESC",
            row,
        )
        return found[0][0] if found else None

    def begin(self, job: Job) -> None:
        """Start the upcoming job."""
        key = _key(job.question, job.about)
        ((place, row),) = self._run("SELECT rowid, row FROM todo WHERE question = ? LIMIT 1", key)
        self._run("DELETE FROM todo WHERE rowid = ?", place)
        self._run("INSERT INTO busy VALUES (?, ?)", key, row)
        self._run("UPDATE jobs SET running = 1, share = ? WHERE question = ?", job.share, key)

    def note_run(self, job: Job, run_id: str | None) -> None:
        self._run(
            "UPDATE jobs SET earlier = earlier + spent, spent = 0, run_id = ? WHERE question = ? AND run_id IS NOT ?",
            *(run_id, _key(job.question, job.about), run_id),
        )

    def end(self, job: Job, outcome: JobResult) -> float:
        """Keep the outcome and free the share. Gives what this try cost."""
        if outcome.run_id:
            self.note_run(job, outcome.run_id)
        key = _key(job.question, job.about)
        self._run("DELETE FROM busy WHERE question = ?", key)
        self._run(
            "UPDATE jobs SET status = ?, outcome = ?, spent = coalesce(?, spent), tries = tries + 1, running = 0, "
            "share = NULL WHERE question = ?",
            *(outcome.progress, outcome.model_dump_json(), outcome.cost_usd, key),
        )
        return max(0.0, (outcome.cost_usd or 0) - (job.spent if outcome.run_id == job.run_id else 0))

    def put_back(self, job: Job) -> None:
        """Have it start anew, next."""
        self.note_run(job, None)
        self._run(
            f"INSERT INTO todo (rowid, question, row) SELECT coalesce((SELECT min(rowid) FROM todo), 1) - 1, question, "
            f"{_FIRST_ROW} FROM jobs WHERE question = ?",
            _key(job.question, job.about),
        )

    def money(self) -> tuple[float, float, float | None]:
        """What was spent, what is held, and what the dearest finished question cost."""
        ((spent, held, dearest),) = self._run(
            "SELECT total(spent + earlier), total(share), "
            f"max(CASE WHEN status NOT IN {UNFINISHED} THEN spent END) FROM jobs"
        )
        return spent, held, dearest

    def waiting(self) -> int:
        return int(self._run("SELECT count(*) FROM todo")[0][0])

    def counts(self) -> dict[str, int]:
        """Rows by status or, with fields, cells."""
        return dict(
            self._run(
                "SELECT coalesce(status, 'skipped'), count(*) FROM asks LEFT JOIN jobs USING (question) GROUP BY 1"
            )
        )

    def results(self) -> Iterator[tuple[Cells, JobResult]]:
        """The entries of a batch without fields."""
        return ((cells, outcome) for cells, (outcome,) in self.entries())

    def entries(self) -> Iterator[tuple[Cells, list[JobResult]]]:
        """In the input's order. A repeated question costs only in its first row, so that the column adds up."""
        position = 0
        while page := self._run(
            f"SELECT own.row, cells, numbers, skipped, outcome, spent + earlier, own.row = {_FIRST_ROW} "
            "FROM asks own CROSS JOIN rows ON rows.rowid = own.row LEFT JOIN jobs USING (question) "
            "WHERE own.row > ?1 AND own.row <= ?1 + 200 ORDER BY own.row, own.rowid",
            position,
        ):
            position = page[-1][0]
            for (_, stored, numbers), asks in groupby(page, key=lambda found: found[:3]):
                cells = exact_json.loads(stored)
                cells |= {name: Shown(cells[name], *number) for name, number in json.loads(numbers).items()}
                yield cells, [_outcome(*ask[3:]) for ask in asks]

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.DatabaseError as error:
                message = f"Cannot keep {self.path}: {error}. Check the disk, and run the same command again."
                raise OdsError(ErrorKind.UNAVAILABLE, message) from None


def _key(question: str, about: Sequence[str] | None) -> str:
    """A field's job is not that of the same words asked plainly: it gives a value, about these cells."""
    return question if about is None else _APART.join(["", question, *about])


def _outcome(skipped: str, stored: str, cost: float, first: bool) -> JobResult:
    if skipped:
        return JobResult(status="skipped", value=Value(reason=skipped))
    outcome = JobResult.model_validate_json(stored)
    return outcome.model_copy(update={"cost_usd": round(cost, 6) if first else 0.0}) if cost else outcome
