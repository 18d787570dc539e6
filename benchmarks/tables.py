"""Measure answers from tables.

    python benchmarks/tables.py questions DATA_FOLDER [-n 30] [--seed 1]    # with the model that the environment names
    python benchmarks/tables.py revenue DATA_FOLDER
    python benchmarks/tables.py large [--megabytes 2 20]                    # with a scripted model; needs `os.wait4`

questions  Questions picked at random, each over its CSV file. One is right if the lead has all of its answers.
revenue    In each company report, the rows that hold the year's revenue must stand in a table that names the year. The
           revenue is the figure that most rows named revenue or sales have; a line of figures counts as a row.
large      A whole `ods ask` for the total of a generated CSV file.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from pathlib import Path

from web import read_rows

from ods_agent import Agent
from ods_agent.core.threads import side_by_side
from ods_agent.language.numbers import numbers_in
from ods_agent.tables.finding import tables_in

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model, prompt_of

FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
ROW_OF_FIGURES = re.compile(r"\|.*|.{0,60}?(?: [$(\s]*\d[\d,.]*[)%\s]*){2,}")
REVENUE = re.compile(r"(?i)\W*(total )?(net )?(sales|revenues?)( to customers)?\W*\d")


def has_answer(lead: str, answer: str) -> bool:
    def plain(text: str) -> str:
        return " ".join(
            re.findall(r"[a-z\d]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
        )

    if re.fullmatch(r"[\d,.]+", answer):
        return {number.value for number in numbers_in(answer)} <= {number.value for number in numbers_in(lead)}
    return f" {plain(answer)} " in f" {plain(lead)} "


def questions(data: Path, count: int, seed: int) -> None:
    rows = random.Random(seed).sample(read_rows(data / "tables/questions.jsonl"), count)
    results = side_by_side(lambda row: Agent(source=str(data / "tables" / row["file"])).ask(row["question"]), rows)
    right = 0
    for row, result in zip(rows, results, strict=True):
        right += (is_right := all(has_answer(result.answer, answer) for answer in row["answers"]))
        print("right" if is_right else "WRONG", result.run_id, result.status, row["question"], row["answers"])
        print("   ", result.answer)
    queried = sum(any(source.query and source.cited for source in result.sources) for result in results)
    print(f"Right: {right} of {count}. Citing a query: {queried}")


def revenue(data: Path) -> None:
    named = total = 0
    for path in sorted((data / "filings/pdfs").glob("*.pdf")):
        text = Agent(source=str(path)).run_skill("read_file", {"path": str(path)}).unwrap()["text"]
        year = int(re.search(r"20\d\d", path.name)[0]) - ("10Q" in path.name)  # a fiscal year is named for its end
        headers = {line: table.header for table in tables_in(text) for line in table.lines}
        rows = [line.strip() for line in text.split("\n") if ROW_OF_FIGURES.fullmatch(line.strip())]
        figures = Counter(figure for row in rows if REVENUE.match(row) for figure in FIGURE.findall(row))
        for figure, _ in figures.most_common(1):
            own = [row for row in rows if figure in FIGURE.findall(row)]
            good = sum(str(year) in headers.get(row, "") + row for row in own if row in headers)
            print(f"{path.name}: {figure} in {good} of {len(own)}")
            named, total = named + good, total + len(own)
    print(f"Rows with the revenue in a table that names the year: {named} of {total}")


def large(folder: Path, megabytes: float) -> None:
    dice, cents, path = random.Random(1), [], folder / "orders.csv"
    with path.open("w", encoding="utf-8") as file:
        file.write("Order,Date,Region,Quantity,Amount\n")
        while file.tell() < megabytes * 1e6:
            cents.append(dice.randint(100, 999_999))
            day = f"2025-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
            region = dice.choice(["North", "South", "East", "West"])
            file.write(f"ORD-{len(cents):07},{day},{region},{dice.randint(1, 20)},{cents[-1] / 100:.2f}\n")

    def write(request: object) -> str:
        found = re.search(r"(?s)<source \[(\d+)\]>\nQuery over.*?\| ([\d,.]+) \|", prompt_of(request))
        return f"The total is {found[2]}. [{found[1]}]" if found else "NO_ANSWER"

    with Model() as model:
        model.queue({"sufficient": False, "sql": ["SELECT sum(Amount) AS total FROM data"]}, kind="AssessmentReply")
        model.defaults["text"] = write
        own = {"ODS_HOME": folder, "ODS_RUNS_DIR": folder / "runs"}
        own |= {"ODS_MODEL__NAME": "scripted", "ODS_MODEL__BASE_URL": model.base_url}
        command = [sys.executable, "-m", "ods_agent", "ask", "What is the total amount?", "--source", str(path), "-q"]
        started = time.monotonic()
        process = subprocess.Popen(
            command, env=os.environ | {k: str(v) for k, v in own.items()}, stdout=subprocess.PIPE
        )
        report = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    verdict = "right" if f"{sum(cents) / 100:,}".removesuffix(".0") in report else "WRONG"
    times = f"{time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    print(f"{megabytes:g} MB, {len(cents):,} rows: {verdict}, {times}, {usage.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["questions", "revenue", "large"])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("-n", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[2, 20])
    arguments = parser.parse_args()
    if arguments.measure == "questions":
        questions(arguments.data, arguments.n, arguments.seed)
    elif arguments.measure == "revenue":
        revenue(arguments.data)
    else:
        for megabytes in arguments.megabytes:
            with tempfile.TemporaryDirectory() as folder:
                large(Path(folder), megabytes)


if __name__ == "__main__":
    main()
