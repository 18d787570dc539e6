"""Which tables a model is told of."""

from ods_agent.core.records import TableInfo
from ods_agent.core.text import count_tokens, is_item_table, is_sheet, is_web_address, shorten
from ods_agent.decision.decider import Progress
from ods_agent.evidence.packing import inert_code
from ods_agent.language.words import terms

_OTHERS_TOKENS = 2_500  # for the tables within pages and documents
_WORTH_A_QUERY = 4  # rows, of a table on the web


def tables_to_offer(progress: Progress) -> list[TableInfo]:
    """A sheet always, since its rows need have no word of the question. Another table if it is in the evidence."""
    urls = {reading.number: reading.page.url for reading in progress.all_readings}
    seen = {(urls[e.source], b.text) for e in progress.evidence.excerpts for b in e.blocks if b.kind == "header"}
    all_rows = {reading.page.url for reading in progress.readings if reading.named and reading.is_mostly_rows}
    asked, used = set(terms(progress.request.question)), " ".join(progress.asked).lower()

    def fit(table: TableInfo) -> tuple[bool, int, int]:
        return table.name in used, len(asked.intersection(terms(table.statement))), table.size

    sheets, others, room = [], [], _OTHERS_TOKENS
    for table in sorted(progress.tables, key=fit, reverse=True):
        is_small = table.size < (_WORTH_A_QUERY if is_web_address(table.address) else 2)
        if is_sheet(table.address) or is_item_table(table.address) or table.address in all_rows:
            sheets.append(table)
        elif table.name in used or ((table.address, table.header) in seen and not is_small):
            others += [table] if room > 0 else []
            room -= count_tokens(table.statement)
    return sheets + others


def statements_of(progress: Progress, tokens: int) -> list[str]:
    """A statement that does not fit stands without most of its comments, or else cut short. The rest are named."""
    statements: list[str] = []
    unshown = []
    for table in tables_to_offer(progress):
        forms = [table.statement, "\n".join(table.statement.split("\n")[:2])]
        forms += [] if statements else [shorten(table.statement, tokens)]
        if statement := next((form for form in forms if count_tokens(form) <= tokens), ""):
            statements.append(inert_code(statement))
            tokens -= count_tokens(statement)
        else:
            unshown.append(table.name)
    if unshown:
        statements.append(f"-- Further tables, whose columns SELECT * shows: {shorten(', '.join(unshown), 600)}")
    return statements
