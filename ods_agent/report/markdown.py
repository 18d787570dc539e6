"""A report as Markdown, in which text from users, pages and models stays text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from textwrap import indent
from urllib.parse import quote

from ods_agent.citations.inline_markdown import escape
from ods_agent.core.cite_styles import STYLED_BY_ODS
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Report, Sentence
from ods_agent.core.text import columns, file_name, is_web_address, one_line, shorten
from ods_agent.evidence.coverage import left_out_in_words
from ods_agent.evidence.outline import row_of
from ods_agent.evidence.places import in_file_order, say_place
from ods_agent.language import say
from ods_agent.report.attached import (
    ShownCell,
    ShownComparison,
    ShownDifference,
    ShownTable,
    shown_comparisons,
    shown_tables,
)
from ods_agent.report.quoter import LEAD_COLUMNS
from ods_agent.report.references.entries import Piece, cautions_of, entries_of

_STARTS_BLOCK = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?= |$))")
_LONGEST_EDITS = 200  # characters


def to_markdown(report: Report) -> str:
    language = report.language
    parts = [
        *_laid_out(report.body, language),
        *(part for table in shown_tables(report) for part in _table(table, language)),
        *(part for comparison in shown_comparisons(report) for part in _comparison(comparison, language)),
        *_laid_out(closing_blocks(report), language),
    ]
    text = f"# {escape(report.title)}{''.join(parts)}\n"
    if cited := [source for source in report.marked_sources() if source.cited]:
        facts, entries = facts_of_sources(report), entries_of(report)
        text += f"\n{STYLED_BY_ODS}\n" if report.cite else ""
        text += f"\n## {say(language, 'sources')}\n\n"
        text += "".join(f"{_source(s, entries.get(s.id), facts[s.id], language)}\n" for s in cited)
    return text


def closing_blocks(report: Report) -> list[Block]:
    """Its gaps and its notes."""
    heading = [Block(kind="heading", text=say(report.language, "gaps"))] if report.gaps else []
    gaps = [Block(kind="item", text=gap) for gap in report.gaps]
    return heading + gaps + [Block(kind="note", text=note) for note in report.notes + legend(report)]


def sign_of(sentence: Sentence) -> str:
    return "†" if sentence.is_claim and sentence.state == "unchecked" else ""


def legend(report: Report) -> list[str]:
    """What the sign in the report means."""
    return [say(report.language, "unchecked")] if any(map(sign_of, report.sentences)) else []


def lead_of(report: Report) -> str:
    """The opening as plain text, to about `LEAD_COLUMNS` columns of whole sentences."""
    lead, blocks = "", lead_blocks(report)
    has_nothing_else = all(sentence.contradicted for block in blocks for sentence in block.sentences)
    for block in blocks:
        lead += f" {block.text}"
        for sentence in block.sentences:
            if columns(lead) < LEAD_COLUMNS and (has_nothing_else or not sentence.contradicted):
                label = sentence.label and sentence.label + say(report.language, "colon")
                lead += f" {label}{shorten(sentence.text, LEAD_COLUMNS) if block.kind == 'code' else sentence.text}"
                if sentence.verdict == "unsupported":
                    lead += f" ({say(report.language, 'unsupported')})"
    return lead.strip()


def lead_blocks(report: Report) -> list[Block]:
    """The first block, and the list, table or code that it opens or announces."""
    lead = report.body[:1]
    last = lead[0].sentences[-1].text if lead and lead[0].sentences else ""
    if lead and (lead[0].kind in ("item", "header") or last.endswith((":", "："))):
        for block in report.body[1:]:
            if block.kind not in ("item", "header", "row", "code"):
                break
            lead.append(block)
    return lead


def _laid_out(blocks: list[Block], language: str) -> Iterator[str]:
    """Each block with the space before it, indented under the items that it lies within."""
    margins: list[int] = []  # the width of each open item's marker
    before, width = "", 0
    for block in blocks:
        del margins[block.depth :]
        width = len(block.cells) or width
        tight = block.kind == "row" or block.kind == before == "item"
        yield ("\n" if tight else "\n\n") + indent(_block(block, language, width), " " * sum(margins))
        if block.kind == "item":
            margins.append(len(block.marker) + 1)
        before = block.kind


def _block(block: Block, language: str, table_width: int) -> str:
    match block.kind:
        case "code":
            code = block.text or block.sentences[0].text
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            marks = "".join(_marks(sentence, language) for sentence in block.sentences).strip()
            return f"{fence}{block.language}\n{code}\n{fence}\n{marks}".rstrip()
        case "header":
            return f"{_row(block.cells)}\n|{'---|' * table_width}"
        case "row":
            cells = (block.sentences[0].cells + [""] * table_width)[:table_width]
            return _row([*cells[:-1], cells[-1] + _marks(block.sentences[0], language)])
    opening = {"heading": "#" * block.level + " ", "item": f"{block.marker} ", "note": "> "}.get(block.kind, "")
    written = [escape(block.text)] if block.text else []
    for sentence in block.sentences:
        label = sentence.label and f"*{escape(sentence.label)}*{say(language, 'colon')}"
        marks = "" if block.copied and sentence is not block.sentences[-1] else _marks(sentence, language)
        written.append(label + (sentence.markup or escape(sentence.text)) + marks)
    return opening + _STARTS_BLOCK.sub(r"\1\\\2", " ".join(written))


def _row(cells: list[str]) -> str:
    return row_of(cell.strip() for cell in cells)


def _marks(sentence: Sentence, language: str) -> str:
    marks = "".join(f"[{number}]" for number in sentence.sources) + sign_of(sentence)
    if sentence.verdict == "unsupported":
        marks += f" **⚠ {say(language, 'unsupported')}{say(language, 'colon')}{escape(sentence.reason or '')}**"
    return f" {marks.strip()}" if marks else ""


def _table(table: ShownTable, language: str) -> Iterator[str]:
    colon = say(language, "colon")

    def written(cell: ShownCell) -> str:
        words = colon.join(filter(None, [cell.remark and f"*{escape(cell.remark)}*", escape(cell.value)]))
        return f"{words} [{cell.citation.source}]" if cell.citation else words

    notes = [" ".join(table.remarks), *(name + colon + question for name, question in table.questions)]
    blocks = [Block(kind="heading", text=table.heading), *(Block(kind="note", text=note) for note in notes)]
    yield from _laid_out([*blocks, Block(kind="header", cells=list(map(escape, table.header)))], language)
    yield from (f"\n{_row([escape(item), *map(written, cells)])}" for item, cells in table.rows)


def _comparison(comparison: ShownComparison, language: str) -> Iterator[str]:
    colon = say(language, "colon")
    notes = [Block(kind="note", text=remark) for remark in comparison.remarks]
    yield from _laid_out([Block(kind="heading", text=comparison.heading), *notes], language)
    for heading, differences in comparison.groups:
        yield f"\n\n### {escape(heading)}\n" if heading else "\n"
        for one in differences:
            yield f"\n- **{one.label}**" if one.numbers else f"\n- {one.label}"
            yield f" ({escape(one.where)})" if one.where else ""
            if one.old and one.new:
                yield colon + escape(edits) if (edits := _edits(one, language)) else ""
                yield f"\n  - {say(language, 'old_wording')}{colon}{escape(one.old)}"
                yield f"\n  - {say(language, 'new_wording')}{colon}{escape(one.new)}"
            else:
                yield colon + escape(one.old or one.new)
    if comparison.moved:
        moved = [Block(kind="item", text=heading) for heading in comparison.moved]
        yield from _laid_out([Block(kind="heading", level=3, text=say(language, "moved_sections")), *moved], language)


def _edits(difference: ShownDifference, language: str) -> str:
    """The words that differ, if they are few: in plain text they are hard to find."""
    edits = []
    for is_same, run in groupby(difference.marked, lambda piece: piece[0] == "same"):
        pieces = list(run)
        old, new = ("".join(text for side, text in pieces if side == wanted).strip() for wanted in ("old", "new"))
        if not is_same and (old or new):
            quoted = [say(language, "quote", words) for words in (old, new) if words]
            edits.append(" → ".join(quoted) if old and new else f"{'+' if new else '−'}{quoted[0]}")
    listed = say(language, "semicolon").join(edits)
    return listed if len(listed) < min(_LONGEST_EDITS, len(difference.old + difference.new)) else ""


def _source(source: Source, entry: list[Piece] | None, facts: list[str], language: str) -> str:
    line = f"- [{source.id}] " + f"**⚠ {say(language, 'retracted')}** " * source.retracted
    line += "".join(_piece(piece, source) for piece in entry) if entry else escape(source.title)
    if source.query:
        sql = one_line(source.query.sql)
        fence = "`" * (1 + max(map(len, re.findall("`*", sql))))
        line += f", {fence} {sql} {fence}" if "`" in sql else f", `{sql}`"
    elif source.url and not entry:
        line += f", {_address(source.url)}"
    return f"{line} ({', '.join(map(escape, facts))})" if facts else line


def _piece(piece: Piece, source: Source) -> str:
    if piece.kind == "address":
        return _address(source.url)
    if piece.kind == "doi":
        return _address(piece.link) if is_web_address(piece.text) else f"[{escape(piece.text)}]({piece.link})"
    words = escape(piece.text)
    words = f"*{words}*" if words and piece.kind == "italic" else words
    return " " * piece.text.startswith(" ") + words + " " * bool(words and piece.text.endswith(" "))


def _address(address: str) -> str:
    if is_web_address(address):
        return f"<{quote(address, safe='%/:?#[]@!$&()*+,;=')}>"
    return f"`{one_line(address).replace('`', chr(39))}`"


def facts_of_sources(report: Report) -> dict[int, list[str]]:
    """What the reader should know about each: where in it the claims and values stand, its date, how it was read."""
    places: dict[int, set[str]] = defaultdict(set)
    for claim in (s for block in report.body if not block.copied for s in block.sentences):
        if claim.place and claim.sources:
            places[claim.sources[0]].add(claim.place)
    for cell in (cell for table in report.tables for row in table.rows for cell in row.cells):
        if cell.citation and cell.citation.place:
            places[cell.citation.source].add(cell.citation.place)
    return {source.id: _facts(source, places[source.id], report) for source in report.sources}


def _facts(source: Source, places: set[str], report: Report) -> list[str]:
    facts = [say_place(report.language, place) for place in sorted(places, key=in_file_order)]
    if source.query:
        over = source.query.over.items()
        facts = [say(report.language, "over_rows", rows, file_name(address)) for address, rows in over]
    if source.published and not source.year:
        facts.append(str(source.published))
    if source.read_on:
        facts.append(say(report.language, "read_on", source.read_on))
    facts += cautions_of(source, report.language)
    if left_out := left_out_in_words(source, report.language):
        facts.append(left_out)
    if source.copy_of:
        original = next(other for other in report.sources if other.id == source.copy_of)
        facts.append(say(report.language, "copy_of", original.url))
    if source.copies:
        facts.append(say(report.language, "also_at", " ".join(source.copies)))
    return facts
