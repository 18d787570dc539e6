"""The HTML page: what it holds, and how it behaves in a real Chromium."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from pages import ANSWER, PAGES, QUESTION, QUESTION_ZH
from servers import article, refusal

from ods_agent import ask
from ods_agent.core.records import Source
from ods_agent.report.html.page import page_of
from ods_agent.report.html.panels import link_to
from ods_agent.runs.folder import RunFolder

pytestmark = pytest.mark.xdist_group("browser")  # one worker, and so one Chromium

DRAFT = "The lighthouse at Larkspur is 47 metres tall. [1] Its lamp was first lit in 1902. [1]"
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def html_of(result):
    return page_of(RunFolder(Path(result.run_dir)), warn=pytest.fail)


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
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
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
    link = visit(html_of(ask(question))).locator(".passage a").first.get_attribute("href")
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
    assert page.locator(".passage").first.is_visible()

    page = visit(html, java_script_enabled=False)
    page.locator(".cite").first.click()
    assert "1860" in page.locator(".passage:visible mark").inner_text()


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
    assert all(words in header for words in ("1 confirmed", "2 unchecked", "0 unsupported", "Most claims"))
    assert "this code is not in the sources" in page.locator("pre + p").inner_text()
    page.locator(".sign").first.click()
    assert "Neither confirmed nor refuted" in page.locator(":focus").inner_text()
    assert page.locator("pre").evaluate("code => code.scrollWidth > 3 * code.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 320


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
