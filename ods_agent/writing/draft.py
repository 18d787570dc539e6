"""Reading Markdown that someone else wrote into sentences and the sources that each cites. No link survives."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ods_agent.evidence.question import ADDRESS
from ods_agent.evidence.sentences import sentence_spans
from ods_agent.records import Source
from ods_agent.text import one_line, printable

INVENTED = 0  # stands for a cited source that does not exist
CODE_SPAN = re.compile(r"(`[^`\n]+`)")
ANY_ADDRESS = re.compile(rf"(?:{ADDRESS.pattern})|\b(?:www\.|ftp://)[!#-'*-;=?-Z_a-z~]*[A-Za-z0-9/]", re.IGNORECASE)
_LIST_NAME = r"(?:references?|sources?|citations|bibliography|works cited|(?:foot|end)notes|further reading|links)"
REFERENCES = re.compile(
    rf"\W*+(?:[\d一二三四五六七八九十]+[.、)] *)?(?:(?:key |cited |notes and |list of )?{_LIST_NAME}"
    rf"(?: (?:and|&) {_LIST_NAME}| used| cited| consulted)?|参考(?:资料|文献|来源|链接)?|(?:资料|引用|信息)?来源|引用)"
    r"[\s*_:：#]*$",
    re.IGNORECASE,
)
_ONE_MARK = r"(?:\^|(?i:source|ref|citation|来源)[:：]? ?)?\d{1,3}(?: ?[-–] ?\d{1,3})?\^?"
_MARK = re.compile(rf"(?!(?<=\w)\[0\])[\[【［]({_ONE_MARK}(?: ?[,，、;] ?{_ONE_MARK})*)(?:†[^】\]]{{0,40}})?[\]】］]†?")
_FOOTNOTE = re.compile(r"\[(\^(?!\d{1,3}[\],^])[\w.:-]+)\]")
_REFERENCE_LINE = re.compile(r"\s*(?:[-*] +)?(?:\[(?:\d{1,3}|\^[\w.:-]+)\]:|[\[【]\^?\d{1,3}[\]】].*https?://)")
_CITING_WORDS = re.compile(
    r"(?i)[\s(（]*(?:(?:sources?|link|here|ref|see|来源|链接)[:：]? ?)?"
    r"(?:\[?\^?\d{1,3}\]?|[\w.-]+\.(?:com|org|net|io|gov|edu|cn))?"
    r"[\s).。）]*"
)
_LEFTOVER = re.compile(
    r"[(（\[][\s,;，]*+(?:(?:see|sources?:?|来源：?)\s*)?((?:\[\d{1,3}\][\s,;，]*+)++)[)）\]]", re.IGNORECASE
)
_NUMBERED_LINK = re.compile(r"(?<![\w\]])\[([^\W\d][^\[\]]{0,200})\](?=\[\d{1,3}\])")
_IN_BRACKETS = re.compile(r"\[\d+\](?:\)|, \[)")
_HTML_LINK = re.compile(r"""(?i)<a\s[^<>]*?href=["']?([^\s"'<>]+)[^<>]*>(?:([^<>]*)</a>)?""")
_HTML_IMAGE = re.compile(r"""(?i)<(?:img|iframe|script)\s[^<>]*?src=["']?([^\s"'<>]+)[^<>]*>""")
_HTML_MARK = re.compile(r"(?i)<sup>(\d{1,3}(?:, ?\d{1,3})*)</sup>")
_HTML_STYLE = re.compile(r"(?i)</?(?:a|b|i|em|strong|su[bp]|span|small|div)>|</(?:iframe|script)>|<br ?/?>")
_SEE = re.compile(r"(?i)\W*(?:sources?|see|来源)\W*")
_ENDED = re.compile(r"[.!?。！？](?:[\s,;]|\[\d+\])*$")
_OPENED = re.compile(r"[(（](?:[\s,;]|\[\d+\])*$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")

Kind = Literal["paragraph", "item", "heading", "code"]
Resolve = Callable[[str], int | None]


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
    numbers = {_page(source.url): source.id for source in sources if source.url}
    return read_parts(_without_references(markdown), lambda url: numbers.get(_page(url), INVENTED))


def _page(url: str) -> str:
    return unquote(url.partition("#")[0])


def _without_references(markdown: str) -> str:
    markdown = re.sub(r"\A\s*```(?:markdown|md)\n(.*?)(?:```\s*)?\Z", r"\1", markdown, flags=re.DOTALL)
    markdown = re.sub(r"</?source\b ?(\[\d+\])?>", r"\1", markdown)  # small models echo our delimiters
    kept, listing = [], False
    for line, is_code in lines_of(markdown):
        if not is_code:
            listing = bool(REFERENCES.match(line)) or (listing and not line.startswith("#"))
        kept.append("" if listing or (not is_code and _REFERENCE_LINE.match(line)) else line)
    return "\n".join(kept)


def lines_of(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to fenced code."""
    fence = ""
    for line in re.split(r"\r\n?|\n", markdown):
        found = _FENCE.match(line)
        yield line, bool(fence or found)
        if found and found[1].startswith(fence):
            fence = "" if fence else found[1]


def read_parts(markdown: str, resolve: Resolve, *, images: bool = True) -> list[DraftPart]:
    """`resolve` gives the source number of an address or of a footnote such as "^sky", or None if it cites nothing."""
    parts: list[DraftPart] = []
    for kind, marked in _blocks(markdown, lambda inline: _flatten(inline, resolve, images)):
        if kind == "code":
            parts.append(DraftPart(kind, [DraftSentence(marked)]))
            continue
        sentences = _sentences(marked, split=kind in ("paragraph", "item"))
        if sentences and not sentences[0].text:  # marks on a line of their own belong to what stands above
            cites = tuple(number for number in sentences.pop(0).cites if number != INVENTED)
            if parts:
                _add_cites(parts[-1].sentences, cites)
        if sentences:
            parts.append(DraftPart("item" if kind == "row" else kind, sentences))
    return parts


def _blocks(markdown: str, flatten: Callable[[Token], str]) -> Iterator[tuple[Kind | Literal["row"], str]]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # so that every link is seen, and removed
    within: list[str] = []
    header: list[str] = []
    cells: list[str] = []
    for token in parser.parse(markdown):
        within = [*within, token.tag] if token.nesting > 0 else within[:-1] if token.nesting < 0 else within
        if token.type in ("fence", "code_block"):
            if (code := printable(token.content).rstrip("\n")).strip():
                yield "code", code
        elif token.type == "inline" and "tr" in within:
            cells.append(flatten(token))
        elif token.type == "tr_close":
            if "thead" in within:
                header = cells
            else:
                row = "; ".join(
                    f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell
                )
                yield "row", row
            cells = []
        elif token.type == "inline" and within[-1] != "h1":
            kind: Kind = "heading" if within[-1] != "p" else "item" if "li" in within else "paragraph"
            yield kind, flatten(token)


def _flatten(inline: Token, resolve: Resolve, images: bool) -> str:
    """Plain text, with code in backticks and every link turned into a mark."""

    def mark(address: str) -> str:
        number = resolve(address)
        return "" if number is None else f" [{number}]"

    def link(address: str, shown: str, aside: bool = False) -> str:
        if address.startswith("#") and (number := re.fullmatch(r"\[?(\d{1,3})\]?", shown)):  # into the source list
            return f" [{number[1]}]"
        cited = mark(address)
        return cited if cited and (aside or _CITING_WORDS.fullmatch(shown)) else shown + cited

    def prose(text: str) -> str:
        text = _HTML_IMAGE.sub(lambda found: mark(found[1]) if images else "", text)
        text = _HTML_LINK.sub(lambda found: link(found[1], found[2] or ""), text)
        text = _HTML_STYLE.sub(lambda tag: " " * ("br" in tag[0]), _HTML_MARK.sub(r"[\1]", text))
        text = _FOOTNOTE.sub(lambda found: mark(found[1]), text)
        return ANY_ADDRESS.sub(lambda found: mark(found[0]), text).replace("`", "'")

    parts: list[str] = []
    target, opened = "", 0
    tokens = inline.children or []
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.type == "link_open":
            target, opened = str(token.attrs["href"]), len(parts)
        elif token.type == "link_close":
            # A link in brackets, or after a full stop, only names the source.
            before, after = "".join(parts[max(0, opened - 4) : opened]), following.content if following else ""
            bracketed = _OPENED.search(before[-40:]) and after.startswith((")", "）", ",", ";"))
            aside = bool(bracketed or (_ENDED.search(before[-40:]) and not after.strip(" ,;.)")))
            parts[opened:] = [link(target, "".join(parts[opened:]), aside)]
        elif token.type == "image":
            parts.append(mark(str(token.attrs["src"])) if images else "")
        elif token.type == "code_inline":
            parts.append(f"`{token.content.replace('`', '')}`")
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        else:
            parts.append(prose(printable(token.content)))
    return one_line("".join(parts))


def _sentences(marked: str, *, split: bool) -> list[DraftSentence]:
    """Lift the marks out, split what is left, and hand each mark to the sentence that it follows."""
    text = masked = ""
    marks: list[tuple[int, int]] = []
    for index, piece in enumerate(CODE_SPAN.split(marked)):
        if index % 2:
            text, masked = text + piece, masked + "Code".ljust(len(piece), "x")[: len(piece)]
            continue
        for at, fragment in enumerate(_MARK.split(_LEFTOVER.sub(r"\1", _NUMBERED_LINK.sub(_link_words, piece)))):
            if at % 2:
                text, masked = text.rstrip(), masked.rstrip()
                marks += [(len(text), number) for number in _numbers(fragment)]
            elif not (marks and marks[-1][0] == len(text) and fragment.strip() in (",", "，", "、")):
                text, masked = text + fragment, masked + fragment
    found: list[DraftSentence] = []
    places = [at for at, _ in marks]
    for start, end in sentence_spans(masked) if split and text else [(0, len(text))]:
        cites = tuple(number for _, number in marks[start and bisect_right(places, start) : bisect_right(places, end)])
        sentence = text[start:end].strip()
        says_nothing = not any(char.isalnum() for char in sentence) or (cites and _SEE.fullmatch(sentence))
        if not (says_nothing and found):
            found.append(DraftSentence("" if says_nothing else sentence))
        _add_cites(found, cites)
    return found


def _link_words(link: re.Match[str]) -> str:
    """In "([sqlite.org][1])", the words only name the source."""
    in_brackets = link.string.endswith(("(", "], "), 0, link.start()) and _IN_BRACKETS.match(link.string, link.end())
    return "" if in_brackets or _CITING_WORDS.fullmatch(link[1]) else link[1]


def _add_cites(sentences: list[DraftSentence], cites: tuple[int, ...]) -> None:
    sentences[-1] = DraftSentence(sentences[-1].text, tuple(dict.fromkeys(sentences[-1].cites + cites)))


def _numbers(mark: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark):
        yield from range(int(first), max(int(first), int(last or first)) + 1)
