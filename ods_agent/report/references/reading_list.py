"""A model's own list of references is never printed, since it may be invented. The real papers in it are kept."""

from collections.abc import Sequence

from ods_agent.citations.read_markdown import INVENTED, REFERENCES, DraftPart
from ods_agent.core.claims import Citation
from ods_agent.core.doi import bare_doi
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Sentence
from ods_agent.language.words import plain_words
from ods_agent.report.references.facts import names_of


def reading_list(reply: str, parts: Sequence[DraftPart], shown: Sequence[Source]) -> list[Block]:
    """An item for each paper that the reply lists and its `parts` do not cite."""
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
