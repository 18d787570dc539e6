"""Outside a run there is no report to hold warnings, so they are shown as they come."""

from typing import Any

from ods_agent.cli.output import tell
from ods_agent.core.steps import Recorder


class TellingRecorder(Recorder):
    def warn(self, message: str) -> None:
        if message not in self.warnings:
            tell(f"warning: {message}", "yellow")
        super().warn(message)

    def note(self, event: str, **details: Any) -> None:
        if event == "warning":
            self.warn(details["message"])
