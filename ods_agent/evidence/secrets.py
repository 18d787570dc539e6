"""Secrets and personal identifiers, known by their shape. They are taken out of text where it enters."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Link, Page, Redact
from ods_agent.evidence.secret_columns import secret_cells
from ods_agent.evidence.secret_names import NAME, is_filled_in, is_real, places_of_names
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


class _Shape(NamedTuple):
    form: str
    confirm: Callable[[str], bool] = bool
    # One of these stands in it, in any case and with 0 for any digit. They are far quicker to find than the form is.
    signs: tuple[str, ...] = ("",)


_NAMED = rf"(?i:{NAME}(?:[ _-]?key)?)"
_QUOTED = r"(?P<secret>(?<=\")[^\"\n]{7,200}+(?=\")|(?<=')[^'\n]{7,200}+(?=')|[^\s\"'<>,]{7,200}+)"
_ATTRIBUTES = r"[\"']?(?: [\w:]+=\"[^\"<>]{0,80}\"){0,3}"
# These are tried only where a name stands.
_NAMED_VALUES = (
    # Set or said to be so, and no call of a function.
    rf"(?:{_NAMED}[\"']? {{0,20}}(?:: [>|]-?\r?\n *|[=:：是为|]| (?i:is))|(?i:bearer)) {{0,20}}"
    r"[\"'“`]?(?P<secret>[\w!#$%&*+/=@^~-]{8,200}+)(?!\(|\.\w)",
    # An element of XML that is called so, or the one that follows its name.
    rf"{_NAMED}(?:{_ATTRIBUTES}>(?:\s{{0,80}}<value>)?|</\w+>\s{{0,80}}<(?:value|string)>)"
    r"\s{0,80}(?:<!\[CDATA\[)?(?P<secret>[^\s<>]{7,200}?)(?:\]\]>)?\s{0,80}</",
    # A name and a value as two attributes or entries, as .NET and Kubernetes have them.
    rf"{_NAMED}{_ATTRIBUTES}[,\s]{{1,80}}[\"']?(?i:value)[\"']? ?[=:] {{0,20}}[\"']?{_QUOTED}",
)
_SECRETS = [
    _Shape(
        r"\b(?:sk|pk|rk|tvly|glpat|xox[abprs])[-_](?=[\w-]*\d)[\w-]{16,}",
        is_filled_in,
        ("k-", "k_", "tvly", "glpat", "xox"),
    ),
    _Shape(r"\b(?:gh[pousr]|github_pat|hf|npm)_(?=\w*[\dA-Z])\w{20,}", is_filled_in, ("_",)),
    _Shape(
        r"\b(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|\bAIza[\w-]{30,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
        is_filled_in,
        ("akia", "asia", "ltai", "aiza", "eyj"),
    ),
    _Shape(r"-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[\w+/=]{20}[\w+/=\s]*(?:-----END [A-Z ]*KEY-----)?"),
    _Shape(r"\bMII[\w+/=]{50,}", bool, ("mii",)),
    _Shape(r"://[^/:@\s]{1,100}:(?P<secret>[^/@\s]{1,200})@", is_real, ("@",)),
    _Shape(  # a value, and then its name
        rf"alue[\"']? ?[=:] {{0,20}}[\"']?{_QUOTED}[\"']?[,\s]{{1,80}}[\"']?(?i:key|name)[\"']? ?[=:] ?[\"']?"
        rf"[\w.:-]{{0,80}}?{_NAMED}(?![\w.:-])",
        is_real,
        ("value",),
    ),
    # Each of these opens with a digit and only then looks behind, which lets a search skip all other text.
    _Shape(
        r"[1-8](?<![\d.].)\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d\d{3}[\dXx](?!\d)", _is_resident_id, ("0" * 17,)
    ),
    _Shape(  # US social security
        r"[0-8](?<![\w-].)\d\d(?<!000|666)-(?!00)\d\d-(?!0000)\d{4}(?![\w-])", bool, ("000-00-0000",)
    ),
    _Shape(
        r"[3-6](?<![\w.,-].)(?:\d{3}(?:[ -]?\d{4}){3}|(?<=3)[47]\d\d[ -]?\d{6}[ -]?\d{5})(?!\d| bytes)",
        _passes_luhn,
        ("0000 0000", "0000-0000", "0" * 8),
    ),
]
_PERSONAL = [
    _Shape(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}", _is_someones, ("@",)),
    _Shape(r"(?<![\d.,])1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?![\d,])|\+\d{1,3}[ -]\(?\d{1,4}\)?(?:[ -]?\d{3,4}){2}(?!\d)"),
    _Shape(r"(?<![\d-])(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?![\d-])", bool, ("-",)),
]
_SHAPES: dict[Redact, list[_Shape]] = {"off": [], "secrets": _SECRETS, "personal": _SECRETS + _PERSONAL}
_STRETCH = re.compile(r"(?s).{1,1500}[^\n]*")
_PIECE = re.compile(r"(?s).{1,100000}[^\n]*")  # a large text in lower case would take many times its size
_FOLDED = bytes.maketrans(f"{ascii_uppercase}123456789".encode(), f"{ascii_lowercase}000000000".encode())
_MOST_SOUGHT = 100
_LONG, _FEW_LINES = 1_000_000, 5_000  # characters, and lines that differ

_Stretches = list[tuple[tuple[int, int], bytes]]  # where each stands, and its folded text


def private_parts(text: str, level: Redact = "personal") -> list[str]:
    """Logs use the strictest level. All else uses that of its run."""
    return [text[start:end] for start, end in _spans(text, level)]


def without_private_parts(text: str, level: Redact = "personal") -> str:
    """Its lines keep their numbers. What is known for a secret in one place is hidden in the others too."""
    pieces, found, done = [], set(), 0
    for start, end in sorted(_spans(text, level)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        pieces.append("\n" * text.count("\n", max(start, done), end))
        found.add(text[start:end])
        done = max(done, end)
    sought = sorted(filter(is_real, found))[:_MOST_SOUGHT]  # each costs a pass over the text
    return replacing("".join([*pieces, text[done:]]), sought) if found else text


def redacted_page(page: Page, level: Redact) -> Page:
    rest = redacted_data(page.model_dump(include={"title", "text", "unread"}), level)
    links = page.links
    if private_parts("\n".join(text for link in links for text in (link.url, link.text, link.around)), level):
        kept = (link for link in links if not private_parts(link.url, level))
        links = [Link(**redacted_data(link.model_dump(), level)) for link in kept]
    return page.model_copy(update={**rest, "links": links})


def redacted_data(value: Any, level: Redact) -> Any:
    """Any JSON value. An address stays, since it is needed to read its page, and is hidden where it is shown."""
    if isinstance(value, dict):
        return {name: item if name == "url" else redacted_data(item, level) for name, item in value.items()}
    if isinstance(value, list):
        return [redacted_data(item, level) for item in value]
    return without_private_parts(value, level) if isinstance(value, str) else value


def _spans(text: str, level: Redact) -> Iterator[tuple[int, int]]:
    if level == "off":
        return
    stretches = [
        (found.span(), found[0].encode(errors="replace").translate(_FOLDED)) for found in _STRETCH.finditer(text)
    ]
    gist = _gist(stretches) if len(text) > _LONG else None
    has_no_sign = len(stretches) == 1 and not _any_sign(level).search(stretches[0][1])  # as most short texts
    for form, confirm, signs in _SHAPES[level]:
        if has_no_sign and all(signs):
            continue
        for first, last in _with_any(signs, stretches, gist):
            shape = pattern(form, re.ASCII)
            for match in shape.finditer(text, first, last):
                start, end = match.span("secret" if "secret" in shape.groupindex else 0)
                if confirm(text[start:end]):
                    yield start, end
    if gist and not places_of_names(gist.decode()):
        return
    names = [piece.start() + at for piece in _PIECE.finditer(text) for at in places_of_names(piece[0])]
    for form in _NAMED_VALUES if names else ():
        matches = filter(None, map(partial(pattern(form, re.ASCII).match, text), names))
        yield from (match.span("secret") for match in matches if is_real(match["secret"]))
    yield from secret_cells(text, names)


@cache
def _any_sign(level: Redact) -> re.Pattern[bytes]:
    return re.compile("|".join(re.escape(sign) for shape in _SHAPES[level] for sign in shape.signs if sign).encode())


def _gist(stretches: _Stretches) -> bytes | None:
    """Each folded line once, if they are few. A large table's rows often differ only in their digits."""
    lines: set[bytes] = set()
    for _, folded in stretches:
        lines.update(folded.split(b"\n"))
        if len(lines) > _FEW_LINES:
            return None
    return b"\n".join(lines)


def _with_any(signs: tuple[str, ...], stretches: _Stretches, gist: bytes | None) -> list[tuple[int, int]]:
    """Each with its neighbours, since a name and its value may stand on different lines. Those that meet are joined."""
    wanted = [sign for sign in map(str.encode, signs) if not gist or sign in gist]
    spans: list[tuple[int, int]] = []
    for at, (_, folded) in enumerate(stretches if wanted else ()):
        if any(map(folded.__contains__, wanted)):
            start, end = stretches[max(at - 1, 0)][0][0], stretches[min(at + 1, len(stretches) - 1)][0][1]
            spans.append((spans.pop()[0] if spans and spans[-1][1] >= start else start, end))
    return spans


def replacing(text: str, parts: Iterable[str]) -> str:
    for part in sorted(parts, key=lambda part: (-len(part), part)):
        text = text.replace(part, REDACTED)
    return text
