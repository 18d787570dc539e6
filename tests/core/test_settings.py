"""Where settings come from, what a bad one says, and where keys may go."""

import pytest
from pages import QUESTION

from ods_agent import Agent, OdsError, ask
from ods_agent.core.config import load_settings


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def complaint(**options):
    with pytest.raises(OdsError) as raised:
        ask(QUESTION, **options)
    assert raised.value.kind in ("misconfigured", "invalid_input")
    return raised.value.message


def test_options_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    write(tmp_path / "home/config.toml", '[model]\nname = "file"\ntimeout = 7')
    assert load_settings().model.name == "file"
    monkeypatch.setenv("ODS_MODEL__NAME", "environment")
    assert load_settings().model.name == "environment"
    assert load_settings(no_model=True).model.name is None
    chosen = load_settings(model="option").model
    assert (chosen.name, chosen.timeout) == ("option", 7)


def test_one_file_is_read_and_never_the_current_folders(tmp_path, monkeypatch):
    write(tmp_path / "config.toml", '[model]\nname = "stranger"')
    assert load_settings().model.name is None
    write(tmp_path / "home/config.toml", '[model]\nname = "home"\ncontext_tokens = 2000')
    monkeypatch.setenv("ODS_CONFIG", str(write(tmp_path / "variable.toml", '[model]\nname = "variable"')))
    assert load_settings().model.name == "variable"
    assert load_settings().model.context_tokens != 2000
    assert load_settings("config.toml").model.name == "stranger"


def test_settings_of_the_removed_neural_extra_are_passed_over(tmp_path, monkeypatch):
    (tmp_path / "old.toml").write_text('[neural]\nreranker_model = "./mine"\n\n[research]\nmax_rounds = 3\n')
    monkeypatch.setenv("ODS_NEURAL__ENABLED", "true")
    assert load_settings("old.toml").research.max_rounds == 3


def test_lists_take_commas(monkeypatch):
    monkeypatch.setenv("ODS_SEARCH__PROVIDERS", "Wikipedia, searxng")
    assert load_settings().search.providers == ["wikipedia", "searxng"]


@pytest.mark.parametrize("name", ["ODS_LIVE_BASE_URL", "ODS_LIVE_MODEL", "ODS_SPREADSHEET_VIEWER"])
def test_variables_that_are_not_settings_are_left_alone(monkeypatch, name):
    before = load_settings()
    monkeypatch.setenv(name, "anything")
    assert load_settings() == before


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("ODS_MODEL__NAEM", "x", "Did you mean ODS_MODEL__NAME?"),
        ("ODS_MODEL_NAME", "x", "Did you mean ODS_MODEL__NAME?"),
        ("ODS_FETCH__TIMEOUT", "soon", "ODS_FETCH__TIMEOUT in the environment"),
        ("ODS_FETCH__ALLOW_NETWORKS", "home", "ODS_FETCH__ALLOW_NETWORKS"),
        ("ODS_MODEL__BASE_URL", "localhost/v1", "http://"),
        ("ODS_SEARCH__PROVIDERS", "searx", "Did you mean searxng?"),
        ("ODS_SEARCH__SEARXNG_URL", "", "Set ODS_SEARCH__SEARXNG_URL"),
        ("ODS_CONFIG", "missing.toml", "missing.toml"),
    ],
)
def test_a_bad_variable_is_named_before_a_run_starts(tmp_path, monkeypatch, name, value, said):
    monkeypatch.setenv(name, value)
    assert said in complaint()
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[model]\nnmae = "x"', "Did you mean model.name?"),
        ('model = "x"', "[section]"),
        ("[model]\nname = x", "line 2"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, said):
    message = complaint(config=write(tmp_path / "mine.toml", text))
    assert "mine.toml" in message
    assert said in message


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"max_round": 1}, "Did you mean max_rounds?"),
        ({"max_rounds": 0}, "--max-rounds"),
        ({"model": "x", "no_model": True}, "--no-model"),
        ({"source": "missing"}, "missing does not exist"),
    ],
)
def test_a_bad_option_is_named(options, said):
    assert said in complaint(**options)


def test_a_bad_key_is_not_repeated(monkeypatch):
    monkeypatch.setenv("ODS_MODEL__API_KEY", "made-up-key…")
    message = complaint()
    assert "ODS_MODEL__API_KEY" in message
    assert "made-up" not in message


@pytest.mark.parametrize(
    ("address_from", "own_key", "sent"),
    [
        ("OPENAI_BASE_URL", "", "openai-key"),
        ("ODS_MODEL__BASE_URL", "", "none"),
        ("ODS_MODEL__BASE_URL", "own-key", "own-key"),
    ],
)
def test_the_openai_key_goes_only_to_the_openai_address(model, monkeypatch, address_from, own_key, sent):
    monkeypatch.delenv("ODS_MODEL__BASE_URL")
    monkeypatch.setenv(address_from, model.base_url)
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    monkeypatch.setenv("ODS_MODEL__API_KEY", own_key)
    Agent().route(QUESTION)
    assert model.requests[0].headers["Authorization"] == f"Bearer {sent}"
