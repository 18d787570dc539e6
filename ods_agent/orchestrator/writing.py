"""Having the evidence written up: as one report, or section by section with the summary last."""

from functools import partial

from ods_agent.clients.model import stops_the_run
from ods_agent.core.errors import OdsError
from ods_agent.core.report import Material, Report
from ods_agent.core.threads import share_of_time, side_by_side
from ods_agent.decision.decider import Review
from ods_agent.decision.research import report_inputs
from ods_agent.decision.research.state import Section
from ods_agent.language import say
from ods_agent.orchestrator.limits import tokens_left
from ods_agent.orchestrator.run import Run
from ods_agent.report.in_parts import joined, with_summary
from ods_agent.report.repeats import without_repeats


def write_up(run: Run) -> Report | None:
    """Nothing if there is nothing to say."""
    if run.research.has_outline:
        return _in_parts(run)
    return _write(run, run.research.sections[0], None)


def _in_parts(run: Run) -> Report | None:
    research, tokens = run.research, report_inputs.tokens_each(tokens_left(run), run.research)
    with share_of_time(0.6):  # the judge and the summary need the rest
        drafts = side_by_side(partial(_write_section, run, tokens), research.sections)
    written = [(section.title, draft) for section, draft in zip(research.sections, drafts, strict=True) if draft]
    if not written:
        return None
    report = joined(run.question, written)
    if run.is_reviewed:
        with share_of_time(0.5):
            judging = partial(run.decider.judge, report, research.evidence)
            report = run.decide("judge", Review, judging, title=report.title).report
    report = without_repeats(report)
    material = report_inputs.material_for_summary(run.request, run.plan, research, report)
    report = with_summary(report, _call(run, "write_summary", material, sections=report))
    for section, draft in zip(research.sections, drafts, strict=True):
        if not draft and section.outline and not section.outline.optional:
            report.gaps.append(say(report.language, "section_missing", section.title))
    return report


def _write_section(run: Run, tokens: int | None, section: Section) -> Report | None:
    run.announce(section, "writing")
    try:
        report = _write(run, section, tokens)
    except OdsError as error:
        if stops_the_run(error):
            raise
        run.journal.warn(f"The section {section.title} could not be written. {error}")
        report = None
    run.announce(section, "written" if report else "empty")
    return report


def _write(run: Run, section: Section, tokens: int | None) -> Report | None:
    has_model = run.context.has_model
    if not (material := report_inputs.material_for(run.request, section, run.research, tokens, has_model=has_model)):
        return None
    report = _call(run, "write_report", material)
    report.gaps = report_inputs.gaps_of(report, section, run.research)
    return report if report.body else None


def _call(run: Run, skill: str, material: Material, **more: Report) -> Report:
    facts = {"language": run.plan.language, "today": run.request.today, "style": run.options.style}
    return Report(**run.call(skill, topic=run.question, context=material, **facts, **more).unwrap()["outline"])
