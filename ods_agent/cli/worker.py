"""ods worker"""

import time
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.options import Config, SkillsDirs
from ods_agent.cli.output import tell
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.batch.jobs import Job, JobResult


def worker(
    name: Annotated[
        str | None, Option("--id", metavar="ID", help="A name that outlives restarts. Default: HOST-1, HOST-2, ...")
    ] = None,
    jobs: Annotated[
        int | None,
        Option("-j", "--jobs", min=1, metavar="N", help="Questions at a time, for every worker. At first 4."),
    ] = None,
    recover: Annotated[
        list[str] | None, Option(metavar="ID", help="First put this dead worker's questions back. Repeatable.")
    ] = None,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods worker --id alpha --jobs 8
      ods worker --id gamma --recover alpha

    Answer the questions of `ods batch --cluster`. It uses this machine's settings and keys, and runs until stopped.
    """
    from ods_agent.agent import Agent
    from ods_agent.batch.worker import Worker
    from ods_agent.core.config import load_settings

    def show(job: "Job", outcome: "JobResult") -> None:
        tell(f"{outcome.status}: {shorten(job.label, 60)} {outcome.error or ''}", "dim")

    hint_at_unused_files(config, skills_dir)
    member = Worker(Agent(config, skills_dir=skills_dir), load_settings(config), name, show)
    recovered = member.join(jobs, recover or [])
    if recover:
        tell(f"Questions of {', '.join(recover)} put back in the queue: {recovered}.")
    tell(f"Worker {member.name} is ready. Ctrl-C stops it.")
    while True:
        time.sleep(1)
