"""The tools of MCP servers as skills, against real server processes."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from skill_files import all_written

from ods_agent import Agent
from ods_agent.core.threads import time_limit

LOGIN = "login-0123456789"
NOTES = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "notes_server.py")]}

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def surroundings(isolation, monkeypatch):
    monkeypatch.setenv("OTHER", "not for servers")


def configured(**others):
    """The notes server's settings never change, so that these tests share one process."""
    lines = []
    for name, keys in {**others, "notes": NOTES}.items():
        lines += [f"[mcp_servers.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        lines += [f'env.NOTES_LOGIN = "{LOGIN}"']
    Path("servers.toml").write_text("\n".join(lines))
    return "servers.toml"


def pid(agent):
    return int(agent.run_skill("notes_about").data["pid"])


def assert_gone(process_id):
    if os.name == "posix":  # elsewhere there is no harmless signal
        with pytest.raises(ProcessLookupError):
            os.kill(process_id, 0)


def test_tools_are_skills_with_their_own_schemas_and_share_one_session():
    agent = Agent(configured())
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda n: agent.run_skill("notes_add", {"a": str(n), "b": 1}).message, range(8)))
    assert sums == [str(n + 1) for n in range(8)]
    assert agent.run_skill("notes_add", {"a": "one", "b": 1}).error == "invalid_input"
    assert pid(agent) == pid(Agent(configured()))


def test_only_a_read_only_tool_runs_without_consent(model):
    agent = Agent(configured())
    model.defaults["PlanReply"] = {"lane": "skill"}
    model.queue({"skill": "notes_add", "arguments": {"a": 2, "b": 3}}, kind="SkillReply")
    model.queue({"skill": "notes_save", "arguments": {"text": "by the model"}}, kind="SkillReply")
    assert agent.ask("add the numbers 2 and 3", depth="quick").answer == "5"
    assert agent.ask("save a note").stop_reason == "denied"
    assert agent.run_skill("notes_save", {"text": "by me"}).data == {"result": ["by me"]}
    assert LOGIN not in all_written()


def test_a_server_gets_only_its_own_variables_and_they_are_secret():
    agent = Agent(configured())
    data = agent.run_skill("notes_about").data
    assert (data["seen"], data["other"]) == ("[redacted]", "")
    assert "Refused for [redacted]" in agent.run_skill("notes_misbehave", {"how": "refuse"}).message
    assert LOGIN not in all_written()


def test_a_session_outlives_a_hang_and_is_replaced_after_a_death():
    agent = Agent(configured())
    first = pid(agent)
    with time_limit(0.2):
        assert agent.run_skill("notes_misbehave", {"how": "hang"}).error == "timeout"
    assert pid(agent) == first
    assert agent.run_skill("notes_misbehave", {"how": "die"}).error == "unavailable"
    assert pid(agent) != first


def test_bad_servers_are_named_the_rest_load_and_all_end_with_the_command(ods, tmp_path):
    Path("stray.py").write_text("open('loaded.txt', 'w')")
    hang = f"import os, time; print(os.getpid(), file=open({str(tmp_path / 'pid')!r}, 'w'), flush=True); time.sleep(60)"
    crash = "import os; print('not JSON'); raise ValueError('bad ' + os.environ['NOTES_LOGIN'])"
    config = configured(
        hung={"command": sys.executable, "args": ["-c", hang], "timeout": 3},
        crashed={"command": sys.executable, "args": ["-c", crash]},
        absent={"command": str(tmp_path / "absent")},
        stray={"command": sys.executable, "args": ["-m", "stray"]},
    )
    done = ods.finish(ods.start("skill", "run", "notes_about", "--json", "--config", config))
    said = " ".join(done.stderr.split())
    assert "server hung: It did not start in 3 s" in said
    assert "server crashed: It failed while starting (ValueError: bad [redacted])" in said
    assert "server absent: Cannot run" in said
    assert "No module named stray" in said
    assert_gone(int(done.json["data"]["pid"]))
    assert_gone(int(Path("pid").read_text()))


def test_a_missing_extra_is_a_named_problem(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    agent = Agent(configured())
    [problem] = agent.route("hello").warnings
    assert "server notes" in problem and ".[mcp]" in problem
    assert agent.run_skill("search", {"query": "quince"}).success


def test_mcp_is_not_imported_without_a_server():
    code = "import sys, ods_agent; ods_agent.Agent(); print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_resource_gives_its_text_and_a_link_its_address():
    lines = Agent(configured()).run_skill("notes_download").data.splitlines()
    assert lines == ["successfully downloaded text file", "Backups last 35 days.", "b.md: repo://b.md"]
