"""A run is a pure function of its journal."""

import threading
from pathlib import Path

import pytest
from pages import QUESTION, QUESTION_ZH
from servers import refusal

from ods_agent import Agent, ask
from ods_agent.runs.folder import RunFolder


def drive_again(result):
    folder = RunFolder(Path(result.run_dir))
    folder.save_info(folder.info().model_copy(update={"status": "running"}))
    return Agent().resume(result.run_id)


def timeless(result):
    return result.model_dump(exclude={"usage": {"seconds"}})


@pytest.mark.parametrize("question", [QUESTION, QUESTION_ZH])
def test_a_second_drive_makes_no_request_and_gives_the_same_result(web, question):
    first = ask(question)
    web.requests.clear()
    assert first.status == "answered"
    assert timeless(drive_again(first)) == timeless(first)
    assert web.requests == []


def test_so_does_one_with_a_model_a_repair_a_lost_page_and_two_rounds(web, model):
    web.route("/ferry", status=404)
    model.queue("No JSON here.", kind="PlanReply")
    model.queue({"sufficient": False, "gaps": ["Its age."], "queries": ["lamp first lit"]}, kind="AssessmentReply")
    first = ask(QUESTION)
    web.requests.clear()
    model.requests.clear()
    assert (first.rounds, bool(first.warnings), bool(first.claims)) == (2, True, True)
    assert timeless(drive_again(first)) == timeless(first)
    assert web.requests == model.requests == []


def test_only_the_call_that_stopped_a_run_is_made_again(web, model):
    model.queue(refusal(402), kind="text")
    stopped = ask(QUESTION)
    web.requests.clear()
    model.requests.clear()
    assert stopped.stop_reason == "no_credit"
    assert drive_again(stopped).status == "answered"
    assert (web.requests, model.kinds) == ([], ["text", "ReviewReply"])


def test_a_page_whose_saved_text_was_changed_is_read_again(web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__CACHE_HOURS", "0")
    web.rank = lambda query: ["/lighthouse"]
    first = ask(QUESTION)
    [saved] = Path(first.run_dir, "pages").iterdir()
    saved.write_text("The Larkspur lighthouse is 12 metres tall.")
    assert drive_again(first).report == first.report
    assert web.fetched == ["/lighthouse", "/lighthouse"]


def test_sources_are_numbered_by_rank_not_by_arrival(web):
    finished, second_is_in, page = [], threading.Event(), web.routes["/lighthouse"]

    def watch(event):
        if event["event"] == "step_finished" and event["name"] == "fetch_page":
            finished.append(event["input"])
            second_is_in.set()

    web.rank = lambda query: ["/lighthouse", "/ferry"]
    web.route("/lighthouse", lambda request: second_is_in.wait(10) and page)
    result = ask(QUESTION, on_event=watch)
    ranked = [web.url + "/lighthouse", web.url + "/ferry"]
    assert finished == ranked[::-1]
    assert [(source.id, source.url) for source in result.sources] == list(enumerate(ranked, 1))
