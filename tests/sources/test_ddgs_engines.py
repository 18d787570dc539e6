"""The real ddgs, with its engines pointed at loopback."""

import time

import pytest
from ddgs.engines import ENGINES

from ods_agent import Agent
from ods_agent.sources.providers import Rate

NAMES = ("duckduckgo", "brave", "startpage", "yahoo", "mojeek")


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


@pytest.mark.parametrize("broken", ["duckduckgo", "mojeek"])
def test_four_engines_that_refuse_and_one_out_of_reach_are_a_block(web, dead_url, monkeypatch, broken):
    monkeypatch.setattr(ENGINES["text"][broken], "search_url", dead_url)
    agent = Agent(search="ddgs")
    assert search(agent).error == "blocked"
    web.requests.clear()
    assert (search(agent).error, web.requests) == ("blocked", [])


def test_only_when_no_engine_answers_is_the_network_blamed(dead_url, monkeypatch):
    for name in NAMES:
        monkeypatch.setattr(ENGINES["text"][name], "search_url", dead_url)
    assert search().error == "unreachable"


def test_hits_are_merged_without_waiting_for_an_engine_that_hangs(web):
    web.route("/duckduckgo", web.hang)
    web.route("/brave", links("one", "C%23%20both"))
    web.route("/mojeek", links("two", "C%23%20both"))
    began = time.monotonic()
    assert [hit["url"].rpartition("/")[2] for hit in search().data["hits"]] == ["C%23%20both", "one", "two"]
    assert time.monotonic() - began < 4  # ddgs gives an engine 5 s


def test_the_last_engines_are_spared_when_the_first_give_enough(web):
    web.route("/brave", links(*range(20)))
    assert (len(search().data["hits"]), web.seen("/mojeek")) == (15, [])


def test_a_ddgs_without_its_private_table_still_searches(web, monkeypatch):
    class Result:
        title = href = body = ""

    monkeypatch.setattr("ddgs.results.TextResult", Result)
    web.route("/brave", links("one"))
    assert [hit["url"] for hit in search().data["hits"]] == ["https://a.test/one"]
