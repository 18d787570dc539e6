"""Formats that installed packages add. An entry point is named after a file ending, and gives Markdown for bytes."""

from functools import cache
from importlib.metadata import EntryPoint

from ods_agent.core.plugins import blamed_on, plugins_for


@cache
def plugins() -> dict[str, EntryPoint]:
    """By ending. A package's code runs only when a file with its ending is read."""
    return {f".{point.name.lower().lstrip('.')}": point for point in plugins_for("formats")}


def plugin_version(suffix: str) -> str:
    point = plugins().get(suffix)
    return f"{point.value} {point.dist.version if point.dist else ''}" if point else ""


def read_with(plugin: EntryPoint, body: bytes) -> str:
    with blamed_on(f"The reader {plugin.value} failed", "Check the file, or update that package."):
        text = plugin.load()(body)
        if not isinstance(text, str):
            raise TypeError(f"it gave {type(text).__name__}, not text")
        return text
