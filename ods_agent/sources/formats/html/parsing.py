"""Text to a tree, as a browser would have it."""

import re

import lxml.html
from lxml.etree import ElementDefaultClassLookup, ParserError
from lxml.html import HtmlElement

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import printable
from ods_agent.sources.formats.html.blocks import is_too_deep

MAX_TAGS = 1_000_000
_END = re.compile(r"</(body|html)>", re.I)  # browsers read on past these, and pages count on it
_OF_THE_HEAD = frozenset("base link meta script style template title".split())


def parse(text: str) -> HtmlElement:
    """The tree always has a body."""
    if text.count("<") > MAX_TAGS:
        raise OdsError(ErrorKind.TOO_LARGE, f"It has over {MAX_TAGS:,} HTML tags. Split it.")
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    parser.set_element_class_lookup(ElementDefaultClassLookup(HtmlElement))  # lxml's own calls Python for each element
    try:
        tree = lxml.html.document_fromstring(_END.sub("", printable(text)).encode(), parser)
    except ParserError:
        tree = lxml.html.Element("html")
    if is_too_deep(parser):
        raise OdsError(ErrorKind.UNREADABLE, "Its HTML is nested too deeply to be read. Save it as text or PDF.")
    if (body := tree.find("body")) is None:
        tree.append(body := lxml.html.Element("body"))
    # Where no tag ends the head, the parser leaves elements that it does not know, such as <main>, in there.
    if strays := [element for element in tree.iterfind("head/*") if element.tag not in _OF_THE_HEAD]:
        strays[-1].tail, body.text = body.text, None
        body[:0] = strays
    return tree


def classes_of(element: HtmlElement) -> list[str]:
    return element.get("class", "").split()


def having(tree: HtmlElement, attribute: str, value: re.Pattern[str]) -> list[HtmlElement]:
    """A page has thousands of elements but few distinct values, and seldom one that matches."""
    matching = set(filter(value.search, set(tree.xpath(f"//@{attribute}", smart_strings=False))))
    return [element for element in tree.iter() if element.get(attribute) in matching] if matching else []


def replace_with_text(element: HtmlElement, text: str) -> None:
    """A cell stays a cell, and an item keeps its place in the count."""
    element.clear(keep_tail=True)
    element.text = text
    if element.tag not in ("td", "th", "li"):
        element.tag = "span"
