"""Every addition, removal and change between two pages."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ods_agent.core.records import Page, Source
from ods_agent.core.text import columns, file_name, is_sheet, is_workbook, one_line
from ods_agent.core.versions import Comparison, Difference
from ods_agent.evidence.coverage import left_out_in_words
from ods_agent.language.numbers import numbers_in
from ods_agent.language.sentences import sentences
from ods_agent.versions.alignment import aligned, moved
from ods_agent.versions.pairing import Group, Pairs
from ods_agent.versions.parts import Part, key_of, parts_of
from ods_agent.versions.wording import Marked, Renumbered, marked, numbered, stretches

_SHOWN_WHOLE = 300  # columns of a paragraph or a row
_CURRENCY = "[$€£¥]"
_AMOUNT = re.compile(rf"(?<=\| )(-?)({_CURRENCY}?)((?:[1-9]\d*(?:,\d{{3}})*|0)(?:\.\d+)?)({_CURRENCY}|%|)(?= \|)")


def compare_pages(old: Page, new: Page) -> Comparison:
    olds, news = parts_of(_beside(old, new)), parts_of(_beside(new, old))
    pairs = aligned(olds, news)
    groups, renumbered = pairs.groups, _renumbered(olds, pairs)
    changes = [(group[1][0].at, list(_changes(group, renumbered))) for group in groups]
    found = [((at, 0), difference) for at, differences in changes for difference in differences]
    now_at = {part: group[1][-1].at for group in groups for side in group for part in side}
    found += [((part.at, 0), _difference(None, part, "", _shown(part))) for part in news if part not in now_at]
    at = -1
    for part in olds:  # what was removed is listed after what it followed
        at = now_at.get(part, at)
        if part not in now_at:
            found.append(((at, 1), _difference(part, None, _shown(part), "")))
    return Comparison(
        old=old.url,
        new=new.url,
        differences=[difference for _, difference in sorted(found, key=lambda entry: entry[0])],
        moved=moved(news, pairs),
        same=sum(not differences for _, differences in changes),
        notes=[*_notes(old, "old"), *_notes(new, "new")],
    )


def _beside(page: Page, other: Page) -> Page:
    """A workbook and a CSV file differ in how they write a number, and in whether their sheet has a name."""
    if not (is_sheet(page.url) and is_sheet(other.url)) or is_workbook(page.url) == is_workbook(other.url):
        return page
    has_currency = re.search(_CURRENCY, other.text)  # a CSV file may hold bare values

    def value(amount: re.Match[str]) -> str:
        unit = amount[2] + amount[4] if has_currency or amount[4] == "%" else ""
        return amount[1] + re.sub(r",|\.0*$|(\.\d*[1-9])0+$", r"\1", amount[3]) + unit

    text = _AMOUNT.sub(value, page.text)
    return page.model_copy(update={"text": re.sub(r"(?m)^#+ .*", "", text, count=1)})


def _renumbered(olds: list[Part], pairs: Pairs) -> Renumbered:
    """A number that several things had means the heading among them, and otherwise none."""
    having = defaultdict(list)
    for part in olds:
        if part.label:
            having[numbered(part.label)].append(part)
    renumbered, starts = {}, {these[0]: those[0] for these, those in pairs.groups}
    for (kind, number), parts in having.items():
        part, *others = [part for part in parts if part.kind == "heading"] or parts
        if not others and part in starts:
            renumbered[kind, number] = numbered(starts[part].label)[1]
    clauses = {("", number): now for (kind, number), now in renumbered.items() if kind in ("section", "article", "条")}
    return clauses | renumbered


def _changes(group: Group, renumbered: Renumbered) -> Iterator[Difference]:
    old, new = group[0][0], group[1][0]
    parts = [*group[0], *group[1]]
    is_code = all(part.kind == "code" for part in parts)
    if len(parts) == 2 and old.key == new.key and not is_code:
        return
    if len(parts) == 2 and old.kind == new.kind == "heading" and old.key.casefold() == new.key.casefold():
        return
    labels = {part.label for part in parts}
    if is_code:
        lines = ["\n".join(part.text for part in side).splitlines() for side in group]
        texts = [("\n".join(lines[0][here]), "\n".join(lines[1][there])) for here, there in _changed(*lines)]
    elif old.kind == new.kind == "row" and len(parts) == 2:
        texts = [_rows(old, new)]
    else:
        was, now = (one_line("\n".join(_running(part, parts) for part in side)) for side in group)
        if not _differs(marked(was, now, renumbered, labels)):
            return
        texts = [(was, now)]
        if max(columns(was), columns(now)) > _SHOWN_WHOLE:
            these, those = sentences(was), sentences(now)
            spans = _changed([*map(key_of, these)], [*map(key_of, those)])
            texts = [(one_line("\n".join(these[here])), one_line("\n".join(those[there]))) for here, there in spans]
    for was, now in texts:
        if _differs(pieces := marked(was, now, renumbered, labels)):
            yield _difference(old, new, was, now, pieces)
        elif is_code and was.count("\n") == now.count("\n") and _indents(was) != _indents(now):
            yield _difference(old, new, was, now, [("old", was + "\n"), ("new", now)])


def _changed(old: list[str], new: list[str]) -> list[tuple[slice, slice]]:
    return [(here, there) for is_same, here, there in stretches(old, new) if not is_same]


def _differs(pieces: Marked) -> bool:
    return any(kind != "same" for kind, _ in pieces)


def _indents(code: str) -> list[int]:
    return [len(line) - len(line.lstrip()) for line in code.expandtabs(4).splitlines()]


def _running(part: Part, among: list[Part]) -> str:
    if not part.cells and any(other.is_counted for other in among):  # a lone row on a page may be read as text
        return re.sub(r"^\d+ ", "", part.text)
    return " ".join(part.cells) if part.cells and not all(other.cells for other in among) else part.text


def _rows(old: Part, new: Part) -> tuple[str, str]:
    """Of a long row, its first cells say which it is, and of the rest only those that changed are shown."""
    if not (old.owner and new.owner and old.owner.cells == new.owner.cells and len(old.cells) == len(new.cells)):
        return old.text, new.text
    cells = enumerate(zip(old.cells, new.cells, strict=True))
    is_short = columns(_shown(new)) <= _SHOWN_WHOLE
    kept = {at for at, (was, now) in cells if was != now or (now and (is_short or at < 2))}
    return _shown(old, kept), _shown(new, kept)


def _shown(part: Part, kept: set[int] | None = None) -> str:
    if part.kind != "row" or not part.owner:
        return part.text if part.label == "-" else part.written
    names = dict(enumerate(part.owner.cells))
    cells = [(names.get(at), cell) for at, cell in enumerate(part.cells) if (at in kept if kept else cell)]
    return "; ".join(f"{name}: {cell or '(empty)'}" if name else cell for name, cell in cells)


def _difference(old: Part | None, new: Part | None, was: str, now: str, pieces: Marked | None = None) -> Difference:
    if not (pieces and was and now):
        pieces = [("new", now)] if now else [("old", was)]
    part = new or old
    assert part
    headings = [heading.written for heading in part.above]
    if old and new and re.search(r"\d\.\d|条", part.label):  # a clause is known by its number
        headings.append(part.label)
    return Difference(
        kind="changed" if was and now else "added" if now else "removed",
        old=was,
        new=now,
        marked=pieces,
        numbers=_numbers(pieces) if old and new else _has_number(part.text),
        headings=headings,
        old_place=old.place if old else "",
        new_place=new.place if new else "",
    )


def _has_number(text: str) -> bool:
    return bool(re.search(r"\d", text)) or any(number.certain for number in numbers_in(text))


def _numbers(pieces: Marked) -> bool:
    """Also a sign or a unit, but not a cross-reference that only follows its clause."""
    if any(kind != "same" and re.search(r"\d", text) for kind, text in pieces):
        return True
    texts = ["".join(text for kind, text in pieces if kind != other) for other in ("new", "old")]
    old, new = ([(n.value, n.unit, n.percent) for n in numbers_in(text) if n.certain] for text in texts)
    return old != new


def _notes(page: Page, version: str) -> Iterator[str]:
    name = f"the {version} version ({file_name(page.url)})"
    if left_out := left_out_in_words(Source(id=0, url=page.url, title="", left_out=page.left_out), "en"):
        yield f"Not compared in {name}, because the reader {left_out}."
    yield from (f"Not compared in {name}: {problem}" for problem in page.unread)
    if page.url.lower().endswith(".pdf"):
        yield f"Not compared in {name}: lines that recur at the top or the bottom of its pages."
    if page.narrowed or page.snippet_only:
        yield f"Only a part of {name} was read."
