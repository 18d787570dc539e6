"""Making search queries by rule, and vetting those that a model proposes."""

import re
from collections.abc import Iterable, Sequence

from ods_agent.core.records import Topic
from ods_agent.core.text import ADDRESS, columns, is_web_address, one_line, shorten
from ods_agent.decision.decider import Progress, Request
from ods_agent.evidence.question import OPERATOR, REQUEST, analyse
from ods_agent.language import pattern, say
from ods_agent.language.detection import language_of
from ods_agent.language.words import comparable, terms, words

MAX_QUERIES = 3
_LONGEST_QUERY = 200
_ENOUGH_SHARED = 3  # words; a long question tells much that no query needs
_PLACEHOLDER = pattern(
    "<<is_no_query>>",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<![\w.-])20\d\d(?![a-zA-Z\d.-])年?")


def first_queries(question: str, topics: Sequence[Topic] = ()) -> list[str]:
    """The question itself, then one for each topic."""
    asked = analyse(question)
    query = REQUEST.sub("", asked.text).strip() or asked.text
    if columns(query) > _LONGEST_QUERY:
        query = " ".join(asked.keywords)
    queries = {_identity(text): text for text in reversed([query, *(_query_for(topic) for topic in topics)])}
    return [_with_operators(text, question) for text in reversed(queries.values()) if text]


def _query_for(topic: Topic) -> str:
    """An open question about a numbered version is answered by its release notes."""
    versioned = topic.open and not topic.heading and re.search(r"(?<!\S)v?\d{1,2}(\.\d+)*$", topic.words)
    return f"{topic.question} {say(language_of(topic.words), 'cue_news')}" if versioned else topic.question


def on_subject(query: str, subject: str) -> str:
    """A query that has lost its subject would find pages on anything."""
    return query if not subject or set(terms(subject)).intersection(terms(query)) else f"{subject} {query}"


def anchored(queries: list[str], question: str) -> list[str]:
    """A model's queries, joined by the rule's own if they have strayed from the question's words."""
    asked = set(analyse(question).terms)
    shared = len(asked.intersection(terms(" ".join(queries))))
    if queries and (shared >= _ENOUGH_SHARED or 3 * shared >= len(asked)):
        return queries
    translated = any(language_of(query) != language_of(question) for query in queries)  # then none has strayed
    return [*(queries if translated else queries[: MAX_QUERIES - 1]), *first_queries(question)]


def vetted(proposed: Iterable[str], request: Request, used: Sequence[str] = (), *, recent: bool = False) -> list[str]:
    """The proposals that are real, new queries. For a question about recent things, a model's past years go."""

    def unless_stale(year: re.Match[str]) -> str:
        return (
            "" if recent and int(year[0][:4]) < request.today.year and year[0][:4] not in request.question else year[0]
        )

    seen = {_identity(query) for query in used}
    queries = []
    for proposal in map(one_line, proposed):
        text = one_line(_YEAR.sub(unless_stale, ADDRESS.sub(" ", proposal)))
        query = _with_operators(text, request.question)
        if not _PLACEHOLDER.match(text) and _identity(query) not in seen:
            seen.add(_identity(query))
            queries.append(query)
    return queries[:MAX_QUERIES]


def safe_for_web(queries: Sequence[str], progress: Progress) -> list[str]:
    """Once the user's files have been read, a web query keeps only words that the user or the web supplied."""
    if not progress.has_private_words:
        return list(queries)
    public = [reading.vocabulary for reading in progress.all_readings if is_web_address(reading.page.url)]
    known = frozenset(
        terms(" ".join([progress.whole_question, progress.request.question, *progress.plan.queries]))
    ).union(*public)
    stripped = (OPERATOR.sub(" ", query) for query in queries)
    return [
        " ".join(word for word in words(query) if terms(word) and known.issuperset(terms(word))) for query in stripped
    ]


def _with_operators(query: str, question: str) -> str:
    query = shorten(query, _LONGEST_QUERY).removesuffix("…")
    return " ".join([query, *(operator for operator in OPERATOR.findall(question)[:3] if operator not in query)])[:400]


def _identity(query: str) -> frozenset[str]:
    return frozenset(comparable(query).split())
