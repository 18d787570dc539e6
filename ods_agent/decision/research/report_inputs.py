"""When the research is over: what the writer is given, what the report lacks, and whether an outage is to blame."""

from ods_agent.core.errors import OUTAGES, ErrorKind
from ods_agent.core.records import Status
from ods_agent.core.report import Material, Report
from ods_agent.core.text import count_tokens, is_web_address
from ods_agent.decision.decider import Plan, Request
from ods_agent.decision.planning.risk import is_risky
from ods_agent.decision.research.state import Research, Section
from ods_agent.decision.research.sufficiency import still_open
from ods_agent.evidence.packing import fitting
from ods_agent.language import say
from ods_agent.report.no_evidence import not_read

_SECTIONS_SHARE = 0.45  # of the tokens left; the judge reads about as much again
_FRAME_TOKENS = 1_300  # of a call: its instructions and a reply


def material_for(
    request: Request, section: Section, research: Research, tokens: int | None, *, has_model: bool
) -> Material | None:
    """Nothing if there is no evidence to write from. `tokens` is the most that the excerpts may take."""
    evidence = section.evidence
    if not evidence.excerpts or not (evidence.on_subject or has_model):
        return None
    has_gaps = bool(section.unsearched or (section.assessment and section.assessment.gaps))
    excerpts = evidence.excerpts if tokens is None else fitting(evidence.excerpts, research.sources, tokens)
    return Material(
        excerpts=excerpts or evidence.excerpts[:1],
        leads=evidence.leads,
        on_subject=evidence.on_subject,
        sure=evidence.sure and not has_gaps,
        sources=research.sources,
        form=section.plan.form,
        preview=_may_preview(request) and section is research.sections[0],  # several drafts would run together
        sections=[one.title for one in research.sections if one.outline],
        section=section.title,
    )


def material_for_summary(request: Request, plan: Plan, research: Research, report: Report) -> Material:
    """Only what the sections rest on."""
    evidence, cited = research.evidence, {number for sentence in report.sentences for number in sentence.sources}
    evidence.excerpts = [excerpt for excerpt in evidence.excerpts if excerpt.source in cited]
    return Material(**dict(evidence), sources=research.sources, form=plan.form, preview=_may_preview(request))


def tokens_each(left: int | None, research: Research) -> int | None:
    """For the excerpts of one section, if there is a limit."""
    return None if left is None else int(left * _SECTIONS_SHARE / len(research.sections)) - _FRAME_TOKENS


def tokens_to_go_on(research: Research) -> int:
    """What assessing the open sections would take, and then writing them all in full."""
    sizes = {one: sum(count_tokens(e.text) for e in one.evidence.excerpts) for one in research.sections}
    assessing = sum(sizes[section] // 2 + _FRAME_TOKENS for section in research.open_sections)
    return assessing + int(sum(size + _FRAME_TOKENS for size in sizes.values()) / _SECTIONS_SHARE)


def _may_preview(request: Request) -> bool:
    return not (request.options.strict or is_risky(request.question))


def gaps_of(report: Report, section: Section, research: Research) -> list[str]:
    if section.assessment:
        # The writer has read more than the assessor did, and in the report's own language.
        told = [sentence.text for sentence in report.sentences if sentence.verdict != "unsupported"]
        guessed = [gap for gap in section.assessment.gaps if gap in section.wanted]
        certain = [gap for gap in section.assessment.gaps if gap not in guessed]
        gaps = (report.gaps or still_open(guessed, told)) + certain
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
