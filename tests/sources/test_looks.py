"""What styles, fonts and forms say is read as a person sees it."""

import re
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from documents import archive, pdf, words

from ods_agent.sources.formats import read_page

PROSE = "<p>The ferry leaves the north quay every hour, and takes about twenty minutes to reach the island.</p>"


def said(page):
    return " ".join(re.sub("<!--.*?-->", "", page.text).replace(PROSE[3:-4], "").split())


def read(body, css=""):
    return read_page("a.html", f"<html><style>{css}</style><main>{PROSE}{body}{PROSE}</main></html>".encode())


@pytest.mark.parametrize(
    "selector", ["div.z p", ".z > p", "#k p:first-child", "p.a.b", "p[lang=en]", "i::after, main .z .a", "hr + div p"]
)
def test_any_selector_hides(selector):
    css = f".z {{ display: flex }} {selector} {{ display: none }}"
    page = read("<hr><div class=z id=k><p class='a b' lang=en>Code 7</p></div><p>Fare 9.</p>", css)
    assert "Code" not in page.text and "Fare 9." in page.text


@pytest.mark.parametrize(
    "css",
    [
        "main > b { display: none }",
        ".y b { display: none }",
        ".z b::before, .z:hover b { display: none }",
        ".z b { display: none } .z.on b { display: inline }",
        ".z:not(.active) b, [v-cloak] { display: none }",
    ],
)
def test_a_rule_for_something_else_or_for_a_passing_state_hides_nothing(css):
    assert said(read("<p class=z v-cloak>The fare is <b>9</b>.</p>", css)) == "The fare is 9."


def test_short_hidden_text_is_counted_unless_it_labels_a_button():
    table = "<table><tr><th>Route<th>Fare<tr><td>Gannet<td>9<tr hidden><td>Puffin<td>12</table>"
    page = read(f"<p>Fare <b>9 <i hidden>8</i></b> pounds.<button><i hidden>Close</i></button></p>{table}")
    assert ("Puffin" in page.text, page.left_out) == (False, {"hidden_text": 2})
    mail = read_page("a.eml", b"From: a@b.test\nContent-Type: text/html\n\n<p>No, 90.</p><div hidden>Yes</div>")
    assert mail.left_out == {"hidden_text": 1}
    sheet = read_page("a.xls", table.encode())
    assert ("| Puffin | 12 | (hidden row) |" in sheet.text, sheet.left_out) == (True, {})


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("<p>Take 5<font face=Symbol>m</font>g.", "Take 5µg."),
        ("<p>If <span style='font:9pt \"Symbol\"'><b>³</b> 5 µ<i style='font-family:Lato'>g.</i></span>", "If ≥ 5 µg."),
        ("<p>Take 5 <span class=sign>m</span>g.", "Take 5 µg."),
        ("<p>Take 5 <span style='font-family:Segoe UI Symbol;mso-bidi-font-family:Symbol'>m</span>g.", "Take 5 mg."),
        ("<p>Take 1<span class=up>1</span><span>/</span><sub><i>2</i></sub>.", "Take 1 1/2."),
        ("<p>It is 2<sup>2<sup>3</sup></sup> or $500<sup><a href=#n>23</a></sup>.", "It is 2^(2^3) or $500^23."),
        ("<p>Sizes <span style='display:block'>5</span><span class=line>10</span>20.", "Sizes 5 10 20."),
        ("<ol start=4><li>Go.<li value=9>Sit.<li hidden>No.<li>Eat.</ol>", "4. Go. 9. Sit. 10. Eat."),
        ("<ol reversed><li>Go.<li>Sit.</ol><ol start=2020><li>Eat.</ol>", "2. Go. 1. Sit. - 2020. Eat."),
        ("<ol type=a start=27><li>Go.<li>Sit.<li type=I value=4>Eat.</ol>", "- aa. Go. - ab. Sit. - IV. Eat."),
        ("<ol style='list-style-type:upper-alpha'><li class=old>Go.<li>Sit.</ol>", "- B. Sit."),
        ("<p><input type=checkbox> Paid <input type=radio checked> Due.", "☐ Paid ☒ Due."),
        ("<p>Buy <input value=12><select><option>red<option selected>blue</select> pens.", "Buy 12 blue pens."),
        ("<p>Note <textarea>4 bags</textarea> left.", "Note 4 bags left."),
        ("<p>Go.<input type=password value=x><input type=hidden value=y><textarea><b>z</b></textarea>", "Go."),
    ],
)  # fmt: skip
def test_html_is_read_as_it_is_shown(body, shown):
    css = "p .sign{font-family:Symbol,serif} .up{vertical-align:super}"
    css += "p>.line{display:block} .old{text-decoration:line-through}"
    assert said(read(body, css)) == shown


@pytest.mark.parametrize("name", ["a.md", "a.html"])
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("1<sup>1</sup>/<sub>2</sub>", "1 1/2"),
        ("2<sup>3</sup>&frasl;4", "2 3/4"),
        ("10<sup>3</sup>/5", "10^3/5"),
        ("$19<sup>99</sup> or €1,200<sup>.15</sup>", "$19.99 or €1,200.15"),
        ("$10<sup>12</sup>", "$10^12"),
    ],
)
def test_fractions_and_cents_are_no_powers(name, written, shown):
    assert said(read_page(name, f"<p>Take {written} now.</p>".encode())) == f"Take {shown} now."


@pytest.mark.parametrize(
    "text", ["If a<b and c>d, stop.", "If n<i or x=1 and p>q.", "If a<p and c>d.", "A Box<B> here."]
)
def test_a_comparison_in_markdown_is_no_tag(text):
    assert said(read_page("a.md", text.encode())) == text


def test_a_fraction_in_an_old_word_file():
    page = read_page("a.doc", (Path(__file__).parents[1] / "fixtures/formats/fraction.doc").read_bytes())
    assert said(page) == "Take 1 1/2 of 10^3/5 H2O in 101_2."


@pytest.mark.parametrize(("drop", "shown"), [(1.5, "Take 2 1/4 now"), (0, "Take 2^1/4 now")])
def test_a_fraction_in_a_pdf(drop, shown):
    drawn = f"BT /F 10 Tf 40 700 Td (Take 2) Tj 4 Ts (1) Tj 0 Ts (/) Tj -{drop} Ts (4) Tj 0 Ts ( now) Tj ET"
    assert said(read_page("a.pdf", pdf([drawn]))).replace(" /", "/") == shown


@pytest.mark.parametrize(("font", "shown"), [(b"OpenSymbol", "5 µ"), (b"Symbola", "5 m")])
def test_a_letter_in_a_pdfs_symbol_font_is_the_sign_that_it_draws(font, shown):
    body = pdf([words("5 m", 40, 700)]).replace(b"/Helvetica", b"/" + font + b" /Encoding /WinAnsiEncoding")
    assert said(read_page("a.pdf", body)) == shown


@pytest.mark.parametrize(("height", "is_hidden"), [("0", True), ("0.00", True), ("0.75", False)])
def test_a_row_of_no_height_is_hidden(height, is_hidden):
    book, saved = openpyxl.Workbook(), BytesIO()
    for row in (["Route", "Fare"], ["Gannet", 9]):
        book.active.append(row)
    book.save(saved)
    with ZipFile(saved) as files:
        parts = {n: files.read(n).decode().replace('<row r="2"', f'<row r="2" ht="{height}"') for n in files.namelist()}
    assert ("(hidden row)" in read_page("a.xlsx", archive(parts)).text) == is_hidden
