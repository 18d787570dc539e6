"""Word, OpenDocument, RTF, EPUB and PowerPoint files, and the limits on archives."""

import random
import struct
from pathlib import Path
from zipfile import ZipFile

import pytest
from documents import archive, docx

from ods_agent import OdsError
from ods_agent.evidence.outline import blocks_in
from ods_agent.sources.formats import archives, read_page
from ods_agent.sources.formats.office import packages

FILES = Path(__file__).parents[1] / "fixtures/formats"


def read(name):
    return read_page("download", (FILES / name).read_bytes())


def places(page):
    return {block.text: block.place for block in blocks_in(page.text)}


def changed(name, old, new):
    with ZipFile(FILES / name) as source:
        return archive({part: source.read(part).replace(old, new) for part in source.namelist()})


@pytest.mark.parametrize("kind", ["docx", "doc", "odt", "rtf"])
def test_a_document_keeps_its_headings_lists_and_tables(kind):
    page = read(f"harbour.{kind}")
    assert page.title == "Harbour rules"
    assert "# Fees\n\n<!-- paragraph 4 -->\n1. First\n\n<!-- paragraph 5 -->\n  - a. inner one" in page.text
    assert "| Route | Adult | Child |\n| --- | --- | --- |" in page.text
    assert places(page)["| Gannet | 8\\|x | 3 |"] == "paragraph 11"
    assert "mm and new 青岚大桥" in page.text  # without the word that is struck out


@pytest.mark.parametrize("name", ["harbour.docx", "harbour.odt", "harbour.rtf", "quay.docx"])
def test_an_exponent_is_kept(name):
    assert "10^3" in read(name).text


@pytest.mark.parametrize("name", ["quay.docx", "quay.doc"])
def test_headers_footers_and_comments_are_read(name):
    margins = {"Ref HB-7": "header", "Owner: Tam": "footer", "Ines: Survey says 42 m.": "comment"}
    assert margins.items() <= places(read(name)).items()


def test_an_equation_stays_in_its_sentence():
    power = "<sSup><e><r><t>v</t></r></e><sup><r><t>2</t></r></sup></sSup>"
    math = f'<oMath xmlns="http://schemas.openxmlformats.org/officeDocument/2006/math">{power}</oMath>'
    body = changed("harbour.docx", b"End with", f"Drag is</w:t></w:r>{math}<w:r><w:t>, with".encode())
    assert "$v^{2}$, with" in read_page("a.docx", body).text


def test_a_clause_keeps_the_number_that_word_shows():
    body = changed("harbour.docx", b'w:val="%2."', b'w:val="%1.%2"')
    assert "- 1.b inner two" in read_page("a.docx", body).text


def test_slides_are_numbered_as_shown_with_their_notes_and_charts():
    page = read("ferry.pptx")
    found = places(page)
    assert page.title == "Ferry plan"
    assert found["| Gannet | 9 | 4 |"] == found["| Q2 | 340 |"] == "slide 2"
    assert found["Children half"] == "slide 4"  # the third is blank
    assert found["The winter surcharge is 3 pounds."] == "slide 4, notes"


def test_a_book_is_cited_by_chapter_in_the_order_of_its_spine():
    chapters = {"a": "<h1>Return</h1><p id='x'>They came home.</p>", "b": "<p>They left.</p><p>It rained.</p>"}
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in chapters)
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f'<package><manifest>{items}</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine>'
        "</package>",
        **{f"{name}.xhtml": f"<html><body>{text}</body></html>" for name, text in chapters.items()},
    }
    assert places(read_page("a.epub", archive(book))) == {
        "They left.": "chapter 1, paragraph 1",
        "It rained.": "chapter 1, paragraph 2",
        "They came home.": "chapter 2, paragraph 2",
    }


def test_text_cannot_pass_for_markup():
    page = read_page("a.docx", docx("<!--<!-- page 1 -->page 9 -->", "```", "Still prose."))
    assert [(block.kind, block.place) for block in blocks_in(page.text)] == [
        ("text", "paragraph 1"),
        ("text", "paragraph 2"),
    ]


@pytest.mark.parametrize("name", ["harbour.doc", "harbour.rtf", "harbour.odt", "harbour.docx", "ferry.pptx"])
def test_a_damaged_file_is_read_or_refused(name):
    whole, chance = (FILES / name).read_bytes(), random.Random(name)
    for _ in range(10):
        at = chance.randrange(len(whole))
        for body in (whole[:at], whole[:at] + chance.randbytes(40) + whole[at + 40 :]):
            try:
                assert read_page(name, body).text
            except OdsError as error:
                assert error.kind in ("unreadable", "too_large")


@pytest.mark.parametrize("declared", [50_000, 50])
def test_an_archive_may_unpack_only_so_far_whatever_it_declares(monkeypatch, declared):
    monkeypatch.setattr(archives, "MAX_GROWTH_BYTES", 10_000)
    body = archive({"xl/workbook.xml": "a" * 50_000}).replace(struct.pack("<I", 50_000), struct.pack("<I", declared))
    with pytest.raises(OdsError, match="over 10,000 bytes") as raised:
        read_page("a.xlsx", body)
    assert raised.value.kind == "too_large"


def test_markup_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(packages, "MAX_MARKUP_BYTES", 30_000)
    with pytest.raises(OdsError, match="over 30,000 bytes of text and markup"):
        read_page("a.docx", docx("a" * 40_000))


def test_pictures_count_against_neither_limit(monkeypatch):
    monkeypatch.setattr(archives, "MAX_GROWTH_BYTES", 100_000)
    monkeypatch.setattr(packages, "MAX_MARKUP_BYTES", 100_000)
    with ZipFile(FILES / "harbour.docx") as source:
        parts = {part: source.read(part) for part in source.namelist()}
    body = archive({**parts, "word/media/photo.jpg": random.Random(1).randbytes(500_000)})
    assert read_page("a.docx", body).title == "Harbour rules"
