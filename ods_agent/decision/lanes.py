"""The keyword rules that pick a lane."""

import re
from dataclasses import dataclass

from ods_agent.decision.small_talk import is_greeting, kind_of_chat
from ods_agent.evidence.question import analyse
from ods_agent.records import Lane

_SEARCH = re.compile(r"\b(search|look up|latest|news|recent(ly)?)\b|搜索|搜一下|查一下|最新|新闻|最近", re.IGNORECASE)
_ONLY_A_VERB = re.compile(r"(?i)\W*(search( for)?|look up|搜索|[搜查]一下)\W*")
_SUMMARIZE = re.compile(
    r"\b(summari[sz]e|sum up|summary of|tl;?dr|write a report)\b|总结|汇总|概括|写一?[份篇个]?报告", re.IGNORECASE
)
_POINTS_AT_NOTHING = re.compile(
    r"(?i)^(?=\W*(wh|how|is|does|can|tell|explain|compare)).*\b(it|this|that|them|one|best)\b|这个|那个|哪个|它"
)
_SAYS_LITTLE = re.compile(
    r"(?i)\b(one|best|better|good|work(s|ing)?|use|fix|mean|cost|fast(er)?|new|thing|install|compare|safe|more|choose)\b"
    r"|这个|那个|它|[更最比较]*好|用|办|弄|修|意思|东西|[？?]"
)


@dataclass(frozen=True)
class Ruling:
    lane: Lane
    reason: str
    firm: bool = True  # a model may overrule it only if not


def rule_on(question: str, *, has_sources: bool, may_clarify: bool = True) -> Ruling:
    if keyword := _SUMMARIZE.search(question):
        if has_sources:
            return Ruling("summarize", f"it says “{keyword[0]}” and gives sources")
        return Ruling("research", f"it says “{keyword[0]}” but gives no source")
    if is_greeting(question):
        return Ruling("direct", "it is small talk")
    if has_sources:
        return Ruling("research", "it gives sources")
    if (keyword := _SEARCH.search(question)) and may_clarify and _ONLY_A_VERB.fullmatch(question):
        return Ruling("clarify", "it does not say what to search for", firm=False)
    if keyword:
        return Ruling("research", f"it says “{keyword[0]}”")
    if may_clarify and _is_vague(question):
        return Ruling("clarify", "it does not say what it is about", firm=False)
    if kind := kind_of_chat(question):
        return Ruling("direct", f"it looks like {kind}", firm=False)
    return Ruling("research", "no rule says otherwise", firm=False)


def _is_vague(question: str) -> bool:
    """It asks about "it" or "the best", and has no word that a search could hold on to."""
    return bool(_POINTS_AT_NOTHING.search(question)) and not analyse(_SAYS_LITTLE.sub(" ", question)).terms
