"""The settings allow or deny what a skill says it needs."""

import json

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.language import pattern
from ods_agent.skills.hooks import Call, Hook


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
