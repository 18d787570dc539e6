"""The characters of a page that do not hold for its reader: those crossed out, and those that cannot be seen."""

import ctypes
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import chain, compress, groupby
from operator import attrgetter

import pypdfium2
from pypdfium2 import raw

from ods_agent.sources.formats.pdf import calls
from ods_agent.sources.formats.pdf.drawing import (
    THICKEST_LINE,
    Colour,
    Drawing,
    DrawnShape,
    colour_of,
    fill_colours,
    paint_of,
)
from ods_agent.sources.formats.pdf.text_layer import Word

_SMALLEST_TYPE = 1.0  # points
_FAINTEST = 5  # opacity, of 255
_NO_INK = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_PAPER = [255, 255, 255, 255]
_LAYER = "OC\0".encode("utf-16-le")  # the mark of optional content
_NAME, _LENGTH = ctypes.create_string_buffer(len(_LAYER)), ctypes.c_ulong()
_TO_LENGTH = ctypes.byref(_LENGTH)
_MOST_PICTURES = 100
_MOST_GROUNDS = 20  # under each word, on average
_SCALE, _MOST_PIXELS = 2, 4_000_000


class Sight:
    def __init__(self, page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing):
        self._page, self._layer, self._words, self._drawing = page, layer, words, drawing
        self._text = calls.pointer(calls.address(layer.raw))
        self.scans: list[DrawnShape] = []  # the pictures whose text lies invisibly over them
        self._by_turn: dict[complex, list[Word]] = defaultdict(list)
        for word in sorted(words, key=attrgetter("y")):
            self._by_turn[word.turn].append(word)
        self._pictures = nlargest(_MOST_PICTURES, drawing.pictures, key=attrgetter("area"))
        self._largest = max(map(attrgetter("size"), words), default=0)
        self._levels = {turn: [word.y for word in turned] for turn, turned in self._by_turn.items()}

    def struck(self, marks: list[DrawnShape], lines: list[DrawnShape]) -> set[int]:
        """Annotations give the areas that they mark as crossed out, and the lines that they draw."""
        found = {at for mark in marks for word in self.within(mark) for at in self._characters_in(word, mark)}
        for path in self._drawing.paths + lines:
            width, height = path.right - path.left, path.top - path.bottom
            if min(width, height) <= THICKEST_LINE < max(width, height):
                found.update(self._crossed_by(path))
        return found

    def hidden(self, covers: list[DrawnShape], *, has_layered_forms: bool) -> set[int]:
        """Cheap signs pick the suspects. Then the page is drawn with and without them, to see which make a mark."""
        left, bottom, right, top = self._page.get_bbox()
        unseen, rest = [], []
        for word in self._words:
            size, origin = word.size, word.origin
            is_on_page = left - size < origin.real < right + size and bottom - size < origin.imag < top + size
            if not is_on_page or (size <= _SMALLEST_TYPE and word.right - word.left < len(word.text)):
                unseen.append(word)
            else:
                rest.append(word)
        # Where each letter is an object, it would take too long to look at them all. The first speaks for its word.
        is_by_letter = len(self._drawing.texts) >= len(self._words) + 20
        texts = [word.handle for word in rest] if is_by_letter else self._drawing.texts
        inkless, suspects, pale = [], [], set()
        if has_layered_forms or not _are_plain(texts):
            look = cache(_look)
            for word in rest if is_by_letter else chain.from_iterable(map(self._pieces, rest)):
                has_ink, is_pale, is_in_layer = look(word.handle)
                if not has_ink:
                    inkless.append(word)
                elif is_in_layer or (has_layered_forms and word.handle in self._drawing.nested):
                    suspects.append(word)
                elif is_pale:
                    pale.add(word)
        unseen += self._not_of_a_scan(inkless)
        suspects += self._masked(covers, pale)
        found = {at for word in unseen for at in range(word.start, word.end)}
        return found | self._leaving_no_mark({word for word in suspects if _look(word.handle)[0]})

    def _pieces(self, word: Word) -> list[Word]:
        """What several objects draw with no space between them is one word, though only some of it may be seen."""
        if calls.object_of_char(self._text, word.end - 1) == word.handle:
            return [word]
        objects = groupby(range(word.start, word.end), lambda at: calls.object_of_char(self._text, at) or 0)
        spans = ((handle, list(span)) for handle, span in objects)
        return [replace(word, handle=handle, start=span[0], end=span[-1] + 1) for handle, span in spans]

    def _near(self, shape: DrawnShape, margin: float) -> Iterator[tuple[list[Word], float, float, float, float]]:
        """For each direction of writing, the words about level with it, and its sides as those words see them."""
        for turn, words in self._by_turn.items():
            one, other = complex(shape.left, shape.bottom) * turn, complex(shape.right, shape.top) * turn
            left, right = (one.real, other.real) if one.real < other.real else (other.real, one.real)
            top, bottom = (-other.imag, -one.imag) if one.imag < other.imag else (-one.imag, -other.imag)
            levels = self._levels[turn]
            yield words[bisect_left(levels, top) : bisect_left(levels, bottom + margin)], left, right, top, bottom

    def within(self, shape: DrawnShape) -> list[Word]:
        return [
            word
            for words, left, right, top, bottom in self._near(shape, 0.3 * self._largest)
            for word in words
            if word.left < right and left < word.right and top < word.y - 0.3 * word.size < bottom
        ]

    def _crossed_by(self, path: DrawnShape) -> Iterator[int]:
        for words, left, right, top, bottom in self._near(path, 0.5 * self._largest):
            level = (top + bottom) / 2
            crossed = [
                w for w in words if 0.15 * w.size < w.y - level < 0.5 * w.size and w.left < right and left < w.right
            ]
            if not crossed or bottom - top > THICKEST_LINE:
                continue
            # A chart's line may pass through a label, but goes on well beyond it.
            is_of_text = max(w.right for w in crossed) - min(w.left for w in crossed) > 0.6 * (right - left)
            if is_of_text and (not path.handle or any(ink and not _is_pale(ink, 60) for ink in paint_of(path))):
                yield from (at for word in crossed for at in self._characters_in(word, path))

    def _characters_in(self, word: Word, shape: DrawnShape) -> Iterator[int]:
        start, end = sorted((corner * word.turn).real for corner in (complex(*shape[:2]), complex(*shape[2:4])))
        for at in range(word.start, word.end):
            left, bottom, right, top = self._layer.get_charbox(at, loose=True)
            if start < (complex(left + right, bottom + top) / 2 * word.turn).real < end:
                yield at

    def _not_of_a_scan(self, inkless: list[Word]) -> list[Word]:
        """Recognised text lies without ink over its picture, or over letters that were turned into drawings."""
        starts, scanned = {word.start for word in inkless}, set[int]()
        for picture in self._pictures if inkless else ():
            over = self.within(picture)
            if 2 * sum(word.start in starts for word in over) > len(over):
                self.scans.append(picture)
                scanned.update(at for word in over for at in range(word.start, word.end))
        is_all = len(inkless) >= len(self._words) and (self.scans or len(self._drawing.paths) > len(inkless))
        return [] if is_all else [word for word in inkless if word.start not in scanned]

    def _masked(self, covers: list[DrawnShape], pale: set[Word]) -> list[Word]:
        """Words under something that is painted later, or on a ground of their own colour."""
        masked = [word for cover in covers for word in self.within(cover)]
        grounds: dict[Word, Colour | None] = dict.fromkeys(pale, _PAPER)
        order: dict[int, int] = {}
        room = _MOST_GROUNDS * len(self._words)
        for path in self._drawing.paths:
            is_area = min(path.right - path.left, path.top - path.bottom) > THICKEST_LINE
            if is_area and (words := self.within(path)) and (fill := paint_of(path)[0]) and fill[3] == 255:
                if (room := room - len(words)) < 0:  # it is quicker to try them all
                    return self._words
                order = order or dict(zip(self._drawing.objects, range(len(self._drawing.objects)), strict=True))
                under = (word for word in words if order.get(word.handle, 0) < order[path.handle])
                masked += [
                    p for word in under for p in self._pieces(word) if order.get(p.handle, 0) < order[path.handle]
                ]
                grounds |= dict.fromkeys(pale.intersection(words) if fill == _PAPER else words, fill)
        for picture in self._pictures if grounds else ():
            grounds |= dict.fromkeys(self.within(picture))
        ink = cache(colour_of)
        return masked + [
            word for word, ground in grounds.items() if ground and math.dist(ground[:3], ink(word.handle)[:3]) < 20
        ]

    def _leaving_no_mark(self, words: set[Word]) -> set[int]:
        boxes = {at: self._layer.get_charbox(at) for word in words for at in range(word.start, word.end)}
        boxes = {at: box for at, box in boxes.items() if box[0] < box[2] and box[1] < box[3]}
        if not boxes:
            return set()
        lefts, bottoms, rights, tops = zip(*boxes.values(), strict=True)
        area = DrawnShape(min(lefts), min(bottoms), max(rights), max(tops))
        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / area.area))
        before, stride = _drawn(self._page, area, scale)
        for handle in {calls.object_of_char(self._text, at) for at in boxes} - {None}:
            raw.FPDFPageObj_SetIsActive(calls.as_object(handle), False)
        after, _ = _drawn(self._page, area, scale)
        unmarked = set()
        for at, (left, bottom, right, top) in boxes.items():
            # The middle third, since a neighbour may reach into its box.
            start = int(((2 * left + right) / 3 - area.left) * scale)
            end = math.ceil(((left + 2 * right) / 3 - area.left) * scale)
            rows = range(
                int((area.top - top) * scale) * stride, math.ceil((area.top - bottom) * scale) * stride, stride
            )
            pixels = (at for row in rows for at in range(row + start, min(row + end, len(before))))
            if all(abs(before[pixel] - after[pixel]) < 8 for pixel in pixels):
                unmarked.add(at)
        for word in words:  # a stray letter, seen or unseen, is an error of measurement
            own = unmarked.intersection(span := range(word.start, word.end))
            if len(own) > 0.75 * len(span):
                unmarked.update(span)
            elif len(own) == 1:
                unmarked -= own
        return unmarked


def _drawn(page: pypdfium2.PdfPage, area: DrawnShape, scale: float) -> tuple[bytes, int]:
    """In grey, with the length of a row."""
    width, height = (math.ceil(side * scale) + 1 for side in (area.right - area.left, area.top - area.bottom))
    left, _, _, top = page.get_bbox()
    turned = page.get_rotation()
    page.set_rotation(0)
    matrix = raw.FS_MATRIX(scale, 0, 0, scale, (left - area.left) * scale, (area.top - top) * scale)
    with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), raw.FPDF_ANNOT)
        page.set_rotation(turned)
        return bytes(bitmap.buffer), bitmap.stride


def _are_plain(handles: list[int]) -> bool:
    """Whether `_look` would find nothing in any of these texts. That holds for most pages, and is quicker to tell."""
    texts = list(map(calls.pointer, handles))
    return (
        set(map(calls.render_mode, texts)) <= {raw.FPDF_TEXTRENDERMODE_FILL}
        and all(ink[3] > _FAINTEST and not _is_pale(ink, 20) for ink in fill_colours(texts))
        and not any(map(_is_in_layer, compress(texts, map(calls.count_marks, texts))))
    )


def _look(handle: int) -> tuple[bool, bool, bool]:
    """Whether a text has ink at all, whether that is about white, and whether it is in a layer that may be off."""
    text = calls.pointer(handle)
    mode = calls.render_mode(text)
    ink = colour_of(handle, calls.stroke_colour if mode == raw.FPDF_TEXTRENDERMODE_STROKE else calls.fill_colour)
    return mode not in _NO_INK and ink[3] > _FAINTEST, ink[0] > 240 and _is_pale(ink, 20), _is_in_layer(text)


def _is_pale(colour: Colour, within: int) -> bool:
    return not colour[3] or math.dist(colour[:3], _PAPER[:3]) < within


def _is_in_layer(text: object) -> bool:
    for at in range(calls.count_marks(text)):
        calls.mark_name(calls.pointer(calls.mark_of(text, at)), _NAME, len(_LAYER), _TO_LENGTH)
        if _LENGTH.value == len(_LAYER) and _NAME.raw == _LAYER:
            return True
    return False
