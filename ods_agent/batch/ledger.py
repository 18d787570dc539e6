"""What a batch has done and spent, in SQLite beside its output. One process holds it at a time."""

import hashlib
import json
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

from ods_agent.batch import exact_json
from ods_agent.batch.fields import Ask
from ods_agent.batch.jobs import UNFINISHED, Job, JobResult, RowTask, Value, outcomes_of
from ods_agent.batch.rows import RowJob
from ods_agent.batch.table import Cells, InputRow
from ods_agent.batch.workbook_in import Origin, Placed
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.items import ItemField
from ods_agent.core.safe_files import make_private, private_file
from ods_agent.core.text import printable
from ods_agent.report.grid import Shown
from ods_agent.runs.folder import RunFolder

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
CREATE TEMP TABLE asks (row INTEGER, question TEXT, skipped TEXT, field TEXT, file TEXT);  -- one a row, or one a field
CREATE INDEX temp.asks_by_question ON asks (question);
CREATE INDEX temp.asks_by_row ON asks (row);
CREATE TEMP TABLE todo (question TEXT, row INTEGER);
CREATE INDEX temp.todo_by_row ON todo (row);
CREATE INDEX temp.todo_by_question ON todo (question);
COMMIT;
"""
_ASKED = "question IN (SELECT question FROM asks)"
_FIRST_ROW = "(SELECT row FROM asks WHERE asks.question = jobs.question ORDER BY rowid LIMIT 1)"
_APART, _OF_A_FILE = "\x1f", "\x1e"  # no question or cell keeps a control character
_IS_OF_A_FILE = f"substr(question, 1, 1) = '{_OF_A_FILE}'"
_TO_DO = f"(status IN {UNFINISHED} OR (status = 'unreadable' AND {_IS_OF_A_FILE}))"


class Ledger:
    """Work is kept by the question's text, so rows may be added, moved or repeated between runs."""

    def __init__(self, path: Path, runs_dir: Path | None = None) -> None:
        self.path, self._runs_dir = path, runs_dir
        self.columns: dict[str, None] = {}  # of the input, in order
        self.fields: list[str] = []
        self.of_files = False
        self._keys: dict[str, list[str]] = {}  # of the questions in each job, by its id; the first bears the cost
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
            self.of_files = any(ask.file for ask in row.asks)
            for ask in row.asks:
                key = None if ask.skipped else _key(ask)
                self._run("INSERT INTO asks VALUES (?, ?, ?, ?, ?)", number, key, ask.skipped, ask.field, ask.file)
            if not row.asks:
                self._run("INSERT INTO asks VALUES (?, ?, '', NULL, NULL)", number, row.question)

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

        A file that could not be read is tried again, at no cost. A question that has left the input is seen to its
        end if it holds a share of the cap, unless it was about a file.
        """
        self._run(f"UPDATE jobs SET share = NULL WHERE {_IS_OF_A_FILE} AND NOT {_ASKED}")
        self._run("INSERT OR IGNORE INTO jobs (question) SELECT question FROM asks WHERE skipped = '' ORDER BY rowid")
        self._run(
            f"INSERT INTO todo SELECT question, {_FIRST_ROW} FROM jobs "
            f"WHERE {_TO_DO} AND ({_ASKED} OR share > 0) ORDER BY running DESC, tries, rowid"
        )

    def upcoming(self) -> Job | None:
        """The next question, or all that the next row lacks. It has a share if an earlier process began it."""
        found = self._run(
            "SELECT question, tries, run_id, spent, share, field, file FROM todo CROSS JOIN jobs USING (question) "
            "LEFT JOIN asks USING (question, row) WHERE todo.rowid = (SELECT min(rowid) FROM todo) "
            "OR todo.row = (SELECT row FROM todo ORDER BY rowid LIMIT 1) GROUP BY question ORDER BY min(todo.rowid)"
        )
        if not found:
            return None
        key, tries, run_id, spent, share, _, file = found[0]
        keys, is_row = [own[0] for own in found], key.startswith((_APART, _OF_A_FILE))
        name = f"{self._id}-{hashlib.sha256(''.join(keys).encode()).hexdigest()[:20]}-{tries}{'-row' * is_row}"
        self._keys[name] = keys
        if not is_row:
            return Job(id=name, question=key, run_id=run_id, spent=spent, share=share)
        parts = [own.split(_APART)[1:] for own in keys]
        fields = [ItemField(name=own[5] or "value", question=part[0]) for own, part in zip(found, parts, strict=True)]
        about = [] if file else list(dict.fromkeys(cell for part in parts for cell in part[1:]))
        row = RowTask(fields=fields, about=about, file=file)
        return RowJob(id=name, share=share, row=row, book=partial(self._book, keys[0]))

    def _book(self, key: str, at_most: float) -> None:
        """Under a cap, a row's calls count in full from when they are sent until its outcome says what they cost."""
        self._run(
            "UPDATE jobs SET share = share + spent - ?1, spent = ?1 WHERE question = ?2 AND share IS NOT NULL",
            *(at_most, key),
        )

    def begin(self, job: Job) -> None:
        """Start the upcoming job."""
        for key in self._keys[job.id]:
            self._run("DELETE FROM todo WHERE question = ?", key)
            self._run("UPDATE jobs SET running = 1, share = NULL WHERE question = ?", key)
        self._run("UPDATE jobs SET share = ? WHERE question = ?", job.share, self._keys[job.id][0])
        if job.row:
            self._start_anew(self._keys[job.id][0])

    def note_run(self, job: Job, run_id: str) -> None:
        self._run(
            "UPDATE jobs SET earlier = earlier + spent, spent = 0, run_id = ? WHERE question = ? AND run_id IS NOT ?",
            *(run_id, self._keys[job.id][0], run_id),
        )

    def end(self, job: Job, outcome: JobResult) -> float:
        """Keep the outcome and free the share. Gives what this try cost."""
        if outcome.run_id:
            self.note_run(job, outcome.run_id)
        keys, total = self._keys[job.id], outcome.cost_usd
        if job.row:
            total = total or 0
        elif job.share is not None and outcome.run_id == job.run_id and (cut_off := self._cut_off_in(job.run_id)):
            total = (total or 0) + cut_off
        self._run("BEGIN")
        for key, own in zip(keys, outcomes_of(job, outcome), strict=True):
            cost = total if key == keys[0] else None
            self._run(
                "UPDATE jobs SET status = ?, outcome = ?, spent = coalesce(?, spent), tries = tries + 1, running = 0, "
                "share = NULL WHERE question = ?",
                *(own.progress, own.model_copy(update={"files": outcome.files}).model_dump_json(), cost, key),
            )
        self._run("COMMIT")
        if outcome.status == "pending":
            self._put_back(keys)
        del self._keys[job.id]
        return max(0.0, (total or 0) - (job.spent if outcome.run_id == job.run_id else 0))

    def _cut_off_in(self, run_id: str | None) -> float:
        """The most that may be billed for the run's calls that a kill cut off."""
        if run_id and self._runs_dir:
            with suppress(OdsError):  # it is on a worker
                return sum(cost for _, cost in RunFolder(self._runs_dir / run_id).info().set_aside)
        return 0

    def _put_back(self, keys: Sequence[str]) -> None:
        """Have them start anew, next."""
        for key in reversed(keys):
            self._start_anew(key)
            self._run(
                "INSERT INTO todo (rowid, question, row) SELECT coalesce((SELECT min(rowid) FROM todo), 1) - 1, "
                f"question, {_FIRST_ROW} FROM jobs WHERE question = ?",
                key,
            )

    def _start_anew(self, key: str) -> None:
        self._run("UPDATE jobs SET earlier = earlier + spent, spent = 0, run_id = NULL WHERE question = ?", key)

    def money(self) -> tuple[float, float, float | None]:
        """What was spent, what is held, and what the dearest finished question cost."""
        ((spent, held, dearest),) = self._run(
            "SELECT total(spent + earlier), total(share), "
            f"max(CASE WHEN status NOT IN {UNFINISHED} THEN coalesce(json_extract(outcome, '$.cost_usd'), spent) END) "
            "FROM jobs"
        )
        return spent, held, dearest

    def waiting(self) -> int:
        return int(self._run("SELECT count(*) FROM todo")[0][0])

    def counts(self) -> dict[str, int]:
        """Rows by status or, with fields, cells."""
        return dict(
            self._run(
                "SELECT coalesce(status, ?), count(*) FROM asks LEFT JOIN jobs USING (question) GROUP BY 1",
                self._unasked,
            )
        )

    @property
    def _unasked(self) -> Literal["unreadable", "skipped"]:
        return "unreadable" if self.of_files else "skipped"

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
                yield cells, [self._outcome(*ask[3:]) for ask in asks]

    def _outcome(self, skipped: str, stored: str, cost: float, first: bool) -> JobResult:
        if skipped:
            return JobResult(status=self._unasked, value=Value(reason=skipped))
        outcome = JobResult.model_validate_json(stored)
        return outcome.model_copy(update={"cost_usd": round(cost, 6) if first else 0.0}) if cost else outcome

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(statement, values).fetchall()
            except sqlite3.DatabaseError as error:
                message = f"Cannot keep {self.path}: {error}. Check the disk, and run the same command again."
                raise OdsError(ErrorKind.UNAVAILABLE, message) from None


def _key(ask: Ask) -> str:
    """A field's job is not that of the same words asked plainly: it gives a value, about these cells or this file."""
    return _APART.join([_OF_A_FILE if ask.file else "", ask.question, *map(printable, ask.about)])
