"""`ods skill`."""

import json
import os
import select
import subprocess
import sys

import pytest
from pages import ANSWER

from ods_agent import OdsError
from ods_agent.cli.skill.arguments import read_arguments

BOOK = """
import os
from ods_agent import Skill

class Book(Skill):
    name, description = "book", "Book a room | or two."
    input_schema = {
        "required": ["nights", "guest"],
        "properties": {
            "nights": {"type": "integer", "description": "How long to stay"},
            "guest": {"required": ["name", "password"], "properties": {"name": {}, "password": {"type": "string"}}},
            "view": {"enum": ["sea", "yard"], "default": "sea"},
            "then": {"$ref": "#"},
        },
    }

    def run(self, args, context):
        print("printed")
        os.write(1, b"written")
        context.recorder.warn("The lift is out.")
        return {"nights": args["nights"], "name": args["guest"]["name"]}

class Faulty(Book):
    name, input_schema = "faulty", {"type": "whole"}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "skills").mkdir()
    (tmp_path / "skills/book.py").write_text(BOOK)
    (tmp_path / "skills/broken.py").write_text("import ods_agent\n1 / 0")
    return "--skills-dir", "skills"


@pytest.mark.slow
def test_list_show_and_docs_come_from_the_schema(ods, folder):
    listed = ods("skill", "list", "--json", *folder)
    skills = {skill["name"]: skill for skill in listed.json}
    assert skills["book"]["input_schema"]["required"] == ["nights", "guest"]
    assert skills.keys() >= {"search", "faulty"}
    assert "broken.py, line 2" in listed.stderr
    assert "schema of faulty is unusable" in listed.stderr

    shown = [" ".join(line.split()) for line in ods("skill", "show", "book", *folder).stdout.splitlines()]
    assert {"nights integer yes How long to stay", "guest.name any yes", "view sea or yard no (default sea)"} < {*shown}

    docs = ods("skill", "docs", *folder).stdout
    assert all(f"\n## {name}\n" in docs for name in skills)
    assert "| nights | integer | yes | How long to stay |" in docs


def test_the_skills_folder_is_only_hinted_at(ods, folder):
    listed = ods("skill", "list")
    assert "query [region] [since]" in listed.stdout
    assert "book" not in listed.stdout
    assert "--skills-dir skills" in listed.stderr


def test_run_keeps_standard_output_for_the_result_and_is_counted(ods, folder):
    given = ("--input", '{"nights": 1, "guest": {"password": "p"}}', "nights=3", "guest.name=a=b")
    done = ods("skill", "run", "book", *given, *folder)
    assert done.stdout == "nights: 3; name: a=b\n"
    assert all(text in done.stderr for text in ("printed", "written", "warning: The lift is out."))
    assert "nights: required" in ods("skill", "run", "book", "--json", *folder, status=2).json["message"]
    [stats] = ods("skill", "stats", "--json").json
    assert (stats["skill"], stats["calls"], stats["success_rate"]) == ("book", 2, 0.5)
    assert ods("skill", "stats").stdout.splitlines()[1].split()[:3] == ["book", "2", "50.0%"]


def test_run_shows_the_data_that_the_message_hides(ods, web):
    assert ANSWER in ods("skill", "run", "fetch_page", f"url={web.url}/lighthouse").stdout


def test_run_gives_an_envelope_even_when_no_skill_ran(ods):
    assert ods("skill", "run", "serch", "--json", status=2).json["error"] == "not_found"
    assert ods("skill", "run", "search", "--input", "{", "--json", status=2).json["error"] == "invalid_input"


@pytest.mark.parametrize(
    ("given", "pairs", "named"),
    [
        ("[]", [], "JSON object"),
        ('{"a": NaN}', [], "not JSON"),
        pytest.param("[" * 100_000, [], "levels deep", id="deep"),
        ("{}", ["a=1", "b"], "Argument 2"),
        ("{}", ["a=1", "a=2"], "twice"),
        ("{}", ["a=1", "a.b=2"], "a.b does not fit"),
        ("{}", ["a." * 40 + "a=1"], "levels deep"),
    ],
)
def test_bad_arguments_are_explained(given, pairs, named):
    with pytest.raises(OdsError, match=named):
        read_arguments(given, pairs)


@pytest.mark.slow
def test_in_a_terminal_run_asks_for_what_is_missing(folder):
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "ods_agent", "skill", "run", "book", "--json", *folder]
    process = subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, start_new_session=True)

    def answer(prompt, reply):
        screen = ""
        while prompt not in screen:
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 4096).decode()
        os.write(ours, f"{reply}\n".encode())
        return screen

    try:
        assert "How long to stay" in answer("nights (integer): ", "many")
        assert "must be of type integer" in answer("nights (integer): ", "2")
        answer("guest.name (any): ", "Guest")
        answer("guest.password (string): ", "unseen")
        assert "unseen" not in answer("The lift is out.", "")
        assert json.loads(process.communicate(timeout=60)[0])["data"] == {"nights": 2, "name": "Guest"}
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
def test_new_writes_a_working_skill_and_its_test(ods, tmp_path):
    made = ods("skill", "new", "calendar", "--json").json  # its file must not hide Python's module of that name
    assert ods("skill", "run", "calendar", "text=a b", "--skills-dir", "skills", "--json").json["data"] == {"words": 2}
    tested = subprocess.run([sys.executable, "-m", "pytest", made["test"]], capture_output=True, text=True)
    assert "2 passed" in tested.stdout

    (tmp_path / made["skill"]).write_text("# mine")
    for name in ("calendar", "search", "../up"):
        ods("skill", "new", name, status=2)
    assert (tmp_path / made["skill"]).read_text() == "# mine"
    assert len(list(tmp_path.rglob("*.py"))) == 2
