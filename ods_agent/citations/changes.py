"""What differs between an earlier run and this one. Passages are compared, not prose, which varies by itself."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ods_agent.citations.quotations import GAP
from ods_agent.citations.word_checks import verbatim
from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Decision, Earlier, Passage, Source
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language.words import terms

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
    now = {reading.page.url: _Version(reading) for reading in readings if not reading.page.snippet_only}
    before = {page.url: _Version(Reading(0, page)) for page in earlier.pages}
    sources = {source.id: source for source in earlier.sources if not source.snippet_only}
    lapsed, unseen, kept = [], {}, []
    for quote, cited in dict.fromkeys((claim.quote, tuple(claim.sources)) for claim in earlier.claims if claim.quote):
        own = [sources[number] for number in cited if number in sources]
        source = next((s for s in own if s.url in before and before[s.url].find(quote)), None)
        if source and source.url in now:
            was = before[source.url].find(quote)
            if missing := [passage for passage in was if not now[source.url].has(passage)]:
                successor = _successor(missing[0], now[source.url], before[source.url])
                lapsed.append(Lapsed(quote=quote, source=source, now=successor))
            else:
                kept += [now[source.url].passages[_wording(passage)] for passage in was]
        elif source and source.url in removed:
            lapsed.append(Lapsed(quote=quote, source=source))
        elif source:
            unseen[source.url] = source
    changed, gone = [item for item in lapsed if item.now], [item for item in lapsed if not item.now]
    new = [passage for passage in _new(claims, readings, now, before) if all(item.now != passage for item in changed)]
    reason = f"{len(new)} new, {len(changed)} changed, {len(gone)} gone"
    return Changes(reason=reason, new=new, changed=changed, gone=gone, unseen=list(unseen.values()), kept=kept)


def _new(
    claims: Sequence[Claim], readings: Sequence[Reading], now: dict[str, "_Version"], before: dict[str, "_Version"]
) -> list[Passage]:
    """The passages behind the claims that no page had. In the user's source, they are new if it alone lacked them."""
    found: dict[tuple[str, str], Passage] = {}
    for reading in (reading for reading in readings if reading.page.url in now):
        url = reading.page.url
        earlier = [version for other, version in before.items() if other == url or not reading.named]
        quotes = [c.quote for c in claims if c.quote and c.verdict != "unsupported" and reading.number in c.sources]
        for passage in (passage for quote in quotes for passage in now[url].find(quote)):
            if not any(version.has(passage) for version in earlier):
                found[url if reading.named else "", _wording(passage)] = passage
    return list(found.values())


def _wording(passage: Passage) -> str:
    return _exact(passage.cells or passage.text)


def _exact(text: str) -> str:
    return verbatim(text).replace("|", "")


class _Version:
    """A page as one run read it. Whole sentences are compared, sign for sign."""

    def __init__(self, reading: Reading) -> None:
        self.passages = {_wording(passage): passage for passage in reversed(reading.passages)}
        self._in_order = reading.passages
        wordings = list(map(_wording, reading.passages))
        self._text, self._ends = "".join(wordings), list(accumulate(map(len, wordings)))

    def has(self, passage: Passage) -> bool:
        return _wording(passage) in self.passages

    def find(self, quote: str) -> list[Passage]:
        """The passages that a quotation is made of, or none if a piece of it is missing."""
        found: list[Passage] = []
        for piece in filter(terms, quote.replace(REDACTED, GAP).split(GAP)):
            wanted = _exact(piece)
            if wanted in self.passages:
                found.append(self.passages[wanted])
            elif (start := self._text.find(wanted)) >= 0:
                first, last = bisect_right(self._ends, start), bisect_left(self._ends, start + len(wanted))
                found += self._in_order[first : last + 1]
            else:
                return []
        return found


def _successor(passage: Passage, now: _Version, before: _Version) -> Passage | None:
    was = set(terms(passage.cells or passage.text))

    def likeness(other: Passage) -> float:
        own = set(terms(other.cells or other.text))
        return len(was & own) / max(1, len(was), len(own))

    unknown = (other for wording, other in now.passages.items() if wording not in before.passages)
    return max((other for other in unknown if likeness(other) >= _REWORDED), key=likeness, default=None)
