"""Choosing the excerpts that go on, so that each part of a question gets its share of a budget of characters."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, zip_longest

from ods_agent.core.records import Excerpt, Passage
from ods_agent.evidence.excerpts import has_warning
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.ranking import Ranking
from ods_agent.language.words import terms

_HELD_SHARE, _GAPS_SHARE = 0.5, 0.3  # of the budget
_LEAST_COVERAGE = 0.2  # a query that no excerpt covers better has found nothing
_LEAST_SCORE = 0.35
_HEADING = 60  # characters that an excerpt's heading will take
_SAME = 0.8
_NUMBER_OR_NAME = re.compile(r"[A-Z\d][\w.,]*", re.ASCII)


def select(rankings: Sequence[Ranking], readings: Sequence[Reading], room: int) -> list[Excerpt]:
    """Those that matter most come first, so that the list can be cut anywhere."""
    choice = _Choice(readings)
    choice.fill(rankings, room)
    return choice.excerpts


def holding_best(excerpts: Sequence[Excerpt], budget: int) -> list[Excerpt]:
    sizes = accumulate(len(excerpt.text) + _HEADING for excerpt in excerpts)
    return [
        replace(excerpt, held=not at or size <= budget * _HELD_SHARE)
        for at, (excerpt, size) in enumerate(zip(excerpts, sizes, strict=True))
    ]


def select_again(
    held: Sequence[Excerpt],
    gaps: Sequence[Ranking],
    rankings: Sequence[Ranking],
    readings: Sequence[Reading],
    room: int,
) -> list[Excerpt]:
    """After a further round: what is held, what fills the gaps, and then the best of the rest."""
    choice = _Choice(readings)
    for excerpt in held:
        choice.add(excerpt, room)
    kept = len(choice.excerpts)
    choice.fill(gaps, min(room, choice.size + int(room * _GAPS_SHARE)))
    added = choice.excerpts[kept:]
    choice.fill([*rankings, *gaps], room)
    # Taking turns puts a gap's best excerpts near the front, where a small window still sees them.
    turns = zip_longest(choice.excerpts[:kept], added)
    return [excerpt for turn in turns for excerpt in turn if excerpt] + choice.excerpts[kept + len(added) :]


class _Choice:
    def __init__(self, readings: Sequence[Reading]) -> None:
        self.excerpts: list[Excerpt] = []
        self._pages = {reading.number: reading.excerpts for reading in readings}
        self._seen: set[tuple[tuple[str, ...], str]] = set()
        self.size = 0

    def fill(self, rankings: Sequence[Ranking], room: int) -> None:
        """The query that has had least, for how well the pages cover it, takes its next best excerpt."""
        had = {ranking: 0.0 for ranking in rankings if ranking.coverage >= _LEAST_COVERAGE}
        waiting = {ranking: (e for e in ranking.excerpts if e.score >= _LEAST_SCORE) for ranking in had}
        while had:
            ranking = min(had, key=had.__getitem__)
            if excerpt := next(waiting[ranking], None):
                had[ranking] += self._take(excerpt, room) / ranking.coverage
            else:
                del had[ranking]

    def _take(self, excerpt: Excerpt, room: int) -> int:
        """The characters that it added. A warning beside it comes along."""
        before = self.size
        if self.add(excerpt, room):
            for beside in self._pages[excerpt.source][max(0, excerpt.position - 1) : excerpt.position + 2]:
                if has_warning(beside) and _share_a_section(excerpt, beside):
                    self.add(replace(beside, score=excerpt.score), room + _HEADING * 10)
        return self.size - before

    def add(self, excerpt: Excerpt, room: int) -> bool:
        key, size = (excerpt.labels[1:][-1:], excerpt.text), len(excerpt.text) + _HEADING  # mirrors differ in title
        if key in self._seen or (self.excerpts and self.size + size > room):
            return False
        self._seen.add(key)
        self.excerpts.append(excerpt)
        self.size += size
        return True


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


def distinct(passages: Sequence[Passage], limit: int) -> list[Passage]:
    """The first `limit` passages that do not repeat an earlier one."""
    kept: list[tuple[Passage, set[str]]] = []
    for passage in passages:
        own = set(terms(passage.text))
        if not any(_repeats(passage, own, *earlier) for earlier in kept):
            kept.append((passage, own))
            if len(kept) == limit:
                break
    return [passage for passage, _ in kept]


def _repeats(passage: Passage, own: set[str], earlier: Passage, other: set[str]) -> bool:
    """The same words with another number or name are another fact, and so is a short one under another term."""
    if not other.issuperset(terms(" ".join(_NUMBER_OR_NAME.findall(passage.text)))):
        return False
    if len(own) < 6 and passage.labels[-1:] != earlier.labels[-1:]:
        return False
    return len(own & other) >= _SAME * len(own | other)
