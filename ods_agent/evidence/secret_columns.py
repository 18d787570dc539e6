"""The cells of an outline's tables that stand under a name such as "Password"."""

import re
from collections.abc import Iterator

from ods_agent.core.keys import REDACTED
from ods_agent.language import pattern

_RULE = re.compile(r"\n *\| ?:?--[-|: ]*(?=\n)")
_BAR = re.compile(r"(?<!\\)\|")
_LINE = re.compile(".+")
_NAME = pattern(r"(?i).{0,30}?(?:<<name_of_a_secret>>|<<name_of_a_password>>)(?:[ _-]?key)?s?(?: ?[(（].*)?")
_PASSWORD = pattern("(?i)<<name_of_a_password>>")
_SHORTEST = 4  # characters; "yes" and "n/a" are no passwords


def secret_columns(text: str) -> Iterator[tuple[list[tuple[int, int]], bool]]:
    """For each such column: where its values start and end, and whether it is named for passwords."""
    for rule in _RULE.finditer(text):
        header = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()]
        for column, name in enumerate(map(str.strip, _BAR.split(header))):
            if column and _NAME.fullmatch(name):
                yield list(_values(text, rule.end(), column)), bool(_PASSWORD.search(name))


def _values(text: str, start: int, column: int) -> Iterator[tuple[int, int]]:
    """Up to the next header, since a label or a place may stand between a table's rows."""
    for line in _LINE.finditer(text, start):
        if _RULE.match(text, line.end()):
            return
        bars = [line.start() + bar.start() for bar in _BAR.finditer(line[0])]
        if line[0].lstrip().startswith("|") and column < len(bars):
            cell = text[bars[column - 1] + 1 : bars[column]]
            if len(value := cell.strip()) >= _SHORTEST and value != REDACTED:
                first = bars[column - 1] + 1 + cell.index(value)
                yield first, first + len(value)
