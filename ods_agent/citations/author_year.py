"""Citations by author and year, such as (Moss et al., 2019), and the entries of a reference list that they mean."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ods_agent.citations.inline_markdown import ANY_ADDRESS, VERBATIM, without_emphasis
from ods_agent.core.doi import DOI
from ods_agent.core.text import HAN
from ods_agent.language.numbers import MONTH
from ods_agent.language.words import STOP_WORDS, plain_words

YEAR = r"(?<![\d/-])(?:(?:1[6-9]|20)\d\d[a-z]?(?![\w/-])|n\.d\.)"
_WORD = rf"(?:(?:van|von|de[rnl]?|d[aiu]|l[ae]) ){{0,2}}[^\W\d_a-z{HAN}](?:[^\W\d_{HAN}]|['’-](?!s\b)){{0,30}}"
_NAME = rf"(?:(?:[A-Z]\. ?){{0,3}}{_WORD}(?: (?:(?:of|for|on|the) ){{0,2}}{_WORD}){{0,6}}|[{HAN}]{{2,20}})"
_AND = r"(?:,? (?:&|and) |, |[、和与&])"
_OTHERS = r",? et al\.?| and (?:colleagues|others)| ?等人?"
_AUTHORS = rf"{_NAME}(?:{_AND}{_NAME}){{0,5}}(?:{_OTHERS})?"
_YEARS = rf"{YEAR}(?:[,，、] ?(?:{YEAR}|[a-z]\b(?!\.))){{0,9}}"
_PLACE = r"(?:[,，:：] ?(?:[a-z]{1,8}\.? ?|[A-Z][a-z]{1,7}\.? |第|§ ?)?\d[\d.,– -]{0,20}页?)?"
_SEE = r"(?:(?i:see|also|e\.g\.|cf\.|sources?:),? |参?见|来源：){0,3}"
_ONE = re.compile(rf"\s*{_SEE}(?P<authors>{_AUTHORS})(?P<comma>[,，]?) ?(?P<years>{_YEARS}){_PLACE}\s*")
_BRACKETS = re.compile(r"[(（\[]([^()（）\[\]]{4,600})[)）\]]")
_ONLY_YEARS = re.compile(rf"(?P<years>{_YEARS}){_PLACE}")
_LAST_AUTHORS = re.compile(rf"(?<![^\W{HAN}])(?=({_AUTHORS})(?:['’]s)? ?\Z)")
_ACCORDING = re.compile(r"(?:\b(?i:according to|as \w+ (?:by|in)|see(?: also)?) |根?据|参?见)\Z")
_THAT = re.compile(rf"(?: (?:\w+ ){{1,2}}that\b|[{HAN}]{{0,6}}[，：]|指出|发现|认为|(?=[{HAN}])|,) ?")
_OPENS = re.compile(r"(?:\A|[.!?]\s|[。！？])(?:\s|\[\d+\])*\Z")
_FIRST = re.compile(rf"[\ue000-\ue003]*(?:{VERBATIM.pattern}|[^\[])?")
_ENTRY = re.compile(rf"[\s*_]*{_NAME}[*_]* ?[,.(（，．、]")
_SURELY_ENTRY = re.compile(
    rf"[\s*_]*(?:{_NAME}, (?:[A-Z]\.|{_WORD}[.,])|{_NAME} [A-Z]{{1,2}}[.,]"
    rf"|{_AUTHORS}[*_.,，． ]*[(（]?{YEAR}(?:[)）]?[.,:，．。]|\) [^a-z]))"
)
# "J. Moss, " as IEEE begins, or the "[J]." of GB/T 7714.
_NUMBERED_STYLE = re.compile(
    rf"[\s*_]*(?:[A-Z]\.[ -]?)+{_WORD}(?:{_AND}{_NAME}|{_OTHERS})?,|.{{0,300}}\[[JMCD](?:/OL)?\]"
)
# For the raw text of a report, in which a citation is only to be told from the words around it.
WRITTEN = rf"(?:{_WORD}(?:(?: &| and) {_WORD})?(?:{_OTHERS})? ?)(?=[(（]{YEAR})"


def may_be_entry(line: str) -> bool:
    return bool(_ENTRY.match(line) and re.search(YEAR, line)) or is_entry(line)


def is_entry(line: str) -> bool:
    return bool(_SURELY_ENTRY.match(line) or _NUMBERED_STYLE.match(line))


@dataclass(frozen=True)
class _Work:
    number: int
    first: str  # its first author
    authors: list[str]  # the words before its year
    years: list[str]

    def is_by(self, names: list[str]) -> bool:
        first, own = plain_words(names[0]), plain_words(self.first)
        initials = "".join(word[0] for word in self.first.lower().split() if word not in STOP_WORDS)
        is_short_form = names[0].isupper() and first[0] in (initials, *self.authors)
        others = {word for name in names[1:] for word in plain_words(name)}
        is_first = {word for word in first if len(word) > 1} <= set(own) or is_short_form
        return is_first and (others <= set(self.authors) or "al" in self.authors)


class References:
    """`unlisted` gives a number to a citation that has no entry, or None if it is to be taken for plain words."""

    def __init__(self, entries: Mapping[int, str], unlisted: Callable[[str], int | None]) -> None:
        self._unlisted = unlisted
        self._works: list[_Work] = []
        for number, entry in entries.items():
            text = DOI.sub("", ANY_ADDRESS.sub("", entry)).lstrip(" *_[")[:600]
            # A year in brackets is the work's own. Otherwise it may follow the title, and any other in that.
            if years := re.findall(rf"[(（]({YEAR})", text)[:1] or re.findall(YEAR, text):
                first = re.split(r"(?<!\b[A-Z])\.|[,(（，．。、:\d]", text)[0].strip(" *_")
                self._works.append(_Work(number, first, plain_words(text.partition(years[0])[0]), years))
        self.names = {work.number: f"{work.first}, {work.years[0]}" for work in self._works}
        self.used = False

    def with_marks(self, text: str) -> str:
        """A paragraph with a mark such as [3] in the place of each citation."""
        verbatim = VERBATIM.sub(lambda found: " " * len(found[0]), text)
        pieces, done = [], 0
        for found in _BRACKETS.finditer(verbatim):
            if found.start() < done:
                continue
            before, inside = text[done : found.start()], without_emphasis(text[found.start(1) : found.end(1)])
            is_linked = bool(re.match(r" \[\d", text[found.end() : found.end() + 3]))
            if years := _ONLY_YEARS.fullmatch(inside):
                if told := self._narrative(before, years["years"], text, found.end(), is_linked):
                    pieces.append(told[0])
                    done = told[1]
            elif marks := self._parenthetical(inside, is_linked):
                pieces += [before, marks]
                done = found.end()
        return "".join(pieces) + text[done:]

    def _parenthetical(self, inside: str, is_linked: bool) -> str:
        marks, rest = "", []
        for piece in re.split("[;；]", inside):
            one = _ONE.fullmatch(piece)
            is_sure = one and not is_linked and (one["comma"] or not re.match(f"[{HAN}]", one["authors"]))
            own = self._marks(one["authors"], one["years"], bool(is_sure)) if one else ""
            marks += own
            rest += [] if own else [piece.strip()]
        return f"({'; '.join(rest)}){marks}" if marks and rest else marks

    def _narrative(self, before: str, years: str, text: str, end: int, is_linked: bool) -> tuple[str, int] | None:
        """Of "Moss (2019) found that it is so", only "It is so" is left. Also where the text goes on."""
        far, near = before[:-120], re.sub("[\ue002\ue003](?=.{0,8}$)", "", before[-120:])
        starts = [(found.start(), found[1]) for found in _LAST_AUTHORS.finditer(near)]
        listed = [(at, authors) for at, authors in starts if self._listed(authors, years[:5].strip(",，、"))]
        for at, authors in listed or starts:
            lead = _ACCORDING.sub("", near[:at])
            opens = bool(_OPENS.search(without_emphasis(lead)))
            # "It opened in Paris (2019)" cites nobody.
            is_short = len(authors) <= 4 if re.match(f"[{HAN}]", authors) else " " not in authors
            is_sure = lead != near[:at] or re.search(f"&|{_OTHERS}", authors) or (opens and is_short)
            is_sure = is_sure or (opens and " and " in authors) or any(w.is_by([authors]) for w in self._works)
            if not (marks := self._marks(authors, years, bool(is_sure) and not is_linked)):
                continue
            if not (opens and (that := _THAT.match(text, end))):
                if lead != near[:at] or re.match(f"[{HAN}]", authors):
                    return far + lead.rstrip(" ,，") + marks, end
                # A sentence needs its subject. These words count for nothing in a check.
                lead, owner = re.sub(r"\b[Tt]he \Z", "", lead), "'s" * near.rstrip().endswith(("'s", "’s"))
                return f"{far}{lead}{'The' if _OPENS.search(lead) else 'the'} source{owner}{marks}", end
            end = that.end()
            first = found[0] if (found := _FIRST.match(text, end)) else ""
            # Before the sentence's first letter, a mark would belong to the sentence above.
            return far + lead + (first if first.endswith(("`", "$")) else first.upper()) + marks, end + len(first)
        return None

    def _marks(self, authors: str, years: str, is_sure: bool) -> str:
        numbers: list[int | None] = []
        year = ""
        for written in re.split("[,，、] ?", years):
            year = written if len(written) > 1 else year[:4] + written  # as in 2020a, b
            if listed := self._listed(authors, year):
                self.used = True
                numbers += listed
            elif is_sure and not re.fullmatch(MONTH, authors) and authors.lower() not in STOP_WORDS:
                numbers.append(self._unlisted(f"{authors} {year}"))
        return "".join(f" [{number}]" for number in numbers if number)

    def _listed(self, authors: str, year: str) -> list[int]:
        named = re.sub(f"(?:{_OTHERS})$", "", authors)
        names = [name for name in re.split(_AND, named) if plain_words(name)] or [authors]
        works = [work for work in self._works if any(own.startswith(year) for own in work.years)]
        works = [work for work in works if work.is_by(names) or work.is_by([named])]
        # Moss 2019 and Moss et al. 2019 may be two works. With no letter, 2020 may be 2020a or 2020b.
        works.sort(key=lambda work: len(work.authors), reverse=named != authors)
        return [w.number for w in works if year in w.years][:1] or [work.number for work in works]
