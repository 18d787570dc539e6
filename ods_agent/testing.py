"""Test a skill alone, with fake clients and a scripted model."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ods_agent.clients.chat import ChatClient
from ods_agent.clients.chat_stream import Completion
from ods_agent.clients.http import HttpClient, Reply
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope
from ods_agent.core.steps import Recorder
from ods_agent.skills.context import Clients, connect
from ods_agent.skills.contract import Skill
from ods_agent.skills.hooks import Permissions
from ods_agent.skills.registry import Registry

__all__ = ["FakeHttp", "SentRequest", "try_skill"]


@dataclass(frozen=True)
class SentRequest:
    method: str
    url: str
    params: dict[str, Any]
    body: Any


class FakeHttp(HttpClient):
    """Answers from a table, in which the longest matching start of an address gives a JSON value or an `OdsError`."""

    def __init__(self, answers: Mapping[str, Any]) -> None:
        super().__init__(Settings())
        self.requests: list[SentRequest] = []
        self._answers = answers

    def request(self, method: str, url: str, *, params: Mapping[str, Any] | None = None, body: Any = None) -> Reply:
        self.requests.append(SentRequest(method, url, dict(params or {}), body))
        matching = [prefix for prefix in self._answers if url.startswith(prefix)]
        if not matching:
            raise OdsError(ErrorKind.UNREACHABLE, f"FakeHttp has no answer for {url}. Add one to its table.")
        answer = self._answers[max(matching, key=len)]
        if isinstance(answer, OdsError):
            raise answer
        return Reply(url, body=json.dumps(answer).encode())


class _ScriptedChat:
    def __init__(self, replies: Iterable[str]) -> None:
        self._replies = iter(replies)

    def price(self, *_: Any) -> float:
        return 0

    def complete(self, model: str, *_: Any) -> Completion:
        if (text := next(self._replies, None)) is None:
            raise OdsError(ErrorKind.MISCONFIGURED, "The scripted model has no reply left. Add one to `replies`.")
        return Completion(text=text, model=model)


def try_skill(
    skill: Skill,
    arguments: Mapping[str, Any] | None = None,
    *,
    clients: Mapping[Any, Any] | None = None,
    replies: Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    skills: Iterable[Skill] = (),
) -> Envelope:
    """Call `skill` as `ods` would, but read none of the user's settings and keep no log.

    `clients` maps a client class to what `context.client` gives for it; `context.http` is `HttpClient`. A class that
    is left out is the real one. Given a `FakeHttp`, a subclass of `HttpClient` keeps its own methods and sends its
    requests to the fake. `replies` are the model's, in order, and `skills` are those that this one may call.
    """
    tree = dict(settings or {})
    if replies is not None:
        tree["model"] = {"name": "scripted", **tree.get("model", {})}
    chosen = Settings.model_validate(tree)
    fakes = {kind: _standing_in(kind, fake, chosen) for kind, fake in (clients or {}).items()}
    if replies is not None:
        fakes[ChatClient] = _ScriptedChat(replies)
    registry = Registry([*skills, skill], [Permissions()])
    return connect(chosen, Recorder(), registry, Clients(chosen, fakes)).run_skill(skill.name, arguments or {})


def _standing_in(kind: Any, fake: Any, settings: Settings) -> Any:
    if not isinstance(fake, FakeHttp) or isinstance(fake, kind):
        return fake
    client = kind(settings)
    client.request = fake.request
    return client
