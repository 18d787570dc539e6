"""A report's flat blocks as the lists and tables that they make up."""

from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markupsafe import Markup

from ods_agent.citations.inline_markdown import VERBATIM
from ods_agent.core.report import Block

INLINE = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])


@dataclass
class Node:
    """A block, or a list or table of them. An item's children are what is indented under it."""

    tag: str  # "ul", "ol" or "table"; empty for a block
    block: Block
    number: int  # of the block in the report, from 0
    children: list["Node"] = field(default_factory=list)


def nested(body: list[Block]) -> list[Node]:
    top: list[Node] = []
    items: list[Node] = []  # the open ones, outermost first
    for number, block in enumerate(body):
        del items[block.depth :]
        siblings, node = items[-1].children if items else top, Node("", block, number)
        tag = {"item": "ul" if block.marker == "-" else "ol", "header": "table", "row": "table"}.get(block.kind)
        if tag and (block.kind == "header" or not siblings or siblings[-1].tag != tag):
            siblings.append(Node(tag, block, number))
        (siblings[-1].children if tag else siblings).append(node)
        if block.kind == "item":
            items.append(node)
    return top


def inline_html(markdown: str) -> Markup:
    """Only emphasis and code become markup. A formula is shown as it is written."""
    pieces = (
        f"`{piece}`" if at % 2 and piece[0] == "$" else piece for at, piece in enumerate(VERBATIM.split(markdown))
    )
    return Markup(INLINE.renderInline("".join(pieces)))
