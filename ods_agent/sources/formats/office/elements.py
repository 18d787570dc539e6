"""office-oxide's elements, as the blocks of an outline."""

from collections.abc import Iterator

from ods_agent.sources.formats import writing
from ods_agent.sources.formats.office.native import Node


def blocks_of_elements(elements: list[Node]) -> list[str]:
    return [block for element in elements for block in _blocks(element) if block]


def _blocks(element: Node) -> list[str]:
    match element["type"]:
        case "heading":
            return [writing.heading(_words(element), element["level"])]
        case "paragraph":
            return [writing.paragraph(_words(element))]
        case "endnote":  # a comment
            author = element.get("author")
            return [writing.paragraph(f"{author}: {_words(element)}" if author else _words(element))]
        case "list":
            return list(_items(element, ""))
        case "table":
            rows = _rows(element)
            return writing.table(
                rows, has_header=bool(rows) and (element["rows"][0].get("is_header") or len(rows[0]) > 2)
            )
    content = element.get("content")
    return _with_chart_as_table(blocks_of_elements(content)) if isinstance(content, list) else []


def _with_chart_as_table(blocks: list[str]) -> list[str]:
    """A chart comes as "Categories: Q1, Q2" and "Riders: 120, 340", which parts each value from its name."""
    at = next((at for at, block in enumerate(blocks) if block.startswith("Categories: ")), len(blocks))
    series = [[name, *values.split(", ")] for name, _, values in (block.partition(": ") for block in blocks[at:])]
    if len(series) < 2 or any(len(values) != len(series[0]) for values in series):
        return blocks
    series[0][0] = ""
    return blocks[:at] + writing.table([list(row) for row in zip(*series, strict=True)], has_header=True)


def _words(node: Node) -> str:
    if node.get("type") == "text":
        text = "" if node.get("strikethrough") else str(node["text"])
        is_exponent = node.get("vertical_align") == "superscript" and text.lstrip("-−")[:1].isdigit()
        return f"^{text}" if is_exponent else text
    return "".join(map(_words, node.get("content") or node.get("items") or [])) + (
        "\n" if node.get("type") in ("paragraph", "line_break") else ""
    )


def _items(listing: Node, indent: str) -> Iterator[str]:
    for number, item in enumerate(listing["items"], listing.get("start_number") or 1):
        if text := writing.paragraph(_words(item)):
            yield f"{indent}{number}. {text}" if listing.get("ordered") else f"{indent}- {text}"
        if nested := item.get("nested"):
            yield from _items(nested, indent + "  ")


def _rows(table: Node) -> list[list[str]]:
    """A merged cell is listed once, and stands in each row that it reaches."""
    rows = []
    reaching: dict[int, tuple[int, str]] = {}  # by column: the last row that a cell reaches, and its text
    for number, row in enumerate(table["rows"]):
        waiting = row["cells"][::-1]
        cells: list[str] = []
        while (above := reaching.get(len(cells), (-1, "")))[0] >= number or waiting:
            if above[0] >= number:
                cells.append(above[1])
                continue
            cell = waiting.pop()
            for text in [_words(cell)] + [""] * (min(cell["col_span"], 30) - 1):
                reaching[len(cells)] = (number + cell["row_span"] - 1, text[:120])
                cells.append(text)
        rows.append(cells)
    return rows
