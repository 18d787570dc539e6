"""What a model may ask to open. It picks a number, and code keeps the address, the path or the place."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from ods_agent.core.records import Excerpt, ExcerptKey, Hit
from ods_agent.core.text import count_tokens, is_file, one_line, shorten
from ods_agent.decision.decider import Progress, Span
from ods_agent.decision.research.links import ranked_links
from ods_agent.decision.research.pages import page_key
from ods_agent.evidence.contents import Chapter, chapters_of
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.scope import site_of
from ods_agent.language.words import terms

# A search gives other pages for the asking. What the user named has no such way in, so more of it is offered.
_HITS, _LINKS, _PARTS = 6, 6, 10
_FILES, _LINKS_OF_NAMED, _PARTS_OF_NAMED = 100, 60, 150
_TAG_TOKENS = 8


@dataclass(frozen=True)
class Opening:
    label: str
    target: Hit | Span


def offers_for(progress: Progress, seen: set[ExcerptKey], tokens: int) -> list[Opening]:
    """As many as fit, the kinds taking turns. `seen` is what the model has been shown, or is about to be."""
    missing = [text for before in progress.assessments[-1:] for text in before.gaps + before.queries]
    query = " ".join([progress.request.question, *(missing or progress.plan.queries)])
    named = [reading for reading in progress.readings if reading.named]
    found = [reading for reading in progress.readings if not reading.named]
    links = ranked_links(progress, missing)[: _LINKS if progress.plan.web else _LINKS_OF_NAMED]
    kinds = [
        list(islice(_unread_hits(progress), _HITS)),
        _full_texts(progress)[:_HITS],
        [Opening(f"Link: {shorten(hit.title, 80) or hit.url} ({site_of(hit.url)})", hit) for _, hit in links],
        _unread_files(progress, query)[:_FILES],
        _unseen_parts(progress, named, seen, query)[:_PARTS_OF_NAMED],
        _unseen_parts(progress, found, seen, query)[:_PARTS],
    ]
    kept: list[list[Opening]] = [[] for _ in kinds]
    for turn in zip_longest(*kinds):
        for own, offer in zip(kept, turn, strict=True):
            if offer and (tokens := tokens - count_tokens(offer.label) - _TAG_TOKENS) >= 0:
                own.append(offer)
    return [offer for own in kept for offer in sorted(own, key=_place_in_outline)]


def _place_in_outline(offer: Opening) -> tuple[int, int, int]:
    span = offer.target
    return (span.source, span.first, -span.last) if isinstance(span, Span) else (0, 0, 0)


def _unread_hits(progress: Progress) -> Iterator[Opening]:
    unread = {page_key(hit.url): hit for hit in progress.hits if not is_file(hit.url)}
    for key, hit in unread.items():
        if key not in progress.tried:
            yield Opening(f"Page: {shorten(hit.title, 80)} ({site_of(hit.url)}): {shorten(hit.snippet, 110)}", hit)


def _full_texts(progress: Progress) -> list[Opening]:
    """Of the papers that were read in abstract, those that have given most of the evidence."""
    hits, given = {hit.url: hit for hit in progress.abstracts}, Counter(e.source for e in progress.evidence.excerpts)
    readings = [reading for reading in progress.readings if reading.page.abstract_only and reading.page.url in hits]
    return [
        Opening(f"The full text of source {one.number}, {shorten(one.page.title, 80)}", hits[one.page.url])
        for one in sorted(readings, key=lambda reading: -given[reading.number])
    ]


def _unread_files(progress: Progress, query: str) -> list[Opening]:
    """Those whose names have words of the query, then those nearest to the top of their folder."""
    wanted = set(terms(query))
    unread = [hit for hit in progress.files if hit.url not in progress.tried]
    unread.sort(key=lambda hit: (-len(wanted.intersection(terms(hit.url))), hit.url.count("/")))
    return [Opening(f"File: {one_line(hit.url)[-120:]}", hit) for hit in unread]


def _unseen_parts(progress: Progress, readings: Sequence[Reading], seen: set[ExcerptKey], query: str) -> list[Opening]:
    """The more of the evidence a source has given, the more of its outline is offered."""
    given = Counter(excerpt.source for excerpt in progress.evidence.excerpts)
    scores = {excerpt.key: excerpt.score for excerpt in rank(query, readings).excerpts}
    offers: list[tuple[float, Opening]] = []
    for reading in readings:
        chapters = [c for c in chapters_of(reading.excerpts) if any(e.key not in seen for e in c.excerpts)]
        matching = sorted(chapters, key=lambda c: -max(scores.get(e.key, 0) for e in c.excerpts if e.key not in seen))
        # What a model needs may share no word with the question, as a balance sheet with one on liquidity.
        prominent = sorted(chapters, key=lambda c: (-_rows_in(c), len(c.labels), -len(c.excerpts)))
        in_turns = {id(chapter): chapter for pair in zip(matching, prominent, strict=True) for chapter in pair}
        for place, chapter in enumerate(islice(in_turns.values(), _PARTS_OF_NAMED), 1):
            offers.append((place / (1 + given[reading.number]), _part(reading, chapter)))
    return [offer for _, offer in sorted(offers, key=lambda pair: pair[0])]


def _rows_in(chapter: Chapter) -> int:
    own = (excerpt for excerpt in chapter.excerpts if excerpt.labels == chapter.labels)
    return sum(block.kind == "row" for excerpt in own for block in excerpt.blocks)


def _part(reading: Reading, chapter: Chapter) -> Opening:
    first, last = chapter.excerpts[0], chapter.excerpts[-1]
    span = Span(source=reading.number, first=first.position, last=last.position)
    title = chapter.labels[-1] if chapter.labels and _is_first_under_its_heading(first, reading) else first.text
    place = f" ({first.place})" if first.place else ""
    if any(excerpt.labels != chapter.labels for excerpt in chapter.excerpts):
        place = f", with its subsections{place}"
    name = reading.page.url.rpartition("/")[2] if reading.is_file else reading.page.title
    return Opening(f"Part of source {reading.number}, {shorten(name, 30)}: {shorten(title, 100)}{place}", span)


def _is_first_under_its_heading(excerpt: Excerpt, reading: Reading) -> bool:
    """Otherwise its own first words say more of it."""
    before = reading.excerpts[max(0, excerpt.position - 1) : excerpt.position]
    return not before or before[0].labels[: len(excerpt.labels)] != excerpt.labels
