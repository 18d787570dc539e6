"""Measure what reaches the writer when the model makes no mistake, which is the most that any model could answer.

    python benchmarks/reach.py {chains,filings,growth} DATA_FOLDER [-n N] [--skip N] [--misses]

chains   Questions of two to four steps, over a web on loopback. The model searches for a step once it has seen the
         answers that the step builds on, and quotes each answer that it sees. The writer must get every answer.
filings  Questions about a folder of company reports. The model gives each row's queries, and finds one round enough.
         The writer must get 40% of every piece of evidence: of its figures if it has ten or more, else of its wording.
growth   The chains' web, and a model that is never content: in each round it quotes one sentence, and asks for steps
         of other questions. It compares all the prompts of a run of six rounds with those of a run of two.

It runs the real pipeline with a scripted model, a window of 128,000 tokens and no review.
"""

import argparse
import os
import re
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from answers import pointed_at
from web import Web, existing, read_rows

from ods_agent import Agent

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Model, Request, prompt_of

WINDOW_TOKENS = 128_000
LEAD_IN, OPENING = 25, 60  # characters that tell a step's answer from the same words elsewhere
ENOUGH, MANY_FIGURES, PHRASE_WORDS = 0.4, 10, 5
FEW_ROUNDS, MANY_ROUNDS, QUERIES_A_ROUND = 2, 6, 3
EARLIER_STEP = re.compile(r"#(\d)")
FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+|\d+\.\d+")


def words_of(text: str) -> str:
    """So that neither markup nor line breaks hide a match."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=\.)\s+", text)


def queries_of(row: dict) -> list[str]:
    """One for each step of a chain, with the answers of earlier steps put in."""
    steps = row["steps"]
    return [
        EARLIER_STEP.sub(lambda mark: steps[int(mark[1]) - 1]["answer"], step["ask"]).replace(" >>", "")
        for step in steps
    ]


def assessment(queries: list[str], quotes: list[str]) -> dict:
    conclusions = [{"text": quote, "quote": quote} for quote in quotes]
    return {"sufficient": not queries, "conclusions": conclusions, "gaps": queries, "queries": queries}


@dataclass(frozen=True)
class Step:
    query: str
    needs: set[int]  # the places of the steps that it builds on
    mark: str  # its answer, after the words that lead up to it on its page
    quotes: list[str]  # the sentence that holds the mark, if one holds all of it


def steps_of(row: dict, web: Web) -> Iterator[Step]:
    for step, query in zip(row["steps"], queries_of(row), strict=True):
        page = web.documents[step["gold"]].text
        text, answer = words_of(page), words_of(step["answer"])
        at = text.find(answer)
        mark = text[max(0, at - LEAD_IN) : at + len(answer)] if at >= 0 else text[:OPENING]
        needs = {int(number) - 1 for number in EARLIER_STEP.findall(step["ask"])}
        yield Step(query, needs, mark, [sentence for sentence in sentences_of(page) if mark in words_of(sentence)][:1])


class Solver:
    """Knows a chain's steps, but uses no answer before it has been shown it, and searches for no step twice."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._solved: set[int] = set()
        self._searched: set[int] = set()

    def assess(self, request: Request) -> dict:
        shown = words_of(prompt_of(request))
        for at, step in enumerate(self._steps):
            if step.needs <= self._solved and step.mark in shown:
                self._solved.add(at)
        quotes = [quote for at in sorted(self._solved) for quote in self._steps[at].quotes]
        return assessment(self.next_queries(), quotes)

    def next_queries(self) -> list[str]:
        taken = self._solved | self._searched
        ready = [at for at, step in enumerate(self._steps) if step.needs <= self._solved and at not in taken]
        self._searched.update(ready)
        return [self._steps[at].query for at in ready]


class Wanderer:
    """Always wants more. Its quotation is a new one, from a page that its latest queries find."""

    def __init__(self, queries: list[str], web: Web) -> None:
        self._unused, self._web = iter(dict.fromkeys(queries)), web
        self._latest: list[str] = []
        self._quoted: set[str] = set()

    def assess(self, request: Request) -> dict:
        shown, web = words_of(prompt_of(request)), self._web
        pages = (web.documents[web.id_of(hit["url"])].text for query in self._latest for hit in web.search(query))
        whole = (sentence for page in pages for sentence in sentences_of(page) if len(sentence.split()) >= PHRASE_WORDS)
        quotes = list(islice((s for s in whole if s not in self._quoted and words_of(s) in shown), 1))
        self._quoted.update(quotes)
        return assessment(self.next_queries(), quotes)

    def next_queries(self) -> list[str]:
        self._latest = list(islice(self._unused, QUERIES_A_ROUND))
        return self._latest


@dataclass(frozen=True)
class Trial:
    for_writer: str
    characters: int  # of all its prompts
    rounds: int


@dataclass(frozen=True)
class Bench:
    agent: Agent
    model: Model
    web: Web
    told: set[str] = field(default_factory=set)

    def ask(self, row: dict, queries: list[str], assess: object, **options: object) -> Trial:
        self.model.requests.clear()
        self.model.defaults |= {"PlanReply": {"lane": "research", "queries": queries}, "AssessmentReply": assess}
        result = self.agent.ask(row["question"], no_review=True, **options)
        if result.status == "failed":
            raise SystemExit(f"{row['question']!r} failed: {result.error}")
        for warning in result.warnings:  # a reply that was refused, for one, would spoil the figures unseen
            if warning not in self.told:
                self.told.add(warning)
                print(f"Warning, first at {row['id']}: {warning}", file=sys.stderr)
        return Trial("\n".join(self.model.prompts("text")), sum(map(len, self.model.prompts())), result.rounds)


@contextmanager
def bench_over(*corpora: Path) -> Iterator[Bench]:
    with pointed_at(corpora) as web, Model() as model:
        os.environ.update(
            ODS_MODEL__NAME="scripted", ODS_MODEL__BASE_URL=model.base_url, ODS_MODEL__CONTEXT_TOKENS=str(WINDOW_TOKENS)
        )
        yield Bench(Agent(), model, web)


def chosen(rows: list[dict], arguments: argparse.Namespace) -> list[dict]:
    """Chains are chosen within each length, since the long ones are few."""
    by_length: dict[int, list[dict]] = {}
    for row in rows:
        by_length.setdefault(len(row.get("steps", ())), []).append(row)
    picked = [row for _, alike in sorted(by_length.items()) for row in alike[arguments.skip :][: arguments.n]]
    if not picked:
        raise SystemExit(f"--skip {arguments.skip} leaves no question.")
    return picked


def tally(label: str, reached: list[bool]) -> None:
    print(f"{label}: {sum(reached)} of {len(reached)} ({sum(reached) / len(reached):.1%})")


def print_size(trials: list[Trial], label: str = "a run") -> None:
    print(f"Characters of all prompts of {label}, median: {statistics.median(t.characters for t in trials):,.0f}")


def chains(arguments: argparse.Namespace) -> list[tuple[dict, str]]:
    rows, trials, lost = chosen(read_rows(arguments.data / "musique" / "chains.jsonl"), arguments), [], []
    with bench_over(arguments.data / "musique" / "corpus.jsonl") as bench:
        for row in rows:
            steps = list(steps_of(row, bench.web))
            solver = Solver(steps)
            trials.append(bench.ask(row, solver.next_queries(), solver.assess))
            given = words_of(trials[-1].for_writer)
            lost.append([step.query for step in steps if step.mark not in given])
    outcomes = list(zip(rows, lost, strict=True))
    tally("Every step reaches the writer", [not queries for queries in lost])
    for length in sorted({len(row["steps"]) for row in rows}):
        tally(f"  with {length} steps", [not queries for row, queries in outcomes if len(row["steps"]) == length])
    print_size(trials)
    return [(row, f"lacks: {'; '.join(queries)}") for row, queries in outcomes if queries]


def share_given(evidence: str, prompt: str) -> float:
    """Spaces do not count, since readers of PDF differ on where they fall."""
    if len(figures := set(FIGURE.findall(evidence))) >= MANY_FIGURES:
        return len(figures.intersection(FIGURE.findall(prompt))) / len(figures)
    words, given = words_of(evidence).split(), words_of(prompt).replace(" ", "")
    starts = range(max(1, len(words) - PHRASE_WORDS + 1))
    return statistics.mean("".join(words[at : at + PHRASE_WORDS]) in given for at in starts)


def filings(arguments: argparse.Namespace) -> list[tuple[dict, str]]:
    folder = arguments.data / "filings"
    rows = chosen(read_rows(folder / "questions.jsonl"), arguments)
    with bench_over() as bench:
        trials = [bench.ask(row, row["queries"], assessment([], []), source=str(folder / "pdfs")) for row in rows]
    misses = []
    for row, trial in zip(rows, trials, strict=True):
        shares = [(piece["page"], share_given(piece["text"], trial.for_writer)) for piece in row["evidence"]]
        if short := [f"{share:.0%} of page {page}" for page, share in shares if share < ENOUGH]:
            misses.append((row, f"has only {', '.join(short)} of {row['file']}"))
    tally("The evidence reaches the writer", [all(row is not missed for missed, _ in misses) for row in rows])
    print_size(trials)
    return misses


def growth(arguments: argparse.Namespace) -> list[tuple[dict, str]]:
    everything = read_rows(arguments.data / "musique" / "chains.jsonl")
    rows, short, long = chosen(everything, arguments), [], []
    with bench_over(arguments.data / "musique" / "corpus.jsonl") as bench:
        for row in rows:
            at = everything.index(row)
            others = [query for other in everything[at + 1 :] + everything[:at] for query in queries_of(other)]
            for rounds, trials in ((FEW_ROUNDS, short), (MANY_ROUNDS, long)):
                wanderer = Wanderer([queries_of(row)[0], *others], bench.web)
                trials.append(bench.ask(row, wanderer.next_queries(), wanderer.assess, max_rounds=rounds))
    print_size(short, f"a run held to {FEW_ROUNDS} rounds")
    print_size(long, f"a run held to {MANY_ROUNDS} rounds")
    ratios = [many.characters / few.characters for few, many in zip(short, long, strict=True)]
    print(f"Ratio of the two, median: {statistics.median(ratios):.2f}")
    tally(f"Runs that made all {MANY_ROUNDS} rounds", [trial.rounds == MANY_ROUNDS for trial in long])
    return [(row, f"made {t.rounds} rounds") for row, t in zip(rows, long, strict=True) if t.rounds < MANY_ROUNDS]


MEASURES = {
    "chains": (chains, "musique/chains.jsonl"),
    "filings": (filings, "filings/questions.jsonl"),
    "growth": (growth, "musique/chains.jsonl"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("data", type=existing, help="the folder that holds musique/ and filings/")
    parser.add_argument("-n", type=int, help="ask only this many questions; of chains, this many of each length")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="first pass over this many, counted likewise")
    parser.add_argument("--misses", action="store_true", help="print the questions that fell short, and how")
    arguments = parser.parse_args()
    measure, questions = MEASURES[arguments.measure]
    if not (arguments.data / questions).is_file():
        parser.error(f"{arguments.data} has no {questions}")
    if arguments.skip < 0 or (arguments.n is not None and arguments.n < 1):
        parser.error("-n must be at least 1, and --skip at least 0")
    misses = measure(arguments)
    for row, how in misses if arguments.misses else ():
        print(f"\n{row['id']} {row['question']}\n  {how}")


if __name__ == "__main__":
    main()
