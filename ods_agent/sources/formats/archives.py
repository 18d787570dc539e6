"""A limit on what a ZIP-based file unpacks to, checked before any parser sees it."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ods_agent.core.errors import ErrorKind, OdsError

MAX_GROWTH_BYTES = 200_000_000  # pictures are compressed already, so they hardly count
_CHUNK = 1 << 20


def check_compression(entry: ZipInfo) -> None:
    """Other methods cannot be unpacked a piece at a time."""
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise OdsError(ErrorKind.UNREADABLE, "It is compressed in a way that no document is. Save it again.")


def check_unpacked_size(body: bytes) -> None:
    limit = len(body) + MAX_GROWTH_BYTES
    unpacked = 0
    with ZipFile(BytesIO(body)) as archive:
        for entry in archive.infolist():
            check_compression(entry)
            # The declared size may be a lie, so unpack until the data itself ends.
            entry.file_size = limit + 2 * _CHUNK
            with archive.open(entry) as part:
                while chunk := part.read(_CHUNK):
                    if (unpacked := unpacked + len(chunk)) > limit:
                        message = f"It grows by over {MAX_GROWTH_BYTES:,} bytes when it is unpacked. Split it."
                        raise OdsError(ErrorKind.TOO_LARGE, message)
