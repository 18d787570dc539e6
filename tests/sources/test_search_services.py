"""The search APIs against their stand-ins: requests, errors, keys, rate limits, and providers from packages."""

import time
from datetime import date
from itertools import pairwise
from pathlib import Path

import pytest
from pages import QUESTION
from search_services import KEY, PAGE, SERVICES, arxiv_error, bocha_error, brave_error, feed, tavily_error
from servers import Response

from ods_agent import Agent, OdsError
from ods_agent.core.config import load_settings
from ods_agent.core.threads import side_by_side, time_limit
from ods_agent.sources.providers import Query, Rate
from ods_agent.sources.providers.loading import load_provider
from ods_agent.sources.web.search import WebSearch

KEYED = ["tavily", "brave", "bocha"]
TODAY = date.today()


@pytest.fixture(autouse=True)
def services(isolation, web, monkeypatch, request):
    """Every service, under an address that no other test has used up the rate limit of."""
    paths = {}
    for name, (path, handler, key) in SERVICES.items():
        prefix = f"/{abs(hash(request.node.nodeid))}/{name}"
        paths[name] = prefix + path
        web.route(prefix + path, handler)
        monkeypatch.setenv(f"ODS_SEARCH__{name.upper()}_URL", web.url + prefix)
        if key:
            monkeypatch.delenv(key, raising=False)
            monkeypatch.setenv(f"ODS_SEARCH__{key}", KEY)
    return paths


def search(providers, query="Larkspur lighthouse", **arguments):
    return Agent(search=providers).run_skill("search", {"query": query, **arguments})


def sent(web):
    request = web.requests[-1]
    return request.json if request.body else request.params


@pytest.mark.parametrize("name", SERVICES)
@pytest.mark.parametrize("query", ["is it so " * 42 + "site:a.test", "桥" * 400])
def test_hits_are_read_and_the_longest_query_is_accepted(name, query):
    [hit] = search(name, query, exclude_sites=[f"host-{n}.test" for n in range(200)]).unwrap()["hits"]
    assert hit == hit | {"url": PAGE, "title": "Larkspur", "snippet": "A tower & lamp", "published": "2025-06-01"}


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("tavily", {"include_domains": ["a.test", "b.test"], "exclude_domains": ["c.test"], "country": "china"}),
        ("tavily", {"start_date": "2025-01-31"}),
        ("brave", {"q": "青岚大桥 site:a.test OR site:b.test -site:c.test", "freshness": f"2025-01-31to{TODAY}"}),
        ("brave", {"search_lang": "zh-hans", "country": "CN"}),
        ("bocha", {"include": "a.test|b.test", "exclude": "c.test", "freshness": f"2025-01-31..{TODAY}"}),
        ("github", {"q": "青岚大桥 pushed:>=2025-01-31"}),
        ("searxng", {"q": "青岚大桥 site:a.test OR site:b.test -site:c.test"}),
    ],
)
def test_filters_and_region_are_passed_on(web, name, fields):
    search(name, "青岚大桥", since="2025-01-31", sites=["a.test", "b.test"], exclude_sites=["c.test"]).unwrap()
    assert sent(web).items() >= fields.items()


def test_arxiv_gets_keywords_and_a_date_range(web):
    search("arxiv", "What is sparse attention?", since="2025-01-31").unwrap()
    assert sent(web)["search_query"].startswith("all:sparse AND all:attention AND submittedDate:[202501310000 TO ")


def test_a_typed_operator_becomes_a_list_where_the_service_wants_one(web):
    search("tavily", "lamps site:a.test -site:b.test")
    assert sent(web) == {
        "query": "lamps",
        "max_results": 15,
        "include_published_date": True,
        "include_domains": ["a.test"],
        "exclude_domains": ["b.test"],
    }


def test_sites_that_do_not_all_fit_are_not_sent_and_a_typed_one_survives_the_cut():
    assert Query("lamps", sites=[f"host-{n}.test" for n in range(40)]).with_operators() == "lamps"
    assert Query("one two three four site:a.test").with_operators(words=3) == "one two site:a.test"


@pytest.mark.parametrize(
    ("name", "reply", "kind"),
    [
        ("tavily", {"results": []}, None),
        ("tavily", tavily_error(400), "invalid_input"),
        ("tavily", tavily_error(429), "throttled"),
        ("tavily", tavily_error(432), "no_credit"),
        ("tavily", tavily_error(433), "no_credit"),
        ("tavily", Response(status=404), "misconfigured"),
        ("tavily", ["unexpected"], "unreadable"),
        ("brave", {"type": "search"}, None),
        ("brave", brave_error(422, "VALIDATION"), "invalid_input"),
        ("brave", brave_error(429, "RATE_LIMITED"), "throttled"),
        ("brave", brave_error(429, "QUOTA_LIMITED"), "no_credit"),
        ("bocha", {"code": 200, "data": {"webPages": None}}, None),
        ("bocha", bocha_error(403), "no_credit"),
        ("bocha", bocha_error(403, status=200), "no_credit"),
        ("bocha", bocha_error(429), "throttled"),
        ("bocha", Response("<html>Hold on</html>", 202), "throttled"),
        ("arxiv", feed(), None),
        ("arxiv", arxiv_error(200), "invalid_input"),
        ("arxiv", arxiv_error(400), "invalid_input"),
        ("arxiv", Response("Rate exceeded.", 429, {"Retry-After": 90}), "throttled"),
        ("arxiv", "<html><p>Maintenance</p></html>", "unreadable"),
        ("arxiv", "<feed", "unreadable"),
        ("github", {"incomplete_results": False, "items": []}, None),
        ("github", {"incomplete_results": True, "items": []}, "unavailable"),
        ("github", Response({}, 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 2**33}), "throttled"),
        ("github", Response({"message": "You have exceeded a secondary rate limit."}, 403), "throttled"),
        ("github", Response({"message": "Forbidden"}, 403), "blocked"),
    ],
)
@pytest.mark.slow
def test_failures_are_told_from_each_other_and_from_emptiness(web, services, name, reply, kind):
    web.route(services[name], lambda request: reply)
    envelope = search(name)
    assert envelope.error == kind
    assert kind or envelope.data["hits"] == []


@pytest.mark.parametrize("name", [*KEYED, "github"])
def test_a_wrong_key_is_named_tried_once_and_never_written(web, monkeypatch, name):
    variable = f"ODS_SEARCH__{SERVICES[name][2]}"
    monkeypatch.setenv(variable, "wrong-planted-key")
    agent = Agent(search=name)
    result = agent.ask(QUESTION)
    assert result.status == "failed" and variable in result.model_dump_json()
    assert agent.run_skill("search", {"query": "lamps"}).error == "bad_key"
    assert len(web.requests) == 1
    assert not [path for path in Path().rglob("*") if path.is_file() and b"wrong-planted-key" in path.read_bytes()]


@pytest.mark.parametrize("name", KEYED)
def test_a_customary_key_is_for_the_services_own_address_alone(web, monkeypatch, name):
    variable = SERVICES[name][2]
    monkeypatch.delenv(f"ODS_SEARCH__{variable}")
    monkeypatch.setenv(variable, f" {KEY}\n")
    with pytest.raises(OdsError, match=f"needs a key. Set ODS_SEARCH__{variable}"):
        Agent(search=name).ask(QUESTION)
    assert web.requests == []

    monkeypatch.delenv(f"ODS_SEARCH__{name.upper()}_URL")
    assert load_provider(name, load_settings()).key == KEY  # made, but never asked anything


@pytest.mark.parametrize("url", ["https://api.bocha.cn", "https://api.bochaai.com/"])
def test_bochas_key_is_for_both_of_its_hosts(monkeypatch, url):
    monkeypatch.delenv("ODS_SEARCH__BOCHA_API_KEY")
    monkeypatch.setenv("BOCHA_API_KEY", KEY)
    monkeypatch.setenv("ODS_SEARCH__BOCHA_URL", url)
    assert load_provider("bocha", load_settings()).key == KEY  # made, but never asked anything


def test_a_customary_key_is_redacted(monkeypatch):
    monkeypatch.setenv("BOCHA_API_KEY", "customary-planted-key ")
    assert load_settings().redactor.text("a customary-planted-key") == "a [redacted]"


def test_a_provider_without_its_key_is_skipped_with_one_note(monkeypatch):
    monkeypatch.delenv("ODS_SEARCH__BRAVE_API_KEY")
    result = Agent(search="brave,searxng").ask(QUESTION)
    assert result.status == "answered"
    assert result.warnings == ["Skipped the provider brave. Brave needs a key. Set ODS_SEARCH__BRAVE_API_KEY."]


def test_a_misspelt_provider_is_an_error_even_beside_a_good_one():
    with pytest.raises(OdsError, match="Did you mean tavily"):
        Agent(search="searxng,tavilly").ask(QUESTION)


def test_hits_that_are_all_off_site_give_way_to_the_next_provider():
    assert search("searxng,tavily", sites=["papers.test"]).data["provider"] == "tavily"


def test_requests_keep_their_distance_across_threads_and_agents(web, services, monkeypatch):
    monkeypatch.setattr("ods_agent.sources.providers.arxiv.Arxiv.rate", Rate(1, 0.2))
    arrivals = []
    web.route(services["arxiv"], lambda request: arrivals.append(time.monotonic()) or feed())
    side_by_side(lambda words: WebSearch(load_settings(search="arxiv")).search(Query(words)), ["one", "two", "six"])
    assert [later - earlier >= 0.19 for earlier, later in pairwise(arrivals)] == [True, True]


@pytest.mark.slow
def test_a_query_that_arxiv_has_no_turn_for_goes_to_the_next_provider(web, services):
    searcher = WebSearch(load_settings(search="arxiv,searxng"))
    with time_limit(2.5):
        found = side_by_side(searcher.search, [Query("Larkspur lighthouse"), Query("Larkspur ferry")])
    assert sorted(hits.provider for hits in found) == ["arxiv", "searxng"]
    assert len(web.seen(services["arxiv"])) == 1


def test_a_throttled_provider_is_asked_again_after_its_rest(web, services, monkeypatch):
    searcher, now = WebSearch(load_settings(search="tavily,searxng")), time.monotonic
    web.route(services["tavily"], status=429, headers={"Retry-After": 100})
    for later, requests in [(0, 1), (90, 1), (110, 2)]:
        monkeypatch.setattr(time, "monotonic", lambda later=later: now() + later)
        assert searcher.search(Query("Larkspur")).provider == "searxng"
        assert len(web.seen(services["tavily"])) == requests


def test_a_probe_tries_one_provider_alone(web, services):
    searcher = WebSearch(load_settings(search="tavily,bocha"))
    web.route(services["tavily"], lambda request: tavily_error(432))
    assert searcher.probe("github") == 1
    with pytest.raises(OdsError, match="out of credit"):
        searcher.probe("tavily")
    assert not web.seen(services["bocha"])


@pytest.fixture
def package(install):
    """Installs a module whose class `Library` is the provider `library`."""
    return lambda source: install("library_plugin", source, "ods_agent.providers", "library = library_plugin:Library")


def test_the_provider_that_the_docs_show_works(web, package, monkeypatch):
    docs = (Path(__file__).parents[2] / "docs/web.md").read_text(encoding="utf-8")
    package(docs.split("```python\n")[1].split("```")[0].replace("https://library.example", web.url))
    web.route("/find", {"books": [{"link": PAGE, "title": "Lamps", "blurb": "On lamps"}]})
    monkeypatch.setenv("LIBRARY_API_KEY", KEY)
    assert search("library").data["hits"][0]["url"] == PAGE
    assert web.requests[0].headers["Authorization"] == f"Bearer {KEY}"


_SEARCH = "import time\nfrom ods_agent.sources.providers import *\nclass Library(Provider):\n  def search(self, q): "


@pytest.mark.parametrize(
    "source",
    ["import absent_module", "raise SystemExit(1)", "Library = 3"]
    + [_SEARCH + body for body in ("1 / 0", "return [{}]", "time.sleep(60)")],
)
def test_a_broken_package_does_not_break_the_rest(package, monkeypatch, source):
    package(source)
    assert search("searxng").data["notes"] == []
    monkeypatch.setenv("ODS_SEARCH__TIMEOUT", "1")
    found = search("library,searxng").data
    assert found["provider"] == "searxng" and "library" in found["notes"][0].lower()
