"""In a PDF's table, each figure stays under its own column name."""

import random
from textwrap import wrap

import pytest
from documents import pdf, words

from ods_agent.evidence.outline import blocks_in, cells_of
from ods_agent.sources.formats import read_page

NOUNS = "rope tar diesel paint timber canvas nails brass glass oakum varnish chain".split()
DIGIT = 5.56  # its width in Helvetica at ten points


def rows_in(*pages):
    blocks = blocks_in(read_page("a.pdf", pdf(*pages)).text)
    return [(block.kind, cells_of(block.text)) for block in blocks if block.kind != "text"]


def row(y, *cells):
    return [words(text, x, y) for x, text in cells]


@pytest.mark.parametrize("seed", range(60))
def test_every_cell_is_found_under_its_name(seed):
    chance = random.Random(seed)
    names = ["Item", *chance.sample(["Paid in", "Paid out", "2021", "Owed", "Tax", "Spare"], chance.randint(2, 5))]
    to_the_right, signs, padding = chance.random() < 0.5, chance.choice(["", "$"]), chance.choice([0, 4, 8])
    drawn = [(40 + 100 * at + 40 * bool(at), 700, name) for at, name in enumerate(names)]
    expected, y = [("header", names)], 700 - 12 - padding
    for _ in range(chance.randint(3, 9)):
        label = " ".join(chance.sample(NOUNS, chance.choice([1, 2, 6]))).capitalize()
        lines = wrap(label, 22)
        drawn += [(40, y - 12 * at, line) for at, line in enumerate(lines)]
        filled = chance.sample(range(1, len(names)), chance.randint(1, len(names) - 1))
        cells, level = [label] + [""] * (len(names) - 1), y - 12 * (len(lines) - 1) * (seed % 2)
        for at in sorted(filled):
            figure, left = chance.choice(["{}", "({})", "-{}"]).format(chance.randint(1, 1800)), 80 + 100 * at
            drawn += [(left - 14, level, signs)] if signs else []
            drawn.append((left + (70 - DIGIT * len(figure)) * to_the_right, level, figure))
            cells[at] = signs + figure
        expected.append(("row", cells))
        y -= 12 * len(lines) + padding
    if seed % 3 == 0:  # line by line, rather than cell by cell
        drawn.sort(key=lambda part: (-part[1], part[0]))
    page = [words("The accounts of the yard follow.", 40, 740), *(words(text, x, y) for x, y, text in drawn)]
    assert rows_in(page) == expected


@pytest.mark.parametrize("drop", [0, 6, 12])
def test_wrapped_words_stay_in_their_row_wherever_a_short_cell_stands(drop):
    page = row(700, (40, "Job"), (200, "Who"), (300, "How"))
    jobs = [
        ("Mend the north", "Quay wall", "Ada", "With stone from", "Ennis"),
        ("Paint the", "old light", "Ben", "In dry", "weather"),
    ]
    for y, (job, rest, who, how, more) in zip((680, 650), jobs, strict=True):
        page += [words(job, 40, y), words(rest, 40, y - 12), words(who, 200, y - drop)]
        page += [words(how, 300, y), words(more, 300, y - 12)]
    assert [cells for _, cells in rows_in(page)] == [
        ["Job", "Who", "How"],
        ["Mend the north Quay wall", "Ada", "With stone from Ennis"],
        ["Paint the old light", "Ben", "In dry weather"],
    ]


def test_a_name_above_several_years_belongs_to_each_and_goes_on_overleaf():
    def figures(y, label, start):
        return row(y, (40, label), *((200 + 60 * at, str(start + at)) for at in range(4)))

    years = row(688, *((200 + 60 * at, year) for at, year in enumerate(["2021", "2020"] * 2)))
    first = [*row(700, (228, "Sales"), (348, "Profit")), *years, *figures(676, "Ferry", 10), *figures(664, "Shop", 20)]
    found = rows_in(first, [*figures(700, "Cafe", 30), *figures(688, "Yard", 40), *figures(676, "Tours", 50)])
    header = ("header", ["", "Sales 2021", "Sales 2020", "Profit 2021", "Profit 2020"])
    assert (found[0], found[3]) == (header, header)
    assert found[4] == ("row", ["Cafe", "30", "31", "32", "33"])


def test_amounts_that_look_like_years_are_no_header():
    lines = [("Item", "May", "June"), ("Tar", "15", "16"), ("Rent", "2000", "2001"), ("Rope", "7", "8")]
    page = [
        part for at, line in enumerate(lines) for part in row(700 - 14 * at, *zip((40, 200, 300), line, strict=True))
    ]
    assert rows_in(page) == [("row" if at else "header", list(line)) for at, line in enumerate(lines)]


def test_a_name_over_the_last_column_is_not_given_to_the_years_before_it():
    names = row(688, (40, "Item"), (200, "2021"), (260, "2020"), (320, "2021-2020"))
    figures = [row(y, (40, "Tar"), (200, "8"), (260, "4"), (320, "100")) for y in (676, 664)]
    found = rows_in([words("% Change", 320, 700), *names, *figures[0], *figures[1]])
    assert found[0] == ("header", ["Item", "2021", "2020", "% Change 2021-2020"])


def test_a_rule_parts_cells_that_stand_no_further_apart_than_words():
    page = [*row(700, (40, "Item"), (100, "Out"), (121, "In")), "118.8 660 m 118.8 712 l S"]
    page += [*row(686, (40, "Tar"), (100, "120"), (121, "345")), *row(672, (40, "Rope"), (121, "7"))]
    assert [cells for _, cells in rows_in(page)] == [["Item", "Out", "In"], ["Tar", "120", "345"], ["Rope", "", "7"]]


def test_a_line_in_two_parts_above_a_table_does_not_name_its_columns():
    page = [*row(726, (40, "Ferry account"), (300, "Second half")), *row(700, (40, "Item"), (200, "Out"), (300, "In"))]
    page += [*row(686, (40, "Tar"), (200, "12")), *row(672, (40, "Rope"), (300, "7"))]
    assert [cells for _, cells in rows_in(page)] == [["Item", "Out", "In"], ["Tar", "12", ""], ["Rope", "", "7"]]
