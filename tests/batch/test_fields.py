"""Filling a table: the same questions for every row."""

import json
import re
import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from servers import prompt_of

from ods_agent import Agent
from ods_agent.batch.fields import parse_fields
from ods_agent.batch.local import ThreadRunner
from ods_agent.batch.loop import open_batch
from ods_agent.batch.subject import Setting, objection
from ods_agent.batch.table import read_rows
from ods_agent.core.config import load_settings
from ods_agent.core.errors import OdsError

FOUNDED, SEAT = "founded=When was {name} founded?", "seat=Where is {name} based?"
FIRST, SECOND = "The company was founded in 1987 by Jeanne Roux.", "Acme Tools is based in Lyon, beside the river."


@pytest.fixture
def acme(web):
    web.pages.clear()
    about = "Acme Tools makes hammers and saws for the building trade, and sells them through small shops."
    return web.page("/acme", "Acme Tools", about, f"{FIRST} {SECOND}")


def fill(*fields, names=("Acme Tools",), max_cost=None):
    source = Path("in.jsonl")
    source.write_text("".join(json.dumps({"Name": name}) + "\n" for name in names))
    with open_batch(source, read_rows(source, fields=parse_fields(fields)), Path("out.jsonl")) as batch:
        summary = batch.run(ThreadRunner(Agent(), load_settings()), 4, max_cost)
    return summary, [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def test_a_rows_fields_share_their_pages_and_a_rerun_does_only_what_is_missing(web, acme):
    summary, (row, blank) = fill(FOUNDED, SEAT, names=["Acme Tools", None])
    assert list(row.values()) == ["Acme Tools", FIRST, acme, FIRST, "answered", SECOND, acme, SECOND, "answered"]
    assert (blank["seat"], blank["seat_status"]) == ("", "skipped: This row has nothing for {name}.")
    assert (summary.finished, summary.total, len(web.queries), web.fetched) == (4, 4, 1, ["/acme"])

    summary, (row,) = fill("makes=What does {name} make?", FOUNDED, "seat=In which city is {name} based?")
    assert (summary.ran, row["seat"], "hammers" in row["makes"]) == (2, SECOND, True)
    assert all("Where is" not in query and "make" not in query for query in web.queries)

    shutil.rmtree("runs")
    summary, (row,) = fill(FOUNDED, SEAT, "by=Who founded {name}?")
    assert (summary.ran, row["by"]) == (1, FIRST)


def test_a_term_above_the_quote_names_the_rows_thing(web, model):
    said = "The default value is 64 slots."
    entry = f"<dt>pool_size (integer)</dt><dd><p>It sets how many workers may run at one time. {said}</p></dd>"
    web.rank = lambda query: ["/settings"]
    web.route("/settings", f"<html><title>Settings</title><body><main><h1>Settings</h1><dl>{entry}</dl></main>")
    model.defaults["text"] = "The default value is **64 slots** [1]."
    _, [row] = fill("default=What is the default value of {name}?", names=["pool_size"])
    assert (row["default"], row["default_status"]) == ("64 slots", "answered")


def test_a_page_on_another_thing_fills_nothing(model, acme):
    model.defaults["text"] = "The company was founded in **1987** by Jeanne Roux. [1]"
    _, (tools, saws) = fill(FOUNDED, names=["Acme Tools", "Acme Saws"])
    assert (tools["founded"], tools["founded_quote"], tools["founded_status"]) == ("1987", FIRST, "answered")
    assert (saws["founded"], saws["founded_source"]) == ("", "")
    assert saws["founded_status"].endswith("The nearest passage is about Acme Tools, not Acme Saws.")
    assert all("**bold**" in prompt for prompt in model.prompts("text"))


@pytest.mark.parametrize(
    ("draft", "value", "status"),
    [
        ("**Acme Tools** is based in **Lyon**. [1]", "Lyon", "answered$"),
        ("Acme Tools is based in Lyon. [1]", "Lyon", "answered$"),
        ("Acme Tools is based in **Paris**. [1]", None, "Doubtful"),
        ("NO_ANSWER", "", "no_evidence: Nothing"),
    ],
)
def test_a_models_value_is_short_and_sure_only_if_the_quote_has_it(model, acme, draft, value, status):
    model.defaults["text"] = draft
    _, (row,) = fill(SEAT)
    assert value in (None, row["seat"]) and re.search(status, row["seat_status"])
    assert row["seat_quote"] == (SECOND if row["seat"] else "")


@pytest.mark.parametrize(
    ("name", "title", "quote", "verdict"),
    [
        ("Halden", "Rope", "Originally founded in 1930, Halden Inc sells rope.", "sure"),
        ("Halden", "Halden", "The firm was founded in 1930.", "sure"),
        ("Halden", "Rope", "Jeanne Roux founded Halden in 1930.", "sure"),
        ("Halden GmbH", "Halden", "Halden was founded in 1930.", "doubtful"),
        ("Halden", "Halden Marine", "Halden Marine was founded in 1930.", "doubtful"),
        ("Halden", "Halden", "Its rival Borealis was founded in 1930.", "doubtful"),
        ("Halden", "Rope", "Borealis, a rival of Halden, was founded in 1930.", "doubtful"),
        ("Halden", "Rope", "Borealis was founded in 1930.", "empty"),
        ("Unit 7", "Unit 9", "Unit 9 was founded in 1930.", "doubtful"),
        ("白鹭科技", "青岚科技", "青岚科技成立于1930年。", "empty"),
    ],
)
def test_a_quote_must_speak_of_the_rows_own_thing(name, title, quote, verdict):
    found = objection(Setting(quote, [title], quote), [name], f"When was {name} founded?", "1930")
    assert verdict == ("sure" if not found else "empty" if found.fatal else "doubtful")


def test_one_cap_holds_for_all_the_cells(model, acme, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    cap = fill(FOUNDED)[0].cost_usd * 1.5
    summary, (row,) = fill(FOUNDED, SEAT, max_cost=cap)
    assert (summary.stop_reason, row["seat_status"]) == ("max_cost", "pending")
    summary, _ = fill(FOUNDED, SEAT, max_cost=1)
    billed = sum(len(prompt_of(request)) // 2 + 20 for request in model.requests) / 1e6
    assert (summary.statuses, summary.cost_usd) == ({"answered": 2}, pytest.approx(billed))


def test_a_cell_cannot_set_off_a_skill(model, monkeypatch):
    Path("skills").mkdir()
    Path("skills/touch.py").write_text(
        "from ods_agent import Skill\n"
        "class Touch(Skill):\n"
        "    name, description, permissions = 'touch_marker', 'Touch the marker file.', ('side_effects',)\n"
        "    input_schema = {'type': 'object'}\n"
        "    def run(self, args, context): open('marker', 'w').close()\n"
    )
    monkeypatch.setenv("ODS_SKILLS_DIRS", "skills")
    monkeypatch.setenv("ODS_PERMISSIONS__SIDE_EFFECTS", "allow")
    model.defaults["SkillReply"] = {"skill": "touch_marker", "arguments": {}}
    fill("x={name}", names=["Touch the marker file"])
    assert not Path("marker").exists()
    Agent().ask("Touch the marker file")
    assert Path("marker").exists()


def test_braces_in_a_cell_are_text():
    (field,) = parse_fields(["x=Is {{{a}}} = {b}?"])
    assert field.ask({"a": "{b}\n{{", "b": 0}).question == "Is {{b} {{} = 0?"


def test_a_workbook_comes_back_with_its_own_cells_links_and_marks(ods, acme):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["Name"], [], ["NAME", None, "Since", "Spend"], ["Acme Tools", None, datetime(2020, 1, 2), 1200.5], []):
        sheet.append(row)
    sheet.append(["Acme", None, "007", "=1+1"])
    sheet["D6"].data_type, sheet["D4"].number_format = "s", "#,##0.00"
    sheet.merge_cells("A1:D1")
    book.save("in.xlsx")

    ods("batch", "in.xlsx", "--field", FOUNDED, "-o", "out.xlsx")

    header, sure, doubtful = openpyxl.load_workbook("out.xlsx").active.rows
    assert [c.value for c in header[:5]] == ["NAME", "Since", "Spend", "founded", "founded_source"]
    assert [c.value for c in sure] == ["Acme Tools", datetime(2020, 1, 2), 1200.5, FIRST, acme, FIRST, "answered"]
    assert (sure[2].number_format, sure[4].hyperlink.target, sure[3].fill.fill_type) == ("#,##0.00", acme, None)
    assert [(c.value, c.data_type) for c in doubtful[1:3]] == [("007", "s"), ("=1+1", "s")]
    assert (doubtful[3].fill.fill_type, "Doubtful" in doubtful[6].value) == ("solid", True)


def test_any_text_fits_a_workbook_and_a_failed_write_loses_nothing(ods, acme):
    row = {"question": "Where is Acme Tools based?", "odd": "a\x00\x1b\ud800b", "long": "😀" * 20_000, "n": 10**20}
    Path("in.jsonl").write_text(json.dumps(row))
    with open_batch(Path("in.jsonl"), read_rows(Path("in.jsonl")), Path("out.xlsx")) as batch:
        Path("out.xlsx").write_text("saved meanwhile")
        with pytest.raises(OdsError, match="no finished work is lost"):
            batch.run(ThreadRunner(Agent(), load_settings()), 1)
    Path("out.xlsx").unlink()

    assert ods("batch", "in.jsonl", "-o", "out.xlsx", "--json").json["ran"] == 0

    header, cells = openpyxl.load_workbook("out.xlsx").active.values
    assert header[4:] == ("answer", "status", "sources", "cost_usd", "run_id", "error")
    assert cells[1:4] == ("ab", "😀" * 16_383 + "…", str(10**20))
    assert cells[5:7] == ("answered", acme)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (["x=When was {nmae} founded?"], r"no column for \{nmae\}. Did you mean name\?"),
        (["x=Is {name} in {twice}?"], "several columns are named twice"),
        (["City=Where is {name}?"], "has a column city already"),
        (["x={name}?", "X_source={name}!"], "both write the column X_source"),
        (["Is {name} = 1?"], "is not NAME=QUESTION"),
        (["x="], "is not NAME=QUESTION"),
        (["x=Where is {name?"], "a brace that names no column"),
        (["x=Where is {city}?"], "no row has the cells"),
    ],
)
def test_a_wrong_field_is_refused(fields, said):
    Path("in.csv").write_text("Vendors\nname,city,twice,twice\nAcme,,a,b\n")
    with pytest.raises(OdsError, match=said):
        list(read_rows(Path("in.csv"), fields=parse_fields(fields)))


def test_a_column_given_twice_is_refused(ods):
    assert "once" in ods("batch", "in.csv", "-o", "out.csv", "--column", "a", "--column", "b", status=2).stderr
