"""anydoc's model of a document, as the blocks of an outline."""

from collections import Counter

import anydoc

from ods_agent.core.records import Omission
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.blocks import Flow, OfficeLine
from ods_agent.sources.formats.office.numerals import numeral
from ods_agent.sources.formats.signs import box

_FIRST = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class RunningText:
    def __init__(
        self,
        document: anydoc.Document,
        left_out: Counter[Omission],
        *,
        italic: str = "",
        signs: dict[int, str] | None = None,
    ) -> None:
        """`italic` is the marks that italics stand for, and `signs` what single characters stand for."""
        self._notes = {note.id: note for note in document.notes}
        self._due: list[anydoc.Note] = []
        self._left_out, self._italic, self._signs = left_out, italic, signs

    def blocks(self, found: list[anydoc.Block], *, has_titles: bool = True) -> list[str]:
        """A footnote follows the block that refers to it."""
        flow = Flow(has_titles=has_titles)
        for block in found:
            self._block(block, flow)
            while self._due:
                flow.blocks += self._flow(self._due.pop(0).blocks).blocks
        return flow.blocks

    def _flow(self, found: list[anydoc.Block]) -> Flow:
        flow = Flow()
        for block in found:
            self._block(block, flow)
        return flow

    def _block(self, block: anydoc.Block, flow: Flow, label: str | None = None, level: int = 0) -> None:
        kind = block.kind
        if kind in ("paragraph", "heading"):
            flow.paragraph(self._line(block.content, OfficeLine()), block.level or 0, label, level)
        elif kind == "code_block":
            flow.blocks.append(writing.code(block.text or ""))
        elif kind == "math":
            flow.paragraph(OfficeLine([f"${block.text}$"], is_bold=False), 0, label, level)
        elif listing := block.list:
            for number, item in enumerate(listing.items, listing.start):
                written = numeral(number, _FIRST.get(listing.marker, ""))
                label = item.marker_label or (written and f"{written}.")
                for inner in item.blocks:
                    self._block(inner, flow, label, level + 1)
                    label = None
        elif table := block.table:
            self._table(table, flow)
        else:
            for inner in block.blocks or []:
                self._block(inner, flow, None, level)

    def _line(self, inlines: list[anydoc.Inline] | None, line: OfficeLine) -> OfficeLine:
        for inline in inlines or []:
            match inline.kind:
                case "text" if (text := inline.text) and (style := inline.style):
                    if style.strike:
                        line.omit("deleted_text", self._left_out)
                        continue
                    text = text.translate(self._signs) if self._signs else text
                    line.add(self._italic.format(text) if self._italic and style.italic else text, style.bold)
                case "math":
                    line.add(f"${inline.text}$", is_bold=False)
                case "line_break":
                    line.add("\n")
                case "checkbox":
                    line.add(f"{box(bool(inline.checked))} ")
                case "image":
                    self._left_out["picture"] += 1
                case "note_ref" if note := self._notes.pop(inline.note_id or "", None):
                    self._due.append(note)
                case "link":
                    self._line(inline.content, line)
        return line

    def _table(self, table: anydoc.Table, flow: Flow) -> None:
        grid = table.grid
        if table.kind == "layout" or all(len(row) < 2 for row in grid):
            for block in (block for row in grid for slot in row if slot.cell for block in slot.cell.blocks):
                self._block(block, flow)
            return
        rows: list[list[str]] = []
        is_bold = True
        for at, slots in enumerate(grid):
            rows.append(texts := [])
            for slot in slots:
                if cell := slot.cell:
                    texts.append(blocks.cell((inner := self._flow(cell.blocks)).blocks))
                    is_bold &= at > 0 or inner.is_bold
                elif (row := slot.origin_row or 0) < at or not at:
                    texts.append(blocks.repeated(rows[row][slot.origin_col or 0]))
                else:
                    texts.append("")
        flow.blocks += blocks.table(rows, is_headed=bool(table.header_rows) or is_bold)
