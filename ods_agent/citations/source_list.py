"""Taking a Markdown report from any tool apart into its text and its list of sources."""

import re
from dataclasses import dataclass, field
from html import unescape
from itertools import count
from unicodedata import normalize
from urllib.parse import unquote

from ods_agent.citations.read_markdown import INVENTED, REFERENCES, DraftPart, lines_of, read_parts
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.text import is_web_address, one_line
from ods_agent.language import LOCALES, in_any_language, say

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
_PATH = re.compile(r"`([^`]+)`(?: \([^`]*\))?\s*$|\]\(<?([^#()<>][^()<>]*)>?\)|(file://\S+)|^\s*(\S+\.[a-z]{2,8})\s*$")
# A superscript after punctuation, which an export may have flattened: "pages.1 Next".
_BARE_MARK = re.compile(r"(?<=[.,。，])[⁰¹²³⁴-⁹]{1,3}|(?<=[^\d\s][.。])\d{1,3}(?=\s|\Z)|\((?i:source) \d{1,3}\)")
# What ods itself adds to a sentence.
_FLAGS = "|".join(re.escape(say(code, "unsupported") + say(code, "colon")) for code in LOCALES)
_OWN_FLAG = re.compile(rf" ?\*\*⚠ (?:{_FLAGS})(?:\\.|`[^`\n]*`|[^*\\\n])*+\*\*")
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


def read_report(markdown: str) -> Cited:
    markdown = re.sub(r"(?s)\A---\r?\n\w+:.*?\n---\r?\n", "", markdown)
    if _OWN_SOURCE.search(markdown):  # there, an escaped mark is part of a quotation
        markdown = _OWN_NOTE.sub("", _OWN_LABEL.sub("", _ESCAPED_MARK.sub("", markdown)))
    body, entries = _split(_OWN_FLAG.sub("", markdown))
    if not re.search(r"[\[【][\^\d]", body):
        body = _BARE_MARK.sub(lambda mark: _bracketed(mark[0], entries), body)
    cited = Cited()
    numbers = {label: int(label.lstrip("^")) for label in entries if label.lstrip("^").isdigit()}
    # A mark that leads nowhere must not come to mean a link that is numbered here.
    taken = {
        *numbers.values(),
        *(n for part in read_parts(body, lambda _: None) for s in part.sentences for n in s.cites),
    }
    free = (number for number in count(1) if number not in taken)

    def add(key: str, address: str, title: str) -> int:
        if len(cited.addresses) >= MOST_SOURCES:
            raise OdsError(ErrorKind.INVALID_INPUT, f"The report has over {MOST_SOURCES} sources. Check it in parts.")
        number = numbers[key] if key in numbers else numbers.setdefault(key, next(free))
        numbers.setdefault(unquote(address), number)
        cited.addresses[number], cited.titles[number] = address, title
        return number

    def resolve(target: str) -> int | None:
        if target.startswith("^"):
            return numbers.get(target, INVENTED)
        address = _address(target)
        if not address or re.match(r"(?i)(?!https?:|file:)[a-z][a-z+.-]+:", address):  # such as mailto:
            return None
        return numbers.get(unquote(address)) or add(
            unquote(address), address if is_web_address(address) else unquote(address), ""
        )

    for label, entry in entries.items():
        add(label, _address_in(entry), one_line(entry))
    cited.parts = read_parts(body, resolve, images=False)
    return cited


def _bracketed(mark: str, entries: dict[str, str]) -> str:
    number = re.sub(r"\D", "", normalize("NFKC", mark))
    return f"[{number}]" if number in entries else mark


def _address(target: str) -> str:
    return re.sub(r"(?i)^(?=www\.)", "https://", target.partition("#")[0])


def _address_in(entry: str) -> str:
    if found := re.search(rf"(?:\]\(|<)({_WEB.pattern[4:]})", entry, re.IGNORECASE):
        return _address(unescape(found[1]) if "&amp;" in found[1] else found[1])
    if found := _WEB.search(entry):
        return _address(re.sub(r"\\(?=[\W_])", "", found[0]).rstrip(".,;:!?*'"))
    if found := _PATH.search(entry):
        return found[1] or unquote(_address(found[found.lastindex or 0]))
    return ""


def _split(markdown: str) -> tuple[str, dict[str, str]]:
    """The text without its source list, and the entries of that list by their labels."""
    lines = list(lines_of(markdown))
    untitled_list = _start_of_untitled_list([line for line, _ in lines])
    body: list[str] = []
    entries: dict[str, str] = {}
    label, listing, indent = "", False, 0
    for at, (line, is_code) in enumerate(lines):
        if not is_code and REFERENCES.match(line):
            label, listing, line = "", True, ""
        elif is_code or line.startswith("#"):
            label, listing = "", False
        listing = listing or at == untitled_list
        depth = len(line) - len(line.lstrip())
        labelled = None if is_code else _LABELLED.match(line)
        if labelled and not (listing or labelled["defines"] or _WEB.search(line)):
            labelled = None
        nested = bool(label) and depth > indent and not labelled
        start = labelled or (
            listing and not nested and (_NUMBERED.match(line) or _BULLET.match(line) or _WEB.match(line))
        )
        if start:
            label, indent = start.groupdict().get("label") or "", depth
            if not label or (label in entries and not labelled):  # bullets, or a list numbered 1. 1. 1.
                label = next(str(number) for number in count(len(entries) + 1) if str(number) not in entries)
            entries.setdefault(label, line if start.re is _WEB else line[start.end() :])
        elif (
            label
            and line.strip()
            and (nested or (listing and lines[at - 1][0].strip()))
            and not _LINK_DEFINITION.match(line)
        ):
            entries[label] += " " + line
        else:
            label = "" if line.strip() else label
            body.append(line)
            continue
        body.append("")
    return "\n".join(body), entries


def _start_of_untitled_list(lines: list[str]) -> int | None:
    """A closing numbered list of addresses is a source list even without a heading, if the text has marks."""
    start = None
    for at in reversed(range(len(lines))):
        if _NUMBERED.match(lines[at]) and _WEB.search(lines[at]):
            start = at
        elif lines[at].strip():
            break
    return start if start and re.search(r"[\[【]\d{1,3}[\]】,](?!\()", "\n".join(lines[:start])) else None
