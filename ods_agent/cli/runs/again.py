"""ods runs resume, replay and refresh. Each prints what `ods ask` does."""

from typing import Unpack

from ods_agent.cli.ask import show_run
from ods_agent.cli.options import Flags, RunName, of_ask
from ods_agent.cli.saving import Target


def _target(run: str, flags: Flags) -> Target | None:
    return Target.checked(flags["output"], flags["config"], runs=[run]) if flags["output"] else None


@of_ask(only="model output as_json quiet skills_dir config")
def resume(run: RunName = "last", **flags: Unpack[Flags]) -> None:
    """\b
    Example:
      ods runs resume last

    Finish a run that was interrupted or stopped, repeating no search, page or model call.
    """
    show_run(lambda agent, events: agent.resume(run, on_event=events), flags, _target(run, flags))


@of_ask(only="output as_json quiet config")
def replay(run: RunName = "last", **flags: Unpack[Flags]) -> None:
    """\b
    Example:
      ods runs replay 20260131-0915

    Work a run's report out again from its record, with no network and no model.
    """
    from ods_agent.agent import replay as replay_folder
    from ods_agent.cli.follow_run import follow
    from ods_agent.core.config import load_settings
    from ods_agent.runs.history import find_run

    folder = find_run(load_settings(flags["config"]).runs_dir, run)  # with no agent, which would load skills
    follow(
        lambda events: replay_folder(folder, events),
        as_json=flags["as_json"],
        output=_target(run, flags),
        config=flags["config"],
        quiet=flags["quiet"],
    )


@of_ask(only="model output as_json quiet skills_dir config")
def refresh(run: RunName = "last", **flags: Unpack[Flags]) -> None:
    """\b
    Example:
      ods runs refresh last

    Ask a run's question again, and lead with what is new, what changed and what is gone.
    """
    show_run(lambda agent, events: agent.refresh(run, on_event=events), flags, _target(run, flags))
