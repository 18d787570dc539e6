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
    assert (verdicts(found), found.clean, found.sources[0].error) == (["unchecked"], True, "blocked")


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
