"""From a finished run to a cell: the short value, the words that give it, and any reason to doubt it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.batch.subject import Setting, objection
from ods_agent.citations.quotations import GAP
from ods_agent.citations.word_checks import qualifiers
from ods_agent.core.base import Record
from ods_agent.core.claims import Citation
from ods_agent.core.records import Result
from ods_agent.core.report import Report, Sentence
from ods_agent.core.text import HAN, columns, shorten
from ods_agent.evidence.outline import lead_in
from ods_agent.evidence.question import analyse
from ods_agent.language import pattern, say
from ods_agent.language.detection import language_of
from ods_agent.language.numbers import numbers_in
from ods_agent.language.words import comparable, terms
from ods_agent.report.markdown import lead_blocks

# A whole sentence can be checked against its source, where a bare value could not.
STYLE = (
    "Just one sentence, which names the subject and answers. Put the value itself in **bold**, and nothing else: the "
    "few words for a cell of a table, as the source spells them, such as a year, a name, a number with its unit, or "
    "yes or no. What the sources say of something with a similar name is no answer."
)
_LONGEST_VALUE, _LONGEST_REASON = 80, 200
_BOLD, _ESCAPED = re.compile(r"(?<!\\)\*\*(.+?)\*\*"), re.compile(r"\\(.)|`")
_PIECE = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_YES_OR_NO = pattern("(?i)<<yes>>|<<no>>")
_NEAREST = "This is the nearest passage, and it may not answer the question."
_PUNCTUATION = " .,;:。，；："


class Value(Record):
    text: str = ""
    source: str = ""
    quote: str = ""
    reason: str = ""  # why it is empty or doubtful


def value_of(result: Result, report: Report, about: Sequence[str], *, by_model: bool) -> Value:
    """`about` are the row's cells in the question."""
    if result.status in ("no_evidence", "withheld"):
        return Value(reason=shorten(report.body[0].text, _LONGEST_REASON))
    reader = _Reader(result, report, about, by_model)
    lead = [sentence for block in lead_blocks(report) for sentence in block.sentences if sentence.is_claim]
    marked = [sentence for sentence in lead if reader.bold_in(sentence)]
    # Quotations stand in their page's order, so the best need not be the first.
    values = list(map(reader.read, marked[:1] or sorted(lead, key=reader.fit, reverse=True)))
    unsourced = Value(reason=f"The reply cites no source. See: ods runs show {result.run_id}")
    return next((value for value in values if value.text), next(iter(values), unsourced))


@dataclass(frozen=True)
class _Reader:
    result: Result
    report: Report
    about: Sequence[str]
    by_model: bool

    def read(self, sentence: Sentence) -> Value:
        """From the best of the passages that it cites."""
        values = [self._read(sentence, cited) for cited in sentence.passages if cited.quote]
        unfounded = Value(reason=f"No passage bears out the reply. {sentence.reason or ''}".strip())
        return min(values, key=lambda value: (not value.text, bool(value.reason)), default=unfounded)

    def _read(self, sentence: Sentence, cited: Citation) -> Value:
        question = self.result.question
        short = (self.bold_in(sentence) or _new_in(sentence.text, question)) if self.by_model else ""
        source = next(source for source in self.report.sources if source.id == cited.source)
        setting = Setting(cited.quote, [source.title, *cited.headings, sentence.label, _term_above(cited)], cited.text)
        against = objection(setting, self.about, question, short)
        # Across languages a name may be spelt otherwise.
        if against and against.fatal and not _is_translated(sentence, cited.quote):
            return Value(reason=against.reason)
        if not self.by_model and analyse(question).wants_number and not _numbers(cited.quote) - _numbers(question):
            return Value(reason="The nearest passage gives no number or date.")
        reason = against.reason if against else self._doubt(sentence, short, cited.quote)
        return Value(text=short or sentence.text, source=source.url, quote=cited.quote, reason=reason)

    def fit(self, sentence: Sentence) -> tuple[int, int]:
        """How many words of the question it has: first those of what is asked, then those of the row's name."""
        own, said = set(terms(" ".join(self.about))), set(terms(sentence.text))
        return len(said.intersection(analyse(self.result.question).terms) - own), len(said & own)

    def bold_in(self, sentence: Sentence) -> str:
        """The first bold words that are short, and more than the row's own name."""
        own = comparable(" ".join(self.about))
        spans = (_ESCAPED.sub(r"\1", span).rstrip(_PUNCTUATION) for span in _BOLD.findall(sentence.markup))
        return next((span for span in spans if comparable(span) not in own and columns(span) <= _LONGEST_VALUE), "")

    def _doubt(self, sentence: Sentence, short: str, quote: str) -> str:
        if sentence.verdict not in ("quoted", "matches"):
            return f"The check did not confirm it: {shorten(sentence.reason or sentence.verdict, _LONGEST_REASON)}"
        if short and not _stands_in(short, quote):
            judged = sentence.checked_by == "model"
            if not (judged and (_YES_OR_NO.fullmatch(short) or _is_translated(sentence, quote))):
                return "The value is not in the quote."
        if any(block.text == say(self.report.language, "disagreement") for block in self.report.body):
            return f"The sources disagree. See: ods runs show {self.result.run_id}"
        if self.result.status != "answered":
            failed = [
                f"The model's answer failed: {c.reason}" for c in self.result.claims if c.verdict == "unsupported"
            ]
            return shorten([*failed, *self.result.gaps, _NEAREST][0], _LONGEST_REASON)
        if not self.by_model and not self.fit(sentence)[0]:
            return _NEAREST
        if self.by_model and not short:
            return "The model gave no short value."
        return ""


def _term_above(cited: Citation) -> str:
    """The nearest line before the quote that is a term or a lead-in. A citation's headings leave those to its text."""
    before = cited.text.partition(cited.quote.partition(GAP)[0])[0].split("\n")[:-1]
    return next(filter(None, map(lead_in, reversed(before))), "")


def _new_in(sentence: str, question: str) -> str:
    """For a model that marks nothing: from the first word that the question lacks to the last, if that is short."""
    asked = set(terms(question))
    new = [piece for piece in _PIECE.finditer(sentence) if set(terms(piece[0])) - asked]
    span = sentence[new[0].start() : new[-1].end()].strip(_PUNCTUATION) if new else ""
    return span if columns(span) <= _LONGEST_VALUE and qualifiers(sentence) <= qualifiers(span) else ""


def _stands_in(value: str, quote: str) -> bool:
    """Word for word, but for the order and the spelling of numbers."""
    words = {term for term in terms(value) if not term[0].isdigit()}
    if not _numbers(value) <= _numbers(quote):
        return False
    return comparable(value) in comparable(quote) or (bool(_numbers(value)) and words <= set(terms(quote)))


def _numbers(text: str) -> set[str]:
    return {number.value for number in numbers_in(text)}


def _is_translated(sentence: Sentence, quote: str) -> bool:
    return sentence.verdict != "unsupported" and language_of(sentence.text) != language_of(quote)
