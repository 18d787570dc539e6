"""Text as terms that can be compared: stems for English, characters and their pairs for Chinese."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from ods_agent.text import HAN

_LETTER = rf"[^\W_{HAN}]"
WORD = re.compile(rf"[{HAN}]+|{_LETTER}+(?:(?:_+|\.(?=\d)|(?<=\d),(?=\d{{3}}\b)){_LETTER}+)*")
_ASCII_WORD = re.compile(WORD.pattern.replace(_LETTER, "[A-Za-z0-9]").partition("|")[2])  # the same, but faster
_PLAIN_WORD = re.compile(rf"[{HAN}]|{_LETTER}+")
_HAN = re.compile(f"[{HAN}]")
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does doing for from had has have
    having he her hers him his how i if in into is it its me my of on onto or our s shall she should so some such t than
    that the their them then there these they this those to upon us was we were what when where whether which while who
    whom whose why will with would you your""".split()
)
_STOP_CHARACTERS = frozenset("的了是在和与及或吗呢吧啊么这那其之也都就被把着")
# The stemmer leaves irregular forms alone, so "Who led it?" would miss "the leader".
_IRREGULAR = dict(
    pair.split(":")
    for pair in """became:become began:begin begun:begin bought:buy brought:bring built:build came:come children:child
    chose:choose chosen:choose dead:die death:die drew:draw drawn:draw drove:drive driven:drive fell:fall fought:fight
    gave:give given:give got:get grew:grow grown:grow held:hold kept:keep knew:know known:know led:lead lost:lose
    made:make meant:mean men:man met:meet paid:pay ran:run said:say sang:sing sung:sing saw:see seen:see sent:send
    shown:show sold:sell spent:spend spoke:speak spoken:speak stood:stand taught:teach thought:think threw:throw
    thrown:throw told:tell took:take taken:take went:go women:woman won:win wrote:write written:write""".split()
)
_stemmer = Stemmer.Stemmer("english", 0)  # no cache of its own: `word_terms` has one
_stemmer_lock = threading.Lock()


def is_han(text: str) -> bool:
    return bool(_HAN.match(text))


def words(text: str) -> list[str]:
    """Words as written. A run of Chinese characters counts as one."""
    return WORD.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    if text.isascii():
        return [term for word in _ASCII_WORD.findall(text) for term in word_terms(word)]
    return [term for word in words(text) for term in (_han_terms(word) if is_han(word) else word_terms(word))]


def stem(word: str) -> str:
    plain = word.casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFD", plain) if not unicodedata.combining(c))
    with _stemmer_lock:
        return str(_stemmer.stemWord(_IRREGULAR.get(plain, plain).replace(",", "")))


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


def _han_terms(run: str) -> list[str]:
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    return [char for char in run if char not in _STOP_CHARACTERS] + [pair for pair in pairs if "的" not in pair]


def comparable(text: str) -> str:
    """`text` as spaced lower-case words, so that `in` tests whether one text holds another word for word."""
    return f" {' '.join(_PLAIN_WORD.findall(unicodedata.normalize('NFKC', text).casefold()))} "


def language_of(text: str) -> str:
    """ "zh" or "en". Chinese questions often hold many English names, so a few characters decide."""
    han = len(_HAN.findall(text))
    english_grammar = sum(word.lower() in STOP_WORDS for word in words(text))
    return "zh" if han > 3 * english_grammar else "en"
