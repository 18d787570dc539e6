"""The same sheets, written as each kind of workbook."""

from dataclasses import dataclass, field
from io import BytesIO
from struct import pack
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

FONTS = ["plain", "bold", "struck", "raised", None, "symbol"]  # XLS has no font number 4


@dataclass
class Cell:
    value: object  # a number, a text, or runs as (text, font)
    code: str = "General"
    shown: str = ""  # which only ODS stores
    font: str = "plain"
    comment: str = ""


@dataclass
class Sheet:
    name: str
    rows: list
    hidden: bool = False
    hidden_rows: list = field(default_factory=list)
    hidden_columns: list = field(default_factory=list)

    def numbered(self):
        for number, row in enumerate(self.rows, 1):
            cells = enumerate(row, 1)
            yield number, [(at, c if isinstance(c, Cell) else Cell(c)) for at, c in cells if c is not None]


def zipped(parts):
    saved = BytesIO()
    with ZipFile(saved, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return saved.getvalue()


def unzipped(body):
    with ZipFile(BytesIO(body)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def xlsx(*sheets):
    fonts = {"plain": {}, "bold": {"b": True}, "struck": {"strike": True}, "raised": {"vertAlign": "superscript"}}
    book, saved = Workbook(), BytesIO()
    book.remove(book.active)
    for sheet in sheets:
        made = book.create_sheet(sheet.name)
        made.sheet_state = "hidden" if sheet.hidden else "visible"
        for row, cells in sheet.numbered():
            made.row_dimensions[row].hidden = row in sheet.hidden_rows
            for column, cell in cells:
                value = cell.value
                if isinstance(value, list):
                    value = CellRichText([TextBlock(InlineFont(**fonts[font]), text) for text, font in value])
                target = made.cell(row, column, value)
                target.font = Font(name="Symbol") if cell.font == "symbol" else Font(**fonts[cell.font])
                target.number_format = cell.code
                target.comment = Comment(cell.comment, "Ada") if cell.comment else None
        for column in sheet.hidden_columns:
            made.column_dimensions[get_column_letter(column)].hidden = True
    book.active = next(at for at, sheet in enumerate(sheets) if not sheet.hidden)
    book.save(saved)
    return saved.getvalue()


def ods_of(tables):
    styles = {
        "bold": 'fo:font-weight="bold"',
        "struck": 'style:text-line-through-type="single"',
        "raised": 'style:text-position="super 58%"',
        "symbol": 'style:font-name="Symbol"',
        "hidden": 'table:display="false"',
    }
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text", "fo", "draw")
    )
    defined = "".join(
        f'<style:style style:name="{name}"><style:text-properties {look}/></style:style>'
        for name, look in styles.items()
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{defined}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def ods(*sheets):
    def written(cell):
        if cell is None:
            return "<table:table-cell/>"
        runs = cell.value if isinstance(cell.value, list) else []
        text = "".join(f'<text:span text:style-name="{font}">{escape(text)}</text:span>' for text, font in runs)
        value = f'office:value="{cell.value}"' if isinstance(cell.value, int | float) else ""
        note = f"<office:annotation><text:p>{cell.comment}</text:p></office:annotation>" if cell.comment else ""
        line = f"<text:p>{text or escape(cell.shown or str(cell.value))}</text:p>"
        return f'<table:table-cell table:style-name="{cell.font}" {value}>{note}{line}</table:table-cell>'

    hide, text = ' table:visibility="collapse"', ""
    for sheet in sheets:
        text += f'<table:table table:name="{sheet.name}" table:style-name="{"hidden" * sheet.hidden}">'
        text += "".join(f"<table:table-column{hide * (at in sheet.hidden_columns)}/>" for at in range(1, 20))
        for row, cells in sheet.numbered():
            line = "".join(written(dict(cells).get(at)) for at in range(1, 20))
            text += f"<table:table-row{hide * (row in sheet.hidden_rows)}>{line}</table:table-row>"
        text += "</table:table>"
    return ods_of(text)


def xml(*sheets):
    fonts = {"bold": 'ss:Bold="1"', "struck": 'ss:StrikeThrough="1"', "symbol": 'ss:FontName="Symbol"'}
    tags = {"plain": "Font", "struck": "S", "raised": "Sup"}
    styles = text = ""
    for sheet in sheets:
        text += f'<Worksheet ss:Name="{sheet.name}"><Table>'
        text += "".join(f'<Column ss:Index="{at}" ss:Hidden="1"/>' for at in sheet.hidden_columns)
        for row, cells in sheet.numbered():
            text += f'<Row ss:Hidden="{int(row in sheet.hidden_rows)}">'
            for column, cell in cells:
                style, font = f"s{len(styles)}", f"<Font {fonts.get(cell.font, '')}/>"
                styles += f'<Style ss:ID="{style}">{font}<NumberFormat ss:Format={quoteattr(cell.code)}/></Style>'
                runs = cell.value if isinstance(cell.value, list) else []
                data = "".join(f"<{tags[f]}>{escape(t)}</{tags[f]}>" for t, f in runs) or escape(str(cell.value))
                kind = "Number" if isinstance(cell.value, int | float) else "String"
                note = f"<Comment><Data>{cell.comment}</Data></Comment>" if cell.comment else ""
                text += (
                    f'<Cell ss:Index="{column}" ss:StyleID="{style}"><Data ss:Type="{kind}">{data}</Data>{note}</Cell>'
                )
            text += "</Row>"
        options = "<Visible>SheetHidden</Visible>" * sheet.hidden
        text += f"</Table><WorksheetOptions>{options}</WorksheetOptions></Worksheet>"
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<Workbook xmlns="{space}" xmlns:ss="{space}">'
    return f"{head}<Styles>{styles}</Styles>{text}</Workbook>".encode()


def _record(kind, data=b""):
    return pack("<HH", kind, len(data)) + data


def _string(text, size="<H"):
    return pack(size, len(text)) + b"\1" + text.encode("utf-16-le")


def xls_object(kind, text="", number=99):
    words = _record(0x1B6, pack("<10xHH4x", len(text), 0)) + _record(0x3C, _string(text)[2:])
    return _record(0x5D, pack("<5H16x", 0x15, 18, kind, number, 0)) + words * bool(text)


def xls(*sheets, records=b""):
    """`records` are added to each sheet."""
    styles, strings, streams = [], [], []
    for sheet in sheets:
        stream = _record(0x809, pack("<HH12x", 0x600, 0x10)) + records
        stream += b"".join(_record(0x7D, pack("<6H", at - 1, at - 1, 9, 0, 1, 0)) for at in sheet.hidden_columns)
        stream += b"".join(_record(0x208, pack("<H4xH4xi", row - 1, 255, 0x20)) for row in sheet.hidden_rows)
        for row, cells in sheet.numbered():
            for column, cell in cells:
                place = pack("<3H", row - 1, column - 1, len(styles))
                styles.append(cell)
                if isinstance(cell.value, int | float):
                    stream += _record(0x203, place + pack("<d", cell.value))
                else:
                    stream += _record(0xFD, place + pack("<i", len(strings)))
                    text = changes = b""
                    for words, font in cell.value if isinstance(cell.value, list) else ():
                        changes += pack("<HH", len(text) // 2, FONTS.index(font))
                        text += words.encode("utf-16-le")
                    rich = pack("<HBH", len(text) // 2, 9, len(changes) // 4) + text + changes
                    strings.append(rich if changes else _string(cell.value))
                if cell.comment:
                    stream += xls_object(25, cell.comment, len(styles))
                    stream += _record(0x1C, place[:4] + pack("<HH", 0, len(styles)) + _string("Ada"))
        streams.append(stream + _record(0x0A))
    book = _record(0x809, pack("<HH12x", 0x600, 5))
    for font in filter(None, FONTS):
        look = pack("<5H4x", 200, 8 * (font == "struck"), 8, 700 if font == "bold" else 400, font == "raised")
        book += _record(0x31, look + _string(font.title(), "B"))
    book += b"".join(_record(0x41E, pack("<H", at) + _string(cell.code)) for at, cell in enumerate(styles, 164))
    book += b"".join(_record(0xE0, pack("<HH16x", FONTS.index(c.font), at)) for at, c in enumerate(styles, 164))
    book += _record(0xFC, pack("<ii", len(strings), len(strings)) + b"".join(strings))
    start = len(book) + sum(12 + 2 * len(sheet.name) for sheet in sheets) + 4
    for sheet, stream in zip(sheets, streams, strict=True):
        book += _record(0x85, pack("<iBB", start, sheet.hidden, 0) + _string(sheet.name, "B"))
        start += len(stream)
    return _compound_file(book + _record(0x0A) + b"".join(streams))


def _compound_file(stream):
    """One sector for the table of sectors, one for the directory, and the rest for the workbook."""
    count = max(8, -(-len(stream) // 512))

    def entry(name, kind, child, first, size):
        return pack("<64sHBB3i36xiQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, child, first, size)

    head = bytes.fromhex("d0cf11e0a1b11ae1") + pack("<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    sectors = pack(f"<{count + 2}i", -3, -2, *range(3, count + 2), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, count * 512)
    return (
        head.ljust(512, b"\xff")
        + sectors.ljust(512, b"\xff")
        + directory.ljust(512, b"\0")
        + stream.ljust(count * 512, b"\0")
    )
