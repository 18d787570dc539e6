"""Secrets and personal identifiers that a report must not repeat, known by their shape."""

import re
from collections.abc import Callable, Iterable

from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Redact
from ods_agent.language import pattern


def _passes_luhn(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(digits)) % 10 == 0


def _is_resident_id(number: str) -> bool:
    """Whether the last character is the checksum of a Chinese resident's number."""
    values = [10 if char in "Xx" else int(char) for char in number]
    return sum(value * 2**place for place, value in enumerate(reversed(values))) % 11 == 1


def _is_someones(address: str) -> bool:
    return not re.search(r"@example\.(com|org|net)$|^git@", address)


def _is_filled_in(key: str) -> bool:
    return not _PLACEHOLDER.search(key)


def _is_real(value: str) -> bool:
    """Manuals are full of sample passwords. A real one mixes kinds of character, and is no name of a variable."""
    mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!#%&*+^~]", value))
    scrambled = len(re.findall(r"[a-z][A-Z]", value)) >= 3
    return len(value) >= 7 and (mixed or scrambled) and _is_filled_in(value) and not _SAMPLE.search(value)


_PLACEHOLDER = re.compile(r"(?i:your|xxxx|placeholder|change_?-?me)|\*\*\*")
_SAMPLE = re.compile(
    r"^(?:[$/]|%[(s]|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|\d+-\w+$)|[<>{}]"
    r"|(?i:example|sample|dummy|^(?:scram-)?sha-?\d+$|^(?:my|the)?[_-]?(?:pass(?:word)?|secret|token)[_-]?\d{0,3}$)"
)
_Shapes = list[tuple[str, Callable[[str], bool]]]
_SECRETS: _Shapes = [
    (r"\b(?:sk|pk|rk|tvly|glpat|xox[abprs])[-_](?=[\w-]*\d)[\w-]{16,}", _is_filled_in),
    (r"\b(?:gh[pousr]|github_pat|hf|npm)_(?=\w*[\dA-Z])\w{20,}", _is_filled_in),
    (r"\b(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|\bAIza[\w-]{30,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}", _is_filled_in),
    (r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[\w+/=]{20}[\w+/=\s]*(?:-----END [A-Z ]*KEY-----)?", bool),
    (r"\bMII[\w+/=]{50,}", bool),
    (r"://[^/:@\s]{1,100}:(?P<secret>[^/@\s]{1,200})@", _is_real),
    (  # a value that is called a secret, and is no call of a function
        r"(?i:(?:<<name_of_a_secret>>)"
        r"[\"']? ?(?:[=:：是为]| is)|bearer) ?[\"'“`]?(?P<secret>[\w!#$%&*+/=@^~-]{8,200}+)(?!\(|\.\w)",
        _is_real,
    ),
    (r"(?<![\d.])[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d\d{3}[\dXx](?!\d)", _is_resident_id),
    (r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])", bool),  # a US social security number
    (r"(?<![\w.,-])(?:[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?!\d| bytes)", _passes_luhn),
]
_PERSONAL: _Shapes = [
    (r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}", _is_someones),
    (r"(?<![\d.,])1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\d,])|\+\d{1,3}[ -]\(?\d{1,4}\)?(?:[ -]?\d{3,4}){2}(?!\d)", bool),
    (r"(?<![\d-])(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\d-])", bool),
]
_PATTERNS = {
    level: [(pattern(shape, re.ASCII), confirm) for shape, confirm in shapes]
    for level, shapes in {"off": [], "secrets": _SECRETS, "personal": _SECRETS + _PERSONAL}.items()
}


def private_parts(text: str, level: Redact = "personal") -> list[str]:
    """Logs use the strictest level. A report uses that of its run."""
    parts = []
    for shape, confirm in _PATTERNS[level]:
        found = (match.groupdict().get("secret") or match[0] for match in shape.finditer(text))
        parts += [part for part in found if part != REDACTED and confirm(part)]
    return parts


def without_private_parts(text: str, level: Redact = "personal") -> str:
    return replacing(text, private_parts(text, level))


def replacing(text: str, parts: Iterable[str]) -> str:
    for part in sorted(parts, key=lambda part: (-len(part), part)):
        text = text.replace(part, REDACTED)
    return text
