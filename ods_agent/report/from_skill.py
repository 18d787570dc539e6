"""What a skill gave, as the report of a run that was handed to it, or as one source among others."""

import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from ods_agent.core.records import Page
from ods_agent.core.report import Block, Report, title_for
from ods_agent.core.text import command_line, printable, shorten
from ods_agent.evidence.places import without_marks
from ods_agent.language import say

_MOST_LINES = 200


def result(question: str, language: str, skill: str, message: str) -> Report:
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    notes = [say(language, "from_skill", skill)]
    if len(lines) > _MOST_LINES:
        notes.append(say(language, "cut_short"))
    return Report(
        title=title_for(question), language=language, body=list(map(_block, lines[:_MOST_LINES])), notes=notes
    )


def as_page(skill: str, arguments: dict[str, Any], message: str, today: date) -> Page:
    """A result as a source. Its title says what was asked, since the result alone may not."""
    asked = ", ".join(f"{name}={value}" for name, value in arguments.items())
    url = shorten(f"skill:{skill}({asked})", 300)
    return Page(
        url=url,
        title=shorten(f"{skill} ({asked})" if asked else skill, 160),
        text=without_marks(printable(message)),
        published=today,
    )


def how_to_run(question: str, language: str, skill: str, schema: dict[str, Any], folders: Sequence[Path]) -> Report:
    """With no model to fill in the arguments, the user is given the command."""
    values = {field: field.upper() for field in schema.get("required", [])} | _named_choices(schema, question)
    words = ["ods", "skill", "run", skill, *(f"{field}={value}" for field, value in values.items())]
    words += [part for folder in folders for part in ("--skills-dir", folder.as_posix())]
    body = [
        Block(kind="paragraph", text=say(language, "run_it_yourself", skill)),
        Block(kind="code", text=command_line(words)),
    ]
    return Report(title=title_for(question), language=language, body=body)


def _block(line: str) -> Block:
    mark, _, rest = line.partition(" ")
    if set(mark) == {"#"} or mark == "-":
        return Block(kind="item" if mark == "-" else "heading", text=rest)
    return Block(kind="paragraph", text=line)


def _named_choices(schema: dict[str, Any], question: str) -> dict[str, str]:
    """Optional fields of which the question names one choice. Left out, they would answer another question."""
    said, named = set(re.findall(r"\w{3,}", question.casefold())), {}
    for field, about in schema.get("properties", {}).items():
        forms = [about, *about.get("anyOf", [])] if isinstance(about, dict) else []
        choices = [str(choice) for form in forms if isinstance(form, dict) for choice in form.get("enum", [])]
        found = [choice for choice in choices if choice.casefold() in said]
        if len(found) == 1 and field not in schema.get("required", []):
            named[field] = found[0]
    return named
