"""The memory, the history of runs, the index of files and the batches that commit df7cdba left on disk.

Never make these fixtures again: they stand for what users have stored. Open only copies, since SQLite writes.
"""

import csv
import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from pages import ANSWER_ZH, QUESTION_ZH

from ods_agent import ask
from ods_agent.runs.store import RunStore

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-df7cdba"
OLD_WEB, OLD_PROJECT = "http://127.0.0.1:58017", "/home/user/project"
IDS = {run.name: json.loads((run / "run.json").read_bytes())["run_id"] for run in RELEASE.glob("run-*")}
REMEMBERED = {run_id for name, run_id in IDS.items() if "killed" not in name and name != "run-forgotten"}
FIELDS = ["--field", "height=How tall is the {name}?", "--field", "lit=When was the lamp of the {name} first lit?"]


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(RELEASE / "home", tmp_path / "home", dirs_exist_ok=True)


@pytest.fixture
def elsewhere(home, tmp_path):
    """The runs, in another project's folder that only the history knows."""
    for name, run_id in IDS.items():
        shutil.copytree(RELEASE / name, tmp_path / "project" / "runs" / run_id)
    move(home / "history.sqlite", "folders", tmp_path / "project")


def move(database, table, project):
    """Make the paths in a table say that the project was made in this folder."""
    with closing(sqlite3.connect(database)) as db, db:
        for (path,) in db.execute(f"SELECT path FROM {table}").fetchall():
            moved = project.resolve() / os.fsdecode(path).removeprefix(f"{OLD_PROJECT}/")
            db.execute(f"UPDATE {table} SET path = ? WHERE path = ?", [os.fsencode(moved), path])


def run_ids(finished):
    return {entry["run_id"] for entry in finished.json}


def answers():
    with Path("answers.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_memory_lists_and_finds_its_runs_with_their_facts(ods, home):
    facts = {entry["run_id"]: entry["facts"] for entry in ods("memory", "list", "--json").json}
    assert facts.keys() == REMEMBERED
    assert [(fact["text"], fact["url"]) for fact in facts[IDS["run-chat-2"]]] == [
        ("Whale oil fed the lamp when it was first lit, back in 1871.", f"{OLD_WEB}/lighthouse")
    ]
    assert {fact["url"] for fact in facts[IDS["run-files"]]} == {f"{OLD_PROJECT}/notes/zorp.md"}
    assert run_ids(ods("memory", "search", "大桥", "--json")) == {IDS["run-no-model"]}


def test_the_memory_answers_with_recall(web, home):
    web.rank = lambda query: []
    result = ask(QUESTION_ZH, recall=True)
    assert ANSWER_ZH in result.answer
    assert [source.url for source in result.sources if source.cited] == [f"{OLD_WEB}/bridge"]


def test_the_memory_takes_new_runs_and_forgets_old_ones(ods, home):
    new = ask("When are quince trees best pruned?")
    assert ods("memory", "forget", "zorp", "--json").json == {"forgotten": [IDS["run-files"]]}
    assert run_ids(ods("memory", "list", "--json")) == REMEMBERED - {IDS["run-files"]} | {new.run_id}


def test_the_history_finds_finished_and_killed_runs_of_another_folder(ods, elsewhere):
    found = ods("runs", "search", "zorp", "--json")
    statuses = {IDS["run-files"]: "answered", IDS["run-killed-files"]: "interrupted"}
    assert ({run["run_id"]: run["status"] for run in found.json}, found.stderr) == (statuses, "")
    assert run_ids(ods("runs", "search", "whale", "--json")) == {IDS["run-deep"], IDS["run-chat-2"]}
    assert "fetch_page" in ods("runs", "show", IDS["run-killed-judging"], "--json").stdout


def test_a_forgotten_run_stays_forgotten_and_still_opens_by_its_id(ods, elsewhere):
    assert ods("runs", "search", "云栖绿茶", "--json").json == []
    assert "80度" in ods("runs", "replay", IDS["run-forgotten"]).stdout


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.glob("*.sqlite*")).lower()


def test_several_processes_take_in_both_files_at_once(ods, home, elsewhere):
    with closing(sqlite3.connect(home / "memory.sqlite")) as db:
        entries = [json.loads(entry) for (entry,) in db.execute("SELECT entry FROM runs ORDER BY run_id DESC")]
    commands = [["memory", "list"], ["runs", "search", "whale"]] * 3
    with ThreadPoolExecutor(len(commands)) as pool:
        finished = list(pool.map(lambda command: ods(*command, "--json"), commands))
    assert [done.json for done in finished[::2]] == [entries] * 3
    assert [run_ids(done) for done in finished[1::2]] == [{IDS["run-deep"], IDS["run-chat-2"]}] * 3
    assert ({done.stderr for done in finished}, [path.name for path in home.glob("*.sqlite*")]) == (
        {""},
        ["memory.sqlite"],
    )


def test_a_history_that_outlived_its_migration_brings_nothing_back(ods, home, elsewhere):
    history = (home / "history.sqlite").read_bytes()
    ods("memory", "forget", "zorp", "--yes")
    assert b"zorp" not in stored_bytes(home)
    (home / "history.sqlite").write_bytes(history)
    assert (ods("runs", "search", "zorp", "--json").json, b"zorp" in stored_bytes(home)) == ([], False)


def test_private_and_pruned_runs_stay_out_of_a_search(ods, home, elsewhere, tmp_path):
    with closing(sqlite3.connect(home / "history.sqlite")) as db, db:
        db.execute("INSERT INTO runs (run_id, standing) VALUES (?, 'private')", [IDS["run-killed-files"]])
    shutil.rmtree(tmp_path / "project" / "runs" / IDS["run-files"])
    assert ods("runs", "search", "zorp", "--json").json == []
    assert run_ids(ods("memory", "search", "zorp", "--json")) == {IDS["run-files"]}


def test_a_history_is_taken_in_with_no_memory_beside_it(home):
    (home / "memory.sqlite").unlink()
    assert (RunStore().hidden(), RunStore().folders()) == ({IDS["run-forgotten"]}, [Path(OLD_PROJECT, "runs")])


@pytest.mark.parametrize("content", [b"", b"no database " * 99])
def test_a_damaged_history_does_not_cost_the_memory(home, content):
    (home / "history.sqlite").write_bytes(content)
    assert {entry.run_id for entry in RunStore().entries()} == REMEMBERED
    assert not (home / "history.sqlite").exists()


def test_the_index_of_files_opens_and_gives_way_to_a_changed_file(home, tmp_path):
    move(home / "cache" / "index" / "files-1.sqlite", "files", tmp_path)
    note = shutil.copytree(RELEASE / "notes", tmp_path / "notes") / "zorp.md"
    note.write_bytes(note.read_bytes().replace(b"7421", b"9000"))
    result = ask("What port does Zorp listen on?", source="notes")
    assert ("port 9000" in result.answer, "7421" in result.report, result.warnings) == (True, False, [])


def test_a_half_finished_batch_does_only_what_is_left(ods, web, model, monkeypatch, tmp_path):
    """Killed while the model wrote the second of three answers, with the ledger's rows in its write-ahead log."""
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    shutil.copytree(RELEASE / "batch", tmp_path, dirs_exist_ok=True)

    summary = ods("batch", "questions.csv", "-o", "answers.csv", "--jobs", 1, "--json").json

    done, killed, pending = rows = answers()
    assert (summary["ran"], summary["statuses"]) == (2, {"answered": 3})
    assert done["answer"] == "From foot to lantern, the Larkspur lighthouse rises 47 metres."
    assert (killed["run_id"], "35 minutes" in killed["answer"]) == ("20261230-044745-8ea8", True)
    assert "late winter" in pending["answer"]
    assert (model.kinds.count("PlanReply"), model.kinds.count("AssessmentReply")) == (1, 1)
    assert web.queries == [pending["question"]]
    assert summary["cost_usd"] == pytest.approx(sum(float(row["cost_usd"]) for row in rows))


def test_a_half_filled_table_asks_only_about_the_row_that_is_left(ods, web, tmp_path):
    """Killed in the first search of the second of two rows."""
    shutil.copytree(RELEASE / "batch-fields", tmp_path, dirs_exist_ok=True)
    facts = "The Heron lighthouse is 31 metres tall. The lamp of the Heron lighthouse was first lit in 1904."
    web.page("/heron", "Heron lighthouse", "An iron tower stands on the southern reef, a mile from the shore.", facts)
    web.rank = lambda query: ["/heron"]

    ods("batch", "places.csv", "-o", "answers.csv", "--jobs", 1, *FIELDS)

    done, left = answers()
    assert ("47" in done["height"], "1871" in done["lit"], done["lit_source"]) == (True, True, f"{OLD_WEB}/lighthouse")
    assert ("31" in left["height"], "1904" in left["lit"]) == (True, True)
    assert not any("Larkspur" in query for query in web.queries)
