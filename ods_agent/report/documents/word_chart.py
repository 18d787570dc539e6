"""A chart as Word's own, with the workbook that "Edit Data" opens."""

from pathlib import Path
from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm
from docx.text.paragraph import Paragraph
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from ods_agent.core.text import columns
from ods_agent.report.charts import COLOURS, Chart
from ods_agent.report.sheets.grid import Grid, GridRow
from ods_agent.report.sheets.workbook import workbook_of

_DRAWING = Markup(
    f'<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline><wp:extent cx="{{width}}" cy="{{height}}"/>'
    '<wp:docPr id="{number}" name="Chart {number}" descr="{title}"/><a:graphic>'
    '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart"><c:chart r:id="{relation}"/>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing>"
)
_TALLEST = 160  # millimetres, which a page that is turned sideways has too


def add_chart(paragraph: Paragraph, chart: Chart, number: int) -> None:
    """`number` is the only one of its kind in the document."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("chart.xml.j2").read_text(encoding="utf-8"))
    xml, package = template.render(chart=chart, colours=COLOURS).encode(), paragraph.part.package
    part = Part(PackURI(f"/word/charts/chart{number}.xml"), CONTENT_TYPE.DML_CHART, xml, package)
    data = Part(PackURI(f"/word/embeddings/data{number}.xlsx"), CONTENT_TYPE.SML_SHEET, _workbook(chart), package)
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
