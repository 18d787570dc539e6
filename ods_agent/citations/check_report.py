"""Checking the citations of a finished report, whoever wrote it. Unlike a draft, it is judged as it stands."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from pydantic import Field

from ods_agent.citations.check_dois import CheckedDoi, DoiStatus, check_dois
from ods_agent.citations.check_sentence import Finding, Support, with_title
from ods_agent.citations.inline_markdown import with_emphasis
from ods_agent.citations.judge import Judge
from ods_agent.citations.mending import Version, flagged, replaced, revised
from ods_agent.citations.read_markdown import INVENTED, DraftPart, DraftSentence
from ods_agent.citations.revisions import revisions_of
from ods_agent.citations.source_list import Cited, read_report
from ods_agent.citations.word_checks import speaks_of_its_sources
from ods_agent.clients.model import Model
from ods_agent.core.base import Record
from ods_agent.core.claims import Claim
from ods_agent.core.doi import doi_url
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Envelope, Excerpt, Page, Passage, Source, Usage
from ods_agent.core.report import Block, Sentence, sentences_in
from ods_agent.core.text import is_web_address, shorten
from ods_agent.core.threads import side_by_side
from ods_agent.evidence.indexed_page import Reading
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.language.words import comparable

RunSkill = Callable[[str, Mapping[str, Any]], Envelope]

# A page that refuses us, or that we decline to read, may be fine in a browser.
_DEAD = (ErrorKind.NOT_FOUND, ErrorKind.UNREACHABLE, ErrorKind.UNAVAILABLE, ErrorKind.TIMEOUT, ErrorKind.INVALID_INPUT)
_RESOLVER = re.compile(r"(?i)https?://(?:dx\.|www\.)?doi\.")  # a line may have ended before "org"

LARGEST_REPORT = 500_000


class CheckedSource(Source):
    dead: bool = False
    error: ErrorKind | None = None
    reason: str | None = None  # why it was not read
    looked_up_only: bool = False  # its address is only its DOI, which does not exist or which no sentence cites

    @property
    def state(self) -> str:
        states = {
            "dead": self.dead,
            "read in abstract": self.abstract_only,
            "not read": self.reason or self.looked_up_only,
        }
        return next((name for name, holds in states.items() if holds), "read")


class Audit(Record):
    claims: list[Claim]
    sources: list[CheckedSource]
    dois: list[CheckedDoi] = []
    doi_counts: dict[DoiStatus, int] = {}
    checked: int = 0  # how many claims were held against a source that was read
    nothing_checked: str | None = None  # if none was, nor any DOI: why, and what to do
    judge: str | None = None  # the model that judged, if one did
    warnings: list[str] = []
    usage: Usage = Usage()
    mended: str | None = Field(None, exclude=True)  # the copy, if one was asked for; the rest then describes that

    @property
    def clean(self) -> bool:
        is_wrong = any(claim.verdict == "unsupported" and not claim.removed for claim in self.claims)
        is_wrong = is_wrong or any(source.dead or source.retracted for source in self.sources)
        return not (self.nothing_checked or is_wrong or any(doi.is_wrong for doi in self.dois))


def audit(
    markdown: str,
    run_skill: RunSkill,
    folder: PurePath,
    model: Model | None = None,
    writer: Model | None = None,
    prepared: Callable[[str], str] = str,
) -> Audit:
    """`folder` is the report's own, from which its relative links start. `model` judges what code cannot settle, and
    `writer` mends what fails. The text is `prepared` before it is read, which must keep its lines.
    """

    def read(text: str, earlier: Cited | None = None) -> Cited:
        text = re.sub("[\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
        return read_report(prepared(text), earlier)

    cited = read(markdown)
    if not cited.dois and not any(_is_claim(part, draft) for part in cited.parts for draft in part.sentences):
        message = "The report holds no sentence or DOI to check. Give a report in Markdown, DOCX, PDF or HTML."
        raise OdsError(ErrorKind.INVALID_INPUT, message)
    checker = _Checker(cited, run_skill, folder, language_of(markdown))
    version, dropped, mended = checker.by_code(markdown, cited), list[Sentence](), None
    if model:
        version = checker.judged(version, model)
    if model and writer:
        texts = {}
        try:
            texts = revisions_of(version.body, writer, checker.excerpts, checker.read) if checker.read else {}
        except OdsError as error:
            checker.warnings.append(f"{error} The claims that failed were not revised, and are marked.")
        version, dropped = revised(version, texts, checker.read, lambda copy: checker.by_code(copy, read(copy, cited)))
        version = _doubted(checker.judged(version, model, only_revisions=True))
        mended = flagged(version, checker.language)
    claims = [sentence for sentence in sentences_in(version.body).values() if sentence.is_claim or sentence.was]
    numbers = {number for claim in claims for number in claim.sources}
    found = Audit(
        claims=[claim.as_claim() for claim in claims + dropped],
        sources=[source.model_copy(update={"cited": source.id in numbers}) for source in checker.sources.values()],
        dois=checker.dois,
        doi_counts=Counter(doi.status for doi in checker.dois),
        checked=sum(not (c.cites_nothing_real or checker.passages.keys().isdisjoint(c.sources)) for c in claims),
        judge=model.name if model else None,
        warnings=checker.warnings,
        mended=mended,
    )
    if not found.checked and all(doi.status == "not_checked" for doi in found.dois):
        found.nothing_checked = _why_nothing_was_checked(found, claims)
    elif claims and not found.checked:
        found.warnings.append("Only the DOIs were checked: no sentence cites a source that could be read.")
    return found


def _why_nothing_was_checked(found: Audit, claims: list[Sentence]) -> str:
    if found.dois and not any(claim.sources for claim in claims):
        return f"No DOI could be looked up, so nothing was checked. {found.dois[0].reason}"
    if any(source.cited and source.reason for source in found.sources):
        return "No source could be read, so nothing was checked. Mend the addresses, or give local files by --source."
    if any(claim.cites_nothing_real for claim in claims):
        return "No citation leads to a listed source, so nothing was checked. List the sources under a heading."
    return "No sentence cites a listed source, so nothing was checked. Cite as [1], as (Moss 2019) or by links."


def _doubted(version: Version) -> Version:
    """A claim that failed is mended only if its revision is confirmed."""
    sentences = sentences_in(version.body).items()
    doubtful = {spot: s for spot, s in sentences if s.was and s.is_claim and s.state == "unchecked"}
    failed = {spot: s.model_copy(update={"verdict": "unsupported"}) for spot, s in doubtful.items()}
    return replace(version, body=replaced(version.body, failed))


def _is_claim(part: DraftPart, draft: DraftSentence) -> bool:
    is_text = part.kind != "header" and bool(draft.cites or part.kind not in ("heading", "code"))
    return is_text and not speaks_of_its_sources(draft.text)


class _Checker:
    """Reads each source of a report once, and holds any version of the report against them."""

    def __init__(self, cited: Cited, run_skill: RunSkill, folder: PurePath, language: str) -> None:
        self.language = language
        self.warnings: list[str] = []
        self.sources: dict[int, CheckedSource] = {}
        self.passages: dict[int, list[Passage]] = {}
        self.excerpts: list[Excerpt] = []
        self.dois, works = check_dois(cited.dois, lambda doi: run_skill("look_up_doi", {"doi": doi}))
        own = {doi.source: doi for doi in reversed(self.dois)}
        # Where the address is only the DOI, the lookup has answered for it, unless a claim needs the paper's text.
        by_doi = {number for number, address in cited.addresses.items() if number in own and _RESOLVER.match(address)}
        needed = {number for part in cited.parts for sentence in part.sentences for number in sentence.cites}
        skipped = {number for number in by_doi if number not in needed or own[number].status == "not_found"}
        urls = cited.addresses | {number: doi_url(own[number].doi) for number in by_doi}
        addresses = list(dict.fromkeys(url for number, url in urls.items() if url and number not in skipped))
        replies = dict(zip(addresses, side_by_side(lambda one: _read(one, run_skill, folder), addresses), strict=True))
        for number, address in sorted(urls.items()):
            title = shorten(cited.titles[number] or address, 160)
            source = self.sources[number] = CheckedSource(id=number, url=address, title=title)
            doi, page = own.get(number), None
            work = works.get(doi.doi) if doi and doi.status != "other_paper" else None
            source.doi, source.retracted = doi.doi if doi else "", bool(work and work.retracted)
            if number in skipped:
                source.looked_up_only = True
            elif not address:
                source.reason = "The report gives no address for it."
            elif (reply := replies[address]).error:
                source.dead, source.error, source.reason = reply.error in _DEAD, reply.error, reply.message
                if number in by_doi:  # a publisher that is slow or failing does not make a DOI wrong
                    source.dead = reply.error == ErrorKind.NOT_FOUND and not work
                page = work if work and work.text else None
            else:
                page = Page(**reply.data)
            if page:
                source.title, source.published, source.abstract_only = page.title, page.published, page.abstract_only
                source.retracted |= page.retracted
                reading = Reading(number, page)
                self.excerpts += reading.excerpts
                self.passages[number] = [with_title(passage, source) for passage in reading.passages]
        self.read: list[Source] = [self.sources[number] for number in self.passages]
        self._support = cache(lambda numbers: Support([p for number in numbers for p in self.passages[number]]))

    def by_code(self, markdown: str, cited: Cited) -> Version:
        return Version(markdown, cited, [self._block(part, cited) for part in cited.parts])

    def judged(self, version: Version, model: Model, *, only_revisions: bool = False) -> Version:
        def is_wanted(sentence: Sentence) -> bool:
            """What a source that was not read says is unknown, so no judge may find a claim missing from it."""
            is_read = bool(sentence.sources) and set(sentence.sources) <= set(self.passages)
            return is_read and sentence.is_claim and bool(sentence.was or not only_revisions)

        before = sentences_in(version.body)
        if not any(map(is_wanted, before.values())):
            return version
        body, failures = Judge(model, self.excerpts, self.read, self.language, glances=True).judged(
            version.body, is_wanted
        )
        after = dict(zip(before, map(self._within_reach, sentences_in(body).values()), strict=True))
        settled = (s.judged or s.cites_nothing_real or s.verdict == "quoted" for s in after.values() if is_wanted(s))
        if failures:
            self.warnings.append(f"{failures[0]} {say('en', 'not_judged')}")
        elif missed := sum(not one for one in settled):
            self.warnings.append(f"The judge passed over {missed} of the claims, which were checked by code alone.")
        return replace(version, body=replaced(version.body, after))

    def _block(self, part: DraftPart, cited: Cited) -> Block:
        """Headings and the names of columns are there for the judge and the writer, as context."""
        if part.kind == "header":
            return part.block.model_copy(update={"cells": list(map(with_emphasis, part.sentences[0].cells))})
        if part.kind == "heading" and not part.sentences[0].cites:
            return part.block.model_copy(update={"text": part.sentences[0].text})
        closing = _closing_mark(part)
        sentences = [self._within_reach(self._sentence(part, draft, closing, cited)) for draft in part.sentences]
        kind = "paragraph" if part.kind == "heading" else part.kind
        return part.block.model_copy(update={"kind": kind, "sentences": sentences})

    def _sentence(self, part: DraftPart, draft: DraftSentence, closing: tuple[int, ...], cited: Cited) -> Sentence:
        titles = (comparable(self.sources[number].title) for number in draft.cites if number in self.passages)
        is_a_title = part.lines.start in cited.footnotes and any(comparable(draft.text) in title for title in titles)
        if is_a_title or not _is_claim(part, draft):
            return Sentence(text=draft.text, verdict="unchecked", is_claim=False)
        finding = self._finding(part.kind, draft, cited)
        if closing and not draft.cites:  # it holds for each earlier sentence that its source has something on
            shared = replace(draft, cites=closing)
            if (there := self._finding(part.kind, shared, cited)).reason not in ("not_in_source", "not_listed"):
                draft, finding = shared, there
        sources = [number for number in draft.cites if number != INVENTED and number not in cited.unlisted]
        return finding.as_sentence(draft, sources, self.language)

    def _within_reach(self, sentence: Sentence) -> Sentence:
        """What an abstract does not say may stand in the paper. Only a judge can tell that it says the opposite."""
        short = [
            number for number in sentence.sources if number in self.passages and self.sources[number].abstract_only
        ]
        is_refuted = sentence.cites_nothing_real or (sentence.contradicted and sentence.quote)
        if sentence.verdict != "unsupported" or not short or is_refuted:
            return sentence
        reason = say(self.language, "not_in_abstract", f"[{short[0]}]")
        return sentence.model_copy(update={"verdict": "unchecked", "reason": reason})

    def _finding(self, kind: str, draft: DraftSentence, cited: Cited) -> Finding:
        if not draft.cites:
            return Finding("unchecked", None, "no_citation")
        if unlisted := [number for number in draft.cites if number not in self.sources]:
            mark = "[^…]" if unlisted[0] == INVENTED else f"[{unlisted[0]}]"
            return Finding("unsupported", None, "not_listed", cited.unlisted.get(unlisted[0], mark))
        read = self._support(tuple(sorted(number for number in draft.cites if number in self.passages)))
        finding = read.check_code(draft.text) if kind == "code" else read.check(draft.text)
        unread = [number for number in draft.cites if number not in self.passages]
        if unread and not finding.holds:
            return Finding("unchecked", None, "source_unread", f"[{unread[0]}]")
        return finding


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
