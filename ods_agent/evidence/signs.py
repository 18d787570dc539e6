"""The signs that a passage answers a question, each as a number near 0 to 1. `ranking` weighs them."""

import math
import re
from typing import NamedTuple

from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.question import Question
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import comparable, is_han, terms
from ods_agent.records import Passage

_POINTS_ELSEWHERE = re.compile(r"(?i)^\W*(see|refer to|for (more|further|details))\b|参见|详见|[?？]$|是什么")
_NEGATED = re.compile(r"\b(not|never|cannot)\b|n[’']t\b")
_INTRODUCES = re.compile(r"(?i)\b(new in|added|introduced|as of|since|(beginning|starting) (with|in))\b")
_LIMIT = re.compile(r"(?i)\b(default|limit(ed)?\b|maximum|up to|at most|between|more than)")
_DEFAULT_OF = re.compile(r"\b[Dd]efault ((?:(?!value|setting)[\w-]+ ){1,4}?)(?:is|of|for|are)\b")
_RELEASE = re.compile(r"\b([A-Z][A-Za-z]+) (\d+(?:\.\d+)+)")
_FULL_DATE = re.compile(r"\d ?年 ?\d+ ?月|\d{4}-\d\d|[a-z] \d+, \d{4}|\d [A-Z][a-z]+ \d{4}")


class Match(NamedTuple):
    """Which of the question's terms a passage has, from its own words outwards. Each set includes those before."""

    reading: Reading
    passage: Passage
    coverage: float
    own: frozenset[str]
    label: frozenset[str]  # its nearest heading, term or caption
    headings: frozenset[str]  # the others, and the page's title
    nearby: frozenset[str]  # the sentences on either side
    paragraph: frozenset[str]


def dates_another_release(match: Match, question: Question) -> bool:
    """Asked when Python 3.8 came out, a sentence on Python 3.9 has nearly every word and the wrong date."""
    asked = dict(_RELEASE.findall(question.text)) if question.wanted == "date" else {}
    return any(
        name in asked and asked[name] not in match.own and not version.startswith(f"{asked[name]}.")
        for name, version in _RELEASE.findall(match.passage.text)
    )


def signs(match: Match, matcher: Matcher, answers: set[str]) -> dict[str, float]:
    """`answers` are the passage's candidates for the kind of answer wanted."""
    passage, reading, question, share = match.passage, match.reading, matcher.question, matcher.share
    own_terms = reading.passage_terms[passage.position]
    chinese = any(map(is_han, own_terms))
    focus = matcher.within(question.focus)
    return {
        "own": share(match.own),
        "own_chinese": share(match.own) * chinese,
        "label": share(match.label - match.own),
        "label_alone": share(matcher.within(reading.label_terms[passage.labels[-1]])) if passage.labels else 0,
        "title_alone": share(matcher.within(reading.label_terms[reading.page.title])),
        "page_named": float(len(reading.subject) > 3 and reading.subject in comparable(question.text)),
        "negated": float(bool(_NEGATED.search(passage.text)) and not _NEGATED.search(question.text)),
        "introduces": float(question.wanted in ("version", "date") and bool(_INTRODUCES.search(passage.text))),
        "limit": float(question.wanted == "number" and bool(answers) and bool(_LIMIT.search(passage.text))),
        "other_default": float(
            question.wanted == "value"
            and any(
                not matcher.as_asked(term) for found in _DEFAULT_OF.findall(passage.text) for term in terms(found)[-1:]
            )
        ),
        "nearby": share(match.nearby - match.headings),
        "paragraph": share(match.paragraph - match.nearby),
        "complete": share(match.headings) ** 3,
        "focus": share(focus & match.label) / share(focus) if focus else 0,
        "key_term": float(matcher.key_term in match.nearby),
        "defines": float(
            any(name in label.partition("(")[0] for name in question.identifiers for label in passage.labels[-3:])
        ),
        "wanted_kind": float(question.wanted != "anything" and bool(answers)),
        "wanted_rare_kind": float(question.wanted in ("value", "version", "path", "command") and bool(answers)),
        "full_date": float(question.wanted == "date" and bool(_FULL_DATE.search(passage.text))),
        "length": math.log(len(own_terms) / (1 + chinese) + 4) / 4,
        "early": 1 / (1 + passage.position / 5),
        "row": float(passage.kind == "row"),
        "fragment": float(passage.kind == "fragment"),
        "code": float(passage.kind == "code"),
        "points_elsewhere": float(bool(_POINTS_ELSEWHERE.search(passage.text))),
        "search_rank": 1 / reading.number,
        "snippet": float(reading.page.snippet_only),
    }
