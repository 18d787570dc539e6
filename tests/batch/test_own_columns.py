"""The user's own columns come out of a batch as they went in."""

import csv
import json
import os
import random
import re
from datetime import datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
import workbook_files
from workbook_files import Cell, Sheet

from ods_agent.batch.fields import parse_fields
from ods_agent.batch.jobs import JobResult
from ods_agent.batch.loop import open_batch
from ods_agent.batch.table import LARGEST_INPUT, read_rows
from ods_agent.core.errors import OdsError
from ods_agent.sources.local.own_reports import is_own_report

KEY = "sk-proj-" + "a1B2" * 12


class Echo:
    """Answers each question with itself, at once."""

    def __init__(self):
        self.jobs = []

    def start(self, job, note_run):
        self.jobs.append(job)

    def collect(self):
        ended, self.jobs = self.jobs, []
        return [(job, JobResult(status="answered", answer=f"={job.question}")) for job in ended]


def convert(source, output, fields=()):
    with open_batch(Path(source), read_rows(Path(source), fields=parse_fields(fields)), Path(output)) as batch:
        batch.run(Echo(), 8)
    if output.endswith(".jsonl"):
        return [json.loads(line) for line in Path(output).read_bytes().splitlines()]
    if output.endswith(".csv"):
        with Path(output).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(output).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def workbook(rows, *merges, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    for place, code in formats:
        book.active[place].number_format = code
    book.save("in.xlsx")
    return book


CELLS = [  # stored, its format, in CSV, in JSON Lines
    (0.1249, "0%", "0.1249", 0.1249),
    (1234567, "0.0,,", "1234567", 1234567),
    (-1200.5, "#,##0;[Red]#,##0", "-1200.5", -1200.5),
    (5, ";;;", "5", 5),
    (501, "00000", "00501", "00501"),
    ("007", "General", "007", "007"),
    (" padded ", "General", " padded ", " padded "),
    (True, "General", "TRUE", True),
    (datetime(2024, 3, 5), "mmm-yy", "2024-03-05", "2024-03-05"),
    (datetime(2024, 3, 5, 14, 30, 15), "d/m/yy", "2024-03-05 14:30:15", "2024-03-05 14:30:15"),
    (timedelta(hours=27, minutes=5), "[h]:mm", "27:05:00", "27:05:00"),
    (KEY, "General", KEY, KEY),
]


def test_a_workbooks_values_survive_in_every_format():
    rows = [["question", "own"], *([f"Why {at}?", cell[0]] for at, cell in enumerate(CELLS))]
    workbook(rows, formats=[(f"B{at}", cell[1]) for at, cell in enumerate(CELLS, 2)])
    for output, at in (("out.xlsx", 0), ("out.csv", 2), ("out.jsonl", 3)):
        assert [row["own"] for row in convert("in.xlsx", output)] == [cell[at] for cell in CELLS]
    assert [cell.number_format for cell in openpyxl.load_workbook("out.xlsx").active["B"][1:]] == [c[1] for c in CELLS]


def test_any_number_keeps_every_digit():
    chance = random.Random(7)
    numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-20, 20) for _ in range(50)]
    Path("in.jsonl").write_text("".join(json.dumps({"question": f"Why {n}?", "n": n}) + "\n" for n in numbers))
    assert [row["n"] for row in convert("in.jsonl", "step.xlsx")] == numbers
    assert [float(row["n"]) for row in convert("step.xlsx", "out.csv")] == numbers


def test_signed_amounts_stay_as_they_are_and_formulas_stay_text():
    amounts, formulas = ["-1,200.50", "+5%", "-1e-5", "-", "007"], ["=1+1", "-2+3", "+cmd|x", "@A1", "-1-1"]
    Path("in.csv").write_text("question;own\n" + "".join(f"Why?;{cell}\n" for cell in amounts + formulas))
    assert [row["own"] for row in convert("in.csv", "out.csv")] == amounts + [f"'{cell}" for cell in formulas]
    assert [row["own"] for row in convert("in.csv", "out.xlsx")] == amounts + formulas
    assert {cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active["B"]} == {"s"}


def test_formulas_stay_where_they_stand_with_their_saved_values():
    rows = [["Rate", 2], [], ["question", "status", None, "total"], ["Why?", 3, None, "=B4*$B$1"], []]
    book = workbook([*rows, ["How?", 4, None, "=B6*Rates!A1"]])
    book.create_sheet("Rates")["A1"] = 5
    book.save("bare.xlsx")
    with ZipFile("bare.xlsx") as bare, ZipFile("in.xlsx", "w") as saved:
        for name in bare.namelist():
            saved.writestr(name, re.sub(rb"(\$B\$1</f>)<v ?(/>|></v>)", rb"\1<v>6</v>", bare.read(name)))

    assert [row["total"] for row in convert("in.xlsx", "out.csv")] == ["6", "'=B6*Rates!A1"]
    assert [row["total"] for row in convert("in.xlsx", "out.jsonl")] == [6, "=B6*Rates!A1"]
    convert("in.xlsx", "out.xlsx")
    out = openpyxl.load_workbook("out.xlsx")
    assert [out.active[at].value for at in ("B1", "D4", "D6")] == [2, "=B4*$B$1", "=B6*Rates!A1"]
    assert [out.active[at].value for at in ("B3", "E3", "F3", "F6")] == ["status", "answer", "ods_status", "answered"]
    assert (out.active["E6"].value, out.active["E6"].data_type, out["Rates"]["A1"].value) == ("=How?", "s", 5)
    assert openpyxl.load_workbook("out.xlsx", data_only=True).active["D4"].value == 6
    assert is_own_report(Path("out.xlsx").read_bytes()) and not is_own_report(Path("in.xlsx").read_bytes())


def test_an_open_document_gives_its_values_and_not_its_hidden_sheet():
    def table(style, *rows):
        cells = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        return f'<table:table table:name="{style}" table:style-name="{style}">{cells}</table:table>'

    def cell(text, value=""):
        return f"<table:table-cell {value}><text:p>{text}</text:p></table:table-cell>"

    share = cell("12%", 'office:value-type="percentage" office:value="0.1249"')
    day = cell("Mar 24", 'office:value-type="date" office:date-value="2024-03-05"')
    names = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    content = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    content += table("h", cell("question"), cell("Old?"))
    content += table("v", cell("question") + cell("share") + cell("day"), cell("Why?") + share + day)
    with ZipFile("in.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f"<office:document-content {spaces}>{content}</office:document-content>")
    (row,) = convert("in.ods", "out.jsonl")
    assert (row["question"], row["share"], row["day"]) == ("Why?", 0.1249, "2024-03-05")


@pytest.mark.parametrize("write", [workbook_files.xlsx, workbook_files.xls, workbook_files.ods])
def test_what_a_source_would_leave_out_comes_back(write):
    cells = [Cell("old", font="struck"), Cell("m", font="symbol"), Cell([("10", "plain"), ("3", "raised")]), " a  b "]
    sheet = Sheet(
        "Own", [["question", "own"], *(["Why?", cell] for cell in cells)], hidden_rows=[2], hidden_columns=[2]
    )
    Path("in").write_bytes(write(sheet))
    assert [row["own"] for row in convert("in", "out.csv")] == ["old", "m", "10^3", " a  b "]


def test_a_formula_that_was_filled_down_is_written_out():
    workbook([["question", "own"], ["Why?", "=1"], ["How?", "=2"]])
    parts, name = workbook_files.unzipped(Path("in.xlsx").read_bytes()), "xl/worksheets/sheet1.xml"
    parts[name] = parts[name].replace("<f>1</f>", '<f t="shared" si="0" ref="B2:B3">A2&amp;$A$1</f>')
    parts[name] = parts[name].replace("<f>2</f>", '<f t="shared" si="0"/>')
    Path("in.xlsx").write_bytes(workbook_files.zipped(parts))
    assert [row["own"] for row in convert("in.xlsx", "out.jsonl")] == ["=A2&$A$1", "=A3&$A$1"]


def test_a_hidden_sheet_is_not_used():
    book = workbook([["question"], ["Old?"]])
    book.create_sheet("Now").append(["question"])
    book["Now"].append(["New?"])
    book.active.sheet_state, book.active = "hidden", 1
    book.save("in.xlsx")
    assert [row.question for row in read_rows(Path("in.xlsx"))] == ["New?"]


@pytest.mark.parametrize(
    ("header", "merges", "names"),
    [
        ([["question", "Cost"], [None, "min", "max"]], ["A1:A2", "B1:C1"], ["question", "Cost min", "Cost max"]),
        ([["question", "Cost"], [None, "min", "max"]], ["B1:C1"], ["question", "Cost min", "Cost max"]),
        ([[None, "Cost"], ["question", "min", "max"]], ["B1:C1"], ["question", "Cost min", "Cost max"]),
        ([["question", "Cost", "Size"], [None, None, "kg"]], ["A1:A2", "B1:B2"], ["question", "Cost", "Size kg"]),
        ([["Costs"], ["question", "min", "max"]], ["A1:C1"], ["question", "min", "max"]),
        ([["question", "Cost"]], ["B1:C1"], ["question", "Cost", "Cost_3"]),
    ],
)
def test_a_merged_header_is_one_header(header, merges, names):
    workbook([*header, ["Why?", "1", "2"]], *merges)
    assert [row.cells for row in read_rows(Path("in.xlsx"))] == [dict(zip(names, ["Why?", "1", "2"], strict=True))]


def test_a_field_names_a_grouped_column_either_way():
    workbook([["Vendor", None, "Cost"], ["name", "city", "min", "max"], ["Acme", "Oslo", 1, 2]], "A1:B1", "C1:D1")
    (row,) = read_rows(Path("in.xlsx"), fields=parse_fields(["x=Is {name} of {Vendor city} under {Cost max}?"]))
    assert row.asks[0].question == "Is Acme of Oslo under 2?"


@pytest.mark.parametrize("fields", [[], ["why=Why {question}"]])
@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.jsonl"])
def test_a_batchs_output_is_known_as_ours(output, fields):
    Path("in.csv").write_text('question,"long\nnote",status,sources\nWhy?,a,b,c\n')
    convert("in.csv", output, fields)
    known = [is_own_report(Path(name).read_bytes()) for name in ("in.csv", output, f"{output}.ledger")]
    assert known == [False, True, True]


def test_an_input_past_the_limit_is_refused():
    Path("in.csv").touch()
    os.truncate("in.csv", LARGEST_INPUT + 1)
    with pytest.raises(OdsError, match="over the limit of 100,000,000 bytes"):
        list(read_rows(Path("in.csv")))


def test_the_numbers_of_json_lines_keep_every_digit():
    numbers = ["1.10", "0.12345678901234567890123", "1E5", "-0", "1e999", "2.5", '[1.50, {"a": 7}]']
    own = ", ".join(f'"n{at}": {number}' for at, number in enumerate(numbers))
    Path("in.jsonl").write_text(f"{{{own}}}\n")
    field = ["new=What is new in {n0}?"]
    convert("in.jsonl", "out.jsonl", field)
    assert Path("out.jsonl").read_text().startswith(f"{{{own}, ")
    assert list(convert("in.jsonl", "out.csv", field)[0].values())[:7] == numbers
    assert list(convert("in.jsonl", "out.xlsx", field)[0].values())[:2] == [1.1, numbers[1]]
    assert openpyxl.load_workbook("out.xlsx").active["A2"].number_format == "0.00"
