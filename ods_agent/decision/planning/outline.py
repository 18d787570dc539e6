"""The outline of deep research: its sections, each with its own question and queries."""

import re
from collections import Counter
from collections.abc import Sequence

from ods_agent.core.records import Form, Topic
from ods_agent.core.text import ADDRESS, one_line, shorten
from ods_agent.decision.decider import Plan, SectionPlan
from ods_agent.decision.planning.forms import form_of
from ods_agent.decision.planning.queries import MAX_QUERIES, first_queries, on_subject
from ods_agent.evidence.question import analyse
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.language.sentences import sentences
from ods_agent.language.words import comparable, terms, words

MOST_SECTIONS = 8
_TITLE_COLUMNS, _SUBJECT_WORDS = 160, 2
_FACETS = ("facet_workings", "facet_usage", "facet_limits")
_BETWEEN_PARTS = re.compile(r"[;；]|(?:^|(?<=[\s:：。？]))[(（]?[1-9][.)）、] ?(?=\D)|\n\s*[-*] ")


def outline_by_rule(question: str) -> list[SectionPlan]:
    """The question's own parts, or else the usual sides of its subject. News is one list, and needs none."""
    if len(parts := _parts_of(question)) > 1:
        return _distinct([_for_part(part, parts[:at]) for at, part in enumerate(parts)])
    form, topics = form_of(question)
    if form == "news":
        return []
    if form in ("parts", "comparison"):
        return _distinct([_for_topic(topic, "fact" if not topic.open else "survey") for topic in topics])
    subject, language = topics[0].question if topics else " ".join(analyse(question).keywords), language_of(question)
    overview = SectionPlan(
        title=say(language, "overview"),
        question=question,
        queries=first_queries(question, topics),
        subject=_subject_of(question),
        form=form,
        topics=topics,
    )
    facets = [say(language, facet).split("|") for facet in _FACETS]
    sides = [Topic(heading=name, words=cues, context=subject, open=True, optional=True) for name, cues in facets]
    return [overview, *(_for_topic(side, "survey") for side in sides)]


def outline_from(proposed: Sequence[tuple[str, list[str]]], question: str, form: Form) -> list[SectionPlan]:
    """From a model's titles and queries. One section alone is no outline."""
    sections = _distinct([_for_title(title, queries, question, form) for title, queries in proposed])
    return sections if len(sections) > 1 else []


def with_titles(plan: Plan, titles: Sequence[str], question: str) -> Plan:
    """As the user has edited it. A section whose title stands keeps its queries."""
    known = {section.title: section for section in plan.sections}
    return plan.with_outline(_distinct([known.get(t) or _for_title(t, [], question, plan.form) for t in titles]))


def with_queries(outline: Sequence[SectionPlan], queries: Sequence[str]) -> list[SectionPlan]:
    """A model gave queries but no sections, so each query joins the section that it is nearest to."""
    questions = [section.question for section in outline]
    joined = [section.model_copy(deep=True) for section in outline]
    for query in queries if outline else []:
        nearest = joined[questions.index(_nearest(questions, query))]
        if query not in nearest.queries:
            nearest.queries.append(query)
    return joined


def _distinct(outline: list[SectionPlan]) -> list[SectionPlan]:
    first: dict[str, SectionPlan] = {}
    for section in outline:
        if terms(section.title):
            first.setdefault(comparable(section.title), section)
    return list(first.values())[:MOST_SECTIONS]


def _parts_of(question: str) -> list[str]:
    """Each thing that is asked, with the sentences that lead up to it."""
    parts: list[str] = []
    background = ""
    for piece in _BETWEEN_PARTS.split(ADDRESS.sub(" ", question)):
        said = sentences(one_line(piece))
        for at, sentence in enumerate(said, 1):
            background = f"{background} {sentence}".strip()
            if (sentence.endswith(("?", "？")) or at == len(said)) and not sentence.endswith((":", "：")):
                parts.append(background)
                background = ""
    return [part for part in parts if analyse(part).terms]


def _for_part(part: str, before: Sequence[str]) -> SectionPlan:
    """A part that names nothing is about what the last one named."""
    named = next((text for text in [part, *reversed(before)] if analyse(text).names), (before or [part])[0])
    subject = _subject_of(named)
    question = on_subject(part, subject)
    form, topics = form_of(question)
    title = shorten(sentences(part)[-1], _TITLE_COLUMNS)
    return SectionPlan(
        title=title[0].upper() + title[1:],
        question=question,
        queries=[on_subject(query, subject) for query in first_queries(question, topics)[:MAX_QUERIES]],
        subject=subject,
        form=form,
        topics=topics,
    )


def _for_title(written: str, queries: list[str], question: str, form: Form) -> SectionPlan:
    title = shorten(ADDRESS.sub(" ", written).strip("# "), _TITLE_COLUMNS)
    queries, parts = queries or [title], _parts_of(question)
    subject = _subject_in(queries, _nearest(parts, " ".join([title, *queries])) if len(parts) > 1 else question)
    return SectionPlan(
        title=title,
        question=on_subject(title, subject),
        queries=[on_subject(query, subject) for query in queries],
        subject=subject,
        form="news" if form == "news" else "survey",
        topics=[Topic(heading=title, words=title, context=subject, open=True, optional=True)],
        in_own_words=False,
    )


def _for_topic(topic: Topic, form: Form) -> SectionPlan:
    return SectionPlan(
        title=shorten(topic.heading, _TITLE_COLUMNS),
        question=topic.question,
        queries=first_queries(topic.question),
        subject=_subject_of(topic.context or topic.words),
        form=form,
        topics=[topic] if topic.open else [],
        optional=topic.optional,
    )


def _nearest(parts: Sequence[str], text: str) -> str:
    wanted = set(terms(text))
    return max(parts, key=lambda part: len(wanted.intersection(terms(part))))


def _subject_of(text: str) -> str:
    asked = analyse(text)
    return " ".join(asked.names[:_SUBJECT_WORDS] or asked.keywords[-_SUBJECT_WORDS:])


def _subject_in(queries: Sequence[str], question: str) -> str:
    """The question's words that the queries use most, its names before the rest."""
    asked = analyse(question)
    counts = Counter(word for query in queries for word in dict.fromkeys(words(query)))
    shared = [word for word, _ in counts.most_common() if terms(word) and terms(word)[0] in terms(question)]
    named = [word for word in shared if terms(word)[0] in terms(" ".join(asked.names))]
    if named or (shared and not asked.names):
        return " ".join((named or shared)[:_SUBJECT_WORDS])
    translated = language_of(" ".join(queries)) != language_of(question)
    return "" if translated and not asked.names else _subject_of(question)
