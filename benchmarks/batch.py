"""The time that `ods batch` takes for 100 questions, and its peak memory for many.

    python benchmarks/batch.py DATA_FOLDER [--beside PYTHON | --memory COUNT...]

The folder holds xquad_en/corpus.jsonl and xquad_en/questions.jsonl. It needs Linux.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from speed import HOSTS, LATENCY, Figures, measure_command
from web import Web, existing, read_rows

JOBS = 16
# One round and one page a question, so that ten thousand end in minutes.
CHEAP = {"ODS_RESEARCH__DEPTH": "quick", "ODS_RESEARCH__PAGES_PER_ROUND": "1", "ODS_SEARCH__HITS_PER_QUERY": "1"}


def measure(python: str, questions: list[str], environment: dict[str, str]) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch, "in.jsonl")
        table.write_text("".join(json.dumps({"question": text}) + "\n" for text in questions))
        command = [str(Path(python).with_name("ods")), "batch", str(table), "-o", "out.csv", f"--jobs={JOBS}"]
        figures = measure_command(command, environment)
    row = "{}, {:,} questions: {:.1f} s, {:.1f} s of CPU, peak {:.0f} MiB"
    print(row.format(python, len(questions), *figures), flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing)
    parser.add_argument("--beside", type=os.path.abspath, metavar="PYTHON", help="one that has another version of ods")
    parser.add_argument("--memory", nargs="+", type=int, metavar="COUNT", help="cheap runs of these sizes instead")
    arguments = parser.parse_args()
    folder, latency = arguments.data / "xquad_en", 0 if arguments.memory else LATENCY
    questions = [row["question"] for row in read_rows(folder / "questions.jsonl")]
    with Web([folder / "corpus.jsonl"], search_latency=latency, page_latency=latency, hosts=HOSTS) as web:
        if arguments.memory:
            for count in arguments.memory:
                # Numbered, since a repeated question is asked only once.
                numbered = [f"{text} ({number})" for number, text in enumerate(islice(cycle(questions), count))]
                measure(sys.executable, numbered, web.environment | CHEAP)
            return
        ours = measure(sys.executable, questions[:100], web.environment)
        if arguments.beside:
            theirs = measure(arguments.beside, questions[:100], web.environment)
            ratios = (one / other for one, other in zip(ours, theirs, strict=True))
            print("Ratios: wall {:.2f}, CPU {:.2f}, peak memory {:.2f}".format(*ratios))


if __name__ == "__main__":
    main()
