"""Text in pictures, with the `ocr` extra. This module imports none of it."""

from functools import cache
from importlib.util import find_spec

from ods_agent.core.errors import how_to_install

INSTALL_OCR = f"Install the ocr extra. {how_to_install('ocr')}"
MAX_PAGES = 50  # of one file
LONGEST_SIDE = 2000  # in pixels, to which a page is scaled


@cache
def ocr_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def not_recognised(pages: list[int]) -> list[str]:
    """What `Page.unread` says of these scanned pages."""
    if not pages:
        return []
    known = set(pages)
    firsts = [page for page in pages if page - 1 not in known]
    lasts = [page for page in pages if page + 1 not in known]
    runs = [str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)]
    named = ", ".join(runs[:20]) + (" and more" if runs[20:] else "")
    subject = f"Pages {named} are scanned" if len(pages) > 1 else f"Page {named} is scanned"
    if ocr_installed():
        return [f"{subject}, and OCR stops at {MAX_PAGES} pages a file or at the time limit. Split the file."]
    return [f"{subject}, which needs OCR. {INSTALL_OCR}"]
