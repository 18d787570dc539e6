"""The HTML page: what it holds, and how it behaves in a real Chromium."""

import re
import shutil
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import docx
import pytest
from pages import ANSWER, PAGES, QUESTION, QUESTION_ZH
from servers import article, prompt_of, refusal

from ods_agent import ask
from ods_agent.cli.saving import rendered
from ods_agent.core.records import Source
from ods_agent.report.html.page import page_of
from ods_agent.report.html.panels import link_to
from ods_agent.report.sharing import SharedRun
from ods_agent.runs.folder import RunFolder

pytestmark = pytest.mark.xdist_group("browser")  # one worker, and so one Chromium

DRAFT = "The lighthouse at Larkspur is 47 metres tall. [1] Its lamp was first lit in 1902. [1]"
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def html_of(result):
    return page_of(SharedRun(RunFolder(Path(result.run_dir)), warn=pytest.fail))


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in QUIET.split()] + ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML from a file. It may load nothing else, and raise no error, policy violation or dialog."""
    contexts, trouble = [], []

    def open_page(html, fragment="", **options):
        path = tmp_path / f"page{len(contexts)}.html"
        path.write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble


def test_a_citation_opens_its_passage_by_keyboard(visit, model, web):
    model.queue(DRAFT, kind="text")
    page = visit(html_of(ask(QUESTION)))
    passage, citation = page.locator(".passage").first, page.locator(".cite").first
    assert not passage.is_visible()
    citation.focus()
    page.keyboard.press("Enter")
    assert passage.is_visible()
    assert PAGES["/lighthouse"][2] in passage.locator("blockquote").inner_text()
    assert passage.locator("mark").all_inner_texts() == ["The Larkspur lighthouse is 47 metres tall."]
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    link = page.locator(":focus").get_attribute("href")
    assert unquote(link) == f"{web.url}/lighthouse#:~:text=The Larkspur lighthouse is 47 metres tall."
    page.keyboard.press("Escape")
    assert not passage.is_visible()
    assert citation.evaluate("element => element === document.activeElement")

    unsupported = page.locator(".claim.unsupported")
    assert "1902" in unsupported.locator(".flag").inner_text()
    looks = page.locator(".words").evaluate_all("all => all.map(words => getComputedStyle(words).backgroundColor)")
    assert looks[0] != looks[1]


@pytest.mark.parametrize(("question", "path"), [(QUESTION, "/lighthouse"), (QUESTION_ZH, "/bridge")])
def test_the_link_scrolls_the_source_to_the_passage(visit, question, path):
    link = visit(html_of(ask(question))).locator(".where a").first.get_attribute("href")
    title, *paragraphs = PAGES[path]
    source = '<meta charset="utf-8">' + article(title, *["Something else."] * 200, *paragraphs)
    assert visit(source, link[link.index("#") :]).wait_for_function("scrollY").json_value() > 1000


def test_it_suits_a_dark_phone_print_and_a_reader_without_scripts(visit):
    html = html_of(ask(QUESTION_ZH))
    page = visit(html, viewport={"width": 320, "height": 640}, color_scheme="dark")
    page.get_by_role("button", name="展开全部原文").click()
    assert page.locator("html").get_attribute("lang") == "zh"
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))

    assert brightness() < 60
    page.keyboard.press("Escape")
    page.emulate_media(media="print")
    assert brightness() == 255
    assert not page.locator(".passage:visible").count()

    page = visit(html, java_script_enabled=False)
    page.locator(".cite").first.click()
    assert "1860" in page.locator(".passage:visible mark").inner_text()
    page.locator(".close:visible").click()
    assert not page.locator(".passage:visible").count()


def test_a_translated_sentence_opens_the_passage_that_the_judge_quoted(visit, model, web):
    quote = "Visitors may climb the stairs between April and October."
    model.queue({"lane": "research", "queries": ["Larkspur lighthouse visitors"]}, kind="PlanReply")
    model.queue("游客可以在春夏登塔。[1]", kind="text")
    model.queue({"claims": [{"id": 1, "verdict": "supported", "quote": quote}]}, kind="JudgeReply")
    web.route("/ferry", status=403)
    page = visit(html_of(ask("游客什么时候可以登上灯塔？")))
    citation = page.locator(".cite").first
    citation.click()
    assert page.locator(":focus mark").all_inner_texts() == [quote]
    page.get_by_role("button", name="关闭").click()
    assert not page.locator(".passage:visible").count()
    assert citation.evaluate("element => element === document.activeElement")
    timeline = re.sub(r"http\S+|(?i:larkspur \w+( visitors)?)", "", page.locator("#timeline").inner_text())
    assert re.findall("[A-Za-z]{3,}", timeline) == []


def test_marks_explain_themselves_and_code_scrolls_on_a_phone(visit, model):
    code = "climb --tower larkspur " + "--step " * 40
    model.queue(f"The lighthouse is 47 metres tall. [1] Its lens turns slowly. [1]\n\n```sh\n{code}\n```", kind="text")
    page = visit(html_of(ask(QUESTION)), viewport={"width": 320, "height": 640})
    header = page.locator("header").inner_text()
    assert all(words in header for words in ("1 matches", "2 unchecked", "0 unsupported", "Most claims"))
    assert "this code is not in the sources" in page.locator("pre + p").inner_text()
    page.locator(".sign").first.click()
    assert "could not tell" in page.locator(":focus").inner_text()
    assert page.locator("pre").evaluate("code => code.scrollWidth > 3 * code.clientWidth")
    page.locator("pre[data-cut^=Scroll]").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def claims_in(request):
    return re.findall(r'(?s)<claim id="(\d+)"[^>]*>(.*?)</claim>', prompt_of(request))


@pytest.fixture
def mended(model):
    """A draft with a sentence of each fate. Its words choose the ruling and the revision."""
    lit, stairs = "Its lamp was first lit in 1871 and burned whale oil.", "Visitors may climb the stairs"
    rulings = {
        "1902": {"verdict": "contradicted", "quote": lit},
        "parrots": {"verdict": "not_found"},
        "steam": {"verdict": "not_found"},
        "green": {"verdict": "not_found"},
        "summer": {"verdict": "inference", "quote": stairs},
        "61": {"verdict": "supported", "quote": lit, "calculation": "1932 - 1871"},
    }
    revisions = {"green": "", "steam": "An electric motor has turned the lens since 1932. [1]"}
    model.defaults["JudgeReply"] = lambda request: {
        "claims": [{"id": n, **rulings[word]} for n, text in claims_in(request) for word in rulings if word in text]
    }
    model.defaults["RevisionReply"] = lambda request: {
        "revisions": [{"id": n, "text": revisions[w]} for n, text in claims_in(request) for w in revisions if w in text]
    }
    draft = """The Larkspur lighthouse is 47 metres tall. [1]

## History

Its lamp was first lit in 1902. [1] The keeper of the lighthouse had parrots. [1] The lens runs on steam. [1]
The motor came 61 years after the lamp. [1] The tower is green. [1]

### Advice

Plan your climb for the summer."""
    model.queue(draft, kind="text")


def test_contents_and_counts_lead_to_claims_and_only_rival_words_are_marked(visit, mended):
    page = visit(html_of(ask(QUESTION)))
    counts = ["2 quoted", "1 matches", "1 inference", "0 unchecked", "2 unsupported"]
    assert page.locator(".facts .tag").all_inner_texts()[1:] == counts
    page.locator("#contents").get_by_text("Advice").click()
    assert page.locator("h3:target").inner_text() == "Advice"
    assert not re.search("steam|green|1932 - 1871|†", page.locator("article").inner_text())
    assert "The tower is green." in page.locator("details#removed:not([open])").text_content()

    def passage_of(count, words):
        page.get_by_role("button", name=count).click()
        page.locator(".claims.open").get_by_text(words).click()
        return page.locator(".passage.open")

    rival = passage_of("2 unsupported", "1902").locator("mark.rival")
    assert rival.inner_text() == "Its lamp was first lit in 1871 and burned whale oil."
    passage = passage_of("2 unsupported", "parrots")
    assert "Nothing in this source matched" in passage.inner_text()
    assert not passage.locator("mark").count()
    assert "climb the stairs" in passage_of("1 inference", "summer").locator("mark.support").inner_text()
    assert "1932 - 1871" in passage_of("1 matches", "61").locator(".calculation").inner_text()
    assert passage_of("2 quoted", "motor").locator("del").inner_text() == "The lens runs on steam."
    assert "Stopped because the evidence was enough." in page.locator(".stopped").inner_text()
    assert "Revise the claims that failed" in page.locator("#timeline").inner_text()


def test_what_was_revised_or_dropped_is_in_no_word_file_and_on_no_guarded_page(mended, model):
    problem = {"kind": "private", "quote": "47 metres", "reason": "it is a problem"}
    model.defaults["ReviewReply"] = {"problems": [problem]}
    result = ask(QUESTION)
    word = docx.Document(BytesIO(rendered(RunFolder(Path(result.run_dir)), "docx"))).element.xml
    for text in (html_of(result), word):
        assert "1 inference" in text
        assert not re.search("steam|is green|1932 - 1871", text)


def test_a_row_opens_a_real_table_right_under_it_and_an_address_opens_what_can_be_closed(visit, model, tmp_path):
    header = "| Pier | Depth | Length | Cranes | Owner | Opened |\n" + "|---" * 6 + "|\n"
    rows = [
        f"| Pier {name} | {n} metres | {n}00 metres | none | Harbourmaster | 19{n} |"
        for n, name in enumerate("ABCDEFGH", 11)
    ]
    (tmp_path / "piers.md").write_text(f"# Piers\n\n{header}" + "\n".join(rows))
    model.queue(header + "\n".join(f"{row[:-1]}[1] |" for row in rows), kind="text")
    html = html_of(ask("How deep is each pier?", source="piers.md"))
    page = visit(html, "#p3-1-1", viewport={"width": 320, "height": 640})
    passage, row = page.locator(".passage:visible"), page.locator("#p3-1").bounding_box()
    assert passage.locator("th").all_inner_texts()[:2] == ["Pier", "Depth"]
    assert passage.locator("td mark").all_inner_texts()[:2] == ["Pier B", "12 metres"]
    box = passage.bounding_box()
    assert 0 < box["y"] - row["y"] - row["height"] < 20
    assert 0 < box["x"] < box["x"] + box["width"] < 320
    page.keyboard.press("Escape")
    assert not passage.count()


def test_a_bare_passage_is_shown_between_its_neighbours_in_the_same_section(tmp_path):
    before = "The yard is swept on Mondays by whoever is free. " * 20 + "Ask jo@port.test for a broom."
    notes = f"# Yard\n\n{before}\n\nBackups are kept for 45 days.\n\n# Wages\n\nThe clerk earns little."
    (tmp_path / "notes.md").write_text(notes)
    html = html_of(ask("How long are backups kept?", source="notes.md"))
    assert re.search(r'class="around">….*Ask \[redacted\] for a broom', html)
    assert "clerk" not in html


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Who owns the zeppelin?", ["Could not read", "nothing that was read"]),
        ("飞艇归谁？", ["无法读取", "停止原因：读过"]),
    ],
)
def test_errors_and_advice_are_for_the_user_alone(question, words, web):
    broken = web.route("/broken.pdf", b"%PDF-1.4 cut")
    result = ask(question, source=[broken, f"{web.url}/orchard"])
    html = html_of(result)
    assert all(some in html for some in words)
    for advice in ("--source", "Get a new copy"):
        assert advice in result.report
        assert advice not in html


@pytest.mark.parametrize("run", ["release-0.1/run-model", "release-df7cdba/run-deep"])
def test_a_run_of_an_earlier_release_has_a_page(run):
    html = page_of(SharedRun(RunFolder(Path(__file__).parents[1] / "fixtures" / run), warn=pytest.fail))
    assert '<mark class="support">' in html
    assert "Stopped because" in html
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))


def test_an_exported_page_names_no_absolute_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private") / "notes"
    folder.mkdir()
    (folder / "policy.txt").write_text("Backups are kept for 45 days.")
    (folder / "broken.pdf").write_text("Not a PDF.")
    html = html_of(ask("How long are backups kept?", source=str(folder)))
    assert "…/notes/policy.txt" in html
    assert folder.parent.name not in html


def test_text_from_a_page_stays_text(visit, web):
    markup = '</script></title><img src=x onerror=alert(1)> "><a href="javascript:alert(1)">{{ 7*7 }}</a>'
    web.page("/lighthouse", f"Larkspur {markup}", f"The Larkspur lighthouse is 47 metres tall {markup} today.")
    result = ask(f"{QUESTION} <u>")
    page = visit(html_of(result))
    page.locator("#open-all").click()
    assert markup in page.locator("blockquote").first.inner_text()
    assert page.locator("img, u, [href^=javascript]").count() == 0
    assert page.locator("script").count() == 1

    outline = Path(result.run_dir, "outline.json")
    outline.write_bytes(outline.read_bytes().replace(web.url.encode(), b"javascript:alert(1)//"))
    assert visit(html_of(result)).locator("a:not([href^='#'])").count() == 0


@pytest.mark.parametrize(
    ("url", "place", "text", "link"),
    [
        ("https://a.test/x.pdf#top", "page 7", "Words.", "https://a.test/x.pdf#page=7"),
        ("https://a.test/x#top", "", "a-b, c&d", "https://a.test/x#top:~:text=a%2Db%2C%20c%26d"),
        ("https://a.test/", "", "first | middle | last", "https://a.test/#:~:text=first,last"),
        ("https://me:letmein@a.test/", "", "Words.", ""),
        ("notes/policy.md", "line 3", "Words.", ""),
    ],
)
def test_links_to_a_spot(url, place, text, link):
    assert link_to(Source(id=1, url=url, title=""), place, [text]) == link


def test_a_file_is_cited_by_path_and_line(tmp_path):
    (tmp_path / "policy.md").write_text("# Policy\n\nThe office opens at nine.\n\nBackups are kept for 45 days.\n")
    html = html_of(ask("How long are backups kept?", source="policy.md"))
    assert "policy.md, line 5" in html
    assert str(tmp_path) not in html


def test_it_holds_no_settings_prompts_or_private_words(web, model):
    around = "Write to jo@port.test about it. The Larkspur lighthouse is 47 metres tall. The password is gull4rock99."
    web.page("/lighthouse", "Larkspur lighthouse", "A tower guards the bay.", around)
    web.page("/ferry", "Larkspur ferry, 078-05-1120", *PAGES["/ferry"][1:])
    model.defaults["AssessmentReply"] = refusal(500, "Busy")
    html = html_of(ask(QUESTION, style="like a pirate", redact="personal"))
    assert "Write to [redacted] about it." in html
    assert "as the model failed" in html
    instructions = [request.json["messages"][0]["content"][:40] for request in model.requests]
    for private in ["jo@port", "gull4rock99", "078-05", "pirate", model.url.removeprefix("http://"), *instructions]:
        assert private not in html


@pytest.mark.parametrize("kind", ["harmful", "private"])
def test_what_the_review_held_back_stays_out(model, kind):
    model.queue({"problems": [{"kind": kind, "quote": ANSWER, "reason": "it is a problem"}]}, kind="ReviewReply")
    html = unquote(html_of(ask(QUESTION)))
    assert "Screen the content" in html
    assert ANSWER not in html
    assert "whale oil" not in html
