"""The data that passes between the layers, and out to the user."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Literal

from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.items import Cell, ItemTable
from ods_agent.core.versions import Comparison

Lane = Literal["direct", "research", "summarize", "compare", "skill", "clarify"]
DecidedBy = Literal["rule", "model", "fallback"]
Status = Literal["answered", "partial", "no_evidence", "withheld", "failed"]
Redact = Literal["secrets", "personal", "off"]
SkipReason = Literal["excluded", "format", "hidden", "ignored", "in_part", "link", "own", "secret", "unreadable"]
Literature = Literal["general", "medicine"]
Genre = Literal["book", "chapter", "conference", "thesis"]
Form = Literal["fact", "parts", "comparison", "survey", "news", "summary"]
# What a reader may have to leave out. Each has the phrase `left_NAME`.
Omission = Literal[
    "hidden_text", "hidden_sheet", "hidden_slide", "deleted_text", "picture", "chart", "drawing", "text_box",
    "equation", "formula", "comment", "embedded_object", "attachment", "recording", "macro", "character",
    "list_entry", "other",
]  # fmt: skip
Value = int | float | str | None  # of a table's cell
ExcerptKey = tuple[int, int]  # its source and its position there


class Decision(Record):
    decided_by: DecidedBy = "rule"
    reason: str

    @property
    def summary(self) -> str:
        return self.reason


class Work(Record):
    """What a reference needs. It comes from a provider, a page's citation tags or a PDF's metadata, never a model."""

    authors: list[str] = []  # as "Family, Given" where the parts are known, and otherwise as written
    year: int | None = None
    venue: str = ""  # the journal, conference or site
    genre: Genre | None = None  # if it is known to be no article
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""  # bare and in lower case
    other_dois: list[str] = []  # of its other forms, such as a preprint
    preprint: bool = False
    retracted: bool = False  # false proves nothing: no notice was seen


class Hit(Work):
    """One search result."""

    url: str
    title: str = ""
    snippet: str = ""
    published: date | None = None
    text: str = ""  # an outline, where the provider gives what the page would not: an abstract, or a whole thread
    is_abstract: bool = False
    full_text: list[str] = []  # where a paper's open text may be had, best first


class SkipCount(Record):
    """How much of the given folders was passed over for one reason."""

    reason: SkipReason
    files: int
    folders: int


class TextInfo(Record):
    tokens: int
    digest: str


class Hits(Record):
    """What one search found, and what went wrong on the way."""

    hits: list[Hit]
    provider: str | None = None
    notes: list[str] = []
    skipped: list[SkipCount] = []
    files: int = 0  # how many of the user's files were searched
    texts: list[TextInfo] = []  # of each hit, if that was asked for


class Link(Record):
    url: str
    text: str = ""
    around: str = ""  # the words beside it, if it stands in prose


class Extent(Record):
    """How much a source holds. It is counted in rows if it is mostly a table, and otherwise in sections."""

    characters: int
    rows: int = 0
    sections: int = 0


class ColumnInfo(Record):
    name: str
    kind: Literal["text", "integer", "real", "date"]
    unit: str = ""
    values: list[str] = []  # if it has few
    is_key: bool = False  # it names or numbers the rows


class TableInfo(Record):
    """A table that can be queried."""

    name: str  # in SQL
    address: str  # of its source
    header: str  # its line there
    size: int  # in rows, less those that sum up others
    columns: list[ColumnInfo]
    statement: str  # all that a model is told of it


class TableQuery(Record):
    """A query that was run, and its result."""

    sql: str
    columns: list[str]
    rows: list[list[Value]]
    count: int  # of the result's rows, of which `rows` may be only the first
    over: dict[str, int] = {}  # by the address of each source: how many of its rows it ran over
    spans: dict[str, int] = {}  # the same, with the rows that sum up others
    headers: list[str] = []  # of those tables
    context: list[str] = []  # where they stand, and their units
    notes: list[str] = []  # that the reader must have: cells not read, and readings that were guessed


class Page(Work):
    """A page or file that was read. `text` is an outline, as `evidence.outline` describes."""

    url: str
    title: str
    text: str
    published: date | None = None
    snippet_only: bool = False
    abstract_only: bool = False
    read_on: date | None = None  # if it was read by an earlier run
    narrowed: bool = False  # only the parts that bear on the question are here, as when it is very large
    extent: Extent | None = None  # before it was narrowed
    keeps_lines: bool = False  # each line of `text` is that line of the original
    links: list[Link] = []  # of a web page, to other pages
    unread: list[str] = []  # a sentence on each part that could not be read, with the next step
    left_out: dict[Omission, int] = {}  # how many of each thing that it holds are not in `text`
    query: TableQuery | None = None  # whose result it is


class Source(Work):
    """A page as a report lists it. It keeps its number for the whole run."""

    id: int
    url: str
    title: str
    published: date | None = None
    cited: bool = False
    snippet_only: bool = False
    abstract_only: bool = False
    read_on: date | None = None
    coverage: float | None = None  # the share of its text or rows that the writer saw
    extent: Extent | None = None
    left_out: dict[Omission, int] = {}  # by its reader
    copies: list[str] = []  # other addresses that tell the same story
    copy_of: int | None = None
    query: TableQuery | None = None  # whose result it is


class ItemAnswers(Record):
    """What one item's own sources say."""

    cells: list[Cell]
    sources: list[Source] = []  # numbered from 1, for these cells alone
    in_part: bool = False
    known_as: str = ""  # the name that they give it


class Topic(Record):
    """A part of a question that is researched by itself, and gets a section of the report."""

    heading: str  # if empty, the findings go under the sources' own headings
    words: str
    context: str = ""  # from the rest of the question
    optional: bool = False  # the user did not ask for it, so finding nothing is no gap
    open: bool = False  # it asks for a survey, not for one fact

    @property
    def question(self) -> str:
        return " ".join(dict.fromkeys(f"{self.words} {self.context}".split()))


@dataclass(frozen=True, slots=True)
class PageBlock:
    """A paragraph, list item, table row or piece of code, as its page has it."""

    kind: Literal["text", "header", "row", "code"]
    text: str  # with its line breaks
    labels: tuple[str, ...] = ()  # the headings above it, then the terms that it defines, outermost first
    depth: int = 0  # its indentation
    marker: str = ""  # of a list item: "-" or "3."
    language: str = ""  # of code
    place: str = ""  # such as "page 7" or "line 12"


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The unit of evidence: a run of blocks under one path of headings."""

    blocks: tuple[PageBlock, ...]
    source: int = 1
    position: int = 0
    score: float = 0.0  # from 0 to 1, beside the best excerpt for the query that chose it
    section: int = 0  # of its source; see `evidence.contents`
    whole: bool = False  # its source is given whole, and so stands first in every prompt

    @property
    def key(self) -> "ExcerptKey":
        return self.source, self.position

    @property
    def labels(self) -> tuple[str, ...]:
        return self.blocks[0].labels

    @property
    def place(self) -> str:
        """Rows of a sheet may stand far below the header and the notes that they come with."""
        rows = (block.place for block in self.blocks if block.kind == "row" and "row" in block.place.split()[-2:])
        return next(rows, self.blocks[0].place)

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)


@dataclass(frozen=True, slots=True)
class Passage:
    """The unit of quoting and checking: a sentence, table row or line of code, and where it stands."""

    text: str
    source: int = 1
    kind: Literal["sentence", "fragment", "row", "code"] = "sentence"
    labels: tuple[str, ...] = ()  # its headings, then its terms or caption, outermost first
    cells: str = ""  # a row as the page has it; `text` adds the column names
    place: str = ""
    within: str = ""  # the text of its excerpt
    block: int = 0  # the sentences of one paragraph share this
    position: int = 0
    topic: int = 0  # counted from 1; 0 is the question as a whole
    score: float = 0.0  # how well it would serve as the answer
    coverage: float = 0.0  # the share of the question that it and its labels cover


class Evidence(Record):
    """What was kept of the pages read, and what the rules make of it."""

    excerpts: list[Excerpt] = []  # those that matter most come first
    leads: list[Passage] = []  # the sentences that could open a report, best first
    on_subject: bool = True  # by their words; a model may see more
    sure: bool = False  # that the first lead answers the question


class Totals(Record):
    """How much there was to read, beside which a prompt or a report says how much was."""

    files: int = 0  # that the user gave
    unreadable: int = 0  # further files in their folders
    pages: int = 0  # that the searches found


class Earlier(Record):
    """What a follow-up or a refresh knows of the run before it."""

    run_id: str
    day: date
    question: str
    answer: str
    claims: list[Claim]
    sources: list[Source]
    pages: list[Page]
    queries: list[str]
    tables: list[ItemTable] = []
    # Of the thread that led up to it:
    subject: str = ""  # if it kept that of the question before
    older_questions: list[str] = []  # the oldest first
    older_pages: list[Page] = []  # the newest first

    @property
    def all_pages(self) -> list[Page]:
        return self.pages + self.older_pages


class Usage(Record):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    seconds: float = 0.0
    estimated: bool = False  # the server did not count the tokens


class Result(Record):
    """What a run came to: `ods ask --json` and `report.json`."""

    run_id: str
    run_dir: str
    question: str
    status: Status
    stop_reason: str
    lane: Lane
    rounds: int
    answer: str
    report: str
    claims: list[Claim] = []
    sources: list[Source] = []
    tables: list[ItemTable] = []
    comparisons: list[Comparison] = []
    gaps: list[str] = []
    warnings: list[str] = []
    risks: list[str] = []  # that the review noted
    degraded: bool = False  # by an outage, so that asking again later may give a better report
    error: str | None = None
    data: Any = None  # what the skill gave, in the skill lane
    usage: Usage


class Route(Record):
    """What Decision makes of a question before anything is searched."""

    lane: Lane
    decided_by: DecidedBy
    reason: str
    language: str
    queries: list[str] = []
    since: date | None = None
    clarification: str | None = None
    candidates: list[str] = []
    skill: str | None = None
    arguments: dict[str, Any] | None = None
    warnings: list[str] = []


class Envelope(Record):
    """The outcome of any skill call."""

    success: bool
    data: Any = None
    message: str
    error: ErrorKind | None = None
    timestamp: datetime
    seconds: float

    def unwrap(self) -> Any:
        """The data, or the failure raised as an `OdsError`."""
        if self.error:
            raise OdsError(self.error, self.message)
        return self.data
