"""What a decider is asked, and what it answers. One decides by rule, and one asks a model too."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

from ods_agent.core.base import Record
from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.records import Decision, Earlier, Evidence, Form, Lane, Topic
from ods_agent.core.report import Report
from ods_agent.evidence.indexed_page import Reading


@dataclass(frozen=True)
class Request:
    question: str
    today: date
    options: ResearchSettings
    may_clarify: bool = True
    follows_up: bool = False  # then its words may come from a page, and so may not choose a skill


class Offer(Record):
    name: str
    description: str
    input_schema: dict[str, Any]
    strong: bool  # the question's words alone ask for it
    side_effects: bool
    as_source: bool = False  # research may call it, and cite its result


class Understanding(Decision):
    question: str
    subject: str = ""  # of the thread, unless this question has changed it


class SkillCall(Record):
    skill: str
    arguments: dict[str, Any]


class SectionPlan(Record):
    """One section of an outline."""

    title: str
    question: str
    queries: list[str]
    subject: str  # the words that keep a later query on it
    form: Form
    topics: list[Topic] = []
    optional: bool = False  # the user did not ask for it, so finding nothing is no gap
    in_own_words: bool = True  # its question is the user's wording, and not a title


class Plan(Decision):
    lane: Lane
    language: str  # of the report
    form: Form = "fact"
    topics: list[Topic] = []
    queries: list[str] = []
    sections: list[SectionPlan] = []  # of deep research
    calls: list[SkillCall] = []  # of skills whose results are to be sources
    since: date | None = None
    clarification: str | None = None  # what to ask the user; `queries` are then what is assumed
    addresses: list[str] = []  # given by the user, and so always read
    web: bool = False  # whether the web may be searched
    candidates: list[str] = []  # the shortlisted skills
    offer: Offer | None = None  # the chosen one
    arguments: dict[str, Any] | None = None

    def with_outline(self, sections: list[SectionPlan]) -> "Plan":
        queries = list(dict.fromkeys(query for section in sections for query in section.queries))
        return self.model_copy(update={"sections": sections, "queries": queries}) if sections else self

    @property
    def skill(self) -> str | None:
        return self.offer.name if self.offer else None

    @property
    def summary(self) -> str:
        return f"{self.lane}, because {self.reason}"


@dataclass(frozen=True)
class Progress:
    """Where the research stands after a round."""

    request: Request
    plan: Plan
    readings: Sequence[Reading]
    evidence: Evidence
    queries: Sequence[str]  # all that were used
    gaps: Sequence[str]  # that a model named after the round before
    may_go_on: bool
    section: SectionPlan | None = None


class Assessment(Decision):
    sufficient: bool
    conclusions: list[str] = []
    gaps: list[str] = []
    queries: list[str] = []


class Review(Decision):
    risks: list[str]
    report: Report  # redacted
    withheld: bool = False


class Decider(Protocol):
    def understand(self, request: Request, earlier: Earlier) -> Understanding: ...

    def plan(self, request: Request) -> Plan: ...

    def certain_plan(self, request: Request) -> Plan | None:
        """The rules' own plan, if `plan` will take a while and can only agree that the web is to be searched."""

    def replan(self, request: Request, plan: Plan, failed: Sequence[str]) -> Plan:
        """The plan with another skill than those that failed, or else as it was."""

    def assess(self, progress: Progress) -> Assessment: ...

    def judge(self, report: Report, evidence: Evidence) -> Review:
        """The report with a second opinion on its claims, if there is one to be had."""

    def review(self, request: Request, plan: Plan, report: Report, evidence: Evidence, *, by_model: bool) -> Review: ...
