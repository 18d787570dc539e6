"""What a paper's page says of the paper."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from ods_agent.core.records import Page
from ods_agent.core.text import one_line
from ods_agent.sources.formats.html.blocks import HtmlBlock
from ods_agent.sources.formats.works import is_only_abstract, is_retracted, plain, work_in

_ABOVE, _BELOW = 4, 40  # blocks around the headline, among which a notice stands


def tags_of(tree: HtmlElement) -> dict[str, list[str]]:
    tags = defaultdict(list)
    for meta in tree.iter("meta"):
        name = (meta.get("name") or meta.get("property") or "").lower().replace(":", ".")
        if name and (content := one_line(meta.get("content") or "")):
            tags[re.sub(r"^bepress_|(?<=^dc)terms", "", name)].append(content)
    return dict(tags)


def with_facts(page: Page, tags: dict[str, list[str]], blocks: list[HtmlBlock]) -> Page:
    """`blocks` are all of the page's, since a publisher's banner is seldom part of the article."""
    headlines = (at for at, block in enumerate(blocks) if block.kind == "heading" and block.level == 1)
    at = next(headlines, 0)
    facts = work_in(tags)
    opening = [block.text for block in blocks[max(0, at - _ABOVE) : at + _BELOW] if facts or not block.is_link]
    if not facts:
        return page.model_copy(update={"retracted": is_retracted(page.title, opening, is_paper=False)})
    title = plain(next(iter(tags.get("citation_title") or tags.get("dc.title") or []), "")) or page.title
    facts.retracted = is_retracted(page.title, is_paper=True) or is_retracted(title, opening, is_paper=True)
    declared = " ".join(text for name in ("citation_abstract", "dc.description") for text in tags.get(name, []))
    is_abstract = is_only_abstract(page.text, title, declared)
    return page.model_copy(update=dict(facts) | {"title": title, "abstract_only": is_abstract})
