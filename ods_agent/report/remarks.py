"""What code has to tell the reader, beside a report or in its place: how the research ended, and what went unread."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from ods_agent.core.items import ItemTable
from ods_agent.core.records import Envelope, Excerpt, Hit, Page, Source, TableQuery, Totals
from ods_agent.core.report import Block, Report, title_for
from ods_agent.core.text import is_file
from ods_agent.core.versions import Comparison
from ods_agent.evidence.coverage import coverage_of, files_in_words, left_out_in_words, pages_in_words, sampled_rows
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say

_MOST_LOST, _MOST_SOURCES = 15, 5
_EXPLAINED = ("max_rounds", "max_steps", "nothing_new", "no_new_queries")  # by the phrase of the same name
_MOST_LISTED = 15


def on_reading(report: Report, readings: Sequence[Reading], given: Sequence[Hit]) -> list[str]:
    """What is missing from the sources that were given or cited. The rest are only counted."""
    urls = {*(hit.url for hit in given), *(source.url for source in report.marked_sources() if source.cited)}
    queries = [source.query for source in report.marked_sources() if source.query and source.cited]
    queried = {address for query in queries for address in query.over}
    notes = list(dict.fromkeys(note for query in queries for note in query.notes))
    for page in (reading.page for reading in readings if reading.page.url in urls):
        notes += [say(report.language, "partly_read", _name_of(page), part) for part in page.unread]
        if page.narrowed and page.extent and page.url not in queried:
            notes.append(say(report.language, "narrowed", _name_of(page)))
    for source in report.marked_sources():  # the list of sources says it of those that are cited
        if source.url in urls and source.left_out and not source.cited:
            notes.append(_name_of(source) + say(report.language, "colon") + left_out_in_words(source, report.language))
    return notes


def _name_of(source: Page | Source) -> str:
    """A file's own title is often no more than a number."""
    return PurePath(source.url).name if is_file(source.url) else source.title


def on_lost(lost: Mapping[str, Envelope], language: str) -> list[str]:
    return [say(language, "not_read", url, why.message) for url, why in list(lost.items())[:_MOST_LOST]]


def on_failed_search(message: str, language: str) -> list[str]:
    return [say(language, "unsearched", message)] if message else []


def on_failed_skills(failed: Sequence[tuple[str, Envelope]], language: str) -> list[str]:
    return [say(language, "skill_failed", skill, reply.error) for skill, reply in failed]


def on_tables(tables: Sequence[ItemTable], language: str) -> list[str]:
    """That a file does not say is an answer, but only if all of it was read."""
    gaps = []
    for table in tables:
        open_rows = 0
        for row in table.rows:
            settled = ("found",) if row.in_part and table.of == "files" else ("found", "not_stated")
            open_rows += any(cell.state not in settled for cell in row.cells)
        gaps += [say(language, "each_incomplete", open_rows, len(table.rows))] if open_rows else []
    return gaps


def on_differences(comparison: Comparison, language: str) -> str:
    kinds = Counter(difference.kind for difference in comparison.differences)
    if not kinds:
        return say(language, "versions_alike")
    return say(language, "versions_differ", kinds.total(), kinds["changed"], kinds["added"], kinds["removed"])


def on_summary_of_differences(report: Report, shown: Sequence[Excerpt]) -> list[str]:
    """If its writer had no room for them all."""
    shares = [coverage.share for coverage in coverage_of(report.sources, shown).values()] if report.sources else []
    return [say(report.language, "summary_in_part", max(1, int(100 * share))) for share in shares if share < 1]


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


def on_sampled_tables(
    report: Report, readings: Sequence[Reading], shown: Sequence[Excerpt], queries: Sequence[TableQuery]
) -> list[str]:
    """A gap for each table that a claim rests on, that the writer saw only in part, and that no query ran over."""
    cited = [passage for sentence in report.sentences for passage in sentence.passages]
    gaps = []
    queried = {(url, header) for query in queries for url in query.over for header in query.headers}
    for source in (source for source in report.marked_sources() if source.cited):
        lines = {line for passage in cited if passage.source == source.id for line in passage.text.split("\n")}
        seen = [excerpt for excerpt in shown if excerpt.source == source.id]
        # What cites no row of a source that is mostly rows, such as a count, can rest on nothing else.
        on_any = bool(source.extent and source.extent.rows) and not any(line.startswith("|") for line in lines)
        tables = [table for table in sampled_rows(readings[source.id - 1], seen) if on_any or table.rows & lines]
        tables = [table for table in tables if (source.url, table.header) not in queried]
        counts = [say(report.language, "rows_seen", table.seen, table.total) for table in tables]
        gaps += [say(report.language, "sampled_table", _name_of(source), count) for count in counts]
    return list(dict.fromkeys(gaps))


def on_coverage(report: Report, shown: Sequence[Excerpt], totals: Totals, named: set[int]) -> list[str]:
    """What was read, in the words that the writer was told. Of the web, only beside gaps."""
    language, coverage = report.language, coverage_of(report.sources, shown)
    counts = [files_in_words(report.sources, coverage, totals, language)]
    if report.gaps:
        counts.append(pages_in_words(report.sources, coverage, totals, language))
    in_part = [s for s in report.marked_sources() if s.id in named and 0 < coverage[s.id].share < 1]
    for source in [source for source in in_part if source.cited or len(named) <= _MOST_SOURCES][:_MOST_SOURCES]:
        counts.append(say(language, "seen_of", _name_of(source), coverage[source.id].in_words(language)))
    return (
        [say(language, "what_was_read", say(language, "semicolon").join(filter(None, counts)))] if any(counts) else []
    )


def notice(question: str, language: str, sources: list[Source], phrase: str, *values: object) -> Report:
    """In place of a report: nothing was found, it was withheld, or the run failed."""
    body = [Block(kind="paragraph", text=say(language, phrase, *values))]
    return Report(title=title_for(question), language=language, body=body, sources=sources)


def what_was_tried(
    queries: Sequence[str], read: Sequence[Page], lost: Mapping[str, Envelope], left_out: int, language: str
) -> list[Block]:
    tried = [say(language, "searched", query) for query in queries]
    tried += [say(language, "read", page.title) for page in read[:_MOST_LISTED]] + on_lost(lost, language)
    if left_out:
        tried.append(say(language, "out_of_scope", left_out))
    items = [Block(kind="item", text=line) for line in tried]
    return [Block(kind="heading", text=say(language, "tried")), *items] if tried else []
