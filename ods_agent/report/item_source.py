"""A table of items in words: as a source for the writer to cite and SQL to run over, and how much of it is filled."""

from ods_agent.core.items import Cell, ItemRow, ItemTable
from ods_agent.core.records import Page
from ods_agent.core.text import ITEM_TABLES, one_line
from ods_agent.evidence.places import without_marks
from ods_agent.language import say
from ods_agent.tables.results import as_table

_COUNTED = ("not_stated", "unconfirmed", "nearest")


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
