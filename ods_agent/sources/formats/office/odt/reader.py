"""An ODT file: its text, cited by paragraph, and its headers, footers and comments."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator

from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.blocks import Flow, OfficeLine
from ods_agent.sources.formats.office.equations import tex_of
from ods_agent.sources.formats.office.odt.styles import DRAW, OFFICE, STYLE, TABLE, TEXT, Count, OdtLook, OdtStyles
from ods_agent.sources.formats.office.packages import Element, Package, local_name
from ods_agent.sources.formats.signs import box, drawn
from ods_agent.sources.formats.writing import numbered, paragraph, table, title_of

_P, _H, _SPAN, _LIST, _STYLE_NAME = (TEXT + name for name in ("p", "h", "span", "list", "style-name"))
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_NOT_SHOWN = frozenset("ruby-text number script forms binary-data event-listeners".split())
_PLAIN = OdtLook()
_MOST_REPEATS = 64


def read_odt(url: str, body: bytes) -> Page:
    package = Package(body)
    if b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise OdsError(ErrorKind.UNREADABLE, "The ODT is encrypted. Save a copy without its password.")
    text = _OdtText(package)
    written = text.read()
    return blocks.page(url, title_of(written), blocks.margins(text.margins) + numbered(written), text.left_out)


class _OdtText:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.left_out: Counter[Omission] = Counter()
        self.left_out["macro"] += any(name.startswith("basic/") for name in package.names)
        self.margins: dict[str, list[str]] = {"header": [], "footer": [], "comment": []}
        self._due: list[str] = []  # notes, boxes and charts follow the paragraph or table that holds them
        self._counts: dict[str | Element | None, Count] = {}  # by a list's id, and the latest of each style
        self._headings = Count()
        self._deleting: set[str | None] = set()  # changes that keep their deleted text in place

    def read(self) -> list[str]:
        common, content = self._package.xml("styles.xml"), self._package.xml("content.xml")
        if not len(content):
            raise OdsError(ErrorKind.UNREADABLE, "The ODT is damaged or incomplete. Get a new copy.")
        self._controls = {each.get(_ID): each for form in content.iterfind("*/*/{*}forms") for each in form.iter()}
        changes = content.iterfind(f"*/*/{TEXT}tracked-changes/*[{TEXT}deletion]")
        self._deletions = {change.get(f"{TEXT}id") or change.get(_ID) for change in changes}
        self.left_out["deleted_text"] += len(self._deletions)
        self._styles = OdtStyles(*common.iterfind(f"{OFFICE}styles"), *common.iterfind(f"{OFFICE}automatic-styles"))
        for margin in common.iterfind(f"{OFFICE}master-styles/*/*"):
            if (place := local_name(margin)[:6]) in self.margins and margin.get(f"{STYLE}display") != "false":
                self.margins[place] += self._aside(margin)
        self._styles = OdtStyles(*common.iterfind(f"{OFFICE}styles"), *content.iterfind(f"{OFFICE}automatic-styles"))
        return self._flow(content.iterfind(f"{OFFICE}body/*"), Flow(has_titles=True)).blocks

    def _aside(self, holder: Iterable[Element]) -> list[str]:
        outer, self._due = self._due, []
        written, self._due = self._flow(holder, Flow()).blocks, outer
        return written

    def _flow(self, holder: Iterable[Element], flow: Flow, *, is_cell: bool = False, level: int = 0) -> Flow:
        for block in holder:
            if (tag := block.tag) in (_P, _H):
                self._paragraph(block, flow, None, level)
            elif tag == _LIST:
                self._list(block, flow, None, None, 1)
            elif tag == f"{TABLE}table":
                self._table(block, flow)
            elif str(tag).startswith(DRAW) or local_name(block).startswith("change"):
                self._special(block, line := OfficeLine(), _PLAIN)
                flow.paragraph(line)
            elif tag == f"{TEXT}numbered-paragraph":
                for each in block.iterchildren(_P, _H):
                    self._paragraph(each, flow, block.findtext(f"{TEXT}number", ""), level)
            elif block.get(f"{TEXT}display") == "none" or block.get(f"{TEXT}is-hidden") == "true":
                self.left_out["hidden_text"] += 1
            elif tag != f"{TEXT}tracked-changes":  # a section, an index or the like
                self._flow(block, flow, is_cell=is_cell, level=level)
            if self._due and not is_cell:
                flow.blocks += self._due
                self._due = []
        return flow

    def _paragraph(self, block: Element, flow: Flow, label: str | None, level: int) -> None:
        style, line, rank = block.get(_STYLE_NAME), OfficeLine(), 0
        self._inline(block, line, self._styles.look("paragraph", style, _PLAIN))
        if block.tag == _H:
            rank = min(int(block.get(f"{TEXT}outline-level", 1)), 10)
            is_counted = block.get(f"{TEXT}is-list-header") != "true"
            if not level and label is None and is_counted and self._styles.inherited(style, "list-style-name") != "":
                label = self._headings.next(self._styles.outline, rank, block.get(f"{TEXT}start-value"))
        elif style == "Title":
            rank = 1
        if not line.is_hidden:
            flow.paragraph(line, rank, label, level)

    def _list(self, listing: Element, flow: Flow, style: Element | None, count: Count | None, level: int) -> None:
        if (own := self._styles.list_style(listing.get(_STYLE_NAME))) is not None:
            style = own
        elif style is None and (first := next(listing.iter(_P, _H), None)) is not None:
            style = self._styles.list_style(self._styles.inherited(first.get(_STYLE_NAME), "list-style-name"))
        if count is None:
            continues = listing.get(f"{TEXT}continue-numbering") == "true"
            count = self._counts.get(listing.get(f"{TEXT}continue-list") or (style if continues else "")) or Count()
            self._counts[style] = self._counts[listing.get(_ID)] = count
        for item in listing:
            rest = item.iterchildren(_P, _H, _LIST)
            if item.tag == f"{TEXT}list-item" and (first := next(rest, None)) is not None:
                if first.tag == _LIST:
                    self._list(first, flow, style, count, level + 1)
                else:
                    self._paragraph(first, flow, count.next(style, level, item.get(f"{TEXT}start-value")), level)
            for block in rest:
                if block.tag == _LIST:
                    self._list(block, flow, style, count, level + 1)
                else:
                    self._paragraph(block, flow, None, level)
            flow.blocks += self._due
            self._due = []

    def _inline(self, holder: Element, line: OfficeLine, look: OdtLook) -> None:
        if text := holder.text:
            self._add(text, line, look)
        for child in holder:
            if child.tag == _SPAN:
                self._inline(child, line, self._styles.look("text", child.get(_STYLE_NAME), look))
            else:
                self._special(child, line, look)
            if text := child.tail:
                self._add(text, line, look)

    def _add(self, text: str, line: OfficeLine, look: OdtLook) -> None:
        if look.is_hidden or look.is_struck:
            line.omit("hidden_text" if look.is_hidden else "deleted_text", self.left_out)
        elif not self._deleting:
            text = drawn(text, look.font) if look.font else text
            line.add(look.shift.format(text) if look.shift else text, look.is_bold)

    def _special(self, element: Element, line: OfficeLine, look: OdtLook) -> None:
        name = local_name(element)
        if name in ("s", "tab", "line-break"):
            self._add(" ", line, look)
        elif name == "change-start":
            self._deleting |= {element.get(f"{TEXT}change-id")} & self._deletions
        elif name == "change-end":
            self._deleting.discard(element.get(f"{TEXT}change-id"))
        elif element.get(f"{TEXT}is-hidden") == "true" or element.get(f"{TEXT}display") == "none":
            line.omit("hidden_text", self.left_out)
            line.is_hidden |= name == "hidden-paragraph"
        elif look.is_hidden or look.is_struck or self._deleting:
            self._add("".join(element.itertext()), line, look)
        elif name == "note":
            self._due += self._aside(element.iterfind(f"{TEXT}note-body"))
        elif name == "annotation":
            author, words = element.findtext("{*}creator"), " ".join(self._aside(element))
            self.margins["comment"].append(paragraph(f"{author}: {words}" if author else words))
        elif name in ("fieldmark", "fieldmark-start", "control"):
            self._add(_entry_of(self._controls.get(element.get(f"{DRAW}control", ""), element)), line, look)
        elif str(element.tag).startswith(DRAW):
            self._drawing(element, line)
        elif name not in _NOT_SHOWN:  # a link, or a field with its value
            self._inline(element, line, look)

    def _drawing(self, shape: Element, line: OfficeLine) -> None:
        name = local_name(shape)
        if name in ("frame", "g", "a"):  # after a frame's content come pictures that stand in for it
            inner = [each for each in shape if str(each.tag).startswith((DRAW, TABLE))]
            for each in inner[: 1 if name == "frame" else None]:
                self._drawing(each, line)
        elif name == "object":
            self._object(shape, line)
        elif name in ("image", "object-ole", "plugin", "applet", "floating-frame"):
            self.left_out["picture" if name == "image" else "recording" if name == "plugin" else "embedded_object"] += 1
        elif written := self._aside([shape] if name == "table" else shape):
            self._due += written
        else:
            self.left_out["drawing"] += name not in ("text-box", "enhanced-geometry", "glue-point")

    def _object(self, holder: Element, line: OfficeLine) -> None:
        folder = holder.get("{http://www.w3.org/1999/xlink}href")
        content = self._package.xml(posixpath.normpath(f"{folder}/content.xml")) if folder else holder
        if (math := next(content.iter("{*}math"), None)) is not None:
            line.add(tex := tex_of(math), is_bold=False)
            self.left_out["equation"] += not tex
        elif (chart := content.find(f".//{OFFICE}chart")) is not None:
            self._due += (written := _chart_of(chart))
            self.left_out["chart"] += not written
        else:
            self.left_out["embedded_object"] += 1

    def _table(self, table: Element, flow: Flow) -> None:
        found = [list(_repeats(row, "columns")) for row in _repeats(self._rows(table), "rows")]
        if all(len(cells) < 2 for cells in found):  # it is only a frame
            self._flow((cell for cells in found for cell in cells), flow)
            return
        rows: list[list[str]] = []
        reaching: dict[int, tuple[int, str]] = {}  # by column: the row before which a merged cell ends, and its text
        is_bold = True
        for at, cells in enumerate(found):
            rows.append(texts := [])
            for column, cell in enumerate(cells):
                if cell.tag != f"{TABLE}covered-table-cell":
                    texts.append(blocks.cell((inner := self._flow(cell, Flow(), is_cell=True)).blocks))
                    reaching[column] = at + int(cell.get(f"{TABLE}number-rows-spanned", 1)), texts[-1]
                    is_bold &= at > 0 or inner.is_bold
                else:
                    end, above = reaching.get(column, (0, ""))
                    texts.append(blocks.repeated(above if at < end else texts[-1] if texts and not at else ""))
        flow.blocks += blocks.table(rows, is_headed=is_bold or table.find(f"{TABLE}table-header-rows") is not None)

    def _rows(self, holder: Element) -> Iterator[Element]:
        for child in holder:
            if child.tag != f"{TABLE}table-row":
                yield from self._rows(child)
            elif child.get(f"{TABLE}visibility") in ("collapse", "filter"):
                self.left_out["hidden_text"] += 1
            else:
                yield child


def _repeats(found: Iterable[Element], kind: str) -> Iterator[Element]:
    """Equal rows or cells may be written once. Only plain ones are repeated, or nested tables would multiply."""
    for each in found:
        count = int(each.get(f"{TABLE}number-{kind}-repeated", 1))
        is_plain = count > 1 and each.find(f".//{TABLE}table") is None
        yield from [each] * (min(count, _MOST_REPEATS) if is_plain else 1)


def _chart_of(chart: Element) -> list[str]:
    """Its titles, and the table of values that it keeps. These have no number format."""
    titles = (" ".join(title.itertext()) for title in chart.iter("{*}title", "{*}subtitle"))
    rows = [[_value(cell) for cell in row] for row in chart.iter(f"{TABLE}table-row")]
    return [*filter(None, map(paragraph, titles)), *table(rows, has_header=True)] if rows else []


def _value(cell: Element) -> str:
    return "" if cell.get(f"{OFFICE}value") == "NaN" else cell.findtext(f"{TEXT}p") or cell.get(f"{OFFICE}value", "")


def _entry_of(field: Element) -> str:
    """The state of a form's control, or of a field that came from Word."""
    own = _attributes(field)
    settings = [(each.get("name"), each.get("value", "")) for each in map(_attributes, field)]
    if own.get("type", "").endswith("FORMCHECKBOX"):
        return box(("Checkbox_Checked", "true") in settings)
    if own.get("type", "").endswith("FORMDROPDOWN"):
        entries = dict(enumerate(entry for name, entry in settings if name == "Dropdown_ListEntry"))
        return entries.get(int(dict(settings).get("Dropdown_Selected", 0)), "")
    if local_name(field) in ("checkbox", "radio"):
        state = own.get("current-state") or own.get("current-selected")
        return f"{box(state in ('checked', 'true'))} {own.get('label', '')} "
    if local_name(field) == "listbox":
        return ", ".join(each.get("label", "") for each in map(_attributes, field) if "current-selected" in each)
    return "" if local_name(field) == "password" else own.get("current-value") or own.get("label", "")


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: setting for key, setting in element.items()}
