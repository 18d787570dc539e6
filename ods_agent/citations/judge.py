"""Putting the claims that code could not settle to a model, with their evidence, in as few calls as will hold them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from ods_agent.citations.quotations import find_quotation
from ods_agent.citations.rulings import Ruling, marks_of, ruled
from ods_agent.clients.model import Model
from ods_agent.clients.prompts import fitted
from ods_agent.clients.structured import Entries, ListReply
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Excerpt, Passage, Source
from ods_agent.core.report import Block, Sentence, Spot, sentences_in, with_replaced
from ods_agent.core.text import count_tokens, one_line, shorten
from ods_agent.core.threads import side_by_side
from ods_agent.evidence.packing import fitting, inert, inert_code, pack
from ods_agent.language import language_name
from ods_agent.language.detection import language_of
from ods_agent.language.words import terms

# Characters of its sources that a claim is first judged on, at a glance. Words cannot find a place in another language.
_NEAREST, _TRANSLATED = 5_000, 24_000
_MOST_CLAIMS, _TOKENS_A_RULING = 40, 130
_FRAME_TOKENS = 700


class JudgeReply(ListReply):
    claims: Entries[Ruling]


@dataclass(frozen=True)
class _Case:
    spot: Spot
    sentence: Sentence
    is_code: bool
    heading: str
    before: tuple[Spot, Sentence] | None
    cited: list[Excerpt]  # the nearest first
    shown: list[Excerpt]


@dataclass(frozen=True)
class Judge:
    model: Model
    excerpts: Sequence[Excerpt]
    sources: Sequence[Source]
    language: str
    question: str = ""
    today: date | None = None
    glances: bool = False  # for sources that nobody has narrowed: only what fails is judged on all of them

    def judged(
        self, body: Sequence[Block], wanted: Callable[[Sentence], object] = lambda sentence: True
    ) -> tuple[list[Block], list[OdsError]]:
        """The blocks with their new verdicts, and why the judge failed on any. Those keep the verdict of code."""
        cases = [case for case in self._cases(body) if wanted(case.sentence)]
        outcomes = side_by_side(self._try, self._batches(cases))
        failures = [outcome for outcome in outcomes if isinstance(outcome, OdsError)]
        result = {spot: sentence for some in outcomes if isinstance(some, dict) for spot, sentence in some.items()}
        failed = [case for case in cases if case.spot in result and result[case.spot].verdict == "unsupported"]
        again = [wider for case in failed if (wider := self._with_all_cited(case))]
        for outcome in side_by_side(self._try, self._batches(again)):
            if isinstance(outcome, dict):
                result |= {spot: sentence for spot, sentence in outcome.items() if sentence.checked_by == "model"}
        return with_replaced(body, {spot: [sentence] for spot, sentence in result.items()}), failures

    def _cases(self, body: Sequence[Block]) -> Iterator[_Case]:
        words = {excerpt: set(terms(" ".join([*excerpt.labels, excerpt.text]))) for excerpt in self.excerpts}
        counts = Counter(word for own in words.values() for word in own)
        sentences = list(sentences_in(body).items())
        for before, (spot, sentence) in zip([None, *sentences], sentences, strict=False):
            block, marks = body[spot[0]], marks_of(sentence)
            # Code and rows mean what the words around them say, so the same in a source proves nothing.
            is_settled = sentence.verdict == "quoted" and block.kind not in ("code", "row")
            if is_settled or block.copied or sentence.cites_nothing_real:
                continue
            if cited := [excerpt for excerpt in words if excerpt.source in marks or not marks]:
                wanted = set(terms(sentence.text))
                fit = {e: sum(counts[word] ** -0.5 for word in sorted(wanted & words[e])) for e in cited}
                cited.sort(key=lambda excerpt: -round(fit[excerpt], 6))
                heading = next((above.text for above in reversed(body[: spot[0]]) if above.kind == "heading"), "")
                shown = self._fitting(_nearest(sentence, cited) if self.glances else cited)
                yield _Case(spot, sentence, block.kind == "code", heading, before, cited, shown)

    def _fitting(self, cited: list[Excerpt]) -> list[Excerpt]:
        """And the sources that the writer had whole: a claim may rest on all of them, and they are cached."""
        wanted = list(dict.fromkeys([*cited, *(excerpt for excerpt in self.excerpts if excerpt.whole)]))
        room = self.model.room - _FRAME_TOKENS
        return fitting(wanted, self.sources, room - min(room // 4, 3_000)) or cited[:1]

    def _with_all_cited(self, case: _Case) -> _Case | None:
        """Or as much of it as fits. Nothing if that is no more than the judge has seen."""
        shown = self._fitting(case.cited)
        return replace(case, shown=shown) if not set(shown) <= set(case.shown) else None

    def _batches(self, cases: list[_Case]) -> Iterator[list[_Case]]:
        """As few calls as the window and the length of a reply allow."""
        most = max(1, min(_MOST_CLAIMS, self.model.reply_tokens // _TOKENS_A_RULING))
        batch: list[_Case] = []
        for case in cases:
            room = self.model.room - _FRAME_TOKENS - sum(count_tokens(c.sentence.text) + 30 for c in [*batch, case])
            shown = _shown([*batch, case])
            if batch and (len(batch) == most or len(fitting(shown, self.sources, room)) < len(shown)):
                yield batch
                batch = []
            batch.append(case)
        if batch:
            yield batch

    def _try(self, batch: list[_Case]) -> dict[Spot, Sentence] | OdsError:
        try:
            return self._judge(batch)
        except OdsError as error:
            return error

    def _judge(self, batch: list[_Case]) -> dict[Spot, Sentence]:
        cases = dict(enumerate(batch, 1))
        claims = [_as_shown(case, number, cases.get(number - 1)) for number, case in cases.items()]
        facts = {"language": language_name(self.language), "question": one_line(self.question), "today": self.today}
        prompt = fitted("judge", partial(pack, _shown(batch), self.sources), claims=claims, **facts)
        rulings = {r.id: r for r in self.model.for_thread().ask_for(JudgeReply, prompt).claims if r.id in cases}
        found = {number: find_quotation(ruling.quote, cases[number].cited) for number, ruling in rulings.items()}
        _mistrust_if_careless(rulings, found)
        return {cases[n].spot: self._ruled(cases[n], ruling, found[n]) for n, ruling in rulings.items()}

    def _ruled(self, case: _Case, ruling: Ruling, found: list[Passage]) -> Sentence:
        unseen = not set(case.cited) <= set(case.shown) and _is_translated(case.sentence, case.cited)
        if unseen and ruling.verdict == "not_found":
            return case.sentence
        texts = (" ".join([*excerpt.labels, excerpt.text]) for excerpt in case.cited)
        given = [self.question, str(self.today or ""), *texts] if ruling.calculation else []
        return ruled(case.sentence, ruling, found, given, self.language)


def _as_shown(case: _Case, number: int, previous: _Case | None) -> dict[str, object]:
    """With the heading and the sentence before it, unless the list of claims shows them."""
    follows_on = not case.before or (previous and previous.spot == case.before[0])
    return {
        "id": number,
        "text": f"```\n{inert_code(case.sentence.text)}\n```" if case.is_code else inert(case.sentence.text),
        "heading": "" if previous and previous.heading == case.heading else inert(case.heading),
        "after": "" if follows_on or not case.before else inert(shorten(case.before[1].text, 300)),
        "cites": "".join(f"[{source}]" for source in marks_of(case.sentence)),
    }


def _nearest(sentence: Sentence, cited: list[Excerpt]) -> list[Excerpt]:
    room = _TRANSLATED if _is_translated(sentence, cited) else _NEAREST
    nearest: list[Excerpt] = []
    for excerpt in cited:
        if room > 0 or all(excerpt.source != other.source for other in nearest):
            nearest.append(excerpt)
            room -= len(excerpt.text)
    return nearest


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
