"""Running jobs on this machine: a thread each, and one agent for all, so that they share connections and limits."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress

from ods_agent.agent import Agent
from ods_agent.batch.jobs import UNFINISHED, Job, JobResult, for_fields, perform
from ods_agent.batch.seen_files import files_seen
from ods_agent.core import threads
from ods_agent.core.config import Settings
from ods_agent.core.errors import OdsError
from ods_agent.runs.folder import RunFolder
from ods_agent.sources.local.files import GivenFiles

_POLL_SECONDS = 0.2


class ThreadRunner:
    def __init__(self, agent: Agent, settings: Settings) -> None:
        GivenFiles(settings).check()  # or every question would fail on it
        self._agent, self._for_fields, self._settings = agent, for_fields(agent), settings
        self._running: dict[Future[JobResult], Job] = {}

    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        agent = self._agent if job.about is None else self._for_fields
        self._running[threads.start(lambda: self._perform(agent, job, note_run))] = job

    def _perform(self, agent: Agent, job: Job, note_run: Callable[[str], None]) -> JobResult:
        outcome = perform(agent, self._settings, job, {}, note_run)
        if self._settings.research.local_sources and outcome.run_id and outcome.progress not in UNFINISHED:
            with suppress(OdsError):  # the run was pruned meanwhile
                outcome.files = files_seen(RunFolder(self._settings.runs_dir / outcome.run_id), self._settings)
        return outcome

    def collect(self) -> list[tuple[Job, JobResult]]:
        ended = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        return [(self._running.pop(future), future.result()) for future in ended]
