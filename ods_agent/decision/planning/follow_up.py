"""Making a follow-up such as "and on Windows?" into a question that stands alone, by rule."""

import re

from ods_agent.evidence.question import analyse
from ods_agent.language import pattern
from ods_agent.language.small_talk import is_greeting
from ods_agent.language.words import is_han

_ELLIPSIS = pattern(r"(?i)\W*(?:<<opens_a_follow_up>>)+(.+?)[\s呢?？.。]*|(.+?)呢\W*")
_PREPOSITION = re.compile(r"(?i)(on|in|for|with|under|at|from|since|before|after) ")
_ASKS = pattern("(?i)<<opens_a_question>>")
_OWNED = re.compile(r"(.+?)的.+?([是有在为].*)")  # whose, and what is asked of it
_POINTS_BACK = pattern("(?i)<<points_back>>")


def standing_alone(follow_up: str, earlier: str) -> str:
    before = analyse(earlier)
    match = _ELLIPSIS.fullmatch(follow_up)
    rest = (match[1] or match[2]).strip() if match else follow_up
    if match and not _ASKS.match(rest):
        return _swapped(earlier, rest)
    if is_greeting(earlier) or (analyse(rest).names and not _POINTS_BACK.search(rest)):
        return follow_up
    if (owned := _OWNED.fullmatch(earlier)) and re.match("[它他她]", rest):
        return owned[1] + rest[1:]
    subject = " ".join(before.names or before.keywords[: 1 if is_han(earlier) else None][-3:])
    return f"{rest[0].upper()}{rest[1:].rstrip('?？ ')} ({subject})?"


def _swapped(earlier: str, new: str) -> str:
    """The earlier question with `new` in place of its counterpart, or added if it has none."""
    stem, names = earlier.rstrip("?？.。 "), analyse(earlier).names
    mark = earlier[len(stem) :].strip()
    if preposition := _PREPOSITION.match(new):
        # The last phrase with the same preposition.
        if old := re.fullmatch(rf"(?is)(.*)\b{preposition[1]} (?:the )?\S+(?-i:(?: [A-Z\d]\S*)*)(.*)", stem):
            return f"{old[1]}{new}{old[2]}{mark}"
    elif (new_names := analyse(f"of {new}").names) and names:
        alike = [name for name in names if _kind(name) == _kind(new_names[0])]
        if alike and new_names[0] not in names:
            head, _, tail = stem.rpartition(alike[-1])
            return f"{head}{new_names[0] if is_han(new[-1]) else new}{tail}{mark}"
    if (owned := _OWNED.fullmatch(earlier)) and is_han(new):
        return f"{owned[1]}的{new}{owned[2]}"
    return f"{stem} {new}{mark}"


def _kind(name: str) -> str:
    return "number" if name[0].isdigit() else "identifier" if "_" in name else "name"
