"""What a PDF hides or crosses out is left out and counted, and what was added to it is read."""

from io import BytesIO

import pypdfium2
import pytest
from documents import field, pdf, words

from ods_agent.sources.formats import read_page

SHOWN = words("The fare is fixed.", 40, 700)
SECRET = words("Code 4417", 40, 600)
PICTURE = "q 800 0 0 700 20 20 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
FARES = words("Pay 40 35 pounds.", 40, 700)  # 40 runs from 60 to 71


def read(*parts):
    page = read_page("a.pdf", pdf(list(parts)))
    return page.text.removeprefix("<!-- page 1 -->\n"), page.left_out


def note(kind, more):
    return f"<< /Type /Annot /Subtype /{kind} /Rect [59 697 72 709] {more} >>"


@pytest.mark.parametrize(
    "line",
    [
        "0.5 w 60 703 m 71 703 l S",
        "60 702.5 11 0.6 re f",
        note("StrikeOut", "/QuadPoints [59 709 72 709 59 697 72 697]"),
        note("StrikeOut", ""),
    ],
)
def test_crossed_out_text_is_left_out(line):
    assert read(FARES, line) == ("Pay 35 pounds.", {"deleted_text": 1})


@pytest.mark.parametrize("line", ["60 698.5 m 71 698.5 l S", "0 703 m 800 703 l S", "1 G 60 703 m 71 703 l S"])
def test_an_underline_or_a_long_rule_crosses_nothing_out(line):
    assert read(FARES, line) == ("Pay 40 35 pounds.", {})


@pytest.mark.parametrize(
    "hidden",
    [
        f"q 3 Tr {SECRET} Q",
        f"q 1 g {SECRET} Q",
        f"{SECRET} 35 595 90 16 re f",
        f"35 595 90 16 re f {SECRET}",
        words("Code 4417", 40, 900),
        words("Code 4417", 40, 600, size=0.3),
        field("Code", "4417", 40, 600).replace("/FT", "/F 2 /FT"),
        note("Text", "/F 2 /Contents (Code 4417)"),
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert read(SHOWN, hidden) == ("The fare is fixed.", {"hidden_text": 1})


@pytest.mark.parametrize("turn", [0, 90])
def test_a_figure_that_was_painted_over_gives_way_to_the_new_one(turn):
    body = pdf([words("Pay 40", 40, 700), "q 1 g 59 697 14 12 re f Q", words("35", 60, 700)])
    body = body.replace(b"/MediaBox [0 0 900 800]", b"/Rotate %d /MediaBox [9 9 900 800]" % turn)
    assert read_page("a.pdf", body).text.endswith("\nPay 35")


@pytest.mark.parametrize(("state", "expected"), [("OFF", "fixed."), ("ON", "Code 4417")])
def test_a_layer_is_read_only_if_it_is_on(state, expected):
    body = pdf([SHOWN, f"/OC /L BDC {SECRET} EMC"]).replace(b"/Title ()", b"/Type /OCG /Name (L)")
    body = body.replace(b"/AcroForm", f"/OCProperties << /OCGs [4 0 R] /D << /{state} [4 0 R] >> >> /AcroForm".encode())
    body = body.replace(b"/Resources <<", b"/Resources << /Properties << /L 4 0 R >>")
    assert read_page("a.pdf", body).text.endswith(expected)


def test_white_on_black_and_the_text_of_a_scan_are_read():
    assert read(f"35 595 90 16 re f 1 g {SECRET}") == ("Code 4417", {})
    assert read(PICTURE, f"3 Tr {words('Gull ' * 35, 40, 600)}") == (" ".join(["Gull"] * 35), {})


def test_comments_are_read_and_the_rest_is_counted():
    comment = note("Highlight", "/QuadPoints [59 709 72 709 59 697 72 697] /T (Ada) /Contents (Now 45.)")
    text, left_out = read(FARES, comment, note("Stamp", "/Name /Draft"), note("Ink", ""), PICTURE.replace("800", "50"))
    assert text.split("\n\n")[1:] == ['Comment by Ada on "40": Now 45.', "Stamp: Draft"]
    assert left_out == {"drawing": 1, "picture": 1}
    with pypdfium2.PdfDocument(pdf("Typed.")) as document:
        document.new_attachment("fares.txt").set_data(b"9")
        document.save(saved := BytesIO())
    assert read_page("a.pdf", saved.getvalue()).left_out == {"attachment": 1}


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("(10) Tj 4 Ts (6) Tj", "10^6"),
        ("(10) Tj /F 7 Tf 4 Ts (\\2613) Tj", "10^-3"),
        ("(10) Tj /F 7 Tf 4 Ts (-) Tj (12) Tj /F 10 Tf 0 Ts (/kg) Tj", "10^-12/kg"),
        ("(5 m) Tj /F 7 Tf 4 Ts (2) Tj", "5 m^2"),
        ("(In ) Tj /F 7 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts (2019) Tj", "In 1 2019"),
        ("(H) Tj /F 7 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj", "H2O"),
    ],
)
def test_raised_digits_never_join_a_number(drawn, expected):
    assert read(f"BT /F 10 Tf 40 700 Td {drawn} ET")[0] == expected


def test_the_signs_of_the_symbol_font_survive():
    mapping = b"/Encoding << /Differences [65 /uniF02D /uniF06D] >> /BaseFont /SymbolPS /X"
    assert read_page("a.pdf", pdf("A5 B").replace(b"/BaseFont", mapping)).text.endswith("−5 µ")
