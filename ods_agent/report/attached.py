"""What code attaches to a report, in the words and the order that every form of the report shows it in."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Literal

from ods_agent.core.claims import Citation
from ods_agent.core.items import Cell, ItemRow, ItemTable
from ods_agent.core.report import Report
from ods_agent.core.text import file_name
from ods_agent.core.versions import Comparison, Difference
from ods_agent.evidence.places import say_place
from ods_agent.language import say
from ods_agent.report.item_source import coverage_in_words, why_empty

Clean = Callable[[str], str]  # takes out of a path or an error what the reader is not to see


@dataclass(frozen=True)
class ShownCell:
    value: str
    remark: str  # why there is no value, or that it is only the nearest passage
    citation: Citation | None


@dataclass(frozen=True)
class ShownTable:
    heading: str
    remarks: list[str]
    questions: list[tuple[str, str]]  # after the name of each field
    header: list[str]
    rows: list[tuple[str, list[ShownCell]]]  # after each item


@dataclass(frozen=True)
class ShownDifference:
    label: str
    numbers: bool
    where: str
    old: str
    new: str
    marked: list[tuple[Literal["same", "old", "new"], str]]


@dataclass(frozen=True)
class ShownComparison:
    heading: str
    remarks: list[str]
    groups: list[tuple[str, list[ShownDifference]]]  # after their headings, which may be none
    moved: list[str]


def shown_tables(report: Report, clean: Clean = str) -> list[ShownTable]:
    return [_table(table, report.language, clean) for table in report.tables]


def shown_comparisons(report: Report, clean: Clean = str) -> list[ShownComparison]:
    return [_comparison(comparison, report.language, clean) for comparison in report.comparisons]


def _table(table: ItemTable, language: str, clean: Clean) -> ShownTable:
    items = [row.item for row in table.rows]
    rows = []
    for item, row in zip(_within_their_folder(items) if table.of == "files" else items, table.rows, strict=True):
        name = say(language, "also_named", item, say(language, "comma").join(row.other_names))
        rows.append((clean(name if row.other_names else item), [_cell(c, row, language, clean) for c in row.cells]))
    return ShownTable(
        heading=say(language, f"table_of_{table.of}"),
        remarks=[coverage_in_words(table, language), *[say(language, "each_open_list")] * (table.of == "names")],
        questions=[(field.name, clean(field.question)) for field in table.fields],
        header=[say(language, f"column_of_{table.of}"), *(field.name for field in table.fields)],
        rows=rows,
    )


def _cell(cell: Cell, row: ItemRow, language: str, clean: Clean) -> ShownCell:
    if cell.state == "found":
        return ShownCell(clean(cell.value), "", cell.citation)
    if cell.state == "nearest":
        return ShownCell(clean(cell.value), say(language, "cell_nearest"), cell.citation)
    why = filter(None, [why_empty(cell, row, language), clean(cell.reason)])
    return ShownCell("", say(language, "colon").join(why), None)


def _within_their_folder(paths: list[str]) -> list[str]:
    """Without the folders that they share, which tell none from another."""
    with suppress(ValueError):  # there are none, or they are on different drives
        if shared := os.path.commonpath([PurePath(path).parent for path in paths]):
            return [path.removeprefix(shared + os.sep) for path in paths]
    return paths


def _comparison(comparison: Comparison, language: str, clean: Clean) -> ShownComparison:
    names = [file_name(comparison.old), file_name(comparison.new)]
    if names[0] == names[1]:
        names = _within_their_folder([comparison.old, comparison.new])
    groups = groupby(comparison.differences, lambda difference: " › ".join(difference.headings))
    remarks = comparison.notes if comparison.differences else [say(language, "no_differences"), *comparison.notes]
    return ShownComparison(
        heading=say(language, "differences", *map(clean, names)),
        remarks=list(map(clean, remarks)),
        groups=[(heading, [_difference(one, language) for one in group]) for heading, group in groups],
        moved=comparison.moved,
    )


def _difference(difference: Difference, language: str) -> ShownDifference:
    old, new, numbers = difference.old, difference.new, difference.numbers and difference.kind == "changed"
    places = [say_place(language, place) for place in (difference.old_place, difference.new_place)]
    return ShownDifference(
        label=say(language, "difference_number" if numbers else f"difference_{difference.kind}"),
        numbers=numbers,
        where=" → ".join(dict.fromkeys(filter(None, places))),
        old=old,
        new=new,
        marked=[piece for piece in difference.marked or [("old", old), ("new", new)] if piece[1]],
    )
