"""Which language a text is in, and how it writes its numbers."""

import re
from functools import cache, lru_cache

from gcld3 import NNetLanguageIdentifier
from stopwordsiso import stopwords

from ods_agent.core.text import HAN
from ods_agent.language.words import STOP_WORDS, words

_COMMA_LANGUAGES = frozenset("bg cs da de el es fi fr hu id it nl no pl pt ro ru sk sv tr uk vi".split())
_CHINESE = re.compile(f"[{HAN}]")
_KANA, _HANGUL = re.compile("[\u3041-\u3096\u30a1-\u30fa]"), re.compile("[\uac00-\ud7af]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff]")
_VIETNAMESE = re.compile("[ơư\u1ea0-\u1ef9]")
_IDENTIFIER = re.compile(r"[\d_]|[A-Za-z][A-Z]|[a-z][./][a-z]")  # SQLite looks Danish
_TITLE = re.compile("《[^《》]*》")  # it may be in any language
_DECIMAL_MARK = re.compile(r"\d(?<![\d.,].)\d*([.,])\d\d? ?[%€°a-z]")
_SAMPLE = 2_000
_FEW_WORDS = 12
_IDENTIFY = NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000).FindLanguage
_stop_words_of = cache(stopwords)


def language_of(text: str) -> str:
    """A code such as en, zh or vi; English when in doubt. The script decides where it can."""
    return _language_of(text[:_SAMPLE])


def is_plainly_english(text: str) -> bool:
    return language_of(text) == "en" and _english_words(text) >= 2


def writes_decimal_commas(text: str) -> bool:
    marks = _DECIMAL_MARK.findall(text)
    commas, points = marks.count(","), marks.count(".")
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
    if 8 * sum(word.islower() and bool(_VIETNAMESE.search(word)) for word in plain) > len(plain):
        return "vi"
    sample = "".join(filter(str.isprintable, " ".join(plain))).lower()
    guess: str = _IDENTIFY(sample).language.replace("iw", "he")
    if len(guess) != 2 or not any(map(str.isalpha, sample)):
        return "en"
    if 2 * len(_OTHER_SCRIPT.findall(sample)) > len("".join(plain)):
        return guess
    if len(plain) <= _FEW_WORDS and text.isascii() and not text.rstrip().endswith(("?", ".", "!")):
        return "en"  # bare keywords can look like any language
    # So can names and jargon. The guess needs that language's small words, or its accents outside names.
    found = re.findall(r"[^\W\d]+", " ".join(plain))
    signs = sum(word.lower() in _stop_words_of(guess) or (word.islower() and not word.isascii()) for word in found)
    return guess if signs > _english_words(sample) and signs >= len(found) / 8 else "en"


def accepted_languages(question: str) -> str:
    """An Accept-Language header, or nothing for English. Chinese Wikipedia mixes both scripts unless it is told one."""
    language = language_of(question)
    if language == "zh":
        simplified, traditional = (len(question.encode(charset, "ignore")) for charset in ("gb2312", "big5"))
        language = f"zh-{'TW' if traditional > simplified else 'CN'},zh;q=0.9"
    return "" if language == "en" else f"{language},en;q=0.5"


def _english_words(text: str) -> int:
    return sum(word.lower() in STOP_WORDS for word in words(text[:_SAMPLE]))
