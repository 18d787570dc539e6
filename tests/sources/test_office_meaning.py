"""What a document or slide shows is read unchanged, and what is not read is counted."""

from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from documents import archive
from office_files import chart, deck, drawn_run, epub, frame, odt, para, points, read, rtf, run, shape, word, xml

UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def field(code, form="", result=""):
    begin, middle, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"' for kind in ("begin", "separate", "end"))
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return f"{begin}><w:ffData>{form}</w:ffData></w:fldChar></w:r>{code}{middle}/></w:r>{result}{end}/></w:r>"


def control(properties, text):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{run(text)}</w:sdtContent></w:sdt>"


def numbered(text, level, key=1, more=""):
    return para(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{key}"/></w:numPr>{more}')


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        (run("5") + "<w:r><w:noBreakHyphen/><w:t>10</w:t><w:softHyphen/><w:t>mg</w:t></w:r>", "5-10mg"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "µg"),
        (run("³5", '<w:rFonts w:ascii="Symbol"/>'), "≥5"),
        (run("10") + run("–", UP) + run("6", UP + "<w:i/>"), "10^-6"),
        (run("2") + run("n+1", UP) + run(" on the 1") + run("st", UP), "2^(n+1) on the 1st"),
        (run("3") + run("1", UP) + run("/") + run("2", DOWN), "3 1/2"),
        (run("101") + run("2", DOWN) + run(" H") + run("2", DOWN) + run("O"), "101_2 H2O"),
        (field("FORMCHECKBOX", '<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (field("", '<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'), "B"),
        (control('<x:checkbox><x:checked x:val="1"/></x:checkbox>', "R"), "☒"),
        (field(field("REF a", result=run("7")), result=run("Due")), "Due"),
        ('<w:r><w:fldChar w:fldCharType="end"/></w:r>' + field("DATE", result=run("May")), "May"),
        (field(r'SYMBOL 177 \f "Symbol"') + run("2"), "±2"),
    ],
    ids=lambda given: given[:12],
)
def test_word_signs_and_fields(runs, shown):
    assert read(word(para(runs))) == ([shown], {})


def test_word_leaves_out_and_counts_what_it_does_not_show():
    styles = '<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
    styles += '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    body = (
        para(run("Pay ") + run("x", "<w:vanish/>") + run("y", '<w:rStyle w:val="B"/>') + run("now."))
        + para(run("z") + run("Shown.", '<w:vanish w:val="0"/>'), '<w:pStyle w:val="B"/>')
        + para(f"<w:del>{run('9')}</w:del><w:ins>{run('8')}</w:ins>" + run("7", "<w:dstrike/>"))
        + para(control("<w:showingPlcHdr/>", "Choose an item") + '<w:r><w:sym w:font="Wingdings" w:char="21"/></w:r>')
        + para('<w:r><w:drawing><x:pic/></w:drawing><w:object><x:OLEObject ProgID="Equation.3"/></w:object></w:r>')
    )
    counts = {"hidden_text": 2, "deleted_text": 2, "other": 1, "character": 1, "picture": 1, "equation": 1}
    assert read(word(body, styles=styles)) == (["Pay now.", "Shown.", "8", "\ufffd"], counts)


def test_a_field_that_never_ends_does_not_swallow_the_text():
    body = para('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + para("Still here.")
    assert read(word(body)) == (["Still here."], {"other": 1})


def test_word_counts_headings_and_clauses_as_it_shows_them():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (start, kind, text) in enumerate([(3, "decimal", "%1."), (1, "lowerRoman", "%1(%2)")])
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{key}"><w:abstractNumId w:val="0"/>{more}</w:num>' for key, more in [(1, ""), (2, restart)]
    )
    style = '<w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    deleted = numbered(f"<w:del>{run('Gone')}</w:del>", 1, more="<w:rPr><w:del/></w:rPr>")
    body = para("Term", '<w:pStyle w:val="H"/>') + numbered("A", 1) + deleted + numbered("B", 1)
    body += para("Fees", '<w:pStyle w:val="H"/>') + numbered("C", 1) + numbered("D", 0, key=2)
    lines, _ = read(word(body, styles=f'<w:style w:styleId="H">{style}</w:style>', numbering=numbering))
    assert lines == ["# 3. Term", "- 3(i) A", "- 3(ii) B", "# 4. Fees", "- 4(i) C", "9. D"]


def test_word_reads_boxes_notes_charts_and_inserted_files_once():
    box = f"<w:drawing><w:txbxContent>{para('Boxed.')}</w:txbxContent></w:drawing>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    parts = {
        "footnotes.xml": xml("w:footnotes", f'<w:footnote w:id="2">{para("Noted.")}</w:footnote>'),
        "chart.xml": chart(points("tx", ["Tons"]) + points("cat", ["May"]) + points("val", [4], "0.0")),
        "a.html": "<html><body><p>From a page.</p></body></html>",
        "b.rtf": rtf("From RTF."),
        "c.docx": word(para("From Word.")),
        "d.mht": "MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>1=3D1",
    }
    body = para(run("Text.") + f'<w:r>{both}<w:footnoteReference w:id="2"/></w:r>')
    body += para('<w:r><w:drawing><c:chart r:id="chart.xml"/></w:drawing></w:r>')
    body += "".join(f'<w:altChunk r:id="{part}"/>' for part in ("a.html", "b.rtf", "c.docx", "d.mht", "lost"))
    lines, left_out = read(word(body, parts))
    assert lines[:3] == ["Text.", "Boxed.", "Noted."]
    assert lines[5:] == ["| May | 4.0 |", "From a page.", "From RTF.", "From Word.", "1=1"]
    assert left_out == {"embedded_object": 1}


def test_a_word_table_keeps_its_columns_and_loses_its_deleted_rows():
    rows = [("", ["Port", "In", "Out"]), ('<w:gridBefore w:val="1"/>', ["4", "5"]), ("<w:del/>", ["Old", "1", "2"])]
    table = "".join(
        f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{para(text)}</w:tc>' for text in cells)}</w:tr>"
        for properties, cells in rows
    )
    lines, left_out = read(word(f"<w:tbl>{table}</w:tbl>"))
    assert (lines[2:], left_out) == (["|  | 4 | 5 |"], {"deleted_text": 1})


def test_an_old_word_file_is_read_as_it_is_shown():
    lines, left_out = read((Path(__file__).parents[1] / "fixtures/formats/clauses.doc").read_bytes())
    assert lines[:9] == [
        "Boxed 12.",
        "Ref 7",
        "Ines: Check 42.",
        "# 3. Termination",
        "- 3.1 Take 5-10 µg if ≥7.",
        "  - (a) Rate 10^-6 and 10^4 and 20 on the 1st.",
        "# 4. Fees",
        "Shown and new.",
        "☒ Storm ☐ Fire. Plan: Yearly",
    ]
    assert "HID" not in "".join(lines) and left_out["hidden_text"]


def test_rtf_is_read_as_it_is_shown():
    body = (
        r"{\header Ref 7{\v x}\par}4{\f1 m}g {\f1\'b3}5, 10{\super\endash}{\super\i 6} \v y{\b z}\v0 and {\deleted 9}8"
        r"\par{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\ffres25\ffdefres1}}}{\fldrslt}} C:\\v"
        r"{\*\atnauthor Al}{\*\annotation Why?}{\pict 00}"
    )
    lines = ["Ref 7", "Al: Why?", "4µg ≥5, 10^-6 and 8", r"☒ C:\v"]
    assert read(rtf(body)) == (lines, {"hidden_text": 2, "deleted_text": 1, "picture": 1})


def test_odt_is_read_as_it_is_shown():
    styles = (
        '<style:style style:family="text" style:name="A"><style:text-properties text:display="none"/></style:style>'
        '<style:style style:family="text" style:name="B" style:parent-style-name="A"/><text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="I" style:num-suffix="."/></text:list-style>'
    )
    item = "<text:list-item><text:h>{}</text:h></text:list-item></text:list>"
    body = (
        f'<text:list text:style-name="L">{item.format("Term")}<text:p>Pay <text:span text:style-name="B">x</text:span>'
        '<office:annotation><text:p>Why?</text:p></office:annotation><draw:frame><draw:object xmlns:k="http://www.w3.'
        'org/1999/xlink" k:href="./One"/><draw:image/></draw:frame></text:p><text:section text:display="none"><text:p>'
        "y</text:p></text:section><draw:frame><draw:text-box><text:p>Boxed.</text:p></draw:text-box></draw:frame>"
        f'<text:list text:style-name="L" text:continue-numbering="true">{item.format("Fees")}'
    )
    half = {"One/content.xml": "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"}
    lines = ["Why?", "# I. Term", r"Pay $\frac{1}{2}$", "Boxed.", "# II. Fees"]
    assert read(odt(body, styles, half)) == (lines, {"hidden_text": 2})


def test_a_book_is_read_as_it_is_shown():
    body = (
        '<p>10<span class="u">3</span>&nbsp;&micro;g <b class="h">x<b>y</b></b>at <i hidden="">z</i>10<sup><i>–2</i>'
        "</sup><del>9</del><!-- <sup> --></p><dl><dt>Berth 1</dt><dd>2 m</dd></dl>"
    )
    lines = ["10^3 µg at 10^-2", "Berth 1", "2 m"]
    css = "span.u { vertical-align: super } .k, .h { display: none }"
    assert read(epub(body, css)) == (lines, {"hidden_text": 2, "deleted_text": 1})


def test_a_chapter_that_cannot_be_read_is_counted():
    with ZipFile(BytesIO(epub("<p>One.</p>"))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    parts["b.opf"] = parts["b.opf"].replace(b"</spine>", b'<itemref idref="lost"/></spine>')
    assert read(archive(parts)) == (["One."], {"other": 1})


def test_slides_leave_out_what_is_hidden_and_number_their_items():
    item = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>'
    items = shape(item + drawn_run("Ask"), item + drawn_run("9", 'strike="sngStrike"') + drawn_run("Pay"))
    shown = shape("Plan", role="title") + items + shape("x", attributes='hidden="1"') + "<p:pic><p:nvPicPr/></p:pic>"
    counts = {"hidden_slide": 1, "hidden_text": 1, "deleted_text": 1, "picture": 1}
    assert read(deck(shape("y"), shown, hidden=[1])) == (["## Plan", "- b) Ask", "- c) Pay"], counts)


def test_smart_art_is_a_nested_list():
    nodes = "".join(f'<dgm:pt modelId="{n}"><dgm:t><a:p>{drawn_run(n)}</a:p></dgm:t></dgm:pt>' for n in "CBA")
    links = '<dgm:cxn srcId="A" destId="C" srcOrd="1"/><dgm:cxn srcId="A" destId="B" srcOrd="0"/>'
    data = xml("dgm:dataModel", f"<dgm:ptLst>{nodes}</dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>")
    lines, _ = read(deck(frame('<dgm:relIds r:dm="data.xml"/>'), parts={"data.xml": data}))
    assert lines[1:] == ["- A", "  - B", "  - C"]


def test_a_chart_shows_its_values_under_their_own_dates():
    days = points("cat", [45292, 45293, 45294], "m/d/yyyy")
    share = points("tx", ["Share"]) + days + points("val", [0.41, None, 0.125], "0.0%")
    net = points("tx", ["Net"]) + days + points("val", [None, -1200, 5], "#,##0;[Red]#,##0")
    slide = frame('<c:chart r:id="chart.xml"/>') + frame('<c:chart r:id="lost"/>')
    lines, left_out = read(deck(slide, parts={"chart.xml": chart(share, net)}))
    assert lines[1] == "|  | Share | Net |"
    assert lines[3:] == ["| 2024-01-01 | 41.0% |  |", "| 2024-01-02 |  | -1,200 |", "| 2024-01-03 | 12.5% | 5 |"]
    assert left_out == {"chart": 1}
