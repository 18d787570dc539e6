"""A report as Markdown, in which text from users, pages and models stays text."""

import re
from collections.abc import Iterator
from textwrap import indent
from urllib.parse import quote

from ods_agent.citations.inline_markdown import escape
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Report, Sentence
from ods_agent.core.text import columns, file_name, is_web_address, one_line, shorten
from ods_agent.evidence.coverage import left_out_in_words
from ods_agent.evidence.outline import row_of
from ods_agent.evidence.places import in_file_order, say_place
from ods_agent.language import say
from ods_agent.report.quoter import LEAD_COLUMNS

_STARTS_BLOCK = re.compile(r"^(\d*)([#+=-]|(?<=\d)[.)](?= |$))")


def to_markdown(report: Report) -> str:
    language, blocks = report.language, list(report.body)
    if report.gaps:
        blocks += [
            Block(kind="heading", text=say(language, "gaps")),
            *(Block(kind="item", text=g) for g in report.gaps),
        ]
    blocks += [Block(kind="note", text=note) for note in report.notes]
    blocks += [Block(kind="note", text=note) for note in legend(report)]
    text = f"# {escape(report.title)}{''.join(_laid_out(blocks, language))}\n"
    if cited := [source for source in report.marked_sources() if source.cited]:
        text += f"\n## {say(language, 'sources')}\n\n" + "".join(f"{_source(source, report)}\n" for source in cited)
    return text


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


def _source(source: Source, report: Report) -> str:
    line = f"- [{source.id}] {escape(source.title)}"
    if source.query:
        sql = one_line(source.query.sql)
        fence = "`" * (1 + max(map(len, re.findall("`*", sql))))
        line += f", {fence} {sql} {fence}" if "`" in sql else f", `{sql}`"
    elif is_web_address(source.url):
        line += f", <{quote(source.url, safe='%/:?#[]@!$&()*+,;=')}>"
    elif source.url:
        line += f", `{one_line(source.url).replace('`', chr(39))}`"
    facts = ", ".join(map(escape, source_facts(source, report)))
    return f"{line} ({facts})" if facts else line


def source_facts(source: Source, report: Report) -> list[str]:
    """What the reader should know about a source: where in it the claims stand, its date, how it was read."""
    claims = [s for block in report.body if not block.copied for s in block.sentences]
    places = {s.place for s in claims if s.place and s.sources[:1] == [source.id]}
    facts = [say_place(report.language, place) for place in sorted(places, key=in_file_order)]
    if source.query:
        over = source.query.over.items()
        facts = [say(report.language, "over_rows", rows, file_name(address)) for address, rows in over]
    if source.published:
        facts.append(str(source.published))
    if source.read_on:
        facts.append(say(report.language, "read_on", source.read_on))
    if source.snippet_only:
        facts.append(say(report.language, "snippet_only"))
    if left_out := left_out_in_words(source, report.language):
        facts.append(left_out)
    if source.copy_of:
        original = next(other for other in report.sources if other.id == source.copy_of)
        facts.append(say(report.language, "copy_of", original.url))
    if source.copies:
        facts.append(say(report.language, "also_at", " ".join(source.copies)))
    return facts
