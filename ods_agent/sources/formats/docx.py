"""DOCX: mammoth turns it into HTML, whose blocks are then numbered as paragraphs."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import lxml.html
import mammoth

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.sources.formats.html.blocks import blocks_of, to_outline

MAX_UNPACKED_BYTES = 30_000_000
_STYLES = "p[style-name='Title'] => h1:fresh"


def read_docx(url: str, body: bytes) -> Page:
    try:
        converted = mammoth.convert_to_html(
            _text_parts(body), style_map=_STYLES, convert_image=lambda image: [], include_embedded_style_map=False
        )
    except OdsError:
        raise
    except Exception:  # zipfile, zlib, expat and mammoth each fail in several ways of their own
        raise OdsError(ErrorKind.UNREADABLE, "The DOCX is damaged or incomplete. Get a new copy.") from None
    tree = lxml.html.document_fromstring(f"<html><body>{converted.value}</body></html>")
    for way_back in tree.xpath("//a[contains(@href, 'note-ref-')]"):
        way_back.drop_tree()
    # Few authors mark a header row as one. A table of two columns is as often a list of names and values.
    for row in tree.xpath("//table/tr[1][count(td) > 2 or not(td[not(.//strong)])]"):
        for cell in row:
            cell.tag = "th"
    blocks = blocks_of(tree)
    title = next((block.text for block in blocks[:3] if block.kind == "heading"), "")
    return Page(url=url, title=title, text=to_outline(blocks, "paragraph"))


def _text_parts(body: bytes) -> BytesIO:
    """The archive's XML alone, unpacked within a limit, whatever sizes it declares."""
    unpacked, room = BytesIO(), MAX_UNPACKED_BYTES
    with ZipFile(BytesIO(body)) as packed, ZipFile(unpacked, "w") as copy:
        if not any(name.startswith("word/") for name in packed.namelist()):
            raise OdsError(ErrorKind.UNREADABLE, "It is a ZIP archive but no DOCX. Unpack it, or save it as PDF.")
        for name, entry in {entry.filename: entry for entry in packed.infolist()}.items():
            if name.endswith((".xml", ".rels")) and entry.compress_type in (ZIP_STORED, ZIP_DEFLATED):
                with packed.open(entry) as part:
                    data = part.read(room + 1)
                if (room := room - len(data)) < 0:
                    message = f"The DOCX unpacks to over {MAX_UNPACKED_BYTES:,} bytes of text and markup. Split it."
                    raise OdsError(ErrorKind.TOO_LARGE, message)
                copy.writestr(name, data)
    return unpacked
