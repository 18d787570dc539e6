"""What code has to tell the reader, beside the report: how the research ended, and what it did not read."""

from collections.abc import Mapping, Sequence

from ods_agent.core.records import Envelope, Excerpt, Page, Totals
from ods_agent.core.report import Report
from ods_agent.evidence.coverage import coverage_of, files_in_words, pages_in_words, sampled_rows
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say

_MOST_LOST, _MOST_SOURCES = 15, 5
_EXPLAINED = ("max_rounds", "max_steps", "nothing_new", "no_new_queries")  # by the phrase of the same name


def on_reading(page: Page, language: str) -> list[str]:
    unread = [say(language, "partly_read", page.title, part) for part in page.unread]
    return unread + ([say(language, "narrowed", page.title)] if page.narrowed else [])


def on_lost(lost: Mapping[str, Envelope], language: str) -> list[str]:
    return [say(language, "not_read", url, why.message) for url, why in list(lost.items())[:_MOST_LOST]]


def on_failed_search(message: str, language: str) -> list[str]:
    return [say(language, "unsearched", message)] if message else []


def on_failed_skills(failed: Sequence[tuple[str, Envelope]], language: str) -> list[str]:
    return [say(language, "skill_failed", skill, reply.error) for skill, reply in failed]


def on_missing_sections(titles: Sequence[str], language: str) -> list[str]:
    return [say(language, "section_missing", title) for title in titles]


def on_snippets(report: Report) -> list[str]:
    leading = {number for sentence in report.sentences[:1] for number in sentence.sources}
    if leading and all(source.snippet_only for source in report.sources if source.id in leading):
        return [say(report.language, "snippets_only")]
    return []


def on_summary(report: Report, given: int) -> list[str]:
    return [say(report.language, "coverage", sum(source.cited for source in report.marked_sources()), given)]


def on_stopping(reason: str, rounds: int, language: str) -> list[str]:
    return [say(language, reason, rounds)] if reason in _EXPLAINED else []


def on_limit(limit: str, language: str) -> list[str]:
    return [say(language, "limit", limit.replace("_", "-"))]


def on_outage(language: str) -> list[str]:
    return [say(language, "degraded")]


def on_sampled_tables(report: Report, readings: Sequence[Reading], shown: Sequence[Excerpt]) -> list[str]:
    """A gap for each table that a claim rests on, and of which the writer saw only some rows."""
    cited = [passage for sentence in report.sentences for passage in sentence.passages]
    gaps = []
    for source in (source for source in report.marked_sources() if source.cited):
        lines = {line for passage in cited if passage.source == source.id for line in passage.text.split("\n")}
        seen = [excerpt for excerpt in shown if excerpt.source == source.id]
        tables = [table for table in sampled_rows(readings[source.id - 1], seen) if table.rows & lines]
        counts = [say(report.language, "rows_seen", table.seen, table.total) for table in tables]
        gaps += [say(report.language, "sampled_table", source.title, count) for count in counts]
    return list(dict.fromkeys(gaps))


def on_coverage(report: Report, shown: Sequence[Excerpt], totals: Totals, named: set[int]) -> list[str]:
    """What was read, in the words that the writer was told. Of the web, only beside gaps."""
    language, coverage = report.language, coverage_of(report.sources, shown)
    counts = [files_in_words(report.sources, coverage, totals, language)]
    if report.gaps:
        counts.append(pages_in_words(report.sources, coverage, totals, language))
    in_part = [s for s in report.marked_sources() if s.id in named and 0 < coverage[s.id].share < 1]
    for source in [source for source in in_part if source.cited or len(named) <= _MOST_SOURCES][:_MOST_SOURCES]:
        counts.append(say(language, "seen_of", source.title, coverage[source.id].in_words(language)))
    return (
        [say(language, "what_was_read", say(language, "semicolon").join(filter(None, counts)))] if any(counts) else []
    )
