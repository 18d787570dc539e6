"""The real ddgs, with its engines pointed at loopback."""

import time

import pytest
from ddgs.engines import ENGINES

from ods_agent import Agent
from ods_agent.sources.providers import Rate


@pytest.fixture(autouse=True)
def engines(isolation, web, monkeypatch):
    """Each engine refuses, until a test gives it a page of links."""

    def search(self, query, **options):
        return self.extract_results(page) if (page := self.request("GET", self.search_url)) else None

    monkeypatch.delenv("DDGS_PROXY")
    monkeypatch.setattr("ods_agent.sources.providers.ddgs.Ddgs.rate", Rate(3, 0))
    monkeypatch.setattr("ods_agent.sources.providers.ddgs._PATIENCE_SECONDS", 0.2)
    for name, engine in ENGINES["text"].items():
        monkeypatch.setattr(engine, "search", search)
        monkeypatch.setattr(engine, "search_url", web.route(f"/{name}", status=429))
        monkeypatch.setattr(engine, "items_xpath", "//a", raising=False)
        monkeypatch.setattr(engine, "elements_xpath", {"title": "text()", "href": "@href"}, raising=False)


def links(*names):
    return "".join(f'<a href="https://a.test/{name}">Page</a>' for name in names)


def search(agent=None):
    return (agent or Agent(search="ddgs")).run_skill("search", {"query": "lighthouse"})


@pytest.mark.parametrize("broken", ["duckduckgo", "yahoo"])
def test_engines_that_refuse_and_one_out_of_reach_are_a_block(web, dead_url, monkeypatch, broken):
    monkeypatch.setattr(ENGINES["text"][broken], "search_url", dead_url)
    agent = Agent(search="ddgs")
    assert search(agent).error == "blocked"
    web.requests.clear()
    assert (search(agent).error, web.requests) == ("blocked", [])


def test_only_when_no_engine_answers_is_the_network_blamed(dead_url, monkeypatch):
    for name in ENGINES["text"]:
        monkeypatch.setattr(ENGINES["text"][name], "search_url", dead_url)
    assert search().error == "unreachable"


def test_hits_are_merged_without_waiting_for_an_engine_that_hangs(web):
    web.route("/duckduckgo", web.hang)
    web.route("/startpage", links("one", "C%23%20both"))
    web.route("/yahoo", links("two", "C%23%20both"))
    began = time.monotonic()
    assert [hit["url"].rpartition("/")[2] for hit in search().data["hits"]] == ["C%23%20both", "one", "two"]
    assert time.monotonic() - began < 4  # ddgs gives an engine 5 s


def test_the_last_engines_are_spared_when_the_first_give_enough(web):
    web.route("/startpage", links(*range(20)))
    assert (len(search().data["hits"]), web.seen("/yahoo")) == (15, [])


def test_a_ddgs_without_its_private_table_still_searches(web, monkeypatch):
    class Result:
        title = href = body = ""

    monkeypatch.setattr("ddgs.results.TextResult", Result)
    web.route("/startpage", links("one"))
    assert [hit["url"] for hit in search().data["hits"]] == ["https://a.test/one"]


def test_an_engine_that_ddgs_has_turned_off_is_not_replaced_by_encyclopedias(web, monkeypatch):
    monkeypatch.delitem(ENGINES["text"], "duckduckgo")
    web.route("/startpage", links("one"))
    web.route("/wikipedia", links("entry"))
    assert [hit["url"] for hit in search().data["hits"]] == ["https://a.test/one"]


def test_an_address_out_of_a_redirect_is_unquoted_once(web):
    web.route("/duckduckgo", '<a href="https%3A%2F%2Fa.test%2FC%2523">Page</a>')
    assert [hit["url"] for hit in search().data["hits"]] == ["https://a.test/C%23"]
