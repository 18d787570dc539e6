"""The form of a question: one fact, several parts, a comparison, or an open look at a subject."""

import re
from collections.abc import Sequence

from ods_agent.decision.recency import RECENCY_WORDS
from ods_agent.evidence.question import REQUEST, analyse
from ods_agent.evidence.sentences import sentences
from ods_agent.evidence.words import language_of, terms
from ods_agent.phrases import say
from ods_agent.records import Form, Topic
from ods_agent.text import one_line

MOST_TOPICS = 5

_ASPECT = r"(?: (?P<aspect>(?:in|for|when|on|regarding|as) .+))?"
_COMPARISONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:compare|contrast|comparison of|.*\b(?:differences?|trade-?offs?) between) (?P<things>.+?){_ASPECT}",
        rf"how (?:do|does|is|are) (?P<things>.+?) (?:differ|compare|different){_ASPECT}",
        rf"how (?:do|does|is|are) (?P<things>.+? (?:differ|different|compare) (?:from|to|with) .+?){_ASPECT}",
        rf"(?P<things>[^,]+? (?:vs\.?|versus) .+?){_ASPECT}",
        r"(?:比较|对比)(?:一下)?(?P<things>.+?)(?:的?(?:区别|差异|异同|不同|优缺点|优劣))?",
        r"(?P<things>.+?)(?:之间)?(?:的|有什么|有何|有哪些)(?:区别|差异|异同|不同|对比|比较)(?:是什么|在哪里?)?",
    )
]
_BETWEEN = re.compile(
    r",? (?:(?:differ|different|compare) )?(?:and|with|to|from|vs\.?|versus) |, |[和与跟、]", re.IGNORECASE
)
_NEWS = re.compile(
    r"\bwhat(?:'s| is| are| has| have)? (?:the )?(?:new|changed|happening)\b|\b"
    r"(?:new features|developments|trends|news)\b"
    r"|\b(?:recent|latest) (?:changes|advances|work|research|projects|updates)\b"
    r"|新特性|新功能|新变化|新闻|动态|进展|值得关注|(?:最近|近期).{0,12}有(?:什么|哪些)",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"^\W*(?:please )?(?:tell me about|describe|summari[sz]e|explain(?! (?:why|wh\w+)\b)|write an? (?:\w+ )?report)\b"
    r"|\b(?:overview of|introduction to|pros and cons)\b"
    r"|^how (?:does|do) (?:\S+ ){1,5}work(?: (?:in|on) \S+(?: \S+)?)?\W*$"
    r"|^what are the (?:main )?(?:(?:dis)?advantages|benefits|drawbacks|limitations|features)\b"
    r"|^(?:请|帮我)*(?:介绍|概述|总结|汇总|写一?[份篇个]?(?:关于.*)?报告)|(?:如何|怎样|怎么)工作|工作原理|优缺点",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:what|new|changed|happening|features|developments|trends|changes|advances|updates|notable|main|overview"
    r"|introduction|pros and cons|work(?=\W*$| [io]n ))\b|'s\b"
    r"|新特性|新功能|新变化|动态|进展|值得关注的?|概述|的?报告|的?工作原理",
    re.IGNORECASE,
)
_SETTING = re.compile(r" [io]n ([A-Z]\w+)$")
_ANOTHER_PART = re.compile(r",\s+and (?=(?:wh\w+|how|is|are|does|do|did|can)\b)|[，,](?:以及|另外|还有)", re.IGNORECASE)
_FACETS = ("facet_overview", "facet_workings", "facet_usage", "facet_limits")


def form_of(question: str, *, deep: bool) -> tuple[Form, list[Topic]]:
    """The form, and the topics that are each to be researched and reported on."""
    asked = analyse(question).text
    first, *others = _parts(asked)
    form, topics = _form_of_one(first)
    if others:
        topics = topics if form == "comparison" else [Topic(heading=first, words=first, open=form != "fact")]
        subject = " ".join(analyse(first).names or analyse(first).keywords[-2:])
        topics += [Topic(heading=part[0].upper() + part[1:], words=part, context=subject) for part in others]
        return "comparison" if form == "comparison" else "parts", topics[:MOST_TOPICS]
    if deep and form != "comparison":
        language, subject = language_of(asked), topics[0].question if topics else " ".join(analyse(asked).keywords)
        facets = [say(language, facet).split("|") for facet in _FACETS]
        return form, [
            *topics,
            *(Topic(heading=name, words=cues, context=subject, open=True, optional=True) for name, cues in facets),
        ]
    return form, topics


def as_topics(sections: Sequence[str]) -> list[Topic]:
    """The sections that a model planned."""
    return [
        Topic(heading=words[:100], words=words[:200]) for words in map(one_line, sections[:MOST_TOPICS]) if terms(words)
    ]


def _parts(question: str) -> list[str]:
    asking = [sentence for sentence in sentences(question) if sentence.endswith(("?", "？"))]
    parts = [part for whole in (asking if len(asking) > 1 else [question]) for part in _ANOTHER_PART.split(whole)]
    return [part for part in parts if analyse(part).terms] or [question]


def _form_of_one(question: str) -> tuple[Form, list[Topic]]:
    plain = REQUEST.sub("", question).strip(" ?？.。")
    for match in filter(None, (pattern.fullmatch(plain) for pattern in _COMPARISONS)):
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
