"""The shapes in which a model gives its opinion. They are lenient; the decider checks what they say."""

from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from ods_agent.records import Record


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


Texts = Annotated[list[str], BeforeValidator(_as_list)]


class PlanReply(Record):
    lane: Annotated[
        Literal["research", "direct", "summarize", "skill", "clarify"], BeforeValidator(lambda v: str(v).lower())
    ]
    queries: Texts = []
    since: str | None = None
    clarification: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_queries(cls, value: Any) -> Any:
        return {"lane": "research", "queries": value} if isinstance(value, list) else value

    def since_date(self, today: date) -> date | None:
        with suppress(ValueError):
            day = date.fromisoformat(self.since or "")
            return day if day <= today else None
        return None


class AssessmentReply(Record):
    sufficient: bool
    conclusions: Texts = []
    gaps: Texts = []
    queries: Texts = []
