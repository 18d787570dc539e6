"""What every `ods skill` command starts with."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ods_agent.cli import completion
from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.output import warn

if TYPE_CHECKING:
    from ods_agent.skills.context import Context

SkillName = Annotated[
    str, typer.Argument(metavar="NAME", help="The skill's name.", show_default=False, autocompletion=completion.skills)
]


def load_skills(config: Path | None, skills_dir: list[Path] | None, **options: Any) -> "Context":
    """A context in which to call them. The user is told of those that did not load."""
    from ods_agent.agent import Agent
    from ods_agent.core.steps import Recorder
    from ods_agent.skills.registry import registry_of

    class TellingRecorder(Recorder):
        """Outside a run there is no report to hold warnings, so they are shown as they come."""

        def warn(self, message: str) -> None:
            if message not in self.warnings:
                warn(message)
            super().warn(message)

        def note(self, event: str, **details: Any) -> None:
            if event == "warning":
                self.warn(details["message"])

    hint_at_unused_files(config, skills_dir)
    context = Agent(config, skills_dir=skills_dir, **options).context(TellingRecorder())
    for problem in registry_of(context).problems:
        context.recorder.warn(problem)
    return context
