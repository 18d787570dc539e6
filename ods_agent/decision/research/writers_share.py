"""When a section's research is over: what its writer is given, and what its report lacks."""

from collections.abc import Sequence
from dataclasses import replace

from ods_agent.citations.quotations import find_quotation
from ods_agent.core.records import Excerpt, PageBlock
from ods_agent.core.report import Report
from ods_agent.core.text import is_attached
from ods_agent.decision.decider import Note, Progress
from ods_agent.evidence.packing import fitting, tokens_of
from ods_agent.evidence.passages import is_in
from ods_agent.evidence.selection import Selection

_FROM_OTHER_SECTIONS = 0.2  # of the budget, and on top of it


def excerpts_for_writer(progress: Progress, tokens: int | None) -> list[Excerpt]:
    """Nothing if there is no evidence. What is computed, whole or pinned is first: a small window cuts off the end."""
    evidence = progress.evidence
    results = [excerpt for reading in progress.readings if reading.page.query for excerpt in reading.excerpts]
    if not progress.has_model:
        return results + (evidence.excerpts if evidence.on_subject else [])
    if not evidence.excerpts:
        return []
    computed = {excerpt.key for excerpt in results}
    attached = {e.key for one in progress.readings if is_attached(one.page.url) for e in one.excerpts}
    pinned = {key for note in progress.notes for key in note.pinned} | computed | attached

    def urgency(excerpt: Excerpt) -> tuple[bool, ...]:
        key = excerpt.key
        return key in computed, key in attached, excerpt.whole, key in pinned and not excerpt.whole

    own = sorted(evidence.excerpts, key=urgency, reverse=True)
    if tokens and tokens_of([e for e in own if e.whole or e.key in pinned], progress.sources) > tokens:
        own = [e if e.whole or e.key in attached else _cut_to_quotations(e, progress.notes) for e in own]
    keys = {excerpt.key for excerpt in own}
    of_others = Selection(progress.all_readings)
    quoted = (key for note in progress.notes_of_others for key in note.pinned if key not in keys)
    of_others.add(progress.excerpts_at(quoted), progress.budget.characters * _FROM_OTHER_SECTIONS)
    excerpts = own + of_others.excerpts
    return excerpts if tokens is None else fitting(excerpts, progress.sources, tokens) or excerpts[:1]


def leading_excerpts(progress: Progress, report: Report) -> list[Excerpt]:
    """With no model, a lead may be quoted from an excerpt that was not kept. That too has been read."""
    if progress.has_model:
        return []
    quoted = {sentence.quote for sentence in report.sentences}
    leads = [lead for lead in progress.evidence.leads if lead.kind != "row" and lead.text in quoted]
    return [e for lead in leads for e in progress.all_readings[lead.source - 1].excerpts if is_in(lead, e)]


def _cut_to_quotations(excerpt: Excerpt, notes: Sequence[Note]) -> Excerpt:
    """Or as it is, if none is from it."""
    found = [p for note in notes if excerpt.key in note.pinned for p in find_quotation(note.quote, [excerpt])]
    blocks = [PageBlock("text", passage.text, excerpt.labels, place=passage.place) for passage in found]
    return replace(excerpt, blocks=tuple(dict.fromkeys(blocks))) if blocks else excerpt


def gaps_of(progress: Progress, by_writer: Sequence[str]) -> list[str]:
    """A writer has read more than the model that assessed, and so has the last word. The rules' gaps are facts."""
    if not progress.assessments:
        return list(by_writer)
    last = progress.assessments[-1]
    if last.decided_by == "model":
        return list(by_writer or last.gaps)
    guessed = {gap for before in progress.assessments if before.decided_by == "model" for gap in before.gaps}
    return [*by_writer, *(gap for gap in last.gaps if not (by_writer and gap in guessed))]
