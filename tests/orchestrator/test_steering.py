"""--plan, clarifying questions, follow-ups and refreshes."""

from datetime import date

import pytest
from pages import ANSWER, PAGES, QUESTION

from ods_agent import Agent, ask
from ods_agent.core.records import Earlier
from ods_agent.decision.planning.follow_up import standing_alone


@pytest.mark.parametrize(
    ("typed", "searched"),
    [
        ("", [QUESTION]),
        ("lighthouse height; granite tower", ["granite tower", "lighthouse height"]),
        ("1=lighthouse height", ["lighthouse height"]),
        ("+granite tower", [QUESTION, "granite tower"]),
    ],
)
def test_the_plan_is_shown_and_edited_before_any_search(web, typed, searched):
    events = []

    def user(prompt):
        assert (events[-2]["queries"], web.requests) == ([QUESTION], [])
        return typed

    result = ask(QUESTION, plan=True, ask_user=user, on_event=events.append, depth="quick")
    assert sorted(web.queries) == searched
    assert Agent().replay().report == result.report


def test_with_no_terminal_the_plan_is_only_shown(ods):
    done = ods("ask", QUESTION, "--plan")
    assert (f"1. {QUESTION}" in done.stderr, ANSWER in done.stdout) == (True, True)


def test_a_vague_question_gets_one_question_back(model):
    model.defaults["PlanReply"] = {"lane": "clarify", "queries": [QUESTION], "clarification": "Which tower?"}
    prompts = []
    result = ask("How tall is it?", ask_user=lambda prompt: prompts.append(prompt) or "the Larkspur lighthouse")
    assert (prompts, ANSWER in result.answer) == (["Which tower?"], True)


@pytest.mark.parametrize("question", ["How does it work?", "哪个更好？"])
def test_with_nobody_to_ask_it_states_its_assumption_and_goes_on(web, question):
    assert Agent().route(question).lane == "clarify"
    result = ask(question)
    assert (result.lane, web.queries[0]) == ("research", question)
    assert result.warnings[0] in result.report


@pytest.mark.parametrize(
    ("earlier", "follow_up", "meant"),
    [
        ("Which shell is the default on macOS?", "and on Windows?", "Which shell is the default on Windows?"),
        ("What is new in Wren 2.1?", "what about 3.0?", "What is new in Wren 3.0?"),
        ("How tall is Larkspur Light?", "And who built it?", "Who built it (Larkspur Light)?"),
        ("How tall is Larkspur Light?", "How long is the Wren Bridge?", "How long is the Wren Bridge?"),
        ("What is max_size in Wren?", "and min_size?", "What is min_size in Wren?"),
        ("青鸟网关的默认端口是多少？", "那最大连接数呢？", "青鸟网关的最大连接数是多少？"),
        ("青鸟网关的默认端口是多少？", "它是谁创建的？", "青鸟网关是谁创建的？"),
        ("Debian 的默认编辑器是什么？", "那 Ubuntu 呢？", "Ubuntu 的默认编辑器是什么？"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(earlier, follow_up, meant):
    nothing = {"answer": "", "claims": [], "sources": [], "pages": [], "queries": []}
    assert standing_alone(follow_up, Earlier(run_id="1", day=date.today(), question=earlier, **nothing)) == meant


def test_a_follow_up_reuses_the_evidence_and_searches_only_for_what_is_new(web):
    web.page("/mac", "Wren on macOS", "Install notes.", "On macOS, Wren keeps its settings in the Library folder.")
    ask("What keeps Wren settings on macOS?")
    earlier = web.queries
    web.page("/win", "Wren on Windows", "Install notes.", "On Windows, Wren keeps its settings in the Registry.")
    web.requests.clear()
    result = ask("and on Windows?", after="last")
    assert ("Registry" in result.answer, web.fetched) == (True, ["/win"])
    assert not set(earlier) & set(web.queries)
    web.requests.clear()
    assert ("Library" in ask("and on macOS?", after="last").answer, web.requests) == (True, [])


def test_a_follow_up_to_a_private_run_stays_off_the_web(web, tmp_path):
    (tmp_path / "notes.txt").write_text("Project Heron ships in March. Project Heron is led by Ines.")
    ask("When does Project Heron ship?", source="notes.txt")
    assert ("Ines" in ask("who leads it?", after="last").answer, web.requests) == (True, [])


def test_a_refresh_says_in_a_line_that_nothing_changed_and_later_what_did(web, ods):
    ask(QUESTION)
    same = ods("runs", "refresh", "last", "--json").json
    assert same["report"].splitlines()[2] == same["answer"] == f"Nothing has changed since {date.today()}."
    assert ANSWER not in same["report"]
    web.page("/lighthouse", *(text.replace("47", "49") for text in PAGES["/lighthouse"]))
    changed = Agent().refresh()
    assert "0 new, 1 changed, 0 gone" in changed.answer
    assert "49 metres tall. [1]\n- It used to say: “The Larkspur lighthouse is 47 metres tall.”" in changed.report
    assert Agent().replay().report == changed.report


def test_a_refresh_tells_gone_from_unreadable_and_shows_what_is_new(web):
    first = ask(QUESTION)
    web.route("/lighthouse", status=403)
    assert "not compared" in Agent().refresh(first.run_id).gaps[-1]
    web.route("/lighthouse", status=404)
    web.page("/survey", "Coast survey", "A report.", "With its new mast, the Larkspur lighthouse is 50 metres tall.")
    result = Agent().refresh(first.run_id)
    assert f"0 changed, {len(first.claims)} gone" in result.answer
    assert "50 metres" in result.report.partition("## Gone")[0]
    assert f"is no longer in `{web.url}/lighthouse`" in result.report


@pytest.mark.parametrize("now", ["A ticket costs $40.", "It is false that a ticket costs €40."])
def test_a_refresh_sees_a_changed_sign_or_a_denial(tmp_path, now):
    (tmp_path / "fares.txt").write_text("A ticket costs €40.")
    ask("What does a ticket cost?", source="fares.txt")
    (tmp_path / "fares.txt").write_text(now)
    assert "0 new, 1 changed, 0 gone" in Agent().refresh().answer


def test_a_refresh_that_could_not_search_does_not_claim_that_nothing_changed(web):
    ask(QUESTION)
    web.route("/search", status=403)
    result = Agent().refresh()
    assert "could not be searched" in result.gaps[0]
    assert result.answer != f"Nothing has changed since {date.today()}."
