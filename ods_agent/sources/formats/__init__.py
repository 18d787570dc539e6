"""Bytes in, a page's outline out. One module a format, imported when it is first needed."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import file_name, is_web_address, printable, shorten
from ods_agent.sources.formats import detection
from ods_agent.sources.formats.archives import check_unpacked_size
from ods_agent.sources.formats.decoding import decode, is_binary
from ods_agent.sources.formats.ocr import ocr_installed
from ods_agent.sources.formats.plugins import plugin_version, plugins, read_with
from ods_agent.sources.formats.works import LONGEST_TITLE, opens_with_retraction

_WORKBOOKS = ("xlsx", "xls", "ods")
# Each reader takes the address and the content, and gives a `Page`. These take bytes:
_BINARY_READERS = {
    **dict.fromkeys(_WORKBOOKS, "sheets.reader.read_workbook"),
    **dict.fromkeys(("eml", "mbox"), "mail.read_mail"),
    "msg": "mail.read_outlook",
    "pdf": "pdf.reader.read_pdf",
    "docx": "office.word.reader.read_docx",
    "doc": "office.doc.reader.read_doc",
    "odt": "office.odt.reader.read_odt",
    "rtf": "office.rtf.read_rtf",
    "epub": "office.epub.read_epub",
    "pptx": "office.slides.read_pptx",
    "image": "ocr.images.read_image",
}
# And these take text:
_TEXT_READERS = {
    "text": "plain.read_text",
    "markdown": "markdown.read_markdown",
    "rst": "rst.read_rst",
    "csv": "sheets.reader.read_csv",
    "spreadsheet_xml": "sheets.reader.read_spreadsheet_xml",
    "calendar": "calendars.read_calendar",
    "code": "code.read_code",
    "notebook": "notebook.read_notebook",
    "jats": "jats.read_jats",
}
# Control characters are dropped, which must not make one number of two.
_BETWEEN_WORDS = re.compile(r"[\x00-\x07\x0b\x0c\x1c-\x1f\x85](?<=\w.)(?=\w)")


def read_page(
    url: str,
    body: bytes,
    content_type: str = "",
    *,
    quickly: bool = False,
    in_full: bool = False,
    on_tree: Callable[[Any], None] | None = None,
) -> Page:
    """`quickly` is for a folder of many files. `in_full` gives a workbook's values in place of their look.

    If it is HTML, `on_tree` is shown its tree before the reader changes that.
    """
    try:
        page = _read(url, body, content_type, quickly, in_full, on_tree)
    except (OdsError, TimeoutError):
        raise
    except Exception as error:  # every parser fails in ways of its own, and one file must not stop the rest
        message = f"The file is damaged, or too odd to read ({type(error).__name__}). Get a new copy."
        raise OdsError(ErrorKind.UNREADABLE, message) from error
    if not page.text.strip():
        raise OdsError(ErrorKind.UNREADABLE, "It has no text.")
    name = url.rpartition("/")[2]
    if is_web_address(url):  # a document's name says what it is, but a page's, such as index.html, does not
        suffix = detection.suffix_of(url)
        is_document = suffix in detection.DOCUMENT_SUFFIXES or detection.TEXT_SUFFIXES.get(suffix) in ("csv", "mbox")
        name = printable(file_name(url)) if is_document else url
    is_paper = bool(page.doi or page.authors)
    page.retracted = page.retracted or opens_with_retraction(page, is_paper=is_paper)
    page.title = shorten(page.title, LONGEST_TITLE if is_paper else 160) or shorten(name, 160)
    if not page.text.replace("\n", "").isprintable():  # which is far quicker to see than to mend
        page.text = printable(page.text)
    if lost := page.text.count("\ufffd"):
        page.left_out["character"] = max(lost, page.left_out.get("character", 0))
    page.left_out = {kind: count for kind, count in page.left_out.items() if count}
    return page


def reader_version(name: str) -> str:
    """It changes when installing something could give this file another text."""
    suffix = detection.suffix_of(name)
    may_hold_scans = suffix in detection.DOCUMENT_SUFFIXES or suffix in (".eml", ".mbox")
    return plugin_version(suffix) + (" ocr" if may_hold_scans and ocr_installed() else "")


def may_crash(name: str) -> bool:
    """Whether its reader is a large native library, or another package's, which an odd file could crash or hang."""
    suffix = detection.suffix_of(name)
    is_scan = suffix in detection.IMAGE_SUFFIXES and ocr_installed()
    return suffix == ".pdf" or is_scan or suffix in plugins()


def has_reader(name: str) -> bool:
    """Whether a file in a folder is worth opening, going by its name."""
    suffix = detection.suffix_of(name)
    known = suffix in detection.TEXT_SUFFIXES or suffix in detection.DOCUMENT_SUFFIXES or suffix in plugins()
    return known or bool(detection.code_language(name))


def _read(url: str, body: bytes, content_type: str, quickly: bool, in_full: bool, on_tree: object) -> Page:
    if plugin := plugins().get(detection.suffix_of(url)):
        return Page(url=url, title="", text=read_with(plugin, body))
    if kind := detection.binary_format(body):
        if body.startswith(b"PK") and kind != "pptx":  # its reader unpacks only markup, within a lower limit
            check_unpacked_size(body)
        return _reader(_BINARY_READERS[kind])(url, body, **({"in_full": in_full} if kind in _WORKBOOKS else {}))
    as_html = f"text/html;{content_type.partition(';')[2]}"  # a page may name its own encoding
    is_html = "html" in content_type or detection.TEXT_SUFFIXES.get(detection.suffix_of(url)) == "html"
    text = decode(body, as_html if is_html else content_type)
    if is_binary(text):
        raise OdsError(ErrorKind.UNREADABLE, "It is not text, nor a document that ods reads. Save it as PDF or text.")
    kind = detection.text_format(url, text, content_type)
    if kind == "text" and detection.suffix_of(url) in ("", ".xls"):  # piped or misnamed text has only its shape
        from ods_agent.sources.formats.sheets.separated import is_table

        kind = "csv" if is_table(text) else kind
    if kind == "html":
        text = text if is_html else decode(body, as_html)
        is_export = detection.is_named_for_office(url, content_type)  # all of which is content
        is_sheet = is_export and detection.suffix_of(url) != ".doc"
        read_html = _reader("html.reader.read_html")
        return read_html(url, text, quickly=quickly or is_export, is_sheet=is_sheet, on_tree=on_tree)
    if kind in _BINARY_READERS:  # text that says its own encoding, as mail does
        return _reader(_BINARY_READERS[kind])(url, body)
    text = _BETWEEN_WORDS.sub(" ", text).replace("\0", "")
    if kind == "spreadsheet_xml":
        return _reader(_TEXT_READERS[kind])(url, text, in_full=in_full)
    return _reader(_TEXT_READERS.get(kind, _TEXT_READERS["text"]))(url, text)


def _reader(name: str) -> Callable[..., Page]:
    module, _, function = name.rpartition(".")
    reader: Callable[..., Page] = getattr(import_module(f"{__name__}.{module}"), function)
    return reader
