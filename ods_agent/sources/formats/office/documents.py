"""DOCX, DOC, ODT, RTF and EPUB, cited by paragraph."""

import re
from typing import Literal

import anydoc

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Page
from ods_agent.sources.formats.office.elements import blocks_of_elements
from ods_agent.sources.formats.office.exponents import carets_in_markup, carets_in_rtf
from ods_agent.sources.formats.office.native import document_of, sections_of
from ods_agent.sources.formats.office.packages import markup_only
from ods_agent.sources.formats.office.running_text import RunningText
from ods_agent.sources.formats.writing import numbered, placed, title_of

_MARGIN_PARTS = re.compile(rb"/relationships/(header|footer|comments)\b")


def read_docx(url: str, body: bytes) -> Page:
    body = markup_only(body, carets_in_markup)
    return _read_word(url, body, "docx") if _MARGIN_PARTS.search(body) else _read(url, body, "docx")


def read_doc(url: str, body: bytes) -> Page:
    return _read_word(url, body, "doc")


def read_odt(url: str, body: bytes) -> Page:
    return _read(url, markup_only(body, carets_in_markup), "odt")


def read_rtf(url: str, body: bytes) -> Page:
    return _read(url, carets_in_rtf(body), "rtf")


def read_epub(url: str, body: bytes) -> Page:
    book = document_of(markup_only(body, carets_in_markup), "epub")
    parts: list[list[anydoc.Block]] = [[]]  # the first holds the book's title
    for block in book.blocks:
        if _opens_file(block):
            parts.append([])
        parts[-1].append(block)
    text = RunningText(book)
    front, *chapters = map(text.blocks, parts)
    chapters = [chapter for chapter in chapters if chapter] or [front]
    written = (numbered(chapter, f"chapter {number}") for number, chapter in enumerate(chapters, 1))
    return Page(url=url, title=title_of(front or chapters[0]), text="".join(written).rstrip())


def _opens_file(block: anydoc.Block) -> bool:
    """anydoc puts an anchor with the bare name of each of a book's files before its text."""
    inlines = block.content or []
    return block.kind == "paragraph" and len(inlines) == 1 and "#" not in (inlines[0].anchor or "#")


def _read(url: str, body: bytes, kind: anydoc.Format) -> Page:
    document = document_of(body, kind)
    blocks = RunningText(document).blocks(document.blocks)
    return Page(url=url, title=title_of(blocks), text=numbered(blocks).rstrip())


def _read_word(url: str, body: bytes, kind: Literal["doc", "docx"]) -> Page:
    page = _read(url, body, kind)
    try:
        # They come first, so as to stand under none of the text's headings.
        page.text = (_margins(body, kind) + page.text).rstrip()
    except OdsError:
        page.unread = ["Its headers, footers and comments could not be read. Save it again as DOCX."]
    return page


def _margins(body: bytes, kind: Literal["doc", "docx"]) -> str:
    found: dict[str, list[str]] = {"header": [], "footer": [], "comment": []}
    for section in sections_of(body, kind):
        for name, part in section.items():
            place = name.rpartition("_")[2]  # the first page and even pages may have their own
            if place in ("header", "footer") and isinstance(part, dict):
                found[place] += blocks_of_elements(part["content"])
        for element in section["elements"]:
            if element["type"] == "endnote" and (element.get("marker") or "").lower().startswith("comment"):
                found["comment"] += blocks_of_elements([element])
    return "".join(placed(list(dict.fromkeys(blocks)), place) for place, blocks in found.items())
