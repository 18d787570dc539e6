"""A very large text, cut down to the parts that could matter before anything costly is done with it."""

import heapq
import math
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from ods_agent.core.records import Extent, Page
from ods_agent.core.text import count_tokens, is_file
from ods_agent.evidence.places import PLACE_MARK, lines_below, place_mark
from ods_agent.evidence.question import analyse
from ods_agent.language.words import is_han

LARGEST_PAGE, _KEPT = 600_000, 200_000  # characters
_LARGEST_FILE = 400_000  # tokens; an annual report must keep all its parts, for a model to open
_PART = 2_000
_MOST_TERMS = 60
_HEADING = re.compile(r"(?m)^#{1,6} .{1,200}$")
_PAUSE = re.compile(r"(?s).*\n(?=<!-- )|.*\n\n|.*\n|.*[。.] ?")
_MARK = re.compile(f"(?m)^{PLACE_MARK.pattern}$")
_HEADER = re.compile(r"(?m)^ *\|.*\n *\| ?:?--[-|: ]*$")
_ROW = re.compile(r"\s*(<!-- .* -->\n)? *\|")
_TABLE_LINE = re.compile(r"(?m)^ *\|")
_FENCE = re.compile(r"(?m)^ *(`{3,})")


def narrowed(page: Page, queries: Sequence[str]) -> Page:
    """What is left keeps its lines' numbers, headings, column names and places. With no terms it is spread evenly."""
    text = page.text
    if len(text) <= LARGEST_PAGE or (is_file(page.url) and count_tokens(text) <= _LARGEST_FILE):
        return page
    spans = list(_parts(text))
    kept = _best(text, spans, queries)
    pieces: list[str] = []
    end, in_code = 0, False
    for at in sorted(kept):
        start, stop = spans[at]
        in_code ^= len(_FENCE.findall(text, end, start)) % 2 == 1
        if start > end:
            pieces.append(_gap(text, end, start, opens_code=in_code))
        pieces.append(text[start:stop])
        in_code ^= len(_FENCE.findall(text, start, stop)) % 2 == 1
        if in_code and at + 1 not in kept:
            pieces.append("```")
        end = stop
    rows = sum(1 for _ in _TABLE_LINE.finditer(text)) - 2 * len(_HEADER.findall(text))  # less each header and its rule
    extent = Extent(characters=len(text), rows=rows)
    return page.model_copy(update={"text": "".join(pieces), "narrowed": True, "extent": extent})


def _parts(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        pause = _PAUSE.match(text, start + _PART // 2, start + _PART)
        end = pause.end() if pause else start + _PART
        yield start, end
        start = end


def _best(text: str, spans: list[tuple[int, int]], queries: Sequence[str]) -> set[int]:
    """A stem is looked for as the start of a word, less a letter that stemming may have changed."""
    asked = dict.fromkeys(term for query in queries for term in analyse(query).terms)
    wanted = [term.removesuffix("i") for term in asked if len(term) > 1 or not is_han(term)][:_MOST_TERMS]
    found = []
    for start, end in spans:
        part = text[start:end].lower()
        found.append([term for term in wanted if term in part])
    counts = Counter(term for own in found for term in own)
    scores = [math.fsum(math.log(1 + len(spans) / counts[term]) for term in own) for own in found]
    count = _KEPT // _PART
    step = max(1, len(spans) // count)
    return set(heapq.nlargest(count, range(len(spans)), key=lambda at: (scores[at], at % step == 0)))


def _gap(text: str, start: int, end: int, *, opens_code: bool) -> str:
    """As many lines as were left out, all empty but for what the next part stands under."""
    wanted = [_HEADING, _HEADER] if _ROW.match(text, end) else [_HEADING]
    above = [found for pattern in wanted for found in deque(pattern.finditer(text, start, end), 1)]
    lines = [found[0] for found in sorted(above, key=re.Match.start)]
    for mark in deque(_MARK.finditer(text, start, end), 1):
        skipped = text.count("\n", mark.end(), end) - 2 if opens_code else 0  # less the mark's and the fence's
        lines.insert(0, place_mark(lines_below(mark[1], max(0, skipped))))
    if opens_code:
        lines.append("```")
    kept = "".join(f"{line}\n" for line in lines)
    return "\n" * max(1, text.count("\n", start, end) - kept.count("\n")) + kept
