"""Setting passages out for a model: numbered by source, delimited, and within a budget."""

import re
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import urlsplit

from ods_agent.records import Passage, Source
from ods_agent.text import count_tokens, shorten

_DELIMITER = re.compile(r"<(?=\s*/?\s*source\b|\|)", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?<![\w\]])\[\d{1,3}\]|(?<=\])\[\d{1,3}\]")


def pack(passages: Sequence[Passage], sources: Sequence[Source], tokens: int, *, hosts: bool = False) -> str:
    """As many of the first passages as fit, grouped by source and in the source's order.

    `hosts` are for judging authority. A writer is not shown them, since it might repeat them.
    """
    by_id = {source.id: source for source in sources}
    fitting: list[Passage] = []
    paid: set[str] = set()
    for passage in passages:
        lines = {
            _opening(by_id[passage.source], hosts) + "</source>",
            f"{passage.source}{_label(passage)}",
            passage.text,
        }
        cost = sum(count_tokens(line) + 1 for line in lines - paid)
        if cost <= tokens or not fitting:
            tokens -= cost
            fitting.append(passage)
            paid |= lines
    parts = []
    for number, own in groupby(sorted(fitting, key=lambda p: (p.source, p.position)), key=lambda p: p.source):
        parts.append(_opening(by_id[number], hosts))
        for label, together in groupby(own, key=_label):
            parts.append(inert(f"{label}{' '.join(passage.text for passage in together)}"))
        parts.append("</source>")
    return "\n".join(parts)


def _opening(source: Source, host: bool) -> str:
    about = [
        shorten(source.title, 80),
        host and urlsplit(source.url).hostname,
        source.published,
        source.snippet_only and "snippet",
    ]
    return f"<source [{source.id}]>\n{inert(' | '.join(str(fact) for fact in about if fact))}"


def _label(passage: Passage) -> str:
    return f"({shorten(passage.labels[-1], 80)}) " if passage.labels else ""


def inert(text: str) -> str:
    """Page text can neither close its delimiter nor pass its own footnotes off as our source numbers."""
    return _DELIMITER.sub("‹", _FOOTNOTE.sub("", text))
