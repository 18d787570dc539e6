"""Finding the skills that there are."""

import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module

from ods_agent.skills import builtin
from ods_agent.skills.contract import Skill


def discover() -> Iterator[Skill]:
    for found in pkgutil.iter_modules(builtin.__path__, f"{builtin.__name__}."):
        for _, kind in inspect.getmembers(import_module(found.name), inspect.isclass):
            if issubclass(kind, Skill) and kind.__module__ == found.name:
                yield kind()
