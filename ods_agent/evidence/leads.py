"""The sentences of the best excerpts that could lead a report."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ods_agent.core.records import Excerpt, Passage
from ods_agent.core.text import columns
from ods_agent.evidence.indexed_page import NUMBERING, Reading
from ods_agent.evidence.passages import passages_of
from ods_agent.evidence.query_words import QueryWords
from ods_agent.evidence.ranking import Ranking
from ods_agent.evidence.selection import distinct
from ods_agent.language.numbers import numbers_in
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import STOP_WORDS, comparable, terms, words

SURE = 0.9  # a sentence that covers this much of a question, with its labels, may answer it
AS_GOOD = 0.5  # how far below the best score a sentence could as well be the answer
_EXCERPTS, _CANDIDATES, _LINKING = 12, 12, 3
# A sentence starts from its excerpt's score, of up to 1. These say what else counts for or against it.
_SHARE, _TITLE, _ROWS_KEY, _EARLY, _FRAGMENT, _LENGTH = 2.0, 1.0, 1.0, 0.4, 1.0, 0.12


def leads(ranking: Ranking, readings: Sequence[Reading]) -> list[Passage]:
    """Best first. One that opens with a pronoun is followed by the sentence that it leans on."""
    asked, by_number = ranking.words, {reading.number: reading for reading in readings}
    named = {reading.number for reading in readings if reading.named}
    found = [p for e in ranking.excerpts[:_EXCERPTS] for p in _scored(e, by_number[e.source].page.title, asked)]
    found.sort(key=lambda passage: -passage.score)
    linked = [passage for anchor in found[:_LINKING] for passage in _linked(anchor, asked, by_number)]
    best = distinct(sorted(found + linked, key=lambda passage: -passage.score), _CANDIDATES, named)
    if best and leans_back(best[0].text):
        place = (best[0].source, best[0].block, best[0].position - 1)
        best[1:1] = [replace(p, score=best[0].score) for p in found if (p.source, p.block, p.position) == place]
    return distinct(best, _CANDIDATES, named)


def openings(excerpts: Sequence[Excerpt], each: int) -> list[Passage]:
    """For a summary: up to `each` sentences of every source. Those that open a paragraph of its best excerpts."""
    chosen: list[Passage] = []
    for source in dict.fromkeys(excerpt.source for excerpt in excerpts):
        best = [excerpt for excerpt in excerpts if excerpt.source == source][:each]
        passages = passages_of(sorted(best, key=lambda excerpt: excerpt.position))
        opening = {passage.block: passage.position for passage in reversed(passages)}
        passages.sort(key=lambda p: (p.kind != "sentence", p.position - opening[p.block]))
        chosen += distinct(passages, each)
    return chosen


def _scored(excerpt: Excerpt, title: str, asked: QueryWords) -> Iterator[Passage]:
    passages = passages_of([excerpt])
    titled = _names_the_subject(title, asked)
    # Any column may hold the same number. The row that is meant has it after the same word, as in order 4321.
    keys = re.findall(r"(?=( \S+ \d+ ))", comparable(asked.question.text))
    known = {number.value for number in numbers_in(asked.question.text)}
    for at, passage in enumerate(passages):
        found = asked.found_in(passage.text) | asked.found_in(" ".join([title, *passage.labels]))
        if at and passages[at - 1].block == passage.block and leans_back(passage.text):
            found |= asked.found_in(passages[at - 1].text)
        coverage = asked.share(found)
        if asked.question.wants_number and not _has_new_number(passage.text, known):
            coverage /= 2
        is_fragment = passage.kind in ("fragment", "code") or passage.text.endswith((":", "：", "?", "？"))
        score = (
            excerpt.score
            + _SHARE * coverage
            + _TITLE * titled
            + _ROWS_KEY * (passage.kind == "row" and any(key in comparable(passage.text) for key in keys))
            + _EARLY / (1 + excerpt.position + at / 3)
            - _FRAGMENT * is_fragment
            - _LENGTH * math.log(columns(passage.text) + 20)
        )
        yield replace(passage, score=round(score, 3), coverage=round(coverage, 3))


def _has_new_number(text: str, known: set[str]) -> bool:
    return any(number.certain and number.value not in known for number in numbers_in(text))


def _names_the_subject(title: str, asked: QueryWords) -> float:
    """High for a title that has the question's rare words, and no others."""
    own = set(terms(NUMBERING.sub("", title).partition("(")[0]))
    shared = own.intersection(asked.weights)
    return asked.share(shared) * len(shared) / (len(own) or 1)


def _linked(anchor: Passage, asked: QueryWords, readings: dict[int, Reading]) -> Iterator[Passage]:
    """A question may describe its subject instead of naming it. Then a good match names the page with the answer."""
    if anchor.coverage >= SURE:
        return
    named = comparable(" ".join(word for word in words(anchor.text) if not word.islower() or word in STOP_WORDS))
    known = comparable(asked.question.text) + readings[anchor.source].subject
    covered = asked.found_in(" ".join([*anchor.labels, anchor.text]))
    for reading in readings.values():
        if len(reading.subject) > 4 and reading.subject in named and reading.subject not in known:
            for passage in passages_of(reading.excerpts[:1]):
                added = asked.share(asked.found_in(passage.text) - covered)
                if gain := 2.5 * added + (0.2 if passage.position == 0 else 0):  # a page opens with who or what it is
                    yield replace(passage, score=round(anchor.score + gain, 3), coverage=round(added, 3))
