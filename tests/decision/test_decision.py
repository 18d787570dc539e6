"""The two deciders, alone."""

import json
from dataclasses import replace
from datetime import date, timedelta

import pytest
from pages import PAGES, QUESTION, QUESTION_ZH
from servers import refusal

from ods_agent import Agent, ask
from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.records import Page
from ods_agent.decision.decider import Budget, Progress, Request, SkillCall
from ods_agent.decision.research.evidence import keep
from ods_agent.evidence.indexed_page import Reading
from ods_agent.skills.registry import registry_of
from ods_agent.wiring import Parts

TODAY = date(2026, 3, 15)
PLAN = json.dumps({"lane": "research", "queries": ["Larkspur lighthouse height"]})
DIRECT = {"lane": "direct", "queries": []}


def rules():
    context = Agent(no_model=True).context()
    return Parts(registry_of(context)).decider(context)


def plan(question, **options):
    return rules().plan(Request(question, TODAY, ResearchSettings(**options)))


def assess(question, path):
    title, *paragraphs = PAGES[path]
    readings = [Reading(1, Page(url=f"http://localhost{path}", title=title, text="\n\n".join(paragraphs)))]
    request, planned = Request(question, TODAY, ResearchSettings()), plan(question)
    searched = [SkillCall(skill="search", arguments={"query": query}) for query in planned.queries]
    progress = Progress(request, planned, Budget(characters=24_000), rounds=1, searched=searched, readings=readings)
    return rules().next_step(replace(progress, evidence=keep(progress).evidence)).assessment


@pytest.mark.parametrize(
    "keyword", ["search", "latest", "news", "summarise", "搜索", "查一下", "最新", "新闻", "总结", "汇总", "写报告"]
)
def test_a_keyword_means_research_whatever_the_model_says(model, keyword):
    model.queue(DIRECT)
    route = Agent().route(f"{keyword} Larkspur ferry")
    assert (route.lane, route.decided_by) == ("research", "rule")
    assert keyword in route.reason
    assert "Larkspur" in route.queries[0]


@pytest.mark.parametrize("question", ["Summarise these", "summarize the notes", "总结一下", "汇总这些文件", "写报告"])
def test_a_summary_of_given_sources_needs_no_search(question):
    planned = plan(question, sources=["notes"])
    assert (planned.lane, planned.queries, planned.web) == ("summarize", [], False)


@pytest.mark.parametrize(
    ("question", "lane"),
    [
        ("Hi there!", "direct"),
        ("thank you", "direct"),
        ("你是谁？", "direct"),
        ("Hello, how tall is the lighthouse?", "research"),
        ("你好，青岚大桥有多长？", "research"),
    ],
)
def test_only_a_bare_greeting_is_small_talk(question, lane):
    assert plan(question).lane == lane


def test_the_report_takes_the_questions_language_unless_told():
    assert [plan(q).language for q in (QUESTION, QUESTION_ZH, "SQLite 的 WAL 是什么？")] == ["en", "zh", "zh"]
    assert plan(QUESTION, lang="zh").language == "zh"


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("recent ferry delays", 30),
        ("最近的渡轮延误", 30),
        ("ferry delays in the last two weeks", 14),
        ("过去三天的渡轮延误", 3),
        ("What is a least recently used cache?", None),
        (QUESTION, None),
    ],
)
def test_recent_becomes_a_date(question, days):
    assert plan(question).since == (days and TODAY - timedelta(days))


def test_the_date_reaches_the_search(web):
    ask("recent Larkspur ferry crossing", max_rounds=1)
    assert web.seen("/search")[0].params["time_range"] == "month"


def test_the_rules_accept_a_page_that_answers():
    verdict = assess(QUESTION, "/lighthouse")
    assert (verdict.sufficient, verdict.gaps, verdict.queries, verdict.decided_by) == (True, [], [], "rule")


def test_the_rules_name_a_gap_and_a_new_query():
    question = "How tall is the Foxglove lighthouse?"
    verdict = assess(question, "/lighthouse")
    assert not verdict.sufficient
    assert "Foxglove" in " ".join(verdict.gaps)
    assert verdict.queries
    assert not set(verdict.queries) & set(plan(question).queries)


def test_the_model_decides_where_no_rule_is_firm(model):
    model.queue(DIRECT)
    route = Agent().route("What is two plus two?")
    assert (route.lane, route.decided_by, route.queries) == ("direct", "model", [])


@pytest.mark.parametrize(
    "reply",
    [
        PLAN,
        f"Here is the plan:\n```json\n{PLAN}\n```\nGood luck!",
        f'<think>Perhaps {{"lane": "direct"}}?</think>{PLAN}',
        "{'lane': 'Research', 'queries': ['Larkspur lighthouse height',],}",
        PLAN.removesuffix("}"),
        '["Larkspur lighthouse height"]',
    ],
)
def test_an_untidy_reply_is_salvaged_without_another_call(model, reply):
    model.queue(reply)
    route = Agent().route(QUESTION)
    assert (route.decided_by, route.queries, route.warnings) == ("model", ["Larkspur lighthouse height"], [])
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", ["I would search.", '{"lane": "guess"}', '{"lane": "research", "queries": ["..."]}'])
def test_an_unusable_reply_is_sent_back_once(model, reply):
    model.queue(reply, PLAN)
    route = Agent().route(QUESTION)
    assert (route.decided_by, route.queries, route.warnings) == ("model", ["Larkspur lighthouse height"], [])
    assert {"role": "assistant", "content": reply} in model.requests[1].json["messages"]


@pytest.mark.parametrize(("reply", "calls"), [("No JSON here.", 2), (refusal(500), 4)])
def test_then_the_rules_take_over_with_a_warning(model, reply, calls):
    model.defaults["PlanReply"] = reply
    route = Agent().route(QUESTION)
    assert (route.decided_by, route.queries) == ("fallback", plan(QUESTION).queries)
    assert (len(route.warnings), len(model.requests)) == (1, calls)


def test_an_unusable_assessment_falls_back_too(model):
    model.defaults["AssessmentReply"] = "Looks fine to me."
    events = []
    result = ask(QUESTION, on_event=events.append)
    deciders = {event["name"]: event["decided_by"] for event in events if event["event"] == "step_finished"}
    assert (deciders["assess"], result.status) == ("fallback", "answered")
    assert result.warnings


def test_a_models_queries_are_capped_and_lose_their_addresses(model, web):
    model.queue({"lane": "research", "queries": [f"Larkspur tower {web.url}/ferry", "lamp", "lens", "stairs"]})
    assert Agent().route(QUESTION).queries == ["Larkspur tower", "lamp", "lens"]


def test_the_question_itself_is_searched_when_a_models_queries_stray_from_it(model):
    model.queue({"lane": "research", "queries": ["tower", "lamp", "lens"]})
    assert Agent().route(QUESTION).queries == ["tower", "lamp", QUESTION]


@pytest.mark.parametrize(("question", "since"), [(QUESTION, None), ("What happened since 2020?", date(2020, 1, 1))])
def test_a_models_date_counts_only_if_the_question_speaks_of_time(model, question, since):
    model.queue({"lane": "research", "queries": [question], "since": "2020-01-01"})
    assert Agent().route(question).since == since
