"""Measure asking the same fields of every file.

    python benchmarks/each.py contracts [--keep FOLDER] [--write-only]    # with the model that the environment names
    python benchmarks/each.py scale [--files 1000]                        # with a scripted model; needs `os.wait4`

contracts  `ods batch` over the 40 contracts of each_contracts.txt, in seven formats. The target is 95% of cells right,
           and no value without its quotation. `--keep` leaves the files in FOLDER/contracts, beside out.csv.
scale      `ods batch` and `ods ask` over short files, at 1 s a model call. The target is 3 minutes and 500 MB for each.

Other flags, such as `--max-cost 5`, are passed to `ods`.
"""

import argparse
import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from email.message import EmailMessage
from html import escape
from itertools import groupby
from pathlib import Path

from ods_agent.language.numbers import numbers_in

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from documents import docx, pdf, words
from office_files import rtf
from servers import Model, prompt_of

FIELDS = {
    "renews": "Does this contract renew automatically? (yes or no)",
    "notice": "How many days of notice are needed to stop it from renewing, or to end it without cause?",
    "law": "Which jurisdiction's law governs it?",
}
FIELD_FLAGS = [part for name, question in FIELDS.items() for part in ("--field", f"{name}={question}")]
YES_OR_NO = {"yes": r"(?i)\W*(yes\b|true\b|是|会|自动)", "no": r"(?i)\W*(no\b|false\b|否|不)"}
DATA = Path(__file__).with_name("each_contracts.txt").read_text(encoding="utf-8")
SECTIONS = {head: lines for head, *lines in (part.strip().split("\n") for part in DATA.split("\n=== ")[1:])}
LAWS = dict(line.split(": ") for line in SECTIONS["laws"])
LINES_A_PAGE = 40

Block = str | list[list[str]]  # a paragraph, a "# heading", or the rows of a table
Cells = dict[tuple[str, str], tuple[str, str, str]]  # by file name and field: the value, its quotation and its status


@dataclass
class Contract:
    name: str
    right: dict[str, str]  # by field; empty where it does not say
    blocks: list[Block]


def invented(head: str, lines: list[str]) -> Contract:
    name, *values = head.split(" | ")
    dice, blocks, unused = random.Random(name), [], {}

    def clause(pool: str) -> list[str]:
        """One that the contract does not have yet, until the pool has run out."""
        unused[pool] = unused.get(pool) or dice.sample(SECTIONS[pool], len(SECTIONS[pool]))
        line = re.sub(r"\{(.*?)\}", lambda choice: dice.choice(choice[1].split("/")), unused[pool].pop())
        return f"# {line}".split(": ", 1)

    for is_table, group in groupby(lines, lambda line: line.startswith("| ")):
        if is_table:
            blocks.append([line[2:].split(" | ") for line in group])
            continue
        for line in group:
            drawn = re.fullmatch(r"~ (\w+) (\d+)", line)
            blocks += [part for _ in range(int(drawn[2])) for part in clause(drawn[1])] if drawn else [line]
    return Contract(name, {field: value.strip("-") for field, value in zip(FIELDS, values, strict=True)}, blocks)


def marked_up(blocks: list[Block], heading: str, paragraph: str, table, plain=str) -> str:
    return "".join(
        table([[plain(cell) for cell in row] for row in block])
        if isinstance(block, list)
        else (heading if block.startswith("# ") else paragraph).format(plain(block.removeprefix("# ")))
        for block in blocks
    )


def as_text(blocks: list[Block]) -> str:
    return marked_up(blocks, "{}\n\n", "{}\n\n", lambda rows: "".join("\t".join(row) + "\n" for row in rows) + "\n")


def as_markdown(blocks: list[Block]) -> bytes:
    def table(rows: list[list[str]]) -> str:
        return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]) + "\n"

    return marked_up(blocks, "## {}\n\n", "{}\n\n", table)[1:].encode()


def as_html(blocks: list[Block]) -> bytes:
    def table(rows: list[list[str]]) -> str:
        return "<table>" + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows) + "</table>"

    body = marked_up(blocks, "<h2>{}</h2>", "<p>{}</p>", table, escape)
    return f'<!doctype html><meta charset="utf-8"><title>{escape(blocks[0][2:])}</title><body>{body}</body>'.encode()


def as_mail(blocks: list[Block]) -> bytes:
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "contracts@seller.example", "legal@buyer.example", blocks[0][2:]
    mail.set_content(as_text(blocks[1:]), cte="quoted-printable")
    return mail.as_bytes()


def as_pdf(blocks: list[Block]) -> bytes:
    lines = []  # each is its cells and its type size
    for block in blocks:
        if isinstance(block, list):
            lines += [(row, 10) for row in block]
        elif block.startswith("# "):
            lines.append(([block[2:]], 13))
        else:
            lines += [([line], 10) for line in textwrap.wrap(block, 110, break_on_hyphens=False)]
        lines.append(([], 10))
    pages = [[] for _ in range(0, len(lines), LINES_A_PAGE)]
    for number, (cells, size) in enumerate(lines):
        page, row = divmod(number, LINES_A_PAGE)
        for column, cell in enumerate(cells):
            pages[page].append(words(re.sub(r"[()]", r"\\\g<0>", cell), 60 + 220 * column, 700 - 14 * row, size))
    return pdf(*filter(None, pages))


WRITERS = {
    ".docx": lambda blocks: docx(*blocks),
    ".eml": as_mail,
    ".html": as_html,
    ".md": as_markdown,
    ".pdf": as_pdf,
    ".rtf": lambda blocks: rtf(marked_up(blocks, r"\pard{{\b {}}}\par ", r"\pard {}\par ", None)),  # none has a table
    ".txt": lambda blocks: as_text(blocks).encode(),
}


def write(contracts: list[Contract], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for contract in contracts:
        path = folder / contract.name
        path.write_bytes(WRITERS[path.suffix](contract.blocks))


def is_right(field: str, value: str, right: str) -> bool:
    if not value or not right:
        return value == right
    if field == "renews":
        return bool(re.match(YES_OR_NO[right], value))
    if field == "notice":
        return {number.value for number in numbers_in(value)} == {number.value for number in numbers_in(right)}
    rest, named = re.subn(LAWS[right], "", value, flags=re.IGNORECASE)
    return bool(named) and not re.search("|".join(LAWS.values()), rest, re.IGNORECASE)


def is_quoted(quote: str, contract: Contract) -> bool:
    """Only letters and digits count, since each format has its own marks and line breaks. An ellipsis may skip text."""
    text, *parts = (
        re.sub(r"[\W_]", "", s).casefold() for s in [as_text(contract.blocks), *re.split(r"…|\.{3}", quote)]
    )
    return any(parts) and all(part in text for part in parts)


def score(contracts: list[Contract], cells: Cells, shown: int | None = None) -> None:
    wrong, unquoted, misquoted = [], [], []
    for contract in contracts:
        for field, right in contract.right.items():
            value, quote, status = cells.get((contract.name, field), ("", "", "no row"))
            line = f"{contract.name}, {field}: {value!r} ({status}), where {right or 'nothing'} is right. {quote!r}"
            # A cell that is empty through a failure has not found that the contract is silent.
            failed = not value and not re.search(r"(?i)not.stated|does not say", status)
            if failed or not is_right(field, value, right):
                wrong.append(f"WRONG {line}")
            if value and not quote:
                unquoted.append(f"NO QUOTATION {line}")
            if quote and not is_quoted(quote, contract):
                misquoted.append(f"NOT IN THE TEXT {line}")
    for line in (wrong + unquoted + misquoted)[:shown]:
        print(line)
    total = len(contracts) * len(FIELDS)
    print(f"Cells right: {total - len(wrong):,} of {total:,} ({1 - len(wrong) / total:.1%})")
    print(f"Values without a quotation: {len(unquoted)}. Quotations not in the contract: {len(misquoted)}")


def cells_of_csv(path: Path) -> Cells:
    if not path.exists():
        sys.exit("`ods batch` wrote no table. See its message above.")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {
            (Path(row["file"]).name, field): (row[field].strip(), row[f"{field}_quote"], row[f"{field}_status"])
            for row in csv.DictReader(file)
            for field in FIELDS
        }


def cells_of_result(result: dict) -> Cells:
    return {
        (Path(row["item"]).name, field["name"]): (cell["value"], (cell["citation"] or {}).get("quote"), cell["state"])
        for table in result.get("tables", [])
        for row in table["rows"]
        for field, cell in zip(table["fields"], row["cells"], strict=True)
    }


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "ods_agent", *map(str, arguments)]


def varied(folder: Path, write_only: bool, flags: list[str]) -> None:
    contracts = [invented(head, lines) for head, lines in SECTIONS.items() if " | " in head]
    write(contracts, folder / "contracts")
    print(f"Wrote {len(contracts)} contracts to {folder / 'contracts'}", flush=True)
    if not write_only:
        subprocess.run(command("batch", folder / "contracts", *FIELD_FLAGS, "-o", folder / "out.csv", *flags))
        score(contracts, cells_of_csv(folder / "out.csv"))


def short(number: int) -> Contract:
    """Its period of notice is its own, so that a value in another file's row is seen."""
    renews, days, law = number % 3 > 0, str(10 + number), list(LAWS)[number % len(LAWS)]
    blocks = [
        f"# Supply agreement {number}",
        f"Quillmere Depot {number} Ltd supplies packaging to Tarnwick Outfitters LLC.",
        f"This agreement {'renews' if renews else 'never renews'} by itself. Leaving it takes {days} days of notice.",
        f"It is subject to the law of {law}.",
    ]
    return Contract(f"{number:05}.txt", {"renews": "yes" if renews else "no", "notice": days, "law": law}, blocks)


def read_values(request: object) -> dict:
    prompt, values = prompt_of(request), []
    if found := re.search(r"This agreement (never )?renews by itself", prompt):
        values.append({"name": "renews", "value": "no" if found[1] else "yes", "quote": found[0]})
    for name, pattern in ("notice", r"Leaving it takes (\d+) days"), ("law", r"It is subject to the law of ([\w ]+)"):
        if found := re.search(pattern, prompt):
            values.append({"name": name, "value": found[1], "quote": found[0]})
    return {"values": values}


class SlowModel(Model):
    def _complete(self, request):
        time.sleep(1)
        return super()._complete(request)


def measured(home: Path, *arguments: object) -> bytes:
    """Runs `ods` from a cold start, prints what it took, and gives its output."""
    with SlowModel() as model:
        fields = [{"name": name, "question": question} for name, question in FIELDS.items()]
        model.queue({"sufficient": False, "each": {"items": None, "fields": fields}}, kind="AssessmentReply")
        model.defaults |= {"ValuesReply": read_values, "text": "Some of the contracts renew by themselves. [1]"}
        own = {"ODS_HOME": str(home), "ODS_RUNS_DIR": str(home / "runs")}
        own |= {"ODS_MODEL__NAME": "scripted", "ODS_MODEL__BASE_URL": model.base_url}
        started = time.monotonic()
        process = subprocess.Popen(command(*arguments), env=os.environ | own, stdout=subprocess.PIPE)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    times = f"{time.monotonic() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU"
    calls = f"{len(model.requests):,} model calls, exit status {os.waitstatus_to_exitcode(status)}"
    print(f"ods {arguments[0]}: {times}, {usage.ru_maxrss / 1024:.0f} MB, {calls}", flush=True)
    return output


def scale(folder: Path, count: int, flags: list[str]) -> None:
    contracts, files, out = [short(number) for number in range(count)], folder / "contracts", folder / "out.csv"
    write(contracts, files)
    question = "Which of these contracts renew automatically, at what notice and under which law?"
    result = measured(folder / "ask", "ask", question, "--source", files, "--json", *flags)
    score(contracts, cells_of_result(json.loads(result or "{}")), shown=5)
    measured(folder / "batch", "batch", files, *FIELD_FLAGS, "-o", out, *flags)
    score(contracts, cells_of_csv(out), shown=5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["contracts", "scale"])
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--write-only", action="store_true")
    parser.add_argument("--files", type=int, default=1000)
    arguments, flags = parser.parse_known_args()
    if arguments.write_only and not arguments.keep:
        parser.error("--write-only needs --keep FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "contracts":
            varied(arguments.keep or Path(scratch), arguments.write_only, flags)
        else:
            scale(Path(scratch), arguments.files, flags)


if __name__ == "__main__":
    main()
