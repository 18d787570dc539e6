"""Have the report written, compared with an earlier one if this is a refresh, and reviewed."""

from dataclasses import replace
from functools import partial

from ods_agent.citations.changes import Changes, compare
from ods_agent.core.errors import OUTAGES, ErrorKind
from ods_agent.core.records import Earlier, Excerpt
from ods_agent.core.report import Block, Report, title_for
from ods_agent.core.steps import MODEL_OUTAGE
from ods_agent.core.text import command_line, is_item_table, is_web_address
from ods_agent.decision.decider import Review, Screening
from ods_agent.decision.review.reviewer import review
from ods_agent.evidence.coverage import coverage_of
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.skipped_files import account_of
from ods_agent.language import say
from ods_agent.orchestrator.limits import LIMITS, limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.orchestrator.writing import WriteUp, screened, write_up
from ods_agent.report import from_skill, remarks
from ods_agent.report.refresh import with_changes_first
from ods_agent.report.remarks import notice, what_was_tried

_NEARLY_ALL = 0.99  # of a source whose reader left something out, of a size that nobody knows


def handle(run: Run) -> State:
    outcome, language = run.outcome, run.plan.language
    written = {"direct": _direct, "skill": _from_skill, "compare": _versions}.get(run.plan.lane, _from_evidence)(run)
    report = written.report or _no_evidence(run, written.shown)
    report.question, report.cite = run.question, run.options.cite or run.plan.cite
    report.notes[:0] = outcome.notes + remarks.on_reading(report, run.research.readings, run.research.given)
    if skipped := account_of(run.research.skipped, language):
        report.notes.append(skipped)
    _attach(run, report)
    if run.background.compare_with and run.plan.lane != "compare":
        report = _compared(run, report, run.background.compare_with)
    # A greeting and a list of what was tried hold nothing for a model to weigh.
    is_plain = outcome.status == "no_evidence" or (run.plan.lane == "direct" and run.plan.decided_by == "rule")
    is_plain = is_plain or (run.plan.lane == "compare" and not written.shown)
    report = _reviewed(run, report, None if is_plain else written.screening or screened(run, report))
    if not report.body:  # its writer or --strict has left nothing
        empty = _no_evidence(run, written.shown)
        empty.removed, empty.body[0].text = report.removed, say(language, "nothing_held")
        _attach(run, empty)
        report = _reviewed(run, empty, None)
    coverage, asked = coverage_of(report.sources, written.shown), run.research.item_sources
    for source in report.sources:
        share = max(coverage[source.id].share, asked.get(source.url, source).coverage or 0)
        source.coverage = min(share, _NEARLY_ALL if source.left_out else 1)
    limit = outcome.stop_reason if outcome.stop_reason in LIMITS else limit_reached(run)
    if outcome.status != "withheld" and limit:
        outcome.at_best_partial()
        outcome.stop_reason = limit
        report.notes += remarks.on_limit(limit, language)
    if unreached := sum(cell.state == "not_reached" for cell in report.cells):
        again = ["ods", "ask", run.question, "--after", run.journal.folder.id, *run.research.flags_needed]
        report.notes.append(say(language, "each_go_on", unreached, command_line(again)))
    # What the run's own deadline cut short is no outage.
    web_was_out = outcome.stop_reason != "max_seconds" and _web_was_out(run)
    outcome.degraded = web_was_out or MODEL_OUTAGE in run.journal.setbacks
    if outcome.degraded:
        report.notes += remarks.on_outage(language)
    outcome.report = report
    return State.DONE


def _attach(run: Run, report: Report) -> None:
    """What code has worked out in full. A cell's source gets the next number, unless it has one."""
    research = run.research
    report.comparisons = research.comparisons
    report.tables = [table.model_copy(deep=True) for table in research.item_tables.values()]
    numbers = {source.url: source.id for source in report.sources}
    for source in research.item_sources.values():
        if source.url not in numbers:
            numbers[source.url] = len(report.sources) + 1
            report.sources.append(source.model_copy(update={"id": numbers[source.url]}))
    addresses = list(research.item_sources)
    for cell in report.cells:
        if cell.citation:
            cell.citation.source = numbers[addresses[cell.citation.source - 1]]


def _direct(run: Run) -> WriteUp:
    reply = run.call("reply", message=run.question, language=run.plan.language, today=run.request.today)
    run.outcome.status, run.outcome.stop_reason = "answered", "direct"
    return WriteUp(Report(**reply.unwrap()["outline"]), [])


def _from_skill(run: Run) -> WriteUp:
    offer, outcome, language = run.plan.offer, run.outcome, run.plan.language
    assert offer
    if outcome.skill_result:
        outcome.status, outcome.stop_reason = "answered", "skill"
        return WriteUp(from_skill.result(run.question, language, offer.name, outcome.skill_result.message), [])
    outcome.status, outcome.stop_reason = "partial", "needs_arguments"
    folders = run.context.settings.skills_dirs
    return WriteUp(from_skill.how_to_run(run.question, language, offer.name, offer.input_schema, folders), [])


def _versions(run: Run) -> WriteUp:
    """The differences themselves are attached. A model says first which of them matter."""
    [comparison], language = run.research.comparisons, run.plan.language
    written = write_up(run) if run.context.has_model and comparison.differences else WriteUp(None, [])
    count = Block(kind="paragraph", text=remarks.on_differences(comparison, language))
    report = written.report or Report(title=title_for(run.question), language=language, body=[count])
    report.notes += remarks.on_summary_of_differences(report, written.shown)
    is_whole = report.complete and not comparison.notes
    run.outcome.status, run.outcome.stop_reason = "answered" if is_whole else "partial", "compared"
    return WriteUp(report, written.shown if written.report else [], written.screening)


def _from_evidence(run: Run) -> WriteUp:
    research, outcome, language = run.research, run.outcome, run.plan.language
    written = write_up(run)
    report = written.report
    if not report and any(table.states["found"] for table in research.item_tables.values()):
        report = notice(run.question, language, research.sources, "only_table")
        report.complete, written = False, replace(written, report=report)
    if not report:
        return written
    # A profile does not answer for the rows that are quoted beside it.
    queries = [source.query for source in report.sources if source.query and run.context.has_model]
    report.gaps += remarks.on_snippets(report)
    report.gaps += remarks.on_sampled_tables(report, research.readings, written.shown, queries)
    named = {hit.url for hit in run.named_hits}
    report.gaps += remarks.on_lost({url: why for url, why in research.lost.items() if url in named}, language)
    report.gaps += remarks.on_failed_search(research.unsearched, language)
    report.gaps += remarks.on_failed_skills(research.failed_skills, language)
    report.gaps += remarks.on_tables(list(research.item_tables.values()), language)
    verdicts = [section.assessments[-1] for section in research.sections if section.assessments]
    model_wanted_more = any(verdict.decided_by == "model" and not verdict.sufficient for verdict in verdicts)
    if run.plan.lane == "summarize":
        outcome.stop_reason = "summarized"
        report.notes += remarks.on_summary(report, len(research.given))
    elif (report.gaps or model_wanted_more) and not research.unsearched:
        rounds = research.rounds if run.context.has_model else research.rounds + research.steps
        report.notes += remarks.on_stopping(outcome.stop_reason, rounds, language)
    outcome.status = "answered" if report.complete and not (report.gaps or model_wanted_more) else "partial"
    if (outcome.status == "partial" or run.plan.lane == "summarize") and not research.is_read_through:
        report.notes += remarks.on_coverage(report, written.shown, research.totals, research.named)
    return written


def _no_evidence(run: Run, shown: list[Excerpt]) -> Report:
    research, language, read = run.research, run.plan.language, run.research.pages_read
    reason = "no_answer" if read else "no_pages" if research.lost else "no_hits"
    run.outcome.status, run.outcome.stop_reason = "no_evidence", reason
    cut_short = not read and limit_reached(run)  # then nothing is known about what there is to find
    report = notice(run.question, language, research.sources, "too_soon" if cut_short else reason)
    report.body += what_was_tried(research.queries, read, research.lost, len(research.out_of_scope), language)
    gaps = [gap for section in research.sections for last in section.assessments[-1:] for gap in last.gaps]
    report.gaps = list(dict.fromkeys(gaps if read else [])) + remarks.on_failed_skills(research.failed_skills, language)
    if shown and not research.is_read_through:  # "none" too is an answer that the unread part could change
        report.notes += remarks.on_coverage(report, shown, research.totals, research.named)
    return report


def _compared(run: Run, report: Report, earlier: Earlier) -> Report:
    research, is_skill = run.research, run.plan.lane == "skill"
    removed = [url for url, failure in research.lost.items() if failure.error is ErrorKind.NOT_FOUND]
    readings = [reading for reading in research.readings if not _is_from_items(reading)]
    comparing = partial(compare, earlier, report.claims(), readings, removed)
    changes = run.decide("compare", Changes, comparing, earlier=earlier.run_id)
    if changes.unseen:
        run.outcome.at_best_partial()
    unsearched = remarks.on_failed_search(research.unsearched, report.language)
    return with_changes_first(report, changes, earlier, unsearched, run.outcome.status, from_skill=is_skill)


def _is_from_items(reading: Reading) -> bool:
    """Such a table is compared cell by cell."""
    return any(map(is_item_table, reading.page.query.over if reading.page.query else [reading.page.url]))


def _reviewed(run: Run, report: Report, screening: Screening | None) -> Report:
    """Nothing but a draft is shown until it has been reviewed."""
    outcome = run.outcome
    found = run.decide(
        "review", Review, partial(review, report, screening, run.request, run.plan.since), title=report.title
    )
    report, outcome.risks = found.report, found.risks
    if found.withheld:
        run.journal.show("draft_erased")
        outcome.status, outcome.stop_reason = "withheld", "harmful_content"
        return notice(report.title, report.language, report.sources, "withheld", found.reason)
    if not report.complete:
        outcome.at_best_partial()
    report.notes += found.risks
    return report


def _web_was_out(run: Run) -> bool:
    """One failing page among many that were read is the web's usual state."""
    research, status = run.research, run.outcome.status
    pages = sum(reply.error in OUTAGES for url, reply in research.lost.items() if is_web_address(url))
    searches = sum(reply.error in (*OUTAGES, ErrorKind.BLOCKED) for reply in research.replies.values())
    if status == "no_evidence":
        return pages > 0 or searches > 0
    return pages > len(research.pages_read) or (searches > 0 and status != "answered")
