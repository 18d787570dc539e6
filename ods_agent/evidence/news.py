"""For a question about what is new: recent excerpts first, and one entry for each project or change."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby, zip_longest

from ods_agent.core.records import Excerpt, Passage
from ods_agent.core.text import columns
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.passages import SPACING, passages_of
from ods_agent.evidence.ranking import Ranking
from ods_agent.evidence.selection import distinct
from ods_agent.language.dates import date_in
from ods_agent.language.words import terms

_LATELY = timedelta(days=120)  # before the newest date on the subject, if the question names no span
_UNDATED, _OLD = 0.7, 0.4
_RELEVANT = 0.5
_MOST_ENTRIES, _SHORTEST_ENTRY = 10, 20
_NAME = re.compile(r"[A-Z][A-Za-z\d-]+")


def date_of(labels: Sequence[str], published: date | None) -> date | None:
    """A changelog's heading says more than the date of its page."""
    return next(filter(None, map(date_in, reversed(labels))), published)


def prefer_recent(ranking: Ranking, readings: Sequence[Reading], since: date | None, *, dated: bool) -> Ranking:
    """Pages put their news first, too. A question about one release is not `dated`."""
    published = {reading.number: reading.page.published for reading in readings}
    days = [date_of(excerpt.labels, published[excerpt.source]) if dated else None for excerpt in ranking.excerpts]
    relevant = [day for day, excerpt in zip(days, ranking.excerpts, strict=True) if day and excerpt.score >= _RELEVANT]
    newest = max(relevant, default=date.min + _LATELY)
    start = since if since and since <= newest else newest - _LATELY
    scores = [
        excerpt.score * (_UNDATED if not day else 1 if day >= start else _OLD) / (1 + excerpt.position / 40)
        for day, excerpt in zip(days, ranking.excerpts, strict=True)
    ]
    rescored = [replace(e, score=round(s / max(scores), 3)) for e, s in zip(ranking.excerpts, scores, strict=True)]
    return Ranking(ranking.words, sorted(rescored, key=lambda excerpt: -excerpt.score))


def entries(ranking: Ranking, readings: Sequence[Reading], *, dated: bool) -> list[Passage]:
    """The pages take turns, and then the newest entries come first."""
    pages = {reading.number: reading for reading in readings}
    by_page: dict[int, list[Excerpt]] = {}
    for excerpt in ranking.excerpts:
        if excerpt.score >= _RELEVANT + 0.1:
            by_page.setdefault(excerpt.source, []).append(excerpt)
    found = [_entries_of(pages[number], excerpts, ranking) for number, excerpts in by_page.items()]
    chosen = distinct([entry for turn in zip_longest(*found) for entry in turn if entry], 2 * _MOST_ENTRIES)
    if dated:
        chosen.sort(key=lambda p: date_of(p.labels, pages[p.source].page.published) or date.min, reverse=True)
    else:
        chosen.sort(key=lambda p: list(by_page).index(p.source))
    first_told: dict[str, int] = {}  # two pages on one project make one entry
    return [
        entry
        for entry in chosen
        if first_told.setdefault(_name(entry.text, ranking) or entry.text, entry.source) == entry.source
    ][:_MOST_ENTRIES]


def _entries_of(reading: Reading, excerpts: list[Excerpt], ranking: Ranking) -> list[Passage]:
    title = reading.page.title
    found = [entry for e in sorted(excerpts, key=lambda e: e.position) for entry in _openings(e, title)]
    passages = [passage for passage, _ in found]
    if passages and (name := _name(passages[0].text, ranking)) and name in title:
        return passages[:1]  # the whole page is about one project
    # Above a page's items or sections stands only an introduction.
    return [passage for passage, set_apart in found if set_apart] or passages


def _openings(excerpt: Excerpt, title: str) -> Iterator[tuple[Passage, bool]]:
    """The first sentence of each item, row and section, or else of each paragraph; and whether it is of the former."""
    told: set[tuple[str, ...]] = set()
    for number, own in groupby(passages_of([excerpt]), key=lambda passage: passage.block):
        first, block = next(own), excerpt.blocks[number % SPACING]
        listed = bool(block.marker) or block.kind == "row"
        headed = any(label != title for label in block.labels)
        if columns(first.text) < _SHORTEST_ENTRY or first.text.endswith((":", "：")) or block.kind == "code":
            continue
        if listed or (first.kind == "sentence" and not (headed and block.labels in told)):
            told.add(block.labels)
            yield replace(first, labels=block.labels), listed or headed


def _name(sentence: str, ranking: Ranking) -> str:
    """The capitalised word that a sentence opens with, unless the question has it too."""
    found = _NAME.match(sentence)
    return found[0] if found and terms(found[0]) and not ranking.words.found_in(found[0]) else ""
