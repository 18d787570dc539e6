"""A run in progress: its parts, and its short-term memory. None of it is stored; the journal can rebuild it all."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ods_agent.config.settings import ResearchSettings
from ods_agent.decision.decider import Assessment, Decider, Plan, Request
from ods_agent.decision.scope import Scope
from ods_agent.evidence.reading import Reading
from ods_agent.records import Earlier, Envelope, Evidence, Hit, Status
from ods_agent.report import Report
from ods_agent.runs.format import Task
from ods_agent.runs.journal import Journal
from ods_agent.skills.context import Caller, Context
from ods_agent.threads import finish, start

T = TypeVar("T")

_MAY_BE_AHEAD = ("search", "fetch_page")


@dataclass
class Run:
    journal: Journal
    decider: Decider
    context: Context

    # task_parse
    request: Request = field(init=False)
    plan: Plan = field(init=False)
    earlier: Earlier | None = None
    given: list[Hit] = field(default_factory=list)
    head_start: Future[None] | None = None
    ahead: dict[str, Future[Envelope]] = field(default_factory=dict)  # calls begun before they were needed
    # search
    rounds: int = 0
    searches: list[tuple[str, str]] = field(default_factory=list)  # to do next: the skill and the query
    searched: list[tuple[str, str]] = field(default_factory=list)
    searched_before: set[str] = field(default_factory=set)  # by the run that this one follows up
    rankings: list[list[Hit]] = field(default_factory=list)  # this round's hits, query by query
    out_of_scope: set[str] = field(default_factory=set)
    unsearched: list[str] = field(default_factory=list)  # gaps left by a search that failed outright
    failed_searches: list[Envelope] = field(default_factory=list)
    # fetch_detail
    tried: set[str] = field(default_factory=set)
    lost: dict[str, Envelope] = field(default_factory=dict)  # by address
    readings: list[Reading] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    found_new: bool = False
    skill_result: Envelope | None = None
    # need_more_check
    assessment: Assessment | None = None
    wanted: list[str] = field(default_factory=list)  # the gaps that a model has named, and its queries for them
    # report
    stop_reason: str = ""
    status: Status = "failed"
    degraded: bool = False
    notes: list[str] = field(default_factory=list)
    risks: list[str] = field(default_factory=list)
    report: Report = field(init=False)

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
    def queries(self) -> list[str]:
        return list(dict.fromkeys(query for _, query in self.searched))

    def decide(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("decision", name, given, returns, how, pure=True)

    def commit(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        """A decision that leads to searches or reads. One that another version of the logic recorded stands."""
        return self.journal.inherited(name, given, returns) or self.decide(name, returns, how, **given)

    def observe(self, name: str, returns: type[T], how: Callable[[], T], **given: Any) -> T:
        return self.journal.step("observation", name, given, returns, how)

    def call(self, skill: str, **arguments: Any) -> Envelope:
        """Make a call, or finish the same one if it was begun ahead."""
        if begun := self.ahead.pop(repr((skill, arguments)), None) if skill in _MAY_BE_AHEAD else None:
            return finish(begun)
        return self.acting_for("code").run_skill(skill, arguments)

    def begin(self, skill: str, **arguments: Any) -> Future[Envelope]:
        """Start a call that `call` may want later."""
        key = repr((skill, arguments))
        if key not in self.ahead:
            self.ahead[key] = start(partial(self.acting_for("code").run_skill, skill, arguments))
        return self.ahead[key]

    def acting_for(self, caller: Caller) -> Context:
        queries = [self.question, *(self.plan.queries if hasattr(self, "plan") else ())]
        wiring = replace(
            self.context.wiring, caller=caller, question=self.question, queries=queries, excerpts=self.evidence.excerpts
        )
        return replace(self.context, wiring=wiring)

    def add_reading(self, reading: Reading) -> None:
        """A page gets one number for the whole run. Reading it whole replaces what was remembered of it."""
        page = reading.page
        for at, known in enumerate(self.readings):
            if page.url == known.page.url and known.page.read_on and not page.snippet_only:
                self.readings[at] = reading.numbered(known.number)
            if page.url == known.page.url or page.text == known.page.text:
                return
        self.readings.append(reading.numbered(len(self.readings) + 1))

    def line_up(self, for_files: list[str], for_web: list[str]) -> None:
        """Set the next round's searches, leaving out any that was made before."""
        wanted = [("search_files", query) for query in for_files if self.options.local_sources]
        wanted += [("search", query) for query in for_web if self.plan.web]
        self.searches = [
            search for search in wanted if search not in self.searched and search[1] not in self.searched_before
        ]
