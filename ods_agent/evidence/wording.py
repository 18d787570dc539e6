"""The parts of a sentence that a changed word turns false: its quotations, names and negations."""

import re
import unicodedata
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
_RATHER_THAN = re.compile(r"rather than|instead of|而非")
_SILENCE = re.compile(
    r"(?i)^\W*(?:\w+,? ){0,4}(?:(?:sources?|passages?|excerpts?|documentation) (?:\w+ ){0,2}(?:do(?:es)?(?: not|n.t))"
    r"|none of the (?:\w+ )?(?:sources|passages)) (?:\w+ly )?"
    r"(?:say|mention|answer|state|specif|contain|provide|cover|give|describe|explain|address)"
    r"|^(?:there is no (?:information|mention)|I (?:can ?not|could not|couldn't) find)"
    r"|^.{0,8}(?:来源|资料|文档)中?[均都并]?(?:没有|未)(?:提[到及供]|说明|给出|包含|涉及)"
)
_IMPLIES_NEGATION = re.compile(r"(?i)\b(?:un|non|dis|im|in)-?(?=\w{5})|\b(?:lack|fail|free|only|forbid|prohibit|refus)")
_CLAUSE_END = re.compile(r"[,;:，；：。()]|\b(?:but|and|because|while|although|unless|if|when)\b")
_QUALIFIER = re.compile(
    r"(?i)\b(?:if|unless|only|except|until|provided|when|whenever|may|might|usually|often|sometimes|rarely|false"
    r"|untrue|myth|wrong|allegedly|denie[sd])\b|如果|除非|除了|只有|仅|可能|通常|有时|若|谣言|错误"
)
# Signs are words too: C++ is not C, and < is not >.
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+[+#]*|[<>=!]=|[<>=≤≥≠±×÷]")
_SIGN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\b[A-Za-z]+[+#]+|[<>=!]=|[<>=≤≥≠±×÷]")
_SPELLING = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‘’“”–—−。", "''\"\"---.", "`")
_COMMA_LANGUAGES = ("de", "fr", "es", "ru")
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
    count, code = max((len(re.findall(marks, text)), code) for code, marks in _FUNCTION_WORDS.items())
    return code if count > 2 * english + 1 else language_of(text)


def writes_decimal_commas(text: str) -> bool:
    commas, points = (len(re.findall(rf"(?<![\d.,])\d+{mark}\d\d? ?[%€°a-z]", text)) for mark in (",", r"\."))
    if commas or points:
        return commas > points and language_of(text) != "zh" and not _is_plainly_english(text)
    return language(text) in _COMMA_LANGUAGES


def _is_plainly_english(text: str) -> bool:
    return 40 * len(re.findall(r"(?i)\b(?:the|and|with|that)\b", text)) > len(text.split())


def verbatim(text: str) -> str:
    """Two texts are the same word for word if this makes them equal. It keeps signs and letter case."""
    return "".join(unicodedata.normalize("NFC", text).translate(_SPELLING).split())


def signs(text: str) -> set[str]:
    return set(_SIGN.findall(text))


def qualifiers(text: str) -> set[str]:
    """The words that limit a statement or turn it round."""
    found = {word.lower() for word in _QUALIFIER.findall(text)}
    return found | {"not"} if _NEGATION.search(text) else found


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


def is_denied(sentence: str, at: int) -> bool:
    """Whether the place `at` lies in a negated clause, as the number does in "it is not 74 metres"."""
    clause = _CLAUSE_END.split(sentence[:at])[-1]
    return bool(_NEGATION.search(clause) or _RATHER_THAN.search(clause))


def speaks_of_its_sources(sentence: str) -> bool:
    """Whether it says what the sources leave out, which is no claim about the subject."""
    return bool(_SILENCE.search(sentence))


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


def reverses(sentence: str, original: str) -> bool:
    """Whether three of their shared words stand in the opposite order, as when two things have changed places."""
    places = {term: at for at, term in reversed(list(enumerate(terms(original))))}
    order = [places[term] for term in dict.fromkeys(terms(sentence)) if len(term) > 1 and term in places][:100]
    return any(max(order[:at]) > order[at] > min(order[at + 1 :]) for at in range(1, len(order) - 1))


def replacements(sentence: str, original: str) -> Iterator[tuple[str, str]]:
    """Where a near copy of `original` has other words: the new ones, and those that they replace."""
    new, old = _TOKEN.findall(sentence), _TOKEN.findall(original)
    matcher = SequenceMatcher(None, [*map(stem, new)], [*map(stem, old)], autojunk=False)
    if 2 * sum(block.size for block in matcher.get_matching_blocks()) >= len(new):
        space = "" if language_of(sentence) == "zh" else " "
        for change, start, end, old_start, old_end in matcher.get_opcodes():
            if change == "replace":
                yield space.join(new[start:end]), space.join(old[old_start:old_end])
