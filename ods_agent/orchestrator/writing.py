"""Having the evidence written up, checked and screened: as one report, or in sections with the summary last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ods_agent.clients.model import stops_the_run
from ods_agent.core.errors import OdsError
from ods_agent.core.records import Excerpt
from ods_agent.core.report import Draft, Material, Report
from ods_agent.core.threads import share_of_time, side_by_side
from ods_agent.decision.decider import Screening
from ods_agent.decision.research.writers_share import excerpts_for_writer, gaps_of, leading_excerpts
from ods_agent.decision.review.rules import is_risky
from ods_agent.orchestrator.limits import tokens_for_each_writer
from ods_agent.orchestrator.research import Section
from ods_agent.orchestrator.run import Run
from ods_agent.report import remarks
from ods_agent.report.in_parts import joined, with_summary, without_repeats


@dataclass(frozen=True)
class WriteUp:
    report: Report | None  # none if there is nothing to say
    shown: list[Excerpt]  # all that its writers saw
    screening: Screening | None = None


def write_up(run: Run) -> WriteUp:
    research, tokens = run.research, tokens_for_each_writer(run)
    with share_of_time(0.6 if research.has_outline else 1):  # the judge and the summary need the rest
        drafts = dict(
            zip(research.sections, side_by_side(partial(_write, run, tokens), research.sections), strict=True)
        )
    shown = list({excerpt.key: excerpt for draft in drafts.values() for excerpt in draft.shown}.values())
    written = {section: draft.report for section, draft in drafts.items() if draft.report}
    if not written:
        return WriteUp(None, shown)
    if not research.has_outline:
        [draft] = written.values()
        report, screening = _checked_and_screened(run, draft, shown, draft)
        return WriteUp(report, shown, screening)

    with share_of_time(0.5):
        sections = joined(run.question, [(section.title, draft) for section, draft in written.items()])
        sections = without_repeats(_checked(run, sections, shown))
    cited = {number for sentence in sections.sentences for number in sentence.sources}
    material = _material(run, [excerpt for excerpt in shown if excerpt.source in cited], preview=_may_preview(run))
    draft = Report(**_call(run, "write_summary", material, sections=sections)["outline"])
    summary, screening = _checked_and_screened(run, draft, material.excerpts, with_summary(sections, draft))
    report = with_summary(sections, summary)
    missing = [s.title for s in research.sections if s not in written and s.outline and not s.outline.optional]
    report.gaps += remarks.on_missing_sections(missing, report.language)
    return WriteUp(report, shown, screening)


def screened(run: Run, report: Report) -> Screening | None:
    if not (run.is_reviewed and run.context.has_model):
        return None
    report = report.model_copy(update={"tables": list(run.research.item_tables.values())})
    return run.decide("screen", Screening, partial(run.decider.screen, run.request, report), title=report.title)


def _write(run: Run, tokens: int | None, section: Section) -> WriteUp:
    progress = run.progress(section)
    # A summary's evidence is condensed if it is too much, not cut.
    excerpts = excerpts_for_writer(progress, None if section.plan.form == "summary" else tokens)
    if not excerpts:
        run.announce(section, "empty")
        return WriteUp(None, [])
    # Several drafts on the screen would run together.
    material = _material(run, excerpts, preview=_may_preview(run) and section is run.research.sections[0])
    material.section, material.form = section.title, section.plan.form
    material.leads, material.on_subject = section.evidence.leads, section.evidence.on_subject
    material.sure = section.evidence.sure and not (run.research.unsearched or gaps_of(progress, []))
    run.announce(section, "writing")
    try:
        draft = Draft(**_call(run, "write_report", material))
    except OdsError as error:
        if stops_the_run(error) or not section.outline:
            raise
        run.journal.warn(f"The section {section.title} could not be written. {error}")
        run.announce(section, "empty")
        return WriteUp(None, [])
    draft.outline.gaps = gaps_of(progress, draft.outline.gaps)
    run.announce(section, "written" if draft.outline.body else "empty")
    shown = [excerpts[at] for at in draft.shown] + leading_excerpts(progress, draft.outline)
    return WriteUp(draft.outline if draft.outline.body else None, shown)


def _checked_and_screened(
    run: Run, draft: Report, shown: Sequence[Excerpt], to_screen: Report
) -> tuple[Report, Screening | None]:
    """Side by side, unless a comparison is still to add to the report. Then that is screened in its turn."""
    jobs: list[Callable[[], Any]] = [
        partial(_checked, run, draft, shown),
        lambda: None if run.background.compare_with else screened(run, to_screen),
    ]
    report, screening = side_by_side(lambda job: job(), jobs)
    is_revised = any(sentence.was for sentence in report.sentences)  # and so has words that no reviewer saw
    return report, None if is_revised else screening


def _checked(run: Run, draft: Report, shown: Sequence[Excerpt]) -> Report:
    if not draft.has_draft:  # it only quotes
        return draft
    arguments = {"report": draft, "context": _material(run, shown), "judge": run.is_reviewed}
    return Report(**run.call("check_report", topic=run.question, today=run.request.today, **arguments).unwrap())


def _material(run: Run, excerpts: Sequence[Excerpt], *, preview: bool = False) -> Material:
    research, evidence = run.research, run.research.evidence
    return Material(
        excerpts=list(excerpts),
        leads=evidence.leads,
        on_subject=evidence.on_subject,
        sure=evidence.sure,
        sources=research.sources,
        totals=research.totals_to_tell,
        form=run.plan.form,
        sections=[section.title for section in research.sections if section.outline],
        preview=preview,
    )


def _may_preview(run: Run) -> bool:
    return not (run.options.strict or is_risky(run.question))


def _call(run: Run, skill: str, material: Material, **more: Report) -> Any:
    facts = {"language": run.plan.language, "today": run.request.today, "style": run.options.style}
    return run.call(skill, topic=run.question, context=material, **facts, **more).unwrap()
