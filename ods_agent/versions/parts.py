"""An outline as the parts that are compared, without what only its format or its numbering decides."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

from ods_agent.core.records import Page
from ods_agent.core.text import HAN, columns, one_line
from ods_agent.evidence.outline import ASIDE, cells_of, grouped_lines
from ods_agent.language.numbers import numbers_in
from ods_agent.language.sentences import ends_sentence

HAN_NUMBER = "[零〇一二三四五六七八九十百千]+"
NAMES = "article|section|clause|chapter|part|paragraph|schedule|annex|appendix|exhibit|table|figure|example|step|§"
_LETTERS = rf"[^\W\d_{HAN}]+"
WORD = re.compile(
    rf"\d+(?:[.,]\d+)*|(?<=第){HAN_NUMBER}|{_LETTERS}(?:[-‐‑]\n?{_LETTERS})*|(?<=\S)--+|--+(?!\w)|\.\.\.|\S"
)
_STYLES = str.maketrans(dict.fromkeys("'‘’‚“”„«»「」『』", '"') | dict.fromkeys("‐‑‒–—―−", "-") | {"。": "."})
_LABEL = re.compile(
    rf"(?:(?:(?i:{NAMES})|[表图]|附[录件])\s?(?:[A-Z]?[\d.]*\d|[IVXL]+|[A-Z]|{HAN_NUMBER})(?:[.:：]|\s[-–—])?(?:\s+|$)(?![a-z])"
    rf"|第\s?(?:\d+|{HAN_NUMBER})\s?(?:部分|[编章节条款])(?:[\s、：:.]+|$)|(?:{HAN_NUMBER}|\d{{1,3}})、\s*|[•◦▪●○■]\s*"
    rf"|[(（](?:\d{{1,2}}|[a-zA-Z]|[ivx]+|{HAN_NUMBER})[)）]\s*(?=\S)|\d{{1,3}}[.．](?=[{HAN}])"
    r"|(?:(?:[A-Z]\.)?\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]+|[IVX]+)[.)]\s+)"
)
_BARE_NUMBER = re.compile(rf"(\d{{1,3}}(?:\.\d{{1,3}})*)(?:\s+|(?=[{HAN}]))(?=[A-Z\"“(\[{HAN}])")
_PAGE_NUMBER = re.compile(r"(?P<dots>(?:[.·…] ?){3,200})?[\s|]{0,9}(?<![^\s.·…|])(?:\d{1,4}|[ivx]{1,5})[ |]*$")
_CONTENTS = re.compile(r"(?i)(table of )?contents|目\s*录")
_LONGEST_TITLE = 90


@dataclass(eq=False)
class Part:
    kind: str  # heading, text, code, header or row
    text: str  # without its label
    place: str
    label: str = ""  # a list's marker, or a clause's number
    level: int = 0  # of a heading
    cells: list[str] = field(default_factory=list)
    owner: "Part | None" = None  # a row's header, or what introduces an item's list
    above: "tuple[Part, ...]" = ()  # its headings
    at: int = 0
    is_counted: bool = False  # a row that was rid of its running number

    @cached_property
    def key(self) -> str:
        """The same for parts that say the same. The order of a table's columns says nothing."""
        return key_of("|".join(sorted(self.cells)) if self.kind == "header" else self.text)

    @property
    def written(self) -> str:
        return f"{self.label} {self.text}".strip()


@lru_cache(maxsize=20_000)
def plain(word: str) -> str:
    """Without the style of its quotes and dashes, or the hyphen that the end of a line may have put in it."""
    word = unicodedata.normalize("NFKC", word).translate(_STYLES)
    return word.replace("-", "").replace("\n", "") or "-"


def key_of(text: str) -> str:
    return " ".join(map(plain, WORD.findall(text)))


def parts_of(page: Page) -> list[Part]:
    parts = _as_written(page)
    _take_bare_numbers(parts)
    parts = _without_contents(parts)
    has_headings = sum(part.kind == "heading" for part in parts) > 1
    for at, part in enumerate(parts):
        part.at, before = at, parts[at - 1] if at else None
        if part.kind == "heading" and ASIDE.match(part.written):
            part.kind = "text"
        elif (
            part.kind == "text" and (part.label or not has_headings) and _is_title(before, part, parts[at + 1 : at + 2])
        ):
            part.kind, part.level = "heading", 7 + part.label.rstrip(".").count(".")
        elif before and part.kind == before.kind == "text" and part.label and not re.search(r"\d\.\d|条", part.label):
            part.owner = before if before.text.endswith((":", "：")) else before.owner
    return parts


def _as_written(page: Page) -> list[Part]:
    parts: list[Part] = []
    place = ""
    for group in grouped_lines(page.text, page.keeps_lines):
        last = parts[-1] if parts else Part("", "", "")
        if group.kind in ("header", "row"):
            cells, header = cells_of(group.lines[0]), last if last.kind == "header" else last.owner
            header = header if header and any(header.cells) and group.kind == "row" else None
            is_repeated = last.owner and last.owner.cells == cells and last.place != group.place  # on the next page
            if not is_repeated and (any(cells) or group.kind == "header"):
                parts.append(Part(group.kind, " | ".join(cells), group.place, cells=cells, owner=header))
        elif group.kind == "code":
            pieces = re.split(r"\n\n+", "\n".join(group.lines))
            parts += [Part("code", piece.strip("\n"), group.place) for piece in pieces if piece.strip()]
        else:
            for at, text in enumerate(_paragraphs(group.lines)):
                label = "" if at else group.marker
                if label[:1].isdigit() and label != "1." and _is_unfinished(last) and not last.label:
                    label, text = "", f"{label} {text}"  # a sentence's last number, which was wrapped
                elif found := _LABEL.match(text):
                    label, text = found[0].strip(), text[found.end() :]
                is_turned = group.place.startswith("page ") and group.place != place
                is_clause = re.match(r"\d+\.\d|第", last.label + last.text)
                if (
                    is_turned
                    and is_clause
                    and not (at or label or _BARE_NUMBER.match(text))
                    and group.kind == last.kind == "text"
                ):
                    last.text = one_line(f"{last.text}\n{text}")  # a numbered clause goes on over the page
                else:
                    parts.append(Part(group.kind, text, group.place, label, group.depth))
        place = group.place
    return [part for part in parts if part.written.strip("| ")]


def _paragraphs(lines: list[str]) -> list[str]:
    """Clauses, and the entries of a table of contents, need no blank line between them."""
    found = [[lines[0]]]
    for before, line in pairwise(lines):
        entry = _PAGE_NUMBER.search(before[-20:])
        is_numbered = _LABEL.match(line) or _BARE_NUMBER.match(line)
        if (entry and entry["dots"]) or (is_numbered and (ends_sentence(before) or before.endswith((":", "：")))):
            found.append([])
        found[-1].append(line)
    return [one_line(re.sub(r"(?<=[a-z]-)\n(?=[a-z])", "", "\n".join(paragraph))) for paragraph in found]


def _is_unfinished(part: Part) -> bool:
    return part.kind == "text" and len(part.text) > 50 and part.text[-1].isalpha()


def _take_bare_numbers(parts: list[Part]) -> None:
    """A clause's 7.2 is told from the 7.2 of "7.2 GB" by the words after it, and by the numbers around it."""
    numbered = [
        (part, found, [int(step) for step in found[1].split(".")])
        for part in parts
        if part.kind in ("text", "heading")
        and (found := re.match(r"(\d+(?:\.\d+)*)\.$", part.label) or _BARE_NUMBER.match(part.text))
    ]
    for at, (part, found, number) in enumerate(numbered):
        in_order = any(_follows(other, number) for *_, other in numbered[max(at - 2, 0) : at])
        in_order = in_order or any(_follows(number, other) for *_, other in numbered[at + 1 : at + 3])
        if found.re is not _BARE_NUMBER or (len(number) == 1 and part.kind == "text" and ends_sentence(part.text)):
            continue
        first = next(numbers_in(part.text[:40]))
        is_amount = first.end > found.end(1) and not (in_order and part.kind == "heading")
        opens = part.kind == "heading" or re.match(r"[A-Z][a-z ]", part.text[found.end() :])
        if not is_amount and (in_order or (len(number) > 1 and opens)):
            part.label, part.text = found[1], part.text[found.end() :]


def _follows(before: list[int], number: list[int]) -> bool:
    firsts = [before, *([*before[:at], step + 1] for at, step in enumerate(before))]
    return number != before and any(number == first + [1] * (len(number) - len(first)) for first in firsts)


def _without_contents(parts: list[Part]) -> list[Part]:
    """A table of contents only repeats the headings, which are compared themselves."""
    titles = {part.key.casefold() for part in parts if not part.cells and len(part.text) < 2 * _LONGEST_TITLE}
    kept, listed, is_within = [], set(), False
    for part in parts:
        page = _PAGE_NUMBER.search(part.text, max(len(part.text) - 420, 0)) if is_within or not part.cells else None
        if part.kind != "heading" and (is_within or (page and page["dots"])):
            title = (part.text[: page.start()] if page else part.text).replace(" | ", " ").strip(" .")
            label = _LABEL.match(title) or _BARE_NUMBER.match(title)
            key = key_of(title[label.end() if label else 0 :]).casefold()
            if key in titles and (page or (part.label and key not in listed and not ends_sentence(part.text))):
                listed.add(key)
                continue
        is_within = bool(_CONTENTS.fullmatch(part.text)) or (is_within and part.kind != "heading" and bool(page))
        kept.append(part)
    return kept


def _is_next_item(part: Part, following: Part) -> bool:
    return part.label[:-1].isdecimal() and following.label == f"{int(part.label[:-1]) + 1}."


def _is_title(before: Part | None, part: Part, after: list[Part]) -> bool:
    """Plain text does not mark its headings: a short line that is no sentence, between paragraphs."""
    is_short = columns(part.text) < _LONGEST_TITLE and not (ends_sentence(part.text) or part.text.endswith((":", "：")))
    is_apart = not before or before.kind != "text" or ends_sentence(before.text)
    is_named = part.label[:1] not in ("-", "(", "（") and not (part.text[:1].islower() or ASIDE.match(part.written))
    is_above = any(one.kind == "text" and ends_sentence(one.text) and not _is_next_item(part, one) for one in after)
    return is_short and is_apart and is_named and is_above and bool(part.label or not re.search(r"\d|[:：]", part.text))
