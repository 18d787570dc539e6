"""The checks of `ods doctor`. Each returns what it found, or raises an `OdsError` that says how to mend it."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ods_agent.clients.chat import ChatClient
from ods_agent.clients.model import Model
from ods_agent.clients.structured import salvage
from ods_agent.core.base import Record
from ods_agent.core.config import Settings, load_settings, with_options
from ods_agent.core.config.loading import config_path
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.steps import Recorder
from ods_agent.core.text import one_line
from ods_agent.core.threads import before_deadline, side_by_side, time_left, time_limit
from ods_agent.skills.discovery import discover
from ods_agent.skills.registry import Registry, check_settings
from ods_agent.sources.web.search import FROM_CHINA, KEYLESS, OUT_OF_REACH, WebSearch

Check = Callable[[], str]


class Diagnosis(Record):
    name: str
    ok: bool
    message: str
    error: ErrorKind | None = None


class Readiness(Record):
    ready: bool


def check_up(config: Path | None, skills_dir: list[Path] | None, seconds: float) -> list[Diagnosis]:
    """The first finding is about the settings. If they cannot be read, it is the only one."""
    try:
        settings = load_settings(config, skills_dir=skills_dir)
    except OdsError as error:
        return [Diagnosis(name="settings", ok=False, message=one_line(error.message), error=error.kind)]
    return side_by_side(lambda item: _run(*item, settings, seconds), _checks(config_path(config), settings).items())


def _checks(path: Path, settings: Settings) -> dict[str, Check]:
    models = settings.model.names if settings.model.name else []
    return {
        "settings": lambda: f"Read {path}." if path.exists() else f"No file at {path}; `ods init` writes one.",
        "runs folder": partial(_folder, settings.working_dir / settings.runs_dir, "ODS_RUNS_DIR"),
        "data folder": partial(_folder, user_folder("data"), "ODS_HOME"),
        "cache folder": partial(_folder, user_folder("cache"), "ODS_HOME"),
        "skills": partial(_skills, settings),
        **{f"search {name}": partial(_provider, settings, name) for name in settings.search.provider_names},
        **(
            {f"model {name}": partial(_model, settings, name) for name in models} or {"model": partial(_none, settings)}
        ),
    }


def _run(name: str, check: Check, settings: Settings, seconds: float) -> Diagnosis:
    kind = None
    with time_limit(seconds):
        try:
            message = before_deadline(check)
        except OdsError as error:
            kind, message = error.kind, error.message
        except Exception as error:  # one broken plug-in must not hide the other findings
            kind, message = ErrorKind.INTERNAL, f"{type(error).__name__}: {error}"
        if kind and not time_left():
            kind = ErrorKind.TIMEOUT
            message = f"No answer within {seconds:g} s. Check its address and your proxy, or give a longer --timeout."
    if kind in OUT_OF_REACH and name.removeprefix("search ") in KEYLESS:
        message += f" {FROM_CHINA}"
    name, message = (one_line(settings.redactor.text(text)) for text in (name, message))
    return Diagnosis(name=name, ok=not kind, message=message, error=kind)


def _folder(path: Path, variable: str) -> str:
    """A folder that is not there yet is left unmade."""
    try:
        tempfile.TemporaryFile(dir=next(folder for folder in (path, *path.parents) if folder.exists())).close()
    except (OSError, StopIteration):
        message = f"Cannot write in {path}. Set {variable} to a writable folder."
        raise OdsError(ErrorKind.MISCONFIGURED, message) from None
    return f"{path} is writable."


def _skills(settings: Settings) -> str:
    skills, problems = discover(settings)
    problems = Registry(skills, problems=problems).problems
    for skill in skills:
        try:
            check_settings(skill, settings)
        except OdsError as error:
            problems.append(error.message)
    if problems:
        raise OdsError(ErrorKind.MISCONFIGURED, " | ".join(problems))
    return f"{len(skills)} loaded."


def _provider(settings: Settings, name: str) -> str:
    alone = with_options(settings, {"search": name})  # so that another's fault is not taken for its own
    if hits := WebSearch(alone).probe(name):
        return f"A test search found {hits} hit{'s' if hits > 1 else ''}."
    message = "A common word found nothing, so it may be blocked. Check the network, or change ODS_SEARCH__PROVIDERS."
    raise OdsError(ErrorKind.UNAVAILABLE, message)


def _model(settings: Settings, name: str) -> str:
    client = ChatClient(settings)
    reply = Model(lambda: client, settings, Recorder(), name).ask(
        'Reply with this JSON and nothing else: {"ready": true}'
    )
    try:
        salvage(reply, Readiness)
    except ValueError:
        return f"It answers at {client.base_url}, but not in JSON. Where it cannot plan, the rules will."
    return f"It answers at {client.base_url}."


def _none(settings: Settings) -> str:
    model = settings.model
    if model.preset or model.base_url or model.names:
        raise OdsError(ErrorKind.MISCONFIGURED, "A model is set up but unused, as it has no name. Set ODS_MODEL__NAME.")
    return "None is set, so reports quote their sources."
