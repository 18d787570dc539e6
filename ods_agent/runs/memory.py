"""What is worth remembering of a run, and how it is handed to a later one."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from ods_agent.core.base import Record
from ods_agent.core.records import Page, Passage, Result, Work
from ods_agent.core.text import is_file, is_skill_result, is_web_address, one_line
from ods_agent.evidence.secrets import private_parts
from ods_agent.language.words import terms

_RESTATED = 0.5  # the share of their terms that two quotations have in common
_OF_A_PAPER = {"abstract_only", *Work.model_fields}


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
    paper: dict[str, Any] = Field({}, exclude_if=lambda facts: not facts)  # what its reference needs


class RememberedRun(Record):
    run_id: str
    day: date
    question: str
    facts: list[Fact]


def entry_for(result: Result, question: str, passages: Sequence[Passage], working_dir: Path) -> RememberedRun | None:
    """What is worth keeping of a run: never an unsupported claim, and nothing of a withheld report."""
    sources, labels = {s.id: s for s in result.sources}, {p.cells or p.text: p.labels for p in passages}
    facts = [
        Fact(
            **source.model_dump(include={"title", "published", "snippet_only"}),
            paper=source.model_dump(include=_OF_A_PAPER, exclude_defaults=True),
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


def as_pages(entries: Sequence[RememberedRun]) -> list[Page]:
    """Their passages, as pages of the original sources. Of two readings, the later holds."""
    by_url: dict[str, list[Fact]] = {}
    for entry in sorted(entries, key=lambda entry: entry.run_id, reverse=True):
        later = {url: list(facts) for url, facts in by_url.items()}
        for fact in entry.facts:
            is_restated = any(_restates(newer, fact) for newer in later.get(fact.url, []))
            if not (is_restated or _has_changed(fact.url, entry.run_id)):
                by_url.setdefault(fact.url, []).append(fact)
    return [_as_page(facts) for facts in by_url.values()]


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
    return newer.labels == older.labels and len(now & then) >= _RESTATED * len(now | then)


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
    return Page(text="\n\n".join(parts), narrowed=True, **about, **latest.paper)
