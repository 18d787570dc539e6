"""Narrowing all skills to the few that a question may want, by their words."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ods_agent.core.text import ADDRESS
from ods_agent.evidence.bm25 import rarity, saturation
from ods_agent.language import pattern
from ods_agent.language.words import terms, words

_LONGEST = 2_000  # what follows is material for the skill, not the request

_FILLER = frozenset(
    terms("""able all also assist assistance d find get give help information just kindly know let like ll looking m
    make more need other please plugin possible provide re really show specific specifically tell tool use ve want""")
)
_NAME_JOINTS = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WANTS_KNOWLEDGE = pattern("(?i)<<asks_for_knowledge>>")
_LOOK_UP = pattern("(?i)<<search_verb>>")
_MATERIAL = re.compile(r"(?<!\w)'.*'(?!\w)|\".*\"|“.*”|‘.*’|「.*」|`.*`|(:\s|：|\n).*", re.DOTALL)


@dataclass(frozen=True)
class Candidate:
    name: str
    strong: bool  # the words alone show that the question asks for this skill


class Shortlist:
    def __init__(self, descriptions: Mapping[str, str]) -> None:
        self._texts = {name: f"{_title(name)}: {text}" for name, text in descriptions.items()}

    def rank(self, question: str) -> list[Candidate]:
        """Every skill, best first."""
        if not self._texts:
            return []
        question = question.strip()[:_LONGEST]
        by_words = self._scores(question)
        request = _MATERIAL.sub(" ", ADDRESS.sub(" ", _LOOK_UP.sub(" ", question)))
        wants_action = not _WANTS_KNOWLEDGE.search(request)
        scored = [
            (wants_action and score > 0 and self._is_asked_for(name, request), score, name)
            for name, score in zip(self._texts, by_words, strict=True)
        ]
        scored.sort(key=lambda row: row[:2], reverse=True)
        return [Candidate(name, strong) for strong, _, name in scored]

    def _scores(self, question: str) -> list[float]:
        bags = self._bags
        usual_length = sum(bag.total() for bag in bags) / len(bags)
        scores = [0.0] * len(bags)
        for term in dict.fromkeys(_telling_terms(question)):
            holding = [at for at, bag in enumerate(bags) if term in bag]
            for at in holding:
                weight = saturation(bags[at][term], bags[at].total() / usual_length)
                scores[at] += rarity(len(holding), len(bags)) * weight
        return scores

    def _is_asked_for(self, name: str, request: str) -> bool:
        """It has the skill's whole name and mostly its words, or a part of the name and only its words."""
        title, own = set(terms(_title(name))), set(terms(self._texts[name]))
        named = title.intersection(terms(request))
        # Names and numbers could be its arguments.
        plain = [word for word in words(request) if word.islower() and _telling_terms(word)]
        strays = sum(own.isdisjoint(terms(word)) for word in plain)
        if named and named == title:
            return strays <= max(1, len(plain) / 2)
        return bool(named) and len(plain) > 1 and not strays

    @cached_property
    def _bags(self) -> list[Counter[str]]:
        return [Counter(_telling_terms(text)) for text in self._texts.values()]


def _title(name: str) -> str:
    return _NAME_JOINTS.sub(" ", name)


def _telling_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _FILLER]
