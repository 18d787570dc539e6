import random
import time
from pathlib import Path

import openpyxl
import pytest
from documents import docx, pdf

from ods_agent import Agent
from ods_agent.sources.formats import read_page
from ods_agent.versions.comparison import compare_pages


def compare(old, new, names="a.md b.md"):
    bodies = (body.encode() if isinstance(body, str) else body for body in (old, new))
    return compare_pages(*map(read_page, names.split(), bodies))


def changes(*versions):
    marks = {"same": "{}", "old": "[-{}]", "new": "[+{}]"}
    found = compare(*versions).differences
    return ["".join(marks[kind].format(text) for kind, text in one.marked).replace(" ]", "]") for one in found]


def table(*rows):
    return "\n".join(f"| {row.replace(',', ' | ')} |" for row in (rows[0], "---,---", *rows[1:]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('- He said "stop" - it\'s late.\n- Go...', "1. Go…\n2. He said “stop” — it’s late."),
        ("# Fees\n\nPay it. Then wait.", "### FEES\n\nPay it.\n\nThen wait."),
        ("# A\n\nPay now.\n\n# B\n\nWait here.", "A\n\nPay now.\n\nB\n\nWait here."),
        (
            "# 1 Fees\n\n1.1 Pay as clauses 2.1 and 1.1 say.\n\n# 2 Term\n\n2.1 It renews.",
            "# 1 Term\n\n1.1 It renews.\n\n# 2 Fees\n\n2.1 Pay as clauses 1.1 and 2.1 say.",
        ),
        (
            "第七条 甲方应按第八条付款。\n\n第八条 合同期限为一年。",
            "第八条 合同期限为一年。\n\n第九条 甲方应按第八条付款。",
        ),
        ("第一条 甲方应按第二条付款。\n\n第二条 期限为一年。", "第一条 期限为一年。\n\n第二条 甲方应按第一条付款。"),
        ("Contents\n\n1. Fees ..... 2\n\n# 1. Fees\n\nPay.", "Contents\n\n3. Fees ..... 14\n\n# 3. Fees\n\nPay."),
        (table("No.,Name,Fee", "1,Ann,5", "2,Bo,6"), table("No.,Fee,Name", "1,6,Bo", "2,5,Ann")),
        (table("No.,Name", "1,Ann", "2,Bo"), "No. Name\n\n| 1 | Bo |\n| 2 | Ann |"),
        ("# Article 1\n\nPay now.\n\n# Article 2\n\nWait.", "# Article 1\n\nWait.\n\n# Article 2\n\nPay now."),
    ],
)
def test_form_order_and_numbering_are_no_difference(old, new):
    assert changes(old, new) == changes(new, old) == []


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("It is due.", "It is not due.", ["It is [+not]due."]),
        ("Keep at 5 C.", "Keep at -5 C.", ["Keep at [+-]5 C."]),
        ("Take 15 mg.", "Take 1.5 mg.", ["Take [-15][+1.5]mg."]),
        ("2.5 GB is the limit.", "3.5 GB is the limit.", ["[-2.5][+3.5]GB is the limit."]),
        ("30 Days are given.", "60 Days are given.", ["[-30][+60]Days are given."]),
        ("# 30 Day Notice\n\nWrite.", "# 60 Day Notice\n\nWrite.", ["[-30][+60]Day Notice"]),
        ("See clause 2.", "See clause 3.", ["See clause [-2][+3]."]),
        ("甲方应在三十日内付款。", "甲方不应在六十日内付款。", ["甲方[+不]应在[-三][+六]十日内付款。"]),
        (table("Year,Fee", "1,5", "2,6"), table("Year,Fee", "1,5", "3,6"), ["Year: [-2][+3]; Fee: 6"]),
        (
            table("Name,Fee", "Ann,5", "Bo,6"),
            table("Name,Fee", "Ann,6", "Bo,5"),
            ["Name: Ann; Fee: [-5][+6]", "Name: Bo; Fee: [-6][+5]"],
        ),
        (table("Name,Fee", "Ann,5"), table("Name,Price", "Ann,5"), ["Name | [-Fee][+Price]"]),
        (
            table("Name,Fee", "Ann,5"),
            table("Name,Fee,Tax", "Ann,5,1"),
            ["Name | Fee [+| Tax]", "Name: Ann; Fee: 5; Tax: [-(empty)][+1]"],
        ),
        (
            "# Gold\n\n## Fee\n\nIt is $5.\n\n# Tin\n\n## Fee\n\nIt is $6.",
            "# Gold\n\n## Fee\n\nIt is $6.\n\n# Tin\n\n## Fee\n\nIt is $5.",
            ["It is $[-5][+6].", "It is $[-6][+5]."],
        ),
        (
            "We shall:\n\n- pay\n- insure\n\nYou shall:\n\n- wait",
            "We shall:\n\n- pay\n\nYou shall:\n\n- wait\n- insure",
            ["[-insure]", "[+insure]"],
        ),
        ("# Fees\n\nPay now.", "# Fees\n\nPay now.\n\n# Reserved", ["[+Reserved]"]),
        ("Pay the fee now.", "Pay the fee now.\n\nPay the fee now.", ["[+Pay the fee now.]"]),
        ("The fee is due now.", "The fee is due now.\n\nThe fee is due.", ["[+The fee is due.]"]),
        ("```py\nif a:\n  b\nc\n```", "```py\nif a:\n  b\n  c\n```", ["[-c\n][+  c]"]),
    ],
)
def test_every_change_is_marked(old, new, shown):
    assert changes(old, new) == shown


def test_a_change_in_a_moved_section_shows_only_its_sentence():
    long = " ".join(f"Crate {number} is inspected by the carrier." for number in range(12))
    old = f"# 1. Crates\n\n{long}\n\n# 2. Fees\n\nPay.\n\n# 3. Term\n\nWait."
    new = f"# 1. Fees\n\nPay.\n\n# 2. Term\n\nWait.\n\n# 3. Crates\n\n{long.replace('Crate 7', 'Crate 70')}"
    found = compare(old, new)
    (one,) = found.differences
    assert (one.old, one.numbers) == ("Crate 7 is inspected by the carrier.", True)
    assert (one.headings, one.old_place, one.new_place) == (["3. Crates"], "line 3", "line 11")
    assert (found.moved, found.same) == (["3. Crates"], 5)


def test_one_of_many_paragraphs_that_are_the_same_is_found_in_its_place():
    old = ["Each party bears its own costs."] * 60
    new = [*old[:37], "Each party bears all costs.", *old[38:]]
    (one,) = compare("\n\n".join(old), "\n\n".join(new)).differences
    assert (one.kind, one.old_place, one.new_place, one.numbers) == ("changed", "line 75", "line 75", False)


def test_word_against_a_pdf_that_breaks_the_paragraph():
    old = docx("# Fees", "The Customer shall pay each invoice that the Supplier sends within 30 days. Tax is extra.")
    new = pdf("Fees\n\nThe Customer shall pay each invoice that the", "Supplier sends within 45 days. Tax is extra.")
    found = compare(old, new, "a.docx b.pdf")
    assert [[piece for piece in one.marked if piece[0] != "same"] for one in found.differences] == [
        [("old", "30 "), ("new", "45 ")]
    ]


def test_a_paragraph_may_be_broken_anywhere():
    luck, words = random.Random(1), [f"w{a}{b}" for a in "abcdef" for b in "ghijklmn"]

    def broken(words):
        cuts = sorted(luck.sample(range(6, len(words), 6), luck.randint(0, 3)))
        return "\n\n".join(" ".join(words[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True))

    for _ in range(40):
        assert changes(broken(words), broken(words)) == []


def test_what_was_not_read_is_said():
    found = compare("<p>Pay now. <del>Or not.</del></p>", "Pay now.", "a.html b.md")
    assert (found.differences, "old version (a.html)" in found.notes[0], len(found.notes)) == ([], True, 1)


def test_a_csv_file_against_a_workbook_goes_by_values():
    book = openpyxl.Workbook()
    for row in (["Name", "Fee"], ["Bo", 7.001], ["Ann", 1200.5]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "$#,##0.00"
    book.save("new.xlsx")
    Path("old.csv").write_text("Name,Fee\nAnn,1200.50\nBo,7\n")
    data = Agent(source=["old.csv", "new.xlsx"]).run_skill("compare", {"old": "old.csv", "new": "new.xlsx"}).unwrap()
    assert [(one["old"], one["new"]) for one in data["differences"]] == [("Name: Bo; Fee: 7", "Name: Bo; Fee: 7.001")]


@pytest.mark.slow
def test_unrelated_tables_take_no_quadratic_time():
    old, new = (table("Id,Kind", *(f"{side}{at},bolt {side}" for at in range(3000))) for side in "ab")
    start = time.process_time()
    assert len(compare(old, new).differences) >= 3000
    assert time.process_time() - start < 3


def test_only_what_is_typed_at_the_command_line_needs_no_source(ods, web):
    Path("a.md").write_text("# Fees\n\nPay in 30 days.")
    Path("b.md").write_text("# Fees\n\nPay in 45 days.")
    shown = ods("skill", "run", "compare", "old=a.md", "new=b.md").stdout
    assert '# Fees\n\n- Changed. Old wording (line 3): "Pay in 30 days." New wording (line 3): "Pay in 45' in shown
    for new in ("b.md", f"{web.url}/b"):
        assert Agent(source="a.md").run_skill("compare", {"old": "a.md", "new": new}).error == "denied"
