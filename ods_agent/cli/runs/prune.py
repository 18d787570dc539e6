"""ods runs prune"""

import re
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from ods_agent.cli.options import Config, Json
from ods_agent.cli.output import FAILED, complain, confirmed, print_json, print_text, tell
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

if TYPE_CHECKING:
    from ods_agent.runs.folder import RunFolder

_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}


def prune(
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Remove runs older than this: 12h, 30d, 2w or 1y.")
    ] = None,
    keep: Annotated[int | None, typer.Option(metavar="N", min=0, help="Keep the newest N, however old.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove without asking.")] = False,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods runs prune --older-than 30d
      ods runs prune --keep 100 --yes

    Remove old runs, after listing them. Outside a terminal, nothing is removed without --yes.
    """
    from ods_agent.core.config import load_settings
    from ods_agent.runs.history import prunable
    from ods_agent.runs.store import RunStore

    if older_than is None and keep is None:
        raise OdsError(ErrorKind.INVALID_INPUT, "Say which runs to remove, with --older-than 30d or --keep 100.")
    runs_dir = load_settings(config).runs_dir
    runs = prunable(runs_dir, None if older_than is None else _age(older_than), keep or 0)
    for run in runs:
        (tell if as_json else print_text)(f"{run.id}  {_question(run)}")
    agreed = bool(runs) and (yes or confirmed(f"Remove {_count(len(runs))} from {runs_dir}?"))
    removed = []
    for run in runs if agreed else []:
        try:
            run.remove()  # it may have been resumed while the user was deciding
            removed.append(run.id)
        except OdsError as error:
            complain(error.message)
    if removed:
        with suppress(OdsError):  # the next search will do it
            RunStore(patience=5).unlist(removed)
    if as_json:
        print_json({"selected": [run.id for run in runs], "removed": removed})
    if agreed:
        tell(f"Removed {_count(len(removed))}.")
        raise typer.Exit(FAILED if len(removed) < len(runs) else 0)
    tell(f"Nothing was removed. --yes would remove {_count(len(runs))}." if runs else "There is no run to remove.")


def _age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"([0-9]{1,6})([hdwy])", text.strip())):
        raise OdsError(ErrorKind.INVALID_INPUT, f"--older-than takes an age such as 12h, 30d or 2w, not “{text}”.")
    return timedelta(hours=int(match[1]) * _HOURS[match[2]])


def _question(run: "RunFolder") -> str:
    try:
        return shorten(run.info().question, 80)
    except OdsError:
        return "(its run.json cannot be read)"


def _count(number: int) -> str:
    return f"{number:,} run{'s' * (number != 1)}"
