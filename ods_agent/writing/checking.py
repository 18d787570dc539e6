"""Code owns citations: each sentence of a draft is checked against the passages of the sources that it cites."""

from collections.abc import Sequence

from ods_agent.evidence.claims import Finding, check
from ods_agent.evidence.words import comparable
from ods_agent.phrases import say
from ods_agent.records import Passage
from ods_agent.report import Block, Sentence
from ods_agent.writing.draft import ANY_ADDRESS, DraftPart, DraftSentence
from ods_agent.writing.writer import Brief


def checked(parts: Sequence[DraftPart], brief: Brief) -> list[Block]:
    body: list[Block] = []
    seen: set[str] = set()
    for part in parts:
        drafts = [DraftSentence(_without_addresses(s.text, brief.passages), s.cites) for s in part.sentences]
        if part.kind == "heading":
            body += [Block(kind="heading", text=draft.text) for draft in drafts]
            continue
        sentences = []
        for draft in drafts:
            if comparable(draft.text) not in seen:  # small models repeat themselves
                seen.add(comparable(draft.text))
                sentences.append(_checked_sentence(draft, brief))
        body += [Block(kind=part.kind, sentences=sentences)] if sentences else []
    return without_empty_sections(body)


def without_empty_sections(body: list[Block]) -> list[Block]:
    """The blocks, less any heading that has nothing under it or stands above the lead."""
    following = [*(block.kind for block in body[1:]), "heading"]
    kept = [block for block, after in zip(body, following, strict=False) if not block.kind == after == "heading"]
    return kept[1:] if kept and kept[0].kind == "heading" else kept


def _without_addresses(text: str, passages: Sequence[Passage]) -> str:
    """Only code can still hold an address. It may stay if a source has it too."""
    return ANY_ADDRESS.sub(lambda found: found[0] if any(found[0] in p.text for p in passages) else "…", text)


def _checked_sentence(draft: DraftSentence, brief: Brief) -> Sentence:
    known = {source.id for source in brief.sources}
    cited = [number for number in draft.cites if number in known]
    finding = check(draft.text, [passage for passage in brief.passages if passage.source in cited])
    if len(cited) < len(draft.cites):
        finding = Finding("unsupported", finding.passage, "invented")
    elif not cited:
        finding = Finding("unsupported", None, "uncited")
    return Sentence(
        text=draft.text,
        sources=cited,
        verdict=finding.verdict,
        quote=(finding.passage.cells or finding.passage.text) if finding.passage else None,
        place=(finding.passage.place or None) if finding.passage else None,
        reason=say(brief.language, finding.reason, finding.detail) if finding.reason else None,
    )
