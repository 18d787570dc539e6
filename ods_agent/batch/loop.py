"""A batch from start to end: keep the runner supplied, book what comes back, and know when to stop."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from ods_agent.batch.jobs import UNFINISHED, Job, JobResult, Runner, outcomes_of
from ods_agent.batch.ledger import Ledger
from ods_agent.batch.seen_files import has_changed
from ods_agent.batch.sheet import Sheet, check_target
from ods_agent.batch.table import InputRow
from ods_agent.core.base import Record
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.sources.local.files import GivenFiles
from ods_agent.sources.local.overwriting import Reads

_WOULD_FAIL_THEM_ALL = (ErrorKind.BAD_KEY, ErrorKind.NO_CREDIT, ErrorKind.MISCONFIGURED, "cannot_write")
_CAP_REACHED = ("max_cost", "What is left of --max-cost would not pay for another question. Raise it to go on.")
_FAILURES_IN_A_ROW = 20
_SAVE_SECONDS = 2
_HEADROOM = 4  # a run must have room for a long reply before it calls the model, though most replies are short


class Summary(Record):
    """`ods batch --json`"""

    output: str
    total: int  # rows or, with fields, cells; and so for the other counts
    finished: int
    failed: int
    pending: int
    degraded: int  # answered during an outage, and so to be done again
    statuses: dict[str, int]
    ran: int  # questions worked on this time
    cost_usd: float  # of the whole batch, earlier runs included
    seconds: float
    stop_reason: str | None  # why it stopped early
    error: str | None


@contextmanager
def open_batch(
    source: Path, rows: Iterable[InputRow], output: Path, reads: Reads | None = None, settings: Settings | None = None
) -> Iterator["Batch"]:
    """Raises for anything that is wrong with the input or the output, before anything is spent."""
    reads = {**(reads or {}), source: "the input"}
    with closing(Ledger(check_target(output, reads), settings.runs_dir if settings else None)) as ledger:
        sheet = Sheet(output, ledger, reads)
        sheet.check_ours()
        ledger.load(rows)
        if output.exists() and ledger.recall("source") not in (None, source.name) and not ledger.knows_any():
            message = f"{output} holds the answers to {ledger.recall('source')}. Give -o another path."
            raise OdsError(ErrorKind.INVALID_INPUT, message)
        ledger.remember("source", source.name)
        given = GivenFiles(settings) if settings else None
        reopened = ledger.reopen(lambda outcome: any(has_changed(file, given) for file in outcome.files))
        yield Batch(ledger, sheet, reopened)


class _Cap:
    """One cost cap for jobs that run side by side: each holds a share while it runs, and gives back what it left."""

    def __init__(self, limit: float, spent: float, held: float, dearest: float | None) -> None:
        self._free = limit - spent - held
        self._dearest = dearest
        self._enough = _HEADROOM * (dearest or 0)
        self._all_in: str | None = None  # the last job that was given all there was

    def reserve(self, job: Job, running: int, slots: int) -> float | None:
        """The job's share, or None if there is too little, at least until others give theirs back.

        Until a question's cost is known, and again near the end, one job runs alone with all that is left.
        """
        if job.share is not None:  # held since an earlier process, though the cap may be lower now
            share = max(0.0, job.share + min(0.0, self._free))
            self._free += job.share
        elif self._dearest is not None and self._free >= self._enough:
            share = max(self._enough, self._free / slots)
        elif running or (self._dearest and self._free < self._dearest):
            return None
        else:
            share = max(0.0, self._free)
        if job.share is None and not running and share >= self._free:
            self._all_in = job.id
        self._free -= share
        return share

    def settle(self, job: Job, counted: float, outcome: JobResult) -> None:
        """What is `counted` includes the calls that a kill cut off, which say nothing of what a question needs."""
        self._free += (job.share or 0) - counted
        if outcome.progress not in UNFINISHED:
            self._dearest = max(self._dearest or 0, outcome.cost_usd or 0)
            self._enough = max(self._enough, _HEADROOM * self._dearest)

    def can_offer_more(self, job: Job) -> bool:
        """After a share proved too small: whether a larger one is to be had. Later shares will be larger."""
        self._enough = max(self._enough, _HEADROOM * (job.share or 0), 1e-6)
        return job.id != self._all_in


class Batch:
    def __init__(self, ledger: Ledger, sheet: Sheet, reopened: int) -> None:
        ledger.admit()
        self.reopened = reopened  # questions that were finished, but whose files have changed
        self.ledger, self._sheet = ledger, sheet
        self._cap: _Cap | None = None
        self._stop: tuple[str, str] | None = None
        self._running = self._ran = self._failures = 0
        self._save_at = 0.0

    def run(
        self,
        runner: Runner,
        jobs: int,
        max_cost: float | None = None,
        on_outcome: Callable[[Job, JobResult], None] = lambda job, outcome: None,
    ) -> Summary:
        began = time.monotonic()
        self._save_at = began + _SAVE_SECONDS
        self._cap = None if max_cost is None else _Cap(max_cost, *self.ledger.money())
        try:
            while self._supply(runner, jobs):
                for job, outcome in (ended := runner.collect()):
                    if self._book(job, outcome):
                        on_outcome(job, outcome)
                if ended:
                    self._save_now_and_then()
        except KeyboardInterrupt:
            self._stop = ("interrupted", "It was interrupted.")
        except OdsError as error:  # the runner is lost, but what it has done is not
            self._stop = (error.kind, error.message)
        self._sheet.write()
        return self._summary(time.monotonic() - began)

    def _supply(self, runner: Runner, jobs: int) -> bool:
        """Start what there is room and money for. False once nothing is running."""
        while not self._stop and self._running < jobs and (job := self.ledger.upcoming()):
            share = self._cap and self._cap.reserve(job, self._running, jobs - self._running)
            if self._cap and share is None:
                self._stop = None if self._running else _CAP_REACHED
                break
            job = job.model_copy(update={"share": share})
            self.ledger.begin(job)
            runner.start(job, partial(self.ledger.note_run, job))
            self._running += 1
        return self._running > 0

    def _book(self, job: Job, outcome: JobResult) -> bool:
        """False if the question goes back in line."""
        self._running -= 1
        cost = self.ledger.end(job, outcome)
        if self._cap:
            self._cap.settle(job, cost, outcome)
        if outcome.status == "pending":  # its share was too small
            if self._cap and not self._cap.can_offer_more(job):
                self._stop = self._stop or _CAP_REACHED
            return False
        self._ran += sum(own.status != "unreadable" for own in outcomes_of(job, outcome))
        if outcome.progress not in ("failed", "degraded"):
            self._failures = 0
        elif outcome.stop_reason in _WOULD_FAIL_THEM_ALL:
            self._stop = self._stop or (outcome.stop_reason, outcome.error or "")
        elif outcome.stop_reason != ErrorKind.INVALID_INPUT:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self._stop = self._stop or ("failing", f"{self._failures} questions failed in a row. {outcome.error}")
        return True

    def _save_now_and_then(self) -> None:
        if (began := time.monotonic()) > self._save_at:
            with suppress(OdsError):  # it may be open in a spreadsheet; the last write reports that
                self._sheet.write()
            self._save_at = time.monotonic() + max(_SAVE_SECONDS, 50 * (time.monotonic() - began))

    def _summary(self, seconds: float) -> Summary:
        counts = self.ledger.counts()
        stop_reason, error = self._stop or (None, None)
        return Summary(
            output=str(self._sheet.path),
            total=sum(counts.values()),
            finished=sum(count for status, count in counts.items() if status not in UNFINISHED),
            failed=counts.get("failed", 0),
            pending=counts.get("pending", 0),
            degraded=counts.get("degraded", 0),
            statuses=counts,
            ran=self._ran,
            cost_usd=round(self.ledger.money()[0], 6),
            seconds=round(seconds, 2),
            stop_reason=stop_reason,
            error=error,
        )
