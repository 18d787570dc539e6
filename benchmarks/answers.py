"""Measure how often `ods ask` leads with the answer, finds the right pages, and declines when it should.

    python benchmarks/answers.py DATA_FOLDER [--manuals DIR...]

It runs the real pipeline with no model, over a web on loopback. docs/quality.md describes the data.
"""

import argparse
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from web import Web, existing, read_rows

from ods_agent import Agent
from ods_agent.clients.neural import installed
from ods_agent.records import Result

LEAD_COLUMNS = 400
MEASURES = {
    "lead": "Answer in the lead",
    "first": "Answer in the first sentence",
    "gold": "All gold pages read",
    "declined": "Declines the unanswerable",
    "refused": "Declines the answerable",
}
TARGETS = {
    "lead": {"manuals": 75, "xquad_en": 88, "xquad_zh": 82, "rgb_zh": 85, "hotpotqa": 55},
    "first": {"manuals": None},
    "gold": {"hotpotqa": 90, "2wiki": 75, "musique": 50},
    "declined": {"manuals": 60, "xquad_en": 80, "xquad_zh": 80},
    "refused": {"manuals": None, "xquad_en": None, "xquad_zh": None},
}
NEURAL_TARGETS = {("lead", "xquad_en"): 92}
SETS = list(dict.fromkeys(name for targets in TARGETS.values() for name in targets))


@dataclass
class Trial:
    question: dict
    result: Result
    pages: list[str]

    @property
    def marks(self) -> dict[str, bool]:
        """Right or wrong, by each measure that applies to this question."""
        question, result = self.question, self.result
        declined = result.status == "no_evidence"
        if not question["answerable"]:
            return {"declined": declined}
        marks = {"refused": declined, "gold": set(question["gold"]) <= set(self.pages)}
        if not has_answer(question, question["question"]):  # "Which came first, A or B?" cannot be scored this way
            lead = "" if declined else cut(result.answer)
            opening = "".join(claim.text for claim in result.claims[:1])
            marks |= {
                "lead": has_answer(question, lead),
                "first": has_answer(question, lead) and has_answer(question, opening),
            }
        return marks


def has_answer(question: dict, text: str) -> bool:
    def spaced(phrase: str) -> str:
        folded = unicodedata.normalize("NFKC", phrase).casefold()
        return " ".join(["", *re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", folded), ""])

    return any(spaced(answer) in spaced(text) for answer in question["answers"])


def cut(text: str) -> str:
    widths = accumulate(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
    return text[: sum(width <= LEAD_COLUMNS for width in widths)]


def questions_of(data: Path, name: str) -> list[dict]:
    """Each with its `split`. Of a public set, every third question is held out."""
    rows = read_rows(data / name / "questions.jsonl")
    if name == "manuals":
        return [row | {"split": "tuning"} for row in rows] + read_rows(
            Path(__file__).with_name("manual_questions.jsonl")
        )
    return [row | {"split": "held_out" if at % 3 == 2 else "tuning"} for at, row in enumerate(rows)]


def trials(arguments: argparse.Namespace, name: str, *, neural: bool = False) -> Iterator[Trial]:
    """Ask a set's questions, with none of the user's own settings, memory or cache."""
    sources = arguments.manuals if name == "manuals" else [arguments.data / name / "corpus.jsonl"]
    with Web(sources) as web, tempfile.TemporaryDirectory() as home:
        for variable in [variable for variable in os.environ if variable.startswith("ODS_")]:
            del os.environ[variable]
        os.environ.update(web.environment, ODS_HOME=home, ODS_RUNS_DIR=f"{home}/runs", ODS_NEURAL__ENABLED=str(neural))
        agent = Agent()
        for question in questions_of(arguments.data, name):
            if question["split"] == "tuning" or not arguments.tuning_only:
                result = agent.ask(question["question"])
                if result.status == "failed":
                    raise SystemExit(f"{question['question']!r} failed: {result.report}")
                yield Trial(question, result, [web.id_of(source.url) for source in result.sources])


def rate(done: Sequence[Trial], measure: str, split: str | None = None) -> str:
    marks = [t.marks[measure] for t in done if measure in t.marks and split in (None, t.question["split"])]
    return f"{sum(marks) / len(marks):.1%} of {len(marks)}" if marks else "-"


def parser_for(description: str | None, sets: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing, help="the folder that holds a folder for each set")
    parser.add_argument("--manuals", nargs="+", type=existing, default=[], metavar="DIR", help="folders of HTML")
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    return parser


def chosen_sets(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> list[str]:
    names = [name for name in arguments.sets if name != "manuals" or arguments.manuals]
    if not names:
        parser.error("the manuals need --manuals DIR...")
    if missing := [name for name in names if not (arguments.data / name / "questions.jsonl").is_file()]:
        parser.error(f"{arguments.data} has no {missing[0]}/questions.jsonl. Name the sets that it has with --sets.")
    return names


def main() -> None:
    parser = parser_for(__doc__, SETS)
    parser.add_argument("--neural", action="store_true", help="use the neural extra's reranker")
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out questions unasked")
    parser.add_argument("--misses", action="store_true", help="print the tuning questions whose lead missed")
    arguments = parser.parse_args()
    if arguments.neural and not installed():
        parser.error("--neural needs the extra: pip install '.[neural]'")
    done = {name: list(trials(arguments, name, neural=arguments.neural)) for name in chosen_sets(parser, arguments)}

    print("| Measure | Set | Target | All | Tuning | Held out |\n|---|---|---|---|---|---|")
    for measure, targets in TARGETS.items():
        for name in filter(done.__contains__, targets):
            target = (arguments.neural and NEURAL_TARGETS.get((measure, name))) or targets[name]
            rates = " | ".join(rate(done[name], measure, split) for split in (None, "tuning", "held_out"))
            print(f"| {MEASURES[measure]} | `{name}` | {f'{target}%' if target else '-'} | {rates} |")
    for trial in (trial for own in done.values() for trial in own):
        if arguments.misses and trial.question["split"] == "tuning" and trial.marks.get("lead") is False:
            print(f"\n{trial.question['question']} {trial.question['answers']}\n  {trial.result.answer}")


if __name__ == "__main__":
    main()
