"""The pieces of text on a PDF's pages, with private characters that say what is a link, a raised mark or a note."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ods_agent.citations.documents.markdown import SOURCE_ANCHOR
from ods_agent.sources.formats import markup
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.pdf.text_layer import PLAIN_FORMS

NEW_BLOCK, LINK_END = 2 * markup.LINE_BREAK, "\ue011"
_FIRST_LINK = 0xF0000  # a link opens with the private character that numbers its address
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_WRAPPED_LINK = re.compile(f"([\U000f0000-\U000fffff])([^{LINK_END}]*){LINK_END}(\\s*)\\1")
_LINK = re.compile(f"([\U000f0000-\U000fffff])([^{LINK_END}\U000f0000-\U000fffff]*)")
_ENDS_WITH_WORD = re.compile(r"(?: \S*|^\S{0,11})[\w.,:;)]$", re.ASCII)
_NOTE_NUMBER = re.compile(r"(\d{1,3})(?![\d,%]|\.\d)\.?")


@dataclass(slots=True)
class Piece(Line):
    """Characters side by side that have one size, one link and one place in the document's structure."""

    link: str = ""
    content_id: int = -1
    starts_line: bool = False


class PdfText:
    def __init__(self, document: pypdfium2.PdfDocument, *, by_ods: bool) -> None:
        self._document, self._by_ods = document, by_ods
        self._addresses: dict[str, str] = {}  # by the character that stands for each
        self._signs: dict[str, str] = {}

    def pieces(self, page: pypdfium2.PdfPage) -> list[Piece]:
        with closing(page.get_textpage()) as layer:
            pieces = list(self._unmarked(page, layer))
        for piece in pieces:
            paired = piece.text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            piece.text = _PRIVATE.sub("", paired.translate(PLAIN_FORMS))
        if not self._by_ods:
            _mark_raised_numbers(pieces)
        elif pieces and pieces[-1].text[-1:].isascii():  # a paragraph may go on overleaf
            pieces[-1].text += " "
        for piece in pieces:
            if piece.link and (words := piece.text.strip()):
                sign = self._signs.setdefault(piece.link, chr(_FIRST_LINK + len(self._signs)))
                self._addresses[sign] = piece.link
                piece.text = piece.text.replace(words, f"{sign}{words}{LINK_END}")
        return pieces

    def with_links(self, text: str) -> str:
        joined = 1
        while joined:
            text, joined = _WRAPPED_LINK.subn(r"\1\2\3", text)
        return _PRIVATE.sub("", _LINK.sub(lambda link: markup.link(link[2], self._addresses[link[1]]), text))

    def _unmarked(self, page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage) -> Iterator[Piece]:
        matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        last: Piece | None = None
        after_space = _after_spaces(page, layer) if self._by_ods else set()
        for at in range(layer.count_chars()):
            char = chr(min(raw.FPDFText_GetUnicode(layer, at), 0x10FFFF))
            if raw.FPDFText_IsGenerated(layer, at):  # a gap, or a guess at the end of a line
                if last and char == " ":
                    last.text += char
                continue
            raw.FPDFText_GetMatrix(layer, at, matrix)
            raw.FPDFText_GetCharOrigin(layer, at, x, y)
            raw.FPDFText_GetLooseCharBox(layer, at, box)
            size = max(1.0, abs(raw.FPDFText_GetFontSize(layer, at) * complex(matrix.c, matrix.d)))
            link = raw.FPDFLink_GetLinkAtPoint(page, (box.left + box.right) / 2, y.value + 0.3 * size)
            piece = Piece(char, x.value, box.right, -y.value, size, link=self._address(link) if link else "")
            piece.content_id = raw.FPDFPageObj_GetMarkedContentID(raw.FPDFText_GetTextObject(layer, at))
            piece.starts_line = not last or abs(piece.y - last.y) > 0.7 * max(size, last.size)
            # A word is broken only if it fills its line.
            wrapped = self._by_ods and last and piece.starts_line and _ENDS_WITH_WORD.search(last.text)
            if last and (wrapped or at in after_space) and not last.text.endswith(" "):
                last.text += " "
            if last and _continues(last, piece):
                last.text, last.right = last.text + piece.text, piece.right
                continue
            if last:
                yield last
            last = piece
        if last:
            yield last

    def _address(self, link: Any) -> str:
        """Other tools also link the numbers of pages and figures, so their links within the file say nothing."""
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(self._document, action, None, 0))
            raw.FPDFAction_GetURIPath(self._document, action, buffer, len(buffer))
            return buffer.value.decode(errors="replace")
        return f"#{SOURCE_ANCHOR}" if self._by_ods else ""


def _after_spaces(page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage) -> set[int]:
    """PDFium's text leaves out a space that is drawn by itself. Only that tells a wrapped word from two words."""
    first_characters: dict[int | None, int] = {}
    for at in range(layer.count_chars()):
        if not raw.FPDFText_IsGenerated(layer, at):
            first_characters.setdefault(_identity(raw.FPDFText_GetTextObject(layer, at)), at)
    drawn = [first_characters.get(_identity(text.raw)) for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT])]
    return {at for before, at in pairwise(drawn) if before is None and at is not None}


def _identity(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _continues(last: Piece, piece: Piece) -> bool:
    same = (last.link, last.content_id) == (piece.link, piece.content_id) and abs(last.size - piece.size) < 0.1
    return same and not piece.starts_line and piece.left - last.right < 0.8 * piece.size


def _mark_raised_numbers(pieces: list[Piece]) -> None:
    """A line of smaller type that begins with a number which was raised further up the page is its footnote."""
    raised: dict[str, float] = {}  # the size of the text that each follows
    for before, piece in zip([None, *pieces], pieces, strict=False):
        words = piece.text.strip()
        if piece.starts_line or not before:
            if (number := _NOTE_NUMBER.match(words)) and piece.size < 0.93 * raised.get(number[1], 0):
                del raised[number[1]]
                piece.text, piece.link = f"{NEW_BLOCK}[{number[1]}]: {piece.text.lstrip()[number.end() :]}", ""
        elif words[:1].isdigit() and piece.size < 0.9 * before.size and piece.y < before.y - 0.1 * before.size:
            raised[words] = before.size
            before.text = before.text.rstrip()
            piece.text = piece.text.replace(words, markup.SUPERSCRIPT.format(words))
