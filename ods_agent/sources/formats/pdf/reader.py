"""A PDF's pages, from their text layer or, where they are scanned, by OCR."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.processes import sign_of_life
from ods_agent.core.records import Omission, Page
from ods_agent.core.threads import time_left
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.layout.paragraphs import blocks_of_pages
from ods_agent.sources.formats.ocr import INSTALL_OCR, LONGEST_SIDE, not_recognised, ocr_installed
from ods_agent.sources.formats.ocr.engine import recognise
from ods_agent.sources.formats.pdf.metadata import metadata_of
from ods_agent.sources.formats.pdf.page import SeenPage, seen_page
from ods_agent.sources.formats.writing import placed

MAX_CHARACTERS = 20_000_000
_LAYERED_FORM = re.compile(rb"/OC\s*(\d+ \d+ R|<<)")  # PDFium does not tell, and such a key is never compressed
_pdfium = threading.Lock()  # the library is not safe across threads, even with different documents
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it warns of each XFA form, whose plain fields we can read


def read_pdf(url: str, body: bytes) -> Page:
    left_out: Counter[Omission] = Counter()
    with opened(body) as document:
        title, facts = metadata_of(document, body)
        pages = list(_pages(document, left_out, has_layered_forms=bool(_LAYERED_FORM.search(body))))
        left_out["attachment"] += document.count_attachments()
        left_out["other"] += document.get_formtype() == raw.FORMTYPE_XFA_FULL
    scanned = [number for number, page in enumerate(pages, 1) if page.is_scanned]
    seen = dict(recognise(scanned, partial(_picture, body))) if scanned and ocr_installed() else {}
    # A page's own text is exact, so it gives way only if the picture holds clearly more.
    recognised = {number for number, lines in seen.items() if _length(lines) > 1.2 * _length(pages[number - 1].lines)}
    laid_out = blocks_of_pages([seen[at] if at in recognised else page.lines for at, page in enumerate(pages, 1)])
    text = ""
    for number, (page, blocks) in enumerate(zip(pages, laid_out, strict=True), 1):
        text += placed(blocks + page.comments, f"page {number}", *["recognised"] * (number in recognised))
        if number not in recognised and (number in seen or not page.is_scanned):
            left_out["picture"] += page.pictures
    if not text and scanned and not seen:
        if ocr_installed():
            raise TimeoutError
        raise OdsError(ErrorKind.UNREADABLE, f"The PDF has no text, only images, which need OCR. {INSTALL_OCR}")
    unread = not_recognised(scanned[len(seen) :])
    return Page(**dict(facts), url=url, title=title, text=text.rstrip(), unread=unread, left_out=dict(left_out))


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


def _pages(
    document: pypdfium2.PdfDocument, left_out: Counter[Omission], *, has_layered_forms: bool
) -> Iterator[SeenPage]:
    room = MAX_CHARACTERS
    for number in range(1, len(document) + 1):
        if not time_left():  # nobody waits for this one any more, and others wait for the lock
            raise TimeoutError
        sign_of_life()
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            if (room := room - layer.count_chars()) < 0:
                raise OdsError(ErrorKind.TOO_LARGE, f"The PDF has over {MAX_CHARACTERS:,} characters. Split it.")
            yield seen_page(page, layer, left_out, has_layered_forms=has_layered_forms)


def _picture(body: bytes, number: int) -> Any:
    with (
        opened(body) as document,
        closing(document[number - 1]) as page,
        closing(page.render(scale=LONGEST_SIDE / max(page.get_size()))) as bitmap,
    ):
        return bitmap.to_pil().copy()


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)
