"""Which excerpts to keep, and which sentences could lead. This is always decided by rule."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ods_agent.core.records import Decision, Evidence, Excerpt, Passage, Topic
from ods_agent.core.text import is_skill_result
from ods_agent.decision.decider import Plan, Request
from ods_agent.evidence import news
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.leads import SURE, leads, openings
from ods_agent.evidence.ranking import Ranking
from ods_agent.evidence.selection import holding_best, overview, select, select_again
from ods_agent.language.detection import language_of
from ods_agent.language.words import terms

_LIKELY = 0.75  # of the question: a sentence that covers this much makes it a simple fact
_SIMPLE_FACT = _SKILLS_SHARE = 0.25  # of the budget
_SUMMARY_SENTENCES = 10
_RELEASE = re.compile(r"(?<![\d.])\d{1,3}(?!\d)")


class Kept(Decision):
    evidence: Evidence


def keep(
    request: Request, plan: Plan, gaps: Sequence[str], readings: Sequence[Reading], before: Sequence[Excerpt] = ()
) -> Kept:
    """`gaps` are what a model found missing after earlier rounds, and its queries. It was shown `before`."""
    room = request.options.evidence_chars
    if plan.form == "summary":
        excerpts = overview(readings, room)
        each = max(2, _SUMMARY_SENTENCES // (len(readings) or 1))
        evidence = Evidence(excerpts=excerpts, leads=openings(excerpts, each))
    else:
        evidence = _for_a_question(request.question, plan, gaps, readings, room, [e for e in before if e.held])
    evidence.excerpts = _with_skill_results(evidence.excerpts, readings, room)
    size, total = sum(len(e.text) for e in evidence.excerpts), sum(len(reading.excerpts) for reading in readings)
    return Kept(reason=f"kept {len(evidence.excerpts)} of {total:,} excerpts, {size:,} characters", evidence=evidence)


def _for_a_question(
    question: str, plan: Plan, gaps: Sequence[str], readings: Sequence[Reading], room: int, held: Sequence[Excerpt]
) -> Evidence:
    queries = dict.fromkeys([question, *(topic.question for topic in plan.topics), *plan.queries, *gaps])
    rankings = {query: Ranking(query, readings) for query in queries}
    whole, topics = rankings[question], [rankings[topic.question] for topic in plan.topics]
    if plan.form == "news":
        dated = bool(plan.since) or not _RELEASE.search(question)
        for ranking in rankings.values():
            news.prefer_recent(ranking, readings, plan.since, dated=dated)
        best = news.entries(topics[0], readings, dated=dated) or leads(whole, readings)
    else:
        best = leads(whole, readings)
    sure = plan.form == "fact" and bool(best) and best[0].coverage >= SURE and not whole.unmentioned
    snippets = {reading.number for reading in readings if reading.page.snippet_only}
    sure = sure and best[0].source not in snippets  # a snippet often just echoes the question
    sure = sure and not whole.question.wants_explanation  # a sentence can have every word of a "how", and not say how
    if plan.form in ("parts", "comparison"):
        own = [_leads_on(topic, ranking, readings) for topic, ranking in zip(plan.topics, topics, strict=True)]
        best += [replace(passage, topic=number) for number, some in enumerate(own, 1) for passage in some[:3]]
        sure = plan.form == "parts" and all(some and some[0].coverage >= SURE for some in own)
    simple = plan.form == "fact" and not (plan.topics or gaps or whole.question.wants_explanation)
    needed = int(room * _SIMPLE_FACT) if simple and best and best[0].coverage >= _LIKELY else room
    # Queries that differ only in their spelling must not get a share each.
    first = list({frozenset(r.weights): r for query, r in rankings.items() if query not in gaps}.values())
    if not any(ranking.on_subject for ranking in rankings.values()):
        excerpts = holding_best(_in_another_language(question, readings, room), room)
    elif gaps:
        excerpts = select_again(held, [rankings[gap] for gap in gaps], first, readings, room)
    else:
        excerpts = holding_best(select(first, readings, needed), room)
    on_subject = whole.on_subject or any(ranking.on_subject for ranking in topics)
    return Evidence(excerpts=excerpts, leads=best, on_subject=on_subject and bool(excerpts), sure=sure)


def _with_skill_results(excerpts: list[Excerpt], readings: Sequence[Reading], room: int) -> list[Excerpt]:
    """The plan asked for these, so they count whatever their words."""
    results = [reading for reading in readings if is_skill_result(reading.page.url)]
    first = [replace(excerpt, held=True) for excerpt in overview(results, int(room * _SKILLS_SHARE))]
    taken = {(excerpt.source, excerpt.position) for excerpt in first}
    return first + [excerpt for excerpt in excerpts if (excerpt.source, excerpt.position) not in taken]


def _leads_on(topic: Topic, ranking: Ranking, readings: Sequence[Reading]) -> list[Passage]:
    """Those that have a word of the topic itself, and not only of its context."""
    own = set(terms(topic.words)).difference(terms(topic.context)) or set(terms(topic.words))
    return [p for p in leads(ranking, readings) if own & ranking.found_in(" ".join([*p.labels, p.text]))]


def _in_another_language(question: str, readings: Sequence[Reading], room: int) -> list[Excerpt]:
    """Words cannot tell whether such pages bear on the question, but a model can."""
    return overview([r for r in readings if language_of(r.page.text[:2000]) != language_of(question)], room)
