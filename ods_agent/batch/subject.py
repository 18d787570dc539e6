"""Whether a quote speaks of the row's own thing. A search for one name brings pages on its neighbours too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ods_agent.citations.word_checks import names
from ods_agent.core.text import ADDRESS, columns
from ods_agent.language.sentences import leans_back
from ods_agent.language.words import terms

_LONGEST_NAME = 80  # a longer cell is prose, which no quote would repeat
_LEGAL_FORM = 4  # letters; Inc, Ltd or GmbH after a name does not make it another
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Setting:
    quote: str
    above: Sequence[str]  # its page's title, its headings, and the term that it defines
    passage: str  # that it stands in


@dataclass(frozen=True)
class Objection:
    reason: str
    fatal: bool = False  # it is about something else, and not just possibly so


def objection(setting: Setting, about: Sequence[str], question: str, value: str) -> Objection | None:
    """`about` are the row's cells in the question."""
    cells = [cell for cell in about if terms(cell) and columns(cell) <= _LONGEST_NAME and not ADDRESS.search(cell)]
    near = [setting.quote, *setting.above]
    if leans_back(setting.quote):
        near.append(setting.passage.partition(setting.quote)[0])
    missing = [cell for cell in cells if not any(_own(cell) <= _own(text) for text in near)]
    other = _other_subject(setting.quote, cells, question, value) if cells else ""
    for cell in missing:
        rival = next((name for text in near for name in names(text) if _is_rival(name, cell, question)), "")
        if rival or other:
            return Objection(f"The nearest passage is about {rival or other}, not {cell}.", fatal=True)
    if missing:
        around = _own(" ".join([*near, setting.passage]))
        wholes = [_own(cell.lower()) for cell in cells]  # or the parts of GmbH would count too
        absent = all(2 * len(words & around) < len(words) for words in wholes)
        return Objection(f"The nearest passage does not name {missing[0]}.", fatal=absent)
    for cell in cells:
        if other := other or _longer_name(cell, near, question + " " + value):
            return Objection(f"The quote may be about {other}, not {cell}.")
    return None


def _own(text: str) -> set[str]:
    """With single letters, which tell Model A from Model S."""
    return {*terms(text), *(word.lower() for word in _WORD.findall(text) if len(word) == 1 and word.isupper())}


def _is_rival(name: str, cell: str, question: str) -> bool:
    """As Acme Toys is to Acme Tools."""
    return bool(_own(name) & _own(cell) and _own(name) - _own(question) and _own(cell) - _own(name))


def _longer_name(cell: str, texts: Sequence[str], known: str) -> str:
    """As Acme Marine is to Acme, if the texts never have the name by itself."""
    own, longer = _own(cell), []
    for text in texts:
        if own <= _own(text):
            holding = [name for name in names(text) if own <= _own(name)]
            longer += holding
            if not holding or not all(_goes_on(name, known) for name in holding):
                return ""
    return next(iter(longer), "")


def _goes_on(name: str, known: str) -> bool:
    return any(len(word) > _LEGAL_FORM and _own(word) - _own(known) for word in name.split()[1:])


def _other_subject(quote: str, cells: Sequence[str], question: str, value: str) -> str:
    """A name that stands before what is asked about, where the row's own should: "Its rival Borealis was founded"."""
    own = _own(" ".join(cells))
    asked = set(terms(question)) - own
    end = next((word.start() for word in _WORD.finditer(quote) if asked.intersection(terms(word[0]))), 0)
    # `names` passes over a capital that opens a sentence, so the sentence gets another opening.
    before = list(names(f"and {quote[:end]}"))
    if any(_own(name) & own for name in before[:1]) or (own & _own(quote) and not own & _own(quote[:end])):
        return ""
    return next((name for name in before if not _own(name) & _own(f"{question} {value}")), "")
