"""Splitting English and Chinese text into sentences."""

import re
from collections.abc import Iterator

from ods_agent.core.text import HAN
from ods_agent.language import pattern

LONGEST_SENTENCE = 700
_FEWEST_WORDS, _FEWEST_CHARACTERS = 3, 7

_END = re.compile(r"""[。！？]+[”’」』）)"]*|(?<![.!?])[.!?]++["'”’)\]]*+(?:\[\d{1,3}\])*+(?=\s+[^\s,;])""")
_ABBREVIATION = re.compile(
    r"(?:(?<![\w+#/-])[A-Z]|\b(?:[A-Za-z]\.)+[A-Za-z]|^\s*\d+(?:\.\d+)*|\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Sgt"
    r"|Capt|Rev|Sen|Rep|Gov|Bros|No|Vol|Fig|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs?|cf|ca?|al|approx|pp?))\Z"
)
_LOWER_CASE_WORD = re.compile(r"\s+[a-z]+\b(?![_.(]\w)")
_BREAK = re.compile(r".*[;；]\s*|.*[,，]\s*|.*\s", re.DOTALL)

_ENDED = re.compile(r"[.!?。！？;；][\"'”’)）\]]*(\[\d+\])*$")
_LEANS = pattern("(?i)<<opening_pronoun>>")


def leans_back(sentence: str) -> bool:
    """Whether it opens with a word that stands for something said before."""
    return bool(_LEANS.match(sentence))


def ends_sentence(text: str) -> bool:
    return bool(_ENDED.search(text[-12:]))


def reads_as_sentence(text: str) -> bool:
    """Names and titles are short, or mostly in capitals. A number counts as a word, but makes no sentence alone."""
    later = re.findall(rf"(?<!\S)[^\W{HAN}]", text.strip()[1:].partition(" ")[2])
    small, capital = sum(map(str.islower, later)), sum(map(str.isupper, later))
    enough = small + any(map(str.isdigit, later)) >= _FEWEST_WORDS and small >= capital
    return enough or len(re.findall(f"[{HAN}]", text)) >= _FEWEST_CHARACTERS


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. Together the spans cover all of `text`, and none is very long."""
    start = 0
    for match in _END.finditer(text):
        if match[0][0] in ".!?":
            abbreviated = match[0] == "." and _ABBREVIATION.search(text[max(start, match.start() - 12) : match.start()])
            if abbreviated or _LOWER_CASE_WORD.match(text, match.end()):
                continue
        yield from _bounded(text, start, match.end())
        start = match.end()
    yield from _bounded(text, start, len(text))


def sentences(text: str) -> list[str]:
    return [sentence for start, end in sentence_spans(text) if (sentence := text[start:end].strip())]


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST_SENTENCE:
        pause = _BREAK.match(text, start + LONGEST_SENTENCE // 2, start + LONGEST_SENTENCE)
        cut = pause.end() if pause else start + LONGEST_SENTENCE
        yield start, cut
        start = cut
    if end > start:
        yield start, end
