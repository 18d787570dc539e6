"""`ods check --fix`: a copy in which only what was wrong differs."""

from pathlib import Path

import pytest
from coal_judge import OIL, judge

from ods_agent import Agent
from ods_agent.core.keys import REDACTED

KEY = "sk-" + "a1B2c3D4" * 4
TALL = "The Larkspur lighthouse is 47 metres tall"
LIST = "\n\n## References\n\n1. Moss, J. (2019). Towers. {a}\n2. Lee, A. (2020). Boats. {b}\n"


@pytest.fixture
def fix(ods, model, web):
    def run(report, *texts, status=0, encoding="utf-8"):
        addresses = {"{a}": web.url + "/lighthouse", "{b}": web.url + "/ferry"}
        for name, address in addresses.items():
            report = report.replace(name, address)
        Path("report.md").write_bytes(report.encode(encoding))
        revisions = [{"id": id, "text": text} for id, text in enumerate(texts, 1)]
        model.defaults |= {"JudgeReply": judge, "RevisionReply": {"revisions": revisions}}
        done = ods("check", "report.md", "--fix", "-o", "copy.md", "--json", status=status)
        copy = Path("copy.md").read_bytes().decode(encoding)
        for name, address in addresses.items():
            copy = copy.replace(address, name)
        return copy, done

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be"])
def test_only_the_wrong_words_change_whatever_holds_them(fix, model, encoding):
    report = (
        f"\ufeff---\ntitle: x\n---\n# Tower  \n\n## Fuel\n\n{TALL} [1].  Its *lamp* burned\n"
        f"**coal** ([log]({{a}})).\n\n"
        "> Moss (2019) found that the lamp used coal.\n\n1. Add coal (Moss et al., 2019).[^n]\n\n   ```sh\n   fill \\\n"
        "     --coal\n   ```\n   [1]\n\n| Year | Fuel |\n|--|--|\n| 1871  | coal【1】 |\n\n## Empty\n\n"
        "[^n]: The keeper carried the coal upstairs [1]." + LIST
    ).replace("\n", "\r\n")
    texts = ["Its lamp burned oil. [1]", "The lamp used oil. [1]", "Add oil. [1]", "```sh\nfill \\\n  --oil\n```"]
    texts += ["| 1871 | oil [1] |", "The keeper carried the oil upstairs. [1]"]
    copy, done = fix(report, *texts, encoding=encoding)
    assert copy == report.replace("coal", "oil")
    assert ["coal" in (claim["was"] or "") for claim in done.json["claims"]] == [False] + [True] * 6
    assert model.kinds == ["JudgeReply", "RevisionReply", "JudgeReply"]
    assert "Fuel" in model.prompts("JudgeReply")[0].partition("<claim id")[2]


@pytest.mark.parametrize(
    ("wrong", "text", "right"),
    [
        ("It is old [1]. It burned coal. [1] It shone [1].", "", "It is old [1]. It shone [1]."),
        ("It burned coal (Moss 2019). It shone (Moss 2019).", "", "It shone (Moss 2019)."),
        (f"{TALL}. It burned coal [1].", "", f"{TALL}. [1]"),
        ("- It shone [1].\n- It burned coal [1].\n- It is old [1].", "", "- It shone [1].\n- It is old [1]."),
        ("It burned coal [2].", "It burned oil. [1]", "It burned oil [1]."),
        ("It burned coal (Lee, 2020).", "It burned oil. [1]", "It burned oil (Moss, 2019)."),
        ("It shone (Nobody, 2001).", "It shone. [1]", "It shone (Moss, 2019)."),
        ("It [burned coal]({b}).", "It burned oil. [1]", "It [burned oil]({a})."),
        ("It burned coal, sadly [1].", "At first it burned whale oil. [1]", "At first it burned whale oil [1]."),
        ("Moss (2019) reports coal.", "The source reports oil. [1]", "Moss (2019) reports oil."),
        ("Moss (2019) reports coal.", "It burned oil. [1]", "It burned oil (Moss, 2019)."),
        ("It is old [1]. Moss (2019) says that it burned coal.", "", "It is old [1]."),
        ("It burned coal.1 It shone.1", "", "It shone.1"),
        ("It burned coal [1].", "It burned oil. [1] It shone. [1]", "It burned oil [1]. It shone [1]."),
        (f"Key {KEY} buys coal [1].", f"Key {REDACTED} buys oil. [1]", f"Key {KEY} buys oil [1]."),
        ("灯塔烧coal（Moss，2019）。很亮。", "灯塔烧鲸油。[1]", "灯塔烧鲸油（Moss，2019）。很亮。"),
    ],
)
def test_a_claim_is_dropped_or_cited_anew_in_the_reports_style(model, web, wrong, text, right):
    wrong, right = ((one + LIST).format(a=web.url + "/lighthouse", b=web.url + "/ferry") for one in (wrong, right))
    model.defaults |= {"JudgeReply": judge, "RevisionReply": {"revisions": [{"id": 1, "text": text}]}}
    assert Agent().check(wrong, fix=True).mended == right


@pytest.mark.slow
def test_a_revision_that_fails_is_marked_once_and_the_status_says_so(fix):
    copy, done = fix(f"It burned coal [1]. {TALL} [1].{LIST}", "It burned brown coal. [1]", status=1)
    assert copy == f"It burned brown coal [1]. **⚠ unsupported: it burned oil** {TALL} [1].{LIST}"
    assert "0 mended, 0 dropped, 1 still unsupported" in done.stderr
    assert fix(copy, status=1)[0] == copy
    assert fix(copy, "It burned oil. [1]")[0] == f"It burned oil [1]. {TALL} [1].{LIST}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report.md --fix -o copy.md --no-model", "needs a model"),
        ("report.md --fix", "-o mended.md"),
        ("report.md -o copy.md", "--fix"),
        ("page.html --fix -o copy.md", "only Markdown"),
        ("report.md --fix -o copy.docx", "Markdown file"),
        ("report.md --fix -o report.md", "the report itself"),
        ("report.md --fix -o notes.md --source notes.md", "the source"),
        ("report.md --fix -o notes.md", "not written by ods"),
    ],
)
def test_what_cannot_be_mended_is_refused_before_any_work(ods, model, web, arguments, message):
    for name in ("report.md", "page.html", "notes.md"):
        Path(name).write_text(f"It burned coal ({web.url}/lighthouse).")
    assert message in ods("check", *arguments.split(), status=2).stderr
    assert not (model.requests or web.fetched or Path("copy.md").exists())


def test_an_inference_is_named_and_a_claim_passed_over_is_said(ods, model, web):
    Path("report.md").write_text(f"Bring a coat [1]. It was bright [1].\n\n[1]: {web.url}/lighthouse")
    model.defaults["JudgeReply"] = {"claims": [{"id": 1, "verdict": "inference", "quote": OIL}]}
    done = ods("check", "report.md", status=1)
    assert "inference    Bring a coat." in done.stdout
    assert "passed over 1 of the claims" in done.stderr
