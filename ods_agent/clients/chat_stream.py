"""Reading a model server's reply as it arrives, as a stream of events or as one JSON body.

Servers are not to be trusted for shape: whatever is missing reads as empty.
"""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ods_agent.core.base import Record
from ods_agent.core.text import count_tokens, printable

MOST_CHARACTERS, MOST_BYTES = 200_000, 30_000_000
_MOST_TOKENS = 10**9  # a count beyond this is nonsense
_TAG = "(?:think|thinking|thought)>"
_REASONING = re.compile(rf"\A.*(?<!`)</{_TAG}|(?<!`)<{_TAG}.*\Z", re.DOTALL | re.IGNORECASE)
_STREAM_OPENINGS = (b"data:", b"event:", b":")
_BROKEN_OFF = ("error", "insufficient_system_resource")


class Completion(Record):
    """Besides the server's own, `finish_reason` may be broken, too_long, timeout or out_of_time."""

    text: str
    finish_reason: str = "stop"
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0  # among those of the output
    estimated: bool = False
    cost_usd: float | None = None
    left_out: list[str] = []  # fields of the user's extra_body that the server refused

    @property
    def summary(self) -> str:
        ending = "" if self.finish_reason == "stop" else f" ({self.finish_reason})"
        return f"{self.input_tokens} tokens in, {self.output_tokens} out{ending}: {self.text}"


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text) if "<" in text else text


class Incoming:
    """One reply. `ending` is set once nothing more is wanted of it."""

    def __init__(self, most_tokens: float, on_text: Callable[[str], None] | None = None) -> None:
        self.ending = ""
        self.error = ""  # what the server sent in place of a reply
        self.last_heard: float | None = None  # when it last said a word
        self._most_tokens, self._on_text = most_tokens, on_text
        self._pending = bytearray()
        self._is_stream: bool | None = None
        self._text = self._reasoning = self._finish_reason = ""
        self._bytes = self._tokens = 0.0
        self._told = 0
        self._usage: Any = None

    @property
    def has_begun(self) -> bool:
        return bool(self._text or self._reasoning)

    def feed(self, chunk: bytes) -> None:
        self._pending += chunk
        self._bytes += len(chunk)
        if self._is_stream is None and len(opening := bytes(self._pending[:4096]).lstrip()) >= 6:
            self._is_stream = opening.startswith(_STREAM_OPENINGS)
        if self._is_stream and b"\n" in chunk:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                self._read_event(bytes(line))
            self._tell()
        if self._bytes > MOST_BYTES:
            self.ending = "too_long"

    def close(self) -> None:
        """The server has sent all that it will."""
        if self._is_stream:
            self._read_event(bytes(self._pending))
        else:
            self._read(bytes(self._pending), "message")
        self._tell()
        self.ending = self.ending or ("broken" if self._is_stream and not self._finish_reason else "done")

    def completion(self, model: str, prompt_tokens: int) -> Completion:
        """`prompt_tokens` is our estimate, for a server that does not count."""
        text = without_reasoning(self._text[:MOST_CHARACTERS])
        asked, said, total = (_at(self._usage, f"{name}_tokens") for name in ("prompt", "completion", "total"))
        counted = _is_count(asked) and _is_count(said) and asked > 0
        thought = _at(self._usage, "completion_tokens_details", "reasoning_tokens")
        if not _is_count(thought):
            thought = max(0, round(self._tokens) - count_tokens(text)) if self._reasoning or text != self._text else 0
        if counted and _is_count(total):
            said = max(said, total - asked)  # some servers leave the thinking out of the completion's count
        finished = self.ending == "done" and self._finish_reason not in _BROKEN_OFF
        unread = 0 if self._is_stream or finished else count_tokens(self._pending[:MOST_CHARACTERS].decode("latin-1"))
        return Completion(
            text=printable(text),
            finish_reason=self._finish_reason if finished else self.ending.replace("done", "broken"),
            model=model,
            input_tokens=asked if counted else prompt_tokens,
            output_tokens=said if counted else min(round(self._tokens) or unread, MOST_CHARACTERS),
            reasoning_tokens=thought,
            estimated=not counted,
        )

    def _tell(self) -> None:
        if self._on_text and self._told < len(self._text) and self.ending in ("", "done"):
            self._on_text(self._text[self._told :])
        self._told = len(self._text)

    def _read_event(self, line: bytes) -> None:
        if self.ending or not line.startswith(b"data:"):
            return
        if line[5:].strip() == b"[DONE]":
            self._finish_reason, self.ending = self._finish_reason or "stop", "done"
        elif line[5:].strip():
            self._read(line[5:], "delta")

    def _read(self, data: bytes, field: str) -> None:
        reply = None
        with suppress(ValueError, RecursionError):
            reply = json.loads(data)
        if not isinstance(reply, dict) or reply.get("error"):
            self.error, self.ending = data[:100_000].decode(errors="replace") or " ", "broken"
            return
        choice = _at(reply, "choices", 0)
        message = _at(choice, field)
        self._usage = reply.get("usage") or self._usage
        reason = "content_filter" if _at(message, "refusal") else _at(choice, "finish_reason")
        self._finish_reason = self._finish_reason or str(reason or "")
        text, thought = _text_of(_at(message, "content")), _text_of(_at(message, "reasoning_content"))
        thought = thought or _text_of(_at(message, "reasoning"))
        if not (text or thought):
            return
        self._text, self._reasoning, self.last_heard = self._text + text, self._reasoning + thought, time.monotonic()
        self._tokens += count_tokens((text + thought) * 7) / 7  # a piece may be less than a token
        if len(self._text) + len(self._reasoning) > MOST_CHARACTERS:
            self.ending = "too_long"
        elif field == "delta" and self._tokens > self._most_tokens and not self._finish_reason:
            self._finish_reason, self.ending = "length", "done"


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(_at(part, "text") or "") for part in content if _at(part, "type") in ("text", None))
    return content if isinstance(content, str) else ""


def _is_count(value: Any) -> bool:
    return isinstance(value, int) and 0 <= value < _MOST_TOKENS


def _at(value: Any, *path: str | int) -> Any:
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
