"""Checking one sentence against the passages that it cites."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from ods_agent.citations.concordance import Concordance, Doubt, content_words, numbers_of, plain
from ods_agent.citations.inline_markdown import CODE_SPAN, with_emphasis
from ods_agent.citations.number_checks import doubts_of_numbers
from ods_agent.citations.read_markdown import DraftSentence
from ods_agent.citations.word_checks import (
    denies,
    is_title,
    lost_auxiliary,
    names,
    qualifiers,
    quotations,
    replacements,
    reverses,
    signs,
    verbatim,
)
from ods_agent.core.claims import Verdict
from ods_agent.core.records import Passage, Source
from ods_agent.core.report import Sentence
from ods_agent.evidence.packing import FOOTNOTE
from ods_agent.evidence.works import byline
from ods_agent.language import say
from ods_agent.language.detection import language_of, writes_decimal_commas
from ods_agent.language.numbers import numbers_in, with_decimal_points
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import comparable, is_han

# Shares of a claim's words.
_MATCHES = 0.65
_NUMBER_CREDIT = 0.2  # a number in the right place is evidence too
_UNSUPPORTED = 0.2
_CLOSE = 0.8  # a passage with this share says the same thing, so a difference from it counts
_SAME = 0.95
_BY_HEADINGS = 0.25
_MOST_PASSAGES = 4
_LONGEST_SWAP = 3  # words
_SHORTEST_QUOTATION = 3  # words; fewer in quotation marks are more likely a term than a quotation


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    passage: Passage | None  # the closest
    reason: str = ""  # the name of a phrase
    detail: str = ""
    coverage: float = 0.0
    sources: frozenset[int] = frozenset()  # those that gave a word of the claim

    @property
    def holds(self) -> bool:
        return self.verdict in ("quoted", "matches")

    @property
    def quote(self) -> str | None:
        return (self.passage.cells or self.passage.text) if self.passage else None

    def reason_in(self, language: str) -> str | None:
        return say(language, self.reason, self.detail) if self.reason else None

    def as_sentence(self, draft: DraftSentence, sources: list[int], language: str) -> Sentence:
        return Sentence(
            text=draft.text,
            cells=list(map(with_emphasis, draft.cells)),
            sources=sources,
            verdict=self.verdict,
            quote=self.quote,
            place=(self.passage.place or None) if self.passage else None,
            reason=self.reason_in(language),
            cites_nothing_real=self.reason in ("invented", "not_listed"),
            number_differs=self.reason == "number_differs",
        )


def with_title(passage: Passage, source: Source) -> Passage:
    """A source's title, date and authors stand above all of its passages, like a heading."""
    return replace(
        passage, labels=(source.title, f"{source.published or ''} {byline(source)}".strip(), *passage.labels)
    )


def without_title(passage: Passage) -> Passage:
    return replace(passage, labels=passage.labels[2:])


class Support(Concordance):
    """Passages that any number of claims can be checked against."""

    def check(self, claim: str) -> Finding:
        if not self.passages:
            return Finding("unsupported", None, "not_in_source")
        if copied := self._copied.get(_as_sentence(claim)):
            return Finding("quoted", copied, coverage=1, sources=frozenset([copied.source]))
        claim = with_decimal_points(plain(claim)) if writes_decimal_commas(claim) else plain(claim)
        wanted = content_words(claim)
        chosen = self._cover(claim, wanted)
        found = wanted & {word for at in chosen for word in self.words_at(at)}
        finding = Finding(
            "matches",
            self.passages[chosen[0]],
            coverage=_share(found, wanted),
            sources=frozenset(self.passages[at].source for at in chosen),
        )
        translated = language_of(claim) != language_of(" ".join(self.texts[chosen[0] : chosen[0] + 3]))
        if translated and finding.coverage < 1:
            doubts = list(self._doubts_of_translation(claim))
        else:
            doubts = [
                *self._faults(claim, wanted, finding.coverage, chosen[0]),
                *self._doubts(claim, wanted, chosen),
            ]
        if not doubts:
            return finding
        verdict, reason, detail = min(doubts, key=lambda d: (d[0] != "unsupported", d[1] != "number_differs"))
        located = finding.coverage or (translated and self._has_number_of(claim, chosen[0]))
        return replace(
            finding, verdict=verdict, reason=reason, detail=detail, passage=finding.passage if located else None
        )

    def check_code(self, code: str) -> Finding:
        """Code must be copied sign for sign, in whole lines or as a whole code span. Only its spacing may differ."""
        wanted = _tokens(code)
        lines, starts = self._lines
        for found in re.finditer(f"(?={re.escape(wanted)})", lines) if wanted else ():
            if found.start() in starts and found.start() + len(wanted) in starts:
                return Finding("quoted", starts[found.start()], coverage=1)
        for passage in self.passages:
            if wanted in map(_tokens, CODE_SPAN.findall(passage.text)):
                return Finding("quoted", passage, coverage=1)
        return Finding("unchecked", None, "own_code")

    def _cover(self, claim: str, wanted: frozenset[str]) -> list[int]:
        """The closest passage, then those that add the most. One from afar must share several of the words."""
        shared = Counter(at for word in wanted for at in self.holding.get(word, ()))
        values = {number.value for number in numbers_in(claim)}
        spelt = comparable(claim)

        def closeness(at: int) -> tuple[float, bool, int, int]:
            text = self.texts[at]
            numbers = len(values.intersection(number.value for number in numbers_of(text)))
            return shared[at] + numbers, spelt in comparable(text), len(wanted & content_words(text)), -len(text)

        ranked = sorted(shared, key=lambda at: (-shared[at], at))[:200] or range(min(200, len(self.texts)))
        chosen = [max(ranked, key=closeness)]
        missing = wanted - self.words_at(chosen[0])
        while missing and len(chosen) < _MOST_PASSAGES:
            near = {beside for at in chosen for beside in self.around(at)}
            gains = Counter(at for word in missing for at in self.holding.get(word, ()) if at in near or shared[at] > 1)
            if not gains:
                break
            chosen.append(max(gains, key=lambda at: (gains[at], shared[at], -at)))
            missing -= self.words_at(chosen[-1])
        return chosen

    @cached_property
    def _copied(self) -> dict[str, Passage]:
        """Only a whole sentence is a quotation: a part of one may have lost a condition, or "It is false that"."""
        return {_as_sentence(passage.text): passage for passage in reversed(self.passages)}

    def _has_number_of(self, claim: str, at: int) -> bool:
        given = {number.value for number in numbers_of(self.texts[at])}
        return any(number.value in given for number in numbers_of(claim))

    @cached_property
    def _whole(self) -> str:
        labels = dict.fromkeys(label for passage in self.passages for label in passage.labels)
        return comparable(plain(" ".join([self._in_order(), *labels])))

    @cached_property
    def _lines(self) -> tuple[str, dict[int, Passage | None]]:
        """The tokens of all passages, and where among them each starts and the last ends."""
        passages = sorted(self.passages, key=lambda p: (p.source, p.position))
        lines = [_tokens(passage.text) for passage in passages]
        return "".join(lines), dict(zip(accumulate(map(len, lines), initial=0), [*passages, None], strict=True))

    def _in_order(self) -> str:
        return " ".join(p.text for p in sorted(self.passages, key=lambda p: (p.source, p.position)))

    def _faults(self, claim: str, wanted: frozenset[str], coverage: float, best: int) -> Iterator[Doubt]:
        """What the claim has and the source lacks."""
        subject = frozenset().union(*map(content_words, [*names(claim), *self.passages[best].labels]))
        said = wanted - subject
        only_the_subject = len(said) > 2 and not any(word in self.holding for word in said)
        if (wanted and coverage < _UNSUPPORTED) or only_the_subject:
            yield "unsupported", "not_in_source", ""
        for quotation in quotations(claim):
            if comparable(quotation) not in self._whole:
                # Pages often shorten a title. One that takes another's place is caught as a name.
                is_speech = len(comparable(quotation).split()) >= _SHORTEST_QUOTATION and not is_title(quotation)
                yield "unsupported" if is_speech else "unchecked", "quotation_missing", quotation
        yield from doubts_of_numbers(claim, wanted, self)
        yield from self._doubts_of_names(claim, wanted, best)

    def _doubts(self, claim: str, wanted: frozenset[str], chosen: list[int]) -> Iterator[Doubt]:
        """A claim matches only if it says its passages again, with nothing that matters changed, added or left out."""
        closest, passage = self.texts[chosen[0]], self.passages[chosen[0]]
        if passage.kind == "row":
            closest = _without_other_flags(closest, wanted, bool(numbers_of(claim)))
        used = " ".join(self.texts[at] for at in chosen)
        here = self.words_at(chosen[0])
        if denies(claim, closest) or denies(closest, claim):
            yield "unsupported" if _share(wanted & here, wanted) >= _SAME else "unchecked", "negation", ""
        if swapped := self._swapped(claim, wanted, chosen[0]):
            yield "unchecked", "other_words", swapped
        if changed := signs(claim) - signs(" ".join([used, *passage.labels])):
            yield "unchecked", "other_words", min(changed)
        if changed := (qualifiers(claim) - qualifiers(used)) | (qualifiers(closest) - qualifiers(claim) - {"not"}):
            yield "unchecked", "qualified", min(changed)
        if passage.kind != "row" and (lost := lost_auxiliary(claim, closest) or lost_auxiliary(closest, claim)):
            yield "unchecked", "qualified", lost
        # Words from another row, or from here and there, may join two things that the source keeps apart.
        near = [at for at in chosen[1:] if not _is_in_another_section(self.passages[at], passage)]
        telling = [at for at in near if len((wanted - here) & self.words_at(at)) > 1]
        kept = chosen[:1] if passage.kind == "row" else chosen[:1] + telling
        found = frozenset().union(*map(self.words_at, kept))
        if leans_back(closest):
            found |= self.words_around(chosen[0])
        stated = [number for number in numbers_of(claim) if number.certain]
        given = {n.value for at in kept for text in (self.texts[at], *passage.labels) for n in numbers_of(text)}
        has_numbers = all(any(value.startswith(number.value) for value in given) for number in stated)
        needed = _MATCHES - _NUMBER_CREDIT if stated else _MATCHES
        if not has_numbers or _share(wanted & found, wanted) < needed:
            yield "unchecked", "partly_found" if wanted else "too_short", ""
        # An entry in a bibliography stands under its page's title, but speaks of something else.
        entry = self.around(chosen[0]) if passage.kind == "fragment" else chosen[:1]
        own = frozenset().union(*(content_words(self.texts[at]) for at in entry))
        if _share(wanted & (here - own), wanted) > _BY_HEADINGS and len(own - wanted) > len(own & wanted):
            yield "unchecked", "partly_found", ""
        if passage.kind != "row" and reverses(claim, closest):
            yield "unchecked", "reordered", ""

    def _swapped(self, claim: str, wanted: frozenset[str], best: int) -> str:
        """Words that take the place of others in a near copy, and may be their opposite.

        Among several changes, words that the source never uses are more likely the writer's own synonyms.
        """
        changes = [
            (new, words)
            for new, old in replacements(claim, self.texts[best])
            if (words := content_words(new)) and (content_words(old) - words or signs(old) != signs(new))
        ]
        for new, words in changes:
            added = {word for word in wanted - self.words_at(best) if _weight(word) > 1}
            is_the_only_change = added <= words and len(changes) == 1
            is_short = len(words) <= _LONGEST_SWAP * (3 if is_han(new) else 1)
            if is_short and (is_the_only_change or all(word in self.holding for word in words)):
                return new
        return ""

    def _doubts_of_names(self, claim: str, wanted: frozenset[str], best: int) -> Iterator[Doubt]:
        """A name that the source lacks may come from general knowledge. One that takes another's place is false."""
        others = [words for name in names(self.texts[best]) if (words := content_words(name)) - wanted]
        for name in names(claim):
            words = content_words(name)
            if words <= self.words_at(best):
                continue
            unknown = [word not in self.holding for word in words]
            rivals = [other for other in others if all(unknown) or (any(unknown) and other & words)]
            if rivals and _share((wanted - words) & self.words_at(best), wanted - words) >= _CLOSE:
                yield "unsupported", "name_missing", name
            elif all(unknown):
                yield "unchecked", "name_missing", name

    def _doubts_of_translation(self, claim: str) -> Iterator[Doubt]:
        yield from doubts_of_numbers(claim, frozenset(), self)
        if language_of(claim) == "zh":  # Chinese keeps foreign names as they are spelt; other languages do not
            for name in names(claim):
                if (
                    name.isascii()
                    and not name.isupper()
                    and not any(word in self.holding for word in content_words(name))
                ):
                    yield "unsupported", "name_missing", name
        yield "unchecked", "other_language", ""


def _tokens(code: str) -> str:
    """Each with a space after it. A shell's prompt is none."""
    return "".join(f"{token} " for token in re.findall(r"\w+|\S", re.sub(r"(?m)^\s*\$ |^`(?=[^`]*`\Z)|`\Z", "", code)))


def _without_other_flags(row: str, wanted: frozenset[str], has_number: bool) -> str:
    """A cell such as "Active: FALSE" denies its own column, and nothing else in the row."""
    cells = [(cell, *cell.rpartition(": ")[::2]) for cell in row.split("; ")]
    flags = {cell: name for cell, name, value in cells if name and value.isalpha() and qualifiers(value)}
    if has_number:  # "the stock is 0" speaks of the column Stock, though another is called "In stock"
        wanted -= content_words(" ".join(cell for cell, _, _ in cells if cell not in flags))
    return "; ".join(cell for cell, _, _ in cells if cell not in flags or wanted & content_words(flags[cell]))


def _is_in_another_section(one: Passage, other: Passage) -> bool:
    return one.source == other.source and one.within != other.within


def _as_sentence(text: str) -> str:
    """As `verbatim`, but for its first letter's case and its last stop."""
    plainest = verbatim(FOOTNOTE.sub("", text)).rstrip(".;:")
    return plainest[:1].lower() + plainest[1:]


def _weight(word: str) -> int:
    """A long word is likely to be rare, and so to matter. Rewording Chinese breaks many pairs of characters."""
    if is_han(word):
        return 3 if len(word) == 1 else 1
    return min(len(word), 10)


def _share(found: frozenset[str], wanted: frozenset[str]) -> float:
    return sum(map(_weight, found)) / sum(map(_weight, wanted)) if wanted else 0.0
