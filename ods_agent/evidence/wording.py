"""The parts of a sentence that a changed word turns false: its quotations, names and negations."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ods_agent.evidence.numbers import MONTH
from ods_agent.evidence.words import STOP_WORDS, comparable, language_of, stem, terms, words
from ods_agent.text import HAN

_QUOTATION = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|(?<!\w)[‘\']([^‘’\']+ [^‘’\']+)[’\'](?!\w)')
_CODE = re.compile(r"`[^`]*`")
_CAPITALISED = rf"(?!{MONTH})[A-ZÀ-Þ][^\W{HAN}]*"
_NAME = re.compile(rf"`[^`]+`|《[^《》]+》|(?<![^\W{HAN}])(?:{_CAPITALISED}(?:[ -]{_CAPITALISED})*|[a-z]+_\w+)")
_NEGATION = re.compile(
    r"(?i:\b(?:not(?! only| just)|no(?![.,] ?\w)|never|cannot|neither|nor|none|nothing|without|unable)\b|n['’]t\b)"
    r"|不(?![仅但过同少断久错管论])|没有?|无(?![论线数])|未(?!来)|并非|禁止"
)
_IMPLIES_NEGATION = re.compile(r"(?i)\b(?:un|non|dis|im|in)-?(?=\w{5})|\b(?:lack|fail|free|only|forbid|prohibit|refus)")
_CLAUSE_END = re.compile(r"[,;:，；：。()]|\b(?:but|and|because|while|although|unless|if|when)\b")
_FUNCTION_WORDS = {
    "ja": r"[\u3040-\u30ff]",
    "ko": r"[\uac00-\ud7af]",
    "ru": r"[\u0400-\u04ff]{2,}",
    "de": r"\b(?:[Dd](?:er|ie|as)|und|ist|wird|wurde|nicht|eine?|mit|für)\b",
    "fr": r"\b(?:[Ll]es?|une?|est|et|du|des|dans|pour|sont|de)\b",
    "es": r"\b(?:[Ee]l|[Ll]as?|los|una?|es|del?|que|por|tiene)\b",
}


def language(text: str) -> str:
    """A guess that is good enough to tell a translation from a sentence that the source lacks."""
    english = sum(word in STOP_WORDS for word in text.lower().split())
    count, code = max((len(re.findall(signs, text)), code) for code, signs in _FUNCTION_WORDS.items())
    return code if count > 2 * english + 1 else language_of(text)


def quotations(sentence: str) -> Iterator[str]:
    """Quoted words, in pieces where an ellipsis or brackets interrupt them."""
    for match in _QUOTATION.finditer(_CODE.sub("", sentence)):
        pieces = re.split(r"\.\.\.|…+|\[[^\[\]]*\]", match[match.lastindex or 0])
        yield from (piece.strip() for piece in pieces if comparable(piece).strip())


def is_title(quotation: str) -> bool:
    """Whether quoted words are capitalised like the name of a work, rather than like speech."""
    main = [word for word in words(quotation) if word not in STOP_WORDS and not word.isdigit()]
    return len(main) > 1 and all(word[0].isupper() for word in main)


def names(sentence: str) -> Iterator[str]:
    """Capitalised words, identifiers and titles. A plain word that opens a sentence or clause proves nothing."""
    for match in _NAME.finditer(sentence):
        opens = not sentence[: match.start()].strip('"“') or sentence.endswith((": ", "; ", ". "), 0, match.start())
        if not (opens and match[0].isalpha() and match[0].istitle()) and len(match[0]) > 1 and terms(match[0]):
            yield match[0].strip("`")


def denies(one: str, other: str) -> bool:
    """Whether `one` negates words that `other` states."""
    for match in _NEGATION.finditer(one):
        negated = set(terms(_CLAUSE_END.split(one[match.end() :])[0])[:2])
        stating = [clause for clause in _CLAUSE_END.split(other) if negated and negated <= set(terms(clause))]
        if stating and not any(_negative(clause, one) for clause in stating):
            return True
    return False


def _negative(clause: str, compared: str) -> bool:
    """A word such as "unsafe" or "lacks" may stand for a negation, unless both sentences have it."""
    return bool(_NEGATION.search(clause)) or len(_IMPLIES_NEGATION.findall(clause)) > len(
        _IMPLIES_NEGATION.findall(compared)
    )


def replacements(sentence: str, original: str) -> Iterator[tuple[str, str]]:
    """Where a near copy of `original` has other words: the new ones, and those that they replace."""
    new, old = comparable(sentence).split(), comparable(original).split()
    matcher = SequenceMatcher(None, [*map(stem, new)], [*map(stem, old)], autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) >= 0.7 * len(new):
        space, longest = ("", 4) if language_of(sentence) == "zh" else (" ", 2)
        for change, start, end, old_start, old_end in matcher.get_opcodes():
            if change == "replace" and max(end - start, old_end - old_start) <= longest:
                yield space.join(new[start:end]), space.join(old[old_start:old_end])
