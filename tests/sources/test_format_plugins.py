"""Formats that packages add."""

import re
import sys
from pathlib import Path

import pytest

from ods_agent import ask
from ods_agent.sources.formats.plugins import plugins

DOCS = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
QUESTION = "When does the ferry leave?"
SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:02,000\nGood morning.\n\n2\n00:04:10,000 --> 00:04:12,000\nThe ferry leaves at noon.\n"
)


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """The one that the docs show."""
    (info := tmp_path / "site" / "ods_subtitles-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: ods-subtitles\nVersion: 1\n")
    group, entry = re.search(r'\[project.entry-points."(.+)"\]\n(.+)', DOCS).groups()
    (info / "entry_points.txt").write_text(f"[{group}]\n" + entry.replace('"', ""))
    (tmp_path / "site" / "ods_subtitles.py").write_text(re.search(r"(?s)```python\n(.+?)```", DOCS)[1])
    monkeypatch.syspath_prepend(tmp_path / "site")
    Path("films").mkdir()
    Path("films/harbour.SRT").write_text(SUBTITLES)
    plugins.cache_clear()
    yield
    plugins.cache_clear()
    sys.modules.pop("ods_subtitles", None)


def test_the_format_that_the_docs_show_is_read_from_a_folder_and_from_the_web(web):
    for source in ("films", web.route("/harbour.srt", SUBTITLES)):
        [claim] = ask(QUESTION, source=source).claims[:1]
        assert (claim.text, claim.place) == ("At 00:04:10: The ferry leaves at noon.", "line 5")


def test_a_reader_that_fails_is_named_and_stops_nothing():
    Path("films/torn.srt").write_text("1")
    result = ask(QUESTION, source="films")
    assert "at noon" in result.answer
    assert result.warnings[0].startswith("Skipped films/torn.srt: The reader ods_subtitles:read failed (ValueError")
