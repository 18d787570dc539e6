"""What "recent" means as a date."""

import re
from datetime import date, timedelta

from ods_agent.language import pattern
from ods_agent.language.numbers import MONTH, numbers_in

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365, "天": 1, "周": 7, "星期": 7, "月": 30, "年": 365}
_COUNTED = re.compile(
    r"\b(?:last|past) (\w{1,9}) (day|week|month|year)s?\b"
    r"|(?:最近|过去|近) ?([\d一两二三四五六七八九十]{1,3}) ?个?(天|周|星期|月|年)",
    re.IGNORECASE,
)
_DAYS_BACK = {
    "today": 1,
    "yesterday": 2,
    "this_week": 7,
    "last_week": 14,
    "this_month": 31,
    "last_month": 62,
    "recently": 30,
    "latest": 365,
}
RECENCY_WORDS = pattern("|".join([_COUNTED.pattern, *(f"<<{cue}>>" for cue in _DAYS_BACK)]), re.IGNORECASE)
# "Today" mostly means "nowadays". It is a date only beside an event, or something that changes by the day.
_OF_THE_DAY = pattern(
    r"(?i)<<asks_for_news>>|\b(?:did|was|were|will|happen\w*|weather|forecast|prices?|rates?|scores?)\b"
    "|了|发生|天气|价|汇率|比分"
)
_TIME_WORDS = pattern(rf"(?i:<<speaks_of_time>>)|{MONTH}|20\d\d")


def speaks_of_time(question: str) -> bool:
    """Small models name a date whatever was asked, and it would hide every older page."""
    return bool(_TIME_WORDS.search(question) or RECENCY_WORDS.search(question))


def since_when(question: str, today: date) -> date | None:
    if counted := _COUNTED.search(question):
        count = next((int(n.value) for n in numbers_in(counted[1] or counted[3]) if n.value.isdigit()), 3)
        return today - timedelta(min(count * _UNIT_DAYS[(counted[2] or counted[4]).lower()], 36_500))
    days = next((days for cue, days in _DAYS_BACK.items() if _has_cue(question, cue)), None)
    return today - timedelta(days) if days else None


def _has_cue(question: str, cue: str) -> bool:
    clauses = filter(pattern(f"(?i)<<{cue}>>").search, re.split(r"[,.;?] |[，。；？]", question))
    return any(cue != "today" or _OF_THE_DAY.search(clause) for clause in clauses)
