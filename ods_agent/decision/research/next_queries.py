"""The next round's queries, by rule: look for what is uncovered, and follow the names that were found."""

import re
from collections.abc import Sequence
from itertools import chain

from ods_agent.citations.word_checks import names
from ods_agent.core.records import Passage
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.query_words import QueryWords
from ods_agent.language.words import comparable, terms

_ANCHORS = 6  # passages
_UNCOVERED = 6  # words
_NOT_A_LEAD = re.compile(r"[A-Z\d'’.-]+|.*_.*|\w+day")


def follow_up_queries(asked: QueryWords, leads: Sequence[Passage], readings: Sequence[Reading]) -> list[str]:
    """The most promising first. The caller drops those that were tried."""
    question = asked.question
    if not leads:
        return [" ".join(question.keywords), " ".join(question.names)]

    titles = {reading.number: reading.page.title for reading in readings}

    def uncovered(passage: Passage) -> list[str]:
        covered = asked.found_in(" ".join([titles[passage.source], *passage.labels, passage.text]))
        return [word for word in question.keywords if terms(word)[0] not in covered][:_UNCOVERED]

    found = _new_names(asked, leads, readings)
    new = list(found)
    queries = [name for name in question.names if "_" in name][:1]
    queries += [" ".join([*some, *uncovered(found[some[0]])]) for some in (new[:1], new[1:4]) if some]
    telling = sorted(question.keywords, key=lambda word: -asked.share(asked.found_in(word)))
    rarest = [" ".join(word for word in question.keywords if word in telling[:count]) for count in (3, 2)]
    return [*queries, *rarest, " ".join(question.keywords)]


def _new_names(asked: QueryWords, leads: Sequence[Passage], readings: Sequence[Reading]) -> dict[str, Passage]:
    """Names that the best passages bring up and that no page read is about, each with its passage. Rare ones first."""
    by_number = {reading.number: reading for reading in readings}
    known = {reading.subject for reading in readings}
    merit: dict[str, float] = {}
    origin: dict[str, Passage] = {}
    # A page's opening sentence names the most people and things that the page is tied to.
    pages = dict.fromkeys(passage.source for passage in sorted(leads, key=lambda passage: -passage.coverage)[:3])
    openings = [passages_of(by_number[number].excerpts[:1])[:1] for number in list(pages)[:2]]
    for rank, passage in enumerate([*chain(*openings), *leads[:_ANCHORS]], 1):
        about = terms(by_number[passage.source].subject)
        for name in (name.strip("《》") for name in names(passage.text) if not _NOT_A_LEAD.fullmatch(name)):
            new = [term for term in terms(name) if term not in asked.weights and term not in about]
            ordinary = name.isascii() and any(f" {name.lower()} " in reading.page.text for reading in readings)
            if new and not ordinary and comparable(name) not in known and name not in merit:
                mentioning = sum(all(map(reading.mentions, new)) for reading in readings)
                merit[name], origin[name] = (1.5 if " " in name else 1) / rank / max(1, mentioning) ** 0.5, passage
    return {name: origin[name] for name in sorted(merit, key=lambda name: -merit[name])}
