"""Resume and replay."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION, QUESTION_ZH
from servers import refusal

from ods_agent import Agent, OdsError, ask
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.history import find_run

FIXTURE = Path(__file__).parents[1] / "fixtures" / "run-v1"
MORE = {"sufficient": False, "gaps": ["the quince season"], "queries": ["pruning quince trees"]}

# Forks a run for each number, which dies by SIGKILL as that step finishes. A whole run comes first, so that no fork
# has to import or compile anything.
KILLER = """
import os, signal, sys
from ods_agent import Agent
Agent().ask(sys.argv[1])
print("ready", flush=True)
for line in sys.stdin:
    if not os.fork():
        left = [int(line)]
        def listen(event):
            left[0] -= event["event"] == "step_finished"
            if not left[0]:
                os.kill(os.getpid(), signal.SIGKILL)
        Agent().ask(sys.argv[1], on_event=listen)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""


@pytest.fixture
def two_rounds(model, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__CACHE_HOURS", "0")
    model.defaults["AssessmentReply"] = MORE


def effects(steps):
    names = {"search": "search", "fetch_page": "page"}
    return Counter(
        "model" if s.kind == "model" else names[s.name] for s in steps if s.kind == "model" or s.name in names
    )


def requests_made(web, model):
    made = Counter(search=len(web.queries), page=len(web.fetched), model=len(model.requests))
    web.requests.clear(), model.requests.clear()
    return made


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
@pytest.mark.slow
def test_a_run_killed_at_any_step_resumes_and_repeats_nothing(web, model, two_rounds, tmp_path):
    events = []
    whole = ask(QUESTION, on_event=events.append)
    finished = [(event["kind"], event["name"]) for event in events if event["event"] == "step_finished"]
    last_of_each_kind = {kind: count for count, kind in enumerate(finished, 1)}
    steps = find_run(tmp_path / "runs", "last").steps()
    assert (whole.rounds, requests_made(web, model)) == (2, effects(steps))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER, QUESTION], **pipes) as killer:
        assert killer.stdout.readline() == "ready\n"
        requests_made(web, model)
        for count in last_of_each_kind.values():
            print(count, file=killer.stdin, flush=True)
            assert int(killer.stdout.readline()) == signal.SIGKILL
            folder = find_run(tmp_path / "runs", "last")
            done = effects(folder.steps())
            assert (folder.info().status, folder.is_running()) == ("running", False)
            before = requests_made(web, model)
            resumed = Agent().resume()
            assert (resumed.report, resumed.usage.model_calls) == (whole.report, whole.usage.model_calls)
            after = requests_made(web, model)
            assert after["model"] + done["model"] == effects(steps)["model"]
            assert after["search"] + done["search"] == effects(steps)["search"]
            # A request that the killed process had on its way may be logged only now.
            late = effects(steps)["page"] - before["page"]
            assert 0 <= after["page"] + done["page"] - effects(steps)["page"] <= late


@pytest.mark.parametrize("failure", [refusal(401), refusal(402)])
def test_a_stopped_run_shows_how_to_resume(ods, web, model, failure):
    model.queue(failure, kind="text")
    stopped = ods("ask", QUESTION, "--json", status=1)
    assert f"ods runs resume {stopped.json['run_id']}" in stopped.stderr
    requests_made(web, model)
    resumed = ods("runs", "resume", "last", "--json").json
    assert (resumed["status"], resumed["run_id"]) == ("answered", stopped.json["run_id"])
    assert (web.requests, model.kinds) == ([], ["text", "ReviewReply"])


def test_a_mended_model_name_is_used_and_a_flag_still_holds(model, monkeypatch):
    model.queue(refusal(404, "The model does not exist"), refusal(401), kind="text")
    ask(QUESTION), ask(QUESTION, model="flagged")
    monkeypatch.setenv("ODS_MODEL__NAME", "mended")
    for run, name in zip(sorted(os.listdir("runs")), ("mended", "flagged"), strict=True):  # noqa: PTH208
        assert (Agent().resume(run).status, model.requests[-1].json["model"]) == ("answered", name)


def test_a_runs_folder_cannot_send_the_key_elsewhere(model, dead_url):
    model.queue(refusal(401), kind="text")
    info = Path(ask(QUESTION).run_dir, "run.json")
    info.write_text(info.read_text(encoding="utf-8").replace(model.url, dead_url), encoding="utf-8")
    assert Agent().resume().status == "answered"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_stops_the_run_and_loses_nothing(web, model):
    def fill_disk(event):
        if event["event"] == "state_entered" and event["state"] == "report":
            [events] = Path("runs").glob("*/events.jsonl")
            events.rename("events.kept")
            events.symlink_to("/dev/full")

    stopped = ask(QUESTION, on_event=fill_disk)
    assert (stopped.stop_reason, "No space left" in stopped.error) == ("cannot_write", True)
    Path("events.kept").replace(Path(stopped.run_dir, "events.jsonl"))
    web.requests.clear()
    assert (ANSWER in Agent().resume().answer, web.requests) == (True, [])


def test_half_written_files_do_no_harm(model):
    model.queue(refusal(401), kind="text")
    folder = Path(ask(QUESTION).run_dir)
    [search] = folder.glob("steps/*-search.json")
    search.write_bytes(search.read_bytes()[:40])
    (folder / "steps" / ".099-write.json.1234.tmp").write_text("{")
    with (folder / "events.jsonl").open("a") as events:
        events.write('{"time": "20')
    assert Agent().resume().status == "answered"
    assert all(json.loads(line) for line in (folder / "events.jsonl").read_bytes().splitlines())
    assert all(json.loads(path.read_bytes()) for path in (folder / "steps").iterdir())


@pytest.mark.slow
def test_two_processes_cannot_continue_one_run(ods, model):
    waiting, release = threading.Event(), threading.Event()
    model.queue(lambda request: (waiting.set(), release.wait(30), refusal(401))[-1], kind="text")
    process = ods.start("ask", QUESTION)
    assert waiting.wait(30)
    assert find_run(Path("runs"), "last").is_running()
    with pytest.raises(OdsError, match="another process"):
        Agent().resume()
    release.set()
    ods.finish(process, status=1)


def test_asking_whether_a_run_is_running_changes_nothing():
    seen = []
    result = ask(QUESTION, on_event=lambda event: seen.append(RunFolder(Path("runs", event["run_id"])).is_running()))
    folder = RunFolder(Path(result.run_dir))
    assert (set(seen), folder.is_running()) == ({True}, False)
    (folder.path / ".lock").unlink()
    assert (folder.is_running(), (folder.path / ".lock").exists()) == (False, False)


@pytest.mark.parametrize("question", [QUESTION, QUESTION_ZH, "Compare the Larkspur ferry and the lighthouse", "hello"])
def test_a_copied_run_replays_with_nothing_configured(web, model, two_rounds, monkeypatch, tmp_path, question):
    result = ask(question, max_seconds=60)
    copy = Path(shutil.copytree(result.run_dir, tmp_path / "elsewhere" / "copy"))
    shutil.rmtree(tmp_path / "runs")
    for name in ("ODS_MODEL__NAME", "ODS_MODEL__BASE_URL"):
        monkeypatch.delenv(name)
    requests_made(web, model)
    before = {path: path.read_bytes() for path in copy.rglob("*.*")}
    assert Agent().replay(str(copy)).report.encode() == (copy / "report.md").read_bytes()
    assert (web.requests, model.requests) == ([], [])
    assert {path: path.read_bytes() for path in copy.rglob("*.*")} == before


def test_replay_names_the_first_step_that_differs(monkeypatch):
    ask(QUESTION)
    monkeypatch.setattr("ods_agent.decision.research.evidence.Selection.fill", lambda *given, **named: None)
    with pytest.raises(OdsError, match=r"step \d+ \(decision keep_passages\) now gives another result.*report\.md"):
        Agent().replay()


def test_a_run_of_format_1_opens_whole(ods):
    """Never make this fixture again: it stands for what users have stored."""
    saved = (FIXTURE / "report.md").read_text(encoding="utf-8")
    folder = find_run(Path("runs"), str(FIXTURE))
    assert len(folder.steps()) == len(list(FIXTURE.glob("steps/*.json")))
    assert folder.outline().sentences
    assert folder.result().report == saved
    assert ods("runs", "export", FIXTURE, "--format", "md").stdout == saved
    assert ask("and the ferry?", after=str(FIXTURE)).status != "failed"


def test_a_replay_on_another_day_is_the_same(ods, monkeypatch):
    monkeypatch.setenv("TZ", "AAA+12")  # 26 hours apart, so never the same date
    report = ods("ask", "How long has the ferry crossing taken recently?").stdout
    assert Agent().route("How long has the ferry crossing taken recently?").since
    monkeypatch.setenv("TZ", "AAA-14")
    assert ods("runs", "replay", "last").stdout == report


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_call_that_was_cut_off_still_counts_against_the_limit(model, ods, stop):
    def plan(request):
        process.send_signal(stop)
        process.wait()
        return {}

    model.queue(plan, kind="PlanReply")
    process = ods.start("ask", QUESTION, "--max-tokens", "3000")
    process.communicate()
    result = Agent().resume()
    assert (model.kinds, result.stop_reason) == (["PlanReply"], "max_tokens")
    assert ANSWER in result.answer
