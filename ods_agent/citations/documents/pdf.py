"""A PDF as an outline with its markup: by its tags if it has them, or else by where its lines stand."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from ods_agent.citations.check_report import LARGEST_REPORT
from ods_agent.citations.documents.markdown import SOURCE_ANCHOR
from ods_agent.citations.documents.pdf_structure import Element, add_page, html_of
from ods_agent.citations.documents.pdf_text import LINK_END, NEW_BLOCK, PdfText, Piece
from ods_agent.citations.documents.web_page import outline_with_markup
from ods_agent.citations.read_markdown import REFERENCES
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.sources.formats.html.parsing import parse
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.layout.paragraphs import blocks_of_pages
from ods_agent.sources.formats.pdf.reader import opened

_ENTRY = re.compile(r"\s*\[\d{1,3}\] *\S")
_ENDS_IN_ADDRESS = re.compile(rf"https?://[^\s{LINK_END}]+ ?$")
_REST_OF_ADDRESS = re.compile(r"(?!https?:)[\w%/?#&=~.-]*(?:/|[a-z][-_=.]\w)\S*", re.ASCII)


def report_in_pdf(body: bytes) -> tuple[str, bool]:
    """Also whether ods wrote it."""
    by_ods = f"/Dest /{SOURCE_ANCHOR}".encode() in body
    root, pages, tagged = Element(), [], 0
    with opened(body) as document:
        _check_length(document)
        text = PdfText(document, by_ods=by_ods)
        for number in range(len(document)):
            with closing(document[number]) as page:
                pages.append(text.pieces(page))
                _join_addresses(pages[-1])
                tagged += add_page(root, page, number, pages[-1], by_ods=by_ods)
    if tagged > 0.6 * sum(len(piece.text) for page in pages for piece in page) or by_ods:
        html = html_of(root, lambda words: text.with_links(re.sub(r"(?<=\w-)\n", "", words)))
        return outline_with_markup(parse(html)), by_ods
    _part_entries([piece for page in pages for piece in page])
    blocks = [block for page in blocks_of_pages([list(_lines(page)) for page in pages]) for block in page]
    return "\n\n".join(map(text.with_links, blocks)), False


def _check_length(document: pypdfium2.PdfDocument) -> None:
    characters = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            if (characters := characters + layer.count_chars()) > LARGEST_REPORT:
                raise OdsError(ErrorKind.TOO_LARGE, f"It has over {LARGEST_REPORT:,} characters. Check it in parts.")
    if not characters:
        raise OdsError(ErrorKind.UNREADABLE, "It has no text, as a scan has none. Check the file it was made from.")


def _join_addresses(pieces: list[Piece]) -> None:
    """An address that is no link, and was too long for its line."""
    opening = None
    for piece in pieces:
        if opening and piece.starts_line and (rest := _REST_OF_ADDRESS.match(piece.text)):
            opening.text, piece.text = opening.text.rstrip() + rest[0], piece.text[rest.end() :]
            opening = None if piece.text.strip() else opening
        else:
            opening = piece if _ENDS_IN_ADDRESS.search(piece.text) else None


def _part_entries(pieces: list[Piece]) -> None:
    """The entries of a source list often follow each other with no space between."""
    listing = False
    for at, piece in enumerate(pieces):
        if piece.starts_line and _ENTRY.match("".join(near.text for near in pieces[at : at + 4])):
            if listing or "://" in pieces[at - 1].text:
                piece.text = NEW_BLOCK + piece.text
        elif piece.starts_line and REFERENCES.match(piece.text):
            listing = True


def _lines(pieces: list[Piece]) -> Iterator[Line]:
    runs: list[list[Piece]] = []
    for piece in pieces:
        if not runs or piece.starts_line or piece.left - runs[-1][-1].right > 0.8 * piece.size:
            runs.append([])
        runs[-1].append(piece)
    for run in runs:
        main = max(run, key=lambda piece: len(piece.text))
        if words := "".join(piece.text for piece in run).strip():
            yield Line(words, run[0].left, run[-1].right, main.y, main.size)
