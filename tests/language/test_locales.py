"""A language is one file."""

import os
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

import ods_agent
from ods_agent.language import LOCALES

JAPANESE = """
CODE, NAME = "ja", "Japanese"
PHRASES = {"sources": "出典"}
"""


def fields(text):
    return {field for _, field, _, _ in string.Formatter().parse(text) if field is not None}


@pytest.mark.parametrize("table", ["PHRASES", "LABELS"])
def test_a_translation_has_the_names_of_the_english_and_no_other_fields(table):
    english = getattr(LOCALES["en"], table)
    for locale in LOCALES.values():
        for name, text in getattr(locale, table, {}).items():
            assert fields(text) <= fields(english[name]), name


@pytest.mark.slow
def test_a_new_file_is_a_new_language(tmp_path):
    package = shutil.copytree(Path(ods_agent.__file__).parent, tmp_path / "copy" / "ods_agent")
    (package / "language" / "locales" / "japanese.py").write_text(JAPANESE, encoding="utf-8")
    (tmp_path / "policy.txt").write_text("Backups are kept for 45 days.")
    command = [
        sys.executable,
        "-m",
        "ods_agent",
        "ask",
        "How long are backups kept?",
        "--source=policy.txt",
        "--lang=ja",
    ]
    report = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(package.parent)}).decode()
    assert "## 出典" in report
    assert "very likely answers" in report  # what the file leaves out is English
