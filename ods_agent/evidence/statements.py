"""Finding the statements of a PDF, such as a balance sheet: figures under a title, perhaps over several pages.

A PDF has no tables, only lines. A statement arrives as rows, loose lines and subtitles, under a title that is seldom
larger than the text. Giving them all that title as a heading keeps them together, and lets them be found by it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from ods_agent.core.records import PageBlock
from ods_agent.core.text import one_line, shorten
from ods_agent.evidence.outline import cells_of
from ods_agent.language.sentences import ends_sentence
from ods_agent.language.words import terms

_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d|[,.]\d)")
_AMOUNT = re.compile(r"\d[,.]\d|\d{3}|\d[ )%$|(]+\d")
_FEWEST_LINES = 4  # with amounts
_LONGEST_TITLE = 160
_NEW_WORDS = 1  # that a title may add when it is repeated on the next page, such as "continued"


@dataclass
class _Statement:
    opening: list[PageBlock]  # its title and column names
    lines: list[PageBlock] = field(default_factory=list)

    def titled(self) -> list[PageBlock]:
        blocks = self.opening + self.lines
        title = " ".join(one_line(block.text) for block in self.opening if block.kind == "text")
        if not title or sum(map(_has_amounts, self.lines)) < _FEWEST_LINES:
            return blocks
        names = (cell for block in self.opening if block.kind == "header" for cell in cells_of(block.text))
        title = one_line(" ".join((title, *names)))
        labels = (*blocks[0].labels, shorten(title, _LONGEST_TITLE))
        return [replace(block, labels=labels) for block in blocks]


def with_statement_titles(blocks: Iterable[PageBlock]) -> Iterator[PageBlock]:
    run: list[PageBlock] = []
    for block in blocks:
        under_new_heading = bool(run) and block.labels != run[-1].labels[: len(block.labels)]
        if under_new_heading or not _may_be_in_statement(block):
            yield from (titled for statement in _statements(run) for titled in statement.titled())
            run = []
        if _may_be_in_statement(block):
            run.append(block)
        else:
            yield block
    yield from (titled for statement in _statements(run) for titled in statement.titled())


def _may_be_in_statement(block: PageBlock) -> bool:
    if not block.place.startswith("page ") or block.kind == "code":
        return False
    return block.kind != "text" or not ends_sentence(block.text) or _is_a_name(block.text)


def _is_a_name(text: str) -> bool:
    """As against a sentence, though it ends in a full stop: "Square, Inc." """
    return len(text) < 60 and all(word[0].isupper() for word in text.split())


def _has_amounts(block: PageBlock) -> bool:
    return block.kind == "row" or (block.kind == "text" and bool(_AMOUNT.search(_YEAR.sub("year", block.text))))


def _statements(run: Iterable[PageBlock]) -> list[_Statement]:
    statements: list[_Statement] = []
    for (has_amounts, _), stretch in groupby(run, lambda block: (_has_amounts(block), block.place)):
        blocks = list(stretch)
        if not statements:
            statements.append(_Statement([], blocks) if has_amounts else _Statement(blocks))
        elif not has_amounts and _opens_another(blocks, statements[-1]):
            statements.append(_Statement(blocks))
        else:
            statements[-1].lines += blocks
    return statements


def _opens_another(blocks: list[PageBlock], before: _Statement) -> bool:
    """A subtitle, such as "Current assets", names no year. A title that is repeated brings no new words."""
    text = " ".join(block.text for block in blocks)
    on_new_page = len(blocks) > 1 and blocks[0].place != (before.opening + before.lines)[-1].place
    known = terms(" ".join([*blocks[0].labels, *(block.text for block in before.opening)]))
    return bool(on_new_page or _YEAR.search(text)) and len(set(terms(text)).difference(known)) > _NEW_WORDS
