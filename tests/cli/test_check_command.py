"""`ods check`: the citations of a report from any tool."""

import shutil
import subprocess
import sysconfig
import threading
from pathlib import Path

import pytest
from pages import PAGES, QUESTION
from servers import article

from ods_agent import Agent
from ods_agent.citations.check_report import audit
from ods_agent.citations.documents.reading import document_as_markdown
from ods_agent.citations.source_list import read_report
from ods_agent.cli.saving import rendered
from ods_agent.runs.folder import RunFolder

TALL = "The Larkspur lighthouse is 47 metres tall"
SLOW = "The ferry crossing to Gannet Island takes 53 minutes"
FORMS = {
    "inline": "{tall} ([source]({a})). {slow} ([Ferry times]({b}#times)).",
    "after the stop": "{tall}. [Larkspur]({a})\n\n{slow}. [[2]]({b})",
    "bare": "{tall} ({a}). {slow}. Source: <{b}>",
    "html": '{tall} <a href="{a}">1</a>. {slow}<sup>2</sup>.\n\n[2] {b}',
    "reference links": "{tall} [here][tower]. {slow} [2].\n\n[tower]: {a}\n[2]: {b} 'Ferry'",
    "footnotes": "{tall}.[^1] {slow}.[^boat]\n\n[^1]: {a}\n[^boat]: Ferry times,\n    <{b}>",
    "numbered": "{tall} [1]. {slow} [2].\n\n## 4. References\n\n1. Tower. {a}.\n2) [Ferry]({b})",
    "no heading": "{tall} [1]. {slow} [2].\n\n1. {a}\n2. {b}",
    "brackets": "{tall} \\[1\\]. {slow} [2].\n\n**Sources:**\n\n- **[1]** Tower\n  {a}\n- [2] Ferry: {b}",
    "table": "{tall} [[1]](#r1). {slow} [2].\n\n# Sources\n\n| # | Link |\n|-|-|\n| 1 | {a} |\n| 2 | {b} |",
    "named in brackets": "{tall}. ([larkspur.test][1])\n\n{slow} ([ferry.test][2]).\n\n[1]: {a}\n[2]: {b}",
    "flattened": "{tall}.1 {slow}.²\n\n## Works cited\n\n1. Tower, {a}\n2. Ferry, {b}",
    "worded": "{tall} (Source 1). {slow} (source 2).\n\nSources:\n\n1. {a}\n2. {b}",
    "chinese": "{tall}【1】。{slow}［2］。\r\n\r\n参考资料：\r\n1、灯塔（{a}）\r\n【2】{b}",
}


def audited(markdown, **options):
    return audit(markdown, Agent(**options).run_skill, Path())


def verdicts(found):
    return [claim.verdict for claim in found.claims]


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_citing_leads_to_the_right_page(web, form):
    a, b = web.url + "/lighthouse", web.url + "/ferry"
    found = audited("# Larkspur\n\n![logo](/logo.png)\n\n" + FORMS[form].format(tall=TALL, slow=SLOW, a=a, b=b))
    urls = {source.id: source.url for source in found.sources}
    assert verdicts(found) == ["quoted", "unsupported"]
    assert [[urls[number] for number in claim.sources] for claim in found.claims] == [[a], [b]]
    assert sorted(web.fetched) == ["/ferry", "/lighthouse"]


def test_sources_are_read_once_and_side_by_side(web):
    both = threading.Barrier(2, timeout=10)
    a, b = (web.route(path, lambda _: (both.wait(), article(*PAGES["/lighthouse"]))[1]) for path in ("/a_(x)", "/b"))
    found = audited(f"{TALL} [1]. {TALL} [2][3].\n\n[1] {a}\n[2] {b}\n[3] {a}#top")
    assert (verdicts(found), sorted(web.fetched)) == (["quoted", "quoted"], ["/a_(x)", "/b"])


def test_a_mark_that_leads_nowhere_is_unsupported(web):
    found = audited(f"{TALL} [1]. {TALL} ([source]({web.url}/lighthouse)). {TALL}[^lost].")
    assert verdicts(found) == ["unsupported", "quoted", "unsupported"]


def test_a_page_that_refuses_us_is_not_dead(web):
    found = audited(f"{TALL} [1].\n\n[1] {web.route('/shut', status=403)}")
    assert (verdicts(found), found.sources[0].dead, found.sources[0].error) == (["unchecked"], False, "blocked")


def test_our_own_report_gets_the_same_verdicts_again(model):
    model.queue(f"{TALL} [1]. Its lamp was first lit in 1817 [1].", kind="text")
    found = audited(Agent().ask(QUESTION).report.replace("\n\n" + TALL, "\n\n*Towers*: " + TALL))
    assert [(claim.text, claim.verdict) for claim in found.claims if claim.sources] == [
        (TALL + ".", "quoted"),
        ("Its lamp was first lit in 1817.", "unsupported"),
    ]


def test_local_files_are_read_only_within_the_given_sources(tmp_path):
    (tmp_path / "notes").mkdir()
    for name in ("notes/tower.txt", "private.txt"):
        (tmp_path / name).write_text(TALL + ".")
    own = Agent(source="notes").ask(QUESTION).report
    assert audited(own, source="notes").claims[0].verdict == "quoted"
    assert audited(own).claims[0].verdict == "unchecked"
    for path in ("private.txt", "notes/../private.txt", (tmp_path / "private.txt").as_uri()):
        found = audited(f"{TALL} ([source]({path})).", source="notes")
        assert (verdicts(found), found.claims[0].quote) == (["unchecked"], None)
        assert "--source" in found.sources[0].reason


@pytest.mark.slow
def test_a_clean_report_on_standard_input_exits_with_0(web):
    report = f"{TALL} [1]. Nobody cites this.\n\n[1] {web.url}/lighthouse".encode("utf-16")
    command = [shutil.which("ods", path=sysconfig.get_path("scripts")), "check", "-"]
    done = subprocess.run(command, input=report, capture_output=True, timeout=60, check=True)
    assert b"1 quoted, 1 unchecked" in done.stdout


def test_a_dead_link_exits_with_1_and_says_why(ods, web):
    Path("report.md").write_text(f"{TALL} [1].\n\n[1] {web.url}/gone")
    found = ods("check", "report.md", "--json", status=1).json
    assert set(found["claims"][0]) >= {"text", "sources", "verdict", "quote", "reason"}
    assert set(found["sources"][0]) >= {"id", "url", "title", "published", "cited"}
    assert found["sources"][0]["dead"]
    assert "404" in found["sources"][0]["reason"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "Cannot read"), (b"", "no sentence"), (b"%PDF\0\xff", "UTF-8"), (b"a " * 300_000, "500,000")],
    ids=["missing", "empty", "binary", "large"],
)
def test_bad_input_exits_with_2(ods, content, message):
    if content is not None:
        Path("report.md").write_bytes(content)
    assert message in ods("check", "report.md", status=2).stderr


def test_a_paragraphs_only_mark_holds_for_the_sentences_that_the_source_speaks_of(web):
    found = audited(
        f"{TALL.replace('47', '74')}. Pears ripen early. Its lamp burned whale oil [1].\n\n[1] {web.url}/lighthouse"
    )
    assert [claim.sources for claim in found.claims] == [[1], [], [1]]
    assert verdicts(found)[:2] == ["unsupported", "unchecked"]


def test_a_source_list_that_nothing_cites_does_not_pass(web, ods):
    Path("report.md").write_text(f"{SLOW}.\n\n## Sources\n\n1. {web.url}/ferry\n")
    assert "No sentence cites" in ods("check", "report.md", status=1).stderr


WORKS = """

## References

Moss, J. (2019). *Towers of the north*. Harbour Press.
https://a.test/moss
Moss, J., Ng, K., & Roy, P. (2019). Lamps. doi:10.5555/lamps-1.

Lee, A., &
Wu, B. (2020a). Boats. notes/boats.md

- World Health Organization. 2021. Salt. <https://a.test/salt>
- 张三, 李四. 灯塔研究[J]. 航海, 2019. https://a.test/zhang
- van der Berg, K. (2001). A book.
"""
MOSS, LAMPS, ZHANG = "https://a.test/moss", "https://doi.org/10.5555/lamps-1", "https://a.test/zhang"


@pytest.mark.parametrize(
    ("written", "claim", "cites"),
    [
        ("It is tall (Moss 2019).", "It is tall.", [MOSS]),
        ("It is tall (see Moss *et al.*, 2019, p. 4;\nLee & Wu 2020a).", "It is tall.", [LAMPS, "notes/boats.md"]),
        ("Moss (2019) found that it is tall.", "It is tall.", [MOSS]),
        ("According to Lee and Wu (2020a), 47.5 is its height.", "47.5 is its height.", ["notes/boats.md"]),
        ("It is tall, according to Moss et al. (2019).", "It is tall.", [LAMPS]),
        ("It is salt (WHO, 2021; van der Berg 2001).", "It is salt.", ["https://a.test/salt", ""]),
        ("灯塔很高（张三，2019）。", "灯塔很高。", [ZHANG]),
        ("张三等（2019）指出，灯塔很高。", "灯塔很高。", [ZHANG]),
        ("It is tall (Moss 2018).", "It is tall.", ["Moss 2018"]),
        ("Nobody (2018) says that it is tall.", "It is tall.", ["Nobody 2018"]),
        ("It opened in Paris (2019) and shut (March 2020).", None, []),
        ("Call `f(Moss 2019)` now.", None, []),
        ("It is tall (DOI [10.5555/moss-016](https://a.test/x)).", "It is tall.", ["https://a.test/x"]),
        ("It is tall (doi:10.5555/lamps-1).", "It is tall.", [LAMPS]),
    ],
)
def test_authors_and_years_lead_to_their_entries_and_are_no_part_of_the_claim(written, claim, cites):
    report = read_report(f"It is old. {written}{WORKS}")
    [[first, sentence]] = [part.sentences for part in report.parts]
    assert (first.cites, sentence.text) == ((), claim or written)
    assert [(report.addresses | report.unlisted)[number] for number in sentence.cites] == cites


def test_a_work_with_no_entry_is_unsupported_and_one_with_no_address_unchecked(web):
    works = f"\n\n# References\n\nMoss, J. (2019). Towers. {web.url}/lighthouse\n\nLee, A. (2020). A book."
    found = audited(f"{TALL} (Moss 2019). {TALL} (Lee 2020). {TALL} (Wu 2021).{works}")
    assert verdicts(found) == ["quoted", "unchecked", "unsupported"]
    assert ("no address" in found.sources[1].reason, "Wu 2021" in found.claims[2].reason) == (True, True)
    assert audited(f"{TALL} (Paris, 2019) and stands [1].\n\n[1] {web.url}/lighthouse").claims[0].sources == [1]


@pytest.mark.parametrize(
    ("name", "report"),
    [
        ("a.md", "{tall} [1].\n\n<aside class='x'>\n{slow} [2].\n</aside>\n\n[1]: {a}\n[2]: {b}"),
        ("a.md", "{tall}.[^a]\n\n[^a]: Moss, J. (2019). How the tower was built. {a}\n[^b]: {slow}. See {b}"),
        ("a.md", "{tall} [1].[^b]\n\n[^b]: {slow} [2].\n\n[1]: {a}\n[2]: {b}"),
        ("a.html", "<p>{tall} ({a}).<aside><a href=/x>More</a></aside><aside>{slow} ({b}).</aside>"),
        ("a.html", "<p>{tall} ({a}).<a href=#n>1</a></p><aside id=n><p>{slow} ({b}).</p></aside>"),
    ],
)
def test_asides_and_footnotes_are_checked(web, name, report):
    report = report.format(tall=TALL, slow=SLOW, a=web.url + "/lighthouse", b=web.url + "/ferry")
    found = audited(document_as_markdown(name, report.encode()) or report)
    assert [(c.text, c.verdict) for c in found.claims] == [(f"{TALL}.", "quoted"), (f"{SLOW}.", "unsupported")]


def test_an_aside_added_to_our_own_page_is_checked_and_its_passages_are_not(model):
    model.queue(f"{TALL} [1]. Its lamp was first lit in 1817 [1].", kind="text")
    page = rendered(RunFolder(Path(Agent().ask(QUESTION).run_dir)), "html")
    page = page.replace("</article>", "<aside><p>Pears ripen early.</p></aside></article>")
    texts = [claim.text for claim in audited(document_as_markdown("a.html", page.encode())).claims]
    assert (texts[:2], texts[-1]) == ([f"{TALL}.", "Its lamp was first lit in 1817."], "Pears ripen early.")
    assert not any("whale" in text for text in texts)


@pytest.mark.parametrize("report", [f"{TALL}.", f"{TALL} [1].\n\n# Sources\n\n1. A book\n2. {{url}}/ferry"])
def test_a_check_of_nothing_does_not_pass(ods, web, report):
    Path("report.md").write_text(report.format(url=web.url))
    done = ods("check", "report.md", "--json", status=1)
    assert "nothing was checked" in done.json["nothing_checked"]
    assert (done.json["checked"], "nothing was checked" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    ("source", "claim", "holds"),
    [
        ("Sales are expected to reach 40 million in 2030.", "Sales reached 40 million in 2030.", False),
        ("The harbour fleet will reach 40 boats in 2030.", "The harbour fleet reached 40 boats in 2030.", False),
        ("The harbour fleet is forecast to be 40 boats in 2030.", "The harbour fleet was 40 boats in 2030.", False),
        ("The harbour fleet reached 40 boats in 2030.", "In 2030 the harbour fleet reached 40 boats.", True),
        ("| Item | Stock | In stock |\n|-|-|-|\n| Rope | 0 | FALSE |", "The stock of rope is 0.", True),
        ("| Item | Stock | Active |\n|-|-|-|\n| Rope | 0 | FALSE |", "Rope is active.", False),
        ("```\nPin: a\nPin-Priority: 1001\n```", "```\nPin-Priority: 100\n```\n", False),
        ("```\nrm -r old -i\n```", "```\nrm -r old\n```\n", False),
        ("```\nPackage: *\nPin: a\nPin-Priority: 1001\n```", "```\nPin:  a\nPin-Priority: 1001\n```\n", True),
    ],
)
def test_code_confirms_only_what_the_source_says(source, claim, holds):
    Path("source.md").write_text(source)
    found = audited(f"{claim} [1]\n\n[1]: source.md", source="source.md")
    assert (verdicts(found)[0] in ("quoted", "matches")) == holds
