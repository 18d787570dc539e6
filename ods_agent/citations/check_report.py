"""Checking the citations of a finished report, whoever wrote it. Unlike a draft, it is judged as it stands."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from ods_agent.citations.check_sentence import Finding, Support, with_title
from ods_agent.citations.judge import Judge
from ods_agent.citations.read_markdown import INVENTED, DraftPart, DraftSentence
from ods_agent.citations.source_list import read_report
from ods_agent.citations.word_checks import speaks_of_its_sources
from ods_agent.clients.model import Model
from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope, Excerpt, Page, Passage, Source, Usage
from ods_agent.core.report import Block, Sentence, sentences_in
from ods_agent.core.text import is_web_address, shorten
from ods_agent.core.threads import side_by_side
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say
from ods_agent.language.detection import language_of

RunSkill = Callable[[str, Mapping[str, Any]], Envelope]

# A page that refuses us, or that we decline to read, may be fine in a browser.
_DEAD = (ErrorKind.NOT_FOUND, ErrorKind.UNREACHABLE, ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT, ErrorKind.INVALID_INPUT)

LARGEST_REPORT = 500_000


class CheckedSource(Source):
    dead: bool = False
    error: ErrorKind | None = None
    reason: str | None = None  # why it was not read


class Audit(Record):
    claims: list[Claim]
    sources: list[CheckedSource]
    judge: str | None = None  # the model that judged, if one did
    warnings: list[str] = []
    usage: Usage = Usage()

    @property
    def clean(self) -> bool:
        return not any(claim.verdict == "unsupported" for claim in self.claims) and not any(
            s.dead for s in self.sources
        )


def audit(markdown: str, run_skill: RunSkill, folder: PurePath, model: Model | None = None) -> Audit:
    """`folder` is the report's own, from which its relative links start. `model` judges what code cannot settle."""
    report = read_report(markdown)
    drafts = [
        (part.kind, draft, closing)
        for part, closing in zip(report.parts, map(_closing_mark, report.parts), strict=True)
        for draft in part.sentences
        if part.kind != "header" and (draft.cites or part.kind not in ("heading", "code"))
        if not speaks_of_its_sources(draft.text)
    ]
    if not drafts:
        raise OdsError(
            ErrorKind.INVALID_INPUT,
            "The report holds no sentence to check. Give a report in Markdown, DOCX, PDF or HTML.",
        )
    addresses = list(dict.fromkeys(filter(None, report.addresses.values())))
    replies = dict(
        zip(addresses, side_by_side(lambda address: _read(address, run_skill, folder), addresses), strict=True)
    )
    cited = {number for _, draft, _ in drafts for number in draft.cites}
    sources: dict[int, CheckedSource] = {}
    passages: dict[int, list[Passage]] = {}
    excerpts: list[Excerpt] = []
    for number, address in sorted(report.addresses.items()):
        title = shorten(report.titles[number] or address, 160)
        source = sources[number] = CheckedSource(id=number, url=address, title=title, cited=number in cited)
        if not address:
            source.reason = "The report gives no address for it."
        elif (reply := replies[address]).error:
            source.dead, source.error, source.reason = reply.error in _DEAD, reply.error, reply.message
        else:
            page = Page(**reply.data)
            source.title, source.published = page.title, page.published
            reading = Reading(number, page)
            excerpts += reading.excerpts
            passages[number] = [with_title(passage, source) for passage in reading.passages]
    support = cache(lambda numbers: Support([passage for number in numbers for passage in passages[number]]))

    def by_code(kind: str, draft: DraftSentence) -> Finding:
        if not draft.cites:
            return Finding("unchecked", None, "no_citation")
        if unlisted := [number for number in draft.cites if number not in sources]:
            return Finding("unsupported", None, "not_listed", "[^…]" if unlisted[0] == INVENTED else f"[{unlisted[0]}]")
        read = support(tuple(sorted(number for number in draft.cites if number in passages)))
        finding = read.check_code(draft.text) if kind == "code" else read.check(draft.text)
        unread = [number for number in draft.cites if number not in passages]
        return (
            Finding("unchecked", None, "source_unread", f"[{unread[0]}]") if unread and not finding.holds else finding
        )

    def claim(kind: str, draft: DraftSentence, closing: tuple[int, ...]) -> Sentence:
        """The closing mark holds for each earlier sentence that its source has something on."""
        if closing and not draft.cites:
            shared = replace(draft, cites=closing)
            if (finding := by_code(kind, shared)).reason != "not_in_source":
                return _claim(shared, finding, language)
        return _claim(draft, by_code(kind, draft), language)

    language = language_of(markdown)
    sentences = [claim(kind, draft, closing) for kind, draft, closing in drafts]
    found = Audit(claims=[], sources=list(sources.values()))
    if model:
        # What a source that was not read says is unknown, so no judge may find a claim missing from it.
        body = [
            Block(kind="paragraph" if kind == "heading" else kind, sentences=[one])
            for (kind, _, _), one in zip(drafts, sentences, strict=True)
        ]
        judge = Judge(model, excerpts, found.sources, language, glances=True)
        body, failures = judge.judged(body, lambda one: one.sources and set(one.sources) <= set(passages))
        sentences = list(sentences_in(body).values())
        found.judge = model.name
        found.warnings = [f"{failure} {say('en', 'not_judged')}" for failure in failures[:1]]
    found.claims = [sentence.as_claim() for sentence in sentences if sentence.is_claim]
    return found


def _closing_mark(part: DraftPart) -> tuple[int, ...]:
    """What a paragraph cites, if its only mark is at its end."""
    if not part.sentences or any(earlier.cites for earlier in part.sentences[:-1]):
        return ()
    return part.sentences[-1].cites


def _read(address: str, run_skill: RunSkill, folder: PurePath) -> Envelope:
    if is_web_address(address):
        return run_skill("fetch_page", {"url": address})
    path = unquote(address.removeprefix("file://")) if address.startswith("file://") else address
    reply = run_skill("read_file", {"path": path})  # which reads only within --source
    if reply.success:
        return reply
    beside_report = run_skill("read_file", {"path": str(folder / path)})
    return reply if beside_report.error == ErrorKind.DENIED else beside_report


def _claim(draft: DraftSentence, finding: Finding, language: str) -> Sentence:
    return Sentence(
        text=draft.text,
        sources=[number for number in draft.cites if number != INVENTED],
        verdict=finding.verdict,
        quote=finding.quote,
        reason=say(language, finding.reason, finding.detail) if finding.reason else None,
        place=(finding.passage.place or None) if finding.passage else None,
        cites_nothing_real=finding.cites_nothing_real,
        number_differs=finding.number_differs,
    )
