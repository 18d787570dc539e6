"""Highlighters put each line of code in an element, and number it. This makes plain lines of them again."""

import re
from itertools import islice

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import having

_SAMPLE = re.compile(
    r"(?<!\S)(code|code[_-]?(block|sample|snippet)|highlight|hljs|syntaxhighlighter|cm-content|language-\w+)(?!\S)",
    re.I,
)
_LINE = re.compile(r"(?<!\S)(\w+[_-]{1,2}|code)?line(?!\S)", re.I)
_NUMBERS = re.compile(r"gutter|line-?(no|num)|(?<!\S)lnt?(?!\S)|ln-numbers|pre-numbering", re.I)
_LINE_TAGS = ("div", "li", "p", "tr")
_NEAR = 200  # elements that are looked at to tell what an element is


def straighten_code(tree: HtmlElement) -> None:
    for element in [*having(tree, "class", _SAMPLE), *tree.iter("code")]:
        if _is_sample(element):
            element.tag = "pre"
    for numbers in having(tree, "class", _NUMBERS):
        if re.fullmatch(r"[\d\s]+", numbers.text_content()) and numbers.xpath("ancestor::pre | .//pre"):
            numbers.clear(keep_tail=True)
    for sample in list(tree.iter("pre")):
        if len(sample):
            text = _lines(sample)
            names = " ".join(sample.xpath("(.|code)/@class"))  # they may name its language
            sample.clear(keep_tail=True)
            sample.text = text
            sample.set("class", names)


def _is_sample(element: HtmlElement) -> bool:
    """Whether it is several lines of code, though no <pre> says so."""
    if element.tag not in ("code", "div", "table") or next(element.iterancestors("pre"), None) is not None:
        return False
    parts = list(islice(element.iterdescendants(), _NEAR))
    if any(part.tag in ("pre", "p", "th", "h1", "h2", "h3", "h4") for part in parts):
        return False
    if element.tag == "code" and "white-space:pre" in element.get("style", "").replace(" ", ""):
        return "\n" in element.text_content().strip()
    return any(part.tag == "br" or _LINE.search(part.get("class", "")) for part in parts)


def _lines(sample: HtmlElement) -> str:
    parts: list[str] = []
    ended = False  # by a line's element, so that a newline after it is not another
    waiting: list[HtmlElement | str | None] = [sample]  # None is the end of a line's element
    while waiting:
        part = waiting.pop()
        if part is None:
            if not ended and not (parts and parts[-1].endswith("\n")):
                parts.append("\n")
                ended = True
        elif isinstance(part, str):
            if part:
                parts.append(part.removeprefix("\n") if ended else part)
                ended = False
        elif part.tag == "br":
            waiting.append("\n")
        elif part.tag not in ("button", "script", "style", "svg"):
            is_line = part.tag in _LINE_TAGS or "data-line" in part.attrib or _LINE.search(part.get("class", ""))
            waiting += [None] if is_line else []
            for child in reversed(part):
                waiting += [_written(child.tail, child), child]
            waiting.append(_written(part.text, part[0]) if len(part) else part.text or "")
    return "".join(parts).replace("\xa0", " ").rstrip()


def _written(text: str | None, beside: HtmlElement) -> str:
    """White space between the elements of lines only lays out the markup."""
    return "" if not text or (text.isspace() and beside.tag in (*_LINE_TAGS, "td", "tbody")) else text
