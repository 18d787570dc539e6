"""The passage behind a citation as the page shows it: with its quotation marked, and a link to the spot."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Literal
from urllib.parse import quote

from ods_agent.citations.quotations import GAP
from ods_agent.core.claims import Citation, Verdict
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import PageBlock, Source
from ods_agent.core.report import Block, Sentence
from ods_agent.core.text import is_web_address, shorten
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.passages import as_shown
from ods_agent.evidence.secrets import private_parts
from ods_agent.language import say
from ods_agent.report.attached import ShownCell
from ods_agent.report.sharing import scrubbed
from ods_agent.runs.schema import Step
from ods_agent.runs.timeline import READS

_LONGEST_AROUND = 300
_LONGEST_FRAGMENT = 300
_HAS_PASSWORD = re.compile(r"\w+://[^/@]*:[^/@]*@")
_CELL = re.compile(r"\| ?((?:\\\||[^|])*?) ?(?=\|)")
_TABLE = re.compile(r"(?m)(?:^\|.*\|$\n?)+")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\W*\d[\d.,]*\W*")  # a year may name a column
_ENOUGH_AROUND = 200  # characters

Pieces = list[tuple[str, bool]]  # a text, and whether each piece of it is marked
Role = Literal["support", "rival", "nearest", "none"]  # of the marked words, to the claim
_REMARKS = {"support": "", "rival": "rival", "nearest": "nearest", "none": "nothing_matched"}


class Surroundings:
    """The paragraphs on either side of a passage, from the page as the run read it.

    Only prose of the passage's own section: the rest of a file may be on something that is not to be shared.
    """

    def __init__(self, steps: Sequence[Step]) -> None:
        self._texts: dict[str, str] = {}
        for step in (step for step in steps if step.name in READS):
            with suppress(LookupError, TypeError):  # it failed
                self._texts[step.output["data"]["url"]] = step.output["data"]["text"]
        self._read = cache(self._blocks_and_lines)

    def of(self, url: str, passage: str) -> tuple[str, str]:
        """What stands before it and after it. Either may be empty."""
        blocks, places = self._read(url)
        first, last = places.get(passage.partition("\n")[0]), places.get(passage.rpartition("\n")[2])
        before, after = _beside(blocks, first, -1), _beside(blocks, last, 1)
        return shorten(before[::-1], _LONGEST_AROUND)[::-1], shorten(after, _LONGEST_AROUND)

    def _blocks_and_lines(self, url: str) -> tuple[list[PageBlock], dict[str, int | None]]:
        blocks = list(blocks_in(self._texts.get(url, "")))
        places: dict[str, int | None] = {}
        for at, block in enumerate(blocks):
            line = as_shown([block])
            places[line] = None if line in places else at  # one that is repeated could be either
        return blocks, places


def _beside(blocks: list[PageBlock], at: int | None, step: int) -> str:
    if at is None or not 0 <= at + step < len(blocks):
        return ""
    block = blocks[at + step]
    return scrubbed(as_shown([block])) if block.kind == "text" and block.labels == blocks[at].labels else ""


@dataclass(frozen=True)
class PassagePart:
    """Running text, or else a table."""

    pieces: Pieces = field(default_factory=list)
    rows: list[list[Pieces]] = field(default_factory=list)

    @property
    def has_header(self) -> bool:
        """A passage does not record it, but a table's excerpt opens with its header, which is never quoted."""
        first = [piece for cell in self.rows[0] for piece in cell]
        return len(self.rows) > 1 and not any(marked or _AMOUNT.fullmatch(text) for text, marked in first)


@dataclass(frozen=True)
class Panel:
    link: str
    place: str
    headings: list[str]
    role: Role
    remark: str  # the name of a label
    parts: list[PassagePart]
    before: str
    after: str


def panel_for(sentence: Sentence, source: Source, block: Block, *, around: Surroundings, language: str) -> Panel:
    cited = next(iter(sentence.passages_from(source.id)), Citation(source=source.id, text=""))
    role = _role(sentence, source, language)
    quotations = [piece for piece in cited.quote.split(GAP) if piece.strip() and role != "none"]
    copied = [other.quote or "" for other in block.sentences if block.copied]  # one mark serves them all
    marks = _marks(cited.text, quotations + copied)
    if any(marks):
        remark = _REMARKS[role]
    else:
        remark = "no_passage" if not cited.text else "not_located" if role == "support" else "nothing_matched"
    before, after = around.of(source.url, cited.text) if marks.count(False) < _ENOUGH_AROUND else ("", "")
    return Panel(
        link=link_to(source, cited.place, [piece.strip().partition("\n")[0].strip("| ") for piece in quotations]),
        place=cited.place,
        headings=[heading for heading in cited.headings if heading != source.title],
        role=role,
        remark=remark,
        parts=_parts(cited.text, marks),
        before=before,
        after=after,
    )


def panel_of_cell(cell: ShownCell, source: Source, *, around: Surroundings, language: str, guarded: bool) -> Panel:
    """If a review held something back, the words around the quotation may hold more of the kind."""
    passages = [c.model_copy(update={"text": c.quote}) if guarded else c for c in [cell.citation] if c]
    verdict: Verdict = "unchecked" if cell.remark else "matches"
    claim = Sentence(text=cell.value, sources=[source.id], verdict=verdict, passages=passages)
    return panel_for(claim, source, Block(kind="row"), around=around, language=language)


def _role(sentence: Sentence, source: Source, language: str) -> Role:
    """Every checked sentence has its nearest words, even if they are on something else."""
    if sentence.state != "unsupported":
        return "nearest" if sentence.state == "unchecked" else "support"
    is_refuted = sentence.contradicted or sentence.number_differs or sentence.reason == say(language, "negation")
    return "rival" if is_refuted and sentence.sources[:1] == [source.id] else "none"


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


def _marks(text: str, quotations: list[str]) -> list[bool]:
    """Spaces, and the bars and bullets between cells and items, may differ between a quotation and its passage."""
    marks = [False] * len(text)
    for quotation in quotations:
        words = re.findall(r"[^\s|]+", quotation)
        if found := re.search(r"(?:[\s|]|\\\|)*(?:(?<=\n)(?:-|\d+\.) )?".join(map(re.escape, words)), text):
            marks[found.start() : found.end()] = [True] * len(found[0])
    return marks


def _parts(text: str, marks: list[bool]) -> list[PassagePart]:
    def pieces(start: int, end: int) -> Pieces:
        runs = groupby(range(start, end), key=marks.__getitem__)
        return [("".join(text[at] for at in run), marked) for marked, run in runs]

    def cells(row: re.Match[str]) -> list[Pieces]:
        found = (pieces(*cell.span(1)) for cell in _CELL.finditer(text, *row.span()))
        return [[(words.replace("\\|", "|"), marked) for words, marked in cell] for cell in found]

    parts, done = [], 0
    for table in _TABLE.finditer(text):
        rows = [cells(row) for row in re.compile(".+").finditer(text, *table.span())]
        parts += [PassagePart(pieces(done, table.start() - 1)), PassagePart(rows=rows)]
        done = table.end()
    parts.append(PassagePart(pieces(done, len(text))))
    return [part for part in parts if part.pieces or part.rows]
