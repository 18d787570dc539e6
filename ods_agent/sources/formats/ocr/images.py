"""PNG, JPEG, WebP and TIFF, which may have several pages."""

import warnings
from io import BytesIO
from typing import Any

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.sources.formats.layout.paragraphs import blocks_of_pages
from ods_agent.sources.formats.ocr import INSTALL_OCR, LONGEST_SIDE, not_recognised, ocr_installed
from ods_agent.sources.formats.ocr.engine import recognise
from ods_agent.sources.formats.writing import placed

MAX_PIXELS = 64_000_000


def read_image(url: str, body: bytes) -> Page:
    if not ocr_installed():
        raise OdsError(ErrorKind.UNREADABLE, f"It is an image, whose text needs OCR. {INSTALL_OCR}")
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):  # of a size that is refused below
            image = Image.open(BytesIO(body))
    except Image.DecompressionBombError:
        raise _too_large() from None
    frames = getattr(image, "n_frames", 1)
    numbers = list(range(1, 1 + (frames if image.format == "TIFF" else 1)))  # of an animation, only the first
    pages = dict(recognise(numbers, lambda number: _picture(image, number)))
    if not pages:
        raise TimeoutError
    written = [
        placed(blocks, f"page {number}", "recognised") if len(numbers) > 1 else placed(blocks, "recognised")
        for number, blocks in enumerate(blocks_of_pages(list(pages.values())), 1)
    ]
    text, unread = "".join(written).rstrip(), not_recognised(numbers[len(pages) :])
    return Page(url=url, title="", text=text, unread=unread, left_out={"picture": frames - len(numbers)})


def _picture(image: Any, number: int) -> Any:
    from PIL import ImageOps

    image.seek(number - 1)
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    picture = ImageOps.exif_transpose(image).convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture


def _too_large() -> OdsError:
    return OdsError(ErrorKind.TOO_LARGE, f"The image has over {MAX_PIXELS:,} pixels. Scale it down.")
