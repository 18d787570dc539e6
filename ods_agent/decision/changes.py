"""What differs between an earlier run and this one. Passages are compared, not prose, which varies by itself."""

from collections.abc import Mapping, Sequence

from ods_agent.decision.decider import Decision
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import comparable, terms
from ods_agent.records import Claim, Earlier, Passage, Record, Source
from ods_agent.redaction import REDACTED

_REWORDED = 0.5


class Lapsed(Record):
    """An earlier quotation that its source no longer has."""

    quote: str
    source: Source
    now: Passage | None = None  # what stands in its place


class Changes(Decision):
    new: list[Passage]
    changed: list[Lapsed]
    gone: list[Lapsed]
    unseen: list[Source]  # could not be read this time, so nothing is known
    kept: list[Passage]  # earlier quotations that still stand


def compare(earlier: Earlier, claims: Sequence[Claim], readings: Sequence[Reading], removed: Sequence[str]) -> Changes:
    """`removed` are the addresses that now say that there is nothing there."""
    now = {reading.page.url: reading for reading in readings if not reading.page.snippet_only}
    old_text = {page.url: comparable(page.text) for page in earlier.pages}
    sources = {source.id: source for source in earlier.sources if not source.snippet_only}
    lapsed, unseen, kept = [], {}, []
    for quote, cited in {claim.quote: claim.sources for claim in earlier.claims if claim.quote}.items():
        own = [sources[number] for number in cited if number in sources]
        source = next((s for s in own if _holds(old_text.get(s.url, ""), quote)), None)
        if source and (reading := now.get(source.url)):
            if same := next((p for p in reading.passages if _holds(comparable(p.cells or p.text), quote)), None):
                kept.append(same)
            elif not _holds(comparable(reading.page.text), quote):
                lapsed.append(Lapsed(quote=quote, source=source, now=_successor(quote, reading, old_text[source.url])))
        elif source and source.url in removed:
            lapsed.append(Lapsed(quote=quote, source=source))
        elif source:
            unseen[source.url] = source
    changed, gone = [item for item in lapsed if item.now], [item for item in lapsed if not item.now]
    new = [p for p in _quoted(claims, now, old_text) if all(item.now != p for item in changed)]
    reason = f"{len(new)} new, {len(changed)} changed, {len(gone)} gone"
    return Changes(reason=reason, new=new, changed=changed, gone=gone, unseen=list(unseen.values()), kept=kept)


def _holds(text: str, quote: str) -> bool:
    return all(comparable(piece) in text for piece in quote.split(REDACTED) if terms(piece))


def _successor(quote: str, reading: Reading, old_text: str) -> Passage | None:
    was = set(terms(quote))

    def likeness(passage: Passage) -> float:
        own = set(terms(passage.cells or passage.text))
        return len(was & own) / max(1, len(was), len(own))

    alike = [p for p in reading.passages if likeness(p) >= _REWORDED and not _holds(old_text, p.cells or p.text)]
    return max(alike, key=likeness, default=None)


def _quoted(claims: Sequence[Claim], now: Mapping[str, Reading], old_text: Mapping[str, str]) -> list[Passage]:
    """The passages behind today's claims that no earlier page had."""
    quotes = {claim.quote for claim in claims if claim.verdict != "unsupported"}
    found = {p.text: p for reading in now.values() for p in reading.passages if (p.cells or p.text) in quotes}
    return [p for p in found.values() if not any(_holds(text, p.cells or p.text) for text in old_text.values())]
