"""A page made ready for ranking."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from ods_agent.core.records import Excerpt, ExcerptKey, Extent, Page, Passage, Source
from ods_agent.core.text import HAN, is_file, is_sheet
from ods_agent.evidence.contents import sections_of, with_sections
from ods_agent.evidence.copies import sentences_in
from ods_agent.evidence.excerpts import excerpts_of
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.statements import with_statement_titles
from ods_agent.language.words import comparable, is_han, terms

NUMBERING = re.compile(r"^(?:(?:Table|Chapter|Appendix|表) ?)?(?:[A-Z]?[\d.]*\.|第 ?\d+ ?章) +")
_PUNCTUATION = re.compile(r"[.!?:;][\"'”’)\]]*(\s|$)|[。！？：；]")
_MOSTLY = 0.6  # of a source's text: with more in rows, it is a table
_ROWS = re.compile(r"\|\n(?:<!-- .* -->\n)? *\|")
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
    original: "Reading | None" = None  # of which it is a copy; then only what it adds is evidence
    named: bool = False  # by the user: their address, their file, or a file in their folder
    _counts: dict[str, dict[int, tuple[int, int]]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_file(self) -> bool:
        return is_file(self.page.url)

    @cached_property
    def has_table(self) -> bool:
        return not (self.page.snippet_only or self.page.read_on or self.original) and bool(_ROWS.search(self.page.text))

    @property
    def is_mostly_rows(self) -> bool:
        return is_sheet(self.page.url) or bool(self.extent and self.extent.rows)

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        blocks = with_statement_titles(blocks_in(self.page.text, lines=self.is_file or self.page.keeps_lines))
        if original := self.original:
            blocks = (block for block in blocks if not sentences_in(block.text) <= original.sentences)
        return with_sections(excerpts_of(blocks, self.number))

    @cached_property
    def sections(self) -> list[list[Excerpt]]:
        return sections_of(self.excerpts)

    @cached_property
    def sentences(self) -> frozenset[str]:
        return sentences_in(self.page.text)

    @cached_property
    def extent(self) -> Extent | None:
        """Unknown if we have only a snippet or an abstract of it, or what an earlier run remembered."""
        if self.page.snippet_only or self.page.abstract_only or (self.page.narrowed and not self.page.extent):
            return None
        rows = [len(block.text) for excerpt in self.excerpts for block in excerpt.blocks if block.kind == "row"]
        characters = sum(len(excerpt.text) for excerpt in self.excerpts)
        is_table = sum(rows) > _MOSTLY * characters
        if whole := self.page.extent:
            return Extent(characters=whole.characters, rows=whole.rows if is_table else 0)
        if self.original:
            return Extent(characters=len(self.page.text))
        return Extent(characters=characters, rows=len(rows) if is_table else 0, sections=len(self.sections))

    @cached_property
    def bags(self) -> list[tuple[Bag, Bag]]:
        """For each excerpt: its own words, and those of the title, headings and terms above its text."""
        # A file's name often says what its title does not, such as whose report it is.
        name = re.sub(r"[_-]", " ", PurePath(self.page.url).stem) if self.is_file else ""
        above: dict[str, Bag] = {}
        found = []
        for excerpt in self.excerpts:
            labels = [self.page.title, name, *(label for block in excerpt.blocks for label in block.labels)]
            path = "" if self.original else " ".join(NUMBERING.sub("", label) for label in dict.fromkeys(labels))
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

    def numbered(self, number: int, *, named: bool) -> "Reading":
        """A page is indexed as it arrives, but gets its number by rank. That work is kept."""
        reading = Reading(number, self.page, named=named)
        if "bags" in vars(self):
            vars(reading).update(bags=self.bags, excerpts=[replace(e, source=number) for e in self.excerpts])
        if "sentences" in vars(self):
            vars(reading).update(sentences=self.sentences)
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
        about = self.page.model_dump(include=set(Source.model_fields) - {"extent"})
        copy_of = self.original.number if self.original else None
        return Source(id=self.number, extent=self.extent, copy_of=copy_of, **about)


def excerpts_at(keys: Iterable[ExcerptKey], readings: Sequence[Reading]) -> list[Excerpt]:
    """`readings` are all of a run's. A key from before an upgrade may lie past the end of its page."""
    return [e for source, at in dict.fromkeys(keys) for e in readings[source - 1].excerpts[at : at + 1]]
