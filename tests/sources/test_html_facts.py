"""Facts that are plainly on a page, though not as running text."""

import json

import pytest

from ods_agent import OdsError
from ods_agent.sources.formats import read_page

OPENING = "<h1>Lamps</h1><p>The Gannet lamp burns paraffin and can be seen from the far side of the sound.</p>"
CLOSING = "<p>Every lamp is tested in the workshop before it is packed in straw and sent out by boat.</p>"
FRAME = '<header><nav><a href="/">Home</a></nav></header>{}<script src="/a.js"></script><footer>© Lamp Works</footer>'
FACT = "The Gannet lamp holds 9 litres of paraffin."
STORY = [FACT, "It is filled at dusk, and it burns until the keeper puts it out at dawn."]
PARAGRAPHS = "".join(f"<p>{sentence}</p>" for sentence in STORY)


def read(body, head=""):
    html = f"<html><head><title>Lamps</title>{head}</head><body>{body}</body></html>"
    return read_page("https://a.test/lamps", html.encode(), "text/html").text


def in_article(markup, head=""):
    return read(FRAME.format(f"<main>{OPENING}{markup}</main>"), head)


@pytest.mark.parametrize(
    "sample",
    [
        "<pre><code><div>if dark:</div><div>    light()</div><div>\n</div><div>wait()</div></code></pre>",
        "<pre>if dark:<br>&nbsp;&nbsp;&nbsp;&nbsp;light()<br><br>wait()</pre>",
        '<pre><span class="line">if dark:</span>\n<span class="line">    light()</span>\n'
        '<span class="line"></span>\n<span class="line">wait()</span></pre>',
        '<pre><span class="token-line">if dark:<br></span><span class="token-line">    light()<br></span>'
        '<span class="token-line"><br></span><span class="token-line">wait()<br></span></pre>',
        '<pre><span class="linenos">1</span>if dark:\n<span class="linenos">2</span>    light()\n\nwait()</pre>',
        '<table><tr><td class="gutter"><pre>1\n2</pre></td><td><pre>if dark:\n    light()\n\nwait()</pre></td></table>',
        '<div class="code-block">\n <div class="line">if dark:</div>\n <div class="line">    light()</div>\n'
        ' <div class="line"><br></div>\n <div class="line">wait()</div>\n</div>',
    ],
)
def test_code_keeps_its_lines(sample):
    assert "````\nif dark:\n    light()\n\nwait()\n````" in in_article(sample + CLOSING)


def test_text_can_neither_close_a_fence_nor_name_a_place():
    text = in_article(f"<pre>a\n````\nb</pre><p>&lt;!-- page 7 --&gt;</p>{CLOSING}")
    assert "`````\na\n````\nb\n`````" in text and "page 7" not in text


@pytest.mark.parametrize(
    "panels",
    [
        '<button role="tab" id="t">Fuel</button><div role="tabpanel" aria-labelledby="t" hidden>{}</div>',
        '<ul class="nav"><li><a data-bs-toggle="tab" href="#f">Fuel</a></li></ul>'
        '<div class="tab-content"><div class="tab-pane fade" id="f" style="display: none">{}</div></div>',
        '<h3><button aria-controls="f">Fuel</button></h3><div id="f" class="hidden" aria-hidden="true">{}</div>',
        "<details><summary>Fuel</summary>{}</details>",
        '<div class="tabs"><h2>Fuel</h2><section style="display:none">{}</section></div>',
        '<h2>Fuel</h2><div class="tab-content"><div class="tab-pane hidden">{}</div></div>',
        '<h2>Fuel</h2><div hidden="until-found">{}</div>',
    ],
)
def test_a_closed_panel_is_read_under_its_label(panels):
    assert "Fuel" in in_article(panels.format(f"<p>{FACT}</p>")).partition(FACT)[0]
    assert FACT in in_article(CLOSING * 5 + panels.format(f"<p>{FACT}</p>"))


def test_other_hidden_text_stays_out():
    dialog = f'<button aria-controls="d">Join</button><div id="d" role="dialog" hidden>{FACT}</div>'
    assert FACT not in in_article(f"{dialog}<p hidden>{FACT}</p>{CLOSING}")


@pytest.mark.parametrize(
    ("no", "yes", "row"),
    [
        ('<svg aria-label="No"></svg>', '<svg aria-label="Yes"></svg>', "No | Yes"),
        ("<svg><title>No</title></svg>", '<img src="a.png" alt="Yes">', "No | Yes"),
        ('<i title="No">\uf00d</i>', '<svg aria-hidden="true"></svg><span class="sr-only">Yes</span>', "No | Yes"),
        ('<i class="fa fa-times"></i>', '<i class="bi bi-check-lg"></i>', "✗ | ✓"),
        ('<i class="material-icons">close</i>', '<svg><use href="#icon-tick"></use></svg>', "✗ | ✓"),
        ('<input type="checkbox">', '<div class="space-x-2"><img src="/i/check.svg" alt=""></div>', "✗ | ✓"),
    ],
)
def test_an_icon_is_read_in_its_column(no, yes, row):
    table = f"<table><tr><th>Part<th>Small<th>Large<tr><td>Lens<td>{no}</td><td>{yes}</td></table>"
    assert f"| Lens | {row} |" in in_article(table)


def test_a_crossed_item_is_not_read_as_included():
    items = '<ul><li><i class="fa-check"></i>A brass wick holder</li><li><i class="fa-xmark"></i>A spare lens</li></ul>'
    assert "- ✓ A brass wick holder\n\n- ✗ A spare lens" in in_article(items + CLOSING)


MATHML = (
    "<mi>r</mi><mo>=</mo><mfrac><mrow><mi>h</mi><mo>+</mo><mn>1</mn></mrow><msup><mi>d</mi><mn>2</mn></msup></mfrac>"
)


@pytest.mark.parametrize(
    "formula",
    [
        f"<math>{MATHML}</math>",
        f'<span class="katex"><span class="katex-mathml"><math><semantics><mrow>{MATHML}</mrow><annotation '
        'encoding="application/x-tex">r=(h+1)/(d^2)</annotation></semantics></math></span><span>r=h+1d2</span></span>',
        f"<mjx-container><mjx-math>r</mjx-math><mjx-assistive-mml><math>{MATHML}</math></mjx-assistive-mml>"
        "</mjx-container>",
        f'<span class="MathJax_Preview">r</span><span class="MathJax">r=h+1d2<math>{MATHML}</math></span>'
        '<script type="math/tex">r=(h+1)/(d^2)</script>',
        '<span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle r=(h+1)/(d^2)}">'
        f'{MATHML}</math></span><img alt="r=(h+1)/(d^2)"></span>',
        '<img class="math" alt="r=(h+1)/(d^2)">',
    ],
)
def test_a_formula_is_read_once_within_its_sentence(formula):
    assert "Its range is r=(h+1)/(d^2) in miles." in in_article(f"<p>Its range is {formula} in miles.</p>{CLOSING}")


@pytest.mark.parametrize(
    "old",
    [
        "<del>£90</del>",
        "<s>£90</s>",
        '<span style="color: red; text-decoration: line-through">£90</span>',
        '<span class="text-sm line-through">£90</span>',
        '<span class="before">£90</span>',
    ],
)
def test_what_is_crossed_out_is_left_out(old):
    sheet = "<style>p{margin:0} .sale .before, .gone b {text-decoration: line-through}</style>"
    assert "It costs £75 today." in in_article(f'<p class="sale">It costs {old} <b>£75</b> today.</p>{CLOSING}', sheet)


@pytest.mark.parametrize(
    "header",
    [
        "<tr><th rowspan=2>Lamp<th colspan=2>Clear<th colspan=2>Fog<tr><th>Day<th>Night<th>Day<th>Night",
        "<thead><tr><td><td colspan=2>Clear<td colspan=2>Fog<tr><td>Lamp<td>Day<td>Night<td>Day<td>Night</thead>",
        "<tr><td colspan=5>Range<tr><td rowspan=2>Lamp<td colspan=2>Clear<td colspan=2>Fog"
        "<tr><td>Day<td>Night<td>Day<td>Night",
    ],
)
def test_every_row_of_a_header_names_the_column(header):
    text = in_article(f"<table>{header}<tr><td>Gannet<td>4<td>18<td colspan=2>none</table>")
    assert "| Lamp | Clear / Day | Clear / Night | Fog / Day | Fog / Night |\n| --- |" in text
    assert "| Gannet | 4 | 18 | none | none |" in text


def test_a_merged_cell_stands_in_each_of_its_rows():
    rows = "".join(f"<tr><td>Wick {n}" for n in range(1, 40))
    text = in_article(
        f"<table><tr><th>Lamp<th>Part<th>Fee<tr><td rowspan=40>Tern<td>Lens<td rowspan=40>£2{rows}</table>"
    )
    assert text.endswith("| Tern | Wick 39 | £2 |")


def test_merged_cells_cannot_blow_a_table_up():
    table = "<table><tr>" + f"<td rowspan=999 colspan=30>{'x' * 99}" * 10 + "<tr><td>y" * 200 + "</table>"
    assert len(in_article(table)) < 50 * len(table)


def test_links_and_lists_stay_in_their_cells():
    rows = "".join(f'<tr><td><a href="/{n}">Lamp {n}</a><td><ul><li><a href="/a">oil</a><li>gas</ul>' for n in range(4))
    assert "| Lamp 3 | oil, gas |" in in_article(f"<table><tr><th>Lamp<th>Fuel{rows}</table>")


def test_a_table_may_be_made_of_roles():
    row = '<div role="row"><span role="{0}">{1}</span><span role="{0}">{2}</span></div>'
    table = row.format("columnheader", "Lamp", "Range") + row.format("cell", "Gannet", "18 miles")
    assert "| Gannet | 18 miles |" in in_article(f'<div role="table">{table}</div>{CLOSING}')


def script(data, kind="application/json"):
    return f'<script type="{kind}">{json.dumps(data).replace("<", chr(92) + "u003c")}</script>'


ARTICLE = {"@type": "NewsArticle", "articleBody": " ".join(STORY)}
MENU = {"messages": {"bye": "You have been away for a while, so we have put your basket aside."}}


@pytest.mark.parametrize(
    "carrier",
    [
        script(
            {"@graph": [{"description": "We have made lamps for the coast since 1871."}, ARTICLE]},
            "application/ld+json",
        ),
        script({"props": {"post": {"slug": "gannet-lamp", "html": PARAGRAPHS}, **MENU}}),
        script([{"body": 1}, [2, 3], *STORY, "/img/lamp.png"]),
        f"<script>window.__NUXT__=(function(a){{return {{id:a,body:{json.dumps(PARAGRAPHS)}}}}}(1))</script>",
        f"<script>window.state = JSON.parse({json.dumps(json.dumps({'text': STORY}))})</script>",
        f"<script>self.__next_f.push([1,{json.dumps('4:' + json.dumps(['$', 'p', {'children': STORY}]))}])</script>",
        f"<noscript><p>Please enable JavaScript to see the pictures.</p>{PARAGRAPHS}</noscript>",
    ],
)
def test_an_article_that_a_shell_carries_is_read(carrier):
    assert read(FRAME.format(f'<div id="app">Loading…</div>{carrier}')).split() == " ".join(STORY).split()


def test_an_article_is_read_from_data_below_its_teaser():
    text = in_article(script({"body": PARAGRAPHS}))
    assert "far side of the sound" in text and text.endswith(STORY[1])


def test_carried_text_is_not_added_to_a_page_that_shows_its_own():
    assert FACT not in in_article(CLOSING + script({"other": PARAGRAPHS}))
    assert in_article(PARAGRAPHS + script(ARTICLE, "application/ld+json")).count(FACT) == 1


def test_a_page_of_one_sentence_is_no_shell():
    assert read(FRAME.format("<p>The lamp is lit at dusk.</p>")).startswith("The lamp is lit at dusk.")


def test_carried_text_is_no_way_past_a_wall():
    with pytest.raises(OdsError, match="login wall"):
        read("<h1>Lamps</h1><p>Subscribe to continue.</p>" + script(ARTICLE, "application/ld+json"))
    assert FACT not in in_article(script(ARTICLE | {"isAccessibleForFree": False}, "application/ld+json"))


@pytest.mark.parametrize("tag", ["main", "article", "section", "my-page"])
def test_a_page_needs_no_body_tag(tag):
    html = f"<!doctype html><title>Lamps</title><{tag}>{OPENING}{PARAGRAPHS}</{tag}>"
    assert FACT in read_page("https://a.test/lamps", html.encode()).text


def test_the_answers_to_a_long_question_are_read():
    question = "".join(
        f"<p>On night {n} my lamp smoked again, though I had trimmed the wick and aired the room.</p>"
        for n in range(12)
    )
    answers = f'<div id="answers"><div class="comment reply"><p>{FACT}</p></div></div>'
    assert FACT in read(
        FRAME.format(f'<h1>Why does my lamp smoke?</h1><div class="question">{question}</div>{answers}')
    )
