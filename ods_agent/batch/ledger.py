"""What a batch has done and spent, in SQLite beside its output. One process holds it at a time."""

import hashlib
import json
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ods_agent.batch.jobs import UNFINISHED, Job, Outcome
from ods_agent.batch.table import Cells, Row
from ods_agent.core.errors import ErrorKind, OdsError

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
    question TEXT PRIMARY KEY,
    status TEXT DEFAULT 'pending',
    tries INTEGER DEFAULT 0,
    running INTEGER DEFAULT 0,
    run_id TEXT,
    spent REAL DEFAULT 0,    -- by that run
    earlier REAL DEFAULT 0,  -- by runs that were given up
    share REAL,              -- held for it while it runs
    outcome TEXT DEFAULT '{}'
);
CREATE TEMP TABLE rows (question TEXT, cells TEXT);
CREATE INDEX temp.rows_by_question ON rows (question);
CREATE TEMP TABLE todo (question TEXT);
COMMIT;
"""
_ASKED = "question IN (SELECT question FROM rows)"


class Ledger:
    """Work is kept by the question's text, so rows may be added, moved or repeated between runs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns: dict[str, None] = {}  # of the input, in order
        self._lock = threading.Lock()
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

    def load(self, rows: Iterable[Row]) -> None:
        """Take in today's input. Nothing is kept of it until `admit`."""
        for row in rows:
            self.columns |= dict.fromkeys(row.cells)
            self._run("INSERT INTO rows VALUES (?, ?)", row.question, json.dumps(row.cells))

    def knows_any(self) -> bool:
        return bool(self._run(f"SELECT 1 FROM jobs WHERE {_ASKED} LIMIT 1"))

    def admit(self) -> None:
        """Line up what is unfinished: first what was under way, and last what has failed most often.

        A question that has left the input is still seen to its end if it holds a share of the cap.
        """
        self._run("INSERT OR IGNORE INTO jobs (question) SELECT question FROM rows ORDER BY rowid")
        self._run(
            f"INSERT INTO todo SELECT question FROM jobs WHERE status IN {UNFINISHED} AND ({_ASKED} OR share > 0) "
            "ORDER BY running DESC, tries, rowid"
        )

    def upcoming(self) -> Job | None:
        """The next job. It has a share already if it was under way when the last process ended."""
        for question, tries, run_id, spent, share in self._run(
            "SELECT question, tries, run_id, spent, share FROM todo CROSS JOIN jobs USING (question) "
            "ORDER BY todo.rowid LIMIT 1"
        ):
            name = f"{self._id}-{hashlib.sha256(question.encode()).hexdigest()[:20]}-{tries}"
            return Job(id=name, question=question, run_id=run_id, spent=spent, share=share)
        return None

    def begin(self, job: Job) -> None:
        """Start the upcoming job."""
        self._run("DELETE FROM todo WHERE rowid = (SELECT min(rowid) FROM todo)")
        self._run("UPDATE jobs SET running = 1, share = ? WHERE question = ?", job.share, job.question)

    def note_run(self, job: Job, run_id: str | None) -> None:
        self._run(
            "UPDATE jobs SET earlier = earlier + spent, spent = 0, run_id = ? WHERE question = ? AND run_id IS NOT ?",
            *(run_id, job.question, run_id),
        )

    def end(self, job: Job, outcome: Outcome) -> float:
        """Keep the outcome and free the share. Gives what this try cost."""
        if outcome.run_id:
            self.note_run(job, outcome.run_id)
        self._run(
            "UPDATE jobs SET status = ?, outcome = ?, spent = coalesce(?, spent), tries = tries + 1, running = 0, "
            "share = NULL WHERE question = ?",
            *(outcome.progress, outcome.model_dump_json(), outcome.cost_usd, job.question),
        )
        return max(0.0, (outcome.cost_usd or 0) - (job.spent if outcome.run_id == job.run_id else 0))

    def put_back(self, job: Job) -> None:
        """Have it start anew, next."""
        self.note_run(job, None)
        self._run("INSERT INTO todo (rowid, question) SELECT coalesce(min(rowid), 1) - 1, ? FROM todo", job.question)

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
        """Rows by status."""
        return dict(self._run("SELECT status, count(*) FROM rows JOIN jobs USING (question) GROUP BY status"))

    def results(self) -> Iterator[tuple[Cells, Outcome]]:
        """In the input's order. A repeated question costs only in its first row, so that the column adds up."""
        position = 0
        while page := self._run(
            "SELECT r.rowid, cells, outcome, spent + earlier, "
            "r.rowid = (SELECT min(rowid) FROM rows WHERE question = r.question) "
            "FROM rows r CROSS JOIN jobs USING (question) WHERE r.rowid > ? ORDER BY r.rowid LIMIT 200",
            position,
        ):
            position = page[-1][0]
            for _, cells, stored, cost, first in page:
                outcome = Outcome.model_validate_json(stored)
                if cost:
                    outcome = outcome.model_copy(update={"cost_usd": round(cost, 6) if first else 0.0})
                yield json.loads(cells), outcome

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.DatabaseError as error:
                message = f"Cannot keep {self.path}: {error}. Check the disk, and run the same command again."
                raise OdsError(ErrorKind.UNAVAILABLE, message) from None
