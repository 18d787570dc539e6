"""Checking one sentence against the passages that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.evidence.numbers import numbers_in
from ods_agent.evidence.words import comparable, language_of, terms
from ods_agent.records import Passage, Verdict

_MATCHES = 0.6


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    passage: Passage | None  # the closest
    reason: str = ""  # the name of a phrase
    detail: str = ""
    coverage: float = 0.0


def check(claim: str, passages: Sequence[Passage]) -> Finding:
    wanted = set(terms(claim))
    if not passages or not wanted:
        return Finding("unsupported", None, "not_in_source")
    context = {passage: " ".join([*passage.labels, passage.text]) for passage in passages}
    closest = sorted(passages, key=lambda passage: -len(wanted.intersection(terms(context[passage]))))[:3]
    if comparable(claim) in comparable(closest[0].text):
        return Finding("quoted", closest[0], coverage=1)
    support = " ".join(context[passage] for passage in closest)
    given = {number.value for number in numbers_in(support)}
    for number in numbers_in(claim):
        if number.certain and number.value not in given:
            return Finding("unsupported", closest[0], "number_missing", number.written)
    if language_of(claim) != language_of(support):
        return Finding("unchecked", closest[0], "other_language")
    coverage = len(wanted.intersection(terms(support))) / len(wanted)
    if coverage < _MATCHES:
        return Finding("unsupported", closest[0], "not_in_source", coverage=coverage)
    return Finding("matches", closest[0], coverage=coverage)
