"""Text that is in a page but does not count: what it hides from its reader, and what it crosses out."""

import re

from lxml.html import Element, HtmlElement

from ods_agent.evidence.outline import HIDDEN_ROW
from ods_agent.sources.formats.html.clutter import squash
from ods_agent.sources.formats.html.panels import PANEL
from ods_agent.sources.formats.html.parsing import having, replace_with_text
from ods_agent.sources.formats.html.styles import NAME, last_step, rules, selected, styled

_GONE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|(left|top|text-indent)\s*:\s*-\d{4,}px)", re.I
)
# These also set gaps between children, and begin animations, so they count only on text itself.
_FAINT = re.compile(r"(?<![\w-])(font-size|opacity)\s*:\s*0(\.0+)?(px|pt|r?em|%)?\s*(;|!|$)", re.I)
_MOVING = re.compile(r"transform|transition|animation", re.I)
_SHOWN = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*1", re.I)
_OPENS = re.compile(r"tab(?!le)|pane|collaps|accordion|faq|answer|more|slide|toggle|spoiler|content|detail|fold", re.I)
_PASSING = re.compile(r"cloak|\bjs\b|loading|:not\(.*(active|open|selected|current|checked|target)", re.I)  # states
_SHORTEST_ARTICLE = 1000

_STRUCK_STYLE = re.compile(r"text-decoration(-line)?\s*:[^;]{0,40}line-through", re.I)
# For a style sheet that is not in the page.
_STRUCK_CLASS = re.compile(
    r"(?<!\S)([\w-]{0,30}(line-through|strike-?through)|strike|struck"
    r"|(old|was)[_-]?price|price[_-]{1,2}(old|was)|a-text-strike)(?!\S)",
    re.I,
)
_LONGEST_STRUCK = 1000  # anything longer is a tag that was never closed


def drop_hidden_text(tree: HtmlElement, *, is_sheet: bool = False) -> dict[HtmlElement, str]:
    """Gives what each emptied element held. A sheet's hidden rows, often just a filter, are marked instead."""
    found = [*tree.xpath("//@hidden/.."), *having(tree, "style", _GONE), *_by_rules(tree)]
    found += [e for e in having(tree, "style", _FAINT) if not len(e) and not _MOVING.search(e.get("style", ""))]
    for code in tree.xpath("//script|//style"):
        code.clear(keep_tail=True)
    dropped, whole = {}, ""
    for element in dict.fromkeys(found):
        text = element.text_content()
        if is_sheet and element.tag == "tr" and text.strip():
            element.append(mark := Element("td"))
            mark.text = HIDDEN_ROW
            continue
        if len(text) >= _SHORTEST_ARTICLE:
            whole = whole or squash(tree.text_content())
            if _is_the_article(squash(text), whole, tree):
                continue
        if element.tag not in ("html", "body"):
            dropped[element] = text
    for element in dropped:
        element.clear(keep_tail=True)
        if element.tag == "li":  # it takes no number
            element.tag = "div"
    return dropped


def _is_the_article(own: str, whole: str, tree: HtmlElement) -> bool:
    """Some sites hide it until a script shows it. Then it is no copy, and the paragraphs around it say less."""
    samples = [own[len(own) * part // 6 :][:30] for part in range(1, 6)]
    if sum(whole.count(sample) > own.count(sample) for sample in samples) >= 3:
        return False
    return 2 * len(own) > len(whole) or 2 * len(own) > len(squash("".join(tree.xpath("//p//text()"))))


def _by_rules(tree: HtmlElement) -> list[HtmlElement]:
    """A name that any other rule shows, or that suggests a panel, is taken to be a click away."""
    hiding: list[str] = []
    showing: dict[str, set[str]] = {}  # by a selector's last step, the names in it
    for selectors, declarations, is_conditional in rules(tree, "display", "visib", "opac", "-99"):
        if _SHOWN.search(declarations):
            for selector in selectors:
                showing.setdefault(last_step(selector), set()).update(NAME.findall(selector))
        elif not is_conditional and _GONE.search(declarations):
            hiding += selectors
    shown = {name for names in showing.values() for name in names}

    def stays_hidden(selector: str) -> bool:
        step = last_step(selector)
        names = NAME.findall(step) or NAME.findall(selector)
        opened = shown if NAME.search(step) else showing.get(step)
        if opened is not None and not (names and opened.isdisjoint(names)):
            return False
        return not _OPENS.search(" ".join(names)) and not _PASSING.search(selector)

    return [
        element
        for element in selected(tree, filter(stays_hidden, hiding))
        if PANEL not in element.attrib
        and not _SHOWN.search(element.get("style", ""))
        and not _OPENS.search(element.get("class", ""))
        and shown.isdisjoint(f".{name}" for name in element.get("class", "").split())
    ]


def drop_struck_text(tree: HtmlElement) -> dict[HtmlElement, str]:
    """A quotation could not show the line through it. Gives what each emptied element held."""
    struck = [
        *tree.iter("del", "s", "strike"),
        *styled(tree, "line-through", _STRUCK_STYLE),
        *having(tree, "class", _STRUCK_CLASS),
    ]
    texts = {element: element.text_content() for element in struck if element.tag not in ("html", "body")}
    dropped = {element: text for element, text in texts.items() if len(text) <= _LONGEST_STRUCK}
    for element in dropped:
        replace_with_text(element, "")
    return dropped
