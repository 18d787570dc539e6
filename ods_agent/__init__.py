"""A research agent whose every sentence traces to a passage it read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ods_agent.core import __version__ as __version__

if TYPE_CHECKING:
    from ods_agent.agent import Agent, ask
    from ods_agent.clients.http import HttpClient
    from ods_agent.core.errors import ErrorKind, OdsError
    from ods_agent.core.records import Envelope, Result, Route
    from ods_agent.skills.context import Context
    from ods_agent.skills.contract import Skill
    from ods_agent.skills.hooks import Hook

__all__ = [
    "Agent",
    "Context",
    "Envelope",
    "ErrorKind",
    "Hook",
    "HttpClient",
    "OdsError",
    "Result",
    "Route",
    "Skill",
    "ask",
]

# Imported on first use, so that `ods --help` pays for none of them.
_HOMES = {
    "Agent": "agent",
    "ask": "agent",
    "Context": "skills.context",
    "Skill": "skills.contract",
    "Hook": "skills.hooks",
    "HttpClient": "clients.http",
    "Envelope": "core.records",
    "Result": "core.records",
    "Route": "core.records",
    "ErrorKind": "core.errors",
    "OdsError": "core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
