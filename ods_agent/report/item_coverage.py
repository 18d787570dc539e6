"""How much of what was asked a table answers, in the same words for its writer and its readers."""

from ods_agent.core.items import Cell, ItemRow, ItemTable
from ods_agent.language import say

_COUNTED = ("not_stated", "unconfirmed", "nearest")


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
