"""--source: which files are read, how they are cited, and that their words stay at home."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from documents import IMAGE, docx, pdf

import ods_agent
from ods_agent.sources.formats.ocr import ocr_installed

QUESTION = "When was the Skerry lighthouse first lit?"
FACT = "The Skerry lighthouse was first lit in 1871."
OTHER = "Boats leave the quay at dawn."
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and byte names")


def write(name, content=FACT):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def listed(*sources):
    reply = ods_agent.Agent(source=list(sources)).run_skill("list_files")
    return [hit["url"] for hit in reply.unwrap()["hits"]]


HTML = f"<!DOCTYPE html>\r\n<html>\r\n<title>Log</title>\r\n<p>{OTHER}</p>\r\n\r\n<p>{FACT}</p></html>"


@pytest.mark.parametrize("by_folder", [True, False])
@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("log.TXT", f"{OTHER}\r\n\r\n\r\n{FACT}", "line 4"),
        ("log.Markdown", f"---\ndraft: no\n---\n# Log\n\n{FACT.replace('1871', '**1871**')}", "line 6"),
        ("log.HTM", HTML, "line 6"),
        ("log.PDF", pdf(OTHER, FACT), "page 2"),
        ("log.docx", docx(OTHER, "Nets dry on the wall.", FACT), "paragraph 3"),
    ],
    ids=["text", "markdown", "html", "pdf", "docx"],
)
def test_each_format_is_cited_by_path_and_place(web, name, content, place, by_folder):
    path = write(f"my notes, 笔记/{name}", content).as_posix()
    write("my notes, 笔记/boats.txt", "The Skerry ferry has two masts.")
    result = ods_agent.ask(QUESTION, source="my notes, 笔记" if by_folder else path)
    assert (result.claims[0].text, result.claims[0].place) == (FACT, place)
    assert [source.url for source in result.sources if source.id in result.claims[0].sources] == [path]
    assert f"`{path}` (" in result.report
    assert place in result.report
    assert (result.warnings, web.requests) == ([], [])


def test_a_page_in_a_folder_is_read_without_its_menus():
    write(
        "d/a.html",
        f"<title>Log - Site</title><p>Sign up today.</p><main><h1>Log</h1><p><a>Home</a></p><p>{FACT}</p></main>",
    )
    page = ods_agent.Agent(source="d").run_skill("read_file", {"path": "d/a.html"}).unwrap()
    assert page["title"] == "Log"
    assert [text in page["text"] for text in (FACT, "Sign up", "Home")] == [True, False, False]


def test_hidden_files_and_our_own_output_are_left_out():
    for name in ("a.md", ".secret.md", ".git/x.md", "~$lock.docx", "film.mp4", "home/cache/page.txt", "sub/b.txt"):
        write(name)
    assert Path(ods_agent.ask(QUESTION, source=".").run_dir, "report.md").exists()
    assert listed(".") == ["a.md", "sub/b.txt"]
    write("result.json", ods_agent.ask(QUESTION, source="a.md").model_dump_json(indent=2))
    assert "result.json: It is an earlier report" in ods_agent.ask(QUESTION, source=".").warnings[0]
    assert listed(".secret.md", "sub", "sub/../sub") == [".secret.md", "sub/b.txt"]


@posix_only
def test_links_and_pipes_are_passed_over_and_named():
    write("d/a.txt")
    write("private/key.txt", "The Skerry lighthouse password is swordfish.")
    for name, target in {
        "loop": ".",
        "same.txt": "a.txt",
        "self.txt": "self.txt",
        "out.txt": "../private/key.txt",
    }.items():
        Path("d", name).symlink_to(target)
    Path("shortcut").symlink_to("d")
    os.mkfifo("d/pipe.txt")
    result = ods_agent.ask(QUESTION, source="shortcut")
    assert [source.url for source in result.sources] == ["shortcut/a.txt"]
    warning = " ".join(result.warnings)
    assert "shortcut/out.txt: It links out" in warning
    assert "2 files: 1 behind a symbolic link, 1 unreadable" in result.report
    assert "1 file: 1 behind a symbolic link" in ods_agent.ask("Summarize these files", source="d").report
    assert "shortcut/pipe.txt: It is not a regular file" in warning
    for path in ("d/out.txt", "d/../private/key.txt"):
        assert ods_agent.Agent(source="d").run_skill("read_file", {"path": path}).error == "denied"
    assert "not a regular file" in " ".join(ods_agent.ask(QUESTION, source="d/pipe.txt").warnings)


@posix_only
def test_a_name_that_is_not_text_can_be_cited():
    try:
        write(os.fsdecode(b"d/caf\xe9.txt"))
    except OSError:
        pytest.skip("this file system refuses such names")
    result = ods_agent.ask(QUESTION, source="d")
    assert (result.answer, result.sources[0].url) == (FACT, r"d/caf\xe9.txt")


@pytest.mark.parametrize("question", [QUESTION, "Summarise these"])
def test_bad_files_are_named_and_the_rest_is_used(monkeypatch, question):
    monkeypatch.setenv("ODS_FETCH__MAX_BYTES", "5000")
    write("d/good.txt")
    write("d/huge.txt", "word " * 2000)
    write("d/locked.pdf", pdf(FACT, encrypted=True))
    write("d/torn.docx", docx(FACT)[:200])
    result = ods_agent.ask(question, source="d")
    assert FACT in result.report
    for expected in ("d/huge.txt", "ODS_FETCH__MAX_BYTES", "d/locked.pdf", "password", "d/torn.docx"):
        assert expected in " ".join(result.warnings)


def test_many_skipped_files_make_one_warning():
    write("d/good.txt")
    for number in range(10, 40):
        write(f"d/{number}.txt", b"\0\1\2" * 50)
    result = ods_agent.ask(QUESTION, source="d")
    [warning] = result.warnings
    assert warning.startswith("Skipped d/10.txt, d/11.txt, d/12.txt, d/13.txt, d/14.txt and 25 more: It is not text")
    assert "Skipped 30 files: 30 unreadable" in result.report


def test_a_folder_that_cannot_be_listed_is_named(monkeypatch):
    write("d/good.txt")
    write("d/shut/a.txt")
    scandir = os.scandir

    def refusing(path):  # chmod would not stop a superuser
        if str(path).endswith("shut"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert ods_agent.ask(QUESTION, source="d").warnings == ["Skipped d/shut: Permission denied."]


@pytest.mark.parametrize(("source", "cause"), [("missing", "does not exist"), ("d", "holds no file")])
def test_a_source_with_nothing_to_read_is_an_early_error(web, source, cause):
    write("d/film.mp4")
    with pytest.raises(ods_agent.OdsError, match=cause):
        ods_agent.ask(QUESTION, source=source, web=True)
    assert not web.requests


def test_files_and_the_web_are_read_together(web):
    write("d/log.txt")
    address = web.page("/skerry", "Skerry", "The Skerry lighthouse was automated in 1962, long after it was first lit.")
    assert {"d/log.txt", address} <= {source.url for source in ods_agent.ask(QUESTION, source="d", web=True).sources}


SECRET = "The Skerry lighthouse was sold to Zorblatt Quenneville for 73519 crowns. 买家是鑫淼公司。"


@pytest.mark.parametrize("source", ["d", "d/xylo.txt"])
def test_a_model_cannot_carry_words_of_a_file_into_a_web_query(web, model, source):
    write("d/xylo.txt", SECRET)
    tries = [
        "lighthouse Zorblatt 73519",
        "Skerry site:quenneville.example skerry_zorblatt",
        "lit 鑫淼公司 xylo ZORBLATT",
    ]
    model.queue(
        {"sufficient": False, "conclusions": [], "gaps": ["Zorblatt"], "queries": tries}, kind="AssessmentReply"
    )
    ods_agent.ask(QUESTION, source=source, web=True)
    assert "Zorblatt" in model.prompts("AssessmentReply")[0]
    assert len(web.queries) > 1  # its queries were sent, less the private words
    assert not [word for word in ("zorbl", "quenn", "73519", "鑫", "xylo") if word in " ".join(web.queries).lower()]


def test_the_rules_do_not_follow_a_private_name_onto_the_web(web):
    write("d/xylo.txt", SECRET)
    result = ods_agent.ask("Where was the man whom the Skerry lighthouse was sold to born?", source="d", web=True)
    assert "Zorblatt" in Path(result.run_dir, "events.jsonl").read_text(encoding="utf-8").split("need_more_check", 1)[1]
    assert result.rounds == 2
    assert "zorbl" not in " ".join(web.queries).lower()


def test_a_follow_up_is_planned_without_the_words_of_a_file(model):
    write("d/xylo.txt", SECRET)
    assert "Zorblatt" in ods_agent.ask("Who was the Skerry lighthouse sold to?", source="d", no_model=True).answer
    model.queue({"question": "How old is the buyer of the Skerry lighthouse?"}, kind="QuestionReply")
    ods_agent.ask("How old is he?", after="last", source="d", web=True)
    planning = model.prompts("QuestionReply") + model.prompts("PlanReply")  # the first web queries come from these
    assert planning
    assert "Zorblatt" not in " ".join(planning)


@pytest.mark.slow
def test_in_a_folder_our_own_reports_are_named_and_skipped(ods):
    write("notes/log.md")
    ods("ask", QUESTION, "--source", "notes", "-o", "notes/report.md")
    ods("runs", "export", "last", "-o", "notes/page.html")
    ods("runs", "export", "last", "-o", "notes/final.docx")
    result = ods_agent.ask(QUESTION, source="notes")
    assert [source.url for source in result.sources] == ["notes/log.md"]
    assert all(name in " ".join(result.warnings) for name in ("report.md", "page.html", "final.docx"))


@pytest.mark.parametrize("given", [["*.md"], ["boats.md", "log.md"]], ids=["as typed", "as a shell expands it"])
def test_a_wildcard_gives_every_file_that_it_matches(ods, given):
    write("boats.md", OTHER), write("log.md")
    result = ods("ask", QUESTION, "--json", "--source", *given).json
    assert (result["question"], result["answer"]) == (QUESTION, FACT)


@pytest.mark.slow
def test_a_question_over_files_imports_nothing_for_the_web_or_a_model():
    write("notes/log.txt")
    code = f"import sys, ods_agent; print(ods_agent.ask({QUESTION!r}, source='notes').answer, *sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.startswith(FACT)
    assert {"requests", "openai", "ods_agent.citations.check_draft"}.isdisjoint(said.split())


def test_a_refresh_calls_a_deleted_file_gone():
    log = write("notes/log.md")
    write("notes/boats.md", OTHER)
    ods_agent.ask(QUESTION, source="notes")
    log.unlink()
    assert "1 gone" in ods_agent.Agent().refresh().answer


def test_a_refresh_calls_nothing_gone_if_the_whole_folder_is_missing():
    write("notes/log.md")
    ods_agent.ask(QUESTION, source="notes")
    Path("notes").rename("unmounted")
    result = ods_agent.Agent().refresh()
    assert "gone" not in result.answer
    assert "notes/log.md could not be read this time, so it was not compared." in result.gaps


@pytest.mark.skipif(ocr_installed(), reason="the ocr extra would read it")
@pytest.mark.slow
def test_a_scanned_page_in_a_folder_is_named_even_if_its_file_is_not_chosen():
    write("d/log.md")
    write("d/deed.pdf", pdf("Typed.", IMAGE))
    result = ods_agent.ask(QUESTION, source="d")
    assert result.warnings[0].startswith("Skipped part of d/deed.pdf: Page 2 is scanned, which needs OCR.")
    assert "Skipped 1 file: 1 only in part" in result.report
