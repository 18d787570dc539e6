"""How much was seen of a source, and of all the sources. A model and the reader are told in the same words."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ods_agent.core.records import Excerpt, Extent, Source, Totals
from ods_agent.core.text import is_file, is_web_address
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.passages import as_shown
from ods_agent.language import say


@dataclass(frozen=True)
class Coverage:
    seen: Extent
    whole: Extent | None
    queried: int = 0  # the most rows that one query ran over

    @property
    def share(self) -> float:
        """From 0 to 1. It is 1 only if all was seen, and 0 if nothing was, or a scrap of unknown size."""
        if self.whole and self.seen.rows < self.queried and self.whole.rows:
            return min(1.0, self.queried / self.whole.rows)
        if not (self.whole and self.seen.characters):
            return 0.0
        if self.seen.characters >= self.whole.characters:
            return 1.0
        share = self.seen.characters / self.whole.characters
        if self.seen.rows < self.whole.rows:
            share = self.seen.rows / self.whole.rows
        return min(0.9999, math.ceil(share * 10_000) / 10_000)

    @property
    def is_whole(self) -> bool:
        """Whether all of its text was seen."""
        return bool(self.whole and 0 < self.whole.characters <= self.seen.characters)

    def in_words(self, language: str) -> str:
        if not self.whole:
            return say(language, "scrap_seen")
        if self.seen.rows < self.whole.rows:
            seen = say(language, "rows_seen", self.seen.rows, self.whole.rows)
            return seen + (say(language, "comma") + say(language, "queried", self.queried) if self.queried else "")
        text = say(language, "text_seen", max(1, int(100 * self.share)))
        if self.whole.sections < 2:
            return text
        return say(language, "sections_seen", self.seen.sections, self.whole.sections) + say(language, "comma") + text


def coverage_of(sources: Sequence[Source], excerpts: Iterable[Excerpt]) -> dict[int, Coverage]:
    """By source, for a reader of these excerpts. The result of a query stands for the rows that it ran over."""
    own: dict[int, dict[int, Excerpt]] = {source.id: {} for source in sources}
    for excerpt in excerpts:
        own[excerpt.source][excerpt.position] = excerpt
    queries = [source.query for source in sources if source.query and own[source.id]]
    found = {}
    for source in sources:
        queried = max((query.spans.get(source.url, 0) for query in queries), default=0)
        found[source.id] = Coverage(_extent_of(list(own[source.id].values())), source.extent, queried)
    return found


def _extent_of(excerpts: Sequence[Excerpt]) -> Extent:
    return Extent(
        characters=sum(len(excerpt.text) for excerpt in excerpts),
        rows=sum(block.kind == "row" for excerpt in excerpts for block in excerpt.blocks),
        sections=len({excerpt.section for excerpt in excerpts}),
    )


def left_out_in_words(source: Source, language: str) -> str:
    """Nothing if its reader left out nothing."""
    counts = []
    for kind, count in source.left_out.items():
        forms = say(language, f"left_{kind}", count).split("|")
        counts.append(forms[0] if count == 1 else forms[-1])
    return say(language, "left_out", say(language, "comma").join(counts)) if counts else ""


def files_in_words(sources: Sequence[Source], coverage: dict[int, Coverage], totals: Totals, language: str) -> str:
    """Nothing if there is only one file, or if all were seen whole."""
    shares = [coverage[s.id].share for s in sources if is_file(s.url) and coverage[s.id].share]
    total = totals.files + totals.unreadable
    if total < 2 or shares.count(1) >= total:
        return ""
    words = say(language, "files_seen", len(shares), max(total, len(shares)))
    in_part = len(shares) - shares.count(1)
    return words + say(language, "comma") + say(language, "seen_in_part", in_part) if in_part else words


def pages_in_words(sources: Sequence[Source], coverage: dict[int, Coverage], totals: Totals, language: str) -> str:
    """Nothing if no search found a page. A copy counts as seen."""
    pages = [s for s in sources if is_web_address(s.url) and not s.copy_of and coverage[s.id].seen.characters]
    seen = sum(1 + len(source.copies) for source in pages if not source.snippet_only)
    return say(language, "pages_seen", seen, max(totals.pages, seen)) if totals.pages else ""


@dataclass(frozen=True)
class SampledTable:
    header: str
    rows: set[str]  # that were seen
    seen: int
    total: int


def sampled_rows(reading: Reading, seen: Iterable[Excerpt]) -> Iterator[SampledTable]:
    """Each table of a source that was seen only in part. A narrowed sheet has more rows than are here."""
    positions = {excerpt.position for excerpt in seen}
    tables: dict[tuple[tuple[str, ...], str], list[tuple[str, bool]]] = {}
    for excerpt in reading.excerpts:
        header = ""  # each piece of a long table repeats it
        for block in excerpt.blocks:
            if block.kind == "row":
                row = (as_shown([block]), excerpt.position in positions)
                tables.setdefault((block.labels, header), []).append(row)
            elif block.kind == "header":
                header = block.text
    for (_, header), rows in tables.items():
        shown = [text for text, was_seen in rows if was_seen]
        total = reading.extent.rows if reading.page.extent and reading.extent and reading.extent.rows else len(rows)
        if 0 < len(shown) < total:
            yield SampledTable(header, set(shown), len(shown), total)
