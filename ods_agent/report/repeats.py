"""Sections that were written side by side may tell the same fact. The first to tell it keeps it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.core.report import Block, Report, Sentence, without_empty_sections
from ods_agent.core.text import is_file
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms

_SAME_WORDS = 0.8  # of a sentence's terms
_SAME_WORDS_ON_ONE_QUOTATION = 0.5
_FEWEST_TERMS = 5  # a shorter sentence may mean something else under another heading


@dataclass(frozen=True)
class _Fact:
    terms: frozenset[str]
    numbers: frozenset[str]
    quote: str | None
    files: frozenset[int]  # the same words of another of the user's files are another fact

    @classmethod
    def of(cls, sentence: Sentence, files: frozenset[int]) -> "_Fact":
        numbers = frozenset(re.findall(r"\d+", sentence.text))
        return cls(frozenset(terms(sentence.text)), numbers, sentence.quote, files.intersection(sentence.sources))

    def repeats(self, other: "_Fact") -> bool:
        """It adds no number, and few words. It may add more if both rest on the same words of a source."""
        least = _SAME_WORDS_ON_ONE_QUOTATION if self.quote and self.quote == other.quote else _SAME_WORDS
        shared = len(self.terms & other.terms)
        adds_nothing = self.numbers <= other.numbers and self.files <= other.files
        return len(self.terms) >= _FEWEST_TERMS and adds_nothing and shared >= least * len(self.terms)


def without_repeats(report: Report) -> Report:
    files = frozenset(source.id for source in report.sources if is_file(source.url))
    body: list[Block] = []
    earlier: list[_Fact] = []
    in_section: list[_Fact] = []
    for block in report.body:
        if block.kind == "heading" and block.level == 2:
            earlier, in_section = earlier + in_section, []
        kept = _new_in(block, earlier, files, opens_section=not in_section)
        in_section += [_Fact.of(sentence, files) for sentence in kept if sentence.verdict != "unsupported"]
        if kept or not block.sentences:
            body.append(block.model_copy(update={"sentences": kept}))
    return report.model_copy(update={"body": without_empty_sections(body)})


def _new_in(block: Block, earlier: Sequence[_Fact], files: frozenset[int], *, opens_section: bool) -> list[Sentence]:
    """A copied block goes whole or not at all. What other words lean on stays: a row, code, an opening, a lead-in."""
    sentences = block.sentences
    if block.copied:
        return [] if all(_Fact.of(sentence, files) in earlier for sentence in sentences) else sentences
    if block.kind in ("row", "code"):
        return sentences
    kept = []
    for at, sentence in enumerate(sentences):
        opens = at == 0 and (opens_section or block.marker != "-" or len(sentences) > 1)
        leaned_on = sentence.text.endswith((":", "：")) or any(leans_back(s.text) for s in sentences[at + 1 : at + 2])
        fact = _Fact.of(sentence, files)
        needed = opens and (block.marker != "-" or fact not in earlier)  # but not the very same sentence again
        if needed or leaned_on or not any(map(fact.repeats, earlier)):
            kept.append(sentence)
    return kept
