"""What a judge's ruling is worth. It has the last word on meaning, and code on quotations and arithmetic."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from ods_agent.citations.calculation import calculations_in, refuting, rest_on
from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.citations.quotations import citation, joined
from ods_agent.clients.structured import Text
from ods_agent.core.base import Record
from ods_agent.core.records import Passage
from ods_agent.core.report import Sentence
from ods_agent.core.text import shorten
from ods_agent.language import say

Opinion = Literal["supported", "contradicted", "not_found", "inference", "not_a_claim"]


class Ruling(Record):
    id: int
    quote: Text = ""  # before the verdict, so that the model looks before it judges
    calculation: Text = ""
    verdict: Annotated[Opinion, BeforeValidator(lambda verdict: str(verdict).lower().replace(" ", "_"))]
    reason: Text = ""

    @property
    def approves(self) -> bool:
        return self.verdict in ("supported", "inference")


def marks_of(sentence: Sentence) -> list[int]:
    """The writer's too, since like words in another source may be a coincidence. None if it gave none."""
    return [] if sentence.uncited else list(dict.fromkeys(sentence.moved_from + sentence.sources))


def ruled(sentence: Sentence, ruling: Ruling, found: list[Passage], given: Sequence[str], language: str) -> Sentence:
    """`found` is the ruling's quotation, and `given` the texts in which the operands of its calculation must stand."""
    changes: dict[str, Any] | None
    if ruling.approves:
        changes = _approved(sentence, ruling, found, given, language)
    elif ruling.verdict != "not_a_claim":
        reason = shorten(ANY_ADDRESS.sub("…", ruling.reason), 240) or say(language, ruling.verdict)
        changes = _resting_on(sentence, found if ruling.verdict == "contradicted" else [])
        changes |= {"verdict": "unsupported", "reason": reason, "contradicted": ruling.verdict == "contradicted"}
    elif sentence.number_differs:  # this ruling needs no quotation, so it must not serve as an approval
        changes = None
    else:
        changes = {"verdict": "unchecked", "is_claim": False, "sources": [], "passages": []}
    if changes is None:
        return sentence.model_copy(update={"judged": True})
    by_model = {"checked_by": "model", "judged": True, "is_claim": True, "reason": None, "number_differs": False}
    return sentence.model_copy(update=by_model | changes)


def _approved(
    sentence: Sentence, ruling: Ruling, found: list[Passage], given: Sequence[str], language: str
) -> dict[str, Any] | None:
    """Nothing if the approval does not count."""
    calculations = calculations_in(ruling.calculation)
    if not found or calculations is None or not rest_on(calculations, given):
        return None
    changes = _resting_on(sentence, found) | {"calculation": "; ".join(map(str, calculations)) or None}
    if wrong := refuting(calculations, sentence.text, joined(found), given):
        reason = say(language, "miscalculated", shorten(wrong.written, 80), f"{wrong.result:,.10g}")
        return changes | {"verdict": "unsupported", "reason": reason, "contradicted": True, "checked_by": "code"}
    if ruling.verdict == "supported":
        return changes | {"verdict": "quoted" if sentence.verdict == "quoted" else "matches"}
    if sentence.uncited or not sentence.is_claim:  # a mark would say that the source gives this advice
        changes["sources"] = []
    return changes | {"verdict": "unchecked", "inference": True, "reason": say(language, "own_conclusion")}


def _resting_on(sentence: Sentence, found: list[Passage]) -> dict[str, Any]:
    """The fields of a sentence that say where its evidence stands. The source that has most of it comes first."""
    passages = {}
    for source in dict.fromkeys(passage.source for passage in found):
        own = [passage for passage in found if passage.source == source]
        passages[source] = citation(own[0], joined(own))
        passages[source].text = "\n…\n".join(dict.fromkeys(passage.within for passage in own))
    marks = [] if sentence.uncited or (found and sentence.moved_from) else sentence.moved_from or sentence.sources
    # Where the judge found nothing, the words that code took for the nearest must not look like support.
    others = [
        cited if found else cited.model_copy(update={"quote": ""})
        for cited in sentence.passages
        if cited.source in marks and cited.source not in passages
    ]
    return {
        "sources": list(dict.fromkeys([*passages, *marks])),
        "quote": passages[found[0].source].quote if found else None,
        "place": (found[0].place or None) if found else None,
        "passages": [*passages.values(), *others],
    }
