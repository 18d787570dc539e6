"""What differs between two texts, word by word."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Literal

from ods_agent.core.text import HAN
from ods_agent.versions.parts import HAN_NUMBER, NAMES, WORD, plain

Marked = list[tuple[Literal["same", "old", "new"], str]]
Renumbered = Mapping[tuple[str, str], str]  # the new number, by the kind of thing and its old number

_NUMBER = rf"(?:[A-Z]\.)?\d+(?:\.\d+)*|{HAN_NUMBER}|\b(?:[IVXL]+|[A-Z])\b|(?<=\()[a-z]+(?=\))"
_REFERENCE = re.compile(
    rf"(?:(?i:(?<![a-z])(?P<name>{NAMES}|see)s?)|(?P<han>[第表图见]|附[录件]))\s?"
    rf"(?:(?:{_NUMBER})(?:\([a-z]+\))?(?:,? (?:and|or|to|through) |, |[-–、和至])?)+(?:\s?(?P<unit>[编章节条款]))?"
)
_MOST_EXACT = 1_000_000  # pairs of words. Past that, difflib starts only from the rarer ones, which is much quicker.
_MOST_WORDS = 20_000  # in a row without one unchanged sentence, past which they are shown as replaced whole


def numbered(label: str) -> tuple[str, str]:
    """The kind of thing that a label such as "Table 3" or "7.2" numbers, and the number."""
    reference = _REFERENCE.match(label)
    number = re.search(_NUMBER, label)
    return _kind(reference) if reference else "", number[0] if number else ""


def _kind(reference: re.Match[str]) -> str:
    return (reference["name"] or reference["unit"] or reference["han"]).casefold()


def _followed(text: str, renumbered: Renumbered) -> dict[int, str]:
    """What each number in a cross-reference would now be, by its position."""
    return {
        reference.start() + number.start(): now
        for reference in _REFERENCE.finditer(text)
        if _kind(reference) != "第"
        for number in re.finditer(_NUMBER, reference[0])
        if (now := renumbered.get((_kind(reference), number[0])) or renumbered.get(("", number[0])))
    }


def stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Whether each is the same in both, and where it is in each."""
    start = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    rest = list(zip(reversed(old[start:]), reversed(new[start:]), strict=False))
    end = next((at for at, (a, b) in enumerate(rest) if a != b), len(rest))
    these, those = old[start : len(old) - end], new[start : len(new) - end]
    yield True, slice(start), slice(start)
    if len(these) + len(those) > _MOST_WORDS:
        yield False, slice(start, len(old) - end), slice(start, len(new) - end)
    else:
        matcher = SequenceMatcher(None, these, those, autojunk=len(these) * len(those) > _MOST_EXACT)
        for tag, a, b, c, d in matcher.get_opcodes():
            yield tag == "equal", slice(start + a, start + b), slice(start + c, start + d)
    yield True, slice(len(old) - end, None), slice(len(new) - end, None)


def marked(old: str, new: str, renumbered: Renumbered, labels: set[str]) -> Marked:
    """Both texts as one. `labels` are words that only one of them has taken for a list's markers."""
    words = [list(WORD.finditer(text)) for text in (old, new)]
    keys = [[plain(word[0]) for word in side] for side in words]
    spaced = [re.findall(rf"(?:{WORD.pattern})\s*", text) for text in (old, new)]
    followed = _followed(old, renumbered)
    now = [followed.get(word.start(), key) for word, key in zip(words[0], keys[0], strict=True)]
    pieces: list[tuple[bool, str, str]] = []
    for is_equal, here, there in stretches(keys[0], keys[1]):
        was, now_is = "".join(spaced[0][here]), "".join(spaced[1][there])
        is_same = is_equal or now[here] == keys[1][there] or (not (was and now_is) and (was + now_is).strip() in labels)
        if pieces and pieces[-1][0] == is_same:
            _, last_was, last_is = pieces.pop()
            was, now_is = last_was + was, last_is + now_is
        if was or now_is:
            pieces.append((is_same, was, now_is))
    if now == keys[1]:
        return [("same", new)]
    result: Marked = []
    for is_same, was, now_is in pieces:
        if is_same:  # with the space that either has after it, so that no two words run together
            result.append(("same", now_is + " " * (was[-1:] == " " and bool(re.search(rf"[^\s{HAN}]\Z", now_is)))))
        else:
            result += [("old", was), ("new", now_is)]
    return [piece for piece in result if piece[1]]
