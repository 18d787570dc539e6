"""Tables of items and comparisons, in every form that a report takes."""

from ods_agent.core.claims import Citation
from ods_agent.core.items import Cell, ItemField, ItemRow, ItemTable
from ods_agent.core.records import Source
from ods_agent.core.report import Block, Report
from ods_agent.core.versions import Comparison, Difference
from ods_agent.report.markdown import to_markdown


def found(value, source, quote, state="found"):
    passage = Citation(source=source, text=f"Between the parties. {quote}. Signed.", quote=quote, place="line 3")
    return Cell(state=state, value=value, citation=passage)


def contracts(folder="/srv/legal/contracts"):
    lost = Cell(state="unreadable", reason=f"{folder}/c.pdf needs a password")
    cells = {
        "a.txt": [found("yes | <b>", 1, "It renews each year"), found("30", 1, "Notice is 30 days")],
        "old/b.txt": [found("=1+1", 2, "It ends in May"), Cell(state="not_stated")],
        "c.pdf": [lost, lost],
        "d.txt": [Cell(), Cell(state="unconfirmed", value="invented")],
    }
    table = ItemTable(
        name="items",
        of="files",
        fields=[ItemField(name="renews", question="Does it renew?"), ItemField(name="notice", question="How soon?")],
        rows=[ItemRow(item=f"{folder}/{name}", cells=row) for name, row in cells.items()],
    )
    sources = [Source(id=at, url=row.item, title=f"Contract {at}") for at, row in enumerate(table.rows[:2], 1)]
    body = [Block(kind="paragraph", text="One renews.")]
    return Report(title="Which renew?", language="en", body=body, sources=sources, tables=[table])


def versions():
    fee = Difference(
        kind="changed",
        old="The fee is 30 euros a month.",
        new="The fee is 45 euros a month.",
        marked=[("same", "The fee is "), ("old", "30"), ("new", "45"), ("same", " euros a month.")],
        numbers=True,
        headings=["Terms", "Fees"],
        old_place="page 2",
        new_place="page 3",
    )
    comparison = Comparison(
        old="/srv/legal/v1/lease.docx",
        new="/srv/legal/v2/lease.docx",
        differences=[
            fee,
            Difference(kind="removed", old="Pets are <i>allowed</i>.", headings=["Terms", "Fees"], old_place="page 2"),
            Difference(kind="added", new="Keys are returned.", headings=["End"], new_place="page 9"),
        ],
        moved=["Repairs"],
        notes=["A picture in /srv/legal/v2/lease.docx was not compared."],
    )
    body = [Block(kind="paragraph", text="Three differences.")]
    return Report(title="What changed?", language="en", body=body, comparisons=[comparison])


def test_markdown_has_the_whole_table_and_tells_the_kinds_of_missing_apart():
    text = to_markdown(contracts())
    assert "One renews.\n\n## File by file\n\n> The table covers 2 of 4 files; 1 could not be read;" in text
    assert "> notice: How soon?\n\n| File | renews | notice |\n|---|---|---|\n" in text
    assert "| a.txt | yes \\| \\<b\\> [1] | 30 [1] |\n| old/b.txt | =1+1 [2] | *does not say* |\n" in text
    assert "| c.pdf | *could not be read: /srv/legal/contracts/c.pdf needs a password* |" in text
    assert "| d.txt | *not reached* | *quotation not found* |" in text
    assert "- [1] Contract 1, `/srv/legal/contracts/a.txt` (line 3)" in text


def test_markdown_lists_each_difference_under_its_headings():
    assert to_markdown(versions()).partition("Three differences.\n\n")[2] == (
        "## Differences from v1/lease.docx to v2/lease.docx\n\n"
        "> A picture in /srv/legal/v2/lease.docx was not compared.\n\n"
        "### Terms › Fees\n\n"
        "- **Number changed** (page 2 → page 3): “30” → “45”\n"
        "  - Old: The fee is 30 euros a month.\n"
        "  - New: The fee is 45 euros a month.\n"
        "- Removed (page 2): Pets are \\<i\\>allowed\\</i\\>.\n\n"
        "### End\n\n- Added (page 9): Keys are returned.\n\n"
        "### Sections that moved\n\n- Repairs\n"
    )
