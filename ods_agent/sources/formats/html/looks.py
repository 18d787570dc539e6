"""What a page's styles say that its letters do not: the signs that a font draws, and where a line ends."""

import re

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.blocks import INLINE
from ods_agent.sources.formats.html.parsing import classes_of, having
from ods_agent.sources.formats.html.styles import last_step, rules, selected
from ods_agent.sources.formats.signs import meant, sign_font

_SIGNS = re.compile(r"Symbol|symbol|SYMBOL|dings|DINGS")
_FONT = re.compile(r"(?<![\w-])font(?:-family\s*:|\s*:[^;]{0,60}\d(?:p[tx]|r?em|%)\S*\s)([^;,!]*)", re.I)
_BLOCK = re.compile(r"display\s*:\s*(block|flex|grid|table|list-item)")
_WORD = re.compile(r"(?:^|(?<=\.))[\w-]+")  # a selector's tag and classes
_SHIFT = re.compile(r"vertical-align\s*:\s*(sub|sup)")
_NUMERALS = re.compile(r"list-style(?:-type)?\s*:[^;}]{0,20}?(lower|upper)-(alpha|latin|roman)")
_ANY = re.compile(f"{_SIGNS.pattern}|display|vertical-align|list-style")
_FIGURE = re.compile(r"^\d|\d$")

_Styles = dict[HtmlElement, str]  # from their own attributes


def write_out_looks(tree: HtmlElement) -> None:
    own = {style.getparent(): style for style in tree.xpath("//@style") if _ANY.search(style)}
    _draw_signs(tree, own)
    for element, shift in _with_style(tree, own, _SHIFT).items():
        if element.tag in ("span", "font", "small"):
            element.tag = shift[1]
    for element, numerals in _with_style(tree, own, _NUMERALS).items():
        first = "i" if numerals[2] == "roman" else "a"
        element.set("type", first.upper() if numerals[1] == "upper" else first)
    _part_lines(tree, own)


def _part_lines(tree: HtmlElement, own: _Styles) -> None:
    """A span that is shown as a block is no part of the word or number beside it."""
    found = [element for element, style in own.items() if _BLOCK.search(style)]
    # To try every rule would be slow, so only those are tried that may keep two numbers apart.
    if figures := [span for span in tree.iter(*INLINE - {"a"}) if _FIGURE.search(span.text or "")]:
        around = [each for span in figures for each in (span, *span.iterancestors(*INLINE))]
        names = {name for each in around for name in (each.tag, *classes_of(each))}
        listed = (each for selectors, _, _ in rules(tree, _BLOCK.pattern) for each in selectors)
        found += selected(tree, (each for each in listed if names.issuperset(_WORD.findall(last_step(each)) or [""])))
    for element in found:
        if element.tag in INLINE:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"


def _with_style(tree: HtmlElement, own: _Styles, style: re.Pattern[str]) -> dict[HtmlElement, re.Match[str]]:
    """Each element with what was found in its style. Its own attribute goes before any rule."""
    by_value: dict[str, list[str]] = {}
    for selectors, declarations, _ in rules(tree, style.pattern):
        if found := style.search(declarations):
            by_value.setdefault(found[0], []).extend(selectors)
    styles = {element: value for value, selectors in by_value.items() for element in selected(tree, selectors)}
    styles |= {element: value for element, value in own.items() if style.search(value)}
    return {element: found for element, value in styles.items() if (found := style.search(value))}


def _draw_signs(tree: HtmlElement, own: _Styles) -> None:
    """Word and Outlook write µ as an m in the Symbol font."""
    fonts = {element: element.get("face", "").partition(",")[0] for element in having(tree, "face", _SIGNS)}
    for selectors, declarations, _ in rules(tree, "ymbol", "dings"):
        if font := sign_font(_font_in(declarations)):
            fonts |= dict.fromkeys(selected(tree, selectors), font)
    fonts |= {each: font for each, style in own.items() if (font := _font_in(style))}
    waiting = [(element, font) for element, name in fonts.items() if (font := sign_font(name))]
    while waiting:
        element, font = waiting.pop()
        element.text = meant(element.text or "", font)
        for child in element:
            child.tail = meant(child.tail or "", font)
            if not (child in fonts or child.get("face") or _font_in(child.get("style", ""))):
                waiting.append((child, font))


def _font_in(style: str) -> str:
    return found[1] if (found := _FONT.search(style)) else ""
