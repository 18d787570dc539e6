"""The model client: one request to any OpenAI-compatible server, with its deadline and retries."""

import re
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ods_agent.clients.chat_errors import RejectedError, failure_of
from ods_agent.clients.presets import endpoint_for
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
# Servers differ in what they accept. Each ladder runs from the most wanted to nothing at all.
_FORMATS = ("json_schema", "json_object", None)
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_REASONING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)


class Completion(Record):
    text: str
    finish_reason: str = "stop"
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    cost_usd: float | None = None

    @property
    def summary(self) -> str:
        return f"{self.input_tokens} tokens in, {self.output_tokens} out: {self.text}"


class ChatClient:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint = endpoint_for(settings.model)
        self.base_url = self._endpoint.base_url
        preset = self._endpoint.preset
        fields = dict.fromkeys([preset.limit_field, *_LIMIT_FIELDS] if preset else _LIMIT_FIELDS)
        self._limit_fields = [*fields, None]
        self._extras = [(preset.extra_body if preset else {}) | settings.model.extra_body, settings.model.extra_body]
        self._rungs: dict[str, tuple[int, int, int]] = {}
        self._lock = threading.Lock()
        self._openai: OpenAI | None = None

    def complete(self, model: str, messages: list[Message], schema: Json | None, max_tokens: int) -> Completion:
        with time_limit(self._settings.model.timeout):
            reply = self._negotiate({"model": model, "messages": messages}, schema, max_tokens)
        completion = _read_completion(reply, model, messages)
        completion.cost_usd = self.price(model, completion.input_tokens, completion.output_tokens)
        return completion

    def price(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        return cost_of(self._settings.model, self._endpoint, model, input_tokens, output_tokens)

    def _negotiate(self, body: Json, schema: Json | None, max_tokens: int) -> Json:
        """Step down from what the server rejects, and remember what it accepted."""
        format_rung, limit_rung, extra_rung = self._rungs.get(body["model"], (0, 0, 0))
        while True:
            wanted = _response_format(_FORMATS[format_rung], schema)
            limit = {field: max_tokens} if (field := self._limit_fields[limit_rung]) else {}
            try:
                reply = self._post(self._extras[extra_rung] | body | wanted | limit)
            except RejectedError as rejection:
                if not extra_rung and any(name in rejection.message for name in self._extras[0]):
                    extra_rung += 1
                elif wanted and not (field and field in rejection.message):
                    format_rung += 1
                elif limit:
                    limit_rung += 1
                else:
                    raise
            else:
                self._rungs[body["model"]] = (format_rung, limit_rung, extra_rung)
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
            if isinstance(error.__cause__, httpx2.ReadError | httpx2.RemoteProtocolError):
                raise OdsError(ErrorKind.UNAVAILABLE, "The model's reply broke off.") from None
            message = (
                f"Cannot reach the model at {self.base_url}. Start it, check ODS_MODEL__BASE_URL, or use --no-model."
            )
            raise OdsError(ErrorKind.UNREACHABLE, self._settings.redactor.text(message)) from None
        with suppress(ValueError):
            reply = response.json()
            if response.is_success and isinstance(reply, dict) and not reply.get("error"):
                return reply
        said = self._settings.redactor.text(response.text)
        raise failure_of(response.status_code, said, response.headers, body["model"])

    def _client(self) -> "OpenAI":
        import openai  # takes most of a second, so only runs with a model pay for it

        with self._lock:
            if self._openai is None:
                self._openai = openai.OpenAI(base_url=self.base_url, api_key=self._endpoint.key, max_retries=0)
            return self._openai


def _response_format(kind: str | None, schema: Json | None) -> Json:
    if not (kind and schema):
        return {}
    return {"response_format": {"type": kind, **({kind: schema} if kind == "json_schema" else {})}}


def _read_completion(reply: Json, model: str, messages: list[Message]) -> Completion:
    """Servers' replies are not to be trusted for shape: whatever is missing reads as empty."""
    choice = _at(reply, "choices", 0)
    content = _at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(str(_at(part, "text") or "") for part in content)
    text = content if isinstance(content, str) else ""
    asked, said = _at(reply, "usage", "prompt_tokens"), _at(reply, "usage", "completion_tokens")
    counted = isinstance(asked, int) and isinstance(said, int) and asked > 0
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
