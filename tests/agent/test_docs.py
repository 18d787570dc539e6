"""The docs say what the code does."""

import os
import re
import shutil
import tomllib
from pathlib import Path

import pytest

import ods_agent
from ods_agent.core.config import Settings, load_settings
from ods_agent.core.config.loading import setting_names
from ods_agent.orchestrator.transitions import TRANSITIONS

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.fixture
def blank_surroundings(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("ODS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ODS_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_example_config_changes_no_default(blank_surroundings):
    assert load_settings(ROOT / "config.example.toml") == Settings()


def test_the_example_config_gives_every_key_a_valid_value(tmp_path, blank_surroundings):
    uncommented = re.sub(r"(?m)^# (?=\w+ = )", "", read("config.example.toml"))
    named = set()
    for name, value in tomllib.loads(uncommented).items():
        named |= {f"{name}.{key}" for key in value} if name not in set(setting_names()) else {name}
    assert named == set(setting_names())

    (tmp_path / "all.toml").write_text(uncommented, encoding="utf-8")
    assert load_settings(tmp_path / "all.toml").model.name == "my-model"


def test_the_diagram_follows_the_transition_table():
    drawn = set(re.findall(r"(?m)^ +(\w+) --> (\w+)", read("docs/architecture.md")))
    assert drawn == {(state, following) for state, allowed in TRANSITIONS.items() for following in allowed}


def test_the_readme_shows_the_answer_that_the_examples_give(tmp_path):
    readme = read("README.md")
    question = re.search(r'pip install .* ods ask "(.+)" --source examples', readme)[1]
    shown = re.search(r"(?s)```markdown\n(.+?)```", readme)[1]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    result = ods_agent.ask(question, source="examples")

    assert result.status == "answered"
    assert result.report.split("\n\n")[:2] == shown.split("\n\n")[:2]  # the title and the lead
    assert [source.url for source in result.sources if source.id in result.claims[0].sources] == [
        "examples/contracts/hosting.md"
    ]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in MANUAL:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            path = page.parent / target if target else page
            if not path.exists() or (heading and heading not in anchors_of(path)):
                broken.append((page.name, target, heading))
    assert broken == []


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_manual_can_be_read_in_an_hour():
    pages = [page for page in MANUAL if page.name not in ("deep-example.md", "CHANGELOG.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= 16_000
