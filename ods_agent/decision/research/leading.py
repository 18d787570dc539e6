"""Which sentences could lead a report, and whether the first very likely answers the question. It goes by words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ods_agent.core.records import Evidence, Link, Passage, Topic
from ods_agent.decision.decider import Plan
from ods_agent.evidence import news
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.leads import leads
from ods_agent.evidence.ranking import Ranking
from ods_agent.evidence.sureness import is_sure
from ods_agent.language.words import terms

_RELEASE = re.compile(r"(?<![\d.])\d{1,3}(?!\d)")


def is_dated(question: str, plan: Plan) -> bool:
    """Whether news is wanted by its date. A question about one release wants it whenever that was."""
    return bool(plan.since) or not _RELEASE.search(question)


def leads_for(question: str, plan: Plan, rankings: Mapping[str, Ranking], readings: Sequence[Reading]) -> Evidence:
    """Evidence that has no excerpts yet. `rankings` has the question and those of its topics."""
    whole, topics = rankings[question], [rankings[topic.question] for topic in plan.topics]
    best = news.entries(topics[0], readings, dated=is_dated(question, plan)) if plan.form == "news" else []
    best = best or leads(whole, readings)
    links = {reading.number: reading.page.links for reading in readings}
    pointers = [passage for passage in best if _only_points(passage, links[passage.source])]
    best = [passage for passage in best if passage not in pointers] + pointers
    sure = plan.form == "fact" and is_sure(best, whole.words, readings) and best[0] not in pointers
    if plan.form in ("parts", "comparison"):
        own = [_leads_on(topic, ranking, readings) for topic, ranking in zip(plan.topics, topics, strict=True)]
        best += [replace(passage, topic=number) for number, some in enumerate(own, 1) for passage in some[:3]]
        parts = zip(own, topics, strict=True)
        sure = plan.form == "parts" and all(is_sure(some, ranking.words, readings) for some, ranking in parts)
    on_subject = any(ranking.words.on_subject for ranking in [whole, *topics])
    return Evidence(leads=best, on_subject=on_subject, sure=sure)


def _only_points(passage: Passage, links: Sequence[Link]) -> bool:
    """A link's words may have all of the question, but the answer is where it leads."""
    return 2 * sum(len(text) for text in {link.text for link in links} if text in passage.text) > len(passage.text)


def _leads_on(topic: Topic, ranking: Ranking, readings: Sequence[Reading]) -> list[Passage]:
    """Those that have a word of the topic itself, and not only of its context."""
    own = set(terms(topic.words)).difference(terms(topic.context)) or set(terms(topic.words))
    return [p for p in leads(ranking, readings) if own & ranking.words.found_in(" ".join([*p.labels, p.text]))]
