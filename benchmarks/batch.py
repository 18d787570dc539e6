"""The time that `ods batch` takes for 100 questions, and its peak memory for many.

    python benchmarks/batch.py DATA_FOLDER [--memory COUNT...]

The folder holds xquad_en/corpus.jsonl and xquad_en/questions.jsonl. It needs Linux, for 127.0.0.2 to 127.0.0.9.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path

from web import Web, existing, read_rows

JOBS, LATENCY = 16, 0.3
# One round and one page a question, so that ten thousand end in minutes.
CHEAP = {"ODS_RESEARCH__DEPTH": "quick", "ODS_RESEARCH__PAGES_PER_ROUND": "1", "ODS_SEARCH__HITS_PER_QUERY": "1"}


class SpreadWeb(Web):
    """Pages are on eight hosts, as on the real web, since `ods` reads only a few pages of one host at a time."""

    hosts: list[str]

    def search(self, query: str) -> list[dict[str, str]]:
        hits = super().search(query)
        for hit in hits:
            path = hit["url"].removeprefix(self.url)
            hit["url"] = self.hosts[zlib.crc32(path.encode()) % len(self.hosts)] + path
        return hits


@contextmanager
def spread_web(corpus: Path, latency: float) -> Iterator[Web]:
    with SpreadWeb([corpus], search_latency=latency) as web, ExitStack() as mirrors:
        web.hosts = []
        for number in range(2, 10):
            mirror = mirrors.enter_context(mirror_on(f"127.0.0.{number}", corpus, latency))
            web.hosts.append("http://{}:{}".format(*mirror.server_address))
        yield web


def mirror_on(host: str, corpus: Path, latency: float) -> Web:
    class Mirror(Web):
        def server_bind(self) -> None:
            self.socket.bind((host, 0))
            self.server_name, self.server_port = self.server_address = self.socket.getsockname()

    return Mirror([corpus], page_latency=latency)


def measure(web: Web, questions: list[str], settings: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in.jsonl").write_text("".join(json.dumps({"question": text}) + "\n" for text in questions))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("ODS_")}
        environment |= web.environment | settings | {"ODS_HOME": scratch, "ODS_NEURAL__ENABLED": "false"}
        command = [sys.executable, "-m", "ods_agent", "batch", "in.jsonl", "-o", "out.csv", "--json", f"--jobs={JOBS}"]
        began = time.monotonic()
        with subprocess.Popen(command, cwd=scratch, env=environment, stdout=subprocess.PIPE) as process:
            printed = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
    return (
        f"{len(questions):,} questions: {time.monotonic() - began:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of "
        f"CPU, peak {usage.ru_maxrss / 1024:.0f} MiB, {json.loads(printed)['statuses']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing)
    parser.add_argument("--memory", nargs="+", type=int, metavar="COUNT", help="cheap runs of these sizes instead")
    arguments = parser.parse_args()
    folder = arguments.data / "xquad_en"
    questions = [row["question"] for row in read_rows(folder / "questions.jsonl")]
    with spread_web(folder / "corpus.jsonl", 0 if arguments.memory else LATENCY) as web:
        if not arguments.memory:
            print(measure(web, questions[:100], {}))
        for count in arguments.memory or []:
            # Numbered, since a repeated question is asked only once.
            numbered = [f"{text} ({number})" for number, text in enumerate(islice(cycle(questions), count))]
            print(measure(web, numbered, CHEAP), flush=True)


if __name__ == "__main__":
    main()
