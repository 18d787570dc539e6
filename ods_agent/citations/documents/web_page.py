"""The report within an HTML page."""

import re

from lxml.html import HtmlElement, builder

from ods_agent.citations.documents.markdown import MARK, SOURCE_ANCHOR
from ods_agent.sources.formats import markup
from ods_agent.sources.formats.html.blocks import INLINE, blocks_of, to_outline
from ods_agent.sources.formats.html.code_samples import straighten_code
from ods_agent.sources.formats.html.formulas import write_out_formulas
from ods_agent.sources.formats.html.hidden import drop_struck_text
from ods_agent.sources.formats.html.parsing import parse

_FORMS = {
    "strong": markup.BOLD,
    "b": "{}",  # or the reader would take a bold sentence for a title, which is not checked
    "em": markup.ITALIC,
    "code": markup.CODE,
    "sup": markup.SUPERSCRIPT + markup.PLAIN,  # two in a row are two citations, not one number
    "br": markup.LINE_BREAK + "{}",
}
_AROUND_TEXT = "//header[not(ancestor::article or ancestor::main)] | //footer"


def report_in_page(html: str) -> tuple[str, bool]:
    """Also whether ods wrote it."""
    tree = parse(html)
    by_ods = bool(tree.xpath("//meta[@name='generator'][@content='ods']"))
    write_out_formulas(tree)
    drop_struck_text(tree)
    _drop(tree.xpath("//nav | //body//*[@hidden]"))
    if by_ods:
        _keep_the_report(tree)
    else:
        _mark_notes(tree)
        _drop([part for part in tree.xpath(_AROUND_TEXT) if not part.xpath(".//ol | .//*[@data-note]")])
        _drop([aside for aside in tree.iter("aside") if _is_a_menu(aside)])
    return outline_with_markup(tree), by_ods


def outline_with_markup(tree: HtmlElement) -> str:
    straighten_code(tree)
    for element in list(tree.iter()):
        element.attrib.pop("type", None)  # a list's letters would be taken for part of a claim
        if note := element.get("data-note"):
            _put_within(element, markup.MARKDOWN.format(f"[{note}]: ") + "{}", "div")
        elif element.tag == "a" and (address := element.get("href")):
            _put_within(element, markup.link("{}", address), "span")
        elif element.tag in _FORMS:
            _put_within(element, _FORMS[element.tag], "span", on_one_line=False)
        elif not str(element.tag).isalnum():  # a site's own, such as <foot-note>, which must stay in its sentence
            element.tag = "span"
    for table in tree.xpath("//table[.//th][not(.//tr[*[2]])]"):  # with a name, one column is more than a frame
        next(table.iter("tr", "th")).append(builder.TH(markup.PLAIN))
    blocks = blocks_of(tree)
    for block in blocks:
        is_quoted = block.element.xpath("ancestor-or-self::blockquote")
        if block.kind in ("text", "term") or (is_quoted and block.kind == "item"):
            block.text = (markup.QUOTED if is_quoted else markup.PLAIN) + block.text
    return to_outline(blocks)


def _put_within(element: HtmlElement, form: str, tag: str, *, on_one_line: bool = True) -> None:
    for inner in element.iterdescendants() if on_one_line else ():
        if inner.tag not in INLINE and inner.tag not in ("svg", "script", "style", "button"):
            inner.tag, inner.text, inner.tail = "span", f" {inner.text or ''}", f" {inner.tail or ''}"
    opening, closing = form.split("{}")
    element.tag, element.text = tag, opening + (element.text or "")
    element.append(builder.SPAN(closing))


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
