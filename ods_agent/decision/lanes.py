"""The keyword rules that pick a lane."""

import re
from dataclasses import dataclass

from ods_agent.records import Lane

_SEARCH = re.compile(r"\b(search|look up|latest|news|recent(ly)?)\b|搜索|搜一下|查一下|最新|新闻|最近", re.IGNORECASE)
_SUMMARIZE = re.compile(
    r"\b(summari[sz]e|sum up|summary of|tl;?dr|write a report)\b|总结|汇总|概括|写一?[份篇个]?报告", re.IGNORECASE
)
_SMALL_TALK = re.compile(
    r"(\W*(hi|hello|hey|thanks|thank you|good ?(morning|afternoon|evening|night|bye)|bye|ok(ay)?|there|ods|how are you"
    r"|who are you|what can you do|你好|您好|嗨|谢谢你?|再见|早上好|晚上好|你是谁|你能做什么|[吗呀啊]))+\W*",
    re.IGNORECASE,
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
    if len(question) < 100 and _SMALL_TALK.fullmatch(question):
        return Ruling("direct", "it is small talk")
    if has_sources:
        return Ruling("research", "it gives sources")
    if keyword := _SEARCH.search(question):
        return Ruling("research", f"it says “{keyword[0]}”")
    return Ruling("research", "no rule says otherwise", firm=False)
