"""Small helpers for text that came from outside."""

import re
import sys
from collections.abc import Iterable
from shlex import quote
from unicodedata import east_asian_width
from urllib.parse import unquote, urlsplit

HAN = "\u3400-\u9fff\uf900-\ufaff"
_WIDE = f"{HAN}\u3000-\u303f\uff00-\uffef"
_MAY_BE_WIDE = re.compile("[^\x00-\u10ff]")
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"
INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_UNPRINTABLE = re.compile(f"{_ESCAPES}|{INVISIBLE.pattern}")
_WIDE_CHARACTER = re.compile(f"[{_WIDE}]")
_WRAPPED_CHINESE = re.compile(rf"(?<=[{_WIDE}])[ \t]*\n\s*(?=[{_WIDE}])")
ITEM_TABLES = "skill:each/"
ADDRESS = re.compile(
    r"https?://[^\s<>\"`，。；：！？、（）【】“”]*[^\s<>\"`'.,;:!?)\]*，。；：！？、（）【】“”]", re.IGNORECASE
)


def printable(text: str) -> str:
    """`text` without terminal escapes, control characters and direction overrides. Newlines and tabs stay."""
    if text.isprintable() or not INVISIBLE.search(text):
        return text
    return _UNPRINTABLE.sub("", text)


def _has_wide(text: str) -> bool:
    return not text.isascii() and bool(_WIDE_CHARACTER.search(text))


def one_line(text: str) -> str:
    """Printable text on one line. Chinese that was wrapped is joined without a space."""
    return printable(" ".join((_WRAPPED_CHINESE.sub("", text) if _has_wide(text) else text).split()))


def columns(text: str) -> int:
    """How wide `text` is in a terminal, where a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    return len(text) + sum(east_asian_width(char) in "WF" for char in _MAY_BE_WIDE.findall(text))


def shorten(text: str, width: int) -> str:
    """One line of at most `width` columns, ending in an ellipsis if it was cut."""
    line = one_line(text)
    if len(line) <= width and columns(line) <= width:
        return line
    line = line[: width - 1]
    while columns(line) >= width:
        line = line[:-1]
    whole_words = line.rpartition(" ")[0]
    return (whole_words if len(line) - len(whole_words) < 20 and whole_words else line) + "…"


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def is_skill_result(address: str) -> bool:
    """A source is a web page, a file, or what a skill gave."""
    return address.startswith("skill:")


def is_item_table(address: str) -> bool:
    return address.startswith(ITEM_TABLES)


def is_attached(address: str) -> bool:
    """Whether code adds this source to the report in full."""
    return address.startswith((ITEM_TABLES, "skill:compare("))


def is_file(address: str) -> bool:
    return not (is_web_address(address) or is_skill_result(address))


def file_name(address: str) -> str:
    path = unquote(urlsplit(address).path) if is_web_address(address) else address.replace("\\", "/")
    return path.rstrip("/").rpartition("/")[2] or address


def is_sheet(address: str) -> bool:
    return address.lower().endswith((".csv", ".tsv")) or is_workbook(address)


def is_workbook(address: str) -> bool:
    return address.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods"))


def count_tokens(text: str) -> int:
    """A cautious estimate of a model's tokens: one for a Chinese character, or for 3.5 ASCII ones."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 3.5) + len(text) - plain


def command_line(words: Iterable[str]) -> str:
    """A command to show to the user. Double quotes, where they are safe, work in Windows' shells too."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w@+=:,./-]+", word):
        return word
    if sys.platform == "win32":  # cmd.exe knows no single quotes, and a backslash before a double one escapes it
        return '"' + re.sub(r'(?<!\\)(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
    return f'"{word}"' if re.fullmatch(r"([\w@+=:,./ ~-]|\\\w)*", word) else quote(word)
