"""The one place where a report is checked: by code, then by a judge, and then its lead is seen to."""

from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from ods_agent.core.report import Brief, Material, Report
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill


class CheckInput(BaseModel):
    topic: str = Field(min_length=1, description="The question that it answers")
    report: Report = Field(description="As a writer gave it")
    context: Material = Field(description="The evidence that it was written from")
    judge: bool = Field(False, description="Have the model judge what code cannot settle")


class CheckReport(Skill):
    name = "check_report"
    description = "Check each sentence of a draft against the evidence that it was written from."
    input_model = CheckInput
    routable = False
    pure = True

    def run(self, args: CheckInput, context: Context) -> Report:
        from ods_agent.citations.check_draft import with_drafts_checked
        from ods_agent.report.lead import with_sound_lead
        from ods_agent.report.rule_writer import left_out_of

        report = args.report.model_copy()  # the caller's own is being screened meanwhile
        brief = Brief(question=args.topic, language=report.language, today=date.min, **dict(args.context))
        if any(block.kind == "draft" for block in report.body):
            report.body = with_drafts_checked(report.body, brief)
            report.body += left_out_of(report, brief) if brief.form == "summary" else []
        if args.judge and context.has_model:
            report = _judged(report, brief, context)
        return with_sound_lead(report, brief)

    def describe(self, data: dict[str, Any]) -> str:
        claims = [sentence for block in data["body"] for sentence in block["sentences"] if sentence["is_claim"]]
        return f"{sum(claim['verdict'] == 'unsupported' for claim in claims)} of {len(claims)} claims are unsupported"


def _judged(report: Report, brief: Brief, context: Context) -> Report:
    from ods_agent.citations.judge import Judge

    judge = Judge(context.model.for_job("review"), brief.excerpts, report.sources, report.language)
    sentences, failures = judge.judged(report.sentences)
    for failure in failures[:1]:
        context.recorder.warn(f"{failure} Claims that the judge did not get to keep the verdicts of code.")
    return report.with_sentences(sentences).model_copy(update={"judge_failed": bool(failures)})
