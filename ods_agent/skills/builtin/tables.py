"""SQL over the tables of the given files, and of the pages that a run has read."""

import threading
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field

from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.records import Page, TableInfo
from ods_agent.core.steps import Recorder
from ods_agent.core.text import is_item_table, is_web_address, is_workbook
from ods_agent.skills.builtin.files import read_whole
from ods_agent.skills.context import Context
from ods_agent.skills.contract import Skill

if TYPE_CHECKING:
    from ods_agent.tables.catalog import SourceTable, TableCatalog

_PATHS = "A file within the given sources, or several"


class TablesInput(BaseModel):
    path: str | list[str] = Field(description=_PATHS)
    skip: int = Field(0, ge=0, description="So many of the first are not described again")


class ListTables(Skill):
    name = "list_tables"
    description = "Show the tables of a spreadsheet or document as CREATE TABLE statements, for query_table."
    input_model = TablesInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: TablesInput, context: Context) -> list[TableInfo]:
        paths = _listed(args.path)
        catalog = _catalog(paths, context)
        return [table for path in paths[args.skip :] for table in catalog.described(path)]

    def describe(self, data: list[dict[str, Any]]) -> str:
        return "\n\n".join(table["statement"] for table in data) or "It has no table."


class QueryInput(BaseModel):
    path: str | list[str] = Field(description=_PATHS)
    sql: str = Field(pattern=r"\S", max_length=10_000, description="One SELECT. A single table is also named data")
    most_rows: int = Field(1_000, ge=1, le=100_000, description="Of the result")
    explain_in: str | None = Field(None, description="A language, to be told in it what the query ran over")


class QueryTable(Skill):
    name = "query_table"
    description = "Run a read-only SQL query (SQLite) over the tables of a spreadsheet or document."
    input_model = QueryInput
    permissions = ("read_files",)
    routable = False

    def run(self, args: QueryInput, context: Context) -> dict[str, Any]:
        catalog = _catalog(_listed(args.path), context)
        if not catalog.tables:
            raise OdsError(ErrorKind.INVALID_INPUT, "It has no table. `ods skill run read_file` shows what is read.")
        query = catalog.query(args.sql, args.most_rows, args.explain_in or "en")
        if args.explain_in:
            return query.model_dump()
        return {"columns": query.columns, "rows": query.rows} | ({"notes": query.notes} if query.notes else {})

    def describe(self, data: dict[str, Any]) -> str:
        from ods_agent.tables.results import as_table

        return "\n".join([as_table(data["columns"], data["rows"]), *data.get("notes", [])])


class _Loaded:
    """The tables of each source, for as long as the run that read them."""

    def __init__(self, settings: Settings) -> None:
        self.lock = threading.Lock()
        self.by_run: WeakKeyDictionary[Recorder, dict[str, list[SourceTable]]] = WeakKeyDictionary()


def _listed(path: str | list[str]) -> list[str]:
    return [path] if isinstance(path, str) else list(dict.fromkeys(path))


def _catalog(paths: list[str], context: Context) -> "TableCatalog":
    from ods_agent.tables.catalog import SourceTable, TableCatalog
    from ods_agent.tables.finding import tables_in

    loaded, is_in_a_run = context.client(_Loaded), context.wiring.question is not None
    with loaded.lock:
        known = loaded.by_run.setdefault(context.recorder, {}) if is_in_a_run else {}
        for path in (path for path in paths if path not in known or is_item_table(path)):  # which grows
            try:
                page = _whole(path, context)
                unsaved = page.left_out.get("formula", 0)
                known[path] = [SourceTable(path, table, unsaved) for table in tables_in(page.text)]
            except OdsError as error:
                if not is_in_a_run:
                    raise OdsError(error.kind, f"Cannot read {path}: {error.message}") from None
                known[path] = []
                context.recorder.warn(f"The tables of {path} could not be read. {error.message}")
    return TableCatalog([known[path] for path in paths])


def _whole(address: str, context: Context) -> Page:
    """A run may have narrowed its own copy, and shows a workbook's numbers rounded."""
    page = context.wiring.pages.get(address)
    if page and not (page.narrowed or (is_workbook(address) and not is_web_address(address))):
        return page
    if is_web_address(address):
        if not page:
            raise OdsError(ErrorKind.DENIED, "It is no file. Save it, and give the file.")
        raise OdsError(ErrorKind.TOO_LARGE, "It is too large to keep whole. Save it, and give the file.")
    return read_whole(address, context, in_full=is_workbook(address))
