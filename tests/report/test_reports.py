"""Reports on open questions, long evidence and summaries."""

import re

import pytest
from pages import ANSWER, QUESTION
from servers import Response, completion, prompt_of

from ods_agent import ask
from ods_agent.core.text import count_tokens
from ods_agent.decision.planning.forms import form_of

TRAMS = "A tram is a rail vehicle that runs in the street and draws its power from a wire overhead."
BUSES = "A trolleybus is a bus that runs on rubber tyres and draws its power from two wires."
CONTRAST = "A tram carries more passengers than a trolleybus, whereas the trolleybus climbs steeper hills."


def headings(result):
    return re.findall(r"(?m)^## (.+)", result.report)


@pytest.fixture
def transport(web):
    web.page(
        "/tram", "Tram", TRAMS, "Most tram lines were laid before the motor car became common in cities.", CONTRAST
    )
    web.page("/trolley", "Trolleybus", BUSES, "The trolleybus needs no rails, so its lines are cheap to build.")


@pytest.mark.parametrize(
    ("question", "form", "topics"),
    [
        ("How tall is the tower?", "fact", []),
        ("Compare trams and buses", "comparison", ["trams", "buses"]),
        ("How does a tram differ from the bus?", "comparison", ["tram", "bus"]),
        ("电车和公交车有什么区别？", "comparison", ["电车", "公交车"]),
        ("What is new in Larkspur 3.1?", "news", ["Larkspur 3.1"]),
        ("最近有什么值得关注的 Agent 开源项目", "news", ["Agent 开源项目"]),
        ("How does a funicular work?", "survey", ["funicular"]),
        ("How does braking work in Larkspur?", "survey", ["braking"]),
        ("How tall is it, and who built it?", "parts", ["How tall is it", "who built it?"]),
    ],
)
def test_the_form_of_a_question(question, form, topics):
    found, parts = form_of(question)
    assert (found, [topic.words for topic in parts]) == (form, topics)


def test_a_comparison_leads_with_the_contrast_and_has_a_section_for_each(transport):
    result = ask("Compare the tram and the trolleybus")
    assert result.answer.startswith(CONTRAST)
    assert headings(result) == ["Tram", "Trolleybus", "Sources"]
    texts = [claim.text for claim in result.claims]
    assert {TRAMS, BUSES} <= set(texts)
    assert len(texts) == len(set(texts))


def test_an_unanswered_part_is_a_gap():
    result = ask(f"{QUESTION} Who was its architect?")
    assert (result.status, ANSWER in result.answer) == ("partial", True)
    assert "architect" in result.gaps[0]


def dated(web, path, title, day, text):
    web.page(path, title, text)
    head = f'<head><title>{title}</title><meta property="article:published_time" content="{day}"></head>'
    web.route(path, f"<html>{head}<body><article><h1>{title}</h1><p>{text}</p></article></body></html>")


def test_news_is_dated_and_old_news_is_a_gap(web):
    dated(web, "/a", "Wrenfield tram opens", "2019-04-02", "Wrenfield has opened a new tram line to its airport.")
    dated(web, "/b", "Wrenfield tram fares", "2019-06-09", "The Wrenfield tram now takes bank cards on every line.")
    result = ask("Recent news on the Wrenfield tram")
    assert re.findall(r"(?m)^- \*(\d{4}-\d\d-\d\d)", result.report) == ["2019-06-09", "2019-04-02"]
    assert result.status == "partial"
    assert "the newest is from 2019-06-09" in result.gaps[-1]
    assert any("out of date" in risk for risk in result.risks)


def test_with_no_model_rival_numbers_are_both_shown_and_neither_is_the_answer(web):
    web.page("/other", "Lighthouses of the coast", "A guide for walkers.", "The Larkspur lighthouse is 52 metres tall.")
    result = ask(QUESTION)
    assert result.status == "partial"
    assert {"47", "52"} <= set(re.findall(r"\d+", " ".join(claim.text for claim in result.claims)))


def test_a_model_that_declines_in_its_own_words_gives_no_evidence(model):
    model.queue("The sources do not say how tall it is.", kind="text")
    assert ask(QUESTION).status == "no_evidence"


def test_the_report_may_not_overwrite_its_source(ods, tmp_path):
    (tmp_path / "notes.txt").write_text("The tower is tall.")
    ods("ask", QUESTION, "--source", "notes.txt", "-o", "./notes.txt", status=2)
    assert (tmp_path / "notes.txt").read_text() == "The tower is tall."


def test_deep_research_by_rule_plans_sections_too(web, transport):
    result = ask("Tell me about the trolleybus", depth="deep")
    assert {"trolleybus", "limitations trolleybus"} <= {query.removeprefix("the ") for query in web.queries}
    assert BUSES in result.answer
    assert result.gaps == []


def test_forums_alone_are_a_gap():
    from ods_agent.core.records import Source
    from ods_agent.decision.research.source_quality import only_hearsay

    forum, manual = (Source(id=1, url=url, title="") for url in ("https://forum.a.test/t/1", "https://docs.a.test/"))
    assert only_hearsay([forum], QUESTION)
    assert not only_hearsay([forum, manual], QUESTION)
    assert not only_hearsay([forum], "What do people think of it?")


@pytest.fixture
def fifty_pages(tmp_path):
    (tmp_path / "logs").mkdir()
    for n in range(1, 51):
        word = "".join(chr(97 + int(digit)) * 3 for digit in str(n + 10))
        (tmp_path / "logs" / f"{n:02}.txt").write_text(
            f"Station {word} recorded {1000 + n} millimetres of rain, according to the gauge behind its boat shed. "
            f"The keeper at {word} repaired {2000 + n} fence posts that the winter storms had thrown down on the cliff."
        )
    return "logs"


@pytest.mark.slow
def test_fifty_pages_pass_through_a_small_window_with_their_numbers(model, monkeypatch, fifty_pages):
    def reply(request):
        prompt = prompt_of(request)
        if count_tokens(prompt) + request.json["max_tokens"] > 4096:
            return Response({"error": {"message": "maximum context length exceeded"}}, 400)
        if "You take notes" in prompt:
            facts = re.findall(r"(?s)<source \[(\d+)\]>.*?(Station \w+ recorded \d+ millimetres)", prompt)
            return "\n".join(f"- {fact}. [{number}]" for number, fact in facts)
        return completion("\n".join(re.findall(r"(?m)^- Station.*\]$", prompt)[:45]), prompt_tokens=3000)

    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")
    model.defaults["text"] = reply
    result = ask("Summarise these", source=fifty_pages)
    assert (result.status, result.warnings) == ("answered", [])
    assert sum("You take notes" in prompt for prompt in model.prompts()) > 1
    assert all(source.cited for source in result.sources)
    assert "covers 50 of the 50" in result.report
    for claim in result.claims:
        assert claim.verdict != "unsupported"
        assert int(re.search(r"\d{4}", claim.text)[0]) % 1000 == claim.sources[0]


def test_a_summary_with_no_model_covers_every_source_too(fifty_pages):
    result = ask("总结一下", source=fifty_pages)
    assert sum(source.cited for source in result.sources) == 50
    assert "50 个来源中的 50 个" in result.report


def test_a_lead_that_fails_the_check_stays_in_its_place_and_is_marked(model):
    model.queue("The Larkspur lighthouse is 74 metres tall. [1]", kind="text")
    result = ask(QUESTION)
    assert (result.status, result.answer) == ("partial", "The Larkspur lighthouse is 74 metres tall. (unsupported)")


def test_a_lead_does_not_end_on_a_lead_in(web):
    web.page("/fares", "Fares", "The tram fare is listed at every stop.", "The tram fare is listed as follows:")
    assert ask("Where is the tram fare listed?").answer.endswith("at every stop.")
