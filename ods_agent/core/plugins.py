"""What installed packages add through entry points: skills, search providers and file formats."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import Redactor
from ods_agent.core.text import shorten


def plugins_for(kind: Literal["skills", "providers", "formats"]) -> list[EntryPoint]:
    """None of a package's code runs until its entry point is loaded."""
    return [point for point in _installed(*sys.path) if point.group == f"ods_agent.{kind}"]


@cache
def _installed(*search_path: str) -> list[EntryPoint]:
    """Finding them reads a file of every package, so it is done again only if the search path changes."""
    found = entry_points()
    return [point for group in found.groups if group.startswith("ods_agent.") for point in found.select(group=group)]


@contextmanager
def blamed_on(culprit: str, advice: str, redactor: Redactor | None = None) -> Iterator[None]:
    """Whatever a plug-in raises inside, even `SystemExit`, becomes an `OdsError` that names it."""
    try:
        yield
    except OdsError:
        raise
    except (Exception, SystemExit) as error:
        reason = shorten((redactor or Redactor()).text(f"{type(error).__name__}: {error}"), 200)
        raise OdsError(ErrorKind.MISCONFIGURED, f"{culprit} ({reason}). {advice}") from error
