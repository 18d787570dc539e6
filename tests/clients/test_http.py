"""The HTTP client: deadline, size limit, retries and redirects."""

import gzip
from itertools import repeat

import pytest
from servers import Response, Server

from ods_agent import Agent, OdsError
from ods_agent.clients.http import HttpClient
from ods_agent.core.config import load_settings


@pytest.fixture
def client():
    return HttpClient(load_settings())


def failure(client, url):
    with pytest.raises(OdsError) as raised:
        client.request("GET", url)
    return raised.value.kind


def test_the_deadline_ends_a_silent_reply(client, web):
    client.timeout = 0.2
    assert failure(client, web.route("/silent", web.hang)) == "timeout"


def test_the_deadline_is_for_the_whole_reply_not_each_byte(client, web):
    def drip():
        for _ in range(200):
            if not web.closing.wait(0.02):
                yield b"."

    client.timeout = 0.2
    assert failure(client, web.route("/drip", drip())) == "timeout"


def test_the_size_limit_holds_for_long_endless_and_compressed_replies(client, web):
    client.max_bytes = 10_000
    packed = web.route("/packed", gzip.compress(bytes(1_000_000)), headers={"Content-Encoding": "gzip"})
    for url in (web.route("/long", bytes(10_001)), web.route("/endless", repeat(bytes(4096))), packed):
        assert failure(client, url) == "too_large"
    assert len(client.request("GET", web.route("/fits", bytes(10_000))).body) == 10_000


def test_the_fetch_settings_set_both_limits(web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__MAX_BYTES", "100")
    assert Agent().run_skill("fetch_page", {"url": web.url + "/ferry"}).error == "too_large"
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "0.2")
    timed_out = Agent().run_skill("fetch_page", {"url": web.route("/silent", web.hang)})
    assert timed_out.error == "timeout"
    assert timed_out.seconds < 10  # the default is 15


@pytest.mark.parametrize(
    ("status", "kind", "tries"),
    [(401, "bad_key", 1), (403, "blocked", 1), (404, "not_found", 1), (429, "throttled", 3), (503, "unavailable", 3)],
)
def test_only_passing_faults_are_tried_again(client, web, status, kind, tries):
    assert failure(client, web.route("/page", status=status, headers={"Retry-After": 0})) == kind
    assert len(web.requests) == tries


def test_a_retry_can_succeed(client, web):
    replies = iter([Response(status=503, headers={"Retry-After": 0}), {"ok": True}])
    assert client.get_json(web.route("/flaky", lambda request: next(replies))) == {"ok": True}


def test_a_wait_that_would_pass_the_deadline_is_not_begun(client, web):
    assert failure(client, web.route("/busy", status=429, headers={"Retry-After": 30})) == "throttled"
    assert len(web.requests) == 1


def test_a_refused_connection_and_a_broken_reply_differ(client, web, dead_url):
    client.attempts = 1
    assert failure(client, dead_url) == "unreachable"
    assert failure(client, web.route("/cut", b"half", headers={"Content-Length": 100})) == "unavailable"


def test_a_redirect_loop_ends(client, web):
    assert failure(client, web.route("/loop", status=302, headers={"Location": "/loop"})) == "unreadable"


def test_a_key_does_not_follow_a_redirect_to_another_server(client, web):
    client.headers = lambda: {"X-Key": "for-the-first-server"}
    with Server() as other:
        target = other.route("/there", b"arrived")
        reply = client.request("GET", web.route("/here", status=302, headers={"Location": target}))
    assert (reply.url, reply.body) == (target, b"arrived")
    assert (web.requests[0].headers["X-Key"], other.requests[0].headers["X-Key"]) == ("for-the-first-server", None)
