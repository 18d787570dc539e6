"""Equations as TeX. anydoc converts them, but only inside a document, so each is given one of its own."""

from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from ods_agent.core.errors import OdsError
from ods_agent.sources.formats.office.packages import Element

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def tex_of(equation: Element) -> str:
    """For an `m:oMath` of Word or PowerPoint. Nothing, if it cannot be converted."""
    from ods_agent.sources.formats.office.native import document_of  # few files need it

    etree.strip_elements(equation, f"{{{_WORD}}}del", f"{{{_WORD}}}moveFrom", with_tail=False)
    markup = etree.tostring(equation, encoding="unicode", with_tail=False)
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        text = f'<w:document xmlns:w="{_WORD}"><w:body><w:p>{markup}</w:p></w:body></w:document>'
        archive.writestr("word/document.xml", text)
    try:
        blocks = document_of(packed.getvalue(), "docx").blocks
    except OdsError:
        return ""
    texts = [block.text for block in blocks] + [inline.text for block in blocks for inline in block.content or []]
    return "".join(f"${text}$" for text in texts if text)
