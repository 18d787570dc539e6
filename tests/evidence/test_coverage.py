"""Reading the whole when it fits, and saying what was not read."""

import json
import re
from pathlib import Path

import pytest
from documents import pdf

from ods_agent import Agent, ask

RENEWS = "This agreement renews automatically for one more year."
CLAUSE = "The supplier shall keep records of delivery number {0}, and show them to the buyer on request. "
WHICH = "Which contracts renew automatically?"


def contracts(count, clauses=2):
    Path("contracts").mkdir()
    for number in range(count):
        parts = [f"## Clause {n}\n\n{CLAUSE.format(n) * 5}" for n in range(clauses)]
        parts.insert(clauses // 2, f"## Term\n\n{RENEWS}")
        Path(f"contracts/c{number:02}.md").write_text("\n\n".join([f"# Supply agreement {number}", *parts]))


def orders(rows):
    lines = [f"A{number},Customer {number % 97},{number * 37 % 9000}" for number in range(rows)]
    Path("orders.csv").write_text("\n".join(["order,customer,amount", *lines]))


def sources_in(prompt):
    return re.findall(r"(?s)<source \[\d+\]>\n(.+?)\n(.+?)\n</source>", prompt)


@pytest.fixture
def large_window(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "128000")


def test_files_that_fit_are_simply_read_and_stand_first_in_every_prompt(model, large_window):
    contracts(25)
    model.defaults["text"] = "Each of these agreements goes on by itself. [1][25]"
    result = ask(WHICH, source="contracts", web=True)
    prompts = [model.prompts(kind)[0] for kind in ("AssessmentReply", "text", "JudgeReply")]
    whole = prompts[1][: prompts[1].rindex(RENEWS) + len(RENEWS)]
    assert (whole.count(RENEWS), all(prompt.startswith(whole) for prompt in prompts)) == (25, True)
    assert {source.coverage for source in result.sources if source.url.startswith("contracts")} == {1}


def test_two_versions_reach_the_writer_whatever_the_words_of_the_question(model):
    Path("old.md").write_text(f"{RENEWS}\n\nNotice is 30 days.")
    Path("new.md").write_text(f"{RENEWS}\n\nNotice is 60 days.")
    model.defaults["text"] = f"Notice is 30 days. [1] Notice is 60 days. [2] {RENEWS} [1] {RENEWS} [2]"
    result = ask("What changed between these two?", source=["old.md", "new.md"])
    assert [heading for heading, _ in sources_in(model.prompts("text")[0])] == ["old.md | whole", "new.md | whole"]
    assert (result.status, [claim.sources for claim in result.claims]) == ("answered", [[1], [2], [1], [2]])

    model.requests.clear()
    ask("What is the notice?", source=["old.md"])
    assert "AssessmentReply" not in model.kinds  # there is nothing to decide


def test_identical_files_are_two_sources(model):
    for name in ("a.md", "b.md"):
        Path(name).write_text(RENEWS)
    assert [source.url for source in ask(WHICH, source=["a.md", "b.md"]).sources] == ["a.md", "b.md"]
    assert model.prompts("text")[0].count(RENEWS) == 2


def test_large_files_that_share_no_word_with_the_question_still_reach_the_writer(model):
    contracts(2, clauses=80)
    ask("What changed between these two?", source=["contracts/c00.md", "contracts/c01.md"])
    assert len(sources_in(model.prompts("text")[0])) == 2


@pytest.mark.slow
def test_when_they_do_not_fit_every_file_gets_its_share_and_the_writer_is_told(model, large_window):
    contracts(40, clauses=20)
    result = ask(WHICH, source="contracts")
    shown = sources_in(model.prompts("text")[0])
    assert (len(shown), all(RENEWS in text for _, text in shown)) == (40, True)
    assert all(re.search(r"contracts/c\d\d\.md \| \d+ of 21 sections", heading) for heading, _ in shown)
    assert "40 of 40 files, 40 of them only in part" in model.prompts("text")[0]
    assert all(0 < source.coverage < 1 for source in result.sources)


@pytest.mark.parametrize("who", ["assessor", "writer"])
@pytest.mark.slow
def test_if_the_model_says_that_the_unread_part_matters_the_report_says_what_was_read(model, who):
    contracts(60, clauses=6)
    if who == "assessor":
        model.defaults["AssessmentReply"] = {"sufficient": False}
    else:
        model.defaults["text"] = f"{RENEWS} [1]\n\n## Gaps\n\n- The unread contracts may renew too."
    result = ask(WHICH, source="contracts")
    [told] = re.findall(r"\d+ of 60 files", model.prompts("text")[0])
    assert (result.status, told in result.report) == ("partial", True)


@pytest.mark.slow
def test_a_simple_fact_from_a_large_folder_is_answered_without_remark(model):
    contracts(60, clauses=6)
    result = ask("Does supply agreement 7 renew automatically?", source="contracts")
    assert (result.status, "Read for this report" in result.report) == ("answered", False)


@pytest.mark.parametrize("count", [3, 30])
def test_with_no_model_a_sample_of_like_files_is_never_answered(count):
    contracts(count)
    result = ask("Which agreement renews automatically?", source="contracts")
    assert result.status == "partial"
    assert ("of 30 files" in result.report) == (count == 30)


@pytest.mark.parametrize("rows", [9_000, 60_000])
@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.slow
def test_a_sample_of_a_tables_rows_is_never_answered(request, with_model, rows):
    orders(rows)
    model = request.getfixturevalue("model") if with_model else None
    if model:
        model.defaults["text"] = "The largest amount is 8,991. [1]"
    result = ask("What is the amount of order A4321?", source="orders.csv")
    [seen] = set(re.findall(rf"([\d,]+) of {rows:,} rows", result.report))
    assert result.status == "partial"
    share = int(seen.replace(",", "")) / rows if model else 1  # a profile runs over all
    assert result.sources[0].coverage == pytest.approx(share, abs=0.0001)
    assert not model or f"{seen} of {rows:,} rows" in model.prompts("text")[0]


def test_a_statement_is_found_by_its_name_and_stays_whole_across_its_pages(model, large_window, monkeypatch):
    monkeypatch.setenv("ODS_RESEARCH__SOURCE_TOKENS", "7000")
    prose = ["\n".join(CLAUSE.format(f"{page}x{line}") for line in range(40)) for page in range(12)]
    lines = [f"Item {chr(97 + n % 26) * (1 + n // 26)} {n + 1},{100 + n} {n + 2},{200 + n}" for n in range(80)]
    first = "\n".join(["Corve Mills", "Statement of Cash Flows", "2025 2024", *lines[:45]])
    other = "\n".join(["Corve Mills", "Balance Sheet", "At year end 2025", *(f"Stock {n} 77,7{n}0" for n in range(9))])
    Path("annual.pdf").write_bytes(
        pdf(*prose, first, "\n".join(["Cash Flows, continued", "2025 2024", *lines[45:]]), other)
    )
    ask("What does the cash flow statement show?", source="annual.pdf")
    written = model.prompts("text")[0]
    assert all(line in written for line in lines)


def test_a_window_of_4096_tokens_still_gets_a_whole_cited_report(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")
    contracts(30, clauses=6)
    result = ask(WHICH, source="contracts")
    assert (result.claims[0].verdict, result.warnings) == ("quoted", [])
    assert max(map(len, model.prompts())) < 3072 * 3.6
    assert sum(source.coverage > 0 for source in result.sources) == len(sources_in(model.prompts("text")[0]))


@pytest.mark.parametrize(
    ("settings", "window"),
    [
        ({"PRESET": "openai", "NAME": "gpt-4o"}, 128_000),
        ({"PRESET": "openai", "NAME": "gpt-4o", "CONTEXT_TOKENS": "9000"}, 9_000),
        ({"PRESET": "openai", "NAME": "gpt-4o", "PLAN_NAME": "unheard-of"}, 16_384),
        ({"PRESET": "ollama"}, 4_096),
        ({"NAME": "gpt-4o"}, 16_384),  # a name alone says nothing of a server
    ],
)
def test_the_window_is_that_of_the_setting_the_preset_or_the_price_list(model, monkeypatch, settings, window):
    for name, value in settings.items():
        monkeypatch.setenv(f"ODS_MODEL__{name}", value)
    result = ask("How tall is the Larkspur lighthouse?")
    assert json.loads(Path(result.run_dir, "run.json").read_bytes())["settings"]["model"]["context_tokens"] == window
    assert Agent().replay().report == result.report


STORY = [
    "The Corve viaduct reopened on 3 May after two years of repairs to its nine stone arches.",
    "Engineers replaced the drainage, and trains may now cross at full speed for the first time since the flood.",
    "The work was paid for by the county, and came in a little below its estimate.",
]


def test_copies_of_a_story_take_one_place_are_listed_together_and_confirm_nothing(web, model):
    copies = [web.page(f"/c{n}", f"Viaduct news {n}", *STORY, f"Printed by paper {n}.") for n in range(4)]
    copies.append(web.page("/mirror", "Viaduct news 0", *STORY, "Printed by paper 0."))
    web.page("/other", "Corve valley", "A footpath runs under the Corve viaduct, along the river.")
    web.rank = lambda query: ["/c0", "/c1", "/c2", "/c3", "/mirror", "/other"]
    model.defaults["text"] = f"{STORY[0]} [1][2]"
    result = ask("When did the Corve viaduct reopen?", pages_per_round=5)
    assert (model.prompts("text")[0].count(STORY[0]), "footpath" in model.prompts("text")[0]) == (1, True)
    [line] = [line for line in result.report.splitlines() if line.startswith("- [1]")]
    assert all(url in line for url in copies)
    assert "This rests on one source only." in result.risks


def test_pages_of_one_template_are_no_copies(web, model):
    for name in ("Alder", "Birch"):
        web.page(f"/{name}", name, *STORY, f"The {name} tunnel is closed.")
    web.rank = lambda query: ["/Alder", "/Birch"]
    result = ask("Which tunnels are closed?")
    assert [(source.copies, source.copy_of) for source in result.sources] == [([], None)] * 2
    assert all(f"The {name} tunnel" in model.prompts("text")[0] for name in ("Alder", "Birch"))


def test_copies_that_differ_by_their_datelines_are_copies(web, model):
    for number in range(3):
        web.page(f"/c{number}", f"Viaduct news {number}", f"CORVE (Wire {number}) - {STORY[0]}", *STORY[1:])
    ask("When did the Corve viaduct reopen?")
    assert model.prompts("text")[0].count(STORY[0]) == 1


def test_a_short_fact_that_is_true_of_several_subjects_is_kept_for_each(web, model):
    for name in ("Alder", "Birch"):
        about = f"The {name} router is sold in {name}ton. " * 9
        body = f"<h2>About</h2><p>{about}</p><h2>Wireless</h2><p>It has WPA3.</p>"
        web.route(f"/{name}", f"<html><title>{name} router</title><article>{body}</article></html>")
    web.rank = lambda query: ["/Alder", "/Birch"]
    ask("Which routers have WPA3?")
    assert model.prompts("text")[0].count("It has WPA3.") == 2


def reworded(count):
    """Only the first contract has the words of the question."""
    contracts(count, clauses=6)
    for path in sorted(Path("contracts").iterdir())[1:]:
        path.write_text(path.read_text().replace(RENEWS, "It rolls over for one more year."))


def test_with_no_model_the_one_file_that_matches_is_still_a_sample():
    reworded(12)
    result = ask("What renews automatically?", source="contracts")
    assert (result.status, "of 12 files" in result.report) == ("partial", True)


def test_a_like_file_gets_its_share_though_it_uses_other_words(model):
    reworded(20)
    ask("What renews automatically?", source="contracts")
    assert model.prompts("text")[0].count("It rolls over") == 19


def test_a_folder_with_no_word_of_the_question_still_reaches_the_writer(model):
    contracts(2, clauses=80)
    ask("What changed between these two?", source="contracts", depth="quick")
    assert len(sources_in(model.prompts("text")[0])) == 2


@pytest.mark.slow
def test_a_file_that_cannot_be_read_counts_among_those_that_were_not(model):
    contracts(3)
    Path("contracts/torn.pdf").write_bytes(b"%PDF-1.4 torn")
    ask(WHICH, source="contracts")
    result = ask(WHICH, source=["contracts/c00.md", "contracts/torn.pdf"])
    assert ["3 of 4 files" in prompt or "1 of 2 files" in prompt for prompt in model.prompts("text")] == [True, True]
    assert (result.status, "torn.pdf" in result.gaps[0]) == ("partial", True)


@pytest.mark.slow
def test_a_count_that_cites_no_row_still_rests_on_a_sample(model):
    rows = "\n".join(f"| order {number} | overdue |" for number in range(9000))
    Path("orders.md").write_text(f"These are the orders of the year.\n\n| order | state |\n|---|---|\n{rows}")
    model.defaults["text"] = "These are the orders of the year. [1]\n\n**Gaps**\n\n- Nothing on last year."
    first, second = ask("How many orders of the year are overdue?", source="orders.md").gaps
    assert (first, "of 9,000 rows" in second) == ("Nothing on last year.", True)


def test_a_refresh_sees_a_new_file_that_says_what_another_does(model):
    contracts(1)
    ask(WHICH, source="contracts")
    Path("contracts/c01.md").write_text(f"# Another agreement\n\n{RENEWS}")
    model.defaults["text"] = f"{RENEWS} [1] {RENEWS} [2]"
    assert "1 new" in Agent().refresh().report


def test_with_no_model_the_rows_that_are_not_printed_count_as_unread():
    rows = [f"{number},Wexford,{number * 37 % 991}" for number in range(1000, 1300)]
    Path("orders.csv").write_text("\n".join(["Order,Town,Amount", *rows]))
    result = ask("Which amount has order 1100?", source="orders.csv")
    printed = result.report.count("| Wexford |")
    assert (result.status, 0 < printed < 300) == ("partial", True)
    assert any("of 300 rows" in gap for gap in result.gaps)


def test_with_no_model_a_file_that_is_quoted_counts_as_read():
    contracts = Path(__file__).parents[2] / "examples" / "contracts"
    result = ask("What do we get if the web shop is down for a day?", source=str(contracts))
    cited = [source for source in result.sources if source.cited]
    assert len(cited) > 1 and all(source.coverage for source in cited)
