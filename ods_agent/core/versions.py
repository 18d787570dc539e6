"""How two versions of a document differ."""

from typing import Literal

from ods_agent.core.base import Record


class Difference(Record):
    """A paragraph, list item, table row, heading or piece of code that is not the same in both."""

    kind: Literal["added", "removed", "changed"]
    old: str = ""
    new: str = ""
    marked: list[tuple[Literal["same", "old", "new"], str]] = []  # both texts as one, piece by piece
    numbers: bool = False  # a number, an amount or a date is among what changed
    headings: list[str] = []  # above it, outermost first, in the new version unless it was removed
    old_place: str = ""
    new_place: str = ""


class Comparison(Record):
    old: str  # its path or address
    new: str
    differences: list[Difference]  # in the order of the new version
    moved: list[str] = []  # the headings of sections that stand elsewhere, which is no difference
    same: int = 0  # how many blocks are in both
    notes: list[str] = []  # on what could not be read, and so was not compared
