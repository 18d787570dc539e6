"""The report within an HTML page."""

import re

from lxml.html import HtmlElement, builder, tostring

from ods_agent.citations.documents.markdown import MARK, SOURCE_ANCHOR
from ods_agent.sources.formats.html.parsing import parse

_UNSEEN = "//script | //style | //template | //noscript | //svg | //nav | //button | //body//*[@hidden]"
_AROUND_TEXT = "//header[not(ancestor::article or ancestor::main)] | //footer"


def report_in_page(html: str) -> tuple[str, bool]:
    """Also whether ods wrote it."""
    tree = parse(html)
    by_ods = bool(tree.xpath("//meta[@name='generator'][@content='ods']"))
    _drop(tree.xpath(_UNSEEN))
    if by_ods:
        _keep_the_report(tree)
    else:
        _mark_notes(tree)
        _drop([part for part in tree.xpath(_AROUND_TEXT) if not part.xpath(".//ol | .//*[@data-note]")])
        _drop([aside for aside in tree.iter("aside") if _is_a_menu(aside)])
    return tostring(tree, encoding="unicode"), by_ods


def _is_a_menu(aside: HtmlElement) -> bool:
    """Links with no sentence around them, such as those to related pages."""
    words = " ".join(aside.xpath(".//text()[not(ancestor::a)]"))
    return not (
        re.search(r"[.!?。！？]", words) or aside.xpath("descendant-or-self::*[@data-note or self::ol or self::td]")
    )


def _keep_the_report(tree: HtmlElement) -> None:
    """Our own page also holds passages and a timeline. Its citations and sources get the form of our other exports."""
    _drop(tree.xpath("//header/p | //details | //footer | //*[@id='timeline'] | //article//small"))
    _drop([extra for name in ("hint", "panel", "passage", "result") for extra in tree.find_class(name)])
    for citation in tree.find_class("cite"):
        citation.set("href", f"#{SOURCE_ANCHOR}")
    for note in tree.find_class("note"):
        note.tag = "blockquote"
    for listing in tree.find_class("sources"):
        listing.tag = "div"
        for item in list(listing):
            address = item.findtext(".//small/code") or item.findtext(".//small", "").partition(" · ")[0]
            links = item.find_class("reference") or item.findall(".//a") or [builder.CODE(address)]
            listing.replace(item, builder.P(f"[{item.findtext('span')}] {item.findtext('div', '')} ", *links))


def _mark_notes(tree: HtmlElement) -> None:
    """A number that links to a paragraph or an item further down is a citation, and that is its note."""
    waiting: dict[str, list[tuple[HtmlElement, str]]] = {}
    for element in tree.iter():
        for link, number in waiting.pop(element.get("id") or element.get("name") or "", []):
            for note in element.xpath("ancestor-or-self::*[self::li or self::p or self::aside][1]"):
                note.set("data-note", number)
                link.set("href", f"#{SOURCE_ANCHOR}")
        address = element.get("href", "")
        if address[1:] and address[0] == "#" and (mark := MARK.fullmatch(element.text_content())):
            waiting.setdefault(address[1:], []).append((element, mark[1]))


def _drop(elements: list[HtmlElement]) -> None:
    for element in elements:
        element.clear(keep_tail=True)
