"""A report must not open with a sentence that failed its check."""

from ods_agent.core.records import Evidence
from ods_agent.core.report import Block, Report
from ods_agent.language import say
from ods_agent.report.markdown import lead_blocks
from ods_agent.report.quoter import Quoter

_ALTERNATIVES = 2


def with_sound_lead(report: Report, evidence: Evidence) -> Report:
    """The judge's quotation leads in place of a contradicted sentence. If nothing holds, the best passages do."""
    report = report.model_copy(deep=True)
    lead = lead_blocks(report)
    opening = [sentence for block in lead for sentence in block.sentences if sentence.is_claim]
    failed = [sentence for sentence in opening if sentence.verdict == "unsupported"]
    if any(sentence.contradicted or sentence.number_differs for sentence in failed):
        report.complete = False
    told = {sentence.text for sentence in opening if sentence not in failed}
    corrections = {quote.text: quote for sentence in failed for quote in sentence.correction if quote.text not in told}
    if corrections and lead[0].kind == "paragraph":
        lead[0].sentences[:0] = corrections.values()
    elif corrections:
        report.body.insert(0, Block(kind="paragraph", sentences=list(corrections.values())))
    elif failed and failed == opening:
        report.complete = False
        if evidence.leads and evidence.on_subject:
            quoter = Quoter(report.title, report.sources)
            best = quoter.paragraph(quoter.fitting(evidence.leads[:_ALTERNATIVES]))
            report.body[:0] = [best, Block(kind="heading", text=say(report.language, "the_draft"))]
    return report
