"""PDF: the text layer, page by page, with wrapped lines joined into paragraphs."""

import re
import threading
from collections import Counter
from contextlib import closing

import pypdfium2

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import columns, one_line
from ods_agent.core.threads import time_left

MAX_CHARACTERS = 20_000_000
_pdfium = threading.Lock()  # the library is not safe across threads, even with different documents
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_SPLIT_WORD = re.compile("[\x02\ufffe](\r?\n)?")  # how PDFium marks a hyphen at the end of a line
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
_OUTLINE_MARKUP = re.compile(r"^(?:#+ |```+|~~~+|<!--)+")
_ITEM = re.compile(r"[•●▪–*-] |\d{1,3}[.)] ")
_ENDED = re.compile(r"[.!?:。！？：][\"'”’)）]?$")
_NO_TITLE = re.compile(r"untitled|microsoft word|.*\.\w{3,4}$", re.I)


def read_pdf(url: str, body: bytes) -> Page:
    title, pages = _text_layer(body)
    lines = [_lines(page) for page in pages]
    if not any(character.isalnum() for page in pages for character in page):
        raise OdsError(ErrorKind.UNREADABLE, "The PDF has no text, only images or blank pages. Run it through OCR.")
    marked = [
        f"<!-- page {number} -->\n" + "\n\n".join(_paragraphs(page))
        for number, page in enumerate(_without_running_heads(lines), 1)
        if page
    ]
    return Page(url=url, title="" if _NO_TITLE.match(title) else title, text="\n\n".join(marked))


def _text_layer(body: bytes) -> tuple[str, list[str]]:
    pages: list[str] = []
    room = MAX_CHARACTERS
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(body)) as document:
            for number in range(len(document)):
                if not time_left():  # nobody waits for this one any more, and others wait for the lock
                    raise TimeoutError
                with closing(document[number]) as page, closing(page.get_textpage()) as layer:
                    pages.append(layer.get_text_bounded())
                if (room := room - len(pages[-1])) < 0:
                    raise OdsError(ErrorKind.TOO_LARGE, f"The PDF has over {MAX_CHARACTERS:,} characters. Split it.")
            try:
                return document.get_metadata_value("Title"), pages
            except UnicodeError:
                return "", pages
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise OdsError(ErrorKind.UNREADABLE, "The PDF is encrypted. Save a copy without its password.") from None
        raise OdsError(ErrorKind.UNREADABLE, "The PDF is damaged or incomplete. Get a new copy.") from None


def _lines(page: str) -> list[str]:
    lines = _SPLIT_WORD.sub("", page).translate(_LIGATURES).splitlines()
    return [text for line in lines if (text := _OUTLINE_MARKUP.sub("", one_line(line)).strip())]


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Leave out a page's first or last line if most pages have it, whatever its numbers."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(edge for page in pages if page for edge in {pattern(page[0]), pattern(page[-1])})
    running = {edge for edge, count in edges.items() if count > max(2, len(pages) / 2) and not _ENDED.search(edge)}
    return [
        [
            line
            for at, line in enumerate(page)
            if len(page) < 3 or 0 < at < len(page) - 1 or pattern(line) not in running
        ]
        for page in pages
    ]


def _paragraphs(lines: list[str]) -> list[str]:
    widths = [columns(line) for line in lines]
    full = max(30, 0.8 * sorted(widths)[len(widths) * 3 // 4])
    paragraphs = [[lines[0]]]
    for before, width, line in zip(lines, widths, lines[1:], strict=False):
        if not _ITEM.match(line) and (width >= full or (line[0].islower() and not _ENDED.search(before))):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [one_line("\n".join(paragraph)) for paragraph in paragraphs]
