"""Pairing the sections of two versions, then the paragraphs of each section, then the rows and items under those."""

import re
from collections import Counter, defaultdict
from functools import partial
from itertools import pairwise

from ods_agent.versions.pairing import Pairs, in_order
from ods_agent.versions.parts import Part, key_of

_ROW_NUMBER = re.compile(
    r"(?i)|#|№|(s\W*|sr\W*|row |item |line )?(no?|nr|num|number|#)\.?|row|line|item|index|[序编行]号"
)


def aligned(olds: list[Part], news: list[Part]) -> Pairs:
    pairs = Pairs(olds, news)
    _find_headers([*olds, *news])
    _find_headings(olds, news)
    _find_headings(news, olds)
    _pair_headings(olds, news, pairs)
    old_sections, new_sections = _sections(olds, pairs), _sections(news, pairs)
    for heading, those in new_sections.items():
        _pair_within(old_sections[heading and pairs.other[heading]], those, pairs)
    return pairs


def moved(news: list[Part], pairs: Pairs) -> list[str]:
    """Not those that only went along with the section that they are in."""
    headings = [part for part in news if part.kind == "heading" and part in pairs.other]
    stayed = in_order([pairs.other[part].at for part in headings])
    gone = dict.fromkeys(part for part in headings if pairs.other[part].at not in stayed)
    return [part.written for part in gone if not any(above in gone for above in part.above)]


def _find_headers(parts: list[Part]) -> None:
    """A reader may miss a table's header, as at the foot of a PDF's page. The other version shows that it is one."""
    known = {" ".join(part.cells): part.cells for part in parts if part.kind == "header"}
    for before, part in pairwise(parts):
        if part.kind == "row" and not part.owner:
            if not before.owner and (cells := known.get(" ".join(before.cells) or before.text)):
                before.kind, before.cells, before.text = "header", cells, " | ".join(cells)
                vars(before).pop("key", None)
            part.owner = before if before.kind == "header" else before.owner if before.cells else None


def _find_headings(parts: list[Part], others: list[Part]) -> None:
    """Those that only the other format shows as such. In a list of titles, what follows must agree too."""
    own, theirs = (Counter(part.key.casefold() for part in one if part.kind == "heading") for one in (parts, others))
    lacking = theirs - own
    openings = {(part.key, after.key) for part, after in pairwise(others) if part.kind == "heading"}
    for at, part in enumerate(parts):
        if part.kind == "text" and part.key.casefold() in lacking:
            is_listed = sum(one.key.casefold() in theirs for one in parts[max(at - 1, 0) : at + 2]) > 1
            if not is_listed or any((part.key, after.key) in openings for after in parts[at + 1 : at + 2]):
                part.kind, part.level = "heading", 7


def _pair_headings(olds: list[Part], news: list[Part], pairs: Pairs) -> None:
    body: dict[Part, list[str]] = {}
    for parts in (olds, news):
        path: tuple[Part, ...] = ()
        for part in parts:
            if part.kind == "heading":
                part.above = tuple(above for above in path if above.level < part.level)
                path, body[part] = (*part.above, part), [part.key]
            elif path:
                part.above = path
                body[path[-1]].append(part.key)
    these, those = ([part for part in parts if part.kind == "heading"] for parts in (olds, news))
    before = {part: last.key for parts in (these, those) for last, part in pairwise(parts)}
    pairs.by_key(these, those, lambda part: part.key and (*(above.key for above in part.above), part.key), unique=True)
    pairs.by_key(these, those, lambda part: part.key.casefold(), unique=True)
    pairs.by_key(these, those, lambda part: part.key and (before.get(part), part.key), unique=True)
    pairs.by_key(these, those, lambda part: tuple(body[part]), unique=False)
    pairs.alike(these, those, lambda part: " ".join(body[part]))
    pairs.by_key(these, those, lambda part: part.key.casefold(), unique=False)


def _sections(parts: list[Part], pairs: Pairs) -> dict[Part | None, list[Part]]:
    """A heading that only one version has begins no section, so what is under it can still be found."""
    section: list[Part] = []
    sections: dict[Part | None, list[Part]] = {None: section}
    for part in parts:
        if part in pairs.other:
            section = sections[part] = []
        else:
            section.append(part)
    return sections


def _pair_within(olds: list[Part], news: list[Part], pairs: Pairs) -> None:
    under: dict[Part | None, list[Part]] = defaultdict(list)
    for part in (*olds, *news):
        under[part.owner].append(part)

    def with_what_it_owns(part: Part) -> str:
        return " ".join(one.key for one in (part, *under[part][:20]))

    these, those = ([part for part in parts if not part.owner] for parts in (olds, news))
    pairs.equal(these, those)
    pairs.alike(these, those, growing=True)
    pairs.alike([part for part in these if under[part]], [part for part in those if under[part]], with_what_it_owns)
    for new in news:
        if (old := pairs.other.get(new)) and under[old] and under[new]:
            has_key = old.cells and new.cells and _match_columns(old, new, under[old], under[new])
            pairs.equal(under[old], under[new])
            if has_key:
                pairs.by_key(under[old], under[new], lambda row: key_of(row.cells[0]), unique=True)
            pairs.alike(under[old], under[new], growing=True)
    # One format may not show a list or a table as such. But what is in another list than before has changed.
    loose = [[part for part in parts if part.owner not in pairs.other] for parts in (olds, news)]
    for match in (pairs.equal, partial(pairs.alike, growing=True)):
        match(loose[0], news)
        match(olds, loose[1])


def _match_columns(old: Part, new: Part, old_rows: list[Part], new_rows: list[Part]) -> bool:
    """Gives the rows of both the same columns, without a running number. True if the first then names each row."""
    tables = []
    for header, rows in ((old, old_rows), (new, new_rows)):
        width = max(len(row.cells) for row in (header, *rows))
        cells = zip(*(row.cells + [""] * (width - len(row.cells)) for row in (header, *rows)), strict=True)
        tables.append([Part("text", name, "", cells=values, at=at) for at, (name, *values) in enumerate(cells)])
    columns = Pairs(*tables)
    columns.equal(*tables)
    columns.alike(tables[0], tables[1], lambda column: key_of(" ".join(column.cells[:200])))
    if len(tables[0]) == len(tables[1]):
        columns.by_key(tables[0], tables[1], lambda column: column.at + 1, unique=True)
    both = [(columns.other.get(column), column) for column in tables[1]]
    both = [pair for pair in both if len(both) == 1 or not all(map(_is_row_number, pair))]
    is_counted = len(both) < len(tables[1])
    kept: list[tuple[Part | None, Part | None]] = [*both, *((column, None) for column in columns.free(tables[0]))]
    key = max(kept, key=lambda pair: _as_key(*pair), default=(None, None))
    if has_key := _as_key(*key)[0]:
        kept.sort(key=lambda pair: pair is not key)
    old.cells = new.cells = [next(one.text for one in pair[::-1] if one) for pair in kept]
    for side, rows in enumerate((old_rows, new_rows)):
        for at, row in enumerate(rows):
            row.cells = [column.cells[at] if (column := pair[side]) else "" for pair in kept]
            row.text, row.is_counted = " | ".join(row.cells), is_counted
            vars(row).pop("key", None)
    return has_key


def _as_key(old: Part | None, new: Part | None) -> tuple[bool, bool, int]:
    """How well a column names the rows: most of its values stand once in each version. The first is best."""
    if not (old and new):
        return False, False, 0
    these, those = ({cell for cell, count in Counter(one.cells).items() if cell and count == 1} for one in (old, new))
    is_key = 2 * len(these & those) >= min(len(old.cells), len(new.cells))
    return is_key, old.at == 0 or any(map(str.isalpha, old.cells[0])), -old.at


def _is_row_number(column: Part | None) -> bool:
    numbers = {cell.rstrip(".") for cell in column.cells if cell} if column else set()
    counts = any(numbers == set(map(str, range(first, first + len(numbers)))) for first in (0, 1))
    return bool(column and _ROW_NUMBER.fullmatch(column.text) and numbers and counts)
