"""Markdown, reStructuredText and notebooks keep their numbers and meanings, and count what they leave out."""

import json
import random

import pytest

from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.sources.formats import read_page


def read(name, text):
    page = read_page(name, text.encode())
    return passages_in_text(page.text, lines=True), page.left_out


@pytest.mark.parametrize(
    ("name", "written", "said", "left_out"),
    [
        ("md", "10<sup>3</sup>, 10<sup>−*6*</sup>, 2<sup>n+1</sup>", ["10^3, 10^-6, 2^(n+1)"], {}),
        ("md", "The 1<sup>st</sup> H<sub>2</sub>O is 101<sub>2</sub>", ["The 1st H2O is 101_2"], {}),
        ("md", "2*3*4 or 2**3**4 is *not* **5**kg", ["2*3*4 or 2**3**4 is not 5kg"], {}),
        ("md", "Put List<String> in __init__.py", ["Put List<String> in __init__.py"], {}),
        ("md", "- [ ] Paint\n- [X] Sand", ["☐ Paint", "☑ Sand"], {}),
        ("md", "Due[^a]\n\n[^a]: Monday", ["Due[^a]", "[^a]: Monday"], {}),
        ("md", "It is ~~30~~ <del>35</del> 40", ["It is 40"], {"deleted_text": 2}),
        ("md", "~~旧价三十元。~~新价四十元。", ["新价四十元。"], {"deleted_text": 1}),
        ("md", "Pay <!-- 9 --> %%8%% 7 ![a](b.png)", ["Pay 7"], {"comment": 2, "picture": 1}),
        ("md", "<div hidden>\n\nSecret\n\n```\nkey\n```\n\n</div>\n\nShown", ["Shown"], {"hidden_text": 1}),
        ("md", r"Costs $5 or $*6*, as $a*b*c \, \{x\}$", [r"Costs $5 or $6, as $a*b*c \, \{x\}$"], {}),
        ("md", "$$\nx = 4\n- 3\n$$", ["$$x = 4 - 3$$"], {}),
        ("md", "a | b\n-|-\n1 | 2 | 3", ["a: 1; b: 2 | 3"], {}),
        ("md", "<table>\n<tr>\n<th>a</th><th>b</th></tr>\n<tr><td>1</td>\n<td>2</td></tr>", ["a: 1; b: 2"], {}),
        ("md", "+++\nfee = -3\n+++\nText", ["fee = -3", "Text"], {}),
        ("rst", r"10\ :sup:`-3` of H\ :sub:`2`\ O, `~5` :del:`6` g", ["10^-3 of H2O, ~5 g"], {"deleted_text": 1}),
        ("rst", "Pay |fee| now\n\n.. |fee| replace:: **30** pounds", ["Pay 30 pounds now"], {}),
        ("rst", ".. math:: x = 2\n\n.. image:: a.png\n\n.. mine", ["$$x = 2$$"], {"picture": 1, "comment": 1}),
        ("rst", "+---+---+\n| a | b |\n+===+===+\n| 12345 |\n+-------+", ["a: 12345"], {}),
        ("rst", '.. csv-table::\n   :header: a, b\n\n   "1,200", -2', ["a: 1,200; b: -2"], {}),
        ("log", "code 35\x0149", ["code 35 49"], {}),
        ("md", "*Paid* 30\0", ["Paid 30"], {}),
    ],
)
def test_what_is_written_is_what_is_read(name, written, said, left_out):
    passages, counted = read(f"a.{name}", written)
    assert ([passage.text for passage in passages], counted) == (said, left_out)


@pytest.mark.parametrize("box", ["> [!WARNING]\n> Never mix them.", "!!! warning\n\n    Never mix them."])
def test_a_callout_labels_its_text_and_no_more(box):
    labels = {passage.text: passage.labels for passage in read("a.md", f"{box}\n\nRinse after use.")[0]}
    assert (labels["Never mix them."], labels["Rinse after use."]) == (("Warning:",), ())


def test_steps_have_the_numbers_that_are_shown():
    assert read_page("a.md", b"1. Sand\n1. Prime\n1. Paint").text == "1. Sand\n2. Prime\n3. Paint"


def test_a_notebook_gives_what_its_outputs_show():
    outputs = [
        {"text": "1\r2\r3\n"},
        {"data": {"text/plain": "<IPython.core.display.HTML object>", "text/html": "<p>Loss is 4.</p>"}},
        {"data": {"text/plain": "<IPython.core.display.Math object>", "text/latex": "$x=5$"}},
        {"data": {"image/png": "iVBORw0KGgo"}},
    ]
    passages, left_out = read("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "outputs": outputs}]}))
    assert [(p.text, p.place) for p in passages] == [(text, "cell 1") for text in ("3", "Loss is 4.", "$x=5$")]
    assert left_out == {"picture": 1}


MARKDOWN = [
    ("It is **{0}** by *{1}*.", "It is {0} by {1}."),
    ("- [ ] Buy {0}*{1}*2.", "☐ Buy {0}*{1}*2."),
    ("> Take {0}<sup>-{1}</sup> g.", "Take {0}^-{1} g."),
    ("[^{0}]: Only {1}.", "[^{0}]: Only {1}."),
    ("Low | High\n-|-\n-{0} | ~~7~~ {1}", "Low: -{0}; High: {1}"),
    ("```\nx = {0} * {1}\n```", "x = {0} * {1}"),
]
RST = [
    ("It is **{0}** by *{1}*.", "It is {0} by {1}."),
    (r"- Take {0}\ :sup:`-{1}` g.", "Take {0}^-{1} g."),
    (".. [{0}] Only {1}.", "[{0}] Only {1}."),
    (".. list-table::\n   :header-rows: 1\n\n   * - Low\n     - High\n   * - -{0}\n     - {1}", "Low: -{0}; High: {1}"),
    ("====== ======\nLow    High\n====== ======\n{0:<6} {1}\n====== ======", "Low: {0}; High: {1}"),
]


@pytest.mark.parametrize(("name", "forms"), [("a.md", MARKDOWN), ("a.ipynb", MARKDOWN), ("a.rst", RST)])
def test_every_number_is_read_in_order_under_its_heading(name, forms):
    luck = random.Random(name)
    sections, expected = [], []
    for number in range(40):
        blocks = [f"Part {number}\n========"]
        for written, said in luck.sample(forms, 3):
            values = luck.randrange(99999), luck.randrange(99999)
            blocks.append(written.format(*values))
            expected.append((f"Part {number}", said.format(*values)))
        sections.append("\n\n".join(blocks))
    cells = [{"cell_type": "markdown", "source": section} for section in sections]
    passages, _ = read(name, json.dumps({"cells": cells}) if name == "a.ipynb" else "\n\n".join(sections))
    assert [(passage.labels[0], passage.text) for passage in passages] == expected
