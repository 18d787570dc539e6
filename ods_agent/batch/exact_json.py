"""JSON whose numbers come out as they went in."""

import json
import re
import secrets
from dataclasses import dataclass
from typing import Any

_MARK = secrets.token_hex(16)  # `json` writes no text unquoted, so such a number passes through it as a marked string
_MARKED = re.compile(f'"{_MARK}([^"]+)"')


@dataclass(frozen=True)
class JsonNumber:
    """One that Python would write otherwise, such as 1.10 or 1e5."""

    text: str

    def __str__(self) -> str:
        return self.text


def _number(text: str) -> float | JsonNumber:
    if len(text) > 100:  # Python refuses a very long integer
        return JsonNumber(text)
    value = int(text) if text.lstrip("-").isdecimal() else float(text)
    return value if repr(value) == text else JsonNumber(text)


loads = json.JSONDecoder(parse_float=_number, parse_int=_number).decode


def dumps(value: Any, *, ensure_ascii: bool = False) -> str:
    text = json.dumps(value, ensure_ascii=ensure_ascii, default=lambda number: _MARK + number.text)
    return _MARKED.sub(r"\1", text)
