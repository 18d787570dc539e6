"""Spreadsheets and CSV: what a row says, and where it stands."""

from io import BytesIO
from pathlib import Path

import pytest
from openpyxl import Workbook

from ods_agent.core.errors import OdsError
from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.sources.formats import read_page

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"


def places(name, body):
    body = body.encode() if isinstance(body, str) else body
    return {passage.text: passage.place for passage in passages_in_text(read_page(name, body).text, lines=True)}


def workbook(cells, *merges):
    book, saved = Workbook(), BytesIO()
    for address, value in cells.items():
        book.active[address] = value
    for area in merges:
        book.active.merge_cells(area)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("name", ["fees.xlsx", "fees.xls", "fees.ods"])
def test_cells_read_as_they_are_shown(name):
    assert places(name, (FIXTURES / name).read_bytes()) == {
        "Quay: North; Boat: Tern; Fee: $1,200.50; Rise: 12.5%; Due: 15 Mar 2024; Berths: 1200": 'sheet "Fees", row 5',
        "Quay: North; Boat: Skua; Fee: $80.00; Rise: 3.0%; Due: 16 Mar 2024; Berths: 0.3": 'sheet "Fees", row 6',
        "Name: Ada; Post: Pilot": 'sheet "Crew", row 2',
    }


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("Boat,Fee\nTern,12\nSkua,8\n", 3),
        ("Boat\tFee\r\nTern\t12\r\nSkua\t8\r\n", 3),
        ("Boat;Fee\nTern, old;1,5\nSkua;8\n", 3),
        ("sep=|\nBoat|Fee\nSkua|8\n", 2),
        ('Boat, Fee\n"Tern,\nthe old one", 12\nSkua, 8\n', 3),
        ("Fees, as agreed\n\n;Boat;Fee\n;Tern;12\n;;\n;Skua;8\n", 6),
        ("Exported:,2024-03-01\nBoat,Fee,Remark\nTern,12,old\nSkua,8,\n", 4),
        ('Boat,Fee\n"Tern,12\nSkua,8\n', 3),
        ("Quay,Depth,Lit\nNorth,4,yes\n\nBoat,Fee\nSkua,8\n", 5),
    ],
)
def test_a_row_keeps_its_column_names_and_its_number(text, row):
    assert places("fees.csv", text)["Boat: Skua; Fee: 8"] == f"row {row}"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (",2023,2024\nTern,4,5\nSkua,6,7\n", "Skua; 2023: 6; 2024: 7"),
        (",In,,Out,\nBoat,am,pm,am,pm\nTern,1,2,3,4\n", "Boat: Tern; In am: 1; In pm: 2; Out am: 3; Out pm: 4"),
        ("Boat,Length,Mass\n,m,kg\nTern,12,900\n", "Boat: Tern; Length m: 12; Mass kg: 900"),
        (",In,,Out,\nBoat,A,B,C,D\nTern,1,2,3,4\n", "Boat: Tern; In A: 1; In B: 2; Out C: 3; Out D: 4"),
        ("Tern,12,3.5\nSkua,8,2.5\n", "Tern | 12 | 3.5"),
        ("Name,Post\nAda,Pilot\n\nBo,Cook\nCy,Mate\n", "Name: Cy; Post: Mate"),
    ],
)
def test_other_kinds_of_header(text, said):
    assert said in places("a.csv", text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        # A row of words inside a table
        ("Boat,Fee\nTern,12\n\nAuk,Pending\nSkua,8", "Boat: Skua; Fee: 8"),
        ("Boat,Fee\nTern,12\n\nAuk,ask the pilot\nSkua,8", "Boat: Skua; Fee: 8"),
        ("Boat,In,Out\nTern,1,2\n\nAuk,Sunk,Sunk\nSkua,8,9", "Boat: Skua; In: 8; Out: 9"),
        ("Boat,Quay,Fee\nTern,North,1\n\nAuk,North,Gift\nSkua,South,8", "Boat: Skua; Quay: South; Fee: 8"),
        ("Boat,Fee\nB-1,12\n\nB-2,Gift\nB-3,8", "Boat: B-3; Fee: 8"),
        ("Boat,Fee\nTern,12\n\nCrew,Wage\nAda,8", "Crew: Ada; Wage: 8"),
        # A name that stands twice
        ("Boat,Mate,Mate\nTern,Ada,Bo\nSkua,Cy,Di", "Boat: Tern; Mate: Ada; Mate: Bo"),
        ("Boat,Fee,Fee\nTern,none,free\nSkua,1,2", "Boat: Skua; Fee: 1; Fee: 2"),
        ("Exported:,today\nBoat,Fee,Fee\nTern,3,4\nSkua,1,2", "Boat: Skua; Fee: 1; Fee: 2"),
        ("Boat,In,In\n,am,pm\nSkua,1,2", "Boat: Skua; In am: 1; In pm: 2"),
        # Side by side, or one table with an empty column
        ("Boat,Fee,,Crew,Wage\nTern,12,,Ada,5\nSkua,8,,Bo,6", "Crew: Bo; Wage: 6"),
        ("Boat,Fee,,Year,Calls\nTern,12,,2023,5\n,,,2024,6", "Year: 2024; Calls: 6"),
        ("Boat,Fee,,,\nTern,12,,Crew,Wage\nSkua,8,,Bo,6", "Boat: Tern; Fee: 12"),
        ("Boat,Fee,,Crew,Wage\nTern,1,,Ada,5\n\nQuay,Depth,Lit,Width\nNorth,4,yes,9", "Crew: Ada; Wage: 5"),
        ("Boat,Fee,,In,Out\nTern,12,,1,2\nSkua,8,,3,4", "Boat: Skua; Fee: 8; In: 3; Out: 4"),
        # Sections, or entries with empty cells
        ("Boat,Fee\nTern,n/a\n\nSmall boats\nAuk,3\nSkua,8", "Small boats; Boat: Skua; Fee: 8"),
        ("Cost,May\nShop,\nRent,1\nCafe,\nRent,2", "Cafe; Cost: Rent; May: 2"),
        ("Cost,May\nShop,\nRent,1\nCafe,\nRent,2\n\nTotal,3", "Cost: Total; May: 3"),
        ("Name,Post,Age\nDeck\nAda,Pilot,old\nGalley\nBo,Cook,young", "Deck; Name: Ada; Post: Pilot; Age: old"),
        ("Cost,A,B\nShop\nFixed\nRent,1,2\nFood,1,2\nOther\nInk,3,4", "Shop, Other; Cost: Ink; A: 3; B: 4"),
        ("Boat,Fee\nTern,12\nAuk,\nSkua,8", "Boat: Skua; Fee: 8"),
        ("Boat,Fee\nTern,1\nAuk,2\nTern,\nTern,3\nAuk,4", "Boat: Auk; Fee: 4"),
        ("Boat,In,Out\nB-1,,\nB-2,1,2\nB-3,,\nB-4,3,4", "Boat: B-4; In: 3; Out: 4"),
        ("Cost,May\nShop,\nRent,1\nCafe,\nRent,2\nTotal,3", "Cost: Total; May: 3"),
        ("Cost,May\nShop,\nRent,1\nTotal,1\nCafe,\nRent,2\nTotal,2", "Cafe; Cost: Total; May: 2"),
    ],
)
def test_a_value_stands_under_its_own_labels(text, said):
    assert said in places("a.csv", text)


def test_tables_side_by_side_keep_their_titles():
    text = "Fleet,,,Staff,\n\nBoat,Fee,,Crew,Wage\nTern,12,,Ada,5\nSkua,8,,,"
    assert [(found.labels, found.text) for found in passages_in_text(read_page("a.csv", text.encode()).text)] == [
        (("Fleet",), "Boat: Tern; Fee: 12"),
        (("Fleet",), "Boat: Skua; Fee: 8"),
        (("Staff",), "Crew: Ada; Wage: 5"),
    ]


def test_a_second_table_with_merged_groups():
    rows = {
        1: ["Boat", "Fee"],
        2: ["Tern", 12],
        4: ["Crew"],
        5: ["Team", 2024],
        6: [None, "H1", "H2"],
        7: ["Deck", 4, 5],
    }
    cells = {f"{column}{row}": value for row in rows for column, value in zip("ABC", rows[row], strict=False)}
    found = places("a.xlsx", workbook(cells, "A5:A6", "B5:C5"))
    assert found["Team: Deck; 2024 H1: 4; 2024 H2: 5"] == 'sheet "Sheet", row 7'


def test_a_far_cell_costs_nothing():
    found = places("a.xlsx", workbook({"A1": "near", "XFD1048576": "far"}))
    assert found == {"near": 'sheet "Sheet", row 1', "far": 'sheet "Sheet", row 1048576'}


def test_too_many_cells_are_refused():
    with pytest.raises(OdsError, match="more than 3,000,000 cells"):
        read_page("a.csv", ("a," * 2000 + "\n" + "1,2\n" * 2000).encode())


def test_a_table_pasted_with_its_fence():
    assert places("a.csv", "```csv\nBoat,Fee\nTern,12\n```\n") == {"Boat: Tern; Fee: 12": "row 3"}


def test_a_cell_stays_a_cell():
    found = places("a.csv", '```\n\nBoat,Remark\nTern,"a | b\n<!--  row 9 -->\n# c"\nSkua,d\n')
    assert found["Boat: Tern; Remark: a | b # c"] == "row 4"
    assert found["Boat: Skua; Remark: d"] == "row 5"


@pytest.mark.slow
def test_one_row_of_a_sheet_too_long_to_keep_whole(ods):
    remark = "Packed and checked at the depot before it was sent out by the crew of the evening shift"
    rows = "".join(f"ORD-{1000 + n},{n * 3 + 7},{remark}\n" for n in range(5000))
    Path("orders.csv").write_text(f"Order book\n\nOrder,Amount,Remark\n{rows}")
    assert len(read_page("orders.csv", Path("orders.csv").read_bytes()).text) > 600_000
    report = ods("ask", "What is the amount of order ORD-4321?", "--source", "orders.csv").stdout
    assert "Order: ORD-4321; Amount: 9970;" in report
    assert "`orders.csv` (row 3325)" in report
    assert "(row 3)" not in report


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_without_a_name_is_told_by_its_shape(separator):
    text = "Fees,,\n,,\nBoat,Quay,Fee\nTern,North,12\nSkua,South,8\n".replace(",", separator)
    assert places("Standard input", text)["Boat: Skua; Quay: South; Fee: 8"] == "row 5"


@pytest.mark.parametrize(
    "text",
    [
        "Well, it rained.\nStill, we sailed.\nLater, it cleared.",
        "2025-03-03 10:00:00,120 up\n2025-03-03 10:00:01,450 busy\n2025-03-03 10:00:02,700 down",
        "Name:\tbash\nState:\tasleep\nThreads:\t1",
    ],
)
def test_prose_and_logs_without_a_name_are_no_tables(text):
    assert read_page("Standard input", text.encode()).text == text


def test_a_title_that_repeats_the_name_of_its_sheet_is_said_once():
    body = workbook({"A1": "Sheet", "A3": "Boat", "B3": "Fee", "A4": "Tern", "B4": 12})
    assert [passage.labels for passage in passages_in_text(read_page("a.xlsx", body).text)] == [("Sheet",)]


def test_a_file_from_the_web_is_called_by_its_name():
    assert read_page("https://example.com/a/%E5%BA%93%E5%AD%98.csv?v=2", b"Boat,Fee\nTern,12\n").title == "库存.csv"
