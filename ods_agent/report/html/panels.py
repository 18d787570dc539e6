"""The passage behind a citation as the page shows it: with its quotation marked, and a link to the spot."""

import re
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import quote

from ods_agent.citations.quotations import GAP
from ods_agent.core.claims import Citation
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Source
from ods_agent.core.report import Sentence
from ods_agent.core.text import is_web_address
from ods_agent.evidence.secrets import private_parts

_LONGEST_FRAGMENT = 300
_HAS_PASSWORD = re.compile(r"\w+://[^/@]*:[^/@]*@")


@dataclass(frozen=True)
class Panel:
    link: str
    place: str
    headings: list[str]
    pieces: list[tuple[str, bool]]  # the passage, and whether each piece of it is quoted

    @property
    def has_quotation(self) -> bool:
        return any(marked for _, marked in self.pieces)


def panel_for(sentence: Sentence, source: Source) -> Panel:
    cited = next((cited for cited in sentence.passages if cited.source == source.id), None)
    if not cited:  # the first release kept only a quotation, from the first source
        quoted, place = (sentence.quote, sentence.place) if sentence.sources[0] == source.id else (None, None)
        cited = Citation(source=source.id, text=quoted or "", quote=quoted or "", place=place or "")
    quotations = [piece for piece in cited.quote.split(GAP) if piece.strip()]
    return Panel(
        link=link_to(source, cited.place, [piece.strip().partition("\n")[0].strip("| ") for piece in quotations]),
        place=cited.place,
        headings=[heading for heading in cited.headings if heading != source.title],
        pieces=_marked(cited.text, quotations),
    )


def link_to(source: Source, place: str = "", texts: list[str] | None = None) -> str:
    """Empty for a file, for any other scheme and for an address with a secret in it."""
    if not is_web_address(source.url) or _HAS_PASSWORD.match(source.url) or private_parts(source.url, "secrets"):
        return ""
    address, _, anchor = quote(source.url, safe="%/:?#[]@!$&()*+,;=", errors="replace").partition("#")
    if page := re.match(r"page (\d+)", place):
        return f"{address}#page={page[1]}"
    fragments = "&".join(_fragment(text) for text in texts or [] if text and REDACTED not in text)
    anchor = anchor.partition(":~:")[0]
    if fragments:
        anchor += f":~:{fragments}"
    return f"{address}#{anchor}" if anchor else address


def _fragment(text: str) -> str:
    """A term must lie within one block and end at a word's edge, so rows and long text are given by their ends."""
    parts = text.split(" | ")
    if len(parts) == 1 and len(text) > _LONGEST_FRAGMENT:
        parts = re.findall(r"\S.{0,60}(?:[ ，。；]|$)", text) or parts
    ends = parts[:1] + parts[1:][-1:]
    return "text=" + ",".join(quote(end.strip(), safe="", errors="replace").replace("-", "%2D") for end in ends)


def _marked(text: str, quotations: list[str]) -> list[tuple[str, bool]]:
    """Spaces, and the bars and bullets between cells and items, may differ between a quotation and its passage."""
    marks = [False] * len(text)
    for quotation in quotations:
        words = re.findall(r"[^\s|]+", quotation)
        if found := re.search(r"[\s|]*(?:(?<=\n)(?:-|\d+\.) )?".join(map(re.escape, words)), text):
            marks[found.start() : found.end()] = [True] * len(found[0])
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [("".join(char for char, _ in run), marked) for marked, run in runs]
