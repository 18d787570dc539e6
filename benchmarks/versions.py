"""Plants 50 changes in a generated contract of 100 pages, moves and renumbers its sections, and compares the two.

    python benchmarks/versions.py [SEEDS]

A change is found if a difference in its section holds its words, and every further difference is false. The seconds
are CPU time, and include reading both files. PDFs are printed by LibreOffice (`soffice`), and left out without it.
"""

import argparse
import copy
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import docx

from ods_agent.sources.formats import read_page
from ods_agent.versions.comparison import compare_pages

PAIRS = [("md", "md"), ("docx", "docx"), ("md", "docx"), ("docx", "pdf"), ("pdf", "md"), ("pdf", "pdf")]
PARTIES = "Supplier Customer Auditor Carrier Licensee Operator Insurer Trustee".split()
VERBS = "inspect deliver approve retain replace insure publish return review store label transfer".split()
KINDS = "annual spare disputed certified third-party secure interim regional surplus original shared urgent".split()
THINGS = "records parts invoices samples drawings licences reports vehicles premises tools accounts keys".split()
ENDINGS = [
    "within {n} days of a written request",
    "at a cost of no more than ${n}.50 for each item",
    'unless the "Steering Group" has agreed otherwise',
    "at a temperature of {n} degrees or below",
    "before the end of each quarter, and at its own expense",
    "if more than {n}% of them are affected",
]
BOILERPLATE = "Nothing in this section limits the rights of either party, and each shall bear its own costs under it."
HEADER = ["No.", "Code", "Goods", "Price"]
CHANGES = "not number sign point word sentence add remove boilerplate cell new_row lost_row title".split()


@dataclass
class Section:
    name: int  # by which others refer to it
    title: str
    clauses: list[str]
    rows: list[list[str]] = field(default_factory=list)


def sentence(luck: random.Random) -> str:
    ending = luck.choice(ENDINGS).format(n=luck.randint(11, 99))
    who, verb, kind, things = (luck.choice(words) for words in (PARTIES, VERBS, KINDS, THINGS))
    return f"The {who} shall {verb} the {kind} {things} {ending}."


def contract(luck: random.Random) -> list[Section]:
    sections = []
    for name, title in enumerate(luck.sample([f"{kind.title()} {things}" for kind in KINDS for things in THINGS], 70)):
        clauses = [" ".join(sentence(luck) for _ in range(luck.randint(2, 7))) for _ in range(9)]
        clauses[4] += f" This is subject to clause <{luck.randrange(70)}>.1."
        rows = [[f"K{name}x{at}", luck.choice(THINGS), str(luck.randint(100, 999))] for at in range(8)]
        sections.append(Section(name, title, [*clauses, BOILERPLATE], rows if name % 3 == 0 else []))
    return sections


def plant(change: str, section: Section, luck: random.Random) -> str:
    """Returns words that a difference in that section must show."""
    at, mark = luck.choice([1, 2, 3, 5, 6, 7]), str(luck.randint(1000, 9999))
    clauses, rows = section.clauses, section.rows
    edits = {
        "not": (" shall ", " shall not "),
        "word": (" shall ", " may "),
        "sentence": (". The ", f". Form {mark} must be signed first. The "),
        "boilerplate": ("either party", "the Customer"),
    }
    if change in edits:
        at = -1 if change == "boilerplate" else at
        clauses[at] = clauses[at].replace(*edits[change], 1)
        return edits[change][1].removesuffix(" The ").strip(". ")
    if change in ("number", "sign", "point"):
        at, number = next((at, word) for at, text in enumerate(clauses) for word in text.split() if word.isdigit())
        now = {"number": mark, "sign": f"-{number}", "point": ".".join(number)}[change]
        clauses[at] = clauses[at].replace(f" {number} ", f" {now} ", 1)
        return now
    if change == "add":
        clauses.insert(at, f"A fee of {mark} euros is due when this agreement is signed.")
    elif change == "remove":
        return clauses.pop(at)[:50]
    elif change == "cell":
        rows[at][2] = mark
    elif change == "new_row":
        rows.insert(at, [f"N{mark}", "ladders", "75"])
    elif change == "lost_row":
        return rows.pop(at)[0]
    else:
        section.title += " and remedies"
        return "and remedies"
    return mark


def revised(old: list[Section], luck: random.Random) -> tuple[list[Section], list[tuple[str, str]]]:
    new, planted = copy.deepcopy(old), []
    untouched = luck.sample(new, len(new))
    for change in sorted((CHANGES * 4)[:50], key=lambda change: change not in ("cell", "new_row", "lost_row")):
        section = next(one for one in untouched if one.rows or change not in ("cell", "new_row", "lost_row"))
        untouched.remove(section)
        planted.append((section.title, plant(change, section, luck)))
    for _ in range(8):
        new.insert(luck.randrange(len(new)), new.pop(luck.randrange(len(new))))
    for section in new:
        section.rows.sort(key=lambda row: row[2])
    return new, planted


def blocks(sections: list[Section]) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    numbers = {section.name: number for number, section in enumerate(sections, 1)}
    for number, section in enumerate(sections, 1):
        clauses = [f"{number}.{at} {text}" for at, text in enumerate(section.clauses, 1)]
        for name, now in numbers.items():
            clauses = [clause.replace(f"<{name}>", str(now)) for clause in clauses]
        rows = [[str(at), *row] for at, row in enumerate(section.rows, 1)]
        yield f"{number}. {section.title}", clauses, rows and [HEADER, *rows]


def write(sections: list[Section], stem: Path) -> None:
    document, markdown = docx.Document(), []
    for title, clauses, rows in blocks(sections):
        lines = [f"| {' | '.join(row)} |" for row in rows and [rows[0], ["---"] * 4, *rows[1:]]]
        markdown += [f"## {title}", *clauses, "\n".join(lines)]
        document.add_heading(title, 1)
        for clause in clauses:
            document.add_paragraph(clause.replace(' "', " “").replace('" ', "” "))
        if rows:
            table = document.add_table(0, 4, "Table Grid")
            for row in rows:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
    stem.with_suffix(".md").write_text("\n\n".join(markdown), encoding="utf-8")
    document.save(str(stem.with_suffix(".docx")))
    if office := shutil.which("soffice"):
        profile = f"-env:UserInstallation={(stem.parent / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", "pdf", f"{stem.name}.docx"]
        subprocess.run(command, cwd=stem.parent, check=True, capture_output=True)


def measure(old: Path, new: Path, planted: list[tuple[str, str]]) -> str:
    start = time.process_time()
    differences = compare_pages(*(read_page(path.name, path.read_bytes()) for path in (old, new))).differences
    seconds = time.process_time() - start
    shown = [" ".join([*one.headings, one.old, one.new]).replace("“", '"').replace("”", '"') for one in differences]
    found = sum(any(title in text and words in text for text in shown) for title, words in planted)
    return f"found {found} of {len(planted)}, false {len(shown) - found}, {seconds:.1f} s"


def main(seeds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        for seed in range(seeds):
            luck, folder = random.Random(seed), Path(name)
            old = contract(luck)
            new, planted = revised(old, luck)
            write(old, folder / "old")
            write(new, folder / "new")
            for first, second in PAIRS:
                paths = folder / f"old.{first}", folder / f"new.{second}"
                if all(path.exists() for path in paths):
                    print(f"seed {seed}, {first:>4} to {second:<4}: {measure(*paths, planted)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("seeds", nargs="?", type=int, default=3)
    main(parser.parse_args().seeds)
