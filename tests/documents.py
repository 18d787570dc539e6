"""PDF and DOCX files, built from their text."""

from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

IMAGE = object()  # a page that holds a picture and no text
_SCHEMAS = "http://schemas.openxmlformats.org"
_CONTENT_TYPES = (
    f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Override PartName="/word/document.xml" '
    'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
)
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def pdf(*pages, title="", encrypted=False):
    """Each page is its lines as one text, `IMAGE`, or a list of what `words` and `field` give."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 900 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        f"<< /Title ({title}) >>",
    ]
    for page in pages:
        fields = ""
        if isinstance(page, list):
            drawn = " ".join(part for part in page if not part.startswith("<<"))
            fields = f"/Annots [{' '.join(part for part in page if part.startswith('<<'))}]"
        elif page is IMAGE:
            drawn = "q 200 0 0 200 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
        else:
            drawn = "BT /F 10 Tf 14 TL 40 760 Td " + " ".join(f"({line}) '" for line in page.splitlines()) + " ET"
        font = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {font} {fields} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
    text, table = "%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {_LOCK * encrypted} >>"
    return f"{text}{table}{trailer}\nstartxref\n{len(text)}\n%%EOF\n".encode("latin-1")


def words(text, x, y, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET"


def field(name, value, x, y):
    return f"<< /Type /Annot /Subtype /Widget /FT /Tx /T ({name}) /V ({value}) /Rect [{x} {y} {x + 150} {y + 16}] >>"


def docx(*blocks):
    """Each block is a paragraph, a heading written "# Title", or a table as a list of rows."""
    body = "".join(_paragraph(block) if isinstance(block, str) else _table(block) for block in blocks)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    heading = '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>'
    return archive(
        {
            "word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>',
            "word/styles.xml": f'<w:styles xmlns:w="{namespace}">{heading}</w:styles>',
            "[Content_Types].xml": _CONTENT_TYPES,
            "_rels/.rels": _relation("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": _relation("styles", "styles.xml"),
        }
    )


def _relation(kind, target):
    relation = f'<Relationship Id="r1" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{relation}</Relationships>'


def archive(files):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return packed.getvalue()


def _paragraph(text):
    style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' * text.startswith("# ")
    return f"<w:p>{style}<w:r><w:t>{escape(text.removeprefix('# '))}</w:t></w:r></w:p>"


def _table(rows):
    cells = ("".join(f"<w:tc>{_paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"
