"""Setting excerpts out for a model: as Markdown, numbered by source, delimited, and within a budget."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from textwrap import indent
from urllib.parse import urlsplit

from ods_agent.core.records import Excerpt, PageBlock, Source
from ods_agent.core.text import count_tokens, shorten
from ods_agent.evidence.indexed_page import heading_path
from ods_agent.evidence.outline import cells_of

_DELIMITER = re.compile(r"<(?=\s*/?\s*(?:source|claim)\b|\|)", re.IGNORECASE)
FOOTNOTE = re.compile(r"(?<![\w\]])\[\d{1,3}\]|(?<=\])\[\d{1,3}\]")


def fitting(excerpts: Sequence[Excerpt], sources: Sequence[Source], tokens: int) -> list[Excerpt]:
    """As many of the first excerpts as fit."""
    openings = {(late, s.id): _opening(s) + "</source>" for s in sources for late in (False, True)}
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        cost = count_tokens(openings.get(_group(excerpt), "")) + _tokens_of(excerpt) + 2
        if cost <= tokens:
            tokens -= cost
            kept.append(excerpt)
            openings.pop(_group(excerpt), None)
    return kept


def pack(excerpts: Sequence[Excerpt], sources: Sequence[Source], tokens: int) -> str:
    """Source by source and in each source's order. What is held comes first, so that a run's prompts begin alike."""
    by_id = {source.id: source for source in sources}
    kept = fitting(excerpts, sources, tokens)
    parts = []
    for (_, number), own in groupby(sorted(kept or excerpts[:1], key=_group), _group):
        text = as_markdown(own, by_id[number].title)
        while not kept and len(text) > 200 and count_tokens(text) > tokens - 50:  # the window is smaller than any one
            text = text[: len(text) * 9 // 10]
        parts += [_opening(by_id[number]), text, "</source>"]
    return "\n".join(parts)


@lru_cache(maxsize=1024)
def _tokens_of(excerpt: Excerpt) -> int:
    return count_tokens("\n".join(_lines([excerpt], "")))


def _group(excerpt: Excerpt) -> tuple[bool, int]:
    return not excerpt.held, excerpt.source


def as_markdown(excerpts: Iterable[Excerpt], title: str) -> str:
    """Those of one source, in its order."""
    return "\n".join(_lines(sorted(excerpts, key=lambda excerpt: excerpt.position), title))


def inert(text: str) -> str:
    """Page text can neither close its delimiter nor pass its own footnotes off as our source numbers."""
    return _DELIMITER.sub("‹", FOOTNOTE.sub("", text))


def _opening(source: Source) -> str:
    about = [
        shorten(source.title, 80),
        urlsplit(source.url).hostname,
        source.published,
        source.snippet_only and "snippet",
    ]
    return f"<source [{source.id}]>\n{inert(' | '.join(str(fact) for fact in about if fact))}"


def _lines(excerpts: Sequence[Excerpt], title: str) -> Iterator[str]:
    before: Excerpt | None = None
    for excerpt in excerpts:
        path = heading_path(excerpt.labels, title)
        if not before or before.labels != excerpt.labels:
            if path or before:
                yield inert(f"## {' > '.join(path[-3:] or [title])}")
        elif before.position + 1 < excerpt.position:
            yield "…"
        margin = min(block.depth for block in excerpt.blocks)
        yield from (indent(_markdown(block), " " * min(block.depth - margin, 8)) for block in excerpt.blocks)
        before = excerpt


def _markdown(block: PageBlock) -> str:
    if block.kind == "code":
        fence = "````" if "```" in block.text else "```"
        return f"{fence}{block.language}\n{_DELIMITER.sub('‹', block.text)}\n{fence}"
    if block.kind == "header":
        return f"{inert(block.text)}\n|{'---|' * len(cells_of(block.text))}"
    return inert(f"{block.marker} {block.text}".lstrip())
