"""The model client: one streamed request to any OpenAI-compatible server, with its deadline and retries."""

import re
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ods_agent.clients.chat_errors import RejectedError, failure_of
from ods_agent.clients.chat_stream import Completion, Incoming, Watcher
from ods_agent.clients.gate import Gate
from ods_agent.clients.openai_import import connection_class
from ods_agent.clients.presets import endpoint_for
from ods_agent.clients.price_list import cost_of
from ods_agent.clients.retries import PASSING_FAULTS, with_retries
from ods_agent.clients.structured import without_bounds
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import count_tokens
from ods_agent.core.threads import start, time_left, time_limit

if TYPE_CHECKING:
    from ods_agent.clients.chat_connection import Connection

Json = dict[str, Any]
Message = dict[str, str]

STALL_SECONDS = 60  # between two words of a stream; the first may take all of model.timeout
_ATTEMPTS = 4
_LAST_BYTES_SECONDS = 0.15  # for a server to end its response once the reply is done
# Servers differ in what they accept. Of each of these, the first that a server has not refused is sent.
_FORMATS = ("json_schema", "json_object")
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_SYSTEM_ROLE, _EFFORT, _BOUNDS = "system", "reasoning_effort", "maxItems"
_STREAMING: Json = {"stream_options": {"include_usage": True}, "stream": True}


@dataclass(frozen=True)
class Wishes:
    """What a request asks for besides its messages."""

    max_tokens: int
    schema: Json | None = None
    efforts: tuple[str, ...] = ()  # how much the model should think; the first that the server accepts
    enforced: bool = False  # cut the stream off at `max_tokens`, even if the server would go on
    watcher: Watcher | None = None


class ChatClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint = endpoint_for(settings.model)
        self.base_url = self._endpoint.base_url
        preset = self._endpoint.preset
        self._limit_fields = [preset.limit_field, *_LIMIT_FIELDS] if preset else [*_LIMIT_FIELDS]
        self._extras = (preset.extra_body if preset else {}) | settings.model.extra_body
        self._never = preset.refuses if preset else ()
        if not re.fullmatch(r"[ !#-&(-~]+", self._endpoint.key):
            message = f"{self._endpoint.key_variable} holds a quote or another character that no key has."
            raise OdsError(ErrorKind.MISCONFIGURED, f"{message} Copy it again.")
        self._refused: dict[str, set[str]] = {}
        self._lock = threading.Lock()
        self._gate = Gate(settings.model.parallel or (preset.parallel if preset else None))
        self._connection: Connection | None = None

    def complete(self, model: str, messages: list[Message], wishes: Wishes) -> Completion:
        """A reply that broke off or ran out of time is returned too, since it may have to be paid for."""
        connection = self._connect()

        def in_time() -> Incoming:
            with time_limit(self._settings.model.timeout):  # which its wait at the gate does not use up
                return self._negotiate(partial(self._post, connection, wishes), model, messages, wishes)

        reply = self._gate.through(in_time)
        completion = reply.completion(model, sum(count_tokens(message["content"]) for message in messages))
        completion.cost_usd = self.price(model, completion.input_tokens, completion.output_tokens)
        completion.left_out = [name for name in self._settings.model.extra_body if name in self._refused[model]]
        return completion

    def price(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return cost_of(self._settings.model, model, input_tokens, output_tokens)

    def _negotiate(
        self, post: Callable[[Json], Incoming], model: str, messages: list[Message], wishes: Wishes
    ) -> Incoming:
        """Step down from what the server rejects. Remember that only once it accepts a plainer request."""
        known = self._refused.setdefault(model, set(self._never))
        dropped: list[str] = []
        while True:
            refused = known.union(dropped)
            form = [name for name in _FORMATS if wishes.schema and name not in refused][:1]
            limit = [name for name in self._limit_fields if name not in refused][:1]
            streaming = {} if "stream" in refused else _STREAMING
            extras = {name: value for name, value in (streaming | self._extras).items() if name not in refused}
            # A model that thinks in spite of the preset's effort needs another. The user's own stands.
            levels = () if _EFFORT in self._settings.model.extra_body else wishes.efforts
            effort = [level for level in levels if level not in refused and level != extras.get(_EFFORT)][:1]
            if effort:
                extras.pop(_EFFORT, None)
            schema = without_bounds(wishes.schema) if _BOUNDS in refused else wishes.schema
            body = extras | {"model": model, "messages": _as_user(messages) if _SYSTEM_ROLE in refused else messages}
            for kind in form:
                body["response_format"] = {"type": kind, **({kind: schema} if kind == "json_schema" else {})}
            body |= dict.fromkeys(limit, wishes.max_tokens) | ({_EFFORT: effort[0]} if effort else {})
            try:
                reply = with_retries(partial(post, body), _ATTEMPTS, PASSING_FAULTS)
            except RejectedError as rejection:
                # What the server names goes first. Unless it is named, a field that the user set stays.
                named = [name for name in (*extras, *limit, _SYSTEM_ROLE) if rejection.names(name)]
                ours = [name for name in extras if name not in self._settings.model.extra_body | _STREAMING]
                bounds = [_BOUNDS] if form == ["json_schema"] and schema != without_bounds(schema) else []
                guessed = [*effort, *bounds, *form, *ours, "stream", *limit]
                if not (suspects := [name for name in named + guessed if name not in refused]):
                    raise
                dropped.append(suspects[0])
            else:
                if schema and not schema["strict"]:  # its refusal says nothing about the strict ones
                    dropped = [name for name in dropped if name != "json_schema"]
                # If it was streaming that the server disliked, the guesses before that were wrong.
                known.update(["stream"] if dropped[-1:] == ["stream"] else dropped)
                return reply

    def _post(self, connection: "Connection", wishes: Wishes, body: Json) -> Incoming:
        """The reply is read on another thread, so that this one can hang up at any moment."""
        reply = Incoming(wishes.max_tokens, wishes.enforced, wishes.watcher)
        sockets: list[socket.socket] = []
        reading = start(lambda: connection.exchange(body, reply, sockets))
        try:
            while not wait([reading], min(0.2, time_left())).done:
                patience = _LAST_BYTES_SECONDS if reply.ending else STALL_SECONDS
                if not time_left() or (reply.last_heard and time.monotonic() - reply.last_heard > patience):
                    reply.end("timeout")
                    break
            else:
                reading.result()
        except ConnectionError as error:
            advice = "Start it, check ODS_MODEL__BASE_URL, or use --no-model."
            if "CERTIFICATE" in str(error).upper():
                advice = "Its certificate is not trusted here. Name your company's authority in SSL_CERT_FILE."
            message = self._settings.redactor.text(f"Cannot reach the model at {self.base_url}. {advice}")
            raise OdsError(ErrorKind.UNREACHABLE, message) from None
        finally:
            if not reading.done():
                for held in sockets:
                    with suppress(OSError):
                        held.shutdown(socket.SHUT_RDWR)
        if reply.error:
            failure = self._failure(reply, body["model"])
            # What is raised costs nothing, so work that may be charged for is returned as a reply that broke off.
            if not (reply.has_begun or (reply.was_accepted and failure.kind is ErrorKind.UNAVAILABLE)):
                raise failure
            if failure.kind is ErrorKind.BLOCKED:
                reply.ending = "content_filter"
        return reply

    def _failure(self, reply: Incoming, model: str) -> OdsError:
        at_alibaba = self._settings.model.preset == "qwen" or "aliyuncs.com" in self.base_url
        said = self._settings.redactor.text(reply.error)
        error = failure_of(reply.status, said, reply.headers, model, self._endpoint.key_variable, at_alibaba)
        if error.kind is ErrorKind.THROTTLED:
            self._gate.narrow()
        return error

    def _connect(self) -> "Connection":
        connect = connection_class()
        with self._lock:
            self._connection = self._connection or connect(self._endpoint)
            return self._connection


def _as_user(messages: list[Message]) -> list[Message]:
    """For a model with no system role: the instructions open the user's first message."""
    if len(messages) < 2 or messages[0]["role"] != _SYSTEM_ROLE:
        return messages
    return [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}, *messages[2:]]
