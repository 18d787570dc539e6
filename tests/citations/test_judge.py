"""The judge: what its rulings are worth, and what code keeps for itself."""

import re
import threading
from pathlib import Path

import pytest
from pages import QUESTION
from servers import completion, kind_of, prompt_of, refusal

from ods_agent import ask

TALL = "The Larkspur lighthouse is 47 metres tall."
OIL = "Its lamp was first lit in 1871 and burned whale oil."
REWORDED = "The beacon originally ran on fuel from whales."


def ruling(verdict, quote="", reason="", id=1, **more):
    return {"id": id, "verdict": verdict, "quote": quote, "reason": reason, **more}


def claims_in(prompt):
    return re.findall(r'<claim id="(\d+)">(.*?)</claim>', prompt, re.DOTALL)


@pytest.fixture
def judged(model):
    def run(draft, *rulings, **options):
        model.queue(draft, kind="text")
        model.queue({"claims": list(rulings)}, kind="JudgeReply")
        return ask(QUESTION, **options)

    return run


@pytest.mark.parametrize(
    ("said", "verdict", "checked_by"),
    [
        (ruling("supported", OIL), "matches", "model"),
        (ruling("supported", "lamp was first lit … burned  whale oil"), "matches", "model"),
        (ruling("supported", "It burned fuel from whales."), "unchecked", "code"),
        (ruling("supported", f"{OIL} It smelled."), "unchecked", "code"),
        (ruling("supported", "Bicycles travel free of charge"), "unchecked", "code"),  # another source has that
        (ruling("supported", "oil"), "unchecked", "code"),
        (ruling("not_found", reason="no fuel is named"), "unsupported", "model"),
        (ruling("inference", OIL), "unchecked", "model"),
        (ruling("inference"), "unchecked", "code"),
        (ruling("splendid"), "unchecked", "code"),
        (ruling("supported", OIL, id=9), "unchecked", "code"),
    ],
)
def test_what_a_ruling_is_worth(judged, model, said, verdict, checked_by):
    result = judged(f"{TALL} [1] {REWORDED} [1]", said)
    assert [(c.verdict, c.checked_by) for c in result.claims] == [("quoted", "code"), (verdict, checked_by)]
    assert claims_in(*model.prompts("JudgeReply")) == [("1", REWORDED)]
    assert ("†" in result.report) == ((verdict, checked_by) == ("unchecked", "code"))
    if verdict == "matches":
        assert result.claims[1].quote == OIL
        assert OIL in result.claims[1].passages[0].text


def test_what_is_no_claim_is_plain_text(judged):
    result = judged(f"{TALL} [1] Nobody recorded who paid the masons.", ruling("not_a_claim"))
    assert len(result.claims) == 1
    assert "paid the masons.\n" in result.report


def test_the_judge_has_the_last_word_on_a_derived_number(judged):
    assert (
        judged("Twice the lighthouse is 94 metres tall. [1]", ruling("supported", TALL)).claims[0].verdict == "matches"
    )


@pytest.mark.parametrize("verdict", ["supported", "inference", "not_a_claim"])
@pytest.mark.parametrize("sentence", [f"{REWORDED} [9]", f"{REWORDED} [1](https://fake.test/)"])
def test_the_judge_cannot_clear_what_code_is_sure_of(judged, sentence, verdict):
    assert judged(f"{OIL} [1]\n\n{sentence}", ruling(verdict, TALL)).claims[1].verdict == "unsupported"


def test_a_converted_number_is_the_judges_to_decide(judged):
    result = judged("The lighthouse rises 154 feet. [1]", ruling("supported", TALL))
    assert (result.status, result.answer) == ("answered", "The lighthouse rises 154 feet.")
    assert result.claims[0].verdict == "matches"


@pytest.mark.parametrize(
    ("sentence", "calculation", "verdict"),
    [
        ("Two such towers would rise 94 metres.", "47 + 47", "matches"),
        ("The lens turned by hand for 61 years.", "1,932 − 1871 = 61", "matches"),
        (
            "The lens turned by hand for 61 years, or 3% of its year.",
            "1932 - 1871; round(61 / 1871 x 100, 1)",
            "matches",
        ),
        ("Two such towers would rise 94 metres.", "47 metres * 2 ≈ 94", "matches"),
        ("Two such towers would rise 94 metres.", "N/A", "matches"),
        ("Two such towers would rise 94 million metres.", "47 * 2", "unsupported"),
        ("Its height is 100% of its year.", "47 / 1871 * 100", "unsupported"),
        ("Its height is 2.5% of its year.", "47 / 1871", "matches"),
        ("A stack of them would be about 88,000 metres tall.", "47 × 1871", "matches"),
        ("A stack of them would be 88,000 metres tall.", "47 * 1871", "unsupported"),
        ("The lens turned by hand for 71 years.", "1932 - 1871 = 71", "unsupported"),
        ("The tower is 470 metres tall.", "47 + 423", "unsupported"),  # no source has 423
        ("The tower is 470 metres tall.", "open('x', 'w') and 470", "unsupported"),
        ("The tower is 470 metres tall.", "47 ** 47 ** 47", "unsupported"),
        ("The tower is 470 metres tall.", "47 / 0", "unsupported"),
    ],
)
def test_code_does_the_judges_arithmetic(judged, sentence, calculation, verdict):
    [claim] = judged(f"{sentence} [1]", ruling("supported", TALL, calculation=calculation)).claims
    assert claim.verdict == verdict
    assert not Path("x").exists()
    if "= 71" in calculation:
        assert claim.reason == "1932 - 1871 comes to 61"


def test_uncited_advice_takes_no_mark_of_any_kind(judged, model):
    result = judged(f"Bring good shoes. {TALL} [1]", ruling("inference", "Visitors may climb the stairs"))
    assert f"Bring good shoes. {TALL} [1]\n" in result.report
    assert (result.claims[0].inference, result.claims[0].passages[0].source) == (True, 1)


CODE = 'ProxyPass "/" "http://127.0.0.1:8000/"\nhosts[1] = ["www.example.com"]\n<source>1.8</source>'


@pytest.mark.parametrize("options", [{}, {"no_review": True}])
def test_example_code_is_never_altered(judged, model, options):
    draft = f"{TALL} [1] Open `http://localhost:8000/a` with:\n\n```apache\n{CODE}\n```"
    result = judged(draft, ruling("not_a_claim"), ruling("inference", TALL, id=2), **options)
    assert f"`http://localhost:8000/a` with:\n\n```apache\n{CODE}\n```" in result.report
    assert "⚠" not in result.report


def test_code_and_rows_are_judged_even_if_a_source_has_them(web, judged, model):
    web.route("/lighthouse", f"<title>Larkspur lighthouse</title><p>{TALL} {OIL}</p><pre>lamp --off now</pre>")
    draft = f"{TALL} [1]\n\nTo light it:\n\n```\nlamp --off now\n```"
    result = judged(draft, ruling("not_a_claim"), ruling("contradicted", "lamp --off now", "that puts it out", id=2))
    assert [text for _, text in claims_in(*model.prompts("JudgeReply"))] == ["To light it:", "```\nlamp --off now\n```"]
    assert "unsupported: that puts it out" in result.report


def test_the_report_says_that_the_judge_passed_a_claim_over(judged):
    assert "The judge failed" in judged(f"{REWORDED} [1]").report


@pytest.mark.parametrize("failure", [refusal(500), refusal(401), "All is well."])
def test_a_failed_judge_leaves_the_verdicts_of_code(model, failure):
    model.defaults["JudgeReply"] = failure
    model.queue("The lighthouse is 47 metres tall. [1]", kind="text")
    result = ask(QUESTION)
    assert [(claim.verdict, claim.checked_by) for claim in result.claims] == [("matches", "code")]
    assert "The judge failed" in result.report


@pytest.mark.parametrize("option", [{"no_review": True}, {"depth": "quick"}])
def test_skipping_the_review_skips_the_judge(judged, model, option):
    judged(f"{REWORDED} [1]", **option)
    assert "JudgeReply" not in model.kinds


def test_the_judge_works_beside_the_reviewer_and_may_be_its_model(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__REVIEW_NAME", "censor")
    both = threading.Barrier(2, timeout=20)
    for kind, reply in {"JudgeReply": {"claims": []}, "ReviewReply": {"problems": []}}.items():
        model.defaults[kind] = lambda request, reply=reply: [both.wait(), reply][1]
    model.queue(f"{REWORDED} [1]", kind="text")
    assert ask(QUESTION).warnings == []
    assert {request.json["model"] for request in model.requests if kind_of(request) == "JudgeReply"} == {"censor"}


def test_calls_side_by_side_stay_within_the_limit(model):
    def greedy(reply):
        def answer(request):
            response = completion(reply, prompt_tokens=len(prompt_of(request)) // 4)
            response.body["usage"]["completion_tokens"] = request.json["max_tokens"]
            return response

        return answer

    model.defaults |= {"JudgeReply": greedy({"claims": []}), "ReviewReply": greedy({"problems": []})}
    model.queue(f"{REWORDED} [1]", kind="text")
    usage = ask(QUESTION, max_tokens=8000).usage
    assert 6000 < usage.input_tokens + usage.output_tokens <= 8000


def test_a_long_report_is_judged_in_parts(model):
    def approve(request):
        return {"claims": [ruling("supported", OIL, id=int(id)) for id, _ in claims_in(prompt_of(request))]}

    model.defaults["JudgeReply"] = approve
    words = [first + second for first in "bcdfgh" for second in ("ar", "el", "im", "on", "ut", "ax", "ed", "ig")]
    model.queue("\n".join(f"- The beacon had {word} fuel. [1]" for word in words), kind="text")
    result = ask(QUESTION)
    assert len(model.prompts("JudgeReply")) == 2
    assert [claim.verdict for claim in result.claims] == ["matches"] * len(words)


def test_ods_check_uses_the_judge_and_says_so(ods, model, web, tmp_path):
    (tmp_path / "report.md").write_text(f"Its lamp burned coal gas. [1]\n\n[1]: {web.url}/lighthouse\n")
    model.defaults["JudgeReply"] = {"claims": [ruling("contradicted", OIL, "it burned oil")]}
    finished = ods("check", "report.md", "--json", status=1)
    assert (finished.json["claims"][0]["checked_by"], finished.json["judge"]) == ("model", "scripted")
    assert "--no-model" in finished.stderr
    ods("check", "report.md", "--no-model")
    assert "--max-tokens" in ods("check", "report.md", "--max-tokens", 100).stderr
    assert len(model.requests) == 1


def test_the_judge_has_all_that_the_writer_had_and_ods_check_looks_twice(web, model, ods):
    padding = [f"The Larkspur beacon ran on schedule in week {n}, and fuel came by boat. " * 13 for n in range(14)]
    web.page("/lighthouse", "Larkspur lighthouse", *padding, "The Larkspur lighthouse burned oil of sea mammals.")
    quote = "The Larkspur lighthouse burned oil of sea mammals."

    def judge(request):
        return {"claims": [ruling("supported", quote) if quote in prompt_of(request) else ruling("contradicted")]}

    model.defaults |= {"text": f"{REWORDED} [1]", "JudgeReply": judge}
    [claim] = ask("Why did the Larkspur lighthouse beacon burn oil as fuel?").claims
    assert (claim.verdict, model.kinds.count("JudgeReply")) == ("matches", 1)
    Path("report.md").write_text(f"{REWORDED} [1]\n\n[1]: {web.url}/lighthouse\n")
    [claim] = ods("check", "report.md", "--json").json["claims"]
    assert (claim["verdict"], model.kinds.count("JudgeReply")) == ("matches", 3)


@pytest.mark.parametrize(
    "claim",
    [
        "On the quay, a load above 61 makes the Larkspur crane raise an alarm.",
        "The Larkspur crane stops after three times its delay, or 600 seconds.",
        "This pairs the two hooks of the Larkspur crane.",
    ],
)
def test_a_right_number_is_not_held_against_the_judge(web, model, claim):
    quote = "On the quay, the load must be at most 61."
    others = ["If the load is above 0, the Larkspur crane will raise an alarm.", "Its delay is 200 seconds."]
    web.page("/crane", "Larkspur crane", quote, *others, "The Larkspur crane pairs 4 cables with its hooks.")
    model.defaults |= {"text": f"{claim} [1]", "JudgeReply": {"claims": [ruling("supported", quote)]}}
    assert ask("When does the Larkspur crane raise an alarm?").claims[0].verdict == "matches"


def test_the_judge_sees_the_writers_own_source_when_code_has_moved_a_mark(web, judged):
    web.page(
        "/ferry", "Larkspur ferry", "A tall ship passes the lighthouse.", "The old beacon ran on fuel from whales."
    )
    [claim] = judged("The beacon ran on fuel from whales. [1]", ruling("supported", OIL)).claims
    assert (claim.verdict, claim.sources, claim.quote) == ("matches", [1], OIL)
    [claim] = judged("The beacon ran on fuel from whales. [1]", ruling("inference", OIL)).claims
    assert (claim.inference, claim.sources) == (True, [1])
