"""Pages that forward to another, or go on over several."""

import pytest
from servers import Server, article

from ods_agent import OdsError
from ods_agent.core.config import load_settings
from ods_agent.sources.web.pages import PageClient

START, END = "The keepers began to paint the tower in May.", "They had used 310 litres of paint by the end."


def read(url):
    return PageClient(load_settings()).read(url)


def page(text, pager="", title="Painting the tower"):
    return article(title, text).replace("</body>", f"<nav>{pager}</nav></body>")


def stub(content):
    return f'<html><head><meta http-equiv="Refresh" content="{content}"></head><body></body></html>'


@pytest.mark.parametrize("content", ["0;url=/new", "5; URL='new'", "0, /new#top"])
def test_a_stub_is_followed(web, content):
    web.route("/new", page(END))
    found = read(web.route("/old", stub(content)))
    assert found.url == f"{web.url}/new" and END in found.text


@pytest.mark.slow
def test_pages_large_enough_for_a_worker_still_forward_and_go_on(web):
    padding = f"<!-- {'x' * 1_000_000} -->"
    web.route("/new", page(START, '<a href="/new/page/2">Next</a>') + padding)
    web.route("/new/page/2", page(END))
    text = read(web.route("/old", stub("0;url=/new") + padding)).text
    assert START in text and END in text


def test_a_page_that_refreshes_later_is_read_itself(web):
    web.route("/old", page(START).replace("<head>", '<head><meta http-equiv="refresh" content="600; url=/out">'))
    assert START in read(f"{web.url}/old").text and web.fetched == ["/old"]


def test_a_stub_leads_past_neither_the_guard_nor_robots_nor_round_for_ever(web, monkeypatch):
    monkeypatch.setenv("ODS_FETCH__ALLOW_NETWORKS", "127.0.0.1/32")
    web.route("/robots.txt", b"User-agent: *\nDisallow: /closed")
    web.route("/b", stub("0;url=/a"))
    with Server("127.0.0.2") as private:
        for target, why in ((private.url, "private"), ("/closed", "robots.txt"), ("/b", "more than 5 times")):
            with pytest.raises(OdsError, match=why):
                read(web.route("/a", stub(f"0;url={target}")))
        assert not private.requests and not web.seen("/closed")


@pytest.mark.parametrize(
    ("first", "second", "pager"),
    [
        ("/paint", "/paint/page/2/", '<a rel="next" href="{}">Next: the last coat</a>'),
        ("/paint/", "/paint/2/", '<span>1</span> <a href="{}">2</a>'),
        ("/n/8812.html", "/n/8812_2.html", '<a href="{}">下一页</a>'),
        ("/paint-1.html", "/paint-2.html", '<a href="{}">Next page »</a>'),
        ("/thread-77-1-1.html", "/thread-77-2-1.html", '<a class="next" href="{}"></a>'),
        ("/paint", "/last-coat", 'Page 1 of 2 <a href="{}">Next page</a>'),
    ],
)
def test_an_article_is_read_to_its_end(web, first, second, pager):
    web.route(second, page(END))
    found = read(web.route(first, page(START, pager.format(second))))
    assert found.text == f"# Painting the tower\n\n{START}\n\n<!-- page 2 -->\n\n{END}" and not found.unread


@pytest.mark.parametrize(
    ("first", "second", "link"),
    [
        ("/intro.html", "/install.html", '<a rel="next" href="{}">Next</a>'),
        ("/intro.html", "/install.html", '<a href="{}">下一页</a>'),
        ("/guide.html", "/guide-2.html", '<a rel="next" href="{}">Next chapter</a>'),
        ("/guide-1.html", "/guide-2.html", '<a rel="next" title="Ladders" href="{}">Next</a>'),
        ("/ch01.html", "/ch02.html", '<a rel="next" href="{}">Next page</a>'),
        ("/news/812", "/news/813", '<a rel="next" href="{}">Next</a>'),
        ("/paint", "/paint/page/2", '<a rel="next" href="http://127.0.0.2:1{}">Next page</a>'),
    ],
)
def test_another_chapter_post_or_site_is_not_followed(web, first, second, link):
    found = read(web.route(first, page(START, link.format(second))))
    assert web.fetched == [first] and not found.unread


def test_a_next_page_under_another_title_is_another_article(web):
    web.route("/a-2", page(END, title="Ladders"))
    assert END not in read(web.route("/a-1", page(START, '<a rel="next" href="/a-2">Next</a>'))).text


def test_ten_pages_are_read_at_most(web):
    def numbered(request):
        number = int(request.params.get("page", 1))
        return page(f"Coat number {number} went on in fine weather.", f'<a href="?page={number + 1}">Next</a>')

    found = read(web.route("/paint", numbered))
    assert found.text.count("Coat number") == len(web.fetched) == 10
    assert "past 10 pages" in found.unread[0] and "page=11" in found.unread[0]


@pytest.mark.parametrize("why", ["HTTP 404", "robots.txt", "another site", "did not finish"])
def test_a_next_page_that_fails_is_mentioned(web, monkeypatch, why):
    read(f"{web.url}/lighthouse")  # loads the readers, so that a short deadline is enough
    with Server("127.0.0.2") as elsewhere:
        if why == "robots.txt":
            web.route("/robots.txt", b"User-agent: *\nDisallow: /paint/2")
        elif why == "another site":
            web.route("/paint/2", status=302, headers={"Location": elsewhere.url})
        elif why == "did not finish":
            monkeypatch.setenv("ODS_FETCH__TIMEOUT", "1.5")
            web.route("/paint/2", web.hang)
        found = read(web.route("/paint", page(START, '<a href="/paint/2">Next page</a>')))
    assert START in found.text and why in found.unread[0] and not elsewhere.requests
