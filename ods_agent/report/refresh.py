"""A refreshed report leads with what is new, what changed and what is gone."""

from collections.abc import Sequence

from ods_agent.citations.changes import Changes, Lapsed
from ods_agent.core.items import ItemTable
from ods_agent.core.records import Earlier, Status
from ods_agent.core.report import Block, Report
from ods_agent.language import say
from ods_agent.report.attached import why_empty
from ods_agent.report.markdown import lead_of
from ods_agent.report.quoter import Quoter


def with_changes_first(
    report: Report, changes: Changes, earlier: Earlier, unsearched: list[str], status: Status, *, from_skill: bool
) -> Report:
    language, quoter = report.language, Quoter(report.question, report.sources)
    unseen = [say(language, "not_compared", source.url) for source in changes.unseen]
    report.gaps += unseen
    # What still stands is carried along unseen, for the next refresh to compare with.
    report.carried = quoter.paragraph(changes.kept).sentences
    cells = [Block(kind="item", text=line) for line in _changed_cells(earlier.tables, report.tables, language)]
    if not (changes.new or changes.changed or changes.gone or cells):
        if status == "no_evidence" or (from_skill and lead_of(report) != earlier.answer):
            return report
        gaps = unsearched + unseen
        line = Block(kind="paragraph", text=say(language, "unchanged_as_seen" if gaps else "unchanged", earlier.day))
        return report.model_copy(
            update={"body": [line], "gaps": gaps, "notes": [], "carried": report.carried + report.sentences}
        )
    counts = say(
        language, "changes", earlier.day, len(changes.new), len(changes.changed) + len(cells), len(changes.gone)
    )
    changed: list[Block] = []
    for item in changes.changed:
        changed += [
            *quoter.items([item.now] if item.now else []),
            Block(kind="item", text=say(language, "was", item.quote)),
        ]
    gone = [_gone(item, language) for item in changes.gone]
    body = [Block(kind="paragraph", text=counts)]
    for name, items in {"new": quoter.items(changes.new), "changed": changed + cells, "gone": gone}.items():
        if items:
            body += [Block(kind="heading", text=say(language, name)), *items]
    report.body = [*body, Block(kind="heading", text=say(language, "today")), *report.body]
    return report


def _changed_cells(before: Sequence[ItemTable], now: Sequence[ItemTable], language: str) -> list[str]:
    old, new = (
        {
            (row.item, field.name): cell.value or why_empty(cell, row, language)
            for table in tables
            for row in table.rows
            for field, cell in zip(table.fields, row.cells, strict=True)
        }
        for tables in (before, now)
    )
    changed = (key for key in old | new if old.get(key) != new.get(key))
    return [say(language, "cell_changed", *key, old.get(key, "–"), new.get(key, "–")) for key in changed]


def _gone(item: Lapsed, language: str) -> Block:
    return Block(kind="item", text=say(language, "was_at", item.quote, item.source.url))
