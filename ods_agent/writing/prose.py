"""The writer that uses a model. Whatever it drafts is checked; if it fails, the quoting writer takes over."""

import re

from ods_agent.clients.model import Model, stops_the_run
from ods_agent.errors import ErrorKind, OdsError
from ods_agent.phrases import language_name, say
from ods_agent.prompts import fitted, render
from ods_agent.recorder import Recorder
from ods_agent.report import Block, Report
from ods_agent.writing.checking import checked
from ods_agent.writing.condensing import evidence_for
from ods_agent.writing.draft import read_draft
from ods_agent.writing.quoting import QuotingWriter, by_source, disagreements
from ods_agent.writing.widening import with_closest_passages
from ods_agent.writing.writer import Brief

# Told to reply NO_ANSWER, models often say so in their own words.
_DECLINES = re.compile(
    r"(?i)^(((the|these) (\w+ )?(sources?|passages?) do(es)?( not|n't)|none of the (sources|passages)) "
    r"(say|mention|answer|state|specif|contain|provide)"
    r"|there is no (information|mention)|I (can ?not|could not|couldn't) find)"
    r"|^.{0,8}(来源|资料|文档)中?[均都并]?(没有|未)(提[到及]|说明|给出|包含)"
)


class ProseWriter:
    def __init__(self, model: Model, recorder: Recorder) -> None:
        self._model = model
        self._recorder = recorder
        self._quoting = QuotingWriter()

    def write(self, brief: Brief) -> Report:
        headings = [topic.heading for topic in brief.topics if topic.heading]
        try:
            evidence = evidence_for(self._model, brief)
            draft = self._model.write(fitted("write", evidence, form=brief.form, headings=headings, **_facts(brief)))
        except OdsError as error:
            self._give_way(error)
            return self._quoting.write(brief) if error.kind is ErrorKind.OVER_BUDGET else self._quoted(brief)
        if draft.text.strip(' \n*`"').startswith("NO_ANSWER") and brief.form != "summary":
            return brief.report([])
        parts = read_draft(draft.text, brief.sources)
        report = brief.report(checked(parts, with_closest_passages(brief, parts)))
        if report.sentences and _DECLINES.search(report.sentences[0].text) and brief.form == "fact":
            return brief.report([])
        if not report.sentences:
            self._recorder.warn("The model's draft held no sentence, so the report quotes its sources.")
            return self._quoted(brief)
        if draft.finish_reason == "length":
            report.notes.append(say(brief.language, "incomplete"))
            report.complete = False
        self._make_good(report, brief)
        return report

    def reply(self, brief: Brief) -> Report:
        try:
            text = self._model.ask(render("direct", **_facts(brief)))
        except OdsError as error:
            self._give_way(error)
            return self._quoting.reply(brief)
        parts = read_draft(text, [])
        body = [
            Block(kind=part.kind, text=" ".join(s.text for s in part.sentences)) for part in parts if part.sentences
        ]
        return brief.report(body) if body else self._quoting.reply(brief)

    def _make_good(self, report: Report, brief: Brief) -> None:
        """Add by quotation what the draft owes the reader: a lead that holds, every source of a summary, conflicts."""
        sound = [sentence for sentence in report.sentences if sentence.verdict != "unsupported"]
        report.complete = report.complete and bool(sound)
        if not any(sentence in sound for sentence in next(block for block in report.body if block.sentences).sentences):
            for lead in self._quoting.write(brief).body[:1]:
                report.body[:0] = [lead, Block(kind="heading", text=say(brief.language, "the_draft"))]
                sound += lead.sentences
        if brief.form == "summary":
            covered = {number for sentence in sound for number in sentence.sources}
            best = {passage.source: passage for passage in reversed(brief.passages) if passage.source not in covered}
            report.body += by_source(brief, list(best.values()))
        report.body += disagreements(brief, report.body)

    def _quoted(self, brief: Brief) -> Report:
        return self._quoting.write(brief).model_copy(update={"notes": [say(brief.language, "model_failed")]})

    def _give_way(self, error: OdsError) -> None:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The report was written without the model.")


def _facts(brief: Brief) -> dict[str, object]:
    return {
        "question": brief.question,
        "today": brief.today,
        "language": language_name(brief.language),
        "style": brief.style,
    }
