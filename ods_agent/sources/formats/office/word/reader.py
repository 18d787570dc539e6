"""A DOCX file: its text, cited by paragraph, and its headers, footers and comments."""

import email
import email.policy
from collections import Counter

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Omission, Page
from ods_agent.evidence.places import PLACE_MARK
from ods_agent.sources.formats import read_page
from ods_agent.sources.formats.detection import binary_format, suffix_of
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.packages import Element, Package, Relation, parsed, part_of_kind, related
from ods_agent.sources.formats.office.word.numbering import Numbering
from ods_agent.sources.formats.office.word.styles import W, WordStyles, is_on
from ods_agent.sources.formats.office.word.text import Shared, Text
from ods_agent.sources.formats.writing import numbered, paragraph, title_of

_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/math": b"http://schemas.openxmlformats.org/officeDocument/2006/math",
}
_DEEPEST = 3  # documents inside documents


def read_docx(url: str, body: bytes) -> Page:
    left_out: Counter[Omission] = Counter()
    document = _Document(Package(body), left_out)
    written, margins = document.blocks(), document.margins()
    del document  # its trees are many times the size of the text
    return blocks.page(url, title_of(written), blocks.margins(margins) + numbered(written), left_out)


def outline_with_markup(body: bytes) -> str:
    """Its text and its notes, for a check of its citations."""
    return "\n\n".join(_Document(Package(body), Counter(), with_markup=True).blocks())


class _Document:
    def __init__(
        self, package: Package, left_out: Counter[Omission], depth: int = 0, *, with_markup: bool = False
    ) -> None:
        self._package, self._left_out, self._depth = package, left_out, depth
        main = part_of_kind(package.relations(""), "officeDocument") or "word/document.xml"
        self._relations = package.relations(main)
        if (body := self._xml(main).find(f"{W}body")) is None:
            raise OdsError(ErrorKind.UNREADABLE, "The DOCX is damaged or incomplete. Get a new copy.")
        self._body = body
        styles = WordStyles(self._xml(self._part("styles")), with_markup=with_markup)
        numbering = Numbering(self._xml(self._part("numbering")), styles)
        self._shared = Shared(package, styles, numbering, left_out, self._note, self._inserted, with_markup)
        self._notes: dict[str, tuple[dict[str, Relation], dict[str | None, Element]]] = {}
        left_out["macro"] += bool(part_of_kind(self._relations, "vbaProject"))

    def blocks(self) -> list[str]:
        return Text(self._shared, self._relations).blocks(self._body, has_titles=True) + self._shared.notes

    def margins(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {"header": [], "footer": [], "comment": []}
        for part, place in self._shown_margins().items():
            found[place] += Text(self._shared, self._package.relations(part)).blocks(self._xml(part))
        text = Text(self._shared, self._package.relations(part := self._part("comments")))
        for comment in self._xml(part):
            if words := " ".join(text.blocks(comment)):
                author = comment.get(f"{W}author")
                found["comment"].append(paragraph(f"{author}: {words}" if author else words))
        return found

    def _shown_margins(self) -> dict[str, str]:
        """A header for the first page, or for even ones, stays in the file when it is switched off."""
        references = list(self._body.iter(f"{W}headerReference", f"{W}footerReference"))
        if not references:
            return {}
        shown = {
            "first": any(is_on(section, "titlePg") for section in self._body.iter(f"{W}sectPr")),
            "even": is_on(self._xml(self._part("settings")), "evenAndOddHeaders"),
        }
        parts = {}
        for reference in references:
            part = related(reference, self._relations)
            if shown.get(reference.get(f"{W}type", ""), True):
                parts[part] = "header" if reference.tag == f"{W}headerReference" else "footer"
            else:
                self._left_out["hidden_text"] += self._xml(part).find(f".//{W}t") is not None
        return parts

    def _note(self, kind: str, key: str) -> list[str]:
        if kind not in self._notes:
            part = self._part(f"{kind}s")
            self._notes[kind] = self._package.relations(part), {note.get(f"{W}id"): note for note in self._xml(part)}
        relations, notes = self._notes[kind]
        return [] if (note := notes.pop(key, None)) is None else Text(self._shared, relations).blocks(note)

    def _inserted(self, part: str) -> list[str]:
        body, written = self._package.read(part), []
        if not body.startswith(b"PK"):
            written = _inserted_blocks(part, body, self._left_out)
        elif self._depth < _DEEPEST:
            written = _Document(Package(body, self._package), self._left_out, self._depth + 1).blocks()
        self._left_out["embedded_object"] += not written
        return written

    def _part(self, kind: str) -> str:
        return part_of_kind(self._relations, kind) or f"word/{kind}.xml"

    def _xml(self, name: str) -> Element:
        part = self._package.read(name) or b"<missing/>"
        if b"purl.oclc.org" in part[:5000]:
            for strict, usual in _STRICT.items():
                part = part.replace(strict, usual)
        return parsed(part)


def _inserted_blocks(part: str, body: bytes, left_out: Counter[Omission]) -> list[str]:
    """A web page, RTF or plain text that lies whole in the file, as one block. Nothing, if it cannot be read."""
    content_type = "text/html" if body.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else ""
    if suffix_of(part) in (".mht", ".mhtml") or body[:13].lower() == b"mime-version:":
        saved = email.message_from_bytes(body, policy=email.policy.default).get_body(("html",))
        body, content_type = saved.get_content().encode() if saved else b"", "text/html; charset=utf-8"
    try:
        if suffix_of(part) == ".xml" or binary_format(body) not in (None, "rtf"):
            return []
        page = read_page("inserted.txt", body, content_type, quickly=True)
    except OdsError:
        return []
    left_out.update(page.left_out)
    return ["\n".join(line for line in page.text.splitlines() if not PLACE_MARK.fullmatch(line)).strip() + "\n"]
