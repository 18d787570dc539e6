"""Skills that a plan names, whose results are cited beside pages."""

import json
import sys
from pathlib import Path

import pytest
from pages import ANSWER
from skill_files import calls, write_skill

from ods_agent import Agent, ask

QUESTION = "Look up today's tide at Larkspur, and compare it with the height of the lighthouse"


def planning(model, skill, arguments):
    uses = [{"skill": skill, "arguments": json.dumps(arguments)}]
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["Larkspur lighthouse tall"], "skills": uses}


def test_a_result_is_a_numbered_source_and_is_checked_like_any_other(web, model):
    write_skill("tide", "return {'high_water': '4.2 metres'}", description="Give today's tide at a harbour.")
    planning(model, "tide", {"text": "Larkspur"})
    draft = f"High water is 4.2 metres [1]. The Larkspur lighthouse is {ANSWER} tall [2]. High water is 5.3 metres [1]."
    model.queue(draft, kind="text")
    result = ask(QUESTION, skills_dir="extra")
    assert [claim.verdict == "unsupported" for claim in result.claims] == [False, False, True]
    assert (result.lane, result.sources[0].url, calls()) == ("research", "skill:tide(text=Larkspur)", ["tide"])
    assert "- [1] tide (text=Larkspur)" in result.report
    assert Agent().replay().report == result.report
    assert Agent(skills_dir="extra").refresh().warnings == []


def test_a_skill_with_side_effects_is_never_called_by_research(model):
    write_skill("tide", description="Give today's tide.", permissions=("side_effects",))
    planning(model, "tide", {})
    result = ask(QUESTION, skills_dir="extra", ask_user=lambda prompt: "yes")
    assert (calls(), ANSWER in result.report) == ([], True)


def test_a_skill_that_fails_leaves_a_gap_beside_the_rest(model):
    write_skill("tide", "raise OdsError('unavailable', 'The gauge is down.')", description="Give today's tide.")
    planning(model, "tide", {})
    result = ask(QUESTION, skills_dir="extra")
    assert (result.status, ANSWER in result.report) == ("partial", True)
    assert "The skill tide failed (unavailable)" in result.gaps[0]


@pytest.mark.parametrize(("listed", "used"), [([], False), (["add"], True)])
@pytest.mark.slow
def test_an_mcp_tool_serves_only_if_the_user_lists_it(model, listed, used):
    server = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "notes_server.py")]}
    lines = [f"{key} = {json.dumps(value)}" for key, value in (server | {"research_tools": listed}).items()]
    Path("servers.toml").write_text("\n".join(["[mcp_servers.notes]", *lines]))
    planning(model, "notes_add", {"a": 47, "b": 4})
    result = ask("How tall would the Larkspur lighthouse be if we add 4 metres?", config="servers.toml")
    assert ("skill:notes_add(a=47, b=4)" in [source.url for source in result.sources]) == used


def test_look_up_hides_no_skill():
    write_skill("tide", description="Give today's tide at a harbour.")
    assert Agent(skills_dir="extra").route("Look up the tide at Larkspur").skill == "tide"


@pytest.mark.parametrize(
    ("question", "lane"),
    [
        ("How do I summarize a column?", "research"),
        ("Which function can summarize a table", "research"),
        ("Compare the two storage engines on write speed, and summarize the risks", "research"),
        ("哪个函数可以汇总数据？", "research"),
        ("Could you please summarize these?", "summarize"),
        ("Read these and summarise them", "summarize"),
        ("Give me a summary of the notes", "summarize"),
        ("把这些文件总结一下", "summarize"),
    ],
)
def test_summarize_picks_the_lane_only_where_it_is_the_request(question, lane):
    assert Agent().route(question, source="notes").lane == lane
