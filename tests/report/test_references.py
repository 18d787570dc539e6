"""Papers in the source list, styles of references, and files for a reference manager."""

from datetime import date
from pathlib import Path

import bibtexparser
import pytest
import rispy
from pages import QUESTION
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from ods_agent import ask
from ods_agent.citations.documents.reading import document_as_markdown
from ods_agent.citations.source_list import read_report
from ods_agent.cli.saving import rendered
from ods_agent.core.config import load_settings
from ods_agent.core.records import Source, TableQuery
from ods_agent.core.report import Block, Report, Sentence
from ods_agent.report.markdown import to_markdown
from ods_agent.report.references.facts import names_of
from ods_agent.runs.folder import RunFolder
from ods_agent.sources.local.own_reports import is_own_report

PAPER = {
    "url": "https://press.test/1",
    "title": "Sleep and mRNA",
    "authors": ["Jan-Peter van der Berg", "Moss, Anna B.", "Li XY"],
    "year": 2019,
    "venue": "Sea Letters",
    "volume": "12",
    "issue": "3",
    "pages": "101-109",
    "doi": "10.5555/s(19)_1",
}
DOI = "https://doi.org/10.5555/s%2819%29_1"
PAGE = {"url": "https://tides.test/a_b", "title": "What is a tide?"}
FILE = {"url": "notes/log.md", "title": "Log"}
MIXED = [
    PAPER | {"retracted": True, "abstract_only": True},
    PAGE,
    FILE,
    PAPER | {"url": "notes/paper.pdf"},
    {"url": "https://doi.org/10.5555/b", "title": "Fog", "doi": "10.5555/b", "preprint": True},
]
ODD = "a } b {c} 5% R&D #1 x_y \\input $2 ~3^4 -- {\nER  - \n@misc{d,"


def report_on(*sources, cite=None):
    listed = [Source(id=number, **source) for number, source in enumerate(sources, 3)]
    claims = [Sentence(text="The sea is wide.", sources=[source.id], verdict="matches") for source in listed]
    body = [Block(kind="paragraph", sentences=claims)]
    return Report(title="Sea", language="en", cite=cite, day=date(2026, 3, 4), body=body, sources=listed)


def entries(*sources, cite=None):
    return to_markdown(report_on(*sources, cite=cite)).partition("## Sources\n\n")[2].splitlines()


def run_on(*sources):
    result = ask(QUESTION)
    (folder := RunFolder(Path(result.run_dir))).save_report(result, report_on(*sources))
    return folder


def test_a_paper_is_named_by_its_authors_and_year_with_its_cautions():
    paper = f"van der Berg et al. (2019). Sleep and mRNA. *Sea Letters*, <{DOI}>"
    assert entries(*MIXED) == [
        f"- [3] **⚠ Retracted** {paper}, <https://press.test/1> (only the abstract was read)",
        "- [4] What is a tide?, <https://tides.test/a_b>",
        "- [5] Log, `notes/log.md`",
        f"- [6] {paper}, `notes/paper.pdf`",
        "- [7] Fog, <https://doi.org/10.5555/b> (preprint)",
    ]


@pytest.mark.parametrize(
    ("style", "paper", "page"),
    [
        (
            "apa",
            "van der Berg, J.-P., Moss, A. B., & Li, X. Y. (2019). Sleep and mRNA. *Sea Letters*, *12*(3), 101–109. <",
            "*What is a tide?* (n.d.). Retrieved March 4, 2026, from ",
        ),
        (
            "ieee",
            "J.-P. van der Berg, A. B. Moss, and X. Y. Li, “Sleep and mRNA,” *Sea Letters*, vol. 12, no. 3, pp. 101–",
            "“What is a tide?” Accessed: Mar. 04, 2026. \\[Online\\]. Available: ",
        ),
        (
            "vancouver",
            "van der Berg JP, Moss AB, Li XY. Sleep and mRNA. Sea Letters. 2019;12(3):101–9. [doi:10.5555/s(19)",
            "What is a tide? \\[Internet\\]. \\[cited 2026 Mar 4\\]. Available from: ",
        ),
        (
            "gb-t-7714",
            "VAN DER BERG J P, MOSS A B, LI X Y. Sleep and mRNA\\[J/OL\\]. Sea Letters, 2019, 12(3): 101-109. [DOI:",
            "What is a tide?\\[EB/OL\\]. \\[2026-03-04\\]. ",
        ),
    ],
)
def test_a_style_keeps_numbers_and_retractions_and_leaves_results_alone(style, paper, page):
    query = TableQuery(sql="SELECT 1 FROM t", columns=[], rows=[], count=0)
    results = [{"url": "skill:clock()", "title": "clock"}, {"url": "t.csv", "title": "Sum", "query": query}]
    lines = entries(PAPER | {"retracted": True}, PAGE, *results, cite=style)
    assert lines[0].startswith(f"- [3] **⚠ Retracted** {paper}")
    assert lines[1].removesuffix(".") == f"- [4] {page}<https://tides.test/a_b>"
    assert lines[2:] == ["- [5] clock, `skill:clock()`", "- [6] Sum, `SELECT 1 FROM t`"]


def test_the_chinese_standard_shortens_names_in_their_own_language():
    names = (["张, 三", "李四", "王五", "赵六"], ["Ann Ash", "Bo Beech", "Cy Cedar", "Di Dale"])
    chinese, english = entries(*(PAPER | {"authors": authors} for authors in names), cite="gb-t-7714")
    assert chinese.startswith("- [3] 张三, 李四, 王五, 等. ")
    assert english.startswith("- [4] ASH A, BEECH B, CEDAR C, et al. ")


def test_only_the_names_of_people_are_parted():
    whole = ["Plato", "World Health Organization", "The RECOVERY Group", "Office for Seas, Tides and Fog"]
    parted = {"Ai Wei": ("Wei", "Ai"), "Van Morrison": ("Morrison", "Van"), "Ana de la Cruz": ("de la Cruz", "Ana")}
    source = Source(id=1, **PAGE, authors=[*whole, *parted])
    assert names_of(source) == [*((name, "") for name in whole), *parted.values()]
    listed = entries(PAPER | {"authors": whole[:2]}, cite="apa")[0]
    assert listed.startswith("- [3] Plato, & World Health Organization. (2019). ")


@pytest.mark.parametrize("cite", [None, "apa", "ieee", "vancouver", "gb-t-7714"])
def test_our_lists_are_known_and_lead_check_to_what_was_read(cite):
    folder = run_on(*MIXED)
    markdown = to_markdown(report_on(*MIXED, cite=cite))
    assert is_own_report(markdown.encode())
    page, word = rendered(folder, "html", cite), rendered(folder, "docx", cite)
    assert page.count("⚠&nbsp;Retracted") == page.count("only the abstract was read") == 2  # listed, and in its panel
    for text in (markdown, document_as_markdown("a.html", page.encode()), document_as_markdown("a.docx", word)):
        read = read_report(text)
        assert read.addresses == {number: source["url"] for number, source in enumerate(MIXED, 3)}
        assert "Sleep and mRNA" in read.titles[3]
        assert {sentence.text for part in read.parts for sentence in part.sentences if not sentence.cites} <= {"Sea"}


def test_styles_are_taken_as_typed_and_bad_ones_refused_before_any_work(ods):
    for typed, name in {"GB/T 7714": "gb-t-7714", "gbt7714-2015": "gb-t-7714", "APA 7": "apa", "IEEE": "ieee"}.items():
        assert load_settings(cite=typed).research.cite == name
    Path("bad.csl").write_text("<html/>")
    for style, advice in {"mla": "apa, gb-t-7714, ieee", "bad.csl": "no CSL style", "no.csl": "cannot be read"}.items():
        assert advice in ods("ask", QUESTION, "--cite", style, status=2).stderr
    assert not Path("runs").exists()


def test_a_finished_run_is_exported_in_the_users_own_style(ods):
    run_on(PAPER)
    layout = '<layout><text variable="title" text-case="uppercase" suffix="!"/></layout>'
    Path("my.csl").write_text(
        f'<style xmlns="http://purl.org/net/xbiblio/csl"><bibliography>{layout}</bibliography></style>'
    )
    exported = ods("runs", "export", "--cite", "my.csl").stdout
    assert exported.endswith("- [3] SLEEP AND MRNA! <https://press.test/1>\n")
    assert entries(PAGE, cite="gone.csl")[0].startswith("- [3] (the style could not be applied) What is a tide?")


def test_bibtex_reads_back_the_same():
    odd = PAPER | {"title": ODD, "venue": ODD, "authors": ["Fish and Wildlife Office", "O_Neil, A%"], "retracted": True}
    library = bibtexparser.parse_string(rendered(run_on(odd, PAPER, PAPER, PAGE), "bib"))
    signs = {"textbraceleft": "{", "textbraceright": "}", "textasciicircum": "^", "textasciitilde": "~"}
    known = get_default_latex_context_db()
    known.add_context_category("signs", [MacroTextSpec(*sign) for sign in signs.items()], prepend=True)
    text = LatexNodes2Text(known).latex_to_text
    first, paper, _, page = library.entries
    assert not library.failed_blocks
    assert text(first["title"]) == text(first["journal"]) == " ".join(ODD.split())
    assert (first["author"], first["note"]) == ("{Fish and Wildlife Office} and O\\_Neil, A\\%", "Retracted")
    assert (paper.key, paper["doi"], paper["pages"]) == ("vanderberg2019", PAPER["doi"], "101--109")
    assert (page.entry_type, page["url"], page["urldate"]) == ("online", PAGE["url"], "2026-03-04")


def test_ris_reads_back_the_same():
    paper, page = rispy.loads(rendered(run_on(PAPER | {"title": ODD, "retracted": True}, PAGE), "ris"))
    assert (paper["title"], paper["notes"], paper["end_page"]) == (" ".join(ODD.split()), ["Retracted"], "109")
    assert paper["authors"] == ["van der Berg, Jan-Peter", "Moss, Anna B.", "Li, XY"]
    assert (page["type_of_reference"], page["urls"], page["access_date"]) == ("ELEC", [PAGE["url"]], "2026/03/04")


def test_references_are_saved_beside_the_printed_report_if_there_are_any(ods):
    assert "## Sources" in ods("ask", QUESTION, "-o", "refs.bib").stdout
    assert f"urldate = {{{date.today()}}}" in Path("refs.bib").read_text()
    assert ods("runs", "export", "--format", "bib").stdout == Path("refs.bib").read_text()
    assert "cites no source" in ods("ask", "hello", "-o", "none.ris").stderr
    assert not Path("none.ris").exists()


def test_a_question_is_answered_in_the_style_asked_for(ods):
    assert "Available: <http" in ods("ask", QUESTION, "--cite", "ieee").stdout
    assert "apa" in ods("ask", QUESTION, "--cite", "harvard", status=2).stderr


def test_a_conference_paper_and_a_book_are_not_passed_off_as_articles():
    works = [PAPER | {"genre": "conference"}, PAPER | {"genre": "book", "volume": ""}]
    talk, book = entries(*works, cite="gb-t-7714")
    assert ("[C/OL\\]//Sea Letters: Vol. 12" in talk, "[M/OL" in book) == (True, True)
    folder = run_on(*works)
    talk, book = bibtexparser.parse_string(rendered(folder, "bib")).entries
    assert (talk.entry_type, talk["booktitle"], book.entry_type) == ("inproceedings", "Sea Letters", "book")
    assert [entry["type_of_reference"] for entry in rispy.loads(rendered(folder, "ris"))] == ["CPAPER", "BOOK"]


def test_no_comma_follows_a_title_that_asks():
    assert "“Why sleep?” *Sea" in entries(PAPER | {"title": "Why sleep?"}, cite="ieee")[0]
