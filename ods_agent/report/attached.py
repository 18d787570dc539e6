"""What code attaches to a report, in the words and the order that every form of the report shows it in."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath
from typing import Literal

from ods_agent.core.claims import Citation
from ods_agent.core.items import Cell, CellState, ItemRow, ItemTable
from ods_agent.core.records import Page, Status
from ods_agent.core.report import Report
from ods_agent.core.text import ITEM_TABLES, file_name, one_line
from ods_agent.core.versions import Comparison, Difference
from ods_agent.evidence.places import say_place, without_marks
from ods_agent.language import say
from ods_agent.tables.results import as_table

Clean = Callable[[str], str]  # takes out of a path or an error what the reader is not to see
CellStatus = Status | Literal["unreadable"]

_STATUSES: dict[CellState, CellStatus] = {
    "found": "answered",
    "nearest": "partial",
    "unconfirmed": "partial",
    "not_stated": "no_evidence",
    "unreadable": "unreadable",
    "not_reached": "failed",
}
_COUNTED = ("not_stated", "unconfirmed", "nearest")


@dataclass(frozen=True)
class ShownCell:
    value: str
    remark: str  # why there is no value, or that it is only the nearest passage
    citation: Citation | None
    status: CellStatus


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
        rows.append(
            (clean(name if row.other_names else item), [_cell(c, row, table, language, clean) for c in row.cells])
        )
    return ShownTable(
        heading=say(language, f"table_of_{table.of}"),
        remarks=[coverage_in_words(table, language), *[say(language, "each_open_list")] * (table.of == "names")],
        questions=[(field.name, clean(field.question)) for field in table.fields],
        header=[say(language, f"column_of_{table.of}"), *(field.name for field in table.fields)],
        rows=rows,
    )


def _cell(cell: Cell, row: ItemRow, table: ItemTable, language: str, clean: Clean) -> ShownCell:
    status = status_of(cell, part_of_a_file=row.in_part and table.of == "files")
    if cell.state in ("found", "nearest"):
        remark = say(language, "cell_nearest") if cell.state == "nearest" else ""
        return ShownCell(clean(cell.value), remark, cell.citation, status)
    why = filter(None, [why_empty(cell, row, language), clean(cell.reason)])
    return ShownCell("", say(language, "colon").join(why), None, status)


def status_of(cell: Cell, *, part_of_a_file: bool) -> CellStatus:
    """The word for it in a spreadsheet. That a file does not say is an answer only if all of it was read."""
    return "partial" if cell.state == "not_stated" and part_of_a_file else _STATUSES[cell.state]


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


def table_page(table: ItemTable, language: str) -> Page:
    """A cell with no value is empty, and so NULL. A last column says why."""
    columns = ["file" if table.of == "files" else "item", *(field.name for field in table.fields), "missing"]
    rows = [[row.item, *(cell.value for cell in row.cells), _missing(table, row, language)] for row in table.rows]
    questions = [f"- {without_marks(one_line(f'{field.name}: {field.question}'))}" for field in table.fields]
    about = coverage_in_words(table, language)
    if table.of == "names":
        about += f" {say(language, 'each_open_list')}"
    text = "\n\n".join(["\n".join(questions), about, as_table(columns, rows)])
    return Page(url=ITEM_TABLES + table.name, title=say(language, f"table_of_{table.of}"), text=text)


def coverage_in_words(table: ItemTable, language: str) -> str:
    """Items are counted first, and then the cells of those that were read."""
    rows = table.rows
    counts = [say(language, f"each_{table.of}", sum(row.was_read for row in rows), len(rows))]
    unreadable = sum(any(cell.state == "unreadable" for cell in row.cells) for row in rows)
    others = {
        "each_unreadable": unreadable,
        "each_not_reached": sum(not row.was_read for row in rows) - unreadable,
        "each_in_part": sum(row.in_part for row in rows if table.of == "files"),
        **{f"each_{state}": count for state, count in table.states.items() if state in _COUNTED},
    }
    counts += [say(language, phrase, count) for phrase, count in others.items() if count]
    return say(language, "each_coverage", say(language, "semicolon").join(counts))


def why_empty(cell: Cell, row: ItemRow, language: str) -> str:
    """Of a cell with no value. An item that was read in part may say it elsewhere."""
    return say(language, "cell_not_seen" if cell.state == "not_stated" and row.in_part else f"cell_{cell.state}")


def _missing(table: ItemTable, row: ItemRow, language: str) -> str:
    reasons = {
        f.name: why_empty(cell, row, language)
        for f, cell in zip(table.fields, row.cells, strict=True)
        if not cell.value
    }
    return "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
