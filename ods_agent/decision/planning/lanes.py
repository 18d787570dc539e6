"""The keyword rules that pick a lane."""

import re
import unicodedata
from dataclasses import dataclass

from ods_agent.core.records import Lane
from ods_agent.evidence.question import REQUEST, analyse
from ods_agent.language import pattern

_SEARCH = pattern("<<asks_to_search>>", re.IGNORECASE)
_ONLY_A_VERB = pattern(r"(?i)\W*(<<search_verb>>)\W*")
_SUMMARIZE = pattern("<<asks_for_a_summary>>", re.IGNORECASE)
_POINTS_AT_NOTHING = pattern("(?i)<<points_at_nothing>>")
_ASKS, _ASKS_HOW = pattern("(?i)<<opens_a_question>>"), pattern("(?i)<<asks_how_or_why>>")
_POLITE = pattern("(?i)<<polite_request>>")
_FEW_WORDS = 3  # as in "read these files and"
_SAYS_LITTLE = pattern("(?i)<<says_little>>")
_GREETING = pattern("<<greeting>>")
_AFTER_GREETING = re.compile(r"\b(?:there|ods|again|today|later|soon|then|a lot|(?:so|very) much)\b|[吗呀啊啦\W]")


@dataclass(frozen=True)
class LaneRuling:
    lane: Lane
    reason: str
    firm: bool = True  # a model may overrule it only if not
    looks_up: bool = False  # it asks for something to be looked up, which a skill may do as well as a search

    @property
    def open_to_skills(self) -> bool:
        return self.looks_up or not self.firm


def rule_on(question: str, *, has_sources: bool, may_clarify: bool = True) -> LaneRuling:
    if (keyword := _SUMMARIZE.search(question)) and _is_the_request(question, keyword.start()):
        if has_sources:
            return LaneRuling("summarize", f"it says “{keyword[0]}” and gives sources")
        return LaneRuling("research", f"it says “{keyword[0]}” but gives no source")
    if is_greeting(question):
        return LaneRuling("direct", "it is small talk")
    if has_sources:
        return LaneRuling("research", "it gives sources")
    if (keyword := _SEARCH.search(question)) and may_clarify and _ONLY_A_VERB.fullmatch(question):
        return LaneRuling("clarify", "it does not say what to search for", firm=False)
    if keyword:
        return LaneRuling("research", f"it says “{keyword[0]}”", looks_up=True)
    if may_clarify and _is_vague(question):
        return LaneRuling("clarify", "it does not say what it is about", firm=False)
    return LaneRuling("research", "no rule says otherwise", firm=False)


def is_greeting(message: str) -> bool:
    """Whether it is a greeting, thanks or a farewell and nothing else. Other chat is for a model to tell."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", message).casefold())
    rest, greetings = _GREETING.subn(" ", plain)
    return bool(greetings) and not _AFTER_GREETING.sub("", rest)


def _is_the_request(question: str, at: int) -> bool:
    """Whether the verb at this place is what is asked for, and not a word within another question."""
    before = REQUEST.sub("", question[:at]).strip()
    if not before or _POLITE.search(before):
        return len(analyse(before).keywords) <= _FEW_WORDS
    asks = _ASKS.match(question) or _ASKS_HOW.search(question) or question.rstrip().endswith(("?", "？"))
    return not asks and len(analyse(before).keywords) <= _FEW_WORDS


def _is_vague(question: str) -> bool:
    """It asks about "it" or "the best", and has no word that a search could hold on to."""
    return bool(_POINTS_AT_NOTHING.search(question)) and not analyse(_SAYS_LITTLE.sub(" ", question)).terms
