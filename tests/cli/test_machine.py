"""File names, encodings and pipes, as far as other systems' ways can be had on this one."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from pages import ANSWER_ZH, PAGES, QUESTION, QUESTION_ZH

from ods_agent import OdsError, ask
from ods_agent.cli.saving import Target

ODS = [sys.executable, "-m", "ods_agent"]


def test_an_awkward_question_twice_at_once_gets_two_portable_folders(tmp_path):
    question = (QUESTION_ZH + '/南?北\n<岸>:"|*\\' * 30)[:300]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(ask, [question] * 2))
    assert len({result.run_dir for result in results}) == 2
    for path in (tmp_path / "runs").rglob("*"):
        assert re.fullmatch(r"[a-z0-9_.-]{0,40}[a-z0-9]", path.name)
        assert not re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", path.name)
    assert all(json.loads(Path(result.run_dir, "run.json").read_bytes())["question"] == question for result in results)


@pytest.mark.parametrize("name", [".", "missing/report.md", "x" * 300])
def test_an_unwritable_output_is_refused(name):
    with pytest.raises(OdsError, match="Give -o another path"):
        Target.checked(Path(name), None)


def test_an_unwritable_output_is_refused_before_anything_is_spent(ods, web, model, tmp_path):
    ods("ask", QUESTION, "-o", "missing/report.md", status=2)
    assert (web.requests, model.requests, (tmp_path / "runs").exists()) == ([], [], False)


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_pipes_and_files_are_utf8_whatever_the_locale(ods, monkeypatch, tmp_path, encoding):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    # These name any file that ods opens in the locale's encoding.
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")
    monkeypatch.setenv("PYTHONWARNINGS", "always::EncodingWarning")
    done = ods("ask", QUESTION_ZH + "🌉", "--json", "-o", "报告.md")
    assert not re.search(r"ods_agent.*EncodingWarning", done.stderr)
    assert "青岚大桥" in done.stderr
    assert ANSWER_ZH in done.json["answer"]
    assert (tmp_path / "报告.md").read_bytes().decode() == done.json["report"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("encoding", "shown"), [("cp1252", "????"), ("gbk", "青岚大桥")])
@pytest.mark.slow
def test_a_terminal_shows_what_its_encoding_can(monkeypatch, encoding, shown):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    screen, terminal = os.openpty()
    done = subprocess.run([*ODS, "route", QUESTION_ZH + "🌉"], stdout=terminal, timeout=60)
    os.write(terminal, b"\n")
    assert (done.returncode, shown in os.read(screen, 4096).decode(encoding)) == (0, True)
    os.close(screen), os.close(terminal)


@pytest.mark.slow
def test_a_reader_that_has_left_does_not_end_the_run(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*ODS, "ask", QUESTION], stdout=writer, stderr=writer, stdin=subprocess.DEVNULL, timeout=60)
    os.close(writer)
    (report,) = tmp_path.glob("runs/*/report.json")
    assert (done.returncode, json.loads(report.read_bytes())["status"]) == (0, "answered")


@pytest.mark.parametrize("name", ["empty", "missing"])
def test_a_source_with_nothing_in_it_is_never_a_silent_web_search(web, tmp_path, name):
    (tmp_path / "empty").mkdir()
    with pytest.raises(OdsError, match=f"--source {name}"):
        ask(QUESTION, source=name)
    assert web.requests == []


def test_a_title_stays_text_in_the_terminal_and_in_markdown(ods, web):
    title = "Larkspur lighthouse [/bold] <script> a](x) \x1b[2J"
    web.page("/lighthouse", title, *PAGES["/lighthouse"][1:])
    done = ods("ask", QUESTION)
    assert "\x1b" not in done.stdout + done.stderr
    assert "[/bold]" in done.stderr
    html = MarkdownIt().render(done.stdout)
    assert "[/bold] &lt;script&gt; a](x)" in html
    assert 'href="x"' not in html
