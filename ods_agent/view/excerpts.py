"""The passage behind a citation, in its paragraph, with the words that match and a link to the spot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from urllib.parse import quote

from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.private import private_parts
from ods_agent.evidence.words import WORD, comparable, is_han, terms
from ods_agent.records import Passage, Source
from ods_agent.redaction import REDACTED
from ods_agent.report import Sentence
from ods_agent.runs.format import Step
from ods_agent.text import is_web_address, one_line
from ods_agent.view.sharing import scrubbed

_NEIGHBOURS = 3  # sentences on each side
_LONGEST_FRAGMENT = 300


@dataclass(frozen=True)
class Excerpt:
    link: str
    place: str = ""
    pieces: list[tuple[str, bool]] = field(default_factory=list)  # the passage, and whether each piece matches
    before: str = ""
    after: str = ""
    headings: list[str] = field(default_factory=list)


class Excerpts:
    def __init__(self, steps: list[Step]) -> None:
        self._texts = dict(page for step in steps for page in _pages(step.output))
        self._passages: dict[str, list[tuple[Passage, str, set[str]]]] = {}

    def of(self, sentence: Sentence, source: Source) -> Excerpt:
        first = sentence.sources[0] == source.id  # a sentence's quote and place are those of its first source
        quoted, place = (sentence.quote or "") * first, (sentence.place or "") * first
        found = [] if source.snippet_only else self._find(sentence, source, quoted, place)
        if not found:
            text = scrubbed(one_line(quoted))
            return Excerpt(link_to(source, place, [text]), place, _marked(text, sentence))
        blocks = {passage.block for passage in found}
        paragraph = [passage for passage, _, _ in self._passages[source.url] if passage.block in blocks]
        text = " ".join(passage.text for passage in paragraph)
        starts = [0]
        for passage in paragraph:
            starts.append(starts[-1] + len(passage.text) + 1)
        start, end = paragraph.index(found[0]), paragraph.index(found[-1]) + 1
        wide_start, wide_end = max(start - _NEIGHBOURS, 0), min(end + _NEIGHBOURS, len(paragraph))
        return Excerpt(
            link=link_to(source, found[0].place, [p.cells or p.text for p in found if not private_parts(p.text)]),
            place=found[0].place,
            pieces=_marked(scrubbed(text, starts[start], starts[end] - 1), sentence),
            before="… " * bool(wide_start) + scrubbed(text, starts[wide_start], starts[start]),
            after=scrubbed(text, starts[end] - 1, starts[wide_end] - 1) + " …" * (wide_end < len(paragraph)),
            headings=[scrubbed(label) for label in found[0].labels if label != source.title],
        )

    def _find(self, sentence: Sentence, source: Source, quoted: str, place: str) -> list[Passage]:
        """The passages that the quote is made of, or else the one nearest to the sentence."""
        if source.url not in self._passages:
            cut = passages_of(self._texts.get(source.url, ""), lines=not is_web_address(source.url))
            self._passages[source.url] = [(p, comparable(p.cells or p.text), set(terms(p.text))) for p in cut]
        known, wanted, asked = self._passages[source.url], comparable(quoted), set(terms(quoted or sentence.text))
        label = set(terms(f"{sentence.label} {sentence.text}"))

        def fit(entry: tuple[Passage, str, set[str]]) -> tuple[float, bool, int]:
            passage, plain, has = entry
            shared = 2.0 if plain == wanted else len(asked & has) / (len(asked | has) or 1)
            return shared, passage.place == place, len(label & set(terms(" ".join(passage.labels)))) if shared else 0

        best = max(known, key=fit, default=None)
        if not best or not fit(best)[0]:
            return []
        at = best[0].position
        near = known[max(at - 2, 0) : at + 3]
        return [p for p, plain, _ in near if p is best[0] or (plain.strip() and plain in wanted and plain != best[1])]


def link_to(source: Source, place: str = "", texts: list[str] | None = None) -> str:
    """Empty for a file, for any other scheme and for an address with a secret in it."""
    if not is_web_address(source.url) or any("@" not in part for part in private_parts(source.url)):
        return ""
    address, _, anchor = quote(source.url, safe="%/:?#[]@!$&()*+,;=", errors="replace").partition("#")
    if place.startswith("page "):
        return f"{address}#page={place.removeprefix('page ')}"
    fragments = "&".join(_fragment(text) for text in texts or [] if text and REDACTED not in text)
    anchor = anchor.partition(":~:")[0] + f":~:{fragments}" * bool(fragments)
    return address + f"#{anchor}" * bool(anchor)


def _fragment(text: str) -> str:
    """A term must lie within one block and end at a word's edge, so rows and long text are given by their ends."""
    parts = text.split(" | ")
    if len(parts) == 1 and len(text) > _LONGEST_FRAGMENT:
        parts = re.findall(r"\S.{0,60}(?:[ ，。；]|$)", text) or parts
    ends = parts[:1] + parts[1:][-1:]
    return "text=" + ",".join(quote(end.strip(), safe="", errors="replace").replace("-", "%2D") for end in ends)


def _marked(text: str, sentence: Sentence) -> list[tuple[str, bool]]:
    """All of a passage that is quoted whole; otherwise the words that the sentence shares with it."""
    if comparable(text) == comparable(sentence.text):
        return [(text, True)]
    wanted, marks = set(terms(sentence.text)), [False] * len(text)
    for word in WORD.finditer(text):
        pairs = [(at, at + 2) for at in range(word.start(), word.end() - 1)] if is_han(word[0]) else []
        for start, end in pairs or [word.span()]:
            if text[start:end] in wanted or (not pairs and wanted.intersection(terms(word[0])[:1])):
                marks[start:end] = [True] * (end - start)
    for space in re.finditer("(?<=.) (?=.)", text):
        marks[space.start()] = marks[space.start() - 1] and marks[space.end()]
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(char for char, _ in run), marked) for marked, run in runs]


def _pages(value: Any) -> Iterator[tuple[str, str]]:
    """Every page in a step's output, whether it was read, remembered or taken over from an earlier run."""
    if isinstance(value, dict) and isinstance(value.get("url"), str) and isinstance(value.get("text"), str):
        yield value["url"], value["text"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _pages(item)
