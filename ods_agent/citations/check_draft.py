"""Code owns citations: each sentence of a draft is checked against the passages, and cites those that bear it out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ods_agent.citations.check_sentence import Finding, Support, with_title, without_title
from ods_agent.citations.inline_markdown import ANY_ADDRESS, CODE_SPAN, EMPHASIS, with_emphasis
from ods_agent.citations.quotations import citation
from ods_agent.citations.read_markdown import INVENTED, DraftPart, DraftSentence, read_draft
from ods_agent.citations.revisions import read_revision
from ods_agent.citations.word_checks import names, speaks_of_its_sources
from ods_agent.core.claims import Citation
from ods_agent.core.report import Block, Brief, Sentence, Spot, without_empty_sections
from ods_agent.core.text import columns, shorten
from ods_agent.evidence.passages import as_shown, passages_of
from ods_agent.language import say
from ods_agent.language.detection import language_of
from ods_agent.language.numbers import numbers_in
from ods_agent.language.words import comparable, terms

_LEAD_IN_COLUMNS = 100
_MOST_GIVEN = 4  # excerpts
_SITE_AND_PATH = (
    r"(?-i:(?<![\w./@-])(?:[a-z\d-]+\.)+(?:com|org|net|io|gov|edu|info|dev|cn|uk|test|example))/[\w/%#.-]*\w"
)
_ADDRESS = re.compile(f"{ANY_ADDRESS.pattern}|{_SITE_AND_PATH}", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:\d{1,2}[.)] |[\d一二三四五六七八九十]{1,2}、|(?i:step|part) \d{1,2}[.:] )")


def with_drafts_checked(body: Sequence[Block], brief: Brief) -> list[Block]:
    """Checked blocks in place of each draft. Its headings go no higher than the draft's own level."""
    blocks: list[Block] = []
    for block in body:
        if block.kind != "draft":
            blocks.append(block)
            continue
        parts, _ = without_gaps(read_draft(block.text, brief.sources), brief.language)
        blocks += [own.model_copy(update={"level": max(own.level, block.level)}) for own in checked(parts, brief)]
    return without_empty_sections(blocks)


def without_gaps(parts: list[DraftPart], language: str) -> tuple[list[DraftPart], list[str] | None]:
    """The draft, and what it lists under the heading for gaps. Nothing if it has no such heading."""
    headings = {say(language, "gaps").casefold(), say("en", "gaps").casefold()}
    body, gaps, listing = [], [], False
    for part in parts:
        text = " ".join(sentence.text for sentence in part.sentences)
        is_title = text.casefold().strip(":：") in headings  # some models set it in bold
        if part.kind == "heading" or is_title:
            listing = is_title
        if not listing:
            body.append(part)
        elif part.kind in ("item", "paragraph") and not is_title and len(terms(text)) > 1:  # more than "None."
            gaps.append(shorten(ANY_ADDRESS.sub("…", text), 300))
    return body, gaps if len(body) < len(parts) else None


def checked(parts: Sequence[DraftPart], brief: Brief) -> list[Block]:
    checker = _DraftChecker(brief)
    body = without_empty_sections([block for part in parts if (block := checker.block(part))])
    return body[1:] if body and body[0].kind == "heading" else body  # nothing stands above the lead


def checked_revisions(body: Sequence[Block], texts: Mapping[Spot, str], brief: Brief) -> dict[Spot, list[Sentence]]:
    """What takes each claim's place. A revision that changes nothing, or has another form, leaves it as it is."""
    checker, revised = _DraftChecker(brief), {}
    for (at, own), text in texts.items():
        old = body[at].sentences[own]
        drafts = read_revision(text, body, at, brief.sources)
        if drafts is None or [(draft.text, list(draft.cites)) for draft in drafts] == [(old.text, old.sources)]:
            continue
        sentences = [checker.revision(draft, body[at].kind, tuple(old.sources)) for draft in drafts]
        revised[at, own] = [sentence.model_copy(update={"was": old.text}) for sentence in sentences]
    return revised


def warm_up(brief: Brief) -> None:
    """Work out the passages' words and numbers, which are cached, while the draft is still awaited."""
    _ = Support(passages_of(brief.excerpts)).numbers


class _DraftChecker:
    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        self._sources = {source.id: source for source in brief.sources}
        self._passages = [with_title(p, self._sources[p.source]) for p in passages_of(brief.excerpts)]
        self._given = frozenset(passage.source for passage in self._passages)  # a section has only some of the sources
        self._supports = cache(lambda cited: Support([p for p in self._passages if p.source in cited]))
        self._findings = cache(lambda text, cited: self._supports(cited).check(text))
        texts = [*(excerpt.text for excerpt in brief.excerpts), *(source.url for source in brief.sources)]
        addresses = {address for text in texts for address in _ADDRESS.findall(text)}
        self._addresses = addresses | {re.sub(r"^(\w+://)?(www\.)?", "", address) for address in addresses}
        self._languages = {language_of(excerpt.text) for excerpt in brief.excerpts}
        self._seen: set[tuple[object, ...]] = set()
        self._announced: tuple[int, ...] = ()  # what the words that lead into a list, a table or code cite

    def block(self, part: DraftPart) -> Block | None:
        block, drafts = part.block.model_copy(), [self._without_addresses(one, part.kind) for one in part.sentences]
        if part.kind == "code":
            block.sentences = [self._code(drafts[0], self._announced)]
        elif part.kind == "header":
            block.cells, self._announced = list(map(with_emphasis, drafts[0].cells)), drafts[0].cites or self._announced
        elif part.kind == "heading" and self._claims_nothing(drafts[0]):
            block.text, self._announced = drafts[0].text.rstrip(":："), ()
            self._seen.clear()  # the same words under another heading are another fact
        else:
            block.kind = "paragraph" if part.kind == "heading" else block.kind
            block.sentences = list(self._sentences(drafts, block))
            leads_in = drafts[-1].text.endswith((":", "："))
            if leads_in or block.kind == "paragraph":
                self._announced = drafts[-1].cites if leads_in else ()
            if leads_in:
                self._seen.clear()
            return block if block.sentences else None
        return block

    def revision(self, draft: DraftSentence, kind: str, cited_before: tuple[int, ...]) -> Sentence:
        draft = self._without_addresses(draft, kind)
        return self._code(draft, cited_before) if kind == "code" else self._sentence(draft, cited_before)

    def _support(self, cited: frozenset[int]) -> Support:
        return self._supports(cited & self._given)

    def _sentences(self, drafts: list[DraftSentence], block: Block) -> Iterator[Sentence]:
        may_repeat = block.kind == "row" or block.marker != "-" or block.depth  # "Restart it" may be two steps
        for draft in drafts:
            fact = (comparable(draft.text), draft.cites)  # the same words of another source are another fact
            is_bold = draft.styled.startswith(EMPHASIS["strong_open"]) and draft.styled.endswith(
                EMPHASIS["strong_close"]
            )
            leads_in = draft.text.endswith((":", "：")) or (is_bold and columns(draft.text) < _LEAD_IN_COLUMNS / 3)
            if (
                leads_in and not draft.cites and columns(draft.text) <= _LEAD_IN_COLUMNS and self._claims_nothing(draft)
            ) or (speaks_of_its_sources(draft.text) and INVENTED not in draft.cites):
                yield self._made(draft, Finding("unchecked", None), []).model_copy(update={"is_claim": False})
            elif fact not in self._seen or may_repeat or INVENTED in draft.cites or leads_in:
                self._seen.add(fact)  # small models repeat themselves
                yield self._sentence(draft, self._announced if block.kind in ("item", "row") else ())

    def _claims_nothing(self, draft: DraftSentence) -> bool:
        words = CODE_SPAN.sub("", _NUMBERING.sub("", draft.text))
        return INVENTED not in draft.cites and self._states_no_new_number(words)

    def _states_no_new_number(self, title: str) -> bool:
        """A heading carries no verdict, so one with a number of its own is treated as a sentence."""
        known = [self._brief.question, *(source.title for source in self._brief.sources)]
        known += [label for passage in self._passages for label in passage.labels]
        given = {number.value for text in dict.fromkeys(known) for number in numbers_in(text)}
        if all(n.value in given and not (n.unit or n.percent) for n in numbers_in(title) if n.certain):
            return True
        return self._check(title, list(self._sources)).holds

    def _without_addresses(self, draft: DraftSentence, kind: str) -> DraftSentence:
        """An address that is left has no scheme, and may stay if a source has it too. One in code is just code."""

        def known(found: re.Match[str]) -> str:
            return found[0] if found[0] in self._addresses else "…"

        def cleaned(text: str) -> str:
            pieces = enumerate(CODE_SPAN.split(text))
            return text if kind == "code" else "".join(p if at % 2 else _ADDRESS.sub(known, p) for at, p in pieces)

        styled, cites = cleaned(draft.styled), [n if n in self._sources else INVENTED for n in draft.cites]
        if styled != draft.styled:
            cites.append(INVENTED)
        return DraftSentence(styled, tuple(dict.fromkeys(cites)), tuple(map(cleaned, draft.cells)))

    def _check(self, text: str, sources: Sequence[int]) -> Finding:
        finding = self._findings(text, frozenset(sources) & self._given)
        asked = {number.value for number in numbers_in(self._brief.question)}
        if finding.reason == "number_missing" and asked.issuperset(n.value for n in numbers_in(finding.detail)):
            return replace(finding, verdict="unchecked")  # the reader's own number
        return finding

    def _sentence(self, draft: DraftSentence, announced: tuple[int, ...]) -> Sentence:
        cited = [number for number in draft.cites or announced if number != INVENTED]
        finding = self._check(draft.text, cited)
        if INVENTED in draft.cites:
            return self._made(draft, replace(finding, verdict="unsupported", reason="invented"), cited)
        if not finding.holds and (better := self._elsewhere(draft.text, finding, bool(draft.cites))):
            finding, cited = better
        elif not draft.cites and finding.verdict == "unsupported":
            anywhere = self._check(draft.text, list(self._sources))
            if anywhere.reason == "not_in_source":
                anywhere = Finding("unsupported", None, "uncited")
            return self._made(draft, anywhere, [])
        if finding.holds:
            # A loose match may have missed what another cited source adds, so the writer's own marks stay.
            own = draft.cites if finding.verdict == "matches" else ()
            cited = [n for n in cited if n in own or n in finding.sources or self._check(draft.text, [n]).holds]
            finding = finding if set(cited) <= set(draft.cites) else replace(finding, reason="reattributed")
        elif finding.verdict == "unchecked" and not draft.cites:
            cited = [n for n in cited if self._check(draft.text, [n]).verdict != "unsupported"] or cited
        sentence = self._made(draft, finding, cited)
        sentence.moved_from = [] if set(cited) <= set(draft.cites) else list(draft.cites)
        return sentence

    def _elsewhere(self, text: str, finding: Finding, marked: bool) -> tuple[Finding, list[int]] | None:
        """Other sources that bear the sentence out, one if possible."""
        if marked and finding.reason == "other_language":
            return None  # a page in the sentence's own language would win by that alone
        together = self._check(text, list(self._sources))
        if together.reason == "not_in_source" and self._languages <= {language_of(text)}:
            return None  # what all the sources together lack, no one of them has
        likely = self._sources if together.reason == "other_language" else sorted(together.sources)
        alone = [(self._check(text, [number]), [number]) for number in likely]
        if holding := [pair for pair in alone if pair[0].holds]:
            return max(holding, key=lambda pair: (pair[0].verdict == "quoted", pair[0].coverage))
        if finding.verdict == "unchecked":
            return None
        if together.holds:
            return together, sorted(together.sources)
        # A translation can be traced only by its numbers and names.
        traceable = any(number.certain for number in numbers_in(text)) or any(names(text))
        agreeing = [pair for pair in alone if pair[0].reason == "other_language"]
        return max(agreeing, key=lambda pair: pair[0].coverage, default=None) if traceable else None

    def _code(self, draft: DraftSentence, announced: tuple[int, ...]) -> Sentence:
        """Code is either copied from a source or the writer's own example, which nothing here can judge."""
        if INVENTED in draft.cites:
            return self._made(draft, Finding("unsupported", None, "invented"), [])
        cited = [number for number in draft.cites or announced if number != INVENTED]
        for number in [*cited, *self._sources]:
            finding = self._support(frozenset([number])).check_code(draft.text)
            if finding.holds:
                return self._made(draft, finding, [number])
        return self._made(draft, Finding("unchecked", None, "own_code"), cited)

    def _made(self, draft: DraftSentence, finding: Finding, cited: list[int]) -> Sentence:
        closest = finding.passage.source if finding.passage else None  # it comes first, since `place` is in that
        sentence = finding.as_sentence(draft, sorted(cited, key=lambda n: n != closest), self._brief.language)
        sentence.markup = with_emphasis(draft.styled) if draft.styled != draft.text and not draft.cells else ""
        sentence.passages = [self._citation(draft.text, finding, number) for number in cited]
        sentence.uncited = not draft.cites
        return sentence

    def _citation(self, text: str, finding: Finding, source: int) -> Citation:
        """The passage that the check used or, if it found none, what the writer was given of that source."""
        if not finding.passage or finding.passage.source != source:
            finding = self._check(text, [source])
        if finding.passage and finding.quote:
            quote = text if finding.verdict == "quoted" and finding.passage.kind == "code" else finding.quote
            return citation(without_title(finding.passage), quote)
        given = [as_shown(excerpt.blocks) for excerpt in self._brief.excerpts if excerpt.source == source]
        return Citation(source=source, text="\n…\n".join(given[:_MOST_GIVEN]))
