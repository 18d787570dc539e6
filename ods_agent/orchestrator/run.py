"""A run in progress: its parts, and its short-term memory. None of it is stored; the journal can rebuild it all."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.records import Envelope, Hit, Status
from ods_agent.core.report import Report
from ods_agent.decision.decider import Budget, Decider, Plan, Progress, Request
from ods_agent.decision.research.pages import page_key
from ods_agent.evidence.scope import Scope
from ods_agent.orchestrator.background import Background
from ods_agent.orchestrator.research import Research, Section
from ods_agent.runs.journal import Journal
from ods_agent.runs.schema import Task
from ods_agent.skills.context import Caller, Context

T = TypeVar("T")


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
class Run:
    journal: Journal
    decider: Decider
    context: Context
    request: Request = field(init=False)
    plan: Plan = field(init=False)
    budget: Budget = field(init=False)
    background: Background = field(default_factory=Background)
    research: Research = field(default_factory=Research)
    outcome: Outcome = field(default_factory=Outcome)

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
    def named_hits(self) -> list[Hit]:
        """Those that the user gave, as against those that a refresh reads again."""
        return [hit for hit in self.research.given if hit not in self.background.to_read_again]

    @property
    def is_reviewed(self) -> bool:
        """By a model, if there is one."""
        return self.options.review and self.options.depth != "quick"

    def progress(self, section: Section, limit: str = "") -> Progress:
        """What Decision sees of a section."""
        research = self.research
        return Progress(
            request=section.request,
            plan=section.plan,
            budget=self.budget,
            has_model=self.context.has_model,
            section=section.outline,
            whole_question=self.question,
            label=research.label(section),
            rounds=research.rounds,
            steps=research.steps,
            limit=limit,
            calls=tuple(section.calls),
            spans=tuple(section.spans),
            searched=tuple(section.searched),
            rankings=tuple(section.rankings),
            hits=tuple(section.hits),
            tried=frozenset(section.tried),
            given=tuple(research.given),
            files=tuple(research.files),
            totals=research.totals_to_tell,
            readings=research.readings_of(section),
            all_readings=tuple(research.readings),
            sources=research.sources,
            lost=[url for url in research.lost if page_key(url) in section.tried],
            tables=tuple(research.tables),
            item_tables=tuple(research.item_tables.values()),
            earlier_tables=self.background.tables,
            abstracts=[hit for key, hit in research.papers.items() if hit.full_text and key not in research.in_full],
            asked=dict(section.asked),
            evidence=section.evidence,
            new=tuple(section.new),
            assessments=tuple(section.assessments),
            opened=tuple(section.opened),
            notes_of_others=research.notes_of_others(section),
        )

    def announce(self, section: Section, activity: str) -> None:
        if section.outline:
            place = {"number": self.research.sections.index(section) + 1, "total": len(self.research.sections)}
            self.journal.note("section", title=section.title, activity=activity, **place)

    def decide(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("decision", name, given, returns, how, pure=True)

    def observe(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("observation", name, given, returns, how)

    def call(self, skill: str, **arguments: Any) -> Envelope:
        return self.acting_for("code").run_skill(skill, arguments)

    def acting_for(self, caller: Caller) -> Context:
        queries = [self.question, *(self.plan.queries if hasattr(self, "plan") else ())]
        excerpts = self.research.evidence.excerpts
        wiring = replace(self.context.wiring, caller=caller, question=self.question, queries=queries, excerpts=excerpts)
        pages = {reading.page.url: reading.page for reading in self.research.readings}
        return replace(self.context, wiring=replace(wiring, pages=pages))
