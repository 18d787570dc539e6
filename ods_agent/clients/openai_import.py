"""Importing `openai`, which only a run with a model does.

Four fifths of that time go to its packages of types, which no call of ours uses. They are put off until asked for.
"""

import sys
import threading
from importlib import reload
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ods_agent.clients.chat_connection import Connection


def connection_class() -> "type[Connection]":
    if "openai" not in sys.modules:
        types = _lazy_package("openai.types", find_spec("openai"))
        if types and (responses := _lazy_package("openai.types.responses", types.__spec__)):
            vars(types)["responses"] = responses
    from ods_agent.clients.chat_connection import Connection

    return Connection


def _lazy_package(name: str, parent: ModuleSpec | None) -> ModuleType | None:
    """Its modules can be imported singly. Its `__init__`, which imports them all, runs when a name is asked of it."""
    spec = parent and PathFinder.find_spec(name, parent.submodule_search_locations)
    if not spec:  # this version of the library has no such package
        return None
    package, loading = module_from_spec(spec), threading.RLock()

    def look_up(attribute: str) -> Any:
        with loading:
            reload(package)
        if attribute not in vars(package):
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        return vars(package)[attribute]

    vars(package)["__getattr__"] = look_up
    return sys.modules.setdefault(name, package)
