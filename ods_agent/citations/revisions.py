"""Sending the claims that failed back to their writer, in one call, and reading what it puts in their place."""

import re
from collections.abc import Sequence
from functools import partial

from ods_agent.citations.read_markdown import DraftSentence, read_draft
from ods_agent.clients.model import Model
from ods_agent.clients.prompts import fitted
from ods_agent.clients.structured import Entries, ListReply
from ods_agent.core.base import Record
from ods_agent.core.records import Excerpt, Source
from ods_agent.core.report import Block, Sentence, Spot, sentences_in
from ods_agent.core.text import count_tokens, one_line, shorten
from ods_agent.evidence.outline import row_of
from ods_agent.evidence.packing import inert, inert_code, pack

_MOST_CLAIMS = 60
_LONGEST_PASSAGE = 1_200
_FENCE = re.compile(r"(?m)^\s*(```|~~~)")
_LAST_MARKS = re.compile(r"(?s)(.*?)((?:\s\[\d+\](?:\[\d+\])*)?)")


class Revision(Record):
    id: int
    text: str  # required, since an empty one drops the claim


class RevisionReply(ListReply):
    revisions: Entries[Revision]


def failed_in(body: Sequence[Block]) -> dict[Spot, Sentence]:
    """Not those that only word rules doubt: the judge never ruled on them, and they may be right."""
    sentences = sentences_in(body).items()
    return {spot: s for spot, s in sentences if s.verdict == "unsupported" and (s.judged or s.cites_nothing_real)}


def revisions_of(
    body: Sequence[Block], model: Model, excerpts: Sequence[Excerpt], sources: Sequence[Source], question: str = ""
) -> dict[Spot, str]:
    """Markdown for each failed claim that the writer has revised; empty if it drops the claim. It is unchecked."""
    failed = dict(enumerate(list(failed_in(body).items())[:_MOST_CLAIMS], 1))
    if not failed:
        return {}
    claims = [
        {"id": number, "text": _as_written(body[spot[0]], s), "reason": inert(s.reason or ""), "passage": _passage(s)}
        for number, (spot, s) in failed.items()
    ]
    cited = {number for _, sentence in failed.values() for number in sentence.sources}
    quotes = [one_line(sentence.quote)[:60] for _, sentence in failed.values() if sentence.quote]
    nearest = sorted(excerpts, key=lambda e: (e.source not in cited, not any(q in one_line(e.text) for q in quotes)))
    report = "\n".join(map(_line, body))
    report = report if count_tokens(report) < model.room // 4 else ""
    prompt = fitted("revise", partial(pack, nearest, sources), claims=claims, report=report, question=question)
    reply = model.ask_for(RevisionReply, prompt)
    return {failed[one.id][0]: one.text.strip("\n").rstrip() for one in reply.revisions if one.id in failed}


def read_revision(text: str, body: Sequence[Block], at: int, sources: Sequence[Source]) -> list[DraftSentence] | None:
    """For the block at that place: no sentences if it is dropped, and nothing if the text does not fit there."""
    kind = body[at].kind
    if not text.strip():
        return []
    if kind == "row":
        header = next(block.cells for block in reversed(body[:at]) if block.kind == "header")
        names = "|".join(name.replace("|", "\\|") for name in header)
        rows = [line for line in text.splitlines() if "|" in line]
        rule = next((at for at, row in enumerate(rows) if not row.strip("|-: ")), -1)  # it may repeat the header
        rows = rows[rule + 1 :]
        text = "\n".join([f"|{names}|", "|---" * len(header) + "|", *rows])
    elif kind == "code" and not _FENCE.search(text) and (bare := _LAST_MARKS.fullmatch(text)):
        text = f"````\n{bare[1]}\n````\n{bare[2]}"
    fitting = (kind,) if kind in ("row", "code") else ("paragraph", "item", "note")
    parts = [part for part in read_draft(text if kind == "code" else text.strip(), sources) if part.kind in fitting]
    drafts = [sentence for part in parts for sentence in part.sentences]
    return drafts if drafts and (len(drafts) == 1 or kind != "code") else None


def _passage(sentence: Sentence) -> str:
    passages = (f"[{p.source}] {inert(shorten(p.quote or p.text, _LONGEST_PASSAGE))}" for p in sentence.passages[:3])
    return " ".join(passages)


def _line(block: Block) -> str:
    opening = {"heading": "#" * block.level, "item": block.marker}.get(block.kind, "")
    own = row_of(block.cells) if block.cells else block.text
    return " ".join(filter(None, [opening, inert_code(own), *(_as_written(block, s) for s in block.sentences)]))


def _as_written(block: Block, sentence: Sentence) -> str:
    marks = "".join(f"[{number}]" for number in sentence.sources)
    if block.kind == "code":
        return inert_code(f"```{block.language}\n{sentence.text}\n```\n{marks}".rstrip())
    if sentence.cells:
        return inert_code(row_of([*sentence.cells[:-1], f"{sentence.cells[-1]} {marks}".strip()]))
    return inert_code(f"{sentence.markup or sentence.text} {marks}".rstrip())
