"""The entries of a completed form, each put beside its label."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from ods_agent.core.records import Omission
from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.pdf.annotations import box_of, each_annotation, is_hidden, string_of

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_BAND = 20  # points of a page's height, within which a label is looked for


@dataclass
class _FormEntry:
    line: Line  # at the field's first line
    name: str
    is_box: bool = False


def with_entries(lines: list[Line], page: pypdfium2.PdfPage, left_out: Counter[Omission]) -> list[Line]:
    bands: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        bands[int(line.y // _BAND)].append(line)

    def near(line: Line) -> list[Line]:
        return [other for step in (-2, -1, 0, 1) for other in bands[int(line.y // _BAND) + step][:100]]

    # A form that was flattened has its entries as text, written after all the labels.
    flattened = set()
    labelled = {int(line.y // _BAND) + step for line in filter(_is_label, lines) for step in (-1, 0, 1, 2)}
    for before, line in pairwise(lines):
        if int(line.y // _BAND) not in labelled:
            continue
        if not line.is_level_with(before) and not _is_label(line):
            label = _left_of(line, near(line))
            # The line of a second column is level with a colon only by chance, and lies under the one before.
            wrapped = abs(line.left - before.left) < line.size and 0 < line.y - before.y < 1.5 * line.size
            if label and _is_label(label) and (not wrapped or id(before) in flattened):
                label.text, label.stands_alone = f"{label.text.rstrip('_ ')} {line.text}", True
                flattened.add(id(line))
    lines = [line for line in lines if id(line) not in flattened]
    for entry in _entries(page, left_out):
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


def _label_of(entry: _FormEntry, others: list[Line]) -> Line | None:
    field = entry.line
    if entry.is_box:
        after = [line for line in others if -2 < line.left - field.right < _BAND and line.is_level_with(field)]
        if after:
            return after[0]
    above = [line for line in others if 0 < field.y - line.y < 1.5 * _BAND and abs(line.left - field.left) < _BAND]
    labels = (_left_of(field, others), max(above, key=lambda line: line.y, default=None))
    return next((label for label in labels if label and not label.stands_alone), None)


def _entries(page: pypdfium2.PdfPage, left_out: Counter[Omission]) -> Iterator[_FormEntry]:
    form = page.formenv
    for field in each_annotation(page) if form else ():
        is_box = raw.FPDFAnnot_GetFormFieldType(form, field) in _BOXES
        if is_box:
            value = "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
        else:
            value = string_of(raw.FPDFAnnot_GetFormFieldValue, form, field)
        if value and (
            is_hidden(field) or raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
        ):
            left_out["hidden_text"] += 1
        elif value:
            name = string_of(raw.FPDFAnnot_GetFormFieldAlternateName, form, field)
            name = name or string_of(raw.FPDFAnnot_GetFormFieldName, form, field)
            box = box_of(field)
            baseline = box.top - min(0.75 * (box.top - box.bottom), 14)
            yield _FormEntry(Line(value, box.left, box.right, -baseline, 10), name, is_box)
