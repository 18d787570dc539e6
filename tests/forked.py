"""Running the `ods` command in a process that is forked from one with its imports done. That saves a second each."""

import multiprocessing
import os
import sys
import tempfile
from importlib.metadata import entry_points
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()


def run(arguments, timeout):
    """Its exit status, standard output and standard error."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["warmed"])
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):  # or it would not find that module
        forkserver.ensure_running()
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
