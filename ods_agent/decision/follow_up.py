"""The next round's queries, by rule: look for what is uncovered, and follow the names that were found."""

from collections import Counter

from ods_agent.decision.decider import Progress
from ods_agent.evidence.answers import names_in
from ods_agent.evidence.question import Question
from ods_agent.evidence.words import comparable, terms, word_terms

_ANCHORS = 3


def follow_up_queries(question: Question, progress: Progress) -> list[str]:
    if not progress.passages:
        return [" ".join(question.keywords), " ".join(question.names)]
    best = progress.passages[0]
    title = progress.readings[best.source - 1].page.title
    covered = set(terms(" ".join([title, *best.labels, best.text])))
    uncovered = [word for word in question.keywords if terms(word)[0] not in covered]
    identifiers = [name for name in question.names if "_" in name and len(word_terms(name)) > 1]
    names = _leads(question, progress)
    queries = [" ".join([*names[:3], *uncovered]), *(" ".join([name, *uncovered[:3]]) for name in names[:2])]
    return [*identifiers[:1], *queries, " ".join(question.keywords)]


def _leads(question: Question, progress: Progress) -> list[str]:
    """Names in the best passages that the question lacks and no page read is about, the rarest first."""
    asked, subjects = set(question.terms), {reading.subject for reading in progress.readings}
    pages = Counter(term for reading in progress.readings for term in reading.vocabulary)
    merit: dict[str, float] = {}
    for rank, passage in enumerate(progress.passages[:_ANCHORS]):
        for start, end in names_in(passage.text):
            name = passage.text[start:end].strip("《》“”")
            new = [term for term in terms(name) if term not in asked]
            if new and comparable(name) not in subjects:
                rarity = sum(1 / max(1, pages[term]) for term in new[:2])
                merit[name] = max(merit.get(name, 0), rarity / (1 + rank))
    return sorted(merit, key=lambda name: -merit[name])
