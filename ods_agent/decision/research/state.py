"""What the research has done and found so far. It is never stored: the journal can rebuild it."""

from dataclasses import dataclass, field

from ods_agent.core.records import Envelope, Evidence, Hit, Page, SkipCount, Source
from ods_agent.decision.decider import Assessment, Plan, Request, SectionPlan
from ods_agent.evidence.indexed_page import Reading

Search = tuple[str, str]  # the skill and the query


@dataclass(eq=False)
class Section:
    """One line of research. A deep run has one for each section of its outline; any other run has just one."""

    request: Request
    plan: Plan
    outline: SectionPlan | None = None
    # Searching
    searches: list[Search] = field(default_factory=list)  # to do next
    searched: list[Search] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)  # gaps left by a search that failed outright
    rankings: list[list[Hit]] = field(default_factory=list)  # this round's hits, query by query
    # Reading
    links: list[Hit] = field(default_factory=list)  # to follow next
    tried: set[str] = field(default_factory=set)
    numbers: list[int] = field(default_factory=list)  # of its own sources, best first
    # Weighing
    evidence: Evidence = field(default_factory=Evidence)
    found_new: bool = False
    assessment: Assessment | None = None
    wanted: list[str] = field(default_factory=list)  # the gaps that a model has named, and its queries for them
    stop_reason: str = ""

    @property
    def title(self) -> str:
        return self.outline.title if self.outline else ""

    @property
    def label(self) -> dict[str, str]:
        """What tells its steps from those of the other sections."""
        return {"section": self.title} if self.outline else {}

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(query for _, query in self.searched))


@dataclass
class Research:
    """The sections, and what they share. A page is read once, and has one number throughout."""

    sections: list[Section] = field(default_factory=list)
    rounds: int = 0
    link_rounds: int = 0  # these followed links, and searched for nothing
    # Searching
    searched_before: set[str] = field(default_factory=set)  # by the run that this one follows up
    replies: dict[Search, Envelope] = field(default_factory=dict)
    skipped: list[SkipCount] = field(default_factory=list)  # in the given folders
    # Reading
    given: list[Hit] = field(default_factory=list)
    tried: dict[str, int | None] = field(default_factory=dict)  # by a page's key: its number, if it came to anything
    read_before: dict[str, Page] = field(default_factory=dict)  # by key, in the thread that this run follows up
    lost: dict[str, Envelope] = field(default_factory=dict)  # by address
    out_of_scope: set[str] = field(default_factory=set)
    readings: list[Reading] = field(default_factory=list)
    common: list[int] = field(default_factory=list)  # the sources that every section has, without choosing them
    failed_skills: list[str] = field(default_factory=list)  # a gap for each

    @property
    def has_outline(self) -> bool:
        return any(section.outline for section in self.sections)

    @property
    def open_sections(self) -> list[Section]:
        return [section for section in self.sections if not section.stop_reason]

    @property
    def step_label(self) -> dict[str, int]:
        """What tells this round's steps from those of the others."""
        return {"round": self.rounds} | ({"link_round": self.link_rounds} if self.link_rounds else {})

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(query for _, query in self.replies))

    @property
    def failed_searches(self) -> list[Envelope]:
        return [reply for reply in self.replies.values() if not reply.success]

    @property
    def unsearched(self) -> list[str]:
        return list(dict.fromkeys(gap for section in self.sections for gap in section.unsearched))

    @property
    def evidence(self) -> Evidence:
        """That of all the sections. Each leads with its best sentence."""
        if len(self.sections) == 1:
            return self.sections[0].evidence
        own = [section.evidence for section in self.sections]
        excerpts = {(excerpt.source, excerpt.position): excerpt for one in own for excerpt in one.excerpts}
        leads = {(lead.source, lead.position): lead for one in own if one.on_subject for lead in one.leads[:1]}
        return Evidence(
            excerpts=list(excerpts.values()),
            leads=list(leads.values()),
            on_subject=any(one.on_subject for one in own),
            sure=all(one.sure for one in own),
        )

    @property
    def sources(self) -> list[Source]:
        return [reading.as_source() for reading in self.readings]

    @property
    def pages_read(self) -> list[Page]:
        return [reading.page for reading in self.readings if not reading.page.snippet_only]

    def readings_of(self, section: Section) -> list[Reading]:
        return [self.readings[number - 1] for number in dict.fromkeys(self.common + section.numbers)]

    def add_reading(self, reading: Reading) -> int:
        """Its number. Reading a page whole replaces what was remembered of it."""
        page = reading.page
        for at, known in enumerate(self.readings):
            if page.url == known.page.url and known.page.read_on and not page.snippet_only:
                self.readings[at] = reading.numbered(known.number)
            if page.url == known.page.url or page.text == known.page.text:
                return known.number
        self.readings.append(reading.numbered(len(self.readings) + 1))
        return len(self.readings)
