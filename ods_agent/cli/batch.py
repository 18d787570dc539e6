"""ods batch"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer
from typer import Argument, Option

from ods_agent.cli import options
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.output import FAILED, INTERRUPTED, WRONG_USAGE, complain, console, print_json, tell, warn
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.batch.jobs import Job, JobResult
    from ods_agent.batch.loop import Summary


@options.of_ask(without="max_cost cite plan after output quiet")
def batch(
    file: Annotated[
        Path, Argument(metavar="FILE|FOLDER", help="XLSX, CSV, JSON Lines, one question a line; or a folder.")
    ],
    table: Annotated[Path, Option("-o", "--output", metavar="OUT", help="A .csv, .xlsx or .jsonl file to write.")],
    jobs: Annotated[
        int | None,
        Option("-j", "--jobs", min=1, max=10_000, metavar="N", help="At a time: 4; 16 files; 256 in a cluster."),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME=QUESTION", help="Ask this of every file, or of every row with its {column}. Repeatable."),
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME|NUMBER", help="The column that holds the questions.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's encoding, such as gbk.")] = None,
    cap: Annotated[
        float | None, Option("--max-cost", metavar="USD", help="One cap for the whole batch, reruns too.")
    ] = None,
    cluster: Annotated[bool, Option("--cluster", help="Have the machines that run `ods worker` answer.")] = False,
    **flags: Unpack[options.Flags],
) -> None:
    """\b
    Examples:
      ods batch questions.csv -o answers.csv --jobs 16
      ods batch questions.txt -o answers.jsonl --depth quick --max-cost 5
      ods batch contracts/ --field 'renews=Does it renew by itself?' -o out.xlsx
      ods batch vendors.xlsx --field 'founded=When was {name} founded?' -o out.xlsx

    Answer a file of questions, or fill a table. Run the same command again to do what is unfinished. Every limit but
    --max-cost is for each question.
    """
    from ods_agent.agent import Agent
    from ods_agent.batch.cluster import ClusterRunner
    from ods_agent.batch.fields import parse_fields
    from ods_agent.batch.folder import rows_of_folder
    from ods_agent.batch.local import ThreadRunner
    from ods_agent.batch.loop import open_batch
    from ods_agent.batch.table import InputRow, read_rows
    from ods_agent.core.config import load_settings, with_options
    from ods_agent.sources.local.overwriting import what_is_read

    config, research = flags["config"], options.for_agent(flags)
    if column and (field or len(column) > 1):
        message = "--column names the one column of questions: give it once, or else use --field NAME=QUESTION."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    fields = parse_fields(field or [])
    hint_at_unused_files(config, flags["skills_dir"])
    if is_folder := file.is_dir():
        if flags["source"]:
            raise OdsError(
                ErrorKind.INVALID_INPUT, "Each row of a folder is read from its own file. Leave out --source."
            )
        research["source"] = [str(file)]
    settings = load_settings(config, **research)
    with_options(settings, {"max_cost": cap})  # refuses a cap that is no amount
    rows: Iterable[InputRow]
    if is_folder:
        rows = rows_of_folder(file, fields, settings, warn, shared=cluster)
        sent = {name: value for name, value in research.items() if name not in ("source", "include", "exclude")}
    else:
        rows, sent = read_rows(file, column[0] if column else None, encoding, warn, fields), research
    runner = ClusterRunner(settings, sent) if cluster else ThreadRunner(Agent(config, **research), settings)
    with open_batch(file, rows, table, what_is_read(config, settings), settings) as work:
        if work.reopened:
            tell(f"Answers to be redone, since their files have changed: {work.reopened:,}.", "yellow")
        if (earlier := work.ledger.recall("flags")) and _in_any_order(earlier) != _in_any_order(repr(sent)):
            tell("Finished rows stay as they are. To redo them with these flags, give -o a new path.", "yellow")
        work.ledger.remember("flags", repr(sent))
        if cluster and work.ledger.waiting():
            tell("Waiting for the workers. If there are none yet, start one: ods worker", "dim")
        with _progress(work.ledger.waiting()) as on_outcome:
            summary = work.run(runner, jobs or (256 if cluster else 16 if is_folder else 4), cap, on_outcome)
    if flags["as_json"]:
        print_json(summary)
    raise typer.Exit(_sum_up(summary))


def _in_any_order(flags: str) -> set[str]:
    """Each name with its value, from the `repr` of a dictionary."""
    return set(re.split(r", (?='\w+': )", flags.strip("{}")))


@contextmanager
def _progress(total: int) -> Iterator[Callable[["Job", "JobResult"], None]]:
    """A bar in a terminal. Elsewhere, a line for each twentieth of the work."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    from ods_agent.batch.jobs import UNFINISHED, outcomes_of

    screen, counts, left = console(stderr=True), {"done": 0, "failed": 0}, TimeRemainingColumn()
    columns = BarColumn(), TextColumn("{task.description}"), left, TextColumn("left")
    bar = Progress(
        *columns, console=screen, transient=True, speed_estimate_period=300, disable=not screen.is_interactive
    )

    def tally() -> str:
        return f"{counts['done']:,} of {total:,} done, {counts['failed']:,} failed,"

    def show(job: "Job", outcome: "JobResult") -> None:
        cells = len(outcomes_of(job, outcome))
        counts["failed" if outcome.progress in UNFINISHED else "done"] += cells
        if outcome.error:
            tell(f"{outcome.progress}: {shorten(job.label, 60)} -> {outcome.error}", "yellow")
        bar.update(task, advance=cells, description=tally())
        if bar.disable and sum(counts.values()) % max(1, total // 20) < cells:
            tell(f"{tally()} {left.render(bar.tasks[0])} left", "dim")

    task = bar.add_task(tally(), total=total)
    with bar:
        yield show


def _sum_up(summary: "Summary") -> int:
    """Say how it went, and give the exit status."""
    if summary.error:
        complain(f"The batch stopped early. {summary.error}")
    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    cost = f" ${summary.cost_usd:.4f} spent in all." if summary.cost_usd else ""
    tell(f"Wrote {summary.output}: {statuses}. Ran {summary.ran:,} in {summary.seconds:.1f} s.{cost}")
    if summary.finished == summary.total:
        return 0
    tell("Run the same command again to do what is unfinished.")
    return {"interrupted": INTERRUPTED, "misconfigured": WRONG_USAGE}.get(summary.stop_reason or "", FAILED)
