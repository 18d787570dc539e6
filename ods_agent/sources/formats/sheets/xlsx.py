"""XLSX. openpyxl, when it streams, tells nothing of merged or hidden cells, comments, shapes or unsaved formulas."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from openpyxl.formula.tokenizer import TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape

from ods_agent.core.records import Omission
from ods_agent.sources.formats.sheets.cells import Cells, Look, margin_texts
from ods_agent.sources.formats.sheets.grid import Cell, Extras, Grid, Merge
from ods_agent.sources.formats.sheets.markup import Element, attributes, is_on, is_zero, name_of, streamed
from ods_agent.sources.formats.sheets.numbers import LOCAL_FORMATS
from ods_agent.sources.formats.signs import sign_font

_PLAIN = Look()
_MARGINS = [f"{pages}{side}" for pages in ("odd", "even", "first") for side in ("Header", "Footer")]
_UNREAD_PARTS: dict[str, Omission] = {
    **dict.fromkeys(("oleObject", "package"), "embedded_object"),
    **dict.fromkeys(("vbaProject", "xlMacrosheet"), "macro"),
    **dict.fromkeys(("chart", "chartEx"), "chart"),
    **dict.fromkeys(("ctrlProp", "control", "dialogsheet"), "other"),
    "diagramData": "drawing",
    "image": "picture",
}

_Text = str | list[tuple[str, Look | None]]  # a run with no look of its own has its cell's


class _Link(NamedTuple):
    kind: str
    part: str


def xlsx_grids(body: bytes, cells: Cells) -> Iterator[Grid]:
    with ZipFile(BytesIO(body)) as archive:
        yield from _Workbook(archive, cells).grids()


class _Workbook:
    def __init__(self, archive: ZipFile, cells: Cells) -> None:
        self.archive, self.cells = archive, cells
        self.parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self.strings: list[_Text] = []
        self.looks: dict[str, Look] = {}
        self.is_uncalculated = False
        self.has_formulas = False  # of the sheet that is being read
        self.shared_formulas: dict[str | None, tuple[str, str | None]] = {}  # each with the cell that it is written for

    def grids(self) -> Iterator[Grid]:
        book = next(part for kind, part in self.links("").values() if kind == "officeDocument")
        links, sheets = self.links(book), []
        for element in self.read(book, "workbookPr", "calcPr", "sheet"):
            self.cells.from_1904 |= is_on(element.get("date1904"))
            self.is_uncalculated |= is_on(element.get("fullCalcOnLoad"))
            if name_of(element) == "sheet":
                sheets.append(attributes(element))
        for kind, part in links.values():
            if kind == "sharedStrings":
                self.strings = [_text(item) for item in self.read(part, "si")]
            elif kind == "styles":
                self.read_styles(part)
        for sheet in sheets:
            if sheet.get("state", "visible") != "visible":
                self.cells.omit("hidden_sheet")
            elif (link := links[sheet["id"]]).kind not in _UNREAD_PARTS:
                extras = Extras()
                self.read_attached(link.part, extras)
                yield self.cells.grid(unescape(sheet["name"]), self.sheet_cells(link.part, extras), extras)

    def read(self, part: str, *names: str) -> Iterator[Element]:
        with self.archive.open(self.parts[part]) as source:
            yield from streamed(source, *names)

    def links(self, part: str) -> dict[str, _Link]:
        """The parts that it refers to. Those of a kind that is not read are counted."""
        folder, name = posixpath.split(part)
        listing, links = posixpath.join(folder, "_rels", f"{name}.rels"), {}
        for link in self.read(listing, "Relationship") if listing in self.parts else ():
            kind = link.get("Type", "").rpartition("/")[2]
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lower()[1:]
            if kind in _UNREAD_PARTS:
                self.cells.omit(_UNREAD_PARTS[kind])
            if target in self.parts:
                links[link.get("Id", "")] = _Link(kind, target)
        return links

    def read_styles(self, part: str) -> None:
        codes: dict[int, str] = dict(BUILTIN_FORMATS)
        fonts: dict[str, Look] = {}
        for group in self.read(part, "numFmts", "fonts", "cellXfs"):
            if name_of(group) == "numFmts":
                codes |= {int(code.get("numFmtId", 0)): code.get("formatCode", "") for code in group}
            elif name_of(group) == "fonts":
                fonts = {str(at): _font(font) for at, font in enumerate(group)}
            else:
                codes |= LOCAL_FORMATS
                for at, style in enumerate(group):
                    code = codes.get(int(style.get("numFmtId", 0))) or "General"
                    self.looks[str(at)] = fonts.get(style.get("fontId", "0"), _PLAIN)._replace(code=code)

    def sheet_cells(self, part: str, extras: Extras) -> Iterator[Cell]:
        row, self.has_formulas = 0, False
        for element in self.read(part, "row", "col", "mergeCell", "dataValidation", *_MARGINS):
            name = name_of(element)
            if name == "row" and name_of(element.getparent()) == "sheetData":  # type: ignore[arg-type]
                row = int(float(element.get("r", row + 1)))
                yield from self.row_cells(element, row, extras)
            elif name == "col" and (is_on(element.get("hidden")) or is_zero(element.get("width"))):
                extras.hidden_columns.append(range(int(element.get("min", 0)), int(element.get("max", 0)) + 1))
            elif name == "mergeCell":
                extras.merges.append(_area(element.get("ref")))
            elif name == "dataValidation" and (prompt := element.get("prompt")):
                down, across = _area(element.get("sqref") or element.findtext("{*}sqref"))
                extras.comments.append((down.start, across.start, unescape(prompt)))
            elif name in _MARGINS:
                extras.margins += [(name[-6:].lower(), text) for text in margin_texts(element.text or "")]
        if self.has_formulas:
            extras.formulas_in = self.parts[part]

    def row_cells(self, element: Element, row: int, extras: Extras) -> Iterator[Cell]:
        column = 0
        for cell in element:
            address = cell.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            look = self.looks.get(cell.get("s", "0"), _PLAIN)
            if len(cell) and (text := self.cell_text(cell, look)):
                if not look.bold:
                    extras.plain_rows.add(row)
                yield row, column, text
        if column and (is_on(element.get("hidden")) or is_zero(element.get("ht"))):
            extras.hidden_rows.add(row)

    def cell_text(self, cell: Element, look: Look) -> str:
        kind, value, formula = cell.get("t"), None, None
        for child in cell:
            name = name_of(child)
            if name == "is":
                return self.written(_text(child), look)
            if name == "f":
                formula, self.has_formulas = child, True
            elif name == "v":
                value = child.text or ""
        if formula is not None:
            if formula.text and formula.get("t") == "shared":
                self.shared_formulas[formula.get("si")] = f"={formula.text}", cell.get("r")
            # A program that cannot calculate saves nothing or 0, and asks for the sums to be done on opening.
            if value in (None, "", "0") if self.is_uncalculated else _is_unsaved(value, kind):
                return self.cells.unsaved(self.formula_text(formula, cell.get("r")))
        if not value:
            return ""
        if kind == "s":
            return self.written(self.strings[int(value)], look)
        if kind == "e" and cell.get("vm"):
            return self.cells.omit("picture")
        if kind == "d":
            return self.cells.typed(self.cells.value(value.removesuffix("T00:00:00"), look), "date", value)
        if kind in ("str", "e", "inlineStr"):
            return self.cells.value(unescape(value), look)
        if kind == "b":
            return self.cells.value(is_on(value), look)
        return self.cells.value(int(value) if value.removeprefix("-").isdecimal() else float(value), look)

    def formula_text(self, formula: Element, address: str | None) -> str:
        """One that was filled down or across is written out only in its first cell."""
        text, origin = self.shared_formulas.get(formula.get("si"), ("", None))
        if formula.text or not (origin and address):
            return f"={formula.text or ''}"
        try:
            return str(Translator(text, origin).translate_formula(address))
        except (TokenizerError, TranslatorError):
            return text

    def written(self, text: _Text, look: Look = _PLAIN) -> str:
        if isinstance(text, str):
            return self.cells.value(text, look)
        return self.cells.rich(((words, own or look) for words, own in text), look.code)

    def read_attached(self, sheet: str, extras: Extras) -> None:
        links = self.links(sheet).values()
        for part in (part for kind, part in links if kind == "threadedComment"):
            for comment in self.read(part, "threadedComment"):
                down, across = _area(comment.get("ref"))
                extras.comments.append((down.start, across.start, comment.findtext("{*}text", "")))
        threads = {comment[:2] for comment in extras.comments}  # each has a copy for older programs
        for kind, part in links:
            if kind == "comments":
                for comment in self.read(part, "comment"):
                    down, across = _area(comment.get("ref"))
                    if (down.start, across.start) not in threads:
                        text = "".join(self.written(_text(text)) for text in comment.iterfind("{*}text"))
                        extras.comments.append((down.start, across.start, text))
            elif kind == "drawing":
                self.links(part)
                for anchor in self.read(part, "twoCellAnchor", "oneCellAnchor", "absoluteAnchor"):
                    row = int(anchor.findtext("{*}from/{*}row") or 0) + 1
                    extras.boxes += [(row, text) for text in self.shape_texts(anchor)]

    def shape_texts(self, anchor: Element) -> Iterator[str]:
        for shape in anchor.iter("{*}sp"):
            if next(shape.iterancestors("{*}Fallback"), None) is not None:
                continue
            lines = [[_shape_run(run) for run in line] for line in shape.iterfind("{*}txBody/{*}p")]
            if shape.find(".//{*}oMath") is not None:
                self.cells.omit("equation")
            elif not any(words for line in lines for words, _ in line):
                self.cells.omit("drawing")
            if is_on(attributes(shape.find("*/{*}cNvPr")).get("hidden")):
                self.cells.left_out["hidden_text"] += any(words for line in lines for words, _ in line)
            else:
                yield "\n".join(map(self.cells.rich, lines))


def _is_unsaved(value: str | None, kind: str | None) -> bool:
    return value is None or (not value and kind != "str")


def _text(item: Element) -> _Text:
    """Less the guide to pronunciation that may follow it."""
    if len(item) == 1 and not len(item[0]):
        text = item[0].text or ""
        return unescape(text) if "_x" in text else text
    runs: list[tuple[str, Look | None]] = []
    for child in item.iterchildren("{*}t", "{*}r"):
        font = child.find("{*}rPr")
        runs.append((unescape(child.findtext("{*}t", child.text or "")), None if font is None else _font(font)))
    return runs


def _font(font: Element) -> Look:
    found = {name_of(child): child.get("val", "1") for child in font}
    shift = {"superscript": 1, "subscript": -1}.get(found.get("vertAlign", ""), 0)
    signs = sign_font(found.get("name") or found.get("rFont"))
    return Look(bold=is_on(found.get("b")), struck=is_on(found.get("strike")), shift=shift, signs=signs)


def _shape_run(run: Element) -> tuple[str, Look]:
    font = attributes(run.find("{*}rPr"))
    height = float(font.get("baseline", "0").rstrip("%"))
    look = Look(struck=font.get("strike", "noStrike") != "noStrike", shift=(height > 0) - (height < 0))
    signs = sign_font(attributes(run.find("{*}rPr/{*}latin")).get("typeface"))
    return "\n" if name_of(run) == "br" else run.findtext("{*}t", ""), look._replace(signs=signs)


def _area(reference: str | None) -> Merge:
    left, top, right, bottom = (edge or 1 for edge in range_boundaries((reference or "A1").split()[0]))
    return range(top, bottom + 1), range(left, right + 1)
