"""The writer that uses a model. What it drafts has yet to be checked. If it fails, the quoting writer takes over."""

from collections.abc import Sequence
from functools import partial

from ods_agent.citations.check_draft import warm_up, without_gaps
from ods_agent.citations.read_markdown import INVENTED, REFERENCES, DraftPart, read_draft
from ods_agent.citations.word_checks import speaks_of_its_sources
from ods_agent.clients.chat_stream import Completion
from ods_agent.clients.model import Fitted, Model, cut_off, stops_the_run
from ods_agent.clients.prompts import fitted, render
from ods_agent.core.claims import Citation
from ods_agent.core.config import Settings
from ods_agent.core.doi import bare_doi
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Brief, Draft, Report, Sentence
from ods_agent.core.steps import Recorder
from ods_agent.core.text import count_tokens, is_attached
from ods_agent.core.threads import start
from ods_agent.evidence.packing import inert
from ods_agent.language import language_name, say
from ods_agent.language.words import plain_words
from ods_agent.report.condensing import WritersEvidence
from ods_agent.report.in_parts import as_findings
from ods_agent.report.preview import Preview
from ods_agent.report.references.facts import names_of
from ods_agent.report.rule_writer import QuotingWriter

_WORDS = 2_100  # for all the sections of a deep report together


class ProseWriter:
    def __init__(self, model: Model, recorder: Recorder, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._recorder = recorder
        self._quoting = QuotingWriter()

    def write(self, brief: Brief) -> Draft:
        name, length = "write_section" if brief.section else "write", _WORDS // (len(brief.sections) or 1)
        wanted = {"form": brief.form, "sections": brief.sections, "section": brief.section, "length": length}
        try:
            evidence = WritersEvidence(self._model, brief)
            reply = self._draft(fitted(name, evidence, **wanted, **_facts(brief)), brief)
        except OdsError as error:
            self._give_way(error, f"section {brief.section}" if brief.section else "report")
            return self._quoting.write(brief) if error.kind is ErrorKind.OVER_BUDGET else self._quoted(brief)
        parts, gaps = without_gaps(read_draft(reply.text, brief.sources), brief.language)
        seen = {excerpt.key for excerpt in evidence.shown}
        draft = Draft(outline=brief.report([]), shown=[at for at, e in enumerate(brief.excerpts) if e.key in seen])
        draft.outline.gaps = gaps or []
        if brief.form != "summary" and _declines(reply.text, parts):
            if not reply.is_whole:  # it may have gone on to answer
                self._give_way(cut_off(reply))
                return self._quoted(brief)
            return draft
        if _says_anything(parts):
            draft.outline.body = [Block(kind="draft", text=reply.text)]
        read = {excerpt.source for excerpt in evidence.shown}
        if papers := _reading_list(reply.text, parts, [source for source in brief.sources if source.id in read]):
            if draft.outline.body:
                draft.outline.body.append(Block(kind="heading", text=say(brief.language, "papers")))
            draft.outline.body += papers
        if not draft.outline.body:
            self._recorder.warn("The model's draft held no sentence, so the report quotes its sources.")
            return self._quoted(brief)
        self._mark_if_cut(draft.outline, evidence.cut or reply)
        return draft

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
        parts, gaps = without_gaps(read_draft(draft.text, brief.sources), brief.language)
        if not _says_anything(parts):
            return self._quoting.summarise(brief, sections)
        summary = brief.report([Block(kind="draft", text=draft.text)])
        # One section may settle what another left open.
        summary.gaps = gaps if gaps is not None and draft.is_whole else sections.gaps
        self._mark_if_cut(summary, draft)
        return summary

    def reply(self, brief: Brief) -> Report:
        try:
            reply = self._model.write(render("direct", **_facts(brief)))
        except OdsError as error:
            self._give_way(error)
            return self._quoting.reply(brief)
        parts = read_draft(reply.text.strip(), [])
        body = [
            Block(kind="code" if part.kind == "code" else "paragraph", text=" ".join(s.text for s in part.sentences))
            for part in parts
        ]
        report = brief.report(body) if body else self._quoting.reply(brief)
        self._mark_if_cut(report, reply)
        return report

    def _mark_if_cut(self, report: Report, reply: Completion) -> None:
        if not reply.is_whole:
            self._recorder.warn(cut_off(reply).message)
            report.notes.append(say(report.language, "incomplete"))
            report.complete = False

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

    def _quoted(self, brief: Brief) -> Draft:
        draft = self._quoting.write(brief)
        draft.outline.notes = [say(brief.language, "model_failed")]
        return draft

    def _give_way(self, error: OdsError, part: str = "report") -> None:
        if stops_the_run(error):
            raise error
        self._recorder.warn(f"{error} The {part} was written without the model.")


def _declines(text: str, parts: list[DraftPart]) -> bool:
    """Told to reply NO_ANSWER, models often say so in their own words."""
    drafted = [sentence for part in parts for sentence in part.sentences]
    told = [sentence for sentence in drafted if sentence.cites and not speaks_of_its_sources(sentence.text)]
    in_own_words = bool(drafted) and speaks_of_its_sources(drafted[0].text) and not told
    return in_own_words or text.strip(' \n*`"').startswith("NO_ANSWER")


def _says_anything(parts: list[DraftPart]) -> bool:
    return any(part.sentences and part.kind not in ("heading", "header") for part in parts)


def _facts(brief: Brief) -> dict[str, object]:
    return {
        "question": brief.question,
        "today": brief.today,
        "language": language_name(brief.language),
        "style": brief.style,
        "has_papers": any(source.doi or source.authors or source.retracted for source in brief.sources),
        "attached": [inert(source.title) for source in brief.sources if is_attached(source.url)],
        "gaps": say(brief.language, "gaps"),
    }


def _reading_list(reply: str, parts: Sequence[DraftPart], shown: Sequence[Source]) -> list[Block]:
    """An item for each paper that the reply lists and its `parts` do not cite.

    A model's own list of references is never printed, since it may be invented.
    """
    cited = {number for part in parts for sentence in part.sentences for number in sentence.cites} - {INVENTED}
    papers = [source for source in shown if (source.doi or source.authors) and source.id not in cited]
    lines = reply.splitlines()
    listed = [paper for paper in papers if any(_is_entry_of(paper, line) for line in lines)]
    if not (listed or cited) and any(map(REFERENCES.match, lines)):  # none of its references was read
        listed = papers
    return [Block(kind="item", sentences=[_title_of(paper)]) for paper in listed]


def _title_of(paper: Source) -> Sentence:
    passage = Citation(source=paper.id, text=paper.title, quote=paper.title)
    return Sentence(text=paper.title, sources=[paper.id], verdict="quoted", quote=paper.title, passages=[passage])


def _is_entry_of(paper: Source, line: str) -> bool:
    if paper.doi and bare_doi(line) == paper.doi:
        return True
    first_author = [family for family, _ in names_of(paper)[:1]]
    return all(_words(text) in _words(line) for text in [paper.title, *first_author])


def _words(text: str) -> str:
    return f" {' '.join(plain_words(text))} "
