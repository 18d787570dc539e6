"""ods chat, and what a terminal shows of a run."""

import json
import os
import re
import select
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION

from ods_agent import ask

ODS = [sys.executable, "-m", "ods_agent"]
THREAD = [
    (QUESTION, ANSWER),
    ("When was its lamp first lit?", "1871"),
    ("What did it burn?", "whale oil"),
    ("thanks", "I am ods"),
    ("Since when has a motor turned the lens?", "1932"),
    ("When may visitors climb the stairs?", "April"),
    ("What does it guard?", "northern entrance"),
    ("and what did the shoals wreck?", "a ship every winter"),
    ("Is the tower granite?", "granite"),
    ("How tall is it again?", ANSWER),
    ("When are quince trees best pruned?", "late winter"),
    ("Where do they bear fruit?", "tips"),
    ("青岚大桥全长多少米？", "1860"),
    ("它是哪一年建成通车的？", "2009"),
    ("桥面有几条车道？", "六条"),
]


def chat(lines, *flags):
    text = "\ufeff" + "\r\n".join(lines)
    return subprocess.run([*ODS, "chat", *flags], input=text, capture_output=True, encoding="utf-8", timeout=120)


@pytest.mark.slow
def test_a_thread_keeps_its_subject_until_it_changes_and_reads_nothing_twice(web):
    done = chat([question for question, _ in THREAD], "--json", "--quiet")
    results = list(map(json.loads, done.stdout.splitlines()))
    assert (done.returncode, done.stderr) == (0, "")
    assert [(q, fact) for (q, fact), result in zip(THREAD, results, strict=True) if fact not in result["answer"]] == []
    titles = [result["report"].partition("\n")[0] for result in results]
    assert ["Larkspur lighthouse" in title for title in titles] == [True] * 3 + [False] + [True] * 6 + [False] * 5
    assert ("quince" in titles[11], "青岚大桥" in titles[14]) == (True, True)
    assert set(Counter(web.fetched).values()) == set(Counter(web.queries).values()) == {1}


def test_that_means_what_the_last_answer_was_about():
    Path("wren.md").write_text("# Wren\n\n## Backups\n\nWren makes backups at noon.\n\n## Logs\n\nLogs are turned off.")
    ask("When does Wren make backups?", source="wren.md")
    assert ask("can I turn that off?", after="last").report.startswith("# Can I turn that off (Wren backups)?")


def test_a_model_is_shown_the_whole_thread(model):
    model.defaults["QuestionReply"] = {"question": "When was the lamp of the Larkspur lighthouse lit?"}
    ask(QUESTION)
    for _ in range(2):
        ask("When was the lamp lit?", after="last")
    assert re.findall("Earlier question: (.+)", model.prompts("QuestionReply")[1])[0] == QUESTION


@pytest.mark.slow
def test_commands_work_on_a_thread_that_is_picked_up(web):
    ask(QUESTION)
    lines = ["/sources", "/open 1", "/open 9", "/save my report.html", "/sorces", "/deep", "/new", "/sources", "???"]
    done = chat(lines, "--after", "last")
    assert f"[1] Larkspur lighthouse, {web.url}/lighthouse" in done.stdout
    assert "burned whale oil" in done.stdout.partition("# How tall")[0]
    assert "## Overview" in done.stdout
    assert ANSWER in Path("my report.html").read_text(encoding="utf-8")
    for said in ("number of a citation: 1", "Did you mean /sources?", "no answer yet", "The question is empty"):
        assert said in done.stderr
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_in_a_terminal_ctrl_c_stops_the_turn_and_keeps_the_thread(web, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    screen, terminal = os.openpty()
    process = subprocess.Popen([*ODS, "chat"], stdin=terminal, stdout=terminal, stderr=terminal)

    shown = bytearray()

    def until(wanted):
        """What was shown up to there. The rest of the last read is kept for the next call."""
        deadline = time.monotonic() + 30
        while wanted.encode() not in shown:
            assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown.extend(os.read(screen, 65_536))
        before, found, shown[:] = shown.partition(wanted.encode())
        return (before + found).decode(errors="replace")

    try:
        until("ods>")
        os.write(screen, f"{QUESTION}\r".encode())
        first = until("Look closer")
        assert re.search(rf"\x1b\]8;[^;]*;{web.url}/lighthouse\x1b\\(\x1b\[[\d;]*m)*\[1\]", first)
        assert ("1 of 2 sources cited" in first, "fetch_detail" in first) == (True, False)
        web.route("/search", web.hang)
        os.write(screen, b"Who sells tickets for the Gannet ferry?\r")
        until("Searching")
        process.send_signal(2)
        until("To go on")
        os.write(screen, b"When was its lamp first lit?\r")
        assert "1871" in until("1871")
        until("Look closer")
        os.write(screen, b"/quit\r")
        until("/quit")
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(screen), os.close(terminal)
    assert QUESTION in Path("home/chat-history").read_text()
