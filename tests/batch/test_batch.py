"""A batch on one machine."""

import csv
import json
import threading
from contextlib import closing
from pathlib import Path

import pytest
from pages import ANSWER, ANSWER_ZH, QUESTION, QUESTION_ZH
from servers import Response, prompt_of, refusal

from ods_agent import Agent
from ods_agent.batch.ledger import Ledger
from ods_agent.batch.local import ThreadRunner
from ods_agent.batch.loop import open_batch
from ods_agent.batch.table import read_rows
from ods_agent.core.config import load_settings
from ods_agent.core.errors import OdsError

FERRY = "How long does the ferry crossing to Gannet Island take?"
NOTHING = "Where do zebras hibernate?"


def run(lines, output="out.jsonl", name="in.txt", jobs=4, max_cost=None):
    source = Path(name)
    source.write_text("\n".join(lines), encoding="utf-8")
    with open_batch(source, read_rows(source), Path(output)) as batch:
        return batch.run(ThreadRunner(Agent(), load_settings()), jobs, max_cost)


def written():
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().splitlines()]


def many(count):
    return [QUESTION + "?" * number for number in range(count)]


@pytest.fixture
def priced(model, monkeypatch):
    monkeypatch.setenv("ODS_MODEL__INPUT_PRICE", "1")
    monkeypatch.setenv("ODS_MODEL__OUTPUT_PRICE", "1")
    return lambda: sum(len(prompt_of(request)) // 2 + 20 for request in model.requests) / 1e6


def test_a_spreadsheet_gets_its_own_columns_back_and_text_stays_text():
    run(["Status,question,=note", f"open,{QUESTION},=1+1", f"-5,{QUESTION_ZH},@x"], "out.csv", "in.csv")

    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfinput_Status,question,'=note,answer,status,")
    first, second = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True))
    assert (first["input_Status"], first["'=note"], first["status"]) == ("open", "'=1+1", "answered")
    assert (second["input_Status"], second["'=note"]) == ("-5", "'@x")
    assert ANSWER in first["answer"] and ANSWER_ZH in second["answer"]
    assert "/lighthouse" in first["sources"]
    assert (Path("runs") / first["run_id"] / "report.md").exists()


def test_a_rerun_does_only_what_failed_or_is_new(web):
    search = web.routes["/search"]
    web.route("/search", lambda request: {"results": 7} if "ferry" in request.params["q"] else search(request))
    run([QUESTION, FERRY, NOTHING])
    before = written()
    assert [row["status"] for row in before] == ["answered", "failed", "no_evidence"]
    assert before[1]["error"]

    web.route("/search", search)
    summary = run([QUESTION_ZH, NOTHING, QUESTION, FERRY, QUESTION_ZH])

    after = written()
    assert (summary.ran, summary.finished, summary.total) == (2, 5, 5)
    assert [row["run_id"] for row in after[1:4]] == [before[index]["run_id"] for index in (2, 0, 1)]
    assert after[0] == after[4]
    assert len(list(Path("runs").iterdir())) == 4


def test_files_that_are_not_this_batchs_are_left_alone(web):
    Path("out.jsonl").write_text("mine")
    with pytest.raises(OdsError, match="not from this batch"):
        run([QUESTION])
    with pytest.raises(OdsError, match="is the input"):
        run(["question", QUESTION], "in.csv", "in.csv")
    with pytest.raises(OdsError, match="line 2"):
        run([json.dumps(QUESTION), "{"], "new.csv", "in.jsonl")
    assert (Path("out.jsonl").read_text(), web.requests, list(Path().glob("*.ledger*"))) == ("mine", [], [])

    Path("out.jsonl").unlink()
    run([QUESTION])
    with pytest.raises(OdsError, match=r"answers to in\.txt"):
        run([FERRY], name="other.txt")
    Path("out.jsonl").write_text("edited")
    with pytest.raises(OdsError, match="was changed"):
        run([QUESTION])
    Path("out.jsonl").unlink()
    assert (run([QUESTION]).ran, written()[0]["status"]) == (0, "answered")


def test_a_bad_key_stops_the_batch_at_once(model):
    model.defaults["PlanReply"] = refusal(401, "Incorrect API key")
    summary = run(many(30), jobs=2)
    assert (summary.stop_reason, summary.failed, summary.pending) == ("bad_key", 2, 28)


def test_a_service_that_stays_down_stops_the_batch(web):
    web.route("/search", lambda request: Response(status=429, headers={"Retry-After": 600}))
    summary = run(many(40), jobs=2)
    assert summary.stop_reason == "failing"
    assert summary.pending >= 18


@pytest.mark.slow
def test_one_cap_holds_across_jobs_and_reruns(priced):
    cap = run(many(1)).cost_usd * 7.5
    first = run(many(10), max_cost=cap)
    assert (first.stop_reason, first.failed) == ("max_cost", 0)
    assert 6 <= first.finished <= 7
    assert {row["status"] for row in written()} == {"answered", "pending"}

    assert run(many(10), max_cost=cap).finished == first.finished
    assert priced() <= cap

    last = run(many(10) + many(1), max_cost=cap * 3)
    assert last.statuses == {"answered": 11}
    assert last.cost_usd == pytest.approx(priced()) == sum(row["cost_usd"] for row in written())


def test_a_cap_needs_a_known_price(model):
    summary = run(many(3), max_cost=1)
    assert (summary.stop_reason, model.requests) == ("misconfigured", [])


@pytest.mark.slow
def test_after_a_kill_nothing_is_paid_for_twice(ods, model, priced):
    Path("in.txt").write_text(f"{QUESTION}\n{FERRY}\n")
    command = ["batch", "in.txt", "-o", "out.jsonl", "--jobs", 1, "--max-cost", 1, "--json"]
    stuck = threading.Event()
    model.queue(model.defaults["text"], lambda request: stuck.set() or model.hang(request), kind="text")
    process = ods.start(*command)
    assert stuck.wait(60)
    with pytest.raises(OdsError, match="Another process"):
        run([QUESTION, FERRY])
    process.kill()
    process.wait()

    finished = ods(*command)

    assert (finished.json["ran"], finished.json["statuses"]) == (1, {"answered": 2})
    assert "1 of 1 done, 0 failed" in finished.stderr
    assert model.kinds.count("PlanReply") == len(list(Path("runs").iterdir())) == 2
    assert "35 minutes" in written()[1]["answer"]


@pytest.mark.slow
@pytest.mark.parametrize(("field", "kind"), [([], "text"), (["--field", "when={question}"], "ValuesReply")])
def test_a_call_that_a_kill_cut_off_counts_against_the_cap(ods, model, priced, field, kind):
    Path("in.csv").write_text(f"question\n{QUESTION}\n")
    command = ["batch", "in.csv", "-o", "out.jsonl", "--max-cost", 1, "--json", *field]
    stuck = threading.Event()
    model.defaults["ValuesReply"] = {"values": [{"name": "when", "value": None}]}
    model.queue(lambda request: stuck.set() or model.hang(request), kind=kind)
    process = ods.start(*command)
    assert stuck.wait(60)
    process.kill()
    process.wait()

    summary = ods(*command).json

    assert summary["finished"] == 1
    assert priced() <= summary["cost_usd"] < 0.1
    with closing(Ledger(Path("out.jsonl.ledger"))) as ledger:
        spent, _, dearest = ledger.money()
    assert 0 < dearest < priced() <= spent  # the next question is not expected to be cut off too
