"""Setting excerpts out for a model: as Markdown, numbered by source, delimited, and within a budget."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, groupby
from textwrap import indent

from ods_agent.core.records import Excerpt, PageBlock, Source, Totals
from ods_agent.core.text import count_tokens, shorten
from ods_agent.evidence.coverage import Coverage, coverage_of, files_in_words, left_out_in_words, pages_in_words
from ods_agent.evidence.outline import cells_of
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.evidence.works import byline

_DELIMITER = re.compile(r"<(?=\s*/?\s*(?:source|claim|offer)\b|\|)", re.IGNORECASE)
FOOTNOTE = re.compile(r"(?<![\w\]])\[\d{1,3}\]|(?<=\])\[\d{1,3}\]")
_LOGIN = re.compile(r"(?<=://)[^/@]*@")
_COVERAGE_TOKENS = 16


def tokens_of(excerpts: Sequence[Excerpt], sources: Sequence[Source]) -> int:
    """What it would take to set them all out."""
    numbers = {excerpt.source for excerpt in excerpts}
    return sum(map(_tokens_of, excerpts)) + sum(_opening_tokens(source) for source in sources if source.id in numbers)


def fitting(excerpts: Sequence[Excerpt], sources: Sequence[Source], tokens: int) -> list[Excerpt]:
    """As many of the first excerpts as fit."""
    kept: list[Excerpt] = []
    openings = {source.id: _opening_tokens(source) for source in sources}
    for excerpt in excerpts:
        cost = openings.get(excerpt.source, 0) + _tokens_of(excerpt)
        if cost <= tokens:
            tokens -= cost
            kept.append(excerpt)
            openings.pop(excerpt.source, None)
    return kept


def pack(
    excerpts: Sequence[Excerpt],
    sources: Sequence[Source],
    tokens: int,
    totals: Totals | None = None,
    seen_before: Sequence[Excerpt] = (),
) -> str:
    """Source by source, each with its identity and coverage. Whole ones come first, so that prompts begin alike."""
    by_id = {source.id: source for source in sources}
    kept = fitting(excerpts, sources, tokens)
    coverage = coverage_of(sources, [*seen_before, *(kept or excerpts[:1])])
    parts = []
    for number, own in groupby(sorted(kept or excerpts[:1], key=lambda e: (not e.whole, e.source)), lambda e: e.source):
        text, seen = as_markdown(own, by_id[number].title), _in_words(by_id[number], coverage[number])
        while not kept and len(text) > 200 and count_tokens(text) > tokens - 50:  # the window is smaller than any one
            text, seen = text[: len(text) * 9 // 10], "only a small part"
        parts += [f"<source [{number}]>\n{identity_of(by_id[number])} | {seen}", text, "</source>"]
    if totals:
        counts = [count(sources, coverage, totals, "en") for count in (files_in_words, pages_in_words)]
        parts += [f"You have been shown {count}." for count in counts if count]
    return "\n".join(parts)


def identity_of(source: Source) -> str:
    address = without_private_parts(_LOGIN.sub("", source.url), "secrets")
    if len(address) > 160:  # a file's name stands at the end
        address = f"{address[:60]}…{address[-99:]}"
    about = [shorten(source.title, 80), "" if address == source.title else shorten(address, 320), source.published]
    about.append(byline(source))
    if source.copy_of:
        about.append(f"a copy of source {source.copy_of}, and no confirmation of it")
    return inert(" | ".join(str(fact) for fact in about if fact))


def _in_words(source: Source, coverage: Coverage) -> str:
    if source.snippet_only:
        return "only a search snippet"
    seen = "whole" if coverage.is_whole else coverage.in_words("en")
    seen = "only the abstract" if source.abstract_only else seen
    return " | ".join(filter(None, [seen, left_out_in_words(source, "en")]))


def _opening_tokens(source: Source) -> int:
    return (
        count_tokens(f"<source [{source.id}]>\n{source.title[:80]} | {source.url[:160]}{byline(source)}</source>")
        + _COVERAGE_TOKENS
        + 8 * len(source.left_out)
    )


@lru_cache(maxsize=4096)
def _tokens_of(excerpt: Excerpt) -> int:
    return count_tokens("\n".join(_lines([excerpt], ""))) + 2


def as_markdown(excerpts: Iterable[Excerpt], title: str) -> str:
    """Those of one source, in its order."""
    return "\n".join(_lines(sorted(excerpts, key=lambda excerpt: excerpt.position), title))


def inert(text: str) -> str:
    """Page text can neither close its delimiter nor pass its own footnotes off as our source numbers."""
    return inert_code(FOOTNOTE.sub("", text))


def inert_code(code: str) -> str:
    """In code, [1] is an index."""
    return _DELIMITER.sub("‹", code)


def _lines(excerpts: Sequence[Excerpt], title: str) -> Iterator[str]:
    before: Excerpt | None = None
    for excerpt in excerpts:
        path, blocks = [label for label in excerpt.labels if label != title], list(excerpt.blocks)
        if not before or before.labels != excerpt.labels:
            if path or before:
                yield inert(f"## {' > '.join(path[-3:] or [title])}")
        elif before.position + 1 < excerpt.position:
            yield "…"
        else:  # the pieces of a long list or table each repeat its lead-in and header
            opening = [block for block in before.blocks[:2] if block.kind != "row"]
            blocks = list(dropwhile(opening.__contains__, blocks)) or blocks
        margin = min(block.depth for block in excerpt.blocks)
        yield from (indent(_markdown(block), " " * min(block.depth - margin, 8)) for block in blocks)
        before = excerpt


def _markdown(block: PageBlock) -> str:
    if block.kind == "code":
        fence = "````" if "```" in block.text else "```"
        return f"{fence}{block.language}\n{inert_code(block.text)}\n{fence}"
    if block.kind == "header":
        return f"{inert(block.text)}\n|{'---|' * len(cells_of(block.text))}"
    return inert(f"{block.marker} {block.text}".lstrip())
