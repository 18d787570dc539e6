"""What the page, the Word file and the PDF share: lists and tables of flat blocks, counts of claims, and templates."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from ods_agent.citations.inline_markdown import VERBATIM
from ods_agent.core.report import Block, Report, Sentence, Spot, sentences_in

INLINE = MarkdownIt("zero").enable(["backticks", "emphasis", "escape"])
_WARNINGS = ("unchecked", "unsupported")  # that there are none is worth saying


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


def claims_by_state(report: Report) -> dict[str, dict[Spot, Sentence]]:
    """Each claim once, though a lead may stand again in its excerpt. Empty if the report claims nothing."""
    states: dict[str, dict[Spot, Sentence]] = {name: {} for name in ("quoted", "matches", "inference", *_WARNINGS)}
    seen = set()
    for spot, sentence in sentences_in(report.body).items():
        if sentence.is_claim and (claim := (sentence.text, *sentence.sources)) not in seen:
            seen.add(claim)
            states[sentence.state][spot] = sentence
    return {name: claims for name, claims in states.items() if claims or (seen and name in _WARNINGS)}


def is_mostly_unchecked(states: dict[str, dict[Spot, Sentence]]) -> bool:
    return 2 * len(states.get("unchecked", {})) > sum(map(len, states.values()))


def filled(template: Path, values: Mapping[str, Any], **filters: Callable[..., Any]) -> str:
    """Whatever is not `Markup` is escaped. The templates that it imports see the values too."""
    loader = FileSystemLoader(template.parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= filters
    environment.globals |= values
    return environment.get_template(template.name).render()
