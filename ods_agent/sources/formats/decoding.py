"""Bytes to text."""

import re

from w3lib.encoding import html_to_unicode

_SAMPLE = 65_536
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def decode(body: bytes, content_type: str) -> str:
    return html_to_unicode(content_type, body)[1].replace("\r\n", "\n").replace("\r", "\n")


def is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > len(sample) / 50 or sample.count("\ufffd") > len(sample) / 3
