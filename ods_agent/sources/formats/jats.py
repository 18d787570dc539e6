"""JATS, the XML of journal articles. It is turned into HTML, less the list of references."""

import re
from collections import Counter
from html import escape
from typing import Any

from lxml import etree

from ods_agent.core.records import Omission, Page, Work
from ods_agent.sources.formats.html.fragments import outline_of
from ods_agent.sources.formats.works import page_range, plain, work

_AS_HTML = {
    **dict.fromkeys("abstract ack app boxed-text caption disp-formula fig fn sec table-wrap".split(), "div"),
    **{tag: tag for tag in "p sub sup table tbody td tfoot th thead tr".split()},
    "break": "br",
    "code": "pre",
    "def": "dd",
    "def-list": "dl",
    "disp-quote": "blockquote",
    "list": "ul",
    "list-item": "li",
    "monospace": "code",
    "preformat": "pre",
    "strike": "del",
    "term": "dt",
}
_SECTIONS = ("sec", "abstract", "ack", "app")
_PARTS = "front/article-meta/abstract | body | back | floats-group"
_CITED = "\ue000"  # stands for a number of the reference list, which a writer would take for one of our sources
_RUN = rf"{_CITED}(?:[\s,;–−-]*{_CITED})*"
_CITATIONS = re.compile(rf" ?(?:<sup>{_RUN}</sup>|\[{_RUN}\]|\({_RUN}\)|{_RUN})")


def read_jats(url: str, text: str) -> Page:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_comments=True, remove_pis=True)
    article = etree.fromstring(text.strip().encode(), parser)
    title = _text(article, "front/article-meta/title-group/article-title")
    left_out: Counter[Omission] = Counter()
    body = "".join(_html(part, 1, left_out) for part in article.xpath(_PARTS))
    outline = outline_of(f"<h1>{escape(title)}</h1>{_CITATIONS.sub('', body)}")
    is_abstract = not _text(article, "body")
    return Page(
        **dict(_facts(article)), url=url, title=title, text=outline, abstract_only=is_abstract, left_out=dict(left_out)
    )


def _text(element: Any, path: str) -> str:
    return plain(element.xpath(f"string({path})"))


def _facts(article: Any) -> Work:
    def about(path: str) -> str:
        return _text(article, f"front/article-meta/{path}")

    facts = work(
        (
            ", ".join(filter(None, (_text(author, f"(name|*/name)/{part}") for part in ("surname", "given-names"))))
            or _text(author, "collab/text() | string-name")
            for author in article.xpath(
                "front/article-meta/contrib-group/contrib[@contrib-type='author' or ../@content-type='author']"
            )
        ),
        about("pub-date/year"),
        about("article-id[@pub-id-type='doi']"),
        venue=_text(article, "front/journal-meta//journal-title"),
        volume=about("volume"),
        issue=about("issue"),
        pages=page_range(about("fpage"), about("lpage")) or about("elocation-id"),
    )
    facts.retracted = bool(article.xpath("front//related-article[@related-article-type='retraction-forward']"))
    return facts


def _html(element: Any, level: int, left_out: Counter[Omission]) -> str:
    if not isinstance(element.tag, str):  # an entity of the DTD, which is never loaded; most are HTML's too
        return str(element.text)
    name, parent = etree.QName(element).localname, element.getparent()
    if name in ("ref-list", "object-id") or (name == "tex-math" and parent.find("{*}math") is not None):
        return ""
    if name == "sec" and element.find("ref-list") is not None and element.find("p") is None:
        return ""
    if name == "xref" and element.get("ref-type") == "bibr" and not re.search(r"[^\W\d]", _text(element, ".")):
        return _CITED
    if name == "tex-math":
        return escape(_text(element, ".").rpartition(r"\begin{document}")[2].removesuffix(r"\end{document}"))
    if name == "graphic" and parent.tag != "alternatives":
        left_out["picture"] += 1
    level += name in _SECTIONS
    inner = escape(element.text or "")
    inner += "".join(_html(child, level, left_out) + escape(child.tail or "") for child in element)
    tag = name if "MathML" in element.tag else _AS_HTML.get(name)
    if name == "title":
        tag = f"h{min(level, 6)}" if parent.tag in _SECTIONS else "p"
    elif name == "label":
        return "" if parent.tag in _SECTIONS else f"{inner} "
    elif name in ("abstract", "body") and not element.xpath("title | self::body/*[1][self::sec]"):
        inner = f"<h2>{'Abstract' if name == 'abstract' else 'Text'}</h2>{inner}"
    spans = "".join(f' {key}="{escape(element.get(key))}"' for key in ("colspan", "rowspan") if element.get(key))
    return f"<{tag}{spans}>{inner}</{tag}>" if tag else inner
