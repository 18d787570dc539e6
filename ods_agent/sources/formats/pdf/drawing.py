"""What is drawn on a page beside its text, and in which order."""

import ctypes
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count, repeat
from operator import not_
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from ods_agent.sources.formats.pdf import calls

THICKEST_LINE = 3.5  # points
_MOST_RULES = 500  # above one another
_DEEPEST = 15
# PDFium is used by one thread at a time, so these can be shared.
_SIDES, _CHANNELS = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
_TO_SIDES, _TO_CHANNELS = ([ctypes.byref(array, 4 * at) for at in range(4)] for array in (_SIDES, _CHANNELS))

Colour = Sequence[int]  # red, green, blue and opacity, to 255


class DrawnShape(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    handle: int = 0  # none for an annotation

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


@dataclass
class Drawing:
    paths: list[DrawnShape] = field(default_factory=list)
    pictures: list[DrawnShape] = field(default_factory=list)
    texts: list[int] = field(default_factory=list)
    objects: list[int] = field(default_factory=list)  # as they are painted
    nested: set[int] = field(default_factory=set)  # those within a form object
    fonts: set[int | None] = field(default_factory=set)

    @cached_property
    def _uprights(self) -> list[DrawnShape]:
        return sorted(path for path in self.paths if path.right - path.left < THICKEST_LINE < path.top - path.bottom)

    def is_ruled(self, left: float, right: float, height: float) -> bool:
        if not self._uprights:
            return False
        start = bisect_left(self._uprights, (left - 1,))
        between = self._uprights[start : min(bisect_left(self._uprights, (right,)), start + _MOST_RULES)]
        return any(rule.bottom < height < rule.top for rule in between)


def drawing_of(page: pypdfium2.PdfPage) -> Drawing:
    drawing = Drawing()
    handle = calls.pointer(calls.address(page.raw))
    _add(drawing, list(map(calls.object_of_page, repeat(handle), range(raw.FPDFPage_CountObjects(page)))), None, 0)
    return drawing


def _add(drawing: Drawing, objects: list[int], matrix: pypdfium2.PdfMatrix | None, depth: int) -> None:
    done = 0
    # Some files make an object of every letter, so one call must tell all that is needed of a text.
    fonts = list(map(calls.font_of, map(calls.pointer, objects)))
    drawing.fonts.update(fonts)
    drawing.texts += compress(objects, fonts)
    for at in compress(count(), map(not_, fonts)):
        handle = objects[at]
        kind = calls.kind_of(calls.pointer(handle))
        if kind != raw.FPDF_PAGEOBJ_FORM:
            calls.bounds(calls.pointer(handle), *_TO_SIDES)
            left, bottom, right, top = matrix.on_rect(*_SIDES) if matrix else _SIDES[:]
            shapes = drawing.pictures if kind == raw.FPDF_PAGEOBJ_IMAGE else drawing.paths
            shapes.append(DrawnShape(left, bottom, right, top, handle))
        elif depth < _DEEPEST:
            form, own = calls.as_object(handle), raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(form, own)
            inner = list(
                map(calls.object_of_form, repeat(calls.pointer(handle)), range(raw.FPDFFormObj_CountObjects(form)))
            )
            drawing.objects += objects[done:at]
            drawing.nested.update(inner)
            done, placed = at, pypdfium2.PdfMatrix.from_raw(own)
            _add(drawing, inner, placed.multiply(matrix) if matrix else placed, depth + 1)
    drawing.objects += objects[done:]


def colour_of(handle: int, get: Callable[..., Any] = calls.fill_colour) -> Colour:
    return _CHANNELS[:] if get(calls.pointer(handle), *_TO_CHANNELS) else [0, 0, 0, 255]


def fill_colours(pointers: list[Any]) -> set[Colour]:
    """Each colour that any of these objects is filled with."""
    filled = map(calls.fill_colour, pointers, *map(repeat, _TO_CHANNELS))
    found = {bytes(_CHANNELS) for is_known in filled if is_known}
    return {tuple(memoryview(colour).cast("I")) for colour in found}


def paint_of(path: DrawnShape) -> tuple[Colour | None, Colour | None]:
    """The colours that it is filled and stroked with."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    calls.draw_mode(calls.pointer(path.handle), ctypes.byref(filled), ctypes.byref(stroked))
    return colour_of(path.handle) if filled else None, colour_of(path.handle, calls.stroke_colour) if stroked else None
