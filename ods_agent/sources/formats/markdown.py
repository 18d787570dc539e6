"""Markdown, as GitHub, Obsidian and MkDocs write it. It keeps its lines, so that a citation can name one."""

import re
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from ods_agent.core.records import Page
from ods_agent.core.text import one_line
from ods_agent.sources.formats.inline_markup import Words
from ods_agent.sources.formats.plain import tidied

_FRONT_MATTER = re.compile(
    r"(?s)\s*(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*\n)*[\w-]+ ?[:=])(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?=\n|\Z)"
)
_STATED_TITLE = re.compile(r"(?m)^title ?[:=] *[\"']?(\w.*?)[\"']? *$")
_PROPERTY = re.compile(r"(?m)^( *)(?=[^\s-][^:=\n]{0,80}[:=](?: |$))")
_TASK_BOX = re.compile(r"^\[([ xX])\] +")
_CALLOUT = re.compile(r"\[!(\w+)\][+-]? *")
_CELL_END = re.compile(r"(?<!\\)\|")
_blocks = MarkdownIt("commonmark").enable("table").disable("inline").use(admon_plugin)
_blocks.use(footnote_plugin, move_to_end=False).use(dollarmath_plugin, allow_blank_lines=False)


def read_markdown(url: str, text: str) -> Page:
    title, properties = "", []
    if front := _FRONT_MATTER.match(text):
        title = stated[1] if (stated := _STATED_TITLE.search(front[2])) else ""
        listed = _PROPERTY.sub(r"\1- ", re.sub(r"(?m)^ *#+ *", "", front[2]))
        properties = [""] * text.count("\n", 0, front.start(2)) + listed.split("\n")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    links: dict[str, object] = {}
    tokens = _blocks.parse(text, links)
    words = Words(text, links)
    outline = properties + [""] * (len(lines) - len(properties))  # link definitions are in no block, and so drop out
    depth, marker = 0, ""
    lists: list[tuple[str, count[int]]] = []  # the first number of each, and the numbers that it shows
    callouts: list[bool] = []  # for each open quotation, whether it is one
    for at, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        written: list[str] = []
        match token.type:
            case "ordered_list_open":
                lists.append((tokens[at + 1].info, count(int(tokens[at + 1].info))))
            case "ordered_list_close":
                lists.pop()
            case "list_item_open":
                depth, marker = depth + 1, "-"
                if token.info:  # a list may be written 1. 1. 1.
                    shown = next(lists[-1][1])
                    marker = f"{shown if token.info == lists[-1][0] else token.info}."
            case "footnote_reference_open":
                depth, marker = depth + 1, f"- [^{token.meta['label']}]:"
            case "list_item_close" | "footnote_reference_close" | "admonition_close":
                depth, marker = depth - 1, ""
            case "admonition_open":
                kind = token.meta["tag"].capitalize()
                written = ["  " * depth + f"{kind}: {'' if token.content == kind else token.content}".strip()]
                depth += 1
            case "blockquote_open":
                opening = tokens[at + 2].content if tokens[at + 1].type == "paragraph_open" else ""
                callouts.append(bool(_CALLOUT.match(opening)))
                depth += callouts[-1]
            case "blockquote_close":
                depth -= callouts.pop()
            case "heading_open":
                heading = " ".join(words.of_markdown(tokens[at + 1].content)).strip()
                if heading:
                    written = [f"{'#' * int(token.tag[1])} {heading}"]
                if not title and token.tag == "h1":
                    title = heading
            case "paragraph_open":
                opening, *rest = words.of_markdown(tokens[at + 1].content)
                written = ["  " * depth + line for line in (opening, *rest)]
                if marker and (opening or any(rest)):
                    opening = _TASK_BOX.sub(lambda box: "☐ " if box[1] == " " else "☑ ", opening)
                    written[0] = f"{'  ' * (depth - 1)}{marker} {opening}"
                elif tokens[at - 1].type == "blockquote_open" and (callout := _CALLOUT.match(opening)):
                    written[0] = f"{'  ' * (depth - 1)}{callout[1].capitalize()}: {opening[callout.end() :]}".rstrip()
                marker = ""
            case "tr_open":
                written = _row(tokens, at, lines[first], words)
            case "html_block":
                written = words.of_html(token.content.removesuffix("\n"))
            case _ if words.hidden:
                pass
            case "math_block" | "math_block_label":  # on one line, where a minus sign cannot pass for a bullet
                written = ["  " * depth + f"$${one_line(token.content)}$$ {token.info}".strip()]
            case "fence":
                language = re.split(r"[^\w+#-]", token.info.strip())[0]
                written = ["  " * depth + line for line in [f"````{language}", *_code_lines(token), "````"]]
            case "code_block" if first and not outline[first - 1] and not "".join(lines[end : end + 1]).strip():
                first -= 1  # its fences take the blank lines on either side
                written = ["  " * depth + line for line in ["````", *_code_lines(token), "````"]]
            case "code_block":
                written = lines[first:end]
        outline[first : first + len(written)] = written
    return Page(url=url, title=title, text=tidied("\n".join(outline)), keeps_lines=True, left_out=+words.left_out)


def _code_lines(token: Token) -> list[str]:
    return token.content.removesuffix("\n").split("\n") if token.content else []


def _row(tokens: list[Token], at: int, line: str, words: Words) -> list[str]:
    cells = []
    while tokens[at := at + 1].type != "tr_close":
        if tokens[at].type == "inline":
            cells.append(" ".join(words.of_markdown(tokens[at].content)).replace("|", "\\|"))
    # The parser drops cells that have no column.
    for extra in _CELL_END.split(line.lstrip("> \t").removeprefix("|"))[len(cells) :]:
        if extra.strip() and tokens[at - 1].type == "td_close":
            cells[-1] += f" \\| {' '.join(words.of_markdown(extra))}"
    row = f"| {' | '.join(cells)} |"
    return [row, "| --- |"] if tokens[at - 1].type == "th_close" else [row]
