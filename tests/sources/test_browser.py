"""Pages that are empty without JavaScript, in a real Chromium."""

import json
import select
import shutil
import socket
import sys
from importlib.util import find_spec

import pytest
from servers import Server

from ods_agent import OdsError
from ods_agent.core.config import load_settings
from ods_agent.sources.web.pages import PageClient

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]
needs_chromium = pytest.mark.skipif(
    not (find_spec("playwright") and (shutil.which("chromium") or shutil.which("chromium-browser"))),
    reason="Chromium is not on the PATH",
)

FACT = "The Tern light flashes 4 times a minute, and is seen from the whole bay."
SHOW = "const show = text => root.innerHTML = `<h1>Tern light</h1><p>${text}</p>`;"


def shell(code, body=""):
    notice = "<noscript>You need to enable JavaScript to run this app.</noscript>"
    return f'<html><title>Lights</title><body>{notice}<div id="root">{body}</div><script>{SHOW}{code}</script></html>'


def read(url):
    return PageClient(load_settings()).read(url)


@pytest.fixture(autouse=True)
def patience(isolation, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "60")
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "127.0.0.1/32")


def test_without_the_extra_the_error_names_it(web, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(OdsError, match=r"empty without JavaScript.*pip install '\.\[browser\]'"):
        read(web.route("/app", shell("show(1)", "Loading…")))


@pytest.mark.parametrize(
    ("status", "words"),
    [(403, ""), (200, "Checking your browser."), (200, "Please sign in."), (200, "Enable JavaScript and cookies.")],
)
def test_a_block_is_not_rendered(web, status, words):
    with pytest.raises(OdsError) as raised:
        read(web.route("/app", shell("fetch('/ran')", words), status))
    assert raised.value.kind == "blocked" and web.fetched == ["/app"]


@needs_chromium
def test_a_page_is_rendered_and_reaches_only_what_the_guard_allows(web):
    web.route("/robots.txt", b"User-agent: *\nDisallow: /closed")
    web.route("/light", lambda request: {"text": FACT if request.json == {"id": 7} else ""})
    with socket.create_server(("127.0.0.2", 0)) as private, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.2", 0))
        there, udp = (f"127.0.0.2:{listener.getsockname()[1]}" for listener in (private, datagrams))
        web.route("/hop", status=302, headers={"Location": f"http://{there}/"})
        attempts = [
            f"fetch('http://{there}/')",
            "fetch('/hop')",
            "fetch('/closed')",
            f"import('http://{there}/a.js')",
            f"new WebSocket('ws://{there}/')",
            f"navigator.sendBeacon('http://{there}/')",
            f"open('http://{there}/')",
            f"new Worker(URL.createObjectURL(new Blob([`fetch('http://{there}/')`])))",
            f"const peer = new (frames[0].RTCPeerConnection)({{iceServers: [{{urls: 'stun:{udp}'}}]}});"
            "peer.createDataChannel('a'); peer.setLocalDescription()",
        ]
        tags = f'<iframe></iframe><img src="http://{there}/"><iframe src="http://{there}/"></iframe>'
        tags += "".join(f'<link rel="{rel}" href="http://{there}/">' for rel in ("preconnect", "prefetch"))
        tags += f'<script type="speculationrules">{json.dumps({"prefetch": [{"urls": [f"http://{there}/"]}]})}</script>'
        code = "".join(f"try {{ {attempt} }} catch {{}};" for attempt in attempts)
        code += f"""document.cookie = 'pass=1';
            fetch('/light', {{method: 'POST', body: '{{"id": 7}}'}}).then(reply => reply.json())
            .then(data => {{ show(data.text); location = 'http://{there}/' }})"""
        web.route("/app.js", code.encode(), headers={"Content-Type": "text/javascript"})
        page = read(web.route("/app", shell("", tags + '<script defer src="/app.js"></script>')))
        assert not select.select([private, datagrams], [], [], 0)[0]
    assert page.text == f"# Tern light\n\n{FACT}" and "not loaded" in page.unread[0]
    assert sorted(web.fetched) == ["/app", "/app.js", "/hop", "/light"]
    assert not any("Cookie" in request.headers for request in web.requests)


@needs_chromium
def test_requests_are_capped_and_another_site_is_not_read_for_a_page(web):
    with Server() as other:
        web.route("/hop", status=302, headers={"Location": other.route("/ledger", b"The ledger.")})
        code = f"""(async () => {{
            const got = await fetch('/hop').then(reply => reply.text(), () => '');
            await Promise.allSettled(Array.from({{length: 110}}, (_, n) => fetch('/more?' + n)));
            show('{FACT}' + got) }})()"""
        page = read(web.route("/app", shell(code)))
    assert page.text.endswith(FACT) and "over 100 requests" in page.unread[0]
    assert len(web.seen("/more")) == 99


@needs_chromium
def test_a_wall_that_scripts_put_up_is_a_block(web):
    with pytest.raises(OdsError) as raised:
        read(web.route("/app", shell("show('Please sign in to read about this light and all the others.')")))
    assert raised.value.kind == "blocked"
