"""Deep research: an outline, the same states for each section, and a report written in parts."""

import random
import re
import threading
import time
from collections import Counter

import pytest
from servers import prompt_of, refusal

from ods_agent import Agent, ask

QUESTION = "What should a visitor know about Larkspur?"
OUTLINE = [
    {"title": "The lighthouse", "queries": ["Larkspur lighthouse lamp"]},
    {"title": "The ferry crossing", "queries": ["Larkspur ferry crossing"]},
    "Quince trees",
]
FACTS = {
    "The lighthouse": "Its lamp was first lit in 1871 and burned whale oil.",
    "The ferry crossing": "The ferry crossing to Gannet Island takes 35 minutes.",
    "Quince trees": "Quince trees are best pruned in late winter, while they are dormant.",
}
SHARED = "The Larkspur lighthouse is 47 metres tall."


def section_of(request):
    return next(iter(re.findall(r"(?m)^Your section: (.+)", prompt_of(request))), "")


def cited(sentence, prompt):
    sources = re.findall(r"(?s)<source \[(\d+)\]>(.+?)</source>", prompt)
    return "".join(f"{sentence} [{number}] " for number, text in sources if sentence in text)


def write(request):
    """A section tells its own fact and one that others have too. The summary repeats the first finding."""
    prompt = prompt_of(request)
    if title := section_of(request):
        return cited(FACTS.get(title, "?"), prompt) + cited(SHARED, prompt) or "NO_ANSWER"
    return re.search(r"(?m)^- (.+)", prompt)[1]


@pytest.fixture
def planner(model):
    model.defaults |= {"DeepPlanReply": {"lane": "research", "queries": [], "sections": OUTLINE}, "text": write}
    return model


def test_each_section_is_written_from_its_own_evidence_and_the_summary_last(web, planner):
    result = ask(QUESTION, depth="deep", style="for a child")
    assert re.findall(r"(?m)^## (.+)", result.report) == [*FACTS, "Sources"]
    assert all(fact in result.report for fact in FACTS.values())
    assert (result.status, result.answer, result.rounds) == ("answered", FACTS["The lighthouse"], 1)
    assert result.report.count(SHARED) == 1
    assert set(Counter(web.fetched).values()) == {1}
    assert "Larkspur Quince trees" in web.queries

    *sections, summary = planner.prompts("text")
    assert all(f"{number}. {title}" in prompt for number, title in enumerate(FACTS, 1) for prompt in sections)
    assert not any("late winter" in prompt for prompt in sections if "The lighthouse (yours)" in prompt)
    assert ("35 minutes" in summary, "Bicycles" in summary, "for a child" in summary) == (True, False, True)
    numbered = {pair for prompt in sections for pair in re.findall(r"<source \[(\d+)\]>\n(.+?) \|", prompt)}
    assert numbered == {(str(source.id), source.title) for source in result.sources}


def test_sections_wait_for_the_model_side_by_side(planner):
    together = threading.Barrier(len(OUTLINE), timeout=20)

    def when_all_have_asked(reply):
        return lambda request: together.wait() is not None and reply(request)

    planner.queue(*[when_all_have_asked(lambda request: {"sufficient": True})] * 3, kind="AssessmentReply")
    planner.queue(*[when_all_have_asked(write)] * 3, kind="text")
    assert ask(QUESTION, depth="deep").warnings == []


def test_only_a_section_with_gaps_goes_on_and_its_queries_keep_the_subject(web, planner):
    def assess(request):
        prompt = prompt_of(request)
        wants_more = "Question: Larkspur The ferry" in prompt and "fares" not in prompt
        return {"sufficient": not wants_more, "gaps": ["the fare"], "queries": ["ticket fares"]}

    planner.defaults["AssessmentReply"] = assess
    events = []
    assert ask(QUESTION, depth="deep", on_event=events.append).rounds == 2
    assert web.queries[3:] == ["Larkspur ticket fares"]
    searching = Counter(event["title"] for event in events if event.get("activity") == "searching")
    assert searching == {"The lighthouse": 1, "The ferry crossing": 2, "Quince trees": 1}


def test_the_summary_is_not_given_a_claim_that_the_judge_rejected(planner):
    wrong = "The ferry crossing is closed to motorists."

    def judge(request):
        claims = re.findall(r'<claim id="(\d+)">(.+?)</claim>', prompt_of(request))
        return {"claims": [{"id": number, "verdict": "not_found"} for number, text in claims if text == wrong]}

    planner.defaults["text"] = lambda request: write(request) + f"{wrong} [1]" * ("ferry" in section_of(request))
    planner.defaults["JudgeReply"] = judge
    result = ask(QUESTION, depth="deep")
    assert [(c.verdict, c.checked_by) for c in result.claims if c.text == wrong] == [("unsupported", "model")]
    assert wrong not in planner.prompts("text")[-1]
    assert sum(wrong in prompt for prompt in planner.prompts("JudgeReply")) == 1


@pytest.mark.parametrize(
    ("reply", "said"),
    [("NO_ANSWER", "The section “Quince trees” is missing"), (refusal(500), "Quince trees: The model gave no usable")],
)
def test_a_section_that_fails_is_named_and_the_rest_is_delivered(planner, reply, said):
    planner.defaults["text"] = lambda request: reply if "Quince" in section_of(request) else write(request)
    result = ask(QUESTION, depth="deep")
    assert (result.status, said in result.report, FACTS["The ferry crossing"] in result.report) == (
        "partial",
        True,
        True,
    )


def test_a_resumed_run_repeats_no_finished_call_and_replays_whatever_the_order_of_arrival(web, planner):
    chance = random.Random(1)
    for path, page in list(web.routes.items()):
        if path != "/search":
            web.route(path, lambda request, page=page: time.sleep(chance.random() / 10) or page)
    planner.defaults["text"] = lambda request: refusal(401) if "Quince" in section_of(request) else write(request)
    assert ask(QUESTION, depth="deep").status == "failed"
    web.requests.clear()
    planner.requests.clear()
    planner.defaults["text"] = write
    result = Agent().resume()
    assert (result.status, web.requests) == ("answered", [])
    assert [section_of(r) for r in planner.requests if "response_format" not in r.json] == ["Quince trees", ""]
    assert Agent().replay().report == result.report


def test_a_call_that_stops_the_run_does_not_cost_the_other_sections_their_replies(planner):
    def reply(request):
        return refusal(401) if section_of(request) == "The lighthouse" else time.sleep(0.5) or write(request)

    planner.defaults["text"] = reply
    result = ask(QUESTION, depth="deep")
    assert (result.status, result.usage.model_calls) == ("failed", len(planner.requests) - 1)


def test_a_limit_ends_the_research_while_there_is_still_enough_for_the_writing(web, planner):
    planner.defaults["AssessmentReply"] = {"sufficient": False, "gaps": ["more"], "queries": ["ticket fares"]}
    result = ask(QUESTION, depth="deep", max_tokens=9000)
    assert "AssessmentReply" not in planner.kinds
    assert len(planner.prompts("text")) == 4
    assert result.usage.input_tokens + result.usage.output_tokens <= 9000
    assert Agent().replay().report == result.report


@pytest.mark.slow
def test_the_outline_is_shown_and_can_be_edited(web, planner, ods):
    assert "2. The ferry crossing (Larkspur ferry crossing)" in ods("ask", QUESTION, "--depth=deep", "--plan").stderr
    web.requests.clear()
    result = ask(QUESTION, depth="deep", plan=True, ask_user=lambda prompt: "1=; 3=; +The lighthouse keeper")
    assert sorted(web.queries) == ["Larkspur The lighthouse keeper", "Larkspur ferry crossing"]
    assert re.findall(r"(?m)^## (.+)", result.report)[0] == "The ferry crossing"


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        (
            "How tall is the Larkspur lighthouse? I keep an orchard. When are quince trees pruned? "
            "How long does the ferry crossing to Gannet Island take?",
            ["47 metres", "late winter", "35 minutes"],
        ),
        ("Tell me: (1) the height of the Larkspur lighthouse; (2) when to prune quince", ["47 metres", "late winter"]),
        ("青岚大桥全长多少米？冲泡云栖绿茶的水温是多少？", ["1860", "80度"]),
    ],
)
def test_with_no_model_each_part_of_a_question_gets_its_own_excerpts(question, facts):
    result = ask(question, depth="deep")
    sections = re.split(r"(?m)^## ", result.report)[1:]
    assert all(fact in section for fact, section in zip(facts, sections, strict=False))
    assert len(sections) == len(facts) + 1  # and the sources
    assert Agent().replay().report == result.report


def test_a_fact_that_is_told_again_in_other_words_is_left_out(planner):
    again = "Burning whale oil, the lamp was lit in 1871."
    planner.defaults["text"] = lambda request: write(request) + f"{again} [1]" * ("ferry" in section_of(request))
    assert again not in ask(QUESTION, depth="deep").report
