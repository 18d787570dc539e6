"""Where settings come from: options, then the environment, then one file."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ods_agent.core.config.settings import Settings, SettingsGroup, split_commas, user_folder
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean

Tree = dict[str, Any]

# Options are named after the flags of `ods ask`. Any key of the research section is an option too.
_OPTIONS = {"model": "model.name", "search": "search.providers", "source": "research.sources", "runs_dir": "runs_dir"}
_OPTIONS |= {"skills_dir": "skills_dirs", "site": "research.sites", "exclude_site": "research.exclude_sites"}
_LIST_KEYS = {"research.sources", "skills_dirs"}  # one path may hold a comma
_PATH_KEYS = {*_LIST_KEYS, "runs_dir", "working_dir"}
_NOT_SETTINGS = ("ODS_HOME", "ODS_CONFIG")
_WINDOWS_PATH = "A backslash in \"double quotes\" starts an escape. Write a Windows path in 'single quotes'."


def setting_names() -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, SettingsGroup):
            yield from (f"{name}.{key}" for key in field.annotation.model_fields)
        else:
            yield name


def variable_for(key: str) -> str:
    return "ODS_" + key.upper().replace(".", "__")


def config_path(config: str | Path | None = None) -> Path:
    return Path(
        config or unquoted(os.environ.get("ODS_CONFIG", "")) or user_folder("config") / "config.toml"
    ).expanduser()


def load_settings(config: str | Path | None = None, **options: Any) -> Settings:
    path = config_path(config)
    named = config or unquoted(os.environ.get("ODS_CONFIG", ""))
    layers = {str(path): _read_file(path) if named or path.exists() else {}, "the environment": _read_environment()}
    return _validate(layers | {"the options": _read_options(options)})


def with_options(settings: Settings, options: Mapping[str, Any]) -> Settings:
    return with_changes(settings, _read_options(options))


def with_changes(settings: Settings, changes: Tree) -> Settings:
    return _validate({"the settings": settings.revealed(), "the options": changes}) if changes else settings


def settings_from(tree: Tree, origin: str) -> Settings:
    """These settings alone, with no file or environment beneath them."""
    return _validate({origin: tree})


def _read_file(path: Path) -> Tree:
    try:
        text = path.read_text(encoding="utf-8-sig")
        tree = _normalised(tomllib.loads(text))
    except OSError as error:
        problem = f"{error.strerror}. Check --config and ODS_CONFIG, or write one with: ods init"
    except UnicodeError:
        problem = "It is not UTF-8 text. Save it as UTF-8."
    except tomllib.TOMLDecodeError as error:
        advice = _WINDOWS_PATH if re.search(r'"[^"\n]*\\', text) else 'Write each setting as key = "value".'
        problem = f"{error}. {advice}"
    except ValueError as error:
        problem = str(error)
    else:
        # Code is loaded from these, so they must not depend on where ods happens to be run.
        if isinstance(folders := split_commas(tree.get("skills_dirs")), list):
            tree["skills_dirs"] = [path.absolute().parent / Path(str(folder)).expanduser() for folder in folders]
        return tree
    raise OdsError(ErrorKind.MISCONFIGURED, f"Cannot read the settings file {path}: {problem}")


def _normalised(tree: Tree, prefix: str = "") -> Tree:
    """Our own keys may have capitals and dashes, and a blank one is unset. Those of skills stay as written."""
    tidy: Tree = {}
    for written, value in tree.items():
        key = written.lower().replace("-", "_")
        if key in tidy:
            raise ValueError(f"{prefix}{key} is given twice. Keep one.")
        # "C:\temp\new" is valid TOML, but what it holds is a tab and a line break.
        paths = value if isinstance(value, list) else [value]
        if prefix + key in _PATH_KEYS and any(re.search(r"[\b\t\n\f\r]", str(path)) for path in paths):
            raise ValueError(f"{prefix}{key} holds a control character. {_WINDOWS_PATH}")
        if isinstance(value, dict) and any(name.startswith(f"{prefix}{key}.") for name in setting_names()):
            value = _normalised(value, f"{key}.")
        if value != "":
            tidy[key] = value
    return tidy


def unquoted(value: str) -> str:
    """cmd.exe and `docker --env-file` leave the quotes in a variable's value."""
    inside = re.fullmatch(r""""([^"]*)"|'([^']*)'|[“‘]([^“”‘’]*)[”’]""", value := value.strip())
    return inside[inside.lastindex or 0].strip() if inside else value


def _variable_value(value: str) -> str | list[Any]:
    """A list may also be written as it is in the file."""
    if (value := unquoted(value)).startswith("["):
        with suppress(ValueError):
            return list(json.loads(value))
    return value


def _read_environment() -> Tree:
    known = [*map(variable_for, setting_names()), *_NOT_SETTINGS]
    tree: Tree = {}
    for written, text in os.environ.items():
        name, value = written.upper().strip(), _variable_value(text)
        if not name.startswith("ODS_") or name in _NOT_SETTINGS or value == "":
            continue
        if "__" in name or name in known:
            tree = _merge(tree, _nest(name.removeprefix("ODS_").lower().replace("__", "."), value))
        elif hint := did_you_mean(name, known, cutoff=0.8):  # anything further off is another program's
            raise OdsError(ErrorKind.MISCONFIGURED, f"Unknown setting {name} in the environment.{hint}")
    return tree


def _read_options(options: Mapping[str, Any]) -> Tree:
    keys = {key.removeprefix("research."): key for key in setting_names() if key.startswith("research.")} | _OPTIONS
    tree: Tree = {}
    for name, value in options.items():
        if name == "no_review":
            name, value = "review", False if value else None
        if name == "no_model" or value is None:
            continue
        if name not in keys:
            raise OdsError(ErrorKind.INVALID_INPUT, f"Unknown option {name}.{did_you_mean(name, keys)}")
        if keys[name] in _LIST_KEYS:
            value = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
        tree = _merge(tree, _nest(keys[name], value))
    if options.get("no_model") and options.get("model"):
        raise OdsError(ErrorKind.INVALID_INPUT, "--model and --no-model contradict each other. Give one of them.")
    return _merge(tree, _nest("model.name", None)) if options.get("no_model") else tree


def _nest(key: str, value: Any) -> Tree:
    head, dot, rest = key.partition(".")
    return {head: _nest(rest, value) if dot else value}


def _merge(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merge(under.get(key), value) for key, value in over.items()}


def _validate(layers: dict[str, Tree]) -> Settings:
    merged: Tree = {}
    for layer in layers.values():
        merged = _merge(merged, layer)
    merged.pop("neural", None)  # files and variables may still name this extra, which is gone
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        raise OdsError(ErrorKind.MISCONFIGURED, _explain(error.errors()[0], layers)) from None


def _explain(problem: ErrorDetails, layers: dict[str, Tree]) -> str:
    """Name the key as the user wrote it, and where. Never repeat the value, which may be a secret."""
    path = [
        str(part)
        for part in problem["loc"][: 3 if problem["loc"][:1] == ("mcp_servers",) else 2]
        if isinstance(part, str)
    ]
    unknown = problem["type"] == "extra_forbidden"
    if unknown and isinstance(problem["input"], dict):
        path += list(problem["input"])[:1]
    origin = next((name for name, layer in reversed(layers.items()) if _holds(layer, path)), "the settings")
    spell = variable_for if origin == "the environment" else str
    key = spell(".".join(path))
    if not unknown and origin == "the options" and path[0] == "research":
        flag = path[-1].replace("_", "-").removesuffix("s" if path[-1].endswith(("sites", "sources")) else "")
        return f"Bad value for --{flag}: {_reason(problem)}. Correct it, or leave it out."
    if not unknown:
        return f"Bad value for {key} in {origin}: {_reason(problem)}. Correct it, or leave it out."
    homes = [name.rpartition(".")[0] for name in setting_names() if name.rpartition(".")[2] == path[-1]]
    if homes and spell is str:
        places = " or ".join(f"under [{home}]" if home else "above the first [section]" for home in homes)
        return f"The setting {path[-1]} is misplaced in {origin}. Put it {places}."
    return f"Unknown setting {key} in {origin}.{did_you_mean(key, map(spell, setting_names()), cutoff=0.3)}"


def _reason(problem: ErrorDetails) -> str:
    if problem["type"] == "model_type":
        return "it must be a [section] of keys"
    if problem["loc"][-1:] == ("lang",):
        return "it must be a language code in plain letters, such as en or zh"
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "value_error":  # a library's complaint may quote the value
        reason = re.sub(r"""'.*'|".*\"""", "the value", reason)
    return reason[:1].lower() + reason[1:]


def _holds(tree: Any, path: list[str]) -> bool:
    return not path or (isinstance(tree, dict) and path[0] in tree and _holds(tree[path[0]], path[1:]))
