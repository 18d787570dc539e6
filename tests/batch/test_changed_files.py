"""A rerun answers from the files as they are now, and pays nothing for those that are the same."""

import json
from pathlib import Path

import pytest

from ods_agent import Agent
from ods_agent.batch.local import ThreadRunner
from ods_agent.batch.loop import open_batch
from ods_agent.batch.table import read_rows
from ods_agent.core.config import load_settings

KILN, FERRY = "The kiln is fired at 1200 degrees.\n", "Our ferry leaves from pier nine each morning.\n"


@pytest.fixture(autouse=True)
def notes():
    Path("notes").mkdir()
    Path("notes/kiln.md").write_text(KILN)
    Path("notes/ferry.md").write_text(FERRY)
    Path("in.txt").write_text("At how many degrees is the kiln fired?\nFrom which pier does our ferry leave?\n")


def run(*sources):
    settings, source = load_settings(source=list(sources)), Path("in.txt")
    with open_batch(source, read_rows(source), Path("out.jsonl"), settings=settings) as batch:
        summary = batch.run(ThreadRunner(Agent(source=list(sources)), settings), 1)
    return summary.ran, " ".join(json.loads(line)["answer"] for line in Path("out.jsonl").read_bytes().splitlines())


def test_only_a_row_whose_file_was_edited_or_deleted_is_done_again():
    run("notes")
    Path("notes/ferry.md").write_text(FERRY)
    assert run("notes")[0] == 0
    Path("notes/kiln.md").write_text(KILN.replace("1200", "1300"))
    ran, answers = run("notes")
    assert (ran, "1300" in answers, "pier nine" in answers) == (1, True, True)
    Path("notes/ferry.md").unlink()
    ran, answers = run("notes")
    assert (ran, "1300" in answers, "pier nine" in answers) == (1, True, False)


@pytest.mark.slow
def test_a_row_is_done_again_once_its_named_source_can_be_read(monkeypatch):
    Path("notes/kiln.md").write_text(KILN + "\n" * 200_000)
    monkeypatch.setenv("ODS_FETCH__MAX_BYTES", "100000")
    named = "notes/kiln.md", "notes/ferry.md"
    assert "1200" not in run(*named)[1]
    assert run(*named)[0] == 0
    monkeypatch.delenv("ODS_FETCH__MAX_BYTES")
    assert "1200" in run(*named)[1]


def test_a_ledger_in_a_source_folder_counts_as_written_by_ods(ods):
    ods("batch", "in.txt", "-o", "notes/out.csv", "--source", "notes")
    assert "2 written by ods" in ods("ask", "How is the kiln fired?", "--source", "notes").stdout
