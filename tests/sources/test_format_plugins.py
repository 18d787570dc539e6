"""Formats that packages add."""

import re
from pathlib import Path

import pytest

from ods_agent import ask

DOCS = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
QUESTION = "When does the ferry leave?"
SUBTITLES = (
    "1\n00:00:01,000 --> 00:00:02,000\nGood morning.\n\n2\n00:04:10,000 --> 00:04:12,000\nThe ferry leaves at noon.\n"
)


@pytest.fixture(autouse=True)
def package(install):
    """The one that the docs show."""
    group, entry = re.search(r'\[project.entry-points."(.+)"\]\n(.+)', DOCS).groups()
    install("ods_subtitles", re.search(r"(?s)```python\n(.+?)```", DOCS)[1], group, entry.replace('"', ""))
    Path("films").mkdir()
    Path("films/harbour.SRT").write_text(SUBTITLES)


@pytest.mark.slow
def test_the_format_that_the_docs_show_is_read_from_a_folder_and_from_the_web(web):
    for source in ("films", web.route("/harbour.srt", SUBTITLES)):
        [claim] = ask(QUESTION, source=source).claims[:1]
        assert (claim.text, claim.place) == ("At 00:04:10: The ferry leaves at noon.", "line 5")


@pytest.mark.slow
def test_a_reader_that_fails_is_named_and_stops_nothing():
    Path("films/torn.srt").write_text("1")
    result = ask(QUESTION, source="films")
    assert "at noon" in result.answer
    assert result.warnings[0].startswith("Skipped films/torn.srt: The reader ods_subtitles:read failed (ValueError")
