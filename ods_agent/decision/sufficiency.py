"""Whether the evidence is enough, by rule."""

from ods_agent.decision.decider import Assessment, Progress
from ods_agent.decision.follow_up import follow_up_queries
from ods_agent.decision.queries import vetted
from ods_agent.decision.standing import newest_if_stale, only_hearsay
from ods_agent.evidence.answers import candidates
from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question, analyse
from ods_agent.evidence.survey import IN_PASSING
from ods_agent.evidence.words import EVERYDAY, language_of, terms
from ods_agent.phrases import say
from ods_agent.records import Passage

_ANSWERS, _SURE = 0.4, 0.8  # the best passages' confidence
_SHORT = 5  # keywords
_PLAIN_ANSWER = 0.85  # a passage that covers this much leaves nothing to look for


def assess_by_rule(progress: Progress) -> Assessment:
    """First whether the passages answer the question, then whether their sources are good enough for it."""
    found = _assess_topics(progress) if progress.plan.topics else _assess_fact(progress)
    request, language = progress.request, progress.plan.language
    leading = {passage.source for passage in progress.passages[:5]}
    sources = [reading.as_source() for reading in progress.readings if reading.number in leading]
    if newest := newest_if_stale(sources, progress.plan.since):
        gap, cue = say(language, "not_recent", progress.plan.since, newest), str(request.today.year)
    elif only_hearsay(sources, request.question):
        gap, cue = say(language, "hearsay"), say(language_of(request.question), "official")
    else:
        return found
    query = " ".join([*analyse(request.question).keywords, cue])
    queries = vetted([query, *found.queries], request, progress.queries)
    return found.model_copy(update={"sufficient": False, "reason": gap, "gaps": [*found.gaps, gap], "queries": queries})


def _assess_topics(progress: Progress) -> Assessment:
    best: dict[int, Passage] = {}
    for passage in progress.passages:
        if passage.confidence >= _ANSWERS:
            best.setdefault(passage.topic, passage)
    numbered = enumerate(progress.plan.topics, 1)
    weak = {n: t for n, t in numbered if n not in best or (t.open and best[n].confidence <= IN_PASSING)}
    gaps = [
        say(progress.plan.language, "topic_thin" if n in best else "topic_missing", topic.heading or topic.words)
        for n, topic in weak.items()
        if not topic.optional
        if n not in best or not (progress.plan.since or topic.context)  # news and aspects seldom get headings
    ] + _still_open(progress)
    cue = say(language_of(progress.request.question), "cue_news" if progress.plan.form == "news" else "cue_survey")
    proposals = [query for topic in weak.values() for query in (topic.words, f"{topic.question} {cue}")]
    queries = vetted(proposals, progress.request, progress.queries)
    unsettled = bool(queries) and progress.may_go_on
    gaps = gaps or [say(progress.plan.language, "nothing_relevant")] * (not best)
    return Assessment(
        reason=gaps[0] if gaps else "a topic is only touched on" if unsettled else "every topic has its passages",
        sufficient=not (gaps or unsettled),
        conclusions=[passage.text for passage in best.values()],
        gaps=gaps,
        queries=queries,
        answer_found=bool(best),
        worth_writing=bool(best),
    )


def _still_open(progress: Progress) -> list[str]:
    """Of the gaps that a model named earlier, those whose words the passages still lack."""
    said = {term for passage in progress.passages for term in terms(" ".join([*passage.labels, passage.text]))}
    return [gap for gap in progress.gaps if len(said.intersection(terms(gap))) < 0.6 * len(set(terms(gap)))]


def _assess_fact(progress: Progress) -> Assessment:
    question, best = analyse(progress.request.question), progress.passages[:3]
    confidence = max((passage.confidence for passage in best), default=0)
    gaps = _gaps(question, progress, sure=confidence >= _SURE)
    # In a short question, a name that no page has is the very subject.
    short = len(question.keywords) <= _SHORT
    strange = short and not all(map(str.isdigit, Matcher(question, progress.readings).unmentioned))
    found = confidence >= _ANSWERS and not strange
    plain = bool(best) and best[0].coverage >= _PLAIN_ANSWER and confidence >= _SURE and not gaps
    plain = plain and (question.wanted == "anything" or any(candidates(question, best[0].text)))
    queries = [] if plain else vetted(follow_up_queries(question, progress), progress.request, progress.queries)
    unsettled = bool(queries) and progress.may_go_on
    return Assessment(
        reason=gaps[0]
        if gaps
        else "no one passage settles it"
        if unsettled
        else "the best passages cover the question",
        sufficient=not (gaps or unsettled),
        conclusions=[passage.text for passage in best if passage.confidence >= _ANSWERS],
        gaps=gaps,
        queries=queries,
        answer_found=found,
        worth_writing=found,
    )


def _gaps(question: Question, progress: Progress, *, sure: bool) -> list[str]:
    language = progress.plan.language

    def listed(words: list[str]) -> str:
        return say(language, "comma").join(say(language, "quote", word) for word in words[:5])

    if not progress.passages:
        return [say(language, "nothing_relevant")]
    gaps = _still_open(progress)
    if unmentioned := Matcher(question, progress.readings).unmentioned:
        return [*gaps, say(language, "unmentioned", listed(unmentioned))]
    if sure or not progress.passages[0].coverage:  # the rules cannot judge evidence in another language
        return gaps
    best = progress.passages[0]
    covered = EVERYDAY.union(terms(" ".join([progress.readings[best.source - 1].page.title, *best.labels, best.text])))
    uncovered = [word for word in question.keywords if not covered.issuperset(terms(word))]
    return [*gaps, say(language, "uncovered", listed(uncovered))] if uncovered else gaps
