"""An empty Word document with our page, fonts and styles. The look lies in styles, so a reader can change it."""

from typing import Any

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor

INK, QUIET, ACCENT, WARN, BAD, CARD, LINE = "1B1F24", "59626D", "1F5BC4", "7D5200", "B0211C", "F3F4F6", "C9CED6"
STEP = Pt(22)  # of indentation
_EAST_ASIAN = {"zh": ("zh-CN", "Microsoft YaHei"), "ja": ("ja-JP", "Yu Gothic"), "ko": ("ko-KR", "Malgun Gothic")}
# name: the style that it is based on, its size and colour, and the space before and after it
_PARAGRAPHS = {
    "Normal": (None, 11, INK, 0, 7),
    "Title": ("Normal", 21, INK, 0, 8),
    "Heading 1": ("Normal", 15, INK, 16, 5),
    "Heading 2": ("Normal", 12.5, INK, 12, 4),
    **{f"Heading {level}": ("Normal", 11, INK, 10, 3) for level in (3, 4, 5)},
    "List Paragraph": ("Normal", 11, INK, 0, 4),
    "Quote": ("Normal", 9.5, QUIET, 4, 8),
    "Intense Quote": ("Quote", 10, WARN, 4, 8),
    "Source Code": ("Normal", 9, INK, 3, 5),
    "Table Text": ("Normal", 9.5, INK, 2, 2),
    "Bibliography": ("Normal", 10, INK, 0, 5),
    "Footer": ("Normal", 8, QUIET, 0, 0),
}
_CHARACTERS = {"Hyperlink": ACCENT, "Citation": ACCENT, "Sign": WARN, "Warning": BAD, "Detail": QUIET, "HTML Code": INK}


def element(tag: str, *children: BaseOxmlElement, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def shading(colour: str) -> Any:
    return element("shd", val="clear", color="auto", fill=colour)


def empty_document(language: str, *, landscape: bool) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = (Mm(297), Mm(210)) if landscape else (Mm(210), Mm(297))
    page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    _set_language(document, language)
    _add_styles(document)
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # or Word opens it as an old file
    package = document.part.package
    for name in [name for name, relation in package.rels.items() if relation.reltype.endswith("/thumbnail")]:
        del package.rels[name]  # a picture of python-docx's template
    return document


def _set_language(document: Document, language: str) -> None:
    """Any report may quote Chinese, so an East Asian font is always named."""
    code = language.partition("-")[0]
    east_asian, font = _EAST_ASIAN.get(code, _EAST_ASIAN["zh"])
    document.styles.element.xpath("//w:rPrDefault/w:rPr")[0][:] = [
        element("rFonts", ascii="Calibri", hAnsi="Calibri", cs="Calibri", eastAsia=font),
        element("lang", val="en-US" if code in (*_EAST_ASIAN, "en") else language, eastAsia=east_asian),
    ]
    for theme in document.settings.element.xpath("//w:themeFontLang"):
        theme.set(qn("w:eastAsia"), east_asian)


def _add_styles(document: Document) -> None:
    styles = document.styles
    for name, (base, size, colour, before, after) in _PARAGRAPHS.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for template_look in style.element.xpath("w:rPr | w:pPr/*[not(self::w:outlineLvl)]"):
            template_look.getparent().remove(template_look)
        style.base_style = styles[base] if base else None
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        form = style.paragraph_format
        form.space_before, form.space_after = Pt(before), Pt(after)
        if name.startswith(("Title", "Heading")):
            style.font.bold = form.keep_with_next = True
    for name, colour in _CHARACTERS.items():
        styles.add_style(name, WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(colour)
    styles["Normal"].paragraph_format.line_spacing = 1.1
    styles["Normal"].paragraph_format.widow_control = True
    styles["Hyperlink"].font.underline = True
    for name in ("Warning", "Detail", "HTML Code"):
        styles[name].font.size = Pt(9.5)
    for name in ("Source Code", "HTML Code"):
        styles[name].font.name, styles[name].font.no_proof = "Consolas", True
    styles["Source Code"].paragraph_format.line_spacing = 1
    styles["Source Code"].element.pPr.insert(0, shading(CARD))
    styles["Intense Quote"].element.pPr.insert(0, shading("FDF1D4"))
    styles["Quote"].element.pPr.insert(0, element("pBdr", element("left", val="single", sz=18, space=6, color=LINE)))
    styles["Quote"].paragraph_format.left_indent = Pt(8)
    entry = styles["Bibliography"].paragraph_format
    entry.left_indent, entry.first_line_indent, entry.keep_together = Pt(26), Pt(-26), True
    for border in styles["Table Grid"].element.xpath(".//w:tblBorders/*"):
        border.set(qn("w:color"), LINE)
