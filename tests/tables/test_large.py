"""What makes a large table quick must not change what is read of it."""

import pytest

from ods_agent.evidence.narrowing import narrowed
from ods_agent.evidence.secrets import private_parts
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.sheets import grid
from ods_agent.tables.finding import tables_in
from ods_agent.tables.table import table_of


def table(*lines):
    [written] = tables_in(read_page("a.csv", "\n".join(lines).encode()).text)
    return table_of(written)


def test_a_long_column_of_euros_with_a_total_and_an_odd_row():
    def euros(cents):
        return f"{cents / 100:,.2f} €".translate(str.maketrans(",.", ".,"))

    cents = range(5, 1_100_000, 101)
    rows = [f"A-{amount};{euros(amount)}" for amount in cents]
    rows[700] = f"A | B;{euros(cents[700])}"
    found = table("Order;Amount", *rows, f"Total;{euros(sum(cents))}")
    assert found.columns[1].values == [amount / 100 for amount in cents]
    assert found.columns[0].values[699:701] == [f"A-{cents[699]}", "A | B"]
    assert found.totals[1].values == [sum(cents) / 100]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2025-03-04T09:05:07Z", "2025-03-04 09:05:07"),
        ("2025-03-04 23:05:07.25+02:00", "2025-03-04 23:05:07.250000"),
        ("3/14/2025 12:05 AM", "2025-03-14 00:05:00"),
        ("14 March 2025, 1:05 pm", "2025-03-14 13:05:00"),
        ("14.03.2025 00:00", "2025-03-14"),
        ("14.03.2025 25:00", None),
    ],
)
def test_timestamps(cell, moment):
    assert table("Boat;Seen", f"Tern;{cell}", f"Skua;{cell}").columns[1].values == [moment] * 2


def test_cells_that_a_csv_file_holds_are_not_too_many(monkeypatch):
    monkeypatch.setattr(grid, "MOST_CELLS", 100)
    assert table("a,b,c", *["1,2,3"] * 50).size == 50


def test_what_is_kept_of_many_rows_is_as_long_as_stated():
    rows = "".join(f"ORD-{number},{number % 97}\n" for number in range(50_000))
    page = narrowed(read_page("a.csv", f"Order,Amount\n{rows}".encode()), ["ORD-43210"])
    assert "<!-- row 43212 -->\n| ORD-43210 | 45 |" in page.text
    assert len(page.text) < 205_000
    assert page.extent.rows == 50_000


@pytest.mark.parametrize("secret", ["4111 1111 1111 1111", "password: Xk29!fjq7Lm"])
def test_one_secret_among_many_rows_that_are_alike(secret):
    rows = "".join(f"| ORD-{number} | paid by transfer |\n" for number in range(17_000))
    assert private_parts(f"{rows}| ORD-1 | {secret} |\n{rows}", "secrets") == [secret.removeprefix("password: ")]
