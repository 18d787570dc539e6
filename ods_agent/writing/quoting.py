"""The writer that needs no model: it chooses what to quote, and under which headings."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ods_agent.evidence.answers import candidates
from ods_agent.evidence.conflicts import conflicts
from ods_agent.evidence.question import Question, analyse
from ods_agent.evidence.sentences import leans_back
from ods_agent.evidence.words import terms
from ods_agent.phrases import say
from ods_agent.records import Passage
from ods_agent.report import Block, Report
from ods_agent.writing.quotes import fitting, paragraph, section, tidy
from ods_agent.writing.writer import Brief

_MARGIN = 3.5  # how far below the best score a passage may be and still be quoted
_ELSEWHERE = 0.15  # with less confidence, another page's sentence is on something else
_SHORT, _NEAR = 5, 0.8  # terms of a question; of the best passage's coverage
_PLAIN_KINDS = ("number", "date", "version", "path", "value")  # a sentence without one cannot be the answer
_DETAIL_COVERAGE, _REPEAT = 0.75, 0.65
_DETAILS, _TOPIC_QUOTES, _SUBJECTS = 3, 3, 6
_WEIGHED_FOR_CONFLICT = 6
_NO_SUBJECT = re.compile(r"(?i)[:：]$|^(notes?|tip|warning|table of contents|release date.*|.{80,})$")


class QuotingWriter:
    def write(self, brief: Brief) -> Report:
        if brief.doubtful or not brief.passages:
            return brief.report([])
        body = _summary(brief) if brief.form == "summary" else _by_topic(brief) if brief.topics else _fact(brief)
        return brief.report(body + disagreements(brief, body))

    def reply(self, brief: Brief) -> Report:
        return brief.report([Block(kind="paragraph", text=say(brief.language, "about_ods"))])


def disagreements(brief: Brief, body: Sequence[Block]) -> list[Block]:
    """A section on where the best passages conflict, quoting any side that `body` has not."""
    found = list(conflicts([passage for passage in brief.passages if passage.confidence][:_WEIGHED_FOR_CONFLICT]))[:2]
    shown = {sentence.quote for block in body for sentence in block.sentences if sentence.verdict != "unsupported"}
    sides = dict.fromkeys(
        side for conflict in found for side in (conflict.one, conflict.other) if side.text not in shown
    )
    titles = {source.id: source.title for source in brief.sources}
    lines = [
        say(brief.language, "conflict", titles[c.one.source], c.one_says, titles[c.other.source], c.other_says)
        for c in found
    ]
    heading = say(brief.language, "disagreement")
    quoted = section(heading, list(sides), analyse(brief.question))[1:]
    return (
        [Block(kind="heading", text=heading), *(Block(kind="item", text=line) for line in lines), *quoted]
        if found
        else []
    )


def by_source(brief: Brief, passages: Sequence[Passage]) -> list[Block]:
    asked = analyse(brief.question)
    return [b for s in brief.sources for b in section(s.title, [p for p in passages if p.source == s.id], asked)]


def _fact(brief: Brief) -> list[Block]:
    asked = analyse(brief.question)
    likely = _likely_answers(brief.passages, asked)
    lead = fitting(likely, asked)
    rest = [p for p in likely if p not in lead and p.coverage >= _DETAIL_COVERAGE and p.kind != "fragment"]
    return [
        paragraph(lead, asked),
        *section(say(brief.language, "details"), _telling(rest, lead)[:_DETAILS], asked, in_order=False),
    ]


def _likely_answers(passages: Sequence[Passage], asked: Question) -> list[Passage]:
    """The best passage, the sentence that it leans on, and those that could nearly as well be the answer."""
    best = passages[0]
    others = [passage for passage in passages[1:] if _could_answer(passage, best, asked)]
    if asked.wanted in _PLAIN_KINDS and any(candidates(asked, best.text)):
        others = [passage for passage in others if any(candidates(asked, passage.text))]
    if _says_it_all(best, asked):  # then there is no call to hedge with passages that say less
        others = [p for p in others if _says_it_all(p, asked) or (p.source, p.block) == (best.source, best.block)]
    before = [p for p in passages if (p.source, p.block, p.position + 1) == (best.source, best.block, best.position)]
    return list(dict.fromkeys([best, *(before if leans_back(best.text) else []), *others]))


def _could_answer(passage: Passage, best: Passage, asked: Question) -> bool:
    if passage.kind == "code" or passage.text.endswith((":", "：")) or passage.score <= best.score - _MARGIN:
        return False
    # Another page must show more. Only a long question is a chain, whose last link shares few of its words.
    near = len(asked.terms) > _SHORT or passage.coverage >= _NEAR * best.coverage
    return passage.source == best.source or (near and passage.confidence >= _ELSEWHERE)


def _says_it_all(passage: Passage, asked: Question) -> bool:
    return set(terms(" ".join([*passage.labels, passage.text]))).issuperset(asked.terms)


def _telling(passages: Sequence[Passage], shown: Sequence[Passage]) -> list[Passage]:
    """Those that add something to what has been quoted."""
    said, kept = [set(terms(passage.text)) for passage in shown], []
    for passage in passages:
        own = set(terms(passage.text))
        if all(len(own & other) < _REPEAT * min(len(own), len(other)) for other in said if len(other) > 3):
            said.append(own)
            kept.append(passage)
    return kept


def _by_topic(brief: Brief) -> list[Block]:
    """A lead that speaks to the whole question or else to each topic, then the findings on each."""
    asked = analyse(brief.topics[0].words if brief.form in ("news", "survey") else brief.question)
    found = [[passage for passage in brief.passages if passage.topic == n] for n in range(len(brief.topics) + 1)]
    firsts = [own[0] for own in found[1:] if own]
    if not found[0]:
        lead = firsts if brief.form in ("parts", "comparison") else firsts[:1]
    else:
        lead = fitting(found[0][:2] if brief.form == "comparison" else _likely_answers(found[0], asked), asked)
    facts = [own[0] for topic, own in zip(brief.topics, found[1:], strict=True) if own and not topic.open]
    lead = list(dict.fromkeys(lead + facts * (brief.form == "comparison")))
    body = [paragraph(lead, asked)]
    if brief.form == "comparison":
        body += section(say(brief.language, "differences"), _telling(found[0], lead)[:_TOPIC_QUOTES], asked)
    for topic, own in zip(brief.topics, found[1:], strict=True):
        about = analyse(topic.question)
        rest = [p for p in (own if topic.open or not own else _likely_answers(own, about)) if p not in lead]
        body += (
            section(topic.heading, _telling(rest, lead)[:_TOPIC_QUOTES], about)
            if topic.heading
            else _by_subject(brief, rest, about)
        )
    return body


def _by_subject(brief: Brief, passages: Sequence[Passage], asked: Question) -> list[Block]:
    """Grouped as the sources group them: by section, or by page. News from several pages gets their dates."""
    sources = {source.id: source for source in brief.sources}
    several = len({passage.source for passage in brief.passages}) > 1
    groups: dict[str, list[Passage]] = {}
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.position)):
        source = sources[passage.source]
        titles = [label for label in passage.labels if not _NO_SUBJECT.search(label)]
        dated = f" ({source.published})" if brief.form == "news" and source.published and several else ""
        below = passage.labels[passage.labels.index(titles[-1]) + 1 :] if titles else passage.labels
        groups.setdefault(tidy(titles[-1] if titles else source.title) + dated, []).append(
            replace(passage, labels=below)
        )
    best = sorted(groups, key=lambda heading: -max(passage.score for passage in groups[heading]))[:_SUBJECTS]
    return [block for heading in groups if heading in best for block in section(heading, groups[heading], asked)]


def _summary(brief: Brief) -> list[Block]:
    asked = analyse(brief.question)
    lead = fitting(list({passage.source: passage for passage in reversed(brief.passages)}.values())[::-1], asked)
    return [paragraph(lead, asked), *by_source(brief, [passage for passage in brief.passages if passage not in lead])]
