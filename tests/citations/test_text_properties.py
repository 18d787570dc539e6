"""What must hold for any text, tried on seeded random input."""

from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ods_agent.citations.check_draft import checked
from ods_agent.citations.read_markdown import read_draft
from ods_agent.citations.source_list import read_report
from ods_agent.core.records import Source
from ods_agent.core.report import Brief
from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.language.numbers import numbers_in
from ods_agent.language.sentences import LONGEST_SENTENCE, sentence_spans
from ods_agent.report.markdown import to_markdown

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
SOURCES = [Source(id=number, url=f"https://read.test/{number}", title="Tower") for number in (1, 2, 3)]
BRIEF = Brief(
    question="How tall?",
    language="en",
    today=date(2030, 1, 1),
    sources=SOURCES,
    passages=passages_in_text("It is 47 m tall."),
)
PIECES = [
    *"[ ] ( ) ! < > ` `` ``` ~~~ \\ * _ # - | : . 。 ？ &lt; &#96; &#91; [1] [9]".split(),
    *"[^a] 【2】 1. 47 四十 万 点 Dr. tall 塔".split(),
    *"https://evil.test/x //evil.test www.evil.test [a](//evil.test) ![a](x.png)".split(),
    *"<b> <script> [a]: Sources: `x`".split(),
    *(" ", " ", "\n", "\n\n", "    ", "\u200b", "\x1b[0m", "\r", "<img src=x>", "It is 47 m tall", "|a|b|\n|-|-|\n"),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=30).map("".join)


@seeded
@given(
    st.lists(st.lists(st.integers(1, 999), max_size=3, unique=True), min_size=1, max_size=4),
    st.sampled_from([("[", ", ", "]"), ("[", "][", "]"), ("【", "、", "】"), ("[^", "][^", "]"), ("([", "], [", "])")]),
    st.sampled_from(
        ["The tower stands {}. ", "The tower stands.{} ", "The tower stands. {} ", "塔很高{}。", "塔很高。{}"]
    ),
)
@pytest.mark.slow
def test_each_mark_goes_to_its_own_sentence(cites, spelling, sentence):
    opening, between, closing = spelling
    marks = [opening + between.join(map(str, numbers)) + closing if numbers else "" for numbers in cites]
    (part,) = read_draft("".join(map(sentence.format, marks)), SOURCES)
    assert [list(found.cites) for found in part.sentences] == cites
    assert not any(char.isdigit() for found in part.sentences for char in found.text)


@seeded
@given(texts, st.integers(1, 40))
def test_sentences_cover_the_text_and_none_is_too_long(text, times):
    text *= times
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join(pieces) == text
    assert all(0 < len(piece) <= LONGEST_SENTENCE for piece in pieces)


def in_chinese(number):
    for size, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            head, rest = divmod(number, size)
            return in_chinese(head) + name + "零" * (0 < rest < size // 10) + (in_chinese(rest) if rest else "")
    return "零一二三四五六七八九"[number]


@seeded
@given(st.integers(0, 10**11))
def test_a_number_has_one_value_however_it_is_written(number):
    wide = str(number).translate({ord("0") + digit: ord("０") + digit for digit in range(10)})
    for written in (str(number), f"{number:,}", f"{number}.0", wide, in_chinese(number)):
        assert [found.value for found in numbers_in(f"Total: {written}.")] == [str(number)]


@seeded
@given(texts)
def test_passages_are_single_lines_in_order(text):
    passages = passages_in_text(text, lines=True)
    assert [passage.position for passage in passages] == list(range(len(passages)))
    assert all(passage.text and "\n" not in passage.text for passage in passages)
    assert all(1 <= int(passage.place.split()[1]) <= text.count("\n") + 1 for passage in passages)


@settings(seeded, max_examples=250)
@given(texts)
@pytest.mark.slow
def test_no_draft_puts_a_link_image_or_html_into_the_report(draft):
    markdown = to_markdown(BRIEF.report(checked(read_draft(draft, SOURCES), BRIEF)))
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    tokens = [*blocks, *(child for block in blocks for child in block.children or [])]
    assert not [token for token in tokens if token.type in ("image", "html_inline", "html_block")]
    assert {token.attrs["href"] for token in tokens if token.type == "link_open"} <= {source.url for source in SOURCES}
    assert "https://evil.test" not in markdown


@seeded
@given(texts)
def test_any_report_can_be_read_into_sentences(text):
    assert all(s.text or part.kind == "code" for part in read_report(text).parts for s in part.sentences)
