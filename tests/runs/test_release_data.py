"""The memory, batches and settings that release 0.1 left on disk.

Never make these fixtures again: they stand for what users have stored. Open only copies, since SQLite writes.
"""

import csv
import json
import os
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from pages import ANSWER, ANSWER_ZH, QUESTION, QUESTION_ZH

from ods_agent import ask
from ods_agent.core.config import load_settings

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"
OLD_WEB = "http://127.0.0.1:40773"
FILES, BRIDGE, LIGHTHOUSE = "20261226-233931-7dce", "20261226-233929-a31c", "20261226-233927-c8d0"
BATCH = ["batch", "questions.csv", "-o", "answers.csv", "--jobs", 1, "--json"]
KILLED_RUN = "20261226-233941-e722"
SPENT = 0.002805 + 0.002361  # on the batch's two finished rows


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    shutil.copy(RELEASE / "memory.sqlite", tmp_path / "home")


@pytest.fixture
def batch(model, monkeypatch, tmp_path):
    """Killed while the model wrote the third of four answers, so the ledger's rows are still in its write-ahead log."""
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    shutil.copytree(RELEASE / "batch", tmp_path, dirs_exist_ok=True)


def run_ids(finished):
    return [entry["run_id"] for entry in finished.json]


def answers():
    with Path("answers.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def plain(tree):
    return json.loads(json.dumps(tree, default=str))


def part_of(found, wanted):
    """`found` without the keys that `wanted` lacks, which a later release may add."""
    if isinstance(wanted, dict):
        return {key: part_of(found[key], value) for key, value in wanted.items()}
    return found


def test_the_memory_lists_every_run_with_its_facts(ods, memory):
    entries = ods("memory", "list", "--json").json
    assert [(entry["run_id"], entry["day"], entry["question"]) for entry in entries] == [
        (FILES, "2026-12-26", "What port does Zorp listen on?"),
        (BRIDGE, "2026-12-26", QUESTION_ZH),
        (LIGHTHOUSE, "2026-12-26", QUESTION),
    ]
    [[zorp], [bridge], [lighthouse]] = [entry["facts"] for entry in entries]
    stored = {
        "text": "Zorp listens on port 7421.",
        "quote": "Zorp listens on port 7421.",
        "labels": ["Network"],
        "place": "line 7",
        "url": "/home/user/project/notes/zorp.md",
        "title": "Zorp",
        "published": None,
        "snippet_only": False,
        "read_on": "2026-12-26",
    }
    assert part_of(zorp, stored) == stored
    assert (ANSWER_ZH in bridge["quote"], bridge["url"]) == (True, f"{OLD_WEB}/bridge")
    assert (ANSWER in lighthouse["quote"], lighthouse["url"]) == (True, f"{OLD_WEB}/lighthouse")


@pytest.mark.parametrize(("words", "run"), [("lighthouses", LIGHTHOUSE), ("大桥", BRIDGE), ("listening 7421", FILES)])
def test_the_memorys_index_still_finds_its_words(ods, memory, words, run):
    assert run_ids(ods("memory", "search", words, "--json")) == [run]


@pytest.mark.parametrize(
    ("question", "answer", "path"), [(QUESTION, ANSWER, "/lighthouse"), (QUESTION_ZH, ANSWER_ZH, "/bridge")]
)
def test_the_memory_answers_with_recall(web, memory, question, answer, path):
    web.rank = lambda query: []
    result = ask(question, recall=True)
    assert answer in result.answer
    assert [source.url for source in result.sources if source.cited] == [OLD_WEB + path]


def test_the_memory_takes_new_runs_and_forgets_old_ones(ods, memory):
    new = ask("How long does the ferry crossing to Gannet Island take?")
    assert ods("memory", "forget", "zorp", "--json").json == {"forgotten": [FILES]}
    assert set(run_ids(ods("memory", "list", "--json"))) == {new.run_id, BRIDGE, LIGHTHOUSE}
    assert b"zorp" not in Path("home/memory.sqlite").read_bytes().lower()


def test_a_half_finished_batch_does_only_what_is_left(ods, web, model, batch):
    before = answers()
    assert [row["status"] for row in before] == ["answered", "answered", "pending", "pending"]

    finished = ods(*BATCH, "--max-cost", 1)

    after = answers()
    assert (finished.json["ran"], finished.json["statuses"]) == (2, {"answered": 4})
    assert "these flags" not in finished.stderr
    assert [part_of(new, old) for new, old in zip(after[:2], before[:2], strict=True)] == before[:2]
    assert (after[2]["run_id"], "35 minutes" in after[2]["answer"]) == (KILLED_RUN, True)
    assert "late winter" in after[3]["answer"]
    assert (model.kinds.count("PlanReply"), web.queries) == (1, [after[3]["question"]])
    assert finished.json["cost_usd"] == pytest.approx(sum(float(row["cost_usd"]) for row in after))


def test_the_ledger_alone_gives_the_finished_rows_back(ods, batch):
    before = answers()
    Path("answers.csv").unlink()
    shutil.rmtree("runs")
    summary = ods(*BATCH, "--max-cost", 1).json
    assert (summary["ran"], summary["statuses"]) == (2, {"answered": 4})
    assert [part_of(new, old) for new, old in zip(answers()[:2], before[:2], strict=True)] == before[:2]


def test_what_the_batch_had_spent_counts_against_its_cap(ods, web, batch):
    summary = ods(*BATCH, "--max-cost", SPENT, status=1).json
    assert (summary["stop_reason"], answers()[3]["status"], web.queries) == ("max_cost", "pending", [])
    assert summary["cost_usd"] >= SPENT


@pytest.mark.parametrize("name", ["config.toml", "config.example.toml"])
@pytest.mark.parametrize("examples", [False, True], ids=["as written", "with its examples"])
def test_every_key_of_a_settings_file_keeps_its_value(monkeypatch, name, examples):
    text = (RELEASE / name).read_text(encoding="utf-8")
    text = re.sub(r"(?m)^# (?=\w+ = )", "", text) if examples else text
    Path(name).write_text(text, encoding="utf-8")
    with monkeypatch.context() as alone:  # the tests' variables would override the file
        for variable in [variable for variable in os.environ if re.match(r"ODS_(?!HOME)", variable)]:
            alone.delenv(variable)
        settings = load_settings(name)
    written = tomllib.loads(text)
    written.pop("neural", None)  # that extra is gone
    if "working_dir" in written:
        written["working_dir"] = Path(written["working_dir"]).expanduser()
    assert part_of(plain(settings.revealed()), written) == plain(written)


def test_the_file_that_init_wrote_is_found_and_names_the_model(ods, model, monkeypatch, tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    shutil.copy(RELEASE / "config.toml", tmp_path / "home")
    monkeypatch.delenv("ODS_MODEL__NAME")  # the addresses stay the test's own
    assert ANSWER in ods("ask", QUESTION, "--json").json["answer"]
    assert {request.json["model"] for request in model.requests} == {"scripted"}


def test_a_copy_of_the_example_settings_answers(ods):
    assert ANSWER in ods("ask", QUESTION, "--config", shutil.copy(RELEASE / "config.example.toml", ".")).stdout
