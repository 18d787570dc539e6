"""Finding where sources disagree: the same statement with another number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from ods_agent.core.records import Passage
from ods_agent.evidence.question import analyse
from ods_agent.language.numbers import numbers_in
from ods_agent.language.words import terms

_SAME_STATEMENT = 0.6
_SELF_CONTAINED = 4  # a statement of fewer terms means nothing without its label


@dataclass(frozen=True)
class Conflict:
    one: Passage
    other: Passage
    one_says: str
    other_says: str


def conflicts(passages: Sequence[Passage]) -> Iterator[Conflict]:
    facts = [(passage, *_statement(passage)) for passage in passages if passage.kind == "sentence"]
    for (one, words, numbers), (other, other_words, other_numbers) in combinations(facts, 2):
        ours = [written for value, written in numbers.items() if value not in other_numbers]
        theirs = [written for value, written in other_numbers.items() if value not in numbers]
        # With two numbers changed, such as a year and a count, they are more likely two facts.
        if one.source == other.source or len(ours) != 1 or len(theirs) != 1:
            continue
        same_subject = len(words & other_words) >= _SELF_CONTAINED or one.labels[-1:] == other.labels[-1:]
        if _names_another(one, other) or _names_another(other, one):
            continue
        if same_subject and len(words & other_words) >= _SAME_STATEMENT * len(words | other_words):
            yield Conflict(one, other, ours[0], theirs[0])


def _statement(passage: Passage) -> tuple[set[str], dict[str, str]]:
    numbers = {number.value: number.written for number in numbers_in(passage.text) if number.certain}
    return {term for term in terms(passage.text) if not term[0].isdigit()}, numbers


def _names_another(one: Passage, other: Passage) -> bool:
    """Whether `one` is about something that `other` is not: a name in its words, or an identifier in its label."""
    named = [*analyse(one.text).names, *(name for name in analyse(" ".join(one.labels[-1:])).names if "_" in name)]
    if (first := one.text.partition(" ")[0]).istitle() and terms(first):
        named.append(first)
    known = set(terms(" ".join([*other.labels, other.text])))
    return any(terms(name)[0] not in known for name in named if not name[0].isdigit())
