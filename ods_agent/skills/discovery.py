"""Finding skills: the built-in ones, packages' entry points, and the folders and MCP servers that the user names."""

import hashlib
import inspect
import pkgutil
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from ods_agent.core.config import Settings
from ods_agent.core.config.settings import McpServer
from ods_agent.core.errors import ErrorKind, OdsError, did_you_mean, how_to_install
from ods_agent.core.plugins import plugins_for
from ods_agent.skills import builtin
from ods_agent.skills.contract import PERMISSIONS, Skill

NAME = re.compile(r"\w[\w.&-]{0,63}")
_DECLARATIONS = {"permissions", "requires_skills", "requires_settings", "needs_context"}
_NEARLY = 0.85
_importing = threading.RLock()

Origin = tuple[str, Callable[[], Any]]  # its name for messages, and how to load a module, class or list of skills


def discover(settings: Settings) -> tuple[list[Skill], list[str]]:
    """The skills, and what was wrong with any that did not load. The first to take a name keeps it."""
    found: dict[str, tuple[Skill, str]] = {}
    problems = []
    with _importing:
        for origin, load in _origins(settings):
            for skill in _load(origin, load):
                if isinstance(skill, str):
                    problems.append(settings.redactor.text(skill))
                elif skill.name in found:
                    problems.append(f"Skipped {skill.name} in {origin}: the name is taken by {found[skill.name][1]}.")
                else:
                    found[skill.name] = skill, origin
    # A setting may be for a skill that is not loaded this time. One that nearly names a loaded skill is a slip.
    sections = sorted(settings.skills.keys() - map(str.lower, found))
    for name in [*settings.permissions.deny_skills, *sections]:
        if name not in found and (hint := did_you_mean(name, found, _NEARLY)):
            problems.append(f"The settings name a skill {name}, which is not loaded.{hint}")
    return [skill for skill, _ in found.values()], problems


def built_in() -> list[Skill]:
    modules = pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}.")
    return [kind() for module in modules for kind in _declared(import_module(module.name))]


def _origins(settings: Settings) -> Iterator[Origin]:
    yield "a built-in skill", built_in
    for point in plugins_for("skills"):
        yield f"the entry point {point.value}", point.load
    for folder in dict.fromkeys((settings.working_dir / folder).resolve() for folder in settings.skills_dirs):
        if not folder.is_dir():
            raise OdsError(
                ErrorKind.MISCONFIGURED, f"{folder} is not a folder. Check --skills-dir and ODS_SKILLS_DIRS."
            )
        for path in sorted(folder.glob("*.py")):
            if not path.name.startswith(("_", ".", "test_", "conftest")):
                yield str(path), partial(import_file, path)
    for name, server in settings.mcp_servers.items():
        yield f"the MCP server {name}", partial(_mcp_skills, name, server)


def _mcp_skills(name: str, server: McpServer) -> list[Skill]:
    if not find_spec("mcp"):
        raise OdsError(ErrorKind.MISCONFIGURED, f"It needs the mcp extra. {how_to_install('mcp')}")
    from ods_agent.skills.mcp_tools import skills_of  # importing mcp takes over a second

    return skills_of(name, server)


def import_file(path: Path) -> ModuleType:
    """Under a private name, so that it shadows nothing; and in `sys.modules`, where Pydantic looks for its types."""
    spec = spec_from_file_location(f"_ods_skill_{hashlib.sha256(bytes(path)).hexdigest()[:12]}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load(origin: str, load: Callable[[], Any]) -> Iterator[Skill | str]:
    """Each skill, or the reason that it is unusable."""
    try:
        loaded = load()
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == origin]
        reason = error.message if isinstance(error, OdsError) else f"{type(error).__name__}: {error}"
        yield f"Could not load {origin}{f', line {lines[-1]}' if lines else ''}: {reason}"
        return
    for item in _declared(loaded):
        try:
            yield _checked(item() if inspect.isclass(item) else item)
        except (Exception, SystemExit) as error:
            label = getattr(item, "__name__", None) or getattr(item, "name", "a skill")
            yield f"Could not load {label} from {origin}: {error}"


def _declared(loaded: Any) -> Iterable[Any]:
    if not inspect.ismodule(loaded):
        return loaded if isinstance(loaded, list) else [loaded]
    own = [item for item in vars(loaded).values() if inspect.isclass(item) and item.__module__ == loaded.__name__]
    return [
        kind
        for kind in dict.fromkeys(own)
        if issubclass(kind, Skill) and (hasattr(kind, "name") or not kind.__subclasses__())
    ]


def _checked(skill: object) -> Skill:
    if not isinstance(skill, Skill):
        raise ValueError("it is not a subclass of ods_agent.Skill")
    if not NAME.fullmatch(getattr(skill, "name", "")):
        raise ValueError("it needs a name of up to 64 letters, digits and underscores")
    if not getattr(skill, "description", "").strip():
        raise ValueError("it needs a description, which is what the router finds it by")
    by_schema = skill.input_schema is not None or type(skill).get_schema is not Skill.get_schema
    if by_schema == (inspect.isclass(skill.input_model) and issubclass(skill.input_model, BaseModel)):
        raise ValueError("it needs either an input_model, which is a Pydantic model, or an input_schema")
    if not set(skill.permissions) <= set(PERMISSIONS):
        raise ValueError(f"its permissions must be a tuple of some of {PERMISSIONS}")
    if isinstance(skill.requires_skills, str) or isinstance(skill.requires_settings, str):
        raise ValueError("what it requires must be a tuple of names")
    if inspect.iscoroutinefunction(skill.run):
        raise ValueError("its run must not be async; call asyncio.run inside it")
    for name in sorted(vars(type(skill)).keys() - _DECLARATIONS):  # misspelt, a permission would go unenforced
        if hint := did_you_mean(name, _DECLARATIONS, 0.9):
            raise ValueError(f"it sets {name}, which means nothing.{hint}")
    return skill
