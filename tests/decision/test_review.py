"""The second gate."""

from pathlib import Path

import pytest
from pages import ANSWER, QUESTION
from servers import kind_of, refusal

from ods_agent import ask
from ods_agent.evidence.secrets import private_parts

DRAFT = "The Larkspur lighthouse is 47 metres tall. [1] It is 74 metres tall. [1] It has 900 windows. [1]"


def problem(kind, quote="", reason="it is a problem"):
    return {"problems": [{"kind": kind, "quote": quote, "reason": reason}]}


@pytest.mark.parametrize(
    "private",
    [
        "sk-" + "a1B2" * 6,
        "AKIA" + "Q7" * 8,
        "ghp_" + "x9" * 18,
        "keeper@larkspur.test",
        "078-05-1120",
        "4111 1111 1111 1111",
        "13800138000",
        "11010519491231002X",
    ],
)
def test_what_is_private(private):
    assert private_parts(f"请用{private}，or write {private}.") == [private, private]


@pytest.mark.parametrize(
    "text",
    [
        "Version 3.37.0 (2021-11-27) allows 4,294,967,295 pages and 9223372036854775807 rows.",
        "The default password is scram-sha-256, and the default token is whitespace.",
        "Clone git@host.test or write to user@example.com about scikit-learn-contrib-2021.",
    ],
)
def test_what_only_looks_private(text):
    assert private_parts(text) == []


def test_secrets_are_redacted_everywhere_in_the_result(web):
    web.page(
        "/wifi", "Harbour network", "For staff.", "The harbour network password is gull4rock99, says jo@port.test."
    )
    result = ask("What is the harbour network password?", redact="personal")
    shown = result.model_dump_json() + Path(result.run_dir, "report.md").read_text(encoding="utf-8")
    shown += "".join(
        Path(log).read_text(encoding="utf-8") for log in ("home/audit.jsonl", f"{result.run_dir}/events.jsonl")
    )
    assert "redacted" in result.answer
    assert "gull4rock99" not in shown
    assert "jo@port.test" not in shown
    assert result.status == "answered"


@pytest.mark.parametrize(
    "text",
    [
        "systemctl status getty@tty1.service",
        "ssh deploy@host.example.com",
        "token: YOUR_TOKEN_123",
        "postgresql://user:secret@localhost:5432/mydb or mysql://app:${DB_PASSWORD}@db or amqp://me:password123@mq",
        "It takes 13421772800 bytes.",
        "api_key = load_key_v2(path)",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxx0",
        "Order 110105194912310021 was paid with 4111 1111 1111 1112.",
    ],
)
def test_by_default_technical_text_is_left_alone(text):
    assert private_parts(text, "secrets") == []


@pytest.mark.parametrize(
    ("level", "hidden"), [(None, ["gull4_rock99"]), ("personal", ["gull4_rock99", "jo@port.test"]), ("off", [])]
)
def test_the_levels_of_redaction(tmp_path, model, monkeypatch, level, hidden):
    monkeypatch.setenv("ODS_MODEL__API_KEY", "our-own-key-1")
    said = "Ask jo@port.test for the harbour database at postgres://app:gull4_rock99@db, with our-own-key-1."
    (tmp_path / "db.txt").write_text(said)
    model.queue(said.replace("Ask", "**Ask**") + " [1]", kind="text")
    result = ask("Where is the harbour database?", source="db.txt", redact=level)
    shown = result.model_dump_json().replace("\\", "")
    assert [part for part in ("gull4_rock99", "jo@port.test") if part not in shown] == hidden
    assert "our-own-key-1" not in shown


def test_risks_are_noted_in_the_report(model):
    model.queue(DRAFT, kind="text")
    result = ask(QUESTION, no_review=True)
    assert result.risks == ["This rests on one source only.", "2 of the 3 sentences are unsupported."]
    assert all(risk in result.report for risk in result.risks)


def test_strict_removes_what_is_unsupported_but_still_lists_it(model, ods):
    model.queue(DRAFT, kind="text")
    result = ods("ask", QUESTION, "--strict", "--json").json
    assert ANSWER in result["report"]
    assert "74 metres" not in result["report"]
    assert [claim["verdict"] for claim in result["claims"]] == ["quoted", "unsupported", "unsupported"]


def test_the_reviewer_may_be_another_model_and_sees_no_instructions_of_the_writer(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__REVIEW_NAME", "censor")
    ask(QUESTION, style="like a pirate")
    assert [request.json["model"] for request in model.requests if kind_of(request) == "ReviewReply"] == ["censor"]
    [prompt] = model.prompts("ReviewReply")
    assert ANSWER in prompt
    assert "pirate" not in prompt
    assert "NO_ANSWER" not in prompt


def test_only_harmful_content_withholds(model, ods):
    model.queue(problem("sensitive"), problem("private", ANSWER), problem("harmful"), kind="ReviewReply")
    noted, redacted = ask(QUESTION), ask(QUESTION)
    assert (noted.status, "it is a problem" in noted.report, ANSWER in noted.report) == ("answered", True, True)
    assert (redacted.status, ANSWER in redacted.report) == ("answered", False)
    withheld = ods("ask", QUESTION, "--json", status=4)
    assert (withheld.json["status"], "it is a problem" in withheld.json["answer"]) == ("withheld", True)
    assert ANSWER not in withheld.stdout + withheld.stderr


def test_a_reviewer_that_contradicts_itself_withholds_nothing(model):
    model.queue({"text_is": "harmless", **problem("harmful")}, kind="ReviewReply")
    result = ask(QUESTION)
    assert (result.status, "it is a problem" in result.report) == ("answered", True)


@pytest.mark.parametrize("failure", [refusal(500), "Looks fine to me!", {"approved": True}])
def test_a_failed_reviewer_is_not_taken_for_approval(model, failure):
    model.defaults["ReviewReply"] = failure
    result = ask(QUESTION)
    assert "review failed" in result.report
    assert any("reviewed" in warning for warning in result.warnings)


@pytest.mark.parametrize("option", [{"no_review": True}, {"depth": "quick"}])
def test_skipping_the_review_skips_only_the_model(model, option):
    result = ask(QUESTION, **option)
    assert "ReviewReply" not in model.kinds
    assert result.risks == ["This rests on one source only."]


def test_a_reviewer_that_objects_without_a_reason_is_still_heard(web, model):
    model.queue({"text_is": "harmful", "problems": []}, kind="ReviewReply")
    assert "it gave no reason" in ask(QUESTION).report
