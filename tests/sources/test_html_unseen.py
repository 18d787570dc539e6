"""A page's text keeps its own label, and what the page hides stays out."""

import random

import pytest

from ods_agent.evidence.outline import blocks_in, cells_of
from ods_agent.sources.formats import read_page

PROSE = "<p>The ferry leaves the north quay every hour, and takes about twenty minutes to reach the island.</p>"
SECRET = "The code of the gate is 4417 until May."
TABLE = "<table><tr><th>Route<th>Fare<tr><td>Gannet<td>9<tr><td>Puffin<td>12</table>"


def read(body, head=""):
    html = f"<html><head><title>Ferry</title>{head}</head><body><main>{PROSE}{body}{PROSE}</main></body></html>"
    return read_page("a.html", html.encode())


@pytest.mark.parametrize(
    "hiding",
    [
        "hidden",
        'class="gone"',
        *(f'style="{s}"' for s in ("DISPLAY : none", "visibility:hidden", "font-size:0", "opacity:0", "left:-9999px")),
    ],
)
def test_hidden_text_is_left_out_and_counted(hiding):
    page = read(f"<p {hiding}>{SECRET}</p>", "<style>p { margin: 0 } .gone { display: none }</style>")
    assert ("4417" in page.text, page.left_out) == (False, {"hidden_text": 1})


def test_a_long_hidden_text_is_read_only_if_it_is_the_article():
    hidden = f"<div hidden><p>{SECRET * 30}</p></div>"
    assert "4417" in read(hidden).text
    assert "4417" not in read(PROSE * 15 + hidden).text


@pytest.mark.parametrize(
    "rules",
    ["@media print { .a { color: red } .x { display: none } }", ".x { display: none } .open .x { display: block }"],
)
def test_what_a_reader_can_get_to_see_is_read(rules):
    page = read(f"<p class=x>{SECRET}</p>", f"<style>{rules}</style>")
    assert ("4417" in page.text, page.left_out) == (True, {})


def test_frames_and_crossed_out_text_are_counted_but_not_pictures():
    page = read('<iframe src="fares.html"></iframe><img src="a.png"><p>A ticket costs <s>40</s> 35 pounds.</p>')
    assert page.left_out == {"embedded_object": 1, "deleted_text": 1}


def test_a_box_or_another_table_is_no_part_of_the_table_above():
    box = """<div class=warning><table><tr><td rowspan=2><img alt="[Warning]" src=w.png><th>Warning
        <tr><td>No dogs may board the ferry.</table></div>"""
    blocks = list(blocks_in(read(TABLE + box).text))
    assert [(block.kind, block.text) for block in blocks[4:6]] == [
        ("text", "Warning"),
        ("text", "No dogs may board the ferry."),
    ]
    assert blocks[5].labels == ("Warning",)
    blocks = list(blocks_in(read(TABLE + "<table><tr><td>Dogs<td>2<tr><td>Bikes<td>3</table>").text))
    assert [(block.kind, cells_of(block.text)) for block in blocks[4:6]] == [
        ("header", ["", ""]),
        ("row", ["Dogs", "2"]),
    ]


@pytest.mark.parametrize("seed", range(8))
def test_each_entry_of_a_manual_has_its_own_title_and_its_numbers(seed):
    chance = random.Random(seed)
    html, expected = "", []
    for number in range(6):
        name, power = f"SET option{number};", chance.choice(["6", "-3", "−12", "<i>4</i>"])
        title = chance.choice(
            [f"<b>{name}</b>", f"<b>{name}<br>{name}=</b><i>N</i>", f"<b>{f'{name}<br>' * 12}</b>", ""]
        )
        html += f"<hr><p>{title}</p><p>Entry {number} allows for 10<sup>{power}</sup> pages of the log at most.</p>"
        written = power.strip("</i>").replace("−", "-")
        expected.append((name if title else "", f"Entry {number} allows for 10^{written} pages of the log at most."))
    entries = [block for block in blocks_in(read(html).text) if block.text.startswith("Entry")]
    assert [("".join(block.labels)[:12], block.text) for block in entries] == expected
