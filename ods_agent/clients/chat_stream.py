"""What a model server's reply comes to: its text, its cost in tokens, and whether it is whole.

Servers are not to be trusted for shape: whatever is missing reads as empty.
"""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Protocol

from ods_agent.core.base import Record
from ods_agent.core.text import count_tokens, printable

MOST_CHARACTERS, MOST_BYTES = 200_000, 30_000_000
_MOST_TOKENS = 10**9  # a count beyond this is nonsense
_AFTER_A_TAG = 20  # characters, within which it becomes clear whether the tag ends a thought
_TAG = "(?:think|thinking|thought)>"
_TAGGED = re.compile(rf"(?is)\A(?:\s*<{_TAG}.*?(?:(?<!`)</{_TAG}|\Z))+")
_ANY_TAG = re.compile(rf"(?i)(?<!`)</?{_TAG}")
# A tag that is only spoken of stands inside a sentence.
_END_OF_THOUGHT = re.compile(rf"(?i)(?<![^\n.!?。！？\]}}])</{_TAG}|</{_TAG}(?=\s*[\n{{]|(?-i:[A-Z]))")
# Our names for the servers' reasons to finish. One that is not here stays as it is, and so counts as cut off.
_REASONS = {
    "stop": r"(stop|stop_sequence|end_turn|eos|eos_token)$",
    "length": r"length|max_(output_)?tokens|model_length|model_context_window",
    "content_filter": r"content_filter|sensitive|safety|recitation|refusal|prohibited|blocklist",
    "broken": r"(\w+_)?error|insufficient_system_resource|abort",
}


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
    def is_whole(self) -> bool:
        return self.finish_reason in ("stop", "")

    @property
    def summary(self) -> str:
        ending = "" if self.is_whole else f" ({self.finish_reason})"
        return f"{self.input_tokens} tokens in, {self.output_tokens} out{ending}: {self.text}"


class Watcher(Protocol):
    """Is told of a reply while it arrives, without its reasoning."""

    def add(self, piece: str) -> None: ...

    def erase(self) -> None: ...


def without_reasoning(text: str) -> str:
    """Reasoning opens a reply. Its first tag may be missing, since some servers put that in the prompt."""
    if tagged := _TAGGED.match(text):
        return text[tagged.end() :]
    tag = _ANY_TAG.search(text)
    if tag and _END_OF_THOUGHT.match(text, tag.start()) and text.count("```", 0, tag.start()) % 2 == 0:
        return text[tag.end() :]
    return text


class Incoming:
    """One reply. `ending` is set once nothing more is wanted of it."""

    def __init__(self, most_tokens: int, enforced: bool, watcher: Watcher | None) -> None:
        self.ending = self.finish_reason = ""
        self.status = 200
        self.headers: Mapping[str, str] = {}
        self.error = ""  # what the server sent in place of a reply, or of the rest
        self.was_accepted = False  # the server began its work, and may charge for that
        self.last_heard: float | None = None  # when it last said a word
        self._most_tokens, self._enforced, self._watcher = most_tokens, enforced, watcher
        self._text = self._reasoning = ""
        self._tokens = 0.0
        self._told = self._unread = self._answer_start = 0
        self._is_thinking = False
        self._usage: Any = None
        self._spoke_since_count = False

    @property
    def has_begun(self) -> bool:
        return bool(self._text or self._reasoning or _at(self._usage, "prompt_tokens"))

    def end(self, how: str) -> None:
        self.ending = self.ending or how

    def metered(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            size += len(chunk)
            self._unread += 0 if chunk.startswith(b":") else len(chunk.strip())  # a keep-alive costs nothing
            if size > MOST_BYTES:
                return self.end("too_long")
            yield chunk
            self._tell()
        return None

    def take_event(self, data: str) -> None:
        if data == "[DONE]":
            self.end("done")
            self.last_heard, self._unread = time.monotonic(), 0
        elif data and not self.ending:
            self._take(data, "delta")

    def take_whole(self, body: str) -> None:
        if not self.ending:
            self._take(body, "message")
        self.end("done")
        self._tell()

    def completion(self, model: str, prompt_tokens: int) -> Completion:
        """`prompt_tokens` is our estimate, for a server that does not count."""
        text = without_reasoning(self._text[:MOST_CHARACTERS])
        asked, said, total = (_at(self._usage, f"{name}_tokens") for name in ("prompt", "completion", "total"))
        counted = _is_count(asked) and _is_count(said) and asked > 0
        thought = _at(self._usage, "completion_tokens_details", "reasoning_tokens")
        if not _is_count(thought):
            thought = max(0, round(self._tokens) - count_tokens(text)) if self._reasoning or text != self._text else 0
        if counted and _is_count(total) and total > asked + said:  # some servers count thinking only in the total
            thought, said = max(thought, total - asked - said), total - asked
        asked, said = (asked, said) if counted else (prompt_tokens, 0)
        # A count that came before the last words, or before a break, is only that of the beginning.
        is_early = self._spoke_since_count or (self.ending != "done" and not self.finish_reason)
        if estimated := not counted or is_early or bool(text and not said):
            said = max(said, min(round(self._tokens) + self._unread // 3, MOST_CHARACTERS))
        unsaid = "length" if counted and said >= self._most_tokens else "stop"
        return Completion(
            text=printable(text),
            finish_reason=(self.finish_reason or unsaid) if self.ending == "done" else self.ending,
            model=model,
            input_tokens=asked,
            output_tokens=said,
            reasoning_tokens=thought,
            estimated=estimated,
        )

    def _tell(self) -> None:
        if not self._watcher or self._told == len(self._text) or self.ending not in ("", "done"):
            return
        if ">" in self._text[max(0, self._told - _AFTER_A_TAG) :]:  # only a tag moves the end of the reasoning
            start = len(self._text) - len(without_reasoning(self._text))
            self._is_thinking = start == len(self._text)
            if start != self._answer_start:
                if self._told > self._answer_start:  # what passed for the answer was reasoning
                    self._watcher.erase()
                self._told = self._answer_start = start
        if self._is_thinking:
            self._answer_start = len(self._text)
        else:
            self._watcher.add(self._text[self._told :])
        self._told = len(self._text)

    def _take(self, data: str, field: str) -> None:
        reply = None
        with suppress(ValueError, RecursionError):
            reply = json.loads(data)
        if reply is None and data[:1] in ("{", ""):  # no error, but a reply that broke off
            return self.end("broken")
        choice = _at(reply, "choices", 0)
        message = _at(choice, field)
        self._usage, self._unread = _at(reply, "usage") or self._usage, 0
        if not isinstance(reply, dict) or reply.get("error") or _at(choice, "error"):
            self.error = data[:100_000]
            return self.end("broken")
        self.was_accepted = True
        if self.finish_reason in ("", "stop"):  # no later word makes a cut reply whole
            reason = "refusal" if _at(message, "refusal") else _at(choice, "finish_reason")
            self.finish_reason = _our_name_for(reason) or self.finish_reason
        text, thought = _text_of(_at(message, "content")), _text_of(_at(message, "reasoning_content"))
        thought = thought or _text_of(_at(message, "reasoning"))
        self._spoke_since_count = bool(text or thought or self._spoke_since_count) and not reply.get("usage")
        if not (text or thought):
            return None
        self._text, self._reasoning, self.last_heard = self._text + text, self._reasoning + thought, time.monotonic()
        self._tokens += count_tokens((text + thought) * 7) / 7  # a piece may be less than a token
        if len(self._text) + len(self._reasoning) > MOST_CHARACTERS:
            self.end("too_long")
        elif field == "delta" and self._enforced and self._tokens > self._most_tokens and not self.finish_reason:
            self._tell()
            self.end("length")
        return None


def _our_name_for(reason: Any) -> str:
    said = printable(str(reason or "")[:60]).strip().lower()
    return next((name for name, sign in _REASONS.items() if re.match(sign, said)), "" if said == "null" else said)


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
