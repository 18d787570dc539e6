"""Measure the check_claim skill: python benchmarks/claims.py DATA_FOLDER"""

import argparse
import json
import os
import random
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from ods_agent import Agent

HOLDS = ("quoted", "matches")
NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?!\w)")


def changed_numbers(row: dict[str, Any]) -> Iterator[str]:
    """The claim once for each of its numbers, with that number moved by 1 to 9."""
    claim, luck = row["claim"], random.Random(row["id"])
    for match in NUMBER.finditer(claim):
        value, step = int(match[0].replace(",", "")), luck.randint(1, 9)
        value += step if value <= step else luck.choice((step, -step))
        yield claim[: match.start()] + format(value, "," if "," in match[0] else "") + claim[match.end() :]


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{mean(counted):.1%} of {len(counted)}" if counted else "none"


def balanced_accuracy(rows: list[dict[str, Any]]) -> str:
    sides = [[(row["verdict"] in HOLDS) == side for row in rows if row["supported"] == side] for side in (True, False)]
    return f"{mean(map(mean, sides)):.1%} of {len(rows)}" if all(sides) else "none"


def figures(rows: list[dict[str, Any]], origins: list[str], labels: list[str]) -> dict[str, str]:
    supported = [row for row in rows if row["supported"]]
    return {
        "Balanced accuracy (target 70%)": balanced_accuracy(rows),
        **{f"  {name}": balanced_accuracy([row for row in rows if row["origin"] == name]) for name in origins},
        "Supported, called unsupported (15%)": share(row["verdict"] == "unsupported" for row in supported),
        "Supported, left unchecked": share(row["verdict"] == "unchecked" for row in supported),
        "Changed number, called unsupported (95%)": share(v == "unsupported" for r in supported for v in r["changed"]),
        **{f"Let through: {name}": share(r["verdict"] in HOLDS for r in rows if r["label"] == name) for name in labels},
    }


def measure(rows: list[dict[str, Any]]) -> None:
    agent = Agent(no_model=True)

    def verdict(claim: str, source: str) -> str:
        return str(agent.run_skill("check_claim", {"claim": claim, "source": source}).unwrap()["verdict"])

    for row in rows:
        row["verdict"] = verdict(row["claim"], row["source"])
        row["changed"] = [verdict(claim, row["source"]) for claim in changed_numbers(row)] if row["supported"] else []
    origins = sorted({row["origin"] for row in rows})
    labels = sorted({row["label"] for row in rows if not row["supported"]})
    parts = {"All": rows, "Tuned on": [row for at, row in enumerate(rows) if at % 3], "The rest": rows[::3]}
    columns = [figures(part, origins, labels) for part in parts.values()]
    print(" " * 42 + "".join(f"{name:16}" for name in parts))
    for name in columns[0]:
        print(f"{name:42}" + "".join(f"{column[name]:16}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds claims.jsonl, or whose support/ does")
    data = parser.parse_args().data
    path = (data / "support" if (data / "support").is_dir() else data) / "claims.jsonl"
    if not path.is_file():
        parser.error(f"{data} lacks claims.jsonl")
    with tempfile.TemporaryDirectory() as scratch, path.open(encoding="utf-8") as lines:
        os.environ["ODS_HOME"] = scratch  # keeps these calls out of the user's audit log and statistics
        measure([json.loads(line) for line in lines])


if __name__ == "__main__":
    main()
