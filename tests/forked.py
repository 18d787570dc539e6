"""Running the `ods` command in a process that is forked from one with its imports done. That saves a second each."""

import multiprocessing
import os
import sys
import tempfile
from importlib.metadata import entry_points
from pathlib import Path

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()
_IMPORTS = """agent cli cli.follow_run cli.doctor_checks batch.loop report.html.page report.model_writer
    citations.check_report sources.formats.html.reader sources.formats.plain""".split()


def run(arguments, timeout):
    """Its exit status, standard output and standard error."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["openai", "httpcore2", "rich.markdown", *(f"ods_agent.{name}" for name in _IMPORTS)]
    )
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        process = context.Process(target=_main, args=(arguments, dict(os.environ), Path.cwd(), outputs))
        process.start()
        process.join(timeout)
        process.kill()
        return process.exitcode, *(path.read_text(encoding="utf-8") for path in outputs)


def _main(arguments, environment, folder, outputs):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["ods", *arguments]
    entry_points(group="console_scripts")["ods"].load()()
