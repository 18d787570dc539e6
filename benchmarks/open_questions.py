"""Measure how many of the facts that an expert would expect reach the writer, and a report written with no model.

    python benchmarks/open_questions.py DATA_FOLDER --manuals DIR

It runs the real pipeline over a web on loopback. A scripted model gives each row's queries, and finds one round enough.
"""

import argparse
import os
import statistics
import sys
from pathlib import Path

from answers import MANUALS, body_of, cut, has_answer, pointed_at
from web import existing, read_rows

from ods_agent import Agent

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model

REPORT_COLUMNS = 7_000


def facts_in(row: dict, text: str) -> int:
    return sum(has_answer({"answers": fact["marks"]}, text) for fact in row["facts"])


def writers_prompt(agent: Agent, model: Model, row: dict) -> str:
    model.requests.clear()
    model.defaults["PlanReply"] = {"lane": "research", "queries": row["queries"]}
    agent.ask(row["question"], no_review=True)
    return "".join(model.prompts("text"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing, help="the folder that holds open/questions.jsonl")
    parser.add_argument("--manuals", type=existing, required=True, metavar="DIR", help="usr/share of the manuals")
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / "open" / "questions.jsonl")
    with pointed_at([arguments.manuals / folder for folder in MANUALS]), Model() as model:
        agent = Agent()
        results = [agent.ask(row["question"]) for row in rows]
        os.environ.update(ODS_MODEL__NAME="scripted", ODS_MODEL__BASE_URL=model.base_url)
        agent = Agent()
        prompts = [writers_prompt(agent, model, row) for row in rows]

    facts = sum(len(row["facts"]) for row in rows)
    passed_on = sum(map(facts_in, rows, prompts))
    shown = sum(map(facts_in, rows, [cut(body_of(result), REPORT_COLUMNS) for result in results]))
    print(f"Facts that reach the writer: {passed_on / facts:.1%} of {facts}")
    print(f"Characters of the writer's prompt, median: {statistics.median(map(len, prompts)):,.0f}")
    print(f"No model, facts in the first {REPORT_COLUMNS:,} columns: {shown / facts:.1%}")
    print(f"No model, declined: {sum(result.status == 'no_evidence' for result in results)} of {len(rows)}")


if __name__ == "__main__":
    main()
