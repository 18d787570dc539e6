"""A model judges the claims that code could not settle. Code then decides what each of its rulings is worth."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.citations.quotations import citation, find_quotation, joined, quotation
from ods_agent.clients.model import Model
from ods_agent.clients.prompts import fitted
from ods_agent.clients.structured import Entries, Text
from ods_agent.core.base import Record
from ods_agent.core.claims import Citation
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Excerpt, Passage, Source
from ods_agent.core.report import Sentence
from ods_agent.core.text import count_tokens, shorten
from ods_agent.core.threads import side_by_side
from ods_agent.evidence.packing import fitting, inert, pack
from ods_agent.evidence.passages import as_shown
from ods_agent.language import language_name, say
from ods_agent.language.detection import language_of
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms

# Characters of its sources that a claim is judged on. Words cannot find the place in another language.
_NEAREST, _TRANSLATED = 5_000, 24_000
_MOST_CLAIMS, _TOKENS_A_RULING = 40, 110
_FRAME_TOKENS = 500
_LONGEST_CLAIM = 2_000

Opinion = Literal["supported", "contradicted", "not_found", "inference", "not_a_claim"]


class Ruling(Record):
    id: int
    quote: Text = ""  # before the verdict, so that the model looks before it judges
    verdict: Annotated[Opinion, BeforeValidator(lambda verdict: str(verdict).lower().replace(" ", "_"))]
    reason: Text = ""


class JudgeReply(Record):
    claims: Entries[Ruling]

    @model_validator(mode="before")
    @classmethod
    def _bare_rulings(cls, reply: Any) -> Any:
        return {"claims": reply} if isinstance(reply, list) else reply


@dataclass(frozen=True)
class _Case:
    index: int  # among all the sentences
    sentence: Sentence
    after: str  # the sentence that its pronoun leans on, unless that is judged too
    cited: list[Excerpt]
    shown: list[Excerpt]


@dataclass(frozen=True)
class Judge:
    model: Model
    excerpts: Sequence[Excerpt]
    sources: Sequence[Source]
    language: str

    def judged(self, sentences: Sequence[Sentence], *, uncited: bool = True) -> tuple[list[Sentence], list[OdsError]]:
        """The sentences with their new verdicts, and why the judge failed on any. Those keep the verdict of code."""
        result, failures = dict(enumerate(sentences)), []
        cases = list(self._cases(sentences, uncited))
        for outcome in side_by_side(self._try, self._batches(cases)):
            if isinstance(outcome, OdsError):
                failures.append(outcome)
            else:
                result |= outcome
        # A fact that was not found may stand in a part of its source that was not shown.
        again = [self._with_all_cited(case) for case in cases if _was_not_found(result[case.index])]
        for outcome in side_by_side(self._try, self._batches([case for case in again if case])):
            if not isinstance(outcome, OdsError):
                result |= {index: sentence for index, sentence in outcome.items() if sentence.checked_by == "model"}
        return list(result.values()), failures

    def _with_all_cited(self, case: _Case) -> _Case | None:
        """Or as much of it as fits. Nothing if that is no more than the judge has seen."""
        shown = fitting(case.cited, self.sources, (self.model.room - _FRAME_TOKENS) * 3 // 4)
        return replace(case, shown=shown) if not set(shown) <= set(case.shown) else None

    def _cases(self, sentences: Sequence[Sentence], uncited: bool) -> Iterator[_Case]:
        words = {excerpt: set(terms(" ".join([*excerpt.labels, excerpt.text]))) for excerpt in self.excerpts}
        counts = Counter(word for own in words.values() for word in own)
        for index, sentence in enumerate(sentences):
            marks = _marks_of(sentence)
            cited = [e for e in words if e.source in marks or (uncited and not marks)]
            if sentence.verdict == "quoted" or sentence.cites_nothing_real or not cited:
                continue
            wanted = set(terms(sentence.text))
            fit = {excerpt: sum(counts[word] ** -0.5 for word in sorted(wanted & words[excerpt])) for excerpt in cited}
            cited.sort(key=lambda excerpt: -round(fit[excerpt], 6))
            before = sentences[index - 1] if index and leans_back(sentence.text) else None
            after = before.text if before and before.verdict == "quoted" else ""
            yield _Case(index, sentence, shorten(after, 300), cited, self._nearest(sentence, cited))

    def _nearest(self, sentence: Sentence, cited: list[Excerpt]) -> list[Excerpt]:
        """And the sources that the writer had whole: a claim may rest on all of them, and they are cached."""
        room = _TRANSLATED if _is_translated(sentence, cited) else _NEAREST
        nearest: list[Excerpt] = []
        for excerpt in cited:
            if room > 0 or all(excerpt.source != other.source for other in nearest):
                nearest.append(excerpt)
                room -= len(excerpt.text)
        nearest = list(dict.fromkeys([*nearest, *(excerpt for excerpt in self.excerpts if excerpt.whole)]))
        return fitting(nearest, self.sources, (self.model.room - _FRAME_TOKENS) * 3 // 4) or cited[:1]

    def _batches(self, cases: list[_Case]) -> Iterator[list[_Case]]:
        """As few calls as the window and the length of a reply allow."""
        most = max(1, min(_MOST_CLAIMS, self.model.reply_tokens // _TOKENS_A_RULING))
        batch: list[_Case] = []
        for case in cases:
            room = self.model.room - _FRAME_TOKENS - sum(count_tokens(c.sentence.text) + 20 for c in [*batch, case])
            shown = _shown([*batch, case])
            if batch and (len(batch) == most or len(fitting(shown, self.sources, room)) < len(shown)):
                yield batch
                batch = []
            batch.append(case)
        if batch:
            yield batch

    def _try(self, batch: list[_Case]) -> dict[int, Sentence] | OdsError:
        try:
            return self._judge(batch)
        except OdsError as error:
            return error

    def _judge(self, batch: list[_Case]) -> dict[int, Sentence]:
        cases = dict(enumerate(batch, 1))
        claims = [
            {
                "id": number,
                "text": inert(case.sentence.text[:_LONGEST_CLAIM]),
                "after": inert(case.after),
                "cites": "".join(f"[{source}]" for source in _marks_of(case.sentence)),
            }
            for number, case in cases.items()
        ]
        evidence = partial(pack, _shown(batch), self.sources)
        prompt = fitted("judge", evidence, claims=claims, language=language_name(self.language))
        rulings = {r.id: r for r in self.model.for_thread().ask_for(JudgeReply, prompt).claims if r.id in cases}
        found = {number: find_quotation(ruling.quote, cases[number].cited) for number, ruling in rulings.items()}
        _mistrust_if_careless(rulings, found)
        return {cases[n].index: self._ruled(cases[n], ruling, found[n]) for n, ruling in rulings.items()}

    def _ruled(self, case: _Case, ruling: Ruling, found: list[Passage]) -> Sentence:
        sentence = case.sentence
        changes: dict[str, Any] = {"checked_by": "model", "reason": None}
        if found and ruling.verdict in ("supported", "contradicted"):
            changes |= _resting_on(sentence, found)
        if ruling.verdict in ("contradicted", "not_found"):
            unseen = not set(case.cited) <= set(case.shown) and _is_translated(sentence, case.cited)
            if unseen and ruling.verdict == "not_found":
                return sentence
            reason = shorten(ANY_ADDRESS.sub("…", ruling.reason), 240) or say(self.language, ruling.verdict)
            changes |= {"verdict": "unsupported", "reason": reason, "contradicted": ruling.verdict == "contradicted"}
            changes["correction"] = list(map(quotation, found[:2])) if ruling.verdict == "contradicted" else []
        elif ruling.verdict == "supported" and found:
            changes |= {"verdict": "matches", "number_differs": False}
        elif ruling.verdict == "supported" or (sentence.number_differs and ruling.verdict != "inference"):
            return sentence
        elif ruling.verdict == "inference":
            changes |= {"verdict": "unchecked", "inference": True, "reason": say(self.language, "own_conclusion")}
            changes["number_differs"] = False
            changes |= _as_first_cited(case) if sentence.moved_from else {}
        else:
            changes |= {"verdict": "unchecked", "is_claim": False, "sources": [], "passages": []}
        return sentence.model_copy(update=changes)


def _marks_of(sentence: Sentence) -> list[int]:
    """The writer's too, since like words in another source may be a coincidence. None if it gave none."""
    return [] if sentence.uncited else list(dict.fromkeys(sentence.moved_from + sentence.sources))


def _was_not_found(sentence: Sentence) -> bool:
    return sentence.verdict == "unsupported" and sentence.checked_by == "model" and not sentence.contradicted


def _shown(batch: Sequence[_Case]) -> list[Excerpt]:
    return list(dict.fromkeys(excerpt for case in batch for excerpt in case.shown))


def _is_translated(sentence: Sentence, cited: Sequence[Excerpt]) -> bool:
    return language_of(sentence.text) != language_of(cited[0].text)


def _mistrust_if_careless(rulings: dict[int, Ruling], found: dict[int, list[Passage]]) -> None:
    """A model that cannot even copy its evidence gives verdicts that are worse than none."""
    quoting = [n for n, ruling in rulings.items() if ruling.quote and ruling.verdict in ("supported", "contradicted")]
    invented = [number for number in quoting if not found[number]]
    if len(invented) >= 3 and 2 * len(invented) > len(quoting):
        raise OdsError(ErrorKind.UNREADABLE, "Most of the judge's quotations are not in the sources.")


def _as_first_cited(case: _Case) -> dict[str, Any]:
    """The writer's own marks again. A conclusion stands in no source, so like words elsewhere were a coincidence."""
    marks = case.sentence.moved_from
    nearest = {excerpt.source: excerpt for excerpt in reversed(case.cited) if excerpt.source in marks}
    passages = [Citation(source=source, text=as_shown(excerpt.blocks)) for source, excerpt in nearest.items()]
    return {"sources": marks, "quote": None, "place": None, "passages": passages}


def _resting_on(sentence: Sentence, found: list[Passage]) -> dict[str, Any]:
    """The fields of a sentence that say where its evidence stands. The source that has most of it comes first."""
    passages = {}
    for source in dict.fromkeys(passage.source for passage in found):
        own = [passage for passage in found if passage.source == source]
        passages[source] = citation(own[0], joined(own))
        passages[source].text = "\n…\n".join(dict.fromkeys(passage.within for passage in own))
    marks = [] if sentence.moved_from or sentence.uncited else sentence.sources
    others = [cited for cited in sentence.passages if cited.source in marks and cited.source not in passages]
    return {
        "sources": list(dict.fromkeys([*passages, *marks])),
        "quote": passages[found[0].source].quote,
        "place": found[0].place or None,
        "passages": [*passages.values(), *others],
    }
