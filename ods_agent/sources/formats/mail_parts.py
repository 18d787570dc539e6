"""A mail's MIME structure: its headers as text, and which of its parts to read."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from email.policy import EmailPolicy
from functools import lru_cache
from html import unescape
from typing import Any

from ods_agent.sources.formats.decoding import decode

_HEAD = re.compile(rb"(?:[^\r\n].*\n)*+")
_NARROW_LABEL = re.compile(r"(?i)(?<==\?)(gb2312|gbk)(?=\?)")  # senders mean the whole of GB18030
_NOT_WORDS = re.compile(r"(?is)<(style|script|head)\b.*?(?:</\1|\Z)|<[^<>]*>")
_LOST_IN_PLAIN_TEXT = re.compile(r"(?i)<(?:sup|del|s|strike|th)[\s>]|line-through|(?:face=|family:)\W{0,3}symbol")
_WORD = re.compile(r"\w+")

# Addresses are only shown. Parsing them is slow, and fails on many that people really send.
_headers = HeaderRegistry()
for _name in ("from", "to", "cc", "bcc"):
    _headers.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]


@lru_cache(maxsize=64)  # the library parses a part's Content-Type anew each time that it looks at it
def _header(name: str, value: str) -> Any:
    text = value if value.isascii() else decode(value.encode("utf-8", "surrogateescape"))
    return _headers(name, _NARROW_LABEL.sub("gb18030", re.sub(r"[\r\n]", "", text)))


class _Policy(EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        return value if hasattr(value, "name") else _header(name, value)


POLICY: Any = _Policy(header_factory=_headers)


def parse(body: bytes) -> EmailMessage:
    head = _HEAD.findall(body[:65_536])[0] if not body.isascii() else b""
    if not head.isascii():  # together, since one short name says little about its encoding
        body = decode(head).encode() + body[len(head) :]
    message: EmailMessage = message_from_bytes(body, policy=POLICY)
    return message


def leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Its texts and attachments. Of the forms of one text, only the plainest that says it all."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        if not part.get_content_subtype().endswith("-signature"):
            yield part
        return
    forms = [list(leaves(inner)) for inner in part.iter_parts() if isinstance(inner, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        chosen = _fullest(forms)
        forms = [form if form is chosen else [leaf for leaf in form if not is_body(leaf)] for form in forms]
    for form in forms:
        yield from form


def is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.get_filename() and not part.is_attachment()


def content_of(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    if isinstance(content, bytes):
        return content
    return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, EmailMessage))


def text_of(part: EmailMessage) -> str:
    text = decode(content_of(part), str(part.get("Content-Type", "")))
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # A space at the end of a line joins the next to it, if that is quoted as deeply.
    deletes_space = str(part.get_param("delsp")).lower() == "yes"
    pieces, above = list[str](), None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth == above and words:
            pieces[-1] = pieces[-1][:-1] if deletes_space else pieces[-1]
            pieces.append(words)
        else:
            pieces += ["\n", line if depth else words]
        above = depth if words.endswith(" ") and words != "-- " else None
    return "".join(pieces[1:])


def _fullest(forms: list[list[EmailMessage]]) -> list[EmailMessage]:
    chosen, known = list[EmailMessage](), set[str]()
    for form in forms:
        text, says_more = "", False
        for leaf in filter(is_body, form):
            written = text_of(leaf)
            if leaf.get_content_subtype() == "html":
                says_more |= bool(_LOST_IN_PLAIN_TEXT.search(written))
                written = unescape(_NOT_WORDS.sub(" ", written))
            text += f" {written}"
        words = set(_WORD.findall(text))
        new = words - known
        if words and (says_more or len(new) > len(words) / 5 or any(map(str.isdigit, new))):
            chosen, known = form, words
    return chosen
