"""From words to the passage that has them, and back. A judge's quotation counts only if all of it is there."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from ods_agent.citations.word_checks import verbatim
from ods_agent.core.claims import Citation
from ods_agent.core.records import Excerpt, Passage
from ods_agent.core.report import Sentence
from ods_agent.core.text import one_line
from ods_agent.evidence.packing import FOOTNOTE
from ods_agent.evidence.passages import passages_of
from ods_agent.language.sentences import sentences
from ods_agent.language.words import as_whole_words, terms

GAP = " … "
_BETWEEN_PIECES = re.compile(r"\n|…+|\.{3}")
_MARKUP = re.compile(r"^\s*(?:[-*+>]|#+|\d+\.|```\w*)(?:\s|$)")


def find_quotation(quote: str, excerpts: Sequence[Excerpt]) -> list[Passage]:
    """The whole sentences, rows and lines that it is taken from."""
    pieces = _pieces_of(quote)
    if len(terms(" ".join(pieces))) < 2:  # one word is no quotation, unless it is a whole row, as a sum is
        return _rows_that_are(quote, excerpts)
    found: list[Passage] = []
    for piece in pieces:
        wanted = _wanted(piece)
        if not (holding := [excerpt for excerpt in excerpts if wanted in _words_of(excerpt)]):
            return _rows_that_are(quote, excerpts)
        beside = {(passage.source, passage.within) for passage in found}
        places = [place for excerpt in holding[:20] if (place := _overlapping(wanted, excerpt))]
        # A heading or a table's header is in no passage. A short piece may be in many: take the one near the others.
        found += max(places, key=lambda place: (place[0].source, place[0].within) in beside, default=[])
    return list(dict.fromkeys(found))


def citation_for(value: str, quote: str, excerpts: Sequence[Excerpt]) -> Citation | None:
    """A heading or a single word counts too, if it holds the value itself."""
    if found := find_quotation(quote, excerpts):
        return citation(found[0], joined([passage for passage in found if passage.source == found[0].source]))
    words = as_whole_words(one_line(quote).strip("#*. "))
    for passage in passages_of(excerpts) if _wanted(value) and _wanted(value) in _wanted(quote) else []:
        if words.search(passage.text):
            return citation(passage, passage.cells or passage.text)
        for heading in filter(words.search, passage.labels):
            return Citation(source=passage.source, text=heading, quote=heading, place=passage.place)
    return None


def _rows_that_are(quote: str, excerpts: Sequence[Excerpt]) -> list[Passage]:
    """With their column names or without."""
    wanted, last = _wanted(quote), _wanted(quote.rpartition(":")[2])
    rows = (row for row in passages_of(e for e in excerpts if last and last in _words_of(e)) if row.kind == "row")
    return [row for row in rows if wanted in (_wanted(row.cells), _wanted(row.text))][:1]


def excerpts_quoted(quote: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """Those that hold its pieces, in the sources that hold most of them. Several files may have the same clause."""
    holders = [
        {excerpt.source: excerpt for excerpt in reversed(excerpts) if wanted in _words_of(excerpt)}
        for wanted in (_wanted(piece) for piece in _pieces_of(quote) if len(terms(piece)) > 1)
    ]
    held = Counter(source for by_source in holders for source in by_source)
    found: list[Excerpt] = []
    for by_source in filter(None, holders):
        most = max(held[source] for source in by_source)
        found += [by_source[source] for source in sorted(by_source) if held[source] == most]
    return list(dict.fromkeys(found))


def joined(passages: Sequence[Passage]) -> str:
    """As one quotation, which shows where something is left out."""
    text = ""
    for before, passage in zip([None, *passages], passages, strict=False):
        if before:
            text += " " if (before.source, before.position + 1) == (passage.source, passage.position) else GAP
        text += passage.cells or passage.text
    return text


def quotation(passage: Passage, label: str = "") -> Sentence:
    as_written = passage.cells or passage.text
    return Sentence(
        text=passage.text,
        label=label,
        sources=[passage.source],
        # A row is given with its column names, which is not word for word.
        verdict="quoted" if as_written == passage.text else "matches",
        quote=as_written,
        place=passage.place or None,
        passages=[citation(passage, as_written)],
    )


def citation(passage: Passage, quote: str) -> Citation:
    headings = [label for label in passage.labels if label not in passage.within.split("\n")]
    return Citation(source=passage.source, text=passage.within, quote=quote, headings=headings, place=passage.place)


def _pieces_of(quote: str) -> list[str]:
    lines = (_MARKUP.sub("", line) for line in _BETWEEN_PIECES.split(quote))
    return [piece for line in lines for piece in sentences(line) if any(map(str.isalnum, piece))]


def _wanted(piece: str) -> str:
    return _searchable(piece).strip(".;:,\"'")


@lru_cache(maxsize=2048)
def _words_of(excerpt: Excerpt) -> str:
    return _searchable(" ".join([*excerpt.labels, excerpt.text]))


def _searchable(text: str) -> str:
    return verbatim(FOOTNOTE.sub("", text)).casefold().replace("|", "").replace("**", "")


def _overlapping(wanted: str, excerpt: Excerpt) -> list[Passage]:
    passages = passages_of([excerpt])
    texts = [_searchable(passage.cells or passage.text) for passage in passages]
    start = "".join(texts).find(wanted)
    if start < 0:
        return []
    spans = zip(passages, texts, accumulate(map(len, texts)), strict=True)
    return [passage for passage, text, end in spans if end > start and end - len(text) < start + len(wanted)]
