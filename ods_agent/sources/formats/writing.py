"""A document's words as blocks of an outline, in which they cannot pass for markup."""

import re

from ods_agent.core.text import one_line, printable
from ods_agent.evidence.places import place_mark, without_marks

_MARKUP = re.compile(r"^(?:#+ |```+|~~~+|<!--|\||\s)+")


def paragraph(text: str) -> str:
    return _MARKUP.sub("", one_line(without_marks(one_line(text))))


def heading(text: str, level: int) -> str:
    words = paragraph(text)
    return f"{'#' * min(max(level, 1), 6)} {words}" if words else ""


def code(text: str, language: str = "") -> str:
    text = without_marks(printable(text))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    name = re.split(r"[^\w+#-]", language)[0]
    return f"{fence}{name}\n{text}\n{fence}"


def table(rows: list[list[str]], *, has_header: bool) -> list[str]:
    """One block for each row."""
    rows = [[one_line(without_marks(one_line(cell))).replace("|", "\\|") for cell in row] for row in rows]
    rows = [row for row in rows if any(row)]
    if len(rows) > 1 and len(set(rows[0]) - {""}) == 1 < len(set(rows[1]) - {""}) and rows[0][0]:
        return [paragraph(rows[0][0]), *_rows(rows[1:], has_header)]  # a title that spans the table
    return _rows(rows, has_header)


def _rows(rows: list[list[str]], has_header: bool) -> list[str]:
    written = [f"| {' | '.join(row)} |" for row in rows]
    if has_header and len(rows) > 1:
        written[0] += f"\n|{' --- |' * len(rows[0])}"
    return written


def placed(blocks: list[str], *steps: str) -> str:
    """The blocks under one mark, or nothing if they are empty."""
    text = "\n\n".join(filter(None, blocks)).replace(" |\n\n| ", " |\n| ")
    return f"{place_mark(*steps)}\n{text}\n\n" if text else ""


def numbered(blocks: list[str], *steps: str) -> str:
    """The blocks, each marked with its number as a paragraph."""
    return "".join(
        f"{place_mark(*steps, f'paragraph {number}')}\n{block}\n" + ("" if block.startswith("|") else "\n")
        for number, block in enumerate(filter(None, blocks), 1)
    )


def title_of(blocks: list[str]) -> str:
    return next((block.lstrip("# ") for block in blocks[:3] if re.match("#+ ", block)), "")
