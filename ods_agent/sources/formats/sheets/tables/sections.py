"""Labels inside a table, such as Assets and Debts, that hold for the rows below them."""

import re
from itertools import groupby

from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.sheets.tables.rows import NUMBER, Row, has_digit, is_lone, start, width

_LONGEST_LABEL = 80
_TOTAL = re.compile(r"(?i)(grand |sub-?)?total|[合总小]计")


def with_sections(rows: list[Row], plain: set[int]) -> list[Row]:
    """A section goes on to the next label or empty row. `plain` has the rows that are not bold."""
    top = next((at + 1 for at, row in enumerate(rows) if row.kind == "header"), len(rows))
    labels = _labels(rows, top, plain)
    path: list[str] = []
    for at in range(min(labels, default=len(rows)), len(rows)):
        row = rows[at]
        if at in labels:
            # Of labels in a run, the first are the wider ones, and hold until there is another run.
            if at - 1 not in labels:
                path = [] if at + 1 in labels else path[:-1]
            path = [*path[-2:], max(row.cells)]
            rows[at] = Row("row", row.number, [cell * (n == start(row.cells)) for n, cell in enumerate(row.cells)])
            continue
        if row.number > rows[at - 1].number + 1 and at - 1 not in labels:
            path = []
        rows[at] = row._replace(section=", ".join(path))
    totals = [row for row in rows[top:] if _TOTAL.match(row.cells[start(row.cells)])] if labels else []
    if totals[-1:] == rows[-1:] != [] and len(totals) != len(labels):  # it is not the last section's own
        rows[-1] = rows[-1]._replace(section="")
    return rows


def _labels(rows: list[Row], top: int, plain: set[int]) -> set[int]:
    """A row with one cell may also be an entry whose other cells are empty, so it takes a further sign."""
    lone = [at for at in range(top, len(rows)) if is_lone(rows[at].cells)]
    full = sorted(set(range(top, len(rows))).difference(lone)) if lone else []
    if not full:
        return set()
    left = min(start(rows[at].cells) for at in full)
    entries = {rows[at].cells[left] for at in full}
    lone = [at for at in lone if at < full[-1] and _could_be_label(rows[at].cells, left)]
    are_codes = all(map(has_digit, entries))
    lone = [at for at in lone if max(rows[at].cells) not in entries]
    found = set(lone)
    keys = [
        {rows[at].cells[left] for at in run}
        for is_label, run in groupby(range(top, len(rows)), found.__contains__)
        if not is_label
    ]
    has_same_keys = len(keys) > 1 and len(keys[0] & keys[1]) > len(keys[0]) / 2
    needed = 2 if width(rows[top - 1].cells) == 2 else 1  # of two cells, one is easily missing
    is_likely = len(lone) <= len(full) / needed and not (are_codes and has_digit(max(rows[top].cells)))
    if top in found and len(lone) > 1 and (has_same_keys or is_likely):
        return found
    bold = {at for at in lone if rows[at].number not in plain and rows[at + 1].number in plain}
    return bold | {at for at in lone if width(rows[at].cells) > 1 or _is_set_apart(rows, at, left)}


def _could_be_label(cells: list[str], left: int) -> bool:
    text = max(cells)
    is_year = len(text) == 4 and text.isdigit()
    is_words = len(text) <= _LONGEST_LABEL and not ends_sentence(text) and not NUMBER.fullmatch(text)
    return start(cells) <= left and (is_words or is_year)


def _is_set_apart(rows: list[Row], at: int, left: int) -> bool:
    """By an empty row above it, or by a column of its own."""
    before, row, after = rows[at - 1 : at + 2]
    return start(row.cells) < left or (before.number + 1 < row.number == after.number - 1)
