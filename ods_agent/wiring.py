"""Builds the three layers from the settings. What is costly to make is kept for the next question."""

import sys
import time
from functools import cached_property
from importlib import import_module

from ods_agent.clients import prompts
from ods_agent.clients.chat import ChatClient
from ods_agent.clients.openai_import import connection_class
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.steps import Recorder
from ods_agent.core.threads import start
from ods_agent.decision.by_model import ModelDecider
from ods_agent.decision.by_rules import RuleDecider
from ods_agent.decision.decider import Decider
from ods_agent.decision.routing.catalog import Catalog
from ods_agent.decision.routing.shortlist import Shortlist
from ods_agent.orchestrator.run import Run
from ods_agent.runs.journal import Journal
from ods_agent.skills.context import AskUser, Clients, Context, connect
from ods_agent.skills.registry import Registry

_FOR_THE_WEB = [f"ods_agent.sources.{name}" for name in ("web.pages", "web.article", "formats.html.reader")]
_FOR_A_DRAFT = ["ods_agent.report.model_writer", "ods_agent.citations.judge"]
_FIRST_REQUEST = 0.2  # seconds


class Parts:
    def __init__(self, registry: Registry, ask_user: AskUser | None = None) -> None:
        self.registry = registry
        self._ask_user = ask_user
        self._clients: dict[str, Clients] = {}

    def run(self, journal: Journal, settings: Settings) -> Run:
        context = self.context(settings, journal)
        return Run(journal, self.decider(context), context)

    def context(self, settings: Settings, recorder: Recorder) -> Context:
        return connect(settings, recorder, self.registry, self._clients_for(settings), self._ask_user)

    def decider(self, context: Context) -> Decider:
        rules = RuleDecider(Catalog(context, lambda: self._shortlist), context.recorder)
        return ModelDecider(rules, context.model, context.recorder) if context.has_model else rules

    def check(self, settings: Settings) -> None:
        """Raise now for what would otherwise stop a run halfway."""
        if settings.research.web or not settings.research.sources:
            from ods_agent.sources.web.search import WebSearch

            self._clients_for(settings).get(WebSearch)
        if settings.model.name:
            self.check_model(settings)

    def check_model(self, settings: Settings) -> None:
        model, price = settings.model, self._clients_for(settings).get(ChatClient).price
        if settings.research.max_cost is not None and any(price(name, 1, 1) is None for name in model.names):
            message = (
                "--max-cost cannot be kept, because the model's price is unknown. Set ODS_MODEL__INPUT_PRICE and "
                "ODS_MODEL__OUTPUT_PRICE, in dollars for a million tokens, or use --max-tokens."
            )
            raise OdsError(ErrorKind.MISCONFIGURED, message)

    def preload(self, settings: Settings) -> None:
        """Import what the run will need, in the order that it will, while it waits for its first replies."""
        research = settings.research
        only_files = research.sources and research.sources == research.local_sources and not research.web
        later = [] if only_files else list(_FOR_THE_WEB)
        if settings.model.name:
            later += _FOR_A_DRAFT

        def load() -> None:
            if settings.model.name:
                connection_class()
                time.sleep(_FIRST_REQUEST)  # or these imports would hold up the first request
            for module in later:
                import_module(module)
            if settings.model.name:
                prompts.compile_all()

        if not sys.modules.keys() >= set(later):
            start(load)

    def _clients_for(self, settings: Settings) -> Clients:
        connections = repr(settings.revealed() | {"research": None})
        return self._clients.setdefault(connections, Clients(settings))

    @cached_property
    def _shortlist(self) -> Shortlist:
        descriptions = {name: skill.description for name, skill in self.registry.skills.items() if skill.routable}
        return Shortlist(descriptions)
