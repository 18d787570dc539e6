"""An article that a page does not show, but carries: for its scripts to show, or for readers without scripts."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from html import escape, unescape

from lxml.html import HtmlElement

from ods_agent.core.text import columns
from ods_agent.language.sentences import ends_sentence
from ods_agent.sources.formats.html.parsing import parse

LINKED_DATA = "application/ld+json"
_STATE = re.compile(
    r"\s*\(?((window|self|globalThis)(\.|\[.)|(var|let|const) )(__\w|\w+\W{0,2}\s*=\s*([{\[]|JSON\.parse))"
)
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')
_BODIES = ("articleBody", "text", "reviewBody")
_NOT_CONTENT = re.compile(r"i18n|locale|translation|messages|^(seo|meta|head)$|cookie|consent|footer|related", re.I)
_FOR_SUBSCRIBERS = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.I)
_MARKUP = re.compile(r"</(p|div|li|h\d|td|pre)>|<br ?/?>", re.I)
_SHORTEST_SENTENCE = 30  # columns
_DEEPEST = 40


class Carried:
    """Made before a page loses its scripts, and read only if the page turns out to show little."""

    def __init__(self, tree: HtmlElement) -> None:
        self._scripts = [(s.get("type", "").lower(), s.text or "", s.sourceline) for s in tree.iter("script")]
        self._fallbacks = [deepcopy(fallback) for fallback in tree.xpath("//noscript[not(ancestor::noscript)]")]
        self.linked_data = " ".join(text for kind, text, _ in self._scripts if kind == LINKED_DATA)
        self.has_code = any(re.search("^$|script$|module", kind) for kind, _, _ in self._scripts)

    def articles(self, *, from_any_data: bool) -> Iterator[HtmlElement]:
        """What might be the article. Data that does not say what it is may as well be the words of menus."""
        if _FOR_SUBSCRIBERS.search(self.linked_data):
            return
        for fallback in self._fallbacks:
            fallback.tag, fallback.tail = "div", None
            yield fallback
        yield self._written([script for script in self._scripts if script[0] == LINKED_DATA], _BODIES)
        if from_any_data:
            data = [s for s in self._scripts if s[0] != LINKED_DATA and (s[0].endswith("json") or _STATE.match(s[1]))]
            yield self._written(data, ())

    def _written(self, scripts: list[tuple[str, str, int | None]], keys: tuple[str, ...]) -> HtmlElement:
        found = {markup: line for _, text, line in scripts for markup in _prose_in(_values(text), keys, 0)}
        tree = parse("".join(f"<div>{markup}</div>" for markup in found))
        for element in tree.iter():
            element.sourceline = min(next(iter(found.values()), 1) or 1, 65_535)  # type: ignore[misc]
        return tree


def _values(script: str) -> object:
    """JSON as it is. Of other code, the strings."""
    try:
        return json.loads(script, strict=False)
    except (ValueError, RecursionError):
        return [_string(literal) for literal in _STRING.findall(script) if len(literal) > 12]


def _string(literal: str) -> str:
    try:
        return str(json.loads(literal, strict=False))
    except ValueError:
        return ""


def _prose_in(value: object, keys: tuple[str, ...], depth: int) -> Iterator[str]:
    """As HTML. With `keys`, only what stands under one of them."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from _prose_in(item, keys, depth + 1)
    elif isinstance(value, dict):
        inner = [(key, item) for key, item in value.items() if not _NOT_CONTENT.search(key)]
        found = [markup for key, item in inner for markup in _prose_in(item, () if key in keys else keys, depth + 1)]
        title = value.get("headline") or value.get("title")
        if found and isinstance(title, str):
            yield f"<h2>{escape(unescape(title))}</h2>"
        yield from found
    elif isinstance(value, str) and not keys:
        if re.match(r'\s*(\w{1,6}:)?[\[{]+"', value) or re.search(r'":[\[{"]', value):  # data within data
            yield from _prose_in(_values(value), keys, depth + 10)
        elif _MARKUP.search(value):
            yield value
        elif columns(value) >= _SHORTEST_SENTENCE and (ends_sentence(value.strip()) or re.search(r"\w\. |。", value)):
            text = unescape(re.sub(r"</?[a-z][^<>]*>", "", value))
            yield "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))
