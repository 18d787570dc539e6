"""The run folder, and `ods runs`."""

import json
from datetime import datetime
from pathlib import Path

import pytest
from pages import PAGES, QUESTION

from ods_agent import OdsError, ask
from ods_agent.runs.history import find_run


def load(path):
    return json.loads(path.read_bytes())


def test_the_folder_holds_the_whole_run(web, model):
    result = ask(QUESTION)
    folder = Path(result.run_dir)
    info = load(folder / "run.json")
    assert (info["format_version"], info["question"], info["status"]) == (1, QUESTION, "answered")
    assert info["settings"]["model"]["name"] == "scripted"
    assert load(folder / "report.json") == result.model_dump(mode="json")
    assert (folder / "report.md").read_text(encoding="utf-8") == result.report

    steps = [load(path) for path in sorted(folder.glob("steps/[0-9][0-9][0-9]-*.json"))]
    deciders = {step["name"]: step["decided_by"] for step in steps if step["kind"] == "decision"}
    assert deciders.items() >= {"plan": "model", "choose_pages": "rule"}.items()
    sent = [step["input"]["messages"] for step in steps if step["kind"] == "model"]
    assert sent == [request.json["messages"] for request in model.requests]
    read = [step["input"]["url"] for step in steps if step["name"] == "fetch_page"]
    assert sorted(read) == sorted(web.url + path for path in web.fetched)

    saved = "".join(path.read_text(encoding="utf-8") for path in folder.glob("pages/*"))
    assert all(paragraph in saved for paragraph in PAGES["/lighthouse"][1:])

    events = [json.loads(line) for line in (folder / "events.jsonl").read_bytes().splitlines()]
    finished = [event for event in events if event["event"] == "step_finished"]
    assert sorted(event["step"] for event in finished) == [step["number"] for step in steps]
    assert all(event["output"] and datetime.fromisoformat(event["time"]) for event in finished)
    assert events[-1]["event"] == "run_finished"


def test_the_folder_is_written_as_the_run_goes(web, tmp_path):
    midway, page = {}, web.routes["/lighthouse"]

    def look(request):
        [folder] = tmp_path.glob("runs/*")
        midway.update(load(folder / "run.json"), searches=list(folder.glob("steps/*-search.json")))
        return page

    web.route("/lighthouse", look)
    ask(QUESTION)
    assert (midway["status"], midway["state"], len(midway["searches"])) == ("running", "fetch_detail", 1)


def test_runs_are_listed_newest_first_past_a_damaged_one(ods):
    old, damaged, new = ask("hello"), ask("hi"), ask("你好")
    Path(damaged.run_dir, "run.json").write_text("{")
    assert [run["run_id"] for run in ods("runs", "list", "--json").json] == [new.run_id, old.run_id]
    table = ods("runs", "list")
    assert all(part in table.stdout for part in (old.run_id, "answered", "你好"))
    assert damaged.run_id in table.stderr


def test_show_tells_which_step_went_wrong(ods, web):
    web.route("/ferry", status=404)
    shown = ods("runs", "show", ask(QUESTION).run_id).stdout
    assert QUESTION in shown
    assert any("fetch_page" in line and "404" in line for line in shown.splitlines())


def test_a_run_is_found_by_last_or_a_unique_prefix(tmp_path):
    for name in ("20260101-090000-aaaa", "20260102-090000-bbbb"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.json").touch()
    assert find_run(tmp_path, "last").id == "20260102-090000-bbbb"
    assert find_run(tmp_path, "20260101").id == "20260101-090000-aaaa"
    with pytest.raises(OdsError, match="fits 2 runs"):
        find_run(tmp_path, "2026")


def test_an_unknown_run_exits_2(ods):
    assert "ods runs list" in ods("runs", "show", "last", status=2).stderr
