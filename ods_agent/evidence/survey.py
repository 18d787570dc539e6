"""Passages for an open question. No one sentence answers it, so take what the sections on its subject open with."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache

from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import analyse
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import comparable, is_han, terms, words
from ods_agent.records import Form, Passage, Topic
from ods_agent.text import columns

_SAYS_NOTHING = re.compile(
    r"(?i)^\W*(see|refer to|for (more|further|full|a complete|details|example|instance|information)|to learn|note that"
    r"|if|however|also|but|and|so|thus|as (previously|noted|mentioned)|contributed by|source code|the following|here"
    r"|this (article|section|document|chapter|page)|(new|changed) in version|copyright|table \d)\b"
    r"|\b(below|above|as follows|(is|are) described in)\b|[:：?？]$|参[见看]|详见|如下|下[列面]|本[章节文]|我们"
)
_ASIDE = re.compile(
    r"^(\(|(Notably|In addition|In particular|Second|Third|Or|Otherwise|Since|Before|As you)\b|.{0,4}这[个是])"
    r"|\b(Table|Section) \d"
)
_DEFINES = re.compile(r"\b(is|are) (an?|the|used)\b|\b(provides|allows|implements|means)\b|^[^，]{0,16}是|用于|用来")
_CHANGES = re.compile(
    r"(?i)\b(new|add(ed|s)?|fix(e[sd])?|now|support|announc\w+|improve\w*|launch\w*)\b|发布|推出|新增|开源"
)
_CONTRASTS = re.compile(
    r"(?i)\b(whereas|while|unlike|than|differen\w+|instead of|in place of|versus|by contrast|faster|slower)\b"
    r"|而|区别|不同|相比"
)
_TELLING: dict[Form, re.Pattern[str]] = {"news": _CHANGES, "comparison": _CONTRASTS}
_DIGEST = r"\b(highlights?|overview|summary)\b|亮点|概述"
_NEWS_HEADINGS = [re.compile(sign, re.IGNORECASE) for sign in (_DIGEST, rf"{_DIGEST}|\b(new|changes)\b|发布|新")]
_ON_SUBJECT, _HEADED = 0.55, 0.4
_THROUGHOUT = 0.08  # a word in this share of a page's passages is what the page is about
_OPENING, _FORMULA = 24, 3  # more sentences of a page that open alike are a set phrase, such as thanks
_CANDIDATES, _MARGIN = 200, 0.9
IN_PASSING = 0.6  # the most confidence in a sentence that stands under no heading on the topic


def survey(
    topic: Topic, readings: Sequence[Reading], count: int, *, form: Form = "survey", since: date | None = None
) -> list[Passage]:
    """The most telling sentences on a topic, best first, spread over sections and sources."""
    matcher = Matcher(analyse(topic.question), readings)
    found = (passage for reading in readings for passage in _on_subject(topic, reading, matcher, form, since))
    best_first = heapq.nlargest(_CANDIDATES, found, key=lambda passage: passage.score)
    waiting = list({p.text: p for p in reversed(best_first) if p.score > best_first[0].score - _MARGIN}.values())[::-1]
    sections: Counter[tuple[int, tuple[str, ...]]] = Counter()
    sources: Counter[int] = Counter()
    chosen: list[Passage] = []
    while waiting and len(chosen) < count:
        best = max(waiting, key=lambda p: p.score - 0.05 * sections[p.source, p.labels] - 0.02 * sources[p.source])
        waiting.remove(best)
        sections[best.source, best.labels] += 1
        sources[best.source] += 1
        chosen.append(best)
    return chosen


class _Sections:
    """How a page's headings stand to a topic."""

    def __init__(self, topic: Topic, reading: Reading, matcher: Matcher) -> None:
        self._reading, self._share, self.asked = reading, matcher.share, frozenset(matcher.weights)
        self.own = self.asked.intersection(terms(topic.words))
        often = max(4, _THROUGHOUT * len(reading.passages))
        # What holds for the whole page: the topic's context, such as a product's name, and what the page is all about.
        self.given = self.asked.intersection(terms(reading.page.url)).union(
            term
            for term in self.asked & reading.vocabulary
            if term not in self.own or (not term[0].isdigit() and len(reading.positions.get(term, ())) >= often)
        )
        self.subject = re.compile(rf"(?ia)(the )?({'|'.join(map(re.escape, topic.words.split()))})(?![\w.-])")
        self.of = cache(self._of)

    def _of(self, labels: tuple[str, ...]) -> tuple[frozenset[str], float, int]:
        """The topic's terms above a passage, how nearly a heading names the topic, and how well they promise news."""
        title = self._reading.page.title
        path = [title, *(label for label in labels if label != title)]
        above = [self.asked & self._reading.label_terms[label] for label in path]
        fits = [self._fit(label) if found & self.own else 0 for label, found in zip(path, above, strict=True)]
        nearest = max(fit * 0.85**depth for depth, fit in enumerate(reversed(fits)))
        return (
            frozenset[str]().union(*above),
            nearest,
            sum(any(map(sign.search, path[1:] or path)) for sign in _NEWS_HEADINGS),
        )

    def _fit(self, label: str) -> float:
        """High if it names the topic and nothing else. A part of an identifier does not name a topic of one word."""
        found = {term for word in words(label.partition("(")[0]) for term in terms(word)[: None if is_han(word) else 1]}
        found |= self._reading.label_terms[label] & self.own if len(self.own) > 1 else set()
        if not found & self.own:
            return 0
        named, alone = (self._share(self.own & some) / self._share(self.own) for some in (found | self.given, found))
        return named**2 * (0.3 + 0.4 * alone + 0.3 * len(found & self.asked) / len(found))


def _on_subject(topic: Topic, reading: Reading, matcher: Matcher, form: Form, since: date | None) -> Iterator[Passage]:
    if not all(terms(name)[0] in reading.vocabulary for name in matcher.question.names):
        return
    sections, published = _Sections(topic, reading, matcher), reading.page.published
    base = 0.1 / reading.number + (0.2 * (1 if published >= since else -1) if since and published else 0)
    base += 0.3 * (reading.subject == comparable(topic.words))
    into_section: Counter[tuple[str, ...]] = Counter()
    openings = Counter(passage.text[:_OPENING] for passage in reading.passages)
    for passage, own_terms in zip(reading.passages, reading.passage_terms, strict=True):
        above, heading, announces = sections.of(passage.labels)
        said, text = sections.asked.intersection(own_terms), passage.text
        coverage = matcher.share(above | said | sections.given)
        if not sections.own & (above | said) or coverage < _ON_SUBJECT:
            continue
        telling = min(len(_TELLING.get(form, _DEFINES).findall(text)), 3 if form == "comparison" else 1)
        is_news = announces + telling + (sections.own <= above | said) + (passage.kind == "fragment") > 1
        to_the_point = {"news": is_news, "comparison": telling}
        quotable = passage.kind == "sentence" or (passage.kind == "fragment" and form == "news" and announces)
        empty = columns(text) < 35 or _SAYS_NOTHING.search(text) or openings[text[:_OPENING]] > _FORMULA
        if empty or not quotable or not to_the_point.get(form, True):
            continue
        earlier = into_section[passage.labels]
        into_section[passage.labels] += 1
        opens_with_it = bool(sections.subject.match(text))
        score = base + coverage + 1.2 * heading + 0.3 * matcher.share(said) + 0.3 * (form == "news") * announces
        score += 0.35 / (1 + earlier / 2) - 0.05 * math.log(1 + passage.position)
        score += (0.5 if form == "news" else 0.25) * telling + opens_with_it * (0.3 if telling else 0.15)
        score -= 0.3 * (earlier > 0 and leans_back(text)) + 0.3 * bool(_ASIDE.search(text))
        score -= 0.15 * (columns(text) > 320)
        confidence = coverage if heading >= _HEADED else min(coverage, IN_PASSING)
        yield replace(passage, score=round(score, 3), coverage=round(coverage, 3), confidence=round(confidence, 3))
