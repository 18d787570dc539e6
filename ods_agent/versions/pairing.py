"""Which things of one list are which of another, in time about linear in their size."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise, product

from ods_agent.versions.parts import Part

Group = tuple[list[Part], list[Part]]  # old and new parts that are one passage

_SEAM = 20  # characters on each side of a break
_ALIKE = 0.5
_SAME_PLACE = 0.3  # is added for standing after the same thing
_COMMON = 12  # a phrase that more parts have tells little about which is which, and would cost quadratic time
_CANDIDATES = 4


def phrases(key: str) -> set[str]:
    """Its words, and each two in a row."""
    words = [word for word in key.casefold().split() if word[0].isalnum()]
    return {*words, *map(" ".join, pairwise(words))}


class Pairs:
    def __init__(self, olds: list[Part], news: list[Part]) -> None:
        self._versions = olds, news
        self._taken: set[Part] = set()
        self.other: dict[Part, Part] = {}  # in both directions
        self.groups: list[Group] = []

    def add(self, old: Part, new: Part, *, growing: bool = False) -> None:
        if old not in self._taken and new not in self._taken:
            self.other[old], self.other[new] = new, old
            self._taken.update((old, new))
            self.groups.append(([old], [new]))
            if growing and not (old.cells and new.cells):
                self._grow(self.groups[-1])

    def free(self, parts: Iterable[Part]) -> list[Part]:
        return [part for part in parts if part not in self._taken]

    def _grow(self, group: Group) -> None:
        """Takes in the neighbours that hold the rest of its words, as after a page break in mid-paragraph."""
        said, size = [phrases(side[0].key) for side in group], 0
        while size < (size := len(group[0]) + len(group[1])):
            for side, end in product((0, 1), (0, -1)):
                parts, edge, across = self._versions[side], group[side][end], group[1 - side][end]
                at = edge.at + (1 if end else -1)
                if not 0 <= at < len(parts) or (part := parts[at]) in self._taken:
                    continue
                fresh = phrases(part.key) - said[side]
                first, second = (edge, part) if end else (part, edge)
                runs_on = f"{first.key[-_SEAM:]} {second.key[:_SEAM]}" in across.key
                if runs_on or len(fresh & said[1 - side]) > _ALIKE * len(fresh):
                    group[side].insert(len(group[side]) if end else 0, part)
                    self._taken.add(part)
                    said[side] |= fresh

    def by_key(self, olds: list[Part], news: list[Part], key: Callable[[Part], Hashable], *, unique: bool) -> None:
        """Those that share a key are paired in their order, or with `unique` not at all."""
        found: dict[Hashable, tuple[list[Part], list[Part]]] = defaultdict(lambda: ([], []))
        for side, parts in enumerate((olds, news)):
            for part in self.free(parts):
                found[key(part)][side].append(part)
        for value, (these, those) in found.items():
            if value and (not unique or len(these) == len(those) == 1):
                for old, new in zip(these, those, strict=False):
                    self.add(old, new)

    def equal(self, olds: list[Part], news: list[Part]) -> None:
        """Of several that are the same, those with the same neighbours belong together."""
        for step in (1, -1):
            for old, new in zip(olds[::step], news[::step], strict=False):
                if old.key != new.key:
                    break
                self.add(old, new)
        before = {part: last.key for parts in (olds, news) for last, part in pairwise(parts)}
        self.by_key(olds, news, lambda part: (before.get(part), part.key), unique=False)
        self.by_key(olds, news, lambda part: part.key, unique=False)

    def alike(
        self,
        olds: list[Part],
        news: list[Part],
        key: Callable[[Part], str] = lambda part: part.key,
        *,
        growing: bool = False,
    ) -> None:
        """The most alike first. Each is held against those that share its rarer phrases, and the one in its place."""
        if not (self.free(olds) and self.free(news)):
            return
        said = {part: phrases(key(part)) for part in self.free([*olds, *news])}
        having: dict[str, list[Part]] = defaultdict(list)
        after: dict[Part | None, deque[Part]] = defaultdict(deque)
        anchor = None
        for old in olds:
            anchor = self.other.get(old, anchor)
            if old in said:
                after[anchor].append(old)
                for phrase in said[old]:
                    having[phrase].append(old)
        scored, anchor = [], None
        for new in news:
            if new not in said:
                anchor = new if new in self.other else anchor
                continue
            rare = (found for phrase in said[new] if len(found := having.get(phrase, [])) <= _COMMON)
            votes = Counter(old for found in rare for old in found)
            in_place = [after[anchor].popleft()] if after[anchor] else []
            for old in [*in_place, *sorted(votes, key=lambda old: (-votes[old], old.at))[:_CANDIDATES]]:
                shared, sizes = len(said[old] & said[new]), (len(said[old]), len(said[new]))
                score = max(2 * shared / (sum(sizes) or 1), 0.6 * shared / max(min(sizes), 8))  # or a piece of it
                if score + _SAME_PLACE * (old in in_place) >= _ALIKE:
                    scored.append((-score - 0.01 * (old in in_place), new.at, old.at, old, new))
        for *_, old, new in sorted(scored, key=lambda entry: entry[:3]):
            self.add(old, new, growing=growing)


def in_order(numbers: Sequence[int]) -> set[int]:
    """The most of these distinct numbers that rise."""
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for number in numbers:
        at = bisect_left(ends, number)
        before[number] = ends[at - 1] if at else None
        ends[at : at + 1] = [number]
    kept, last = set(), ends[-1] if ends else None
    while last is not None:
        kept.add(last)
        last = before[last]
    return kept
