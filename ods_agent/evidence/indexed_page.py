"""A page made ready for ranking."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ods_agent.core.records import Excerpt, Page, Passage, Source
from ods_agent.core.text import HAN, is_skill_result, is_web_address
from ods_agent.evidence.excerpts import excerpts_of
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.passages import passages_of
from ods_agent.language.words import comparable, is_han, terms

NUMBERING = re.compile(r"^(?:(?:Table|Chapter|Appendix|表) ?)?(?:[A-Z]?[\d.]*\.|第 ?\d+ ?章) +")
_PUNCTUATION = re.compile(r"[.!?:;][\"'”’)\]]*(\s|$)|[。！？：；]")
_CHINESE = re.compile(f"[{HAN}]+")


def subject_of(title: str) -> str:
    """A title in comparable form, less any site name or bracketed aside."""
    return comparable(re.split(r" [(（|–—-]|[|_（,]", title)[0])


def heading_path(labels: Sequence[str], title: str) -> list[str]:
    """The labels without the page's own title and without section numbers."""
    return [NUMBERING.sub("", label) for label in labels if label != title]


def passages_in_text(outline: str, *, lines: bool = False) -> list[Passage]:
    return passages_of(excerpts_of(blocks_in(outline, lines=lines), 1))


class Bag:
    """How often a text has each term. Chinese has two terms a character, so those are counted only when asked for."""

    __slots__ = ("_chinese", "length", "words")

    def __init__(self, text: str) -> None:
        self._chinese = "" if text.isascii() else " ".join(_CHINESE.findall(text))
        self.words = Counter(terms(_CHINESE.sub(" ", text) if self._chinese else text))
        self.length = self.words.total() + len(self._chinese) // 2

    def count(self, term: str) -> int:
        return self.words.get(term) or (self._chinese.count(term) if self._chinese and is_han(term) else 0)


@dataclass(frozen=True)
class Reading:
    number: int
    page: Page
    _counts: dict[str, dict[int, tuple[int, int]]] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        is_file = not (is_web_address(self.page.url) or is_skill_result(self.page.url))
        return excerpts_of(blocks_in(self.page.text, lines=is_file or self.page.keeps_lines), self.number)

    @cached_property
    def bags(self) -> list[tuple[Bag, Bag]]:
        """For each excerpt: its own words, and those of the title, headings and terms above its text."""
        above: dict[str, Bag] = {}
        found = []
        for excerpt in self.excerpts:
            labels = dict.fromkeys([self.page.title, *(label for block in excerpt.blocks for label in block.labels)])
            path = " ".join(NUMBERING.sub("", label) for label in labels)
            if path not in above:
                above[path] = Bag(path)
            found.append((Bag(excerpt.text), above[path]))
        return found

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Its terms, other than Chinese ones."""
        return frozenset().union(*(bag.words for bags in self.bags for bag in bags))

    @cached_property
    def listings(self) -> list[bool]:
        """For each excerpt, whether it is text with no sentence: that may have any words, and says nothing."""
        return [all(b.kind == "text" for b in e.blocks) and not _PUNCTUATION.search(e.text) for e in self.excerpts]

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.excerpts)

    @cached_property
    def subject(self) -> str:
        return subject_of(self.page.title)

    def index(self) -> None:
        """Do now what ranking would otherwise do later."""
        _ = self.bags

    def numbered(self, number: int) -> "Reading":
        """A page is indexed as it arrives, but gets its number by rank. That work is kept."""
        reading = Reading(number, self.page)
        if "bags" in vars(self):
            vars(reading).update(bags=self.bags, excerpts=[replace(e, source=number) for e in self.excerpts])
        return reading

    def counts(self, term: str) -> dict[int, tuple[int, int]]:
        """By the position of each excerpt that has it: how often in its text, and how often in its headings."""
        if term not in self._counts:
            counted = ((own.count(term), above.count(term)) for own, above in self.bags)
            known = is_han(term) or term in self.vocabulary
            self._counts[term] = {at: count for at, count in enumerate(counted) if count != (0, 0)} if known else {}
        return self._counts[term]

    def mentions(self, term: str) -> bool:
        return term in self.page.text or term in self.page.title if is_han(term) else term in self.vocabulary

    def as_source(self) -> Source:
        return Source(id=self.number, **self.page.model_dump(include=set(Source.model_fields)))
