"""A summary's sources may outgrow the model's window. They are condensed in stages, and keep their numbers."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ods_agent.citations.check_draft import checked
from ods_agent.citations.read_markdown import read_draft
from ods_agent.clients.chat_stream import Completion
from ods_agent.clients.model import Fitted, Model
from ods_agent.clients.prompts import fitted
from ods_agent.core.records import Excerpt
from ods_agent.core.report import Brief
from ods_agent.core.text import count_tokens, shorten
from ods_agent.evidence.packing import fitting, inert, pack, tokens_of

T = TypeVar("T")
Ask = Callable[[Fitted], str]

_FRAME_TOKENS = 800  # the instructions around the evidence
_STAGES = 3
_NO_LIMIT = 10**9


class WritersEvidence:
    """The evidence as a function of the room for it: the excerpts that fit, or for a summary notes on them all."""

    def __init__(self, model: Model, brief: Brief) -> None:
        self._model, self._brief = model, brief
        self.shown = brief.excerpts  # by the last call
        self.cut: Completion | None = None  # a reply whose last notes are missing
        self._notes = _condensed(self._ask, model.room, brief) if brief.form == "summary" else None

    def _ask(self, prompt: Fitted) -> str:
        reply = self._model.write(prompt)
        if reply.is_whole:
            return reply.text.strip()
        self.cut = reply
        return reply.text.rpartition("\n")[0].strip()

    def __call__(self, tokens: int) -> str:
        if self._notes is not None:
            return _as_notes(self._notes, tokens)
        brief = self._brief
        self.shown = fitting(brief.excerpts, brief.sources, tokens) or brief.excerpts[:1]
        return pack(self.shown, brief.sources, tokens, brief.totals)


def _condensed(ask: Ask, room: int, brief: Brief) -> list[str] | None:
    """Nothing if the excerpts fit as they are."""
    room -= _FRAME_TOKENS + count_tokens(brief.question)

    def as_excerpts(excerpts: Sequence[Excerpt], tokens: int = _NO_LIMIT) -> str:
        return pack(excerpts, brief.sources, tokens)

    if tokens_of(brief.excerpts, brief.sources) <= room or room < _FRAME_TOKENS:
        return None
    notes = []
    for batch in _batches(sorted(brief.excerpts, key=lambda excerpt: excerpt.source), as_excerpts, room):
        best = {excerpt.source: excerpt for excerpt in reversed(batch)}.values()
        notes += _notes(ask, brief, batch, as_excerpts) or [_note(shorten(e.text, 160), [e.source]) for e in best]
    for _ in range(_STAGES - 1):
        if count_tokens(_as_notes(notes)) > room:
            batches = list(_batches(notes, _as_notes, room))
            notes = [note for batch in batches for note in _notes(ask, brief, batch, _as_notes) or batch]
    return notes


def _notes(ask: Ask, brief: Brief, batch: Sequence[T], show: Callable[[Sequence[T], int], str]) -> list[str]:
    """The model's notes on a batch, less any that the original passages do not support."""
    prompt = fitted(
        "condense", passages=lambda room: show(batch, room), question=brief.question, count=max(5, len(batch))
    )
    blocks = checked(read_draft(ask(prompt), brief.sources), brief)
    return [
        _note(s.text, s.sources)
        for block in blocks
        for s in block.sentences
        if s.verdict != "unsupported" and s.sources and s.is_claim
    ]


def _note(text: str, sources: Sequence[int]) -> str:
    return f"- {inert(text)} {''.join(f'[{number}]' for number in sources)}"


def _as_notes(notes: Sequence[str], tokens: int = _NO_LIMIT) -> str:
    kept = []
    for note in notes:
        tokens -= count_tokens(note) + 1
        if tokens > 0:
            kept.append(note)
    return "\n".join(["<source notes>", *kept, "</source>"])


def _batches(items: Sequence[T], show: Callable[[Sequence[T]], str], room: int) -> Iterator[list[T]]:
    batch: list[T] = []
    for item in items:
        if batch and count_tokens(show([*batch, item])) > room:
            yield batch
            batch = []
        batch.append(item)
    yield batch
