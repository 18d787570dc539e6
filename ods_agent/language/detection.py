"""Which language a text is in, and how it writes its numbers."""

import re
from functools import lru_cache

import pycld2

from ods_agent.core.text import HAN
from ods_agent.language.words import STOP_WORDS, words

_COMMA_LANGUAGES = frozenset("bg cs da de el es fi fr hu id it nl no pl pt ro ru sk sv tr uk vi".split())
_CHINESE = re.compile(f"[{HAN}]")
_KANA, _HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa]"), re.compile("[\uac00-\ud7af]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff]")
_IDENTIFIER = re.compile(r"[\d_]|[A-Za-z][A-Z]|[a-z][./][a-z]")  # SQLite looks Danish
_TITLE = re.compile("《[^《》]*》")  # it may be in any language
_SAMPLE = 2_000
_FEW_WORDS = 12


def language_of(text: str) -> str:
    """A code such as en, zh or vi; English when in doubt. The script decides where it can."""
    return _language_of(text[:_SAMPLE])


def is_plainly_english(text: str) -> bool:
    return language_of(text) == "en" and _english_words(text) >= 2


def writes_decimal_commas(text: str) -> bool:
    commas, points = (len(re.findall(rf"(?<![\d.,])\d+{mark}\d\d? ?[%€°a-z]", text)) for mark in (",", r"\."))
    if commas or points:
        return commas > points and language_of(text) != "zh" and not is_plainly_english(text)
    return language_of(text) in _COMMA_LANGUAGES


@lru_cache(maxsize=512)
def _language_of(text: str) -> str:
    if not text.isascii():
        own = _TITLE.sub("", text) or text
        chinese, kana, hangul = (len(script.findall(own)) for script in (_CHINESE, _KANA, _HANGUL))
        # Questions in these scripts often hold many English names, so a few characters decide.
        if chinese + kana + hangul > 3 * _english_words(text):
            if 2 * hangul > chinese + kana:
                return "ko"
            return "ja" if 3 * kana > chinese else "zh"
    plain = [word for word in text.split() if not (_IDENTIFIER.search(word) or _CHINESE.search(word))]
    guess = _guess(plain)
    if len(plain) > _FEW_WORDS or guess == "en" or 2 * len(_OTHER_SCRIPT.findall(text)) > len("".join(plain)):
        return guess
    if text.isascii() and not text.rstrip().endswith(("?", ".", "!")):
        return "en"  # bare keywords can look like any language
    # So can a short sentence, unless the guess survives the loss of most single words.
    doubts = sum(_guess(plain[:at] + plain[at + 1 :]) != guess for at in range(len(plain)))
    return guess if doubts <= (len(plain) - 2) / 2 else "en"


def _guess(pieces: list[str]) -> str:
    sample = "".join(filter(str.isprintable, " ".join(pieces)))
    code = str(pycld2.detect(sample, isPlainText=True, bestEffort=True)[2][0][1])
    return code if len(code) == 2 and code != "un" else "en"


def _english_words(text: str) -> int:
    return sum(word.lower() in STOP_WORDS for word in words(text[:_SAMPLE]))
