"""Which excerpts the writer is given. Code chooses them, around what the model has pinned or opened."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ods_agent.core.records import Decision, Evidence, Excerpt, ExcerptKey
from ods_agent.core.text import count_tokens, is_attached, is_skill_result
from ods_agent.decision.decider import Progress, Span
from ods_agent.decision.research.leading import is_dated, leads_for
from ods_agent.evidence import news
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.leads import openings
from ods_agent.evidence.packing import tokens_of
from ods_agent.evidence.ranking import Ranking, rank
from ods_agent.evidence.selection import Selection, best_of_each, overview, size_of

_LIKELY = 0.75  # of the question: a sentence that covers this much makes it a simple fact
_SUMMARY_SENTENCES = 10
_LARGEST_OPENING = 16_000  # characters; the rest of a longer part is offered again
# Shares of a budget
_SIMPLE_FACT = _SKILL_RESULTS = 0.25
_LATEST_QUERIES = 0.3
_BY_RANK_AMONG_NAMED = 0.5  # the rest is for every file's share, and for what is opened
_EVERY_PAGE = 0.1  # beyond the budget


class Kept(Decision):
    evidence: Evidence
    new: list[ExcerptKey]  # for the next assessment to see; none if the round has brought nothing unseen
    opened: list[ExcerptKey] = []


@dataclass(frozen=True)
class _Wishes:
    """What the evidence is to serve."""

    every: list[Ranking]  # for the question, and each query and gap
    latest: list[Ranking]  # for what the model has just asked
    kept: list[Excerpt]  # pinned or opened
    share: float  # of a budget that the question needs


def keep(progress: Progress) -> Kept:
    whole = _whole_sources(progress)
    numbers = {excerpt.source for excerpt in whole}
    rest = [reading for reading in progress.readings if reading.number not in numbers]
    if progress.plan.form == "summary":
        each = max(2, _SUMMARY_SENTENCES // (len(progress.readings) or 1))
        leads = openings(overview(progress.readings, progress.budget.characters), each)
        evidence = Evidence(excerpts=whole + overview(rest, _room_for_named(progress, rest, whole)), leads=leads)
        kept = Kept(reason="", evidence=evidence, new=[])
    else:
        kept = _for_a_question(progress, whole, rest)
    excerpts, total = kept.evidence.excerpts, sum(len(reading.excerpts) for reading in progress.readings)
    kept.reason = f"kept {len(excerpts)} of {total:,} excerpts, {sum(len(e.text) for e in excerpts):,} characters"
    return kept


def _whole_sources(progress: Progress) -> list[Excerpt]:
    """All that the user named, if it fits. Otherwise those that were given one by one and fit an equal share."""
    room = progress.budget.source_tokens

    def fit(readings: Sequence[Reading], tokens: float) -> bool:
        if sum(len(reading.page.text) for reading in readings) > 10 * tokens:  # not worth counting
            return False
        return tokens_of([e for reading in readings for e in reading.excerpts], progress.sources) <= tokens

    named = [reading for reading in progress.readings if reading.named]
    unread = progress.files and sum(reading.is_file for reading in named) < progress.totals.files
    if unread or not fit(named, room):
        given = [reading for reading in named if reading.page.url in {hit.url for hit in progress.given}]
        named = [reading for reading in given if fit([reading], room / (len(given) + bool(progress.files)))]
    return [replace(excerpt, whole=True) for reading in named for excerpt in reading.excerpts]


def _room_for_named(progress: Progress, readings: Sequence[Reading], whole: Sequence[Excerpt]) -> int:
    """In characters, of which a token is worth fewer in Chinese."""
    if any(is_attached(reading.page.url) for reading in progress.readings):  # which has read them through
        return progress.budget.characters
    sample = "".join(reading.page.text[:2_000] for reading in readings) or "x"
    tokens = progress.budget.source_tokens - tokens_of(whole, progress.sources)
    return max(progress.budget.characters, int(tokens * len(sample) / (count_tokens(sample) or 1)))


def _for_a_question(progress: Progress, whole: list[Excerpt], rest: Sequence[Reading]) -> Kept:
    question, plan = progress.request.question, progress.plan
    if not progress.has_model:  # a profile is shown whole, and its words must not pass for an answer
        progress = replace(progress, readings=[r for r in progress.readings if not r.page.query], spans=())
        rest = [reading for reading in rest if not reading.page.query]
    asked = [before.gaps + before.queries for before in progress.assessments if before.decided_by == "model"]
    queries = [question, *(topic.question for topic in plan.topics), *plan.queries, *(q for own in asked for q in own)]
    rankings = {query: _rank(query, progress) for query in dict.fromkeys(queries)}
    evidence = leads_for(question, plan, rankings, progress.readings)
    if not (progress.has_model or any(ranking.words.on_subject for ranking in rankings.values())):
        return Kept(reason="", evidence=evidence, new=[])

    # Queries that differ only in their spelling must not get a share each.
    every = list({frozenset(ranking.words.weights): ranking for ranking in rankings.values()}.values())
    latest = [rankings[query] for own in asked[-1:] for query in own]
    opened = [excerpt for span in progress.spans for excerpt in _opened(span, progress, latest + every)]
    pinned = progress.excerpts_at(key for note in progress.notes for key in note.pinned)
    is_simple = plan.form == "fact" and not (
        plan.topics or asked or rankings[question].words.question.wants_explanation
    )
    is_simple = is_simple and bool(evidence.leads) and evidence.leads[0].coverage >= _LIKELY
    kept = pinned + opened + progress.excerpts_at(progress.opened)
    wishes = _Wishes(every, latest, kept, _SIMPLE_FACT if is_simple else 1)

    named = [reading for reading in rest if progress.budget.source_tokens and reading.named]
    found = [reading for reading in rest if not (progress.budget.source_tokens and reading.named)]
    chosen = [
        _of_named(named, wishes, _room_for_named(progress, named, whole), progress),
        _of_found(found, wishes, progress.budget.characters, progress),
    ]
    evidence.excerpts = whole + [e for turn in zip_longest(*(own.excerpts for own in chosen)) for e in turn if e]
    evidence.on_subject = evidence.on_subject and bool(evidence.excerpts)
    asked_for = {excerpt.key for excerpt in opened}.union(*(own.wanted for own in chosen))
    new = _to_assess(progress, evidence.excerpts, asked_for - {excerpt.key for excerpt in pinned})
    return Kept(reason="", evidence=evidence, new=new, opened=[excerpt.key for excerpt in opened])


def _rank(query: str, progress: Progress) -> Ranking:
    ranking, plan = rank(query, progress.readings), progress.plan
    if plan.form != "news":
        return ranking
    return news.prefer_recent(ranking, progress.readings, plan.since, dated=is_dated(progress.request.question, plan))


def _opened(span: Span, progress: Progress, rankings: Sequence[Ranking]) -> list[Excerpt]:
    """All of it if it is not too long. Otherwise its best unseen excerpts, and then its first."""
    reading = progress.all_readings[span.source - 1]
    excerpts = reading.excerpts[span.first : span.last + 1]
    room = _LARGEST_OPENING if reading.named or reading.page.query else progress.budget.characters / 3
    if size_of(excerpts) <= room or is_attached(reading.page.url):
        return excerpts
    unseen = {excerpt.key for excerpt in excerpts} - progress.shown
    selection = Selection([reading])
    selection.fill([Ranking(r.words, [e for e in r.excerpts if e.key in unseen]) for r in rankings], room / 2)
    selection.add((excerpt for excerpt in excerpts if excerpt.key in unseen), room - selection.size)
    return selection.excerpts


def _of_named(readings: Sequence[Reading], wishes: _Wishes, room: int, progress: Progress) -> Selection:
    """Every file that could bear on the question gets its share before any gets more."""
    selection = Selection(readings)
    selection.add(wishes.kept, math.inf)
    shares = best_of_each(wishes.every)
    selection.add(shares, room - selection.size)
    # A file of the same kind may say it in other words, but under the same heading or beside the same words.
    unmatched = [reading for reading in readings if reading.number not in {excerpt.source for excerpt in shares}]
    like_the_best = [rank(" ".join([*best.labels[-1:], best.text]), unmatched) for best in shares[:1]]
    selection.add(best_of_each(like_the_best), room - selection.size)
    by_rank = max(min(room - selection.size, room * _BY_RANK_AMONG_NAMED), room * _LATEST_QUERIES)
    selection.fill(wishes.latest, by_rank / 2, wanted=True)
    selection.fill(wishes.every, by_rank / 2 if wishes.latest else by_rank * wishes.share)
    _unless_words_served(selection, readings, wishes, room)
    seen = {excerpt.source for excerpt in selection.excerpts}
    given = {hit.url for hit in progress.given}
    selection.add(overview([r for r in readings if r.page.url in given and r.number not in seen], 0), math.inf)
    return selection


def _of_found(readings: Sequence[Reading], wishes: _Wishes, room: int, progress: Progress) -> Selection:
    """What is pinned or opened comes on top of the budget."""
    selection = Selection(readings)
    selection.add(wishes.kept, math.inf)
    results = [reading for reading in readings if is_skill_result(reading.page.url) and not reading.page.query]
    selection.add(overview(results, int(room * _SKILL_RESULTS)), math.inf)  # the plan asked for these
    limit = selection.size + room
    if not progress.has_model:
        selection.fill(wishes.every, room * wishes.share)
        return selection
    known = _known_sources(progress)
    of_new_pages = [excerpt for excerpt in best_of_each(wishes.latest or wishes.every) if excerpt.source not in known]
    if wishes.latest:
        selection.fill(wishes.latest, room * _LATEST_QUERIES, wanted=True)
        selection.add(of_new_pages, room * _LATEST_QUERIES)
    selection.fill(wishes.every, (limit - selection.size) * wishes.share)
    selection.add(of_new_pages, limit - selection.size + room * _EVERY_PAGE)
    selection.add(progress.evidence.excerpts, limit - selection.size)
    _unless_words_served(selection, readings, wishes, limit)
    return selection


def _unless_words_served(selection: Selection, readings: Sequence[Reading], wishes: _Wishes, limit: int) -> None:
    """Words cannot tell that the sources are off the subject, or what "these two" are. A model can."""
    if not any(ranking.words.on_subject for ranking in wishes.every):
        selection.add(overview(readings, limit - selection.size), limit - selection.size)


def _to_assess(progress: Progress, excerpts: Sequence[Excerpt], asked_for: set[ExcerptKey]) -> list[ExcerptKey]:
    """What the model asked for may include what it saw before it knew its worth. That alone is nothing new."""
    known = _known_sources(progress)
    keys = [excerpt.key for excerpt in excerpts if excerpt.key in asked_for or excerpt.source not in known]
    return [] if progress.shown.issuperset(keys) else keys


def _known_sources(progress: Progress) -> set[int]:
    return {excerpt.source for excerpt in progress.evidence.excerpts}.union(source for source, _ in progress.shown)
