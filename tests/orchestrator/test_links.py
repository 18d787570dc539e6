"""Following links from pages that were read."""

import pytest
from servers import Web, offer_of

from ods_agent import Agent, ask

QUESTION = "What is the upload quota of Wren?"
ABOUT = "Wren is a small server that stores pictures for a household, and needs little care once it is running."
MENU = "".join(f'<a href="/menu{n}">{name}</a> ' for n, name in enumerate(["Home", "Blog", "Team", "Jobs", "Press"]))


def page(body):
    return f"<html><title>Wren</title><body><nav>{MENU}</nav><article><h1>Wren</h1>{body}</article></body></html>"


@pytest.fixture
def start(web):
    """The one page that a search finds. The answer is a link away."""
    web.route("/limits", page("<p>The upload quota of Wren is 12 GB for each household.</p>"))
    web.rank = lambda query: ["/wren"]
    return web.route("/wren", page(f'<p>{ABOUT}</p><ul><li><a href="limits#upload">Quotas</a></li></ul>'))


def test_the_second_round_follows_the_link_that_fits_the_gap(web, start):
    result = ask(QUESTION)
    assert ("12 GB" in result.answer, web.fetched, result.rounds) == (True, ["/wren", "/limits"], 2)
    assert Agent().replay().report == result.report


def test_a_model_opens_a_link_by_its_number_and_never_by_an_address(web, start, model):
    def assess(request):
        wanted = [f"{web.url}/other", 99, offer_of(request, "Quotas")]
        return {"sufficient": False, "gaps": ["the quota"], "open": wanted}

    model.queue(assess, kind="AssessmentReply")
    result = ask("How much may I keep in Wren?")
    assert (web.fetched, result.rounds, "12 GB" in model.prompts("text")[0]) == (["/wren", "/limits"], 1, True)


def test_a_see_also_on_the_best_page_needs_no_word_of_the_question(web, start):
    web.route("/wren", page(f'<p>{ABOUT} Uploads to Wren count against a quota. See also <a href="/limits">here</a>.'))
    assert "12 GB" in ask("How many GB is the upload quota of Wren?").report


def test_a_links_words_are_no_answer_and_a_link_that_acts_is_never_followed(web, start):
    links = '<a href="/limits">Changes to the upload quota of Wren</a>, <a href="/logout">upload quota of Wren</a>'
    web.route("/wren", page(f"<p>{ABOUT}</p><p>See also: {links}</p>"))
    assert "12 GB" in ask(QUESTION, source=start, follow_links=True).answer
    assert "/logout" not in web.fetched


@pytest.mark.parametrize(("options", "found"), [({}, False), ({"follow_links": True}, True), ({"depth": "deep"}, True)])
def test_a_given_page_is_left_only_when_asked(web, start, options, found):
    result = ask(QUESTION, source=start, **options)
    assert ("12 GB" in result.report, "/limits" in web.fetched) == (found, found)
    assert (web.queries, result.rounds) == ([], 0)


def test_an_index_of_nothing_but_links_is_a_start(web, start, ods):
    index = web.route(
        "/", f'<html><body><p>{MENU}<ul><li><a href="/wren">About</a><li><a href="/limits">Quotas</a></ul>'
    )
    assert "12 GB" in ods("ask", QUESTION, "--source", index, "--follow-links", "--json").json["answer"]


def test_a_table_of_contents_with_scripts_is_not_taken_for_an_empty_shell(web, start):
    entries = "".join(f'<li><a href="/c{n}">Chapter {n}</a>' for n in range(60)) + '<li><a href="/limits">Quotas</a>'
    index = web.route(
        "/", f'<html><script src="a.js"></script><main><h2>Wren</h2><ul class="toctree">{entries}</ul></main>'
    )
    assert "12 GB" in ask(QUESTION, source=index, follow_links=True).answer
    assert "/a.js" not in web.fetched


def test_links_from_a_given_page_stay_on_its_site_and_within_the_cap(web, start):
    with Web() as other:
        away = other.route("/quota", page("<p>The upload quota of Wren is 99 GB.</p>")).replace(
            "127.0.0.1", "localhost"
        )
        web.route("/hop", status=302, headers={"Location": away})
        many = "".join(f'<li><a href="/q{n}">Upload quota, part {n}</a>' for n in range(30))
        web.route("/wren", page(f'<p>{ABOUT}<ul><li><a href="{away}x">Wren upload quota</a>'
                                f'<li><a href="/hop">Wren upload quota</a>{many}</ul>'))  # fmt: skip
        result = ask(QUESTION, source=start, follow_links=True)
        assert ("99 GB" in result.report, other.seen("/quotax")) == (False, [])
    assert len(web.fetched) == 1 + 2 * 4


def test_robots_rules_and_site_filters_hold_for_links(web, start):
    elsewhere = f"{web.url}/secret".replace("127.0.0.1", "localhost")
    web.route("/wren", page(f'<p>{ABOUT}<p><a href="/limits">Upload quota</a> <a href="{elsewhere}">Upload quota</a>'))
    web.route("/robots.txt", "User-agent: *\nDisallow: /limits")
    assert "12 GB" not in ask(QUESTION, exclude_site="localhost").report
    assert web.fetched == ["/wren"]
