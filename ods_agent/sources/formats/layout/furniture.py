"""What a page holds beside its text: running heads, page numbers and a table of contents."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.layout.lines import Line, by_height

_NUMBER = re.compile(r"\d{1,6}")
_NOT_LETTERS = re.compile(r"\W+")
_LEADER = re.compile(r"([.·_-] ?[.·_-]|…) ?$")
_CONTENTS = re.compile(r"(table of )?contents|目\s*[录錄次]", re.I)


def without_running_heads(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """Those are a page's outermost lines, if other pages have them too, with the same numbers or the page's own."""
    edges = [[edge for edge in _edges(page) if edge[0][0].size < 1.2 * body_size] for page in pages]
    keys = [[_keys(lines, number) for lines, _ in page] for number, page in enumerate(edges)]
    on_pages: dict[str, set[int]] = defaultdict(set)
    for number, page_keys in enumerate(keys):
        for key in set().union(*page_keys):
            on_pages[key].add(number)
    recurring: set[int] = set()
    for number in range(len(pages)):
        for (lines, is_apart), its_keys in zip(edges[number], keys[number], strict=True):
            nearby = any(number + step in on_pages[key] for key in its_keys for step in (-2, -1, 1, 2))
            mostly = any(len(on_pages[key]) > max(2, len(pages) / 2) for key in its_keys)
            if (nearby and is_apart) or (mostly and len(lines) == 1):
                recurring |= set(map(id, lines))
    # A clause may recur at a page's edge by chance. But then other pages have their own text at that height.
    heights = Counter((round(line.y), id(line) in recurring) for page in pages for line in page)

    def is_running(line: Line) -> bool:
        return id(line) in recurring and heights[round(line.y), False] <= 2 * heights[round(line.y), True]

    return [[line for line in page if not is_running(line)] or page for page in pages]


def _edges(page: list[Line]) -> list[tuple[list[Line], bool]]:
    """The rows at the top and the bottom, and whether a gap sets each apart from the text."""
    rows = by_height(page)
    edges = []
    for inwards in (rows[:3], rows[:-4:-1]) if len(rows) > 1 else ():
        gaps = [abs(row[0].y - inner[0].y) > 2 * row[0].size for row, inner in pairwise(inwards)]
        count = gaps.index(True) + 1 if any(gaps) else 1
        edges += [(row, any(gaps)) for row in inwards[:count] if any(gaps) or not ends_sentence(row[-1].text)]
    return edges


def _keys(lines: list[Line], page: int) -> set[str]:
    """The row as it is, and with each of its numbers counted from the page's."""
    text = " ".join(line.text for line in sorted(lines, key=lambda line: line.left))[:200]
    keys = {text}
    if not ends_sentence(text):
        keys |= {f"{text[: at.start()]}<{int(at[0]) - page}>{text[at.end() :]}" for at in _NUMBER.finditer(text)}
    return keys


def without_contents(pages: list[list[Line]]) -> list[list[Line]]:
    """A list of rising numbers is a table of contents if it says so, or if its titles stand on other pages."""
    titles = [{_letters(row.text) for row in page} for page in pages]
    everywhere = Counter(title for page in titles for title in page)
    kept = []
    for page, own in zip(pages, titles, strict=True):
        numbers, found = {}, 0
        for at, row in enumerate(page):
            title = row.text.rstrip("0123456789")
            number = row.text[len(title) :]
            if not 0 < len(number) < 5 or not (key := _letters(title)):
                continue
            is_found = everywhere[key] > (key in own) and int(number) <= 2 * len(pages)
            if _LEADER.search(title[-6:]) or row.cells[-1] == number or (is_found and title.endswith(" ")):
                numbers[at] = int(number)
                found += is_found
        rising = sum(before <= after for before, after in pairwise(numbers.values()))
        named = any(_CONTENTS.fullmatch(row.text) for row in page)
        is_list = len(numbers) > 1 and 2 * len(numbers) > max(numbers) - min(numbers)  # prose may end lines so, too
        if is_list and rising >= 0.8 * (len(numbers) - 1) and (named or found > len(numbers) / 2):
            page = [row for at, row in enumerate(page) if at not in numbers and not _CONTENTS.fullmatch(row.text)]
        kept.append(page)
    return kept


def _letters(text: str) -> str:
    """A title without the number of its section, and with any number that ends it."""
    return _NOT_LETTERS.sub("", text.replace(" ", "")).lstrip("0123456789").casefold()
