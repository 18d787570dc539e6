"""Which elements a page gives some style, in an attribute or by a rule of its own style sheets."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cssselect import HTMLTranslator, SelectorError
from lxml.etree import XPathError
from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import having

NAME = re.compile(r"[.#][\w-]+")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_COMBINATORS = str.maketrans(">+~\n\t", " " * 5)
_LONGEST_SELECTOR = 200
_MOST_TRIED = 2_000_000  # compound selectors times elements, since each is a search of the whole page


def last_step(selector: str) -> str:
    return selector.translate(_COMBINATORS).rpartition(" ")[2]


def rules(tree: HtmlElement, *words: str) -> Iterator[tuple[list[str], str, bool]]:
    """Each that has one of the words: its selectors, its declarations, and whether it is within such as @media."""
    for sheet in tree.iter("style"):
        depth = int(sheet.get("media", "all") not in ("all", "screen") or bool(sheet.xpath("parent::noscript")))
        text, done = f"{sheet.text}}}", 0
        for end in sorted({found.end() for word in words for found in re.finditer(word + "[^}]*}", text)}):
            depth += text.count("{", done, end) - text.count("}", done, end)
            selectors, _, declarations = text[text.rfind("}", 0, end - 1) + 1 : end - 1].rpartition("{")
            listed, done = selectors.rpartition("*/")[2].rpartition("{")[2].rpartition("<!--")[2].split(","), end
            yield [selector.strip() for selector in listed], declarations, depth > 0


def styled(tree: HtmlElement, word: str, style: re.Pattern[str]) -> list[HtmlElement]:
    """The `style` has that word in it, which is much quicker to look for."""
    selectors = [each for listed, declarations, _ in rules(tree, word) if style.search(declarations) for each in listed]
    return [*having(tree, "style", style), *selected(tree, selectors)]


def selected(tree: HtmlElement, selectors: Iterable[str]) -> list[HtmlElement]:
    if not (wanted := dict.fromkeys(each for each in selectors if len(each) <= _LONGEST_SELECTOR)):
        return []
    found: list[HtmlElement] = []
    used: set[str] = set()  # most rules of a site are for its other pages
    for sign, attribute in ((".", "class"), ("#", "id")):
        if not any(sign in each for each in wanted):
            continue
        names = set(" ".join(tree.xpath(f"//@{attribute}", smart_strings=False)).split())
        used.update(sign + name for name in names)
        if plain := [re.escape(name) for name in names if sign + name in wanted]:
            found += having(tree, attribute, re.compile(rf"(?<!\S)({'|'.join(plain)})(?!\S)"))
    compound = [each for each in wanted if each not in used and used.issuperset(NAME.findall(_BRACKETED.sub("", each)))]
    for selector in compound[: _MOST_TRIED // int(tree.xpath("count(//*)"))] if compound else ():
        with suppress(SelectorError, XPathError):  # such as ::before, which is no element
            found += tree.xpath(HTMLTranslator().css_to_xpath(selector))
    return found
