"""SQL by hand and by a model, and the profile that stands in for it."""

import re
from pathlib import Path

import pytest
from servers import prompt_of

from ods_agent import Agent, ask

ROWS = [(1000 + n, ["North", "South", "East"][n % 3], 95_000 if n == 1711 else n % 97 + 10) for n in range(3000)]
TOTAL = sum(amount for _, _, amount in ROWS)
SUM = 'SELECT sum(Amount) AS "Total amount" FROM orders'


@pytest.fixture(autouse=True)
def orders():
    Path("books").mkdir()
    lines = ["Order,Region,Amount", *(",".join(map(str, row)) for row in ROWS), f"Total,,{TOTAL}"]
    Path("books/orders.csv").write_text("\n".join(lines))
    Path("books/regions.csv").write_text("Region,Manager\nNorth,Ash\nSouth,Elm\nEast,Oak\n")


@pytest.fixture
def leads(model, monkeypatch):
    """A model that asks for these queries, a step at a time, and then cites the last result."""
    monkeypatch.setenv("ODS_RESEARCH__SOURCE_TOKENS", "4000")

    def write(request):
        [*_, (number, row)] = re.findall(
            r"(?s)<source \[(\d+)\]>\nQuery over.*?\n(\|[^\n]*)\n</source>", prompt_of(request)
        )
        return f"The total is {row.strip('| ')}. [{number}]"

    def script(*steps):
        model.queue(*({"sufficient": False, "sql": step} for step in steps), kind="AssessmentReply")
        model.defaults["text"] = write

    return script


@pytest.mark.parametrize("options", [{}, {"depth": "quick"}, {"source": "books"}])
@pytest.mark.slow
def test_a_result_is_a_source_with_its_query_its_file_and_its_rows(leads, model, options):
    leads([SUM])
    result = ask("Was kam zusammen?", **{"source": "books/orders.csv", "lang": "en"} | options)
    assert (result.status, result.rounds, result.answer) == ("answered", 1, f"The total is {TOTAL:,}.")
    assert f"Query over orders.csv, `{SUM}` (over 3,000 rows of orders.csv)" in result.report
    statement = 'CREATE TABLE "orders" ("Order" INTEGER, "Region" TEXT, "Amount" INTEGER);\n-- 3,000 rows'
    assert [statement in prompt for prompt in model.prompts("AssessmentReply")] == [True, True]
    assert {source.coverage for source in result.sources if source.url.endswith("orders.csv")} <= {1}
    Path("books/orders.csv").unlink()
    assert Agent().replay().report == result.report


@pytest.mark.slow
def test_an_error_goes_back_to_the_model_and_costs_only_that_query(leads, model):
    join = "SELECT Manager AS total FROM orders JOIN regions USING (Region) ORDER BY Amount DESC LIMIT 1"
    leads(['SELECT sum("Amuont") FROM orders', "SELECT 42"], ["DROP TABLE orders", join])
    result = ask("Who manages the largest order?", source="books")
    second = model.prompts("AssessmentReply")[1]
    assert 'no such column: Amuont. The columns are: "Order", "Region", "Amount"' in second
    assert "SELECT 42 FAILED: It reads no table." in second
    assert result.answer == "The total is Elm."


def test_a_table_on_the_web_can_be_queried(web, leads):
    rows = "".join(f"<tr><td>Boat {name}</td><td>{fee}</td></tr>" for fee, name in enumerate("ABCDE", 1))
    table = f"<table><tr><th>Boat</th><th>Fee</th></tr>{rows}<tr><td>Boat F</td><td>ask us</td></tr></table>"
    leads(["SELECT sum(Fee) AS total FROM fees"])
    result = ask(
        "What do the boat fees come to?", source=web.route("/fees", f"<title>Fees</title><h1>Fees</h1>{table}")
    )
    assert result.answer == "The total is 15."
    assert "could not be read as numbers were left out: 1, such as “ask us”" in result.report


@pytest.mark.parametrize(
    ("sql", "error"),
    [
        ("DELETE FROM data", "Only one SELECT"),
        ("ATTACH 'x.db' AS x", "Only one SELECT"),
        ("VACUUM INTO 'x.db'", "Only one SELECT"),
        ("PRAGMA query_only = 0", "Only one SELECT"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT * FROM sales", "The tables are: regions"),
        ("SELECT zeroblob(1000000000)", "too big"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n", "steps"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT randomblob(90000) FROM n) SELECT count(*) FROM n", "memory"),
    ],
)
def test_only_a_bounded_select_runs(monkeypatch, sql, error):
    monkeypatch.setattr("ods_agent.tables.sql.MOST_STEPS", 1_000_000)
    reply = Agent(source="books").run_skill("query_table", {"path": "books/regions.csv", "sql": sql})
    assert (reply.success, error in reply.message, Path("x.db").exists()) == (False, True, False), reply.message


def test_only_a_path_typed_at_the_command_line_needs_no_source(ods):
    sql = "SELECT Region, count(*) AS n FROM data GROUP BY 1 ORDER BY 1 LIMIT 1"
    reply = ods("skill", "run", "query_table", "path=books/orders.csv", f"sql={sql}", "--json").json
    assert reply["data"] == {"columns": ["Region", "n"], "rows": [["East", 1000]]}
    for agent in (Agent(), Agent(source="books/regions.csv")):
        assert agent.run_skill("query_table", {"path": "books/orders.csv", "sql": sql}).error == "denied"


def test_a_long_result_says_that_it_is_cut(ods):
    shown = ods("skill", "run", "query_table", "path=books/orders.csv", "sql=SELECT * FROM data").stdout
    assert "Only the first 1,000 of the result's 3,000 rows" in shown


def test_with_no_model_a_question_gets_the_profile_of_every_row():
    result = ask("What is the largest amount in each region?", source="books/orders.csv")
    assert result.status == "partial"
    assert result.answer == f"Rows: 3000; Total Amount: {TOTAL:,}; Least Amount: 10; Greatest Amount: 95,000"
    assert "| 2711 | South | 95000 [" in result.report
    assert "| East | 1000 [" in result.report


def test_with_no_model_a_row_that_is_asked_for_comes_before_the_profile():
    result = ask("What is the amount of order 2712?", source="books/orders.csv")
    assert result.answer.startswith("Order: 2712; Region: East; Amount: 73")


@pytest.mark.parametrize("quote", ["| 3000 |", "3000", "count(*): 3000"])
@pytest.mark.slow
def test_a_result_of_one_cell_can_be_quoted(leads, model, quote):
    leads(["SELECT count(*) FROM orders"])
    model.defaults["JudgeReply"] = {"claims": [{"id": 1, "verdict": "supported", "quote": quote}]}
    [claim] = ask("How many orders are there?", source="books/orders.csv").claims
    assert (claim.verdict, claim.checked_by) == ("matches", "model")
