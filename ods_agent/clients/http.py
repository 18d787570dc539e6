"""The HTTP client: a total deadline, a size limit, narrow retries, and failures sorted into kinds."""

import json
import os
import re
import ssl
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter

from ods_agent.clients.retries import retry_after, with_retries
from ods_agent.core import __version__
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import is_web_address
from ods_agent.core.threads import before_deadline, time_left, time_limit

PRODUCT = "ods-agent"
USER_AGENT = f"{PRODUCT}/{__version__} (command-line research agent; reads pages for the person who runs it)"
MAX_REDIRECTS = 10
_CHUNK_BYTES = 65_536
_CERTIFICATE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_WIKIMEDIA = r"(.+\.)?(wik(i(pedia|media|data|books|source|quote|news|voyage|versity)|tionary)|mediawiki)\.org"
_STATUSES = {
    401: (ErrorKind.BAD_KEY, "refused the key", " Check it."),
    402: (ErrorKind.NO_CREDIT, "says that the account has no credit", " Add some."),
    403: (ErrorKind.BLOCKED, "refused the request", ""),
    404: (ErrorKind.NOT_FOUND, "has nothing at that address", ""),
    407: (ErrorKind.UNREACHABLE, "lies behind a proxy that wants a login", " Put it in the proxy's address."),
    408: (ErrorKind.TIMEOUT, "timed out", ""),
    410: (ErrorKind.NOT_FOUND, "has removed what was at that address", ""),
    413: (ErrorKind.TOO_LARGE, "finds the request too large", ""),
    429: (ErrorKind.THROTTLED, "is throttling requests", " Wait a while."),
}


@dataclass(frozen=True)
class Reply:
    url: str  # after redirects
    status: int = 200
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            host = urlsplit(self.url).hostname
            raise OdsError(ErrorKind.UNREADABLE, f"{host} did not answer with JSON. Check the address.") from None


def own_certificates() -> str | None:
    """A file of certificate authorities, such as a company's. It holds for pages, searches and the model."""
    return next(filter(None, map(os.environ.get, _CERTIFICATE_VARIABLES)), None)


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for `url`. A SOCKS proxy is handed the name, as an HTTP one is."""
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
    return re.sub(r"(?i)^socks5?:", "socks5h:", proxy).replace("socks4:", "socks4a:") if proxy else None


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leave redirects to us: requests would read their bodies whole, past any limit."""


class Adapter(HTTPAdapter):
    """Trusts the system's certificates too, as the model client does, unless a file of them is named."""

    def get_connection_with_tls_context(self, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        if pool.scheme == "https" and verify is True:
            # A context for each connection, since urllib3 and truststore both change it while connecting.
            connect = type(pool).ConnectionCls
            pool.ConnectionCls = lambda **how: connect(
                **how, ssl_context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
        return pool


class HttpClient:
    """Use it as it is, or subclass it to wrap a service. Safe to share between threads."""

    service: str | None = None  # its name in messages; by default the host
    timeout: float = 15  # seconds for the whole call, redirects and retries included
    max_bytes: int = 25_000_000  # after decompression
    attempts: int = 3
    anonymous: bool = False  # whether a name and password in an address are left out

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._adapter = self._make_adapter()

    def get_json(self, url: str, params: Mapping[str, Any] | None = None) -> Any:
        return self.request("GET", url, params=params).json()

    def post_json(self, url: str, body: Any) -> Any:
        return self.request("POST", url, body=body).json()

    def request(self, method: str, url: str, *, params: Mapping[str, Any] | None = None, body: Any = None) -> Reply:
        """The reply, or an `OdsError` for any failure."""

        def attempt() -> Reply:
            reply = self._send(requests.Request(method, url, self.headers(), params=params, json=body))
            if failure := self.failure(reply):
                raise failure
            return reply

        with time_limit(self.timeout):
            return with_retries(attempt, self.attempts)

    def headers(self) -> dict[str, str]:
        """Override to add headers, such as a key. They do not follow a redirect to another host."""
        return {}

    def failure(self, reply: Reply) -> OdsError | None:
        """What went wrong, if anything. Override for a service that has its own way of saying so."""
        if reply.status < 300:
            return None
        kind, what, advice = _STATUSES.get(reply.status) or (
            (ErrorKind.UNAVAILABLE, "is failing", " Try again later.")
            if reply.status >= 500
            else (ErrorKind.INVALID_INPUT, "rejected the request", "")
        )
        message = f"{self._name(reply.url)} {what} (HTTP {reply.status}).{advice}"
        return OdsError(kind, message, retry_after=retry_after(reply.headers.get("Retry-After")))

    def _make_adapter(self) -> HTTPAdapter:
        return Adapter(pool_connections=32, pool_maxsize=32)

    def _introduction(self, url: str) -> dict[str, str]:
        """The headers that hold no secret. Wikimedia wants a contact for searches and pages, and no other gets it."""
        search = self.settings.search
        mirror = re.escape(urlsplit(search.wikipedia_url).netloc).replace(r"\{language\}", r"[\w-]+")
        if search.contact and re.fullmatch(f"{_WIKIMEDIA}|{mirror}", urllib3.util.parse_url(url).netloc or "", re.I):
            return {"User-Agent": f"{PRODUCT}/{__version__} ({search.contact})"}
        return {"User-Agent": USER_AGENT}

    def _admit(self, url: str) -> None:
        """Raise if `url` may not be requested. Called for the first address and for every redirect."""
        if not is_web_address(url):
            raise OdsError(ErrorKind.DENIED, "Only http and https addresses can be read.")

    def _name(self, url: str) -> str:
        return self.service or urlsplit(url).netloc.rpartition("@")[2]

    def _send(self, request: requests.Request) -> Reply:
        opened: list[requests.Response] = []
        allowed = time_left()
        try:
            name = self._name(request.url)
            return before_deadline(lambda: self._follow(request, opened))
        except (TimeoutError, requests.Timeout, urllib3.exceptions.TimeoutError):
            for response in opened[-1:]:
                with suppress(Exception):  # it may just have closed by itself
                    response.raw.shutdown()
            raise OdsError(ErrorKind.TIMEOUT, f"{name} did not finish answering in {allowed:.2g} s.") from None
        except requests.exceptions.SSLError:
            message = f"{name} has no certificate that this machine trusts. SSL_CERT_FILE can name a company's own."
            raise OdsError(ErrorKind.UNREACHABLE, message) from None
        except ValueError:
            raise OdsError(ErrorKind.INVALID_INPUT, "That is not a valid address.") from None
        except (OSError, urllib3.exceptions.HTTPError):
            if opened:
                raise OdsError(ErrorKind.UNAVAILABLE, f"The reply from {name} broke off.") from None
            raise OdsError(ErrorKind.UNREACHABLE, f"Cannot reach {name}. Check the address and the network.") from None

    def _follow(self, request: requests.Request, opened: list[requests.Response]) -> Reply:
        # A session is not safe across threads, so each call has its own, over one shared pool of connections.
        session = _Session()
        session.trust_env = False  # or it would attach .netrc credentials
        session.mount("http://", self._adapter)
        session.mount("https://", self._adapter)
        for _ in range(MAX_REDIRECTS + 1):
            if self.anonymous:
                request.url = re.sub(r"^(\s*\w+://)[^/?#\\]*@", r"\1", request.url)
            session.headers.update(self._introduction(request.url))
            prepared = session.prepare_request(request)
            url = str(prepared.url)
            self._admit(url)  # in the spelling that will be sent
            with self._open(session, prepared) as got:
                opened.append(got)
                if not got.is_redirect:
                    return Reply(url, got.status_code, self._read(got), got.headers)
            target = urljoin(url, requests.Session.get_redirect_target(session, got))
            headers = {} if session.should_strip_auth(url, target) else request.headers  # type: ignore[no-untyped-call]
            method, body = (request.method, request.json) if got.status_code in (307, 308) else ("GET", None)
            request = requests.Request(method, target, headers, json=body)
        raise OdsError(ErrorKind.UNREADABLE, f"{self._name(url)} redirects more than {MAX_REDIRECTS} times.")

    def _open(self, session: requests.Session, request: requests.PreparedRequest) -> requests.Response:
        proxy = proxy_for(str(request.url))
        verify = own_certificates() or True
        try:
            # The socket outlasts the deadline a little, so that the deadline is what gets reported.
            return session.send(
                request, stream=True, timeout=time_left() + 1, proxies={"all": proxy} if proxy else {}, verify=verify
            )
        except (requests.ConnectionError, ValueError) as error:
            if not proxy or isinstance(error, requests.exceptions.SSLError | requests.Timeout):
                raise
            name = self._name(str(request.url))
            message = f"Cannot reach {name} through the proxy. Check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY."
            raise OdsError(ErrorKind.UNREACHABLE, message) from None

    def _read(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(_CHUNK_BYTES):
            body += chunk
            if len(body) > self.max_bytes:
                raise OdsError(ErrorKind.TOO_LARGE, f"The reply is over the limit of {self.max_bytes:,} bytes.")
        return bytes(body)
