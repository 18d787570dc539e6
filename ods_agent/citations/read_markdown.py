"""Reading Markdown that someone else wrote into sentences and the sources that each cites. No link survives."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ods_agent.citations.inline_markdown import ANY_ADDRESS, EMPHASIS, FORMULA, VERBATIM, without_emphasis
from ods_agent.core.records import Source
from ods_agent.core.report import Block, BlockKind
from ods_agent.core.text import one_line, printable
from ods_agent.language import pattern
from ods_agent.language.sentences import ends_sentence, reads_as_sentence, sentence_spans

INVENTED = 0  # stands for a cited source that does not exist
REFERENCES = pattern(r"\W*+(?:[\d一二三四五六七八九十]+[.、)] *)?<<source_list_heading>>[\s*_:：#]*$", re.IGNORECASE)
_ONE_MARK = r"(?:\^|(?i:source|ref|citation|来源)[:：]? ?)?\d{1,3}(?: ?[-–] ?\d{1,3})?\^?"
_MARK = re.compile(
    rf"(?!(?<=\w)\[0\])[\[【［]({_ONE_MARK}(?: ?[,，、;] ?{_ONE_MARK})*)(?:†[^】\]]{{0,40}})?[\]】］][†‡]?"
)
# In "it is in rows[1] [2]", the sentence has a mark that stands free, so the one on a word is an index.
_INDEXED = re.compile(
    r"(?<![\w.])[A-Za-z_][\w.]{0,80}(?:\[\d{1,3}\]){1,4}(?=(?:[^.!?。]|\.\S){0,300}?(?:[.!?]? |[.。])\[\d)", re.ASCII
)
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
_HTML_MARK = re.compile(r"(?i)<sup>(\d{1,3}(?: ?[,，–-] ?\d{1,3})*)</sup>")
_BASE = re.compile(r"(?:(?<![\d.])10|(?<![A-Za-z])(?:[kcm]?m|ft|[A-Za-z]))$")
_HTML_STYLE = re.compile(r"(?i)</?(?:a|b|i|em|strong|su[bp]|span|small|div)>|</(?:iframe|script)>|<br ?/?>")
_SEE = pattern(r"(?i)\W*<<word_for_a_source>>\W*")
_ENDED = re.compile(r"[.!?。！？](?:[\s,;]|\[\d+\])*$")
_OPENED = re.compile(r"[(（](?:[\s,;]|\[\d+\])*$")
_OUR_DELIMITER = re.compile(r"(`[^`]+`)|</?source\b ?(\[\d+\])?>")  # small models echo them; code keeps its own
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")

_BRACKETED_FORMULA = re.compile(
    r"\\\(([^$`]{1,500}?)\\\)|\\\[(?![\d, -]+\\\])([^$`]{0,2000}?[\\=^_][^$`]{0,2000}?)\\\]"
)
_AS_BRACKETS = str.maketrans("".join(EMPHASIS.values()), "()()")  # so that a sentence may end inside its emphasis

Resolve = Callable[[str], int | None]


@dataclass(frozen=True)
class DraftSentence:
    styled: str  # with the private characters that stand for emphasis
    cites: tuple[int, ...] = ()
    cells: tuple[str, ...] = ()  # of a row, in the same form; `styled` then adds the column names

    @property
    def text(self) -> str:
        return without_emphasis(self.styled)


@dataclass(frozen=True)
class DraftPart:
    block: Block  # its kind and its place in lists, with no content yet
    sentences: list[DraftSentence] = field(default_factory=list)
    lines: range = range(0)  # of the Markdown that it was read from, counted from 0

    @property
    def kind(self) -> BlockKind:
        return self.block.kind


def read_draft(markdown: str, sources: Sequence[Source]) -> list[DraftPart]:
    """A model's draft. A link to one of `sources` counts as citing it; any other, as citing an invented source."""
    numbers = {_page(source.url): source.id for source in sources if source.url}
    return read_parts(_without_references(markdown), lambda url: numbers.get(_page(url), INVENTED))


def _page(url: str) -> str:
    return unquote(url.partition("#")[0])


def _without_references(markdown: str) -> str:
    markdown = re.sub(r"\A\s*```(?:markdown|md)\n(.*?)(?:```\s*)?\Z", r"\1", markdown, flags=re.DOTALL)
    kept, listing = [], False
    for line, is_code in lines_of(markdown):
        if not is_code:
            line = _OUR_DELIMITER.sub(r"\1\2", line)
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


def read_parts(
    markdown: str, resolve: Resolve, *, images: bool = True, with_marks: Callable[[str], str] = str
) -> list[DraftPart]:
    """`resolve` gives the source number of an address or of a footnote such as "^sky", or None if it cites nothing.

    `with_marks` turns any other citations in a paragraph's plain text into marks.
    """
    parts: list[DraftPart] = []
    header: tuple[str, ...] = ()
    for block, texts, lines in _blocks(markdown, lambda inline: with_marks(_flatten(inline, resolve, images))):
        if block.kind == "code":
            sentences = [DraftSentence(texts[0])]
        elif block.kind in ("header", "row"):
            sentences = [_row(texts, header if block.kind == "row" else ())]
            header = sentences[0].cells if block.kind == "header" else header
        else:
            sentences = _sentences(texts[0], split=block.kind != "heading")
            if sentences and not sentences[0].text:  # marks on a line of their own belong to what stands above
                _cite_above(parts, tuple(number for number in sentences.pop(0).cites if number != INVENTED))
        if sentences:
            parts.append(DraftPart(block, sentences, lines))
    return parts


def _cite_above(parts: list[DraftPart], cites: tuple[int, ...]) -> None:
    """Marks under a table hold for all of its rows."""
    for part in reversed(parts):
        _add_cites(part.sentences, cites)
        if part.kind != "row":
            return


def _row(texts: list[str], header: tuple[str, ...]) -> DraftSentence:
    read = [_sentences(text, split=False)[0] for text in texts]
    cells = tuple(cell.styled or _MARK.sub("", text).strip(" ,") for cell, text in zip(read, texts, strict=True))
    named = (f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, cells) if cell)
    return DraftSentence("; ".join(named), tuple(dict.fromkeys(n for cell in read for n in cell.cites)), cells)


def _blocks(markdown: str, flatten: Callable[[Token], str]) -> Iterator[tuple[Block, list[str], range]]:
    """Each block with its text, or with the texts of its cells, and its lines."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # so that every link is seen, and removed
    parser.inline.ruler.before("escape", "formula", _read_formula)
    within: list[str] = []
    cells: list[str] = []
    marker, numbers = "", [0]  # of an item whose text is still to come; the next number of each open list
    lines = range(0)
    for token in parser.parse(without_emphasis(markdown)):
        lines = range(*token.map) if token.map else lines
        if token.nesting > 0:
            within.append(token.tag)
        elif token.nesting < 0:
            within.pop()
        depth = within.count("li")
        if token.tag in ("ol", "ul"):
            numbers = [*numbers, int(token.attrs.get("start", 1))] if token.nesting > 0 else numbers[:-1]
        elif token.tag == "li":
            marker = "" if token.nesting < 0 else f"{numbers[-1]}." if token.info else "-"
            numbers[-1] += token.nesting > 0
        elif token.type in ("fence", "code_block") and (code := printable(token.content).rstrip("\n")).strip():
            language = re.split(r"[^\w+#-]", token.info.strip())[0][:20]
            yield Block(kind="code", depth=depth, language=language), [code], lines
        elif token.type == "inline" and "tr" in within:
            cells.append(flatten(token))
        elif token.type == "tr_close":
            yield Block(kind="header" if "thead" in within else "row", depth=depth), cells, lines
            cells = []
        elif token.type == "inline" and within[-1] not in ("p", "h1"):
            yield Block(kind="heading", level=int(within[-1][1])), [flatten(token)], lines
        elif token.type == "inline" and within[-1] == "p":
            if marker:
                yield Block(kind="item", depth=depth - 1, marker=marker), [flatten(token)], lines
            else:
                kind: BlockKind = "note" if "blockquote" in within else "paragraph"
                yield Block(kind=kind, depth=depth), [flatten(token)], lines
            marker = ""


def _read_formula(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it, which would otherwise take a formula's signs for Markdown's."""
    found = FORMULA.match(state.src, state.pos, state.posMax) or _BRACKETED_FORMULA.match(
        state.src, state.pos, state.posMax
    )
    if not found or ANY_ADDRESS.search(found[0]):
        return False
    if not silent:
        dollars = "$$" if found[0].startswith(("$$", "\\[")) else "$"
        formula = (found[found.lastindex] if found.lastindex else found[0].strip("$")).strip()
        # A space means nothing in a formula, and keeps `a<b` from reading as HTML.
        state.push("formula", "", 0).content = (
            dollars + re.sub(r"<(?![\s=])|\](?=[(\[:])", r"\g<0> ", formula) + dollars
        )
    state.pos = found.end()
    return True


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
        text = _HTML_STYLE.sub(lambda tag: " " if "br" in tag[0] else "", _HTML_MARK.sub(_raised, text))
        text = _FOOTNOTE.sub(lambda found: mark(found[1]), text)
        return ANY_ADDRESS.sub(lambda found: mark(found[0]), text).replace("`", "'")

    parts: list[str] = []
    target, opened = "", 0
    tokens = inline.children or []
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.type == "link_open":
            target, opened = str(token.attrs["href"]), len(parts)
        elif token.type == "link_close":
            shown, before = "".join(parts[opened:]), "".join(parts[max(0, opened - 4) : opened])
            parts[opened:] = [link(target, shown, _only_names(shown, before, following.content if following else ""))]
        elif token.type == "image":
            parts.append(mark(str(token.attrs["src"])) if images else "")
        elif token.type == "code_inline":
            parts.append(f"`{token.content.replace('`', '')}`")
        elif token.type == "formula":
            parts.append(token.content)
        elif token.type in EMPHASIS:
            parts.append(EMPHASIS[token.type])
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        else:
            parts.append(prose(printable(token.content)))
    return one_line("".join(parts))


def _only_names(link: str, before: str, after: str) -> bool:
    """A link in brackets only names the source. So does one after a full stop, unless it is a sentence itself."""
    if _OPENED.search(before[-40:]) and after.startswith((")", "）", ",", ";")):
        return True
    is_sentence = reads_as_sentence(link) and (ends_sentence(link) or after.startswith((".", "。")))
    return bool(_ENDED.search(before[-40:])) and not after.strip(" ,;.)") and not is_sentence


def _raised(found: re.Match[str]) -> str:
    return (
        f"^{found[1]}"
        if is_base_of_exponent(found.string[max(0, found.start() - 9) : found.start()])
        else f"[{found[1]}]"
    )


def is_base_of_exponent(text: str) -> bool:
    """Whether a raised number after it is an exponent, as in 10⁶ and km², and no citation."""
    return bool(_BASE.search(text[-9:]))


def _sentences(marked: str, *, split: bool) -> list[DraftSentence]:
    """Lift the marks out, split what is left, and hand each mark to the sentence that it follows."""
    text = masked = ""
    marks: list[tuple[int, int]] = []
    for index, piece in enumerate(VERBATIM.split(_with_indexes_as_code(marked))):
        if index % 2:
            text, masked = text + piece, masked + "Code".ljust(len(piece), "x")[: len(piece)]
            continue
        for at, fragment in enumerate(_MARK.split(_LEFTOVER.sub(r"\1", _NUMBERED_LINK.sub(_link_words, piece)))):
            if at % 2:
                text, masked = text.rstrip(), masked.rstrip()
                marks += [(len(text), number) for number in _numbers(fragment)]
            elif not (marks and marks[-1][0] == len(text) and fragment.strip() in (",", "，", "、")):
                text, masked = text + fragment, masked + fragment.translate(_AS_BRACKETS)
    found: list[DraftSentence] = []
    places = [at for at, _ in marks]
    for start, end in sentence_spans(masked) if split and text else [(0, len(text))]:
        cites = tuple(number for _, number in marks[start and bisect_right(places, start) : bisect_right(places, end)])
        sentence = text[start:end].strip()
        says_nothing = not any(map(str.isalnum, sentence)) or (cites and _SEE.fullmatch(sentence))
        if not (says_nothing and found):
            found.append(DraftSentence("" if says_nothing else sentence))
        _add_cites(found, cites)
    return found


def _with_indexes_as_code(marked: str) -> str:
    verbatim = [found.span() for found in VERBATIM.finditer(marked)]

    def as_code(found: re.Match[str]) -> str:
        ends_a_sentence = found[0].partition("[")[0].endswith(".")
        is_index = not ends_a_sentence and not any(start <= found.start() < end for start, end in verbatim)
        return f"`{found[0]}`" if is_index else found[0]

    return _INDEXED.sub(as_code, marked)


def _link_words(link: re.Match[str]) -> str:
    """In "([sqlite.org][1])", the words only name the source."""
    in_brackets = link.string.endswith(("(", "], "), 0, link.start()) and _IN_BRACKETS.match(link.string, link.end())
    return "" if in_brackets or _CITING_WORDS.fullmatch(link[1]) else link[1]


def _add_cites(sentences: list[DraftSentence], cites: tuple[int, ...]) -> None:
    sentences[-1] = replace(sentences[-1], cites=tuple(dict.fromkeys(sentences[-1].cites + cites)))


def _numbers(mark: str) -> Iterator[int]:
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", mark):
        yield from range(int(first), max(int(first), int(last or first)) + 1)
