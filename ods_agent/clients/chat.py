"""The model client: one streamed request to any OpenAI-compatible server, with its deadline and retries."""

import ipaddress
import json
import math
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ods_agent.clients.chat_errors import RejectedError, failure_of
from ods_agent.clients.chat_stream import Completion, Incoming
from ods_agent.clients.gate import Gate
from ods_agent.clients.http import USER_AGENT, own_certificates
from ods_agent.clients.presets import endpoint_for
from ods_agent.clients.price_list import cost_of
from ods_agent.clients.retries import PASSING_FAULTS, with_retries
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import count_tokens
from ods_agent.core.threads import start, time_left, time_limit

if TYPE_CHECKING:
    import httpx2

Json = dict[str, Any]
Message = dict[str, str]

STALL_SECONDS = 60  # between two words of a stream; the first may take all of model.timeout
_ATTEMPTS = 4
_CONNECT_SECONDS = 10
_LONGEST_ERROR = 100_000
# Servers differ in what they accept. Of each of these, the first that a server has not refused is sent.
_FORMATS = ("json_schema", "json_object")
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_SYSTEM_ROLE, _EFFORT = "system", "reasoning_effort"
_STREAMING: Json = {"stream_options": {"include_usage": True}, "stream": True}


@dataclass(frozen=True)
class Wishes:
    """What a request asks for besides its messages."""

    max_tokens: int
    schema: Json | None = None
    efforts: tuple[str, ...] = ()  # how much the model should think; the first that the server accepts
    enforced: bool = False  # cut the stream off at `max_tokens`, even if the server would go on
    on_text: Callable[[str], None] | None = None


class ChatClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint = endpoint_for(settings.model)
        self.base_url = self._endpoint.base_url
        preset = self._endpoint.preset
        self._limit_fields = [preset.limit_field, *_LIMIT_FIELDS] if preset else [*_LIMIT_FIELDS]
        self._extras = (preset.extra_body if preset else {}) | settings.model.extra_body
        own_key = settings.model.api_key or settings.model.base_url
        self._key_variable = "ODS_MODEL__API_KEY" if own_key else preset.key_variable if preset else "OPENAI_API_KEY"
        if not re.fullmatch(r"[ !#-&(-~]+", self._endpoint.key):
            message = f"{self._key_variable} holds a quote or another character that no key has. Copy it again."
            raise OdsError(ErrorKind.MISCONFIGURED, message)
        self._refused: dict[str, set[str]] = {}
        self._lock, self._gate = threading.Lock(), Gate(settings.model.parallel)
        self._http: httpx2.Client | None = None

    def complete(self, model: str, messages: list[Message], wishes: Wishes) -> Completion:
        """A reply that broke off or ran out of time is returned too, since it may have to be paid for."""

        def in_time() -> Incoming:
            with time_limit(self._settings.model.timeout):  # which its wait at the gate does not use up
                return self._negotiate(model, messages, wishes)

        reply = self._gate.through(in_time)
        completion = reply.completion(model, sum(count_tokens(message["content"]) for message in messages))
        completion.cost_usd = self.price(model, completion.input_tokens, completion.output_tokens)
        completion.left_out = [name for name in self._settings.model.extra_body if name in self._refused[model]]
        return completion

    def price(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return cost_of(self._settings.model, model, input_tokens, output_tokens)

    def _negotiate(self, model: str, messages: list[Message], wishes: Wishes) -> Incoming:
        """Step down from what the server rejects. Remember that only once it accepts a plainer request."""
        known = self._refused.setdefault(model, set())
        dropped: list[str] = []
        while True:
            refused = known.union(dropped)
            form = [name for name in _FORMATS if wishes.schema and name not in refused][:1]
            limit = [name for name in self._limit_fields if name not in refused][:1]
            streaming = {} if "stream" in refused else _STREAMING
            extras = {name: value for name, value in (streaming | self._extras).items() if name not in refused}
            effort = [level for level in wishes.efforts if level not in refused and _EFFORT not in extras][:1]
            body = extras | {"model": model, "messages": _as_user(messages) if _SYSTEM_ROLE in refused else messages}
            for kind in form:
                body["response_format"] = {"type": kind, **({kind: wishes.schema} if kind == "json_schema" else {})}
            body |= dict.fromkeys(limit, wishes.max_tokens) | ({_EFFORT: effort[0]} if effort else {})
            try:
                reply = with_retries(partial(self._post, body, wishes), _ATTEMPTS, PASSING_FAULTS)
            except RejectedError as rejection:
                # What the server names goes first. Unless it is named, a field that the user set stays.
                named = [name for name in (*extras, *limit, _SYSTEM_ROLE) if rejection.names(name)]
                ours = [name for name in extras if name not in self._settings.model.extra_body | _STREAMING]
                guessed = [*effort, *form, *ours, "stream", *limit]
                if not (suspects := [name for name in named + guessed if name not in refused]):
                    raise
                dropped.append(suspects[0])
            else:
                # If it was streaming that the server disliked, the guesses before that were wrong.
                known.update(["stream"] if dropped[-1:] == ["stream"] else dropped)
                return reply

    def _post(self, body: Json, wishes: Wishes) -> Incoming:
        """The reply is read on another thread, so that this one can hang up at any moment."""
        reply = Incoming(wishes.max_tokens if wishes.enforced else math.inf, wishes.on_text)
        sockets: list[socket.socket] = []
        reading = start(lambda: self._exchange(body, reply, sockets))
        try:
            while not wait([reading], min(0.2, time_left())).done:
                stalled = reply.last_heard and time.monotonic() - reply.last_heard > STALL_SECONDS
                if stalled or not time_left():
                    reply.ending = "timeout"
                    return reply
        finally:
            if not reading.done():
                for connection in sockets:
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)
        headers = reading.result()
        if reply.error and not reply.has_begun:
            raise self._failure(200, reply.error, headers, body["model"])
        return reply

    def _exchange(self, body: Json, reply: Incoming, sockets: list[socket.socket]) -> Mapping[str, str]:
        import httpx2

        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        timeout = httpx2.Timeout(time_left() + 0.3, connect=min(_CONNECT_SECONDS, time_left() + 0.3))
        try:
            with self._client().stream("POST", "chat/completions", content=content, timeout=timeout) as response:
                sockets.append(response.extensions["network_stream"].get_extra_info("socket"))
                if not response.is_success:
                    raise self._failure(response.status_code, _opening(response), response.headers, body["model"])
                for chunk in response.iter_bytes():
                    reply.feed(chunk)
                    if reply.ending:
                        break
                else:
                    reply.close()
                return response.headers
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            reply.ending = "timeout"
        except (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, httpx2.DecodingError):
            reply.ending = reply.ending or "broken"
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            advice = "Start it, check ODS_MODEL__BASE_URL, or use --no-model."
            if "CERTIFICATE" in str(error).upper():
                advice = "Its certificate is not trusted here. Name your company's authority in SSL_CERT_FILE."
            message = self._settings.redactor.text(f"Cannot reach the model at {self.base_url}. {advice}")
            raise OdsError(ErrorKind.UNREACHABLE, message) from None
        return {}

    def _failure(self, status: int, said: str, headers: Mapping[str, str], model: str) -> OdsError:
        at_alibaba = self._settings.model.preset == "qwen" or "aliyuncs.com" in self.base_url
        error = failure_of(status, self._settings.redactor.text(said), headers, model, self._key_variable, at_alibaba)
        if error.kind is ErrorKind.THROTTLED:
            self._gate.narrow()
        return error

    def _trust(self) -> ssl.SSLContext | bool:
        if self.base_url.startswith("http:") and _is_on_this_machine(self.base_url):
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it trusts nobody, and saves loading the authorities
        bundle = own_certificates()
        return ssl.create_default_context(cafile=bundle) if bundle else True

    def _client(self) -> "httpx2.Client":
        import httpx2

        with self._lock:
            if self._http is None:
                headers = httpx2.Headers({"Content-Type": "application/json", "User-Agent": USER_AGENT})
                headers["Authorization"] = f"Bearer {self._endpoint.key}"
                try:
                    headers.update(self._endpoint.headers)
                    verify = self._trust()
                    # With a transport of its own, a client ignores the proxy variables.
                    direct = httpx2.HTTPTransport(verify=verify) if _is_on_this_machine(self.base_url) else None
                    self._http = httpx2.Client(
                        base_url=self.base_url, headers=headers, verify=verify, transport=direct, follow_redirects=True
                    )
                except (ValueError, OSError):
                    message = (
                        "The model client cannot use the proxy or certificate variables. "
                        "Write a SOCKS proxy as socks5://HOST:PORT, and check SSL_CERT_FILE."
                    )
                    raise OdsError(ErrorKind.MISCONFIGURED, message) from None
            return self._http


def _opening(response: "httpx2.Response") -> str:
    said = b""
    for chunk in response.iter_bytes():
        said += chunk
        if len(said) > _LONGEST_ERROR:
            break
    return said[:_LONGEST_ERROR].decode(errors="replace")


def _is_on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _as_user(messages: list[Message]) -> list[Message]:
    """For a model with no system role: the instructions open the user's first message."""
    if len(messages) < 2 or messages[0]["role"] != _SYSTEM_ROLE:
        return messages
    return [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}, *messages[2:]]
