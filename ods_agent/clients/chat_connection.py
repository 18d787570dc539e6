"""One exchange with a model's server, through the `openai` package. It is slow to import, so only a call does that."""

import ipaddress
import json
import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from itertools import chain
from typing import Any

import httpx2
import openai
from openai._streaming import SSEDecoder  # the public Stream hides [DONE], hangs up at it, and fails on a keep-alive

from ods_agent.clients.chat_stream import Incoming
from ods_agent.clients.http import USER_AGENT, own_certificates
from ods_agent.clients.presets import Endpoint
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.threads import time_left

_CONNECT_SECONDS, _IDLE_SECONDS = 10, 30
_LONGEST_ERROR = 100_000
_STREAM_OPENINGS = (b"data:", b"event:", b"id:", b"retry:", b":")
_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": USER_AGENT}


class _Refused(Exception):
    """Its arguments are a response and the opening of its body."""


class Connection(openai.OpenAI):
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        try:
            is_local, bundle = _is_on_this_machine(endpoint.base_url), own_certificates()
            verify: ssl.SSLContext | bool
            if is_local and endpoint.base_url.startswith("http:"):
                verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it trusts nobody, and saves loading the authorities
            else:
                verify = ssl.create_default_context(cafile=bundle) if bundle else True
            limits = httpx2.Limits(keepalive_expiry=_IDLE_SECONDS)
            http = httpx2.Client(
                verify=verify,
                limits=limits,
                # With a transport of its own, a client ignores the proxy variables.
                transport=httpx2.HTTPTransport(verify=verify, limits=limits) if is_local else None,
                follow_redirects=True,
                event_hooks={"request": [self._keep_headers_at_home], "response": [_raise_refusal]},
            )
            super().__init__(
                base_url=endpoint.base_url, api_key=endpoint.key, admin_api_key="", max_retries=0, http_client=http
            )
        except (ValueError, OSError, httpx2.InvalidURL):
            message = (
                "The model client cannot use its address, or the proxy or certificate variables. "
                "Write a SOCKS proxy as socks5://HOST:PORT, and check SSL_CERT_FILE."
            )
            raise OdsError(ErrorKind.MISCONFIGURED, message) from None

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """In place of the package's, which hold the OPENAI_* variables whatever the address."""
        return {**_HEADERS, **self._endpoint.headers}

    def _keep_headers_at_home(self, request: httpx2.Request) -> None:
        if "Authorization" not in request.headers:  # httpx2 drops that one alone on a redirect to another server
            for name in self._endpoint.headers:
                request.headers.pop(name, None)

    def exchange(self, body: Mapping[str, Any], reply: Incoming, sockets: list[socket.socket]) -> None:
        """Send `body`, and give `reply` whatever comes. Raises only if the server cannot be reached."""
        seconds = time_left() + 0.3
        try:
            response = self.post(
                "chat/completions",
                content=json.dumps(body, ensure_ascii=False).encode(errors="replace"),
                options={"timeout": httpx2.Timeout(seconds, connect=min(_CONNECT_SECONDS, seconds))},
                cast_to=object,
                stream=True,
                stream_cls=openai.Stream[object],
            ).response
        except _Refused as refusal:
            response, reply.error = refusal.args
            reply.status, reply.headers = response.status_code, response.headers
            return None
        except (openai.APIConnectionError, httpx2.InvalidURL, OSError) as error:
            cause = error.__cause__ or error
            if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
                return reply.end("timeout")
            if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
                return reply.end("broken")
            raise ConnectionError(str(cause)) from None
        with closing(response):
            sockets.append(response.extensions["network_stream"].get_extra_info("socket"))
            reply.headers = response.headers
            try:
                _read(reply.metered(response.iter_bytes()), reply)
            except (httpx2.HTTPError, OSError, UnicodeError) as error:
                reply.end("timeout" if isinstance(error, httpx2.TimeoutException) else "broken")


def _read(chunks: Iterator[bytes], reply: Incoming) -> None:
    """A server may not stream when asked to, and its Content-Type does not tell."""
    opening = b""
    while len(opening) < 6 and (chunk := next(chunks, None)) is not None:
        opening = (opening + chunk).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not opening.startswith(_STREAM_OPENINGS):
        return reply.take_whole((opening + b"".join(chunks)).decode(errors="replace"))
    # Only a response that is read to its end leaves its connection open for the next call.
    for event in SSEDecoder().iter_bytes(chain([opening], chunks, [b"\n\n"])):
        reply.take_event(event.data.strip())
        if reply.ending not in ("", "done"):
            return None
    return reply.end("done" if reply.finish_reason else "broken")


def _raise_refusal(response: httpx2.Response) -> None:
    """Or the package would read all of it, however long."""
    if response.is_success or response.has_redirect_location:
        return
    said = b""
    with suppress(httpx2.HTTPError):
        for chunk in response.iter_bytes():
            said += chunk
            if len(said) > _LONGEST_ERROR or not time_left():
                break
    raise _Refused(response, said[:_LONGEST_ERROR].decode(errors="replace") or " ")


def _is_on_this_machine(url: str) -> bool:
    host = httpx2.URL(url).host
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
