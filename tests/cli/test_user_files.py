"""No command harms a user's file, and what ods stores is private."""

import os
import shutil
from pathlib import Path

import pytest
from pages import QUESTION

from ods_agent import OdsError, ask
from ods_agent.cli.saving import Target

PLAN, ASKED = "# Plan\n\nThe launch is in March.\n", "When is the launch?"
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")


@pytest.fixture
def notes():
    Path("notes").mkdir()
    Path("notes/plan.md").write_text(PLAN)


def saved(name, **options):
    Target.checked(Path(name), None, **options).save(ask(ASKED, source=["notes"]))


@pytest.mark.parametrize(
    "command",
    [
        ["ask", ASKED, "--source", "notes", "-o", "notes/../notes/plan.md"],
        ["chat", "--source", "notes", "-o", "notes/plan.md"],
        ["batch", "notes/plan.md", "-o", "mine.csv"],
        ["init", "--force", "--config", "mine.csv"],
    ],
)
def test_a_users_file_is_refused_before_any_work(ods, notes, command):
    Path("mine.csv").write_text("a,b\n")
    assert "another path" in ods(*command, status=2).stderr
    assert (Path("notes/plan.md").read_text(), Path("mine.csv").read_text()) == (PLAN, "a,b\n")
    assert not Path("runs").exists()


@pytest.mark.parametrize("name", ["mine.xlsx", "mine.bib", "mine.ris", "mine.docx", "mine.md"])
def test_a_file_that_ods_did_not_write_is_refused(name):
    Path(name).write_text("mine")
    with pytest.raises(OdsError, match="not written by ods"):
        Target.checked(Path(name), None)


def test_a_report_is_replaced_until_it_is_edited(notes):
    saved("notes/report.txt")
    saved("notes/report.txt", sources=["notes"])
    with pytest.raises(OdsError, match="as md, which would be replaced by html"):
        Target.checked(Path("notes/report.txt"), None, form="html")

    target = Target.checked(Path("notes/report.txt"), None)
    Path("notes/report.txt").write_text("edited during the run")
    with pytest.raises(OdsError, match=r"edited since.* the report is in"):
        target.save(ask(ASKED, source=["notes"]))
    assert Path("notes/report.txt").read_text() == "edited during the run"


def test_a_report_without_a_note_is_known_by_its_run(notes):
    result = ask(ASKED, source=["notes"])
    shutil.copy(Path(result.run_dir, "report.md"), "old.md")
    Target.checked(Path("old.md"), None)
    with pytest.raises(OdsError, match="record of a run"):
        Target.checked(Path(result.run_dir, "report.md"), None)


@on_posix
def test_even_a_report_is_refused_where_a_run_may_read_it(ods, notes, monkeypatch):
    saved("first.md")
    Path("soft.md").symlink_to("first.md")
    Path("hard.md").hardlink_to("first.md")
    for name in ("soft.md", "hard.md"):
        with pytest.raises(OdsError, match=r"is the source first\.md"):
            Target.checked(Path(name), None, sources=["first.md"])
    Path("work.toml").write_text('[research]\nsources = ["first.md"]\n')
    for name, said in (("first.md", "is the source"), ("work.toml", "is the settings file")):
        with pytest.raises(OdsError, match=said):
            Target.checked(Path(name), Path("work.toml"))

    ask(ASKED, source=["first.md"])
    monkeypatch.chdir("notes")
    for command in (["ask", "And why?", "--after", "last"], ["runs", "refresh"], ["runs", "export"]):
        assert "is the source" in ods(*command, "-o", "../first.md", status=2).stderr


@on_posix
@pytest.mark.slow
def test_what_is_stored_is_private_and_a_report_is_not(ods, tmp_path):
    Path("in.txt").write_text(QUESTION)
    before = os.umask(0)
    try:
        for earlier in ("home", "runs/20250101-000000-0000"):
            Path(earlier).mkdir(parents=True)
        Path("home/memory.sqlite").touch()
        ods.finish(ods.start("batch", "in.txt", "-o", "out.csv"))
        Target.checked(Path("report.md"), None).save(ask(QUESTION))
    finally:
        os.umask(before)
    stored = [Path("home"), Path("out.csv.ledger"), *Path("runs").rglob("*"), *Path("home").glob("*.*")]
    assert {"memory.sqlite", "audit.jsonl", "report.json"} <= {path.name for path in stored}
    assert [path for path in stored if path.stat().st_mode & 0o077] == []
    assert [Path(name).stat().st_mode & 0o777 for name in ("out.csv", "report.md")] == [0o666, 0o666]


@pytest.mark.parametrize("name", ["new.tsv", "new.XLS", "new.enw", "new.odt"])
def test_markdown_is_not_written_under_another_formats_name(ods, notes, name):
    assert ".docx, .pdf" in ods("ask", ASKED, "--source", "notes", "-o", name, status=2).stderr
    assert not Path(name).exists()
    assert not Path("runs").exists()
