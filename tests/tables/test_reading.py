"""Tables as people keep them give the same result as clean ones."""

import datetime
import random
from pathlib import Path

import openpyxl
import pytest

from ods_agent import Agent


def query(sql, name="a.csv", text=None):
    if text is not None:
        Path(name).write_text(text, encoding="utf-8")
    return Agent(source=name).run_skill("query_table", {"path": name, "sql": sql}).unwrap()


def column(*cells):
    text = "Item;Cell\n" + "".join(f"thing {'abcdefghij'[at]};{cell}\n" for at, cell in enumerate(cells))
    data = query("SELECT Cell FROM data", text=text)
    return [value for [value] in data["rows"]], " ".join(data.get("notes", []))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,50 €", "12,00 €", "1.200 €"], [1234.5, 12, 1200]),
        (["(1,200)", "$ 3,400.25", "-$5", "$(7)", "8-"], [-1200, 3400.25, -5, -7, -8]),
        (["12%", "0.5%", "−3%"], [0.12, 0.005, -0.03]),
        (["3.5万", "2亿", "1,200", "１２"], [35000, 200000000, 1200, 12]),
        (["1 234,5", "1'000", "2e3"], [1234.5, 1000, 2000]),
        (["$1.5M", "$20k", "$3 billion"], [1500000, 20000, 3000000000]),
        (["00417", "12345", "9"], ["00417", "12345", "9"]),
        (["1st", "2nd", "13th[a]"], [1, 2, 13]),
        (["1.2.10", "2.0.11", "3.1.12"], ["1.2.10", "2.0.11", "3.1.12"]),
        (["2025-03-04", "4 March 2025", "Mar 4, 2025", "2025年3月4日", "4-Mar-25", "2025/3/4"], ["2025-03-04"] * 6),
        (["03/04/2025", "13/04/2025"], ["2025-04-03", "2025-04-13"]),
        (["03/04/2025", "04/13/25 4:05 pm"], ["2025-03-04", "2025-04-13 16:05:00"]),
        (["03.04.2025", "March 2025", "2025年4月"], ["2025-04-03", "2025-03", "2025-04"]),
    ],
)
def test_a_cell_has_its_value_however_it_is_written(cells, values):
    assert column(*cells) == (values, "")


@pytest.mark.parametrize(
    ("cells", "values", "said"),
    [
        (["4", "n/a", "pending", "6", "7"], [4, None, None, 6, 7], "left out: 2, such as “n/a”"),
        (["$4", "$6", "€7"], [4, 6, None], "left out: 1, such as “€7”"),
        (["03/04/2025", "05/06/2025"], ["2025-04-03", "2025-06-05"], "day first: 03/04/2025 as 2025-04-03"),
        (["1.234", "2.500"], [1.234, 2.5], "with a decimal point: 1.234 as 1.234"),
    ],
)
def test_what_is_unreadable_or_ambiguous_is_said(cells, values, said):
    found, notes = column(*cells)
    assert (found, said in notes) == (values, True)


MESSY = """Sales by town,,
(in thousands),,
,,
Town,Sales,Sales
,2024,2025
North,,
Alder,"1,200",10
Birch,300,20
Subtotal,"1,500",30
,,
South,,
Cedar,(100),5
Total Recall,50,1
South total,(50),6
Total,"1,450",36
,,
Source: the ledger.,,
"""


def test_totals_are_kept_apart_and_can_still_be_queried():
    assert query('SELECT count(*), sum("Sales 2024"), sum("Sales 2025") FROM data', text=MESSY)["rows"] == [
        [4, 1450, 36]
    ]
    assert query('SELECT "Sales 2024" FROM data_totals')["rows"] == [[1500], [-50], [1450]]
    assert query("SELECT \"Sales 2024\" FROM data_as_shown WHERE Town = 'cedar'")["rows"] == [["(100)"]]


def test_a_company_named_total_is_a_row():
    text = "Company,Country,Output\nShell,UK,3\nTotal,France,5\nEni,Italy,4\n"
    assert query("SELECT sum(Output) FROM data", text=text)["rows"] == [[12]]


def test_a_workbook_is_summed_by_its_values_and_not_by_their_look():
    book = openpyxl.Workbook()
    book.active.append(["Id", "Share", "Amount", "Day"])
    for row in [(417, 0.1249, 1234567, datetime.date(2025, 4, 3)), (9, 0.5, 1.125, datetime.date(2025, 1, 2))]:
        book.active.append(row)
        for cell, code in zip(book.active[book.active.max_row], ["00000", "0%", "0.0,,", "mm/dd/yy"], strict=True):
            cell.number_format = code
    book.save("a.xlsx")
    rows = [["00417", 0.1249, 1234567, "2025-04-03"], ["00009", 0.5, 1.125, "2025-01-02"]]
    assert query("SELECT * FROM data", "a.xlsx") == {"columns": ["Id", "Share", "Amount", "Day"], "rows": rows}


def test_a_table_in_a_document_is_one_too_and_code_is_not():
    text = "# Fees\n\n| Boat | Fee |\n|---|---|\n| Tern | 30 |\n| A \\| B | 12 |\n\n"
    text += "```\n| x | y |\n|---|---|\n| 1 | 2 |\n```\n"
    assert query("SELECT * FROM data", "a.md", text)["rows"] == [["Tern", 30], ["A | B", 12]]


@pytest.mark.parametrize("seed", range(12))
def test_any_way_of_saving_gives_the_same_total(seed):
    dice = random.Random(seed)
    cents = [dice.randint(-500_000, 5_000_000) for _ in range(dice.randint(5, 40))]
    separator, marks = dice.choice([(";", ".,"), ("\t", ",."), (";", " ,"), ("|", "'.")])

    def written(amount):
        digits = f"{abs(amount) / 100:,.2f}".translate(str.maketrans(",.", marks)) + " €" * (seed % 2)
        return digits if amount >= 0 else dice.choice(["-{}", "({})", "−{}"]).format(digits)

    rows = [["Order", "Town", "Amount"]] + [[f"{at:05}", "Wexford", written(c)] for at, c in enumerate(cents)]
    rows.insert(dice.randint(2, len(rows)), ["", "", ""])
    rows = [["Order book", "", ""]] * (seed % 3 == 0) + rows + [["Total", "", written(sum(cents))]] * (seed % 4 > 0)
    text = "\n".join(map(separator.join, rows))
    assert query("SELECT count(*), sum(Amount) FROM data", text=text)["rows"] == [[len(cents), sum(cents) / 100]]
