"""ods route"""

from ods_agent.cli.hints import hint_at_unused_files
from ods_agent.cli.options import Config, Json, ModelName, NoModel, Question, SkillsDirs, Sources
from ods_agent.cli.output import print_json, print_text, warn
from ods_agent.core.text import printable


def route(
    question: Question,
    source: Sources = None,
    model: ModelName = None,
    no_model: NoModel = False,
    as_json: Json = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Example:
      ods route "latest SQLite release" --json

    Show what Decision makes of a question, without searching.
    """
    from ods_agent.agent import Agent

    hint_at_unused_files(config, skills_dir)
    found = Agent(config, source=source, model=model, no_model=no_model, skills_dir=skills_dir).route(
        " ".join(question)
    )
    for warning in found.warnings:
        warn(warning)
    if as_json:
        print_json(found)
        return
    for name, value in found.model_dump(mode="json", exclude={"warnings"}).items():
        if value:
            print_text(
                printable(f"{name.replace('_', ' '):13} {'; '.join(value) if isinstance(value, list) else value}")
            )
