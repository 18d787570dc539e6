"""Narrowing all skills to the few that a question may want: by words, and by meaning if there is an encoder."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul
from typing import Protocol

from ods_agent.core.errors import OdsError
from ods_agent.core.records import Page
from ods_agent.core.text import ADDRESS, one_line
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.ranking import rank
from ods_agent.language import pattern
from ods_agent.language.words import terms, words

_MEANING_WEIGHT = 4.0  # for a cosine of 1, where the best match by words scores 1
_LONGEST = 2_000  # what follows is material for the skill, not the request

_FILLER = frozenset(
    terms("""able all also assist assistance d find get give help information just kindly know let like ll looking m
    make more need other please plugin possible provide re really show specific specifically tell tool use ve want""")
)
_NAME_JOINTS = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WANTS_KNOWLEDGE = pattern("(?i)<<asks_for_knowledge>>")
_LOOK_UP = pattern("(?i)<<search_verb>>")
_MATERIAL = re.compile(r"(?<!\w)'.*'(?!\w)|\".*\"|“.*”|‘.*’|「.*」|`.*`|(:\s|：|\n).*", re.DOTALL)


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> list[list[float]]: ...


@dataclass(frozen=True)
class Candidate:
    name: str
    strong: bool  # the words alone show that the question asks for this skill


class Shortlist:
    def __init__(self, descriptions: Mapping[str, str], encoder: Embedder | None = None) -> None:
        self._texts = {name: one_line(f"{_title(name)}: {text}") for name, text in descriptions.items()}
        self._encoder = encoder

    def rank(self, question: str, warn: Callable[[str], None] = lambda message: None) -> list[Candidate]:
        """Every skill, best first."""
        if not self._texts:
            return []
        question = question.strip()[:_LONGEST]
        by_words = [0.0] * len(self._texts)
        for excerpt in rank(" ".join(_telling_words(question)), self._readings).excerpts:
            by_words[excerpt.source - 1] = max(by_words[excerpt.source - 1], excerpt.score)
        request = _MATERIAL.sub(" ", ADDRESS.sub(" ", _LOOK_UP.sub(" ", question)))
        asked = [] if _WANTS_KNOWLEDGE.search(request) else _telling_words(request)
        scored = [
            (score > 0 and self._is_asked_for(name, asked), score + _MEANING_WEIGHT * likeness, name)
            for name, score, likeness in zip(self._texts, by_words, self._likeness(question, warn), strict=True)
        ]
        scored.sort(key=lambda row: row[:2], reverse=True)
        return [Candidate(name, strong) for strong, _, name in scored]

    def _is_asked_for(self, name: str, asked: Sequence[str]) -> bool:
        """The request has every word of the skill's name, and is not mostly about something else."""
        title = set(terms(_title(name)))
        if not title or not title.issubset(terms(" ".join(asked))):
            return False
        own = set(terms(self._texts[name]))
        plain = [word for word in asked if word.islower()]  # names and numbers could be its arguments
        return 2 * sum(own.isdisjoint(terms(word)) for word in plain) <= max(len(plain), 2)

    def _likeness(self, question: str, warn: Callable[[str], None]) -> list[float]:
        if self._encoder:
            try:
                [asked] = self._encoder.embed([question])
                return [sum(map(mul, asked, vector)) for vector in self._vectors]
            except OdsError as error:
                warn(f"{error} Skills were ranked by their words alone.")
        return [0.0] * len(self._texts)

    @cached_property
    def _vectors(self) -> list[list[float]]:
        return self._encoder.embed(list(self._texts.values())) if self._encoder else []

    @cached_property
    def _readings(self) -> list[Reading]:
        """Each skill as a page of one paragraph."""
        pages = (Page(url="skill:", title="", text=text) for text in self._texts.values())
        return [Reading(number, page) for number, page in enumerate(pages, 1)]


def _title(name: str) -> str:
    return _NAME_JOINTS.sub(" ", name)


def _telling_words(text: str) -> list[str]:
    return [word for word in words(text) if not _FILLER.issuperset(terms(word))]
