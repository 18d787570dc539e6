"""Measure indexing and asking again, as whole commands. It needs a Unix.

python benchmarks/indexing.py FOLDER...    # of HTML pages
python benchmarks/indexing.py --mixed 500 1000 2000
python benchmarks/indexing.py --pdfs FOLDER
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from documents import docx, pdf

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures" / "formats"
QUESTION = "What is the default size of the cache?"
OTHER_QUESTION = "How many people are employed?"
BARE_EXTRACTION = """
import sys, pypdfium2
for path in sys.argv[1:]:
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
print("{}")
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    result: dict[str, Any]


def ask(question: str, folders: list[Path], home: Path) -> Cost:
    command = [sys.executable, "-m", "ods_agent", "ask", question, "--no-model", "--json"]
    command += [f"--source={folder}" for folder in folders]
    settings = {"ODS_HOME": str(home), "ODS_RUNS_DIR": str(home / "runs")}
    return cost_of(command, settings)


def cost_of(command: list[str], settings: dict[str, str]) -> Cost:
    """The CPU time counts its worker processes too. The memory is that of the largest process."""
    began = time.monotonic()
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        printed = run.stdout.read() if run.stdout else b""
        usage = os.wait4(run.pid, 0)[2]
    result = json.loads(printed)
    if result.get("error"):
        sys.exit(result["error"])
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, peak, result)


def measure(label: str, folders: list[Path], home: Path) -> None:
    first, again = ask(QUESTION, folders, home), ask(QUESTION, folders, home)
    size = sum(path.stat().st_size for path in (home / "cache" / "index").iterdir()) / 1e6
    print(
        f"| {label} | {first.wall:.1f} s | {first.cpu:.1f} s | {first.megabytes:.0f} MB | {size:.0f} MB "
        f"| {again.wall:.2f} s | {again.cpu:.2f} s |",
        flush=True,
    )


def answer_all(questions: Path, folders: list[Path], home: Path) -> None:
    rows = [row for row in map(json.loads, questions.read_text(encoding="utf-8").splitlines()) if row["answerable"]]
    costs = [ask(row["question"], folders, home) for row in rows]
    found = led = 0
    for row, cost in zip(rows, costs, strict=True):
        found += any(source["url"].endswith(tuple(row["gold"])) for source in cost.result["sources"])
        led += any(answer.lower() in cost.result["answer"].lower() for answer in row["answers"])
    print(f"\nOf {len(rows)} new questions: the right page was read for {found}, and the lead holds {led} answers.")
    for name, seconds in (("Wall", [cost.wall for cost in costs]), ("CPU", [cost.cpu for cost in costs])):
        print(f"{name} time: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


def mixed_file(number: int) -> tuple[str, bytes]:
    """One of a dozen kinds in turn. Those that are made here hold 40 sentences."""
    chance = random.Random(number)
    vocabulary = [f"{a}{b}" for a in ("cache", "size", "pump", "route", "tariff") for b in ("", *"bdfgklmnprt")]
    lines = [" ".join(chance.choices(vocabulary, k=9)).capitalize() + f" {number}." for _ in range(40)]
    text = "\n\n".join(lines)
    made = {
        "md": f"# Notes\n\n{text}".encode(),
        "html": "".join(f"<p>{line}</p>" for line in lines).encode(),
        "csv": "".join(["id,note\n", *(f"{at},{line}\n" for at, line in enumerate(lines))]).encode(),
        "json": json.dumps(lines, indent=1).encode(),
        "py": "".join(f"def step_{at}():\n    return {line!r}\n\n" for at, line in enumerate(lines)).encode(),
        "log": "".join(f"2026-01-05 10:00:00 INFO {line}\n" for line in lines).encode(),
        "eml": f"From: desk@example.org\nSubject: Notes\n\n{text}".encode(),
        "pdf": pdf("\n".join(lines)),
        "docx": docx(*lines),
    }
    copied = {
        name.rpartition(".")[2]: (FIXTURES / name).read_bytes() for name in ("fees.xlsx", "ferry.pptx", "harbour.odt")
    }
    ending, body = [*made.items(), *copied.items()][number % 12]
    return f"{number // 100}/{number}.{ending}", body


def measure_mixed(counts: list[int]) -> None:
    print("| Mixed files | First time | CPU | Peak memory | Index | Again | CPU |\n|-|-|-|-|-|-|-|")
    for count in counts:
        with tempfile.TemporaryDirectory() as scratch:
            for name, body in map(mixed_file, range(count)):
                path = Path(scratch, "files", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(body)
            measure(f"{count:,}", [Path(scratch, "files")], Path(scratch, "home"))


def compare(label: str, ours: Cost, other: Cost) -> tuple[float, float]:
    wall, cpu = ours.wall / other.wall, ours.cpu / other.cpu
    print(
        f"| {label} | {ours.wall:.1f} s / {other.wall:.1f} s = {wall:.2f} "
        f"| {ours.cpu:.1f} s / {other.cpu:.1f} s = {cpu:.2f} |",
        flush=True,
    )
    return wall, cpu


def print_medians(ratios: list[tuple[float, float]]) -> None:
    wall, cpu = map(statistics.median, zip(*ratios, strict=True))
    print(f"| Median | {wall:.2f} | {cpu:.2f} |\n")


def measure_pdfs(folder: Path, rounds: int) -> None:
    reports = sorted(folder.rglob("*.pdf"))
    if not reports:
        sys.exit(f"{folder} holds no PDF.")
    bare = [sys.executable, "-c", BARE_EXTRACTION, *map(str, reports)]
    with tempfile.TemporaryDirectory() as name:
        homes = (Path(name, str(number)) for number in itertools.count())
        # An installed package has its bytecode. This question writes it, and is not counted.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        ask(QUESTION, [min(reports, key=lambda report: report.stat().st_size)], next(homes))

        print(f"| The first question over {len(reports)} PDFs / bare extraction | Wall | CPU |\n|-|-|-|")
        pairs = ((ask(QUESTION, [folder], next(homes)), cost_of(bare, {})) for _ in range(rounds))
        print_medians([compare(f"Round {number}", *pair) for number, pair in enumerate(pairs, 1)])

        print("| A second question on one named PDF / the first | Wall | CPU |\n|-|-|-|")
        ratios = []
        for report, home in zip(reports, homes, strict=False):
            first = ask(QUESTION, [report], home)
            ratios.append(compare(report.name, ask(OTHER_QUESTION, [report], home), first))
        print_medians(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--mixed", nargs="+", type=int, metavar="N", help="make folders of this many mixed files")
    parser.add_argument("--sample", type=int, default=250, help="how many HTML pages the small folder has")
    parser.add_argument("--questions", type=Path, help="JSON lines with question, answers, gold and answerable")
    parser.add_argument("--pdfs", type=Path, metavar="FOLDER", help="compare reading its PDFs with bare pypdfium2")
    parser.add_argument("--rounds", type=int, default=3, help="how many times, for --pdfs")
    options = parser.parse_args()
    if options.pdfs:
        measure_pdfs(options.pdfs, options.rounds)
        return
    if options.mixed:
        measure_mixed(options.mixed)
        return
    pages = sorted(page for folder in options.folders for page in folder.rglob("*.html") if page.is_file())
    sample = random.Random(0).sample(pages, min(options.sample, len(pages)))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "sample").mkdir()
        for number, page in enumerate(sample):
            shutil.copy(page, scratch / "sample" / f"{number}-{page.name}")
        print("| HTML pages | First time | CPU | Peak memory | Index | Again | CPU |\n|-|-|-|-|-|-|-|")
        for label, chosen, folders in (("small", sample, [scratch / "sample"]), ("whole", pages, options.folders)):
            megabytes = sum(page.stat().st_size for page in chosen) / 1e6
            measure(f"{len(chosen):,} ({megabytes:.0f} MB)", folders, scratch / label)
        if options.questions:
            answer_all(options.questions, options.folders, scratch / "whole")


if __name__ == "__main__":
    main()
