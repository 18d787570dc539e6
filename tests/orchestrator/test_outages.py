"""An outage is no answer, limits hold, and nothing is lost."""

import csv
import json
import os
import sqlite3
import sys
import threading
import time
from pathlib import Path

import pytest
from pages import ANSWER, PAGES, QUESTION
from servers import Response, refusal

from ods_agent import Agent, ask
from ods_agent.sources.formats import read_page

THROTTLED = Response(status=429, headers={"Retry-After": 0})


@pytest.mark.parametrize("party", ["pages", "model"])
@pytest.mark.slow
def test_a_batch_redoes_the_rows_that_an_outage_degraded(ods, web, model, tmp_path, party):
    (tmp_path / "questions.txt").write_text(QUESTION)
    server = web if party == "pages" else model
    healthy = dict(server.routes)
    server.routes |= dict.fromkeys([*PAGES, "/v1/chat/completions"], THROTTLED)
    command = ["batch", "questions.txt", "-o", "answers.csv", "--json"]
    summary = ods(*command, status=1).json
    assert (summary["degraded"], summary["finished"]) == (1, 0)
    server.routes = healthy
    summary = ods(*command).json
    assert (summary["ran"], summary["degraded"], summary["finished"]) == (1, 0, 1)
    [row] = csv.DictReader((tmp_path / "answers.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (ANSWER in row["answer"], row["error"]) == (True, "")


def test_one_failing_page_among_many_is_no_outage(web):
    web.rank = lambda query: ["/lighthouse", "/ferry", "/orchard"]
    web.routes["/orchard"] = THROTTLED
    assert not ask(QUESTION).degraded


@pytest.mark.parametrize("with_model", [False, True])
def test_snippets_that_echo_the_question_are_no_answer(web, request, with_model):
    if with_model:
        request.getfixturevalue("model")
    web.page("/echo", "Larkspur", "Find out how tall the Larkspur lighthouse is.")
    web.route("/echo", status=403)
    web.rank = lambda query: ["/echo"]
    result = ask(QUESTION)
    assert result.status == "partial"
    assert "could not be read" in result.report


@pytest.mark.slow
def test_a_slow_plan_gets_only_a_share_of_the_time(model):
    model.defaults["PlanReply"] = model.hang
    result = ask(QUESTION, max_seconds=6)
    assert (result.status, ANSWER in result.answer) == ("answered", True)
    assert "The model scripted did not answer" in result.warnings[0]


def test_reading_a_file_ends_at_the_limit(tmp_path, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("ods_agent.sources.local.index.FileIndex.read", lambda *_: released.wait(60))
    (tmp_path / "large.txt").write_text("The Larkspur lighthouse is tall. " * 20_000)
    result = ask(QUESTION, source="large.txt", max_seconds=0.5)
    released.set()
    assert (result.stop_reason, "Time ran out" in result.report) == ("max_seconds", True)


@pytest.mark.slow
def test_a_run_keeps_only_what_it_needs_of_a_large_file(tmp_path):
    lines = [f"第{n}号仓库存放着普通的货物，每周清点一次。\n\n" for n in range(40_000)]
    lines[31_000] = "# 桥梁\n\n青岚大桥全长1860米。\n\n"
    (tmp_path / "large.txt").write_text("".join(lines), encoding="utf-8")
    result = ask("青岚大桥全长多少米？", source="large.txt")
    assert (result.claims[0].text, result.claims[0].place) == ("青岚大桥全长1860米。", "line 62003")
    assert "篇幅很大" in result.report
    stored = sum(path.stat().st_size for path in Path(result.run_dir, "pages").iterdir())
    assert stored < (tmp_path / "large.txt").stat().st_size / 3
    assert Agent().replay().report == result.report


def test_the_slowest_page_does_not_hold_up_a_round_and_the_replay_agrees(web, monkeypatch):
    monkeypatch.setattr("ods_agent.orchestrator.reading._PATIENCE_SECONDS", 0.3)
    web.rank = lambda query: ["/slow", "/lighthouse", "/ferry", "/orchard"]
    web.route("/slow", web.hang)
    result = ask(QUESTION)
    assert result.status == "answered"
    assert result.warnings == [f"Went on without {web.url}/slow, which was much slower than the other pages."]
    assert Agent().replay().report == result.report


def test_a_page_that_has_arrived_is_waited_for_however_long_it_takes_to_read(web, monkeypatch):
    def slowly(url, *others, **options):
        time.sleep(0.8 if url.endswith("/lighthouse") else 0)
        return read_page(url, *others, **options)

    monkeypatch.setattr("ods_agent.orchestrator.reading._PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr("ods_agent.sources.web.onward.read_page", slowly)
    web.rank = lambda query: ["/lighthouse", "/ferry", "/orchard", "/tea"]
    result = ask(QUESTION)
    assert (ANSWER in result.answer, result.warnings) == (True, [])


def test_a_search_that_stopped_the_run_is_tried_again_on_resume(web, model):
    searching = web.routes["/search"]
    web.route("/search", status=401)
    assert ask(QUESTION).status == "failed"
    web.routes["/search"] = searching
    assert ANSWER in Agent().resume().answer


@pytest.mark.slow
def test_a_command_exits_although_a_librarys_thread_still_waits(ods, tmp_path):
    (tmp_path / "mine").mkdir()
    stray = "import threading, time\nthreading.Thread(target=time.sleep, args=[600], daemon=False).start()\n"
    (tmp_path / "mine" / "stray.py").write_text(stray)
    assert ANSWER in ods.finish(ods.start("ask", QUESTION, "--skills-dir", "mine"), timeout=30).stdout


def test_html_that_is_nested_too_deeply_is_refused_with_the_reason(web):
    url = web.route("/deep", f"<html><body><p>An opening.</p>{'<div>' * 5000}<p>The tower is 47 metres tall.</p>")
    reply = Agent().run_skill("fetch_page", {"url": url})
    assert not reply.success and "nested too deeply" in reply.message


def test_a_full_disk_leaves_the_old_output(tmp_path, monkeypatch):
    from ods_agent import OdsError
    from ods_agent.cli.saving import Target
    from ods_agent.runs.folder import RunFolder

    def full(*_):
        raise OSError(28, "No space left on device")

    target, run = Target.checked(tmp_path / "report.md", None), RunFolder(Path("runs/1"))
    target.write("Old.", run)
    with monkeypatch.context() as patch, pytest.raises(OdsError, match=r"No space left.* is in .*1.report\.md"):
        patch.setattr("os.write", full)
        target.write("New.", run)
    assert [path.read_text() for path in tmp_path.iterdir() if path.is_file()] == ["Old."]


def test_a_run_is_remembered_before_it_counts_as_finished(ods, monkeypatch):
    monkeypatch.setattr("ods_agent.runs.folder.RunFolder.save_report", lambda *_: sys.exit("killed"))
    with pytest.raises(SystemExit):
        ask(QUESTION)
    assert [entry["question"] for entry in ods("memory", "list", "--json").json] == [QUESTION]


def test_a_damaged_memory_can_be_forgotten(ods, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "memory.sqlite").write_bytes(b"Not a database. " * 500)
    ods("memory", "forget", "--all")
    assert ask(QUESTION).warnings == []


def test_memory_needs_no_recent_sqlite(monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    ask(QUESTION)
    assert any("INTO runs" in statement for statement in statements)
    assert not [statement for statement in statements if "RETURNING" in statement or "ON CONFLICT" in statement]


def test_a_callback_that_raises_costs_a_warning():
    result = ask(QUESTION, on_event=lambda event: 1 / 0)
    assert (result.status, len(result.warnings)) == ("answered", 1)
    assert "ZeroDivisionError" in result.warnings[0]


def test_json_is_safe_in_a_terminal(capsys):
    from ods_agent.cli.output import print_json

    print_json({"text": "a\x9b2J\u202e桥"})
    printed = capsys.readouterr().out
    assert printed.replace("\n", "").isprintable()
    assert json.loads(printed) == {"text": "a\x9b2J\u202e桥"}


@pytest.mark.slow
def test_an_mcp_call_is_limited_in_size_and_stops_when_cancelled(model, tmp_path):
    mcp, anyio = pytest.importorskip("mcp"), pytest.importorskip("anyio")
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "ods_agent", "mcp"], env=dict(os.environ))
    planning, cancelled = threading.Event(), threading.Event()
    model.defaults["JudgeReply"] = refusal(400)

    def newest():
        return json.loads(max(tmp_path.glob("runs/*/run.json")).read_bytes())

    def plan(request):
        planning.set()
        cancelled.wait(30)
        return {"lane": "research", "queries": [QUESTION]}

    async def host():
        async with mcp.Client(server) as client:
            async with anyio.create_task_group() as calls:
                model.queue(plan, kind="PlanReply")
                calls.start_soon(client.call_tool, "research", {"question": QUESTION})
                await anyio.to_thread.run_sync(planning.wait)
                calls.cancel_scope.cancel()
            await client.list_tools()  # the server has heard of the cancellation by now
            cancelled.set()
            with anyio.fail_after(30):
                while newest()["status"] == "running":
                    await anyio.sleep(0.05)
            assert (newest()["status"], model.kinds) == ("interrupted", ["PlanReply"])
            assert ANSWER in Agent().resume().answer

            words = (a + b + c for a in "bcdfgh" for b in "aeiou" for c in "kl")
            model.queue("\n".join(f"- The lighthouse has a {word} {'lamp ' * 90}. [1]" for word in words), kind="text")
            found = await client.call_tool("research", {"question": QUESTION})
            assert len(json.dumps(found.structured_content)) < 32_000
            assert newest()["run_id"] in found.content[0].text

    anyio.run(host)
