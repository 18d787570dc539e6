"""Proxies, and the guard against private addresses. No test connects to anything but its own servers."""

import socket
from ipaddress import ip_network

import pytest
from pages import ANSWER, QUESTION
from proxies import Proxy, named
from servers import Server

from ods_agent import Agent, OdsError
from ods_agent.clients import guard
from ods_agent.clients.guard import Guard


@pytest.fixture
def proxy():
    with Proxy() as server:
        yield server


@pytest.fixture
def answers(monkeypatch):
    """What DNS answers, by name."""
    table, real = {}, socket.getaddrinfo

    def look_up(host, port, *more, **options):
        if host not in table:
            return real(host, port, *more, **options)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in table[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


def fetch(url):
    return Agent().run_skill("fetch_page", {"url": url})


@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5")])
def test_search_pages_and_model_all_use_the_proxy(web, model, proxy, monkeypatch, variable, scheme):
    web.url = named(web.url, "web.test")
    monkeypatch.setenv(variable, proxy.url.replace("http", scheme))
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "")
    monkeypatch.setenv("ODS_SEARCH__SEARXNG_URL", web.url.replace("web.test", "search.test"))
    monkeypatch.setenv("ODS_MODEL__BASE_URL", named(model.base_url, "model.test"))
    assert ANSWER in Agent().ask(QUESTION).answer
    assert {host for host, _ in proxy.targets} == {"search.test", "web.test", "model.test"}


def test_https_proxy_is_asked_for_a_tunnel_by_all_three(web, model, proxy, dead_url, monkeypatch):
    closed = dead_url.replace("http:", "https:")
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    monkeypatch.setenv("ODS_SEARCH__SEARXNG_URL", named(closed, "search.test"))
    monkeypatch.setenv("ODS_MODEL__BASE_URL", named(closed, "model.test"))
    assert Agent().ask(QUESTION).status == "failed"
    monkeypatch.delenv("ODS_MODEL__NAME")
    assert Agent().ask(QUESTION).status == "failed"
    assert not fetch(named(closed, "web.test")).success
    assert {host for host, _ in proxy.targets} == {"search.test", "web.test", "model.test"}


def test_no_proxy_is_obeyed_by_all_three(web, model, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert ANSWER in Agent().ask(QUESTION).answer
    assert proxy.targets == []


@pytest.mark.parametrize("scheme", ["http", "socks5", "gopher"])
def test_a_proxy_that_fails_is_named_as_the_cause(web, dead_url, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", dead_url.replace("http://", f"{scheme}://me:hunter2@"))
    lost = fetch(named(web.url, "web.test") + "/ferry")
    assert (lost.error, "through the proxy" in lost.message, "hunter2" in lost.message) == ("unreachable", True, False)


def test_pages_are_read_where_dns_gives_fake_addresses(web, answers, monkeypatch):
    def route_by_name(address, *more, **options):  # as such a proxy's virtual network card does
        assert address[0] == "198.18.0.7"
        return socket.create_connection(web.server_address)

    answers["web.test"] = ["198.18.0.7"]
    monkeypatch.setattr(guard, "create_connection", route_by_name)
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "")
    web.url = named(web.url, "web.test")
    assert ANSWER in Agent().ask(QUESTION).answer


@pytest.mark.parametrize(
    "host",
    """10.0.0.1 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.7 0.0.0.0 2130706433 0x7f.1 localhost a.localhost [::1]
    [::ffff:10.0.0.1] [64:ff9b::a00:1] [fd00::1] printer wiki.internal""".split(),
)
def test_the_guard_knows_a_private_address_by_sight(host):
    with pytest.raises(OdsError, match="ALLOW_NETWORKS"):
        Guard([ip_network("172.16.0.0/12")]).check_url(f"http://{host}/", proxied=True)


def test_the_guard_checks_every_answer_of_dns(answers):
    answers |= {"mixed.test": ["198.18.0.7", "10.0.0.1"], "nas.lan": ["198.18.0.8"]}
    for name in answers:
        with pytest.raises(OdsError, match="private"):
            Guard([]).resolve(name, 80)
    assert Guard([ip_network("10.0.0.0/8")]).resolve("mixed.test", 80) == answers["mixed.test"]


def test_a_redirect_to_a_private_address_is_refused(web, proxy, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "")
    with Server() as private:
        detour = web.route("/detour", status=302, headers={"Location": private.route("/inside", "Private.")})
        assert fetch(named(detour, "web.test")).error == "denied"
    assert (web.fetched, private.requests) == (["/detour"], [])


def test_a_page_cached_behind_a_proxy_is_checked_anew_without_it(web, proxy, answers, monkeypatch):
    url = named(web.url, "web.test") + "/ferry"
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "")
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert fetch(url).success
    monkeypatch.delenv("HTTP_PROXY")
    answers["web.test"] = ["127.0.0.1"]
    assert fetch(url).error == "denied"
