"""Formats that installed packages add. An entry point is named after a file ending, and gives Markdown for bytes."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import shorten

ENTRY_POINTS = "ods_agent.formats"


@cache
def plugins() -> dict[str, EntryPoint]:
    """By ending. A package's code runs only when a file with its ending is read."""
    return {f".{point.name.lower().lstrip('.')}": point for point in entry_points(group=ENTRY_POINTS)}


def plugin_version(suffix: str) -> str:
    point = plugins().get(suffix)
    return f"{point.value} {point.dist.version if point.dist else ''}" if point else ""


def read_with(plugin: EntryPoint, body: bytes) -> str:
    try:
        read = plugin.load()
        text = read(body)
        if not isinstance(text, str):
            raise TypeError(f"it gave {type(text).__name__}, not text")
        return text
    except OdsError:
        raise
    except (Exception, SystemExit) as error:
        reason = shorten(f"{type(error).__name__}: {error}", 200)
        message = f"The reader {plugin.value} failed ({reason}). Check the file, or update that package."
        raise OdsError(ErrorKind.MISCONFIGURED, message) from error
