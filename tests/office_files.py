"""Documents and slides, built from their markup."""

from documents import archive

from ods_agent.evidence.outline import blocks_in
from ods_agent.sources.formats import read_page

_OOXML = "http://schemas.openxmlformats.org"
_NAMESPACES = {
    "w": "wordprocessingml/2006/main", "r": "officeDocument/2006/relationships", "m": "officeDocument/2006/math",
    "a": "drawingml/2006/main", "c": "drawingml/2006/chart", "dgm": "drawingml/2006/diagram",
    "p": "presentationml/2006/main", "mc": "markup-compatibility/2006", "x": "any/other",
}  # fmt: skip
_OPEN_DOCUMENT = {"office": "office", "text": "text", "style": "style", "table": "table", "draw": "drawing"}


def xml(tag, content, attributes=""):
    declared = " ".join(f'xmlns:{prefix}="{_OOXML}/{path}"' for prefix, path in _NAMESPACES.items())
    return f"<{tag} {declared} {attributes}>{content}</{tag}>"


def _with_parts(folder, name, content, parts):
    """A part's file name is its id, and without its number and ending its kind."""
    kinds = {part: part.partition(".")[0].rstrip("0123456789") for part in parts}
    links = "".join(f'<Relationship Id="{part}" Type="r/{kind}" Target="{part}"/>' for part, kind in kinds.items())
    files = {f"{folder}/{part}": body for part, body in parts.items()}
    return {**files, f"{folder}/{name}": content, f"{folder}/_rels/{name}.rels": f"<all>{links}</all>"}


def word(body, parts=None, styles="", numbering=""):
    parts = {"styles.xml": xml("w:styles", styles), "numbering.xml": xml("w:numbering", numbering), **(parts or {})}
    return archive(_with_parts("word", "document.xml", xml("w:document", f"<w:body>{body}</w:body>"), parts))


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def para(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def deck(*slides, hidden=(), parts=None):
    files, names = {}, [f"slide{number}.xml" for number in range(1, len(slides) + 1)]
    for number, (name, shapes) in enumerate(zip(names, slides, strict=True), 1):
        slide = xml("p:sld", f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>", 'show="0"' * (number in hidden))
        files |= _with_parts("ppt", name, slide, parts or {})
    listed = "".join(f'<p:sldId r:id="{name}"/>' for name in names)
    main = xml("p:presentation", f"<p:sldIdLst>{listed}</p:sldIdLst>")
    return archive(_with_parts("ppt", "presentation.xml", main, dict.fromkeys(names, "")) | files)


def shape(*paragraphs, role="body", attributes=""):
    text = "".join(f"<a:p>{each if each.startswith('<') else drawn_run(each)}</a:p>" for each in paragraphs)
    about = f'<p:nvSpPr><p:cNvPr {attributes}/><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{about}<p:txBody>{text}</p:txBody></p:sp>"


def drawn_run(text, attributes=""):
    return f"<a:r><a:rPr {attributes}/><a:t>{text}</a:t></a:r>"


def frame(content):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f"<p:graphicFrame><p:nvGraphicFramePr/>{graphic}</p:graphicFrame>"


def points(tag, values, code=None):
    """They are numbers if they have a format's `code`. None is an empty point."""
    listed = "".join(f'<c:pt idx="{at}"><c:v>{v}</c:v></c:pt>' for at, v in enumerate(values) if v is not None)
    cache = f"<c:numCache><c:formatCode>{code}</c:formatCode>{listed}</c:numCache>"
    return f"<c:{tag}>{cache if code else f'<c:strCache>{listed}</c:strCache>'}</c:{tag}>"


def chart(*series):
    plot = "".join(f"<c:ser>{each}</c:ser>" for each in series)
    return xml("c:chartSpace", f"<c:chart><c:plotArea><c:barChart>{plot}</c:barChart></c:plotArea></c:chart>")


def odt(body, styles="", parts=None):
    declared = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in _OPEN_DOCUMENT.items())
    text = f"<office:body><office:text>{body}</office:text></office:body>"
    content = f"<all {declared}><office:automatic-styles>{styles}</office:automatic-styles>{text}</all>"
    return archive({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content, **(parts or {})})


def rtf(body):
    return (r"{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}" + body + r"\par}").encode()


def epub(body, css=""):
    item = '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>',
            "b.opf": f'<package><manifest>{item}</manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html><head><link rel="stylesheet" href="a.css"/></head><body>{body}</body></html>',
            "a.css": css,
        }
    )


def read(body):
    """The lines of the outline without its places, and what was left out."""
    page = read_page("file", body)
    return [line for line in page.text.splitlines() if line and not line.startswith("<!--")], page.left_out


def labelled(body):
    return [(block.labels, block.text) for block in blocks_in(read_page("file", body).text)]
