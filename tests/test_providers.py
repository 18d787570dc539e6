"""Each search provider, and the fallback from one to the next."""

from datetime import date, timedelta

import pytest
from ddgs.exceptions import DDGSException, TimeoutException
from servers import Response

from ods_agent import Agent

WIKI_HITS = {
    "query": {"search": [{"title": "Larkspur Light", "snippet": 'A <span class="match">tower</span> &amp; lamp'}]}
}


def search(providers, query="Larkspur lighthouse", **arguments):
    return Agent(search=providers).run_skill("search", {"query": query, **arguments})


@pytest.fixture
def ddgs(monkeypatch):
    """ddgs cannot be pointed at loopback, so its class is replaced."""

    class Scripted:
        outcome, calls = [], []

        def __init__(self, **options):
            pass

        def text(self, query, **options):
            self.calls.append({"query": query, **options})
            if isinstance(self.outcome, Exception):
                raise self.outcome
            return self.outcome

    monkeypatch.setattr("ddgs.DDGS", Scripted)
    return Scripted


def test_searxng_is_sent_the_language_and_the_period(web):
    search("searxng", "青岚大桥", since=date.today() - timedelta(5))
    assert web.requests[0].params == {"q": "青岚大桥", "format": "json", "language": "zh", "time_range": "week"}


def test_searxng_hits_are_cleaned_and_capped(web):
    good = [{"url": f"{web.url}/{n}", "publishedDate": "2025-06-01T08:00:00"} for n in range(14)]
    web.route("/search", {"results": [{"title": "No address"}, {"url": "magnet:?xt=1"}, *good]})
    hits = search("searxng").data["hits"]
    assert [hit["url"] for hit in hits] == [hit["url"] for hit in good[:10]]
    assert hits[0]["published"] == "2025-06-01"


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Response({"results": []}), None),
        (Response({"results": [], "unresponsive_engines": [["one", "too many requests"]]}), "throttled"),
        (Response({"results": [], "unresponsive_engines": [["one", "HTTP error"]]}), "unavailable"),
        (Response(status=403), "misconfigured"),
        (Response("<html>Results</html>"), "misconfigured"),
        (Response({"answers": []}), "unreadable"),
    ],
)
def test_searxng_tells_failure_from_emptiness(web, reply, kind):
    web.route("/search", lambda request: reply)
    assert search("searxng").error == kind


@pytest.mark.parametrize(("query", "language"), [("Larkspur lighthouse", "en"), ("青岚大桥", "zh")])
def test_wikipedia_is_searched_in_the_querys_language(web, query, language):
    web.route(f"/{language}/w/api.php", WIKI_HITS)
    [hit] = search("wikipedia", query).data["hits"]
    assert (hit["url"], hit["snippet"]) == (f"{web.url}/{language}/wiki/Larkspur_Light", "A tower & lamp")
    assert query[:2].lower() in web.requests[0].params["srsearch"].lower()


def test_wikipedia_reports_an_error_in_a_good_status(web):
    web.route("/en/w/api.php", {"error": {"code": "ratelimited"}})
    assert search("wikipedia").error == "throttled"


def test_ddgs_is_the_default(web, ddgs, monkeypatch):
    monkeypatch.delenv("ODS_SEARCH__PROVIDERS")
    ddgs.outcome = [{"href": web.url + "/bridge", "title": "大桥", "body": "斜拉桥"}]
    [hit] = search(None, "青岚大桥", since=date.today() - timedelta(20)).data["hits"]
    assert (hit["url"], hit["title"], hit["snippet"]) == (web.url + "/bridge", "大桥", "斜拉桥")
    assert ddgs.calls[0].items() >= {"query": "青岚大桥", "region": "cn-zh", "timelimit": "m"}.items()
    assert web.requests == []


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (DDGSException("No results found."), None),
        (TimeoutException("slow"), "timeout"),
        (DDGSException("ConnectError"), "unreachable"),
    ],
)
def test_wikipedia_stands_in_when_ddgs_gives_nothing(web, ddgs, monkeypatch, error, kind):
    monkeypatch.delenv("ODS_SEARCH__PROVIDERS")
    ddgs.outcome = error
    web.route("/en/w/api.php", WIKI_HITS)
    assert search("ddgs").error == kind
    found = search(None).data
    assert (found["provider"], len(found["notes"])) == ("wikipedia", 1 if kind else 0)


def test_when_every_provider_fails_each_is_named(web):
    web.route("/search", status=503, headers={"Retry-After": 0})
    envelope = search("searxng,wikipedia")
    assert not envelope.success
    assert all(word in envelope.message for word in ("SearXNG", "Wikipedia", "--source"))
