"""Running jobs on this machine: a thread each, and one agent for all, so that they share connections and limits."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress

from ods_agent.agent import Agent
from ods_agent.batch.jobs import UNFINISHED, Job, JobResult, perform
from ods_agent.batch.rows import fill_row
from ods_agent.batch.seen_files import files_seen
from ods_agent.core import threads
from ods_agent.core.code_version import code_version
from ods_agent.core.config import Settings
from ods_agent.core.errors import OdsError
from ods_agent.runs.folder import RunFolder
from ods_agent.sources.local.files import GivenFiles

_POLL_SECONDS = 0.2


class ThreadRunner:
    def __init__(self, agent: Agent, settings: Settings) -> None:
        GivenFiles(settings).check()  # or every question would fail on it
        code_version()  # now, or each of the first jobs would read all the code for itself
        self._agent, self._settings = agent, settings
        self._running: dict[Future[JobResult], Job] = {}

    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        self._running[threads.start(lambda: self._perform(job, note_run))] = job

    def _perform(self, job: Job, note_run: Callable[[str], None]) -> JobResult:
        if job.row:
            return fill_row(self._agent, self._settings, job, {})
        outcome = perform(self._agent, self._settings, job, {}, note_run)
        if self._settings.research.local_sources and outcome.run_id and outcome.progress not in UNFINISHED:
            with suppress(OdsError):  # the run was pruned meanwhile
                run = RunFolder(self._settings.runs_dir / outcome.run_id)
                read = [name for source in run.result().sources for name in (source.url, *source.copies)]
                outcome.files = files_seen(read, run.info().started.timestamp(), self._settings)
        return outcome

    def collect(self) -> list[tuple[Job, JobResult]]:
        ended = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        return [(self._running.pop(future), future.result()) for future in ended]
