"""How every kind of document writes its paragraphs, lists and tables into an outline."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.signs import UNKNOWN, spelled

BOLD_TITLE_LEVEL = 6
MOST_SPANNED = 64  # columns; a table in Word has no more
_LONGEST_TITLE = 120
_MARKER = re.compile(r"\d{1,3}[.)]")


@dataclass(slots=True)
class OfficeLine:
    """The runs of one paragraph, as they are found."""

    parts: list[str] = field(default_factory=list)
    is_bold: bool = True  # all of it, so far
    is_hidden: bool = False  # as a whole
    omitting: Omission | None = None  # runs that follow each other count as one passage

    def omit(self, kind: Omission, left_out: Counter[Omission]) -> None:
        left_out[kind] += self.omitting != kind
        self.omitting = kind

    def add(self, text: str, is_bold: bool = True) -> None:
        self.parts.append(text)
        if not text.isspace():
            self.omitting = None
            if not is_bold:
                self.is_bold = False

    def reset(self) -> None:
        self.parts, self.is_bold, self.omitting = [], True, None

    def text(self) -> str:
        text = "".join(self.parts).strip(" ")
        is_clean = text.isprintable() and text[:1].isalnum() and "  " not in text and "<" not in text  # as most are
        return text if is_clean else writing.paragraph(spelled(text))


class Flow:
    """The blocks of a text, a cell or a note."""

    def __init__(self, *, has_titles: bool = False) -> None:
        """Only the main text `has_titles`: one in a box or note would label what comes after that."""
        self.blocks: list[str] = []
        self.is_bold = True
        self.has_titles = has_titles
        self._open_levels: list[int] = []

    def paragraph(self, line: OfficeLine, heading: int = 0, label: str | None = None, level: int = 0) -> None:
        """`label` is the number of a list's item or of a heading, and is empty for a bullet."""
        if not (text := line.text()):
            return
        self.is_bold &= line.is_bold
        if self.has_titles and label is None and not heading and not level and line.is_bold and is_title(text):
            heading = BOLD_TITLE_LEVEL
        if heading and self.has_titles:
            self._open_levels = []
            self.blocks.append(writing.heading(f"{label or ''} {text}", heading))
        elif label is None:
            self._open_levels = [above for above in self._open_levels if above <= level] if level else []
            self.blocks.append("  " * len(self._open_levels) + text)  # with a level, it continues an item
        else:
            self._open_levels = [*(above for above in self._open_levels if above < level), level]
            self.blocks.append("  " * (len(self._open_levels) - 1) + item(label, text))


def is_title(bold_text: str) -> bool:
    """Many authors write a title as a short bold paragraph."""
    return len(bold_text) <= _LONGEST_TITLE and not bold_text.endswith((".", "!", "。", "！"))


def item(label: str, text: str) -> str:
    if not label:
        return f"- {text}"
    return f"{label} {text}" if _MARKER.fullmatch(label) else f"- {writing.paragraph(label)} {text}"


def cell(blocks: list[str]) -> str:
    """A dash before a number would be a minus, so an item gets a bullet."""
    if len(blocks) == 1 and blocks[0][0] not in "#- ":
        return blocks[0]
    texts = (block.lstrip("# ") for block in blocks)
    return " ".join(f"•{text[1:]}" if len(blocks) > 1 and text.startswith("- ") else text for text in texts)


def repeated(text: str) -> str:
    """A merged cell, for the further rows or columns that it reaches. It is never cut inside a number."""
    return text if len(text) <= _LONGEST_TITLE else text[:_LONGEST_TITLE].rpartition(" ")[0] + "…"


def table(rows: list[list[str]], *, is_headed: bool) -> list[str]:
    """Few authors mark a header row as one. A table of two columns is as often a list of names and values."""
    return writing.table(rows, has_header=is_headed or (bool(rows) and len(rows[0]) > 2))


def margins(found: Mapping[str, list[str]]) -> str:
    """Headers, footers and comments. They come first, so as to stand under none of the text's headings."""
    return "".join(writing.placed(list(dict.fromkeys(blocks)), place) for place, blocks in found.items())


def page(url: str, title: str, text: str, left_out: Counter[Omission]) -> Page:
    left_out["character"] += text.count(UNKNOWN)
    return Page(url=url, title=title.partition("\n")[0], text=text.rstrip(), left_out=dict(left_out))
