"""What is crossed out no longer holds, and a quotation could not show the line through it. It is left out."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from ods_agent.sources.formats.html.parsing import classes_of, having, replace_with_text

_LINE = re.compile(r"text-decoration(-line)?\s*:[^;]{0,40}line-through", re.I)
# For a style sheet that is not in the page.
_CLASS = re.compile(
    r"(?<!\S)([\w-]{0,30}(line-through|strike-?through)|strike|struck"
    r"|(old|was)[_-]?price|price[_-]{1,2}(old|was)|a-text-strike)(?!\S)",
    re.I,
)
_PLAIN_SELECTOR = re.compile(r"[\w.#>\s-]{1,200}")
_MOST_RULES = 30
_LONGEST = 1000  # anything longer is a tag that was never closed


def drop_struck_text(tree: HtmlElement) -> dict[HtmlElement, str]:
    """Gives what each emptied element held."""
    struck = [*tree.iter("del", "s", "strike"), *having(tree, "style", _LINE), *having(tree, "class", _CLASS)]
    if rules := list(_selectors(tree))[:_MOST_RULES]:
        struck += [element for element in tree.iter() if _is_selected(element, rules)]
    texts = {element: element.text_content() for element in struck if element.tag not in ("html", "body")}
    dropped = {element: text for element, text in texts.items() if len(text) <= _LONGEST}
    for element in dropped:
        replace_with_text(element, "")
    return dropped


def _selectors(tree: HtmlElement) -> Iterator[list[set[str]]]:
    """The page's own rules that cross out, each as its steps: `.sale b.old` gives {.sale}, {b, .old}."""
    for sheet in tree.iter("style"):
        for rule in (sheet.text or "").split("}") if "line-through" in (sheet.text or "") else ():
            selectors, _, declarations = rule.rpartition("{")
            if _LINE.search(declarations):
                for selector in filter(_PLAIN_SELECTOR.fullmatch, selectors.rpartition("*/")[2].split(",")):
                    steps = [set(re.findall(r"[.#]?[\w-]+", step)) for step in selector.replace(">", " ").split()]
                    if steps and all(steps):
                        yield steps


def _is_selected(element: HtmlElement, rules: list[list[set[str]]]) -> bool:
    own = _names(element)
    return any(
        last <= own and all(any(step <= _names(above) for above in element.iterancestors()) for step in outer)
        for *outer, last in rules
    )


def _names(element: HtmlElement) -> set[str]:
    return {str(element.tag), f"#{element.get('id', '')}", *(f".{name}" for name in classes_of(element))}
