"""The second gate: nothing is shown until it has been reviewed."""

from ods_agent.decision.decider import Review
from ods_agent.orchestrator.run import Run
from ods_agent.phrases import say
from ods_agent.report import Block, Report


def pass_gate(run: Run, report: Report) -> Report:
    language = report.language
    # A greeting and a list of what was tried hold nothing for a model to weigh.
    plain = run.status == "no_evidence" or (run.plan.lane == "direct" and run.plan.decided_by == "rule")
    by_model = run.options.review and run.options.depth != "quick" and not plain
    review = run.decide(
        "review",
        Review,
        lambda: run.decider.review(run.request, run.plan, report, run.evidence, by_model=by_model),
        title=report.title,
    )
    report, run.risks = review.report, review.risks
    if review.withheld:
        run.journal.show("draft_erased")
        run.status, run.stop_reason = "withheld", "harmful_content"
        body = [Block(kind="paragraph", text=say(language, "withheld", review.reason))]
        return Report(title=report.title, language=language, body=body, sources=report.sources)
    if run.status == "answered" and not report.complete:
        run.status = "partial"
    report.notes += review.risks
    return report
