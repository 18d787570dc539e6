"""A checked sentence and its verdict. `citations` gives verdicts; `report` and `cli/check.py` show them."""

from typing import Literal

from ods_agent.core.base import Record

Verdict = Literal["quoted", "matches", "unchecked", "unsupported"]


class Citation(Record):
    """The passage of one source that a claim was written from and checked against."""

    source: int
    text: str
    quote: str = ""  # the words in it that bear on the claim, if any were found
    headings: list[str] = []
    place: str = ""


class Claim(Record):
    """A sentence of a report, and what checking it against its source found."""

    text: str
    sources: list[int] = []
    verdict: Verdict
    quote: str | None = None
    reason: str | None = None
    place: str | None = None
    checked_by: Literal["code", "model"] = "code"
    inference: bool = False  # the writer's own conclusion, advice or example
    calculation: str | None = None  # of a derived number, as code has worked it out
    was: str | None = None  # its first wording, if that failed and was revised
    removed: bool = False  # it failed, and is not in the report
    passages: list[Citation] = []

    @property
    def state(self) -> str:
        """The one name that a reader meets for it, wherever it is shown."""
        return "inference" if self.inference else self.verdict

    def passages_from(self, source: int) -> list[Citation]:
        """Where none was kept, as after a redaction, its quotation stands in. That is from its first source."""
        passages = [passage for passage in self.passages if passage.source == source]
        if not passages and self.quote and self.sources[:1] == [source]:
            return [Citation(source=source, text=self.quote, quote=self.quote, place=self.place or "")]
        return passages
