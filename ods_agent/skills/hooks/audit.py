"""A line for every call, in the user's data folder, with secrets redacted."""

import json
from pathlib import Path

from pydantic_core import to_jsonable_python

from ods_agent.core.config.settings import user_folder
from ods_agent.core.records import Envelope
from ods_agent.core.safe_files import Log
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.skills.hooks import Call, Hook

_LONGEST_VALUE = 300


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
