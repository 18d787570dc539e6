"""Bytes in, a page's outline out. One module a format, imported when it is first needed."""

import re

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import is_web_address, printable, shorten
from ods_agent.sources.formats.decoding import decode, is_binary

_MARKUP = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b", re.I | re.S)
# A PDF may begin with junk. Its comment of high bytes or its first object tells it from a text about PDFs.
_PDF = re.compile(rb"\A\s*%PDF-|\A.{1,1024}?%PDF-\d\.\d\s+(%[\x80-\xff]|\d+ \d+ obj.*%%EOF\s*\Z)", re.S)
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a DOCX that has a password


def read_page(url: str, body: bytes, content_type: str, *, quickly: bool = False) -> Page:
    """What the bytes are counts for more than what they are called. `quickly` is for a folder of many files."""
    page = _read(url, body, content_type, quickly)
    if not page.text.strip():
        raise OdsError(ErrorKind.UNREADABLE, "It has no text.")
    name = url if is_web_address(url) else url.rpartition("/")[2]
    return page.model_copy(
        update={"title": shorten(page.title, 160) or shorten(name, 160), "text": printable(page.text)}
    )


def _read(url: str, body: bytes, content_type: str, quickly: bool) -> Page:
    if _PDF.match(body) and not _MARKUP.match(body[:2048].decode("latin-1")):
        from ods_agent.sources.formats.pdf import read_pdf

        return read_pdf(url, body)
    if body.startswith(_ZIP):
        from ods_agent.sources.formats.docx import read_docx

        return read_docx(url, body)
    if body.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in body:
            raise OdsError(ErrorKind.UNREADABLE, "The document is encrypted. Save a copy without its password.")
        raise OdsError(ErrorKind.UNREADABLE, "It is in an old Office format. Save it as DOCX or PDF.")
    if body.startswith(b"{\\rtf"):
        raise OdsError(ErrorKind.UNREADABLE, "It is in RTF, which ods does not read. Save it as DOCX, PDF or text.")
    kind = content_type.partition(";")[0].strip().lower()
    text = decode(body, content_type)
    if is_binary(text):
        raise OdsError(ErrorKind.UNREADABLE, "It is not text, HTML, PDF or DOCX, which are what ods reads.")
    if "html" in kind or _MARKUP.match(text[:2048]):
        from ods_agent.sources.formats.html.reader import read_html

        return read_html(url, text, quickly=quickly)
    from ods_agent.sources.formats.plain import read_markdown, read_text

    return (read_markdown if "markdown" in kind or url.lower().endswith(".md") else read_text)(url, text)
