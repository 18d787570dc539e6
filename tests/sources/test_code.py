"""Code, settings, logs, notebooks and reStructuredText: their parts, and the line on which each stands."""

import json
from pathlib import Path

import pytest

from ods_agent.evidence.indexed_page import Reading
from ods_agent.evidence.narrowing import narrowed
from ods_agent.evidence.ranking import rank
from ods_agent.sources.formats import read_page

PYTHON = '''\
import time

# Waits longer after each failure.
@traced
def backoff(attempt):
    """
```
<!-- line 90 -->
    """

    return 2 ** attempt
'''
RST = """\
=======
Harbour
=======

Tides
~~~~~

Call :func:`~tide.height` with ``port_name``, as `the guide
<https://example.com>`_ says::

    # not a heading
    height("Oslo")

.. a private remark

Springs
=======

.. code-block:: python
   :linenos:

   spring = True

Boats
~~~~~

.. function:: moor(boat)

   Ties it up.

+------+--------+
| Boat | Length |
+======+========+
| Tern | 12 m,  |
|      | or so  |
+------+--------+
"""


def reading(name, text):
    return Reading(1, read_page(name, text.encode()))


def passages(name, text):
    return {passage.text: passage for passage in reading(name, text).passages}


@pytest.mark.parametrize("name", ["client.py", "https://example.com/client.py"])
def test_a_function_comes_with_its_comment_and_its_lines(name):
    text = PYTHON.replace("\n```\n<!--", "\n    ```\n    <!--")
    imports, function = reading(name, text).excerpts
    assert imports.text == "import time"
    assert function.text.startswith("# Waits longer after each failure.\n@traced\ndef backoff(attempt):\n    ")
    assert passages(name, text)["return 2 ** attempt"].place == "line 11"


def test_code_cannot_close_its_fence_or_say_where_it_stands():
    found = passages("client.py", PYTHON)
    assert (found["return 2 ** attempt"].kind, found["return 2 ** attempt"].place) == ("code", "line 11")


@pytest.mark.parametrize(
    ("name", "text", "line", "number"),
    [
        ("a.yaml", "web:\n  port: 80\n\nstore:\n  port: 5433\n", "port: 5433", 5),
        ("a.toml", "[web]\nport = 80\n\n[store]\nport = 5433\n", "port = 5433", 5),
        ("a.json", json.dumps({"web": {"port": 80}, "store": {"name": "灯塔"}}, indent=2), '"name": "灯塔"', 6),
    ],
)
def test_a_setting_stands_under_its_keys(name, text, line, number):
    passage = passages(name, text)[line]
    assert (passage.labels[-1], passage.place) == ("store", f"line {number}")


def test_json_on_one_line_is_cut_between_its_objects():
    items = [{"name": f"widget, {{{number}", "price": number * 2} for number in range(300)]
    text = json.dumps({"items": items, "billing": {"days": 21}}, separators=(",", ":"))
    found = reading("a.json", text).passages
    assert "".join(passage.text for passage in found) == text
    assert {passage.place for passage in found} == {"line 1"}
    assert '{"name":"widget, {77","price":154},' in [passage.text for passage in found]


def test_a_log_too_long_to_keep_whole_keeps_its_lines():
    lines = [f"10:00:00 INFO request {number} was served from the cache of the nearest depot" for number in range(9000)]
    lines[6543] = "10:00:00 ERROR the certificate expired"
    page = narrowed(read_page("https://example.com/a.log", "\n".join(lines).encode()), ["certificate"])
    found = {passage.place: passage.text for passage in Reading(1, page).passages}
    assert page.narrowed and found["line 6544"] == lines[6543]
    assert all(text == lines[int(place.split()[1]) - 1] for place, text in found.items())


SPELLINGS = ["max_retry_count", "MaxRetryCount", "max-retry-count", "max retry count"]


@pytest.mark.parametrize("written", SPELLINGS[:3])
@pytest.mark.parametrize("asked", SPELLINGS)
def test_an_identifier_is_found_however_it_is_joined(asked, written):
    ranking = rank(f"What is {asked}?", [reading("a.yaml", f"name: harbour\n{written}: 7\n")])
    assert ranking.words.on_subject and ranking.words.coverage == pytest.approx(1)


def test_parts_that_stand_apart_are_not_the_identifier():
    assert not rank("What is MaxRetryCount?", [reading("a.yaml", "max: 1\nretry: 2\ncount: 3\n")]).words.on_subject


def test_a_folder_is_asked_about_a_setting_and_a_log(ods):
    Path("work").mkdir()
    Path("work/queue.yaml").write_text("queue:\n  name: jobs\n  idle-worker-limit: 12\n")
    Path("work/app.log").write_text("10:00:01 INFO up\n10:00:02 ERROR payment gateway: certificate expired\n")
    report = ods("ask", "What is IdleWorkerLimit?", "--source", "work").stdout
    assert "*queue*: idle-worker-limit: 12 [1]" in report and "(line 3)" in report
    report = ods("ask", "Why did the payment gateway fail?", "--source", "work").stdout
    assert "\n10:00:02 ERROR payment gateway: certificate expired [1]\n" in report


def test_a_notebook_gives_its_text_by_cell():
    outputs = [{"text": ["accuracy 0.913\n"]}, {"data": {"image/png": "iVBORw0KGgo", "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Churn\n", "We fit a **model**. ![](data:image/png;base64,iVBORw0)"]},
        {"cell_type": "code", "source": "# fit it\nfit()", "outputs": outputs},
    ]
    found = passages("a.ipynb", json.dumps({"cells": cells}))
    assert {text: passage.place for text, passage in found.items()} == {
        "We fit a model.": "cell 1",
        "# fit it": "cell 2",
        "fit()": "cell 2",
        "accuracy 0.913": "cell 2",
    }


@pytest.mark.parametrize("name", ["a.rst", "a.rst.txt"])
def test_restructured_text(name):
    found = [(p.text, p.kind, p.labels[:3], p.place) for p in reading(name, RST).passages]
    said = "Call tide.height with port_name, as the guide says:"
    assert found == [
        (said, "fragment", ("Harbour", "Tides"), "line 8"),
        ("# not a heading", "code", ("Harbour", "Tides", said), "line 11"),
        ('height("Oslo")', "code", ("Harbour", "Tides", said), "line 12"),
        ("spring = True", "code", ("Harbour", "Tides", "Springs"), "line 22"),
        ("moor(boat)", "fragment", ("Harbour", "Boats"), "line 27"),
        ("Ties it up.", "sentence", ("Harbour", "Boats", "moor(boat)"), "line 29"),
        ("Boat: Tern; Length: 12 m, or so", "row", ("Harbour", "Boats"), "line 34"),
    ]


def test_json_without_a_name_stands_under_its_keys():
    text = json.dumps({"web": {"port": 80}, "store": {"port": 5433}}, indent=2)
    passage = passages("Standard input", text)['"port": 5433']
    assert (passage.kind, passage.labels[-1], passage.place) == ("code", "store", "line 6")
