from datetime import date
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page
from ods_agent.core.report import Brief, Draft, Material, Report
from ods_agent.core.text import shorten
from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.leads import leads, openings
from ods_agent.evidence.ranking import rank
from ods_agent.evidence.selection import overview, select
from ods_agent.evidence.sureness import is_sure
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

if TYPE_CHECKING:
    from ods_agent.report.model_writer import ProseWriter
    from ods_agent.report.rule_writer import QuotingWriter


class ReportInput(BaseModel):
    topic: str = Field(min_length=1, description="The question to answer")
    context: str | list[str] | Material = Field(description="The text or texts to write from, or a run's evidence")
    language: str | None = Field(None, description="Such as en or zh; by default that of the topic")
    today: date = Field(default_factory=date.today, description="The day that the report is written")
    style: str | None = Field(None, description="How a model should write it")


class WriteReport(Skill):
    name = "write_report"
    description = "Write a report on a topic from the given text, with numbered sources."
    input_model = ReportInput
    routable = False
    pure = True

    def run(self, args: ReportInput, context: Context) -> dict[str, Any] | Draft:
        from ods_agent.report.markdown import lead_of, to_markdown

        room = context.settings.research.evidence_chars
        evidence = args.context if isinstance(args.context, Material) else _material(args.topic, args.context, room)
        if not evidence.excerpts:
            raise OdsError(ErrorKind.INVALID_INPUT, "There is nothing to write from. Give some text as context.")
        language = args.language or language_of(args.topic)
        draft = _writer(context, alongside_others=bool(evidence.section)).write(
            Brief(question=args.topic, language=language, today=args.today, style=args.style, **dict(evidence))
        )
        if evidence is args.context:  # a run has its drafts checked together
            return draft
        arguments = {"topic": args.topic, "report": draft.outline, "context": evidence}
        report = Report(**context.run_skill("check_report", arguments).unwrap())
        return {"answer": lead_of(report), "report": to_markdown(report), "outline": report}

    def describe(self, data: dict[str, Any]) -> str:
        return data.get("answer") or _opening(data["outline"]) or "The sources do not answer this."


class SummaryInput(ReportInput):
    context: Material = Field(description="The evidence that the sections rest on")
    sections: Report = Field(description="The sections, written and checked")


class WriteSummary(Skill):
    name = "write_summary"
    description = "Write the opening of a long report from its checked sections."
    input_model = SummaryInput
    routable = False
    pure = True

    def run(self, args: SummaryInput, context: Context) -> dict[str, Any]:
        language, evidence = args.language or args.sections.language, dict(args.context)
        brief = Brief(question=args.topic, language=language, today=args.today, style=args.style, **evidence)
        return {"outline": _writer(context).summarise(brief, args.sections)}

    def describe(self, data: dict[str, Any]) -> str:
        return _opening(data["outline"])


class ReplyInput(BaseModel):
    message: str = Field(min_length=1, description="What the user said")
    language: str | None = Field(None, description="Such as en or zh; by default that of the message")
    today: date = Field(default_factory=date.today, description="The day of the reply")


class DirectReply(Skill):
    name = "reply"
    description = "Reply briefly to small talk, from no sources."
    input_model = ReplyInput
    routable = False
    pure = True

    def run(self, args: ReplyInput, context: Context) -> dict[str, Any]:
        language = args.language or language_of(args.message)
        report = _writer(context).reply(Brief(question=args.message, language=language, today=args.today))
        report.notes.append(say(language, "unsourced"))
        return {"outline": report}

    def describe(self, data: dict[str, Any]) -> str:
        return " ".join(block["text"] for block in data["outline"]["body"])


def _opening(outline: dict[str, Any]) -> str:
    texts = [
        text for block in outline["body"][:1] for text in [block["text"], *(s["text"] for s in block["sentences"])]
    ]
    return shorten(" ".join(texts), 400)


def _writer(context: Context, *, alongside_others: bool = False) -> "ProseWriter | QuotingWriter":
    from ods_agent.report.rule_writer import QuotingWriter

    if not context.has_model:
        return QuotingWriter()
    from ods_agent.report.model_writer import ProseWriter

    model = context.model.for_thread() if alongside_others else context.model
    return ProseWriter(model, context.recorder, context.settings)


def _material(topic: str, texts: str | list[str], room: int) -> Material:
    pages = [Page(url="", title="The given text", text=text) for text in ([texts] if isinstance(texts, str) else texts)]
    readings = [Reading(number, page) for number, page in enumerate(pages, 1)]
    ranking, sources = rank(topic, readings), [reading.as_source() for reading in readings]
    if ranking.words.on_subject and (best := leads(ranking, readings)):
        excerpts = select([ranking], readings, room)
        return Material(excerpts=excerpts, leads=best, sure=is_sure(best, ranking.words, readings), sources=sources)
    excerpts = overview(readings, room)
    return Material(excerpts=excerpts, leads=openings(excerpts, 5), sources=sources, form="summary")
