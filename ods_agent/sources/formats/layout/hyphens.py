"""Joining wrapped lines. A hyphen at the margin either breaks a word or belongs to it."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from ods_agent.core.text import one_line
from ods_agent.language.words import is_english

_WORD = re.compile(r"\w+(?:-\w+)*")
_IN_A_DOI = re.compile(r"10\.\d{4,9}/\S*$")
_LAST_WORD = re.compile(r"(?<![\w-])[\w-]*\w(?=[-‐]$)")


class Joiner:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = lines

    @cached_property
    def _spellings(self) -> set[str]:
        return {
            word
            for token in {token for line in self._lines for token in line.lower().split()}
            for word in _WORD.findall(token)
        }

    def join(self, lines: list[str]) -> str:
        parts = []
        for line, following in pairwise(lines):
            start = _LAST_WORD.search(line[-60:]) if line.endswith(("-", "‐")) else None
            rest = _WORD.match(following)
            if line.endswith("\xad"):
                parts.append(line[:-1])
            elif start and rest:
                is_kept = _IN_A_DOI.search(line[-200:]) or self._keeps_hyphen(start[0], rest[0])
                parts.append(line if is_kept else line[:-1])
            else:
                parts.append(f"{line}\n")
        return one_line("".join(parts + lines[-1:]))

    def _keeps_hyphen(self, start: str, rest: str) -> bool:
        """The document's own spelling decides, and failing that an English dictionary."""
        if f"{start}-{rest}".lower() in self._spellings:
            return True
        if f"{start}{rest}".lower() in self._spellings:
            return False
        if not (start[-1].isalpha() and rest[0].isalpha()) or start[-1].isupper() != rest[0].isupper():
            return True
        start, rest = start.rpartition("-")[2].lower(), rest.partition("-")[0].lower()
        return not is_english(start + rest) and is_english(start) and is_english(rest)
