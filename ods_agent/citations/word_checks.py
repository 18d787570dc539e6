"""The parts of a sentence that a changed word turns false: its quotations, names and negations."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from ods_agent.core.text import HAN
from ods_agent.language import pattern
from ods_agent.language.detection import language_of
from ods_agent.language.numbers import MONTH
from ods_agent.language.words import STOP_WORDS, comparable, stem, terms, words

_QUOTATION = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|(?<!\w)[‘\']([^‘’\']+ [^‘’\']+)[’\'](?!\w)')
_CODE = re.compile(r"`[^`]*`")
_CAPITALISED = rf"(?!{MONTH})[A-ZÀ-Þ][^\W{HAN}]*"
_NAME = re.compile(rf"`[^`]+`|《[^《》]+》|(?<![^\W{HAN}])(?:{_CAPITALISED}(?:[ -]{_CAPITALISED})*|[a-z]+_\w+)")
_NEGATION = pattern("<<negation>>")
_RATHER_THAN = pattern("<<rather_than>>")
_SILENCE = pattern("(?i)<<sources_are_silent>>")
_IMPLIES_NEGATION = pattern("(?i)<<implies_negation>>")
_CLAUSE_END = pattern("<<ends_a_clause>>")
_QUALIFIER = pattern("(?i)<<qualifier>>")
# Signs are words too: C++ is not C, and < is not >.
_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+[+#]*|[<>=!]=|[<>=≤≥≠±×÷]")
_SIGN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\b[A-Za-z]+[+#]+|[<>=!]=|[<>=≤≥≠±×÷]")
_SPELLING = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("‘’“”–—−。", "''\"\"---.", "`")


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


def lost_auxiliary(sentence: str, original: str) -> str:
    """The words before a verb that a near copy of `original` leaves out, as "reached" does "is expected to reach"."""
    new, old = _TOKEN.findall(sentence.lower()), _TOKEN.findall(original.lower())
    matcher = SequenceMatcher(None, [*map(stem, new)], [*map(stem, old)], autojunk=False)
    for change, start, end, old_start, old_end in matcher.get_opcodes():
        if change == "equal" or old_start == old_end or end == len(new) or old_end == len(old):
            continue
        lost, gained = old[old_start:old_end], new[start:end]
        is_past = new[end] == f"{old[old_end].removesuffix('e')}ed"
        had_infinitive = "to" in lost[1:][-2:] and "to" not in gained
        if start and (is_past or had_infinitive) and not terms(" ".join(gained)):
            return " ".join(lost[-4:])
    return ""


def replacements(sentence: str, original: str) -> Iterator[tuple[str, str]]:
    """Where a near copy of `original` has other words: the new ones, and those that they replace."""
    new, old = _TOKEN.findall(sentence), _TOKEN.findall(original)
    matcher = SequenceMatcher(None, [*map(stem, new)], [*map(stem, old)], autojunk=False)
    if 2 * sum(block.size for block in matcher.get_matching_blocks()) >= len(new):
        space = "" if language_of(sentence) == "zh" else " "
        for change, start, end, old_start, old_end in matcher.get_opcodes():
            if change == "replace":
                yield space.join(new[start:end]), space.join(old[old_start:old_end])
