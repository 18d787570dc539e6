"""Each search provider, and the fallback from one to the next."""

from datetime import date, timedelta

import pytest
from ddgs.exceptions import DDGSException, TimeoutException
from servers import Response

from ods_agent import Agent
from ods_agent.sources.providers import Rate

WIKI_HITS = {
    "query": {"search": [{"title": "Larkspur Light", "snippet": 'A <span class="match">tower</span> &amp; lamp'}]}
}


def search(providers, query="Larkspur lighthouse", **arguments):
    return Agent(search=providers).run_skill("search", {"query": query, **arguments})


@pytest.fixture
def ddgs(monkeypatch):
    """A scripted class in the place of ddgs. test_ddgs_engines.py has the real one."""

    class Scripted:
        outcome, calls, proxies = [], [], []

        def __init__(self, proxy, verify):
            self.proxies.append(proxy)

        def text(self, query, **options):
            self.calls.append({"query": query, **options})
            if isinstance(self.outcome, Exception):
                raise self.outcome
            return self.outcome

    monkeypatch.setattr("ddgs.DDGS", Scripted)
    monkeypatch.setattr("ods_agent.sources.providers.ddgs.Ddgs.rate", Rate(3, 0))
    return Scripted


def test_searxng_is_sent_the_language_and_the_period(web):
    search("searxng", "青岚大桥", since=date.today() - timedelta(5))
    assert web.requests[0].params == {"q": "青岚大桥", "format": "json", "language": "zh", "time_range": "week"}


def test_searxng_hits_are_cleaned_and_capped(web):
    good = [{"url": f"{web.url}/{n}", "publishedDate": "2025-06-01T08:00:00"} for n in range(19)]
    web.route("/search", {"results": [{"title": "No address"}, {"url": "magnet:?xt=1"}, *good]})
    hits = search("searxng").data["hits"]
    assert [hit["url"] for hit in hits] == [hit["url"] for hit in good[:15]]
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


@pytest.mark.slow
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
        (DDGSException("No results found."), "blocked"),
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
    assert found["provider"] == "wikipedia"
    assert "Used wikipedia" in found["notes"][-1]


def test_ddgs_has_found_nothing_if_a_common_word_has_hits(ddgs, monkeypatch):
    def text(self, query, **options):
        if "Larkspur" in query:
            raise DDGSException("No results found.")
        return [{"href": "https://a.test/"}]

    monkeypatch.setattr(ddgs, "text", text)
    assert search("ddgs").data["hits"] == []


def test_ddgs_leaves_an_address_as_its_engine_gave_it(ddgs):
    from ddgs.results import TextResult

    ddgs.outcome = [{"href": "https://a.test/"}]
    search("ddgs")
    assert TextResult(href="https://a.test/C%23%20notes").href == "https://a.test/C%23%20notes"


def test_when_no_default_provider_can_be_reached_one_for_china_is_named(ddgs, dead_url, monkeypatch):
    from ods_agent.cli.doctor_checks import check_up

    monkeypatch.delenv("ODS_SEARCH__PROVIDERS")
    monkeypatch.setenv("ODS_SEARCH__WIKIPEDIA_URL", dead_url)
    ddgs.outcome = TimeoutException("slow")
    failures = [finding.message for finding in check_up(None, None, 20) if not finding.ok]
    assert len(failures) == 2
    for message in [Agent().ask("青岚大桥全长多少米？").error, *failures]:
        assert "ODS_SEARCH__PROVIDERS=bocha" in message


def test_wikipedia_is_told_the_contact(web, monkeypatch):
    monkeypatch.setenv("ODS_SEARCH__CONTACT", "jo@port.test")
    web.route("/en/w/api.php", WIKI_HITS)
    search("wikipedia")
    assert web.requests[0].headers["User-Agent"].endswith("(jo@port.test)")


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"HTTPS_PROXY": "127.0.0.1:7890"}, "http://127.0.0.1:7890"),
        ({"ALL_PROXY": "socks5h://127.0.0.1:1080"}, "socks5h://127.0.0.1:1080"),
        ({"ALL_PROXY": "socks://127.0.0.1:1080"}, "socks5h://127.0.0.1:1080"),
        ({"HTTPS_PROXY": "http://127.0.0.1:7890", "NO_PROXY": "duckduckgo.com"}, None),
    ],
)
def test_ddgs_is_given_the_proxy_and_the_sites(ddgs, monkeypatch, variables, proxy):
    monkeypatch.delenv("DDGS_PROXY")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    search("ddgs", sites=["a.test"])
    assert (set(ddgs.proxies), ddgs.calls[0]["query"]) == ({proxy}, "Larkspur lighthouse site:a.test")


@pytest.mark.slow
def test_a_suspended_engine_does_not_rest_searxng(web):
    agent, working = Agent(), web.routes["/search"]
    web.route("/search", {"results": [], "unresponsive_engines": [["one", "Suspended: CAPTCHA"]]})
    assert agent.run_skill("search", {"query": "xyzzy"}).error == "throttled"
    web.route("/search", working)
    assert agent.run_skill("search", {"query": "Larkspur"}).data["hits"]


def test_when_every_provider_fails_each_is_named(web):
    web.route("/search", status=503, headers={"Retry-After": 0})
    envelope = search("searxng,wikipedia")
    assert not envelope.success
    assert all(word in envelope.message for word in ("SearXNG", "Wikipedia", "--source"))
