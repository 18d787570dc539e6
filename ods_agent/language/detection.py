"""Which language a text is in, and how it writes its numbers."""

import re

from ods_agent.core.text import HAN
from ods_agent.language.words import STOP_WORDS, words

_COMMA_LANGUAGES = ("de", "fr", "es", "ru")


_FUNCTION_WORDS = {
    "ja": r"[\u3040-\u30ff]",
    "ko": r"[\uac00-\ud7af]",
    "ru": r"[\u0400-\u04ff]{2,}",
    "de": r"\b(?:[Dd](?:er|ie|as)|und|ist|wird|wurde|nicht|eine?|mit|für)\b",
    "fr": r"\b(?:[Ll]es?|une?|est|et|du|des|dans|pour|sont|de)\b",
    "es": r"\b(?:[Ee]l|[Ll]as?|los|una?|es|del?|que|por|tiene)\b",
}


def likely_language(text: str) -> str:
    """A guess that is good enough to tell a translation from a sentence that the source lacks."""
    english = sum(word in STOP_WORDS for word in text.lower().split())
    count, code = max((len(re.findall(marks, text)), code) for code, marks in _FUNCTION_WORDS.items())
    return code if count > 2 * english + 1 else language_of(text)


def writes_decimal_commas(text: str) -> bool:
    commas, points = (len(re.findall(rf"(?<![\d.,])\d+{mark}\d\d? ?[%€°a-z]", text)) for mark in (",", r"\."))
    if commas or points:
        return commas > points and language_of(text) != "zh" and not _is_plainly_english(text)
    return likely_language(text) in _COMMA_LANGUAGES


def _is_plainly_english(text: str) -> bool:
    return 40 * len(re.findall(r"(?i)\b(?:the|and|with|that)\b", text)) > len(text.split())


def language_of(text: str) -> str:
    """ "zh" or "en". Chinese questions often hold many English names, so a few characters decide."""
    han = len(re.findall(f"[{HAN}]", text))
    english_grammar = sum(word.lower() in STOP_WORDS for word in words(text))
    return "zh" if han > 3 * english_grammar else "en"
