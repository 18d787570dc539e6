"""The keyword rules that pick a lane."""

import re
from dataclasses import dataclass

from ods_agent.decision.small_talk import is_greeting, kind_of_chat
from ods_agent.records import Lane

_SEARCH = re.compile(r"\b(search|look up|latest|news|recent(ly)?)\b|搜索|搜一下|查一下|最新|新闻|最近", re.IGNORECASE)
_SUMMARIZE = re.compile(
    r"\b(summari[sz]e|sum up|summary of|tl;?dr|write a report)\b|总结|汇总|概括|写一?[份篇个]?报告", re.IGNORECASE
)


@dataclass(frozen=True)
class Ruling:
    lane: Lane
    reason: str
    firm: bool = True  # a model may overrule it only if not


def rule_on(question: str, *, has_sources: bool) -> Ruling:
    if keyword := _SUMMARIZE.search(question):
        if has_sources:
            return Ruling("summarize", f"it says “{keyword[0]}” and gives sources")
        return Ruling("research", f"it says “{keyword[0]}” but gives no source")
    if is_greeting(question):
        return Ruling("direct", "it is small talk")
    if has_sources:
        return Ruling("research", "it gives sources")
    if keyword := _SEARCH.search(question):
        return Ruling("research", f"it says “{keyword[0]}”")
    if kind := kind_of_chat(question):
        return Ruling("direct", f"it looks like {kind}", firm=False)
    return Ruling("research", "no rule says otherwise", firm=False)
