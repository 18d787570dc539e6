"""All that a skill may reach."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from ods_agent.clients.chat import ChatClient
from ods_agent.clients.http import HttpClient
from ods_agent.clients.model import Model
from ods_agent.config import Settings
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.recorder import Recorder
from ods_agent.records import Envelope

if TYPE_CHECKING:
    from ods_agent.skills.registry import Registry

Client = TypeVar("Client")


class Clients:
    """One instance of each client class, made from the settings when first wanted, and shared from then on."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._made: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def get(self, kind: Callable[[Settings], Client]) -> Client:
        with self._lock:
            if kind not in self._made:
                self._made[kind] = kind(self._settings)
            client: Client = self._made[kind]
            return client


@dataclass
class Context:
    settings: Settings
    recorder: Recorder
    _registry: "Registry"
    _clients: Clients
    _model: Model | None = field(default=None)

    def __post_init__(self) -> None:
        if self.settings.model.name and not self._model:
            self._model = Model(lambda: self.client(ChatClient), self.settings, self.recorder)

    @property
    def http(self) -> HttpClient:
        return self.client(HttpClient)

    def client(self, kind: Callable[[Settings], Client]) -> Client:
        """The shared instance of a client class, such as a subclass of `HttpClient`."""
        return self._clients.get(kind)

    @property
    def has_model(self) -> bool:
        return self._model is not None

    @property
    def model(self) -> Model:
        if self._model is None:
            raise OdsError(ErrorKind.MISCONFIGURED, "This needs a model. Set ODS_MODEL__NAME.")
        return self._model

    def run_skill(self, name: str, arguments: Mapping[str, Any]) -> Envelope:
        return self._registry.call(name, arguments, self)
