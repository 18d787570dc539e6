"""ods skill"""

import json
from typing import Annotated, Any

import typer

from ods_agent.cli.options import Config, Json, group
from ods_agent.cli.output import complain, exit_status_of, print_json, print_table
from ods_agent.errors import ErrorKind, OdsError

app = group("List and run skills.")


@app.command("list")
def list_skills(as_json: Json = False, config: Config = None) -> None:
    """List the skills."""
    from ods_agent.agent import Agent

    skills = Agent(config)._registry.skills.values()
    if as_json:
        print_json([{"name": skill.name, "description": skill.description} for skill in skills])
    else:
        print_table(["Skill", "What it does"], [(skill.name, skill.description) for skill in skills])


@app.command()
def run(
    name: str,
    pairs: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None,
    given: Annotated[str, typer.Option("--input", metavar="JSON", help="The arguments as a JSON object.")] = "{}",
    as_json: Json = False,
    config: Config = None,
) -> None:
    """Run one skill."""
    from ods_agent.agent import Agent

    envelope = Agent(config).run_skill(name, _arguments(given, pairs or []))
    if as_json or envelope.success:
        print_json(envelope if as_json else envelope.data)
    if envelope.error:
        complain(envelope.message)
        raise typer.Exit(exit_status_of(envelope.error))


def _arguments(given: str, pairs: list[str]) -> dict[str, Any]:
    try:
        return {**json.loads(given), **dict(pair.split("=", 1) for pair in pairs)}
    except (ValueError, TypeError):
        raise OdsError(ErrorKind.INVALID_INPUT, "Give arguments as key=value, or --input with a JSON object.") from None
