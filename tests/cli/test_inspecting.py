"""`ods runs list`, `show`, `prune`, `export` and `view`."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION
from typer.testing import CliRunner

from ods_agent import OdsError, ask
from ods_agent.cli import app
from ods_agent.runs.folder import RunFolder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links, scripts or a pseudo-terminal")
OLD = ["20200103-090000-cccc", "20200102-090000-bbbb", "20200101-090000-aaaa"]


def runs(*arguments):
    """The command in this process, which is much quicker."""
    done = CliRunner().invoke(app, ["runs", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def names_in(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture
def old_runs(tmp_path):
    """Three old runs and one from today."""
    new = Path(ask("hello").run_dir)
    for name in OLD:
        shutil.copytree(new, new.with_name(name))
    return new


@pytest.mark.slow
def test_a_killed_run_is_interrupted_and_shows_the_step_that_never_finished(ods, web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "600")
    waiting, page = threading.Event(), web.routes["/lighthouse"]
    web.route("/lighthouse", lambda request: waiting.set() or web.hang(request))
    process = ods.start("ask", QUESTION)
    assert waiting.wait(60)
    assert json.loads(runs("list", "--json"))[0]["status"] == "running"
    assert json.loads(runs("prune", "--keep", 0, "--yes", "--json"))["selected"] == []
    process.kill()
    process.wait()

    assert "interrupted" in runs("list")
    assert "/lighthouse -> started, never finished" in runs("show")
    assert "Never finished" in runs("export", "--format", "html")
    with pytest.raises(OdsError, match="ods runs resume"):
        runs("export")

    web.routes["/lighthouse"] = page
    ods("runs", "resume")
    steps = json.loads(runs("show", "--json"))["steps"]
    assert [step["outcome"] for step in steps if step["subject"].endswith("/lighthouse")] == ["unfinished", "done"]


def test_the_timeline_says_who_decided_what_it_took_and_what_was_dropped(web, model):
    web.route("/ferry", status=404)
    model.queue("The Larkspur lighthouse is 47 metres tall. [1] It has 900 windows. [1]", kind="text")
    ask(QUESTION, strict=True)
    lines = runs("show").splitlines()
    states = [line.split()[0] for line in lines[3:] if line[:1].isalpha()]
    assert states == ["task_parse", "search", "fetch_detail", "need_more_check", "report"]
    plan = next(line for line in lines if "plan by model -> research" in line)
    call = next(line for line in lines if "tokens in, 20 out, cost unknown" in line)
    assert call.index("model") == plan.index("plan") + 2
    assert sum("warning: Could not read" in line for line in lines) == 1
    assert any("removed: It has 900 windows." in line for line in lines)


def test_one_step_is_shown_in_full_with_its_prompt_as_written(model):
    ask(QUESTION)
    number = next(step["number"] for step in json.loads(runs("show", "--json"))["steps"] if step["kind"] == "model")
    shown = [line.strip() for line in runs("show", "--step", number).splitlines()]
    sent = model.requests[0].json["messages"]
    assert all(line.strip() in shown for line in sent[0]["content"].splitlines())
    assert json.loads(runs("show", "--step", number, "--json"))["input"]["messages"] == sent
    with pytest.raises(OdsError, match="no record of a step 999"):
        runs("show", "--step", 999)


def test_text_from_outside_stays_text_in_the_terminal(model):
    model.queue("[bold red]Tall[/] \x1b]0;title\x07\x1b[2J it is. [1]", kind="text")
    ask(QUESTION)
    [step] = [s for s in json.loads(runs("show", "--json"))["steps"] if s["kind"] == "model" and "Tall" in s["summary"]]
    for shown in (runs("show"), runs("show", "--step", step["number"])):
        assert "[bold red]Tall[/]" in shown
        assert "\x1b" not in shown


def test_prune_removes_only_when_told_to(old_runs):
    assert [line.split()[0] for line in runs("prune", "--older-than", "30d").splitlines()] == OLD
    assert json.loads(runs("prune", "--keep", 3, "--json")) == {"selected": OLD[2:], "removed": []}
    assert json.loads(runs("prune", "--keep", 0, "--older-than", "999999y", "--json"))["selected"] == []
    assert json.loads(runs("prune", "--older-than", "1h", "--keep", 2, "--yes", "--json"))["removed"] == OLD[1:]
    assert names_in(old_runs.parent) == {OLD[0], old_runs.name}


@posix
def test_prune_touches_only_real_runs_that_are_not_running(old_runs, tmp_path):
    folder, outside = old_runs.parent, shutil.copytree(old_runs, tmp_path / "outside")
    (folder / "20190101-090000-aaaa").symlink_to(outside)
    (folder / "20190102-090000-aaaa").mkdir()
    shutil.copytree(old_runs, folder / "kept by name")
    (folder / OLD[0] / "link").symlink_to(outside)
    before, files = names_in(folder), sorted(outside.rglob("*"))
    with RunFolder(folder / OLD[1]).locked():
        runs("prune", "--keep", 0, "--yes")
    assert before - names_in(folder) == {old_runs.name, OLD[0], OLD[2]}
    assert sorted(outside.rglob("*")) == files


@posix
@pytest.mark.parametrize(("reply", "left"), [("\n", 4), ("y\n", 1)])
def test_prune_asks_in_a_terminal(old_runs, monkeypatch, reply, left):
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "w") as keys, os.fdopen(terminal) as stdin:
        print(reply, end="", file=keys, flush=True)
        monkeypatch.setattr(sys, "stdin", stdin)
        app(["runs", "prune", "--keep", "1"], standalone_mode=False)
    assert len(names_in(old_runs.parent)) == left


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["prune", "--yes"], "--older-than 30d"),
        (["prune", "--older-than", "30", "--yes"], "such as 12h"),
        (["export", "-o", "report.odt"], "--format"),
        (["export", "-o", "missing/report.md"], "another path"),
    ],
)
def test_wrong_usage_gets_advice(old_runs, arguments, advice):
    with pytest.raises(OdsError, match=advice):
        runs(*arguments)


@pytest.mark.slow
def test_export_takes_its_format_from_the_name_or_the_flag(tmp_path):
    result = ask(QUESTION)
    for name in ("a.md", "a.json", "a.HTML"):
        runs("export", "last", "-o", name)
    runs("export", "-o", "page.txt", "--format", "html")
    assert (tmp_path / "a.md").read_text(encoding="utf-8") == result.report == runs("export")
    assert json.loads((tmp_path / "a.json").read_bytes()) == result.model_dump(mode="json")
    assert (tmp_path / "a.HTML").read_bytes() == (tmp_path / "page.txt").read_bytes()
    assert (tmp_path / "a.HTML").read_text(encoding="utf-8").startswith("<!doctype html>")


@pytest.mark.slow
def test_a_saved_report_opens_whatever_became_of_the_rest():
    result = ask(QUESTION)
    folder = Path(result.run_dir)

    def opens():
        return runs("export") == result.report and ANSWER in runs("export", "--format", "html")

    for path in [*folder.glob("steps/*-fetch_page.json"), *folder.glob("pages/*")]:
        path.write_text("{")
    assert opens()
    assert "its record is missing or damaged" in runs("show")
    (folder / "run.json").write_text('{"format_version": 99}')
    assert opens()
    for path in [*folder.glob("*.json"), folder / "events.jsonl"]:
        path.unlink()
    assert opens()


@posix
@pytest.mark.parametrize(("name", "started"), [("window", True), ("lynx", False)])
def test_view_starts_a_browser_but_no_text_browser_without_a_terminal(ods, tmp_path, monkeypatch, name, started):
    (tmp_path / name).write_text('#!/bin/sh\necho "$1" > opened\n')
    (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("BROWSER", str(tmp_path / name))
    ask(QUESTION)
    page = Path(ods("runs", "view").stdout.strip())
    assert ANSWER in page.read_text(encoding="utf-8")
    assert [path.read_text().strip() for path in tmp_path.glob("opened")] == [page.as_uri()] * started
