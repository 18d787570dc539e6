"""Which files of a folder are read, what the report says of the others, and standard input."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from ods_agent import OdsError, ask

QUESTION = "When does the kiln cool down?"
EVERYTHING = {
    "kiln.md",
    "docs/firing.TXT",
    "docs/keep.log",
    "run.log",
    "build/out.md",
    "docs/drafts/old.md",
    ".notes.md",
    ".private/diary.md",
    "secrets.yaml",
    "prod.env",
    "kiln.xyzzy",
}


@pytest.fixture
def work():
    for number, name in enumerate(sorted(EVERYTHING)):
        path = Path("work", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"The kiln cools down after {number + 2} hours.\n")
    Path("work/.gitignore").write_text("\ufeff*.log\r\nbuild/\r\n!\r\n", encoding="utf-8")
    Path("work/docs/.gitignore").write_text("/drafts\n!keep.log\n")


def read_by(result):
    return {source.url.removeprefix("work/") for source in result.sources}


def test_ignored_hidden_and_secret_files_are_left_out_and_counted(work):
    result = ask(QUESTION, source="work")
    assert read_by(result) == {"kiln.md", "docs/firing.TXT", "docs/keep.log"}
    assert (
        "Skipped 7 files and 3 folders: 1 in a format that ods does not read, 4 hidden, 3 listed in .gitignore, "
        "2 that may hold secrets."
    ) in result.report


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ({"include": ["*.txt"]}, {"docs/firing.TXT"}),
        ({"include": ["*.env", "run.log", ".notes.md"]}, {"prod.env", "run.log", ".notes.md"}),
        ({"include": ["work/build/*.md", ".private/*"]}, {"build/out.md", ".private/diary.md"}),
        ({"include": ["*.md"]}, {"kiln.md"}),
        ({"include": ["*.xyzzy"]}, {"kiln.xyzzy"}),
        ({"exclude": ["docs/"]}, {"kiln.md"}),
        ({"include": ["docs/**"], "exclude": ["*.log", "drafts", ".gitignore"]}, {"docs/firing.TXT"}),
    ],
)
def test_include_brings_back_only_what_it_asks_for_and_exclude_has_the_last_word(work, options, read):
    assert read_by(ask(QUESTION, source="work", **options)) == read


def test_a_folder_in_a_repository_is_read_as_git_would_list_it(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    rules = {"repo/.gitignore": "/src/local.md", "repo/.git/info/exclude": "mine.md", "config/git/ignore": "*.txt"}
    notes = ["kiln.md", "local.md", "mine.md", "scratch.txt"]
    files = rules | {f"repo/src/{name}": f"The kiln cools down, says {name}." for name in notes}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    result = ask(QUESTION, source="repo/src")
    assert [source.url for source in result.sources] == ["repo/src/kiln.md"]
    assert "3 listed in .gitignore" in result.report


def test_a_named_file_is_read_and_not_counted_as_skipped(work):
    result = ask(QUESTION, source=["work", "work/secrets.yaml", "work/prod.env"])
    assert {"secrets.yaml", "prod.env"} < read_by(result)
    assert "secrets." not in result.report.partition("Skipped")[2].partition("\n")[0]


def test_a_follow_up_keeps_to_the_chosen_files(work):
    ask(QUESTION, source="work", exclude=["docs"])
    assert read_by(ask("And how hot is the kiln?", after="last")) == {"kiln.md"}


def test_globs_that_leave_nothing_are_refused_before_any_work(work, ods):
    done = ods("ask", QUESTION, "--source", "work", "--include", "*.pdf", "--include", "*.doc", status=2)
    assert "10 by --include or --exclude" in done.stderr
    assert not Path("runs").exists()
    with pytest.raises(OdsError, match="is no glob"):
        ask(QUESTION, source="work", exclude=["!"])


def piped(text, *arguments):
    command = [shutil.which("ods", path=sysconfig.get_path("scripts")), "ask", *arguments, "--json"]
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", timeout=60)


@pytest.mark.slow
def test_standard_input_is_a_source_that_a_follow_up_still_has(monkeypatch):
    monkeypatch.setenv("POTTERY_API_KEY", "glaze-0123456789")
    text = "Firing notes, glaze-0123456789\n\nThe kiln cools down after 9 hours.\n\nThe glaze melts at 1,220 degrees.\n"
    result = json.loads(piped(text, QUESTION, "--source", "-").stdout)
    assert "9 hours" in result["answer"]
    assert (result["sources"][0]["title"], result["claims"][0]["place"]) == ("Standard input", "line 3")
    assert "1,220" in ask("When does the glaze melt?", after="last").answer
    assert not any(b"0123456789" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.slow
def test_unused_or_empty_standard_input_is_pointed_out(work):
    assert "add --source -" in piped("Some notes.", QUESTION, "--source", "work/kiln.md").stderr
    empty = piped("", QUESTION, "--source", "-")
    assert (empty.returncode, "standard input is empty" in empty.stderr) == (2, True)
