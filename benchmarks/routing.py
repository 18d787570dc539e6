"""Measure routing and the skill framework: python benchmarks/routing.py DATA_FOLDER"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from ods_agent import Agent
from ods_agent.core.errors import OdsError
from ods_agent.decision.planning.lanes import rule_on
from ods_agent.decision.routing.shortlist import Shortlist

FILES = ("tools.jsonl", "queries.jsonl", "lanes.jsonl")
SKILL = """
from pydantic import BaseModel, Field
from ods_agent import Context, Skill

class Input(BaseModel):
    text: str = Field(description="The text to measure")

class Count(Skill):
    name = "count_{number}"
    description = "Count the words in a text."
    input_model = Input

    def run(self, args: Input, context: Context) -> dict[str, int]:
        return {{"words": len(args.text.split())}}
"""
# A new process, as each command is. The first agent pays for the imports and the built-ins.
LOAD = """
import sys, time
from ods_agent import Agent
Agent().run_skill("fetch_page", {})
started = time.perf_counter()
envelope = Agent(skills_dir=sys.argv[1]).run_skill("count_199", {"text": "a b"})
print(time.perf_counter() - started)
assert envelope.success, envelope.message
"""


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def among_five(tools: list[dict], queries: list[dict]) -> str:
    shortlist = Shortlist({tool["name"]: tool["description"] for tool in tools})
    found = [row["tool"] in [skill.name for skill in shortlist.rank(row["query"])[:5]] for row in queries]
    return f"{mean(found):.1%} ({mean(found[::3]):.1%})"


def balanced_accuracy(rows: list[dict]) -> float:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for row in rows:
        searches = rule_on(row["query"], has_sources=False).lane != "direct"
        right[row["needs_search"]].append(searches == row["needs_search"])
    return mean(mean(group) for group in right.values() if group)


def seconds_to_load(folder: Path) -> list[float]:
    command = [sys.executable, "-c", LOAD, str(folder)]
    return [float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) for _ in range(6)]


def seconds_a_call(folder: Path) -> float:
    agent, spent = Agent(skills_dir=folder), []
    for _ in range(2_000):
        started = time.perf_counter()
        envelope = agent.run_skill("count_0", {"text": "a b"})
        spent.append(time.perf_counter() - started)
        assert envelope.data == {"words": 2}, envelope.message
    return median(spent)


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def measure(data: Path, scratch: Path) -> None:
    tools, queries, lanes = (read(data / name) for name in FILES)
    show("Measure", "Result (every third row)", "Target")
    print("|---|---|---|")
    show(f"The right tool among five, of {len(tools)}", among_five(tools, queries), "70%")
    accuracy = f"{balanced_accuracy(lanes):.1%} ({balanced_accuracy(lanes[::3]):.1%})"
    show("Search or no search by rules, balanced accuracy", accuracy, "none")

    skills = scratch / "skills"
    skills.mkdir()
    for number in range(200):
        (skills / f"count_{number}.py").write_text(SKILL.format(number=number), encoding="utf-8")
    first, *later = seconds_to_load(skills)
    show("Loading 200 skills from 200 files", f"{median(later):.2f} s; {first:.2f} s the first time", "under 0.3 s")
    show("The framework's cost for one call", f"{seconds_a_call(skills) * 1000:.2f} ms", "under 1 ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder that holds {', '.join(FILES)}, or whose routing/ does")
    data = parser.parse_args().data
    data = data / "routing" if (data / "routing").is_dir() else data
    if missing := [name for name in FILES if not (data / name).is_file()]:
        parser.error(f"{data} lacks {', '.join(missing)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ODS_HOME"] = scratch  # keeps these calls out of the user's audit log and statistics
        try:
            measure(data, Path(scratch))
        except OdsError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
