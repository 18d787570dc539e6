"""What a run with no model promises: `answered`, its gaps, and the dates that it asks for."""

from datetime import date, timedelta

import pytest

from ods_agent import Agent, ask

ORDERS = "Order,Customer,Status,Total\n4100,Alder,overdue,310\n4101,Birch,paid,95\n4102,Alder,overdue,720\n"
MOVE = "The office move is on 14 April."


def mail(day, subject, body):
    return f"From: ana@example.org\nDate: {day} Mar 2025 09:00:00 +0000\nSubject: {subject}\n\n{body}\n"


def ask_of(tmp_path, files, question, **options):
    (tmp_path / "work").mkdir()
    for name, text in files.items():
        (tmp_path / "work" / name).write_text(text, encoding="utf-8")
    return ask(question, source="work", **options)


@pytest.mark.parametrize(
    ("files", "question", "answer"),
    [
        ({"plan.md": MOVE}, "When is the office move?", "14 April"),
        ({"orders.csv": ORDERS}, "What is the total of order 4102?", "720"),
        ({"acme.md": "# Acme\n\n- Founded: 1998\n- Staff: 40\n"}, "When was Acme founded?", "1998"),
    ],
)
def test_a_fact_that_is_stated_once_is_answered(tmp_path, files, question, answer):
    result = ask_of(tmp_path, files, question)
    assert result.status == "answered"
    assert answer in result.answer


@pytest.mark.parametrize(
    ("files", "question"),
    [
        ({"orders.csv": ORDERS}, "How many orders are overdue?"),
        ({"orders.csv": ORDERS}, "How many orders are paid?"),
        ({"orders.csv": ORDERS}, "What is the total for customer Alder?"),
        ({"a.eml": mail(3, "Plans", MOVE), "b.eml": mail(5, "Lift", "Make it 28 April.")}, "When is the office move?"),
        ({"jan-1.md": MOVE, "jan-8.md": "The office lift is out, so we wait until May."}, "When is the office move?"),
        ({"run.txt": "10:02 The leader is node2.\n10:07 Now node5 takes over.\n"}, "Who is the leader?"),
        ({"client.py": "# The retry limit is 3.\nRETRIES = 5\n"}, "What is the retry limit?"),
        ({"crew.md": "The captain is Ada Voss.\n\nThe captain is Bo Yang.\n"}, "Who is the captain?"),
        ({"crew.md": "The captain waved, and the ferry left at noon.\n"}, "Who is the ferry captain?"),
    ],
)
def test_in_doubt_the_passages_are_shown_with_no_promise(tmp_path, files, question):
    result = ask_of(tmp_path, files, question)
    assert result.status == "partial"
    assert "may not answer the question" in result.report


@pytest.mark.parametrize(
    ("others", "status"), [([], "answered"), (["A pilot came. Wrenport pilot boats are red."], "partial")]
)
def test_words_that_other_pages_have_too_promise_nothing(web, others, status):
    web.page("/pilot", "Harbour news", "Boats come and go all day.", "The Wrenport pilot is Ada Voss.")
    for text in others:
        web.page("/visit", "Visitors", "Many people came this spring.", text)
    assert ask("Who is the Wrenport pilot?").status == status


@pytest.mark.parametrize(
    ("question", "gaps"),
    [
        ("Compare Zorp, Quill, Marlin and Tern server", ["Marlin", "Tern server"]),
        ("Compare Zorp and Quill on backups", ["Quill on backups"]),
        ("Compare Zorp and Quill", []),
    ],
)
def test_a_deep_comparison_lists_the_subjects_that_it_found_nothing_on(tmp_path, question, gaps):
    files = {
        "a.md": "# Zorp\n\nZorp is a server that many have left Marlin for. Its backups are taken nightly.",
        "b.md": "Quill is an embedded database, kept in one file.",
    }
    found = ask_of(tmp_path, files, question, depth="deep").gaps
    assert len(found) == len(gaps)
    assert all(subject in " ".join(found) for subject in gaps)


@pytest.mark.parametrize(
    ("question", "is_dated"),
    [
        ("What is the recommended way to prune a quince today?", False),
        ("The tower was built in 1871. Who owns it today?", False),
        ("今天推荐用什么方法修剪果树？", False),
        ("What happened in the harbour today?", True),
        ("今天港口发生了什么？", True),
    ],
)
def test_today_is_a_date_only_for_what_happens_on_a_day(question, is_dated):
    assert Agent().route(question).since == (date.today() - timedelta(1) if is_dated else None)


@pytest.mark.parametrize(
    ("by_model", "by_user", "since"),
    [("2020-01-01", None, date(2020, 1, 1)), (None, None, None), ("2020-01-01", "2023-05-06", date(2023, 5, 6))],
)
def test_the_users_date_comes_before_the_models_and_that_before_a_rules(model, by_model, by_user, since):
    model.queue({"lane": "research", "queries": ["ferry delays"], "since": by_model})
    assert Agent(since=by_user).route("recent ferry delays").since == since
