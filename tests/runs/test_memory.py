"""Long-term memory."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION, QUESTION_ZH
from servers import refusal

from ods_agent import Agent, OdsError, ask
from ods_agent.runs.store import RunStore


def test_memory_feeds_a_run_only_with_recall(web):
    first = ask(QUESTION)
    web.rank = lambda query: []
    assert ask(QUESTION).status == "no_evidence"
    web.requests.clear()
    recalled = ask(QUESTION, recall=True)
    [source] = [source for source in recalled.sources if source.cited]
    assert (ANSWER in recalled.answer, source.url, web.requests) == (True, first.sources[0].url, [])
    assert f"read on {date.today()}" in recalled.report


def test_a_page_read_again_replaces_its_memory_under_the_same_number():
    ask(QUESTION)
    result = ask("When was the Larkspur lighthouse lens first turned by a motor?", recall=True)
    [source] = [source for source in result.sources if source.url.endswith("/lighthouse")]
    assert ("1932" in result.answer, source.read_on) == (True, None)


def test_a_later_reading_replaces_an_earlier_one():
    for port in (1111, 2222):
        Path("zorp.md").write_text(f"Zorp listens on port {port}.")
        result = ask("What port does Zorp listen on?", source="zorp.md", recall=True)
    for report in (result.report, ask("What port does Zorp listen on?", recall=True).report):
        assert ("2222" in report, "1111" in report) == (True, False)


def test_unsupported_claims_and_withheld_reports_are_never_remembered(model):
    model.queue("The Larkspur lighthouse is 47 metres tall. [1] It has 900 windows. [1]", kind="text")
    kept = ask(QUESTION)
    model.queue({"problems": [{"kind": "harmful", "reason": "no"}]}, kind="ReviewReply")
    assert ask(QUESTION_ZH).status == "withheld"
    assert [entry.run_id for entry in RunStore().entries()] == [kept.run_id]
    assert (RunStore().search("windows"), b"900 windows" in RunStore().path.read_bytes()) == ([], False)


def test_a_setting_turns_it_off(monkeypatch):
    monkeypatch.setenv("ODS_MEMORY__ENABLED", "false")
    ask(QUESTION)
    assert RunStore().entries() == []


@pytest.mark.slow
def test_search_list_and_forget_in_both_languages(ods):
    english, chinese = ask(QUESTION), ask(QUESTION_ZH)
    assert [entry["run_id"] for entry in ods("memory", "list", "--json").json] == [chinese.run_id, english.run_id]
    assert chinese.run_id in ods("memory", "search", "大桥").stdout
    assert [entry.run_id for entry in RunStore().search("lighthouses")] == [english.run_id]
    assert ods("memory", "forget", "青岚大桥", "--json").json == {"forgotten": [chinese.run_id]}
    assert RunStore().search("大桥") == []
    assert "大桥".encode() not in RunStore().path.read_bytes()
    ods("memory", "forget", english.run_id)
    assert b"arkspur" not in RunStore().path.read_bytes()


def test_words_that_fit_several_runs_need_a_yes(ods):
    ask(QUESTION), ask(QUESTION)
    assert "--yes" in ods("memory", "forget", "lighthouse", status=2).stderr
    assert len(RunStore().entries()) == 2


@pytest.mark.slow
def test_several_processes_share_it(ods):
    with ThreadPoolExecutor(4) as pool:
        assert not any("not remembered" in done.stderr for done in pool.map(ods, ["ask"] * 4, [QUESTION] * 4))
    assert len(RunStore().entries()) == 4


def test_no_copy_of_a_forgotten_run_stays_where_its_row_once_was():
    """Rows that grow in no order are moved between pages. With this seed, SQLite leaves a copy of one behind."""
    store, luck = RunStore(), random.Random(4)
    ids = [f"20250101-000000-{number:04x}" for number in range(200)]
    for size in (5, 40):
        order = list(enumerate(ids))
        luck.shuffle(order)
        store.take_in(None, {run: f"secret{n % 2}\n" + f"secret{n % 2} " * luck.randrange(size) for n, run in order})
    store.forget(ids[::2])
    assert (b"secret0" in store.path.read_bytes(), b"secret1" in store.path.read_bytes()) == (False, True)


def test_a_forgotten_run_is_not_remembered_when_it_is_resumed(ods, model):
    model.queue(refusal(401), kind="text")
    stopped = ask(QUESTION)
    ods("memory", "forget", stopped.run_id)
    assert Agent().resume().status == "answered"
    assert b"arkspur" not in RunStore().path.read_bytes()


def test_a_broken_store_costs_a_warning_not_the_report():
    RunStore().path.parent.mkdir(parents=True, exist_ok=True)
    RunStore().path.write_text("not a database, but long enough to be taken for a damaged one " * 9)
    result = ask(QUESTION)
    assert (result.status, "not remembered" in result.warnings[-1]) == ("answered", True)
    assert Path(result.run_dir, "report.md").exists()


def test_a_newer_store_is_left_alone(ods):
    ask(QUESTION)
    db = sqlite3.connect(RunStore().path)
    db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(OdsError, match="newer"):
        RunStore().entries()
    assert "newer" in ods("memory", "forget", "--all", status=1).stderr
    assert b"Larkspur" in RunStore().path.read_bytes()
