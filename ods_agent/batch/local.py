"""Running jobs on this machine: a thread each, and one agent for all, so that they share connections and limits."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from ods_agent.agent import Agent
from ods_agent.batch.jobs import Job, JobResult, for_fields, perform
from ods_agent.core import threads
from ods_agent.core.config import Settings
from ods_agent.sources.local.files import GivenFiles

_POLL_SECONDS = 0.2


class ThreadRunner:
    def __init__(self, agent: Agent, settings: Settings) -> None:
        GivenFiles(settings).check()  # or every question would fail on it
        self._agent, self._for_fields, self._settings = agent, for_fields(agent), settings
        self._running: dict[Future[JobResult], Job] = {}

    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        agent = self._agent if job.about is None else self._for_fields
        self._running[threads.start(lambda: perform(agent, self._settings, job, {}, note_run))] = job

    def collect(self) -> list[tuple[Job, JobResult]]:
        ended = wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done
        return [(self._running.pop(future), future.result()) for future in ended]
