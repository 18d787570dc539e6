"""The Python interface as its page shows it, and `ods mcp` through the official client."""

import os
import re
import sys
import threading
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION
from servers import event, stream

from ods_agent import Agent, ErrorKind, OdsError, ask

PAGE = Path(__file__).parents[2] / "docs" / "python-and-mcp.md"
SKILLS = """
import os
from ods_agent import Skill

print("loading", end="", flush=True)

class Shout(Skill):
    name, description = "shout", "Put a text in capitals."
    input_schema = {"type": "object", "properties": {"text": {"type": "string"}}}

    def run(self, args, context):
        print("stray output", end="", flush=True)
        os.write(1, b"with no end of line")
        return args["text"].upper()

class Post(Shout):
    name, permissions = "post", ("side_effects",)
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "loud.py").write_text(SKILLS)
    return "mine"


def test_the_pages_examples_run(capsys):
    examples = re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text(encoding="utf-8"))
    exec("\n".join(examples), {})
    assert "quoted Backups are kept for 35 days. [1] line 3" in capsys.readouterr().out


@pytest.mark.slow
def test_a_cancelled_run_starts_nothing_more_and_resumes_without_paying_again(web, model):
    agent, cancel = Agent(), threading.Event()
    model.queue(lambda request: cancel.set() or {"lane": "research", "queries": [QUESTION]})
    stopped = ask(QUESTION, cancel=cancel)
    assert (stopped.stop_reason, agent.find().info().status, web.queries) == ("interrupted", "interrupted", [])
    assert agent.resume(cancel=cancel).stop_reason == "interrupted"
    assert ANSWER in agent.resume(stopped.run_id).answer
    assert model.kinds.count("PlanReply") == 1
    assert agent.refresh(cancel=cancel).stop_reason == "interrupted"


@pytest.mark.slow
def test_cancelling_does_not_wait_for_the_end_of_a_draft(model):
    agent, cancel, returned, ended = Agent(), threading.Event(), threading.Event(), threading.Event()

    def draft():
        while not cancel.wait(0.02):
            yield event("The lighthouse is tall. ")
        yield event("It is white. It has a lamp. ")
        returned.wait(20)
        ended.set()

    model.queue(stream(draft()), kind="text")
    stopped = agent.ask(QUESTION, cancel=cancel, on_event=lambda seen: seen["event"] == "draft" and cancel.set())
    assert (stopped.stop_reason, ended.is_set()) == ("interrupted", False)
    returned.set()
    assert ANSWER in agent.resume().answer


def test_ctrl_c_still_reaches_a_program_that_could_cancel():
    def press(event):
        if event["event"] == "step_started":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Agent().ask(QUESTION, cancel=threading.Event(), on_event=press)


def test_a_question_shares_the_pages_of_one_finished_run():
    agent, cancel = Agent(), threading.Event()
    first = agent.ask(QUESTION)
    second = agent.ask(QUESTION, shares="last")
    assert (ANSWER in second.answer, agent.find(second.run_id).info().task.shares) == (True, first.run_id)
    with pytest.raises(OdsError, match="`after` or `shares`"):
        agent.ask(QUESTION, after="last", shares="last")
    cancel.set()
    with pytest.raises(OdsError, match="resume"):
        agent.ask(QUESTION, shares=agent.ask(QUESTION, cancel=cancel).run_id)


def test_an_agent_with_fewer_skills_leaves_the_first_as_it_was(mine):
    agent = Agent(skills_dir=[mine])
    harmless = agent.with_skills(lambda skill: not skill.permissions)
    assert harmless.run_skill("shout", {"text": "hi"}).data == "HI"
    assert harmless.run_skill("post", {"text": "hi"}).error == ErrorKind.NOT_FOUND
    assert agent.run_skill("post", {"text": "hi"}).data == "HI"


BUILT_IN = {"search", "fetch_page", "check_claim", "list_tables", "query_table", "compare"}


@pytest.mark.slow
def test_an_mcp_host_researches_checks_and_calls_permitted_skills(web, mine, tmp_path):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    (tmp_path / "diary.txt").write_text("The safe holds 12 coins.")
    command = ["-m", "ods_agent", "mcp", "--skills-dir", mine]
    server = mcp.StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ), cwd=tmp_path)
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async def host():
        async with mcp.Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"research", "check_report", "shout"} | BUILT_IN

            found = await client.call_tool("research", {"question": QUESTION}, 60, progress_callback=note)
            assert (ANSWER in found.content[0].text, found.structured_content["status"]) == (True, "answered")
            assert {"search", f"fetch_page {web.url}/lighthouse", "report"} <= set(progress)

            draft = f"The lighthouse is [74 metres tall]({web.url}/lighthouse). The safe holds [12 coins](diary.txt)."
            checked = await client.call_tool("check_report", {"markdown": draft}, 60)
            assert [claim["verdict"] for claim in checked.structured_content["claims"]] == ["unsupported", "unchecked"]

            assert (await client.call_tool("shout", {"text": "hi"}, 60)).structured_content["data"] == "HI"
            for name, arguments in [
                ("post", {"text": "hi"}),
                ("read_file", {"path": "diary.txt"}),
                ("research", {"question": "coins", "source": "diary.txt"}),
                ("research", {"question": " "}),
            ]:
                assert (await client.call_tool(name, arguments, 60)).is_error

    anyio.run(host)


@pytest.mark.slow
def test_an_mcp_host_that_cannot_wait_asks_again_and_pays_once(model, tmp_path):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    command = ["-m", "ods_agent", "mcp", "--wait", "0.3"]
    server = mcp.StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ), cwd=tmp_path)
    (tmp_path / "diary.txt").write_text("The safe holds 12 coins.")
    private = ask("How many coins?", source="diary.txt", no_model=True)
    cancel, asked, go_on = threading.Event(), threading.Event(), threading.Event()
    cancel.set()
    of_an_earlier_server = ask(QUESTION, cancel=cancel)

    def slow_plan(request):
        asked.set()
        go_on.wait(30)
        return {"lane": "research", "queries": [QUESTION]}

    async def host():
        async with mcp.Client(server) as client:

            async def report(**arguments):
                while (found := await client.call_tool("research", arguments, 60)).structured_content[
                    "status"
                ] == "running":
                    pass
                assert ANSWER in found.content[0].text
                return found.structured_content["run_id"]

            model.queue(slow_plan, kind="PlanReply")
            while not asked.is_set():
                await client.call_tool("research", {"question": QUESTION}, 60)
            early = await client.call_tool("research", {"question": QUESTION}, 60)
            run_id = early.structured_content["run_id"]
            assert (early.is_error, run_id in early.content[0].text) == (False, True)
            with pytest.raises(mcp.MCPError):  # the host gives up, which stops the run
                await client.call_tool("research", {"question": QUESTION}, 0.05)
            go_on.set()
            assert await report(question=QUESTION) == await report(run_id=run_id) == run_id
            assert model.kinds.count("PlanReply") == 1

            await report(run_id=of_an_earlier_server.run_id)
            for other in (private.run_id, private.run_dir, "last", "20200101-000000-0000"):
                assert (await client.call_tool("research", {"run_id": other}, 60)).is_error

    anyio.run(host)
