"""Word files and PDFs of a run, and reading reports back from documents."""

import json
import shutil
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import docx
import pypdfium2
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pages import QUESTION

from ods_agent import Agent, OdsError, ask
from ods_agent.citations.documents.reading import document_as_markdown
from ods_agent.citations.source_list import read_report
from ods_agent.cli.saving import Target, rendered
from ods_agent.report.documents.pdf import check_printing
from ods_agent.runs.folder import RunFolder

pytestmark = pytest.mark.xdist_group("browser")
needs_chromium = pytest.mark.skipif(
    not (find_spec("playwright") and (shutil.which("chromium") or shutil.which("chromium-browser"))),
    reason="needs the browser extra and Chromium",
)
FIXTURES = Path(__file__).parents[1] / "fixtures"
DRAFT = """The Larkspur lighthouse is **47 metres** tall. [1] Its lamp was first lit in 1902. [1]

## Visiting

3. Visitors may climb the stairs between April and October. [1]
   - An electric motor has turned the lens since 1932. [1]

```sh
climb --stairs
  --slowly
```
[1]

| Tower | Lit |
|---|---|
| Larkspur lighthouse | 1871 [1] |
| Larkspur lens | 1932 [1] |

## Oil

It burned whale oil. [1]
"""


@pytest.fixture
def result(model):
    model.queue(DRAFT, kind="text")
    return ask(QUESTION)


def checked(markdown):
    found = Agent(no_model=True).check(markdown)
    return [(claim.text.split(), claim.sources, claim.verdict) for claim in found.claims], found.sources


def save_output(path, result):
    Target.checked(path, None).save(result)


@pytest.mark.slow
def test_a_word_file_has_real_structure_and_keeps_the_warnings(result):
    save_output(Path("a.DOCX"), result)
    document = docx.Document("a.DOCX")
    styled = [(paragraph.style.name, paragraph.text) for paragraph in document.paragraphs]
    assert {("Title", QUESTION), ("Heading 1", "Visiting"), ("Source Code", "climb --stairs\n  --slowly")} < {*styled}
    assert "unsupported: the source gives a different number where this says 1902" in styled[2][1]
    assert [cell.text for cell in document.tables[0].rows[1].cells] == ["Larkspur lighthouse", "1871\xa0[1]†"]
    assert document.element.xpath("//w:numPr/w:ilvl/@w:val") == ["0", "1"]
    assert {*document.element.xpath("//@w:anchor")} == {*document.element.xpath("//w:bookmarkStart/@w:name")}
    assert document.paragraphs[-1].hyperlinks[0].url == result.sources[0].url
    assert document.styles.element.xpath("//w:rPrDefault//@w:eastAsia") == ["Microsoft YaHei", "zh-CN"]


@pytest.mark.parametrize("name", ["a.docx", "a.html", pytest.param("a.pdf", marks=[needs_chromium, pytest.mark.slow])])
def test_an_export_is_checked_like_its_markdown(result, name):
    save_output(Path(name), result)
    assert checked(document_as_markdown(name, Path(name).read_bytes())) == checked(result.report)


def test_other_names_get_json_or_markdown(result):
    save_output(Path("a.Json"), result), save_output(Path("a.txt"), result)
    assert json.loads(Path("a.Json").read_bytes())["report"] == Path("a.txt").read_text("utf-8") == result.report


@pytest.mark.slow
def test_a_word_file_holds_no_path_and_is_checked_against_the_folder(ods, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/log.md").write_text("The Larkspur lighthouse is 47 metres tall\ufffe.", encoding="utf-8")
    save_output(Path("a.docx"), ask(QUESTION + "\x07", source=str(tmp_path / "notes")))
    assert str(tmp_path) not in docx.Document("a.docx").element.xml
    assert ods("check", "a.docx", "--source", "notes", "--json").json["claims"][0]["verdict"] in ("quoted", "matches")


def test_a_run_of_the_first_release_exports():
    folder = RunFolder(FIXTURES / "release-0.1/run-model")
    assert docx.Document(BytesIO(rendered(folder, "docx"))).paragraphs[0].text == folder.outline().title


def test_a_missing_extra_is_named_beforehand(monkeypatch):
    monkeypatch.setattr("ods_agent.report.documents.pdf.find_spec", lambda _: None)
    with pytest.raises(OdsError, match=r"pip install '\.\[browser\]'"):
        Target.checked(Path("a.PDF"), None)
    assert not Path("a.PDF").exists()


@needs_chromium
@pytest.mark.slow
def test_letters_without_a_font_are_named():
    with pytest.raises(OdsError, match="No font on this machine has the letters \U00018b00"):
        check_printing("é\U00018b00")  # Khitan


@pytest.mark.parametrize("name", ["footnotes.docx", "footnotes.pdf"])
def test_footnotes_of_other_tools_lead_to_their_addresses(name):
    report = read_report(document_as_markdown(name, (FIXTURES / "formats" / name).read_bytes()))
    cites = [sentence.cites for part in report.parts if part.kind == "paragraph" for sentence in part.sentences]
    assert [report.addresses[number].rpartition("/")[2] for (number,) in cites] == ["wal.html", "limits.html"]


def test_a_word_file_cites_by_raised_numbers_but_not_by_exponents():
    document = docx.Document()
    paragraph = document.add_paragraph()
    for at, text in enumerate(["It weighs 10", "6", " kg and was lit in 1871", "1", "."]):
        paragraph.add_run(text).font.superscript = at % 2 == 1
    paragraph.add_run(" It is new.").font.strike = True
    document.add_heading("References")
    document.add_paragraph("[1] A survey. http://a.test/")
    document.save(file := BytesIO())
    report = read_report(document_as_markdown("a.docx", file.getvalue()))
    found = [(s.text, [report.addresses[n] for n in s.cites]) for part in report.parts for s in part.sentences]
    assert found == [("It weighs 10^6 kg and was lit in 1871.", ["http://a.test/"])]


def test_a_word_file_is_checked_as_it_is_shown_and_cites_by_a_field():
    document = docx.Document()
    runs = [
        '<w:t>Give 5</w:t><w:noBreakHyphen/><w:t>10</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g </w:t>',
        "<w:rPr><w:vanish/></w:rPr><w:t>never </w:t>",
        '<w:fldChar w:fldCharType="begin"/><w:instrText> HYPERLINK "http://a.test/" </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/><w:t>daily</w:t><w:fldChar w:fldCharType="end"/><w:t>.</w:t>',
    ]
    document.add_paragraph()._p.extend(parse_xml(f"<w:r {nsdecls('w')}>{run}</w:r>") for run in runs)
    document.save(file := BytesIO())
    report = read_report(document_as_markdown("a.docx", file.getvalue()))
    [[sentence]] = [part.sentences for part in report.parts]
    assert (sentence.text, report.addresses) == ("Give 5-10µg daily.", {sentence.cites[0]: "http://a.test/"})


def test_two_raised_numbers_in_a_row_on_a_page_are_two_citations():
    assert (
        document_as_markdown("a.html", b"<p>It rose sharply<sup>1</sup><sup>2</sup>.") == "It rose sharply [1] [2].\n"
    )


def test_a_page_cites_by_links_and_notes_but_not_by_exponents():
    page = b"""<html><nav><a href="http://menu.test/">Home</a></nav>
    <p>It is <a href="http://a.test/">tall</a>. It covers 4 m<sup>2</sup>.<a href="#n">7</a></p>
    <footer><p id="n">See <a href="http://b.test/">the survey</a>.</p></footer>"""
    report = read_report(document_as_markdown("-", page))
    found = [(s.text, [report.addresses[n] for n in s.cites]) for part in report.parts for s in part.sentences]
    assert found == [("It is tall.", ["http://a.test/"]), ("It covers 4 m^2.", ["http://b.test/"])]


def test_a_document_that_cannot_be_read_says_why():
    blank = pypdfium2.PdfDocument.new()
    blank.new_page(100, 100)
    blank.save(file := BytesIO())
    for body, cause in ((file.getvalue(), "no text"), (b"%PDF-1.4 cut", "damaged"), (b"PK\3\4 cut", "damaged")):
        with pytest.raises(OdsError, match=cause):
            document_as_markdown("report", body)


@pytest.mark.parametrize(
    ("markdown", "claims"),
    [
        (
            "It is tall. [It was first lit in 1871](http://a.test/).",
            {"It is tall.": [], "It was first lit in 1871.": ["a"]},
        ),
        ("It is tall. [Notes on the old tower](http://a.test/)", {"It is tall.": ["a"]}),
        ("Tall.[^1] Old.[^2]\n\n[^1]: http://a.test/\n[^2]: Ibid., p. 4.", {"Tall.": ["a"], "Old.": ["a"]}),
        (
            "4 m<sup>2</sup> of glass<sup>1–2</sup>.\n\n[1]: http://a.test/\n[2]: http://b.test/",
            {"4 m^2 of glass.": ["a", "b"]},
        ),
    ],
)
def test_how_a_sentence_cites(markdown, claims):
    report = read_report(markdown)
    found = {one.text: [report.addresses[n] for n in one.cites] for part in report.parts for one in part.sentences}
    assert found == {text: [f"http://{site}.test/" for site in sites] for text, sites in claims.items()}


def test_a_first_row_of_words_names_a_word_tables_two_columns():
    document = docx.Document()
    for cell, text in zip(document.add_table(2, 2)._cells, ["Boat", "Fee", "Tern", "30"], strict=True):
        cell.text = text
    document.save(file := BytesIO())
    assert (
        read_report(document_as_markdown("a.docx", file.getvalue())).parts[-1].sentences[0].text
        == "Boat: Tern; Fee: 30"
    )
