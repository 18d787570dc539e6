"""A PDF is read as a person reads it, whatever order its words were written in."""

from textwrap import wrap

import pytest
from documents import IMAGE, field, pdf, words

from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.ocr import INSTALL_OCR, ocr_installed

LIFEBOAT = "The lifeboat will move to the north quay in March because the old slipway has cracked from end to end."
CHOIR = "Choir practice moves to Tuesday while the roof of the hall is mended, and new members are welcome to join."
BINS = "Bins will be emptied a day late in the week after the fair, so please keep them behind the gate until then."


def text_of(*pages):
    return read_page("a.pdf", pdf(*pages)).text


def across(*columns):
    """Written line by line across the page."""
    rows = enumerate(zip(*columns, strict=True))
    return [words(cell, 40 + 220 * at, 700 - 13 * row) for row, cells in rows for at, cell in enumerate(cells)]


@pytest.mark.parametrize("stories", [(LIFEBOAT, CHOIR), (LIFEBOAT, CHOIR, BINS)])
def test_columns_are_read_one_after_the_other(stories):
    text = text_of(across(*(wrap(story, 32) for story in stories)))
    assert " ".join(text.split()) == " ".join(("<!-- page 1 -->", *stories))


def test_a_table_is_not_taken_for_columns():
    works = ["Replacement of the north slipway", "Dredging of the inner boat basin", "Painting of the light tower"]
    payers = ["Paid by the harbour trust in full", "Shared with the county council", "Paid from visitors' gifts"]
    assert f"\n{works[1]} {payers[1]}\n" in text_of(across(works, payers))
    table = text_of(across(["Route", "Gannet", "Puffin"], ["Adult", "9", "12"], ["Child", "4", "6"]))
    assert table.endswith("| Route | Adult | Child |\n| --- | --- | --- |\n| Gannet | 9 | 4 |\n| Puffin | 12 | 6 |")


def test_the_entries_of_a_form_stand_beside_their_labels():
    labels = [words("Vessel:", 40, 700), words("Home port", 40, 660), words("Owner:", 40, 500), words("Sign.", 40, 400)]
    entries = [field("f1", "Marigold", 120, 696), field("f2", "Ennis", 40, 638), field("Draught", "2 m", 500, 200)]
    text = text_of([*labels, *entries, words("Ada Voss", 140, 500)])
    assert text.split("\n\n")[1:] == ["Home port: Ennis", "Owner: Ada Voss", "Sign.", "Draught: 2 m"]
    assert "Vessel: Marigold" in text


def test_a_hyphen_at_the_margin_stays_only_if_the_word_needs_it():
    text = text_of("The light-\nhouse has a well-\nknown lamp, a baro-\nmeter and a zor-\nblat. A zor-blat hums.")
    assert text.endswith("The lighthouse has a well-known lamp, a barometer and a zor-blat. A zor-blat hums.")
    assert text_of("It is told in doi:10.5555/light-\nhouse at length.").endswith("10.5555/light-house at length.")


def test_radicals_become_the_characters_that_they_look_like():
    mapping = b"/Encoding << /Differences [65 /uni2F08 /uni2ED4 /uni2F1D] >> /BaseFont"
    assert read_page("a.pdf", pdf("ABC").replace(b"/BaseFont", mapping)).text.endswith("人门口")


def test_a_sentence_crosses_a_page_break_without_the_running_head():
    def page(number, line, *more):
        return [words("Pilot's notes", 40, 780), words(line, 40, 700), *more, words(f"- {number} -", 300, 20)]

    footnote = words("1 See the chart.", 40, 60, size=7)
    first = page(1, "Ships wait outside the bar until the tide has reached the", footnote)
    assert text_of(first, page(2, "Mermaid Stone. Then they enter.")) == (
        "<!-- page 1 -->\nShips wait outside the bar until the tide has reached the Mermaid Stone.\n\n"
        "1 See the chart.\n\n<!-- page 2 -->\nThen they enter."
    )


def test_a_table_of_contents_is_left_out_and_a_price_list_is_not():
    contents = "1 Moorings . . . . . . 2\n2 Prices . . . . . . 3"
    moorings = [words("1 Moorings", 40, 700, size=16), words("Moorings are let by the year.", 40, 670)]
    text = text_of(contents, moorings, "2 Prices\nTea . . . . . . 2\nSoup . . . . . . 3")
    assert text.startswith("<!-- page 2 -->\n#### 1 Moorings\n\nMoorings are let by the year.")
    assert "Soup . . . . . . 3" in text


def test_lines_of_prose_that_end_in_a_number_are_no_table_of_contents():
    clause = "Each missed call earns a credit of 1\nper cent of the fee.\nIt is paid monthly.\nIt is capped."
    assert text_of(f"{clause}\n{clause}", clause).count("earns a credit of 1") == 3


def test_an_exponent_is_not_run_into_its_number():
    assert text_of([words("It holds 10", 40, 700), words("6", 88, 704, size=7)]).endswith("It holds 10^6")


@pytest.mark.skipif(ocr_installed(), reason="needs the ocr extra to be absent")
def test_scanned_pages_are_named():
    page = read_page("a.pdf", pdf("Typed.", IMAGE, IMAGE, "", IMAGE))
    assert page.unread == [f"Pages 2-3, 5 are scanned, which needs OCR. {INSTALL_OCR}"]
