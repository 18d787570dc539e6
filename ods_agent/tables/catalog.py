"""The tables of some sources under their names in SQL: what a model is told of each, and what a query gives."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ods_agent.core.errors import OdsError
from ods_agent.core.records import ColumnInfo, TableInfo, TableQuery, Value
from ods_agent.core.text import file_name, is_item_table, one_line, shorten
from ods_agent.evidence.places import say_place
from ods_agent.language import say
from ods_agent.tables.columns import Column
from ods_agent.tables.finding import WrittenTable
from ods_agent.tables.sql import AS_SHOWN, TOTALS, TYPES, database_of, quoted, run_select
from ods_agent.tables.table import Table, table_of

_SAMPLE_ROWS, _SAMPLE_TOTALS, _FEW_VALUES, _MOST_LISTED = 3, 8, 15, 12


@dataclass
class SourceTable:
    address: str
    written: WrittenTable
    unsaved_formulas: int = 0  # in all of its source

    @cached_property
    def table(self) -> Table:
        return table_of(self.written, may_have_totals=not is_item_table(self.address))

    def about(self, language: str) -> str:
        place = re.sub(r"(, )?\b(row|line|paragraph) \d+", "", self.written.place)
        parts = [file_name(self.address), say_place(language, place)]
        parts += [self.written.heading] if self.written.heading != self.written.sheet else []
        return say(language, "comma").join(filter(None, parts))

    def notes(self, language: str, used: Sequence[str] | None = None) -> list[str]:
        """What a figure from these columns has to be taken with."""
        columns = [column for column in self.table.columns if used is None or column.name in used]
        notes = [say(language, phrase, one.name, *values) for one in columns for phrase, values in one.remarks]
        notes += [say(language, "unsaved_formulas", self.unsaved_formulas)] if self.unsaved_formulas else []
        return notes + [say(language, phrase, *values) for phrase, values in self.table.remarks]


class TableCatalog:
    """A table keeps its name however many sources follow."""

    def __init__(self, sources: Sequence[Sequence[SourceTable]]) -> None:
        self.tables: dict[str, SourceTable] = {}
        taken: Counter[str] = Counter()
        for tables in sources:
            for number, one in enumerate(tables, 1):
                own = [one.written.sheet or str(number)] if len(tables) > 1 else []
                words = "_".join([PurePosixPath(file_name(one.address)).stem[:40], *own]).lower()
                name = re.sub(r"\W+", "_", words).strip("_") or "table"
                name = f"t_{name}" if name[0].isdigit() or name.startswith("sqlite_") else name
                while taken[name] or name.endswith((TOTALS, AS_SHOWN)):
                    taken[name] += 1
                    name = f"{name}_{taken[name]}"
                taken[name] += 1
                self.tables[name] = one

    def described(self, address: str) -> Iterator[TableInfo]:
        for name, one in self.tables.items():
            if one.address == address:
                columns = list(map(_column_info, one.table.columns))
                header, size, statement = one.written.header, one.table.size, _statement(name, one, columns)
                yield TableInfo(
                    name=name, address=address, header=header, size=size, columns=columns, statement=statement
                )

    def query(self, sql: str, most_rows: int, language: str) -> TableQuery:
        aliases = dict(self.tables)
        if len(self.tables) == 1:
            [aliases["data"]] = self.tables.values()
        words = set(re.findall(r"\w+", sql.lower()))
        named = {word: one for word in sorted(words) if (one := aliases.get(_base(word)))}
        loaded = {word: columns for word, one in named.items() if (columns := _columns(word, one.table))}
        try:
            answer = run_select(database_of(loaded), sql, most_rows)
        except OdsError as error:
            raise OdsError(error.kind, f"{error.message} {self._hint(error.message, loaded)}".strip()) from None
        query = TableQuery(sql=sql, columns=answer.columns, rows=answer.rows, count=answer.count)
        read = {name.lower(): used for name, used in answer.read.items() if name.lower() in loaded}
        for name, used in read.items():
            if name.endswith(AS_SHOWN) and _base(name) in read:  # the same rows
                continue
            one, size = named[name], len(loaded[name][0].values)
            units = [f"{c.name}: {c.unit}" for c in one.table.columns if c.name in used and c.unit not in ("", "%")]
            corner = one.table.columns[0].name if one.written.header else ""  # which often gives the unit
            query.over[one.address] = query.over.get(one.address, 0) + size
            spans = 0 if name != _base(name) and _base(name) in read else len(one.written.lines)
            query.spans[one.address] = query.spans.get(one.address, 0) + spans
            query.headers.append(one.written.header)
            query.context += [say(language, "ran_over", size, one.about(language)), *one.written.remarks, *units]
            query.context += [corner] if corner.startswith("(") else []
            if name == _base(name):
                query.notes += one.notes(language, used)
                query.context += [say(language, "totals_apart", len(t.values)) for t in one.table.totals[:1]]
        if answer.count > len(answer.rows):
            query.notes.append(say(language, "first_rows", len(answer.rows), answer.count))
        return query

    def _hint(self, error: str, loaded: dict[str, list[Column]]) -> str:
        if error.startswith("no such table"):
            return f"The tables are: {', '.join(list(self.tables)[:_MOST_LISTED])}."
        if error.startswith("no such column"):
            names = dict.fromkeys(quoted(column.name) for columns in loaded.values() for column in columns)
            return f"The columns are: {shorten(', '.join(names), 600)}. Text goes in single quotes."
        return ""


def _base(name: str) -> str:
    return name.removesuffix(TOTALS).removesuffix(AS_SHOWN)


def _columns(name: str, table: Table) -> list[Column]:
    if name.endswith(AS_SHOWN):
        return [Column(column.name, column.shown, list(column.shown)) for column in table.columns]
    return table.totals if name.endswith(TOTALS) else table.columns


def _column_info(column: Column) -> ColumnInfo:
    values = column.values
    is_key = column.kind == "text" and len(set(values)) == len(values)
    if column.kind == "integer" and isinstance(first := values[0], int) and len(values) > 3:
        is_key = values == list(range(first, first + len(values)))
    return ColumnInfo(name=column.name, kind=column.kind, unit=column.unit, values=_few_values(column), is_key=is_key)


def _few_values(column: Column) -> list[str]:
    """Of a column of words that repeat, the commonest first."""
    counts = Counter(filter(None, column.shown)) if column.kind == "text" else Counter()
    has_few = len(counts) <= _FEW_VALUES and len(counts) < counts.total()
    return [shorten(value, 60) for value, _ in counts.most_common()] if has_few else []


def _statement(name: str, one: SourceTable, infos: Sequence[ColumnInfo]) -> str:
    table = one.table
    definitions = ", ".join(f"{quoted(column.name)} {TYPES[column.kind]}" for column in table.columns)
    comments = [f"{table.size:,} rows, from {one.about('en')}", *one.written.remarks]
    comments += [f"Row: {row}" for row in _rows(table.columns, _SAMPLE_ROWS)]
    for column, info in zip(table.columns, infos, strict=True):
        if info.values:
            comments.append(f"{quoted(column.name)} is one of: {', '.join(map(_literal, info.values))}")
        elif column.kind == "date" and (dates := [str(value) for value in column.values if value]):
            comments.append(f"{quoted(column.name)} runs from {min(dates)} to {max(dates)}")
        elif column.unit:
            unit = "a fraction, so that 12% is 0.12" if column.unit == "%" else f"in {column.unit}"
            comments.append(f"{quoted(column.name)} is {unit}")
    comments += one.notes("en")
    if any(column.remarks for column in table.columns):
        comments.append(f"{quoted(name + AS_SHOWN)} has the same rows and rowids, with every cell as text")
    if table.totals:
        comments.append(f"Rows that sum up others are not among these, but in {quoted(name + TOTALS)}:")
        comments += [f"Total: {row}" for row in _rows(table.totals, _SAMPLE_TOTALS)]
    return "\n".join([f"CREATE TABLE {quoted(name)} ({definitions});", *(f"-- {one_line(c)}" for c in comments)])


def _rows(columns: Sequence[Column], most: int) -> list[str]:
    rows = zip(*(column.values[:most] for column in columns), strict=True)
    return [shorten(", ".join(map(_literal, row)), 400) for row in rows]


def _literal(value: Value) -> str:
    if isinstance(value, str):
        return "'" + shorten(value, 60).replace("'", "''") + "'"
    return "NULL" if value is None else str(value)
