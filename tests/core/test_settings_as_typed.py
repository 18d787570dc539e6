"""Settings as people save and type them give the same result, or a message that names the cause."""

import pytest

from ods_agent import OdsError
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.core.config import load_settings

SECRET = "sk-made-up-1234"
PLAIN = f'[model]\nname = "模型"\napi_key = "{SECRET}"\ncontext_tokens = 8192\n[research]\nstrict = true\n'


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "mine.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(tmp_path / "mine.toml")

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("[model]", "[Model]").replace("api_key", "API_KEY"),
        PLAIN.replace("context_tokens", "context-tokens"),
        PLAIN.replace("8192", '"8192"').replace("true", '"Yes"'),
        PLAIN.replace("[research]", 'base_url = ""\n[research]'),
    ],
)
def test_these_files_say_the_same(load, text):
    assert load(text) == load(PLAIN)


def test_a_skills_own_keys_and_a_windows_path_stay_as_written(load):
    settings = load("[model]\nextra_body = { Top-K = 1 }\n[skills.weather]\nAPI-Host = 'C:\\temp\\new'")
    assert (settings.model.extra_body, settings.skills) == ({"Top-K": 1}, {"weather": {"API-Host": "C:\\temp\\new"}})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN.encode("utf-16"), "Save it as UTF-8"),
        (PLAIN.encode("gbk"), "Save it as UTF-8"),
        (f"[model]\napi_key = “{SECRET}”", "at line 2"),
        (f"[model]\napi_key: {SECRET}", 'key = "value"'),
        ('runs_dir = "C:\\Users\\me"', "'single quotes'"),
        ('runs_dir = "C:\\temp\\runs"', "'single quotes'"),
        (f'api_key = "{SECRET}"', "under [model]"),
        ('[model]\nruns_dir = "x"', "above the first [section]"),
        ('[model]\nname = "a"\nName = "b"', "model.name is given twice"),
        ('[model]\nname = "a"\n[model]', "twice (at"),
        ('[research]\nlang = "Chinese"', "such as en or zh"),
        (f'[model]\nbase_url = "http://me:{SECRET}"', "model.base_url"),
    ],
)
def test_any_other_file_gets_its_cause_and_no_secret(load, text, cause):
    with pytest.raises(OdsError) as raised:
        load(text)
    assert cause in raised.value.message
    assert "mine.toml" in raised.value.message
    assert SECRET not in raised.value.message


@pytest.mark.parametrize(
    ("name", "plain", "typed"),
    [
        ("ODS_MODEL__API_KEY", SECRET, f'"{SECRET}" '),
        ("ODS_MODEL__NAME", "mine", "'mine'\r"),
        ("ODS_MODEL__NAME", "mine", "“mine”"),
        ("ODS_MODEL__BASE_URL", "", '""'),
        ("ODS_RUNS_DIR", "C:\\my runs", '"C:\\my runs"'),
        ("ODS_RESEARCH__STRICT", "true", "TRUE "),
        ("ODS_RESEARCH__STRICT", "true", "yes"),
        ("ODS_SEARCH__PROVIDERS", "searxng,wikipedia", '["searxng", "wikipedia"]'),
    ],
)
def test_these_variables_say_the_same(monkeypatch, name, plain, typed):
    monkeypatch.setenv(name, plain)
    expected = load_settings()
    monkeypatch.setenv(name, typed)
    assert load_settings() == expected


def test_quotes_that_belong_to_a_value_stay(monkeypatch):
    monkeypatch.setenv("ODS_RESEARCH__STYLE", '"plain" and "short"')
    assert load_settings().research.style == '"plain" and "short"'


def test_a_file_that_an_editor_named_txt_gets_a_hint(tmp_path, capsys):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/config.toml.txt").touch()
    hint_at_unused_files(None)
    assert "Remove .txt" in capsys.readouterr().err
