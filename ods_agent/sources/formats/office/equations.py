"""Equations as TeX. anydoc converts them, but only inside a document, so each is given one of its own."""

from io import BytesIO
from typing import Literal
from zipfile import ZipFile

from lxml import etree

from ods_agent.core.errors import OdsError
from ods_agent.sources.formats.office.packages import Element, local_name

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_IN_DOCX = f'<document xmlns="{_WORD}"><body><p>{{}}</p></body></document>'
_IN_EPUB = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
    "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
    '<spine><itemref idref="a"/></spine></package>',
}


def tex_of(equation: Element) -> str:
    """For MathML, or an `m:oMath` of Word or PowerPoint. Nothing, if it cannot be converted."""
    etree.strip_elements(equation, f"{{{_WORD}}}del", f"{{{_WORD}}}moveFrom", with_tail=False)
    markup = etree.tostring(equation, encoding="unicode", with_tail=False)
    if local_name(equation) == "math":
        return _converted({**_IN_EPUB, "a.xhtml": f"<html><body><p>{markup}</p></body></html>"}, "epub")
    return _converted({"word/document.xml": _IN_DOCX.format(markup)}, "docx")


def _converted(parts: dict[str, str], kind: Literal["docx", "epub"]) -> str:
    from ods_agent.sources.formats.office.native import document_of  # few files need it

    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    try:
        blocks = document_of(packed.getvalue(), kind).blocks
    except OdsError:
        return ""
    texts = [block.text for block in blocks] + [inline.text for block in blocks for inline in block.content or []]
    return "".join(f"${text}$" for text in texts if text)
