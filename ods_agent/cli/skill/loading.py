"""What every `ods skill` command starts with."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ods_agent.cli import completion
from ods_agent.cli.hints import hint_at_unused_files

if TYPE_CHECKING:
    from ods_agent.skills.context import Context

SkillName = Annotated[
    str, typer.Argument(metavar="NAME", help="The skill's name.", show_default=False, autocompletion=completion.skills)
]


@contextmanager
def loaded(config: Path | None, skills_dir: list[Path] | None, **options: Any) -> Iterator["Context"]:
    """A context with the skills loaded. Within the block their code may run, so nothing reaches standard output."""
    from ods_agent.agent import Agent
    from ods_agent.cli.skill.messages import TellingRecorder
    from ods_agent.skills.registry import registry_of

    hint_at_unused_files(config, skills_dir)
    with _output_to_stderr():
        agent = Agent(config, skills_dir=skills_dir, **options)
        context = agent.context(TellingRecorder())
        for problem in registry_of(context).problems:
            context.recorder.warn(problem)
        yield context


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """The descriptor too, for the sake of a skill that starts a program."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
