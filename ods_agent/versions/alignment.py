"""Pairing the sections of two versions, then the paragraphs of each section, then the rows and items under those."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ods_agent.versions.pairing import Pairs, in_order, phrases
from ods_agent.versions.parts import Part, key_of

Group = tuple[list[Part], list[Part]]  # old and new parts that are one passage

_ROW_NUMBER = re.compile(
    r"(?i)|#|№|(s\W*|sr\W*|row |item |line )?(no?|nr|num|number|#)\.?|row|line|item|index|[序编行]号"
)


def aligned(olds: list[Part], news: list[Part]) -> Pairs:
    pairs = Pairs()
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


def _pair_headings(olds: list[Part], news: list[Part], pairs: Pairs) -> None:
    titles = [Counter(part.key.casefold() for part in parts if part.kind == "heading") for parts in (olds, news)]
    body: dict[Part, list[str]] = {}
    for parts, lacking in ((olds, titles[1] - titles[0]), (news, titles[0] - titles[1])):
        path: tuple[Part, ...] = ()
        for part in parts:
            if part.kind == "text" and part.key.casefold() in lacking:  # only the other format shows it as a heading
                part.kind, part.level = "heading", 7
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
    pairs.alike(these, those)
    pairs.alike([part for part in these if under[part]], [part for part in those if under[part]], with_what_it_owns)
    for new in news:
        if (old := pairs.other.get(new)) and under[old] and under[new]:
            has_key = old.cells and new.cells and _match_columns(old, new, under[old], under[new])
            pairs.equal(under[old], under[new])
            if has_key:
                pairs.by_key(under[old], under[new], lambda row: key_of(row.cells[0]), unique=True)
            pairs.alike(under[old], under[new])
    # One format may not show a list or a table as such. But what is in another list than before has changed.
    loose = [[part for part in parts if part.owner not in pairs.other] for parts in (olds, news)]
    for match in (pairs.equal, pairs.alike):
        match(loose[0], news)
        match(olds, loose[1])


def _match_columns(old: Part, new: Part, old_rows: list[Part], new_rows: list[Part]) -> bool:
    """Gives the rows of both the same columns, without a running number. True if the first then names each row."""
    tables, columns = [], Pairs()
    for header, rows in ((old, old_rows), (new, new_rows)):
        width = max(len(row.cells) for row in (header, *rows))
        cells = zip(*(row.cells + [""] * (width - len(row.cells)) for row in (header, *rows)), strict=True)
        tables.append([Part("text", name, "", cells=values, at=at) for at, (name, *values) in enumerate(cells)])
    columns.equal(*tables)
    columns.alike(tables[0], tables[1], lambda column: key_of(" ".join(column.cells[:200])))
    if len(tables[0]) == len(tables[1]):
        columns.by_key(tables[0], tables[1], lambda column: column.at + 1, unique=True)
    both = [(columns.other.get(column), column) for column in tables[1]]
    both = [pair for pair in both if len(both) == 1 or not all(map(_is_row_number, pair))]
    kept: list[tuple[Part | None, Part | None]] = [*both, *((column, None) for column in columns.free(tables[0]))]
    key = max(kept, key=lambda pair: _as_key(*pair), default=(None, None))
    if has_key := _as_key(*key)[0]:
        kept.sort(key=lambda pair: pair is not key)
    old.cells = new.cells = [next(one.text for one in pair[::-1] if one) for pair in kept]
    for side, rows in enumerate((old_rows, new_rows)):
        for at, row in enumerate(rows):
            row.cells = [column.cells[at] if (column := pair[side]) else "" for pair in kept]
            row.text = " | ".join(row.cells)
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


def passages(olds: list[Part], news: list[Part], pairs: Pairs) -> list[Group]:
    """The pairs, each with the neighbours that hold the rest of its words, as after a page break in mid-paragraph."""
    groups: list[Group] = []
    taken = set(pairs.other)
    for new in news:
        if not (old := pairs.other.get(new)):
            continue
        group = ([old], [new])
        if old.key != new.key and not (old.cells and new.cells):
            _grow(group, (olds, news), taken)
            if groups and _runs_on(groups[-1], group):
                last = groups.pop()
                group = (last[0] + group[0], last[1] + group[1])
        groups.append(group)
    return groups


def _grow(group: Group, versions: Group, taken: set[Part]) -> None:
    said = [phrases(side[0].key) for side in group]
    is_growing = True
    while is_growing:
        is_growing = False
        for side, parts in enumerate(versions):
            for end, at in ((len(group[side]), group[side][-1].at + 1), (0, group[side][0].at - 1)):
                if not 0 <= at < len(parts) or parts[at] in taken:
                    continue
                own = phrases(parts[at].key)
                if 2 * len((fresh := own - said[side]) & said[1 - side]) >= len(fresh) and own & said[1 - side]:
                    group[side].insert(end, parts[at])
                    taken.add(parts[at])
                    said[side] |= own
                    is_growing = True


def _runs_on(first: Group, second: Group) -> bool:
    """Whether the versions only break at different words."""
    if any(one[-1].at + 1 != two[0].at or one[-1].cells for one, two in zip(first, second, strict=True)):
        return False
    ends = [(one[-1].key, two[0].key) for one, two in zip(first, second, strict=True)]
    seams = [f"{end[-12:]} {start[:12]}" for end, start in ends]
    return any(seams[side] in text for side in (0, 1) for text in ends[1 - side])
