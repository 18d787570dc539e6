"""The loop, its table and its caps."""

import pytest
from pages import ANSWER, QUESTION
from servers import Response, refusal

from ods_agent import ask
from ods_agent.orchestrator.machine import HANDLERS
from ods_agent.orchestrator.transitions import TRANSITIONS, State


def wants_more(*queries):
    return {"sufficient": False, "gaps": ["Nobody names its architect."], "queries": list(queries)}


def states_of(question, **options):
    events = []
    result = ask(question, on_event=events.append, **options)
    return result, [event["state"] for event in events if event["event"] == "state_entered"]


def test_every_state_has_a_handler_and_a_row():
    assert set(HANDLERS) == set(TRANSITIONS) == set(State) - {State.DONE}


@pytest.mark.parametrize("forbidden", sorted(set(State) - TRANSITIONS[State.SEARCH]))
def test_the_loop_refuses_a_move_that_the_table_lacks(monkeypatch, forbidden):
    monkeypatch.setitem(HANDLERS, State.SEARCH, lambda run: forbidden)
    result, states = states_of(QUESTION)
    assert states == ["task_parse", "search"]
    assert (result.status, result.stop_reason) == ("failed", "internal")
    assert f"search may not lead to {forbidden}" in result.error


def test_enough_evidence_ends_the_research_after_one_round(web):
    result, states = states_of(QUESTION)
    assert states == ["task_parse", "search", "fetch_detail", "need_more_check", "report"]
    assert (result.status, result.stop_reason, result.rounds) == ("answered", "sufficient", 1)


@pytest.mark.parametrize("greeting", ["Hello!", "你好"])
def test_small_talk_makes_no_search(web, greeting):
    result, states = states_of(greeting)
    assert states == ["task_parse", "report"]
    assert (result.status, result.lane, result.rounds, result.sources) == ("answered", "direct", 0, [])
    assert web.requests == []


def test_a_models_small_talk_is_labelled_unsourced(web, model):
    report = ask("Hello!").report
    assert "Hello from the model." in report
    assert "Unsourced" in report
    assert (model.kinds, web.requests) == (["text"], [])


@pytest.mark.parametrize(("options", "rounds"), [({}, 6), ({"depth": "quick"}, 1), ({"max_rounds": 3}, 3)])
def test_a_report_cut_short_by_the_cap_says_so(web, model, options, rounds):
    def one_more_page(query):
        number = len(web.queries)
        web.page(f"/{number}", f"Survey {number}", f"The Larkspur lighthouse is 47 metres tall, says survey {number}.")
        return [f"/{number}"]

    web.rank = one_more_page
    model.defaults["AssessmentReply"] = lambda request: wants_more(f"lighthouse survey {len(web.queries)}")
    result = ask("How tall is the Larkspur lighthouse, and how tall is Foxglove?", **options)
    assert (result.status, result.stop_reason, result.rounds) == ("partial", "max_rounds", rounds)
    assert len(web.queries) == rounds
    assert "--max-rounds" in result.report
    assert result.gaps
    assert all(gap in result.report for gap in result.gaps)


def test_a_second_round_fills_a_gap(web, model):
    web.rank = lambda query: ["/lighthouse" if query == "Larkspur lighthouse height" else "/ferry"]
    model.queue(wants_more("Larkspur lighthouse height"), kind="AssessmentReply")
    result = ask(QUESTION)
    assert (result.rounds, web.fetched) == (2, ["/ferry", "/lighthouse"])
    assert ANSWER in model.prompts("text")[0]


def test_no_query_or_page_is_used_twice_and_a_vain_round_is_the_last(web, model):
    spellings = ["/lighthouse", "/lighthouse#lamp", "/lighthouse?utm_source=feed"]
    web.rank = lambda query: spellings
    model.queue({"lane": "research", "queries": ["lighthouse height", "Height lighthouse", "tower"]})
    model.defaults["AssessmentReply"] = wants_more("LIGHTHOUSE height", "tower", "architect")
    result = ask(QUESTION, max_rounds=5)
    assert sorted(web.queries) == ["architect", "lighthouse height", "tower"]
    assert web.fetched == ["/lighthouse"]
    assert (result.stop_reason, result.rounds) == ("nothing_new", 2)


def test_a_round_reads_no_more_pages_than_allowed(web):
    web.rank = lambda query: list(web.pages)
    ask(QUESTION, pages_per_round=2, max_rounds=1)
    assert sorted(web.fetched) == ["/ferry", "/lighthouse"]


def test_a_lost_page_degrades_the_run(web):
    web.route("/ferry", status=403)
    result = ask(QUESTION)
    assert result.status == "answered"
    assert any("/ferry" in warning and "403" in warning for warning in result.warnings)


@pytest.mark.parametrize(("paths", "reason"), [([], "no_hits"), (["/gone"], "no_pages"), (["/orchard"], "no_answer")])
def test_each_way_of_finding_nothing_has_its_reason(web, model, paths, reason):
    web.rank = lambda query: paths
    model.defaults["text"] = "NO_ANSWER"
    result = ask(QUESTION)
    assert (result.status, result.stop_reason, result.claims) == ("no_evidence", reason, [])
    assert web.queries[0] in result.report
    assert ("text" in model.kinds) == (reason == "no_answer")  # only a model can tell that a page does not answer


def test_a_throttled_search_is_not_an_empty_one(web):
    web.route("/search", lambda request: Response(status=429, headers={"Retry-After": 0}))
    result = ask(QUESTION)
    assert (result.status, result.stop_reason) == ("failed", "throttled")


@pytest.mark.parametrize(("status", "reason"), [(401, "bad_key"), (402, "no_credit"), (404, "misconfigured")])
def test_what_only_the_user_can_mend_stops_the_run(web, model, status, reason):
    model.queue(refusal(status))
    result = ask(QUESTION)
    assert (result.status, result.stop_reason) == ("failed", reason)
    assert (len(model.requests), web.requests) == (1, [])
