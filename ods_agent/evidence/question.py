"""What a question is about."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ods_agent.core.text import ADDRESS, columns, shorten
from ods_agent.language import pattern
from ods_agent.language.sentences import sentences
from ods_agent.language.words import is_han, terms, word_terms, words

_LONG = 500
OPERATOR = re.compile(r"(?<![A-Za-z0-9])-?(?:site|filetype|inurl|intitle):[!-~]*[A-Za-z0-9/]")

# Words that ask, rather than say what is asked about.
REQUEST = pattern("<<request>>", re.IGNORECASE)
_ASKING = pattern("<<request>>|<<asking_words>>", re.IGNORECASE)
_WANTS_NUMBER = pattern("(?i)<<asks_for_a_number>>")
_WANTS_EXPLANATION = pattern("(?i)<<asks_how_or_why>>")


@dataclass(frozen=True)
class Question:
    text: str
    keywords: tuple[str, ...]  # as the user wrote them
    terms: tuple[str, ...]
    names: tuple[str, ...]  # the keywords that name something
    wants_number: bool  # such as a count, a date or a version
    wants_explanation: bool  # a how or a why, which one sentence seldom settles


@lru_cache(maxsize=256)
def analyse(text: str) -> Question:
    text = _core(OPERATOR.sub(" ", ADDRESS.sub(" ", text)))
    found = words(_ASKING.sub(" ", text))
    chinese = any(map(is_han, found))
    keywords = tuple(dict.fromkeys(word for word in found if (terms(word) if is_han(word) else word_terms(word))))
    shouting = not chinese and len(found) > 3 and all(word[0].isupper() for word in found if word[0].isalpha())
    openers = {word for sentence in sentences(text) for word in words(sentence)[:1]}
    names = tuple(
        word
        for word in keywords
        if not is_han(word) and (chinese or _is_name(word, opens=word in openers, shouting=shouting))
    )
    every_term = tuple(dict.fromkeys(terms(" ".join(keywords))))
    return Question(
        text, keywords, every_term, names, bool(_WANTS_NUMBER.search(text)), bool(_WANTS_EXPLANATION.search(text))
    )


def _core(text: str) -> str:
    """In a long message, the sentences that ask; the rest is background that no single passage would cover."""
    if columns(text) <= _LONG:
        return text.strip()
    said = list(dict.fromkeys(sentences(text)))
    asking = [sentence for sentence in said if sentence.endswith(("?", "？"))] or said[:1] + said[1:][-1:]
    return shorten(" ".join(asking[-3:]), _LONG)


def _is_name(word: str, *, opens: bool, shouting: bool) -> bool:
    if "_" in word or any(char.isdigit() for char in word):
        return True
    return not shouting and any(char.isupper() for char in word[opens:])
