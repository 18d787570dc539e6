"""The next round's queries, by rule: look for what is uncovered, and follow the names that were found."""

import math
import re
from collections.abc import Sequence

from ods_agent.decision.decider import Progress
from ods_agent.evidence.answers import names_in
from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import comparable, terms, word_terms
from ods_agent.records import Passage

_ANCHORS = 6
_UNCOVERED = 6  # words
_NOT_A_LEAD = re.compile(
    r"[A-Z\d'’.-]+|.*_.*|January|February|March|April|May|June|July|August|September|October|November|December|\w+day"
)


def follow_up_queries(question: Question, progress: Progress) -> list[str]:
    """The most promising first. The caller drops those that were tried."""
    readings, everything = progress.readings, " ".join(question.keywords)
    passages = progress.passages or [passage for passage in rank(question, readings) if passage.coverage > 0.15]
    if not passages:
        return [everything, " ".join(question.names)]
    matcher = Matcher(question, readings)

    def uncovered(passage: Passage) -> list[str]:
        covered = matcher.within(terms(_in_context(passage, readings)))
        return [word for word in question.keywords if terms(word)[0] not in covered][:_UNCOVERED]

    telling = sorted(question.keywords, key=lambda word: -matcher.share(matcher.within(terms(word))))
    identifiers = [name for name in question.names if "_" in name and len(word_terms(name)) > 1]
    unread = [name for name in _names(question.text) if " " in name and not _has_page(name, readings)]
    leads = _leads(question, passages, readings)
    queries = identifiers[:1]
    names = list(leads)
    queries += [" ".join([*some, *uncovered(leads[some[0]])]) for some in (names[:1], names[1:4]) if some]
    rest = uncovered(passages[0])
    queries += [" ".join([name, *(word for word in rest if word not in name)][:3]) for name in unread[-1:]]
    queries += [" ".join(names[4:8])] * (len(names) > 4)
    return [*queries, *(" ".join(w for w in question.keywords if w in telling[:n]) for n in (3, 2)), everything]


def _leads(question: Question, passages: Sequence[Passage], readings: Sequence[Reading]) -> dict[str, Passage]:
    """Names that the best passages link to the question's subject, and that no page read is about."""
    asked, named = set(question.terms), {terms(name)[0] for name in question.names}
    merit: dict[str, float] = {}
    origin: dict[str, Passage] = {}
    for passage in passages[:_ANCHORS]:
        reading = readings[passage.source - 1]
        if passage.kind != "sentence" or (named and named.isdisjoint(terms(_in_context(passage, readings)))):
            continue
        weight = math.exp((passage.score - passages[0].score) / 3)
        weight *= 3 if reading.subject.strip() and reading.subject in comparable(question.text) else 1
        for name in _names(passage.text):
            new = [term for term in terms(name) if term not in asked]
            ordinary = name.isascii() and any(f" {name.lower()} " in other.page.text for other in readings)
            if new and not ordinary and not _has_page(name, readings) and not set(new) <= set(terms(reading.subject)):
                pages = sum(all(term in other.vocabulary for term in new) for other in readings)
                merit[name] = max(merit.get(name, 0), weight * (1.5 if " " in name else 1) / max(1, pages) ** 0.5)
                origin.setdefault(name, passage)
    return {name: origin[name] for name in sorted(merit, key=lambda name: -merit[name])}


def _names(text: str) -> list[str]:
    found = (text[start:end].strip("《》“”") for start, end in names_in(text))
    return [re.sub(r"['’]s?$", "", name) for name in found if not _NOT_A_LEAD.fullmatch(name)]


def _has_page(name: str, readings: Sequence[Reading]) -> bool:
    return any(comparable(name) == reading.subject for reading in readings)


def _in_context(passage: Passage, readings: Sequence[Reading]) -> str:
    return " ".join([readings[passage.source - 1].page.title, *passage.labels, passage.text])
