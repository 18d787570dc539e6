"""anydoc's model of a document, as the blocks of an outline."""

from collections.abc import Iterator

import anydoc

from ods_agent.sources.formats import writing

_LONGEST_TITLE = 120
_BOLD_TITLE_LEVEL = 6
_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)


class RunningText:
    def __init__(self, document: anydoc.Document) -> None:
        self._notes = {note.id: note for note in document.notes}
        self._due: list[anydoc.Note] = []

    def blocks(self, blocks: list[anydoc.Block]) -> list[str]:
        """A footnote follows the block that refers to it."""
        written: list[str] = []
        for block in blocks:
            written += (
                [writing.heading(self._words(block.content), _BOLD_TITLE_LEVEL)]
                if _is_title(block)
                else self._block(block)
            )
            while self._due:
                written += self._each(self._due.pop(0).blocks)
        return [block for block in written if block]

    def _each(self, blocks: list[anydoc.Block]) -> list[str]:
        return [text for block in blocks for text in self._block(block) if text]

    def _block(self, block: anydoc.Block) -> list[str]:
        if block.kind == "heading":
            return [writing.heading(self._words(block.content), block.level or 1)]
        if block.kind == "code_block":
            return [writing.code(block.text or "")]
        if block.kind == "math":
            return [writing.paragraph(f"${block.text}$")]
        if listing := block.list:
            return list(self._list(listing))
        if table := block.table:
            return self._table(table)
        return [writing.paragraph(self._words(block.content)), *self._each(block.blocks or [])]

    def _words(self, inlines: list[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or []))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":  # what is struck out no longer holds
                return "" if inline.style and inline.style.strike else inline.text or ""
            case "math":
                return f"${inline.text}$"
            case "line_break":
                return "\n"
            case "checkbox":
                return "☒ " if inline.checked else "☐ "
            case "note_ref" if note := self._notes.pop(inline.note_id or "", None):
                self._due.append(note)
        return self._words(inline.content)

    def _list(self, listing: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listing.items, listing.start):
            first, *rest = self._each(item.blocks) or [""]
            label = writing.paragraph(item.marker_label or _label(listing.marker, number))
            if first.startswith(("#", "|", "`", "- ")):
                yield first
            elif first:
                is_marker = label.endswith(".") and label[:-1].isdecimal() and number < 1000
                yield f"{label} {first}" if is_marker else f"- {label} {first}" if label else f"- {first}"
            for block in rest:
                yield block if block.startswith("#") else "  " + block.replace("\n", "\n  ")

    def _table(self, table: anydoc.Table) -> list[str]:
        grid = table.grid
        cells = [[self._each(slot.cell.blocks) if slot.cell else [] for slot in row] for row in grid]
        if table.kind == "layout" or all(len(row) < 2 for row in cells):
            return [block for row in cells for cell in row for block in cell]
        rows = [[" ".join(block.lstrip("# ") for block in cell) for cell in row] for row in cells]
        for row, slots in enumerate(grid):
            for column, slot in enumerate(slots):
                if slot.origin_row is not None and slot.origin_col is not None and (slot.origin_row < row or not row):
                    rows[row][column] = rows[slot.origin_row][slot.origin_col][:_LONGEST_TITLE]
        # Few authors mark a header row as one. A table of two columns is as often a list of names and values.
        bold = all(_is_title(block) for slot in grid[0] if slot.cell for block in slot.cell.blocks)
        return writing.table(rows, has_header=bool(table.header_rows) or len(rows[0]) > 2 or bold)


def _is_title(block: anydoc.Block) -> bool:
    """Many authors write a title as a short bold paragraph."""
    runs = [run for run in block.content or [] if run.kind != "anchor" and not (run.text or "").isspace()]
    if block.kind != "paragraph" or not runs or not all(run.style and run.style.bold for run in runs):
        return False
    text = "".join(run.text or "" for run in runs).strip()
    return len(text) <= _LONGEST_TITLE and not text.endswith((".", "!", "。", "！"))


def _label(style: str, number: int) -> str:
    if style == "bullet":
        return ""
    label = str(number)
    if style.endswith("alpha") and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif style.endswith("roman") and 0 < number < 4000:
        label = ""
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    return f"{label.upper() if style.startswith('upper') else label}."
