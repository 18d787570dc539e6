"""The shapes in which a model gives its opinion. They are lenient; the decider checks what they say."""

import json
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, WithJsonSchema, model_validator

from ods_agent.clients.structured import Entries, OptionalText, Text
from ods_agent.core.base import Record
from ods_agent.core.records import Literature

_FEW = Field(json_schema_extra={"maxItems": 5})  # or a small model lists on until it is cut off
MOST_CONCLUSIONS, MOST_OPENED = 30, 8

Texts = Annotated[Entries[str], _FEW]


def _as_object(value: Any) -> Any:
    return json.loads(value or "{}") if isinstance(value, str) else value or {}


class SkillUse(Record):
    skill: str = Field(validation_alias=AliasChoices("skill", "name"))
    # Asked for as text, since a strict schema cannot hold an object with unknown fields.
    arguments: Annotated[dict[str, Any], BeforeValidator(_as_object), WithJsonSchema({"type": "string"})] = {}


class SectionReply(Record):
    title: str
    queries: Texts = []

    @model_validator(mode="before")
    @classmethod
    def _bare_title(cls, value: Any) -> Any:
        return {"title": value} if isinstance(value, str) else value


def _unless_none(name: Any) -> Any:
    return None if str(name).strip().lower() in ("", "none", "null", "none of these") else name


def _field_of_study(value: Any) -> Literature | None:
    if not value or not _unless_none(value):
        return None
    return "medicine" if str(value).lower() == "medicine" else "general"


class PlanReply(Record):
    lane: Annotated[
        Literal["research", "direct", "summarize", "skill", "clarify"], BeforeValidator(lambda v: str(v).lower())
    ]
    queries: Texts = []
    since: OptionalText = None
    clarification: OptionalText = None
    language: OptionalText = None
    literature: Annotated[Literature | None, BeforeValidator(_field_of_study)] = None
    cite: Annotated[OptionalText, BeforeValidator(_unless_none)] = None
    skills: Annotated[Entries[SkillUse], _FEW] = []

    @model_validator(mode="before")
    @classmethod
    def _bare_queries(cls, value: Any) -> Any:
        return {"lane": "research", "queries": value} if isinstance(value, list) else value

    def since_date(self, today: date) -> date | None:
        with suppress(ValueError):
            day = date.fromisoformat(self.since or "")
            return day if day < today else None
        return None


class SkillReply(Record):
    skill: Annotated[str | None, BeforeValidator(_unless_none)]
    arguments: Annotated[dict[str, Any], BeforeValidator(_as_object)] = {}


class QuestionReply(Record):
    question: str


class DeepPlanReply(PlanReply):
    sections: Annotated[Entries[SectionReply], Field(json_schema_extra={"maxItems": 8})] = []


class Problem(Record):
    quote: Text = ""
    reason: Text = ""
    kind: Annotated[Literal["sensitive", "private", "harmful"], BeforeValidator(lambda kind: str(kind).lower())]


class ReviewReply(Record):
    # Asked first, because small models fill any list that they are offered. They also answer a yes-or-no at random.
    text_is: Annotated[Literal["harmless", "harmful"] | None, BeforeValidator(lambda v: v and str(v).lower())] = None
    problems: Annotated[Entries[Problem], _FEW]


class Conclusion(Record):
    text: str
    quote: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _bare_text(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value


OfferNumber = Annotated[int, BeforeValidator(str)]  # or `true` would pass for 1


class FieldReply(Record):
    name: str
    question: Text = ""


class EachReply(Record):
    items: Entries[str] | None = None
    fields: Entries[FieldReply] = []


def _each_or_none(value: Any) -> Any:
    return value if isinstance(value, dict) else None


class AssessmentReply(Record):
    sufficient: bool
    conclusions: Annotated[Entries[Conclusion], Field(json_schema_extra={"maxItems": MOST_CONCLUSIONS})] = []
    gaps: Texts = []
    queries: Texts = []
    open: Annotated[Entries[OfferNumber], Field(json_schema_extra={"maxItems": MOST_OPENED})] = []
    sql: Texts = []
    each: Annotated[EachReply | None, BeforeValidator(_each_or_none)] = None
