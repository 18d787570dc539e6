"""The paragraphs, lists and tables of a tagged PDF, as browsers and word processors write them."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ods_agent.citations.documents.pdf_text import Piece

_TAGS = {
    **dict.fromkeys(("P", "Div", "Sect", "Caption", "Note", "FENote", "LBody"), "div"),
    **dict.fromkeys(("H", "H1", "H2", "H3", "H4", "H5", "H6", "Title"), "h2"),
    **{name: name.lower() for name in ("Table", "TR", "TH", "TD", "LI", "BlockQuote", "Code", "Strong", "Em")},
    "L": "ul",
}


@dataclass
class Element:
    """One that runs over several pages is met on each, at the same position among its siblings."""

    kind: str = ""
    children: dict[int, "Element | str"] = field(default_factory=dict)
    first_page: int = 0


def add_page(root: Element, page: pypdfium2.PdfPage, number: int, pieces: list[Piece], *, by_ods: bool) -> int:
    """Returns how many characters found a place."""
    texts: dict[int, str] = defaultdict(str)
    for piece in pieces:
        texts[piece.content_id] += "\n" * (piece.starts_line and not by_ods) + piece.text
    texts.pop(-1, "")
    total = sum(map(len, texts.values()))

    def add(parent: Element, at: int, handle: Any) -> None:
        element = parent.children.setdefault(at, Element(_kind(handle), first_page=number))
        if isinstance(element, str) or (element.kind == "TH" and element.first_page != number):  # a header, repeated
            return
        if by_ods and element.kind == "Figure":  # a chart, whose labels claim nothing
            return
        for index in range(raw.FPDF_StructElement_CountChildren(handle)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(handle, index):
                add(element, index, child)
            elif text := texts.pop(raw.FPDF_StructElement_GetChildMarkedContentID(handle, index), ""):
                element.children[index] = text

    if tree := raw.FPDF_StructTree_GetForPage(page):
        try:
            for index in range(raw.FPDF_StructTree_CountChildren(tree)):
                if top := raw.FPDF_StructTree_GetChildAtIndex(tree, index):
                    add(root, index, top)
        finally:
            raw.FPDF_StructTree_Close(tree)
    return total - sum(map(len, texts.values()))


def html_of(element: Element, with_links: Callable[[str], str]) -> str:
    if element.kind == "TOC":
        return ""
    contents, tag, value = list(_contents(element)), _TAGS.get(element.kind, "div"), ""
    label = element.children.get(0)
    if tag == "li" and isinstance(label, Element) and label.kind == "Lbl":
        contents = list(_contents(element, without=label))
        number = re.search(r"\d{1,6}", "".join(text for text in _contents(label) if isinstance(text, str)))
        value = f' value="{number[0]}"' if number else ""
    if tag == "code" and any(isinstance(child, Element) and child.kind == "P" for child in contents):
        tag = "pre"
    inner = ""
    for is_text, group in groupby(contents, lambda child: isinstance(child, str)):
        written = "".join(child if isinstance(child, str) else html_of(child, with_links) for child in group)
        inner += escape(with_links(written)) if is_text else written
    if tag == "ul" and inner.startswith("<li value"):
        tag = "ol"
    return f"<{tag}{value}>{inner}</{tag}>"


def _contents(element: Element, without: object = None) -> Iterator[Element | str]:
    """Its text and elements in order. One that means nothing to us gives way to what it holds."""
    for _, child in sorted(element.children.items()):
        if child is without:
            continue
        if isinstance(child, str) or child.kind in _TAGS or child.kind == "TOC":
            yield child
        else:
            yield from _contents(child)


def _kind(handle: Any) -> str:
    buffer = ctypes.create_string_buffer(64)
    length = raw.FPDF_StructElement_GetType(handle, buffer, len(buffer))
    return buffer.raw[:length].decode("utf-16-le", "replace").rstrip("\0")
