"""One use of ods in a process of its own, which may be killed. It is forked, so its imports are done already."""

import faulthandler
import json
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ods_agent import Agent, OdsError, cli

DEADLINE = 60  # seconds
FORK = multiprocessing.get_context("fork")
INTERRUPTED = 130


@dataclass
class Kill:
    """A signal that comes `later` operations on files after the first whose path has `mark`."""

    signal: signal.Signals
    mark: str
    later: int

    def arm(self):
        lock, left = threading.Lock(), None

        def watch(event, arguments):
            nonlocal left
            if event not in ("open", "os.rename", "sqlite3.connect", "subprocess.Popen"):
                return
            with lock:
                if left is not None:
                    left -= 1
                elif self.mark in str(arguments[0]):
                    left = self.later
                if left == 0:
                    os.kill(os.getpid(), self.signal)

        sys.addaudithook(watch)


@dataclass
class Ending:
    exit_status: int
    result: dict | None

    @property
    def was_killed(self):
        return self.exit_status in (-signal.SIGKILL, -signal.SIGINT, INTERRUPTED)

    @property
    def hung(self):
        return self.exit_status == -signal.SIGALRM


def run_ods(way, action, subject, options, kill=None, deadline=DEADLINE):
    """`way` is `by_command` or `by_agent`."""
    printed = Path("../printed.json")
    process = FORK.Process(target=_child, args=(way, action, subject, options, kill, printed, deadline))
    process.start()
    process.join()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)  # whatever it had started
    text, result = printed.read_text(errors="replace"), None
    print(text, flush=True)
    with suppress(ValueError):
        result = json.loads(text)
    return Ending(process.exitcode, result)


def _child(way, action, subject, options, kill, printed, deadline):
    os.setpgid(0, 0)
    os.dup2(os.open(printed, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    faulthandler.register(signal.SIGALRM, chain=True)  # to show where it hangs
    signal.alarm(deadline)
    try:
        if kill:
            kill.arm()
        try:
            way(action, subject, options)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        os._exit(INTERRUPTED)


def by_agent(action, subject, options):
    try:
        result = getattr(Agent(), action)(subject, on_event=lambda e: print(ascii(e), file=sys.stderr), **options)
    except OdsError as error:
        sys.exit(error.message)
    print(result.model_dump_json(), flush=True)


def by_command(action, subject, options):
    words = [action, subject] if action == "ask" else ["runs", action, subject]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif value:
            words += [f"{flag}={one}" for one in (value if isinstance(value, list) else [value])]
    sys.argv = ["ods", *words, "--json"]
    cli.main()
