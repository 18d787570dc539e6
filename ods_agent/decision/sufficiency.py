"""Whether the evidence is enough, by rule."""

from ods_agent.decision.decider import Assessment, Progress
from ods_agent.decision.queries import vetted
from ods_agent.evidence.question import analyse
from ods_agent.evidence.words import terms
from ods_agent.phrases import say

_ANSWERS, _SUFFICES = 0.5, 0.65  # the best passage's score


def assess_by_rule(progress: Progress) -> Assessment:
    question, language = analyse(progress.request.question), progress.plan.language
    best = progress.passages[:3]
    vocabulary = frozenset().union(*(reading.vocabulary for reading in progress.readings))
    covered = {term for passage in progress.passages[:8] for term in terms(" ".join([*passage.labels, passage.text]))}
    unmentioned = [name for name in question.names if terms(name)[0] not in vocabulary]
    uncovered = [word for word in question.keywords if not covered.intersection(terms(word))]
    score = best[0].score if best else 0
    gaps = [gap for gap in progress.gaps if len(covered.intersection(terms(gap))) < 0.6 * len(set(terms(gap)))]
    if not best:
        gaps = [say(language, "nothing_relevant")]
    elif unmentioned:
        gaps.append(say(language, "unmentioned", _listed(unmentioned, language)))
    elif score < _SUFFICES and uncovered:
        gaps.append(say(language, "uncovered", _listed(uncovered, language)))
    found = score >= _ANSWERS and not unmentioned
    proposals = [" ".join(question.keywords), " ".join(dict.fromkeys([*question.names, *uncovered]))]
    return Assessment(
        reason=gaps[0] if gaps else "the best passages cover the question",
        sufficient=not gaps,
        conclusions=[passage.text for passage in best],
        gaps=gaps,
        queries=vetted(proposals, progress.request, progress.queries) if gaps else [],
        answer_found=found,
        worth_writing=found,
    )


def _listed(words: list[str], language: str) -> str:
    return say(language, "comma").join(say(language, "quote", word) for word in words[:5])
