"""All that a skill may reach."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, TypeVar

from ods_agent.clients.chat import ChatClient
from ods_agent.clients.model import Model
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope, Excerpt, Page, Passage
from ods_agent.core.steps import Recorder
from ods_agent.evidence.passages import passages_of

if TYPE_CHECKING:
    from ods_agent.clients.http import HttpClient

Client = TypeVar("Client")
Caller = Literal["user", "code", "model"]
AskUser = Callable[[str], str]


class RunningSkill(Protocol):
    """What a context needs to know of the skill that it serves."""

    name: str
    default_settings: ClassVar[Mapping[str, Any]]
    needs_context: ClassVar[bool]


class Skills(Protocol):
    def call(self, name: str, arguments: Mapping[str, Any], context: "Context") -> Envelope: ...


class Clients:
    """One instance of each client class, made from the settings when first wanted, and shared from then on."""

    def __init__(self, settings: Settings, ready_made: Mapping[Any, Any] | None = None) -> None:
        self._settings = settings
        self._made = dict(ready_made or {})
        self._lock = threading.Lock()

    def get(self, kind: Callable[[Settings], Client]) -> Client:
        with self._lock:
            if kind not in self._made:
                self._made[kind] = kind(self._settings)
            client: Client = self._made[kind]
            return client


@dataclass(frozen=True)
class Wiring:
    """What stands behind a context. Skills do not use this."""

    registry: Skills
    clients: Clients
    model: Model | None = None
    ask_user: AskUser | None = None  # only where someone is there to answer
    caller: Caller = "user"  # who started the chain of calls
    chain: tuple[RunningSkill, ...] = ()  # the skills now running, outermost first
    question: str | None = None
    queries: Sequence[str] = ()  # that a very large page is narrowed to; none outside a run
    excerpts: Sequence[Excerpt] = ()
    pages: Mapping[str, Page] = field(default_factory=dict)  # that the run has read, by their addresses


@dataclass(frozen=True)
class Context:
    settings: Settings
    recorder: Recorder
    wiring: Wiring = field(repr=False)

    @property
    def own_settings(self) -> dict[str, Any]:
        """The running skill's section of the settings, over its `default_settings`."""
        skill = self.wiring.chain[-1]
        return {**skill.default_settings, **self.settings.skills.get(skill.name.lower(), {})}

    @property
    def http(self) -> "HttpClient":
        return self.client(_http_client())

    def client(self, kind: Callable[[Settings], Client]) -> Client:
        """The shared instance of a client class, such as a subclass of `HttpClient`."""
        is_denied = self.settings.permissions.network == "deny"
        if is_denied and isinstance(kind, type) and issubclass(kind, _http_client()):
            raise OdsError(ErrorKind.DENIED, "The setting permissions.network denies skills the network.")
        return self.wiring.clients.get(kind)

    @property
    def has_model(self) -> bool:
        return self.wiring.model is not None

    @property
    def model(self) -> Model:
        if self.wiring.model is None:
            raise OdsError(ErrorKind.MISCONFIGURED, "This needs a model. Set ODS_MODEL__NAME.")
        return self.wiring.model

    @property
    def question(self) -> str | None:
        """The run's question, or None outside a run."""
        return self._for_those_who_declared().question

    @property
    def evidence(self) -> Sequence[Passage]:
        """The passages that the run has kept so far."""
        return passages_of(self._for_those_who_declared().excerpts)

    def run_skill(self, name: str, arguments: Mapping[str, Any]) -> Envelope:
        """Call another skill. `.unwrap()` gives its data, or passes its failure on."""
        return self.wiring.registry.call(name, arguments, self)

    def _for_those_who_declared(self) -> Wiring:
        if not self.wiring.chain[-1].needs_context:
            raise OdsError(
                ErrorKind.DENIED, "Only a skill with needs_context = True is told the question and evidence."
            )
        return self.wiring


def _http_client() -> "type[HttpClient]":
    """A question over files need not wait for `requests` to be imported."""
    from ods_agent.clients.http import HttpClient

    return HttpClient


def connect(
    settings: Settings, recorder: Recorder, registry: Skills, clients: Clients, ask_user: AskUser | None = None
) -> Context:
    model = Model(lambda: clients.get(ChatClient), settings, recorder) if settings.model.name else None
    return Context(settings, recorder, Wiring(registry, clients, model, ask_user))
