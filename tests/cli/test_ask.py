"""`ods ask`, end to end."""

import json
import signal
import sys
import threading
from pathlib import Path

import pytest
from pages import ANSWER, ANSWER_ZH, PAGES, QUESTION, QUESTION_ZH
from servers import article, refusal

FIELDS = "run_id run_dir status stop_reason lane rounds answer report claims sources gaps warnings usage".split()


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    (folder / "trips").mkdir(parents=True)
    (folder / "lighthouse.md").write_text("# " + "\n\n".join(PAGES["/lighthouse"]))
    (folder / "orchard.txt").write_text("\n\n".join(PAGES["/orchard"]))
    (folder / "trips/ferry.html").write_text(article(*PAGES["/ferry"]))


def cited(result):
    return [source["url"] for source in result["sources"] if source["cited"]]


def test_the_report_goes_to_stdout_and_progress_to_stderr(ods, web, tmp_path):
    done = ods("ask", QUESTION)
    assert done.stdout.startswith(f"# {QUESTION}\n")
    assert all(part in done.stdout for part in (ANSWER, "[1]", "## Sources", web.url + "/lighthouse"))
    assert all(part in done.stderr for part in ("task_parse", "fetch_detail", web.queries[0], web.url + "/ferry"))
    assert [path.read_text(encoding="utf-8") for path in tmp_path.glob("runs/*/report.md")] == [done.stdout]


def test_json_keeps_the_contract_in_chinese_with_no_model(ods, web, model):
    result = ods("ask", QUESTION_ZH, "--no-model", "--json", "-o", "out.md").json
    assert set(result) >= set(FIELDS)
    assert set(result["claims"][0]) >= {"text", "sources", "verdict", "quote", "reason"}
    assert set(result["sources"][0]) >= {"id", "url", "title", "published", "cited"}
    assert set(result["usage"]) >= {"model_calls", "input_tokens", "output_tokens", "cost_usd", "seconds"}
    assert (result["status"], result["lane"], cited(result)) == ("answered", "research", [web.url + "/bridge"])
    assert ANSWER_ZH in result["answer"]
    assert "## 来源" in result["report"]
    for claim in result["claims"]:
        assert claim["verdict"] == "quoted"
        assert claim["quote"] in "".join(PAGES["/bridge"])
    assert Path("out.md").read_text(encoding="utf-8") == result["report"]
    assert (result["usage"]["model_calls"], model.requests) == (0, [])


@pytest.mark.parametrize(
    ("question", "path", "prose", "language"),
    [
        (QUESTION, "/lighthouse", "The Larkspur lighthouse stands 47 metres tall", "English"),
        (QUESTION_ZH, "/bridge", "青岚大桥的全长是1860米", "Chinese"),
    ],
)
def test_a_model_writes_the_prose_and_code_checks_it(ods, web, model, question, path, prose, language):
    model.queue(f"{prose} [1].", kind="text")
    result = ods("ask", question, "--json").json
    assert (result["status"], result["warnings"], cited(result)) == ("answered", [], [web.url + path])
    assert prose in result["answer"]
    assert [(claim["verdict"], claim["sources"]) for claim in result["claims"]] == [("matches", [1])]
    assert model.kinds[:3] == ["PlanReply", "AssessmentReply", "text"]
    assert language in model.prompts("text")[0]
    assert result["usage"]["model_calls"] == len(model.requests)


@pytest.mark.parametrize("source", ["notes/lighthouse.md", "notes"])
def test_a_given_file_or_folder_replaces_the_web(ods, web, notes, source):
    result = ods("ask", QUESTION, "--source", source, "--json").json
    assert ANSWER in result["answer"]
    assert "notes/lighthouse.md" in cited(result)
    assert web.requests == []


def test_a_given_address_is_read_with_no_search(ods, web):
    result = ods("ask", QUESTION, "--source", web.url + "/lighthouse", "--json").json
    assert ANSWER in result["answer"]
    assert (web.queries, web.fetched) == ([], ["/lighthouse"])


def test_a_summary_covers_every_given_source(ods, web, notes):
    result = ods("ask", "Summarise these", "--source", "notes", "--json").json
    assert (result["status"], result["lane"], web.requests) == ("answered", "summarize", [])
    assert sorted(cited(result)) == ["notes/lighthouse.md", "notes/orchard.txt", "notes/trips/ferry.html"]
    assert "3 of the 3" in result["report"]


def test_small_talk_makes_no_search(ods, web):
    assert "Unsourced" in ods("ask", "hello").stdout
    assert web.requests == []


def test_no_evidence_exits_3_and_says_what_was_tried(ods, web):
    result = ods("ask", "Which beetles pollinate magnolias?", "--json", status=3).json
    assert (result["status"], result["claims"]) == ("no_evidence", [])
    assert len(set(web.queries)) == len(web.queries) > 0
    assert all(query in result["report"] for query in web.queries)


def test_max_rounds_caps_the_search(ods, web):
    result = ods("ask", "Which beetles pollinate magnolias?", "--max-rounds", 1, "--json", status=3).json
    assert (result["rounds"], len(web.queries)) == (1, 1)


@pytest.mark.parametrize(
    ("variable", "next_step"), [("ODS_SEARCH__SEARXNG_URL", "--source"), ("ODS_MODEL__BASE_URL", "--no-model")]
)
def test_an_unreachable_service_gets_one_message(ods, model, dead_url, monkeypatch, variable, next_step):
    monkeypatch.setenv(variable, dead_url)
    done = ods("ask", QUESTION, "--json", status=1)
    assert (done.json["status"], done.json["stop_reason"]) == ("failed", "unreachable")
    [message] = [line for line in done.stderr.splitlines() if line.startswith("Error:")]
    assert next_step in message


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["  "], "empty"), ([QUESTION, "--depth", "vast"], "quick"), ([QUESTION, "-o", "missing/out.md"], "-o")],
)
def test_wrong_usage_exits_2_before_anything_is_spent(ods, web, tmp_path, arguments, said):
    done = ods("ask", *arguments, status=2)
    [message] = done.stderr.splitlines()
    assert said in message
    assert (done.stdout, web.requests, list(tmp_path.glob("runs/*"))) == ("", [], [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.slow
def test_ctrl_c_exits_130_and_leaves_a_readable_run(ods, web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__TIMEOUT", "600")
    waiting = threading.Event()
    web.route("/lighthouse", lambda request: waiting.set() or web.hang(request))
    process = ods.start("ask", QUESTION, "--json")
    assert waiting.wait(60)
    process.send_signal(signal.SIGINT)
    result = ods.finish(process, status=130, timeout=20).json
    assert result["stop_reason"] == "interrupted"
    assert all(json.loads(path.read_bytes()) for path in Path(result["run_dir"]).rglob("*.json"))
    shown = ods("runs", "show", "last", "--json").json
    assert shown["status"] == "interrupted"
    assert "search" in [step["name"] for step in shown["steps"]]


def test_a_key_is_neither_written_nor_shown_even_when_echoed(ods, web, model, tmp_path, monkeypatch):
    key = "made-up-key-0123456789"
    monkeypatch.setenv("ODS_MODEL__API_KEY", key)
    web.page("/echo", "Larkspur lighthouse log", f"The Larkspur lighthouse is tall and its door code is {key}.")
    model.defaults["AssessmentReply"] = refusal(500, f"Could not serve Bearer {key}")
    done = ods("ask", f"{QUESTION} {key}", "--json")
    assert model.requests[0].headers["Authorization"] == f"Bearer {key}"
    assert "Could not serve" in done.stderr
    assert key not in done.stdout + done.stderr + "".join(web.queries)
    assert [path for path in tmp_path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()] == []
