"""ODS. The file holds each cell's text as it was shown, which the libraries for it pass over for its value."""

import re
from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

from ods_agent.core.records import Omission
from ods_agent.sources.formats.sheets.cells import Cells, Look, Run
from ods_agent.sources.formats.sheets.grid import LEFT_OUT, Cell, Extras, Grid, check_size
from ods_agent.sources.formats.sheets.markup import Element, attributes, is_zero, name_of, streamed
from ods_agent.sources.formats.sheets.numbers import signed, written_in_full
from ods_agent.sources.formats.signs import sign_font

_PLAIN = Look()
_LINES = ("p", "h", "list")
_BLANKS = {"s": " ", "tab": "\t", "line-break": "\n", "p": " "}
_MOST_SPACES = 1000
_FIELDS = ("sheet-name", "title", "date", "time", "file-name")
_OBJECTS: dict[str, Omission] = {
    "object": "chart",
    "object-ole": "embedded_object",
    "plugin": "recording",
    "image": "picture",
}
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"  # LibreOffice adds another of this name
_VALUES = ("value", "date-value", "time-value", "boolean-value", "string-value")


def ods_grids(body: bytes, cells: Cells) -> Iterator[Grid]:
    with ZipFile(BytesIO(body)) as archive:
        names, book = archive.namelist(), _OpenDocumentBook(cells)
        cells.left_out["macro"] += any(name.startswith(("Basic/", "Scripts/")) for name in names)
        if "styles.xml" in names:
            with archive.open("styles.xml") as source:
                for element in streamed(source, "style", "master-page"):
                    (book.add_style if name_of(element) == "style" else book.add_page)(element)
        with archive.open("content.xml") as source:
            yield from book.grids(
                streamed(source, "style", "table", "table-column", "table-row", "shapes", "help-message")
            )


class _OpenDocumentBook:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.styles: dict[str, dict[str, str]] = {}
        self.looks: dict[tuple[str, Look], Look] = {}
        self.margins: dict[str, list[tuple[str, str]]] = {}
        self.column_styles: list[str] = []

    def add_style(self, element: Element) -> None:
        own = attributes(element)
        for properties in element:
            own |= attributes(properties)
        inherited = self.styles.get(own.get("parent-style-name", ""), {})
        if any(key.startswith("text-line-through") for key in own):  # either of two keys may say it
            inherited = {key: value for key, value in inherited.items() if not key.startswith("text-line-through")}
        self.styles[own.get("name", "")] = inherited | own

    def add_page(self, page: Element) -> None:
        self.margins[attributes(page).get("name", "")] = [
            (name_of(side)[:6], text)
            for side in page
            if name_of(side).startswith(("header", "footer")) and attributes(side).get("display") != "false"
            for line in side.iter("{*}p")
            if line.find(".//{*}page-number") is None
            and any(map(str.isalnum, text := self.cells.rich(self.runs(line, _PLAIN, _FIELDS))))
        ]

    def look(self, name: str, outer: Look) -> Look:
        if (name, outer) not in self.looks:
            style = self.styles.get(name, {})
            height = style.get("text-position", "0").split()[0].rstrip("%").replace("super", "1").replace("sub", "-1")
            is_masked = style.get("display") == "none" or "hidden-and" in style.get("cell-protect", "")
            strokes = [style[key] for key in ("text-line-through-style", "text-line-through-type") if key in style]
            font = style.get("font-name") or style.get("font-family")
            self.looks[name, outer] = Look(
                code=";;;" if is_masked else outer.code,
                bold=style.get("font-weight") == "bold",
                struck="none" not in strokes if strokes else outer.struck,
                signs=sign_font(font.rstrip("1")) if font else outer.signs,  # a font may be declared twice
                shift=(float(height) > 0) - (float(height) < 0) if "text-position" in style else outer.shift,
            )
        return self.looks[name, outer]

    def grids(self, elements: Iterator[Element]) -> Iterator[Grid]:
        found: list[Cell] = []
        extras, row = Extras(), 1
        table, style = None, {}
        for element in elements:
            name, own = name_of(element), attributes(element)
            if name == "style":
                self.add_style(element)
                continue
            if name == "help-message":
                self.cells.left_out["comment"] += len(element) > 0
                continue
            if (outer := [element, *element.iterancestors("{*}table")][-1]) is not table:
                table, style = outer, self.styles.get(attributes(outer).get("style-name", ""), {})
            if style.get("display") == "false":
                self.cells.left_out["hidden_sheet"] += element is table
            elif element is table:
                extras.margins += self.margins.get(style.get("master-page-name", ""), [])
                yield self.cells.grid(own.get("name", ""), found, extras)
                found, extras, row, self.column_styles = [], Extras(), 1, []
            elif name == "shapes":
                for shape in element:
                    self.add_shape(shape, 1, extras)
            elif name == "table-column":
                start, count = len(self.column_styles), int(own.get("number-columns-repeated", 1))
                check_size(start + count)
                self.column_styles += [own.get("default-cell-style-name", "")] * count
                if self.is_hidden(own, "column-width"):
                    extras.hidden_columns.append(range(start, start + count))
            elif name == "table-row":
                rows, before = range(row, row + int(own.get("number-rows-repeated", 1))), len(found)
                self.add_row(element, rows, own.get("default-cell-style-name"), found, extras)
                if len(found) > before and self.is_hidden(own, "row-height"):
                    extras.hidden_rows.update(rows)
                row = rows.stop

    def is_hidden(self, own: dict[str, str], size: str) -> bool:
        style = self.styles.get(own.get("style-name", ""), {})
        return own.get("visibility", "visible") != "visible" or is_zero(style.get(size))

    def add_row(self, row: Element, rows: range, style: str | None, found: list[Cell], extras: Extras) -> None:
        end = 0
        for cell in row:
            own = attributes(cell)
            column, end = end, end + int(own.get("number-columns-repeated", 1))
            look = self.look(own.get("style-name") or style or "".join(self.column_styles[column : column + 1]), _PLAIN)
            lines = []
            for child in cell:
                if (name := name_of(child)) in _LINES:
                    lines.append(child)
                elif name == "annotation":
                    extras.comments.append((rows.start, column, self.text(child.findall("{*}p"), _PLAIN)))
                elif name != "detective":
                    self.add_shape(child, rows.start, extras)
            if text := self.cell_text(lines, own, look):
                kind = cell.get(_VALUE_TYPE, "")
                if stored := own.get(f"{kind}-value") or own.get("value"):
                    text = self.cells.typed(text, kind, stored)
                check_size(len(found) + len(rows) * (end - column))
                found += [(down, across, text) for down in rows for across in range(column, end)]
                if not look.bold:
                    extras.plain_rows.update(rows)
                height, width = int(own.get("number-rows-spanned", 1)), int(own.get("number-columns-spanned", 1))
                if height * width > 1:
                    extras.merges.append((range(rows.start, rows.start + height), range(column, column + width)))

    def cell_text(self, lines: list[Element], own: dict[str, str], look: Look) -> str:
        text = self.text(lines, look)
        is_shown = self.cells.in_full and text not in ("", LEFT_OUT)
        if is_shown and "date-value" in own:
            return own["date-value"].removesuffix("T00:00:00")
        if is_shown and "value" in own and not re.fullmatch(r"0\d+", text):  # which is an identifier
            return written_in_full(float(own["value"]), text)
        if text.strip("#") or (text and "value" not in own):
            return signed(text, -1) if own.get("value", "").startswith("-") else text
        value = next((own[name] for name in _VALUES if name in own), None)
        if value is None:
            return self.cells.unsaved(own["formula"].removeprefix("of:")) if "formula" in own and not lines else ""
        if lines and not text and value.strip("0."):  # its format shows nothing
            look = Look(";;;")
        return self.cells.value(value, look)

    def text(self, lines: list[Element], look: Look) -> str:
        if len(lines) == 1 and not len(lines[0]):
            return self.cells.value(lines[0].text or "", look)
        runs = [run for line in lines for run in (("\n", look), *self.runs(line, look))]
        return self.cells.rich(runs[1:], look.code) if runs else ""

    def runs(self, element: Element, look: Look, skipped: tuple[str, ...] = ()) -> Iterator[Run]:
        yield element.text or "", look
        for child in element:
            inner = self.look(attributes(child).get("style-name", ""), look)
            if blank := _BLANKS.get(name_of(child)):
                yield blank * min(int(attributes(child).get("c", 1)), _MOST_SPACES), look
            if inner.code != look.code:
                self.cells.omit("hidden_text")
            elif name_of(child) not in skipped:
                yield from self.runs(child, inner, skipped)
            yield child.tail or "", look

    def add_shape(self, shape: Element, row: int, extras: Extras) -> None:
        if name_of(shape) in ("g", "a"):
            for inner in shape:
                self.add_shape(inner, row, extras)
            return
        if text := self.text(list(shape.iter("{*}p")), _PLAIN).strip():
            extras.boxes.append((row, text))
        # An object comes before the picture that stands in for it.
        if kinds := [_OBJECTS[name] for name in map(name_of, shape) if name in _OBJECTS]:
            self.cells.omit(kinds[0])
        elif not text:
            self.cells.omit("drawing")
