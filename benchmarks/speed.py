"""Time whole `ods` commands against a web and a scripted model on loopback.

    python benchmarks/speed.py FOLDER_OF_HTML...

Give it the HTML manuals of Python and SQLite. A search or page takes 0.3 s and a model call 1.0 s. It needs `os.wait4`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from web import Web, existing

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model

# Each question, with three queries for the first round and two for the second.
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
MODES = {"standard": [], "quick": ["--depth", "quick"], "no model": ["--no-model"]}
# A child inherits its parent's peak memory, so a small process stands between this one and ods.
LAUNCHER = """import json, os, subprocess, sys, time
began = time.monotonic()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([status, time.monotonic() - began, used.ru_utime + used.ru_stime, peak]))"""


def script(model: Model, queries: list[str]) -> None:
    """Plan, always ask for a second round, write thirty sentences to be checked, and find nothing to object to."""
    replies = {
        "PlanReply": {"lane": "research", "queries": queries[:3]},
        "AssessmentReply": {"sufficient": False, "gaps": ["details"], "queries": queries[3:]},
        "ReviewReply": {"problems": []},
        "JudgeReply": {"claims": []},
        "text": " ".join(f"The manual explains case {n} of this behaviour. [{n % 3 + 1}]" for n in range(30)),
    }
    model.defaults = {kind: lambda request, reply=reply: time.sleep(1) or reply for kind, reply in replies.items()}


def measure(arguments: list[str], environment: dict[str, str]) -> list[float]:
    """Wall seconds, CPU seconds and peak megabytes, with an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-S", "-c", LAUNCHER, str(Path(sys.executable).with_name("ods")), *arguments]
        variables = {"PATH": os.defpath, "ODS_HOME": home, "ODS_NEURAL__ENABLED": "false", **environment}
        status, *figures = json.loads(subprocess.check_output(command, cwd=home, env=variables))
    if status:
        sys.exit(f"ods {' '.join(arguments)} failed")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=existing)
    print("| Medians | Wall s | CPU s | Peak MB | Model calls | Prompt characters |\n|---|---|---|---|---|---|")
    with Web(parser.parse_args().folders, search_latency=0.3, page_latency=0.3) as web, Model() as model:
        # All pages are on one host here, where a real search spreads them over several.
        environment = web.environment | {"ODS_FETCH__PER_HOST": "8"}
        environment |= {"ODS_MODEL__NAME": "scripted", "ODS_MODEL__BASE_URL": model.base_url}
        for mode, flags in MODES.items():
            rows = []
            for question, queries in QUESTIONS.items():
                script(model, queries)
                model.requests.clear()
                figures = measure(["ask", question, *flags], environment)
                rows.append([*figures, len(model.requests), sum(map(len, model.prompts()))])
            print("| {} | {:.2f} | {:.2f} | {:.0f} | {:.0f} | {:,.0f} |".format(mode, *medians(rows)))
    print("| --help | {:.2f} | {:.2f} | {:.0f} | | |".format(*medians([measure(["--help"], {}) for _ in range(9)])))


def medians(rows: list[list[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rows, strict=True)]


if __name__ == "__main__":
    main()
