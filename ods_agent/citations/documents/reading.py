"""Telling what kind of file a report is, and reading it."""

import re

from ods_agent.citations.documents.markdown import SOURCE_ANCHOR, markdown_of
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.sources.formats.archives import check_unpacked_size
from ods_agent.sources.formats.decoding import decode
from ods_agent.sources.formats.detection import binary_format, suffix_of
from ods_agent.sources.formats.markup import BEFORE_ADDRESS

LARGEST_DOCUMENT = 50_000_000
_WHOLE_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)\b", re.IGNORECASE)


def document_as_markdown(name: str, body: bytes) -> str | None:
    """None for a file that is no such document, and so may be Markdown already."""
    try:
        found = _outline(name, body)
        return found and markdown_of(found[0], by_ods=found[1])
    except OdsError as error:
        raise OdsError(ErrorKind.INVALID_INPUT, f"Cannot check {name}. {error}") from None
    except Exception as error:  # every parser fails in ways of its own
        message = f"{name} is damaged, or too odd to read ({type(error).__name__}). Save it again, or as Markdown."
        raise OdsError(ErrorKind.INVALID_INPUT, message) from error


def _outline(name: str, body: bytes) -> tuple[str, bool] | None:
    """Also whether ods wrote it."""
    kind = binary_format(body)
    if kind == "pdf":
        from ods_agent.citations.documents.pdf import report_in_pdf

        return report_in_pdf(body)
    if kind == "docx":
        from ods_agent.sources.formats.office.word.reader import outline_with_markup

        check_unpacked_size(body)
        outline = outline_with_markup(body)
        return outline, f"{BEFORE_ADDRESS}#{SOURCE_ANCHOR}" in outline
    if kind:
        raise OdsError(ErrorKind.INVALID_INPUT, "Save the report as Markdown, DOCX, PDF or HTML.")
    if suffix_of(name) in (".html", ".htm", ".xhtml") or _WHOLE_PAGE.match(body):
        from ods_agent.citations.documents.web_page import report_in_page

        return report_in_page(decode(body, "text/html"))
    return None
