"""ods skill run"""

import os
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from ods_agent.cli.options import Config, Json, ModelName, NoModel, SkillsDirs, Sources
from ods_agent.cli.output import complain, exit_status_of, print_json, print_outline, print_text
from ods_agent.cli.skill.loading import SkillName, load_skills
from ods_agent.core.errors import OdsError
from ods_agent.core.text import is_web_address, printable

_TAKE_TYPED_PATHS = {"list_tables": ["path"], "query_table": ["path"], "compare": ["old", "new"]}


def run(
    name: SkillName,
    pairs: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Dots reach into objects; commas make lists.")
    ] = None,
    given: Annotated[
        str, typer.Option("--input", metavar="JSON", help="The arguments as a JSON object.", show_default=False)
    ] = "{}",
    source: Sources = None,
    model: ModelName = None,
    no_model: NoModel = False,
    as_json: Json = False,
    skills_dir: SkillsDirs = None,
    config: Config = None,
) -> None:
    """\b
    Examples:
      ods skill run search query="SQLite WAL"
      ods skill run fetch_page --input '{"url": "https://sqlite.org/wal.html"}' --json
      ods skill run search_files query=retention --source notes/
      ods skill run query_table path=orders.xlsx sql="SELECT count(*) FROM data"

    Run one skill. In a terminal, it asks for the required fields that you leave out.
    """
    from ods_agent.cli.skill.arguments import ask_for_missing, read_arguments
    from ods_agent.core.records import Envelope

    try:
        arguments = read_arguments(given, pairs or [])
        for field in _TAKE_TYPED_PATHS.get(name, []):
            if paths := _typed_paths(arguments.get(field)):
                arguments[field], source = paths if len(paths) > 1 else paths[0], [*(source or []), *paths]
        context = load_skills(config, skills_dir, source=source, model=model, no_model=no_model)
        if sys.stdin and sys.stdin.isatty():
            ask_for_missing(context, name, arguments)
        envelope = context.run_skill(name, arguments)
    except OdsError as error:
        now = datetime.now(UTC)
        envelope = Envelope(success=False, message=error.message, error=error.kind, timestamp=now, seconds=0)
    if as_json:
        print_json(envelope)
    elif envelope.success:
        print_text(printable(envelope.message))
        if _hides(envelope.message, envelope.data):
            print_text()
            print_outline(envelope.data, skip_empty=True)
    if envelope.error:
        complain(envelope.message)
        raise typer.Exit(exit_status_of(envelope.error))


def _typed_paths(path: object) -> list[str]:
    """Whoever types a path here may read that file. Anyone else reaches only the sources that the user gave."""
    if isinstance(path, str):
        return [path] if os.path.lexists(path) or is_web_address(path) else path.split(",")
    return [str(one) for one in path] if isinstance(path, list) else []


def _hides(message: str, data: Any) -> bool:
    """Whether the message leaves out most of the data's words, as "5 found" does."""
    words = re.findall(r"\w+", " ".join(_values(data)).lower())
    said = set(re.findall(r"\w+", message.lower()))
    return sum(len(word) for word in words if word not in said) > sum(map(len, words)) / 2


def _values(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield str(data)
