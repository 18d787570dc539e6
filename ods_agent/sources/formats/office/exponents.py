"""anydoc forgets what is raised, so that 10³ would read as 103. A caret is written into the file first."""

import re
from io import BytesIO
from zipfile import ZipFile

_NUMBER = rb"(?=(?:-|\xe2\x88\x92)?\d)"
_RTF = re.compile(rb"\\super(?:\\[a-z]+-?\d*+\s*){0,20}+\s*" + _NUMBER)
_WORD_OR_HTML = rb'"superscript"\s*/>(?:<[^<>]*>|\s){0,20}?<w:t\b[^<>]*>|<sup\b[^<>]*>'
_RAISED = re.compile(rb"(?:" + _WORD_OR_HTML + rb")" + _NUMBER)
_ODT_STYLE = re.compile(rb'style:name="([^"<>]*)"[^<>]{0,200}>\s*<[^<>]{0,999}text-position="(?:super|[1-9])')
_ODT_SPAN = re.compile(rb'<text:span text:style-name="([^"<>]*)">' + _NUMBER)
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".emf", ".wmf")


def with_carets(body: bytes) -> bytes:
    """An archive is also rid of its pictures, which the parsers would hold in memory for nothing."""
    if not body.startswith(b"PK"):
        return _RTF.sub(rb"\g<0>^", body)
    copy = BytesIO()
    with ZipFile(BytesIO(body)) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            target.writestr(name, b"" if name.lower().endswith(_PICTURES) else _in_markup(source.read(name)))
    return copy.getvalue()


def _in_markup(part: bytes) -> bytes:
    if raised := set(_ODT_STYLE.findall(part)):
        return _ODT_SPAN.sub(lambda span: span[0] + b"^" if span[1] in raised else span[0], part)
    return _RAISED.sub(rb"\g<0>^", part)
