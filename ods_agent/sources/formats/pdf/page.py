"""One page of a PDF, as its reader sees it."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import pypdfium2

from ods_agent.core.records import Omission
from ods_agent.core.text import shorten
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.pdf.annotations import annotations_of
from ods_agent.sources.formats.pdf.drawing import Drawing, DrawnShape, drawing_of
from ods_agent.sources.formats.pdf.forms import with_entries
from ods_agent.sources.formats.pdf.text_layer import GONE, UNKNOWN, characters_of, lines_of, words_of
from ods_agent.sources.formats.pdf.unseen import Sight

_STAMP = 150  # a scanned page may have this many characters of its own, such as a running head
_SMALLEST_PICTURE = 400  # square points; anything less is a bullet or a rule


@dataclass
class SeenPage:
    lines: list[Line]
    comments: list[str]
    pictures: int
    is_scanned: bool


def seen_page(
    page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage, left_out: Counter[Omission], *, has_layered_forms: bool
) -> SeenPage:
    drawing, added = drawing_of(page), annotations_of(page, left_out)
    characters = characters_of(layer, drawing)
    words = words_of(layer, characters)
    sight = Sight(page, layer, words, drawing)
    hidden = sight.hidden(added.covers, has_layered_forms=has_layered_forms)
    struck = sight.struck(added.struck, added.lines) - hidden
    if gone := hidden | struck:
        left_out["hidden_text"] += _passages(characters, hidden)
        left_out["deleted_text"] += _passages(characters, struck)
        characters = "".join(GONE if at in gone else character for at, character in enumerate(characters))
        # Crossed-out words still fill their place, or the gap would read as one between cells.
        places = [replace(word, text=GONE) for word in words if not struck.isdisjoint(range(word.start, word.end))]
        words = sorted(words_of(layer, characters) + places, key=lambda word: word.start)
    left_out["character"] += len(UNKNOWN.findall(characters))
    lines = with_entries(lines_of(words, drawing.is_ruled), page, left_out)
    comments = []
    for lead, said, marked in added.comments:
        about = " ".join(characters[w.start : w.end] for shape in marked for w in sight.within(shape))
        about = about.replace(GONE, "").strip()
        comments.append(writing.paragraph(f'{lead} on "{shorten(about, 80)}": {said}' if about else f"{lead}: {said}"))
    pictures = sum(picture.area > _SMALLEST_PICTURE and picture not in sight.scans for picture in drawing.pictures)
    return SeenPage(
        lines, comments, pictures, _is_scanned(page, drawing, sum(len(line.text) for line in lines) + len(gone))
    )


def _passages(characters: str, chosen: set[int]) -> int:
    marks = ("x" if at in chosen else "-" for at, character in enumerate(characters) if not character.isspace())
    return len(re.findall("x+", "".join(marks)))


def _is_scanned(page: pypdfium2.PdfPage, drawing: Drawing, characters: int) -> bool:
    if characters > _STAMP:
        return False
    if not characters and len(drawing.objects) > _STAMP:  # letters that were turned into drawings
        return True
    return sum(picture.area for picture in drawing.pictures) > (
        0.3 * DrawnShape(*page.get_bbox()).area if characters else 0
    )
