"""A ZIP-based document, of which only as much is unpacked as the parsers can hold in memory."""

import posixpath
from collections.abc import Callable
from io import BytesIO
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.sources.formats.archives import check_compression

Element: TypeAlias = etree._Element

MAX_MARKUP_BYTES = 30_000_000  # parsed, it takes up to forty times as much


class Relation(NamedTuple):
    kind: str  # such as "styles"
    part: str  # or, for a link, its address


class Package:
    def __init__(self, body: bytes, outer: "Package | None" = None) -> None:
        """A package that lies in an `outer` one shares its limit."""
        self.archive = ZipFile(BytesIO(body))
        self.names = {unquote(name).lower(): name for name in self.archive.namelist()}
        self._outermost: Package = outer._outermost if outer else self
        self._room = MAX_MARKUP_BYTES
        self._parser = _parser()

    def read(self, name: str) -> bytes:
        """Nothing, if there is no such part."""
        if not (name := self.names.get(unquote(name).lower(), "")):
            return b""
        check_compression(self.archive.getinfo(name))
        with self.archive.open(name) as entry:
            part = entry.read(self._outermost._room + 1)
        self._outermost._room -= len(part)
        if self._outermost._room < 0:
            message = f"It unpacks to over {MAX_MARKUP_BYTES:,} bytes of text and markup. Split it."
            raise OdsError(ErrorKind.TOO_LARGE, message)
        return part

    def xml(self, name: str) -> Element:
        """An empty element, if there is no such part."""
        return etree.fromstring(self.read(name).lstrip() or b"<missing/>", self._parser)

    def relations(self, name: str) -> dict[str, Relation]:
        """The parts that one refers to, by their ids. Those of the package itself have the name ""."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): _relation(link.get("Type", "").rpartition("/")[2], link.get("Target", ""), folder)
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        }


def _relation(kind: str, target: str, folder: str) -> Relation:
    if kind != "hyperlink":
        target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
    return Relation(kind, target)


def part_of_kind(relations: dict[str, Relation], kind: str) -> str:
    return next((relation.part for relation in relations.values() if relation.kind == kind), "")


def related(element: Element, relations: dict[str, Relation], attribute: str = "id") -> str:
    """The part that an element names in `r:id`, whose namespace differs between editions of the standard."""
    key = next((str(key) for name, key in element.items() if name.endswith(f"relationships}}{attribute}")), "")
    return relations[key].part if key in relations else ""


def parsed(part: bytes) -> Element:
    return etree.fromstring(part.lstrip(), _parser())


def _parser() -> etree.XMLParser:
    return etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def markup_only(body: bytes, edit: Callable[[bytes], bytes]) -> bytes:
    """A copy for a native parser, in which pictures, fonts and films are left empty."""
    package, copy = Package(body), BytesIO()
    with ZipFile(copy, "w") as target:
        for name in package.names.values():
            with package.archive.open(name) as entry:
                head = entry.read(100).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")
            is_markup = head[:1] in (b"<", b"") and not name.endswith(".svg")
            is_needed = is_markup or name == "mimetype" or name.endswith(".css")
            target.writestr(name, edit(package.read(name)) if is_needed else b"")
    return copy.getvalue()
