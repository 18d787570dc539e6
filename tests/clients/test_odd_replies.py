"""Well-formed replies that hold what no well-behaved server would send."""

import json
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION
from servers import Response, completion

from ods_agent import Agent


@pytest.mark.parametrize("address", ["http://[", "http://", "http://127.0.0.1:x/"])
def test_a_hit_whose_address_cannot_be_parsed_is_no_source(web, address):
    odd = {"url": address, "title": "Larkspur lighthouse", "content": "The Larkspur lighthouse is 9 metres tall."}
    web.route("/search", {"results": [odd, {"url": f"{web.url}/lighthouse", "title": "Larkspur lighthouse"}]})
    result = Agent().ask(QUESTION)
    assert ANSWER in result.answer and [source.url for source in result.sources] == [f"{web.url}/lighthouse"]


def test_half_a_surrogate_pair_in_a_failure_still_gives_json(web):
    web.route("/search", {"results": [], "unresponsive_engines": [["bing", "down\ud83d"]]})
    assert "(bing: down)" in json.loads(Agent().ask(QUESTION).model_dump_json())["error"]


def test_half_a_surrogate_pair_in_a_models_data_is_dropped(model):
    model.queue(json.dumps({"sufficient": False, "gaps": ["the lamp\ud83d 😀"]}), kind="AssessmentReply")
    agent = Agent()
    result = agent.ask(QUESTION)
    assert "the lamp 😀" in result.gaps and agent.replay().report == result.report


def test_a_key_that_is_cut_short_with_its_title_is_still_hidden(web, monkeypatch):
    key = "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"
    monkeypatch.setenv("ODS_SEARCH__TAVILY_API_KEY", key)
    web.page("/lighthouse", f"Larkspur lighthouse {'x' * 115}={key}", *web.pages["/lighthouse"][1])
    result = Agent().ask(QUESTION)
    assert "[redacted]…" in result.sources[0].title
    assert not [file for file in Path().rglob("*") if file.is_file() and key[:12].encode() in file.read_bytes()]


def test_a_models_reply_that_is_nested_too_deeply_is_asked_for_again(model):
    model.queue(Response(b"[" * 100_000, headers={"Retry-After": 0}))
    assert ANSWER in Agent().ask(QUESTION).answer


def test_an_absurd_count_of_tokens_is_replaced_by_an_estimate(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    model.queue(completion({"lane": "research", "queries": [QUESTION]}, prompt_tokens=10**400))
    result = Agent().ask(QUESTION)
    assert ANSWER in result.answer and result.usage.estimated and result.usage.cost_usd < 1


def test_a_stray_code_fence_in_a_direct_reply_is_dropped(model):
    model.queue({"lane": "direct"}, kind="PlanReply")
    model.queue("Hello.\n```", kind="text")
    result = Agent().ask("hello")
    assert result.answer == "Hello." and "```" not in result.report
