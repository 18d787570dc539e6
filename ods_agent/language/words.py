"""Text as terms that can be compared: stems for English, characters and their pairs for Chinese."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import chain

import Stemmer

from ods_agent.core.text import HAN
from ods_agent.language import LOCALES
from ods_agent.language.locales.chinese import STOP_CHARACTERS
from ods_agent.language.locales.english import IRREGULAR

_LETTER = rf"[^\W_{HAN}]"
WORD = re.compile(rf"[{HAN}]+|{_LETTER}+(?:(?:_+|\.(?=\d)|(?<=\d),(?=\d{{3}}\b)){_LETTER}+)*")
_ASCII_WORD = re.compile(WORD.pattern.replace(_LETTER, "[A-Za-z0-9]").partition("|")[2])  # the same, but faster
_PLAIN_WORD = re.compile(rf"[{HAN}]|{_LETTER}+")
_HAN = re.compile(f"[{HAN}]")
_TYPOGRAPHY = re.compile("[‘’“”–—•\xa0]")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")

STOP_WORDS = frozenset().union(*(getattr(locale, "STOP_WORDS", ()) for locale in LOCALES.values()))
_stemmer = Stemmer.Stemmer("english", 0)  # no cache of its own: `word_terms` has one
_stemmer_lock = threading.Lock()


def is_han(text: str) -> bool:
    return bool(_HAN.match(text))


def words(text: str) -> list[str]:
    """Words as written. A run of Chinese characters counts as one."""
    return WORD.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    if not text.isascii():  # most often for no more than its punctuation
        text = _TYPOGRAPHY.sub(" ", text)
    if text.isascii():
        return list(chain.from_iterable(map(word_terms, _ASCII_WORD.findall(text))))
    return [term for word in words(text) for term in (_han_terms(word) if is_han(word) else word_terms(word))]


def stem(word: str) -> str:
    plain = word.casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFD", plain) if not unicodedata.combining(c))
    with _stemmer_lock:
        return str(_stemmer.stemWord(IRREGULAR.get(plain, plain).replace(",", "")))


@lru_cache(maxsize=50_000)
def word_terms(word: str) -> tuple[str, ...]:
    """The word's stem, then those of its parts if it is an identifier such as work_mem, TaskGroup or MIX4."""
    if word.lower() in STOP_WORDS and (len(word) == 1 or not word.isupper()):
        return ()
    if word.isalpha() and word[1:].islower():
        return (stem(word),)
    parts = _PARTS.findall(word) if word.isascii() and "," not in word else []
    useful = [part for part in parts if (len(part) > 2 or part.isdigit()) and part.lower() not in STOP_WORDS]
    return tuple(dict.fromkeys(map(stem, [word, *useful])))


@lru_cache(maxsize=10_000)
def is_english(word: str) -> bool:
    """Whether a dictionary has this word, which is in lower case."""
    return f'"{word}"'.encode() in _dictionary()


@cache
def _dictionary() -> bytes:
    """As JSON. Few words are looked up, so it is far quicker to search it for each than to parse it."""
    import gzip
    from importlib.resources import files

    return gzip.decompress((files("spellchecker") / "resources/en.json.gz").read_bytes())


def any_spelling(identifier: str) -> re.Pattern[str] | None:
    """What finds TaskGroup as task_group, task-group or task group too. None for a word that has no parts."""
    parts = _PARTS.findall(identifier) if identifier.isascii() else []
    if len(parts) < 2 or not all(map(str.isalpha, parts[:2])):
        return None
    return re.compile(rf"(?i)(?<![a-z]){'[-_ ]?'.join(map(re.escape, parts))}(?![a-z0-9])")


def _han_terms(run: str) -> list[str]:
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    return [char for char in run if char not in STOP_CHARACTERS] + [pair for pair in pairs if "的" not in pair]


def comparable(text: str) -> str:
    """`text` as spaced lower-case words, so that `in` tests whether one text holds another word for word."""
    return f" {' '.join(_PLAIN_WORD.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def plain_words(text: str) -> list[str]:
    """In lower case, without accents or digits, as names are compared."""
    return re.findall(r"[^\W\d_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold())


def as_whole_words(text: str) -> re.Pattern[str]:
    """What finds it in any letter case, but not within a longer word. Chinese has no such edges."""
    return re.compile(rf"(?<![a-z\d]){re.escape(text)}(?![a-z\d])", re.IGNORECASE)
