"""Code owns citations: whatever the model drafts, the report cites only what was read, and flags the rest."""

import pytest
from pages import PAGES, QUESTION
from servers import Response

from ods_agent import Agent

TALL = "The Larkspur lighthouse is 47 metres tall"
FERRY = "The ferry crossing to Gannet Island takes 35 minutes"
BOTH = "How tall is the Larkspur lighthouse, and how long is the crossing?"


@pytest.fixture
def ask(web, model):
    def ask(draft, question=BOTH, **options):
        model.queue(draft, kind="text")
        return Agent(**options).ask(question)

    web.rank = lambda query: ["/lighthouse", "/ferry"]  # sources 1 and 2
    return ask


def claim(result, words):
    (found,) = [claim for claim in result.claims if words in claim.text]
    return found


def flagged(result, words):
    line = next(line for line in result.report.splitlines() if words in line)
    return claim(result, words).verdict == "unsupported" and "⚠ unsupported" in line.partition(words)[2]


def test_with_no_hits_the_writer_is_not_called(ask, web, model):
    web.rank = lambda query: []
    result = ask("Made up [1].", QUESTION)
    assert (result.status, "text" in model.kinds) == ("no_evidence", False)
    assert web.queries
    assert all(query in result.report for query in web.queries)


@pytest.mark.parametrize(
    "invention",
    [
        "[source](https://fake.test/a)",
        "![chart](https://fake.test/a.png)",
        "(see https://fake.test/a)",
        '<img src="https://fake.test/a.png">',
        '<a href="//fake.test/a">here</a>',
        "[^fake]",
        "[5]",
    ],
)
def test_even_a_true_sentence_is_marked_if_it_cites_what_was_never_read(ask, invention):
    result = ask(f"{FERRY} [2].\n\n{TALL} [1] {invention}.\n\n## References\n\n1. Tall Towers, https://fake.test/b")
    assert flagged(result, TALL)
    assert not flagged(result, FERRY)
    assert not any(trace in result.report for trace in ("fake", "Tall Towers", "References", "[5]"))
    assert result.report.count("## Sources") == 1


def test_a_page_keeps_its_number_through_two_rounds_and_a_failed_page(ask, web, model):
    web.rank = lambda query: ["/ferry", "/lighthouse", "/gone"] if query == "crossing" else ["/gone", "/lighthouse"]
    model.queue(
        {"sufficient": False, "conclusions": [], "gaps": ["ferry"], "queries": ["crossing"]}, kind="AssessmentReply"
    )
    result = ask(f"{TALL} [1]. {FERRY} [1].")
    urls = {source.id: source.url for source in result.sources}
    assert result.rounds == 2
    assert len(set(urls.values())) == len(result.sources)
    for words, path in ((TALL, "/lighthouse"), (FERRY, "/ferry")):
        (number,) = claim(result, words).sources
        assert urls[number] == web.url + path
        assert any(line.startswith(f"- [{number}] ") and path in line for line in result.report.splitlines())


def test_marks_in_other_spellings_resolve_and_code_is_untouched(ask):
    code = "a[0] = b[1]\n# Sources\n[2]: x"
    joined = "The lighthouse is 47 metres tall, and the ferry crossing takes 35 minutes"
    result = ask(f"{joined} [1, 2]. {FERRY}【2】. {TALL}, as `a[0]` [1].\n\n```\n{code}\n```")
    assert (claim(result, joined).verdict, sorted(claim(result, joined).sources)) == ("matches", [1, 2])
    assert claim(result, FERRY).sources == [2]
    assert "`a[0]`" in result.report
    assert f"```\n{code}\n```" in result.report
    assert claim(result, code).verdict == "unchecked"


@pytest.mark.parametrize(
    "false", ["The Larkspur lighthouse is 71 metres tall", 'Its lamp burned "the finest whale oil"']
)
@pytest.mark.parametrize("mark", [" [1]", ""])
def test_a_wrong_number_or_quotation_is_marked_in_the_report(ask, false, mark):
    assert flagged(ask(f"{FERRY} [2].\n\n{false}{mark}."), false)


def test_a_local_file_is_cited_by_path_and_line_and_an_unused_one_is_not(ask, tmp_path):
    (tmp_path / "notes").mkdir()
    for name in ("lighthouse", "ferry"):
        (tmp_path / f"notes/{name}.txt").write_text("\n\n".join(PAGES[f"/{name}"]))
    result = ask(f"{TALL} [1].", QUESTION, source="notes")
    assert "`notes/lighthouse.txt` (line 5)" in result.report
    assert [source.url for source in result.sources if source.cited] == ["notes/lighthouse.txt"]
    assert "ferry.txt" not in result.report


def test_the_page_wins_over_its_snippet(ask, web):
    stale = "The Larkspur lighthouse is 52 metres tall"
    web.route("/search", {"results": [{"url": web.url + "/lighthouse", "title": "Larkspur", "content": stale + "."}]})
    result = ask(f"{TALL} [1].\n\n{stale} [1].", QUESTION)
    assert flagged(result, stale)
    assert claim(result, TALL).verdict == "quoted"


def test_a_source_known_only_by_its_snippet_is_labelled(ask, web):
    web.route("/search", {"results": [{"url": web.url + "/shut", "title": "Larkspur", "content": TALL + "."}]})
    web.route("/shut", lambda request: Response(status=403))
    assert "search snippet only" in ask(f"{TALL} [1].", QUESTION).report


@pytest.mark.parametrize(
    "draft",
    [f"{TALL} [2]. {FERRY} [1].", f"{TALL}. {FERRY}.", f"{TALL}. {FERRY}. [2]", f"{TALL} [1][2]. {FERRY} [1-2]."],
)
def test_each_true_sentence_ends_up_citing_just_its_own_source(ask, draft):
    result = ask(draft)
    assert [(claim.verdict, claim.sources) for claim in result.claims] == [("quoted", [1]), ("quoted", [2])]


def test_a_lead_in_is_no_claim_and_a_heading_cannot_carry_a_number(ask):
    result = ask(
        f"{TALL} [1].\n\nKey points:\n\n- {FERRY} [2].\n\n## Fares rose 71%\n\n- Its lamp burned whale oil [1]."
    )
    assert "\nKey points:\n" in result.report
    assert result.report.count("⚠") == 1
    assert flagged(result, "Fares rose 71%")


def test_an_index_is_no_mark(ask):
    result = ask(f"{TALL}, as towers[1] and towers[2] show [1]. {FERRY}[2].")
    assert "`towers[1]` and `towers[2]` show" in result.report
    assert claim(result, FERRY).sources == [2]


def test_saying_what_the_sources_leave_out_is_no_claim(ask):
    result = ask(f"{TALL} [1]. The sources do not say who paid for it.")
    assert [claim.verdict for claim in result.claims] == ["quoted"]
    assert "who paid for it.\n" in result.report


def test_a_translation_with_no_mark_is_traced_by_its_number(ask):
    result = ask("渡轮航程需要35分钟。灯塔高52米。")
    assert (claim(result, "35分钟").verdict, claim(result, "35分钟").sources) == ("unchecked", [2])
    assert flagged(result, "52米")


def test_an_invented_address_without_a_scheme_does_not_survive(ask):
    result = ask(f"{TALL} [1]. Book at larkspur-ferry.com/tickets before you go [2].")
    assert "larkspur-ferry.com" not in result.report
    assert flagged(result, "Book at")
