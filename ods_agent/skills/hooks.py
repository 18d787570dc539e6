"""Hooks run before and after every skill call. Three ship: permissions, the audit log and metrics."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ods_agent.core.base import Record
from ods_agent.core.config.settings import user_folder
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope
from ods_agent.core.safe_files import Log
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.language import pattern
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

_LONGEST_VALUE = 300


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


class Permissions(Hook):
    def before(self, call: Call) -> None:
        name, wiring, allowed = call.skill.name, call.context.wiring, call.context.settings.permissions
        if name in allowed.deny_skills:
            raise OdsError(ErrorKind.DENIED, f"The setting permissions.deny_skills denies {name}.")
        for need in call.skill.permissions:
            if getattr(allowed, need) == "deny":
                raise OdsError(ErrorKind.DENIED, f"{name} needs {need}, which the setting permissions.{need} denies.")
        if "side_effects" in call.skill.permissions and wiring.caller == "model" and allowed.side_effects == "ask":
            shown = json.dumps(
                call.context.settings.redactor.data(dict(call.arguments)), ensure_ascii=False, default=str
            )
            reply = wiring.ask_user and wiring.ask_user(f"{name} has side effects. Run it with {shown}? [y/N]")
            if not pattern("(?i)<<yes>>").fullmatch(str(reply).strip()):
                message = f"{name} has side effects, so it needs your consent. Use: ods skill run {name}"
                raise OdsError(ErrorKind.DENIED, message)


def audit_log() -> Path:
    return user_folder("data") / "audit.jsonl"


class AuditTrail(Hook):
    def __init__(self) -> None:
        self._log = Log(audit_log())

    def after(self, call: Call, envelope: Envelope) -> None:
        arguments = call.context.settings.redactor.data(to_jsonable_python(dict(call.arguments), fallback=str))
        for name, value in arguments.items():
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            if (shown := without_private_parts(text[: 2 * _LONGEST_VALUE])[:_LONGEST_VALUE]) != text:
                arguments[name] = f"{shown}…" if len(text) > _LONGEST_VALUE else shown
        entry = {"time": envelope.timestamp.isoformat(), "skill": call.skill.name, "caller": call.context.wiring.caller}
        entry |= {"arguments": arguments}
        failure = {"error": envelope.error, "message": envelope.message, "traceback": call.traceback}
        self._log.add({**entry, "success": envelope.success, **({} if envelope.success else failure)})


class Stats(Record):
    skill: str
    calls: int
    success_rate: float
    p50_seconds: float
    p95_seconds: float
    p99_seconds: float


class Metrics(Hook):
    def __init__(self) -> None:
        self._log = Log(user_folder("data") / "metrics.jsonl")

    def after(self, call: Call, envelope: Envelope) -> None:
        self._log.add([call.skill.name, envelope.success, envelope.seconds])

    def stats(self) -> list[Stats]:
        calls = defaultdict(list)
        for skill, success, seconds in self._log.entries():
            calls[skill].append((seconds, success))
        return [
            Stats(
                skill=skill,
                calls=len(made),
                success_rate=round(sum(success for _, success in made) / len(made), 4),
                **{f"p{p}_seconds": sorted(made)[math.ceil(len(made) * p / 100) - 1][0] for p in (50, 95, 99)},
            )
            for skill, made in sorted(calls.items())
        ]
