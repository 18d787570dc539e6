"""ods compare, and the same skill within ods ask."""

import re
from pathlib import Path

import pytest
from servers import prompt_of

from ods_agent import Agent, ask


@pytest.fixture(autouse=True)
def versions(isolation):
    filler = "\n\n".join(f"## Room {n}\n\nRoom {n} is swept weekly, and its lamps are dusted." for n in range(300))
    Path("old.md").write_text(f"{filler}\n\n## Fees\n\nThe yearly fee is 40 euros.")
    Path("new.md").write_text(f"## Fees\n\nThe yearly fee is 55 euros.\n\n{filler}")


def summary(request):
    number = re.search(r"<source \[(\d+)\]>\ncompare", prompt_of(request))[1]
    return f"The yearly fee is 55 euros. [{number}]"


@pytest.mark.slow
def test_with_no_model_every_difference_is_listed_and_exported(ods):
    result = ods("compare", "old.md", "new.md", "--json", "-o", "changes.html").json
    [difference] = result["comparisons"][0]["differences"]
    assert (result["status"], difference["new"]) == ("answered", "The yearly fee is 55 euros.")
    assert result["answer"].startswith("Differences: 1,") and "<ins>55" in Path("changes.html").read_text()
    assert Agent().replay().report == result["report"]
    assert "gone.md is not a file" in ods("compare", "old.md", "gone.md", status=2).stderr


def test_a_models_summary_comes_first_and_is_checked(model):
    model.defaults["text"] = "The yearly fee is 55 euros. [1] The deposit is now 900 euros. [1]"
    result = Agent().compare("old.md", "new.md")
    assert [claim.verdict == "unsupported" for claim in result.claims] == [False, True]
    assert result.report.index("deposit") < result.report.index("Differences from")


@pytest.mark.parametrize("new", ["new.md", "secret.md"])
def test_a_model_compares_only_what_the_user_gave(model, monkeypatch, new):
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")
    Path("secret.md").write_text("The yearly fee is 77 euros.")
    use = {"skill": "compare", "arguments": {"old": "old.md", "new": new}}
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["changes"], "skills": [use]}
    if new == "new.md":
        model.defaults["text"] = summary
    result = ask("What changed?", source=["old.md", "new.md"])
    assert [len(one.differences) for one in result.comparisons] == ([1] if new == "new.md" else [])
    assert (result.answer == "The yearly fee is 55 euros.") == (new == "new.md")
    assert not any("77 euros" in prompt for prompt in model.prompts())
