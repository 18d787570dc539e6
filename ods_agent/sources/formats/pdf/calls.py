"""PDFium's functions that are called for every word or object.

Unchecked, they take half the time. An address comes back as a number, and must go in through `pointer`.
"""

from collections.abc import Callable
from ctypes import PYFUNCTYPE, c_double, c_int, c_void_p, cast
from typing import Any

from pypdfium2 import raw


def address(handle: Any) -> int:
    return cast(handle, c_void_p).value or 0


def _unchecked(function: Any, result: Any = c_int) -> Callable[..., Any]:
    call: Any = PYFUNCTYPE(result)(address(function))
    call.argtypes = None
    return call  # type: ignore[no-any-return]


pointer = c_void_p.from_param
char_matrix = _unchecked(raw.FPDFText_GetMatrix)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
char_box = _unchecked(raw.FPDFText_GetLooseCharBox)
font_size = _unchecked(raw.FPDFText_GetFontSize, c_double)
object_of_char = _unchecked(raw.FPDFText_GetTextObject, c_void_p)
object_of_page = _unchecked(raw.FPDFPage_GetObject, c_void_p)
object_of_form = _unchecked(raw.FPDFFormObj_GetObject, c_void_p)
kind_of = _unchecked(raw.FPDFPageObj_GetType)
bounds = _unchecked(raw.FPDFPageObj_GetBounds)
fill_colour = _unchecked(raw.FPDFPageObj_GetFillColor)
stroke_colour = _unchecked(raw.FPDFPageObj_GetStrokeColor)
draw_mode = _unchecked(raw.FPDFPath_GetDrawMode)
render_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
font_of = _unchecked(raw.FPDFTextObj_GetFont, c_void_p)
font_name = _unchecked(raw.FPDFFont_GetBaseFontName)
count_marks = _unchecked(raw.FPDFPageObj_CountMarks)
mark_of = _unchecked(raw.FPDFPageObj_GetMark, c_void_p)
mark_name = _unchecked(raw.FPDFPageObjMark_GetName)


def as_object(number: int) -> Any:
    """For the functions of `raw`."""
    return cast(number, raw.FPDF_PAGEOBJECT)
