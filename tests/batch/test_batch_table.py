"""Reading a batch's questions from files as people and spreadsheets save them."""

from pathlib import Path

import pytest

from ods_agent.batch.fields import parse_fields
from ods_agent.batch.table import read_rows
from ods_agent.core.errors import OdsError

A, B = "How tall is it, and why?", "青岚大桥全长多少米？"


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(Path(name), **options))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.csv", f'\ufeffid,Question\r\n1,"{A}"\r\n,\r\n\r\n2,{B}\r\n', {}),
        ("a.csv", f"编号;问题\n1;{A}\n2;{B}\n".encode("gbk"), {}),
        ("a.txt", f"id\tQUESTION \r\n1\t{A}\r\n2\t{B}\r\n".encode("utf-16"), {}),
        ("a.csv", f"sep=;\nquestion;n\n{A};1,5\n{B};2\n", {}),
        ("a.csv", f'Questions,\nExported,today\n,\nid,question\n1,"{A}"\n2,{B}', {}),
        ("a.csv", f'Question ID,Research question\r1,"{A}"\r2,{B}\r3,\r', {}),
        ("a.csv", f"question\n{A}\n{B}\n", {}),
        ("a.csv", f'"{A}"\n{B}\n', {}),
        ("a.txt", f"{A}\n\n  {B}\n", {}),
        ("a.jsonl", f'{{"Query": "{A}"}}\n\n"{B}"\n', {}),
        ("a.csv", f'question,text\nx,"{A}"\ny,{B}\n', {"column": "TEXT"}),
        ("a.csv", f'1,"{A}"\n2,{B}\n', {"column": "2"}),
        ("a.csv", f'question,question\nx,"{A}"\ny,{B}\n', {"column": "2"}),
        ("a.txt", f"{A}\n{B}\n".encode("gbk"), {"encoding": "gbk"}),
    ],
)
def test_the_questions_are_found(name, content, options):
    assert [row.question for row in read(name, content, **options)] == [A, B]


def test_a_line_of_a_list_is_not_taken_for_a_header():
    lines = [A, "Which comes first, query, or index?", "prompt"]
    assert [row.question for row in read("a.txt", "\n".join(lines))] == lines


def test_every_cell_is_kept_whatever_its_header():
    (row,) = read("a.csv", 'note,,note,question\n007," a\r\nb ",c,"Why\nso?"\n')
    assert row.cells == {"note": "007", "column_2": " a\r\nb ", "note_3": "c", "question": "Why\nso?"}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "id,text,kind\n1,Why?,question\n2,How?,task\n", "Line 1 has: id, text, kind"),
        ("a.csv", "question,问题\na,b\n", r"1 \(question\) and 2 \(问题\)"),
        ("a.csv", f"id,question\n1,{A}\n", "line 2 has 3 cells"),
        ("a.csv", 'id,question\n1,"Why?\n2,How?\n', "a quote on line 2"),
        ("a.csv", "id,question\n", "no questions"),
        ("a.txt", "", "no questions"),
        ("a.jsonl", '{"question": "Why?"}\n{"question": \n', "line 2 is not a JSON object"),
        ("a.jsonl", '{"question": ["Why?"]}\n', "line 1 is not text"),
        ("a.xlsx", b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(name, content, said):
    with pytest.raises(OdsError, match=said):
        read(name, content)


def test_a_header_of_two_rows_is_one_header():
    said = []
    text = 'Costs\n\n,2024,,2025,\nquestion,min,max,min,max\nWhy?,1,2,3," 4"\nHow?,5,6,7,8\n'
    rows = read("a.csv", text, warn=said.append)
    assert [row.question for row in rows] == ["Why?", "How?"]
    assert rows[0].cells == {"question": "Why?", "2024 min": "1", "2024 max": "2", "2025 min": "3", "2025 max": " 4"}
    assert "Lines 3 to 4 are taken for one header." in said


def test_totals_labels_and_notes_are_rows():
    lines = ["Europe,", "Acme,1", "Bolt,2", "Subtotal,3", "", "Asia,", "Cog,4", "Dyn,5", "Total,12", "", "Unaudited,"]
    rows = read("a.csv", "\n".join(["name,staff", *lines]), fields=parse_fields(["x=Who runs {name}?"]))
    assert [",".join(row.cells.values()) for row in rows] == [line for line in lines if line]


def test_the_named_column_chooses_the_table_and_no_row_below_it_is_lost():
    text, said = (
        "region,sales,year\nNorth,1,2024\nSouth,2,2025\n\nTo ask\nid,topic,owner\n1,Tides,Ann\n2,Winds,Bo\n",
        [],
    )
    assert [row.question for row in read("a.csv", text, column="topic")] == ["Tides", "Winds"]
    assert len(read("a.csv", text, column="region", warn=said.append)) == 6
    assert said[0].startswith("Line 6 may start another table")


def test_a_first_row_is_not_taken_for_units():
    rows = read("a.csv", "id,question\n,Why?\n2,1984\n")
    assert [row.question for row in rows] == ["Why?", "1984"]
