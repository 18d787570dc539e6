"""A report as a Word file."""

from datetime import UTC, datetime
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any

from docx.enum.text import WD_PARAGRAPH_ALIGNMENT, WD_TAB_ALIGNMENT
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part as PackagePart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, RGBColor
from docx.text.paragraph import Paragraph
from markupsafe import Markup

from ods_agent.core.text import columns
from ods_agent.report.documents.handout import Handout, Part, StyledText
from ods_agent.report.documents.word_styles import CARD, STEP, element, empty_document, shading
from ods_agent.report.grid import Grid, GridRow
from ods_agent.report.layout import filled
from ods_agent.report.results import COLOURS, Chart
from ods_agent.report.workbook import workbook_of

_PARAGRAPH_STYLES = {
    "paragraph": "Normal",
    "note": "Quote",
    "caution": "IntenseQuote",
    "code": "SourceCode",
    "source": "Bibliography",
}
_SPAN_STYLES = {"code": "HTMLCode", "citation": "Citation", "sign": "Sign", "flag": "Warning", "quiet": "Detail"}
_RED, _GREEN = RGBColor.from_string("B0211C"), RGBColor.from_string("17663A")
_LEVELS = 9  # of a list in Word
_SHORT_CODE = 20  # lines, which are kept on one page with their citation
_DRAWING = Markup(
    f'<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline><wp:extent cx="{{width}}" cy="{{height}}"/>'
    '<wp:docPr id="{number}" name="Chart {number}" descr="{title}"/><a:graphic>'
    '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart"><c:chart r:id="{relation}"/>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing>"
)
_TALLEST = 160  # millimetres, which a page that is turned sideways has too


def word_file(handout: Handout) -> bytes:
    writer = _WordWriter(handout)
    writer.add_paragraph([StyledText(handout.title)], "Title")
    writer.add_parts(handout.parts)
    writer.add_footer(handout.footer)
    properties = writer.document.core_properties
    properties.title, properties.language = handout.title[:255], handout.language
    properties.author, properties.comments = "ods", ""
    properties.created = properties.modified = datetime.now(UTC)
    writer.document.save(file := BytesIO())
    return file.getvalue()


class _WordWriter:
    def __init__(self, handout: Handout) -> None:
        self.document = empty_document(handout.language, landscape=handout.landscape)
        self._width = Mm(253 if handout.landscape else 166)
        self._numbering = self.document.part.numbering_part.element
        self._ids = count(100)  # above those of the template
        self._end = self.document.add_paragraph()  # adding before it takes constant time
        self._after_table = False

    def add_parts(self, parts: list[Part], depth: int = 0) -> None:
        for part in parts:
            if part.kind in ("ul", "ol"):
                self._add_list(part, min(depth, _LEVELS - 1))
            elif part.kind == "table":
                self._add_table(part, depth)
            elif part.chart:
                _add_chart(self.add_paragraph([], "Normal"), part.chart, next(self._ids))
            elif part.kind == "heading":
                self.add_paragraph(part.spans, f"Heading{min(part.number, 5)}")
            else:
                self._add_text(part, depth)

    def add_paragraph(self, spans: list[StyledText], style: str) -> Paragraph:
        paragraph = self._end.insert_paragraph_before()
        self._fill(paragraph, spans, style)
        if self._after_table and not style.startswith("Heading"):  # a table has no space of its own below it
            paragraph.paragraph_format.space_before = Mm(3.5)
        self._after_table = False
        return paragraph

    def add_footer(self, text: str) -> None:
        footer = self.document.sections[0].footer.paragraphs[0]
        self._fill(footer, [StyledText(f"{text}\t")], "Footer")
        footer.paragraph_format.tab_stops.add_tab_stop(self._width, WD_TAB_ALIGNMENT.RIGHT)
        footer._p.append(element("fldSimple", footer.add_run("1")._r, instr="PAGE"))
        if not self._after_table:  # Word wants a paragraph after a table
            self.document.element.body.remove(self._end._p)

    def _add_text(self, part: Part, depth: int) -> None:
        paragraph = self.add_paragraph(part.spans, _PARAGRAPH_STYLES[part.kind])
        form = paragraph.paragraph_format
        if depth:
            form.left_indent = Emu(STEP * depth)
        if part.kind == "code" and part.spans[0].text.count("\n") < _SHORT_CODE:
            form.keep_together = form.keep_with_next = True
        if part.anchor:
            number = next(self._ids)
            paragraph._p.insert(1, element("bookmarkStart", id=number, name=part.anchor))
            paragraph._p.append(element("bookmarkEnd", id=number))

    def _add_list(self, listing: Part, depth: int) -> None:
        numbering, expected = 0, None
        for item in listing.children:
            if not numbering or (listing.kind == "ol" and item.number != expected):  # a step may have been taken out
                numbering = self._new_numbering(listing.kind, item.number)
            expected = item.number + 1
            place = element("numPr", element("ilvl", val=depth), element("numId", val=numbering))
            self.add_paragraph(item.spans, "ListParagraph")._p.get_or_add_pPr().insert(1, place)  # after its style
            self.add_parts(item.children, depth + 1)

    def _new_numbering(self, kind: str, start: int) -> int:
        """Each list has its own, so that none counts on from another."""
        number = next(self._ids)
        levels = [
            element(
                "lvl",
                element("start", val=start if kind == "ol" else 1),
                element("numFmt", val="decimal" if kind == "ol" else "bullet"),
                element("lvlText", val=f"%{level + 1}." if kind == "ol" else "•–"[level % 2]),
                element("pPr", element("ind", left=STEP.twips * (level + 1), hanging=STEP.twips - 60)),
                ilvl=level,
            )
            for level in range(_LEVELS)
        ]
        self._numbering.insert(0, element("abstractNum", *levels, abstractNumId=number))
        self._numbering.append(element("num", element("abstractNumId", val=number), numId=number))
        return number

    def _add_table(self, part: Part, depth: int) -> None:
        if self._after_table:  # or Word would join the two
            self.add_paragraph([], "TableText")
        indent = Emu(STEP * depth)
        widths = [Emu(int(share * (self._width - indent))) for share in part.shares]
        table = self.document.add_table(0, len(widths), "Table Grid")
        above = next(iter(self._end._p.xpath("preceding-sibling::w:p[1]")), None)
        self._end._p.addprevious(table._tbl)
        table.autofit = False
        table._tbl.tblPr.xpath("w:tblLayout")[0].addprevious(element("tblInd", w=indent.twips, type="dxa"))
        if above is not None and above.style == _PARAGRAPH_STYLES["source"]:  # whose result it is
            above.get_or_add_pPr().keepNext_val = True
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for cells in filter(None, [part.header, *part.rows]):
            row, is_header = table.add_row(), cells is part.header
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            for at, (cell, spans) in enumerate(zip(row.cells, cells, strict=True)):
                self._fill(paragraph := cell.paragraphs[0], spans, "TableText", bold=is_header)
                if at in part.figures:
                    paragraph.alignment = WD_PARAGRAPH_ALIGNMENT.RIGHT
                if is_header:
                    paragraph.paragraph_format.keep_with_next = True
                    cell._tc.get_or_add_tcPr().append(shading(CARD))
            if is_header:
                row._tr.get_or_add_trPr().append(element("tblHeader"))
        self._after_table = True

    def _fill(self, paragraph: Paragraph, spans: list[StyledText], style: str, *, bold: bool = False) -> None:
        paragraph._p.style = style  # by its id, as python-docx would search all styles for a name each time
        for span in spans:
            run = paragraph.add_run(span.text)
            if name := _SPAN_STYLES.get(span.style, "Hyperlink" if span.link else None):
                run._r.style = name
            if span.bold or bold:
                run.bold = True
            if span.italic:
                run.italic = True
            if span.style == "old":
                run.font.strike, run.font.color.rgb = True, _RED
            elif span.style == "new":
                run.underline, run.font.color.rgb = True, _GREEN
            if span.link.startswith("#"):
                paragraph._p.append(element("hyperlink", run._r, anchor=span.link[1:]))
            elif span.link:
                paragraph._p.append(link := element("hyperlink", run._r))
                link.set(qn("r:id"), paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))


def _add_chart(paragraph: Paragraph, chart: Chart, number: int) -> None:
    """As Word's own, with the workbook that "Edit Data" opens. `number` is unique in the document."""
    xml = filled(Path(__file__).with_name("chart.xml.j2"), {"chart": chart, "colours": COLOURS}).encode()
    package = paragraph.part.package
    part = PackagePart(PackURI(f"/word/charts/chart{number}.xml"), CONTENT_TYPE.DML_CHART, xml, package)
    data = PackagePart(
        PackURI(f"/word/embeddings/data{number}.xlsx"), CONTENT_TYPE.SML_SHEET, _workbook(chart), package
    )
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, data, "data")
    row = max(3.5 * len(chart.series) + 2, 9 * (max(map(columns, chart.labels)) > 30))
    height = 70 if chart.times else min(_TALLEST, 24 + row * len(chart.labels))
    relation = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    size = {"width": int(Mm(155)), "height": int(Mm(height))}
    drawing: Any = parse_xml(str(_DRAWING.format(number=number, title=chart.title, relation=relation, **size)))
    paragraph.add_run()._r.append(drawing)


def _workbook(chart: Chart) -> bytes:
    header = [(chart.axis, 30), *((name, 16) for name, _ in chart.series)]
    rows = zip(chart.labels, *(values for _, values in chart.series), strict=True)
    return workbook_of([Grid("Sheet", header, map(GridRow, rows))])
