"""Which format a file is in. Its bytes decide where they can; text is told by its name, then by its media type."""

import re
from functools import cache
from io import BytesIO
from urllib.parse import unquote, urlsplit
from zipfile import BadZipFile, ZipFile

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import is_web_address

IMAGE_SUFFIXES = frozenset(".png .jpg .jpeg .tif .tiff .webp".split())
DOCUMENT_SUFFIXES = IMAGE_SUFFIXES.union(
    ".pdf .docx .docm .doc .odt .rtf .epub .pptx .xlsx .xlsm .xls .ods .msg".split()
)
TEXT_SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ""), "text"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".log", ".out", ".conf", ".jsonl"), "code"),
    ".rst": "rst",
    ".eml": "eml",
    ".mbox": "mbox",
    ".nxml": "code",
    ".ics": "calendar",
    ".ipynb": "notebook",
}
_MEDIA_TYPES = {
    "text/markdown": "markdown",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
    "text/x-rst": "rst",
    "message/rfc822": "eml",
    **dict.fromkeys(("text/calendar", "application/ics"), "calendar"),
    "application/mbox": "mbox",
    "application/x-ipynb+json": "notebook",
    **dict.fromkeys(("application/json", "application/yaml", "application/toml"), "code"),
}

MARKUP = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b", re.I | re.S)
_SPREADSHEET_XML = re.compile(r"\s*(<[?!][^>]*>\s*)*<(\w+:)?Workbook\b[^>]*schemas-microsoft-com:office:spreadsheet")
JATS = re.compile(r"\s*(<[?!][^>]*>\s*)*<article\b[^>]*>\s*(<[?!][^>]*>\s*)*<(front|processing-meta)\b")
_HTML_FRAGMENT = re.compile(r"\s*(?=<).*?<(html|meta|style|table|div|p)[\s>]", re.I | re.S)
JSON_START = re.compile(r'[\s\[]*\{\s*"')
# A PDF may begin with junk. Its comment of high bytes or its first object tells it from a text about PDFs.
_PDF = re.compile(rb"\A\s*%PDF-|\A.{1,1024}?%PDF-\d\.\d\s+(%[\x80-\xff]|\d+ \d+ obj.*%%EOF\s*\Z)", re.S)
_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|II\*\x00|MM\x00\*|RIFF....WEBP", re.S)
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of any Office file that has a password
_ZIP_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
_ZIP_TYPES = {b"opendocument.text": "odt", b"opendocument.spreadsheet": "ods", b"epub+zip": "epub"}
_OLD_OFFICE_STREAMS = {"WordDocument": "doc", "Workbook": "xls"}


def _last_segment(url: str) -> str:
    """Empty for a site or a folder, whose name says nothing of a format, as in docs.rs or node.js/."""
    return unquote(urlsplit(url).path if is_web_address(url) else url).rpartition("/")[2]


def suffix_of(url: str) -> str:
    """In lower case, and without the number or date of a rotated log, as in app.log.1."""
    found = re.search(r"(?<=.)\.[^.]+$", re.sub(r"[.-]\d[\d-]*$", "", _last_segment(url)))
    return found[0].lower() if found else ""


def binary_format(body: bytes) -> str | None:
    if _PDF.match(body) and not MARKUP.match(body[:2048].decode("latin-1")):
        return "pdf"
    if body.startswith(_ZIP):
        return _zip_format(body)
    if body.startswith(_OLD_OFFICE):
        return _old_office_format(body)
    if body.startswith(b"{\\rtf"):
        return "rtf"
    return "image" if _IMAGE.match(body) else None


def text_format(url: str, text: str, content_type: str) -> str:
    media_type, suffix = content_type.partition(";")[0].strip().lower(), suffix_of(url)
    suffix = ".rst" if _last_segment(url).endswith(".rst.txt") else suffix  # as Sphinx publishes its sources
    named = TEXT_SUFFIXES.get(suffix) or ("code" if code_language(url) else "text")
    if _SPREADSHEET_XML.match(text[:2048]):
        return "spreadsheet_xml"
    if JATS.match(text[:4096]):
        return "jats"
    if is_named_for_office(url, content_type):  # what many programs export under such a name
        if _HTML_FRAGMENT.match(text[:2048]):
            return "html"
        if text.startswith("MIME-Version:"):  # a web page in one file
            return "eml"
    if "html" in media_type or (MARKUP.match(text[:2048]) and (named != "code" or is_web_address(url))):
        return "html"
    if named == "text" and code_language(url) and not suffix:  # such as a Makefile
        return "code"
    if named == "text" and not suffix and JSON_START.match(text):
        return _MEDIA_TYPES.get(media_type, "code")
    return _MEDIA_TYPES.get(media_type, named) if named == "text" else named


def is_named_for_office(url: str, content_type: str) -> bool:
    return suffix_of(url) in (".xls", ".xlsx", ".doc") or "ms-excel" in content_type


def code_language(url: str) -> str:
    """The name of its language if it is source code or data, as Pygments knows them by their files' names."""
    languages = _code_languages()
    return languages.get(_last_segment(url)) or languages.get(f"*{suffix_of(url)}", "")


@cache
def _code_languages() -> dict[str, str]:
    from pygments.lexers import get_all_lexers

    languages: dict[str, str] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            # Where several claim an ending, the one that is named after it has it.
            if pattern not in languages or pattern.removeprefix("*.") in aliases:
                languages[pattern] = aliases[0]
    return languages


def _zip_format(body: bytes) -> str:
    try:
        with ZipFile(BytesIO(body)) as archive:
            names = archive.namelist()
            declared = archive.open("mimetype").read(100) if "mimetype" in names else b""
    except (BadZipFile, OSError, RuntimeError, ValueError, EOFError):
        raise OdsError(ErrorKind.UNREADABLE, "The file is damaged or incomplete. Get a new copy.") from None
    for mark, name in _ZIP_TYPES.items():
        if mark in declared:
            return name
    for folder, name in _ZIP_FOLDERS.items():
        if any(entry.startswith(folder) for entry in names):
            return name
    raise OdsError(ErrorKind.UNREADABLE, "It is a ZIP archive, not a document. Unpack it, or save it as PDF.")


def _old_office_format(body: bytes) -> str:
    if "__substg1.0_".encode("utf-16-le") in body:  # first, as any document may be attached to a message
        from ods_agent.sources.formats.outlook import is_message

        if is_message(body):
            return "msg"
    if "EncryptedPackage".encode("utf-16-le") in body:
        raise OdsError(ErrorKind.UNREADABLE, "The document is encrypted. Save a copy without its password.")
    # A document lists its own stream before those of the documents embedded in it.
    found = {body.find(f"{stream}\0".encode("utf-16-le")): name for stream, name in _OLD_OFFICE_STREAMS.items()}
    found.pop(-1, None)
    if not found:
        message = "It is damaged, or in an Office format that ods does not read. Get a new copy, or save it as PDF."
        raise OdsError(ErrorKind.UNREADABLE, message)
    return found[min(found)]
