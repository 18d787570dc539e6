"""Telling a footnote that says something from one that only names a source."""

import re

from ods_agent.citations.author_year import is_entry
from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.core.text import HAN
from ods_agent.language.sentences import sentences

_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_TITLE = re.compile(r"《[^《》]*》|\*[^*]+\*(?=[,.]| \()|\([^()]*\)")
_ENDED = re.compile(r"[.!?。！？](?:\W|\[\^?\w+\])*$")
_FEWEST_WORDS, _FEWEST_CHARACTERS = 3, 7


def has_prose(note: str) -> bool:
    if is_entry(note) or ANY_ADDRESS.match(note.lstrip(" <")):
        return False
    words = _TITLE.sub("", ANY_ADDRESS.sub("", _LINK.sub("", note)))
    return any(is_prose(sentence) and _ENDED.search(sentence[-40:]) for sentence in sentences(words))


def is_prose(sentence: str) -> bool:
    """Names and titles are short, or mostly in capitals. A number counts as a word, but makes no sentence alone."""
    later = re.findall(rf"(?<!\S)[^\W{HAN}]", sentence.strip()[1:].partition(" ")[2])
    small, capital = sum(map(str.islower, later)), sum(map(str.isupper, later))
    enough = small + any(map(str.isdigit, later)) >= _FEWEST_WORDS and small >= capital
    return enough or len(re.findall(f"[{HAN}]", sentence)) >= _FEWEST_CHARACTERS
