"""Finding, in a passage, the things that could be the kind of answer asked for."""

import re
from collections.abc import Iterator

from ods_agent.evidence.numbers import MONTH, numbers_in
from ods_agent.evidence.question import Question, Wanted
from ods_agent.evidence.words import STOP_WORDS, comparable
from ods_agent.records import Passage
from ods_agent.text import HAN

_CAPITALISED = r"(?<![A-Za-z\d_/])[A-ZÀ-Þ][a-zA-ZÀ-ž\d_'’&-]*(?:(?<=\b[A-Z])\.)?"
_NAME = re.compile(rf"{_CAPITALISED}(?: (?:(?:of|the|de|von|van|la|du|del|al) ){{0,2}}{_CAPITALISED})*")
_HAN_NAME = re.compile(rf"《[^》]{{1,30}}》|“[^”]{{1,12}}”|[{HAN}]{{1,4}}(?:[·•][{HAN}]{{1,5}})+")
_REFERENCE = re.compile(r"(?i)(section|chapter|table|figure|appendix|step|第|表)\s*\w?[\d.]*$|\w\($|\[$")
_GLUED_NUMBER = re.compile(r"(?<=[A-Za-z])\d[\d.,]*(?=[万亿元%])")  # GDP43214.85亿元
_PATTERNS: dict[Wanted, re.Pattern[str]] = {
    "date": re.compile(
        rf"(\d+ ?年 ?)?\d+ ?月( ?\d+ ?[日号])?|(?<![\d.,])(1\d|20)\d\d(-\d\d-\d\d)?(?!\d)|{MONTH}|\d+(th|st|nd) century"
        r"|\d+ ?(世纪|年)|\bBCE?\b|years ago"
    ),
    "version": re.compile(r"(?<![\d.])\d+(\.\d+)+|(?i:(?<=version )|(?<=release ))\d+"),
    "path": re.compile(r"(?<![\w/:])[~.]?/[A-Za-z.][!#-&*-9=?-~]*|\b[A-Za-z_][\w-]+\.[a-z]{2,5}\b(?![(.]\w)", re.ASCII),
    "command": re.compile(r"[A-Za-z_][\w.-]+(?=\(\d?\))|\b[a-z]+_\w+|[a-z][\w-]+(?=”? ?命令| command)", re.ASCII),
    "reason": re.compile(
        r"(?i)\b(because|due to|since|so that|in order to|reasons?|as a result|thanks to)\b|因为|由于|为了|原因"
    ),
    "place": re.compile(
        rf"(?<=\b(?:in|at) ){_CAPITALISED}|(?<=\b(?:from|near) ){_CAPITALISED}|位于|[{HAN}][省市县州国]"
        rf"|(?<=[在于])[{HAN}]{{2,8}}(?=举[行办]|召开|开幕)"
    ),
    # What a setting is set to: a number, a constant, or a short word that ends its clause.
    "value": re.compile(
        r"(?i:(?<!-)\bdefault(?:s| value| setting)?\b[^.;,()]{0,50}?\b(?:is|to|of|are)\b|default:) "
        r"(?:typically |currently |usually )?"
        r"(?:[\"'“(]?[-\d]|[A-Z_]{2}|[\"'“]\w|(?:[\w-]+ ){0,2}[\w-]+(?=[.;,)]| \())"
        r"|(?:\d\S*|[A-Z_]{2,}|(?<=is )\w+|(?<=are )\w+)(?: \w+)?,? \(?by default|\bis the default\b|\(the default\)"
        r"|(?i:\bdefault\b)[^.;]{0,60} to \d|By default, [^.;]{0,40}\d"
        r"|默认[^，。]{0,12}[是为]|[是为][^，。]{0,12}默认|\w=-?\d"
    ),
}


def candidates(question: Question, text: str) -> Iterator[tuple[int, int]]:
    """Where `text` has something of the wanted kind that the question does not have itself."""
    asked = comparable(question.text)
    for start, end in _of_kind(question.wanted, text):
        if comparable(text[start:end]) not in asked:
            yield start, end


def answers_in(question: Question, passage: Passage) -> set[str]:
    """The candidates by their last word, so that "Ada Lovelace" and "Lovelace" are one answer."""
    terms_above = [label for label in passage.labels[-1:] if question.wanted == "command" and "(" in label]
    text = " ".join([*(label.partition("(")[0] + "()" for label in terms_above), passage.text])
    return {text[start:end].strip().rpartition(" ")[2].lower() for start, end in candidates(question, text)}


def names_in(text: str) -> Iterator[tuple[int, int]]:
    for match in _NAME.finditer(text):
        first = match[0].partition(" ")[0]
        if first.lower() in STOP_WORDS:
            if first != match[0]:
                yield match.start() + len(first) + 1, match.end()
        elif match.start() or " " in match[0]:  # any word that opens a sentence has a capital
            yield match.span()
    yield from (match.span() for match in _HAN_NAME.finditer(text))


def _of_kind(wanted: Wanted, text: str) -> Iterator[tuple[int, int]]:
    if wanted == "number":
        spans = [
            (number.start, number.end)
            for number in numbers_in(text)
            if number.certain
            and not re.fullmatch(r"0|(19|20)\d\d|month.*|.*\..*\..*", number.value if "," not in number.written else "")
        ]
        spans += [match.span() for match in _GLUED_NUMBER.finditer(text)]
    elif wanted in _PATTERNS:
        spans = [match.span() for match in _PATTERNS[wanted].finditer(text)]
    else:
        spans = list(names_in(text))
    return (span for span in spans if not _REFERENCE.search(text, max(0, span[0] - 14), span[0]))
