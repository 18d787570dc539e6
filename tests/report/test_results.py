"""A query's result in the page, the Word file and the PDF: its source, its table and its chart."""

import re
import shutil
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import openpyxl
import pypdfium2
import pytest
from lxml import html
from servers import prompt_of

from ods_agent import Agent, ask
from ods_agent.citations.documents.reading import document_as_markdown
from ods_agent.cli.saving import rendered
from ods_agent.report.html.chart_svg import svg_of
from ods_agent.report.results import charts_of
from ods_agent.runs.folder import RunFolder
from ods_agent.sources.formats.office.charts import chart_blocks

pytestmark = pytest.mark.xdist_group("browser")
needs_chromium = pytest.mark.skipif(
    not (find_spec("playwright") and (shutil.which("chromium") or shutil.which("chromium-browser"))),
    reason="needs the browser extra and Chromium",
)
ODD = "[9] </text><b>&"
SQL = "SELECT Region, sum(Amount) AS total FROM orders WHERE Region <> 'Quillon' GROUP BY 1 ORDER BY 2 DESC"


@pytest.fixture
def run(model, tmp_path):
    def asked():
        (tmp_path / "orders.csv").write_text(f"Region,Amount\nNorth,70\nNorth,50\n{ODD},60\n=A1,-30\n", "utf-8")
        model.queue({"sufficient": False, "sql": [SQL]}, kind="AssessmentReply")
        model.defaults["text"] = lambda request: "The total of North is 120. [{}]".format(
            *re.findall(r"<source \[(\d+)\]>\nQuery over", prompt_of(request))
        )
        result = ask("Which region sold most?", source=str(tmp_path / "orders.csv"))
        return result, RunFolder(Path(result.run_dir))

    return asked


def words_in(body, form):
    if form == "pdf":
        return " ".join(" ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(body)).split())
    if form == "docx":
        return " ".join(docx.Document(BytesIO(body)).element.xpath("//w:t/text()"))
    return " ".join(html.fromstring(body).xpath("//*[@id='sources' or @id='timeline']//text()"))


def checked(markdown):
    found = Agent(no_model=True).check(markdown)
    return [(c.text, c.sources, c.verdict) for c in found.claims], [(s.id, s.url) for s in found.sources]


@pytest.mark.parametrize("form", ["html", "docx", pytest.param("pdf", marks=[needs_chromium, pytest.mark.slow])])
def test_an_export_shows_the_result_and_is_checked_like_its_markdown(run, form, tmp_path):
    result, folder = run()
    body = rendered(folder, form)
    words = words_in(body, form)
    assert all(part in words for part in (SQL, "over 4 rows of orders.csv", ODD, "-30"))
    assert "skill:" not in words and str(tmp_path) not in words
    markdown = document_as_markdown(f"a.{form}", body.encode() if form == "html" else body)
    assert "=A1" not in markdown
    assert checked(markdown) == checked(result.report)


def test_a_result_of_one_column_is_no_claim_either():
    Path("fees.csv").write_text("Boat,Fee\nAsh,40\nElm,7\n")
    result = ask("How many rows are there?", source="fees.csv", no_model=True)
    body = rendered(RunFolder(Path(result.run_dir)), "docx")
    assert checked(document_as_markdown("a.docx", body)) == checked(result.report)


def test_the_page_draws_bars_to_scale_and_its_timeline_has_the_query(run):
    page = html.fromstring(rendered(run()[1], "html"))
    (chart,) = page.find_class("chart")
    assert chart.xpath("text/text()") == ["total", "North", "120", ODD, "60", "=A1", "-30"]
    (zero, most), (_, half), (start, below) = [
        [float(bar.get(n)[:-1]) for n in ("x", "width")] for bar in chart.iter("rect")
    ]
    assert (half, below, start) == pytest.approx((most / 2, most / 4, zero - most / 4), abs=0.02)
    assert page.xpath("//*[@id='timeline']//div[b='Run a query']//code/text()") == [SQL]
    assert "skill:" not in page.text_content()


def test_a_word_chart_is_native_and_its_labels_stay_text(run):
    package = ZipFile(BytesIO(rendered(run()[1], "docx")))
    (chart,), (data,) = ([n for n in package.namelist() if re.search(end, n)] for end in (r"chart\d+.xml$", "xlsx$"))
    table = "\n".join(chart_blocks(package.read(chart)))
    assert all(row in table for row in ("| North | 120 |", "</text><b>& | 60 |", "| =A1 | -30 |"))
    cell = openpyxl.load_workbook(BytesIO(package.read(data))).active["A4"]
    assert (cell.value, cell.data_type) == ("=A1", "s")


@pytest.mark.parametrize("form", ["html", "docx"])
def test_no_result_is_shown_if_the_review_held_something_back(run, model, form):
    model.queue({"problems": [{"kind": "private", "quote": "North", "reason": "a name"}]}, kind="ReviewReply")
    words = words_in(rendered(run()[1], form), form)
    assert "over 4 rows of orders.csv" in words
    assert not any(part in words for part in ("North", "Quillon", "=A1"))


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        ("Region,n", [["a", 1], [None, 2], ["c", None]], [("bars", "a NULL c", "n")]),
        ("Year,n", [[2025, 1], [2024, 2]], [("line", "2024 2025", "n")]),
        ("Month,n", [["2024-12", 1], ["2025-01", -2]], [("line", "2024-12 2025-01", "n")]),
        ("Year,n", [[2024, 9], [2025, 5], [2023, 1]], [("bars", "2024 2025 2023", "n")]),
        ("Stars,n", [[1, 2010], [2, 1990]], [("bars", "1 2", "n")]),
        (
            "k,a,share,b",
            [["x", 900, 0.1, 400], ["y", 80, 0.2, 7]],
            [("bars", "x y", "a · b"), ("bars", "x y", "share")],
        ),
        ("CustomerID,k,count(id)", [[7, "x", 1], [9, "y", 2]], [("bars", "x y", "count(id)")]),
        ("Order,n", [[1711, 9], [1802, 5]], [("bars", "1711 1802", "n")]),
        ("k,order_no", [["x", 1], ["y", 2]], []),
        ("地区,订单号", [["东", 1], ["西", 2]], []),
        ("k,n", [["x", 1]], []),
        ("k,n", [["x", 1], ["y", None]], []),
        ("k,n", [["x", 1], ["x", 2]], []),
        ("n", [[1.5], [2.5]], []),
        ("k,n", [[f"x{n}", n] for n in range(40)], []),
        ("k,a,b,c,d", [["x", 1, 2, 3, 4], ["y", 2, 3, 4, 5]], []),
    ],
)
def test_what_is_drawn(columns, rows, expected):
    charts = charts_of(columns.split(","), rows)
    assert [("line" if c.times else "bars", " ".join(c.labels), c.title) for c in charts] == expected


def test_a_line_keeps_the_distance_of_its_dates_and_breaks_at_a_null():
    (chart,) = charts_of(["Year", "n"], [[2000, 1], [2001, 2], [2002, None], [2010, 3]])
    svg = html.fromstring(svg_of(chart))
    first, second, last = (float(x[:-1]) for x in svg.xpath("circle[@r=3]/@cx"))
    assert (last - first) / (second - first) == pytest.approx(10, abs=0.1)
    assert len(svg.xpath("line[@stroke-width]")) == 1
