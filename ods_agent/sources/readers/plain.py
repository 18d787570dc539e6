"""Plain text and Markdown. Both keep their lines, so that a citation can name one."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ods_agent.records import Page

_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w-]*:.*\n(?:[ \t-].*\n)*?)+?---\n")
_BLOCK_PREFIX = re.compile(r"[ \t>]*(?:(?:[-*+:]|\d{1,3}[.)]) +)?")
_INLINE_MARKUP = re.compile(r"[*_`\[<&\\]")
_parser = MarkdownIt("commonmark").enable("table")


def read_text(url: str, text: str) -> Page:
    return Page(url=url, title="", text=text)


def read_markdown(url: str, text: str) -> Page:
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = text.split("\n")
    title = ""
    links: dict[str, object] = {}
    tokens = _parser.parse(text, links)
    outline = [""] * len(lines)  # link definitions belong to no block, and so drop out
    for token in tokens:
        first, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            outline[first:end] = lines[first:end]
        elif token.type in ("paragraph_open", "heading_open", "html_block", "table_open"):
            outline[first:end] = [_without_inline_markup(line, links, token) for line in lines[first:end]]
            title = title or (outline[first].strip("# ") if token.tag == "h1" else "")
    return Page(url=url, title=title, text="\n".join(outline))


def _without_inline_markup(line: str, links: dict[str, object], block: Token) -> str:
    prefix = _BLOCK_PREFIX.match(line)[0]  # type: ignore[index]
    rest = line.removeprefix(prefix)
    if _INLINE_MARKUP.search(rest):
        rest = rest.replace("\\|", "\ue000")  # an escaped bar must stay escaped
        parts = _parser.parseInline(rest, links)[0].children or []
        rest = "".join(part.content for part in parts if part.type in ("text", "code_inline")).replace("\ue000", "\\|")
    if block.type == "table_open" and not rest.startswith("|"):
        rest = f"| {rest} |"
    return prefix.replace(">", "").replace(":", " ") + rest
