"""Write the report, and say what it lacks."""

from ods_agent.decision.risk import is_risky
from ods_agent.decision.sufficiency import still_open
from ods_agent.errors import OUTAGES, ErrorKind
from ods_agent.orchestrator.budget import limit_reached
from ods_agent.orchestrator.gate import pass_gate
from ods_agent.orchestrator.refresh import with_changes_first
from ods_agent.orchestrator.run import Run
from ods_agent.orchestrator.skill_lane import skill_report
from ods_agent.orchestrator.transitions import State
from ods_agent.phrases import say
from ods_agent.report import Block, Report
from ods_agent.text import is_web_address
from ods_agent.writing.writer import Material, title_for

_MOST_LISTED = 15


def handle(run: Run) -> State:
    write = {"direct": _direct, "skill": skill_report}.get(run.plan.lane, _from_evidence)
    report = write(run) or _no_evidence(run)
    report.question, report.notes = run.question, run.notes + report.notes
    if run.earlier and run.task.refreshes:
        report = with_changes_first(run, report, run.earlier)
    run.report = pass_gate(run, report)
    if not run.report.body:  # --strict has left nothing
        run.report = pass_gate(run, _no_evidence(run).model_copy(update={"removed": run.report.removed}))
    if run.status != "withheld" and (limit := limit_reached(run)):
        run.status, run.stop_reason = "partial" if run.status == "answered" else run.status, limit
        run.report.notes.append(say(run.plan.language, "limit", limit.replace("_", "-")))
    run.degraded = _met_an_outage(run)
    if run.degraded:
        run.report.notes.append(say(run.plan.language, "degraded"))
    return State.DONE


def _met_an_outage(run: Run) -> bool:
    """One failing page among many that were read is the web's usual state, and no outage."""
    if run.stop_reason == "max_seconds":
        return run.journal.model_was_out
    pages = sum(reply.error in OUTAGES for url, reply in run.lost.items() if is_web_address(url))
    read = sum(not reading.page.snippet_only for reading in run.readings)
    searches = sum(reply.error in (*OUTAGES, ErrorKind.BLOCKED) for reply in run.failed_searches)
    if run.status == "no_evidence":
        return bool(run.journal.model_was_out or pages or searches)
    return run.journal.model_was_out or pages > read or (searches > 0 and run.status != "answered")


def _direct(run: Run) -> Report:
    reply = run.call("reply", message=run.question, language=run.plan.language, today=run.request.today)
    report = Report(**reply.unwrap()["outline"])
    report.notes.append(say(report.language, "unsourced"))
    run.status, run.stop_reason = "answered", "direct"
    return report


def _from_evidence(run: Run) -> Report | None:
    language, assessment = run.plan.language, run.assessment
    if not run.evidence.excerpts or not (run.evidence.on_subject or run.context.has_model):
        return None
    gaps = assessment.gaps if assessment else []
    material = Material(
        excerpts=run.evidence.excerpts,
        leads=run.evidence.leads,
        on_subject=run.evidence.on_subject,
        sure=run.evidence.sure and not (gaps or run.unsearched),
        sources=[reading.as_source() for reading in run.readings],
        form=run.plan.form,
        preview=not (run.options.strict or is_risky(run.question)),
        sections=[topic.heading for topic in run.plan.topics if topic.heading and run.options.depth == "deep"],
    )
    written = run.call(
        "write_report",
        topic=run.question,
        context=material,
        language=language,
        today=run.request.today,
        style=run.options.style,
    )
    report = Report(**written.unwrap()["outline"])
    if not report.body:
        return None
    if assessment:
        # The writer has read more than the assessor did, and in the report's own language.
        told = [sentence.text for sentence in report.sentences if sentence.verdict != "unsupported"]
        guessed = [gap for gap in gaps if gap in run.wanted]
        gaps = [gap for gap in gaps if gap not in guessed]
        report.gaps = (report.gaps or still_open(guessed, told)) + gaps + run.unsearched
    else:
        run.stop_reason = "summarized"
        report.gaps = _lost(run)
        covered = sum(source.cited for source in report.marked_sources())
        report.notes.append(say(language, "coverage", covered, len(run.given)))
    leading = {number for sentence in report.sentences[:1] for number in sentence.sources}
    if leading and all(source.snippet_only for source in report.sources if source.id in leading):
        report.gaps.append(say(language, "snippets_only"))
    if run.stop_reason in ("max_rounds", "nothing_new") and report.gaps:
        report.notes.append(say(language, run.stop_reason, run.rounds))
    run.status = "answered" if report.complete and not report.gaps else "partial"
    return report


def _no_evidence(run: Run) -> Report:
    language = run.plan.language
    read = [reading.page for reading in run.readings if not reading.page.snippet_only]
    run.status, run.stop_reason = "no_evidence", "no_answer" if read else "no_pages" if run.lost else "no_hits"
    tried = [say(language, "searched", query) for query in run.queries]
    tried += [say(language, "read", page.title) for page in read[:_MOST_LISTED]] + _lost(run)
    tried += [say(language, "out_of_scope", len(run.out_of_scope))] * bool(run.out_of_scope)
    cut_short = not read and limit_reached(run)  # then nothing is known about what there is to find
    body = [Block(kind="paragraph", text=say(language, "too_soon" if cut_short else run.stop_reason))]
    body += [Block(kind="heading", text=say(language, "tried")), *(Block(kind="item", text=line) for line in tried)]
    return Report(
        title=title_for(run.question),
        language=language,
        body=body if tried else body[:1],
        gaps=run.assessment.gaps if run.assessment and read else [],
        sources=[reading.as_source() for reading in run.readings],
    )


def _lost(run: Run) -> list[str]:
    return [say(run.plan.language, "not_read", url, why.message) for url, why in list(run.lost.items())[:_MOST_LISTED]]
