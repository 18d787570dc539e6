"""Making one report of sections that were written side by side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.core.report import Block, Report, Sentence, title_for, without_empty_sections
from ods_agent.core.text import is_file
from ods_agent.evidence.packing import inert
from ods_agent.language import say
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms

_SAME_WORDS = 0.8  # of a sentence's terms
_SAME_WORDS_ON_ONE_QUOTATION = 0.5
_FEWEST_TERMS = 5  # a shorter sentence may mean something else under another heading


def joined(question: str, sections: Sequence[tuple[str, Report]]) -> Report:
    """Each under its title."""
    body: list[Block] = []
    notes = []
    for title, section in sections:
        body.append(Block(kind="heading", text=title))
        body += [block.model_copy(update={"level": max(3, block.level)}) for block in section.body]
        notes += [f"{title}{say(section.language, 'colon')}{note}" for note in section.notes]
    first = sections[0][1]
    return Report(
        title=title_for(question),
        language=first.language,
        body=without_empty_sections(body),
        gaps=list(dict.fromkeys(gap for _, section in sections for gap in section.gaps)),
        notes=notes,
        sources=first.sources,
        complete=all(section.complete for _, section in sections),
    )


def with_summary(report: Report, summary: Report) -> Report:
    """The summary leads. What it has on disagreements follows the sections."""
    titles = {say(code, "disagreement").casefold() for code in (report.language, "en")}
    headings = (at for at, b in enumerate(summary.body) if b.kind == "heading" and b.text.casefold() in titles)
    cut = next(headings, len(summary.body))
    body = [*summary.body[:cut], *report.body, *summary.body[cut:]]
    both = {
        "complete": report.complete and summary.complete,
        "judge_failed": report.judge_failed or summary.judge_failed,
        "removed": summary.removed + report.removed,
    }
    return report.model_copy(update={"body": body, "gaps": summary.gaps, "notes": report.notes + summary.notes, **both})


def as_findings(report: Report, share: float = 1) -> str:
    """For the writer of the summary: what passed its check, cut to the first `share` of each section."""
    sections: list[list[str]] = []
    for block in report.body:
        if block.kind == "heading" and block.level == 2:
            sections.append([f"## {inert(block.text)}"])
        elif block.kind == "header":
            sections[-1].append(inert(" | ".join(block.cells)))
        elif block.kind != "code":
            sound = [s for s in block.sentences if s.is_claim and s.verdict != "unsupported"]
            sections[-1] += [f"- {inert(s.text)} {''.join(f'[{n}]' for n in s.sources)}" for s in sound]
    return "\n".join(line for lines in sections for line in lines[: max(2, round(len(lines) * share))])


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
    """Several sections may tell the same fact. The first to tell it keeps it."""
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
