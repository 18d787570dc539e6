"""Bytes in, a page's outline out. One module a format, imported when it is first needed."""

import re
from collections.abc import Callable

from w3lib.encoding import html_to_unicode

from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Page
from ods_agent.text import is_web_address, printable, shorten

_MARKUP = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b", re.I | re.S)


def read_page(url: str, body: bytes, content_type: str) -> Page:
    """What the bytes are counts for more than what they are called."""
    kind = content_type.partition(";")[0].strip().lower()
    text = html_to_unicode(content_type, body)[1].replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text[:4096]:
        raise OdsError(ErrorKind.UNREADABLE, f"It is not a kind of document that ods reads ({kind or 'binary'}).")
    read: Callable[[str, str], Page]
    if "html" in kind or _MARKUP.match(text[:2048]):
        from ods_agent.sources.readers.html import read_html as read
    else:
        from ods_agent.sources.readers.plain import read_markdown, read_text

        read = read_markdown if "markdown" in kind or url.lower().endswith(".md") else read_text
    page = read(url, text)
    if not page.text.strip():
        raise OdsError(ErrorKind.UNREADABLE, "It has no text.")
    name = url if is_web_address(url) else url.rpartition("/")[2]
    return page.model_copy(update={"title": shorten(page.title or name, 160), "text": printable(page.text)})
