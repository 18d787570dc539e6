"""robots.txt, turns at a host, credentials and the cache."""

import time

import pytest
from servers import Response, Server, article

from ods_agent import Agent
from ods_agent.core.threads import side_by_side


def fetch(url, agent=None, **more):
    return (agent or Agent()).run_skill("fetch_page", {"url": url, **more})


def fetch_all(urls):
    agent = Agent()
    return side_by_side(lambda url: fetch(url, agent), urls)


@pytest.mark.parametrize(
    ("robots", "error"),
    [
        (Response(b"\xef\xbb\xbfUser-agent: *\nDisallow: /fer"), "blocked"),
        (Response(b"User-agent: ods-agent\nDisallow: /\n\nUser-agent: *\nAllow: /"), "blocked"),
        (Response(b"User-agent: *\nDisallow: /ferry\n" + b"# padding\n" * 100_000), "blocked"),
        (Response(b"User-agent: *\nDisallow: /\nAllow: /ferry"), None),
        (Response(b"User-agent: research\nDisallow: /"), None),
        (Response(b"User-agent: *\nDisallow: /", 403), None),
        (Response(status=302, headers={"Location": "/robots.txt"}), None),
        (Response(status=503, headers={"Retry-After": 0}), "unavailable"),
    ],
)
def test_robots_txt_decides(web, robots, error):
    web.routes["/robots.txt"] = robots
    result = fetch(web.url + "/ferry")
    assert (result.error, web.fetched) == (error, [] if error else ["/ferry"])
    assert not error or "robots.txt" in result.message


def test_robots_txt_holds_after_a_redirect(web):
    with Server() as other:
        other.route("/robots.txt", b"User-agent: *\nDisallow: /")
        assert fetch(web.route("/away", status=302, headers={"Location": other.url + "/page"})).error == "blocked"
    assert [request.path for request in other.requests] == ["/robots.txt"]


def test_a_site_that_cannot_be_reached_is_not_blamed_on_robots_txt(web, dead_url, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "0.3")
    web.route("/robots.txt", web.hang)
    lost = fetch_all([dead_url + "/page", web.url + "/ferry"])
    assert [(result.error, "robots" in result.message) for result in lost] == [
        ("unreachable", False),
        ("timeout", False),
    ]
    assert web.fetched == []


def test_readers_share_one_robots_txt_and_take_turns(web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__PER_HOST", "2")
    present, crowds = [], []

    def slow(request):
        present.append(request)
        crowds.append(len(present))
        time.sleep(0.05)
        present.pop()
        return article("Tides", "The tide turns twice a day.")

    web.route("/robots.txt", lambda request: time.sleep(0.05) or b"")
    assert all(result.success for result in fetch_all([web.route(f"/{number}", slow) for number in range(8)]))
    assert len(web.seen("/robots.txt")) == 1
    assert max(crowds) <= 2


@pytest.mark.slow
def test_waiting_behind_pages_that_hang_costs_a_page_none_of_its_time(web, monkeypatch):
    assert fetch(web.url + "/orchard").success  # loads the readers
    monkeypatch.setenv("ODS_FETCH__PER_HOST", "1")
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "0.7")
    urls = [web.route("/silent", web.hang), web.route("/mute", web.hang), web.url + "/ferry"]
    assert [result.error for result in fetch_all(urls)] == ["timeout", "timeout", None]


def test_a_page_gets_our_name_and_no_credential(web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    signed = web.url.replace("//", "//me:hunter2@")
    web.route("/old", status=301, headers={"Location": signed + "/ferry"})
    assert fetch(signed + "/old").data["url"] == web.url + "/ferry"
    assert {request.headers["Authorization"] for request in web.requests} == {None}
    assert all(request.headers["User-Agent"].startswith("ods-agent/") for request in web.requests)


def test_a_page_comes_from_the_cache_unless_it_is_wanted_fresh(web):
    url = web.page("/news", "News", "The old text.")
    first = fetch(url).data
    web.page("/news", "News", "The new text.")
    assert fetch(url).data == first
    assert "new text" in fetch(url, fresh=True).data["text"]
    assert "new text" in fetch(url).data["text"]
    assert len(web.fetched) == 2
    web.route("/news", status=404)
    assert [fetch(url, fresh=True).error, fetch(url).error] == ["not_found"] * 2


@pytest.mark.parametrize(("name", "value"), [("HOURS", "0"), ("BYTES", "0"), ("HOURS", "1e-9"), ("BYTES", "50")])
def test_the_cache_keeps_to_its_settings(web, monkeypatch, name, value):
    monkeypatch.setenv(f"ODS_FETCH__CACHE_{name}", value)
    assert fetch(web.url + "/ferry").data == fetch(web.url + "/ferry").data
    assert web.fetched == ["/ferry"] * 2


def test_a_full_cache_drops_its_oldest_page(web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__CACHE_BYTES", "2500")
    for path in ("/a", "/b", "/c", "/b", "/c", "/a"):
        fetch(web.route(path, b"word " * 200))
    assert web.fetched == ["/a", "/b", "/c", "/a"]


def test_a_page_may_ask_not_to_be_stored(web):
    url = web.route("/live", b"Now.", headers={"Cache-Control": "private, no-store"})
    assert fetch(url).success and fetch(url).success
    assert len(web.fetched) == 2


def test_the_cache_serves_nothing_that_the_guard_now_refuses(web, monkeypatch):
    assert fetch(web.url + "/ferry").success
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "")
    assert fetch(web.url + "/ferry").error == "denied"


@pytest.mark.parametrize(("in_the_way", "requests"), [("cache/pages.sqlite", 1), ("cache", 2)])
def test_a_damaged_or_unwritable_cache_loses_no_page(web, tmp_path, in_the_way, requests):
    path = tmp_path / "home" / in_the_way
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a database" * 100)
    assert fetch(web.url + "/ferry").success and fetch(web.url + "/ferry").success
    assert len(web.fetched) == requests


def test_separate_agents_share_the_cache_at_once(web):
    urls = [web.route(f"/{number}", f"Page {number}.".encode()) for number in range(8)]
    for _ in range(2):
        assert [result.data["text"] for result in side_by_side(fetch, urls)] == [f"Page {n}." for n in range(8)]
    assert len(web.fetched) == 8


def test_crawl_delay_spaces_pages_across_threads_and_agents(web):
    web.route("/robots.txt", b"User-agent: *\nCrawl-delay: 0.3")
    arrivals, began = [], time.monotonic()

    def page(request):
        arrivals.append(time.monotonic() - began)
        return article("Tides", "The tide turns every six hours.")

    assert all(found.success for found in side_by_side(fetch, [web.route(f"/{n}", page) for n in range(3)]))
    assert all(arrival >= 0.3 * n for n, arrival in enumerate(arrivals))


def test_a_redirect_needs_no_second_turn_and_a_page_whose_turn_is_too_far_fails_at_once(web, monkeypatch):
    monkeypatch.setattr("ods_agent.sources.web.robots._next_turns", {})  # a later test may get the same port
    web.route("/robots.txt", b"User-agent: *\nCrawl-delay: 15")
    assert fetch(web.route("/old", status=301, headers={"Location": "/ferry"})).success
    began = time.monotonic()
    late = fetch(web.url + "/lighthouse")
    assert (late.error, "15 s between pages" in late.message, web.seen("/lighthouse")) == ("throttled", True, [])
    assert time.monotonic() - began < 1


def test_a_page_is_asked_for_in_the_questions_script_and_cached_by_it(web):
    texts = {"zh-CN": "这个数据库于1995年发布。", "zh-TW": "這個數據庫於1995年發佈。"}
    web.route("/wiki", lambda request: article("SQL", texts[request.headers["Accept-Language"][:5]]))
    web.route("/old", status=301, headers={"Location": "/wiki"})
    web.rank = lambda query: ["/old"]
    for question, script in [("这个数据库何时发布？", "zh-CN"), ("這個數據庫何時發佈？", "zh-TW")]:
        assert texts[script] in Agent().ask(question).answer


def test_the_contact_goes_with_wikipedias_pages_and_no_others(web, monkeypatch):
    monkeypatch.setenv("ODS_SEARCH__CONTACT", "jo@port.test")
    with Server() as other:
        elsewhere = other.route("/tides", article("Tides", "The tide turns every six hours."))
        assert fetch(web.route("/en/wiki/Tides", status=302, headers={"Location": elsewhere})).success
    assert [request.headers["User-Agent"].endswith("(jo@port.test)") for request in web.requests] == [True, True]
    assert ["port.test" in request.headers["User-Agent"] for request in other.requests] == [False, False]


@pytest.mark.parametrize("apostrophe", "’'")
def test_fastlys_challenge_is_a_wall(web, apostrophe):
    notice = (
        f"A required part of this site couldn{apostrophe}t load. This may be due to a browser extension, network "
        "issues, or browser settings. Please check your connection, disable any ad blockers."
    )
    page = (
        f"<title>Client Challenge</title><noscript>Please enable JavaScript to proceed.</noscript><div>{notice}</div>"
    )
    assert fetch(web.route("/paper", page)).error == "blocked"
