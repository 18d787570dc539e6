"""Where words stand in their file: `page 7`, `slide 3, notes` or `sheet "Q1", row 12`.

A place is a list of steps, outermost first. Each has a unit, whose wording is a phrase of the report's language.
"""

import re

from ods_agent.core.text import shorten
from ods_agent.language import say

_NUMBERED = "page|line|paragraph|row|slide|message|cell|chapter"
_NAMED = "sheet|attachment"
_BARE = "notes|header|footer|comment|recognised"
_STEP = rf'(?:(?:{_NUMBERED}) \d{{1,9}}|(?:{_NAMED}) "[^"\n]{{1,80}}"|{_BARE})'
_PARTS = re.compile(r'(\w+)(?: (\d+)| "([^"]+)")?')
PLACE_MARK = re.compile(rf"<!-- ({_STEP}(?:, {_STEP}){{0,11}}) -->")


def place_mark(*steps: str) -> str:
    """The line of an outline that says where the text after it stands."""
    return f"<!-- {', '.join(steps)} -->"


def named_step(unit: str, name: str) -> str:
    safe = shorten(re.sub(r'["<>]', "'", name), 80) or "?"
    return f'{unit} "{safe}"'


def without_marks(text: str) -> str:
    """A file must not be able to say that its words stand somewhere else."""
    return PLACE_MARK.sub("  ", text)  # with one space, what stood around a mark could join into another


def lines_below(place: str, count: int) -> str:
    """The place that many lines further down, if it counts lines."""
    return re.sub(r"(?<=\bline )\d+$", lambda number: str(int(number[0]) + count), place) if count else place


def is_same_part(place: str, other: str) -> bool:
    """Whether only their numbers differ. A comment is not its document's header, nor are notes their slide."""
    return place == other or re.sub(r"\d+", "", place) == re.sub(r"\d+", "", other)


def say_place(language: str, place: str) -> str:
    steps = [say(language, f"place_{unit}", number or name) for unit, number, name in _PARTS.findall(place)]
    return say(language, "comma").join(steps)


def in_file_order(place: str) -> list[tuple[str, int, str]]:
    return [(unit, int(number or 0), name) for unit, number, name in _PARTS.findall(place)]
