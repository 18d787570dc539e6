"""A PDF's own metadata. It counts only with a DOI: most files name just whoever saved them, and when."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pypdfium2
from lxml import etree

from ods_agent.core.doi import DOI
from ods_agent.core.records import Work
from ods_agent.core.text import one_line
from ods_agent.sources.formats.works import work_in

_NO_TITLE = re.compile(r"untitled|microsoft word|doi:|.*\.\w{3,4}$", re.I)
# As publishers fill in the subject: "Journal, 12 (2020) 1-9. doi:10.1000/x".
_JOURNAL = r"([^\d,;:]{3,150})([\d,].{0,80})?[,.;] ?"
_CITATION = re.compile(rf"(?:{_JOURNAL})?(?i:doi:? ?|https?://\S*doi.org/)?({DOI.pattern})")
_MENTION = re.compile(r"\b(see|about|notes? on|comments? on|based on|reply to|summary of|slides)\b", re.I)
_STREAM = re.compile(rb"/Subtype\s*/XML\b.{0,300}?stream\r?\n", re.S)  # PDFium does not give the XMP
_VOCABULARIES = {"purl.org/dc/": "dc", "prismstandard.org": "prism"}
_MOST_PACKETS, _LARGEST_PACKET = 200, 500_000

_Tags = dict[str, list[str]]


def metadata_of(document: pypdfium2.PdfDocument, body: bytes) -> tuple[str, Work]:
    """Its title, and what else a reference needs."""
    title, author, subject, *dois = (_info(document, key) for key in ("Title", "Author", "Subject", "doi", "DOI"))
    tags: _Tags = {"dc.creator": [author], "prism.doi": [*dois, title]}
    title = "" if _NO_TITLE.match(title) else title
    if (cited := _CITATION.fullmatch(subject)) and not _MENTION.search(subject):
        tags["prism.doi"].append(cited[3])
        tags["prism.publicationname"] = [(cited[1] or "").strip(" (")]
        tags["dc.date"] = re.findall(r"\((\d{4})\)", cited[2] or "") or re.findall(r"^\W*(\d{4})[.;]", cited[2] or "")
    packets = list(_packets(body))
    for packet in packets:  # a figure that was taken from another paper brings its own
        named = next(iter(packet["dc.title"]), "")
        is_own = named == title if named and title else len(packets) == 1
        if is_own and not "".join(packet["dc.format"]).startswith("image"):
            packet["prism.doi"] += tags["prism.doi"]
            tags |= {name: values for name, values in packet.items() if values and name != "dc.date"}
            title = title or ("" if _NO_TITLE.match(named) else named)
    return title, work_in(tags) or Work()


def _info(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return one_line(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _packets(body: bytes) -> Iterator[_Tags]:
    for start in islice(_STREAM.finditer(body), _MOST_PACKETS):
        data = body[start.end() : start.end() + _LARGEST_PACKET]
        with suppress(zlib.error):
            data = zlib.decompressobj().decompress(data, _LARGEST_PACKET)
        with suppress(etree.XMLSyntaxError):
            root = etree.fromstring(data.partition(b"endstream")[0].strip(), etree.XMLParser(resolve_entities=False))
            tags: _Tags = defaultdict(list)
            for about in root.xpath("descendant-or-self::*[local-name()='RDF']/*"):
                fields = [(field.tag, list(field.itertext())) for field in about.iterchildren("{*}*")]
                for name, values in [*fields, *((name, [value]) for name, value in about.items())]:
                    tags[_tag(name)] += filter(None, map(one_line, values))
            yield tags


def _tag(name: str) -> str:
    space, _, local = name.lower().rpartition("}")
    prefix = next((prefix for mark, prefix in _VOCABULARIES.items() if mark in space), "")
    return "prism.doi" if local == "doi" else f"{prefix}.{local}"
