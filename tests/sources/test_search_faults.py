"""What goes wrong with searching, seen from a whole run."""

import socket
from datetime import date

import pytest
from pages import ANSWER, PAGES, QUESTION, QUESTION_ZH
from servers import Response, article

from ods_agent import Agent

THREE_QUERIES = {"lane": "research", "queries": [QUESTION, "Larkspur lighthouse height", "Larkspur tower metres"]}
MORE = {"sufficient": False, "conclusions": [], "gaps": ["the lamp"], "queries": ["Larkspur lighthouse lamp"]}


@pytest.fixture
def two_rounds(web, model):
    """Three queries side by side and then a fourth, with Wikipedia able to answer."""
    web.route("/en/w/api.php", {"query": {"search": [{"title": "Larkspur", "snippet": "A lighthouse"}]}})
    web.route("/en/wiki/Larkspur", article(*PAGES["/lighthouse"]))
    model.queue(THREE_QUERIES, kind="PlanReply")
    model.queue(MORE, kind="AssessmentReply")


@pytest.mark.parametrize("reply", [Response(status=429), Response("<html>One moment</html>", 202)])
@pytest.mark.slow
def test_throttling_is_named_once_and_the_next_provider_answers(web, two_rounds, reply):
    web.route("/search", lambda request: reply)
    result = Agent(search="searxng,wikipedia").ask(QUESTION)
    assert ANSWER in result.answer and result.rounds == 2
    assert len([warning for warning in result.warnings if "SearXNG is throttling" in warning]) == 1
    assert "Used wikipedia instead of searxng." in result.warnings
    assert 2 <= len(web.queries) <= 6 and "Larkspur lighthouse lamp" not in web.queries


def test_throttling_that_passes_is_waited_out(web):
    replies, working = [Response(status=429, headers={"Retry-After": 0})], web.routes["/search"]
    web.route("/search", lambda request: replies.pop() if replies else working(request))
    result = Agent().ask(QUESTION)
    assert ANSWER in result.answer and result.warnings == []


@pytest.mark.parametrize("providers", ["searxng", "searxng,wikipedia"])
@pytest.mark.parametrize("reply", [Response(status=403), Response("<!DOCTYPE html><p>Results</p>")])
def test_searxng_without_json_gets_one_message_and_no_retry(web, two_rounds, reply, providers):
    web.route("/search", lambda request: reply)
    result = Agent(search=providers).ask(QUESTION)
    assert (result.status == "failed") == (providers == "searxng")
    assert len([text for text in result.warnings or [result.report] if "Turn on JSON output" in text]) == 1
    assert result.report.count("Turn on JSON output") <= 1
    assert len(web.queries) == len(set(web.queries)) <= 3


@pytest.mark.parametrize("echoed", [False, True])
def test_a_long_question_gives_short_queries_that_keep_the_operator(web, model, echoed):
    background = " ".join(f"On day {day} of our trip we walked further along the coast." for day in range(28))
    question = f"{background} {QUESTION} site:127.0.0.1"
    assert len(question) > 1500
    model.queue(THREE_QUERIES | {"queries": [question if echoed else "Larkspur lighthouse height"]}, kind="PlanReply")
    Agent().ask(question)
    assert web.queries and all(len(query) < 250 and query.endswith(" site:127.0.0.1") for query in web.queries)
    assert question in model.prompts("text")[0]


def test_placeholders_are_not_searched(web, model):
    junk = {"lane": "research", "queries": ["string", " ", "Sure, here are some search queries:"]}
    model.queue(junk, junk, kind="PlanReply")
    assert ANSWER in Agent().ask(QUESTION).answer
    assert (model.kinds.count("PlanReply"), web.queries) == (2, [QUESTION])


def test_a_chinese_question_searches_in_chinese_and_off_topic_hits_are_no_evidence(web):
    web.rank = lambda query: ["/tea", "/orchard"]
    result = Agent().ask(QUESTION_ZH)
    assert (result.status, result.claims) == ("no_evidence", [])
    assert {request.params["language"] for request in web.seen("/search")} == {"zh"}


def test_latest_drops_the_models_year_and_shows_dates(web, model):
    today = date.today()
    hit = {"url": web.url + "/lighthouse", "title": "Larkspur lighthouse", "publishedDate": f"{today}T00:00:00"}
    web.route("/search", {"results": [hit]})
    model.queue({"lane": "research", "queries": ["latest Larkspur lighthouse height 2023"]}, kind="PlanReply")
    result = Agent().ask("What is the latest height of the Larkspur lighthouse?")
    assert str(today) in model.prompts("PlanReply")[0]
    assert "latest Larkspur lighthouse height" in web.queries
    assert result.sources[0].published == today and str(today) in result.report.rpartition("\n## ")[2]


@pytest.fixture
def on(web, monkeypatch):
    """Gives the address of a path of `web` under a made-up host, which resolves to loopback."""
    resolve = socket.getaddrinfo

    def to_loopback(host, *rest, **options):
        return resolve("127.0.0.1" if str(host).endswith(".test") else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
    return lambda host, path: web.url.replace("127.0.0.1", host) + path


@pytest.mark.parametrize(
    ("options", "operator"),
    [({"site": "a.test"}, " site:a.test"), ({"exclude_site": ["b.test", "nota.test"]}, " -site:nota.test")],
)
def test_sites_are_enforced_on_hits_and_after_redirects(web, on, options, operator):
    web.route("/other", article("Larkspur lighthouse", "The Larkspur lighthouse is 99 metres tall. " * 5))
    web.route("/away", status=302, headers={"Location": on("b.test", "/other")})
    urls = [on("b.test", "/b"), on("nota.test", "/not"), on("a.test", "/away"), on("www.a.test", "/lighthouse")]
    web.route("/search", {"results": [{"url": url, "title": "Larkspur lighthouse"} for url in urls]})
    result = Agent().ask(QUESTION, **options)
    assert [source.url for source in result.sources] == urls[-1:]
    assert ANSWER in result.answer and "99 metres" not in result.report
    assert "/away" in web.fetched and not {"/b", "/not"} & set(web.fetched)
    assert web.queries[0].endswith(operator)


def test_since_is_passed_on_and_enforced(web):
    hits = [("/ferry", "2019-01-01"), ("/lighthouse", str(date.today()))]
    web.route("/search", {"results": [{"url": web.url + p, "title": "Larkspur", "publishedDate": d} for p, d in hits]})
    assert ANSWER in Agent().ask(QUESTION, since="7d").answer
    assert (web.seen("/search")[0].params["time_range"], web.fetched) == ("week", ["/lighthouse"])
