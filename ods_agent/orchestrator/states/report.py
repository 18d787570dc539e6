"""Have the report written, compared with an earlier one if this is a refresh, and reviewed."""

from functools import partial

from ods_agent.citations.changes import Changes, compare
from ods_agent.core.errors import ErrorKind
from ods_agent.core.records import Earlier
from ods_agent.core.report import Block, Report, title_for
from ods_agent.decision.decider import Review
from ods_agent.decision.research import report_inputs, stopping
from ods_agent.evidence.coverage import account_of
from ods_agent.language import say
from ods_agent.orchestrator.limits import LIMITS, limit_reached
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.transitions import State
from ods_agent.orchestrator.writing import write_up
from ods_agent.report import from_skill
from ods_agent.report.no_evidence import what_was_tried
from ods_agent.report.refresh import with_changes_first


def handle(run: Run) -> State:
    outcome, language = run.outcome, run.plan.language
    write = {"direct": _direct, "skill": _from_skill}.get(run.plan.lane, _from_evidence)
    report = write(run) or _no_evidence(run)
    report.question, report.notes = run.question, outcome.notes + report.notes
    if skipped := account_of(run.research.skipped, language):
        report.notes.append(skipped)
    if run.earlier and run.task.refreshes:
        report = _compared(run, report, run.earlier)
    report = _reviewed(run, report)
    if not report.body:  # --strict has left nothing
        report = _reviewed(run, _no_evidence(run).model_copy(update={"removed": report.removed}))
    limit = outcome.stop_reason if outcome.stop_reason in LIMITS else limit_reached(run)
    if outcome.status != "withheld" and limit:
        outcome.at_best_partial()
        outcome.stop_reason = limit
        report.notes.append(say(language, "limit", limit.replace("_", "-")))
    # What the run's own deadline cut short is no outage.
    web_was_out = outcome.stop_reason != "max_seconds" and report_inputs.met_an_outage(run.research, outcome.status)
    outcome.degraded = run.journal.model_was_out or web_was_out
    if outcome.degraded:
        report.notes.append(say(language, "degraded"))
    outcome.report = report
    return State.DONE


def _direct(run: Run) -> Report:
    reply = run.call("reply", message=run.question, language=run.plan.language, today=run.request.today)
    report = Report(**reply.unwrap()["outline"])
    report.notes.append(say(report.language, "unsourced"))
    run.outcome.status, run.outcome.stop_reason = "answered", "direct"
    return report


def _from_skill(run: Run) -> Report:
    offer, outcome, language = run.plan.offer, run.outcome, run.plan.language
    assert offer
    if outcome.skill_result:
        outcome.status, outcome.stop_reason = "answered", "skill"
        return from_skill.result(run.question, language, offer.name, outcome.skill_result.message)
    outcome.status, outcome.stop_reason = "partial", "needs_arguments"
    folders = run.context.settings.skills_dirs
    return from_skill.how_to_run(run.question, language, offer.name, offer.input_schema, folders)


def _from_evidence(run: Run) -> Report | None:
    research, outcome, language = run.research, run.outcome, run.plan.language
    if not (report := write_up(run)):
        return None
    report.gaps += research.unsearched + research.failed_skills
    if run.plan.lane == "summarize":
        outcome.stop_reason = "summarized"
        covered = sum(source.cited for source in report.marked_sources())
        report.notes.append(say(language, "coverage", covered, len(research.given)))
    elif outcome.stop_reason in stopping.EXPLAINED and report.gaps:
        report.notes.append(say(language, outcome.stop_reason, research.rounds + research.link_rounds))
    outcome.status = "answered" if report.complete and not report.gaps else "partial"
    return report


def _no_evidence(run: Run) -> Report:
    research, language, read = run.research, run.plan.language, run.research.pages_read
    run.outcome.status, run.outcome.stop_reason = "no_evidence", report_inputs.why_no_evidence(research)
    cut_short = not read and limit_reached(run)  # then nothing is known about what there is to find
    gaps = [gap for section in research.sections if section.assessment for gap in section.assessment.gaps]
    reason = "too_soon" if cut_short else run.outcome.stop_reason
    return Report(
        title=title_for(run.question),
        language=language,
        body=what_was_tried(reason, research.queries, read, research.lost, len(research.out_of_scope), language),
        gaps=list(dict.fromkeys(gaps if read else [])) + research.failed_skills,
        sources=research.sources,
    )


def _compared(run: Run, report: Report, earlier: Earlier) -> Report:
    research = run.research
    removed = [url for url, failure in research.lost.items() if failure.error is ErrorKind.NOT_FOUND]
    comparing = partial(compare, earlier, report.claims(), research.readings, removed)
    changes = run.decide("compare", Changes, comparing, earlier=earlier.run_id)
    if changes.unseen:
        run.outcome.at_best_partial()
    return with_changes_first(
        report, changes, earlier, research.unsearched, run.outcome.status, from_skill=run.plan.lane == "skill"
    )


def _reviewed(run: Run, report: Report) -> Report:
    """Nothing but a draft is shown until it has been reviewed."""
    outcome, plan, language = run.outcome, run.plan, report.language
    # A greeting and a list of what was tried hold nothing for a model to weigh.
    plain = outcome.status == "no_evidence" or (plan.lane == "direct" and plan.decided_by == "rule")
    by_model = run.is_reviewed and not plain
    reviewing = partial(run.decider.review, run.request, plan, report, run.research.evidence, by_model=by_model)
    review = run.decide("review", Review, reviewing, title=report.title)
    report, outcome.risks = review.report, review.risks
    if review.withheld:
        run.journal.show("draft_erased")
        outcome.status, outcome.stop_reason = "withheld", "harmful_content"
        body = [Block(kind="paragraph", text=say(language, "withheld", review.reason))]
        return Report(title=report.title, language=language, body=body, sources=report.sources)
    if not report.complete:
        outcome.at_best_partial()
    report.notes += review.risks
    return report
