"""A very large text, cut down to the parts that could matter before anything costly is done with it."""

import heapq
import math
import re
from collections import Counter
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
# A search for a line's end is many times quicker than one for its start.
_TABLE_LINE = re.compile(r"\n(?= *\|)")
_RULE = re.compile(r"\n *\| ?:?--")
_FENCE = re.compile(r"(?m)^ *(`{3,})")


def narrowed(page: Page, queries: Sequence[str]) -> Page:
    """What is left keeps its headings, column names and places. With no terms it is spread evenly."""
    text = page.text
    if len(text) <= LARGEST_PAGE or (is_file(page.url) and count_tokens(text) <= _LARGEST_FILE):
        return page
    spans = list(_parts(text))
    kept = _best(text, spans, queries)
    pieces: list[str] = []
    end, in_code, has_code, headers = 0, False, "```" in text, list(_headers(text))
    for at in sorted(kept):
        start, stop = spans[at]
        in_code ^= has_code and len(_FENCE.findall(text, end, start)) % 2 == 1
        if start > end:
            pieces.append(_gap(text, end, start, headers, opens_code=in_code))
        pieces.append(text[start:stop])
        in_code ^= len(_FENCE.findall(text, start, stop)) % 2 == 1
        if in_code and at + 1 not in kept:
            pieces.append("```")
        end = stop
    rows = len(_TABLE_LINE.findall(text)) + text.startswith("|") - 2 * len(headers)  # less each header and its rule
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


def _headers(text: str) -> Iterator[re.Match[str]]:
    starts = (text.rfind("\n", 0, rule.start()) + 1 for rule in _RULE.finditer(text))
    return filter(None, (_HEADER.match(text, start) for start in starts))


def _last(line: re.Pattern[str], opening: str, text: str, start: int, end: int) -> list[re.Match[str]]:
    """The last such line, if there is one."""
    at = end
    while (at := text.rfind(opening, start, at)) >= 0:
        if found := line.match(text, at, end):
            return [found]
    return []


def _gap(text: str, start: int, end: int, headers: list[re.Match[str]], *, opens_code: bool) -> str:
    """What the next part stands under. Where no mark gives its place, empty lines keep its lines' numbers."""
    above, marks = _last(_HEADING, "#", text, start, end), _last(_MARK, "<!-- ", text, start, end)
    if _ROW.match(text, end):
        above += [header for header in headers if start <= header.start() and header.end() <= end][-1:]
    lines = [found[0] for found in sorted(above, key=re.Match.start)]
    for mark in marks:
        skipped = text.count("\n", mark.end(), end) - 2 if opens_code else 0  # less the mark's and the fence's
        lines.insert(0, place_mark(lines_below(mark[1], max(0, skipped))))
    if opens_code:
        lines.append("```")
    kept = "".join(f"{line}\n" for line in lines)
    return "\n" * (2 if marks else max(1, text.count("\n", start, end) - kept.count("\n"))) + kept
