"""Tabs and accordions. A closed panel is a click away, and as much a part of the page as the open one."""

import re

from lxml.html import Element, HtmlElement

from ods_agent.core.text import one_line
from ods_agent.sources.formats.html.clutter import squash

PANEL = "data-panel-of-content"  # the attribute that marks one
_CLASS = re.compile(
    r"(?<![a-z])(tab(s|bed)?[_-]{0,2}(pane|panel|content|block|body|item)|accordion|collapse|collapsible|faq)", re.I
)
_GROUP = re.compile(r"(?<![a-z])(tabs|tab[_-]?(content|panel)s?|accordion|faq)(?![a-z])", re.I)
_NO_PANEL = re.compile(r"dialog|modal|menu|navbar|dropdown|popup|tooltip|cookie|consent|search|comment", re.I)
_HIDDEN = re.compile(r"(?<!overflow-)\bhid(den|e)\b|display:\s*none|\bd-none")
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "data-tab")
_OF_A_CONTROL = frozenset([*_POINTERS, "role", "data-toggle", "data-bs-toggle"])
_HIDING = ("hidden", "aria-hidden", "style", "class")
_LONGEST_LABEL = 160


def open_panels(tree: HtmlElement) -> None:
    named = {name: element for element in tree.iter() if (name := element.get("id"))}
    controls = {name: control for control in tree.iter("a", "button", "li", "div") if (name := _target(control))}
    for element in list(tree.iter("div", "section", "article", "details", "dd", "p")):
        control = controls.get(element.get("id", ""))
        if element.get("role") == "tabpanel" and control is None:
            control = named.get(element.get("aria-labelledby", ""))
        if _is_panel(element, control) and not _leads_elsewhere(element):
            for name in _HIDING:
                element.attrib.pop(name, None)
            element.set(PANEL, "")
            if control is not None:
                _put_under_label(element, control)


def _target(control: HtmlElement) -> str:
    """The id of what it opens. A link that only jumps opens nothing."""
    if _OF_A_CONTROL.isdisjoint(control.keys()):  # as for nearly every element
        return ""
    name = next(filter(None, map(control.get, _POINTERS)), "")
    if not name and (control.get("role") == "tab" or control.get("data-toggle") or control.get("data-bs-toggle")):
        name = control.get("href", "")
    return name.removeprefix("#")


def _is_panel(element: HtmlElement, control: HtmlElement | None) -> bool:
    if element.get("role") == "tabpanel" or element.tag == "details" or element.get("hidden") == "until-found":
        return True
    names = f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
    if control is not None:
        return not _NO_PANEL.search(names)
    hiding = f"{' '.join(element.keys())} {element.get('style', '')} {element.get('class', '')}"
    if not _HIDDEN.search(hiding):
        return False
    around = " ".join(element.xpath("ancestor::*[position() < 3]/@class"))
    return bool(_CLASS.search(names) or _GROUP.search(f"{names} {around}")) and not _NO_PANEL.search(
        f"{names} {around}"
    )


def _leads_elsewhere(panel: HtmlElement) -> bool:
    """As a menu or a box of teasers does."""
    links = panel.xpath(".//a[@href][not(starts-with(@href, '#'))][not(ancestor::td)]")
    if any(link.xpath("parent::h2 | parent::h3 | parent::h4 | .//h2 | .//h3 | .//h4") for link in links):
        return True
    return 2 * sum(len(squash(link.text_content())) for link in links) > len(squash(panel.text_content()))


def _put_under_label(panel: HtmlElement, control: HtmlElement) -> None:
    """As a term and its definition: "Windows" says what the panel is about, and nothing about what follows it."""
    label = one_line(control.text_content())
    has_heading = len(panel) and panel[0].tag in ("h1", "h2", "h3", "h4", "h5")
    if label and len(label) <= _LONGEST_LABEL and not has_heading and control not in (panel, *panel.iterancestors()):
        term, definition = Element("dt"), Element("dd")
        term.text, definition.text, panel.text = label, panel.text, None
        definition.extend(panel)
        panel.extend([term, definition])
        panel.tag = "dl"
        control.clear(keep_tail=True)
