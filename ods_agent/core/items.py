"""The same questions asked of every item, and the table of the answers."""

from collections import Counter
from typing import Literal

from ods_agent.core.base import Record
from ods_agent.core.claims import Citation

# `unconfirmed`: the model gave a value, but the item lacks its quotation. `nearest`: with no model, the best passage.
CellState = Literal["found", "nearest", "not_stated", "unconfirmed", "unreadable", "not_reached"]


class ItemField(Record):
    name: str
    question: str


class Cell(Record):
    state: CellState = "not_reached"
    value: str = ""
    citation: Citation | None = None  # which every value has
    reason: str = ""  # why it has no value, if its state does not say it all


class ItemRow(Record):
    item: str  # a file's path, or a name
    other_names: list[str] = []
    cells: list[Cell]  # one for each field
    digest: str = ""  # of a file's text, by which a follow-up knows that its cells still hold
    in_part: bool = False  # the item was too long to be read whole, or some of it could not be read

    @property
    def was_read(self) -> bool:
        return not any(cell.state in ("unreadable", "not_reached") for cell in self.cells)


class ItemTable(Record):
    name: str  # in SQL
    of: Literal["files", "names"]
    fields: list[ItemField]
    rows: list[ItemRow] = []

    @property
    def states(self) -> Counter[CellState]:
        return Counter(cell.state for row in self.rows for cell in row.cells)
