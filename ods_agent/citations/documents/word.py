"""A Word file as HTML, with its links, raised marks and footnotes.

anydoc's own Markdown will not do: it runs a raised number into the text, so 10⁶ becomes 106 and a citation is lost.
"""

import re
from html import escape

import anydoc
from lxml import etree

from ods_agent.citations.documents.markdown import SOURCE_ANCHOR
from ods_agent.sources.formats.office.native import document_of
from ods_agent.sources.formats.office.packages import markup_only

_WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_OWN_CHARTS = f"//w:p[w:bookmarkStart/@w:name[starts-with(., '{SOURCE_ANCHOR}')]][1]/following-sibling::w:p//w:drawing"
# anydoc forgets which runs are raised or are code. Private characters are put around them in the file first.
_KEPT = {
    "sup": ("\ue010", "\ue011", "w:vertAlign/@w:val = 'superscript' or w:position/@w:val > 0"),
    "code": ("\ue012", "\ue013", "w:rStyle[@w:val = 'HTMLCode' or @w:val = 'VerbatimChar']"),
}
_TAGS = {ord(sign): f"<{'/' * at}{tag}>" for tag, kept in _KEPT.items() for at, sign in enumerate(kept[:2])}


def word_as_html(body: bytes) -> tuple[str, bool]:
    """Also whether ods wrote it."""
    document = document_of(markup_only(body, _with_runs_marked), "docx")
    html = _blocks(document.blocks)
    html += "".join(f'<div data-note="{_label(note.id)}">{_blocks(note.blocks)}</div>' for note in document.notes)
    return re.sub(r"</(sup|code|em|strong)><\1>", "", html), f'href="#{SOURCE_ANCHOR}' in html


def _with_runs_marked(part: bytes) -> bytes:
    if b"<w:body" not in part:
        return part
    tree = etree.fromstring(part, etree.XMLParser(resolve_entities=False))
    for chart in tree.xpath(_OWN_CHARTS, namespaces=_WORD):
        chart.getparent().remove(chart)
    for opening, closing, test in _KEPT.values():
        for text in tree.xpath(f"//w:r[w:rPr[{test}]]/w:t", namespaces=_WORD):
            text.text = f"{opening}{text.text or ''}{closing}"
    return etree.tostring(tree, encoding="utf-8")


def _label(note: str) -> str:
    """A name, since a footnote's number may also be that of an entry in a list of sources."""
    return "^note-" + re.sub(r"\W", "", note)


def _blocks(blocks: list[anydoc.Block]) -> str:
    return "".join(map(_block, blocks))


def _block(block: anydoc.Block) -> str:
    if block.kind == "code_block":
        return f"<pre>{_text(block.text)}</pre>"
    if listing := block.list:
        tag = "ol" if listing.marker == "decimal" else "ul"
        items = "".join(f"<li>{_blocks(item.blocks)}</li>" for item in listing.items)
        return f'<{tag} start="{listing.start}">{items}</{tag}>'
    if table := block.table:
        rows = [[_blocks(slot.cell.blocks) if slot.cell else "" for slot in row] for row in table.grid]
        if table.kind == "layout":
            return "".join(cell for row in rows for cell in row)
        has_header = (table.header_rows or len(rows[0]) > 2) and SOURCE_ANCHOR not in "".join(rows[0])
        tags = ["th" if has_header else "td", *["td"] * (len(rows) - 1)]
        cells = ("".join(f"<{tag}>{cell}</{tag}>" for cell in row) for tag, row in zip(tags, rows, strict=True))
        return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"
    tag = {"heading": "h2", "block_quote": "blockquote"}.get(block.kind, "div")
    return f"<{tag}>{_inlines(block.content)}{_blocks(block.blocks or [])}</{tag}>"


def _inlines(inlines: list[anydoc.Inline] | None) -> str:
    return "".join(map(_inline, inlines or []))


def _inline(inline: anydoc.Inline) -> str:
    if target := inline.target:
        return f'<a href="{"#" * (target.kind == "anchor")}{escape(target.value)}">{_inlines(inline.content)}</a>'
    if inline.kind == "note_ref":
        return f"[{_label(inline.note_id or '')}]"
    if inline.kind == "line_break":
        return "<br>"
    text = _text(f"${inline.text}$" if inline.kind == "math" else inline.text)
    if style := inline.style:
        for tag, is_set in (("em", style.italic), ("strong", style.bold), ("s", style.strike)):
            text = f"<{tag}>{text}</{tag}>" if is_set else text
    return text


def _text(text: str | None) -> str:
    return escape(text or "").translate(_TAGS)
