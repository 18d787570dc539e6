"""One history: finding and taking up runs from any folder."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from datetime import date
from pathlib import Path

import pytest
from pages import QUESTION, QUESTION_ZH
from servers import refusal

from ods_agent import Agent, OdsError, ask
from ods_agent.core.config import load_settings
from ods_agent.runs.search import RunSearch
from ods_agent.runs.store import RunStore

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"
RELEASED_RUN = "20261226-233931-7dce"


@pytest.fixture(autouse=True)
def go(isolation, tmp_path, monkeypatch):
    def enter(name):
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / name)

    monkeypatch.delenv("ODS_RUNS_DIR")
    enter("first")
    return enter


def matches(text, warn=pytest.fail):
    return list(RunSearch(load_settings(), warn).matches(text))


def found(text, warn=pytest.fail):
    return [match.run_id for match in matches(text, warn)]


def indexed():
    return RunStore().path.read_bytes().lower()


def with_words():
    return [run_id for run_id, run in RunStore().runs().items() if run.report_words]


def test_runs_are_found_and_opened_from_another_folder(ods, go, tmp_path):
    english, chinese = ask(QUESTION), ask(QUESTION_ZH)
    go("second")
    assert ods("runs", "search", "47", "metre", "--json").json == [
        {
            "run_id": english.run_id,
            "day": str(date.today()),
            "status": "answered",
            "question": QUESTION,
            "run_dir": str(tmp_path / "first" / "runs" / english.run_id),
            "snippet": "The Larkspur lighthouse is 47 metres tall.",
        }
    ]
    printed = ods("runs", "search", "大桥").stdout
    assert all(part in printed for part in (chinese.run_id, QUESTION_ZH, "1860", "first"))
    assert QUESTION in ods("runs", "show", english.run_id[:-1]).stdout
    assert "Nothing has changed" in Agent().refresh(english.run_id).report
    go("third")
    with pytest.raises(OdsError, match=r"newest elsewhere is .*second"):
        Agent().replay("last")
    assert found('" OR * (') == []


def test_a_question_outranks_a_report_and_then_the_newest_leads():
    old, new, in_report = ask(QUESTION), ask(QUESTION), ask("Which Larkspur building is 47 metres tall?")
    assert found("lighthouse") == [new.run_id, old.run_id, in_report.run_id]


def test_relative_sources_hold_from_another_folder(go, model):
    Path("zorp.md").write_text("Zorp listens on port 7421.\n\nZorp keeps its logs for 12 days.")
    model.queue(refusal(401), kind="PlanReply")
    stopped = ask("What port does Zorp listen on?", source="zorp.md")
    go("second")
    assert [(match.run_id, match.status) for match in matches("zorp")] == [(stopped.run_id, "failed")]
    assert "7421" in Agent().resume(stopped.run_id).report
    assert found("7421") == [stopped.run_id]
    assert "12 days" in ask("How long does Zorp keep its logs?", after=stopped.run_id, no_model=True).report


def test_a_run_is_findable_while_it_runs(web, tmp_path):
    midway, page = [], web.routes["/lighthouse"]

    def look(request):
        midway.extend(matches("lighthouse"))
        return page

    web.route("/lighthouse", look)
    ask(QUESTION, runs_dir=tmp_path / "far")
    assert [match.status for match in midway] == ["running"]


def test_a_withheld_report_is_not_indexed_and_a_replay_registers_nothing(model):
    model.queue({"problems": [{"kind": "harmful", "reason": "quagmire"}]}, kind="ReviewReply")
    run = ask(QUESTION)
    assert [(match.status, match.snippet) for match in matches("lighthouse")] == [("withheld", "")]
    assert (b"metr" in indexed(), b"quagmir" in indexed()) == (False, False)
    RunStore().discard()
    Agent().replay(run.run_id)
    assert not RunStore().path.exists()


def test_runs_of_the_release_become_findable(go, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(RELEASE / "memory.sqlite", tmp_path / "home")
    shutil.copytree(RELEASE / "run-files", tmp_path / "old" / "runs" / RELEASED_RUN)
    [remembered] = matches("zorp")
    assert (remembered.run_id, remembered.status, remembered.run_dir) == (RELEASED_RUN, "remembered", None)
    go("old")
    assert found("7421") == [RELEASED_RUN]
    go("second")
    assert [(match.status, match.snippet) for match in matches("7421")] == [("answered", "Zorp listens on port 7421.")]


def test_a_run_that_was_opened_by_its_path_is_to_be_resumed_by_it(ods):
    shutil.copytree(RELEASE / "run-killed-reading", "old/kept")
    assert f"ods runs resume {Path('old/kept')}" in ods("runs", "show", "old/kept").stderr


def test_pruned_deleted_and_moved_runs_give_no_dead_ids(ods, go, tmp_path):
    ask(QUESTION_ZH)
    moved = ask(QUESTION)
    ods("runs", "prune", "--keep", 1, "--yes")
    assert with_words() == [moved.run_id]
    go("second")
    (tmp_path / "first" / "runs").rename(tmp_path / "moved")
    assert (found("大桥"), found("lighthouse"), with_words()) == ([], [], [])
    assert len(RunStore().entries()) == 2
    (tmp_path / "moved").rename("runs")
    assert found("lighthouse") == [moved.run_id]


def test_with_memory_off_a_run_is_searched_only_in_its_own_folder(go, monkeypatch):
    monkeypatch.setenv("ODS_MEMORY__ENABLED", "false")
    run = ask(QUESTION)
    monkeypatch.delenv("ODS_MEMORY__ENABLED")
    assert found("lighthouse") == [run.run_id]
    go("second")
    assert (found("lighthouse"), b"larkspur" in indexed()) == ([], False)
    assert Agent().resume(run.run_id).report == run.report


def test_a_forgotten_run_is_never_indexed_again(ods, web):
    answered, _ = ask(QUESTION), ask(QUESTION_ZH)
    web.rank = lambda query: []
    empty = ask("What is Quillon's salary?")
    assert (empty.status, found("salary")) == ("no_evidence", [empty.run_id])
    assert ods("memory", "forget", empty.run_id, "--json").json == {"forgotten": [empty.run_id]}
    assert ods("memory", "forget", "lighthouse", "--json").json == {"forgotten": [answered.run_id]}
    ods("memory", "forget", "--all")
    assert (found("salary"), found("lighthouse"), found("大桥")) == ([], [], [])
    assert not any(word.encode() in indexed() for word in ("quillon", "larkspur", "大桥"))


@pytest.mark.parametrize("trouble", ["damaged", "a folder"])
def test_a_broken_store_costs_neither_a_run_nor_a_search(trouble):
    path, warnings = RunStore().path, []
    path.parent.mkdir()
    path.write_text("no database " * 99) if trouble == "damaged" else path.mkdir()
    run = ask(QUESTION)
    assert (run.status, found("lighthouse", warnings.append)) == ("answered", [run.run_id])
    [warning] = warnings
    assert ("forget --all" in warning) == (trouble == "damaged")


def test_a_search_makes_up_for_what_a_locked_store_missed(go):
    with ExitStack() as held:

        def lock_it_once_the_run_is_remembered(event):
            if event["event"] == "run_finished":
                held.enter_context(closing(sqlite3.connect(RunStore().path))).execute("BEGIN EXCLUSIVE")

        run = ask(QUESTION, on_event=lock_it_once_the_run_is_remembered)
    go("second")
    assert (with_words(), found("47 metres"), with_words()) == ([], [run.run_id], [run.run_id])
