"""Reading what a writer puts in the place of one sentence, row or piece of code."""

import re
from collections.abc import Sequence

from ods_agent.citations.read_markdown import DraftSentence, read_draft
from ods_agent.core.records import Source
from ods_agent.core.report import Block

_FENCE = re.compile(r"(?m)^\s*(```|~~~)")
_LAST_MARKS = re.compile(r"(?s)(.*?)((?:\s\[\d+\](?:\[\d+\])*)?)")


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
