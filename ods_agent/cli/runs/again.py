"""ods runs resume, replay and refresh. Each prints what `ods ask` does."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ods_agent.cli.options import Config, Json, ModelName, Quiet, RunName, SkillsDirs
from ods_agent.cli.saving import Target

Output = Annotated[Path | None, Option("-o", "--output", metavar="FILE", help="Write the report here.")]


def _target(output: Path | None, config: Path | None, run: str) -> Target | None:
    return Target.checked(output, config, runs=[run]) if output else None


def resume(
    run: RunName = "last",
    model: ModelName = None,
    output: Output = None,
    as_json: Json = False,
    quiet: Quiet = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Example:
      ods runs resume last

    Finish a run that was interrupted or stopped, repeating no search, page or model call.
    """
    from ods_agent.agent import Agent
    from ods_agent.cli.follow_run import follow
    from ods_agent.cli.progress import user_prompt

    agent = Agent(config, model=model, skills_dir=skills_dir, ask_user=user_prompt())
    follow(
        lambda events: agent.resume(run, on_event=events),
        as_json=as_json,
        output=_target(output, config, run),
        config=config,
        skills_dir=skills_dir,
        quiet=quiet,
    )


def replay(
    run: RunName = "last", output: Output = None, as_json: Json = False, quiet: Quiet = False, config: Config = None
) -> None:
    """\b
    Example:
      ods runs replay 20260131-0915

    Work a run's report out again from its record, with no network and no model.
    """
    from ods_agent.agent import replay as replay_folder
    from ods_agent.cli.follow_run import follow
    from ods_agent.core.config import load_settings
    from ods_agent.runs.history import find_run

    folder = find_run(load_settings(config).runs_dir, run)
    follow(
        lambda events: replay_folder(folder, events),
        as_json=as_json,
        output=_target(output, config, run),
        config=config,
        quiet=quiet,
    )


def refresh(
    run: RunName = "last",
    model: ModelName = None,
    output: Output = None,
    as_json: Json = False,
    quiet: Quiet = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Example:
      ods runs refresh last

    Ask a run's question again, and lead with what is new, what changed and what is gone.
    """
    from ods_agent.agent import Agent
    from ods_agent.cli.follow_run import follow

    agent = Agent(config, model=model, skills_dir=skills_dir)
    follow(
        lambda events: agent.refresh(run, on_event=events),
        as_json=as_json,
        output=_target(output, config, run),
        config=config,
        skills_dir=skills_dir,
        quiet=quiet,
    )
