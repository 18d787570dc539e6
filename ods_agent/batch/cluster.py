"""Running jobs on other machines, through a DBOS queue. This is the submitter's side."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from ods_agent.batch import database
from ods_agent.batch.jobs import Job, JobResult, failure
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind

_POLL_SECONDS = 0.5
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class ClusterRunner:
    def __init__(self, settings: Settings, options: Mapping[str, Any]) -> None:
        database.check_options(options)
        url = database.database_url(settings)
        from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

        self._options = dict(options)
        self._running: dict[str, Job] = {}
        with database.database_errors():
            database.connect(url).close()
            DBOS.migrate(url)  # no worker may have started yet
            self._client = DBOSClient(
                system_database_url=url,
                application_name=database.APPLICATION,
                serializer=DBOSPortableJSONSerializer(),
                retry_connection_errors=False,
            )

    def start(self, job: Job, note_run: Callable[[str], None]) -> None:
        """A job that an earlier process submitted is found again by its id, and does not run twice."""
        with database.database_errors():
            self._client.enqueue(
                {
                    "queue_name": database.QUEUE,
                    "workflow_name": database.WORKFLOW,
                    "workflow_id": job.id,
                    "app_version": database.VERSION,
                },
                job.model_dump(),
                self._options,
            )
        self._running[job.id] = job

    def collect(self) -> list[tuple[Job, JobResult]]:
        time.sleep(_POLL_SECONDS)
        with database.database_errors():
            ended = self._client.list_workflows(workflow_ids=list(self._running), status=_ENDED, load_input=False)
        jobs = [self._running.pop(workflow.workflow_id) for workflow in ended]
        return [(job, _outcome(workflow)) for job, workflow in zip(jobs, ended, strict=True)]


def _outcome(workflow: Any) -> JobResult:
    if workflow.status != "SUCCESS":
        return failure(ErrorKind.INTERNAL, f"Its workflow ended as {workflow.status}. See the workers' logs.")
    return JobResult.model_validate(workflow.output)
