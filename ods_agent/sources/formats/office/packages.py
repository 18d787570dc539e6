"""A ZIP-based document, cut down to what the parsers need and can hold in memory."""

from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile

from ods_agent.core.errors import ErrorKind, OdsError

MAX_MARKUP_BYTES = 30_000_000  # parsed, it takes up to forty times as much
_HEAD = 20_000


def markup_only(body: bytes, edit: Callable[[bytes], bytes] = bytes) -> bytes:
    """Pictures, fonts and films are left empty."""
    copy, room = BytesIO(), MAX_MARKUP_BYTES
    with ZipFile(BytesIO(body)) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            with source.open(name) as entry:
                part = entry.read(_HEAD)
                if part.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"<") and not name.endswith(".svg"):
                    part += entry.read(room)
                elif name != "mimetype" and not name.endswith(".css"):
                    part = b""
            if (room := room - len(part)) < 0:
                message = f"It unpacks to over {MAX_MARKUP_BYTES:,} bytes of text and markup. Split it."
                raise OdsError(ErrorKind.TOO_LARGE, message)
            target.writestr(name, edit(part))
    return copy.getvalue()
