"""Reading Markdown that someone else wrote into sentences and the sources that each cites. No link survives."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ods_agent.evidence.question import ADDRESS
from ods_agent.evidence.sentences import sentence_spans
from ods_agent.records import Source
from ods_agent.text import one_line

INVENTED = 0  # stands for a cited source that does not exist
CODE_SPAN = re.compile(r"(`[^`\n]+`)")
ANY_ADDRESS = re.compile(rf"(?:{ADDRESS.pattern})|\b(?:www\.|ftp://)[!#-'*-;=?-Z_a-z~]*[A-Za-z0-9/]", re.IGNORECASE)
REFERENCES = re.compile(
    r"[\s#*_]*(references?|sources?|citations|bibliography|works cited|footnotes|further reading"
    r"|参考(资料|文献|来源|链接)?|(资料|引用|信息)?来源)[\s*_]*([:：][\s*_]*)?$",
    re.IGNORECASE,
)
_ONE_MARK = r"(?:\^|(?i:source|来源) ?)?\d{1,3}(?: ?[-–] ?\d{1,3})?"
_MARK = re.compile(rf"(?!(?<=\w)\[0\])[\[【［]({_ONE_MARK}(?: ?[,，、;] ?{_ONE_MARK})*)(?:†[^】\]]{{0,40}})?[\]】］]")
_REFERENCE_LINE = re.compile(r"\s*(?:[-*] +)?\[\^?\d{1,3}\](?::| .*https?://)")
_CITING_WORDS = re.compile(r"(?i)\s*(source|link|here|ref|来源|链接|\[?\d{1,3}\]?)?\s*")
_LEFTOVER = re.compile(r"[(（][\s,;，]*(?:(?:see|source:?|来源：?)\s*)?((?:\[\d{1,3}\][\s,;，]*)+)[)）]", re.IGNORECASE)

Kind = Literal["paragraph", "item", "heading", "code"]
Resolve = Callable[[str], int]


@dataclass(frozen=True)
class DraftSentence:
    text: str
    cites: tuple[int, ...] = ()


@dataclass(frozen=True)
class DraftPart:
    kind: Kind
    sentences: list[DraftSentence]


def read_draft(markdown: str, sources: Sequence[Source]) -> list[DraftPart]:
    """A model's draft. A link to one of `sources` counts as citing it; any other, as citing an invented source."""
    numbers = {source.url: source.id for source in sources}
    return list(read_parts(_without_references(markdown), lambda url: numbers.get(url.partition("#")[0], INVENTED)))


def _without_references(markdown: str) -> str:
    markdown = re.sub(r"\A\s*```(?:markdown|md)\n(.*?)(?:```\s*)?\Z", r"\1", markdown, flags=re.DOTALL)
    markdown = re.sub(r"</?source\b ?(\[\d+\])?>", r"\1", markdown)  # small models echo our delimiters
    kept, listing = [], False
    for line in markdown.split("\n"):
        listing = bool(REFERENCES.match(line)) or (listing and not line.startswith("#"))
        kept.append("" if listing or _REFERENCE_LINE.match(line) else line)
    return "\n".join(kept)


def read_parts(markdown: str, resolve: Resolve) -> Iterator[DraftPart]:
    """`resolve` gives the source number of an address."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # so that every link is seen, and removed
    within: list[str] = []
    header: list[str] = []
    cells: list[str] = []
    for token in parser.parse(markdown):
        within = [*within, token.tag] if token.nesting > 0 else within[:-1] if token.nesting < 0 else within
        if token.type in ("fence", "code_block"):
            yield DraftPart("code", [DraftSentence(token.content.rstrip("\n"))])
        elif token.type == "inline" and "tr" in within:
            cells.append(_flatten(token, resolve))
        elif token.type == "tr_close":
            if "thead" in within:
                header = cells
            else:
                row = "; ".join(
                    f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell
                )
                yield DraftPart("item", _sentences(row, split=False))
            cells = []
        elif token.type == "inline" and within[-1] != "h1":
            kind: Kind = "heading" if within[-1] != "p" else "item" if "li" in within else "paragraph"
            yield DraftPart(kind, _sentences(_flatten(token, resolve), split=kind != "heading"))


def _flatten(inline: Token, resolve: Resolve) -> str:
    """Plain text, with code in backticks and every link turned into a mark."""
    parts: list[str] = []
    target, opened = "", 0
    for token in inline.children or []:
        if token.type == "link_open":
            target, opened = str(token.attrs["href"]), len(parts)
        elif token.type == "link_close":
            shown = "".join(parts[opened:])
            parts[opened:] = ["" if _CITING_WORDS.fullmatch(shown) else shown, f" [{resolve(target)}]"]
        elif token.type == "image":
            parts.append(f" [{resolve(str(token.attrs['src']))}]")
        elif token.type == "code_inline":
            parts.append(f"`{token.content.replace('`', '')}`")
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        else:
            parts.append(ANY_ADDRESS.sub(lambda found: f" [{resolve(found[0])}]", token.content))
    return one_line("".join(parts))


def _sentences(marked: str, *, split: bool) -> list[DraftSentence]:
    """Lift the marks out, split what is left, and hand each mark to the sentence that it follows."""
    text = masked = ""
    marks: list[tuple[int, int]] = []
    for index, piece in enumerate(CODE_SPAN.split(marked)):
        if index % 2:
            text, masked = text + piece, masked + "Code".ljust(len(piece), "x")[: len(piece)]
            continue
        for at, fragment in enumerate(_MARK.split(_LEFTOVER.sub(r"\1", piece))):
            if at % 2:
                text, masked = text.rstrip(), masked.rstrip()
                marks += [(len(text), number) for number in _numbers(fragment)]
            elif not (marks and marks[-1][0] == len(text) and fragment.strip() in (",", "，", "、")):
                text, masked = text + fragment, masked + fragment
    found = []
    for start, end in sentence_spans(masked) if split else [(0, len(text))]:
        cites = [number for at, number in marks if start < at <= end or at == start == 0]
        if any(char.isalnum() for char in text[start:end]):
            found.append(DraftSentence(text[start:end].strip(), tuple(dict.fromkeys(cites))))
    return found


def _numbers(mark: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark):
        yield from range(int(first), max(int(first), int(last or first)) + 1)
