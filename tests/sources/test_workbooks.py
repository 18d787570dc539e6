"""Every kind of workbook keeps its numbers and signs, and says what it leaves out."""

import csv
from io import BytesIO, StringIO
from random import Random

import pytest
from openpyxl import load_workbook
from openpyxl.chart import BarChart
from workbook_files import Cell, Sheet, ods, ods_of, unzipped, xls, xls_object, xlsx, xml, zipped

from ods_agent.core.errors import OdsError
from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.sheets.reader import read_spreadsheet_xml

every_kind = pytest.mark.parametrize("write", [xlsx, xls, ods, xml])
RED = "#,##0.00;[Red]#,##0.00"


def read(body):
    page = read_spreadsheet_xml("a.xls", body.decode()) if body.startswith(b"<") else read_page("a", body)
    return [passage.text for passage in passages_in_text(page.text)], page.left_out


def fees(*rows, **more):
    return Sheet("Fees", [["Boat", "Fee"], *rows], **more)


def separated(sheet):
    text = StringIO()
    csv.writer(text).writerows([cell.shown if isinstance(cell, Cell) else cell for cell in row] for row in sheet.rows)
    return text.getvalue().encode()


def random_table(random, words):
    """Its rows, and what each should be read as."""
    names = [next(words) for _ in range(random.randint(3, 4))]
    rows, said, has_sections = [[next(words)], names], [], random.random() < 0.4
    for _ in range(2):
        section = [next(words)] * has_sections
        rows += [section] * has_sections
        said += [f"{names[0]}: {label}" for label in section]
        for _ in range(random.randint(2, 3)):
            cells = []
            for value in (random.randint(-(10**7), 10**7) / 100 for _ in names[1:]):
                forms = [("General", f"{value:.15g}"), ("#,##0.00", f"{value:,.2f}"), ("0%", f"{value:.0%}")]
                cells.append(Cell(value, *random.choice(forms)))
            rows.append([next(words), *cells])
            texts = [rows[-1][0], *(cell.shown for cell in cells)]
            said.append("; ".join(section + [f"{name}: {text}" for name, text in zip(names, texts, strict=True)]))
    return rows, said


@pytest.mark.parametrize("write", [xlsx, xls, ods, xml, separated])
def test_every_value_is_found_in_order_under_its_own_labels(write):
    for seed in range(12):
        random = Random(seed)
        words = iter(lambda random=random: "".join(random.choices("bcdfgklmprsäß港", k=7)).title(), None)
        (first, said), (second, more) = random_table(random, words), random_table(random, words)
        rows = [*first, [], *second]
        if seed % 2:  # side by side
            first, second = (table + [[]] * (10 - len(table)) for table in (first, second))
            rows = [left + [None] * (5 - len(left)) + right for left, right in zip(first, second, strict=True)]
        body = write(Sheet("Sheet", rows))
        if write is separated:
            assert [found.text for found in passages_in_text(read_page("a.csv", body).text)] == said + more, seed
        else:
            assert read(body) == (said + more, {}), seed


@every_kind
def test_signs_and_exponents_survive(write):
    rows = [
        ["Tern", Cell(-1200, RED, "1,200.00")],
        ["Auk", Cell(-5, "0;(0)", "(5)")],
        ["Puffin", Cell("5 mW", font="symbol")],
        ["Skua", Cell([("10", "plain"), ("6", "raised")])],
        ["Gull", Cell([("2×10", "plain"), ("–", "raised"), ("3", "raised"), (" on the 1", "plain"), ("st", "raised")])],
    ]
    assert read(write(fees(*rows)))[0] == [
        "Boat: Tern; Fee: -1,200.00",
        "Boat: Auk; Fee: (5)",
        "Boat: Puffin; Fee: 5 µΩ",
        "Boat: Skua; Fee: 10^6",
        "Boat: Gull; Fee: 2×10^-3 on the 1st",
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (45366, "dd.mm.yyyy", "15.03.2024"),
        (45366, "[$-409]mmmm d, yyyy;@", "March 15, 2024"),
        (0.5000058, "h:mm:ss.0", "12:00:00.5"),
        (1200, "[$-409]#,##0", "1,200"),
        (-1200, '[>=1000]0.0,"k";0', "-1200"),
        (-1200, '"$"#,##0;[Red]"$"#,##0', "-$1,200"),
        (1200.5, '#,##0.0 "days"', "1,200.5 days"),
        ("12", '@" kg"', "12 kg"),
        (-0.001, RED, "0.00"),
    ],
)
def test_number_formats(value, code, shown):
    assert read(xlsx(fees(["Tern", Cell(value, code)])))[0] == [f"Boat: Tern; Fee: {shown}"]


@every_kind
def test_what_is_crossed_out_is_left_out_and_counted(write):
    rows = [
        ["Tern", Cell([("12", "struck"), ("15", "plain")])],
        [Cell("Gull", font="struck"), Cell(3, font="struck")],
        ["Auk", Cell(7, font="struck")],
        ["Skua", 8],
    ]
    said = ["Boat: Tern; Fee: 15", "Boat: Auk", "Boat: Skua; Fee: 8"]
    assert read(write(fees(*rows))) == (said, {"deleted_text": 4})


@every_kind
def test_hidden_sheets_stay_out_and_hidden_cells_are_marked(write):
    secret = Sheet("Wages", [["Ada", Cell(900, font="struck", comment="Too much")]], hidden=True)
    seen = Sheet("Fees", [["Boat", "Cost", "Fee"], ["Tern", 1, 2], ["Auk", 3, 4]], hidden_rows=[3], hidden_columns=[2])
    said = ["Boat: Tern; Cost: 1 (hidden column); Fee: 2", "Boat: Auk; Cost: 3 (hidden column); Fee: 4; (hidden row)"]
    assert read(write(secret, seen)) == (said, {"hidden_sheet": 1})


@pytest.mark.parametrize("write", [xlsx, xls, xml])
def test_a_format_that_shows_nothing_hides_its_cell(write):
    assert read(write(fees(["Tern", Cell(12, ";;;")]))) == (["Boat: Tern"], {"hidden_text": 1})


@every_kind
def test_bold_tells_a_header_from_a_row_of_words(write):
    def bold(*names):
        return [Cell(name, font="bold") for name in names]

    rows = [
        bold("Boat", "Fee"),
        ["Tern", 1],
        [],
        ["Auk", "Gift"],
        ["Skua", 8],
        [],
        bold("Crew", "Post"),
        ["Bo", "Cook"],
    ]
    assert read(write(Sheet("Fees", rows)))[0][-2:] == ["Boat: Skua; Fee: 8", "Crew: Bo; Post: Cook"]


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_a_comment_says_which_cell_it_is_on(write):
    *_, found = passages_in_text(read_page("a", write(fees(["Tern", Cell(12, comment="It rises in June.")]))).text)
    assert (found.text, found.labels[-1]) == ("It rises in June.", "Comment on Tern, Fee")
    assert found.place == 'sheet "Fees", row 2, comment'


@pytest.mark.parametrize(
    ("saved", "recalculates", "said", "left_out"),
    [
        ("", "0", "Boat: All", {"formula": 1}),
        ("0", "1", "Boat: All", {"formula": 1}),
        ("0", "0", "Boat: All; Fee: 0", {}),
        ("12", "1", "Boat: All; Fee: 12", {}),
    ],
)
def test_a_formula_counts_only_with_a_saved_value(saved, recalculates, said, left_out):
    parts = unzipped(xlsx(fees(["Tern", 12], ["All", "=B2"])))
    sheet = parts["xl/worksheets/sheet1.xml"].replace("<v></v>", "<v/>")
    parts["xl/worksheets/sheet1.xml"] = sheet.replace("<v/>", f"<v>{saved}</v>")
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace('OnLoad="1"', f'OnLoad="{recalculates}"')
    assert read(zipped(parts)) == (["Boat: Tern; Fee: 12", said], left_out)


def test_a_sheet_of_unsaved_formulas_says_how_to_mend_it():
    with pytest.raises(OdsError, match="no saved values"):
        read_page("a.xlsx", xlsx(Sheet("Sums", [["=1+1"]])))


def test_what_floats_over_an_xlsx_sheet():
    book, saved = load_workbook(BytesIO(xlsx(fees(["Tern", 12])))), BytesIO()
    book.active.add_chart(BarChart())
    book.active.oddHeader.center.text, book.active.oddFooter.center.text = "&BIn pounds && pence.", "Page &P"
    book.save(saved)
    parts = unzipped(saved.getvalue())
    shape = "<sp><nvSpPr><cNvPr hidden='{}'/></nvSpPr><txBody><p><r><t>{}</t></r></p></txBody></sp>"
    box = f"<twoCellAnchor>{shape}</twoCellAnchor>"
    boxes = box.format(0, "Fees double at night.") + box.format(1, "Never charge Ada.")
    parts["xl/drawings/drawing1.xml"] = parts["xl/drawings/drawing1.xml"].replace("</wsDr>", f"{boxes}</wsDr>")
    said = ["Boat: Tern; Fee: 12", "In pounds & pence.", "Fees double at night."]
    assert read(zipped(parts)) == (said, {"chart": 1, "hidden_text": 1})


def test_what_floats_over_an_xls_sheet_is_counted():
    body = xls(fees(["Tern", 12]), records=xls_object(5) + xls_object(6, "Net") + xls_object(2, "Gross"))
    assert read(body) == (["Boat: Tern; Fee: 12"], {"chart": 1, "text_box": 2})


def test_what_floats_over_an_ods_sheet():
    body = ods_of(
        "<table:table><table:shapes><draw:frame><draw:object/><draw:image/></draw:frame>"
        "<draw:frame><draw:text-box><text:p>Fees double at night.</text:p></draw:text-box></draw:frame></table:shapes>"
        '<table:table-row><table:table-cell office:value="12"/><table:table-cell office:value="8"/>'
        '<table:table-cell table:formula="of:=1+1"/></table:table-row></table:table>'
    )
    assert read(body) == (["12 | 8", "Fees double at night."], {"chart": 1, "formula": 1})
