"""A mended copy of a Markdown report. The copy is read again, so what is judged is what it really says."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from ods_agent.citations.inline_markdown import escape
from ods_agent.citations.raw_text import Edit, RawPart, edited, line_starts
from ods_agent.citations.read_markdown import DraftSentence
from ods_agent.citations.revisions import failed_in, read_revision
from ods_agent.citations.source_list import Cited
from ods_agent.core.keys import REDACTED
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Sentence, Spot, sentences_in
from ods_agent.language import say


@dataclass(frozen=True)
class Version:
    """A report as it is written, as it was read, and as it was checked: a block for each part."""

    markdown: str
    cited: Cited
    body: list[Block]

    def raw_parts(self, spots: Mapping[Spot, object]) -> dict[int, RawPart]:
        starts = line_starts(self.markdown)
        return {at: RawPart(self.markdown, starts, self.cited.parts[at], self.cited) for at in {at for at, _ in spots}}


def revised(
    old: Version, texts: Mapping[Spot, str], sources: list[Source], check: Callable[[str], Version]
) -> tuple[Version, list[Sentence]]:
    """The copy, in which a revised sentence has `was` and only the verdict of code, and the sentences dropped."""
    raw, sentences = old.raw_parts(texts), sentences_in(old.body)
    known = {source.id for source in sources}
    edits: list[Edit] = []
    changed: dict[Spot, list[DraftSentence]] = {}
    dropped: dict[int, list[int]] = defaultdict(list)
    for (at, own), text in sorted(texts.items()):
        drafts = read_revision(text, old.body, at, sources)
        if drafts == []:
            dropped[at].append(own)
            changed[at, own] = []
        elif drafts and all(known.issuperset(draft.cites) for draft in drafts):
            some = raw[at].revise(own, drafts, sentences[at, own].sources)
            if some and not any(REDACTED.strip("[]") in put for _, _, put in some):  # the model never saw what is there
                edits += some
                changed[at, own] = drafts
    edits += [edit for at, owns in dropped.items() for edit in raw[at].drop(owns)]
    if not edits:
        return old, []
    new = check(edited(old.markdown, edits))
    gone = [sentences[spot].model_copy(update={"removed": True}) for spot in changed if not changed[spot]]
    return Version(new.markdown, new.cited, _with_history(new.body, sentences, changed)), gone


def _with_history(
    body: list[Block], old: Mapping[Spot, Sentence], changed: Mapping[Spot, list[DraftSentence]]
) -> list[Block]:
    """A sentence that is as it was keeps its verdict. Any other is a revision of the one that stood there."""
    expected = [(s.text, spot) for spot in old for s in (changed[spot] if spot in changed else [old[spot]])]
    now = list(sentences_in(body).items())
    matcher = SequenceMatcher(None, [text for text, _ in expected], [sentence.text for _, sentence in now])
    told: dict[Spot, Sentence] = {}
    for _, first, last, begin, stop in matcher.get_opcodes():
        for step, (spot, sentence) in enumerate(now[begin:stop] if expected else []):
            origin = expected[max(0, min(first + step, last - 1))][1]
            before = old[origin]
            if origin in changed or before.text != sentence.text:
                told[spot] = sentence.model_copy(update={"was": before.text})
            elif sentence.sources or not before.sources:
                told[spot] = before
    return replaced(body, told)


def replaced(body: list[Block], new: Mapping[Spot, Sentence]) -> list[Block]:
    """Every block keeps its place, even a heading with nothing under it."""
    return [
        block.model_copy(update={"sentences": [new.get((at, own), old) for own, old in enumerate(block.sentences)]})
        for at, block in enumerate(body)
    ]


def flagged(version: Version, language: str) -> str:
    """With the mark of our own reports on what is still wrong. A later check passes over that mark."""
    failed = failed_in(version.body) | {
        spot: s for spot, s in sentences_in(version.body).items() if s.was and s.verdict == "unsupported"
    }
    raw, opening = version.raw_parts(failed), say(language, "unsupported") + say(language, "colon")
    flags = (raw[at].flag(own, f"**⚠ {opening}{escape(s.reason or '')}**") for (at, own), s in failed.items())
    return edited(version.markdown, [edit for edits in flags for edit in edits])
