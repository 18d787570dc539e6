"""What is entered, chosen or ticked in a form, as text."""

import re

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import replace_with_text
from ods_agent.sources.formats.signs import box

_NO_ENTRY = frozenset("button color file hidden image password reset search submit".split())
_SWITCH = re.compile(r"toggle|(?<![a-z])(tab(s|bed)?|menu|nav)(?![a-z])", re.I)  # a box that only opens something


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
