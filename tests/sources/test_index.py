"""The index of the user's files, on real SQLite."""

import errno
import io
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from rich.console import Console
from rich.live import Live

import ods_agent
from ods_agent import Agent
from ods_agent.cli import progress
from ods_agent.core.config import load_settings
from ods_agent.core.steps import Recorder
from ods_agent.sources.local import contents, index
from ods_agent.sources.local.files import GivenFiles
from ods_agent.sources.local.index_store import FILE_NAME

QUESTION = "When was the Skerry lighthouse first lit?"
FACT = "The Skerry lighthouse was first lit in 1871."
DATABASE = Path("home/cache/index", FILE_NAME)


def write(folder="d", **texts):
    Path(folder).mkdir(exist_ok=True)
    for name, text in texts.items():
        Path(folder, f"{name}.txt").write_text(text, encoding="utf-8")


def search(query, source="d"):
    found = ods_agent.Agent(source=source).run_skill("search_files", {"query": query}).unwrap()
    return [Path(hit["url"]).stem for hit in found["hits"]]


def rows(table):
    with closing(sqlite3.connect(DATABASE)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture
def opened(monkeypatch):
    """The files whose bytes are read."""
    names, bytes_of = [], contents.bytes_of
    monkeypatch.setattr(contents, "bytes_of", lambda file: names.append(Path(file.name).stem) or bytes_of(file))
    return names


def test_chinese_is_found_without_spaces():
    write(a="守塔人每晚记录风向。灯塔于一八七一年首次点亮。", b="渔船在黎明时离开码头。", c="塔台的灯坏了。")
    assert search("灯塔") == ["a", "c"]
    assert "一八七一年" in ods_agent.ask("灯塔是哪一年首次点亮的？", source="d").answer


@pytest.mark.parametrize("query", ['"lighthouse" AND (NEAR', "lighthouse* ^body: -x", "lighthouse's %"])
def test_a_query_is_only_words(query):
    write(a=FACT)
    assert search(query) == ["a"]


def test_only_what_changed_is_read_again(opened):
    write(same=FACT, edited="Apples.", removed="Pears.", renamed="Plums.")
    ods_agent.ask(QUESTION, source="d")
    assert sorted(opened) == ["edited", "removed", "renamed", "same"]
    opened.clear()
    assert ods_agent.ask(QUESTION, source=str(Path("d").resolve())).answer == FACT
    assert opened == []

    write(edited="Cherries.", added="Figs.")
    Path("d/removed.txt").unlink()
    Path("d/renamed.txt").rename("d/moved.txt")
    assert [search(word) for word in ("apples", "cherries", "pears", "plums", "figs")] == [
        [],
        ["edited"],
        [],
        ["moved"],
        ["added"],
    ]
    assert sorted(opened) == ["added", "edited", "moved"]
    assert [rows(table) for table in ("files", "pages", "parts")] == [4, 4, 4]


def test_other_folders_change_no_result_and_go_when_deleted():
    write(a="Apples.", b="Pears.", c="Pears.")
    write("e", **{f"n{number}": "Apples." for number in range(20)})
    assert search("apples pears") == ["a", "b", "c"]
    search("apples", "e")
    write(b="Pears.\n")
    assert search("apples pears") == ["a", "b", "c"]
    assert rows("files") == 23
    shutil.rmtree("e")
    search("apples")
    assert rows("files") == 3


def test_a_file_that_someone_else_indexes_anew_is_still_found():
    write(a=FACT)
    settings, run = load_settings(source="d"), Recorder()
    ours = index.FileIndex(settings)
    ours.search(GivenFiles(settings), index.FileQuery("boats", 5), run)
    write(a=f"{FACT} Twice.")
    assert search("twice") == ["a"]
    assert [hit.url for hit in ours.search(GivenFiles(settings), index.FileQuery("lighthouse", 5), run).hits] == [
        "d/a.txt"
    ]


def test_the_searches_of_a_run_share_one_scan(monkeypatch, model):
    write(a=FACT)
    scans, scan = [], GivenFiles.scan
    monkeypatch.setattr(GivenFiles, "scan", lambda self: scans.append(1) or scan(self))
    model.queue({"lane": "research", "queries": ["Skerry lighthouse", "first lit", "Skerry lit"]}, kind="PlanReply")
    events = []
    ods_agent.ask(QUESTION, source="d", on_event=events.append)
    assert sum(event["event"] == "step_finished" and event["name"] == "search_files" for event in events) == 3
    assert len(scans) == 2  # the other lists the files for the model


def test_a_size_limit_holds_only_while_it_is_set(monkeypatch):
    write(a=FACT)
    for limit, found in (("10", []), ("1000", ["a"]), ("10", [])):
        monkeypatch.setenv("ODS_FETCH__MAX_BYTES", limit)
        assert search("lighthouse") == found


def test_a_refusal_is_not_remembered(monkeypatch):
    def refuse(path):
        if path.suffix == ".txt":
            raise PermissionError(errno.EACCES, "Permission denied")
        return read_bytes(path)

    write(a=FACT)
    read_bytes = Path.read_bytes
    with monkeypatch.context() as patch:  # chmod would not stop a superuser
        patch.setattr(Path, "read_bytes", refuse)
        assert ods_agent.ask(QUESTION, source="d").warnings == ["Skipped d/a.txt: Permission denied."]
    assert search("lighthouse") == ["a"]


@pytest.mark.parametrize("kept", [0, 4096, 20_000])
def test_a_damaged_index_is_built_again(kept):
    write(a=FACT)
    search("lighthouse")
    whole = DATABASE.read_bytes()
    DATABASE.write_bytes(whole[:kept].ljust(len(whole), b"x"))
    result = ods_agent.ask(QUESTION, source="d")
    assert (result.answer, result.warnings) == (FACT, ["The index of your files was damaged, and was built again."])


def test_a_cache_that_cannot_be_written_is_a_clear_error():
    write(a=FACT)
    Path("home").mkdir()
    Path("home/cache").touch()
    assert "set ODS_HOME" in ods_agent.ask(QUESTION, source="d").error
    assert ods_agent.ask(QUESTION, source="d/a.txt").answer == FACT


def test_a_named_file_is_read_once_until_it_or_the_level_of_redaction_changes(opened, monkeypatch):
    def read(**options):
        return Agent(source="d/a.txt", **options).run_skill("read_file", {"path": "d/a.txt"}).unwrap()["text"]

    filler = "Boats leave the quay at dawn. " * 25_000
    write(a=f"Write to keeper@skerry.no.\n\n{filler}")
    assert [read()[:25], read()[:25], opened] == [*["Write to keeper@skerry.no"] * 2, ["a"]]

    # Some file systems keep times too coarse to show an edit.
    status, stat = Path("d/a.txt").stat(), os.stat
    monkeypatch.setattr(os, "stat", lambda path, **how: status if str(path).endswith("a.txt") else stat(path, **how))
    write(a=f"Write to warden@skerry.no.\n\n{filler}")
    assert read().startswith("Write to warden@skerry.no.")
    assert read(redact="personal").startswith("Write to [redacted].")
    assert (rows("pages"), rows("parts")) == (1, 0)


@pytest.mark.slow
def test_two_processes_can_index_one_folder(ods):
    filler = "Boats leave the quay at dawn and come back with the tide.\n\n" * 200
    write(z=FACT, **{f"n{number}": filler for number in range(50)})
    both = [ods.start("ask", QUESTION, "--source", "d", "--json") for _ in range(2)]
    for finished in map(ods.finish, both):
        assert (finished.json["answer"], finished.json["warnings"]) == (FACT, [])
    assert (rows("files"), rows("pages")) == (51, 51)


def show_counting(last):
    with progress.live_progress() as show:
        for done in range(last + 1):
            show({"event": "progress", "done": done, "total": 1000, "what": "files indexed"})


def test_progress_is_a_few_lines_in_a_pipe(capsys):
    show_counting(1000)
    counts = [line.split()[0] for line in capsys.readouterr().err.splitlines()]
    assert counts == ["0", "250", "500", "750", "1,000"]


def test_progress_is_a_bar_in_a_terminal(monkeypatch):
    terminal = Console(
        file=io.StringIO(), force_terminal=True, force_interactive=True, width=80, no_color=True, _environ={}
    )
    live = Live(console=terminal, transient=True)
    monkeypatch.setattr(progress, "console", lambda stderr: terminal)
    monkeypatch.setattr(progress, "_live", lambda: live)
    show_counting(500)
    last = next(line for line in reversed(terminal.file.getvalue().splitlines()) if "500 of 1,000" in line)
    assert last.count("━") == 15


def test_a_key_in_a_file_stays_out_of_the_index(monkeypatch):
    monkeypatch.setenv("ODS_MODEL__API_KEY", "plantedkey0123456789")
    Path("keyring").mkdir()
    Path("keyring/a.txt").write_text("The gateway key is plantedkey0123456789 for now.")
    assert Agent(source="keyring").run_skill("search_files", {"query": "gateway"}).data["hits"]
    assert not [path for path in Path("home").rglob("*.*") if b"plantedkey" in path.read_bytes()]
