"""Why a page shows little: it is a wall, or a shell for its scripts to fill."""

import re

from lxml.html import HtmlElement

from ods_agent.core.errors import OdsError
from ods_agent.core.text import columns
from ods_agent.evidence.bot_checks import is_wall
from ods_agent.sources.formats.html.blocks import HtmlBlock

SHORT_PAGE = 600
_JAVASCRIPT = re.compile(r"(javascript|\bjs\b)( and )?", re.I)
_MOUNT = "//main | //app-root | //div[@id='root' or @id='app' or @id='__next' or @id='__nuxt']"
_PLACEHOLDER, _LONGEST_NOTICE = 50, 300  # columns


class EmptyShell(OdsError):
    """A page that a browser might fill."""


def is_block(text: str) -> bool:
    """A wall that wants more than JavaScript."""
    return is_wall(_JAVASCRIPT.sub("", text))


def substance(blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    """What a page says, leaving aside its frame, its placeholders and its remarks about JavaScript."""
    return [
        block
        for block in blocks
        if not (block.is_link or block.kind == "heading" or _is_notice(block.text))
        and not any(around.tag in ("header", "footer") for around in (block.element, *block.element.iterancestors()))
    ]


def list_entries(tree: HtmlElement) -> int:
    """How many it has outside its menus."""
    in_menus = {entry for menu in tree.iter("nav", "header", "footer") for entry in menu.iter("li")}
    return int(tree.xpath("count(//li)")) - len(in_menus)


def is_shell(tree: HtmlElement, content: list[HtmlBlock], said: list[HtmlBlock]) -> bool:
    """`said` is the substance of `content`."""
    size = sum(columns(block.text) for block in said)
    has_headline = any(block.kind == "heading" and block.level == 1 for block in content)
    is_unfilled = any(columns(mount.text_content().strip()) < _PLACEHOLDER for mount in tree.xpath(_MOUNT)[:3])
    if is_unfilled and not has_headline:
        return size < _LONGEST_NOTICE
    says_something = any(re.search(r"\d|.{12}[.。]$", block.text) for block in said)
    is_index = length([block for block in content if block.is_link]) > _LONGEST_NOTICE
    return size < _PLACEHOLDER and not (says_something or is_index)


def is_walled(tree: HtmlElement, title: str, content: list[HtmlBlock], *, by_scripts: bool) -> bool:
    """A wall is short and says so up front. A login box at the foot of a short article is not one.

    With `by_scripts`, a demand for JavaScript counts too.
    """
    if length(content) >= SHORT_PAGE:
        return False
    says_so = is_wall if by_scripts else is_block
    opening = [title, *(block.text for block in content[:4])]
    if not any(map(is_prose, content)):
        opening += tree.xpath("//noscript//text()")
    return says_so(" ".join(opening)) or length([b for b in content if says_so(b.text)]) > length(content) / 5


def is_prose(block: HtmlBlock) -> bool:
    return not block.is_link and (
        len(block.text) > 80
        or block.kind == "row"
        or (block.text.endswith(("。", ".")) and not block.text.endswith("..."))
    )


def length(blocks: list[HtmlBlock]) -> int:
    return sum(len(block.text) for block in blocks)


def _is_notice(text: str) -> bool:
    if len(text) > _LONGEST_NOTICE:
        return False
    asks_for_scripts = "javascript" in text.lower() and (is_wall(text) or re.search("enable|browser|浏览器", text))
    return bool(asks_for_scripts) or "©" in text or (len(text) < _PLACEHOLDER and text.endswith(("…", "...")))
