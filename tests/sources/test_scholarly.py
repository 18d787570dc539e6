"""The providers whose text comes from their API, and reading their hits."""

import time

import pytest
from documents import pdf
from scholarly_services import (
    ABSTRACT,
    ANSWERS,
    DOI,
    JATS,
    PREPRINT,
    QUESTION,
    alex_work,
    europepmc,
    exchange_error,
    openalex,
    pmc_record,
    posts,
)
from search_services import feed
from servers import Response

from ods_agent import Agent
from ods_agent.core.threads import time_limit
from ods_agent.sources.providers import Rate
from ods_agent.sources.web import services

ALEX, PMC, EXCHANGE = "/openalex/works", "/europepmc/search", "/stackexchange/2.3"
ADVANCED = f"{EXCHANGE}/search/advanced"
PATHS = {"openalex": ALEX, "europepmc": PMC, "stackexchange": ADVANCED}


@pytest.fixture(autouse=True)
def stand_ins(isolation, web, monkeypatch):
    monkeypatch.setattr("ods_agent.sources.providers.pacing._tickets", {})
    monkeypatch.setattr("ods_agent.sources.providers.stackexchange._not_before", {})
    monkeypatch.delenv("ODS_SEARCH__PROVIDERS")
    web.route(ALEX, openalex(alex_work()))
    web.route(PMC, europepmc(pmc_record()))
    web.route(ADVANCED, posts(QUESTION))
    web.route(f"{EXCHANGE}/questions/7", posts(QUESTION))
    web.route(f"{EXCHANGE}/questions/7/answers", posts(*ANSWERS))


def search(providers, query="lamp wrecks", **arguments):
    return Agent(search=providers).run_skill("search", {"query": query, **arguments})


def hits(providers, **arguments):
    return search(providers, **arguments).unwrap()["hits"]


def read(hit, whole=True):
    return Agent().run_skill("read_hit", {"hit": hit, "whole": whole}).unwrap()


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize("query", ['Is IL-6* (a/b) NOT "x:y" OR [z]~ safe?', "桥" * 400])
def test_any_query_is_put_in_a_form_that_the_service_takes(name, query):
    assert len(hits(name, query=query, since="2024-01-01")) == 1


def test_openalex_gives_the_facts_and_the_abstract(web, monkeypatch):
    monkeypatch.setenv("ODS_SEARCH__OPENALEX_API_KEY", "planted-key-0123")
    homes = [f"https://doi.org/{PREPRINT}", "http://arxiv.org/abs/2401.00001v2"]
    web.route(ALEX, openalex(alex_work(is_retracted=True, locations=[{"landing_page_url": url} for url in homes])))
    [hit] = hits("openalex", since="2024-01-01")
    assert hit == hit | {
        "url": f"https://doi.org/{DOI}",
        "authors": ["Ines Voss", "Bo Lin"],
        "year": 2024,
        "venue": "Sea Letters",
        "pages": "10-19",
        "other_dois": [PREPRINT, "10.48550/arxiv.2401.00001"],
        "retracted": True,
        "text": f"# Lamps at sea\n\n{ABSTRACT}",
        "full_text": ["https://arxiv.org/pdf/2401.00001v2"],
    }
    [request] = web.seen(ALEX)
    assert request.params["filter"] == "from_publication_date:2024-01-01"
    assert request.headers["Authorization"] == "Bearer planted-key-0123"
    assert hits("openalex", sites=["press.test"])[0]["url"] == "https://press.test/1"


def test_null_in_any_field_costs_only_that_field(web):
    for name, service, item in (("openalex", openalex, alex_work()), ("europepmc", europepmc, pmc_record())):
        web.route(
            PATHS[name], service(None, dict.fromkeys(item) | {"id": item["id"], "title": "Bare"}, {"title": None})
        )
        [hit] = hits(name)
        assert (hit["title"], hit["authors"], hit["year"], hit["doi"], hit["text"]) == ("Bare", [], None, "", "")
        page = read(hit, whole=False)
        assert (page["text"], page["snippet_only"], page["abstract_only"]) == ("Bare", True, False)


@pytest.mark.parametrize(
    ("name", "reply", "kind", "words"),
    [
        ("openalex", {"results": []}, None, "nothing"),
        (
            "openalex",
            Response({}, 429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 900}),
            "no_credit",
            "midnight",
        ),
        ("openalex", Response({}, 429, {"X-RateLimit-Remaining": 80, "Retry-After": 99}), "throttled", "throttling"),
        ("openalex", {"error": "odd"}, "unreadable", "shape"),
        ("europepmc", {"hitCount": 0}, None, "nothing"),
        ("europepmc", {"version": "6.9"}, "unreadable", "shape"),
        ("europepmc", {"errCode": 404}, "invalid_input", "rejected"),
        ("stackexchange", {"items": []}, None, "nothing"),
        ("stackexchange", exchange_error(502, "more requests available in 8000 seconds"), "throttled", "API_KEY"),
        ("stackexchange", exchange_error(400, "No site found for name `x`"), "misconfigured", "STACKEXCHANGE_SITE"),
        ("stackexchange", exchange_error(400, "`key` doesn't match a known application"), "bad_key", "API_KEY"),
    ],
)
def test_failures_are_told_from_each_other_and_from_emptiness(web, name, reply, kind, words):
    web.route(PATHS[name], lambda request: reply)
    outcome = search(name)
    assert (outcome.error, words in outcome.message, len(web.requests)) == (kind, True, 1)


@pytest.mark.parametrize(
    ("fields", "retracted"),
    [
        ({"pubTypeList": {"pubType": ["Retracted Publication"]}}, True),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Retraction in"}]}}, True),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Retraction of"}, {"type": "Erratum in"}]}}, False),
    ],
)
def test_europe_pmc_gives_the_facts_and_a_retraction(web, fields, retracted):
    web.route(PMC, europepmc(pmc_record(**fields)))
    [hit] = hits("europepmc")
    assert (hit["authors"], hit["retracted"]) == (["Voss, Ines", "The Lamp Group"], retracted)
    assert hit["text"] == f"# Lamps at sea\n\n## Results\n\n{ABSTRACT}"


def test_medicine_asks_both_and_gives_one_hit_for_each_paper(web):
    link = {"commentCorrection": [{"type": "Preprint of", "source": "MED", "id": "31"}]}
    early = pmc_record(source="PPR", id="PPR1", doi=PREPRINT, commentCorrectionList=link)
    web.route(PMC, europepmc(early, pmc_record(id="32", doi="10.5555/b"), linked=[pmc_record()]))
    web.route(ALEX, openalex(alex_work(doi="10.5555/a"), alex_work(doi="10.5555/c"), alex_work()))
    found = hits(None, literature="medicine")
    assert [hit["doi"] for hit in found] == ["10.5555/a", DOI, "10.5555/c", "10.5555/b"]
    assert (found[1]["preprint"], found[1]["other_dois"]) == (False, [PREPRINT])


def test_literature_gives_way_to_the_users_own_providers_even_the_usual_ones(web, monkeypatch):
    monkeypatch.setattr("ods_agent.sources.providers.ddgs.Ddgs.search", lambda self, query: [])
    web.route("/en/w/api.php", {"query": {"search": [{"title": "Lamp"}]}})
    assert search("ddgs,wikipedia", literature="general").data["provider"] == "wikipedia"
    assert not web.seen(ALEX)
    web.route(ALEX, {}, 429, {"X-RateLimit-Remaining": 0})
    web.route("/arxiv/api/query", lambda request: feed())
    notes = search(None, literature="general").data["notes"]
    assert "budget" in notes[0] and notes[-1] == "Used wikipedia instead of openalex."
    assert web.seen("/arxiv/api/query") and not web.seen(PMC)


def test_the_open_text_is_read_through_the_api_once_and_without_its_references(web):
    web.route(PMC, europepmc(pmc_record(pmcid="PMC5", isOpenAccess="Y")))
    web.route("/robots.txt", b"User-agent: *\nDisallow: /")
    web.route("/europepmc/PMC5/fullTextXML", JATS.encode())
    [hit] = hits("europepmc")
    assert read(hit, whole=False)["abstract_only"] and web.fetched == [PMC]
    page = read(hit)
    assert page == read(hit) == page | {"url": hit["url"], "venue": "Sea Letters", "year": 2024, "abstract_only": False}
    assert "## Results\n\nWrecks fell by 41% over 10^3 nights, or 1/2 of them.\n\n### By coast" in page["text"]
    assert "| North | 12 |" in page["text"] and "Oldcastle" not in page["text"]
    assert web.fetched == [PMC, "/europepmc/PMC5/fullTextXML"]


def test_arxiv_is_read_as_pdf_and_a_copys_retraction_holds(web):
    entry = f"""<entry><id>{web.url}/abs/2401.00001v2</id><title>Lamps</title><summary>Lamps help.</summary>
    <published>2024-01-01T08:00:00Z</published><author><name>Ines Voss</name></author>
    <doi xmlns="http://arxiv.org/schemas/atom">{DOI}</doi></entry>"""
    web.route("/arxiv/api/query", lambda request: feed(entry))
    web.route("/pdf/2401.00001v2", pdf("Wrecks fell by 41% on the north coast.", title="RETRACTED: Lamps"))
    [hit] = hits("arxiv")
    assert hit == hit | {"url": "https://doi.org/10.48550/arxiv.2401.00001", "other_dois": [DOI], "preprint": True}
    page = read(hit)
    assert "41%" in page["text"] and page == page | {"title": "Lamps", "authors": ["Ines Voss"], "retracted": True}
    assert web.fetched[1:] == ["/pdf/2401.00001v2"]


def test_a_site_with_a_pace_is_not_asked_faster(web, monkeypatch):
    monkeypatch.setitem(services._PACES, services.re.compile(f"{web.url}/.*"), Rate(1, 60))
    with time_limit(20):
        outcomes = [Agent().run_skill("fetch_page", {"url": web.url + path}) for path in ("/lighthouse", "/ferry")]
    assert [outcome.error for outcome in outcomes] == [None, "throttled"]


@pytest.mark.parametrize(("allowed", "reason"), [("127.0.0.0/8", "HTTP 403"), ("127.0.0.2/32", "is private")])
def test_a_copy_that_cannot_be_read_leaves_the_abstract_and_the_reason(web, monkeypatch, allowed, reason):
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", allowed)
    web.route(ALEX, openalex(alex_work(best_oa_location={"pdf_url": web.route("/open.pdf", status=403)})))
    page = read(hits("openalex")[0])
    assert page["abstract_only"] and ABSTRACT in page["text"] and reason in page["unread"][0]


def test_a_thread_keeps_its_code_and_credits_its_authors(web):
    [hit] = hits("stackexchange")
    assert hit == hit | {"title": "Why won't my lamp turn?", "authors": ["René", "Kit"], "venue": "Stack Overflow"}
    assert (
        "## Accepted answer by Kit (score 3, CC BY-SA 4.0, https://stackoverflow.com/a/9)\n\n"
        "````\nif a < b:\n    turn()\n````\n\n## Answer by a former user (score 50, CC BY-SA, "
    ) in hit["text"]
    assert "### Oil it" in hit["text"] and "2 of 3 answers" in hit["text"]
    page = read(hit)
    assert page == page | {"text": hit["text"], "abstract_only": False, "unread": []} and len(web.requests) == 2


def test_a_question_whose_answers_did_not_come_is_left_to_be_read_by_itself(web):
    web.route(f"{EXCHANGE}/questions/7/answers", posts(ANSWERS[0], has_more=True))
    assert [(hit["text"], hit["snippet"]) for hit in hits("stackexchange")] == [("", "It shows a captcha.")]


def test_backoff_is_kept_even_after_a_success(web):
    web.route(ADVANCED, posts(backoff=0.2))
    started = time.monotonic()
    hits("stackexchange")
    web.route(ADVANCED, posts(backoff=60))
    hits("stackexchange")
    assert time.monotonic() - started > 0.2
    assert (search("stackexchange").error, len(web.requests)) == ("throttled", 2)


@pytest.mark.parametrize(
    ("url", "site"), [(QUESTION["link"], "stackoverflow"), ("https://unix.stackexchange.com/a/9/123", "unix")]
)
def test_a_named_question_is_read_through_the_api(web, url, site):
    web.route(f"{EXCHANGE}/answers/9", posts(ANSWERS[1]))
    page = Agent().run_skill("fetch_page", {"url": url}).unwrap()
    assert page["url"] == url and "turn()" in page["text"]
    assert {request.params["site"] for request in web.requests} == {site}


@pytest.mark.parametrize(("other", "kind"), [({"hitCount": 0}, "unavailable"), ({"errCode": 400}, "invalid_input")])
def test_a_spent_budget_is_not_final_while_another_provider_may_serve(web, other, kind):
    web.route(ALEX, {}, 429, {"X-RateLimit-Remaining": 0})
    web.route(PMC, lambda request: other)
    outcome = search("openalex,europepmc")
    assert (outcome.error, "budget" in outcome.message) == (kind, True)


def test_openalex_tells_a_chapter_and_a_conference_paper_from_an_article(web):
    talk = alex_work(doi="10.5555/a", type="article", primary_location={"source": {"type": "conference"}})
    web.route(ALEX, openalex(talk, alex_work(doi="10.5555/b", type="book-chapter"), alex_work()))
    assert [hit["genre"] for hit in hits("openalex")] == ["conference", "chapter", None]
