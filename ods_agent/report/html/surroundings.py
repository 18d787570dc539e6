"""The paragraphs on either side of a passage, from the page as the run read it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from ods_agent.core.records import PageBlock
from ods_agent.core.text import shorten
from ods_agent.evidence.outline import blocks_in
from ods_agent.evidence.passages import as_shown
from ods_agent.report.sharing import scrubbed
from ods_agent.runs.schema import Step
from ods_agent.runs.timeline import READS

_LONGEST = 300


class Surroundings:
    """Only prose of the passage's own section: the rest of a file may be on something that is not to be shared."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._texts: dict[str, str] = {}
        for step in (step for step in steps if step.name in READS):
            with suppress(LookupError, TypeError):  # it failed
                self._texts[step.output["data"]["url"]] = step.output["data"]["text"]
        self._read = cache(self._blocks_and_lines)

    def of(self, url: str, passage: str) -> tuple[str, str]:
        """What stands before it and after it. Either may be empty."""
        blocks, places = self._read(url)
        first, last = places.get(passage.partition("\n")[0]), places.get(passage.rpartition("\n")[2])
        before, after = _beside(blocks, first, -1), _beside(blocks, last, 1)
        return shorten(before[::-1], _LONGEST)[::-1], shorten(after, _LONGEST)

    def _blocks_and_lines(self, url: str) -> tuple[list[PageBlock], dict[str, int | None]]:
        blocks = list(blocks_in(self._texts.get(url, "")))
        places: dict[str, int | None] = {}
        for at, block in enumerate(blocks):
            line = as_shown([block])
            places[line] = None if line in places else at  # one that is repeated could be either
        return blocks, places


def _beside(blocks: list[PageBlock], at: int | None, step: int) -> str:
    if at is None or not 0 <= at + step < len(blocks):
        return ""
    block = blocks[at + step]
    return scrubbed(as_shown([block])) if block.kind == "text" and block.labels == blocks[at].labels else ""
