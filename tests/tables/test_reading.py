"""Tables as people keep them give the same result as clean ones."""

import datetime
import random
from pathlib import Path

import openpyxl
import pytest

from ods_agent import Agent, OdsError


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
        (["€3 Billion", "€1.2 Mio", "EUR 4mn", "5 eur"], [3000000000, 1200000, 4000000, 5]),
        (["1亿2000万", "3万5千", "7元"], [120000000, 35000, 7]),
        (["100", "05", "1,200"], [100, 5, 1200]),
        (["12A", "14A", "12B", "12"], ["12A", "14A", "12B", "12"]),
        (["Ｎorth", "Zoe\u0308"], ["North", "Zoë"]),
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
        (["1.234", "2.500"], [1.234, 2.5], "1.234 was read as 1.234"),
        (["1.200 €", "800 €"], [1200, 800], "1.200 € was read as 1200"),
        (["500", "1.2M", "300", "10²"], [500, None, 300, None], "left out: 2"),
        (["12%", "15", "8%"], [0.12, None, 0.08], "left out: 1"),
        (["03/04/2025", "25/04/2025", "04/26/2025"], ["2025-04-03", "2025-04-25", "2025-04-26"], "day first"),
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


@pytest.mark.parametrize(
    ("rows", "total", "said"),
    [
        ("Shell,UK,3 / Total,France,5 / Eni,Italy,4", 12, "were included: Total"),
        ("Shell,UK,100 / BP,UK,200 / Total Energies,France,200 / Eni,Italy,50", 550, "were included: Total Energies"),
        ("N,A,10 / N,B,20 / ,,30 / S,C,5 / S,D,6 / ,,11 / ,,41", 41, "left out: 30; 11; 41"),
        ("N total,,30 / A,x,10 / B,x,20 / S total,,11 / C,x,5 / D,x,6", 41, "left out: N total; S total"),
        ("A,x,10 / B,x,20 / C,x,5 / All regions,x,35", 35, "left out: All regions"),
        ("A,x,10 / B,x,50 / Total,,60 / Average,,30 / Max,,50 / Count,,2", 60, ""),
        ("A,x,1 / B,x,2 / C,x,3 / D,x,6", 12, ""),
    ],
)
def test_the_figures_tell_a_total_and_any_doubt_is_said(rows, total, said):
    data = query("SELECT sum(Amount) FROM data", text="Name,Kind,Amount\n" + rows.replace(" / ", "\n"))
    notes = " ".join(data.get("notes", []))
    assert (data["rows"], said in notes, bool(notes)) == ([[total]], True, bool(said))


def test_a_single_column_keeps_its_name():
    assert query("SELECT sum(Fee) FROM data", text="Fee\n40\n7\n12\n")["rows"] == [[59]]


def test_words_are_never_added_up_as_zero():
    with pytest.raises(OdsError, match="adds up text"):
        query("SELECT sum(Amount) FROM data", text='Item,Amount\nA,"1,200"\nB,ask us\nC,later\nD,soon\n')


def test_a_merged_figure_counts_once_and_a_formula_with_no_value_is_said():
    book = openpyxl.Workbook()
    for row in [("Year", "Item", "Amount"), (2024, "A", 100), (None, "B"), (2025, "C", 5), (2025, "D", "=C4*2")]:
        book.active.append(row)
    book.active.merge_cells("A2:A3"), book.active.merge_cells("C2:C3")
    book.save("a.xlsx")
    data = query("SELECT Year, count(*), sum(Amount) FROM data GROUP BY 1", "a.xlsx")
    assert (data["rows"], "no saved value" in data["notes"][0]) == ([[2024, 2, 100], [2025, 2, 5]], True)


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
