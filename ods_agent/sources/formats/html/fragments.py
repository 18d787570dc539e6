"""HTML that is all content, as an API gives it."""

from ods_agent.sources.formats.html.blocks import blocks_of, to_outline
from ods_agent.sources.formats.html.code_samples import straighten_code
from ods_agent.sources.formats.html.formulas import write_out_formulas
from ods_agent.sources.formats.html.hidden import drop_struck_text
from ods_agent.sources.formats.html.looks import write_out_looks
from ods_agent.sources.formats.html.parsing import parse
from ods_agent.sources.formats.html.tables import retag_tables


def outline_of(markup: str, under: int = 0) -> str:
    """Its headings stand below one of the level `under`."""
    tree = parse(markup)
    for heading in list(tree.iter("h1", "h2", "h3", "h4", "h5", "h6")):
        heading.tag = f"h{min(6, int(str(heading.tag)[1]) + under)}"
    for write_out in (write_out_formulas, drop_struck_text, straighten_code, write_out_looks, retag_tables):
        write_out(tree)
    return to_outline(blocks_of(tree), None)
