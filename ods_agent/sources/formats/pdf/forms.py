"""The entries of a completed form, each put beside its label."""

import ctypes
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from ods_agent.core.text import one_line
from ods_agent.sources.formats.layout.lines import Line

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_BAND = 20  # points of a page's height, within which a label is looked for


@dataclass
class _Entry:
    line: Line  # at the field's first line
    name: str
    is_box: bool = False


def with_entries(lines: list[Line], page: pypdfium2.PdfPage) -> list[Line]:
    bands: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        bands[int(line.y // _BAND)].append(line)

    def near(line: Line) -> list[Line]:
        return [other for step in (-2, -1, 0, 1) for other in bands[int(line.y // _BAND) + step][:100]]

    # A form that was flattened has its entries as text, written after all the labels.
    flattened = set()
    for before, line in pairwise(lines):
        if not line.is_level_with(before) and not _is_label(line):
            label = _left_of(line, near(line))
            # The line of a second column is level with a colon only by chance, and lies under the one before.
            wrapped = abs(line.left - before.left) < line.size and 0 < line.y - before.y < 1.5 * line.size
            if label and _is_label(label) and (not wrapped or id(before) in flattened):
                label.text, label.stands_alone = f"{label.text.rstrip('_ ')} {line.text}", True
                flattened.add(id(line))
    lines = [line for line in lines if id(line) not in flattened]
    for entry in _entries(page):
        label = _label_of(entry, near(entry.line))
        if label is None:
            label = Line(entry.name, entry.line.left, entry.line.right, entry.line.y, entry.line.size)
            lines.append(label)
        words = label.text.rstrip("_.:： ")
        label.text = f"{entry.line.text} {label.text}" if entry.is_box else f"{words}: {entry.line.text}"
        label.stands_alone = True
    return lines


def _is_label(line: Line) -> bool:
    return line.text.rstrip("_ ").endswith((":", "："))


def _left_of(entry: Line, others: list[Line]) -> Line | None:
    level = (line for line in others if line.left < entry.left and abs(line.y - entry.y) < 0.7 * line.size)
    return max(level, key=lambda line: line.left, default=None)


def _label_of(entry: _Entry, others: list[Line]) -> Line | None:
    field = entry.line
    if entry.is_box:
        after = [line for line in others if -2 < line.left - field.right < _BAND and line.is_level_with(field)]
        if after:
            return after[0]
    above = [line for line in others if 0 < field.y - line.y < 1.5 * _BAND and abs(line.left - field.left) < _BAND]
    labels = (_left_of(field, others), max(above, key=lambda line: line.y, default=None))
    return next((label for label in labels if label and not label.stands_alone), None)


def _entries(page: pypdfium2.PdfPage) -> Iterator[_Entry]:
    form = page.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page) if form else 0):
        field = raw.FPDFPage_GetAnnot(page, index)
        try:
            is_box = raw.FPDFAnnot_GetFormFieldType(form, field) in _BOXES
            if is_box:
                value = "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
            else:
                value = _string(raw.FPDFAnnot_GetFormFieldValue, form, field)
            name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
            name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, field)
            box = raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(field, box)
        finally:
            raw.FPDFPage_CloseAnnot(field)
        if value:
            baseline = box.top - min(0.75 * (box.top - box.bottom), 14)
            yield _Entry(Line(value, box.left, box.right, -baseline, 10), name, is_box)


def _string(get: Callable[..., int], form: object, field: object) -> str:
    size = get(form, field, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(form, field, buffer, size)
    return one_line(bytes(buffer).decode("utf-16-le", "replace"))
