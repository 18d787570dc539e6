"""A second opinion on the sentences that could lead, from the `neural` extra's cross-encoder."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from ods_agent.clients.neural import Reranker, installed
from ods_agent.core.errors import OdsError
from ods_agent.core.records import Passage
from ods_agent.decision.decider import Plan
from ods_agent.evidence.question import analyse
from ods_agent.language.detection import language_of
from ods_agent.skills.context import Context

_RERANKED = 12
_WEIGHT = 0.12  # of the model's logit, beside our own score
_UNAVAILABLE = "Passages were ranked without the reranker."


def reranked(question: str, plan: Plan, passages: Sequence[Passage], context: Context) -> list[Passage]:
    """Only for a question of fact in English: the model knows no other language, and looks for one answer."""
    recorder, asked = context.recorder, analyse(question).text
    best = passages[:_RERANKED]
    texts = [": ".join([*passage.labels[:-1][:1], *passage.labels[-1:], passage.text]) for passage in best]
    suited = plan.form == "fact" and not plan.topics and all(language_of(text) == "en" for text in [asked, *texts[:1]])
    failed = any(warning.startswith(_UNAVAILABLE) for warning in recorder.warnings)
    if not (context.settings.neural.enabled and suited and best) or failed:
        return list(passages)

    def ask_model() -> list[float]:
        try:
            logits = context.client(Reranker).scores(asked, texts) if installed() else []
        except OdsError as error:
            recorder.warn(f"{_UNAVAILABLE} {error.message}")
            return []
        return [round(logit, 2) for logit in logits]

    # Even the lack of the extra is recorded, so that the run replays the same on another machine.
    logits = recorder.step("observation", "rerank", {"texts": texts}, list[float], ask_model)
    if not logits:
        return list(passages)
    blended = [
        replace(passage, score=round(passage.score + _WEIGHT * (logit - fmean(logits)), 3))
        for passage, logit in zip(best, logits, strict=True)
    ]
    return [*sorted(blended, key=lambda passage: -passage.score), *passages[_RERANKED:]]
