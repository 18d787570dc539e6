"""anydoc forgets what is raised, so that 10³ would read as 103. A caret is written into the file first."""

import re

_NUMBER = rb"(?=(?:-|\xe2\x88\x92)?\d[\d.,]{0,9}\s*[<}\\])"  # and nothing else
_RTF = re.compile(rb"\\(?:super|up[1-9]\d*+)(?:\\[a-z]+-?\d*+\s*){0,20}+\s*" + _NUMBER)
_WORD_OR_HTML = rb'(?:"superscript"|<w:position w:val="[1-9]\d*")\s*/>(?:<[^<>]*>|\s){0,20}?<w:t\b[^<>]*>|<sup\b[^<>]*>'
_RAISED = re.compile(rb"(?:" + _WORD_OR_HTML + rb")" + _NUMBER)
_ODT_STYLE = re.compile(rb'style:name="([^"<>]*)"[^<>]{0,200}>\s*<[^<>]{0,999}text-position="(?:super|[1-9])')
_ODT_SPAN = re.compile(rb'<text:span text:style-name="([^"<>]*)">' + _NUMBER)


def carets_in_rtf(body: bytes) -> bytes:
    return _RTF.sub(rb"\g<0>^", body)


def carets_in_markup(part: bytes) -> bytes:
    if raised := set(_ODT_STYLE.findall(part)):
        return _ODT_SPAN.sub(lambda span: span[0] + b"^" if span[1] in raised else span[0], part)
    return _RAISED.sub(rb"\g<0>^", part)
