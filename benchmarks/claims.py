"""Measure the check of claims, by code alone or with a model as the judge.

    python benchmarks/claims.py FILE [--judge] [--sources N]

FILE is JSON Lines with `claim`, `source` and `supported`. Code alone is the skill check_claim. With --judge, the claims
on each source are made into a report for `ods check`, which uses the model that the environment names.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from web import existing, read_rows

from ods_agent import Agent
from ods_agent.core.threads import side_by_side

CONFIRMED = ("quoted", "matches")


def by_code(rows: list[dict]) -> None:
    agent = Agent(no_model=True)
    for row in rows:
        data = agent.run_skill("check_claim", {"claim": row["claim"], "source": row["source"]}).unwrap()
        row["verdict"] = data["verdict"]


def with_judge(rows: list[dict]) -> None:
    """The rows share one source."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "source.md").write_text(rows[0]["source"], encoding="utf-8")
        report = "".join(f"{row['claim']} [1]\n\n" for row in rows) + "## Sources\n\n[1] source.md\n"
        command = [sys.executable, "-m", "ods_agent", "check", "-", "--source", "source.md", "--json"]
        done = subprocess.run(command, input=report, cwd=folder, capture_output=True, encoding="utf-8")
    found = json.loads(done.stdout)
    for warning in found["warnings"]:
        print(warning, file=sys.stderr)
    verdicts = {claim["text"]: claim["verdict"] for claim in found["claims"]}
    for row in rows:
        row["verdict"] = verdicts.get(row["claim"], "unchecked")


def share(rows: list[dict], *verdicts: str) -> str:
    return f"{sum(row['verdict'] in verdicts for row in rows) / len(rows):.1%} of {len(rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=existing)
    parser.add_argument("--judge", action="store_true")
    parser.add_argument("--sources", type=int, metavar="N", help="take only the claims on the first N sources")
    parser.add_argument("--one-at-a-time", action="store_true", help="for a model that serves one call at a time")
    arguments = parser.parse_args()
    by_source: dict[str, list[dict]] = {}
    for row in read_rows(arguments.file):
        by_source.setdefault(row["source"], []).append(row)
    groups = list(by_source.values())[: arguments.sources]
    rows = [row for group in groups for row in group]
    with tempfile.TemporaryDirectory() as home:
        os.environ["ODS_HOME"] = home  # keeps these calls out of the user's audit log and statistics
        if not arguments.judge:
            by_code(rows)
        elif arguments.one_at_a_time:
            for group in groups:
                with_judge(group)
        else:
            side_by_side(with_judge, groups)
    right, wrong = ([row for row in rows if row["supported"] == side] for side in (True, False))
    print(f"Wrong claims called quoted:      {share(wrong, 'quoted')}")
    print(f"Wrong claims confirmed:          {share(wrong, *CONFIRMED)}")
    print(f"Wrong claims called unsupported: {share(wrong, 'unsupported')}")
    print(f"Right claims called unsupported: {share(right, 'unsupported')}")
    print(f"Right claims confirmed:          {share(right, *CONFIRMED)}")


if __name__ == "__main__":
    main()
