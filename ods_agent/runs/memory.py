"""What finished runs found, in one SQLite file that several processes may share."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from ods_agent.core.base import Record
from ods_agent.core.config.settings import user_folder
from ods_agent.core.records import Page, Passage, Result
from ods_agent.core.text import is_file, is_skill_result, is_web_address, one_line
from ods_agent.evidence.question import analyse
from ods_agent.evidence.secrets import private_parts
from ods_agent.language.words import terms
from ods_agent.runs.word_store import WordStore, erase_words, match_of, words_table

SCHEMA_VERSION = 1
_RELATED = 0.5  # the share of a query's terms that an entry must exceed
_WORTH_RECALLING = 0.33  # ranking will judge the passages anyway
_WEIGHED = 200


class Fact(Record):
    """A claim that passed its check, with the passage and the source behind it."""

    text: str
    quote: str
    labels: list[str] = []
    place: str | None = None
    url: str
    title: str
    published: date | None = None
    snippet_only: bool = False
    read_on: date


class RememberedRun(Record):
    run_id: str
    day: date
    question: str
    facts: list[Fact]

    def indexed(self) -> tuple[str, str]:
        said = (" ".join([fact.text, fact.quote, fact.title, *fact.labels]) for fact in self.facts)
        return " ".join(terms(self.question)), " ".join(terms(" ".join(said)))


def entry_for(result: Result, question: str, passages: Sequence[Passage], working_dir: Path) -> RememberedRun | None:
    """What is worth keeping of a run: never an unsupported claim, and nothing of a withheld report."""
    sources, labels = {s.id: s for s in result.sources}, {p.cells or p.text: p.labels for p in passages}
    facts = [
        Fact(
            **source.model_dump(include={"title", "published", "snippet_only"}),
            text=claim.text,
            quote=claim.quote,
            labels=[label for label in labels.get(claim.quote, ())[-1:] if not private_parts(label)],
            place=claim.place,
            url=source.url if is_web_address(source.url) else (working_dir / Path(source.url).expanduser()).as_posix(),
            read_on=source.read_on or date.today(),
        )
        for claim in result.claims
        if claim.verdict != "unsupported" and claim.quote and claim.sources
        if not is_skill_result((source := sources[claim.sources[0]]).url)  # it was true only at the time
        if not source.retracted
    ]
    keep = facts and result.status in ("answered", "partial")
    return RememberedRun(run_id=result.run_id, day=date.today(), question=question, facts=facts) if keep else None


class Memory(WordStore):
    version = SCHEMA_VERSION
    schema = (
        "CREATE TABLE runs (id INTEGER PRIMARY KEY, run_id TEXT UNIQUE NOT NULL, entry TEXT NOT NULL)",
        words_table("facts"),
    )

    def __init__(self) -> None:
        super().__init__(user_folder("data") / "memory.sqlite", patience=30)

    def remember(self, entry: RememberedRun) -> None:
        with self._open(writing=True) as db:
            db.execute("INSERT OR IGNORE INTO runs (run_id, entry) VALUES (?, '')", [entry.run_id])
            [(row,)] = db.execute("SELECT id FROM runs WHERE run_id = ?", [entry.run_id])
            db.execute("UPDATE runs SET entry = ? WHERE id = ?", [entry.model_dump_json(), row])
            db.execute(
                "INSERT OR REPLACE INTO words (rowid, question, facts) VALUES (?, ?, ?)", [row, *entry.indexed()]
            )

    def entries(self, limit: int | None = None, prefix: str = "") -> list[RememberedRun]:
        """Newest first."""
        with self._open() as db:
            sql = "SELECT entry FROM runs WHERE instr(run_id, ?) = 1 ORDER BY run_id DESC LIMIT ?"
            return [RememberedRun.model_validate_json(entry) for (entry,) in db.execute(sql, [prefix, limit or -1])]

    def search(
        self, query: str, limit: int | None = 10, *, every_word: bool = False, share: float = _RELATED
    ) -> list[RememberedRun]:
        """Best first."""
        wanted = set(analyse(query).terms[:200])
        match = match_of(wanted, every_word=every_word)
        sql = """SELECT entry, question || ' ' || facts FROM words JOIN runs ON runs.id = words.rowid
                 WHERE words MATCH ? ORDER BY bm25(words, 2, 1), run_id DESC LIMIT ?"""
        with self._open() as db:
            rows = db.execute(sql, [match, -1 if every_word else _WEIGHED]).fetchall() if wanted else []
        related = [entry for entry, words in rows if len(wanted.intersection(words.split())) > share * len(wanted)]
        return [RememberedRun.model_validate_json(entry) for entry in related[:limit]]

    def recall(self, query: str) -> list[Page]:
        """The passages of related runs, as pages of their original sources. Of two readings, the later holds."""
        by_url: dict[str, list[Fact]] = {}
        for entry in sorted(
            self.search(query, 5, share=_WORTH_RECALLING), key=lambda entry: entry.run_id, reverse=True
        ):
            later = {url: list(facts) for url, facts in by_url.items()}
            for fact in entry.facts:
                is_restated = any(_restates(newer, fact) for newer in later.get(fact.url, []))
                if not (is_restated or _has_changed(fact.url, entry.run_id)):
                    by_url.setdefault(fact.url, []).append(fact)
        return [_as_page(facts) for facts in by_url.values()]

    def forget(self, run_ids: Sequence[str]) -> None:
        with self._open(writing=True) as db:
            erase_words(db, run_ids)
            db.executemany("DELETE FROM runs WHERE run_id = ?", [[run_id] for run_id in run_ids])

    def _trouble(self, error: Exception) -> str:
        return f"Cannot use the memory in {self.path}: {error}. If it is damaged: ods memory forget --all"


def _has_changed(address: str, run_id: str) -> bool:
    """Whether it is a file that was edited or removed after that run began. A run's id is its time, in UTC."""
    if not is_file(address):
        return False
    began = (
        datetime.strptime(run_id[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC).timestamp() + int(run_id[16:], 16) / 0x10000
    )
    try:
        status = Path(address).stat()
    except (OSError, ValueError):
        return True
    return max(status.st_mtime, status.st_ctime) > began


def _restates(newer: Fact, older: Fact) -> bool:
    now, then = set(terms(newer.quote)), set(terms(older.quote))
    return newer.labels == older.labels and len(now & then) >= _RELATED * len(now | then)


def _as_page(facts: list[Fact]) -> Page:
    latest = max(facts, key=lambda fact: fact.read_on)
    parts = dict.fromkeys(
        "\n\n".join(
            [
                f"# {one_line(' '.join(fact.labels)) or fact.title}",
                *([f"<!-- {fact.place} -->"] if fact.place else []),
                fact.quote,
            ]
        )
        for fact in facts
        if fact.read_on == latest.read_on
    )
    about = latest.model_dump(include={"url", "title", "published", "snippet_only", "read_on"})
    return Page(text="\n\n".join(parts), narrowed=True, **about)
