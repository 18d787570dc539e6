"""The writer that uses a model. Whatever it drafts is checked; if it fails, the quoting writer takes over."""

from functools import partial

from ods_agent.citations.check_draft import checked, warm_up
from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.citations.read_markdown import DraftPart, read_draft
from ods_agent.citations.word_checks import speaks_of_its_sources
from ods_agent.clients.chat_stream import Completion
from ods_agent.clients.model import Fitted, Model, stops_the_run
from ods_agent.clients.prompts import fitted, render
from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.report import Block, Brief, Report
from ods_agent.core.steps import Recorder
from ods_agent.core.text import count_tokens, shorten
from ods_agent.core.threads import start
from ods_agent.evidence.packing import inert
from ods_agent.language import language_name, say
from ods_agent.language.words import terms
from ods_agent.report.condensing import evidence_for
from ods_agent.report.in_parts import as_findings
from ods_agent.report.preview import Preview
from ods_agent.report.rule_writer import QuotingWriter, by_source, disagreements

_WORDS = 2_100  # for all the sections of a deep report together


class ProseWriter:
    def __init__(self, model: Model, recorder: Recorder, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._recorder = recorder
        self._quoting = QuotingWriter()

    def write(self, brief: Brief) -> Report:
        try:
            name, length = "write_section" if brief.section else "write", _WORDS // (len(brief.sections) or 1)
            wanted = {"form": brief.form, "sections": brief.sections, "section": brief.section, "length": length}
            draft = self._draft(fitted(name, evidence_for(self._model, brief), **wanted, **_facts(brief)), brief)
        except OdsError as error:
            self._give_way(error, f"section {brief.section}" if brief.section else "report")
            return self._quoting.write(brief) if error.kind is ErrorKind.OVER_BUDGET else self._quoted(brief)
        if draft.text.strip(' \n*`"').startswith("NO_ANSWER") and brief.form != "summary":
            return brief.report([])
        parts, gaps = _without_gaps(read_draft(draft.text, brief.sources), brief.language)
        report = brief.report(checked(parts, brief)).model_copy(update={"gaps": gaps})
        # Told to reply NO_ANSWER, models often say so in their own words.
        drafted = [sentence for part in parts for sentence in part.sentences]
        if (
            drafted
            and speaks_of_its_sources(drafted[0].text)
            and not (report.sentences and any(s.cites for s in drafted))
        ):
            return brief.report([])
        if not report.sentences:
            self._recorder.warn("The model's draft held no sentence, so the report quotes its sources.")
            return self._quoted(brief)
        if draft.finish_reason == "length":
            report.notes.append(say(brief.language, "incomplete"))
            report.complete = False
        self._make_good(report, brief)
        return report

    def summarise(self, brief: Brief, sections: Report) -> Report:
        def findings(room: int) -> str:
            cuts = (as_findings(sections, tenths / 10) for tenths in range(10, 0, -1))
            return next((text for text in cuts if count_tokens(text) <= room), as_findings(sections, 0))

        wanted = {"open_points": list(map(inert, sections.gaps)), "disagreement": say(brief.language, "disagreement")}
        if brief.preview:
            self._recorder.show("draft_erased")  # that of the first section
        try:
            draft = self._draft(fitted("write_summary", findings, **wanted, **_facts(brief)), brief)
        except OdsError as error:
            self._give_way(error, "summary")
            return self._quoting.summarise(brief, sections)
        parts, gaps = _without_gaps(read_draft(draft.text, brief.sources), brief.language)
        summary = brief.report(checked(parts, brief)).model_copy(update={"gaps": gaps or sections.gaps})
        return summary if summary.sentences else self._quoting.summarise(brief, sections)

    def reply(self, brief: Brief) -> Report:
        try:
            text = self._model.ask(render("direct", **_facts(brief)))
        except OdsError as error:
            self._give_way(error)
            return self._quoting.reply(brief)
        parts = read_draft(text, [])
        body = [
            Block(kind="code" if part.kind == "code" else "paragraph", text=" ".join(s.text for s in part.sentences))
            for part in parts
        ]
        return brief.report(body) if body else self._quoting.reply(brief)

    def _draft(self, prompt: Fitted, brief: Brief) -> Completion:
        preview = Preview(self._recorder, self._settings)
        start(partial(warm_up, brief))
        try:
            draft = self._model.write(prompt, preview if brief.preview else None)
        except OdsError:
            preview.erase()
            raise
        preview.finish()
        return draft

    def _make_good(self, report: Report, brief: Brief) -> None:
        """Add by quotation what the draft owes the reader: every source of a summary, and conflicts."""
        sound = [sentence for sentence in report.sentences if sentence.verdict != "unsupported"]
        if brief.form == "summary":
            covered = {number for sentence in sound for number in sentence.sources}
            best = {passage.source: passage for passage in reversed(brief.leads) if passage.source not in covered}
            report.body += by_source(brief, list(best.values()))
        if not brief.section:  # the summary sees to those
            report.body += disagreements(brief, report.body)

    def _quoted(self, brief: Brief) -> Report:
        return self._quoting.write(brief).model_copy(update={"notes": [say(brief.language, "model_failed")]})

    def _give_way(self, error: OdsError, part: str = "report") -> None:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The {part} was written without the model.")


def _without_gaps(parts: list[DraftPart], language: str) -> tuple[list[DraftPart], list[str]]:
    """The draft, and what it lists under the heading for gaps."""
    headings = {say(language, "gaps").casefold(), say("en", "gaps").casefold()}
    body, gaps, listing = [], [], False
    for part in parts:
        text = " ".join(sentence.text for sentence in part.sentences)
        if part.kind == "heading":
            listing = text.casefold().strip(":：") in headings
        if not listing:
            body.append(part)
        elif part.kind in ("item", "paragraph") and len(terms(text)) > 1:  # more than "None."
            gaps.append(shorten(ANY_ADDRESS.sub("…", text), 300))
    return body, gaps


def _facts(brief: Brief) -> dict[str, object]:
    return {
        "question": brief.question,
        "today": brief.today,
        "language": language_name(brief.language),
        "style": brief.style,
        "gaps": say(brief.language, "gaps"),
    }
