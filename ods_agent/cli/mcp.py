"""ods mcp"""

from importlib.util import find_spec
from typing import Annotated

import typer

from ods_agent.cli.options import Config, ModelName, NoModel, SkillsDirs, Sources
from ods_agent.cli.output import results
from ods_agent.core.errors import ErrorKind, OdsError, how_to_install


def mcp(
    source: Sources = None,
    model: ModelName = None,
    no_model: NoModel = False,
    skills_dir: SkillsDirs = None,
    wait: Annotated[
        float,
        typer.Option(min=0, metavar="SECONDS", help="After this long, tell the host to ask again. The work goes on."),
    ] = 50,
    config: Config = None,
) -> None:
    """\b
    Example, in an MCP host's settings:
      {"mcpServers": {"ods": {"command": "ods", "args": ["mcp"]}}}

    Serve research, report checking and the permitted skills over stdio.
    """
    if not find_spec("mcp"):
        raise OdsError(ErrorKind.MISCONFIGURED, f"This needs the mcp extra. {how_to_install('mcp')}")
    from ods_agent.agent import Agent
    from ods_agent.mcp_server import serve

    serve(Agent(config, source=source, model=model, no_model=no_model, skills_dir=skills_dir), results(), wait)
