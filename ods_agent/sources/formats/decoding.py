"""Bytes to text."""

import re

from w3lib.encoding import html_to_unicode, http_content_type_encoding

_SAMPLE = 65_536
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_COMMON = "utf-8 utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp949 cp1252".split()
# These often win over Windows-1252 for a text whose only sign is £ or µ, but then with little confidence.
_RARER, _CONFIDENT = "cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp874 koi8-r".split(), 0.1
# Long runs of ASCII say nothing about an encoding, and would outvote a little Chinese. Pairs keep UTF-16 in step.
_ASCII_RUN = re.compile(rb"(?<=[\t-~]{8})(?:[\t-~]{2}){8,}+")


def decode(body: bytes, content_type: str = "") -> str:
    """HTML, and what comes with a charset, is decoded as a browser would."""
    if "html" in content_type.lower() or http_content_type_encoding(content_type):
        text = html_to_unicode(content_type, body)[1]
    else:
        text = body.decode(encoding_of(body), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(body: bytes) -> str:
    """Every detector rules UTF-8 out for one bad byte, so one is asked only if much of the text is not UTF-8."""
    text = body.decode("utf-8", "replace")
    bad = text.count("\ufffd") + text.count("\0")
    if not bad or 2 * bad <= len(text) - len(text.encode("ascii", "ignore")) - bad + 1:
        return "utf-8-sig"
    import chardet

    guess = chardet.detect(body, include_encodings=_COMMON + _RARER, compat_names=False)
    if guess["encoding"] not in _RARER or guess["confidence"] <= _CONFIDENT:
        guess = chardet.detect(_ASCII_RUN.sub(b"", body), include_encodings=_COMMON)
    return guess["encoding"] or "utf-8-sig"


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > max(3, len(sample) / 50) or sample.count("\ufffd") > len(sample) / 3
