"""Passages for an open question. No one sentence answers it, so take what the sections on its subject open with."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import analyse
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import is_han, terms, words
from ods_agent.records import Form, Passage, Topic
from ods_agent.text import columns

_SAYS_NOTHING = re.compile(
    r"(?i)^\W*(see|refer to|for (more|further|full|a complete|details|example|instance|information)|to learn|note that"
    r"|if|however|also|but|and|so|thus|as (previously|noted|mentioned)|contributed by|source code|the following|here"
    r"|this (article|section|document|chapter|page)|(new|changed) in version|copyright|table \d)\b"
    r"|\b(below|above|as follows|(is|are) described in)\b|[:：?？]$|参[见看]|详见|如下|下[列面]|本[章节文]"
)
_DEFINES = re.compile(r"\b(is|are) (an?|the|used)\b|\b(provides|allows|implements|means)\b|是一[个种套]|用于|用来")
_CHANGES = re.compile(r"(?i)\b(new|add(ed|s)?|now|support|announc\w+|improve\w*|launch\w*)\b|发布|推出|新增|开源")
_CONTRASTS = re.compile(
    r"(?i)\b(whereas|while|unlike|than|differen\w+|instead of|in place of|versus)\b|而|区别|不同|相比"
)
_TELLING: dict[Form, re.Pattern[str]] = {"news": _CHANGES, "comparison": _CONTRASTS}
_NEWS_HEADING = re.compile(r"(?i)\b(new|highlights?|changes|overview|summary)\b|发布|更新|新")
_ON_SUBJECT = 0.55
_THROUGHOUT = 0.08  # a word in this share of a page's passages is what the page is about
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


def _on_subject(topic: Topic, reading: Reading, matcher: Matcher, form: Form, since: date | None) -> Iterator[Passage]:
    """A topic's own words must be in or above a sentence. Its context, such as a product's name, may be anywhere."""
    asked = frozenset(matcher.weights)
    own, on_page = asked.intersection(terms(topic.words)), asked & reading.vocabulary
    if not own or not all(terms(name)[0] in reading.vocabulary for name in matcher.question.names):
        return
    said = [asked.intersection(found) for found in reading.passage_terms]
    counts = Counter(term for found in said for term in found)
    given = frozenset(
        t for t in on_page if t not in own or (not t[0].isdigit() and counts[t] >= max(4, _THROUGHOUT * len(said)))
    )
    given |= asked.intersection(terms(reading.page.url))

    def fit(label: str) -> float:
        """How nearly a heading or term names the topic, and nothing else. Parts of identifiers do not count."""
        whole_words = {
            term for word in words(label.partition("(")[0]) for term in terms(word)[: None if is_han(word) else 1]
        }
        found = whole_words | (reading.label_terms[label] & own if len(own) > 1 else set())
        if not found & own:
            return 0
        named, alone = (matcher.share(own & some) / matcher.share(own) for some in (found | given, found))
        return named**2 * (0.3 + 0.4 * alone + 0.3 * len(found & asked) / len(found))

    fits, published = {label: fit(label) for label in reading.label_terms}, reading.page.published
    base = 0.1 / reading.number + (0.2 * (1 if published >= since else -1) if since and published else 0)
    into_section: Counter[tuple[str, ...]] = Counter()
    for at, passage in enumerate(reading.passages):
        telling = bool(_TELLING.get(form, _DEFINES).search(passage.text))
        listed = passage.kind == "fragment" and form == "news" and telling
        if (
            not (passage.kind == "sentence" or listed)
            or columns(passage.text) < 35
            or _SAYS_NOTHING.search(passage.text)
        ):
            continue
        path = [reading.page.title, *(label for label in passage.labels if label != reading.page.title)]
        above = asked.intersection(term for label in path for term in reading.label_terms[label])
        coverage = matcher.share(above | said[at] | given)
        if coverage < _ON_SUBJECT or not own & (above | said[at]):
            continue
        heading = max(fits[label] * 0.85**depth for depth, label in enumerate(reversed(path)))
        score = base + coverage + 1.2 * heading + 0.3 * matcher.share(said[at]) - 0.05 * math.log(1 + at)
        score += 0.35 / (1 + into_section[passage.labels] / 2) + (0.6 if form == "comparison" else 0.25) * telling
        score += 0.3 * (form == "news" and any(map(_NEWS_HEADING.search, path[1:] or path)))
        score -= 0.3 * (leans_back(passage.text) and into_section[passage.labels] > 0) + 0.15 * (
            columns(passage.text) > 320
        )
        into_section[passage.labels] += 1
        confidence = coverage if heading >= 0.4 else min(coverage, IN_PASSING)
        yield replace(passage, score=round(score, 3), coverage=round(coverage, 3), confidence=round(confidence, 3))
