"""The runs that release 0.1 left on disk. Never make these fixtures again: they stand for what users have stored."""

import json
import shutil
from pathlib import Path

import pytest
from pages import ANSWER

from ods_agent import Agent, ask

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"
OLD_WEB = "http://127.0.0.1:40773"


@pytest.fixture
def stored(tmp_path):
    """Copies a run to where `last` finds it."""

    def copy(name):
        run_id = json.loads((RELEASE / name / "run.json").read_bytes())["run_id"]
        return shutil.copytree(RELEASE / name, tmp_path / "runs" / run_id)

    return copy


@pytest.mark.parametrize("name", ["run-no-model", "run-model", "run-files"])
def test_a_finished_run_replays_as_recorded_and_opens_in_every_view(ods, stored, name):
    saved = (stored(name) / "report.md").read_text(encoding="utf-8")
    replayed = ods("runs", "replay", "last")
    assert replayed.stdout == saved
    assert "recorded report" in replayed.stderr
    assert "write_report" in ods("runs", "show", "last").stdout
    assert Agent().resume().claims[0].quote.split()[-1] in ods("runs", "export", "last", "--format", "html").stdout


@pytest.mark.parametrize("name", ["run-killed-reading", "run-killed-writing"])
def test_a_killed_run_resumes_with_its_plan_searches_and_pages(stored, web, model, name):
    stored(name)
    result = Agent().resume()
    assert ANSWER in result.answer
    assert result.sources[0].url == f"{OLD_WEB}/lighthouse"
    assert (web.requests, result.warnings) == ([], [])
    assert "PlanReply" not in model.kinds


def test_a_follow_up_uses_the_stored_pages(stored, web):
    stored("run-no-model")
    result = ask("When was its lamp first lit?", after="last")
    assert "1871" in result.answer
    assert result.sources[0].url == f"{OLD_WEB}/lighthouse"
    assert "/lighthouse" not in web.fetched


def test_a_change_of_logic_does_not_pay_again_for_the_same_prompt(ods, model, tmp_path):
    result = ask("How tall is the Larkspur lighthouse?")
    info = Path(result.run_dir, "run.json")
    info.write_text(json.dumps(json.loads(info.read_bytes()) | {"status": "running", "logic_version": "other"}))
    calls = len(model.requests)
    assert Agent().resume().report == result.report
    assert len(model.requests) == calls
