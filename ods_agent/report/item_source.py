"""A table of items as a source, for the writer to cite and for SQL to run over."""

from ods_agent.core.items import ItemRow, ItemTable
from ods_agent.core.records import Page
from ods_agent.core.text import ITEM_TABLES, one_line
from ods_agent.evidence.places import without_marks
from ods_agent.language import say
from ods_agent.report.item_coverage import coverage_in_words, why_empty
from ods_agent.tables.results import as_table


def table_page(table: ItemTable, language: str) -> Page:
    """A cell with no value is empty, and so NULL. A last column says why."""
    columns = ["file" if table.of == "files" else "item", *(field.name for field in table.fields), "missing"]
    rows = [[row.item, *(cell.value for cell in row.cells), _missing(table, row, language)] for row in table.rows]
    questions = [f"- {without_marks(one_line(f'{field.name}: {field.question}'))}" for field in table.fields]
    about = coverage_in_words(table, language)
    if table.of == "names":
        about += f" {say(language, 'each_open_list')}"
    text = "\n\n".join(["\n".join(questions), about, as_table(columns, rows)])
    return Page(url=ITEM_TABLES + table.name, title=say(language, f"table_of_{table.of}"), text=text)


def _missing(table: ItemTable, row: ItemRow, language: str) -> str:
    reasons = {
        f.name: why_empty(cell, row, language)
        for f, cell in zip(table.fields, row.cells, strict=True)
        if not cell.value
    }
    return "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
