"""What is hidden from a reader is hidden from a model, and from everything that is stored."""

import stat
import sys
from pathlib import Path

import pytest

from ods_agent import ask

KEY = "ghp_" + "x7Kd92LmQp4Rt8Vw1Zb6Nc3Hf5Jy0Ae7Ug2S"
PASSWORDS = ["marmalade", "Otter-4417", "blue heron"]
QUESTION = "Which account runs the kiln?"


@pytest.fixture
def notes():
    Path("notes").mkdir()
    Path("notes/kiln.md").write_text(f"The potter account runs the kiln with the token {KEY} every day.\n")
    rows = [f"kiln {number},potter,{password}" for number, password in enumerate(PASSWORDS)]
    Path("notes/accounts.csv").write_text("\n".join(["Machine,Account,Password", *rows]))


def stored():
    files = (path for folder in ("home", "runs") for path in Path(folder).rglob("*") if path.is_file())
    return b"".join(path.read_bytes() for path in files).decode(errors="replace")


@pytest.mark.slow
def test_no_secret_reaches_the_model_the_disk_or_an_export(notes, model, ods):
    ods("ask", f"{QUESTION} Mine is {KEY}", "--source", "notes", "-o", "page.html")
    sent = "".join(model.prompts())
    assert "kiln 2" in sent
    for text in (sent, stored(), Path("page.html").read_text("utf-8")):
        assert not [secret for secret in (KEY, *PASSWORDS) if secret in text]


def test_an_index_made_with_less_redaction_is_not_used_with_more(notes, model, monkeypatch):
    monkeypatch.setenv("ODS_RESEARCH__REDACT", "off")
    ask(QUESTION, source="notes")
    assert KEY in "".join(model.prompts())
    model.requests.clear()
    monkeypatch.delenv("ODS_RESEARCH__REDACT")
    ask(QUESTION, source="notes")
    assert "potter" in "".join(model.prompts())
    assert KEY not in "".join(model.prompts())


def test_a_cached_page_is_kept_apart_for_each_level(web, monkeypatch):
    web.page("/kiln", "The kiln", "The account that runs the kiln is potter@larkspur-pottery.org, and no other.")
    assert "potter@" in ask(QUESTION).report
    monkeypatch.setenv("ODS_RESEARCH__REDACT", "personal")
    folder = Path(ask(QUESTION).run_dir)
    texts = [path.read_text("utf-8") for path in folder.rglob("*") if path.is_file()]
    assert any("runs the kiln is [redacted]" in text for text in texts)
    assert not any("potter@" in text for text in texts)


@pytest.mark.slow
def test_a_page_for_others_counts_unread_files_and_names_none(notes, ods):
    Path("notes/divorce.docx").write_bytes(b"PK\x03\x04 cut short")
    assert "divorce.docx" in ods("ask", QUESTION, "--source", "notes", "-o", "page.html").stderr
    assert "divorce" not in Path("page.html").read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_the_index_is_closed_to_others(notes):
    ask(QUESTION, source="notes")
    assert stat.S_IMODE(Path("home/cache/index").stat().st_mode) == 0o700


def test_a_wildcard_keeps_to_the_rules_of_its_folder(ods, model):
    private = ["src/local.txt", "src/secrets.txt", "src/.draft.txt", "build/made.txt"]
    for name in [".git/HEAD", "src/open.txt", *private]:
        Path("repo", name).parent.mkdir(parents=True, exist_ok=True)
        Path("repo", name).write_text(f"The account that runs the kiln is in {name}.\n")
    Path("repo/.gitignore").write_text("local.txt\nbuild/\n")
    said = ods("ask", QUESTION, "--source", "repo/*/*.txt").stderr
    assert [name for name in ["src/open.txt", *private] if name in "".join(model.prompts())] == ["src/open.txt"]
    assert all(words in said for words in ("2 listed in .gitignore", "secrets.txt", "hidden"))
    assert "local.txt" in ods("ask", QUESTION, "--source", "repo/src/l*", status=2).stderr
