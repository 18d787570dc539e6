"""The results of queries, as a report with no model shows them."""

from ods_agent.citations.quotations import quotation
from ods_agent.core.records import Excerpt
from ods_agent.core.report import Block, Brief
from ods_agent.evidence.passages import passages_of
from ods_agent.language import say
from ods_agent.report.copied_excerpts import sections


def profile_blocks(brief: Brief) -> list[Block]:
    """The first result is one row of figures, and leads. Nothing if no query ran."""
    results = {source.id for source in brief.sources if source.query and source.query.rows}
    tables = [
        Excerpt(blocks, excerpt.source, excerpt.position)
        for excerpt in brief.excerpts
        if excerpt.source in results and (blocks := tuple(b for b in excerpt.blocks if b.kind in ("header", "row")))
    ]
    if not tables:
        return []
    figures = [quotation(passage) for passage in passages_of(tables[:1]) if passage.kind == "row"]
    return [
        Block(kind="paragraph", sentences=figures),
        Block(kind="note", text=say(brief.language, "profile")),
        *sections(tables[1:], brief.sources, brief.language),
    ]
