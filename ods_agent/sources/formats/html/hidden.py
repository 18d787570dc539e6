"""What a page hides from its reader, by an attribute, a style or a plain rule of its own style sheet."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.clutter import squash
from ods_agent.sources.formats.html.panels import PANEL
from ods_agent.sources.formats.html.parsing import having

_GONE = re.compile(
    r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|(left|top|text-indent)\s*:\s*-\d{4,}px)", re.I
)
# These also set gaps between children, and begin animations, so they count only on text itself.
_FAINT = re.compile(r"(?<![\w-])(font-size|opacity)\s*:\s*0(\.0+)?(px|pt|r?em|%)?\s*(;|!|$)", re.I)
_MOVING = re.compile(r"transform|transition|animation", re.I)
_SHOWN = re.compile(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*1", re.I)
_OPENS = re.compile(r"tab|pane|collaps|accordion|faq|answer|more|slide|toggle|spoiler|content|detail|fold", re.I)
_NAME = re.compile(r"[.#][\w-]+")
_ONE_NAME = re.compile(r"\s*\w*([.#][\w-]+)\s*")
_SHORTEST_ARTICLE = 1000


def drop_hidden_text(tree: HtmlElement) -> dict[HtmlElement, str]:
    """Gives what each emptied element held."""
    found = [*tree.xpath("//@hidden/.."), *having(tree, "style", _GONE), *_by_rules(tree)]
    found += [e for e in having(tree, "style", _FAINT) if not len(e) and not _MOVING.search(e.get("style", ""))]
    for code in tree.xpath("//script|//style"):
        code.clear(keep_tail=True)
    dropped, whole = {}, ""
    for element in dict.fromkeys(found):
        text = element.text_content()
        if len(text) >= _SHORTEST_ARTICLE:
            whole = whole or squash(tree.text_content())
            if _is_the_article(squash(text), whole, tree):
                continue
        if element.tag not in ("html", "body"):
            dropped[element] = text
    for element in dropped:
        element.clear(keep_tail=True)
    return dropped


def _is_the_article(own: str, whole: str, tree: HtmlElement) -> bool:
    """Some sites hide it until a script shows it. Then it is no copy, and the paragraphs around it say less."""
    samples = [own[len(own) * part // 6 :][:30] for part in range(1, 6)]
    if sum(whole.count(sample) > own.count(sample) for sample in samples) >= 3:
        return False
    return 2 * len(own) > len(whole) or 2 * len(own) > len(squash("".join(tree.xpath("//p//text()"))))


def _by_rules(tree: HtmlElement) -> list[HtmlElement]:
    """A name that any other rule shows, or that suggests a panel, is taken to be a click away."""
    hiding: set[str] = set()
    showing: set[str] = set()
    for selectors, declarations, is_conditional in _rules(tree):
        if _SHOWN.search(declarations):
            showing.update(_NAME.findall(selectors))
        elif not is_conditional and _GONE.search(declarations):
            hiding.update(name[1] for name in map(_ONE_NAME.fullmatch, selectors.split(",")) if name)
    found = []
    for sign, attribute in ((".", "class"), ("#", "id")):
        if names := [re.escape(name[1:]) for name in hiding - showing if name[0] == sign and not _OPENS.search(name)]:
            found += having(tree, attribute, re.compile(rf"(?<!\S)({'|'.join(names)})(?!\S)"))
    return [
        element
        for element in found
        if PANEL not in element.attrib
        and not _SHOWN.search(element.get("style", ""))
        and not _OPENS.search(element.get("class", ""))
        and showing.isdisjoint(f".{name}" for name in element.get("class", "").split())
    ]


def _rules(tree: HtmlElement) -> Iterator[tuple[str, str, bool]]:
    """Also whether each is within a condition, such as @media."""
    for sheet in tree.iter("style"):
        depth = int(sheet.get("media", "all") not in ("all", "screen") or bool(sheet.xpath("parent::noscript")))
        for rule in (sheet.text or "").split("}"):
            depth += rule.count("{") - 1
            if "display" in rule or "visib" in rule or "opac" in rule or "-99" in rule:
                selectors, _, declarations = rule.rpartition("{")
                yield selectors.rpartition("*/")[2], declarations, depth > 0
