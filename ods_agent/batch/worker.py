"""A cluster's worker: it takes jobs from the DBOS queue, and answers them with its own settings and keys."""

import socket
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

from ods_agent.agent import Agent
from ods_agent.batch import database
from ods_agent.batch.jobs import Job, JobResult, failure, perform
from ods_agent.batch.rows import fill_row
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError

_DEFAULT_JOBS = 4


class Worker:
    def __init__(
        self, agent: Agent, settings: Settings, name: str | None, on_outcome: Callable[[Job, JobResult], None]
    ):
        self._agent, self._settings, self._on_outcome = agent, settings, on_outcome
        self._url = database.database_url(settings)
        with database.database_errors():
            self._connection = database.connect(self._url)
            # So that the server frees the name a minute after this machine vanishes, not two hours after.
            self._connection.execute(
                "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
            )
            names = [name] if name else (f"{socket.gethostname()}-{number}" for number in count(1))
            self.name = next(filter(self._claim, names), "")
        if not self.name:
            raise OdsError(ErrorKind.INVALID_INPUT, f"A worker named {name} is running. Give another --id.")

    def join(self, jobs: int | None, dead: Sequence[str]) -> int:
        """Start taking jobs, in the background. Gives how many of the dead workers' jobs went back in the queue."""
        from dbos import DBOS, DBOSPortableJSONSerializer

        @DBOS.step()
        def research(job: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
            return self._research(Job(**job), options).model_dump()

        @DBOS.workflow(name=database.WORKFLOW)
        def answer(job: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
            return research(job, options)

        with database.database_errors():
            if alive := [name for name in dead if not self._claim(name)]:
                message = f"The worker {alive[0]} is still connected. Stop it, or wait a minute if its machine is gone."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
            DBOS(
                config={
                    "name": database.APPLICATION,
                    "system_database_url": self._url,
                    "application_version": database.VERSION,
                    "executor_id": self.name,
                    "serializer": DBOSPortableJSONSerializer(),
                    "sys_db_pool_size": 4,
                    "log_level": "WARNING",
                }
            )
            DBOS.launch()
            DBOS.register_queue(
                database.QUEUE,
                worker_concurrency=jobs or _DEFAULT_JOBS,
                on_conflict="always_update" if jobs else "never_update",
            )
            recovered = DBOS.recover_workflows(list(dead))
            for name in dead:
                self._connection.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])
        return len(recovered)

    def _claim(self, name: str) -> bool:
        """DBOS takes a name's unfinished jobs for abandoned, so two live workers must never share one."""
        claimed = self._connection.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [name])
        return bool(claimed.fetchone()[0])

    def _research(self, job: Job, options: dict[str, Any]) -> JobResult:
        from dbos import DBOS

        try:
            database.check_options(options)  # whatever the submitter has checked
        except OdsError as error:
            return failure(error.kind, error.message)
        # A recovered job goes on with the run that it had begun.
        if begun := DBOS.get_event(DBOS.workflow_id or job.id, "run", timeout_seconds=0):
            job = Job.model_validate(job.model_dump() | {"run_id": begun, "spent": 0})
        if job.row:
            outcome = fill_row(self._agent, self._settings, job, options)
        else:
            outcome = perform(self._agent, self._settings, job, options, partial(DBOS.set_event, "run"))
        self._on_outcome(job, outcome)
        return outcome
