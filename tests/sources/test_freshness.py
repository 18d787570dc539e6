"""An answer comes from the file as it is now."""

from pathlib import Path

import pytest

from ods_agent import ask

QUESTION = "When does the kiln cool down?"


@pytest.fixture(autouse=True)
def notes():
    for name, hours in {"notes/gas.md": 9, "other/wood.md": 30}.items():
        Path(name).parent.mkdir()
        Path(name).write_text(f"The kiln cools down after {hours} hours.\n")


@pytest.mark.parametrize("source", ["notes", "notes/gas.md"])
@pytest.mark.parametrize("after", [None, "last"])
def test_an_edit_is_seen(source, after):
    ask(QUESTION, source=source)
    Path("notes/gas.md").write_text("The kiln cools down after 7 hours.\n")
    report = ask(QUESTION, **({"after": after} if after else {"source": source})).report
    assert "7 hours" in report
    assert "9 hours" not in report


def test_a_follow_up_says_that_a_file_is_gone():
    ask(QUESTION, source=["notes/gas.md", "other/wood.md"])
    Path("notes/gas.md").unlink()
    result = ask(QUESTION, after="last")
    assert (result.status, [source.url for source in result.sources]) == ("partial", ["other/wood.md"])
    assert any("notes/gas.md" in gap for gap in result.gaps)


@pytest.mark.parametrize("options", [{"source": "other"}, {"exclude": ["gas.md"]}])
def test_a_follow_up_can_replace_or_narrow_its_sources(options, model):
    ask(QUESTION, source=["notes/gas.md", "other"], no_model=True)
    result = ask(QUESTION, after="last", **options)
    assert [source.url for source in result.sources] == ["other/wood.md"]
    assert "9 hours" not in "".join(model.prompts())


def test_a_named_page_is_fetched_again(web):
    address = web.page("/kiln", "The kiln", "The kiln cools down after 9 hours.")
    ask(QUESTION, source=address)
    web.page("/kiln", "The kiln", "The kiln cools down after 7 hours.")
    assert "7 hours" in ask(QUESTION, source=address).answer


def test_a_damaged_source_is_said_in_a_quiet_run(ods):
    Path("plan.docx").write_bytes(b"PK\x03\x04 cut short")
    result = ods("ask", QUESTION, "--source", "notes", "--source", "plan.docx", "--quiet", "--json").json
    assert result["status"] == "partial"
    assert "plan.docx" in result["report"]
