"""`ods check`: DOIs that do not exist, belong to another paper or were retracted."""

from pathlib import Path

import pytest
from documents import docx, pdf
from servers import Response, Server

from ods_agent import Agent
from ods_agent.citations.documents.reading import document_as_markdown
from ods_agent.citations.same_work import is_another_work
from ods_agent.citations.source_list import read_report
from ods_agent.core.records import Page

TITLE = "Erosion of granite lighthouse foundations: a survey of northern coasts"
ENTRY = f"Moss, J., & Müller, K. (2019). {TITLE}. *Coastal Engineering*, 12, 45-67."
OTHER = "Lee, A. (2020). Sleep and memory in older adults. *Brain*, 3, 1-9."
SAID = "Granite foundations lost 4 millimetres a decade"


@pytest.fixture(autouse=True)
def openalex(isolation, monkeypatch, dead_url):
    monkeypatch.setenv("HTTPS_PROXY", dead_url)  # for the pages at doi.org
    with Server() as server:
        monkeypatch.setenv("ODS_SEARCH__OPENALEX_URL", server.url)
        yield server


def register(openalex, doi, **fields):
    work = {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{doi}",
        "title": TITLE,
        "display_name": TITLE,
        "publication_year": 2019,
        "authorships": [{"author": {"display_name": name}} for name in ("Jane Moss", "Karl Müller")],
        "abstract_inverted_index": {word: [at] for at, word in enumerate(f"{SAID}.".split())},
    }
    openalex.route(f"/works/doi:{doi}", work | fields)


def statuses(report):
    return {doi.doi: doi.status for doi in Agent().check(report).dois}


def test_each_kind_of_wrong_doi_is_named_and_only_dois_are_sent(ods, openalex):
    for name in ("good", "swapped", "gone"):
        register(openalex, f"10.5555/{name}", is_retracted=name == "gone")
    openalex.route("/works/doi:10.5555/odd", "<html>Welcome</html>")
    entries = {"good": ENTRY, "swapped": OTHER, "gone": ENTRY, "fake": OTHER, "odd": OTHER}
    Path("refs.md").write_text("\n".join(f"{entry} doi:10.5555/{name}" for name, entry in entries.items()), "utf-8")
    found = ods("check", "refs.md", "--json", status=1).json
    expected = ["found", "other_paper", "retracted", "not_found", "not_checked"]
    assert ([doi["status"] for doi in found["dois"]], found["doi_counts"]) == (expected, dict.fromkeys(expected, 1))
    assert (found["claims"], TITLE in found["dois"][1]["reason"]) == ([], True)
    assert sorted(r.path for r in openalex.requests) == sorted(f"/works/doi:10.5555/{name}" for name in entries)
    assert not any(r.body or "Moss" in f"{r.params}{r.headers}" for r in openalex.requests)
    shown = ods("check", "refs.md", status=1).stdout
    assert "no such DOI  [4] 10.5555/fake" in shown
    assert "DOIs: 1 found, 1 of another paper, 1 retracted, 1 not found, 1 not checked." in shown


@pytest.mark.parametrize(
    ("written", "doi"),
    [
        ("DOI 10.5555/AB.12.", "10.5555/ab.12"),
        ("(http://dx.doi.org/10.5555%2Fab12?via=x).", "10.5555/ab12"),
        ("[10.5555/a\\_b](https://doi.org/10.5555/a_b)", "10.5555/a_b"),
        ("<https://doi.org/10.5555/S01-67(97)11-0>,", "10.5555/s01-67(97)11-0"),
        ("doi:10.5555/(SICI)1:2&lt;3::AID&gt;3.0.CO;2-#", "10.5555/(sici)1:2<3::aid>3.0.co;2-#"),
        ("**doi:10.5555/ab12**[PubMed] Epub 2019.", "10.5555/ab12"),
        ("DOI：10.5555/ab12。", "10.5555/ab12"),
        ("doi:10.5555/ab12. 2019.", "10.5555/ab12"),
        ("doi:10.5555/ab12 notes/2019.md", "10.5555/ab12"),
        ("doi:10.5555/s41-\n020-7. PMID: 123", "10.5555/s41-020-7"),
        ("https://doi.org/10.5555/\nab12", "10.5555/ab12"),
        ("https://doi.org/10.\n5555/ab12", "10.5555/ab12"),
        ("https://doi.org/10.5555/j.cell.\n2019.01.001", "10.5555/j.cell.2019.01.001"),
        ("doi:10.5555/a/../b", "10.5555/a/../b"),
    ],
)
def test_a_doi_is_read_however_it_is_written(openalex, written, doi):
    register(openalex, doi)
    assert statuses(f"# References\n\n1. {ENTRY} {written}") == {doi: "found"}
    assert [request.path for request in openalex.requests] == [f"/works/doi:{doi}"]


@pytest.mark.parametrize(
    ("report", "status"),
    [
        (f"It is so (Lee 2020).\n\n## References\n\n{OTHER} doi:10.5555/x1", "other_paper"),
        (f"It is so.[^a]\n\n[^a]: {OTHER} https://doi.org/10.5555/x1", "other_paper"),
        (f"Nothing is cited.\n\n## Literatur\n\n- {OTHER} 10.5555/x1", "other_paper"),
        ('[1] A. Lee, "Sleep and memory," Brain, 2020, doi: 10.5555/x1.', "other_paper"),
        ("It is so, as [a study of sleep in adults](https://doi.org/10.5555/x1) says.", "found"),
        ("It is so [1]. It trades at 10.2500/share (doi:10.5555/x1).\n\n# Sources\n\n1. A book", "found"),
        ("10.5555/x1", "found"),
    ],
)
def test_a_doi_is_found_wherever_it_stands(openalex, report, status):
    register(openalex, "10.5555/x1")
    assert statuses(report) == {"10.5555/x1": status}


@pytest.mark.parametrize(
    "cites", [" (DOI: [10.5555/x1](https://a.test/x)).", ", doi:10.5555/x1.", " (doi:10.5555/x1)."]
)
def test_a_sentence_that_begins_like_an_entry_stays_a_claim_without_its_doi(cites):
    [[sentence]] = [part.sentences for part in read_report(f"Vitamin D, taken daily, lowers falls{cites}").parts]
    assert (sentence.text.rstrip(" ,."), sentence.cites) == ("Vitamin D, taken daily, lowers falls", (1,))


def test_a_pages_own_notice_of_retraction_fails_the_check(ods, web):
    Path("a.md").write_text(f"{SAID} [1].\n\n[1] {web.page('/paper', f'RETRACTED: {TITLE}', f'{SAID}.')}")
    assert "retracted    [1]" in ods("check", "a.md", status=1).stdout


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.html"])
def test_documents_have_their_dois_read(name):
    lines = ["References", "[1] Lee, A. (2020). Sleep and memory in older adults. doi:10.5555/j.brain.", "2020.01.7"]
    entry = lines[1] + lines[2]
    body = {
        "a.pdf": pdf("\n".join(lines)),
        "a.docx": docx(lines[0], entry),
        "a.html": f"<h2>References</h2><p>{entry}</p>".encode(),
    }[name]
    [doi] = read_report(document_as_markdown(name, body)).dois
    assert (doi.readings[0], "Sleep and memory" in doi.words) == ("10.5555/j.brain.2020.01.7", True)


@pytest.mark.parametrize(
    ("entry", "is_other"),
    [
        (ENTRY, False),
        ("Moss J. Erosion of granite lighthouse foundations. Coast Eng. 2019;12:45.", False),
        ("Moss J. Granite lighth. found. Coast Eng. 2019.", False),
        ("J. Moss and K. Mueller, Coast. Eng. 12, 45 (2019).", False),
        ("Mueller, K. et al. Proceedings of the Royal Society of Edinburgh 12 (2019).", False),
        ("Moss, J. (2019). Die Abtragung der Fundamente von Leuchttürmen.", False),
        ("Moss J. [Wear on the stone bases of sea towers]. 2019.", False),
        ("莫斯, 穆勒. 花岗岩灯塔地基的侵蚀[J]. 海岸工程, 2019.", False),
        (f"Northern Harbour Board (2019). {TITLE}.", False),
        ("Nature, 2019.", False),
        ("J. Coast. Eng. 12, 45 (2019).", False),
        ("Publisher's page", False),
        ("", False),
        (OTHER, True),
        ("Moss, J. (2019). Sleep and memory in older adults. Brain.", True),
        ("Moss, J. (2019). Sleep and Memory in Older Adults. Brain.", True),
        ("Lee A, Wu B. Erosion of granite sea walls in storms. Coast Eng. 2019.", True),
        ("A. Lee and B. Wu, Phys. Rev. B 12, 45 (2019).", True),
        ("Sleep and memory in older adults.", True),
    ],
)
def test_only_a_clear_difference_makes_another_paper(entry, is_other):
    work = Page(url="", text="", title=TITLE, authors=["Moss, Jane", "Karl Müller"], venue="Coastal Engineering")
    assert is_another_work(entry, work) == is_other


@pytest.mark.parametrize("reply", [429, 503, 403, 410, {}, [], {"error": "x"}, "hang", "deny"], ids=str)
def test_a_failed_lookup_is_not_checked_and_fails_nothing(web, openalex, monkeypatch, reply):
    failure = Response(status=reply, headers={"Retry-After": 60}) if isinstance(reply, int) else reply
    openalex.route("/works/doi:10.5555/x1", openalex.hang if reply == "hang" else lambda _: failure)
    monkeypatch.setenv("ODS_SEARCH__TIMEOUT", "0.1" if reply == "hang" else "5")
    monkeypatch.setenv("ODS_PERMISSIONS__NETWORK", "deny" if reply == "deny" else "allow")
    Path("a.md").write_text(f"{SAID}.")
    found = Agent(source="a.md").check(f"{SAID} [1]. It is so [2].\n\n# Sources\n\n1. a.md\n2. {ENTRY} doi:10.5555/x1")
    assert (found.doi_counts, found.clean) == ({"not_checked": 1}, True)


def test_only_the_doi_system_says_that_a_doi_does_not_exist(web, monkeypatch):
    monkeypatch.setenv("ODS_SEARCH__CROSSREF_URL", web.url)
    monkeypatch.setenv("ODS_SEARCH__DOI_URL", web.url)
    work = {
        "DOI": "10.5555/new",
        "title": [TITLE],
        "author": [{"family": "Moss"}],
        "updated-by": [{"type": "retraction"}],
    }
    web.route("/works/10.5555/new", {"message": work})
    web.route("/api/handles/10.5555/data", {"responseCode": 1})
    web.route("/api/handles/10.5555/fake", {"responseCode": 100}, status=404)
    expected = {"new": "retracted", "data": "found", "fake": "not_found", "plain404": "not_checked"}
    assert [*statuses("\n".join(f"doi:10.5555/{name}" for name in expected)).values()] == [*expected.values()]


def test_a_failing_service_is_not_asked_for_every_doi_of_a_long_list(openalex):
    for number in range(100):
        openalex.route(f"/works/doi:10.5555/x{number}", status=429, headers={"X-RateLimit-Remaining": 0})
    found = Agent().check("\n".join(f"doi:10.5555/x{number}" for number in range(100)))
    assert (found.doi_counts, "budget" in found.nothing_checked) == ({"not_checked": 100}, True)
    assert len(openalex.requests) < 40


def test_a_number_in_a_sites_address_is_never_called_invented(web):
    assert statuses(f"It is so ({web.url}/doi/10.5555/x1/612345).") == {"10.5555/x1/612345": "not_checked"}


@pytest.mark.parametrize("judged", [False, True])
def test_behind_a_blocked_page_the_abstract_confirms_but_does_not_refute(web, openalex, request, judged):
    if judged:
        request.getfixturevalue("model").queue({"claims": [{"id": 1, "verdict": "not_found"}]}, kind="JudgeReply")
    register(openalex, "10.5555/x1")
    page = web.route("/shut", status=403)
    found = Agent().check(f"{SAID} [1]. The survey covered 212 towers [1].\n\n[1] {ENTRY} {page} doi:10.5555/x1")
    assert ([claim.verdict for claim in found.claims], found.clean) == (["quoted", "unchecked"], True)
    assert found.claims[1].checked_by == ("model" if judged else "code")
    assert ("abstract" in found.claims[1].reason, found.sources[0].abstract_only, found.warnings) == (True, True, [])


@pytest.mark.parametrize(
    ("between", "status"),
    [
        (" (only the abstract was read, also at", "found"),
        (". Raw data deposited at", "found"),
        (f"; {OTHER}", "other_paper"),
    ],
)
def test_an_entrys_second_doi_is_compared_only_with_a_reference_of_its_own(openalex, between, status):
    register(openalex, "10.5555/x1")
    register(openalex, "10.5555/x2")
    report = f"# References\n\n1. {ENTRY} https://doi.org/10.5555/x1{between} https://doi.org/10.5555/x2"
    assert statuses(report) == {"10.5555/x1": "found", "10.5555/x2": status}
