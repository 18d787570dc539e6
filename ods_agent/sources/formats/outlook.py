"""Outlook's .msg, as the mail that it stands for. Its properties are numbered as in Microsoft's [MS-OXPROPS]."""

import re
import struct
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.policy import Policy
from email.utils import format_datetime
from io import BytesIO
from typing import Any

from olefile import OleFileIO

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import one_line
from ods_agent.sources.formats.decoding import decode

_PROPERTIES = "__properties_version1.0"
_CLASS, _SUBJECT, _HEADERS, _PLAIN, _RTF, _HTML = 0x001A, 0x0037, 0x007D, 0x1000, 0x1009, 0x1013
_SENT, _RECEIVED, _START, _END = 0x0039, 0x0E06, 0x0060, 0x0061
_CODE_PAGE, _HTML_CODE_PAGE = 0x3FFD, 0x3FDE
_SENDER_NAME, _SENDER_ADDRESS = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
_NAME, _ADDRESS, _RECIPIENT_KIND = 0x3001, (0x39FE, 0x3003), 0x0C15
_DATA, _FILE_NAME, _MEDIA_TYPE, _IS_HIDDEN = 0x3701, (0x3707, 0x3704, _NAME), 0x370E, 0x7FFE
_ATTACHED_MESSAGE = f"__substg1.0_{_DATA:04X}000D"
_CHARSETS = {65001: "utf-8", 936: "gbk", 54936: "gb18030", 950: "big5", 932: "shift_jis", 28591: "latin1"}
_DEEPEST = 5


def is_message(body: bytes) -> bool:
    return bool(OleFileIO(BytesIO(body)).exists(_PROPERTIES))


def as_mail(body: bytes, policy: "Policy[EmailMessage]") -> EmailMessage:
    file: Any = OleFileIO(BytesIO(body))  # its stubs lack the directory
    if sum(entry.size for entry in file.direntries[1:] if entry) > len(body):  # its streams overlap, or were cut off
        raise OdsError(ErrorKind.UNREADABLE, "The file is damaged or incomplete. Get a new copy.")
    return _message(_Item(file, file.root, [], 32), policy)


class _Item:
    """A message, a recipient or an attachment. Its short properties follow a header of `skip` bytes."""

    def __init__(self, file: Any, entry: Any, path: list[str], skip: int, code_page: int = 0) -> None:
        self._file, self.path = file, path
        self._entries = {kid.name.upper(): kid for kid in entry.kids}
        table = self._stream(_PROPERTIES)[skip:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = dict(rows)
        self.code_page = self.number(_CODE_PAGE) or code_page

    def number(self, key: int) -> int:
        return self.numbers.get(key, 0) & 0xFFFFFFFF

    def time(self, key: int) -> datetime | None:
        ticks = self.numbers.get(key)
        return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7) if ticks else None

    def data(self, key: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{key:04X}{kind}")

    def text(self, *keys: int) -> str:
        """The first of them that it has."""
        for key in keys:
            if wide := self.data(key, "001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(key, "001E"):
                return decode(narrow.rstrip(b"\0"), _content_type("plain", self.code_page))
        return ""

    def person(self, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
        address = next((found for key in addresses if "@" in (found := self.text(key))), "")  # and not Exchange's own
        return one_line(f"{self.text(*names)} <{address}>" if address else self.text(*names))

    def within(self, prefix: str, skip: int = 8) -> list["_Item"]:
        found = [entry for name, entry in sorted(self._entries.items()) if name.startswith(prefix.upper())]
        return [_Item(self._file, entry, [*self.path, entry.name], skip, self.code_page) for entry in found]

    def has(self, name: str) -> bool:
        return name.upper() in self._entries

    def _stream(self, name: str) -> bytes:
        return bytes(self._file.openstream([*self.path, name]).read()) if self.has(name) else b""


def _content_type(subtype: str, code_page: int) -> str:
    return f"text/{subtype}; charset={_CHARSETS.get(code_page, f'windows-{code_page}')}"


def _message(item: _Item, policy: "Policy[EmailMessage]") -> EmailMessage:
    mail = EmailMessage(policy)
    fields = {"From": item.person(_SENDER_NAME, _SENDER_ADDRESS), "Subject": item.text(_SUBJECT)}
    for recipient in item.within("__recip_"):
        name = {2: "Cc", 3: "Bcc"}.get(recipient.number(_RECIPIENT_KIND) & 3, "To")
        fields[name] = ", ".join(filter(None, [fields.get(name), recipient.person((_NAME,), _ADDRESS)]))
    if stated := re.search(r"(?mi)^Date:(.*)", item.text(_HEADERS)):  # it has the sender's time zone
        fields["Date"] = stated[1]
    elif sent := item.time(_SENT) or item.time(_RECEIVED):
        fields["Date"] = format_datetime(sent)
    for name, value in fields.items():
        mail[name] = one_line(value)
    mail.set_content(item.text(_PLAIN), cte="base64")
    html = item.text(_HTML) or decode(item.data(_HTML), _content_type("html", item.number(_HTML_CODE_PAGE)))
    if html:
        mail.add_alternative(html, subtype="html", cte="base64")
    elif not item.text(_PLAIN) and item.data(_RTF):  # compressed, so it is named as not read
        mail.add_attachment(bytes(8), "application", "octet-stream", filename="its text, in Outlook's rich text")
    if not item.text(_CLASS).startswith("IPM.Note"):  # a meeting
        for label, key in (("Start", _START), ("End", _END)):
            if time := item.time(key):
                mail.add_attachment(f"{label}: {time:%Y-%m-%d %H:%M} UTC", disposition="inline")
    for attachment in item.within("__attach_"):
        _attach(mail, attachment, policy)
    return mail


def _attach(mail: EmailMessage, item: _Item, policy: "Policy[EmailMessage]") -> None:
    name = one_line(item.text(*_FILE_NAME)) or "unnamed"
    inner = item.within(_ATTACHED_MESSAGE, 24)
    if inner and inner[0].has(_PROPERTIES) and len(item.path) < 2 * _DEEPEST:
        mail.add_attachment(_message(inner[0], policy), filename=f"{name}.eml")
    elif item.number(_IS_HIDDEN) & 1 and item.text(_MEDIA_TYPE).startswith("image/"):
        mail.add_attachment(b"", "image", "png", disposition="inline")
    else:
        mail.add_attachment(item.data(_DATA), "application", "octet-stream", filename=name)
