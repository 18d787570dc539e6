"""What a decider is asked, and what it answers. One decides by rule, and one asks a model too."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from ods_agent.core.base import Record
from ods_agent.core.config.settings import ResearchSettings
from ods_agent.core.items import ItemField, ItemTable
from ods_agent.core.records import (
    Decision,
    Earlier,
    Evidence,
    Excerpt,
    ExcerptKey,
    Form,
    Hit,
    Lane,
    Literature,
    Source,
    TableInfo,
    Topic,
    Totals,
)
from ods_agent.core.report import Report
from ods_agent.core.text import is_item_table, is_web_address
from ods_agent.decision.model_replies import Problem
from ods_agent.evidence.indexed_page import Reading, excerpts_at

MOST_LISTING_ROUNDS = 20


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

    @property
    def is_search(self) -> bool:
        return self.skill in ("search", "search_files")

    @property
    def address(self) -> str:
        """Of the page or file that it reads, if it reads one."""
        field = {"fetch_page": "url", "read_file": "path"}.get(self.skill)
        return str(self.arguments[field]) if field else ""

    @classmethod
    def to_read(cls, address: str) -> "SkillCall":
        if is_web_address(address):
            return cls(skill="fetch_page", arguments={"url": address})
        return cls(skill="read_file", arguments={"path": address})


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
    literature: Literature | None = None  # if papers would answer it best
    cite: str | None = None  # the style of references that the question names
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


class Note(Record):
    """Something that the research has concluded."""

    text: str
    quote: str = ""
    pinned: list[ExcerptKey] = []  # where code found its quotation


class Span(Record):
    """Some excerpts in a row of a source that was read."""

    source: int
    first: int
    last: int


class Budget(Record):
    """How much evidence one section may have."""

    characters: int  # of what a search found
    source_tokens: int = 0  # of the user's own sources; with none, those are treated like the rest


class Each(Record):
    """The same fields, to be asked of every item."""

    items: list[str] | None  # names; with none, the user's files
    fields: list[ItemField]


class Assessment(Decision):
    """An opinion on the evidence, and on what to try next."""

    sufficient: bool
    notes: list[Note] = []
    gaps: list[str] = []
    queries: list[str] = []
    pages: list[Hit] = []  # to open
    spans: list[Span] = []  # to open
    sql: list[str] = []
    each: Each | None = None
    shown: list[ExcerptKey] = []  # what it was formed on


class Next(Decision):
    """What a section does next: calls, spans to open, items to ask and SQL, or else the reason to stop."""

    calls: list[SkillCall] = []
    spans: list[Span] = []
    sql: list[str] = []
    each: Each | None = None
    stop_reason: str = ""
    assessment: Assessment | None = None  # if a new one was made


@dataclass(frozen=True)
class Progress:
    """Where one section's research stands. It is all that Decision sees of a run."""

    request: Request  # with the section's own question
    plan: Plan  # with the section's own form, topics and first queries
    budget: Budget
    has_model: bool = False
    # Its place in a deep run
    section: SectionPlan | None = None
    whole_question: str = ""
    label: Mapping[str, object] = field(default_factory=dict)  # tells its steps from those of other rounds and sections
    # What has been done
    rounds: int = 0  # that searched
    steps: int = 0  # that only opened something
    limit: str = ""  # on time or spending, if one leaves no room to go on
    calls: Sequence[SkillCall] = ()  # that are lined up, and not yet made
    spans: Sequence[Span] = ()  # likewise
    searched: Sequence[SkillCall] = ()
    rankings: Sequence[Sequence[Hit]] = ()  # this round's hits, query by query
    hits: Sequence[Hit] = ()  # of all rounds, the latest first
    tried: Collection[str] = ()  # the keys of pages
    # What there is
    given: Sequence[Hit] = ()
    files: Sequence[Hit] = ()  # in the given folders
    totals: Totals = field(default_factory=Totals)
    readings: Sequence[Reading] = ()  # its own
    all_readings: Sequence[Reading] = ()  # the run's, by their numbers
    sources: Sequence[Source] = ()  # the same, as a prompt names them
    abstracts: Sequence[Hit] = ()  # papers whose open full text has not been asked for
    lost: Sequence[str] = ()  # the addresses that could not be read
    tables: Sequence[TableInfo] = ()
    item_tables: Sequence[ItemTable] = ()
    earlier_tables: Sequence[ItemTable] = ()  # of the run that this one follows up
    asked: Mapping[str, str] = field(default_factory=dict)  # its SQL, each with its error if it failed
    # What has been made of it
    evidence: Evidence = field(default_factory=Evidence)
    new: Sequence[ExcerptKey] = ()  # in the evidence since the last assessment
    assessments: Sequence[Assessment] = ()
    opened: Sequence[ExcerptKey] = ()  # by earlier steps, the latest first
    notes_of_others: Sequence[Note] = ()

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(call.arguments["query"] for call in self.searched))

    @property
    def named(self) -> set[int]:
        return {reading.number for reading in self.all_readings if reading.named}

    @property
    def has_private_words(self) -> bool:
        """Whether a model may have seen any that are not from the web. It is shown the names of files, too."""
        read = (one.page for one in self.all_readings if not (one.page.query or is_item_table(one.page.url)))
        has_files = self.files or (self.request.options.local_sources and (self.item_tables or self.earlier_tables))
        return bool(has_files) or not all(is_web_address(page.url) for page in read)

    @property
    def notes(self) -> list[Note]:
        return [note for assessment in self.assessments for note in assessment.notes]

    @property
    def shown(self) -> set[ExcerptKey]:
        return {key for assessment in self.assessments for key in assessment.shown}

    @property
    def may_search(self) -> bool:
        # Rules follow links by their words alone, so with no model that too uses up a round.
        used = self.rounds if self.has_model else self.rounds + self.steps
        options = self.request.options
        if self.is_listing and not options.max_rounds and options.depth != "quick":
            return used < MOST_LISTING_ROUNDS
        return used < options.rounds_allowed(has_model=self.has_model)

    @property
    def is_listing(self) -> bool:
        """Whether its last step added names to a list."""
        return any(last.each and last.each.items for last in self.assessments[-1:])

    def excerpts_at(self, keys: Iterable[ExcerptKey]) -> list[Excerpt]:
        return excerpts_at(keys, self.all_readings)


class Screening(Decision):
    """What a model finds in a report that its reader should not see, or should take with care."""

    problems: list[Problem] = []


class Review(Decision):
    risks: list[str]
    report: Report  # redacted
    withheld: bool = False


class Decider(Protocol):
    def understand(self, request: Request, earlier: Earlier) -> Understanding: ...

    def plan(self, request: Request) -> Plan: ...

    def replan(self, request: Request, plan: Plan, failed: Sequence[str]) -> Plan:
        """The plan with another skill than those that failed, or else as it was."""

    def next_step(self, progress: Progress) -> Next: ...

    def screen(self, request: Request, report: Report) -> Screening: ...
