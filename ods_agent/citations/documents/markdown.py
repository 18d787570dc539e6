"""A report's HTML as the Markdown that `source_list.py` takes apart."""

import re
from urllib.parse import quote

from lxml.html import HtmlElement

from ods_agent.citations.inline_markdown import FORMULA, escape
from ods_agent.core.text import is_web_address, one_line
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.html.parsing import parse

SOURCE_ANCHOR = "ods_source_"  # and a number: where a citation leads in a document by ods
MARK = re.compile(r"\s*\[?(\d{1,3})\]?\s*")

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "address article aside blockquote center dd details div dl dt figcaption figure footer form header hr li main ol "
    "p pre section summary table ul".split()
)
_NUMBERS = re.compile(r"\d{1,3}(?: ?[,，–-] ?\d{1,3})*")
_BASE = re.compile(r"(?:(?<![\d.])10|(?<![A-Za-z])(?:[kcm]?m|ft|[A-Za-z]))$")  # of an exponent, as in 10⁶ and km²
_SPECIAL = re.compile(r"[\\`*<~]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(|^[#>|]")
_RESULT = re.compile(r"(?m)^(\\\[\d+\\\] .*\n)\n(?:\|.*\n)+")  # a query's table, under its source
_STARTS_BLOCK = re.compile(r"^(\d*)([#+=.)-])")


def markdown_of(html: str, *, by_ods: bool) -> str:
    markdown = "\n\n".join(_MarkdownWriter(by_ods).blocks(next(parse(html).iter("body")))) + "\n"
    if not by_ods:
        return markdown
    body, heading, sources = markdown.rpartition("\n## ")
    sources = _RESULT.sub(r"\1", sources)
    return body + heading + re.sub(r"(?m)^\\\[(\d+)\\\] ", r"- [\1] ", sources)


class _MarkdownWriter:
    """In a document by ods every citation is a link, so a typed mark or address is just part of a quotation."""

    def __init__(self, by_ods: bool) -> None:
        self._by_ods = by_ods

    def blocks(self, parent: HtmlElement) -> list[str]:
        blocks: list[str] = []
        line = [self._text(parent.text)]
        for child in parent:
            if child.tag in _BLOCKS or (child.tag != "a" and next(child.iter(*_BLOCKS), None) is not None):
                blocks += [self._paragraph(line), *self._block(child)]
                line = []
            else:
                line.append(self._inline(child, line[-1]))
            line.append(self._text(child.tail))
        blocks = list(filter(None, [*blocks, self._paragraph(line)]))
        if note := parent.get("data-note"):
            return [f"[{note}]: {one_line(' '.join(blocks))}"]
        return blocks

    def _paragraph(self, pieces: list[str]) -> str:
        text = "\n".join(filter(None, map(one_line, "".join(pieces).split("\n"))))
        return _STARTS_BLOCK.sub(r"\1\\\2", one_line(text)) if self._by_ods else text.removeprefix("• ")

    def _block(self, element: HtmlElement) -> list[str]:
        if element.tag == "pre":
            for line in element.iter("div", "br"):
                line.tail = f"\n{line.tail or ''}"
            return [writing.code("\n".join(map(str.rstrip, element.text_content().strip("\n").split("\n"))))]
        if element.tag == "table":
            return self._table(element)
        if element.tag in ("ul", "ol"):
            return self._list(element)
        blocks = self.blocks(element)
        if element.tag in _HEADINGS:
            return [f"## {one_line(' '.join(blocks))}"]
        if element.tag == "blockquote":
            return [re.sub("(?m)^", "> ", block) for block in blocks]
        return blocks

    def _list(self, listing: HtmlElement) -> list[str]:
        items, number = [], _number(listing.get("start"), 1)
        for item in listing:
            number = _number(item.get("value"), number)
            marker = f"{number}. " if listing.tag == "ol" or item.get("value") else "- "
            if text := "\n\n".join(self.blocks(item) if item.tag == "li" else self._block(item)):
                items.append(marker + text.replace("\n", "\n" + " " * len(marker)))
            number += item.tag == "li"
        return items

    def _table(self, table: HtmlElement) -> list[str]:
        rows = [list(row.iterchildren("td", "th")) for row in table.xpath("tr | */tr")]
        if all(len(row) < 2 for row in rows) and table.find(".//th") is None:  # it only frames the text
            return [block for row in rows for cell in row for block in self.blocks(cell)]
        texts = [[one_line(" ".join(self.blocks(cell))).replace("|", "\\|") for cell in row] for row in rows]
        width = max(map(len, texts), default=0)
        has_header = rows and all(cell.tag == "th" for cell in rows[0])
        header = texts.pop(0) if has_header else []
        lines = [header + [""] * (width - len(header)), ["---"] * width, *texts]
        return ["\n".join(f"| {' | '.join(cells)} |" for cells in lines)]

    def _inline(self, element: HtmlElement, before: str) -> str:
        shown = one_line(element.text_content())
        if element.tag == "br":
            return "\n"
        if element.tag in ("s", "del", "strike") or (self._by_ods and element.tag == "strong" and shown[:1] == "⚠"):
            return ""
        if element.tag == "code" and shown and not FORMULA.fullmatch(shown):
            return f"`{shown.replace('`', '')}`" + " " * element.text_content()[-1].isspace()
        if element.tag == "a" and (link := self._link(element.get("href", "").strip(), shown)):
            return link
        pieces = [self._text(element.text)]
        for child in element:
            pieces += [self._inline(child, pieces[-1] or before), self._text(child.tail)]
        text = "".join(pieces)
        if element.tag == "sup" and _NUMBERS.fullmatch(text.strip()):
            return f"^{shown}" if _BASE.search(before[-9:]) else f" [{shown}]"
        if self._by_ods and element.tag == "em" and (element.tail or "").startswith((":", "：")):  # a quotation's label
            return f"*{text}*"
        return text

    def _link(self, address: str, shown: str) -> str:
        if address.startswith("#"):
            mark = MARK.fullmatch(shown)
            return f" [{mark[1]}]" if mark and address.startswith(f"#{SOURCE_ANCHOR}") else ""
        if not address:
            return ""
        target = f"<{quote(address, safe='%/:?#[]@!$&()*+,;=')}>"
        if is_web_address(address) and is_web_address(shown):  # which may have been wrapped or shortened
            return f" {target} "
        label, words = "", shown
        if entry := re.fullmatch(r"(\[\d{1,3}\] )(.+)", shown):
            label, words = entry.groups()
        return f"{label}[{escape(words)}]({target})"

    def _text(self, text: str | None) -> str:
        if not text:
            return ""
        words = one_line(text)
        words = escape(words) if self._by_ods else _SPECIAL.sub(r"\\\g<0>", words)
        return " " * text[0].isspace() + words + " " * text[-1].isspace()


def _number(text: str | None, otherwise: int) -> int:
    return int(text) if text and re.fullmatch(r"\d{1,6}", text) else otherwise
