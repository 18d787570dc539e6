"""The runs that commit df7cdba left on disk: finished, or killed with SIGKILL.

Never make these fixtures again: they stand for what users have stored. The drafts in them are worded as no page is.
"""

import json
import shutil
from pathlib import Path

import pytest
from pages import ANSWER, ANSWER_ZH

from ods_agent import Agent, ask

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-df7cdba"
OLD_WEB = "http://127.0.0.1:58017"
TALL = "From foot to lantern, the Larkspur lighthouse rises 47 metres."
LAMP = "Whale oil fed the lamp when it was first lit, back in 1871."
FERRY = "Allow 35 minutes aboard the ferry for the crossing to Gannet Island."
FINISHED = {
    "run-no-model": ANSWER_ZH,
    "run-model": TALL,
    "run-files": "port 7421",
    "run-deep": FERRY,
    "run-chat-3": FERRY,
}
PLANS = {"PlanReply", "DeepPlanReply"}


@pytest.fixture
def stored(tmp_path, monkeypatch, web):
    """Copies a run to where `last` finds it, as if the project's folder were the test's."""
    monkeypatch.setenv("HTTP_PROXY", web.url)  # so `web` answers, and logs, what is asked of the old web's address
    monkeypatch.setenv("NO_PROXY", "localhost")
    shutil.copytree(RELEASE / "notes", tmp_path / "notes")

    def copy(name):
        info = json.loads((RELEASE / name / "run.json").read_bytes())
        info["settings"]["working_dir"] = str(tmp_path)
        folder = shutil.copytree(RELEASE / name, tmp_path / "runs" / info["run_id"])
        (folder / "run.json").write_text(json.dumps(info), encoding="utf-8")
        return folder

    return copy


def resumed(folder):
    result = Agent().resume()
    assert (result.run_id, result.error, result.degraded, result.warnings) == (folder.name, None, False, [])
    return result


def cited(result):
    return [source.url.removeprefix(OLD_WEB) for source in result.sources if source.cited]


@pytest.mark.parametrize(("name", "words"), FINISHED.items(), ids=FINISHED)
def test_a_finished_run_opens_in_every_view(ods, stored, web, name, words):
    saved = (stored(name) / "report.md").read_text(encoding="utf-8")
    assert words in saved
    assert Agent().replay().report == Agent().resume().report == saved
    assert "write_report" in ods("runs", "show", "last").stdout
    assert words in ods("runs", "export", "last", "--format", "html").stdout
    assert web.requests == []


def test_every_run_is_listed_and_the_killed_ones_as_interrupted(ods, stored):
    names = {stored(folder.name).name: folder.name for folder in RELEASE.glob("run-*")}
    listed = {names[run["run_id"]]: run["status"] for run in ods("runs", "list", "-n", 0, "--json").json}
    assert listed == {name: "interrupted" if "killed" in name else "answered" for name in names.values()}


@pytest.mark.parametrize("name", ["run-model", "run-deep"])
def test_a_follow_up_uses_the_stored_pages(stored, web, name):
    stored(name)
    result = ask("Since when has an electric motor turned the lens of the lighthouse?", after="last")
    assert "1932" in result.answer
    assert (cited(result)[0], web.fetched) == ("/lighthouse", [])


def test_a_follow_up_stays_with_the_stored_runs_files(stored, web):
    stored("run-files")
    assert "14 days" in ask("How long are its backups kept?", after="last").answer
    assert web.requests == []


def test_a_chat_goes_on_with_what_its_first_turn_read(stored, web, model):
    *_, last = [stored(f"run-chat-{turn}") for turn in (1, 2, 3)]
    model.queue({"question": "Since when has an electric motor turned the lens?"}, kind="QuestionReply")
    result = ask("And since when has a motor turned its lens?", after=last.name)
    assert ("1932" in result.answer, cited(result), web.fetched) == (True, ["/lighthouse"], [])
    [thread] = model.prompts("QuestionReply")
    assert all(earlier in thread for earlier in ("How tall is the Larkspur lighthouse?", "first lit?", FERRY))


def test_a_refresh_reads_the_stored_runs_page_again_and_tells_what_changed(stored, web):
    stored("run-no-model")
    title, paragraphs = web.pages["/bridge"]
    web.page("/bridge", title, *(text.replace(ANSWER_ZH, "1920") for text in paragraphs))
    web.rank = lambda query: []
    result = Agent().refresh()
    assert ("1920" in result.report, ANSWER_ZH in result.report, web.fetched) == (True, True, ["/bridge"])


@pytest.mark.parametrize("name", ["run-model", "run-deep", "run-files"])
def test_a_refresh_asks_the_stored_question(stored, model, name):
    model.defaults["DeepPlanReply"] = {"lane": "research", "sections": ["The lighthouse", "The ferry crossing"]}
    before = json.loads((stored(name) / "report.json").read_bytes())
    result = Agent().refresh()
    assert (result.question, result.error) == (before["question"], None)
    assert {source["url"] for source in before["sources"] if source["cited"]} <= {s.url for s in result.sources}


def test_killed_with_no_model_it_reads_only_the_page_that_was_on_its_way(stored, web):
    result = resumed(stored("run-killed-no-model"))
    assert (ANSWER in result.answer, web.queries, web.fetched) == (True, [], ["/ferry"])


def test_killed_while_reading_it_reads_only_the_page_that_was_on_its_way(stored, web, model):
    result = resumed(stored("run-killed-reading"))
    assert (ANSWER in result.answer, web.queries, web.fetched) == (True, [], ["/ferry"])
    assert PLANS.isdisjoint(model.kinds)


def test_killed_in_its_second_search_it_makes_the_search_that_the_model_had_asked_for(stored, web, model):
    web.rank = lambda query: ["/ferry"]
    result = resumed(stored("run-killed-searching-again"))
    assert (ANSWER in result.answer, result.rounds) == (True, 2)
    assert (web.queries, web.fetched) == (["ferry crossing minutes"], ["/ferry"])
    assert PLANS.isdisjoint(model.kinds)
    assert all("35 minutes" in prompt for prompt in model.prompts("AssessmentReply"))  # so none is of the first round
    assert "35 minutes" in model.prompts("text")[0]


def test_killed_after_following_a_link_it_keeps_the_linked_page(stored, web, model):
    model.defaults["text"] = "The upload quota of Wren is 12 GB for each household. [2]"
    result = resumed(stored("run-killed-after-link"))
    assert ("12 GB" in result.answer, cited(result), web.requests) == (True, ["/limits"], [])
    assert PLANS.isdisjoint(model.kinds)
    [second_round] = model.prompts("AssessmentReply")
    assert "12 GB" in second_round


@pytest.mark.parametrize(
    ("name", "facts"), [("run-killed-writing", [ANSWER, "35 minutes"]), ("run-killed-latest", [ANSWER])]
)
def test_killed_while_writing_it_only_writes(stored, web, model, name, facts):
    """The run with "latest" in its question had searched and read while the model planned."""
    result = resumed(stored(name))
    assert (ANSWER in result.answer, cited(result), web.requests) == (True, ["/lighthouse"], [])
    assert {*PLANS, "AssessmentReply"}.isdisjoint(model.kinds)
    [writer] = model.prompts("text")
    assert all(fact in writer for fact in facts)


def test_killed_while_writing_about_files_it_keeps_them_as_it_had_read_them(stored, web, model):
    folder, note = stored("run-killed-files"), Path("notes/zorp.md")
    note.write_bytes(note.read_bytes().replace(b"7421", b"9000"))
    result = resumed(folder)
    assert ("port 7421" in result.answer, web.requests) == (True, [])
    assert {*PLANS, "AssessmentReply"}.isdisjoint(model.kinds)


def test_killed_while_judging_it_keeps_the_draft_that_was_paid_for(stored, web, model):
    quotes = ["The Larkspur lighthouse is 47 metres tall.", "The ferry crossing to Gannet Island takes 35 minutes."]
    rulings = [{"id": number, "verdict": "supported", "quote": quote} for number, quote in enumerate(quotes, 1)]
    model.defaults["JudgeReply"] = {"claims": rulings}
    result = resumed(stored("run-killed-judging"))
    assert f"{TALL} [1] {FERRY} [2]" in result.report
    assert (cited(result), web.requests) == (["/lighthouse", "/ferry"], [])
    assert {*PLANS, "AssessmentReply", "text"}.isdisjoint(model.kinds)
    assert "JudgeReply" in model.kinds


def test_killed_between_sections_it_writes_only_the_missing_one_and_the_summary(stored, web, model):
    quince = "Quince trees are best pruned in late winter, while they are dormant."
    model.queue(f"{quince} [3]", f"{LAMP} [1]", kind="text")
    result = resumed(stored("run-killed-deep"))
    sections = {"The lighthouse": f"{LAMP} [1]", "The ferry crossing": f"{FERRY} [2]", "Quince trees": f"{quince} [3]"}
    assert all(f"## {title}\n\n{text}" in result.report for title, text in sections.items())
    assert ({*PLANS, "AssessmentReply"} & {*model.kinds}, web.requests) == (set(), [])
    section, summary = model.prompts("text")
    assert (quince in section, FERRY in summary) == (True, True)
