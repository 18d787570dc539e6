"""An outline with its markup, as the Markdown that `source_list.py` takes apart.

In a document by ods every citation is a link, so a typed mark or address is just part of a quotation.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from textwrap import dedent

from ods_agent.citations.inline_markdown import FORMULA, escape
from ods_agent.citations.read_markdown import is_base_of_exponent, lines_of
from ods_agent.core.text import is_web_address, one_line
from ods_agent.evidence.outline import blank_header, cells_of, row_of
from ods_agent.sources.formats import markup
from ods_agent.sources.formats.markup import MARKDOWN, without_markup
from ods_agent.sources.formats.signs import RAISED, spelled

SOURCE_ANCHOR = "ods_source_"  # and a number: where a citation leads in a document by ods
MARK = re.compile(r"\s*\[?(\d{1,3})\]?\s*")

_LINE = re.compile(r"( *)(#+ |- |\d{1,3}[.)] |)(.*)")
_RULE = re.compile(r" *\|( --- \|)+")  # under a table's header
_NUMBERS = re.compile(r"\d{1,3}(?: ?[,，–-] ?\d{1,3})*")
_SPECIAL = re.compile(r"[\\`*<~]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(|^[#>|]")
_RESULT = re.compile(r"(?m)^(\\\[\d+\\\] .*\n)\n(?:\|.*\n)+")  # a query's table, under its source
_STARTS_BLOCK = re.compile(r"^(\d*)([#+=.)-])")


def markdown_of(outline: str, *, by_ods: bool) -> str:
    markdown = "\n\n".join(filter(None, _blocks(outline, by_ods))) + "\n"
    if not by_ods:
        return re.sub(r"(?m)^(\d{1,3}\.)\n\n", r"\1 ", markdown)  # a list's number that stood apart from its item
    body, heading, sources = markdown.rpartition("\n## ")
    sources = _RESULT.sub(r"\1", sources)
    return body + heading + re.sub(r"(?m)^\\\[(\d+)\\\] ", r"- [\1] ", sources)


def _blocks(outline: str, by_ods: bool) -> Iterator[str]:
    for is_code, group in groupby(lines_of(outline), lambda line: line[1]):
        lines = [line for line, _ in group]
        if is_code:
            yield dedent("\n".join(without_markup(line).rstrip() for line in lines))
            continue
        for is_table, some in groupby(filter(str.strip, lines), lambda line: line.lstrip().startswith("| ")):
            if is_table:
                yield from _tables(list(some), by_ods)
            else:
                yield from (_paragraph(line, by_ods) for line in some)


def _paragraph(line: str, by_ods: bool) -> str:
    indent, marker, text = _LINE.split(line)[1:4]
    words = _inline(text, by_ods).removeprefix("• ")
    if marker.startswith("#"):
        return f"## {one_line(words)}"
    if by_ods:
        words = _STARTS_BLOCK.sub(r"\1\\\2", one_line(words))
    if text.startswith(markup.QUOTED):
        return words and re.sub("(?m)^", "> ", marker + words)
    return words and indent[:3] + marker + words  # any further in, it would be code


def _tables(lines: list[str], by_ods: bool) -> Iterator[str]:
    """Markdown wants column names, if only blank ones, and drops any cell beyond them."""
    rows: list[str] = []
    width = 0
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        if _RULE.fullmatch(line):
            continue
        cells = [one_line(_inline(cell, by_ods)) for cell in cells_of(line)]
        only_words = below and not (rows or re.search(r"\d|\]\(|<http", " ".join(cells)))  # few authors mark a header
        is_header = (_RULE.fullmatch(below) or only_words) and SOURCE_ANCHOR not in line
        if is_header or len(cells) > width:
            yield "\n".join(rows)
            rows, width = blank_header(len(cells)).split("\n"), len(cells)
        if is_header:
            rows[0] = row_of(cells)
        else:
            rows.append(row_of(cells))
    yield "\n".join(rows)


def _inline(text: str, by_ods: bool) -> str:
    text = _replaced(text, markup.BOLD, _without_flag if by_ods else r"\1")
    text = _replaced(text, markup.ITALIC, _label if by_ods else r"\1")
    text = _replaced(text, markup.LINK, _link)
    text = _replaced(text, markup.CODE, _code)
    text = spelled(_replaced(text, markup.SUPERSCRIPT, _raised)).replace(markup.LINE_BREAK, "\n")
    pieces = enumerate(map(without_markup, _span(MARKDOWN).split(text)))
    written = "".join(piece if at % 2 else _escaped(piece, by_ods) for at, piece in pieces)
    return "\n".join(map(one_line, written.split("\n"))).strip()


def _span(form: str) -> re.Pattern[str]:
    return re.compile(form.format(f"([^{form.format('')}]*)"))


def _replaced(text: str, form: str, replacement: str | Callable[[re.Match[str]], str]) -> str:
    """Word may cut a passage into any number of runs, each with its own markup. Two links stay two."""
    opening, closing = form.split("{}")
    if form != markup.LINK:
        text = text.replace(closing + opening, "")
    return _span(form).sub(replacement, text).replace(opening, "").replace(closing, "")


def _without_flag(bold: re.Match[str]) -> str:
    return "" if without_markup(bold[1]).lstrip().startswith("⚠") else bold[1]


def _label(italic: re.Match[str]) -> str:
    """Of a quotation."""
    star = MARKDOWN.format("*") if italic.string.startswith((":", "："), italic.end()) else ""
    return star + italic[1] + star


def _link(link: re.Match[str]) -> str:
    words, _, address = link[1].rpartition(markup.BEFORE_ADDRESS)
    shown = one_line(without_markup(words.replace(markup.LINE_BREAK, " ")))
    if address.startswith(f"#{SOURCE_ANCHOR}") and (mark := MARK.fullmatch(shown)):
        return MARKDOWN.format(f" [{mark[1]}]")
    if not address or address.startswith("#"):
        return words
    if is_web_address(address) and is_web_address(shown):  # which may have been wrapped or shortened
        return MARKDOWN.format(f" <{address}> ")
    label = ""
    if entry := re.fullmatch(r"(\[\d{1,3}\] )(.+)", shown):
        label, shown = entry.groups()
    return MARKDOWN.format(f"{label}[{escape(shown)}](<{address}>)")


def _code(code: re.Match[str]) -> str:
    shown = one_line(without_markup(code[1]))
    if not shown or FORMULA.fullmatch(shown) or _span(MARKDOWN).search(code[1]):
        return code[1]
    return MARKDOWN.format(f"`{shown.replace('`', '')}`") + " " * code[1][-1].isspace()


def _raised(raised: re.Match[str]) -> str:
    if _span(MARKDOWN).search(raised[1]):
        return raised[1]
    shown, before = raised[1].strip(), raised.string[max(0, raised.start() - 9) : raised.start()]
    if _NUMBERS.fullmatch(shown) and not is_base_of_exponent(without_markup(before)):
        return MARKDOWN.format(f" [{shown}]")
    return raised[1] if shown.startswith("[") else RAISED.format(raised[1])


def _escaped(text: str, by_ods: bool) -> str:
    if not by_ods:
        return _SPECIAL.sub(r"\\\g<0>", text)
    return " " * text[:1].isspace() + escape(text) + " " * text[-1:].isspace()
