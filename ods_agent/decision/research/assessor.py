"""A model weighs the evidence, notes what it concludes, and says what to try next. Code vets each entry."""

from collections.abc import Sequence

from ods_agent.citations.quotations import excerpts_quoted
from ods_agent.clients.model import Model
from ods_agent.clients.prompts import Prompt, render
from ods_agent.core.items import ItemTable
from ods_agent.core.records import Excerpt, Hit
from ods_agent.core.text import ADDRESS, count_tokens, shorten
from ods_agent.decision.decider import Assessment, Note, Progress, Span
from ods_agent.decision.model_replies import MOST_CONCLUSIONS, MOST_OPENED, AssessmentReply, Conclusion
from ods_agent.decision.planning.queries import vetted
from ods_agent.decision.research.each import each_wanted, has_files_to_ask
from ods_agent.decision.research.offers import Opening, offers_for
from ods_agent.decision.research.tables import statements_of
from ods_agent.evidence.packing import fitting, inert, inert_code, pack
from ods_agent.evidence.secrets import without_private_parts
from ods_agent.evidence.selection import size_of
from ods_agent.language import language_name

_ENOUGH_TO_FIND_GAPS = 0.5  # of the budget for what a search found
_NOTES_SHARE = _OFFERS_SHARE = 0.15  # of the prompt, at most
_TABLES_SHARE = 0.25
_ROOM_FOR_EACH = 2_000  # tokens; in less, its instructions would crowd out the evidence
_MOST_GAPS = _MOST_SQL = 5


def assess_by_model(progress: Progress, model: Model) -> Assessment:
    briefing = _Briefing(progress)
    reply = model.ask_for(AssessmentReply, briefing.prompt)
    known = [*briefing.shown, *progress.evidence.excerpts]
    notes = [_note(conclusion, known) for conclusion in reply.conclusions[:MOST_CONCLUSIONS] if conclusion.text.strip()]
    each = each_wanted(reply.each, progress)
    sql = [query.strip() for query in reply.sql if query.strip()] if progress.tables or each else []
    sql = [query for query in dict.fromkeys(sql) if query not in progress.asked][:_MOST_SQL]
    sufficient = reply.sufficient and bool(known) and not (sql or each)  # it has yet to see the results
    assessment = Assessment(
        decided_by="model",
        reason="the model finds the evidence sufficient",
        sufficient=sufficient,
        notes=[note for note in notes if note not in progress.notes],
        shown=[excerpt.key for excerpt in briefing.shown],
        sql=sql,
        each=each,
    )
    if sufficient:
        return assessment
    numbers = [number for number in dict.fromkeys(reply.open) if 1 <= number <= len(briefing.offers)]
    opened = [briefing.offers[number - 1].target for number in numbers[:MOST_OPENED]]
    assessment.pages = [target for target in opened if isinstance(target, Hit)]
    assessment.spans = [target for target in opened if isinstance(target, Span)]
    assessment.gaps = [shorten(ADDRESS.sub("…", gap), 200) for gap in reply.gaps if gap.strip()][:_MOST_GAPS]
    recent = progress.plan.since is not None
    assessment.queries = vetted(reply.queries, progress.request, progress.queries, recent=recent)
    assessment.reason = "; ".join(assessment.gaps) or "the model wants more"
    return assessment


def _note(conclusion: Conclusion, excerpts: Sequence[Excerpt]) -> Note:
    """One without a quotation may be a quotation itself."""
    quote = conclusion.quote or conclusion.text
    pinned = [excerpt.key for excerpt in excerpts_quoted(quote, excerpts)]
    return Note(text=shorten(conclusion.text, 400), quote=quote if pinned else "", pinned=pinned)


class _Briefing:
    """The prompt is made again if the model's window proves smaller. `shown` and `offers` are those of the last one."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self.shown: list[Excerpt] = []
        self.offers: list[Opening] = []

    def prompt(self, room: int) -> Prompt:
        progress, earlier = self._progress, self._progress.shown
        facts = {
            "question": progress.request.question,
            "whole_question": progress.whole_question,
            "outline": [section.title for section in progress.plan.sections] if progress.section else [],
            "section": progress.section.title if progress.section else "",
            "today": progress.request.today,
            "language": language_name(progress.plan.language),
            "queries": progress.queries,
            "may_search": progress.may_search and bool(progress.plan.web or progress.request.options.local_sources),
            "gaps": [inert(gap) for before in progress.assessments[-1:] for gap in before.gaps],
            "lost": [inert(without_private_parts(url)) for url in progress.lost[-_MOST_GAPS:]],
            "is_later": bool(earlier),
            "tables": statements_of(progress, min(int(room * _TABLES_SHARE), 12_000)),
            "asked": [
                inert_code(shorten(sql, 500) + (f" FAILED: {error}" if error else ""))
                for sql, error in list(progress.asked.items())[-2 * _MOST_SQL :]
            ],
            "may_ask_each": room >= _ROOM_FOR_EACH,
            "has_files": has_files_to_ask(progress),
            "lists": [_in_brief(table, int(room * _NOTES_SHARE)) for table in progress.item_tables],
            "earlier_lists": [_in_brief(table, int(room * _NOTES_SHARE)) for table in progress.earlier_tables],
            "notes": _latest_notes(progress.notes, int(room * _NOTES_SHARE)),
            "notes_of_others": _latest_notes(progress.notes_of_others, int(room * _NOTES_SHARE / 2)),
        }
        wanted = _to_show(progress)
        likely = fitting(wanted, progress.sources, room // 2)
        self.offers = offers_for(progress, earlier.union(e.key for e in likely), int(room * _OFFERS_SHARE))
        facts["offers"] = [inert(offer.label) for offer in self.offers]
        room -= render("assess", passages="", **facts).tokens
        self.shown = fitting(wanted, progress.sources, room) or wanted[:1]
        passages = pack(self.shown, progress.sources, room, progress.totals, progress.excerpts_at(sorted(earlier)))
        return render("assess", passages=passages, **facts)


def _to_show(progress: Progress) -> list[Excerpt]:
    """Whole sources, and what is new. Of what a search found, every page's best comes first, and half is enough."""
    new, opened = set(progress.new), set(progress.opened)
    sure: list[Excerpt] = []
    firsts: dict[int, Excerpt] = {}
    others: list[Excerpt] = []
    for excerpt in progress.evidence.excerpts:
        is_named = progress.budget.source_tokens and progress.all_readings[excerpt.source - 1].named
        if excerpt.whole or (excerpt.key in new and (is_named or excerpt.key in opened)):
            sure.append(excerpt)
        elif excerpt.key in new and firsts.setdefault(excerpt.source, excerpt) is not excerpt:
            others.append(excerpt)
    room = progress.budget.characters * _ENOUGH_TO_FIND_GAPS - size_of(firsts.values())
    return [*sure, *firsts.values(), *(e for e in others if (room := room - size_of([e])) >= 0)]


def _in_brief(table: ItemTable, tokens: int) -> str:
    names = "; ".join(row.item for row in table.rows) if table.of == "names" else "the user's files"
    fields = "; ".join(f"{field.name}: {field.question}" for field in table.fields)
    return inert(f"Fields: {fields}. Items: {shorten(names, 2 * tokens)}")


def _latest_notes(notes: Sequence[Note], tokens: int) -> list[str]:
    lines: list[str] = []
    for note in reversed(notes):
        marks = "".join(f"[{source}]" for source in dict.fromkeys(source for source, _ in note.pinned))
        line = f"{inert(note.text)} {marks or '(no quotation of it was found)'}"
        if (tokens := tokens - count_tokens(line)) >= 0:
            lines.insert(0, line)
    return lines
