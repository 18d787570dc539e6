"""Measure the check_claim skill: python benchmarks/claims.py DATA_FOLDER"""

import argparse
import json
import os
import random
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from math import sqrt
from pathlib import Path
from statistics import fmean, mean
from typing import Any
from unittest.mock import patch

from ods_agent import Agent
from ods_agent.evidence import claims
from ods_agent.evidence.passages import passages_of

Row = dict[str, Any]

THRESHOLDS = [percent / 100 for percent in range(30, 80, 5)]
FOLDS, REPEATS = 5, 10
HOLDS = ("quoted", "matches")
NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?!\w)")


def changed_numbers(row: Row) -> Iterator[str]:
    """The claim once for each of its numbers, with that number moved by 1 to 9."""
    claim, luck = row["claim"], random.Random(row["id"])
    for match in NUMBER.finditer(claim):
        value, step = int(match[0].replace(",", "")), luck.randint(1, 9)
        value += step if value <= step else luck.choice((step, -step))
        yield claim[: match.start()] + format(value, "," if "," in match[0] else "") + claim[match.end() :]


def share(outcomes: Iterable[bool]) -> str:
    """With its standard error, which says how far a sample of this size may stray."""
    counted = list(outcomes)
    if not counted:
        return "none"
    rate = mean(counted)
    return f"{rate:.1%} ± {100 * sqrt(rate * (1 - rate) / len(counted)):.1f} of {len(counted)}"


def balanced_accuracy(rows: list[Row], passes: Callable[[Row], bool] = lambda row: row["verdict"] in HOLDS) -> float:
    sides = [[passes(row) == side for row in rows if row["supported"] == side] for side in (True, False)]
    return fmean(fmean(side) for side in sides if side)


def cross_validated(rows: list[Row]) -> float:
    """Balanced accuracy when each row is judged with the threshold that suits the other folds best."""
    for row in rows:
        support = claims.Support(passages_of(row["source"]))
        row["passes"] = {}
        for threshold in THRESHOLDS:
            with patch.object(claims, "MATCHES", threshold):
                row["passes"][threshold] = support.check(row["claim"]).holds
    judged = []
    for repeat in range(REPEATS):
        shuffled = random.Random(repeat).sample(rows, len(rows))
        for fold in range(FOLDS):
            best = best_threshold([row for at, row in enumerate(shuffled) if at % FOLDS != fold])
            judged += [row | {"held": row["passes"][best]} for row in shuffled[fold::FOLDS]]
    return balanced_accuracy(judged, lambda row: row["held"])


def best_threshold(rows: list[Row]) -> float:
    return max(THRESHOLDS, key=lambda threshold: balanced_accuracy(rows, lambda row: row["passes"][threshold]))


def figures(rows: list[Row]) -> dict[str, str]:
    supported = [row for row in rows if row["supported"]]
    origins = sorted({row["origin"] for row in rows})
    labels = sorted({row["label"] for row in rows if not row["supported"]})
    return {
        "Balanced accuracy (target 70%)": f"{balanced_accuracy(rows):.1%} of {len(rows)}",
        **{f"  {name}": f"{balanced_accuracy([r for r in rows if r['origin'] == name]):.1%}" for name in origins},
        "  cross-validated": f"{cross_validated(rows):.1%}",
        "Supported, called unsupported (15%)": share(row["verdict"] == "unsupported" for row in supported),
        "Supported, left unchecked": share(row["verdict"] == "unchecked" for row in supported),
        "Changed number, called unsupported (95%)": share(v == "unsupported" for r in supported for v in r["changed"]),
        **{f"Let through: {name}": share(r["verdict"] in HOLDS for r in rows if r["label"] == name) for name in labels},
    }


def measure(rows: list[Row]) -> None:
    agent = Agent(no_model=True)

    def verdict(claim: str, source: str) -> str:
        return str(agent.run_skill("check_claim", {"claim": claim, "source": source}).unwrap()["verdict"])

    for row in rows:
        row["verdict"] = verdict(row["claim"], row["source"])
        row["changed"] = [verdict(claim, row["source"]) for claim in changed_numbers(row)] if row["supported"] else []
    for name, figure in figures(rows).items():
        print(f"{name:42}{figure}")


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
