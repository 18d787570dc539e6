"""Asking the same fields of every file, or of every name."""

import re
import shutil
import threading
from pathlib import Path

import pytest
from servers import completion, prompt_of, refusal

from ods_agent import Agent, ask

NOTICE = {"name": "notice", "question": "How many days of notice?"}
LICENCE = {"name": "licence", "question": "Under which licence is it?"}
QUESTION = "Which contracts need more than 45 days of notice?"


def reader(name, pattern):
    def reply(request):
        found = re.search(pattern, prompt_of(request))
        return {"values": [{"name": name, "value": found and found[1], "quote": found and found[0]}]}

    return reply


def wants(items, field, **more):
    return {"sufficient": False, "each": {"items": items, "fields": [field]}, **more}


def cites(title, sentence):
    def draft(request):
        number = re.search(rf"<source \[(\d+)\]>\n{title}", prompt_of(request))[1]
        return f"{sentence} [{number}]"

    return draft


def contracts(model, *days):
    Path("contracts").mkdir()
    for number, count in enumerate(days):
        clause = f"Either side may end it on {count} days of notice." if count else "It runs for ever."
        Path(f"contracts/c{number:03}.md").write_text(f"# Contract {number}\n\n{clause}")
    model.defaults["ValuesReply"] = reader("notice", r"Either side may end it on (\d+) days")
    model.defaults["text"] = cites("File by file", "The table has each notice.")
    model.queue(wants(None, NOTICE), kind="AssessmentReply")


def cells(result):
    return [(row.cells[0].state, row.cells[0].value) for row in result.tables[0].rows]


def test_every_file_is_asked_alone_and_sql_counts_the_answers(model):
    contracts(model, 30, 60, 90)  # the last is the sum of the others, and no total
    model.queue(
        {"sufficient": False, "sql": ["SELECT count(*) n FROM files WHERE notice > 45"]}, kind="AssessmentReply"
    )
    events = []
    result = ask(QUESTION, source="contracts", on_event=events.append)

    assert [prompt.count("Either side") for prompt in model.prompts("ValuesReply")] == [1, 1, 1]
    assert (result.status, cells(result)) == ("answered", [("found", "30"), ("found", "60"), ("found", "90")])
    assert [source.query.rows for source in result.sources if source.query] == [[[2]]]
    cited = result.tables[0].rows[1].cells[0].citation
    assert (result.sources[cited.source - 1].url, cited.place) == ("contracts/c001.md", "line 3")
    assert "3 of 3 files" in result.report and "c002.md | 90" in model.prompts("text")[0]
    assert [event["done"] for event in events if event.get("what") == "items"] == [1, 2, 3]
    assert Agent().replay().report == result.report


def test_the_kinds_of_missing_are_told_apart(model):
    contracts(model, 30, None, 60, 70)
    Path("contracts/c004.docx").write_bytes(b"PK\x03\x04 broken")
    truly = model.defaults["ValuesReply"]
    odd = {"60": refusal(500), "70": {"values": [{"name": "notice", "value": "7", "quote": "on 7 days of grace"}]}}
    model.defaults["ValuesReply"] = lambda r: next((odd[n] for n in odd if f"on {n}" in prompt_of(r)), truly(r))
    result = ask(QUESTION, source="contracts")

    states = ["found", "not_stated", "not_reached", "unconfirmed", "unreadable"]
    assert (result.status, cells(result)) == ("partial", list(zip(states, ["30", "", "", "", ""], strict=True)))
    assert "3 of 5 files; 1 could not be read; 1 not reached; cells where the source does not say: 1" in result.report


@pytest.mark.parametrize("reply", [refusal(429), completion("{", "length", prompt_tokens=50_000)])
def test_an_outage_or_a_limit_inside_an_item_is_not_forgotten(model, reply):
    contracts(model, 30, 60)
    model.defaults["ValuesReply"] = reply
    result = ask(QUESTION, source="contracts", max_tokens=50_000)
    assert result.degraded or result.stop_reason == "max_tokens"
    assert Agent().replay().report == result.report


def test_a_file_that_is_too_long_gives_its_best_parts(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__CONTEXT_TOKENS", "4096")
    contracts(model, 30, None)
    filler = "\n\n".join(f"## Part {n}\n\nThe hall is swept every week, and lamp {n} is dusted." for n in range(400))
    for path in Path("contracts").iterdir():
        path.write_text(f"{filler}\n\n{path.read_text()}")
    result = ask(QUESTION, source="contracts")
    assert (result.status, cells(result)) == ("partial", [("found", "30"), ("not_stated", "")])
    assert "not in the parts read" in result.report


@pytest.mark.slow
def test_a_stopped_run_resumes_and_pays_for_nothing_twice(model):
    contracts(model, *range(1, 41))
    cancel = threading.Event()
    stopped = ask(QUESTION, source="contracts", cancel=cancel, on_event=lambda e: e.get("done") == 5 and cancel.set())
    assert stopped.stop_reason == "interrupted" and len(model.prompts("ValuesReply")) < 40
    assert cells(Agent().resume()) == [("found", str(days)) for days in range(1, 41)]
    assert len(model.prompts("ValuesReply")) == 40


def test_a_refusal_just_before_a_kill_is_not_held_against_the_resume(model):
    contracts(model, 30, 60)
    model.queue(refusal(402), kind="ValuesReply")

    def copy_as_a_kill_would_leave_it(event):
        if (event.get("what"), event.get("done")) == ("items", 2):
            shutil.copytree(Path("runs", event["run_id"]), "killed")

    assert ask(QUESTION, source="contracts", on_event=copy_as_a_kill_would_leave_it).stop_reason == "no_credit"
    assert cells(Agent().resume("killed")) == [("found", "30"), ("found", "60")]
    assert len(model.prompts("ValuesReply")) == 3


def test_a_table_with_no_report_is_not_taken_for_nothing_found(model):
    contracts(model, 30, 60)
    model.defaults["text"] = "NO_ANSWER"
    result = ask(QUESTION, source="contracts")
    assert (result.status, cells(result)) == ("partial", [("found", "30"), ("found", "60")])
    assert "Nothing that was read" not in result.report and "table" in result.answer


@pytest.mark.parametrize("answer", [None, "n", "y"])
@pytest.mark.slow
def test_past_a_limit_it_asks_or_does_what_fits(model, answer):
    contracts(model, *range(1, 41))
    result = ask(QUESTION, source="contracts", max_tokens=20_000, ask_user=answer and (lambda prompt: answer))
    done, spent = sum(state == "found" for state, _ in cells(result)), result.usage.input_tokens
    if answer == "y":
        assert (result.status, done) == ("answered", 40)
        return
    assert (result.status, result.stop_reason) == ("partial", "max_tokens") and 0 < done < 40 and spent <= 20_000
    assert result.answer == "The table has each notice."

    model.queue(wants(None, {"name": "notice"}), kind="AssessmentReply")
    model.defaults["QuestionReply"] = {"question": QUESTION}
    Path("contracts/c000.md").write_text("Either side may end it on 777 days of notice.")
    run, enough = re.search(r"--after (\S+) --max-tokens (\d+)", result.report).groups()
    result = ask(QUESTION, after=run, max_tokens=int(enough))
    assert (result.status, cells(result)[:2]) == ("answered", [("found", "777"), ("found", "2")])
    assert result.sources[result.tables[0].rows[1].cells[0].citation.source - 1].url == "contracts/c001.md"
    assert len(model.prompts("ValuesReply")) == 41


def test_a_refresh_says_which_cells_have_changed(model):
    contracts(model, 30, 60)
    ask(QUESTION, source="contracts")
    model.queue(*[wants(None, NOTICE), {"sufficient": True}] * 2, kind="AssessmentReply")
    assert Agent().refresh().answer.startswith("Nothing has changed")
    Path("contracts/c001.md").write_text("Either side may end it on 777 days of notice.")
    assert "contracts/c001.md, notice: 60 → 777" in Agent().refresh().report


@pytest.mark.parametrize(
    ("values", "cell"),
    [
        ([], ("not_reached", "")),
        ([{"name": "period", "value": 30, "quote": "30"}], ("found", "30")),
        ([{"name": "notice", "value": 999, "quote": "notice"}], ("unconfirmed", "")),
    ],
)
def test_odd_replies_of_the_reader(model, values, cell):
    contracts(model, 30, 30)
    model.defaults["ValuesReply"] = {"values": values}
    assert cells(ask(QUESTION, source="contracts")) == [cell, cell]


def test_a_server_that_takes_two_calls_at_once_loses_no_item(model):
    contracts(model, *range(1, 13))
    truly, slots = model.defaults["ValuesReply"], threading.Semaphore(2)

    def limited(request):
        if not slots.acquire(blocking=False):
            return refusal(429)
        model.closing.wait(0.05)
        slots.release()
        return truly(request)

    model.defaults["ValuesReply"] = limited
    assert {state for state, _ in cells(ask(QUESTION, source="contracts"))} == {"found"}


@pytest.fixture
def tools(web, model):
    web.pages.clear()
    web.rank = lambda query: [f"/{query.split()[0].lower()}"]
    model.defaults["ValuesReply"] = reader("licence", r"\w+ is under the (\w+) licence")
    model.defaults["text"] = cites("Item by item", "The table has each licence.")

    def publish(name, *more):
        web.page(f"/{name.lower()}", name, f"{name} is under the L{len(web.pages)} licence, and is kept up.", *more)

    return publish


@pytest.mark.slow
def test_a_web_list_goes_on_until_a_round_adds_no_item(web, model, tools):
    names = [f"Tool{letter}" for letter in "ABCDEFGH"]
    for number, name in enumerate(names):
        tools(name)
        tools(f"List{number}")
        asked = wants([name, names[0].upper()], LICENCE, queries=[f"list{number + 1} tools"])
        model.queue(asked | {"sql": ["SELECT count(*) FROM items"]}, kind="AssessmentReply")
    tools("List8")
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["list0 tools"]}
    model.defaults["AssessmentReply"] = wants(["Tool-A"], LICENCE, queries=["list9 tools"])
    result = ask("List the tools")

    assert ([row.item for row in result.tables[0].rows], result.stop_reason) == (names, "no_new_items")
    assert len(model.prompts("ValuesReply")) == 8 and "may not be whole" in result.report
    assert [source.query.rows for source in result.sources if source.query] == [[[8]]]  # counted again as it grew


def test_one_thing_under_two_names_is_one_row(web, model, tools):
    tools("Wren")
    tools("Finch")
    web.rank = lambda query: ["/finch" if "Finch" in query else "/wren"]
    truly = model.defaults["ValuesReply"]
    model.defaults["ValuesReply"] = lambda r: truly(r) | {"known_as": "Wren" if "about: Jenny" in prompt_of(r) else ""}
    model.queue(wants(["Wren", "Jenny", "Wren SDK", "Finch"], LICENCE), kind="AssessmentReply")
    rows = ask("List the tools").tables[0].rows
    assert [(row.item, row.other_names) for row in rows] == [("Wren", ["Jenny", "Wren SDK"]), ("Finch", [])]


def test_a_name_that_only_the_files_have_stays_off_the_web(web, model, tools):
    tools("List", "Wren is one tool. The others are blue, like a heron.")
    tools("Wren")
    Path("ours.md").write_text("Among our tools, Blue Heron is under the Secret licence.")
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["list tools"]}
    field = {"name": "licence", "question": "Is its licence Secret?"}
    model.queue(wants(["Blue Heron", "Wren"], field), kind="AssessmentReply")
    result = ask("List the tools", source="ours.md", web=True)
    assert cells(result)[0] == ("found", "Secret")
    assert web.queries == ["list tools", "Wren licence"]


def test_two_things_that_one_sentence_speaks_of_stay_two_rows(web, model, tools):
    said = "Llama 3 and Llama 3.1 are under the Meta licence, and are kept up."
    web.page("/llama", "Llama", said)
    model.defaults["ValuesReply"] = {"values": [{"name": "licence", "value": "Meta", "quote": said}], "known_as": "N/A"}
    model.queue(wants(["Llama 3", "Llama 3.1"], LICENCE), kind="AssessmentReply")
    assert cells(ask("Llama licences")) == [("found", "Meta")] * 2
