"""The tables of a Word 97 file: where its text lies, and which properties each run has."""

from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from struct import unpack_from
from typing import NamedTuple

from olefile import OleFileIO

# Their places in the file's list of tables.
STYLES, COMMENT_MARKS, COMMENT_TEXTS, HEADERS, RUNS, FONTS, PIECES, AUTHORS = 1, 4, 5, 11, 12, 15, 33, 36
_PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)


class TextPiece(NamedTuple):
    offset: int  # in the stream
    width: int  # of a character, in bytes
    start: int  # in the text
    end: int


class Streams:
    def __init__(self, body: bytes) -> None:
        self._file = BytesIO(body)
        self._ole = OleFileIO(self._file)
        self.main = bytearray(self.stream("WordDocument"))
        version, flags = unpack_from("<H6xH", self.main, 2)
        self.is_readable = version >= 0xC1 and not flags & 0x100  # not from Word 95, and not encrypted
        self._tables_name = "1Table" if flags & 0x200 else "0Table"
        self.tables = bytearray(self.stream(self._tables_name))
        self.has_macros = bool(self._ole.exists("Macros"))

    def stream(self, name: str) -> bytes:
        return bytes(self._ole.openstream(name).read()) if self._ole.exists(name) else b""

    def saved(self) -> bytes:
        """The file, with the changes made to `main` and `tables`."""
        self._ole.write_stream("WordDocument", bytes(self.main))
        self._ole.write_stream(self._tables_name, bytes(self.tables))
        return self._file.getvalue()

    def table(self, place: int) -> memoryview:
        offset, size = unpack_from("<II", self.main, 0x9A + 8 * place)
        return memoryview(self.tables)[offset : offset + size]

    def positions(self, place: int, entry_size: int = 0) -> tuple[int, ...]:
        """Most tables list positions in the text, and then an entry for each but the last."""
        table = self.table(place)
        return unpack_from(f"<{(len(table) + entry_size) // (4 + entry_size)}I", table)

    def pieces(self) -> list[TextPiece]:
        table, at = self.table(PIECES), 0
        while table[at] == 1:
            at += 3 + unpack_from("<H", table, at + 1)[0]
        count = unpack_from("<I", table, at + 1)[0] // 12
        pieces = []
        for number, (start, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", table, at + 5))):
            (offset,) = unpack_from("<I", table, at + 11 + 4 * count + 8 * number)
            is_narrow = offset & 0x40000000
            pieces.append(
                TextPiece((offset ^ is_narrow) // 2, 1, start, end) if is_narrow else TextPiece(offset, 2, start, end)
            )
        if any(piece.end < piece.start for piece in pieces) or pieces[-1].end > len(self.main):
            raise ValueError("The text is longer than its stream.")
        return pieces

    def runs(self) -> Iterator[tuple[int, int, memoryview]]:
        """Where each formatted run begins and ends in the stream, and its properties after a byte for their size."""
        table = self.table(RUNS)
        count = len(table) // 8
        for number in dict.fromkeys(unpack_from(f"<{count}I", table, 4 * count + 4)):
            page = memoryview(self.main)[number * _PAGE : (number + 1) * _PAGE]
            edges = unpack_from(f"<{page[-1] + 1}I", page)
            for (start, end), half in zip(pairwise(edges), page[4 * len(edges) :], strict=False):
                if half:
                    yield start, end, page[2 * half : 2 * half + 1 + page[2 * half]]

    def styles(self) -> Iterator[tuple[int, int, memoryview]]:
        """Each style's number, that of its base, and its runs' properties after two bytes for their size."""
        table = self.table(STYLES)
        at, count, fixed = unpack_from("<HHH", table)
        at += 2
        for number in range(count):
            style = table[at + 2 : at + 2 + unpack_from("<H", table, at)[0]]
            at += 2 + len(style) + len(style) % 2
            if style and (kind := style[2] & 15) in (1, 2):
                start = fixed + 4 + 2 * unpack_from("<H", style, fixed)[0]  # after its name
                if kind == 1:  # after its paragraphs' properties
                    start += 2 + (unpack_from("<H", style, start)[0] + 1) // 2 * 2
                if start + 2 <= len(style):
                    size = unpack_from("<H", style, start)[0]
                    yield number, unpack_from("<H", style, 2)[0] >> 4, style[start : start + 2 + size]

    def fonts(self) -> list[str]:
        table, at, names = self.table(FONTS), 4, []
        while at < len(table):
            names.append(str(table[at + 40 : at + 1 + table[at]], "utf-16-le", "replace").partition("\0")[0])
            at += 1 + table[at]
        return names


def properties_in(listed: bytes) -> dict[int, bytes]:
    """By their codes."""
    found, at = {}, 0
    while at + 2 < len(listed):
        code = int.from_bytes(listed[at : at + 2], "little")
        size = _OPERAND_SIZES[code >> 13] or 1 + listed[at + 2]
        found[code] = listed[at + 2 : at + 2 + size]
        at += 2 + size
    return found


def strings_in(data: bytes | memoryview, at: int = 0, gap: int = 0) -> Iterator[tuple[str, int]]:
    """Strings that follow their length, each with where the next one begins."""
    while at + 2 <= len(data):
        start = at + 2
        at = start + 2 * unpack_from("<H", data, at)[0] + gap
        yield str(data[start : at - gap], "utf-16-le", "replace"), at


def in_text(by_offset: list[TextPiece], start: int, end: int) -> Iterator[range]:
    """The positions of the characters between two offsets of the stream."""
    for at in range(max(bisect_right(by_offset, (start, 3)) - 1, 0), bisect_right(by_offset, (end, 0))):
        offset, width, first, last = by_offset[at]
        yield range(first + max(start - offset, 0) // width, min(first + (end - offset) // width, last))
