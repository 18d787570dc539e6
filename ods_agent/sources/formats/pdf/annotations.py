"""What was added to a page: comments are read, and what is no text is counted."""

import ctypes
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
from pypdfium2 import raw

from ods_agent.core.records import Omission
from ods_agent.core.text import one_line, shorten
from ods_agent.sources.formats.pdf.drawing import DrawnShape

_NOT_TEXT: dict[int, Omission] = {
    raw.FPDF_ANNOT_FILEATTACHMENT: "attachment",
    raw.FPDF_ANNOT_INK: "drawing",
    raw.FPDF_ANNOT_THREED: "embedded_object",
    raw.FPDF_ANNOT_WATERMARK: "other",
    **dict.fromkeys((raw.FPDF_ANNOT_SOUND, raw.FPDF_ANNOT_MOVIE), "recording"),
    **dict.fromkeys((raw.FPDF_ANNOT_SCREEN, raw.FPDF_ANNOT_RICHMEDIA), "recording"),
}
_NAMES = {raw.FPDF_ANNOT_STAMP: "Stamp", raw.FPDF_ANNOT_CARET: "Insertion"}
_COVERING = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_REDACT)


@dataclass
class Annotations:
    comments: list[tuple[str, str, list[DrawnShape]]] = field(
        default_factory=list
    )  # a lead, the words, what they are on
    struck: list[DrawnShape] = field(default_factory=list)
    covers: list[DrawnShape] = field(default_factory=list)
    lines: list[DrawnShape] = field(default_factory=list)


def each_annotation(page: pypdfium2.PdfPage) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def is_hidden(annotation: Any) -> bool:
    return bool(raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW))


def string_of(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*arguments, buffer, size)
    return one_line(bytes(buffer).decode("utf-16-le", "replace"))


def annotations_of(page: pypdfium2.PdfPage, left_out: Counter[Omission]) -> Annotations:
    found = Annotations()
    for annotation in each_annotation(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET):
            continue
        words, author, name = (
            string_of(raw.FPDFAnnot_GetStringValue, annotation, k) for k in (b"Contents", b"T", b"Name")
        )
        if is_hidden(annotation):
            left_out["hidden_text"] += bool(words)
            continue
        marked, whole = _marked(annotation), box_of(annotation)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.struck += marked or [whole]
        elif kind in _COVERING:
            found.covers.append(whole)
        elif kind in _NOT_TEXT:
            left_out[_NOT_TEXT[kind]] += 1
        if kind == raw.FPDF_ANNOT_STAMP and not words:  # the standard ones are named for what they say
            words = name if name.isalpha() else ""
        if words:
            lead = _NAMES.get(kind, "Comment") + (f" by {shorten(author, 60)}" if author else "")
            found.comments.append((lead, words, marked))
        elif kind == raw.FPDF_ANNOT_STAMP or raw.FPDFAnnot_HasKey(annotation, b"RC"):
            left_out["picture" if kind == raw.FPDF_ANNOT_STAMP else "comment"] += 1
        elif kind in (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_POLYLINE):
            left_out["drawing"] += 1
        start, end = raw.FS_POINTF(), raw.FS_POINTF()
        if raw.FPDFAnnot_GetLine(annotation, start, end):
            found.lines.append(_around([start.x, end.x], [start.y, end.y]))
    return found


def box_of(annotation: Any) -> DrawnShape:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return _around([box.left, box.right], [box.bottom, box.top])


def _marked(annotation: Any) -> list[DrawnShape]:
    shapes, q = [], raw.FS_QUADPOINTSF()
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        if raw.FPDFAnnot_GetAttachmentPoints(annotation, at, q):
            shapes.append(_around([q.x1, q.x2, q.x3, q.x4], [q.y1, q.y2, q.y3, q.y4]))
    return shapes


def _around(xs: list[float], ys: list[float]) -> DrawnShape:
    return DrawnShape(min(xs), min(ys), max(xs), max(ys))
