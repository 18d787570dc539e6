"""Bytes to text."""

import re

from w3lib.encoding import html_to_unicode, http_content_type_encoding

_SAMPLE = 65_536
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# An old encoding such as Windows-1251 would accept any bytes, and so claim UTF-8 that has one bad byte.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp1252".split()
# Long runs of ASCII say nothing about an encoding, and would outvote a little Chinese. Pairs keep UTF-16 in step.
_ASCII_RUN = re.compile(rb"(?<=[\t-~]{2})(?:[\t-~]{2}){2,}+")
_EVIDENCE = 96  # bytes; a bad one further on costs only itself


def decode(body: bytes, content_type: str = "") -> str:
    """HTML, and what comes with a charset, is decoded as a browser would. For other text, chardet chooses."""
    if "html" in content_type.lower() or http_content_type_encoding(content_type):
        text = html_to_unicode(content_type, body)[1]
    else:
        import chardet

        shown = _ASCII_RUN.sub(b"", body, count=_EVIDENCE)[: 2 * _EVIDENCE]
        found = chardet.detect(shown, max_bytes=_EVIDENCE, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
        text = body.decode(found["encoding"] or "utf-8", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > max(3, len(sample) / 50) or sample.count("\ufffd") > len(sample) / 3
