"""The form of a question: one fact, several parts, a comparison, or an open look at a subject."""

import re

from ods_agent.core.records import Form, Topic
from ods_agent.decision.planning.recency import RECENCY_WORDS
from ods_agent.evidence.question import REQUEST, analyse
from ods_agent.language import LOCALES, pattern
from ods_agent.language.sentences import sentences
from ods_agent.language.words import terms

MOST_TOPICS = 5

_COMPARISONS = [
    re.compile(form, re.IGNORECASE) for locale in LOCALES.values() for form in getattr(locale, "COMPARISONS", [])
]
_BETWEEN = pattern("<<joins_compared_things>>", re.IGNORECASE)
_NEWS = pattern(
    "<<asks_for_news>>",
    re.IGNORECASE,
)
_OPEN = pattern(
    "<<asks_for_a_survey>>",
    re.IGNORECASE,
)
_FILLER = pattern(
    "<<survey_filler>>",
    re.IGNORECASE,
)
_SETTING = re.compile(r" [io]n ([A-Z]\w+)$")
_ANOTHER_PART = pattern("<<joins_two_questions>>", re.IGNORECASE)


def form_of(question: str) -> tuple[Form, list[Topic]]:
    """The form, and the topics that are each to be researched and reported on."""
    asked = analyse(question).text
    first, *others = _parts(asked)
    form, topics = _form_of_one(first)
    if others:
        topics = topics if form == "comparison" else [Topic(heading=first, words=first, open=form != "fact")]
        subject = " ".join(analyse(first).names or analyse(first).keywords[-2:])
        topics += [Topic(heading=part[0].upper() + part[1:], words=part, context=subject) for part in others]
        return "comparison" if form == "comparison" else "parts", topics[:MOST_TOPICS]
    return form, topics


def _parts(question: str) -> list[str]:
    asking = [sentence for sentence in sentences(question) if sentence.endswith(("?", "？"))]
    parts = [part for whole in (asking if len(asking) > 1 else [question]) for part in _ANOTHER_PART.split(whole)]
    return [part for part in parts if analyse(part).terms] or [question]


def _form_of_one(question: str) -> tuple[Form, list[Topic]]:
    plain = REQUEST.sub("", question).strip(" ?？.。")
    for match in filter(None, (form.fullmatch(plain) for form in _COMPARISONS)):
        things = [re.sub(r"(?i)^(the|an?) ", "", thing.strip()) for thing in _BETWEEN.split(match["things"])]
        if 1 < len(things) <= MOST_TOPICS and all(map(terms, things)):
            # In "SQLite WAL mode and the rollback journal", the first name holds for both.
            owner = analyse(f"of {things[0]}").names[:-1][:1]
            context = " ".join([*owner, match.groupdict().get("aspect") or ""]).strip()
            return "comparison", [Topic(heading=thing, words=thing, context=context, open=True) for thing in things]
    if _NEWS.search(question) or _OPEN.search(question):
        subject = " ".join(analyse(RECENCY_WORDS.sub(" ", _FILLER.sub(" ", plain))).keywords) or plain
        if _NEWS.search(question):
            return "news", [Topic(heading="", words=subject, open=True)]
        # In "autovacuum in PostgreSQL", the name only says where to look.
        setting = _SETTING.search(plain)
        context = setting[1] if setting and subject.endswith(f" {setting[1]}") else ""
        return "survey", [Topic(heading="", words=subject.removesuffix(context).strip(), context=context, open=True)]
    return "fact", []
