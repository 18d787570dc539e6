"""Hooks run before and after every skill call. Three ship: permissions, the audit log and metrics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ods_agent.core.records import Envelope
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


@dataclass
class Call:
    skill: Skill
    arguments: Mapping[str, Any]
    context: Context
    traceback: str | None = None  # set if the skill raised what it should not have


class Hook:
    def before(self, call: Call) -> None:
        """Raise `OdsError` to refuse the call."""

    def after(self, call: Call, envelope: Envelope) -> None:
        """Called for every outcome, refusals included."""
