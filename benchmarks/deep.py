"""Measure deep research: the facts that reach a writer, and what more sections cost in time.

    python benchmarks/deep.py DATA_FOLDER --manuals DIR

Rows of the open questions are joined into one question. A scripted model plans a section for each, with its queries.
"""

import argparse
import os
import statistics
import sys
import time
from itertools import count
from pathlib import Path

from answers import MANUALS, pointed_at
from open_questions import facts_in
from speed import measure, script
from web import Web, existing, read_rows

from ods_agent import Agent

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model


def plan_for(rows: list[dict]) -> dict:
    """A title is a row's first query, so that it tells no more than a model's would."""
    sections = [{"title": row["queries"][0], "queries": row["queries"]} for row in rows]
    return {"lane": "research", "queries": [], "sections": sections}


def question_of(rows: list[dict]) -> str:
    return " ".join(row["question"] for row in rows)


def facts_passed_on(rows: list[dict], folders: list[Path]) -> float:
    found = 0
    with pointed_at(folders), Model() as model:
        os.environ.update(ODS_MODEL__NAME="scripted", ODS_MODEL__BASE_URL=model.base_url)
        agent = Agent()
        for three in (rows[at : at + 3] for at in range(0, len(rows), 3)):
            model.requests.clear()
            model.defaults["DeepPlanReply"] = plan_for(three)
            agent.ask(question_of(three), depth="deep", no_review=True)
            evidence = "".join(prompt.partition("# Job")[0] for prompt in model.prompts("text"))
            found += sum(facts_in(row, evidence) for row in three)
    return found / sum(len(row["facts"]) for row in rows)


def seconds_for(rows: list[dict], web: Web, model: Model) -> float:
    """Every section asks for every round, with new queries."""
    numbers = count()

    def assess(request: object) -> dict:
        time.sleep(1)
        query = rows[(number := next(numbers)) % len(rows)]["queries"][-1]
        return {
            "sufficient": False,
            "gaps": ["details"],
            "queries": [f"{query} {word} {number}" for word in ("limit", "error")],
        }

    script(model, [])
    model.defaults |= {"DeepPlanReply": lambda request: time.sleep(1) or plan_for(rows), "AssessmentReply": assess}
    # All pages are on one host here, where a real search spreads them over several.
    environment = web.environment | {"ODS_FETCH__PER_HOST": "16"}
    environment |= {"ODS_MODEL__NAME": "scripted", "ODS_MODEL__BASE_URL": model.base_url}
    return measure(["ask", question_of(rows), "--depth", "deep"], environment)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing, help="the folder that holds open/questions.jsonl")
    parser.add_argument("--manuals", type=existing, required=True, metavar="DIR", help="usr/share of the manuals")
    parser.add_argument("--only", choices=["facts", "time"])
    arguments = parser.parse_args()
    rows = read_rows(arguments.data / "open" / "questions.jsonl")
    folders = [arguments.manuals / folder for folder in MANUALS]
    if arguments.only != "time":
        print(f"Facts that reach a writer, three rows a question: {facts_passed_on(rows, folders):.1%}")
    if arguments.only != "facts":
        with Web(folders, search_latency=0.3, page_latency=0.3) as web, Model() as model:
            times = [[seconds_for(rows[at : at + size], web, model) for size in (3, 6)] for at in (0, 6, 12)]
        three, six = map(statistics.median, zip(*times, strict=True))
        print(f"Wall time, medians of three: {three:.1f} s for three sections, {six:.1f} s for six ({six / three:.2f})")


if __name__ == "__main__":
    main()
