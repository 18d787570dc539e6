"""What the research has done and found so far. It is never stored: the journal can rebuild it."""

from dataclasses import dataclass, field

from ods_agent.core.records import Envelope, Evidence, Hit, Page, SkipCount, Source
from ods_agent.decision.decider import Assessment
from ods_agent.evidence.indexed_page import Reading

Search = tuple[str, str]  # the skill and the query


@dataclass
class Research:
    rounds: int = 0
    # Searching
    searches: list[Search] = field(default_factory=list)  # to do next
    searched: list[Search] = field(default_factory=list)
    searched_before: set[str] = field(default_factory=set)  # by the run that this one follows up
    failed_searches: list[Envelope] = field(default_factory=list)
    unsearched: list[str] = field(default_factory=list)  # gaps left by a search that failed outright
    rankings: list[list[Hit]] = field(default_factory=list)  # this round's hits, query by query
    # Reading
    given: list[Hit] = field(default_factory=list)
    skipped: list[SkipCount] = field(default_factory=list)  # in the given folders
    tried: set[str] = field(default_factory=set)
    lost: dict[str, Envelope] = field(default_factory=dict)  # by address
    out_of_scope: set[str] = field(default_factory=set)
    readings: list[Reading] = field(default_factory=list)
    # Weighing
    evidence: Evidence = field(default_factory=Evidence)
    found_new: bool = False
    assessment: Assessment | None = None
    wanted: list[str] = field(default_factory=list)  # the gaps that a model has named, and its queries for them

    @property
    def queries(self) -> list[str]:
        return list(dict.fromkeys(query for _, query in self.searched))

    @property
    def sources(self) -> list[Source]:
        return [reading.as_source() for reading in self.readings]

    @property
    def pages_read(self) -> list[Page]:
        return [reading.page for reading in self.readings if not reading.page.snippet_only]

    def add_reading(self, reading: Reading) -> None:
        """A page gets one number for the whole run. Reading it whole replaces what was remembered of it."""
        page = reading.page
        for at, known in enumerate(self.readings):
            if page.url == known.page.url and known.page.read_on and not page.snippet_only:
                self.readings[at] = reading.numbered(known.number)
            if page.url == known.page.url or page.text == known.page.text:
                return
        self.readings.append(reading.numbered(len(self.readings) + 1))
