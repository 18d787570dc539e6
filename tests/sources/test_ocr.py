"""Scans and images, with the `ocr` extra and without it."""

from io import BytesIO
from pathlib import Path

import pypdfium2
import pytest
from documents import pdf

from ods_agent import OdsError
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.ocr import engine, images, ocr_installed

SCAN = Path(__file__).parents[1] / "fixtures/formats/scan.png"
needs_ocr = pytest.mark.skipif(not ocr_installed(), reason="needs the ocr extra")


@pytest.mark.skipif(ocr_installed(), reason="needs the ocr extra to be absent")
def test_an_image_names_the_extra():
    with pytest.raises(OdsError, match=r"pip install '\.\[ocr\]'") as raised:
        read_page("scan.png", SCAN.read_bytes())
    assert raised.value.kind == "unreadable"


@needs_ocr
def test_an_image_is_read_in_english_and_chinese():
    text = read_page("scan.png", SCAN.read_bytes()).text
    assert text.startswith("<!-- recognised -->\nThe lifeboat station at Port Ennis will move to the north quay")
    assert "青岚大桥全长1860米" in text


@needs_ocr
def test_the_scanned_pages_of_a_pdf_are_read_up_to_the_cap(monkeypatch):
    from PIL import Image

    monkeypatch.setattr(engine, "MAX_PAGES", 1)
    scan, mixed = BytesIO(), BytesIO()
    Image.open(SCAN).convert("RGB").save(scan, "PDF")
    with pypdfium2.PdfDocument(pdf("Typed.")) as document, pypdfium2.PdfDocument(scan.getvalue()) as scanned:
        document.import_pages(scanned, [0, 0])
        document.save(mixed)
    page = read_page("a.pdf", mixed.getvalue())
    assert page.text.startswith("<!-- page 1 -->\nTyped.\n\n<!-- page 2, recognised -->\nThe lifeboat station")
    assert page.unread[0].startswith("Page 3 is scanned, and OCR stops at")


@needs_ocr
def test_an_image_may_have_only_so_many_pixels(monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(OdsError, match="over 1,000 pixels"):
        read_page("scan.png", SCAN.read_bytes())
