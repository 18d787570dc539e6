"""Time whole `ods` commands against a web and a scripted model on loopback.

    python benchmarks/speed.py FOLDER_OF_HTML... [--beside PYTHON]

Give it the HTML manuals of Python and SQLite. A search or page takes 0.3 s and a model call 1.0 s. It needs Linux.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import peer
from web import Web, existing

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model, prompt_of

HOSTS, LATENCY, MODEL_LATENCY = 8, 0.3, 1
# Each question, with the queries that a model would think of.
QUESTIONS = {
    "How do SQLite's write-ahead log and rollback journal differ, and when is the log checkpointed?": [
        *("SQLite write-ahead log readers writers", "SQLite rollback journal commit", "SQLite checkpoint threshold"),
        *("SQLite WAL drawbacks", "PRAGMA synchronous durability"),
    ],
    "What happens to the other tasks of an asyncio.TaskGroup when one fails?": [
        *("asyncio TaskGroup failure", "asyncio task cancellation", "ExceptionGroup except star"),
        *("asyncio gather exceptions", "asyncio CancelledError shield"),
    ],
    "May threads share a connection of Python's sqlite3 module?": [
        *("Python sqlite3 check_same_thread", "sqlite3 threadsafety", "SQLite threading modes"),
        *("SQLite mutex serialized", "SQLite database is locked busy"),
    ],
}
ASPECTS = ["", *"defaults speed pitfalls settings design versions testing recovery tuning debugging".split()]
MODES = {
    "two rounds": ["--max-rounds", "2"],
    "quick": ["--depth", "quick"],
    "deep, two rounds": ["--depth", "deep", "--max-rounds", "2"],  # as many as gpt-researcher's deep mode has
    "deep, six rounds": ["--depth", "deep"],
    "no model": ["--no-model"],
}
PEER_MODES = {"gpt-researcher": "research_report", "gpt-researcher, deep": "deep"}
# A child inherits its parent's peak memory, so a small process stands between this one and the command.
LAUNCHER = """import json, os, subprocess, sys, time
began = time.monotonic()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(json.dumps([status, time.monotonic() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))"""

Figures = list[float]  # wall seconds, CPU seconds and peak megabytes come first


def variations(queries: list[str]) -> Iterator[str]:
    return iter([f"{query} {aspect}".strip() for aspect in ASPECTS for query in queries])


def slowly(reply: Callable[[object], object]) -> Callable[[object], object]:
    return lambda request: time.sleep(MODEL_LATENCY) or reply(request)


def script(model: Model, queries: list[str]) -> None:
    """Plan, always ask for another round, write thirty sentences to be checked, and find nothing to object to."""
    unused = variations(queries)

    def outline(_: object) -> dict:
        sections = [{"title": query, "queries": [query]} for query in islice(unused, 3)]
        return {"lane": "research", "sections": sections}

    replies = {
        "PlanReply": lambda _: {"lane": "research", "queries": list(islice(unused, 3))},
        "DeepPlanReply": outline,
        "AssessmentReply": lambda _: {"sufficient": False, "gaps": ["details"], "queries": list(islice(unused, 2))},
        "ReviewReply": lambda _: {"problems": []},
        "JudgeReply": lambda _: {"claims": []},
        "text": lambda _: " ".join(f"The manual explains case {n} of this behaviour. [{n % 3 + 1}]" for n in range(30)),
    }
    model.defaults = {kind: slowly(reply) for kind, reply in replies.items()}


def measure(arguments: list[str], environment: dict[str, str]) -> Figures:
    return measure_command([str(Path(sys.executable).with_name("ods")), *arguments], environment)


def measure_command(command: list[str], environment: dict[str, str]) -> Figures:
    """With an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        variables = {"PATH": os.defpath, "HOME": home, "ODS_HOME": home, **environment}
        launched = [sys.executable, "-S", "-c", LAUNCHER, *command]
        finished = subprocess.run(launched, cwd=home, env=variables, capture_output=True, text=True, check=True)
    status, *figures = json.loads(finished.stdout)
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{finished.stderr[-2000:]}")
    return figures


def medians(rows: Iterable[Figures]) -> Figures:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


def measure_question(question: str, web: Web, beside: str | None) -> Iterator[tuple[str, Figures]]:
    for mode, flags in MODES.items():
        with Model() as model:
            script(model, QUESTIONS[question])
            environment = web.environment | {"ODS_MODEL__NAME": "scripted", "ODS_MODEL__BASE_URL": model.base_url}
            yield mode, measure(["ask", question, *flags], environment) + calls_to(model)
    for mode, report_type in PEER_MODES.items() if beside else ():
        with Model() as model:
            model.defaults = {"text": slowly(peer.replies(question, variations(QUESTIONS[question])))}
            command = [beside, "-c", peer.PROGRAM, question, report_type]
            yield mode, measure_command(command, peer.environment(web, model.base_url)) + calls_to(model)


def calls_to(model: Model) -> Figures:
    """How many, and the characters of their prompts."""
    calls = model.seen("/v1/chat/completions")
    return [len(calls), sum(len(prompt_of(call)) for call in calls)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=existing)
    parser.add_argument("--beside", type=os.path.abspath, metavar="PYTHON", help="one that has gpt-researcher 0.16.1")
    arguments = parser.parse_args()
    rows = defaultdict(list)
    with Web(arguments.folders, search_latency=LATENCY, page_latency=LATENCY, hosts=HOSTS) as web:
        for question in QUESTIONS:
            for mode, figures in measure_question(question, web, arguments.beside):
                rows[mode].append(figures)

    print("| Medians | Wall s | CPU s | Peak MB | Model calls | Prompt characters |\n|---|---|---|---|---|---|")
    for mode in rows:
        print("| {} | {:.2f} | {:.2f} | {:.0f} | {:.0f} | {:,.0f} |".format(mode, *medians(rows[mode])))
    print("| --help | {:.2f} | {:.2f} | {:.0f} | | |".format(*medians(measure(["--help"], {}) for _ in range(9))))
    for mode in MODES if arguments.beside else ():
        other = "gpt-researcher, deep" if "deep" in mode else "gpt-researcher"
        ratios = (ours / theirs for ours, theirs in zip(medians(rows[mode]), medians(rows[other]), strict=True))
        print("| {} beside {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |".format(mode, other, *ratios))


if __name__ == "__main__":
    main()
