"""EPUB, cited by chapter and paragraph. What anydoc would lose or show wrongly is rewritten in the book first."""

import re
from collections import Counter
from html.entities import name2codepoint

import anydoc

from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.native import document_of
from ods_agent.sources.formats.office.packages import Package, markup_only
from ods_agent.sources.formats.office.running_text import RunningText
from ods_agent.sources.formats.signs import LOWERED, RAISED
from ods_agent.sources.formats.writing import numbered, title_of

_EFFECTS = {
    "hidden": re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden", re.I),
    "struck": re.compile(rb"line-through", re.I),
    "raised": re.compile(rb"vertical-align\s*:\s*(?:super|text-top|(?!0+[^.\d])[\d.]+)|position\s*:\s*super", re.I),
    "lowered": re.compile(rb"vertical-align\s*:\s*sub", re.I),
}
# Ruby's small letters only say how a word is spoken.
_TAGS = {b"sup": "raised", b"sub": "lowered", b"rt": "dropped", b"rp": "dropped", b"svg": "drawing"}
_TAGS |= dict.fromkeys((b"audio", b"video"), "recording") | dict.fromkeys((b"object", b"iframe"), "object")
_OMITTED: dict[str, Omission] = {
    "hidden": "hidden_text", "struck": "deleted_text", "drawing": "drawing", "recording": "recording",
    "object": "embedded_object",
}  # fmt: skip
_MARKS = {"raised": RAISED.encode().split(b"{}"), "lowered": LOWERED.encode().split(b"{}")}
_ATTRIBUTE = re.compile(rb"""\s([\w:-]+)\s*=\s*("[^"]*"|'[^']*')""")
_CLASS_RULE = re.compile(rb"\s*([a-z\d]*\.[\w-]+)\s*")
_STYLE_SHEET = re.compile(rb"<style\b[^<>]*>([^<]*)")
_ENTITY = re.compile(rb"&(\w{2,8});")
_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.S)
_IN_SPINE = re.compile(rb"<(?:\w+:)?itemref\b")
_TERM = re.compile(rb"<(/?)d[td]\b")


def read_epub(url: str, body: bytes) -> Page:
    left_out: Counter[Omission] = Counter()
    package = Package(body)
    sheets = b"".join(package.read(name) for name in package.names if name.endswith(".css"))
    rules = _class_effects(sheets)
    book = document_of(markup_only(body, lambda part: _as_shown(part, rules, left_out)), "epub")
    parts: list[list[anydoc.Block]] = [[]]  # the first holds the book's title
    for block in book.blocks:
        if _opens_file(block):
            parts.append([])
        parts[-1].append(block)
    listed = sum(len(_IN_SPINE.findall(package.read(name))) for name in package.names if name.endswith(".opf"))
    left_out["other"] += max(listed + 1 - len(parts), 0)  # anydoc passes over a file that it cannot parse
    front, *chapters = map(RunningText(book, left_out).blocks, parts)
    chapters = [chapter for chapter in chapters if chapter] or [front]
    written = (numbered(chapter, f"chapter {number}") for number, chapter in enumerate(chapters, 1))
    return blocks.page(url, title_of(front or chapters[0]), "".join(written), left_out)


def _opens_file(block: anydoc.Block) -> bool:
    """anydoc puts an anchor with the bare name of each of a book's files before its text."""
    inlines = block.content or []
    return len(inlines) == 1 and "#" not in (inlines[0].anchor or "#") and block.kind == "paragraph"


def _effect(declarations: bytes) -> str:
    return next((effect for effect, pattern in _EFFECTS.items() if pattern.search(declarations)), "")


def _class_effects(sheet: bytes) -> dict[bytes, str]:
    """By selectors such as `.note` and `span.note`."""
    found: dict[bytes, str] = {}
    for rule in sheet.split(b"}"):
        selectors, _, declarations = rule.rpartition(b"{")
        if b"@" not in selectors and (effect := _effect(declarations)):
            plain = map(_CLASS_RULE.fullmatch, selectors.rpartition(b"*/")[2].split(b","))
            found |= {selector[1]: effect for selector in plain if selector}
    return found


def _as_shown(part: bytes, rules: dict[bytes, str], left_out: Counter[Omission]) -> bytes:
    if b"<body" not in part:
        return part
    rules = rules | _class_effects(b"".join(_STYLE_SHEET.findall(part)))
    part = _ENTITY.sub(
        lambda name: b"&#%d;" % code if (code := name2codepoint.get(name[1].decode())) else name[0], part
    )
    part = _TERM.sub(rb"<\1p", _COMMENT.sub(b"", part))
    telling = b"|".join([b"hidden", b"style", *{re.escape(selector.partition(b".")[2]) for selector in rules}])
    opening = re.compile(rb"<(?=(?:%b)\b|[^<>]*?(?:%b))(\w+)([^<>]*)(?<!/)>" % (b"|".join(_TAGS), telling))
    kept, at = [], 0
    while tag := opening.search(part, at):
        kept.append(part[at : tag.start()])
        effect = _effect_of(tag[1], tag[2], rules)
        at = _end_of(tag[1], part, tag.end()) if effect else tag.end()
        if effect in _MARKS and tag[1] not in (b"td", b"th", b"div", b"p"):
            kept += [_MARKS[effect][0], part[tag.start() : at], _MARKS[effect][1]]
        elif effect in _OMITTED:
            left_out[_OMITTED[effect]] += 1
            kept.append(b"<td/>" if tag[1] in (b"td", b"th") else b"")
        elif effect != "dropped":
            kept.append(tag[0])
            at = tag.end()
    return b"".join([*kept, part[at:]])


def _effect_of(name: bytes, markup: bytes, rules: dict[bytes, str]) -> str:
    attributes = {key: quoted[1:-1] for key, quoted in _ATTRIBUTE.findall(markup)}
    if b"hidden" in attributes:
        return "hidden"
    selectors = (tag + b"." + each for each in attributes.get(b"class", b"").split() for tag in (name, b""))
    by_class = next((rules[selector] for selector in selectors if selector in rules), "")
    return _effect(attributes.get(b"style", b"")) or by_class or _TAGS.get(name, "")


def _end_of(name: bytes, part: bytes, start: int) -> int:
    depth = 1
    for tag in re.compile(rb"<(/?)%b(?:\s[^<>]*)?(?<!/)>" % name).finditer(part, start):
        if not (depth := depth + (-1 if tag[1] else 1)):
            return tag.end()
    raise ValueError("An element is never closed.")
