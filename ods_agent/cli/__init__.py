"""The command line: one module a command. Each imports what it needs when it runs, so that help is quick."""

import gc
import os
import sys
import threading
import traceback
from typing import Annotated

import typer

from ods_agent.cli import ask, batch, chat, check, compare, doctor, init, mcp, memory, route, runs, skill, worker
from ods_agent.cli.options import Config, group
from ods_agent.cli.output import FAILED, INTERRUPTED, complain, exit_status_of, prepare_streams, print_text
from ods_agent.cli.top_level import AskByDefault
from ods_agent.core import __version__
from ods_agent.core.errors import OdsError
from ods_agent.core.processes import workers

_EXIT_SECONDS = 1

app = group(
    """\b
    Examples:
      ods "When does SQLite checkpoint a WAL file?"
      ods ask "What is our retention policy?" --source notes/
      ods runs show last

    A research agent: it searches, reads, and writes a short report in which every sentence traces to a passage.
    """,
    add_completion=True,
)
app.command()(ask.ask)
app.command()(chat.chat)
app.command()(batch.batch)
app.command()(compare.compare)
app.command()(worker.worker)
app.command()(route.route)
app.command()(check.check)
app.command()(mcp.mcp)
app.add_typer(skill.app, name="skill")
app.add_typer(runs.app, name="runs")
app.add_typer(memory.app, name="memory")
app.command()(init.init)
app.command()(doctor.doctor)


def _show_version(wanted: bool) -> None:
    if wanted:
        print_text(f"ods {__version__}")
        raise typer.Exit


@app.callback(cls=AskByDefault)
def _before_any_command(
    config: Config = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    if config:
        os.environ["ODS_CONFIG"] = str(config)


def main() -> None:
    gc.set_threshold(50_000, 20, 20)  # imports and parsing make many objects and few cycles
    prepare_streams()
    try:
        app(prog_name="ods", windows_expand_args=False)  # or a question's %NAME%, $NAME and * would be replaced
    except OdsError as error:
        complain(error.message)
        sys.exit(exit_status_of(error.kind))
    except Exception as error:
        where = traceback.extract_tb(error.__traceback__)[-1]
        bug = "" if isinstance(error, OSError) else f" This is a bug in ods ({where.name}, line {where.lineno})."
        complain(f"{type(error).__name__}: {error}.{bug}")
        sys.exit(FAILED)
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else 0
        sys.stdout.flush()
        if status == INTERRUPTED:  # libraries' own threads must not hold up Ctrl-C
            workers.close()
            os._exit(status)
        # Nor may a library's thread that still waits for a server keep a finished command alive.
        last_resort = threading.Timer(_EXIT_SECONDS, os._exit, [status])
        last_resort.daemon = True
        if threading.active_count() > 1:
            last_resort.start()
        gc.freeze()  # or Python would sweep every page that was read, only to exit
        raise
