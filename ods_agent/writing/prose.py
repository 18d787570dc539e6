"""The writer that uses a model. Whatever it drafts is checked; if it fails, the quoting writer takes over."""

from ods_agent.clients.model import Model, stops_the_run
from ods_agent.errors import OdsError
from ods_agent.evidence.packing import pack
from ods_agent.phrases import language_name, say
from ods_agent.prompts import fitted, render
from ods_agent.recorder import Recorder
from ods_agent.report import Block, Report
from ods_agent.writing.checking import checked
from ods_agent.writing.draft import read_draft
from ods_agent.writing.quoting import QuotingWriter
from ods_agent.writing.writer import Brief

_EVIDENCE_TOKENS = 2_000


class ProseWriter:
    def __init__(self, model: Model, recorder: Recorder) -> None:
        self._model = model
        self._recorder = recorder
        self._quoting = QuotingWriter()

    def write(self, brief: Brief) -> Report:
        prompt = fitted(
            "write",
            passages=lambda room: pack(
                brief.passages, brief.sources, room if brief.summary else min(room, _EVIDENCE_TOKENS)
            ),
            **_facts(brief),
        )
        try:
            draft = self._model.write(prompt)
        except OdsError as error:
            self._give_way(error)
            return self._quoted(brief)
        if draft.text.strip(' \n*`"').startswith("NO_ANSWER"):
            return brief.report([])
        report = brief.report(checked(read_draft(draft.text, brief.sources), brief))
        if not report.sentences:
            self._recorder.warn("The model's draft held no sentence, so the report quotes its sources.")
            return self._quoted(brief)
        if draft.finish_reason == "length":
            report.notes.append(say(brief.language, "incomplete"))
            report.complete = False
        if all(sentence.verdict == "unsupported" for sentence in report.sentences):
            for lead in self._quoting.write(brief).body[:1]:
                report.body += [Block(kind="heading", text=say(brief.language, "quoted_instead")), lead]
            report.complete = False
        return report

    def reply(self, brief: Brief) -> Report:
        try:
            text = self._model.ask(render("direct", **_facts(brief)))
        except OdsError as error:
            self._give_way(error)
            return self._quoting.reply(brief)
        parts = read_draft(text, [])
        return brief.report([Block(kind=part.kind, text=" ".join(s.text for s in part.sentences)) for part in parts])

    def _quoted(self, brief: Brief) -> Report:
        return self._quoting.write(brief).model_copy(update={"notes": [say(brief.language, "model_failed")]})

    def _give_way(self, error: OdsError) -> None:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The report was written without the model.")


def _facts(brief: Brief) -> dict[str, object]:
    return {"question": brief.question, "today": brief.today, "language": language_name(brief.language)}
