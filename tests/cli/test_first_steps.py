"""`ods init`, `ods doctor`, help and completion."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from servers import Response, refusal
from typer.main import get_command
from typer.testing import CliRunner

from ods_agent import OdsError
from ods_agent.cli import app
from ods_agent.core.config import load_settings

KEY = "made-up-key-1234"
SCRIPTS = sysconfig.get_path("scripts")


def run(*arguments, status=0, **options):
    """The command in this process, where there is no terminal."""
    result = CliRunner().invoke(app, arguments, prog_name="ods", catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.stdout


def every_command(command=None, path=()):
    yield path, (command := command or get_command(app))
    for name, inner in getattr(command, "commands", {}).items():
        yield from every_command(inner, (*path, name))


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Where `ods init` writes, with no variable to override what it wrote."""
    for name in ("ODS_SEARCH__PROVIDERS", "ODS_SEARCH__SEARXNG_URL", "DEEPSEEK_API_KEY", "BOCHA_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home/config.toml"


@pytest.fixture
def healthy(web, model):
    web.rank = lambda query: ["/ferry"]
    model.defaults["Readiness"] = {"ready": True}


def findings(*arguments, status):
    report = json.loads(run("doctor", "--json", *arguments, status=status))
    assert report["ok"] == (status == 0)
    return {check["name"]: check for check in report["checks"]}


def test_init_without_a_terminal_writes_the_defaults(ods, written):
    before = load_settings()
    assert str(written) in ods("init").stdout
    assert load_settings() == before
    written.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", written.read_text(encoding="utf-8")), encoding="utf-8")
    assert load_settings().model.name == "my-model"  # so its examples are valid too


def test_init_names_the_variables_for_keys_and_writes_none(written, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    said = run("init", "--preset", "DeepSeek", "--model", '模型 "a"\\', "--search", "bocha", "--search", "tavily")
    assert re.findall(r"\w+_API_KEY", said)[0] == "DEEPSEEK_API_KEY"
    assert "BOCHA_API_KEY" in said
    assert KEY not in said + written.read_text(encoding="utf-8")
    settings = load_settings()
    assert (settings.model.name, settings.search.providers) == ('模型 "a"\\', ["bocha", "tavily"])


def test_init_replaces_a_file_only_when_told_to(tmp_path):
    (mine := tmp_path / "mine.toml").write_text("broken =")
    with pytest.raises(OdsError, match="--force"):
        run("init", "--config", "mine.toml")
    assert mine.read_text() == "broken ="
    run("init", "--config", "mine.toml", "--force", "--base-url", "http://127.0.0.1:1/v1", "--model", "mine")
    assert load_settings(mine).model.base_url == "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--preset olama --model x", "'ollama'"),
        ("--preset ollama", "--model"),
        ("--model x", "--preset"),
        ("--search searx", "Did you mean searxng"),
        ("--search searxng", "--searxng-url"),
        (f"--model x --base-url http://me:{KEY}@127.0.0.1/v1", "ODS_MODEL__BASE_URL"),
    ],
)
def test_init_writes_nothing_from_bad_flags(written, flags, said):
    with pytest.raises(OdsError, match=said):
        run("init", *flags.split())
    assert not written.exists()


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("consent", "status"), [("y", 0), ("", 2)])
@pytest.mark.slow
def test_init_asks_in_a_terminal_and_asks_again_after_a_slip(written, web, consent, status):
    written.parent.mkdir()
    written.write_text('[model]\nname = "old"')
    keyboard, terminal = os.openpty()
    os.write(keyboard, "\n".join([consent, "olama", "ollama", "qwen3", "searxng， wikipedia", web.url, ""]).encode())
    command = [sys.executable, "-m", "ods_agent", "init"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, encoding="utf-8", timeout=60)
    os.close(keyboard), os.close(terminal)
    assert done.returncode == status, done.stderr
    model, search = load_settings().model, load_settings().search
    if consent:
        assert done.stderr.count("Model provider") == 2
        assert (model.preset, model.name, model.context_tokens) == ("ollama", "qwen3", 4096)
        assert (search.providers, search.searxng_url) == (["searxng", "wikipedia"], web.url)
    else:
        assert model.name == "old"


def test_doctor_tries_each_part_once_and_leaves_no_run(ods, healthy, web, model, monkeypatch, tmp_path):
    monkeypatch.setenv("ODS_MODEL__PLAN_NAME", "small")
    monkeypatch.setenv("ODS_MODEL__REVIEW_NAME", "scripted")
    lines = ods("doctor").stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"ok"}
    assert [re.split(r"  +", line)[1] for line in lines[-3:]] == ["search searxng", "model scripted", "model small"]
    assert (len(web.queries), len(model.requests), (tmp_path / "runs").exists()) == (1, 2, False)


def test_doctor_says_how_to_mend_every_fault_and_shows_no_key(healthy, web, model, monkeypatch, tmp_path):
    (tmp_path / "runs").write_text("a file")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/broken.py").write_text("1 / 0")
    monkeypatch.delenv("BOCHA_API_KEY", raising=False)
    monkeypatch.setenv("ODS_SEARCH__BOCHA_URL", web.url)
    monkeypatch.setenv("ODS_SEARCH__PROVIDERS", "searxng,bocha,wikipdia")
    monkeypatch.setenv("ODS_MODEL__API_KEY", KEY)
    web.route("/search", status=403)
    model.queue(refusal(403, f"{KEY} is not allowed"))
    found = findings("--skills-dir", "mine", status=1)
    mends = {
        "runs folder": "ODS_RUNS_DIR",
        "skills": "broken.py",
        "search searxng": "search.formats",
        "search bocha": "BOCHA_API_KEY",
        "search wikipdia": "Did you mean wikipedia?",
        "model scripted": "ODS_MODEL__API_KEY",
    }
    assert {name for name, check in found.items() if not check["ok"]} == set(mends)
    assert all(mend in found[name]["message"] for name, mend in mends.items()), found
    assert KEY not in str(found)


@pytest.mark.slow
def test_doctor_waits_for_all_at_once_and_not_for_ever(healthy, web, model):
    findings(status=0)  # so that imports take none of the time
    web.route("/search", web.hang)
    model.queue(model.hang)
    found = findings("--timeout", "1", status=1)
    assert found["search searxng"]["error"] == found["model scripted"]["error"] == "timeout"


@pytest.mark.parametrize(("reply", "status", "said"), [("Ready!", 0, "not in JSON"), (Response({}), 1, "empty")])
def test_doctor_judges_the_models_reply(healthy, model, reply, status, said):
    model.defaults["text"] = reply
    assert said in findings(status=status)["model scripted"]["message"]


def test_doctor_notices_a_model_with_no_name_and_a_search_with_no_hits(model, monkeypatch):
    monkeypatch.delenv("ODS_MODEL__NAME")
    found = findings(status=1)
    assert [name for name, check in found.items() if not check["ok"]] == ["search searxng", "model"]


def test_doctor_tries_nothing_with_bad_settings(web, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__NAEM", "x")
    assert "ODS_MODEL__NAME" in findings(status=2)["settings"]["message"]
    assert web.requests == []


@pytest.mark.slow
def test_every_help_starts_with_examples_and_is_summed_up_without_them():
    wanting = []
    for path, command in every_command():
        opening = run(*path, "--help").split("\n\n")[1]
        if not (opening.lstrip().startswith("Example") and all(word in opening for word in ("ods", *path))):
            wanting.append(path)
        assert not path or re.match(r"(?!Example)\w", command.short_help), path
    assert wanting == []


@pytest.mark.slow
def test_help_imports_nothing_heavy(ods, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = set(re.findall(r"(?m)\| +(\w+)", ods.finish(ods.start("--help")).stderr))
    assert "typer" in imported
    assert not imported & {"pydantic", "httpx2", "requests", "rich", "jinja2", "trafilatura", "mcp", "numpy"}


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.slow
def test_bash_completes_commands_and_flags(monkeypatch):
    monkeypatch.setenv("PATH", SCRIPTS + os.pathsep + os.environ["PATH"])
    script = """eval "$(ods --show-completion)"
    tab() { COMP_WORDS=(ods "$@"); COMP_CWORD=$#; _ods_completion ods; echo "${COMPREPLY[@]}"; }
    tab doc; tab ask --max-c"""
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["doctor", "--max-cost"], done.stderr


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_other_shells_get_a_script_and_their_answers(shell):
    assert f"complete_{shell}" in run(env={"_ODS_COMPLETE": f"source_{shell}"})
    typed = {"_TYPER_COMPLETE_ARGS": "ods doc", "_TYPER_COMPLETE_WORD_TO_COMPLETE": "doc"}
    answer = run(env=typed | {"_ODS_COMPLETE": f"complete_{shell}", "_TYPER_COMPLETE_FISH_ACTION": "get-args"})
    assert "doctor" in answer
    assert "Example" not in answer
