"""Builds the parts from the settings, and starts runs."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ods_agent.clients import neural
from ods_agent.clients.chat import ChatClient
from ods_agent.config import Settings, load_settings, with_options
from ods_agent.decision.by_model import ModelDecider
from ods_agent.decision.by_rules import RuleDecider
from ods_agent.decision.catalog import Catalog
from ods_agent.decision.decider import Decider, Request
from ods_agent.decision.shortlist import Shortlist
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.orchestrator.machine import drive
from ods_agent.orchestrator.run import Run
from ods_agent.recorder import Recorder
from ods_agent.records import Envelope, Result, Route, Usage
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.format import RunInfo
from ods_agent.runs.journal import Journal, Listener
from ods_agent.skills.context import AskUser, Clients, Context, connect
from ods_agent.skills.discovery import discover
from ods_agent.skills.hooks import Hook
from ods_agent.skills.hooks.audit import Audit
from ods_agent.skills.hooks.metrics import Metrics
from ods_agent.skills.hooks.permissions import Permissions
from ods_agent.skills.registry import Registry
from ods_agent.sources.files import GivenFiles
from ods_agent.sources.search import WebSearch
from ods_agent.text import printable

LONGEST_QUESTION = 10_000


class Agent:
    """Keeps its clients and skills for many questions. Options are named after the flags of `ods ask`."""

    def __init__(
        self,
        config: str | Path | None = None,
        *,
        hooks: Sequence[Hook] = (),
        ask_user: AskUser | None = None,
        **options: Any,
    ) -> None:
        """`ask_user` puts a question to the user and returns the reply. Without it, nothing prompts."""
        self._settings = load_settings(config, **options)
        skills, problems = discover(self._settings)
        self._registry = Registry(skills, [Permissions(), *hooks, Audit(), Metrics()], problems)
        self._ask_user = ask_user
        self._clients: dict[str, Clients] = {}

    def ask(self, question: str, *, on_event: Listener | None = None, **options: Any) -> Result:
        """Bad input raises `OdsError` before anything is spent. Once a run starts, it always gives a result."""
        settings = with_options(self._settings, options)
        question = _checked(question, settings)
        self._check(settings)
        inside_cwd = settings.working_dir == Path.cwd()
        folder = RunFolder.create(settings.runs_dir if inside_cwd else settings.working_dir / settings.runs_dir)
        shown = settings.redactor.data(settings.model_dump(mode="json"))
        info = RunInfo(run_id=folder.id, question=question, started=datetime.now(UTC), usage=Usage(), settings=shown)
        journal = Journal(folder, info, settings.redactor, on_event)
        context = self._context(settings, journal)
        for problem in self._registry.problems:
            journal.warn(problem)
        if settings.research.style and not settings.model.name:
            journal.warn("--style needs a model. Without one, the report quotes its sources as they are.")
        return drive(Run(question, journal, self._decider(context), context))

    def route(self, question: str, **options: Any) -> Route:
        """What Decision makes of a question. Nothing is searched, and no run is kept."""
        settings = with_options(self._settings, options)
        context = self._context(settings, Recorder())
        plan = self._decider(context).plan(Request(_checked(question, settings), date.today(), settings.research))
        return Route(**dict(plan), skill=plan.skill, warnings=self._registry.problems + context.recorder.warnings)

    def run_skill(self, name: str, arguments: Mapping[str, Any] | None = None) -> Envelope:
        return self._context(self._settings, Recorder()).run_skill(name, arguments or {})

    def _check(self, settings: Settings) -> None:
        GivenFiles(settings).check()
        clients = self._clients_for(settings)
        if settings.research.web or not settings.research.sources:
            clients.get(WebSearch)
        if settings.model.name:
            price = clients.get(ChatClient).price
            names = {
                settings.model.name,
                settings.model.plan_name,
                settings.model.write_name,
                settings.model.review_name,
            }
            if settings.research.max_cost is not None and any(price(name, 1, 1) is None for name in names if name):
                message = (
                    "--max-cost cannot be kept, because the model's price is unknown. Set ODS_MODEL__INPUT_PRICE and "
                    "ODS_MODEL__OUTPUT_PRICE, in dollars for a million tokens, or use --max-tokens."
                )
                raise OdsError(ErrorKind.MISCONFIGURED, message)

    def _clients_for(self, settings: Settings) -> Clients:
        connections = repr(settings.revealed() | {"research": None})
        return self._clients.setdefault(connections, Clients(settings))

    def _context(self, settings: Settings, recorder: Recorder) -> Context:
        return connect(settings, recorder, self._registry, self._clients_for(settings), self._ask_user)

    def _decider(self, context: Context) -> Decider:
        rules = RuleDecider(Catalog(context, lambda: self._shortlist))
        return ModelDecider(rules, context.model, context.recorder) if context.has_model else rules

    @cached_property
    def _shortlist(self) -> Shortlist:
        descriptions = {name: skill.description for name, skill in self._registry.skills.items() if skill.routable}
        use_neural = descriptions and self._settings.neural.enabled and neural.installed()
        return Shortlist(descriptions, neural.Encoder(self._settings) if use_neural else None)


def ask(question: str, *, config: str | Path | None = None, on_event: Listener | None = None, **options: Any) -> Result:
    """Research one question, as `ods ask` does."""
    return Agent(config, **options).ask(question, on_event=on_event)


def _checked(question: str, settings: Settings) -> str:
    if len(question) > LONGEST_QUESTION:
        message = (
            f"The question is over {LONGEST_QUESTION:,} characters. Put long text in a file and give it with --source."
        )
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    question = settings.redactor.text(printable(question)).strip()
    if not any(char.isalnum() for char in question):
        raise OdsError(
            ErrorKind.INVALID_INPUT, 'The question is empty. Try: ods ask "When does SQLite checkpoint a WAL file?"'
        )
    return question
