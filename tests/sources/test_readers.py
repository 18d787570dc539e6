"""Formats and encodings, told by their bytes."""

import random

import pytest
from documents import IMAGE, archive, docx, pdf

from ods_agent import OdsError
from ods_agent.core.threads import side_by_side
from ods_agent.sources.formats import read_page

CHINESE = "青岚大桥全长1860米，于2009年建成通车。"
TRADITIONAL = "青嵐大橋全長1860米，於2009年建成通車，橋面設有雙向六條車道，兩側另有人行道。"


def read(body, content_type=""):
    return read_page("https://a.test/download", body, content_type)


def test_a_pdf_keeps_its_page_numbers_and_joins_wrapped_lines():
    wrapped = "History\nThe tower was raised from granite that came by barge from\nGannet Island in 1871."
    page = read(pdf("", wrapped, "<!-- page 9 -->\nIt still stands.", title="The tower"), "text/html")
    assert page.title == "The tower"
    assert page.text.startswith(
        "<!-- page 2 -->\nHistory\n\nThe tower was raised from granite that came by barge from Gannet Island in 1871."
        "\n\n<!-- page 3 -->\n"
    )
    assert "<!-- page 9" not in page.text


def test_running_heads_are_left_out():
    text = read(pdf(*(f"Harbour report\nBerth {n} is free.\nPage {n} of 4" for n in range(1, 5)))).text
    assert text == "\n\n".join(f"<!-- page {n} -->\nBerth {n} is free." for n in range(1, 5))


def test_pdfs_can_be_read_side_by_side():
    texts = side_by_side(lambda number: read(pdf(*[f"File {number}."] * 5)).text, range(32))
    assert all(text.count(f"File {number}.") == 5 for number, text in enumerate(texts))


def test_a_docx_has_numbered_paragraphs_headings_and_tables():
    page = read(docx("# Fares", CHINESE, [["Route", "Adult", "Child"], ["Gannet", "9", "4"]]), "text/plain")
    assert page.title == "Fares"
    assert f"<!-- paragraph 2 -->\n{CHINESE}" in page.text
    assert "| Route | Adult | Child |\n| --- | --- | --- |\n<!-- paragraph 4 -->\n| Gannet | 9 | 4 |" in page.text


UNREADABLE = {
    "encrypted": pdf("Secret.", encrypted=True),
    "PDF is damaged": pdf("Cut short.")[:60],
    "no text, only images": pdf(IMAGE, IMAGE),
    "file is damaged": docx("Cut short.")[:-30],
    "damaged": archive({"word/document.xml": "<w:document"}),
    "not a document": archive({"photos/list.txt": "none"}),
    "document is encrypted": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"),
    "Office format": b"\xd0\xcf\x11\xe0" + bytes(100),
    "not text": random.Random(1).randbytes(5000).replace(b"\0", b""),
    "has no text": b" \n",
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_what_cannot_be_read_says_why(cause):
    with pytest.raises(OdsError, match=cause) as raised:
        read(UNREADABLE[cause], "text/html")
    assert raised.value.kind == "unreadable"


def test_a_text_about_pdfs_is_text():
    assert "signature" in read(b"Every file begins with %PDF-1.7 as its signature.").text


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (CHINESE, "gbk", "", "gb2312"),
        (CHINESE, "gbk", "", ""),
        (CHINESE, "utf-16", "", ""),
        (TRADITIONAL, "big5", "", ""),
        ("Le café coûte très cher à Orléans.", "cp1252", "", ""),
        ("Маяк был построен из гранита в прошлом веке.", "cp1251", "windows-1251", ""),
    ],
)
def test_text_is_read_with_a_label_or_without(text, encoding, header, meta):
    html = f'<html><head><meta charset="{meta}"></head><body><p>{text}</p></body></html>'
    assert read(html.encode(encoding), f"text/html; charset={header}").text == text
