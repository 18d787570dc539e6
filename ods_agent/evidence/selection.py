"""Choosing the excerpts that go on, so that each part of a question gets its share of a budget of characters."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from ods_agent.core.records import Excerpt, ExcerptKey, Passage
from ods_agent.evidence.excerpts import has_warning
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.ranking import Ranking
from ods_agent.language.sentences import ends_sentence
from ods_agent.language.words import terms

_LEAST_COVERAGE = 0.2  # a query that no excerpt covers better has found nothing
_LEAST_SCORE = 0.35
_HEADING = 60  # characters that an excerpt's heading will take
_TABLE_SHARE = 0.25  # of the room: a table up to this size comes whole
_MIRRORED = 300  # characters; a shorter text may be true of several subjects
_SAME = 0.8
_NUMBER_OR_NAME = re.compile(r"[A-Z\d][\w.,]*", re.ASCII)


def size_of(excerpts: Iterable[Excerpt]) -> int:
    return sum(len(excerpt.text) + _HEADING for excerpt in excerpts)


def select(rankings: Sequence[Ranking], readings: Sequence[Reading], room: int) -> list[Excerpt]:
    selection = Selection(readings)
    selection.fill(rankings, room)
    return selection.excerpts


def best_of_each(rankings: Sequence[Ranking]) -> list[Excerpt]:
    """The best excerpt of every source that has a word of any query, best first."""
    merit = [(excerpt.score * ranking.words.coverage, excerpt) for ranking in rankings for excerpt in ranking.excerpts]
    best: dict[int, Excerpt] = {}
    for _, excerpt in sorted(merit, key=lambda pair: -pair[0]):
        best.setdefault(excerpt.source, excerpt)
    return list(best.values())


class Selection:
    """Excerpts of the given sources, in the order of choosing, so that the list can be cut anywhere.

    Each method may add up to `room` characters.
    """

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.excerpts: list[Excerpt] = []
        self.size = 0
        self.wanted: set[ExcerptKey] = set()  # what a `fill` that says so has chosen, or found chosen already
        self._readings = {reading.number: reading for reading in readings}
        self._seen: set[object] = set()

    def add(self, excerpts: Iterable[Excerpt], room: float) -> None:
        limit = self.size + room
        for excerpt in excerpts:
            self._add(excerpt, limit)

    def fill(self, rankings: Sequence[Ranking], room: float, *, wanted: bool = False) -> None:
        """The query that has had least, for how well the pages cover it, takes its next best excerpt."""
        limit = self.size + room
        had = {ranking: 0.0 for ranking in rankings if ranking.words.coverage >= _LEAST_COVERAGE}
        waiting = {ranking: (e for e in ranking.excerpts if e.score >= _LEAST_SCORE) for ranking in had}
        while had:
            ranking, before = min(had, key=had.__getitem__), self.size
            if excerpt := next(waiting[ranking], None):
                taken = self._take(excerpt, limit, room * _TABLE_SHARE)
                self.wanted.update(own.key for own in taken if wanted)
                had[ranking] += (self.size - before) / ranking.words.coverage
            else:
                del had[ranking]

    def _take(self, excerpt: Excerpt, limit: float, largest_table: float) -> list[Excerpt]:
        """A warning beside it comes along, and so does the rest of its table or statement."""
        if not self._add(excerpt, limit):
            return []
        reading = self._readings[excerpt.source]
        near = reading.excerpts[max(0, excerpt.position - 1) : excerpt.position + 2]
        along = [beside for beside in near if has_warning(beside) and _share_a_section(excerpt, beside)]
        table = _table_around(excerpt, reading.sections[excerpt.section])
        if size_of(table) <= min(largest_table, limit - self.size):
            along += table
        return [excerpt, *(e for e in along if self._add(replace(e, score=excerpt.score), limit + _HEADING * 10))]

    def _add(self, excerpt: Excerpt, limit: float) -> bool:
        """Whether it is now among them."""
        if not (reading := self._readings.get(excerpt.source)):
            return False
        # A long text that two pages of the web share is one fact. In the user's sources, or if asked for, it is two.
        may_be_mirrored = len(excerpt.text) > _MIRRORED and not reading.named and limit < math.inf
        key = excerpt.text if may_be_mirrored else excerpt.key
        if excerpt.key in self._seen:
            return True
        if key not in self._seen and (self.size + size_of([excerpt]) <= limit or (limit > 0 and not self.excerpts)):
            self._seen |= {excerpt.key, excerpt.text}
            self.excerpts.append(excerpt)
            self.size += size_of([excerpt])
        return excerpt.key in self._seen


def _table_around(excerpt: Excerpt, section: Sequence[Excerpt]) -> list[Excerpt]:
    """The pieces of the table that it is one of, if it is."""
    runs = (list(run) for is_table, run in groupby(section, _is_piece_of_table) if is_table)
    return next((run for run in runs if run[0].position <= excerpt.position <= run[-1].position), [])


def _is_piece_of_table(excerpt: Excerpt) -> bool:
    """A PDF's statement has many loose lines between its rows, but no sentence."""
    blocks = excerpt.blocks
    loose = all(block.place.startswith("page ") and not ends_sentence(block.text) for block in blocks[1:] or blocks)
    return loose or any(block.kind == "row" for block in blocks)


def _share_a_section(one: Excerpt, other: Excerpt) -> bool:
    return all(ours == theirs for ours, theirs in zip(one.labels, other.labels, strict=False))


def overview(readings: Sequence[Reading], room: int) -> list[Excerpt]:
    """For a summary: the most typical excerpt of every source, then the next of each, for as long as there is room."""
    chosen: list[Excerpt] = []
    for turn, excerpts in enumerate(zip_longest(*map(_most_typical, readings))):
        for excerpt in filter(None, excerpts):
            if turn == 0 or len(excerpt.text) + _HEADING <= room:
                chosen.append(excerpt)
                room -= len(excerpt.text) + _HEADING
    return chosen


def _most_typical(reading: Reading) -> Iterator[Excerpt]:
    """Early ones, and those in the source's commonest words."""
    counts = Counter(term for own, _ in reading.bags for term in own.words)

    def merit(excerpt: Excerpt) -> float:
        own = reading.bags[excerpt.position][0].words
        typical = 1 + sum(float(counts[term] ** 0.5) for term in own) / (len(own) + 20)
        return float(typical * min(len(excerpt.text), 200) / (excerpt.position + 2) ** 0.3)

    return iter(sorted(reading.excerpts, key=merit, reverse=True))


def distinct(passages: Sequence[Passage], limit: int, named: Collection[int] = ()) -> list[Passage]:
    """The first `limit` passages that do not repeat an earlier one. A `named` source never repeats another."""
    kept: list[tuple[Passage, set[str]]] = []
    for passage in passages:
        own = set(terms(passage.text))
        rivals = [earlier for earlier in kept if passage.source not in named or earlier[0].source == passage.source]
        if not any(_repeats(passage, own, *earlier) for earlier in rivals):
            kept.append((passage, own))
            if len(kept) == limit:
                break
    return [passage for passage, _ in kept]


def _repeats(passage: Passage, own: set[str], earlier: Passage, other: set[str]) -> bool:
    """The same words with another number or name are another fact, and so is a short one under another term."""
    if len(own & other) < _SAME * len(own | other):
        return False
    if len(own) < 6 and passage.labels[-1:] != earlier.labels[-1:]:
        return False
    return other.issuperset(terms(" ".join(_NUMBER_OR_NAME.findall(passage.text))))
