"""In a generated document, every figure is found in order and under its own label, and nothing hidden is."""

import random
from pathlib import Path

import pytest
from office_files import chart, deck, drawn_run, epub, frame, labelled, odt, para, points, read, rtf, run, shape, word

SEEDS = range(12)
WORD_LOOKS = {"plain": "", "raised": '<w:vertAlign w:val="superscript"/>', "gone": "<w:strike/>"}
ODT_STYLES = "".join(
    f'<style:style style:family="text" style:name="{name}"><style:text-properties {setting}/></style:style>'
    for name, setting in [("raised", 'style:text-position="super 58%"'), ("gone", 'text:display="none"')]
)


def as_word(sections):
    body = ""
    for title, paragraphs in sections:
        body += para(title, '<w:outlineLvl w:val="0"/>')
        body += "".join(para("".join(run(text, WORD_LOOKS[look]) for look, text in runs)) for runs in paragraphs)
    return word(body)


def as_odt(sections):
    span = '<text:span text:style-name="{}">{}</text:span>'
    return odt(_tagged(sections, "<text:h>{}</text:h>", "<text:p>{}</text:p>", span), ODT_STYLES)


def as_epub(sections):
    css = ".raised { vertical-align: super } .gone { display: none }"
    return epub(_tagged(sections, "<h1>{}</h1>", "<p>{}</p>", '<span class="{}">{}</span>'), css)


def as_rtf(sections):
    body = _tagged(sections, r"\pard\outlinelevel0 {}\par", r"\pard {}\par", "{{\\{} {}}}")
    return rtf(body.replace("raised", "super").replace("gone", "v").replace("–", r"\u8211?"))


def as_slides(sections):
    looks = {"plain": "", "raised": 'baseline="30000"', "gone": 'strike="sngStrike"'}
    return deck(
        *(
            shape(title, role="title")
            + shape(*("".join(drawn_run(t, looks[k]) for k, t in runs) for runs in paragraphs))
            for title, paragraphs in sections
        )
    )


def _tagged(sections, heading, paragraph, span):
    return "".join(
        heading.format(title) + "".join(paragraph.format("".join(span.format(*r) for r in runs)) for runs in paragraphs)
        for title, paragraphs in sections
    )


def sentence(chance):
    """Its runs, cut at random and with others between them that are not shown, and its text."""
    start, power = f"It holds {chance.uniform(-999, 999):.2f} x 10", str(chance.randint(-30, 30))
    runs = []
    for look, text in [("plain", start), ("raised", power.replace("-", chance.choice("-–"))), ("plain", " tons.")]:
        cut = chance.randint(0, len(text))
        runs += [(look, text[:cut]), ("gone", "77" * chance.randint(0, 1)), (look, text[cut:])]
    return [each for each in runs if each[1]], f"{start}^{power} tons."


@pytest.mark.parametrize("build", [as_word, as_odt, as_epub, as_rtf, as_slides])
def test_text(build):
    for chance in map(random.Random, SEEDS):
        made = {f"Berth {n}": [sentence(chance) for _ in range(chance.randint(1, 4))] for n in range(3)}
        body = build([(title, [runs for runs, _ in sentences]) for title, sentences in made.items()])
        assert labelled(body) == [((title,), text) for title, sentences in made.items() for _, text in sentences]


def test_old_word_files():
    """Nothing here writes the format, so the figures of a saved file are replaced."""
    saved = (Path(__file__).parents[1] / "fixtures/formats/clauses.doc").read_bytes()
    for chance in map(random.Random, SEEDS):
        base, power, other = chance.randint(10, 99), chance.randint(1, 9), chance.randint(100, 999)
        old, new = "10–6 and 104", f"{base}–{power} and {other}"
        found = labelled(saved.replace(old.encode("utf-16-le"), new.encode("utf-16-le")))
        text = f"(a) Rate {base}^-{power} and {other // 10}^{other % 10} and 20 on the 1st."
        assert [labels[0] for labels, each in found if each == text] == ["3. Termination"]


def test_charts():
    for chance in map(random.Random, SEEDS):
        ports = [f"Port {n}" for n in range(chance.randint(2, 6))]
        columns = [[chance.choice([None, chance.randint(-99, 99)]) for _ in ports] for _ in range(3)]
        columns = [[1, *column[1:]] for column in columns]
        series = (points("cat", ports) + points("val", [v and v / 100 for v in column], "0%") for column in columns)
        lines, _ = read(deck(frame('<c:chart r:id="chart.xml"/>'), parts={"chart.xml": chart(*series)}))
        rows = [
            [port, *("" if v is None else f"{v}%" for v in row)] for port, *row in zip(ports, *columns, strict=True)
        ]
        assert lines[3:] == [f"| {' | '.join(row)} |" for row in rows if any(row[1:])]
