"""A PDF's pages, from their text layer or, where they are scanned, by OCR."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.threads import time_left
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.layout.paragraphs import blocks_of_pages
from ods_agent.sources.formats.ocr import INSTALL_OCR, LONGEST_SIDE, not_recognised, ocr_installed
from ods_agent.sources.formats.ocr.engine import recognise
from ods_agent.sources.formats.pdf.forms import with_entries
from ods_agent.sources.formats.pdf.text_layer import lines_of
from ods_agent.sources.formats.writing import placed

MAX_CHARACTERS = 20_000_000
_STAMP = 150  # a scanned page may have this many characters of its own, such as a running head
_pdfium = threading.Lock()  # the library is not safe across threads, even with different documents
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_NO_TITLE = re.compile(r"untitled|microsoft word|.*\.\w{3,4}$", re.I)
logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it warns of each XFA form, whose plain fields we can read


def read_pdf(url: str, body: bytes) -> Page:
    with opened(body) as document:
        title = _title(document)
        pages, scanned = _text_layers(document)
    seen = dict(recognise(scanned, partial(_picture, body))) if scanned and ocr_installed() else {}
    # A page's own text is exact, so it gives way only if the picture holds clearly more.
    recognised = {number for number, lines in seen.items() if _length(lines) > 1.2 * _length(pages[number - 1])}
    pages = [seen[number] if number in recognised else page for number, page in enumerate(pages, 1)]
    text = "".join(
        placed(blocks, f"page {number}", "recognised") if number in recognised else placed(blocks, f"page {number}")
        for number, blocks in enumerate(blocks_of_pages(pages), 1)
    )
    if not text and scanned and not seen:
        if ocr_installed():
            raise TimeoutError
        raise OdsError(ErrorKind.UNREADABLE, f"The PDF has no text, only images, which need OCR. {INSTALL_OCR}")
    return Page(url=url, title=title, text=text.rstrip(), unread=not_recognised(scanned[len(seen) :]))


@contextmanager
def opened(body: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(body)) as document:
            document.init_forms()
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise OdsError(ErrorKind.UNREADABLE, "The PDF is encrypted. Save a copy without its password.") from None
        raise OdsError(ErrorKind.UNREADABLE, "The PDF is damaged or incomplete. Get a new copy.") from None


def _title(document: pypdfium2.PdfDocument) -> str:
    try:
        title: str = document.get_metadata_value("Title")
    except UnicodeError:
        return ""
    return "" if _NO_TITLE.match(title) else title


def _text_layers(document: pypdfium2.PdfDocument) -> tuple[list[list[Line]], list[int]]:
    """Each page's lines, and the numbers of the pages that are scanned."""
    pages, scanned = [], []
    room = MAX_CHARACTERS
    for number in range(1, len(document) + 1):
        if not time_left():  # nobody waits for this one any more, and others wait for the lock
            raise TimeoutError
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            if (room := room - layer.count_chars()) < 0:
                raise OdsError(ErrorKind.TOO_LARGE, f"The PDF has over {MAX_CHARACTERS:,} characters. Split it.")
            pages.append(with_entries(lines_of(layer), page))
            if _is_scanned(page, _length(pages[-1])):
                scanned.append(number)
    return pages, scanned


def _is_scanned(page: pypdfium2.PdfPage, characters: int) -> bool:
    if characters > _STAMP:
        return False
    if not characters and raw.FPDFPage_CountObjects(page) > _STAMP:  # letters that were turned into drawings
        return True
    covered = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        matrix, outer = image.get_matrix(), image.container
        while outer:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        covered += abs(matrix.a * matrix.d - matrix.b * matrix.c)
    width, height = page.get_size()
    return bool(covered > (0.3 * width * height if characters else 0))


def _picture(body: bytes, number: int) -> Any:
    with (
        opened(body) as document,
        closing(document[number - 1]) as page,
        closing(page.render(scale=LONGEST_SIDE / max(page.get_size()))) as bitmap,
    ):
        return bitmap.to_pil().copy()


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)
