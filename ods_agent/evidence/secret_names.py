"""What a label such as "Password" says of the values that stand under it or beside it."""

import re
from collections.abc import Sequence
from typing import Literal

from ods_agent.core.keys import REDACTED
from ods_agent.language import pattern

# How much is hidden: every value; every single word; numbers; or all, but only if one of them looks like a secret.
Kind = Literal["password", "key", "pin", "pin_or_postcode", "perhaps"]

_ANY_NAME = pattern("<<name_of_a_secret>>|<<name_of_a_password>>").pattern
# One of these stands in every name, in lower case. They are far quicker to find than a name is.
_STARTS = {*re.findall(r"(?:^|[|:])(\w{2,})", re.sub(r"\(\?:\w+\)\?", "?", _ANY_NAME)), "pass", "pw", "pin", "bearer"}
_SIGNS = tuple(sorted(sign for sign in _STARTS if not any(sign.startswith(other) for other in _STARTS - {sign})))
NAME = rf"(?:{_ANY_NAME}|(?<![a-z])(?:pass|pw)(?![a-z]))"
_SOME_NAME = re.compile(rf"{NAME}|bearer|(?<![a-z])pin(?![a-bd-z])")

_WHICH = r"s?(?:[ _#-]*\d+| (?:for|of|to) .+| ?[(（/].*| [-–] .+)?[:：*]?"  # as in "Password 2" and "Password (old)"
_ABOUT_ONE = pattern(
    r"(?i)\b(?:requires?|needs?|has|uses?|(?:re)?set|changed?|updated?|forgot(?:ten)?|last|days|is|with(?:out)?)\b"
    r"|是否|需要|修改|重置|忘记|上次"
)
_KINDS: list[tuple[Kind, re.Pattern[str]]] = [
    ("password", pattern(rf"(?i)(?:.*<<name_of_a_password>>|pw){_WHICH}")),
    (
        "key",
        pattern(rf"(?i).*(?:(?:api|access|secret)[ _-]?key|(?:api|access|client)[ _-]?(?:token|secret)|密钥){_WHICH}"),
    ),
    ("pin_or_postcode", pattern(r"(?i)pin ?code")),  # in India that is one of six digits
    ("pin", pattern(rf"(?i)(?:.*[ _])?pin(?: ?(?:code|number|码))?{_WHICH}")),
    ("perhaps", pattern(rf"(?i).*(?:{NAME}(?:[ _-]?key)?{_WHICH}|<<name_of_a_password>>.*)")),
]
_LONGEST_NAME = 50
_SHORTEST = 4  # characters; "yes" and "n/a" are no passwords

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_ORDINARY = re.compile(
    r"(?i)(?:\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d{4}[-/年]\d\d?月?"
    rf"|(?:\d\d?[ -])?{_MONTH}[ -](?:\d\d?,? )?\d{{2,4}})(?:[ T,]+\d\d?:[\d:.+Z-]+(?: ?[ap]m)?)?"
    r"|(?:(?:every|after|in|min(?:imum)?\.?|max(?:imum)?\.?|at least) )?[\d.+-]+ "
    r"(?:minute|hour|day|week|month|year|char(?:acter)?|digit)s?(?: ago)?|每?\d+ ?(?:天|个月|年|位)"
    r"|(?:yes|no|not|same as|see)[ ,][a-z ]+|[\W_]+|[$€£¥][\d,.]+|[\d.]+%|(?:var)?char\(\d+\)"
    r"|true|false|none|null|always|never|sometimes|required|optional|mandatory|(?:en|dis)abled|(?:un)?supported"
    r"|unknown|expired|pending|(?:un)?changed|weak|medium|strong|daily|weekly|monthly|quarterly|yearly|annually"
    r"|string|text|boolean|不?需要|不?支持|[已未]设置|从不过期|永不过期"
)
_PLACEHOLDER = re.compile(r"(?i:your|xxxx|placeholder|change_?-?me)|\*\*\*")
_SAMPLE = re.compile(
    r"^(?:[$/]|%[(s]|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|\d+-\w+$)|[<>{}]"
    r"|(?i:example|sample|dummy|^(?:scram-)?sha-?\d+$|^(?:my|the)?[_-]?(?:pass(?:word)?|secret|token)[_-]?\d{0,3}$)"
)


def is_filled_in(key: str) -> bool:
    return not _PLACEHOLDER.search(key)


def is_real(value: str) -> bool:
    """Manuals are full of sample passwords. A real one mixes kinds of character, and is no name of a variable."""
    mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!#%&*+^~]", value))
    scrambled = len(re.findall(r"[a-z][A-Z]", value)) >= 3
    is_likely = len(value) >= 7 and (mixed or scrambled)
    return is_likely and is_filled_in(value) and not _SAMPLE.search(value) and not _ORDINARY.fullmatch(value)


def places_of_names(text: str) -> list[int]:
    """Where each word starts that may name a secret, in order."""
    lower, places = text.replace("İ", "I").lower(), []  # that letter alone would grow longer
    for sign in _SIGNS:
        at = -1
        while (at := lower.find(sign, at + 1)) >= 0:
            if _SOME_NAME.match(lower, at):
                places.append(at)
    return sorted(places)


def kind_of(label: str) -> Kind | None:
    if len(label) > _LONGEST_NAME:
        return None
    kind = next((kind for kind, name in _KINDS if name.fullmatch(label.strip("*` "))), None)
    return "perhaps" if kind and _ABOUT_ONE.search(re.split("[(（]", label)[0]) else kind


def secrets_among(values: Sequence[str], kind: Kind) -> set[str]:
    """Dates, yes and no, and the like are none, whatever their label."""
    found = {value for value in values if len(value) >= _SHORTEST and value != REDACTED}
    if kind in ("pin", "pin_or_postcode"):  # a chip's pins have names, or small numbers
        return {value for value in found if value.isdecimal() and (kind == "pin" or len(value) != 6)}
    found = {value for value in found if not _ORDINARY.fullmatch(value)}
    if kind == "password":
        return found
    words = {value for value in found if " " not in value}
    if any(map(is_real, words)):
        return {value for value in found if value.count(" ") < 4}  # more is a remark
    return {word for word in words if word.isascii() and not _SAMPLE.search(word)} if kind == "key" else set()
