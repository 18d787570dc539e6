"""Files are read in worker processes. These tests use a format plug-in that does what its file says."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import ods_agent
from ods_agent.sources.formats import markdown

QUESTION = "When was the Skerry lighthouse first lit?"
FACT = "The Skerry lighthouse was first lit in 1871."
READER = """
import os, re, time
from pathlib import Path
from ods_agent.core.processes import sign_of_life

def read(body):
    with open("read.log", "a") as log:
        print(os.getpid(), body.decode().split()[0], file=log)
    print("A word from the reader.")
    body = body.removeprefix(b"%PDF-1.7 ")
    if body == b"crash":
        os.abort()
    if body == b"hang" and not Path("mended").exists():
        re.match("(a+)+b", "a" * 99)  # which lets no other thread run
    for _ in range(6 if body == b"slow" else 0):
        time.sleep(0.25)
        sign_of_life()
    return body.decode()
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends signals")

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def plugin(isolation, install):
    install("odd", READER, "ods_agent.formats", "odd = odd:read")
    write(fact=FACT)


def write(**texts):
    Path("d").mkdir(exist_ok=True)
    for name, text in texts.items():
        Path("d", f"{name}.odd").write_text(text)


def log():
    """Each reading so far: the process, and the file's first word."""
    lines = Path("read.log").read_text().splitlines() if Path("read.log").exists() else []
    return [(int(line.split()[0]), line.split()[1]) for line in lines]


def times_read(word):
    return [first for _, first in log()].count(word)


def assert_no_worker_is_left():
    for pid, _ in log() if os.name == "posix" else ():
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_pdf_on_the_web_that_hangs_or_crashes_costs_only_itself(ods, web, install, monkeypatch):
    install("odd", READER, "ods_agent.formats", "pdf = odd:read")
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "6")
    urls = [web.route(f"/{at}.pdf", f"%PDF-1.7 {text}".encode()) for at, text in enumerate(["crash", "hang", FACT])]
    result = ods.finish(ods.start("ask", QUESTION, *(f"--source={url}" for url in urls), "--json")).json
    assert result["answer"] == FACT
    crashed, hung = result["warnings"]
    assert ("Its reader crashed" in crashed, "took too long" in hung) == (True, True)
    assert_no_worker_is_left()


def test_a_hang_or_a_crash_costs_only_its_file(ods, monkeypatch):
    write(hangs="hang", crashes="crash", slow="slow")
    monkeypatch.setenv("ODS_FETCH__READER_SECONDS", "1")
    result = ods.finish(ods.start("ask", QUESTION, "--source", "d", "--json")).json
    assert result["answer"] == FACT
    assert [warning.partition(". ")[0] for warning in result["warnings"]] == [
        "Skipped d/crashes.odd: Its reader crashed",
        "Skipped d/hangs.odd: Its reader hung for 1 s",
    ]
    assert "2 unreadable" in result["report"]
    assert_no_worker_is_left()

    # A hang is too costly to repeat, until the user allows more time.
    Path("d/crashes.odd").unlink()
    Path("mended").touch()
    assert "hung" in ods_agent.ask(QUESTION, source="d").warnings[0]
    monkeypatch.setenv("ODS_FETCH__READER_SECONDS", "30")
    assert (ods_agent.ask(QUESTION, source="d").warnings, times_read("hang"), times_read("The")) == ([], 2, 1)


def test_a_lone_file_that_crashes_its_reader_is_only_unreadable():
    write(crashes="crash")
    reply = ods_agent.Agent(source="d/crashes.odd").run_skill("read_file", {"path": "d/crashes.odd"})
    assert (reply.error, reply.message.partition(".")[0]) == ("unreadable", "Its reader crashed")


def test_a_lone_pdf_that_hangs_ends_the_command_cleanly(ods, monkeypatch):
    def stream(content, number):
        drawn = f"/Resources << /XObject << /X {number + 1} 0 R >> >>"
        return f"<< /Subtype /Form /BBox [0 0 9 9] {drawn} /Length {len(content)} >>\nstream\n{content}\nendstream"

    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /XObject << /X 5 0 R >> >> >>",
        *(stream("/X Do " * 8, number) for number in range(4, 11)),  # each draws the next eight times
        stream("q Q " * 2000, 11),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    Path("hangs.pdf").write_text(f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF")
    monkeypatch.setenv("ODS_FETCH__READER_SECONDS", "1")
    assert "Its reader hung" in ods.finish(ods.start("ask", QUESTION, "--source", "hangs.pdf"), status=3).stdout


def test_a_hang_costs_only_its_file_in_a_folder_too_small_for_workers(monkeypatch):
    Path("d/fact.odd").rename("d/fact.txt")
    Path("d/hangs.md").write_text("hang")
    released = threading.Event()
    monkeypatch.setattr(markdown, "read_markdown", lambda *_: released.wait())
    monkeypatch.setenv("ODS_FETCH__READER_SECONDS", "1")
    result = ods_agent.ask(QUESTION, source="d")
    released.set()
    assert result.answer == FACT
    assert result.warnings[0].startswith("Skipped d/hangs.md: Its reader hung")


def test_a_time_limit_keeps_the_work_and_ends_the_workers(monkeypatch):
    ods_agent.ask(QUESTION, source="d")
    write(**{f"slow{number}": "slow" for number in range(4 * os.cpu_count() + 4)})
    assert "files not yet indexed" in ods_agent.ask(QUESTION, source="d", max_seconds=2).warnings[0]
    assert times_read("The") == 1


@posix_only
def test_ctrl_c_keeps_the_work_and_leaves_no_worker(ods):
    write(hangs="hang")
    process = ods.start("ask", QUESTION, "--source", "d")
    next(line for line in process.stderr if "1 of 2 files indexed" in line)
    while not times_read("hang"):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    ods.finish(process, status=130)
    assert_no_worker_is_left()
    Path("mended").touch()
    assert (ods_agent.ask(QUESTION, source="d").answer, times_read("The")) == (FACT, 1)


def test_a_program_needs_no_main_guard_and_its_folder_is_not_searched_for_modules():
    Path("pickle.py").write_text("raise SystemExit")
    Path("bin").mkdir()
    Path("bin/program.py").write_text(
        f"import json, os, ods_agent\nprint(json.dumps([os.getpid(), ods_agent.ask({QUESTION!r}, source='d').answer]))"
    )
    pid, answer = json.loads(subprocess.run([sys.executable, "bin/program.py"], capture_output=True).stdout)
    assert (answer, len(log()), log()[0][0] == pid) == (FACT, 1, False)
    assert_no_worker_is_left()


def test_files_are_read_even_where_no_worker_can_start(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert (ods_agent.ask(QUESTION, source="d").answer, log()) == (FACT, [(os.getpid(), "The")])
