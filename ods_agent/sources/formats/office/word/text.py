"""One part of a Word file, such as its body or a header, as the blocks of an outline."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ods_agent.core.records import Omission
from ods_agent.sources.formats import markup, writing
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.blocks import Flow, OfficeLine
from ods_agent.sources.formats.office.drawings import graphic_blocks
from ods_agent.sources.formats.office.equations import tex_of
from ods_agent.sources.formats.office.packages import Element, Package, Relation, local_name, related
from ods_agent.sources.formats.office.word.numbering import Numbering
from ods_agent.sources.formats.office.word.styles import (
    VAL,
    W,
    WordLook,
    WordStyles,
    is_on,
    settings_of,
    value,
    whole_number,
)
from ods_agent.sources.formats.signs import box, drawn, shown_by_field, sign_font

_P, _R, _T, _PPR, _RPR, _TBL, _TR, _TC = (W + name for name in "p r t pPr rPr tbl tr tc".split())
_PLAIN = {_P, _R, _PPR, _TBL, _TR, _TC}
_WRAPPERS = frozenset("ins moveTo smartTag customXml sdtContent dir bdo oMathPara".split())
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(\\l\s+)?"?([^"\s]+)', re.I)
_NOT_TEXT: dict[str, Omission] = {
    "pic": "picture", "imagedata": "picture", "contentPart": "drawing", "subDoc": "embedded_object",
}  # fmt: skip


@dataclass
class Shared:
    """What all the parts of a file have in common."""

    package: Package
    styles: WordStyles
    numbering: Numbering
    left_out: Counter[Omission]
    note: Callable[[str, str], list[str]]  # by its kind and id
    inserted: Callable[[str], list[str]]  # a file that lies whole in this one, by its part
    with_markup: bool
    notes: list[str] = field(default_factory=list)  # with markup, they are kept for the end


@dataclass
class _Field:
    form: Element | None
    code: list[str] = field(default_factory=list)
    result_at: int | None = None  # how many runs its paragraph had when its code ended


class Text:
    def __init__(self, shared: Shared, relations: dict[str, Relation]) -> None:
        self._shared, self._relations = shared, relations
        self._styles, self._left_out = shared.styles, shared.left_out
        self._due: list[str] = []  # notes, boxes and charts follow the paragraph or table that holds them
        self._fields: list[_Field] = []
        self._in_code = 0  # the open fields whose result has not begun
        self._table_style = ""

    def blocks(self, holder: Element, *, has_titles: bool = False) -> list[str]:
        flow = self._flow(holder, Flow(has_titles=has_titles), is_cell=False)
        self._left_out["other"] += self._in_code  # a field that never ends may have swallowed later ones
        return flow.blocks

    def _flow(self, holder: Element, flow: Flow, *, is_cell: bool) -> Flow:
        line = OfficeLine()
        for block in self._content(holder, line):
            if block.tag == _P:
                if not self._paragraph(block, line, flow):
                    continue
                line.reset()
            elif block.tag == _TBL:
                flow.blocks += self._table(block, flow.has_titles)
            elif block.tag == f"{W}altChunk":
                flow.blocks += self._shared.inserted(related(block, self._relations))
            else:
                self._inline(block, line, ("", self._styles.usual))
            if self._due and not is_cell:
                flow.blocks += self._due
                self._due = []
        if line.parts:
            flow.paragraph(line)
        return flow

    def _content(self, holder: Iterable[Element], line: OfficeLine) -> Iterator[Element]:
        """The children, with tracked changes accepted and whatever only wraps them taken off."""
        for child in holder:
            if child.tag in _PLAIN:
                yield child
            elif (name := local_name(child)) in _WRAPPERS:
                yield from self._content(child, line)
            elif name == "hyperlink":
                start = len(line.parts)
                yield from self._content(child, line)
                self._link(line, start, related(child, self._relations) or f"#{child.get(f'{W}anchor')}")
            elif name == "del":
                line.omit("deleted_text", self._left_out)
            elif name == "AlternateContent":
                yield from self._content(_chosen(child), line)
            elif name == "sdt":
                yield from self._content(self._control(child), line)
            elif name != "moveFrom":
                yield child

    def _link(self, line: OfficeLine, start: int, address: str) -> None:
        if self._shared.with_markup and address and line.parts[start:]:
            line.parts[start:] = [markup.link("".join(line.parts[start:]), address)]

    def _control(self, control: Element) -> Iterable[Element]:
        if (tick := control.find(f"{W}sdtPr/{{*}}checkbox/{{*}}checked")) is not None:
            if (shown := control.find(f"{W}sdtContent//{_R}")) is not None:  # any sign of any font may stand for it
                shown.clear()
                shown.append(text := shown.makeelement(_T))
                text.text = box(not {"1", "true"}.isdisjoint(tick.values()))
        elif (properties := control.find(f"{W}sdtPr")) is not None and is_on(properties, "showingPlcHdr"):
            self._left_out["other"] += 1  # a prompt such as "Choose an item", which nobody entered
            for run in list(control.iter(_R)):
                run.clear()
        return control.iterfind(f"{W}sdtContent")

    def _paragraph(self, paragraph: Element, line: OfficeLine, flow: Flow) -> bool:
        """Whether it ends here. If its mark was deleted, the next one continues it."""
        style, own, mark = self._styles.usual, {}, None
        for child in self._content(paragraph, line):
            if (tag := child.tag) == _R:
                self._run(child, line, (self._table_style, style))
            elif tag == _PPR:
                own = settings_of(child)
                style = own.get("pStyle", style)
                mark = next(child.iterchildren(_RPR), None)
            else:
                self._inline(child, line, (self._table_style, style))
        marked = settings_of(mark)
        if "del" in marked or "moveFrom" in marked:
            return False
        settings, label, level = self._styles.settings(style) | own, None, 0
        if "numId" in settings and (line.parts or self._styles.look(("", style), mark).omitted != "hidden_text"):
            label, level = self._shared.numbering.count(settings["numId"], settings.get("ilvl"), style)
        rank = whole_number(settings.get("outlineLvl"), 9)
        heading = rank + 1 if 0 <= rank < 9 else 0
        if self._shared.with_markup:
            _add_with_markup(flow, line, settings.get("role"), heading, label, level)
        else:
            flow.paragraph(line, heading, label, level)
        return True

    def _inline(self, element: Element, line: OfficeLine, around: tuple[str, str]) -> None:
        name = local_name(element)
        if name == "r":
            self._run(element, line, around)
        elif name == "oMath":
            for run in list(element.iter("{*}r")):
                if omitted := self._styles.look(around, run.find(_RPR)).omitted:
                    line.omit(omitted, self._left_out)
                    run.clear()
            tex = tex_of(element)
            line.add(f" {tex}" if line.parts and line.parts[-1].endswith("$") else tex, is_bold=False)
            self._left_out["equation"] += not tex and any(text.strip() for text in element.itertext())
        elif name in ("fldSimple", "rubyBase"):
            start, code = len(line.parts), element.get(f"{W}instr", "")
            for child in self._content(element, line):
                self._inline(child, line, around)
            self._link(line, start, _address_in(code))
            if not len(element):
                line.add(_unsaved_result(code, None))
        elif name in _NOT_TEXT:
            self._left_out[_NOT_TEXT[name]] += 1

    def _run(self, run: Element, line: OfficeLine, around: tuple[str, str]) -> None:
        parts = run[:]
        look = self._styles.look(around, parts.pop(0) if parts and parts[0].tag == _RPR else None)
        for part in parts:
            if part.tag == _T:
                if (text := part.text) and look.font:
                    text = drawn(text, look.font)
            else:
                text = self._special(part, line, look, around)
            if not text:
                continue
            # A field's code is its instructions and the results of fields inside them. Plain text is never code.
            if self._in_code and (len(self._fields) > 1 or part.tag != _T):
                self._fields[-1].code.append(text)
            elif look.omitted:
                line.omit(look.omitted, self._left_out)
            else:
                line.add(look.form.format(text) if look.form else text, look.is_bold)

    def _special(self, part: Element, line: OfficeLine, look: WordLook, around: tuple[str, str]) -> str:
        """The text of whatever else a run may hold."""
        match name := local_name(part):
            case "sym":
                char = chr(int(part.get(f"{W}char", "FFFD")[:4], 16))
                return drawn(char, font) if (font := sign_font(part.get(f"{W}font"))) else char
            case "fldChar":
                return self._field(part, line)
            case "instrText" if self._in_code:
                return part.text or ""
            case "footnoteReference" | "endnoteReference" | "drawing" | "pict" | "object" if look.omitted:
                line.omit(look.omitted, self._left_out)
            case "footnoteReference" | "endnoteReference":
                self._note(name.removesuffix("Reference"), part.get(f"{W}id", ""), line)
            case "drawing" | "pict" | "object" | "contentPart":
                self._drawing(part)
            case "AlternateContent":
                return "".join(self._special(each, line, look, around) for each in _chosen(part))
            case "t":
                return part.text or ""
            case "ruby" if not look.omitted:  # the small letters above only say how it is spoken
                for base in part.iterfind(f"{W}rubyBase"):
                    self._inline(base, line, around)
            case "br" | "cr" if self._shared.with_markup:
                return markup.LINE_BREAK
        return _CHARACTERS.get(name, "")

    def _note(self, kind: str, key: str, line: OfficeLine) -> None:
        note = self._shared.note(kind, key)
        if self._shared.with_markup:
            # By name, since its number may also be that of an entry in a list of sources.
            line.add(mark := markup.MARKDOWN.format(f"[^{kind}-{key}]"))
            self._shared.notes += [f"{mark}: {' '.join(note).replace(markup.LINE_BREAK, ' ')}"] if note else []
        else:
            self._due += note

    def _field(self, mark: Element, line: OfficeLine) -> str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(_Field(mark.find(f"{W}ffData")))
            self._in_code += 1
        elif self._fields:
            if (open_field := self._fields[-1]).result_at is None:
                self._in_code -= 1
                open_field.result_at = len(line.parts)
            if kind == "end":
                code = "".join(self._fields.pop().code)
                if open_field.result_at == len(line.parts):
                    return _unsaved_result(code, open_field.form)
                self._link(line, open_field.result_at, _address_in(code))
        return ""

    def _drawing(self, drawing: Element) -> None:
        before, waiting = (len(self._due), self._left_out.total()), [drawing]
        while waiting:
            name = local_name(element := waiting.pop())
            if _is_hidden(element):
                self._left_out["hidden_text"] += 1
            elif name == "object":
                is_equation = any("Equation" in part.get("ProgID", "") for part in element)
                self._left_out["equation" if is_equation else "embedded_object"] += 1
            elif name == "txbxContent":
                self._due += Text(self._shared, self._relations).blocks(element)
            elif name in ("chart", "relIds") and not self._shared.with_markup:  # its labels claim nothing
                self._due += graphic_blocks(element, self._shared.package, self._relations, self._left_out)
            elif name == "textpath" and (
                art := OfficeLine([element.get("string", "")]).text()
            ):  # WordArt, or a watermark
                self._due.append(art)
            elif name in _NOT_TEXT:
                self._left_out[_NOT_TEXT[name]] += 1
            else:
                waiting += reversed(_chosen(element) if name == "AlternateContent" else element)
        self._left_out["drawing"] += before == (len(self._due), self._left_out.total())

    def _table(self, table: Element, has_titles: bool) -> list[str]:
        outer, properties = self._table_style, table.find(f"{W}tblPr")
        self._table_style = "" if properties is None else value(properties, "tblStyle")
        found = [
            (row, [cell for cell in self._content(row, OfficeLine()) if cell.tag == _TC])
            for row in self._content(table, OfficeLine())
            if row.tag == _TR and self._is_shown(row)
        ]
        is_named = self._shared.with_markup and found and "tblHeader" in _properties(found[0][0], "trPr")
        if all(len(cells) < 2 for _, cells in found) and not is_named:  # it is only a frame
            flows = [self._flow(c, Flow(has_titles=has_titles), is_cell=False) for _, cells in found for c in cells]
            written = [block for flow in flows for block in flow.blocks]
        else:
            written = self._grid(found)
        self._table_style = outer
        return written

    def _is_shown(self, row: Element) -> bool:
        if not (properties := _properties(row, "trPr")):
            return True
        self._left_out["deleted_text"] += (is_deleted := "del" in properties)
        self._left_out["hidden_text"] += (is_hidden := properties.get("hidden") in ("", "1", "true", "on"))
        return not is_deleted and not is_hidden

    def _grid(self, found: list[tuple[Element, list[Element]]]) -> list[str]:
        rows: list[list[str]] = []
        is_bold = True
        for row, cells in found:
            texts = [""] * min(whole_number(_properties(row, "trPr").get("gridBefore")), blocks.MOST_SPANNED)
            for cell in cells:
                properties, flow = _properties(cell, "tcPr"), self._flow(cell, Flow(), is_cell=True)
                text = "" if "cellDel" in properties else blocks.cell(flow.blocks)
                is_bold &= bool(rows) or flow.is_bold
                if properties.get("vMerge") in ("", "continue") and rows and len(texts) < len(rows[-1]):
                    text = blocks.repeated(rows[-1][len(texts)]) or text
                texts.append(text)
                if "gridSpan" in properties:
                    span = min(whole_number(properties["gridSpan"]), blocks.MOST_SPANNED)
                    texts += ["" if rows else blocks.repeated(text)] * (span - 1)
            rows.append(texts)
        return blocks.table(rows, is_headed=is_bold or "tblHeader" in _properties(found[0][0], "trPr"))


def _add_with_markup(
    flow: Flow, line: OfficeLine, role: str | None, heading: int, label: str | None, level: int
) -> None:
    """Only a list's plain number is kept, which a citation may name. Any other would be taken for part of a claim."""
    text = "".join(line.parts)
    if role == "code":
        flow.blocks.append(writing.code(text.replace(markup.LINE_BREAK, "\n")))
    elif text.strip():
        if label:
            number = re.fullmatch(r"\D*(\d+)\D*", label)
            label = f"{number[1]}." if number and not heading else ""
        opening = markup.QUOTED if role == "quote" else markup.PLAIN
        flow.paragraph(OfficeLine([opening, text], is_bold=False), heading, label, level)


def _address_in(code: str) -> str:
    found = _LINK_FIELD.match(code)
    return "#" * bool(found[1]) + found[2] if found else ""


def _properties(holder: Element, name: str) -> dict[str, str]:
    found = next(holder.iterchildren(W + name), ())
    return {local_name(each): each.get(VAL, "") for each in found}


def _chosen(alternatives: Element) -> list[Element]:
    """The same thing is there twice: for a new Word, and for an old one. Only a symbol is plainer in the old form."""
    forms = [form[:] for form in alternatives] or [[]]
    return forms[-1] if any(local_name(each) == "symEx" for each in forms[0]) else forms[0]


def _is_hidden(shape: Element) -> bool:
    named = shape.find("{*}docPr") if local_name(shape) in ("anchor", "inline") else shape.find("{*}cNvPr")
    is_off = named is not None and named.get("hidden") in ("1", "true")
    return is_off or "visibility:hidden" in shape.get("style", "").replace(" ", "")


def _unsaved_result(code: str, form: Element | None) -> str:
    """What a field shows when no result is saved with it: a form's box or choice, a symbol, or an old equation."""
    if form is not None and (tick := form.find(f"{W}checkBox")) is not None:
        return box(is_on(tick, "checked" if value(tick, "checked") else "default"))
    if form is not None and (choices := form.find(f"{W}ddList")) is not None:
        entries = dict(enumerate(entry.get(VAL, "") for entry in choices.iterfind(f"{W}listEntry")))
        return entries.get(whole_number(value(choices, "result") or value(choices, "default")), "")
    return shown_by_field(code)
