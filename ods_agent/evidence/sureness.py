"""Whether the best passage very likely answers a question. Words cannot show that, so any sign of doubt says no."""

import re
from collections.abc import Sequence
from itertools import islice

from ods_agent.core.records import Passage
from ods_agent.evidence.copies import are_alike, words_of_file
from ods_agent.evidence.indexed_page import NUMBERING, Reading
from ods_agent.evidence.leads import AS_GOOD, SURE
from ods_agent.evidence.query_words import QueryWords
from ods_agent.language.dates import date_in
from ods_agent.language.numbers import numbers_in
from ods_agent.language.words import terms

_MOST = 0.7  # of a question; more than the name of its subject, as a rule
_CLAUSE_END = re.compile(r"[，；：;—]|[,:] ")
_UNFINISHED = ("...", "…", "?", "？", ":", "：")
_CLOCK, _STAMP = re.compile(r"\d:\d\d"), 32  # a line's date or time stands within so many characters of its start


def is_sure(best: Sequence[Passage], asked: QueryWords, readings: Sequence[Reading]) -> bool:
    """`best` are the leads, best first."""
    # A sentence can have every word of a "how", and not say how.
    if not best or best[0].coverage < SURE or asked.unmentioned or asked.question.wants_explanation:
        return False
    lead = best[0]
    source = next(reading for reading in readings if reading.number == lead.source)
    return (
        not _may_be_an_echo(best, source, asked)
        and (_states_it(lead, source, asked) if lead.kind == "sentence" else _has_the_cell(lead, asked))
        and not any(_is_a_rival(other, lead, asked) for other in best[1:])
        and not _may_be_overtaken(lead, source)
        and not _has_files_like_it(source, readings)
    )


def _may_be_an_echo(best: Sequence[Passage], source: Reading, asked: QueryWords) -> bool:
    """A search finds pages for having the question's words. Where several have, only a number shows an answer."""
    if source.page.snippet_only:
        return True
    if source.named:
        return False
    is_teaser = "..." in best[0].within or "…" in best[0].within
    is_common = any(other.source != source.number and other.coverage >= _MOST for other in best)
    return is_teaser or (is_common and not asked.question.wants_number)


def _states_it(lead: Passage, source: Reading, asked: QueryWords) -> bool:
    """A whole sentence has the question's words, and more. Words that are strewn over a page say nothing together."""
    labels = [source.page.title, *lead.labels]
    # A heading may supply a name, or be the very subject. One that is about something else lends no words.
    subjects = [source.subject, *(NUMBERING.sub("", label).partition("(")[0] for label in labels)]
    lent = asked.found_in(" ".join(labels)).intersection(terms(" ".join(asked.question.names)))
    lent = lent.union(*(asked.found_in(text) for text in subjects if not _new_in(text, asked)))
    if lead.text.endswith(_UNFINISHED) or not _new_in(lead.text, asked):
        return False
    if not _numbers_in(asked.question.text) <= _numbers_in(" ".join([*labels, lead.text])):  # another year, perhaps
        return False
    # A number shows that the sentence has the kind of thing wanted. With no such sign, one clause must have every word.
    parts, enough = ([lead.text], SURE) if asked.question.wants_number else (_CLAUSE_END.split(lead.text), 0.999)
    return any(own and asked.share(own | lent) >= enough for own in map(asked.found_in, parts))


def _has_the_cell(lead: Passage, asked: QueryWords) -> bool:
    """A row, or a line such as "Founded: 1998", of which the question names just one value that it does not give."""
    if lead.kind == "code":  # what a line does depends on the others
        return False
    if lead.kind == "row" and asked.question.wants_number:  # it may want the rows counted or added up
        return False
    cells = (cell.partition(": ") for cell in lead.text.replace("：", ": ").split("; "))
    return sum(bool(asked.found_in(name) and _new_in(value, asked)) for name, _, value in cells) == 1


def _is_a_rival(other: Passage, lead: Passage, asked: QueryWords) -> bool:
    """It fits the question as well, and is not known to give the same answer."""
    if other.coverage < SURE:
        return False
    if lead.kind != "sentence":
        return True
    if asked.found_in(other.text) < asked.found_in(lead.text):  # it owes more to its headings
        return False
    ours, theirs = (_numbers_in(passage.text) - _numbers_in(asked.question.text) for passage in (lead, other))
    agrees = bool(ours and theirs) and (ours <= theirs or theirs <= ours)
    return other.score >= lead.score - AS_GOOD and not agrees


def _may_be_overtaken(lead: Passage, source: Reading) -> bool:
    """In mail, a log or a diary, a later entry may change the answer and have none of the question's words."""
    if "message " in lead.place:
        return True
    starts = (line[:_STAMP] for line in source.page.text.split("\n") if source.is_file and not line.startswith("|"))
    dated = (start for start in starts if _CLOCK.search(start) or date_in(start))
    return len(list(islice(dated, 2))) == 2


def _has_files_like_it(source: Reading, readings: Sequence[Reading]) -> bool:
    """What one contract says is only a sample of what the contracts say. So too if names differ only in a number."""
    others = [reading.page for reading in readings if source.named and reading.named and reading is not source]
    name, own = re.sub(r"\d+", "", source.page.url), words_of_file(source.page.text)
    if source.is_file and any(re.sub(r"\d+", "", page.url) == name for page in others):
        return True
    return any(are_alike(own, words_of_file(page.text)) for page in others)


def _new_in(text: str, asked: QueryWords) -> set[str]:
    return set(terms(text)).difference(asked.weights, terms(asked.question.text))


def _numbers_in(text: str) -> set[str]:
    return {number.value for number in numbers_in(text) if number.certain}
