"""The built-in skills, through the registry."""

import pytest
from pages import ANSWER, ANSWER_ZH, PAGES, QUESTION, QUESTION_ZH
from pydantic import BaseModel
from servers import article, refusal

from ods_agent import Agent, Skill
from ods_agent.testing import try_skill

TEXT = "\n\n".join(PAGES["/lighthouse"][1:])


def run(name, **arguments):
    return Agent().run_skill(name, arguments)


def test_search_lists_hits_in_the_envelope(web):
    envelope = run("search", query="quince")
    assert set(envelope.model_dump()) >= {"success", "data", "message", "error", "timestamp", "seconds"}
    assert (envelope.success, envelope.error) == (True, None)
    assert [hit["url"] for hit in envelope.data["hits"]] == [web.url + "/orchard"]


def test_fetch_page_gives_all_the_text_or_what_bears_on_a_query(web):
    paragraphs = [*PAGES["/lighthouse"][1:], *(f"In week {n} the keeper counted {n * 7} gulls." for n in range(160))]
    url = web.page("/log", "Station log", *paragraphs)
    whole, part = run("fetch_page", url=url).data, run("fetch_page", url=url, query="electric motor").data
    assert whole["title"] == "Station log"
    assert all(paragraph in whole["text"] for paragraph in paragraphs)
    assert "1932" in part["text"]
    assert len(part["text"]) < len(whole["text"]) / 2


def test_fetch_page_follows_the_declared_encoding(web):
    page = article(*PAGES["/bridge"]).encode("gbk")
    url = web.route("/gbk", page, headers={"Content-Type": "text/html; charset=gbk"})
    assert "青岚大桥全长1860米" in run("fetch_page", url=url).data["text"]


def test_fetch_page_reads_a_private_address_only_if_allowed(web, monkeypatch):
    monkeypatch.delenv("ODS_FETCH__ALLOW_NETWORKS")
    envelope = run("fetch_page", url=web.url + "/lighthouse")
    assert (envelope.error, web.requests) == ("denied", [])
    assert "ODS_FETCH__ALLOW_NETWORKS" in envelope.message


def test_read_file_keeps_to_the_given_sources(tmp_path):
    for name in ("given.txt", "other.txt"):
        (tmp_path / name).write_text(TEXT)
    agent = Agent(source="given.txt")
    assert ANSWER in agent.run_skill("read_file", {"path": "given.txt"}).data["text"]
    assert agent.run_skill("read_file", {"path": "other.txt"}).error == "denied"


@pytest.mark.parametrize(
    ("topic", "path", "answer", "heading"),
    [(QUESTION, "/lighthouse", ANSWER, "## Sources"), (QUESTION_ZH, "/bridge", ANSWER_ZH, "## 来源")],
)
def test_write_report_quotes_in_the_topics_language(topic, path, answer, heading):
    data = run("write_report", topic=topic, context="\n\n".join(PAGES[path][1:])).data
    assert answer in data["answer"]
    assert "[1]" in data["report"]
    assert heading in data["report"]


def test_write_report_uses_the_models_prose_but_not_its_links(model, web):
    model.queue(f"The Larkspur lighthouse stands 47 metres tall [1].\n\n## Sources\n\n1. [Guide]({web.url}/invented)")
    report = run("write_report", topic=QUESTION, context=TEXT).data["report"]
    assert "stands 47 metres tall" in report
    assert "invented" not in report


def test_write_report_quotes_when_the_model_fails(model):
    model.defaults["text"] = refusal(500)
    report = run("write_report", topic=QUESTION, context=TEXT).data["report"]
    assert ANSWER in report
    assert "quotes its sources" in report


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "named"),
    [
        ("serch", {}, "not_found", "Did you mean search?"),
        ("search", {}, "invalid_input", "query"),
        ("search", {"query": "quince", "colour": "red"}, "invalid_input", "colour"),
        ("fetch_page", {"url": "notes.txt"}, "invalid_input", "url"),
        ("write_report", {"topic": QUESTION, "context": ""}, "invalid_input", "context"),
    ],
)
def test_a_bad_call_fails_before_any_request(web, name, arguments, kind, named):
    envelope = Agent().run_skill(name, arguments)
    assert (envelope.success, envelope.error, envelope.data, web.requests) == (False, kind, None, [])
    assert named in envelope.message


def test_a_skill_that_crashes_gives_an_envelope():
    class Number(BaseModel):
        value: int

    class Invert(Skill):
        name, description, input_model = "invert", "Divide one by a number.", Number

        def run(self, args, context):
            return {"inverse": 1 / args.value}

    assert try_skill(Invert(), {"value": "4"}).data == {"inverse": 0.25}
    crashed = try_skill(Invert(), {"value": 0})
    assert (crashed.success, crashed.error) == (False, "internal")
    assert "ZeroDivisionError" in crashed.message
