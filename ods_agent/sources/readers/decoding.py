"""Bytes to text, whether their encoding is labelled rightly, wrongly or not at all."""

import re
from collections.abc import Iterator

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

_SAMPLE = 65_536
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_GUESSES = ["gb18030", "big5hkscs", "cp932", "euc_jp", "cp949", "cp1251", "cp1252"]
_HIGH_PAIR = re.compile(rb"[\x80-\xff]{2}")
_HIGH = re.compile(rb"[\x80-\xff]")


def decode(body: bytes, content_type: str) -> str:
    encoding, mark = read_bom(body)
    text = body[len(mark or b"") :].decode(encoding or _encoding(body, content_type), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > len(sample) / 50 or sample.count("\ufffd") > len(sample) / 3


def _encoding(body: bytes, content_type: str) -> str:
    return next((encoding for encoding in _candidates(body, content_type) if _fits(body, encoding)), "cp1252")


def _candidates(body: bytes, content_type: str) -> Iterator[str]:
    if not body.isascii():
        yield "utf-8"  # nothing else passes for it by chance, and pages keep old labels after conversion
    labels = [http_content_type_encoding(content_type), html_body_declared_encoding(body)]
    # Servers say Latin-1 by default, and any bytes fit it.
    yield from sorted(filter(None, labels), key=lambda label: label == "cp1252")
    yield "utf-8"
    first = _HIGH.search(body)
    sample = body[first.start() if first else 0 :][:_SAMPLE]
    if len(_HIGH_PAIR.findall(sample)) * 4 > len(_HIGH.findall(sample)):  # Western accents come one at a time
        yield from _guesses(sample.rpartition(b"\n")[0] if len(sample) == _SAMPLE and b"\n" in sample else sample)


def _guesses(sample: bytes) -> Iterator[str]:
    # A short note gives statistics too little to go on, but only Chinese stays within GB2312's common characters.
    pairs = re.findall(rb"[\x81-\xfe].", sample, re.S)
    if sum(pair[1] > 0xA0 and (pair[0] in (0xA1, 0xA3) or 0xB0 <= pair[0] <= 0xD7) for pair in pairs) > 0.9 * len(
        pairs
    ):
        yield "gb18030"
    from charset_normalizer import from_bytes

    yield from (match.encoding for match in from_bytes(sample, cp_isolation=_GUESSES))


def _fits(body: bytes, encoding: str) -> bool:
    """A few broken characters are allowed: sites cut teasers in the middle of one."""
    try:
        text = body.decode(encoding, "replace")
    except (LookupError, ValueError):  # a label that names some other kind of codec
        return False
    broken = text.count("\ufffd") - body.count("\ufffd".encode())
    return broken <= (len(text) - len(text.encode("ascii", "ignore"))) / 10
