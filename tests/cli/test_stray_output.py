"""What skills and plug-ins print stays out of a command's results."""

import json
import os
from pathlib import Path

import pytest
from pages import ANSWER, QUESTION

NOISE = """
import atexit, os

def noise():
    print("printed")
    os.system("echo started")

noise()
atexit.register(print, "leaving")

def read(body):
    noise()
    return body.decode()
"""


@pytest.fixture
def noisy():
    Path("mine").mkdir()
    Path("mine/noisy.py").write_text(NOISE)
    return "--skills-dir", "mine"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["ask", QUESTION], 0),
        (["route", QUESTION], 0),
        (["skill", "list"], 0),
        (["batch", "questions.txt", "-o", "answers.csv"], 0),
        (["doctor"], 1),  # the file holds no skill
    ],
)
def test_json_is_whole_whatever_a_skills_file_prints(ods, noisy, command, status):
    Path("questions.txt").write_text(QUESTION)
    done = ods(*command, "--json", *noisy, status=status)
    assert done.json
    assert {"printed", "started"} <= set(done.stderr.split())


@pytest.mark.slow
def test_a_plug_in_may_print_as_it_reads_and_a_skill_as_the_command_ends(ods, install, noisy):
    install("loud", NOISE, "ods_agent.formats", "loud = loud:read")
    Path("notes.loud").write_text("Backups are kept for 35 days.")
    done = ods.finish(ods.start("ask", "How long are backups kept?", "--source", "notes.loud", "--json", *noisy))
    assert "35 days" in done.json["answer"]
    assert [done.stderr.split().count(word) for word in ("printed", "started", "leaving")] == [3, 3, 1]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file")
def test_standard_output_can_still_be_named_as_a_file(ods, noisy):
    assert ANSWER in ods("ask", QUESTION, "-o", "/dev/stdout", *noisy).stdout
    assert json.loads(ods("runs", "export", "-o", "/dev/stdout", "--format", "json").stdout)["status"] == "answered"


def test_completion_offers_nothing_that_a_skill_prints(ods, monkeypatch):
    Path("mine").mkdir()
    Path("mine/noisy.py").write_text("print('printed')")
    monkeypatch.setenv("_ODS_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "ods skill run --skills-dir mine fetch")
    monkeypatch.setenv("COMP_CWORD", "5")
    assert ods().stdout.split() == ["fetch_page"]
