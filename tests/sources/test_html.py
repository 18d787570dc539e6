"""What is kept of an HTML page, and its title and date."""

from datetime import date

import pytest

from ods_agent import OdsError
from ods_agent.sources.formats import read_page

PROSE = "".join(
    f"<p>The keeper of tower {n} trims the wick at dusk and writes the weather in a log.</p>" for n in range(5)
)


def read(body, head="<title>Keepers</title>", url="https://a.test/page"):
    return read_page(url, f"<html><head>{head}</head><body>{body}</body></html>".encode(), "text/html")


def links(form, count=4):
    return "".join(form.format(f'<a href="/{n}">Another story, number {n}</a>') for n in range(count))


@pytest.mark.parametrize(
    "page",
    [
        {"head": '<meta property="article:published_time" content="2021-03-04T10:00:00Z">'},
        {"head": '<script type="application/ld+json">{"datePublished": "2021-03-04"}</script>'},
        {"url": "https://a.test/2021/03/04/keepers"},
        {"body": f"<h1>Keepers</h1><p>By Staff, March 4, 2021</p>{PROSE}"},
        {"body": f"<h1>Keepers</h1><div>2021年3月4日 09:30 来源：港务局</div>{PROSE}"},
        {"body": f"{PROSE}<p>This page was last modified on 4 March 2021.</p>"},
    ],
)
def test_a_date_comes_from_metadata_the_address_a_byline_or_the_footer(page):
    assert read(**{"body": PROSE} | page).published == date(2021, 3, 4)


def test_no_date_comes_from_the_running_text():
    body = f"<h1>Keepers</h1><p>It was published on 2012-05-06.</p><pre>2015-01-02 10:00</pre>{PROSE}<p>© 2019</p>"
    assert read(body, '<meta name="date" content="2999-01-01">').published is None


def test_the_title_is_the_headline_without_anchor_or_site():
    body = f'<h2>CREATE INDEX <a href="#top">§</a></h2>{PROSE}<h1>Note<a href="#note">¶</a></h1><p>See § 4 too.</p>'
    page = read(body, "<title>CREATE INDEX — The manual</title>")
    assert page.title == "CREATE INDEX"
    assert page.text.startswith("## CREATE INDEX\n") and page.text.endswith("# Note\n\nSee § 4 too.")


@pytest.mark.parametrize(
    "clutter",
    [
        f'<div class="toc"><p><b>Table of Contents</b></p><dl>{links("<dt>{} — on a tower</dt>")}</dl></div>',
        f"<ul>{links('<li>{}</li>')}</ul>",
        f"<div><div>{links('<div><h3>{}</h3><p>Another story tells of a wreck in the bay.</p></div>')}</div></div>",
    ],
    ids=["contents", "links", "teasers"],
)
def test_lists_of_links_are_left_out(clutter):
    text = read(f"<main><article><h1>Keepers</h1>{PROSE}</article>{clutter}</main>").text
    assert text.count("trims the wick") == 5
    assert "Another story" not in text and "Contents" not in text


def test_links_stay_where_they_are_content():
    listed = f"<p>The following towers were switched off last year:</p><ul>{links('<li>{}</li>')}</ul>"
    tabled = f"<table>{links('<tr><td>{}</td><td>9 m</td></tr>')}</table>"
    defined = f"<dl>{links('<dt>{}</dt><dd>A tower.</dd>')}</dl>"
    assert read(f"<article>{PROSE}{listed}{tabled}{defined}</article>").text.count("Another story") == 12


def test_prose_that_is_rich_in_links_stays():
    linked = '<p>Call <a href="/a">lamp_light()</a> before <a href="/b">lens_turn()</a> or it will fail.</p>'
    assert (
        "Call lamp_light() before" in read(f"<div>{PROSE}{linked}<p>Then wait until the dawn has come.</p></div>").text
    )


def test_replies_count_below_a_short_post_but_not_below_an_article():
    replies = '<div class="comments"><div class="comment"><p>Use a longer wick, which worked for me.</p></div></div>'
    assert "longer wick" in read(f"<article><h1>Keepers</h1><p>Why does my lamp smoke?</p></article>{replies}").text
    assert "longer wick" not in read(f"<article>{PROSE * 3}</article>{replies}").text


def test_a_login_box_under_a_short_article_is_no_wall():
    assert "trims the wick" in read(f"<article>{PROSE}<p>Please sign in to comment.</p></article>").text


@pytest.mark.parametrize("tag", ["div", "b", "h2"])
def test_deep_nesting_ends_cleanly(tag):
    assert "trims the wick" in read(PROSE + f"<{tag}>" * 1500 + "The bottom.").text
    with pytest.raises(OdsError, match="nested too deeply"):
        read(PROSE + f"<{tag}>" * 5000 + "The bottom.")


def test_a_very_long_page_is_read_to_its_end_or_refused():
    assert read(f"<p>{'Wave after wave. ' * 60}</p>" * 2000 + "<p>The end.</p>").text.endswith("The end.")
    with pytest.raises(OdsError, match="HTML tags"):
        read("<br>" * 5_000_000)
