"""Measure how often `ods ask` leads with the answer, finds the right pages, and declines when it should.

    python benchmarks/answers.py DATA_FOLDER [--manuals DIR]

It runs the real pipeline with no model, over a web on loopback or over files.
docs/measurements.md describes the data.
"""

import argparse
import csv
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from openpyxl import Workbook
from web import Web, existing, read_rows

from ods_agent import Agent
from ods_agent.core.records import Result

LEAD_COLUMNS = 400
MEASURES = {
    "lead": "Answer in the lead",
    "report": "Answer in the report",
    "promise": "Right when `answered`",
    "gold": "All gold pages read",
    "declined": "Declines the unanswerable",
    "refused": "Declines the answerable",
}
OWN_WORDS = ["own_words_tuning", "own_words_held_out"]
OWN_FILES = ["sheets", "mail", "logs", "code", "like_files"]
ON_FILES = ["tables", *OWN_FILES]
MEASURED = {
    "lead": [*OWN_WORDS, "manuals", "xquad_en", "xquad_zh", "rgb_zh", "hotpotqa", *ON_FILES],
    "report": [*OWN_WORDS, "manuals", "hotpotqa"],
    "promise": [*OWN_WORDS, "manuals", "xquad_en", "xquad_zh", "rgb_zh", "hotpotqa", *ON_FILES],
    "gold": ["hotpotqa", "2wiki", "musique"],
    "declined": [*OWN_WORDS, "manuals", "xquad_en", "xquad_zh"],
    "refused": [*OWN_WORDS, "manuals", "xquad_en", "xquad_zh"],
}
SETS = list(dict.fromkeys(name for names in MEASURED.values() for name in names))
MANUALS = ["doc/python3.11/html", "doc/sqlite3", "doc/postgresql-doc-15", "debian-reference"]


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
        if not question.get("answerable", True):
            return {"declined": declined} | ({"promise": False} if result.status == "answered" else {})
        marks = {"refused": declined, "gold": set(question.get("gold", [])) <= set(self.pages)}
        if not has_answer(question, question["question"]):  # "Which came first, A or B?" cannot be scored this way
            marks["lead"] = not declined and has_answer(question, cut(result.answer))
            marks["report"] = not declined and has_answer(question, body_of(result))
            if result.status == "answered":
                marks["promise"] = marks["lead"]
        return marks


def has_answer(question: dict, text: str) -> bool:
    def spaced(phrase: str) -> str:
        folded = unicodedata.normalize("NFKC", phrase).casefold()
        return " ".join(["", *re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", folded), ""])

    return any(spaced(answer) in spaced(text) for answer in question["answers"])


def body_of(result: Result) -> str:
    """The report less its title and its list of sources."""
    return re.split(r"\n## (?:Sources|来源)\n", result.report.partition("\n")[2])[0]


def cut(text: str, columns: int = LEAD_COLUMNS) -> str:
    widths = accumulate(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
    return text[: sum(width <= columns for width in widths)]


def questions_of(data: Path, name: str) -> list[dict]:
    """Each with its `split`. Of a public set, every third question is held out."""
    if name in OWN_WORDS:
        return read_rows(Path(__file__).with_name(f"{name}.jsonl"))
    if name in OWN_FILES:
        folders = [row for row in read_rows(Path(__file__).with_name("file_questions.jsonl")) if row["set"] == name]
        return [folder | question for folder in folders for question in folder["questions"]]
    rows = read_rows(data / name / "questions.jsonl")
    if name == "manuals":
        return [row | {"split": "tuning"} for row in rows] + read_rows(
            Path(__file__).with_name("manual_questions.jsonl")
        )
    return [row | {"split": "held_out" if at % 3 == 2 else "tuning"} for at, row in enumerate(rows)]


@contextmanager
def pointed_at(sources: Sequence[Path]) -> Iterator[Web]:
    """A web of these sources, and none of the user's own settings, memory or cache."""
    with Web(sources) as web, tempfile.TemporaryDirectory() as home:
        for variable in [variable for variable in os.environ if variable.startswith("ODS_")]:
            del os.environ[variable]
        os.environ.update(web.environment, ODS_HOME=home, ODS_RUNS_DIR=f"{home}/runs")
        yield web


def sources_of(arguments: argparse.Namespace, name: str) -> list[Path]:
    if name in OWN_WORDS:
        folders = sorted({question["folder"] for question in questions_of(arguments.data, name)})
        return [arguments.manuals / "doc" / folder for folder in folders]
    if name == "manuals":
        return [arguments.manuals / folder for folder in MANUALS]
    return [] if name in ON_FILES else [arguments.data / name / "corpus.jsonl"]


@contextmanager
def files_for(question: dict, data: Path) -> Iterator[list[str]]:
    """What the user would give as --source: a file of the set, a folder written for the question, or nothing."""
    if "files" not in question:
        yield [str(data / question["file"])] if "file" in question else []
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, text in question["files"].items():
            if name.endswith(".xlsx"):
                book = Workbook()
                for row in csv.reader(text.splitlines()):
                    book.active.append(row)
                book.save(Path(folder, name))
            else:
                Path(folder, name).write_text(text, encoding="utf-8")
        yield [folder]


def trials(arguments: argparse.Namespace, name: str) -> Iterator[Trial]:
    with pointed_at(sources_of(arguments, name)) as web:
        for question in questions_of(arguments.data, name):
            if question["split"] == "tuning" or not arguments.tuning_only:
                with files_for(question, arguments.data / name) as files:
                    result = Agent(sources=files).ask(question["question"])
                if result.status == "failed":
                    raise SystemExit(f"{question['question']!r} failed: {result.report}")
                yield Trial(question, result, [web.id_of(source.url) for source in result.sources])


def rate(done: Sequence[Trial], measure: str, split: str | None = None) -> str:
    marks = [t.marks[measure] for t in done if measure in t.marks and split in (None, t.question["split"])]
    return f"{sum(marks) / len(marks):.1%} of {len(marks)}" if marks else "-"


def parser_for(description: str | None, sets: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=existing, help="the folder that holds a folder for each set")
    parser.add_argument("--manuals", type=existing, metavar="DIR", help="usr/share of the unpacked manuals")
    parser.add_argument("--sets", nargs="+", choices=sets, default=sets)
    return parser


def chosen_sets(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> list[str]:
    on_manuals = [*OWN_WORDS, "manuals"]
    names = [name for name in arguments.sets if name not in on_manuals or arguments.manuals]
    if not names:
        parser.error("the manuals need --manuals DIR")
    public = [name for name in names if name not in OWN_WORDS + OWN_FILES]
    if missing := [n for n in public if not (arguments.data / n / "questions.jsonl").is_file()]:
        parser.error(f"{arguments.data} has no {missing[0]}/questions.jsonl. Name the sets that it has with --sets.")
    return names


def main() -> None:
    parser = parser_for(__doc__, SETS)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out questions unasked")
    parser.add_argument("--misses", action="store_true", help="print the tuning questions whose lead missed")
    arguments = parser.parse_args()
    done = {name: list(trials(arguments, name)) for name in chosen_sets(parser, arguments)}

    print("| Measure | Set | All | Tuning | Held out |\n|---|---|---|---|---|")
    for measure, names in MEASURED.items():
        for name in filter(done.__contains__, names):
            rates = " | ".join(rate(done[name], measure, split) for split in (None, "tuning", "held_out"))
            print(f"| {MEASURES[measure]} | `{name}` | {rates} |")
    for trial in (trial for own in done.values() for trial in own):
        if arguments.misses and trial.question["split"] == "tuning" and trial.marks.get("lead") is False:
            print(f"\n{trial.question['question']} {trial.question['answers']}\n  {trial.result.answer}")


if __name__ == "__main__":
    main()
