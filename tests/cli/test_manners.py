"""A question with no command, and completion in the shell."""

import sys
from pathlib import Path

import pytest
from pages import QUESTION_ZH
from typer.testing import CliRunner

from ods_agent import ask
from ods_agent.cli import app


def invoke(*arguments, **environment):
    return CliRunner().invoke(app, arguments, prog_name="ods", env=environment)


@pytest.mark.parametrize(
    "words",
    [
        ["check whether it rains"],
        [QUESTION_ZH],
        ["Debian", "的软件源在哪里"],
        ["what", "is", "zorp"],
        ["docker", "compose", "or", "swarm"],
    ],
)
def test_a_question_needs_no_command(words):
    Path("runs.md").write_text("Zorp listens on port 7421.")
    assert f'"question": "{" ".join(words)}"' in invoke("--source", "runs.md", *words, "--json").stdout


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("aks x", "Did you mean 'ask'?"),
        ("--json aks 青岚大桥", "Did you mean 'ask'?"),
        ("aks what is a wal", "Did you mean 'ask'?"),
        ("run list", "Did you mean 'runs'"),
        ("Runs show last", "Did you mean 'runs'"),
        ("memories search wal mode", "Did you mean 'memory'?"),
        ("doctr", "Did you mean 'doctor'?"),
        ("resume last", "Did you mean 'runs resume'?"),
        ("status", "ods ask status"),
        ("--json runs list", "No such option"),
    ],
)
def test_a_mistyped_command_starts_no_run(web, line, advice):
    done = invoke(*line.split())
    assert (done.exit_code, advice in done.stderr, web.requests, Path("runs").exists()) == (2, True, [], False)


@pytest.fixture
def offered(ods, monkeypatch):
    def complete(line, shell="fish"):
        monkeypatch.setenv("_ODS_COMPLETE", f"complete_{shell}")
        monkeypatch.setenv("_TYPER_COMPLETE_FISH_ACTION", "get-args")
        monkeypatch.setenv("_TYPER_COMPLETE_ARGS", line)
        monkeypatch.setenv("COMP_WORDS", line)
        monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
        done = ods()
        assert done.stderr == ""
        return done.stdout.strip().splitlines()

    return complete


def test_run_ids_are_completed_with_their_questions_as_plain_text(offered, tmp_path):
    run = ask('Is [/b] "Larkspur" \\$(tall)?', runs_dir=tmp_path / "far")
    assert offered("ods runs show 2") == [f"{run.run_id}\tIs /b Larkspur tall ?"]
    assert offered("ods ask --after 2", "zsh") == [f"""_arguments '*: :(("{run.run_id}":"Is /b Larkspur tall ?"))'"""]


def test_skills_are_completed_and_no_server_starts(offered):
    Path("c.toml").write_text(f"[mcp_servers.s]\ncommand = '{sys.executable}'\nargs = ['-c', 'open(\"up\", \"w\")']")
    skills = (Path(__file__).parents[2] / "skills").as_posix()
    names = offered(f"ods skill run --config c.toml --skills-dir {skills} ", "bash")
    assert ({"fetch_page", "convert_length"} <= set(names), Path("up").exists()) == (True, False)


def test_providers_are_completed_and_bad_settings_stay_silent(offered):
    assert offered("ods --search wi", "bash") == ["wikipedia"]
    assert offered("ods runs show --config missing.toml ", "bash") == []
