"""Narrowing all skills to the few that a question may want: by words, and by meaning if there is an encoder."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul
from typing import Protocol

from ods_agent.core.errors import OdsError
from ods_agent.core.text import ADDRESS, HAN
from ods_agent.language import pattern
from ods_agent.language.words import is_han, terms, words

_K1, _B = 1.2, 0.75
_FRAGMENT_WEIGHT = 0.1
_MEANING_WEIGHT = 60.0  # BM25 points for a cosine of 1
_LONGEST = 2_000  # what follows is material for the skill, not the request

_FILLER = frozenset(
    terms("""able all also assist assistance d find get give help information just kindly know let like ll looking m
    make more need other please plugin possible provide re really show specific specifically tell tool use ve want""")
)
_NAME_JOINTS = re.compile(r"[_.-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_WANTS_KNOWLEDGE = pattern(
    "<<asks_for_knowledge>>",
    re.IGNORECASE,
)
_LOOK_UP = pattern("(?i)<<search_verb>>")
_MATERIAL = re.compile(r"(?<!\w)'.*'(?!\w)|\".*\"|“.*”|‘.*’|「.*」|`.*`|(:\s|：|\n).*", re.DOTALL)
_OBJECT = re.compile(r"\b(?:in|at|for|from|to|into|of|on|near)(?: (?:the|this|an?|my))? (\w+)", re.IGNORECASE)
_TIME = frozenset(
    terms("""today tonight tomorrow now next morning afternoon evening week weekend monday tuesday wednesday thursday
    friday saturday sunday""")
)
_CHINESE_FILLER = pattern("<<unspaced_filler>>")
_CHINESE_TIME = pattern("<<unspaced_day>>")


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> list[list[float]]: ...


@dataclass(frozen=True)
class Candidate:
    name: str
    strong: bool  # the words alone show that the question asks for this skill


class Shortlist:
    def __init__(self, descriptions: Mapping[str, str], encoder: Embedder | None = None) -> None:
        self._skills = [_Profile(name, description) for name, description in descriptions.items()]
        self._encoder = encoder

    def rank(self, question: str, warn: Callable[[str], None] = lambda message: None) -> list[Candidate]:
        """Every skill, best first."""
        if not self._skills:
            return []
        question = question.strip()[:_LONGEST]
        asked = _telling_terms(question)
        by_words, by_fragments = self._words.scores(asked), self._fragments.scores(_fragments(asked))
        request = _MATERIAL.sub(" ", ADDRESS.sub(" ", _LOOK_UP.sub(" ", question)))
        wants_action = not _WANTS_KNOWLEDGE.search(request)
        scored = [
            (
                wants_action and by_words[at] > 0 and skill.is_asked_for(request),
                by_words[at] + _FRAGMENT_WEIGHT * by_fragments[at] + _MEANING_WEIGHT * likeness,
                skill.name,
            )
            for at, (skill, likeness) in enumerate(zip(self._skills, self._likeness(question, warn), strict=True))
        ]
        scored.sort(key=lambda row: row[:2], reverse=True)
        return [Candidate(name, strong) for strong, _, name in scored]

    def _likeness(self, question: str, warn: Callable[[str], None]) -> list[float]:
        if self._encoder:
            try:
                [asked] = self._encoder.embed([question])
                return [sum(map(mul, asked, vector)) for vector in self._vectors]
            except OdsError as error:
                warn(f"{error} Skills were ranked by their words alone.")
        return [0.0] * len(self._skills)

    @cached_property
    def _vectors(self) -> list[list[float]]:
        return self._encoder.embed([skill.text for skill in self._skills]) if self._encoder else []

    @cached_property
    def _words(self) -> "_Index":
        return _Index([skill.terms for skill in self._skills])

    @cached_property
    def _fragments(self) -> "_Index":
        return _Index([_fragments(skill.terms) for skill in self._skills])


class _Profile:
    """What a skill says of itself."""

    def __init__(self, name: str, description: str) -> None:
        self.name = name
        self._title = _NAME_JOINTS.sub(" ", name)
        self._description = description
        self.text = f"{self._title}: {description}"

    @cached_property
    def terms(self) -> list[str]:
        return _telling_terms(self.text)

    def is_asked_for(self, request: str) -> bool:
        """Whether the skill's own words account for the request, apart from what could be its arguments."""
        return self._covers_chinese(request) or self._covers_english(request)

    def _covers_english(self, request: str) -> bool:
        objects = set(_OBJECT.findall(request))
        shared: set[str] = set()
        strays = 0
        for word in words(request):
            found = set(_telling_terms(word))
            if not is_han(word) and found.intersection(self.terms):
                shared |= found.intersection(self.terms)
            elif found and word.casefold() == word and not (word[0].isdigit() or word in objects or found <= _TIME):
                strays += 1
        title = _telling_terms(self._title)
        if not shared.intersection(title) or len(shared) < 3 * strays:
            return False
        # One word will do if it is the skill's subject, unless the name also holds a verb, as word_count does.
        verb = set(terms(self._description)[:1]).intersection(title)
        return len(shared) > 1 or (title[0] in shared and (len(title) == 1 or not verb))

    def _covers_chinese(self, request: str) -> bool:
        """Two of the skill's words, one of them last, where Chinese puts the subject, and one stretch of others."""
        text = "".join(re.findall(f"[{HAN}]", _CHINESE_FILLER.sub("", request)))
        pairs = {at for at in range(len(text) - 1) if text[at : at + 2] in self.terms}
        times = {time.start() for time in _CHINESE_TIME.finditer(text)}
        covered = {at + step for at in pairs | times for step in (0, 1)}
        others = "".join(" " if at in covered else char for at, char in enumerate(text)).split()
        return len(covered) >= 4 and len(others) <= 1 and len(text) - 2 in pairs


class _Index:
    """BM25."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._size = len(documents)
        self._postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
        usual_length = sum(map(len, documents)) / self._size or 1
        for at, document in enumerate(documents):
            damping = _K1 * (1 - _B + _B * len(document) / usual_length)
            for term, count in Counter(document).items():
                self._postings[term].append((at, count * (_K1 + 1) / (count + damping)))

    def scores(self, asked: Iterable[str]) -> list[float]:
        scores = [0.0] * self._size
        for term in dict.fromkeys(asked):
            postings = self._postings.get(term, [])
            rarity = math.log(1 + (self._size - len(postings) + 0.5) / (len(postings) + 0.5))
            for at, weight in postings:
                scores[at] += rarity * weight
        return scores


def _telling_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _FILLER]


def _fragments(stems: Iterable[str]) -> list[str]:
    """Runs of four letters, which match what stems miss: "socialsearch", "crypto", a slip of the keyboard."""
    return [f"<{stem}>"[at : at + 4] for stem in stems for at in range(len(stem) - 1)]
