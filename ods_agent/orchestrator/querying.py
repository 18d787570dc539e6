"""Finding the tables of what was read, and running a section's SQL. Each result becomes a source."""

from functools import partial

from ods_agent.core.records import Page, TableInfo, TableQuery
from ods_agent.core.text import file_name, is_sheet, is_skill_result
from ods_agent.decision.decider import Span
from ods_agent.decision.research.profile import Profile, profile_for
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.tables.results import MOST_ROWS, result_page

_MOST_UNREAD = 12  # sheets of a folder that no search has found


def find_tables(run: Run) -> None:
    """A sheet may have none of the question's words. With no model, only the user's own tables are of use."""
    research = run.research
    readings = [reading for reading in research.readings if not is_skill_result(reading.page.url)]
    if not run.context.has_model:
        readings = [reading for reading in readings if reading.named and reading.has_table and reading.is_mostly_rows]
    found = [reading.page.url for reading in readings if reading.has_table]
    unread = [hit.url for hit in research.files if is_sheet(hit.url) and hit.url not in research.lost]
    if new := [url for url in dict.fromkeys(found + unread[:_MOST_UNREAD]) if url not in research.with_tables]:
        known = len(research.with_tables)
        research.with_tables += new
        reply = run.call("list_tables", path=research.with_tables, skip=known)
        research.tables += [TableInfo(**table) for table in reply.data] if reply.success else []


def add_table(run: Run, section: Section, page: Page) -> None:
    """One of our own making. If it has grown, what was computed from it is computed again."""
    research = run.research
    add_result(run, section, page)
    if page.url not in research.with_tables:
        research.with_tables.append(page.url)
    reply = run.call("list_tables", path=research.with_tables, skip=research.with_tables.index(page.url))
    fresh = [TableInfo(**table) for table in reply.unwrap()]
    research.tables = list({table.name: table for table in [*research.tables, *fresh]}.values())
    queries = filter(None, (reading.page.query for reading in research.readings))
    section.sql = [*(query.sql for query in queries if page.url in query.over), *section.sql]


def add_result(run: Run, section: Section, page: Page) -> None:
    """As a source that the section sees whole."""
    reading = Reading(0, page)
    number = run.research.add_reading(reading, run.question)
    section.numbers.append(number)
    section.spans.append(Span(source=number, first=0, last=len(reading.excerpts)))


def run_queries(run: Run, section: Section) -> None:
    wanted = dict.fromkeys(section.sql, "")
    if run.research.tables and not (run.context.has_model or section.assessments or section.outline):
        wanted = run.decide("profile", Profile, partial(profile_for, run.progress(section)), **run.research.label()).sql
    for sql, title in wanted.items():
        section.asked[sql] = _run(run, section, sql, title)
    section.sql = []


def _run(run: Run, section: Section, sql: str, title: str) -> str:
    """Why it failed, if it did."""
    research, language = run.research, run.plan.language
    reply = run.call("query_table", path=research.with_tables, sql=sql, most_rows=MOST_ROWS, explain_in=language)
    if not reply.success:
        return reply.message
    query = TableQuery(**reply.data)
    if not query.over:  # or a model could make a source of its own words
        return "It reads no table."
    names = say(language, "comma").join(map(file_name, query.over))
    add_result(run, section, result_page(query, title or say(language, "query_over", names)))
    return ""
