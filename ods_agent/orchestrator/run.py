"""A run in progress: its parts, and its short-term memory. None of it is stored; the journal can rebuild it all."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.records import Earlier, Envelope, Status
from ods_agent.core.report import Report
from ods_agent.core.threads import finish, start
from ods_agent.decision.decider import Decider, Plan, Request
from ods_agent.decision.planning.scope import Scope
from ods_agent.decision.research.state import Research, Section
from ods_agent.runs.journal import Journal
from ods_agent.runs.schema import Task
from ods_agent.skills.context import Caller, Context

T = TypeVar("T")

_MAY_BE_AHEAD = ("search", "fetch_page")


@dataclass
class Outcome:
    status: Status = "failed"
    stop_reason: str = ""
    degraded: bool = False
    notes: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    skill_result: Envelope | None = None
    report: Report = field(init=False)

    def at_best_partial(self) -> None:
        if self.status == "answered":
            self.status = "partial"


@dataclass
class Ahead:
    """Calls that were begun before they were needed."""

    calls: dict[str, Future[Envelope]] = field(default_factory=dict)
    choosing: Future[None] | None = None  # which pages to begin on


@dataclass
class Run:
    journal: Journal
    decider: Decider
    context: Context
    request: Request = field(init=False)
    plan: Plan = field(init=False)
    earlier: Earlier | None = None
    research: Research = field(default_factory=Research)
    outcome: Outcome = field(default_factory=Outcome)
    ahead: Ahead = field(default_factory=Ahead)

    @property
    def task(self) -> Task:
        return self.journal.info.task

    @property
    def question(self) -> str:
        """As it is now understood."""
        return self.request.question if hasattr(self, "request") else self.journal.info.question

    @property
    def options(self) -> ResearchSettings:
        return self.context.settings.research

    @property
    def scope(self) -> Scope:
        return Scope(self.options, self.request.today)

    @property
    def is_reviewed(self) -> bool:
        """By a model, if there is one."""
        return self.options.review and self.options.depth != "quick"

    def announce(self, section: Section, activity: str) -> None:
        if section.outline:
            place = {"number": self.research.sections.index(section) + 1, "total": len(self.research.sections)}
            self.journal.note("section", title=section.title, activity=activity, **place)

    def decide(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("decision", name, given, returns, how, pure=True)

    def commit(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        """A decision that leads to searches or reads. One that another version of the logic recorded stands."""
        return self.journal.inherited(name, given, returns) or self.decide(name, returns, how, **given)

    def observe(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("observation", name, given, returns, how)

    def call(self, skill: str, **arguments: Any) -> Envelope:
        """Make a call, or finish the same one if it was begun ahead."""
        if skill in _MAY_BE_AHEAD and (begun := self.ahead.calls.pop(repr((skill, arguments)), None)):
            return finish(begun)
        return self.acting_for("code").run_skill(skill, arguments)

    def begin(self, skill: str, **arguments: Any) -> Future[Envelope]:
        """Start a call that `call` may want later."""
        key = repr((skill, arguments))
        if key not in self.ahead.calls:
            self.ahead.calls[key] = start(partial(self.acting_for("code").run_skill, skill, arguments))
        return self.ahead.calls[key]

    def acting_for(self, caller: Caller) -> Context:
        queries = [self.question, *(self.plan.queries if hasattr(self, "plan") else ())]
        excerpts = self.research.evidence.excerpts
        wiring = replace(self.context.wiring, caller=caller, question=self.question, queries=queries, excerpts=excerpts)
        return replace(self.context, wiring=wiring)
