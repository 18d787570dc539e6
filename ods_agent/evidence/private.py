"""Secrets and personal identifiers that a report must not repeat, known by their shape."""

import re
from collections.abc import Callable, Iterable

from ods_agent.redaction import REDACTED


def _passes_luhn(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdigit()]
    return sum(sum(divmod(digit * (1 + at % 2), 10)) for at, digit in enumerate(digits)) % 10 == 0


def _is_someones(address: str) -> bool:
    return not re.search(r"@example\.(com|org|net)$|^git@", address)


_SHAPES: list[tuple[str, Callable[[str], bool]]] = [
    (r"\b(?:sk|pk|rk|tvly|glpat|xox[abprs])[-_](?=[\w-]*\d)[\w-]{16,}|\b(?:gh[pousr]|github_pat|hf|npm)_\w{20,}", bool),
    (r"\b(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|\bAIza[\w-]{30,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}", bool),
    (r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\w+/=\s]*(?:-----END [A-Z ]*KEY-----)?|\bMII[\w+/=]{50,}", bool),
    (r"://[^/:@\s]{1,100}:(?P<secret>[^/@\s]{1,200})@", bool),
    (  # a value that is called a secret, and has both letters and digits
        r"(?i:(?:passw(?:or)?d|secret|token|api[ _-]?key|access[ _-]?key|密码|口令|密钥)"
        r"[\"']? ?(?:[=:：是为]| is)|bearer)"
        r" ?[\"'“`]?(?P<secret>(?=[!-~]{0,200}\d)(?=[!-~]{0,200}[A-Za-z])[\w!#$%&*+/=@^~-]{8,})",
        lambda value: not re.fullmatch(r"(?i)(scram-)?sha-?\d+|\d+-\w+|/.*", value),
    ),
    (r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}", _is_someones),
    (r"(?<![\d.])[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d\d{3}[\dXx](?!\d)", bool),  # a Chinese resident's ID
    (r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])", bool),  # a US social security number
    (r"(?<![\d.,])(?:[3-6]\d{3}(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?!\d)", _passes_luhn),
    (r"(?<![\d.,])1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\d,])|\+\d{1,3}[ -]\(?\d{1,4}\)?(?:[ -]?\d{3,4}){2}(?!\d)", bool),
    (r"(?<![\d-])(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\d-])", bool),
]
_PATTERNS = [(re.compile(shape, re.ASCII), confirm) for shape, confirm in _SHAPES]


def without_private_parts(text: str, also: Iterable[str] = ()) -> str:
    for part in sorted([*private_parts(text), *also], key=len, reverse=True):
        text = text.replace(part, REDACTED)
    return text


def private_parts(text: str) -> list[str]:
    found = (
        (match.groupdict().get("secret") or match[0], confirm) for p, confirm in _PATTERNS for match in p.finditer(text)
    )
    return [part for part, confirm in found if part != REDACTED and confirm(part)]
