"""Cutting a page into excerpts. A list, a table or code stays whole, together with the words that lead into it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ods_agent.core.records import Excerpt, PageBlock
from ods_agent.evidence.outline import WARNING, lead_in
from ods_agent.evidence.places import is_same_part, lines_below
from ods_agent.language.sentences import sentence_spans

# Sizes are in bytes of UTF-8, by which a Chinese text and its English translation are about as long.
_USUAL = 900
_LARGEST = 4_000
_SMALL = 300  # a definition this short may share an excerpt with the next
_LONGEST_LEAD_IN = 400

_Blocks = list[PageBlock]


def excerpts_of(blocks: Iterable[PageBlock], source: int) -> list[Excerpt]:
    runs: list[_Blocks] = []
    for unit in _units(piece for block in blocks for piece in _within_size(block)):
        if _size(unit) > _LARGEST:
            runs += _divided(unit)
        elif runs and _may_join(runs[-1], unit):
            runs[-1] += unit
        else:
            runs.append(unit)
    return [Excerpt(tuple(run), source, position) for position, run in enumerate(runs)]


def has_warning(excerpt: Excerpt) -> bool:
    labels = (*excerpt.labels[-1:], *(block.text for block in excerpt.blocks if block.kind == "text"))
    return any(map(WARNING.match, labels))


def _size(blocks: _Blocks) -> int:
    return sum(len(block.text.encode(errors="replace")) for block in blocks)


def _is_under(block: PageBlock, labels: tuple[str, ...]) -> bool:
    return block.labels[: len(labels)] == labels


def _in_section(block: PageBlock, first: PageBlock) -> bool:
    """Whether no heading stands between them. A term adds a label too, but indents what it defines."""
    return block.labels == first.labels or (_is_under(block, first.labels) and block.depth > first.depth)


def _units(blocks: Iterable[PageBlock]) -> Iterator[_Blocks]:
    """Runs of blocks that make sense only together."""
    unit: _Blocks = []
    list_depth: int | None = None
    for block in blocks:
        in_item = list_depth is not None and block.depth > list_depth
        needs_lead_in = block.kind != "text" or block.marker or in_item
        if unit and not (_in_section(block, unit[0]) and (needs_lead_in or _leads_into(unit[-1], block))):
            yield unit
            unit, list_depth = [], None
        unit.append(block)
        if block.marker and list_depth is None:
            list_depth = block.depth
    if unit:
        yield unit


def _leads_into(before: PageBlock, block: PageBlock) -> bool:
    return before.kind == "text" and not before.marker and block.depth >= before.depth and bool(lead_in(before.text))


def _may_join(run: _Blocks, unit: _Blocks) -> bool:
    defines_a_term = len(unit[-1].labels) > len(unit[0].labels) and not unit[0].text.endswith((":", "："))
    if not _in_section(unit[0], run[0]) or (defines_a_term and _size(run) > _SMALL):
        return False
    return is_same_part(run[-1].place, unit[0].place) and _size(run) + _size(unit) <= _USUAL


def _divided(unit: _Blocks) -> Iterator[_Blocks]:
    """A long list or table in runs of whole items or rows, each under the lead-in and the header again."""
    first = unit[0]
    introduces = first.kind == "text" and not first.marker and _size([first]) <= _LONGEST_LEAD_IN
    lead = [first] if introduces else []
    header: _Blocks = []
    list_depth = min((block.depth for block in unit if block.marker), default=None)
    run: _Blocks = []
    size = 0
    for block in unit:
        in_item = list_depth is not None and block.depth > list_depth
        after_lead_in = bool(run) and (
            run[-1].kind == "header" or (block.kind != "text" and _leads_into(run[-1], block))
        )
        if run and size + _size([block]) > (_LARGEST if in_item or after_lead_in or run == lead else _USUAL):
            yield run
            run, size = lead + header if block.kind == "row" else list(lead), 0
        if block.kind != "row":
            header = [block] if block.kind == "header" else []
        run.append(block)
        size += _size([block])
    yield run


def _within_size(block: PageBlock) -> Iterator[PageBlock]:
    """A very long paragraph is cut between sentences, and very long code between lines."""
    if _size([block]) <= _LARGEST:
        yield block
        return
    block = replace(block, kind="code" if block.kind == "code" else "text")  # half a row is no row
    pieces = block.text.splitlines(keepends=True) if block.kind == "code" else [block.text]
    pieces = [piece[start:end] for piece in pieces for start, end in _spans(piece)]
    text, line = "", 0
    for at, piece in enumerate(pieces, 1):
        text += piece
        if len(text.encode(errors="replace")) >= _USUAL or at == len(pieces):
            blank_lines = len(text) - len(text.lstrip("\n"))
            yield replace(block, text=text.strip("\n"), place=lines_below(block.place, line + blank_lines))
            block, line, text = replace(block, marker=""), line + text.count("\n"), ""


def _spans(text: str) -> Iterable[tuple[int, int]]:
    return sentence_spans(text) if len(text) > _USUAL else [(0, len(text))]
