"""When the research is over: what the writer is given, what the report lacks, and whether an outage is to blame."""

from ods_agent.core.errors import OUTAGES, ErrorKind
from ods_agent.core.records import Status
from ods_agent.core.report import Material, Report
from ods_agent.core.text import is_web_address
from ods_agent.decision.decider import Plan, Request
from ods_agent.decision.planning.risk import is_risky
from ods_agent.decision.research.state import Research
from ods_agent.decision.research.sufficiency import still_open
from ods_agent.language import say
from ods_agent.report.no_evidence import not_read


def material_for(request: Request, plan: Plan, research: Research, *, has_model: bool) -> Material | None:
    """Nothing if there is no evidence to write from."""
    evidence, options = research.evidence, request.options
    if not evidence.excerpts or not (evidence.on_subject or has_model):
        return None
    has_gaps = bool(research.unsearched or (research.assessment and research.assessment.gaps))
    return Material(
        excerpts=evidence.excerpts,
        leads=evidence.leads,
        on_subject=evidence.on_subject,
        sure=evidence.sure and not has_gaps,
        sources=research.sources,
        form=plan.form,
        preview=not (options.strict or is_risky(request.question)),
        sections=[topic.heading for topic in plan.topics if topic.heading and options.depth == "deep"],
    )


def gaps_of(report: Report, research: Research) -> list[str]:
    if research.assessment:
        # The writer has read more than the assessor did, and in the report's own language.
        told = [sentence.text for sentence in report.sentences if sentence.verdict != "unsupported"]
        guessed = [gap for gap in research.assessment.gaps if gap in research.wanted]
        certain = [gap for gap in research.assessment.gaps if gap not in guessed]
        gaps = (report.gaps or still_open(guessed, told)) + certain + research.unsearched
    else:  # a summary
        gaps = not_read(research.lost, report.language)
    leading = {number for sentence in report.sentences[:1] for number in sentence.sources}
    if leading and all(source.snippet_only for source in report.sources if source.id in leading):
        gaps.append(say(report.language, "snippets_only"))
    return gaps


def why_no_evidence(research: Research) -> str:
    if research.pages_read:
        return "no_answer"
    return "no_pages" if research.lost else "no_hits"


def met_an_outage(research: Research, status: Status) -> bool:
    """Of pages or searches. One failing page among many that were read is the web's usual state."""
    pages = sum(reply.error in OUTAGES for url, reply in research.lost.items() if is_web_address(url))
    searches = sum(reply.error in (*OUTAGES, ErrorKind.BLOCKED) for reply in research.failed_searches)
    if status == "no_evidence":
        return pages > 0 or searches > 0
    return pages > len(research.pages_read) or (searches > 0 and status != "answered")
