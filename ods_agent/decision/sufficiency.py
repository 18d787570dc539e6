"""Whether the evidence is enough, by rule."""

from ods_agent.decision.decider import Assessment, Progress
from ods_agent.decision.follow_up import follow_up_queries
from ods_agent.decision.queries import vetted
from ods_agent.evidence.answers import candidates
from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question, analyse
from ods_agent.evidence.words import terms
from ods_agent.phrases import say

_ANSWERS, _SURE = 0.4, 0.8  # the best passages' confidence
_PLAIN_ANSWER = 0.85  # a passage that covers this much leaves nothing to look for


def assess_by_rule(progress: Progress) -> Assessment:
    question, best = analyse(progress.request.question), progress.passages[:3]
    confidence = max((passage.confidence for passage in best), default=0)
    gaps = _gaps(question, progress, sure=confidence >= _SURE)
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
        answer_found=confidence >= _ANSWERS,
        worth_writing=confidence >= _ANSWERS,
    )


def _gaps(question: Question, progress: Progress, *, sure: bool) -> list[str]:
    language = progress.plan.language

    def listed(words: list[str]) -> str:
        return say(language, "comma").join(say(language, "quote", word) for word in words[:5])

    if not progress.passages:
        return [say(language, "nothing_relevant")]
    said = {term for passage in progress.passages for term in terms(" ".join([*passage.labels, passage.text]))}
    gaps = [gap for gap in progress.gaps if len(said.intersection(terms(gap))) < 0.6 * len(set(terms(gap)))]
    if unmentioned := Matcher(question, progress.readings).unmentioned:
        return [*gaps, say(language, "unmentioned", listed(unmentioned))]
    if sure or not progress.passages[0].coverage:  # the rules cannot judge evidence in another language
        return gaps
    best = progress.passages[0]
    covered = set(terms(" ".join([progress.readings[best.source - 1].page.title, *best.labels, best.text])))
    uncovered = [word for word in question.keywords if not covered.issuperset(terms(word))]
    return [*gaps, say(language, "uncovered", listed(uncovered))] if uncovered else gaps
