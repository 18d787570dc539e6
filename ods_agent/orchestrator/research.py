"""What the research has done and found so far. Only the Orchestrator changes it, and the journal can rebuild it."""

from dataclasses import dataclass, field, replace

from ods_agent.core.items import ItemTable
from ods_agent.core.records import Envelope, Evidence, ExcerptKey, Hit, Page, SkipCount, Source, TableInfo, Totals
from ods_agent.core.text import is_skill_result, is_web_address
from ods_agent.core.versions import Comparison
from ods_agent.decision.decider import Assessment, Each, Next, Note, Plan, Request, SectionPlan, SkillCall, Span
from ods_agent.decision.research.pages import page_key
from ods_agent.evidence.copies import is_copy
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.works import as_one, is_same_work


@dataclass(eq=False)
class Section:
    """One line of research. A deep run has one for each section of its outline; any other run has just one."""

    request: Request
    plan: Plan
    outline: SectionPlan | None = None
    # To do next
    calls: list[SkillCall] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    sql: list[str] = field(default_factory=list)
    each: Each | None = None
    stop_reason: str = ""
    # Searching and reading
    searched: list[SkillCall] = field(default_factory=list)
    rankings: list[list[Hit]] = field(default_factory=list)  # this round's hits, query by query
    hits: list[Hit] = field(default_factory=list)  # of all rounds, the latest first
    tried: set[str] = field(default_factory=set)
    numbers: list[int] = field(default_factory=list)  # of its own sources, best first
    asked: dict[str, str] = field(default_factory=dict)  # its SQL, each with its error if it failed
    # Weighing
    evidence: Evidence = field(default_factory=Evidence)
    new: list[ExcerptKey] = field(default_factory=list)
    opened: list[ExcerptKey] = field(default_factory=list)
    assessments: list[Assessment] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.outline.title if self.outline else ""

    @property
    def notes(self) -> list[Note]:
        return [note for assessment in self.assessments for note in assessment.notes]

    @property
    def searches(self) -> list[SkillCall]:
        return [call for call in self.calls if call.is_search]

    def take(self, step: Next) -> None:
        self.calls, self.spans, self.sql, self.stop_reason = step.calls, step.spans, step.sql, step.stop_reason
        self.each, self.rankings = step.each, []
        if step.assessment:
            self.assessments.append(step.assessment)


def sections_of(request: Request, plan: Plan) -> list[Section]:
    return [
        Section(
            replace(request, question=own.question),
            plan.model_copy(update={"form": own.form, "topics": own.topics, "queries": own.queries}),
            own,
        )
        for own in (plan.sections if plan.lane == "research" else [])
    ] or [Section(request, plan)]


@dataclass
class Research:
    """The sections, and what they share. A page is read once, and has one number throughout."""

    sections: list[Section] = field(default_factory=list)
    rounds: int = 0  # that searched
    steps: int = 0  # that only opened something
    # Searching
    replies: dict[tuple[str, str], Envelope] = field(default_factory=dict)  # by skill and query
    unsearched: str = ""  # why, if all of a round's searches for a section failed
    skipped: list[SkipCount] = field(default_factory=list)  # in the given folders
    totals: Totals = field(default_factory=Totals)
    papers: dict[str, Hit] = field(default_factory=dict)  # by key: the hits that their providers have described
    # Reading
    in_full: set[str] = field(default_factory=set)  # the keys of the papers whose full text was asked for
    given: list[Hit] = field(default_factory=list)
    files: list[Hit] = field(default_factory=list)  # in the given folders, for a model to choose from
    tried: dict[str, int | None] = field(default_factory=dict)  # by a page's key: its number, if it came to anything
    lost: dict[str, Envelope] = field(default_factory=dict)  # by address
    out_of_scope: set[str] = field(default_factory=set)
    readings: list[Reading] = field(default_factory=list)
    copies: dict[str, int] = field(default_factory=dict)  # by address: the number of the source that it copies
    common: list[int] = field(default_factory=list)  # the sources that every section has, without choosing them
    failed_skills: list[tuple[str, Envelope]] = field(default_factory=list)
    with_tables: list[str] = field(default_factory=list)  # addresses; their order gives the tables their names
    tables: list[TableInfo] = field(default_factory=list)
    # What code attaches to the report
    item_tables: dict[str, ItemTable] = field(default_factory=dict)  # by name
    item_sources: dict[str, Source] = field(default_factory=dict)  # by address; cells cite these by their own numbers
    comparisons: list[Comparison] = field(default_factory=list)
    limit: str = ""  # on spending, if one left items unasked
    flags_needed: list[str] = field(default_factory=list)  # to leave none

    @property
    def has_outline(self) -> bool:
        return any(section.outline for section in self.sections)

    @property
    def open_sections(self) -> list[Section]:
        return [section for section in self.sections if not section.stop_reason]

    @property
    def stop_reason(self) -> str:
        """That of the first section that had to stop short, if any did."""
        return next((s.stop_reason for s in self.sections if s.stop_reason != "sufficient"), "sufficient")

    def label(self, section: Section | None = None) -> dict[str, object]:
        """What tells a step from its like in other rounds and sections."""
        label = {"round": self.rounds, "step": self.steps, "section": section.title if section else ""}
        return {name: value for name, value in label.items() if value or name == "round"}

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(query for _, query in self.replies))

    @property
    def evidence(self) -> Evidence:
        """That of all the sections. Each leads with its best sentence."""
        if len(self.sections) == 1:
            return self.sections[0].evidence
        own = [section.evidence for section in self.sections]
        excerpts = {excerpt.key: excerpt for one in own for excerpt in one.excerpts}
        leads = {(lead.source, lead.position): lead for one in own if one.on_subject for lead in one.leads[:1]}
        return Evidence(
            excerpts=list(excerpts.values()),
            leads=list(leads.values()),
            on_subject=any(one.on_subject for one in own),
            sure=all(one.sure for one in own),
        )

    @property
    def sources(self) -> list[Source]:
        sources = [reading.as_source() for reading in self.readings]
        for url, number in self.copies.items():
            sources[number - 1].copies.append(url)
        return sources

    @property
    def is_read_through(self) -> bool:
        """Whether code has been through the user's files, so that how much of them the writer saw does not matter."""
        return "files" in self.item_tables or bool(self.comparisons)

    @property
    def totals_to_tell(self) -> Totals:
        return Totals(pages=self.totals.pages) if self.is_read_through else self.totals

    @property
    def named(self) -> set[int]:
        return {reading.number for reading in self.readings if reading.named}

    @property
    def pages_read(self) -> list[Page]:
        return [reading.page for reading in self.readings if not reading.page.snippet_only]

    def notes_of_others(self, section: Section) -> list[Note]:
        return [note for other in self.sections if other is not section for note in other.notes if note.pinned]

    def readings_of(self, section: Section) -> list[Reading]:
        """Its own, with the originals of any copies, and those from which another section has quoted."""
        own = [self.readings[number - 1] for number in self.common + section.numbers]
        quoted = [source for note in self.notes_of_others(section) for source, _ in note.pinned]
        numbers = [one.number for reading in own for one in (reading.original, reading) if one]
        return [self.readings[number - 1] for number in dict.fromkeys(numbers + quoted)]

    def add_reading(self, reading: Reading, question: str, *, named: bool = False) -> int:
        """Its number. A page read whole replaces what was remembered of it, and a new result an outdated one."""
        number = self._number_of(reading, named=named)
        if not number:
            number, original = len(self.readings) + 1, None if named else self._original_of(reading, question)
            self.readings.append(
                Reading(number, reading.page, original) if original else reading.numbered(number, named=named)
            )
            if original:
                self.copies[reading.page.url] = original.number
        return number

    def _number_of(self, reading: Reading, *, named: bool) -> int | None:
        """If it is known. The same words in two of the user's own sources are two facts."""
        page = reading.page
        for at, known in enumerate(self.readings):
            if is_same_work(page, known.page) and not (named or known.named):
                self._merge(known, page)
                return known.number
            if page_key(page.url) == page_key(known.page.url):
                is_other = page.text != known.page.text
                is_fresher = (known.page.read_on or known.page.abstract_only) and not page.snippet_only
                is_fresher = is_fresher and (named or is_other)
                if is_fresher or (is_other and is_skill_result(page.url)):
                    self.readings[at] = reading.numbered(known.number, named=named)
                    self._forget_excerpts_of(known.number)
                return known.number
            if page.text == known.page.text and is_web_address(page.url) and not (named or page.doi):
                self.copies[page.url] = (known.original or known).number
                return known.number
        return None

    def _merge(self, known: Reading, page: Page) -> None:
        one = as_one(page, known.page) if known.page.read_on else as_one(known.page, page)
        self.readings[known.number - 1] = Reading(known.number, one)
        self.copies |= dict.fromkeys([known.page.url, page.url], known.number)
        del self.copies[one.url]
        if one.text != known.page.text:
            self._forget_excerpts_of(known.number)

    def _forget_excerpts_of(self, source: int) -> None:
        """Their positions mean nothing in its new text."""
        for section in self.sections:
            section.evidence.excerpts = [excerpt for excerpt in section.evidence.excerpts if excerpt.source != source]
            section.opened = [key for key in section.opened if key[0] != source]
            for assessment in section.assessments:
                assessment.shown = [key for key in assessment.shown if key[0] != source]
                for note in assessment.notes:
                    note.pinned = [key for key in note.pinned if key[0] != source]

    def _original_of(self, reading: Reading, question: str) -> Reading | None:
        on_web = [known for known in self.readings if is_web_address(known.page.url) and not known.original]
        on_web = [known for known in on_web if not (known.page.doi and reading.page.doi)]  # two papers, however alike
        if not is_web_address(reading.page.url):
            return None
        return next((known for known in on_web if is_copy(reading.sentences, known.sentences, question)), None)
