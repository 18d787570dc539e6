"""The example skills, and the guide's code."""

import re
import runpy
import shlex
import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest

from ods_agent import Agent, ErrorKind
from ods_agent.core.config import load_settings

ROOT = Path(__file__).resolve().parents[2]
SKILLS = ROOT / "skills"
GUIDE = (ROOT / "docs/skills.md").read_text(encoding="utf-8")
OSLO = {"name": "Oslo", "country": "Norway", "latitude": 59.91, "longitude": 10.75}
FORECAST = "Oslo, Norway, 2031-03-02: -4.0 to 2.0 °C, with 0.5 mm of rain or snow."


@pytest.fixture(autouse=True)
def open_meteo(isolation, web, monkeypatch):
    """A stand-in whose local today is 2031-03-01, and whose last day is not computed yet."""

    def places(request):
        known = (request.params["name"], request.params["language"]) in [("Oslo", "en"), ("奥斯陆", "zh")]
        return {"results": [OSLO]} if known else {"generationtime_ms": 0.1}

    def forecast(request):
        days = range(int(request.params["forecast_days"]))
        series = {"temperature_2m_min": (-5, 1), "temperature_2m_max": (1, 1), "precipitation_sum": (0, 0.5)}
        daily = {"time": [str(date(2031, 3, 1) + timedelta(day)) for day in days]}
        for name in request.params["daily"].split(","):
            first, step = series[name]
            daily[name] = [*(float(first + step * day) for day in days[:-1]), None]
        return {"daily": daily}

    monkeypatch.setenv("ODS_SKILLS__WEATHER__GEOCODING_URL", web.route("/v1/search", places))
    monkeypatch.setenv("ODS_SKILLS__WEATHER__FORECAST_URL", web.route("/v1/forecast", forecast))


def run(name, **arguments):
    return Agent(skills_dir=SKILLS).run_skill(name, arguments)


@pytest.mark.parametrize(
    ("arguments", "day", "high"),
    [
        ({"city": "Oslo"}, "2031-03-01", 1),
        ({"city": "奥斯陆", "day": "tomorrow"}, "2031-03-02", 2),
        ({"city": "Oslo", "day": "2031-03-10"}, "2031-03-10", 10),
    ],
)
def test_weather_counts_days_from_the_places_own_today(web, arguments, day, high):
    data = run("weather", **arguments).data
    assert (data["date"], data["high_c"]) == (day, high)
    [asked] = web.seen("/v1/forecast")
    assert asked.params.items() >= {"latitude": "59.91", "longitude": "10.75", "timezone": "auto"}.items()


@pytest.mark.parametrize(
    ("arguments", "kind", "said"),
    [
        ({"city": "Nowhere"}, "not_found", "Nowhere"),
        ({"city": "Oslo", "day": "2031-06-01"}, "not_found", "no forecast for 2031-06-01"),
        ({"city": "Oslo", "day": "2031-03-16"}, "not_found", "no forecast for 2031-03-16"),
        ({"city": "Oslo", "day": "soon"}, "invalid_input", "day"),
    ],
)
def test_weather_says_what_it_cannot_give(arguments, kind, said):
    envelope = run("weather", **arguments)
    assert (envelope.error, said in envelope.message) == (kind, True)


def test_weather_reports_throttling(web):
    web.route("/v1/forecast", {"error": True, "reason": "Limit exceeded"}, 429, {"Retry-After": 0})
    assert run("weather", city="Oslo").error == "throttled"


@pytest.mark.parametrize(
    ("question", "skill"),
    [
        ("weather in Oslo tomorrow", "weather"),
        ("What's the weather forecast for Oslo?", "weather"),
        ("Write meeting minutes: we agreed to ship on Friday.", "meeting_minutes"),
        ("convert 5 miles to km", "convert_length"),
        ("Why does weather change with altitude?", None),
    ],
)
def test_the_rules_find_the_examples(question, skill):
    assert Agent(skills_dir=SKILLS).route(question).skill == skill


@pytest.mark.slow
def test_ask_shows_the_forecast(model, ods):
    model.queue({"skill": "weather", "arguments": {"city": "Oslo", "day": "tomorrow"}})
    assert FORECAST in ods("ask", "weather in Oslo tomorrow", "--skills-dir", SKILLS).stdout


@pytest.mark.slow
def test_ask_with_no_model_prints_a_command_that_runs(ods):
    report = Agent(skills_dir=SKILLS).ask("weather in Oslo tomorrow").report
    command = re.search(r"(?m)^ods (skill run weather .+)", report)[1]
    assert FORECAST in ods(*shlex.split(command.replace("=CITY", "=Oslo"))).stdout


def test_minutes_are_validated_and_readable(model):
    action = {"task": "Book the hall", "owner": "the treasurer", "due": None}
    model.queue({"summary": "No lists."}, {"summary": "A fair.", "decisions": ["Hold it in May"], "actions": [action]})
    envelope = run("meeting_minutes", transcript="Chair: May it is. {Applause}")
    assert envelope.message == "A fair.\n# Decisions\n- Hold it in May\n# Actions\n- Book the hall, the treasurer"
    assert "Chair: May it is. {Applause}" in model.prompts("Minutes")[0]


def test_minutes_say_that_they_need_a_model():
    assert "ODS_MODEL__NAME" in run("meeting_minutes", transcript="Chair: Hello.").message


def test_convert_length_follows_its_schema():
    assert run("convert_length", **{"value": "5", "from": "mile", "to": "km"}).message == "5 mile = 8.04672 km"
    refused = run("convert_length", **{"value": 5, "from": "league", "to": "km"})
    assert (refused.error, "from" in refused.message) == ("invalid_input", True)


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.+?)```", GUIDE)


@pytest.fixture
def scripts():
    """Saves the guide's Python blocks as it says to, and gives those that are to be run."""
    Path("my_skills").mkdir()
    paths = []
    for number, code in enumerate(blocks("python")):
        named = re.match(r"# (\S+\.py)\n", code)
        paths.append(Path(named[1] if named else f"block_{number}.py"))
        paths[-1].write_text(code, encoding="utf-8")
    return [path for path in paths if path.name.startswith(("test_", "block_"))]


def test_the_guides_python_runs(scripts, monkeypatch):
    monkeypatch.syspath_prepend("my_skills")
    defined = [runpy.run_path(str(script)) for script in scripts]
    tests = [item for names in defined for name, item in names.items() if name.startswith("test_")]
    assert (len(scripts), len(tests)) == (2, 1)
    tests[0]()


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.split()[2])
def test_the_guides_commands_print_what_it_shows(scripts, model, ods, block):
    model.queue({"skill": "word_count", "arguments": {"text": "to be or not"}})
    command, shown = block.removeprefix("$ ods ").split("\n", 1)
    assert shown in ods(*shlex.split(command)).stdout


def test_the_guides_settings_load_and_it_names_every_error_kind():
    [package] = [block for block in blocks("toml") if block.startswith("# pyproject.toml")]
    assert list(tomllib.loads(package)["project"]["entry-points"]) == ["ods_agent.skills"]
    Path("guide.toml").write_text("".join(block for block in blocks("toml") if block != package))
    assert load_settings("guide.toml").mcp_servers["notes"].command == "notes-server"
    assert [kind for kind in ErrorKind if f"`{kind}`" not in GUIDE] == []
