"""HTML read from its markup alone. That is ten times faster than finding the article first, so folders get it."""

from lxml import etree, html

from ods_agent.records import Page
from ods_agent.sources.readers.clutter import declutter
from ods_agent.sources.readers.decoding import decode
from ods_agent.sources.readers.markup import blocks_of, is_too_deep, to_outline
from ods_agent.text import printable, shorten


def skim_html(name: str, body: bytes) -> Page | None:
    """None if the bytes are no markup after all, or show no text."""
    text = decode(body, "text/html")
    if not text.lstrip().startswith("<"):
        return None
    parser = html.HTMLParser(encoding="utf-8")
    tree = etree.fromstring(text.encode(errors="replace"), parser)
    if tree is None or is_too_deep(parser):
        return None
    stated = (tree.findtext("head/title") or "").strip()
    declutter(tree)
    main = tree.xpath("//main | //*[@role='main']")
    blocks = [
        block
        for block in blocks_of(main[0] if len(main) == 1 else tree)
        if block.rank or not block.is_link  # menus and tables of contents
    ]
    if not blocks:
        return None
    heading = next((block.text for block in blocks if block.kind == "heading" and block.level == 1), "")
    title = heading if heading and (heading in stated or not stated) else stated or name.rpartition("/")[2]
    return Page(url=name, title=shorten(title, 160), text=printable(to_outline(blocks, "line")))
