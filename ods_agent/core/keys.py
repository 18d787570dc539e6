"""Keeping keys out of everything that is written or shown."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

REDACTED = "[redacted]"
_SHORTEST_KEY = 8  # placeholders such as "none" would blank out ordinary words
_SECRET_NAME = re.compile(
    r"(?i)(api|access|private|secret|license|subscription)[-_ ]?key|secret|passw(or)?d|passphrase|credential"
    r"|authorization|cookie|token$|^(pwd|auth)$"
)
_JSON_FIELD = re.compile(r'("([\w -]{1,64})"\s*:\s*)"(?:[^"\\]|\\.)+"')


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def secrets_in(value: Any, secret: bool = False) -> list[str]:
    """The strings that JSON-like data holds under fields named like secrets, and the passwords in its addresses."""
    if isinstance(value, dict):
        return [s for name, item in value.items() for s in secrets_in(item, secret or is_secret_name(str(name)))]
    if isinstance(value, list):
        return [s for item in value for s in secrets_in(item, secret)]
    if isinstance(value, str):
        return [value] if secret else re.findall(r"^\w+://[^/:@\s]*:([^/\s]+)@", value)
    return []


class Redactor:
    """Removes the given keys wherever they stand, and the value of any field that is named like a secret."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self.keys = sorted(set(filter(None, keys)), key=len, reverse=True)

    def text(self, text: str) -> str:
        for key in self.keys:
            text = text.replace(key, REDACTED) if len(key) >= _SHORTEST_KEY else text
            text = text.replace(f":{key}@", f":{REDACTED}@")
            if key[:_SHORTEST_KEY] in text:  # text may have been shortened in the middle of a key
                for length in range(_SHORTEST_KEY, len(key)):
                    text = text.replace(f"{key[:length]}…", f"{REDACTED}…")
        return text

    def data(self, value: Any, *, by_name: bool = True) -> Any:
        if not (by_name or self.keys):
            return value
        if isinstance(value, dict):
            return {
                name: REDACTED
                if by_name and item and item is not True and is_secret_name(str(name))
                else self.data(item, by_name=by_name)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.data(item, by_name=by_name) for item in value]
        if by_name and isinstance(value, str) and value.startswith(("{", "[")):  # an argument given as JSON text
            value = _JSON_FIELD.sub(lambda m: f'{m[1]}"{REDACTED}"' if is_secret_name(m[2]) else m[0], value)
        return self.text(value) if isinstance(value, str) else value
