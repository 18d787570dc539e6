"""Taking a Markdown report from any tool apart into its text and its list of sources."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from itertools import count
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from ods_agent.citations.author_year import YEAR, References, is_entry, may_be_entry
from ods_agent.citations.inline_markdown import ANY_ADDRESS, CODE_SPAN
from ods_agent.citations.read_markdown import INVENTED, REFERENCES, DraftPart, lines_of, read_parts
from ods_agent.citations.written_dois import WrittenDoi, dois_in, mended, refuse_too_many
from ods_agent.core.cite_styles import STYLED_BY_ODS
from ods_agent.core.doi import DOI, doi_url
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.report import Block
from ods_agent.core.text import is_web_address, one_line
from ods_agent.language import LOCALES, in_any_language, pattern, say
from ods_agent.language.sentences import reads_as_sentence, sentences

MOST_SOURCES = 300

_ANCHOR = r"(?:<(?:a|span) [^<>]*(?:id|name)=[^<>]*>(?:</(?:a|span)>)? *)?"
_LABELLED = re.compile(
    rf"\s*+(?:(?:[-*+]|\d+\.) +)?{_ANCHOR}[*_]*+\\?[\[【［]\[?(?:(?i:source) )?(?P<label>\^?\d{{1,3}}|\^[\w.:-]+)\^?\\?"
    r"[\]】］]\]?[*_]*+(?P<defines>[:：])?"
)
_NUMBERED = re.compile(
    r"\s*+(?:[-*+] +|\| *)?[*_(（]*+(?:(?i:source) )?(?P<label>\d{1,3})(?:\\?\.(?!\d)| *[)）、:：|])"
)
_BULLET = re.compile(r"\s*+[-*+•] ")
_LINK_DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]:")
_WEB = re.compile(r"""(?i)(?:https?://|\bwww\.)(?:[^\s<>()\[\]"`|，。；、（）【】“”]|\([^\s<>()]*\)|\[[\da-f:]*\])+""")
_PATH = re.compile(
    r"`([^`]+)`(?: \([^`]*\))?[.。]?\s*$|\]\(<?([^#()<>][^()<>]*)>?\)|(file://[^\s<>]*[^\s<>.])"
    r"|(?<![^\s<(（。，：])([^\s<>()（）。，：]+\.[a-z]{2,8})[>)）.。]*\s*$"
)
_ONLY_DOI = re.compile(rf"(?i)[\s<]*(?:doi[:：]?|\S*doi\.org/)? *{DOI.pattern}[>.\s]*")
# After a paper's DOI, ods names the copy that it read.
_UP_TO_COPY = re.compile(r"(?s)\A.*?https://doi\.org/[^\s<>]{1,600}+>?\)?[\s.,]*+(?=<http|`)")
_SQL = re.compile(r"(?i) ?(?:select|with)\b.*\bfrom\b")
# The number of a work is part of its citation, and not of the claim.
_IDENTIFIER = re.compile(
    rf"(?i)(?:(?:(?:, )?\bdoi[:：]? ?|(?<=[(（])|, )({DOI.pattern})(?<!\])"
    rf"|\b(?:arxiv|pmid|isbn)[:：]? ?\d[\d.vx-]*[\dx])(?=[)）]? \[\d)"
    rf"|\bdoi[:：]? ?({DOI.pattern})(?<!\])"
)
_BLOCK_TAG = re.compile(r"(?i)</?(?:aside|p|div|section|blockquote|details|summary|figure|figcaption)(?: [^<>]*)?>")
# A superscript after punctuation, which an export may have flattened: "pages.1 Next".
_BARE_MARK = re.compile(r"(?<=[.,。，])[⁰¹²³⁴-⁹]{1,3}|(?<=[^\d\s][.。])\d{1,3}(?=\s|\Z)|\((?i:source) \d{1,3}\)")
_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_TITLE = re.compile(r"《[^《》]*》|\*[^*]+\*(?=[,.]| \()|\([^()]*\)")
_IBID = pattern(r"(?i)\W*<<ibid>>.{0,20}")  # the entry above, perhaps at another page
_ENDED = re.compile(r"[.!?。！？](?:\W|\[\^?\w+\])*$")
# What ods itself adds to a sentence.
_FLAGS = "|".join(re.escape(say(code, "unsupported") + say(code, "colon")) for code in LOCALES)
OWN_FLAG = re.compile(rf" ?\*\*⚠ (?:{_FLAGS})(?:\\.|`[^`\n]*`|[^*\\\n])*+\*\*")
_OWN_LABEL = re.compile(r"(?<![^\s])\*(?=\S)(?:\\.|[^*\\\n\d])++\*(?:: |：)")
_OWN_NOTE = re.compile(r"(?m)^> (?!.*\[\d+\]).*")
_OWN_SOURCE = re.compile(rf"(?m)^## {in_any_language('sources')}\s+- \[\d+\] ")
_ESCAPED_MARK = re.compile(r"\\\[\d{1,3}\\\]")


@dataclass
class Cited:
    """A report's sentences, and what each number that they cite stands for."""

    parts: list[DraftPart] = field(default_factory=list)
    addresses: dict[int, str] = field(default_factory=dict)  # empty for an entry that has none, such as a book
    titles: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)  # as in a mark: "3" or "^sky"
    names: dict[int, str] = field(default_factory=dict)  # "Moss, 2019"
    unlisted: dict[int, str] = field(default_factory=dict)  # authors and years that no entry has
    numbers: dict[str, int] = field(default_factory=dict)  # by label, address or name
    footnotes: set[int] = field(default_factory=set)  # the first lines of those that are among the parts
    dois: list[WrittenDoi] = field(default_factory=list)


@dataclass
class _Entry:
    text: str
    lines: range
    is_note: bool


def read_report(markdown: str, earlier: Cited | None = None) -> Cited:
    """Sources keep the numbers that they had in an `earlier` form of the report."""
    markdown = re.sub(r"(?s)\A---\r?\n\w+:.*?\n---\r?\n", lambda found: "\n" * found[0].count("\n"), markdown)
    if _OWN_SOURCE.search(markdown):  # there, an escaped mark is part of a quotation
        markdown = _OWN_NOTE.sub("", _OWN_LABEL.sub("", _ESCAPED_MARK.sub("", markdown.replace(STYLED_BY_ODS, ""))))
    body, entries = _split(OWN_FLAG.sub("", markdown))
    if not re.search(r"[\[【][\^\d]", body):
        body = _BARE_MARK.sub(lambda mark: _bracketed(mark[0], entries), body)
    numbers = {label: int(label.lstrip("^")) for label in entries if label.lstrip("^").isdigit()}
    numbers |= earlier.numbers if earlier else {}
    cited = Cited(numbers=numbers)
    # A mark that leads nowhere must not come to mean a link that is numbered here.
    marked = {n for part in read_parts(body, lambda _: None) for s in part.sentences for n in s.cites}
    taken = {*numbers.values(), *marked}
    free = (number for number in count(1) if number not in taken)

    def number_of(key: str) -> int:
        if len(cited.addresses) + len(cited.unlisted) >= MOST_SOURCES and key not in numbers:
            raise OdsError(ErrorKind.INVALID_INPUT, f"The report has over {MOST_SOURCES} sources. Check it in parts.")
        return numbers[key] if key in numbers else numbers.setdefault(key, next(free))

    def add(key: str, address: str, title: str) -> int:
        number = number_of(key)
        numbers.setdefault(unquote(address), number)
        cited.addresses[number], cited.titles[number] = address, title
        return number

    def resolve(target: str) -> int | None:
        if target.startswith("^"):
            return numbers.get(target, INVENTED)
        address = _address(target)
        if not address or re.match(r"(?i)(?!https?:|file:)[a-z][a-z+.-]+:", address):  # such as mailto:
            return None
        if (number := numbers.get(unquote(address))) in cited.addresses:
            return number
        return add(unquote(address), address if is_web_address(address) else unquote(address), "")

    def unlisted(name: str) -> int | None:
        if not by_name:
            return None
        cited.unlisted[number := number_of(name)] = name
        return number

    def read(text: str) -> list[DraftPart]:
        return read_parts(text, resolve, images=False, with_marks=lambda t: works.with_marks(_tidied(t, resolve)))

    if len(entries) > MOST_SOURCES:
        raise OdsError(ErrorKind.INVALID_INPUT, f"The report has over {MOST_SOURCES} sources. Check it in parts.")
    address = ""
    for label, entry in entries.items():
        above = address if _IBID.fullmatch(entry.text) else ""
        address = _address_in(entry.text) or above
        cited.labels[add(label, address, one_line(entry.text))] = label
    notes = {numbers[label]: entry for label, entry in entries.items() if entry.is_note}
    listed = {
        n: title for n, title in cited.titles.items() if n not in notes or (is_entry(title) and cited.addresses[n])
    }
    works, by_name = References(listed, unlisted), False
    cited.parts = read(body)
    # In a report that cites only by marks or links, "(Paris, 2019)" is no citation.
    by_name = works.used or not any(sentence.cites for part in cited.parts for sentence in part.sentences)
    if by_name:
        cited.parts, cited.names = read(body), works.names
    _add_notes(cited, {n: note for n, note in notes.items() if n not in listed}, read)
    cited.dois = _dois(cited, body, {n for n, note in notes.items() if _has_prose(note.text)})
    return cited


def _dois(cited: Cited, body: str, prose: set[int]) -> list[WrittenDoi]:
    """Those of the entries, then of the links, then any other in the text."""
    found = [one for number, title in cited.titles.items() for one in dois_in(title or cited.addresses[number], number)]
    found = [replace(one, words="") if one.source in prose else one for one in found]
    known = {doi for one in found if not one.is_guess for doi in one.readings}
    text = "\n".join(line for line, is_code in lines_of(body) if not is_code)
    for one in dois_in(text):
        if known.isdisjoint(one.readings) and not one.is_guess:
            guessed = [other for other in found if one.readings[0] in other.readings]  # a link's words confirm it
            found = [other for other in found if other not in guessed]
            found += [replace(other, is_guess=False) for other in guessed] or [one]
    refuse_too_many(found)
    return found


def with_whole_paths(markdown: str, sources: Sequence[str]) -> str:
    """An export names a file as …/notes/log.md. Its folders are those of the --source that holds it."""
    given = [Path(os.path.expanduser(source)).absolute() for source in sources]  # noqa: PTH111 (never raises)

    def whole(cited: re.Match[str]) -> str:
        paths = (folder / cited[1] for path in given for folder in (path.parent, path))
        return next((f"`{path}`" for path in paths if os.path.isfile(path)), cited[0])  # noqa: PTH113 (never raises)

    return re.sub(r"`…[/\\]([^`\n]+)`", whole, markdown)


def _tidied(text: str, resolve: Callable[[str], int | None]) -> str:
    """Without tags and identifiers. A DOI that is no link is a citation, unless the paragraph has others."""

    def mark(found: re.Match[str]) -> str:
        if not found[2]:
            return ""
        return "\0" if has_marks else f" [{resolve(doi_url(found[2]))}]"

    has_marks = bool(re.search(r"\[\d", text))
    pieces = enumerate(CODE_SPAN.split(text))
    text = "".join(p if at % 2 else _IDENTIFIER.sub(mark, _BLOCK_TAG.sub(" ", p)) for at, p in pieces)
    return one_line(
        re.sub(r" ?[(（]\0?[)）]|\0", "", text) if "\0" in text else re.sub(r" [(（][)）](?= \[\d)", "", text)
    )


def _add_notes(cited: Cited, notes: dict[int, _Entry], read: Callable[[str], list[DraftPart]]) -> None:
    """What a footnote says is checked too. One with no address is no source, but may name some: "See Moss (2019)"."""
    stands_for: dict[int, tuple[int, ...]] = {}
    for number, note in notes.items():
        says, address = _has_prose(note.text), cited.addresses[number]
        if address and not says:
            continue
        text = one_line(note.text)
        found = [s for part in read(text if says else f"Note ({text.rstrip('.。')})") for s in part.sentences]
        if not says and not any(s.cites for s in found):
            found = [s for part in read(text) for s in part.sentences]
        cites = tuple(dict.fromkeys(n for s in found for n in s.cites if n != number))
        if not address and (says or cites):
            stands_for[number] = () if says else cites
            del cited.addresses[number]
        if says:
            own = (number,) if address else cites
            prose = [replace(s, cites=s.cites or own) for s in found if reads_as_sentence(s.text)]
            cited.parts.append(DraftPart(Block(kind="note"), prose, note.lines))
            cited.footnotes.add(note.lines.start)
    for part in cited.parts:
        for at, sentence in enumerate(part.sentences):
            cites = tuple(dict.fromkeys(n for own in sentence.cites for n in stands_for.get(own, (own,))))
            part.sentences[at] = replace(sentence, cites=cites)


def _has_prose(note: str) -> bool:
    """Whether a footnote says something, or only names a source."""
    if is_entry(note) or ANY_ADDRESS.match(note.lstrip(" <")):
        return False
    words = _TITLE.sub("", ANY_ADDRESS.sub("", _LINK.sub("", note)))
    return any(reads_as_sentence(sentence) and _ENDED.search(sentence[-40:]) for sentence in sentences(words))


def _bracketed(mark: str, entries: dict[str, _Entry]) -> str:
    number = re.sub(r"\D", "", normalize("NFKC", mark))
    return f"[{number}]" if number in entries else mark


def _address(target: str) -> str:
    return re.sub(r"(?i)^(?=www\.)", "https://", target.partition("#")[0])


def _address_in(entry: str) -> str:
    entry = _UP_TO_COPY.sub("", entry)
    if found := re.search(rf"(?:\]\(|<)({_WEB.pattern[4:]})", entry, re.IGNORECASE):
        return _address(unescape(found[1]) if "&amp;" in found[1] else found[1])
    if found := _WEB.search(entry):
        return _address(re.sub(r"\\(?=[\W_])", "", found[0]).rstrip(".,;:!?*'"))
    if dois := dois_in(entry, 0):
        return doi_url(dois[0].readings[0])
    if (found := _PATH.search(entry)) and not _SQL.match(found[1] or ""):  # a query's result has no address
        return found[1] or unquote(_address(found[found.lastindex or 0]))
    return ""


def _split(markdown: str) -> tuple[str, dict[str, _Entry]]:
    """The text without its source list, and the entries of that list by their labels."""
    lines = list(lines_of(markdown))
    untitled_lists = {_start_of_untitled_list([line for line, _ in lines])}
    untitled_lists.update(_starts_of_bibliographies(lines) if "10." in markdown else ())
    body: list[str] = []
    entries: dict[str, _Entry] = {}
    label, listing, indent = "", False, 0
    for at, (line, is_code) in enumerate(lines):
        if not is_code and REFERENCES.match(line):
            label, listing, line = "", True, ""
        elif is_code or line.startswith("#"):
            label, listing = "", False
        listing = listing or at in untitled_lists
        depth = len(line) - len(line.lstrip())
        labelled = None if is_code else _LABELLED.match(line)
        if labelled and not (listing or labelled["defines"] or _WEB.search(line)):
            labelled = None
        nested = bool(label) and depth > indent and not labelled
        above = entries[label].text if label and lines[at - 1][0].strip() else ""
        start = labelled or (listing and not nested and _start_of_entry(line, above))
        if start:
            label, indent = start.groupdict().get("label") or "", depth
            if not label or (label in entries and not labelled):  # bullets, or a list numbered 1. 1. 1.
                label = next(str(number) for number in count(len(entries) + 1) if str(number) not in entries)
            is_note = bool(labelled and labelled["defines"])
            entries.setdefault(label, _Entry(line[start.end() :], range(at, at + 1), is_note))
        elif (
            label
            and line.strip()
            and (nested or (listing and lines[at - 1][0].strip()))
            and not _LINK_DEFINITION.match(line)
        ):
            entries[label].text += " " + line
            entries[label].lines = range(entries[label].lines.start, at + 1)
        else:
            label = "" if line.strip() else label
            body.append(line)
            continue
        body.append("")
    return "\n".join(body), entries


def _start_of_entry(line: str, above: str) -> re.Match[str] | None:
    """Its number or bullet, which is empty if it has none. The line may instead go on with the entry right `above`."""
    if marker := _NUMBERED.match(line) or _BULLET.match(line):
        return marker
    if not above or _address_in(above):
        another_doi = DOI.search(line) and (not above or DOI.search(above))
        opens = bool(_WEB.match(line) or another_doi) or may_be_entry(line)
    else:
        opens = is_entry(line) and bool(re.search(YEAR, above))
    return re.match("", line) if opens else None


def _starts_of_bibliographies(lines: list[tuple[str, bool]]) -> Iterator[int]:
    """Under any heading or none, a section may end in a list of works with DOIs."""
    items: list[tuple[int, str]] = []
    for at, (line, is_code) in enumerate([*lines, ("#", False)]):
        marker = _LABELLED.match(line) or _NUMBERED.match(line) or _BULLET.match(line)
        if is_code or line.startswith("#"):
            works = [start for start, text in items if _is_a_work(text)]
            rest = [text for start, text in items if works and start >= works[0]]
            if len(works) > 0.6 * len(rest) and any(DOI.search(mended(text)) for text in rest):
                yield works[0]
            items = []
        elif line.strip() and (marker or not items or not lines[at - 1][0].strip() or DOI.search(lines[at - 1][0])):
            # Under a paragraph, a DOI on its own is what that cites.
            follows_prose = items and not marker and not is_entry(items[0][1]) and not DOI.search(items[-1][1])
            if not (follows_prose and _ONLY_DOI.fullmatch(mended(line))):
                items.append((at, line[marker.end() if marker else 0 :]))
        elif line.strip():
            items[-1] = (items[-1][0], f"{items[-1][1]} {line}"[:2_000])


def _is_a_work(text: str) -> bool:
    """A sentence may begin like an entry, but then has a mark, or its DOI in brackets."""
    cites = re.search(r"(?i)\[\^?\d{1,3}\]|(?<!\])[(（]\[?(?:doi|https?:|10\.)", text)
    return bool(_ONLY_DOI.fullmatch(mended(text)) or (is_entry(text) and re.search(YEAR, text) and not cites))


def _start_of_untitled_list(lines: list[str]) -> int | None:
    """A closing numbered list of addresses is a source list even without a heading, if the text has marks."""
    start = None
    for at in reversed(range(len(lines))):
        if _NUMBERED.match(lines[at]) and _WEB.search(lines[at]):
            start = at
        elif lines[at].strip():
            break
    return start if start and re.search(r"[\[【]\d{1,3}[\]】,](?!\()", "\n".join(lines[:start])) else None
