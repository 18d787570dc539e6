"""Tables of items and comparisons, in every form that a report takes."""

import csv
from datetime import UTC, datetime, timedelta
from io import BytesIO, StringIO
from pathlib import Path

import docx
import openpyxl
import pytest
from lxml import html
from rich.console import Console
from rich.markdown import Markdown

from ods_agent import Agent, ask
from ods_agent.cli.saving import rendered
from ods_agent.cli.terminal_report import keep_tables_whole
from ods_agent.core.claims import Citation
from ods_agent.core.items import Cell, ItemField, ItemRow, ItemTable
from ods_agent.core.records import Source, TableQuery
from ods_agent.core.report import Block, Report, Sentence
from ods_agent.core.versions import Comparison, Difference
from ods_agent.decision.review.rules import redacted
from ods_agent.report.markdown import to_markdown
from ods_agent.runs.folder import RunFolder
from ods_agent.runs.schema import Step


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


@pytest.fixture
def stored(tmp_path):
    """Puts a report in the place of a real run's."""
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "plan.md").write_text("# Plan\n\nThe launch is in March.\n")
    result = ask("When is the launch?", source="notes")

    def store(report):
        folder = RunFolder(Path(result.run_dir))
        folder.save_report(result.model_copy(update={"report": to_markdown(report)}), report)
        return folder

    return store


def both():
    return contracts().model_copy(update={"comparisons": versions().comparisons})


def test_on_the_page_each_cell_opens_its_own_passage_and_differences_are_marked_up(stored):
    text = rendered(stored(both()), "html")
    page = html.fromstring(text)
    opened = [page.get_element_by_id(link[1:]) for link in page.xpath("//td/a[@class='cite opens']/@href")]
    assert [panel.findtext(".//mark") for panel in opened] == [
        "It renews each year", "Notice is 30 days", "It ends in May",
    ]  # fmt: skip
    assert page.xpath("//td/span[@class='words']/text()") == ["yes | <b>", "30", "=1+1"]
    assert page.xpath("//del/text()") == ["30", "Pets are <i>allowed</i>."]
    assert page.xpath("//*[@class='difference numbers']//ins/text()") == ["45"]
    assert "c.pdf needs a password" in text and "/srv/legal" not in text and "invented" not in text


def test_word_has_the_table_and_strikes_out_old_wording(stored):
    document = docx.Document(BytesIO(rendered(stored(both()), "docx")))
    assert [cell.text for cell in document.tables[0].rows[2].cells] == ["old/b.txt", "=1+1\xa0[2]", "does not say"]
    runs = [run for paragraph in document.paragraphs for run in paragraph.runs]
    assert [run.text for run in runs if run.font.strike] == ["30", "Pets are <i>allowed</i>."]
    assert [run.text for run in runs if run.underline] == ["45", "Keys are returned."]


def test_a_narrow_terminal_cuts_no_value_off():
    keep_tables_whole()
    console = Console(file=StringIO(), width=30)
    console.print(Markdown(f"| a | b |\n|---|---|\n| {'x' * 50} | {'y' * 50} |"))
    assert console.file.getvalue().count("x") == console.file.getvalue().count("y") == 50


def test_a_saved_table_can_be_checked(tmp_path):
    (tmp_path / "a.txt").write_text("It renews each year. Notice is 30 days.")
    found = Agent(no_model=True, source=str(tmp_path / "a.txt")).check(to_markdown(contracts(tmp_path)))
    assert [source.id for source in found.sources] == [1, 2]
    assert [1] in [claim.sources for claim in found.claims]


def test_what_is_private_is_taken_out_of_every_text_even_where_the_marks_cut_it_up():
    report, name = both(), "Ada Quillon"
    table, comparison = report.tables[0], report.comparisons[0]
    table.fields[0] = ItemField(name=name, question=name)
    table.rows[0] = ItemRow(item=name, other_names=[name], cells=[found(name, 1, name), Cell(reason=name)])
    marked = [("same", "Ada "), ("old", "Quillon"), ("new", "Smith")]
    comparison.differences += [Difference(kind="changed", old=name, new="Ada Smith", marked=marked, headings=[name])]
    comparison.moved = comparison.notes = [name]
    cleaned = redacted(report, "secrets", [name])
    assert "Quillon" not in cleaned.model_dump_json()
    assert "Ada Smith" in to_markdown(cleaned) and cleaned.comparisons[0].differences[0].marked


def test_after_a_reviewer_struck_words_out_a_cell_shows_only_its_quotation(stored):
    folder = stored(redacted(contracts(), "secrets", ["in May"]))
    next((folder.path / "steps").glob("*-review.json")).unlink()  # so nothing says that rules alone did it
    text = rendered(folder, "html")
    assert "Notice is 30 days" in text and "Between the parties" not in text and "in May" not in text


def test_the_steps_for_all_items_are_one_line(stored, ods):
    folder, start = stored(contracts()), datetime.now(UTC)
    for number in range(100, 140, 2):
        common = {"state": "fetch_detail", "key": "k", "input": {}, "started": start + timedelta(seconds=number)}
        spent = {"input_tokens": 100, "output_tokens": 5}
        folder.save_step(Step(number=number, kind="decision", name="ask_item", seconds=1, **common))
        folder.save_step(Step(number=number + 1, parent=number, kind="model", name="inner", output=spent, **common))
    shown = " ".join(ods("runs", "show", "last").stdout.split())
    assert "20.00 s ask_item (2,000 tokens in, 100 out, cost unknown) -> items: 20," in shown
    assert shown.count("ask_item") == 1 and "inner" not in shown
    page = rendered(folder, "html")
    assert page.count("Ask each item") == 1 and "Items: 20;" in page


def with_every_kind_of_table():
    report = both()
    report.tables[0].fields[0].name = "=renews"
    query = TableQuery(sql="SELECT 1", columns=["@n", "code"], rows=[[2.5, "007"]], count=1, over={"sales.csv": 9})
    report.sources.append(Source(id=3, url="", title="Query", query=query))
    row = Sentence(text="North 12.50", cells=["**North**", "12.50"], sources=[3], verdict="matches", quote="North")
    report.body += [Block(kind="header", cells=["Region", "Price"]), Block(kind="row", sentences=[row])]
    return report


def test_a_workbook_has_a_sheet_for_each_table_and_no_formula(stored):
    book = openpyxl.load_workbook(BytesIO(rendered(stored(with_every_kind_of_table()), "xlsx")))
    items, differences, result, written, notes = (list(sheet.values) for sheet in book)
    assert items[0][:3] == ("file", "=renews", "=renews_source")
    assert items[0][6:] == ("notice", "notice_source", "notice_quote", "notice_status", "notice_place")
    assert items[1][6:] == (30, "…/a.txt", "Notice is 30 days", "answered", "line 3")
    assert [row[-2][:20] for row in items[2:]] == [
        "no_evidence: does no",
        "unreadable: could no",
        "partial: quotation n",
    ]
    assert differences[1][:3] == ("changed", "yes", "Terms › Fees") and len(differences) == 4
    assert result == [("@n", "code", "query", "files"), (2.5, "007", "SELECT 1", "sales.csv")]
    assert written[1] == ("North", 12.5, "SELECT 1", "North", "matches")
    assert ("File by file", "notice: How soon?") in notes
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_csv_has_the_tables_one_after_another_and_is_no_source(stored, ods, tmp_path):
    stored(with_every_kind_of_table())
    ods("runs", "export", "last", "-o", "notes/out.csv")
    rows = list(csv.reader(StringIO((tmp_path / "notes/out.csv").read_text("utf-8-sig"))))
    assert rows[0][:2] == ["file", "'=renews"] and rows[2][1] == "'=1+1" and rows[1][6] == "30"
    assert [rows[at + 1][0] for at, row in enumerate(rows) if not row] == ["change", "'@n", "Region"]
    assert rows[-1][:2] == ["North", "12.50"]

    before = (tmp_path / "notes/out.csv").read_bytes()
    done = ods("ask", "When is the launch?", "--source", "notes", "-o", "notes/out.csv")
    assert "The launch is in March." in done.stdout and "1 written by ods" in done.stdout
    assert "has no table" in done.stderr and "Wrote" not in done.stderr
    assert (tmp_path / "notes/out.csv").read_bytes() == before

    (tmp_path / "notes/out.csv").write_bytes(before + b"mine")
    assert "never replaced" in ods("runs", "export", "last", "-o", "notes/out.csv", status=2).stderr
