"""The model as a run uses it: prompts that fit, replies that are whole, and every call recorded."""

import math
import re
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from ods_agent.clients.allowance import SHORTEST_REPLY, reply_allowance
from ods_agent.clients.chat import ChatClient, Message, Wishes
from ods_agent.clients.chat_stream import MOST_CHARACTERS, Completion, Watcher
from ods_agent.clients.presets import server_for
from ods_agent.clients.price_list import window_of
from ods_agent.clients.prompts import Prompt, render
from ods_agent.clients.structured import Shape, response_schema, salvage
from ods_agent.core.config import Settings
from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.errors import MODEL_STOPS, OUTAGES, ErrorKind, OdsError
from ods_agent.core.steps import MODEL_OUTAGE, Recorder
from ods_agent.core.text import HAN, count_tokens, shorten
from ods_agent.core.threads import time_left

# A prompt that can be built to fit a number of tokens is given as a function of that number.
Fitted = Callable[[int], Prompt]

_SMALLEST_PROMPT = 500
_LONGEST_REPLY, _LONGEST_THOUGHT = 8_000, 32_000
_BROKEN_TRIES = 3
_ENDINGS = {
    "broken": (ErrorKind.UNAVAILABLE, "The model's reply broke off."),
    "too_long": (ErrorKind.UNREADABLE, f"The model's reply was cut off at {MOST_CHARACTERS:,} characters."),
    "timeout": (
        ErrorKind.TIMEOUT,
        "The model {name} did not answer in time. For a slow one, raise ODS_MODEL__TIMEOUT.",
    ),
    "out_of_time": (ErrorKind.OVER_BUDGET, "The model {name} did not answer within its share of --max-seconds."),
    "content_filter": (ErrorKind.BLOCKED, "The model provider's moderation withheld the reply."),
}


class _OutOfThought(OdsError):
    """Thinking used the reply up."""


class _Empty(OdsError):
    """The reply had no text."""


def stops_the_run(error: OdsError) -> bool:
    """After any other failure of the model, the rules take over."""
    return error.kind in MODEL_STOPS


def cut_off(reply: Completion) -> OdsError:
    return OdsError(ErrorKind.UNREADABLE, f"The model's reply was cut off ({reply.finish_reason}).")


class Model:
    def __init__(
        self, client: Callable[[], ChatClient], settings: Settings, recorder: Recorder, name: str | None = None
    ) -> None:
        self._client = client  # a call that the journal answers needs none
        self._settings = settings
        self._recorder = recorder
        self._given_up: OdsError | None = None
        self._thinks = self._thinks_too_long = False
        self.name = name or settings.model.write_name or settings.model.name or ""
        self.window = window_of(settings.model)
        self.reply_tokens = min(self.window // 4, _LONGEST_REPLY)
        self.room = self.window - self.reply_tokens

    def for_job(self, job: Literal["plan", "review"]) -> "Model":
        """The model that plans or reviews, which need not be the one that writes."""
        name = getattr(self._settings.model, f"{job}_name") or self._settings.model.name
        return self if name == self.name else Model(self._client, self._settings, self._recorder, name)

    def for_thread(self) -> "Model":
        """A model learns from its failures. What one thread does must not depend on when another has learnt."""
        return copy(self)

    def tokens_left(self) -> int:
        """About how many more the limits allow, if a fifth of them are written."""
        limits, (spent, cost) = self._limits(), self._recorder.counted()
        left = limits.max_tokens - spent
        if limits.max_cost is not None and (price := self._client().price(self.name, 800, 200)):
            left = min(left, int(1000 * (limits.max_cost - cost) / price))
        return left

    def limits_for(self, tokens: int) -> dict[str, float]:
        """Those that leave no room for so many more, as they would have to be."""
        limits, (spent, cost) = self._limits(), self._recorder.counted()
        needed: dict[str, float] = {"max_tokens": math.ceil((spent + tokens) / 1000) * 1000}
        if limits.max_cost is not None:
            cost += (self._client().price(self.name, 800, 200) or 0) * tokens / 1000
            needed["max_cost"] = math.ceil(cost * 100) / 100
        return {name: amount for name, amount in needed.items() if amount > getattr(limits, name)}

    def _limits(self) -> ResearchSettings:
        return self._settings.research.model_copy(update=self._recorder.raised)

    def ask(self, prompt: str | Prompt | Fitted) -> str:
        """The model's reply as text. One that stays cut off is an error."""
        reply = self.write(prompt)
        if not reply.is_whole:
            raise cut_off(reply)
        return reply.text.strip()

    def write(self, prompt: str | Prompt | Fitted, watcher: Watcher | None = None) -> Completion:
        """The reply, continued once if it reached its length. It may still be cut off: see `is_whole`."""
        sent, reply = self._fit(prompt, None, watcher)
        if reply.finish_reason != "length":
            return reply
        try:
            rest = self._call("continue", _follow_up(sent, reply, render("continue")), None, watcher)
        except OdsError as error:
            if stops_the_run(error):
                raise
            return reply
        return rest.model_copy(update={"text": reply.text + rest.text})

    def ask_for(
        self, shape: type[Shape], prompt: str | Prompt | Fitted, check: Callable[[Shape], Any] = lambda reply: None
    ) -> Shape:
        """The reply as validated data: salvaged if it is untidy, and sent back once if that or `check` fails."""

        def read(reply: Completion) -> Shape:
            value = salvage(reply.text, shape, is_whole=reply.is_whole)
            check(value)
            return value

        schema = response_schema(shape)
        sent, reply = self._fit(prompt, schema)
        try:
            return read(reply)
        except ValueError as problem:
            repair = render("repair", problem=str(problem), schema=schema["schema"])
        if not reply.is_whole:  # all of it would leave no room for the next
            reply = reply.model_copy(update={"text": shorten(reply.text, 200)})
        try:
            return read(self._call("repair", _follow_up(sent, reply, repair), schema))
        except ValueError as problem:
            raise OdsError(ErrorKind.UNREADABLE, f"The model's reply was unusable twice ({problem}).") from None

    def _fit(
        self, prompt: str | Prompt | Fitted, schema: dict[str, Any] | None, watcher: Watcher | None = None
    ) -> tuple[Prompt, Completion]:
        """Send the prompt, and a smaller one if the server finds it too long, or the model needs room to think."""
        prompt = Prompt("ask", "", prompt) if isinstance(prompt, str) else prompt
        build = prompt if callable(prompt) else lambda room: prompt
        sent = build(self.room)
        while True:
            try:
                return sent, self._call(sent.name, sent.messages(), schema, watcher)
            except _OutOfThought:
                if self._thinks_too_long:
                    raise
                self._thinks_too_long = True
                self.room = min(self.room, self.window // 2)
                sent = build(self.room)
            except OdsError as error:
                if error.kind is not ErrorKind.TOO_LARGE:
                    raise
                self.room = max(_SMALLEST_PROMPT, sent.tokens * 3 // 5)
                smaller_reply = min(self.reply_tokens, self.room)
                if (smaller := build(self.room)) == sent and smaller_reply == self.reply_tokens:
                    raise
                sent, self.reply_tokens = smaller, smaller_reply
                self._recorder.warn(
                    "The model's window is smaller than ODS_MODEL__CONTEXT_TOKENS, so it was sent less."
                )

    def _call(
        self, name: str, messages: list[Message], schema: dict[str, Any] | None, watcher: Watcher | None = None
    ) -> Completion:
        """Each try is a step of its own, so that each is paid for within the limits."""
        if self._given_up:  # waiting as long again for each later call would look like a hang
            raise self._given_up
        tries: Counter[bool] = Counter()
        try:
            while True:
                reply = self._step(name, messages, schema, watcher)
                problem = self._problem_with(reply)
                if not problem:
                    return reply
                if watcher:
                    watcher.erase()
                broken = reply.finish_reason == "broken"
                tries[broken] += 1
                if tries[broken] >= (_BROKEN_TRIES if broken else 2 if isinstance(problem, _Empty) else 1):
                    raise problem
        except OdsError as error:
            self._given_up = error if error.kind is ErrorKind.TIMEOUT else None
            if error.kind in OUTAGES:
                self._recorder.add_setback(MODEL_OUTAGE)
            raise

    def _problem_with(self, reply: Completion) -> OdsError | None:
        self._thinks = self._thinks or bool(reply.reasoning_tokens)
        if reply.finish_reason in _ENDINGS:
            kind, message = _ENDINGS[reply.finish_reason]
            return OdsError(kind, message.format(name=self.name))
        mostly_thought = 2 * reply.reasoning_tokens > reply.output_tokens and not self._thinks_too_long
        if reply.finish_reason == "length" and (mostly_thought or not reply.text.strip()):
            message = "The model spent its whole reply on reasoning. Raise ODS_MODEL__CONTEXT_TOKENS, or use another."
            return _OutOfThought(ErrorKind.UNREADABLE, message)
        return None if reply.text.strip() else _Empty(ErrorKind.UNREADABLE, "The model's reply was empty twice.")

    def _step(
        self, name: str, messages: list[Message], schema: dict[str, Any] | None, watcher: Watcher | None
    ) -> Completion:
        sent = sum(count_tokens(message["content"]) for message in messages)
        wishes = Wishes(self.reply_tokens, schema, watcher=watcher)
        if self._thinks_too_long:
            rest = min(self.window - sent, _LONGEST_THOUGHT)
            wishes = replace(wishes, max_tokens=max(rest, self.reply_tokens), efforts=("none", "low"))
        elif self._thinks and schema:
            wishes = replace(wishes, efforts=("low",))
        with ExitStack() as until_recorded:
            given = {"messages": messages, "reply_as": schema["name"] if schema else "text"}
            spend = partial(self._spend, messages, wishes, sent, until_recorded)
            reply = self._recorder.step("model", name, given, Completion, spend)
        for field in reply.left_out:
            self._recorder.warn(f"The model's server refused {field} in model.extra_body, so it was left out.")
        if sent > 1000 and reply.input_tokens < _fewest_tokens(messages):
            self._recorder.warn(
                "The model's server seems to cut prompts short. Set ODS_MODEL__CONTEXT_TOKENS to its real window, "
                "or widen that (OLLAMA_CONTEXT_LENGTH for Ollama)."
            )
        return reply

    def _spend(self, messages: list[Message], wishes: Wishes, prompt_tokens: int, held: ExitStack) -> Completion:
        client, limits = self._client(), self._limits()
        preset = server_for(self._settings.model)[1]
        if preset and preset.window:  # it would drop part of the prompt, and not say so
            wishes = replace(wishes, max_tokens=min(wishes.max_tokens, self.window - prompt_tokens))
            if wishes.max_tokens < SHORTEST_REPLY:
                message = "A prompt does not fit the model. Raise OLLAMA_CONTEXT_LENGTH and ODS_MODEL__CONTEXT_TOKENS."
                raise OdsError(ErrorKind.INVALID_INPUT, message)
        price = partial(client.price, self.name)
        most = held.enter_context(reply_allowance(limits, self._recorder, prompt_tokens, wishes.max_tokens, price))
        # Our count of a reply is cautious, so it is cut by that only where a runaway one could pass a limit.
        capped = limits.max_cost is not None or self.tokens_left() - prompt_tokens < MOST_CHARACTERS
        reply = client.complete(self.name, messages, replace(wishes, max_tokens=most, enforced=capped))
        if reply.finish_reason == "timeout" and not time_left():  # the run's time, and not the model's own
            reply.finish_reason = "out_of_time"
        return reply


def _fewest_tokens(messages: list[Message]) -> float:
    """A count that even a thrifty tokenizer should exceed, in any script. Rules and padding count as nothing."""
    text = re.sub(r"(\W)\1+", r"\1", " ".join(message["content"] for message in messages))
    chinese = len(re.findall(f"[{HAN}]", text))
    return chinese * 0.45 + (len(text) - chinese) / 6.5


def _follow_up(sent: Prompt, reply: Completion, follow_up: Prompt) -> list[Message]:
    return [*sent.messages(), {"role": "assistant", "content": reply.text}, *follow_up.messages()]
