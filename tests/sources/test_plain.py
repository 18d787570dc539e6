"""Text and Markdown: what a passage says, and the line on which it stands."""

import random
import textwrap

import pytest

from ods_agent import ask
from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.sources.formats import read_page

MARKDOWN = """\
---
title: "Harbour notes"
tags:
  - boats
---
Tides
=====

High water is at **noon on
most days** of [the spring][s]. Run `tide
--port_name` to see it.

[s]: https://example.com/spring

<!-- a private remark

that runs on -->

Boats
-----

Boat | Length
-|-
*Tern* | 12 m \\| 39 ft

> The keeper wrote a log.
> > Gales were worst in March.

1. [x] Check the rope.
   - Coil it &amp; stow it.

> ```sh
> lamp --test *now*
> ```

**注意：**灯塔每晚点亮。![a photo](p.png)
<!-- page 9 -->

<p align="center">Closed on <b>Sundays</b>.</p>
"""


def placed(name, body):
    return {p.text: p for p in passages_in_text(read_page(name, body, "").text, lines=True)}


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("gbk", "\r")]
)
def test_markdown_loses_its_markup_and_keeps_its_lines(encoding, line_end):
    body = MARKDOWN.replace("\n", line_end).encode(encoding)
    found = placed("notes.md", body)
    assert {text: passage.place for text, passage in found.items()} == {
        'title: "Harbour notes"': "line 2",
        "tags:": "line 3",
        "boats": "line 4",
        "High water is at noon on most days of the spring.": "line 9",
        "Run tide --port_name to see it.": "line 10",
        "Boat: Tern; Length: 12 m | 39 ft": "line 24",
        "The keeper wrote a log.": "line 26",
        "Gales were worst in March.": "line 27",
        "☑ Check the rope.": "line 29",
        "Coil it & stow it.": "line 30",
        "lamp --test *now*": "line 33",
        "注意：灯塔每晚点亮。": "line 36",
        "Closed on Sundays.": "line 39",
    }
    assert found["☑ Check the rope."].labels == ("Tides", "Boats")
    assert read_page("notes.md", body, "").title == "Harbour notes"


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("width", [40, 56, 72, 100])
def test_wrapped_sentences_are_whole_and_placed_where_they_start(name, width):
    luck = random.Random(width)
    words = "the keeper Anna saw Skerry light from North quay at dawn".split()
    sentences = [f"Note{n} {' '.join(luck.choices(words, k=luck.randint(3, 20)))}." for n in range(30)]
    lines = textwrap.wrap(" ".join(sentences), width)
    starts = [next(at for at, line in enumerate(lines, 1) if f"Note{n}" in line.split()) for n in range(30)]
    found = placed(name, "\n".join(lines).encode())
    assert [(text, p.place) for text, p in found.items()] == [
        (sentence, f"line {at}") for sentence, at in zip(sentences, starts, strict=True)
    ]


def test_wrapped_chinese_is_joined_and_a_form_is_not():
    text = "灯塔于一八七一年首次点亮，至今仍\n然立在岛上。守塔人每晚都要记录风\n向。\n\n"
    text += "Keeper: Anna Lund of Skerry\nHeight: Thirty-one metres\n"
    assert {text: p.place for text, p in placed("a.txt", text.encode()).items()} == {
        "灯塔于一八七一年首次点亮，至今仍然立在岛上。": "line 1",
        "守塔人每晚都要记录风向。": "line 2",
        "Keeper: Anna Lund of Skerry": "line 5",
        "Height: Thirty-one metres": "line 6",
    }


def test_a_text_cannot_claim_another_place():
    assert placed("a.txt", b"<!-- page 9 -->\n\x0c\nThe lamp is lit.")["The lamp is lit."].place == "line 3"


def test_any_markdown_keeps_its_words_on_their_lines():
    luck = random.Random(0)
    marks = [
        "",
        "",
        "> ",
        "- ",
        "  - ",
        "1. ",
        "# ",
        "```",
        "    ",
        "| ",
        "*",
        "`",
        "[",
        "](x) ",
        "<b ",
        "&#10;",
        "<p>",
    ]
    for _ in range(300):
        lines = [luck.choice([f"{luck.choice(marks)}w{at}w{luck.choice(marks)}", ""]) for at in range(12)]
        outline = read_page("a.md", "\n".join([*lines, "", "end"]).encode(), "").text.split("\n")
        moved = [at for at in range(12) if any(f"w{at}w" in line for line in outline[:at] + outline[at + 1 :])]
        assert not moved, lines


def test_text_from_the_web_is_cited_by_its_line_too(web):
    url = web.route(
        "/guide.rst", "Guide\n=====\n\nReleases are cut on Mondays.\n", headers={"Content-Type": "text/plain"}
    )
    assert ask("When are releases cut?", source=url).claims[0].place == "line 4"
