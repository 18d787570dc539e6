"""Whether the evidence is enough, by rule."""

from collections.abc import Iterable, Sequence

from ods_agent.core.records import Topic
from ods_agent.decision.decider import Assessment, Progress
from ods_agent.decision.planning.queries import vetted
from ods_agent.decision.research.links import links_to_follow, open_links
from ods_agent.decision.research.next_queries import follow_up_queries
from ods_agent.decision.research.source_quality import newest_if_stale, only_hearsay
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.query_words import QueryWords
from ods_agent.evidence.question import analyse
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.language.words import is_han, terms

_COVERED = 0.6  # of the words of a topic or a gap
_OPENING = 4  # characters that may stand before a subject, such as "The "
_SHORT = 12  # keywords; a longer question names things in passing


def assess_by_rule(progress: Progress) -> Assessment:
    """Whether the excerpts cover each part of the question, and whether their sources are good enough for it."""
    request, plan, evidence = progress.request, progress.plan, progress.evidence
    if "" in progress.asked.values() and not (progress.has_model or plan.web):
        return Assessment(reason="the table's profile is over all its rows", sufficient=True)
    whole, asked_in = QueryWords(request.question, progress.readings), language_of(request.question)
    named = [gap for before in progress.assessments[-1:] if before.decided_by == "model" for gap in before.gaps]
    gaps = _still_open(named, [" ".join([*e.labels, e.text]) for e in evidence.excerpts])
    queries: list[str] = []
    in_own_words = not progress.section or progress.section.in_own_words  # a title's capitals are no names
    if progress.readings and in_own_words and whole.unmentioned and len(whole.question.keywords) <= _SHORT:
        listed = say(plan.language, "comma").join(say(plan.language, "quote", name) for name in whole.unmentioned[:5])
        gaps.append(say(plan.language, "unmentioned", listed))
    elif not evidence.excerpts:
        gaps = [say(plan.language, "nothing_relevant")]
    for topic in (topic for topic in plan.topics if not _is_covered(topic, progress)):
        cue = say(asked_in, "cue_news" if plan.form == "news" else "cue_survey")
        queries += [topic.words, f"{topic.question} {cue}"]
        if not topic.optional and not _is_touched(topic, progress):
            gaps.append(say(plan.language, "topic_missing", topic.heading or topic.words))
        elif _is_compared(topic) and not _is_treated(topic, progress):
            gaps.append(say(plan.language, "topic_missing", topic.question))
    if not plan.topics and not evidence.sure:
        queries = follow_up_queries(whole, evidence.leads, progress.readings)

    leading = {excerpt.source for excerpt in evidence.excerpts[:5]}
    sources = [reading.as_source() for reading in progress.readings if reading.number in leading]
    if newest := newest_if_stale(sources, plan.since):
        gaps.append(say(plan.language, "not_recent", plan.since, newest))
        queries.insert(0, " ".join([*whole.question.keywords, str(request.today.year)]))
    elif only_hearsay(sources, request.question):
        gaps.append(say(plan.language, "hearsay"))
        queries.insert(0, " ".join([*whole.question.keywords, say(asked_in, "official")]))

    queries = vetted(queries, request, progress.queries)
    may_go_on = progress.may_search and not progress.limit
    has_somewhere_to_look = progress.rounds or progress.calls or any(open_links(progress))
    unsettled = bool(queries and may_go_on and has_somewhere_to_look)
    reason = "no one passage settles it" if queries else "the excerpts cover the question"
    return Assessment(
        reason=gaps[0] if gaps else reason,
        sufficient=not (gaps or unsettled),
        gaps=gaps,
        queries=queries,
        pages=links_to_follow(progress) if may_go_on and (gaps or unsettled) else [],
        shown=[excerpt.key for excerpt in evidence.excerpts],
    )


def _still_open(gaps: Sequence[str], texts: Iterable[str]) -> list[str]:
    """The gaps whose words the texts lack."""
    said = {term for text in texts for term in terms(text)} if gaps else set()
    # Many pairs of Chinese characters straddle two words, so characters count alone.
    wanted = {gap: {term for term in terms(gap) if len(term) == 1 or not is_han(term)} for gap in gaps}
    return [gap for gap, own in wanted.items() if len(said & own) < _COVERED * len(own)]


def _is_covered(topic: Topic, progress: Progress) -> bool:
    is_found = _is_treated(topic, progress) if _is_compared(topic) else _is_touched(topic, progress)
    return is_found and QueryWords(topic.question, progress.readings).coverage >= _COVERED


def _is_compared(topic: Topic) -> bool:
    return topic.open and bool(topic.heading) and not topic.optional


def _is_treated(topic: Topic, progress: Progress) -> bool:
    """Whether an excerpt is about a compared thing, and has a word of what it is compared on.

    One word of its name is not enough, and nor is a mention in passing on a page about something else.
    """
    thing, titles = QueryWords(topic.words, progress.readings), {r.number: r.page.title for r in progress.readings}
    context = analyse(f"of {topic.context}")
    aspect = {term for term in context.terms if len(term) > 1}  # any Chinese text has some single character
    aspect -= set(terms(" ".join([topic.words, *context.names])))

    for excerpt in progress.evidence.excerpts:
        above = " ".join([titles.get(excerpt.source, ""), *excerpt.labels])
        # A sentence or a row is about what it opens with.
        said = (p.cells or p.text for p in passages_of([excerpt]) if p.kind in ("sentence", "row"))
        openings = (text[: len(topic.words) + _OPENING] for text in said)
        is_about_it = any(thing.share(thing.found_in(text)) >= _COVERED for text in [above, *openings])
        if is_about_it and (not aspect or aspect.intersection(terms(f"{above} {excerpt.text}"))):
            return True
    return False


def _is_touched(topic: Topic, progress: Progress) -> bool:
    """Whether an excerpt has some of the topic's own words, which is all that can be asked of a user's wording."""
    own = set(QueryWords(topic.words, progress.readings).weights).difference(terms(topic.context))
    kept = (" ".join([*excerpt.labels, excerpt.text]) for excerpt in progress.evidence.excerpts)
    return not own or any(own.intersection(terms(text)) for text in kept)
