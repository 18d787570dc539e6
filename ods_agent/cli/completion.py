"""What the shell offers on Tab."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import wraps
from itertools import islice
from typing import TYPE_CHECKING

from typer import Context

from ods_agent.core.errors import OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.core.config import Settings

Offers = Callable[[Context, str], Iterator[tuple[str, str]]]  # each a value and its help

_MOST_RUNS = 30
_HELP_COLUMNS = 60
_NOT_PLAIN = re.compile(r"[^\w .,?/+，。？、-]")  # zsh evaluates the help, and Typer reads it as markup


def _for_the_shell(offers: Offers) -> Offers:
    """Whatever goes wrong, nothing may spill into the line that is being typed."""

    @wraps(offers)
    def guarded(context: Context, incomplete: str) -> Iterator[tuple[str, str]]:
        found = []
        with suppress(Exception), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            found = list(offers(context, incomplete))
        return ((value, shorten(_NOT_PLAIN.sub(" ", about), _HELP_COLUMNS)) for value, about in found)

    return guarded


@_for_the_shell
def runs(context: Context, incomplete: str) -> Iterator[tuple[str, str]]:
    """The newest that fit, this folder's first."""
    from ods_agent.runs.folder import RunFolder
    from ods_agent.runs.history import run_ids, runs_elsewhere

    runs_dir = _settings(context).runs_dir
    homes = dict.fromkeys(run_ids(runs_dir), runs_dir)
    yield "last", "The newest run in this folder"
    with suppress(OdsError):
        homes |= {run_id: home for run_id, home in runs_elsewhere(listed_only=True).items() if run_id not in homes}
    for run_id in islice((run_id for run_id in homes if run_id.startswith(incomplete)), _MOST_RUNS):
        with suppress(OdsError):
            yield run_id, RunFolder(homes[run_id] / run_id).info().question


@_for_the_shell
def skills(context: Context, incomplete: str) -> Iterator[tuple[str, str]]:
    """Not the tools of MCP servers, which would have to be started."""
    from ods_agent.skills.discovery import discover

    found, _ = discover(_settings(context).model_copy(update={"mcp_servers": {}}))
    return iter(sorted((skill.name, skill.description) for skill in found))


@_for_the_shell
def providers(context: Context, incomplete: str) -> Iterator[tuple[str, str]]:
    from ods_agent.sources.providers.loading import known_providers

    return ((name, "") for name in known_providers())


def _settings(context: Context) -> "Settings":
    from ods_agent.core.config import load_settings

    config = context.params.get("config") or context.find_root().params.get("config")
    return load_settings(config, skills_dir=context.params.get("skills_dir") or None)
