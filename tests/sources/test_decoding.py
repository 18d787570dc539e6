"""The encoding of a text file, and files whose ending belies them."""

import pytest

from ods_agent.sources.formats import read_page

CHINESE = "灯塔于一八七一年首次点亮，至今仍然立在岛上。"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("预算三万", "gbk"),
        (CHINESE * 50, "gbk"),
        ("The lamp was lit at dusk.\n" * 9000 + CHINESE, "gbk"),
        ("The lamp was lit at dusk.\n" * 9000 + "Zoë", "utf-8"),
        ("The fee is £30 – “net”, for 5 µg at 20°C.", "cp1252"),
        ("Tea £20\nOil ¥5\nSalt ½", "cp1252"),
        ("Маяк был впервые зажжён осенью, и он до сих пор стоит на острове.", "cp1251"),
        ("Маяк был впервые зажжён осенью, и он до сих пор стоит на острове.", "koi8-r"),
        ("Latarnię zapalono po raz pierwszy jesienią i wciąż można ją zobaczyć z południowego brzegu.", "cp1250"),
        (CHINESE, "utf-16"),
        ('Write <meta charset="iso-8859-1"> for a café.', "utf-8"),
    ],
    ids=range(11),
)
def test_text_needs_no_label(text, encoding):
    assert read_page("a.txt", text.encode(encoding)).text == text


@pytest.mark.parametrize(("line", "before"), [("Zoë left the café", 0), (CHINESE, 0), (CHINESE, 30)])
def test_a_bad_byte_costs_only_itself(line, before):
    good = f"{line}\n".encode()
    page = read_page("a.log", good * before + b"bad \xff byte\n" + good * 5)
    assert (page.text.count(line), page.left_out) == (before + 5, {"character": 1})


def test_a_server_or_a_page_may_name_the_encoding():
    body = "Маяк".encode("koi8-r")
    assert read_page("https://a.test/a.txt", body, "text/plain; charset=koi8-r").text == "Маяк"
    assert read_page("a.html", b'<meta charset="koi8-r"><p>' + body).text.endswith("Маяк")


TABLE = "<table><tr><th>Boat</th><th>Fee</th></tr><tr><td>Tern</td><td>30</td></tr></table>"
ROWS = "".join(
    "<Row>" + "".join(f'<Cell><Data ss:Type="String">{cell}</Data></Cell>' for cell in row) + "</Row>"
    for row in [("Boat", "Fee"), ("Tern", "30")]
)
SPACE = "urn:schemas-microsoft-com:office:spreadsheet"


@pytest.mark.parametrize(
    "text",
    [
        f"<style>td {{}}</style>{TABLE}",
        f"MIME-Version: 1.0\nContent-Type: text/html\n\n{TABLE}",
        "Boat\tFee\nTern\t30\nSkua\t40\n",
        f'<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?><Workbook xmlns="{SPACE}" xmlns:ss="{SPACE}">'
        f'<Worksheet ss:Name="Fees"><Table>{ROWS}</Table></Worksheet></Workbook>',
    ],
    ids=["html", "mhtml", "tsv", "xml"],
)
def test_an_export_named_xls_is_read_as_what_it_is(text):
    assert "| Tern | 30 |" in read_page("fees.xls", text.encode()).text
