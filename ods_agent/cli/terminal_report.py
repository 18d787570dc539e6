"""A report on standard output: as it is when piped, and in a terminal laid out, with its citations as links."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from ods_agent.cli.output import print_markdown, results
from ods_agent.core.records import Result, Source
from ods_agent.core.text import is_web_address
from ods_agent.report.html.panels import link_to

_MARK = re.compile(r"(?<![\w)])(\[\d+\])")  # rows[1] is no citation


def print_report(result: Result) -> None:
    def link_citations(tokens: list[Token]) -> None:
        links = {f"[{source.id}]": address_of(source) for source in result.sources if source.cited}
        for token in tokens:
            if token.children:
                token.children = [piece for child in token.children for piece in _linked(child, links)]

    if results().isatty():
        keep_tables_whole()
    print_markdown(result.report, link_citations)


def address_of(source: Source) -> str:
    """Empty if there is nothing to open."""
    if is_web_address(source.url):
        return link_to(source)
    try:
        return Path(source.url).expanduser().resolve(strict=True).as_uri() if source.url else ""
    except (OSError, RuntimeError, ValueError):
        return ""


def _linked(token: Token, links: dict[str, str]) -> Iterator[Token]:
    if token.type != "text":
        yield token
        return
    for piece in filter(None, _MARK.split(token.content)):
        text = Token("text", "", 0, content=piece)
        if address := links.get(piece):
            yield from (Token("link_open", "a", 1, attrs={"href": address}), text, Token("link_close", "a", -1))
        else:
            yield text


def keep_tables_whole() -> None:
    """rich would cut off a word that is wider than its column."""
    from rich.markdown import Markdown, TableElement
    from rich.table import Table

    class WholeTable(TableElement):
        def __rich_console__(self, console: Any, options: Any) -> Iterator[Any]:
            for part in super().__rich_console__(console, options):
                for column in part.columns if isinstance(part, Table) else []:
                    column.overflow = "fold"
                yield part

    Markdown.elements["table_open"] = WholeTable
