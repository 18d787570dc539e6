"""A scholarly question, from the plan to the report."""

import re
from pathlib import Path

import pytest
from scholarly_services import ABSTRACT, DOI, PREPRINT, alex_work, openalex
from servers import prompt_of

from ods_agent import Agent, ask

QUESTION, SAID = "Do lamps at sea cut wrecks?", "The lamp of the tower cut wrecks"
IN_FULL = "On the north coast, lamps cut wrecks by 41% over ten years, as the harbour's own books show."


@pytest.fixture
def publish(web, model, monkeypatch):
    monkeypatch.setattr("ods_agent.sources.providers.pacing._tickets", {})
    monkeypatch.delenv("ODS_SEARCH__PROVIDERS")
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["lamp wrecks"], "literature": "general"}
    model.defaults["text"] = f"{SAID}. [1]"
    return lambda *works: web.route("/openalex/works", openalex(*works))


def open_work(web, number):
    copy = web.page(f"/copy{number}", "Lamps at sea", f"Study {number}. {IN_FULL}", IN_FULL[::-1])
    return alex_work(doi=f"10.5555/lamp.{number}", best_oa_location={"pdf_url": copy})


def test_the_writer_and_the_reader_are_told_of_a_retraction_and_an_abstract(model, publish):
    publish(alex_work(is_retracted=True))
    model.defaults["text"] = f"{SAID}. [1] This paper has been retracted. [1]"
    result = ask(QUESTION)
    [source] = result.sources
    assert (source.doi, source.year, source.retracted, source.abstract_only) == (DOI, 2024, True, True)
    assert re.search("Voss.*2024, Sea Letters, RETRACTED.*only the abstract", model.prompts("text")[0])
    assert "unsupported" not in [claim.verdict for claim in result.claims]
    assert any("Source 1 has been retracted" in risk for risk in result.risks)
    assert Agent().replay().report == result.report


def test_a_preprint_and_its_published_form_are_one_source(web, publish):
    title = "Lamps at sea and the wrecks that they prevent"
    publish(open_work(web, 1) | {"doi": PREPRINT, "title": title, "type": "preprint"}, alex_work(title=title))
    [source] = ask(QUESTION).sources
    assert (source.doi, source.other_dois, source.preprint, source.abstract_only) == (DOI, [PREPRINT], False, False)


def test_the_best_papers_are_read_in_full_and_a_model_may_open_another(web, model, publish):
    def opens(request):
        return {"sufficient": False, "open": re.findall(r'<offer id="(\d+)">The full text', prompt_of(request))[:1]}

    publish(*(open_work(web, number) for number in range(5)))
    model.queue(opens, kind="AssessmentReply")
    result = ask(QUESTION)
    assert [source.abstract_only for source in result.sources] == [False, False, False, False, True]
    assert "Study 3." in model.prompts("AssessmentReply")[1]


@pytest.mark.parametrize(
    ("reply", "question", "scholarly"),
    [({}, "What do studies say of lamps?", True), ({"literature": None}, "Where are lamp studies sold?", False)],
)
def test_the_words_of_a_question_count_only_if_the_model_does_not_say(web, model, publish, reply, question, scholarly):
    publish(alex_work())
    model.defaults["PlanReply"] = {"lane": "research", "queries": ["lamp studies"], **reply}
    ask(question)
    assert bool(web.seen("/openalex/works")) == scholarly


def test_a_run_that_read_papers_can_be_shown_and_saved_as_a_page(ods, publish):
    publish(alex_work())
    ods("ask", QUESTION, "--cite", "apa", "-o", "report.html")
    assert "Voss, I., &amp; Lin, B. (2024)" in Path("report.html").read_text("utf-8")
    steps = ods("runs", "show", "--json").json["steps"]
    assert {step["subject"] for step in steps if step["name"] == "read_hit"} == {f"https://doi.org/{DOI}"}
    assert not any(step["unread"] for step in steps)


REAL = "1. Voss, I., & Lin, B. (2024). Lamps at sea. *Wrong Journal*, 99."
INVENTED = "2. Fake, A. (2001). Lamps that never were. https://doi.org/10.5555/fake"


@pytest.mark.parametrize(
    ("draft", "cited"),
    [
        (f"## Bibliography\n\n{REAL}\n{INVENTED}", [DOI]),
        (f"## Bibliography\n\n{INVENTED}", [DOI, "10.5555/fog"]),
        (f"{ABSTRACT} [2]\n\n## References\n\n{REAL}\n{INVENTED}", [DOI, "10.5555/fog"]),
    ],
)
def test_a_models_own_bibliography_gives_way_to_real_references(model, publish, draft, cited):
    publish(alex_work(), alex_work(doi="10.5555/fog", title="Fog and wrecks"))
    model.defaults["PlanReply"] |= {"lane": "direct", "cite": "APA 7"}
    model.defaults["text"] = draft
    result = ask("I need a bibliography on lamps and wrecks, in APA format")
    assert (result.status, [source.doi for source in result.sources if source.cited]) == ("answered", cited)
    assert "Voss, I., & Lin, B. (2024). Lamps at sea. *Sea Letters*" in result.report
    assert not re.search("(?i)fake|wrong|†", result.report)


def test_a_style_in_the_plan_is_never_a_path(model, publish):
    publish(alex_work())
    model.defaults["PlanReply"]["cite"] = "mine.csl"
    result = ask(QUESTION)
    assert ("Voss and Lin (2024)" in result.report, "--cite" in result.warnings[0]) == (True, True)


def test_a_refresh_reads_papers_as_before_and_sees_a_new_retraction(web, model, publish):
    model.defaults["text"] = f"{IN_FULL} [1]"
    publish(open_work(web, 1))
    ask(QUESTION)
    publish(open_work(web, 1) | {"is_retracted": True})
    result = Agent().refresh()
    [source] = result.sources
    assert (source.abstract_only, source.retracted, result.warnings) == (False, True, [])
    assert "Source 1 has been retracted" in result.report


def test_a_recalled_paper_is_still_a_reference(model, publish):
    model.defaults["text"] = f"{ABSTRACT} [1]"
    publish(alex_work())
    ask(QUESTION)
    publish()
    [source] = ask(QUESTION, recall=True).sources
    assert (source.doi, source.year, source.abstract_only, bool(source.read_on)) == (DOI, 2024, True, True)
