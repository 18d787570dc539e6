"""Finding the sentence that answers: ranking, and the second round's queries."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ods_agent import Agent
from ods_agent.core.records import Hit, Page
from ods_agent.decision.research.pages import choose_pages
from ods_agent.evidence.indexed_page import Reading, passages_in_text
from ods_agent.evidence.leads import leads
from ods_agent.evidence.ranking import rank

ROOT = Path(__file__).resolve().parents[2]


def readings(*pages):
    return [
        Reading(number, Page(url=f"https://example.org/{number}", title=title, text=text))
        for number, (title, text) in enumerate(pages, 1)
    ]


def best_leads(question, pages):
    return leads(rank(question, pages), pages)


@pytest.mark.parametrize(
    ("question", "pages", "answer"),
    [
        (
            "Which Quill version added the inkwell module?",
            [
                ("Quill imports", "Changed in version 3.4: Module specs were reworked in Quill 3.4."),
                ("inkwell — Mixing ink", "# inkwell — Mixing ink\n\nNew in version 5.2.\n\nThis module mixes ink."),
            ],
            "5.2",
        ),
        (
            "quill default line terminator",
            [("Quill", "The default line width is 80.\n\nDialect.lineterminator\n\n  It defaults to CRLF.")],
            "CRLF",
        ),
        (
            "What does str.find return if the text is missing?",
            [
                (
                    "Types",
                    "str.index(sub)\n\n  Like find(), but fail if the text is missing.\n\n"
                    "str.find(sub)\n\n  Return -1 if sub is missing.",
                )
            ],
            "-1",
        ),
        (
            "What version control system does Quill use?",
            [
                (
                    "Quill",
                    "Quill does not use the Git version control system.\n\n"
                    "Quill uses the Fossil version control system.",
                )
            ],
            "Fossil",
        ),
        (
            "用哪个命令可以改变文件的所有者？",
            [
                (
                    "教程",
                    "文件的所有者可以把文件当做命令运行。\n\nchown(1) 用于修改文件的所有者。\n\n这个命令可以列出文件。",
                )
            ],
            "chown",
        ),
    ],
)
def test_the_answer_is_among_the_first_two(question, pages, answer):
    assert any(answer in passage.text for passage in best_leads(question, readings(*pages))[:2])


def test_a_title_on_its_own_line_heads_what_follows_but_a_table_title_only_its_table():
    outline = (
        "# Limits\n\nIntro.\n\n- Maximum Number Of Columns\n\nIt is 2000.\n\n### Table 1. Sizes\n\n| a | b |\n\nAfter."
    )
    labels = {passage.text: passage.labels for passage in passages_in_text(outline)}
    assert labels["It is 2000."] == labels["After."] == ("Limits", "Maximum Number Of Columns")
    assert labels["a | b"][-1] == "Table 1. Sizes"


def test_a_name_glued_to_its_number_is_the_same_name():
    pages = readings(("手机", "小米 MIX 4 采用骁龙处理器。"))
    assert rank("小米MIX4的处理器是什么", pages).words.unmentioned == []
    assert rank("小米MIX5的处理器是什么", pages).words.unmentioned == ["MIX5"]


def test_a_word_list_does_not_crowd_out_an_article():
    vocabulary = ["alder", "bridge", "open", "river", "stone", "1900", "toll"]
    word_list = "\n".join(itertools.islice(itertools.cycle(vocabulary), 50_000))
    pages = readings(("Words", word_list), ("History", "The bridge over the Alder was finished in 1932."))
    assert best_leads("When did the Alder bridge open?", pages)[0].source == 2


@pytest.mark.slow
def test_ranking_is_the_same_in_every_process():
    script = (
        "from test_ranking import *\n"
        "pages = readings(*((n, (ROOT / 'docs' / n).read_text('utf-8')) for n in ('runs.md', 'settings.md')))\n"
        "print([(p.source, p.position, p.score) for p in best_leads('Where is a run saved by default?', pages)])"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parent, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1


def test_the_second_round_follows_names_but_not_constants_or_months(web):
    web.page(
        "/film",
        "Salt Harbour",
        "Salt Harbour was directed by Mira Okonkwo in March (MAX_REELS, DVD).",
    )
    Agent().ask("Where was the director of Salt Harbour born?")
    later = " ".join(web.queries[1:])
    assert "Mira Okonkwo" in later
    assert not [junk for junk in ("MAX", "DVD", "March") if junk in later]


def test_an_everyday_verb_is_no_gap(tmp_path):
    (tmp_path / "keys.md").write_text("# Keys\n\nCtrl-C stops the run and keeps its folder.\n\nTab completes a name.")
    result = Agent().ask("What happens if I press Ctrl-C?", source="keys.md")
    assert ("stops the run" in result.answer, result.gaps) == (True, [])


@pytest.mark.parametrize(("typed", "found"), [("harbuor", True), ("harour", True), ("qauy", False)])
def test_a_slip_is_forgiven_in_a_long_word_only(typed, found):
    assert bool(best_leads(typed, readings(("Ferry", "It leaves the harbour from the quay.")))) == found


def test_a_sentence_too_long_for_a_lead_is_cut_at_its_semicolons():
    clauses = [f"the {name} pier {'has many old lamps and ' * 6}is closed" for name in ("north", "south", "west")]
    assert [passage.text.rstrip(";.") for passage in passages_in_text("; ".join(clauses) + ".")] == clauses
    assert len(passages_in_text("The north pier is closed; the south pier is open.")) == 1


def test_a_sentence_that_opens_with_a_pronoun_brings_the_one_before_it():
    text = "Ines Varga joined the harbour board. She resigned in 1999.\n\nThe harbour froze in 2004."
    first_two = best_leads("When did Ines Varga resign?", readings(("Harbour board", text)))[:2]
    assert [passage.text for passage in first_two] == ["She resigned in 1999.", "Ines Varga joined the harbour board."]


def test_the_second_round_prefers_a_hit_about_a_name_found_in_the_first():
    found = passages_in_text("The Larkspur ferry was built by Ines Varga.")
    hits = [
        Hit(url=f"https://example.org/{n}", title=who, snippet="Born here.")
        for n, who in enumerate(["Hugh Pell", "Ines Varga"])
    ]
    question = "Where was the builder of the Larkspur ferry born?"
    assert choose_pages(question, [], [hits], [], 1).hits == hits[:1]
    assert choose_pages(question, [], [hits], [], 1, found).hits == hits[1:]


def test_a_given_page_that_is_among_the_best_hits_brings_in_no_further_one():
    hits = [Hit(url=f"https://example.org/{n}") for n in range(3)]
    assert choose_pages("ferry", hits[:1], [hits], [], 2).hits == hits[:2]
    assert choose_pages("ferry", hits[2:], [hits], [], 2).hits == [hits[2], *hits[:2]]
