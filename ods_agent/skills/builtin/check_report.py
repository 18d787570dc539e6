"""The one place where a report is checked: by code, then by a judge. What fails is revised, and checked once more."""

from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import OdsError
from ods_agent.core.report import Brief, Material, Report, Sentence
from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.evidence.works import bylines_as_excerpts
from ods_agent.language.detection import language_of
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class CheckInput(BaseModel):
    topic: str = Field(min_length=1, description="The question that it answers")
    report: Report = Field(description="As a writer gave it")
    context: Material = Field(description="The evidence that it was written from")
    judge: bool = Field(False, description="Have the model judge what code cannot settle, and revise what fails")
    today: date = Field(default_factory=date.today)


class CheckReport(Skill):
    name = "check_report"
    description = "Check each sentence of a draft against the evidence that it was written from."
    input_model = CheckInput
    routable = False
    pure = True

    def run(self, args: CheckInput, context: Context) -> Report:
        report = args.report.model_copy()  # the caller's own is being screened meanwhile
        if not report.has_draft:
            return report  # it only quotes
        from ods_agent.citations.check_draft import with_drafts_checked
        from ods_agent.report.markdown import lead_blocks
        from ods_agent.report.rule_writer import left_out_of

        brief = Brief(question=args.topic, language=report.language, today=args.today, **dict(args.context))
        shown = {excerpt.source for excerpt in brief.excerpts}
        brief.excerpts = brief.excerpts + bylines_as_excerpts(one for one in brief.sources if one.id in shown)
        report.body = with_drafts_checked(report.body, brief)
        opening = [sentence.text for block in lead_blocks(report) for sentence in block.sentences if sentence.is_claim]
        if args.judge and context.has_model:
            report = _mended(_judged(report, brief, context), brief, context)
            report.judge_failed = report.judge_failed or any(map(_was_passed_over, report.sentences))
        if brief.form == "summary":
            report.body += left_out_of(report, brief)
        report.complete = report.complete and _stands(opening, report)
        return report

    def describe(self, data: dict[str, Any]) -> str:
        claims = [sentence for block in data["body"] for sentence in block["sentences"] if sentence["is_claim"]]
        told = f"{sum(claim['verdict'] == 'unsupported' for claim in claims)} of {len(claims)} claims are unsupported"
        revised = sum(bool(claim.get("was")) for claim in claims)
        return f"{told}; {revised} revised, {len(data['removed'])} dropped" if revised or data["removed"] else told


def _judged(report: Report, brief: Brief, context: Context, *, only_revisions: bool = False) -> Report:
    from ods_agent.citations.judge import Judge

    model = context.model.for_job("review")
    judge = Judge(model, brief.excerpts, report.sources, report.language, brief.question, brief.today)
    body, failures = judge.judged(report.body, lambda sentence: sentence.was or not only_revisions)
    for failure in failures[:1]:
        context.recorder.warn(f"{failure} Claims that the judge did not get to keep the verdicts of code.")
    return report.model_copy(update={"body": body, "judge_failed": report.judge_failed or bool(failures)})


def _mended(report: Report, brief: Brief, context: Context) -> Report:
    from ods_agent.citations.check_draft import checked_revisions
    from ods_agent.citations.revisions import failed_in, revisions_of

    if report.judge_failed and not any(sentence.judged for sentence in failed_in(report.body).values()):
        return report
    try:
        texts = revisions_of(report.body, context.model, brief.excerpts, report.sources, brief.question)
    except OdsError as error:
        context.recorder.warn(f"{error} The claims that failed were not revised, and are marked.")
        return report
    if not (texts and (revised := checked_revisions(report.body, texts, brief))):
        return report
    return _judged(report.revised(revised), brief, context, only_revisions=True)


def _was_passed_over(sentence: Sentence) -> bool:
    """It carries a mark by code alone, since the judge's reply left it out."""
    return sentence.verdict in ("unchecked", "unsupported") and not (sentence.judged or sentence.cites_nothing_real)


def _stands(opening: list[str], report: Report) -> bool:
    """Whether the answer that the draft opened with is still there, and nothing in it is known to be wrong."""
    now = [s for s in [*report.sentences, *report.removed] if (s.was or s.text) in opening]
    failed = [sentence for sentence in now if sentence.verdict == "unsupported"]
    is_wrong = any((s.contradicted or s.number_differs) and not s.removed for s in failed)
    return not (is_wrong or (failed and failed == now))


class ClaimInput(BaseModel):
    claim: str = Field(pattern=r"\S", max_length=2_000, description="One sentence")
    source: str = Field(description="The text of the source that it cites")


class CheckClaim(Skill):
    name = "check_claim"
    description = "Check a sentence against the text of its source: quotations, numbers, names, negation and words."
    input_model = ClaimInput
    routable = False
    pure = True

    def run(self, args: ClaimInput, context: Context) -> dict[str, str | None]:
        from ods_agent.citations.check_sentence import Support

        finding = Support(passages_in_text(args.source)).check(args.claim)
        return {
            "verdict": finding.verdict,
            "quote": finding.quote,
            "reason": finding.reason_in(language_of(args.claim)),
        }

    def describe(self, data: dict[str, Any]) -> str:
        return f"{data['verdict']}: {data['reason'] or data['quote']}"
