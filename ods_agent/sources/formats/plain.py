"""Plain text and Markdown. Both keep their lines, so that a citation can name one."""

import re
from html import unescape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ods_agent.core.records import Page
from ods_agent.core.text import columns, one_line
from ods_agent.evidence.places import without_marks
from ods_agent.language.sentences import sentence_spans

_FRONT_MATTER = re.compile(
    r"(?s)\s*(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*\n)*[\w-]+ ?[:=])(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)
_STATED_TITLE = re.compile(r"(?m)^title ?[:=] *[\"']?(\w.*?)[\"']? *$")
_HTML_MARKUP = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|</?[a-z][^<>]*>")
_TASK_BOX = re.compile(r"^\[[ xX]\] +")
_BOLD_IN_CHINESE = re.compile(
    r"\*\*([^*]+[。！？：，）”])\*\*"
)  # CommonMark wants a space after it, and Chinese has none
_PARAGRAPH = re.compile(r"(?m)^\S.*(?:\n\S.*)+")
_NOT_PROSE = re.compile(r"(?m)^(?:[#|]|[-=~`]{3}|(?:[-*+•]|\d+[.)]) )")
_NARROW = range(20, 66)  # in columns; text that is wrapped wider is recognised when it is cut into passages
_LINE_END = "\u205f"  # a rare kind of space: unlike a newline, it survives inside a code span
_blocks = MarkdownIt("commonmark").enable("table").disable("inline")
_inline = MarkdownIt("commonmark")


def read_text(url: str, text: str) -> Page:
    return Page(url=url, title="", text=_tidied(text), keeps_lines=True)


def read_markdown(url: str, text: str) -> Page:
    title = ""
    if front := _FRONT_MATTER.match(text):
        title = stated[1] if (stated := _STATED_TITLE.search(front[2])) else ""
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    links: dict[str, object] = {}
    tokens = _blocks.parse(text, links)
    outline = [""] * len(lines)  # link definitions belong to no block, and so drop out
    depth, marker = 0, ""
    for at, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        written: list[str] = []
        match token.type:
            case "list_item_open" | "list_item_close":
                depth += token.nesting
                marker = "" if token.nesting < 0 else f"{token.info}." if token.info else "-"
            case "heading_open":
                heading = " ".join(_plain_lines(tokens[at + 1].content, links))
                if heading:
                    written = [f"{'#' * int(token.tag[1])} {heading}"]
                if not title and token.tag == "h1":
                    title = heading
            case "paragraph_open":
                written = ["  " * depth + line for line in _plain_lines(tokens[at + 1].content, links)]
                if marker:
                    written[0] = f"{'  ' * (depth - 1)}{marker} {_TASK_BOX.sub('', written[0].lstrip())}"
                marker = ""
            case "tr_open":
                written = _row(tokens, at, links)
            case "fence":
                language = re.split(r"[^\w+#-]", token.info.strip())[0]
                written = ["  " * depth + line for line in [f"````{language}", *token.content.split("\n")[:-1], "````"]]
            case "code_block" if first and not outline[first - 1] and not "".join(lines[end : end + 1]).strip():
                first -= 1  # its fences take the blank lines on either side
                written = ["  " * depth + line for line in ["````", *token.content.split("\n")[:-1], "````"]]
            case "code_block":
                written = lines[first:end]
            case "html_block":
                bare = _HTML_MARKUP.sub(lambda tag: "\n" * tag[0].count("\n") or " ", token.content)
                written = [one_line(unescape(line)) for line in bare.split("\n")]
        outline[first : first + len(written)] = written
    return Page(url=url, title=title, text=_tidied("\n".join(outline)), keeps_lines=True)


def _plain_lines(markdown: str, links: dict[str, object]) -> list[str]:
    """The lines without their inline markup, which may run from one line into the next."""
    joined = _LINE_END.join(line.removesuffix("\\") for line in markdown.replace(_LINE_END, " ").split("\n"))
    pieces = []
    for part in _inline.parseInline(joined, links)[0].children or []:
        if part.type == "text":
            pieces.append(_BOLD_IN_CHINESE.sub(r"\1", part.content))
        elif part.type == "code_inline":
            pieces.append(part.content)
        else:
            unseen = f"{part.content}{part.attrs.get('title', '')}"
            pieces.append(_LINE_END * unseen.count(_LINE_END) or (" " if unseen.startswith("<br") else ""))
    return [line.strip() for line in "".join(pieces).replace("\n", " ").split(_LINE_END)]


def _row(tokens: list[Token], at: int, links: dict[str, object]) -> list[str]:
    cells = []
    while tokens[at := at + 1].type != "tr_close":
        if tokens[at].type == "inline":
            cells.append(" ".join(_plain_lines(tokens[at].content, links)).replace("|", "\\|"))
    row = f"| {' | '.join(cells)} |"
    return [row, "| --- |"] if tokens[at - 1].type == "th_close" else [row]


def _tidied(text: str) -> str:
    return _PARAGRAPH.sub(lambda paragraph: _unwrapped(paragraph[0]), without_marks(text))


def _unwrapped(paragraph: str) -> str:
    """In prose that is wrapped narrowly, each sentence moves whole to the line on which it starts."""
    widths = [columns(line) for line in paragraph.split("\n")]
    wrapped = max(widths) in _NARROW and min(widths[:-1]) >= 0.6 * max(widths)
    if not wrapped or _NOT_PROSE.search(paragraph) or not paragraph.rstrip("\"'”’)） ").endswith(tuple(".!?。！？")):
        return paragraph
    lines = [""] * len(widths)
    at = 0
    for start, end in sentence_spans(paragraph):
        sentence = paragraph[start:end]
        first = at + sentence.count("\n", 0, len(sentence) - len(sentence.lstrip()))
        lines[first] = f"{lines[first]} {one_line(sentence)}".lstrip()
        at += sentence.count("\n")
    return "\n".join(lines)
