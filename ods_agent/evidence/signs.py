"""The signs that a passage answers a question, each as a number near 0 to 1. `ranking` weighs them."""

import math
import re
from dataclasses import dataclass

from ods_agent.evidence.answers import candidates
from ods_agent.evidence.matching import Matcher
from ods_agent.evidence.reading import Reading
from ods_agent.evidence.words import is_han
from ods_agent.records import Passage

_POINTS_ELSEWHERE = re.compile(r"(?i)^\W*(see|refer to|for (more|further|details))\b|参见|详见|[?？]$")


@dataclass(frozen=True)
class Match:
    """Which of the question's terms a passage has, from its own words outwards. Each set includes those before."""

    reading: Reading
    passage: Passage
    own: frozenset[str]
    label: frozenset[str]  # its nearest heading, term or caption
    headings: frozenset[str]  # the others, and the page's title
    nearby: frozenset[str]  # the sentences on either side
    paragraph: frozenset[str]


def signs(match: Match, matcher: Matcher) -> dict[str, float]:
    passage, reading, question, share = match.passage, match.reading, matcher.question, matcher.share
    own_terms = reading.passage_terms[passage.position]
    has_kind = question.wanted != "anything" and any(candidates(question, passage.text))
    focus = matcher.within(question.focus)
    return {
        "own": share(match.own),
        "label": share(match.label - match.own),
        "nearby": share(match.nearby - match.headings),
        "paragraph": share(match.paragraph - match.nearby),
        "complete": share(match.headings) ** 3,
        "focus": share(focus & match.label) / share(focus) if focus else 0,
        "wanted_kind": float(has_kind),
        "wanted_rare_kind": float(has_kind and question.wanted in ("value", "version", "path")),
        "key_term": float(matcher.key_term in match.nearby),
        "defines": float(
            any(label.startswith(name) for name in question.names for label in passage.labels[-1:] if "_" in name)
        ),
        "length": math.log(len(own_terms) / (2 if own_terms and is_han(own_terms[-1]) else 1) + 4) / 4,
        "fragment": float(passage.kind == "fragment"),
        "code": float(passage.kind == "code"),
        "points_elsewhere": float(bool(_POINTS_ELSEWHERE.search(passage.text))),
        "search_rank": 1 / reading.number,
        "snippet": float(reading.page.snippet_only),
    }
