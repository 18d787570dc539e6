"""What "recent" means as a date."""

import re
from datetime import date, timedelta

from ods_agent.evidence.numbers import MONTH, numbers_in

_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365, "天": 1, "周": 7, "星期": 7, "月": 30, "年": 365}
_COUNTED = re.compile(
    r"\b(?:last|past) (\w{1,9}) (day|week|month|year)s?\b"
    r"|(?:最近|过去|近) ?([\d一两二三四五六七八九十]{1,3}) ?个?(天|周|星期|月|年)",
    re.IGNORECASE,
)
_DAYS_BACK = {
    r"\btoday\b|今天|今日": 1,
    r"\byesterday\b|昨天": 2,
    r"\b(this|past) week\b|本周|这周": 7,
    r"\blast week\b|上周": 14,
    r"\b(this|past) month\b|本月|这个月": 31,
    r"\blast month\b|上个月": 62,
    r"\b(recent|(?<!least )recently|lately|news)\b|最近(?!的(距离|点|邻))|近期|近来|新闻": 30,
    r"\b(latest|newest|(this|past) year)\b|最新|今年": 365,
}
RECENCY_WORDS = re.compile("|".join([_COUNTED.pattern, *_DAYS_BACK]), re.IGNORECASE)

_TIME_WORDS = re.compile(
    rf"(?i:\b(since|after|new|now|current\w*|last|past|this|ago)\b)|{MONTH}|20\d\d|以来|[今近新年月]|目前|现在"
)


def speaks_of_time(question: str) -> bool:
    """Small models name a date whatever was asked, and it would hide every older page."""
    return bool(_TIME_WORDS.search(question))


def since_when(question: str, today: date) -> date | None:
    if counted := _COUNTED.search(question):
        count = next((int(n.value) for n in numbers_in(counted[1] or counted[3]) if n.value.isdigit()), 3)
        return today - timedelta(min(count * _UNIT_DAYS[(counted[2] or counted[4]).lower()], 36_500))
    days = next((days for words, days in _DAYS_BACK.items() if re.search(words, question, re.IGNORECASE)), None)
    return today - timedelta(days) if days else None
