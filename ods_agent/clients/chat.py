"""The model client: one request to any OpenAI-compatible server, with its deadline and retries."""

import os
import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ods_agent.clients.chat_errors import RejectedError, failure_of
from ods_agent.clients.presets import PRESETS, endpoint_for
from ods_agent.clients.prices import cost_of
from ods_agent.clients.retries import PASSING_FAULTS, with_retries
from ods_agent.config import Settings
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.records import Record
from ods_agent.text import count_tokens, printable
from ods_agent.threads import before_deadline, time_left, time_limit

if TYPE_CHECKING:
    from openai import OpenAI

Json = dict[str, Any]
Message = dict[str, str]

_ATTEMPTS = 4
_MOST_TOKENS = 10**9  # a count beyond this is nonsense
# Servers differ in what they accept. Of each of these, the first that a server has not refused is sent.
_FORMATS = ("json_schema", "json_object")
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_SYSTEM_ROLE = "system"
_TAG = "(?:think|thinking|thought)>"
_REASONING = re.compile(rf"\A.*(?<!`)</{_TAG}|(?<!`)<{_TAG}.*\Z", re.DOTALL | re.IGNORECASE)
_BROKEN_OFF = ("error", "insufficient_system_resource")


class Completion(Record):
    text: str
    finish_reason: str = "stop"
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    cost_usd: float | None = None
    left_out: list[str] = []  # fields of the user's extra_body that the server refused

    @property
    def summary(self) -> str:
        return f"{self.input_tokens} tokens in, {self.output_tokens} out: {self.text}"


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
        self._lock = threading.Lock()
        self._openai: OpenAI | None = None

    def complete(self, model: str, messages: list[Message], schema: Json | None, max_tokens: int) -> Completion:
        with time_limit(self._settings.model.timeout):
            reply = self._negotiate(model, messages, schema, max_tokens)
        completion = _read_completion(reply, model, messages)
        completion.cost_usd = self.price(model, completion.input_tokens, completion.output_tokens)
        completion.left_out = [name for name in self._settings.model.extra_body if name in self._refused[model]]
        return completion

    def price(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return cost_of(self._settings.model, self._endpoint, model, input_tokens, output_tokens)

    def _negotiate(self, model: str, messages: list[Message], schema: Json | None, max_tokens: int) -> Json:
        """Step down from what the server rejects. Remember that only once it accepts a plainer request."""
        refused = set(self._refused.setdefault(model, set()))
        while True:
            form = [name for name in _FORMATS if schema and name not in refused][:1]
            limit = [name for name in self._limit_fields if name not in refused][:1]
            extras = {name: value for name, value in self._extras.items() if name not in refused}
            body = extras | {"model": model, "messages": _as_user(messages) if _SYSTEM_ROLE in refused else messages}
            for kind in form:
                body["response_format"] = {"type": kind, **({kind: schema} if kind == "json_schema" else {})}
            try:
                reply = self._post(body | dict.fromkeys(limit, max_tokens))
            except RejectedError as rejection:
                # What the server names goes first. Unless it is named, a field that the user set stays.
                named = [name for name in (*extras, *limit, _SYSTEM_ROLE) if rejection.names(name)]
                guessed = [*form, *(name for name in extras if name not in self._settings.model.extra_body), *limit]
                if not (suspects := [name for name in named + guessed if name not in refused]):
                    raise
                refused.add(suspects[0])
            else:
                self._refused[model] |= refused
                return reply

    def _post(self, body: Json) -> Json:
        def attempt() -> Json:
            try:
                return before_deadline(lambda: self._exchange(body))
            except TimeoutError:
                message = "The model did not answer in time. For a slow one, raise ODS_MODEL__TIMEOUT."
                raise OdsError(ErrorKind.TIMEOUT, message) from None

        return with_retries(attempt, _ATTEMPTS, PASSING_FAULTS)

    def _exchange(self, body: Json) -> Json:
        import httpx2
        import openai

        try:
            response = self._client().post(
                "/chat/completions", body=body, cast_to=httpx2.Response, options={"timeout": time_left() + 1}
            )
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            if isinstance(
                error.__cause__,
                httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError | httpx2.DecodingError,
            ):
                raise OdsError(ErrorKind.UNAVAILABLE, "The model's reply broke off.") from None
            message = (
                f"Cannot reach the model at {self.base_url}. Start it, check ODS_MODEL__BASE_URL, or use --no-model."
            )
            raise OdsError(ErrorKind.UNREACHABLE, self._settings.redactor.text(message)) from None
        with suppress(ValueError, RecursionError):
            reply = response.json()
            if response.is_success and isinstance(reply, dict) and not reply.get("error"):
                if _at(reply, "choices", 0, "finish_reason") not in _BROKEN_OFF:
                    return reply
                raise OdsError(ErrorKind.UNAVAILABLE, "The model's reply broke off.")
        said = self._settings.redactor.text(response.text)
        raise failure_of(response.status_code, said, response.headers, body["model"], self._key_variable)

    def _client(self) -> "OpenAI":
        import openai  # takes most of a second, so only runs with a model pay for it

        with self._lock:
            if self._openai is None:
                key = self._endpoint.key
                # The library adds these from OPENAI_* variables, whatever the address.
                custom = re.findall(r"(?m)^\s*([^:\n]+?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
                withheld: Json = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
                headers = {} if self._meant_by_openai_variables() else withheld | {"Authorization": f"Bearer {key}"}
                try:
                    self._openai = openai.OpenAI(
                        base_url=self.base_url, api_key=key, max_retries=0, default_headers=headers
                    )
                except ValueError:
                    message = (
                        "The model client cannot use the proxy variables. Write a SOCKS proxy as socks5://HOST:PORT."
                    )
                    raise OdsError(ErrorKind.MISCONFIGURED, message) from None
            return self._openai

    def _meant_by_openai_variables(self) -> bool:
        paired = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/")
        return self.base_url == (paired or PRESETS["openai"].base_url)


def _as_user(messages: list[Message]) -> list[Message]:
    """For a model with no system role: the instructions open the user's first message."""
    if len(messages) < 2 or messages[0]["role"] != _SYSTEM_ROLE:
        return messages
    return [{"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}, *messages[2:]]


def _read_completion(reply: Json, model: str, messages: list[Message]) -> Completion:
    """Servers' replies are not to be trusted for shape: whatever is missing reads as empty."""
    choice = _at(reply, "choices", 0)
    content = _at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(str(_at(part, "text") or "") for part in content if _at(part, "type") in ("text", None))
    text = content if isinstance(content, str) else ""
    asked, said = _at(reply, "usage", "prompt_tokens"), _at(reply, "usage", "completion_tokens")
    counted = isinstance(asked, int) and isinstance(said, int) and 0 < asked < _MOST_TOKENS and 0 <= said < _MOST_TOKENS
    return Completion(
        text=printable(_REASONING.sub("", text)),
        finish_reason="content_filter" if _at(choice, "message", "refusal") else str(_at(choice, "finish_reason")),
        model=model,
        input_tokens=asked if counted else sum(count_tokens(message["content"]) for message in messages),
        output_tokens=said if counted else count_tokens(text),
        estimated=not counted,
    )


def _at(value: Any, *path: str | int) -> Any:
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
