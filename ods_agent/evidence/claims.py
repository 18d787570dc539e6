"""Checking one sentence against the passages that it cites. docs/checking.md describes the method."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ods_agent.evidence.concordance import Concordance, Doubt, content_words, plain
from ods_agent.evidence.figures import doubts_of_numbers
from ods_agent.evidence.numbers import numbers_in
from ods_agent.evidence.wording import denies, is_title, language, names, quotations, replacements
from ods_agent.evidence.words import comparable, is_han
from ods_agent.records import Passage, Source, Verdict

# Shares of a claim's words.
MATCHES = 0.5
_NUMBER_CREDIT = 0.1  # a number in the right place is evidence too
_UNSUPPORTED = 0.25
_CLOSE = 0.8  # a passage with this share says the same thing, so a difference from it counts
_THROUGHOUT = 0.15  # of the passages
_MOST_PASSAGES = 4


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


def check(claim: str, passages: Sequence[Passage]) -> Finding:
    return Support(passages).check(claim)


def with_title(passage: Passage, source: Source) -> Passage:
    """A source's title and date stand above all of its passages, like a heading."""
    return replace(passage, labels=(source.title, str(source.published or ""), *passage.labels))


class Support(Concordance):
    """Passages that any number of claims can be checked against."""

    def check(self, claim: str) -> Finding:
        claim = plain(claim)
        wanted = content_words(claim)
        if not self.passages:
            return Finding("unsupported", None, "not_in_source")
        chosen = self._cover(claim, wanted)
        found = wanted & {word for at in chosen for word in self.words_at(at)}
        finding = Finding(
            "matches",
            self.passages[chosen[0]],
            coverage=_share(found, wanted),
            sources=frozenset(self.passages[at].source for at in chosen),
        )
        translated = language(claim) != language(" ".join(self.texts[chosen[0] : chosen[0] + 3]))
        if translated and finding.coverage < 1:
            doubts = list(self._doubts_of_translation(claim))
        else:
            doubts = list(self._doubts(claim, wanted, finding.coverage, chosen[0]))
        if doubts:
            verdict, reason, detail = min(doubts, key=lambda doubt: doubt[0] != "unsupported")
            quoted = finding.passage if finding.coverage or translated else None
            return replace(finding, verdict=verdict, reason=reason, detail=detail, passage=quoted)
        return replace(finding, verdict="quoted") if comparable(claim) in comparable(self.texts[chosen[0]]) else finding

    def check_code(self, code: str) -> Finding:
        """Code must be copied sign for sign. Only its spacing may differ."""
        if self.passages and "".join(code.split()) in self._unspaced:
            return Finding("quoted", self.passages[self._cover(code, content_words(code))[0]], coverage=1)
        return Finding("unchecked", None, "own_code")

    def _cover(self, claim: str, wanted: frozenset[str]) -> list[int]:
        """The closest passage, then those that add the most. One from afar must share several of the words."""
        shared = Counter(at for word in wanted for at in self.holding.get(word, ()))
        values = {number.value for number in numbers_in(claim)}
        spelt = comparable(claim)

        def closeness(at: int) -> tuple[float, bool, int, int]:
            text = self.texts[at]
            numbers = len(values.intersection(number.value for number in self.numbers_of(text)))
            return shared[at] + numbers, spelt in comparable(text), len(wanted & self.words_of(text)), -len(text)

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
    def _whole(self) -> str:
        labels = dict.fromkeys(label for passage in self.passages for label in passage.labels)
        return comparable(plain(" ".join([self._in_order(), *labels])))

    @cached_property
    def _unspaced(self) -> str:
        return "".join(self._in_order().split())

    def _in_order(self) -> str:
        return " ".join(p.text for p in sorted(self.passages, key=lambda p: (p.source, p.position)))

    def _doubts(self, claim: str, wanted: frozenset[str], coverage: float, best: int) -> Iterator[Doubt]:
        closest = self.texts[best]
        close = _share(wanted & self.words_at(best), wanted) >= _CLOSE
        subject = frozenset().union(*map(content_words, [*names(claim), *self.passages[best].labels]))
        said = wanted - subject
        only_the_subject = bool(said) and not any(word in self.holding for word in said)
        if (wanted and coverage < _UNSUPPORTED) or (only_the_subject and len(said) > 2):
            yield "unsupported", "not_in_source", ""
        for quotation in quotations(claim):
            if comparable(quotation) not in self._whole:
                # Pages often shorten a title. One that takes another's place is caught as a name.
                yield "unchecked" if is_title(quotation) else "unsupported", "quotation_missing", quotation
        yield from doubts_of_numbers(claim, wanted, self)
        if denies(claim, closest) or denies(closest, claim):
            yield "unsupported" if close else "unchecked", "negation", ""
        yield from self._doubts_of_names(claim, wanted, best)
        unsaid = wanted - self.words_at(best)
        for new, old in replacements(claim, closest):  # perhaps a synonym, perhaps the opposite
            swapped = content_words(new)
            alone = swapped <= unsaid if is_han(new) else swapped == unsaid  # Chinese loses pairs at its edges too
            if len(new) > 1 and swapped and alone and content_words(old) - wanted:
                yield "unchecked", "other_words", new
        together = _share(wanted & self.words_around(best), wanted)  # scattered words prove less, so count for half
        credit = _NUMBER_CREDIT * any(number.certain for number in self.numbers_of(claim))
        # Words that fill the source, such as its topic, would carry any sentence on that topic.
        often = max(3, _THROUGHOUT * len(self.passages))
        point = frozenset(word for word in said if len(self.holding.get(word, ())) < often)
        beside_the_point = point and not credit and _share(point & self.words_around(best), point) < _UNSUPPORTED
        if (coverage + together) / 2 + credit < MATCHES or only_the_subject or beside_the_point:
            yield "unchecked", "partly_found" if wanted else "too_short", ""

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
        if language(claim) == "zh":  # Chinese keeps foreign names as they are spelt; other languages do not
            for name in names(claim):
                if (
                    name.isascii()
                    and not name.isupper()
                    and not any(word in self.holding for word in content_words(name))
                ):
                    yield "unsupported", "name_missing", name
        yield "unchecked", "other_language", ""


def _weight(word: str) -> int:
    """A long word is likely to be rare, and so to matter. Rewording Chinese breaks many pairs of characters."""
    if is_han(word):
        return 3 if len(word) == 1 else 1
    return min(len(word), 10)


def _share(found: frozenset[str], wanted: frozenset[str]) -> float:
    return sum(map(_weight, found)) / sum(map(_weight, wanted)) if wanted else 0.0
