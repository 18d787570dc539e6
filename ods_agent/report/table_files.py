"""A report's tables, each value with its source and quotation. The columns that code adds have fixed names."""

from collections.abc import Iterator
from io import BytesIO

from ods_agent.core.items import ItemTable
from ods_agent.core.records import Source, TableQuery
from ods_agent.core.report import Block
from ods_agent.core.text import printable
from ods_agent.core.versions import Comparison
from ods_agent.evidence.places import say_place
from ods_agent.language import label, say
from ods_agent.report.attached import ShownTable
from ods_agent.report.documents.handout import styled
from ods_agent.report.exports import NothingToSaveError
from ods_agent.report.grid import FIELD_COLUMNS, Grid, GridRow, number_in, write_csv
from ods_agent.report.html.panels import link_to
from ods_agent.report.sharing import SharedRun

_NARROW, _MIDDLE, _WIDE = 16, 30, 56
_OF_A_DIFFERENCE = {"change": 10, "numbers": 10, "section": _MIDDLE, "old": _WIDE, "new": _WIDE}


def tables_file(run: SharedRun, form: str) -> bytes:
    """`form` is csv or xlsx."""
    builder = _GridBuilder(run)
    if not (grids := list(builder.grids())):
        raise NothingToSaveError(run.folder, "has no table")
    if form == "csv":
        write_csv(file := BytesIO(), _one_below_another(grids))
        return file.getvalue()
    from ods_agent.report.workbook import workbook_of

    return workbook_of([*grids, *builder.notes()])


def _one_below_another(grids: list[Grid]) -> Iterator[list[str]]:
    for grid in grids:
        if grid is not grids[0]:
            yield []
        for values in ([name for name, _ in grid.columns], *(row.values for row in grid.rows)):
            yield ["" if value is None else printable(str(value)) for value in values]


class _GridBuilder:
    def __init__(self, run: SharedRun) -> None:
        self._run, self._language, self._clean, report = run, run.language, run.pathless, run.report
        self._origins = {source.id: run.origin_of(source) or run.pathless(source.title) for source in report.sources}
        self._links = {source.id: link_to(source) for source in report.sources}

    def grids(self) -> Iterator[Grid]:
        report = self._run.report
        yield from map(self._items, report.tables, self._run.tables)
        yield from map(self._differences, report.comparisons)
        for source in report.marked_sources():
            if source.query and source.cited and not self._run.guarded:
                yield self._result(source, source.query)
        written: list[list[Block]] = []
        for before, block in zip([None, *report.body], report.body, strict=False):
            if block.kind == "header" or (block.kind == "row" and not (before and before.kind in ("header", "row"))):
                written.append([])
            if block.kind in ("header", "row"):
                written[-1].append(block)
        yield from map(self._written, written)

    def notes(self) -> Iterator[Grid]:
        """What the report says around the tables that code attached, and no cell does."""
        colon, moved = say(self._language, "colon"), say(self._language, "moved_sections")
        notes = [(t.heading, note) for t in self._run.tables for note in [*t.remarks, *map(colon.join, t.questions)]]
        for shown in self._run.comparisons:
            notes += [(shown.heading, note) for note in [*shown.remarks, *(moved + colon + h for h in shown.moved)]]
        if notes:
            yield Grid(label(self._language, "sheet_notes"), [("table", _MIDDLE), ("note", 100)], map(GridRow, notes))

    def _items(self, table: ItemTable, shown: ShownTable) -> Grid:
        columns = [(field.name + end, width) for field in table.fields for end, width in FIELD_COLUMNS.items()]
        rows = []
        for item, cells in shown.rows:
            values, links = [item], {}
            for cell in cells:
                source = quote = place = ""
                if cited := cell.citation:
                    links[len(values) + 1] = self._links.get(cited.source, "")
                    source, quote = self._origins.get(cited.source, ""), self._clean(cited.quote)
                    place = say_place(self._language, cited.place)
                status = f"{cell.status}: {cell.remark}" if cell.remark else cell.status
                values += [number_in(cell.value), source, quote, status, place]
            rows.append(GridRow(values, links))
        return Grid(shown.heading, [("file" if table.of == "files" else "item", _MIDDLE), *columns], rows)

    def _differences(self, comparison: Comparison) -> Grid:
        rows = []
        for one in comparison.differences:
            places = [say_place(self._language, place) for place in (one.old_place, one.new_place)]
            numbers = "yes" if one.numbers else "no"
            rows.append(GridRow([one.kind, numbers, " › ".join(one.headings), one.old, one.new, *places]))
        columns = [*_OF_A_DIFFERENCE.items(), ("old_place", _NARROW), ("new_place", _NARROW)]
        return Grid(label(self._language, "sheet_differences"), columns, rows)

    def _result(self, source: Source, query: TableQuery) -> Grid:
        notes = list(query.notes)
        if query.count > len(query.rows):
            notes.append(say(self._language, "first_rows", len(query.rows), query.count))
        about = {"query": self._origins[source.id], "files": "\n".join(map(self._clean, query.over))}
        if notes:
            about["notes"] = self._clean(" ".join(dict.fromkeys(notes)))
        rows = [
            GridRow([*(self._clean(cell) if isinstance(cell, str) else cell for cell in row), *about.values()])
            for row in query.rows or [[None] * len(query.columns)]
        ]
        columns = [*((self._clean(name), _NARROW) for name in query.columns), *((name, _WIDE) for name in about)]
        return Grid(label(self._language, "sheet_result", source.id), columns, rows)

    def _written(self, blocks: list[Block]) -> Grid:
        sentences = [block.sentences[0] for block in blocks if block.kind == "row"]
        width = max([len(blocks[0].cells), *(len(sentence.cells) for sentence in sentences)])

        def plain(cells: list[str]) -> list[str]:
            return ["".join(span.text for span in styled(cell)) for cell in (cells + [""] * width)[:width]]

        rows = []
        for sentence in sentences:
            sources = "\n".join(self._origins.get(number, "") for number in sentence.sources)
            quotes = "\n".join(filter(None, (cited.quote for cited in sentence.passages))) or sentence.quote
            verdict, failed = sentence.state if sentence.is_claim else "", sentence.verdict == "unsupported"
            verdict += f": {sentence.reason}" if failed and sentence.reason else ""
            values = [*map(number_in, plain(sentence.cells)), sources, quotes, verdict]
            links = {width: self._links.get(sentence.sources[0], "")} if sentence.sources else {}
            rows.append(GridRow(values, links, range(width + 3) if failed else ()))
        columns = [*((name, 24) for name in plain(blocks[0].cells)), ("sources", _MIDDLE), ("quotes", _WIDE)]
        return Grid(label(self._language, "sheet_table"), [*columns, ("verdict", _NARROW)], rows)
