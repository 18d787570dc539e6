import shlex
from types import SimpleNamespace

import pytest

from ods_agent.core.text import command_line


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        (r"C:\Users\Jo's (old) R&D\a.md", '"' + r"C:\Users\Jo's (old) R&D\a.md" + '"'),
        ("C:\\My runs\\", r'"C:\My runs\\"'),
        ('what is "WAL"?', '"what is ""WAL""?"'),
        ("runs/a.md", "runs/a.md"),
    ],
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, word, shown):
    monkeypatch.setattr("ods_agent.core.text.sys", SimpleNamespace(platform="win32"))
    assert command_line(["ods", word]) == f"ods {shown}"
    monkeypatch.setattr("ods_agent.core.text.sys", SimpleNamespace(platform="linux"))
    assert shlex.split(command_line(["ods", word])) == ["ods", word]
