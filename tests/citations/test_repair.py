"""What fails its check goes back to the writer, once."""

import pytest
from coal_judge import OIL, judge
from pages import QUESTION
from servers import refusal

from ods_agent import Agent, ask

TALL = "The Larkspur lighthouse is 47 metres tall."
WRONG = "Its lamp burned coal gas."


@pytest.fixture
def mended(model):
    def run(draft, *texts, **options):
        revisions = [{"id": id, "text": text} for id, text in enumerate(texts, 1)]
        model.defaults |= {"text": draft, "JudgeReply": judge, "RevisionReply": {"revisions": revisions}}
        return ask(QUESTION, **options)

    return run


def test_a_wrong_lead_is_mended_and_keeps_its_first_wording(mended, model):
    result = mended(f"{WRONG} [1] {TALL} [1]", "Its lamp burned oil from whales. [1]")
    assert (result.status, result.answer) == ("answered", f"Its lamp burned oil from whales. {TALL}")
    assert (result.claims[0].was, result.claims[0].verdict, "coal" in result.report) == (WRONG, "matches", False)
    [prompt] = model.prompts("RevisionReply")
    assert f'<claim id="1">{WRONG} [1]</claim>\nReason: it burned oil\nPassage: [1] {OIL}' in prompt
    assert "oil from whales" in model.prompts("ReviewReply")[-1]
    assert Agent().replay().report == result.report


def test_with_nothing_to_mend_there_is_no_further_call(mended, model):
    mended(f"{TALL} [1] It burned oil from whales. [1]")
    assert sorted(model.kinds[model.kinds.index("text") :]) == ["JudgeReply", "ReviewReply", "text"]


@pytest.mark.parametrize("code", ["```sh\nfill --oil\n```", "fill --oil [1]"])
def test_a_step_a_row_and_code_keep_their_places(mended, code):
    draft = (
        f"{TALL} [1]\n\n1. Climb up. [1]\n2. Add coal. [1]\n\n   ```sh\n   fill --coal\n   ```\n3. Light it. [1]\n\n"
        "| Year | Fuel |\n|---|---|\n| 1871 | coal [1] |\n| 1932 | none [1] |"
    )
    report = mended(draft, "2. Add oil. [1]", code, "| 1871 | whale oil [1] |").report
    assert "1. Climb up. [1]\n2. Add oil. [1]\n\n   ```sh\n   fill --oil\n   ```\n   [1]\n\n3. Light it. [1]" in report
    assert "|---|---|\n| 1871 | whale oil [1] |\n| 1932 | none [1] |" in report


def test_a_dropped_step_leaves_no_hole_and_stays_on_record(mended):
    result = mended(f"{TALL} [1]\n\n1. Climb up. [1]\n2. Add coal. [1]\n3. Light it. [1]", "")
    assert "1. Climb up. [1]\n2. Light it. [1]\n" in result.report
    assert [(claim.text, claim.verdict) for claim in result.claims if claim.removed] == [("Add coal.", "unsupported")]


@pytest.mark.parametrize("strict", [False, True])
def test_a_revision_is_checked_once(mended, model, strict):
    result = mended(f"{WRONG} [1] {TALL} [1]", "It ran on coal. [1]", strict=strict)
    assert ("It ran on coal. [1] **⚠ unsupported: it burned oil**" in result.report) != strict
    assert (result.status, result.answer) == ("partial", TALL)
    assert (model.kinds.count("JudgeReply"), model.kinds.count("RevisionReply")) == (2, 1)


def test_a_citation_of_what_was_never_read_is_mended_too(mended):
    [claim] = mended(f"{TALL} [9]", f"{TALL} [1]").claims
    assert (claim.verdict, claim.sources) == ("quoted", [1])


def test_a_revision_cannot_bring_in_a_source(mended):
    result = mended(f"{TALL} [1] {WRONG} [1]", "It burned [oil](https://fake.test/oil).")
    assert (result.claims[1].verdict, "fake.test" in result.report) == ("unsupported", False)


@pytest.mark.parametrize("reply", [refusal(400), "Sorry.", {"revisions": [{"id": 1}, {"id": 7, "text": ""}]}])
def test_a_claim_that_is_not_revised_is_marked(mended, model, reply):
    model.queue(reply, reply, kind="RevisionReply")
    assert f"{WRONG} [1] **⚠ unsupported" in mended(f"{TALL} [1] {WRONG} [1]").report


@pytest.mark.parametrize("options", [{"no_review": True}, {"depth": "quick"}])
def test_with_no_judge_nothing_is_revised(mended, model, options):
    assert "⚠" in mended(f"{TALL} [9]", **options).report
    assert "RevisionReply" not in model.kinds


@pytest.mark.parametrize(
    ("draft", "left"),
    [
        ("Use: [1]\n\n- Oil. [1]\n\nNever with coal: [1]\n\n- Petrol. [1]", "Use: [1]\n\n- Oil. [1]"),
        (
            "- Oil lamps [1]\n  - clean them [1]\n- The coal lamps [1]\n  - never [1]",
            "- Oil lamps [1]\n  - clean them [1]",
        ),
        ("Climb up. [1] Then: [1]\n\n1. Add coal. [1]", "Climb up. [1]"),
    ],
)
def test_nothing_is_left_hanging_on_a_dropped_claim(mended, draft, left):
    assert f"{TALL} [1]\n\n{left}\n\n>" in mended(f"{TALL} [1]\n\n{draft}", "").report


def test_a_row_may_become_two_and_the_same_words_may_stand_under_two_headings(mended):
    table = "| Year | Fuel |\n|---|---|\n| 1871 | coal [1] |"
    draft = f"{TALL} [1]\n\n## Tower\n\n- Open daily. [1]\n\n## Shop\n\n- Open daily. [1]\n\n{table}"
    report = mended(draft, "| 1871 | oil [1] |\n| 1872 | oil [1] |").report
    assert (report.count("Open daily."), "| 1871 | oil [1] |\n| 1872 | oil [1] |" in report) == (2, True)
