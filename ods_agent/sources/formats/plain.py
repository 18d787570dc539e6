"""Plain text. It keeps its lines, so that a citation can name one."""

import re

from ods_agent.core.records import Page
from ods_agent.core.text import columns, one_line
from ods_agent.evidence.places import without_marks
from ods_agent.language.sentences import sentence_spans

_PARAGRAPH = re.compile(r"(?m)^\S.*(?:\n\S.*)+")
_NOT_PROSE = re.compile(r"(?m)^(?:[#|]|[-=~`]{3}|(?:[-*+•]|\d+[.)]) )")
_NARROW = range(20, 66)  # in columns; text that is wrapped wider is recognised when it is cut into passages


def read_text(url: str, text: str) -> Page:
    return Page(url=url, title="", text=tidied(text), keeps_lines=True)


def raised(text: str) -> str:
    """What stands above the line, as the end of 10^-3, 2^(n+1) or 1st."""
    if text in ("st", "nd", "rd", "th") or text.startswith("[") or not any(map(str.isalnum, text)):
        return text
    text = re.sub("[−–‑]", "-", text)
    return f"^{text}" if re.fullmatch(r"[-+]?[\w.,]+[-+]?", text) else f"^({text})"


def tidied(text: str) -> str:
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
