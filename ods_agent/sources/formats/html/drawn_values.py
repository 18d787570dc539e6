"""Values that are drawn, not written: ticks and crosses, and what is entered, chosen or ticked in a form."""

import re

from lxml.html import HtmlElement

from ods_agent.core.text import one_line
from ods_agent.sources.formats.html.parsing import having, replace_with_text
from ods_agent.sources.formats.signs import box

_TICK, _CROSS = "✓", "✗"
# As icon sets name them. A cross comes first, since "not-included" has both.
_MARKS = {
    _CROSS: frozenset("cancel clear close cross excluded false no not times unavailable unchecked x xmark".split()),
    _TICK: frozenset("available check checked checkmark done included ok tick true yes".split()),
}
_SPACING = re.compile(r"\S*(?:-x-|overflow|\bno-(?:wrap|repeat|border|print|underline))\S*")  # as in space-x-2
_ICON_FONT = re.compile(r"\bmaterial-(icons|symbols)")  # its text is the icon's name
_LABELS = ("aria-label", "alt", "title", "data-tooltip")
_UNSEEN_TEXT = re.compile(r"(?<!\S)(sr-only|screen-reader-text|visually-?hidden)(?!\S)")
_NO_TEXT = re.compile(r"[\s\u200b\ue000-\uf8ff]*")
_OTHER_ROWS = "../preceding-sibling::*[1] | ../following-sibling::*[1] | ../../../thead"  # one row only lays out
_LONGEST_LABEL, _LARGEST_ICON = 60, 30  # characters, elements

_NO_ENTRY = frozenset("button color file hidden image password reset search submit".split())
_SWITCH = re.compile(r"toggle|(?<![a-z])(tab(s|bed)?|menu|nav)(?![a-z])", re.I)  # a box that only opens something


def write_out_icons(tree: HtmlElement) -> None:
    """Only where an icon is a value: alone in a cell, or before an item of a list that has a cross."""
    for icon in having(tree, "class", _ICON_FONT):
        if not len(icon):
            icon.attrib["data-icon"], icon.text = icon.text or "", None
    for cell in list(tree.iter("td", "th")):
        if _is_icon(cell) and cell.xpath(_OTHER_ROWS) and (label := _label(cell) or _mark(cell)):
            replace_with_text(cell, label)
    for listing in list(tree.iter("ul")):
        icons = [item[0] for item in listing if len(item) and not (item.text or "").strip() and _is_icon(item[0])]
        marks = [_mark(icon, _label(icon)) for icon in icons]
        for icon, mark in zip(icons, marks, strict=True) if _CROSS in marks else ():
            if mark:
                replace_with_text(icon, f"{mark} ")


def _is_icon(element: HtmlElement) -> bool:
    for count, part in enumerate(element.iter()):
        if count > _LARGEST_ICON or part.tag in ("a", "table"):
            return False
        spoken = part.tag in ("title", "desc") or _UNSEEN_TEXT.search(part.get("class", ""))
        if not _NO_TEXT.fullmatch(("" if spoken else part.text or "") + ((part.tail or "") if count else "")):
            return False
    return True


def _label(element: HtmlElement) -> str:
    labels = [part.get(name, "") for part in reversed(list(element.iter())) for name in _LABELS]
    labels.insert(0, " ".join(element.itertext()))
    usable = (label for label in map(one_line, labels) if not _NO_TEXT.fullmatch(label))
    return next((label for label in usable if len(label) <= _LONGEST_LABEL), "")


def _mark(element: HtmlElement, label: str = "") -> str:
    for part in reversed(list(element.iter())):
        if part.tag == "input" and part.get("type") == "checkbox":
            return _TICK if "checked" in part.attrib else _CROSS
        names = [part.get(name, "") for name in ("class", "data-icon", "data-lucide", "name", "href", "xlink:href")]
        named = " ".join([label, part.get("src", "").rpartition("/")[2][:80], *(name[:200] for name in names)])
        words = re.findall("[a-z]+", _SPACING.sub("", named.lower()))
        for mark, known in _MARKS.items():
            if not known.isdisjoint(words):
                return mark
    return ""


def write_out_entries(tree: HtmlElement) -> dict[HtmlElement, str]:
    """Gives each field with its entry."""
    entries = {field: entry for field in tree.iter("input", "select", "textarea") if (entry := _entry(field).strip())}
    for field, entry in entries.items():
        replace_with_text(field, f" {entry} ")
    return entries


def _entry(field: HtmlElement) -> str:
    if field.tag == "textarea":
        return "" if "</" in (text := field.text_content()) else text  # pages also keep markup for later in one
    if field.tag == "select":
        options = list(field.iter("option"))
        chosen = [option for option in options if "selected" in option.attrib]
        shown = chosen if "multiple" in field.attrib else chosen[-1:] or options[:1]
        return ", ".join(option.get("label") or option.text_content().strip() for option in shown)
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        names = " ".join(field.get(name, "") for name in ("class", "id", "name"))
        return "" if _SWITCH.search(names) else box("checked" in field.attrib)
    return "" if kind in _NO_ENTRY else field.get("value", "")
