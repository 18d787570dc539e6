"""Whether a reference clearly describes another paper than the one that its DOI is registered for."""

import re
from difflib import get_close_matches

from ods_agent.core.records import Page
from ods_agent.core.text import HAN
from ods_agent.language.detection import language_of
from ods_agent.language.words import is_english, plain_words, terms

_SURNAME = r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][^\W\d_A-Z][\w'’-]*(?: [A-Z][a-z]+)?"
# "Moss, J.", "Moss JK,", "Moss, Jane.", "Moss et al.", "Moss (2019)", "J. Moss" and "张三, ", but no organisation.
_PERSON = re.compile(
    rf"[\W\d_]*(?:(?![{HAN}])({_SURNAME})(?:,? [A-Z]{{1,2}}[.,]|, [A-Z][a-z]+(?: [A-Z])?[.,]"
    rf"|,? et al| (?:&|and) \w+ \(\d)"
    rf"|(?:[A-Z]\.[ -]?)+({_SURNAME})|([{HAN}]{{2,3}})[,，、.．])"
)
_PIECES = re.compile(r"""[.?!,;](?:\s|$)|[*_"“”()\[\]|。．，；（）《》]""")
_NO_TITLE = re.compile(
    r"(?i)\b(?:journal|proceedings|transactions|annals|letters|conference|symposium|press|university|publish\w+|"
    r"available|accessed|retrieved|erratum|see|article|paper|link)\b|学报|杂志|出版|\d[\d:-]*\s*$"
)
_FEWEST_TERMS = 2


def is_another_work(entry: str, work: Page) -> bool:
    """Any doubt means no: a title may be cut short, translated or left out, and a name transliterated."""
    by_them = _is_by(entry, work)
    said, registered = terms(entry), terms(work.title)
    title = _title_in(entry, work)
    main = terms(re.split(r"[:：?]|\. | [-–—] ", work.title)[0])
    shared = max(_share(registered, said), _share(main, said) * (len(main) > 1), _share(terms(title), registered))
    if by_them is False:
        return shared < 0.75  # papers on one subject share many words
    if not title or not registered or shared > (0.4 if by_them else 0.2):
        return False
    numbers = re.findall(r"\w+", entry)
    is_same_place = by_them and work.volume in numbers and work.pages.partition("-")[0] in numbers
    is_translated = f"[{title}" in entry or not (language := _language(title)) or language != _language(work.title)
    return not is_same_place and not is_translated


def _is_by(entry: str, work: Page) -> bool | None:
    """None if there is nothing to compare."""
    words = plain_words(entry)
    families = [plain_words(name.partition(",")[0])[-1:] for name in work.authors]
    if any(len(name) > 1 and name in words for family in families for name in family):
        return True
    person = _PERSON.match(entry)
    first = plain_words(person[person.lastindex or 0])[-1] if person else ""
    if any(word.startswith(first) for word in plain_words(work.venue)):  # "J. Chem. Phys." is nobody
        return None
    names = [word for name in work.authors for word in plain_words(name) if word.isascii() == first.isascii()]
    return bool(get_close_matches(first, names, 1, 0.75)) if first and names else None


def _title_in(entry: str, work: Page) -> str:
    """Its longest stretch that is neither the names nor the journal."""
    known = terms(" ".join([work.venue, *work.authors]))

    def size(piece: str) -> int:
        own = [term for term in terms(piece) if len(term) > 2 or not term.isascii()]
        is_name = piece.istitle() and len(piece.split()) < 4  # of a person, or a journal's short form
        return 0 if is_name or _NO_TITLE.search(piece) or _share(own, known) > 0.6 else len(own)

    longest = max(_PIECES.split(entry), key=size).strip()
    return longest if size(longest) >= _FEWEST_TERMS else ""


def _share(wanted: list[str], given: list[str]) -> float:
    """A word also stands for its abbreviation."""
    found = (
        any(a == b or (min(len(a), len(b)) > 2 and (a.startswith(b) or b.startswith(a))) for b in given) for a in wanted
    )
    return sum(found) / max(1, len(wanted))


def _language(title: str) -> str | None:
    """A title is too short for the detector, which says English when in doubt, so the dictionary must agree."""
    if (language := language_of(title)) != "en":
        return language
    words = [word.lower() for word in re.findall(r"\b[^\W\d_]{2,}\b", title) if word[1:].islower() or title.isupper()]
    return "en" if sum(map(is_english, words)) > 0.7 * len(words) else None
