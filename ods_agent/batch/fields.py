"""`--field NAME=QUESTION`: the same question for every row, with that row's cells put in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ods_agent.batch import exact_json
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line, shorten
from ods_agent.report.grid import FIELD_COLUMNS

PLACE = "_place"  # this column is there only where the rows are files
SUFFIXES = [suffix for suffix in FIELD_COLUMNS if suffix != PLACE]
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]+)\}|[{}]")
_EXAMPLE = "Write it like this: --field 'founded=When was {name} founded?'"


@dataclass(frozen=True)
class Ask:
    """One field of one row."""

    field: str
    question: str = ""
    about: tuple[str, ...] = ()  # the cells that stand in the question, or what identifies the file
    skipped: str = ""  # why it is not asked
    file: str | None = None  # that the row is for


@dataclass(frozen=True)
class BatchField:
    name: str
    template: str

    @property
    def columns(self) -> list[str]:
        """Those that the question names."""
        return list(dict.fromkeys(found[1] for found in _BRACES.finditer(self.template) if found[1]))

    def ask(self, cells: Mapping[str, Any]) -> Ask:
        """`cells` go by the names in the question. They are put in in one pass, so their own braces are only text."""
        texts = {column: _as_text(cells[column]) for column in self.columns}
        for column, text in texts.items():
            if not any(map(str.isalnum, text)):
                return Ask(self.name, skipped=f"This row has nothing for {{{column}}}.")
        question = _BRACES.sub(lambda found: texts[found[1]] if found[1] else found[0][0], self.template)
        return Ask(self.name, question, tuple(texts.values()))


def parse_fields(written: Iterable[str]) -> list[BatchField]:
    fields = [_parse(one_line(text)) for text in written]
    owners: dict[str, BatchField] = {}
    for field in fields:
        for column in (field.name + suffix for suffix in SUFFIXES):
            if owners.setdefault(column.casefold(), field) is not field:
                message = f"Two fields would both write the column {column}. Give each --field a name of its own."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
    return fields


def check_free(fields: Sequence[BatchField], columns: Iterable[str]) -> None:
    """The user's own columns keep their names."""
    taken = {column.strip().casefold(): column for column in columns}
    for field in fields:
        for suffix in SUFFIXES:
            if column := taken.get((field.name + suffix).casefold()):
                message = f"The table has a column {column} already. Give --field {field.name} another name."
                raise OdsError(ErrorKind.INVALID_INPUT, message)


def _parse(text: str) -> BatchField:
    name, _, template = (part.strip() for part in text.partition("="))
    if not name or _BRACES.search(name) or not any(map(str.isalnum, template)):
        raise OdsError(ErrorKind.INVALID_INPUT, f"--field {shorten(text, 80)} is not NAME=QUESTION. {_EXAMPLE}")
    if any(len(found[0]) == 1 for found in _BRACES.finditer(template)):
        message = f"--field {name} has a brace that names no column. Write {{column}}, or double a brace that is text."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    return BatchField(name, template)


def _as_text(cell: Any) -> str:
    if cell is None:
        return ""
    return one_line(cell if isinstance(cell, str) else exact_json.dumps(cell))
