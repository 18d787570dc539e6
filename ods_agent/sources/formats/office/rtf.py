"""RTF, cited by paragraph. What anydoc would lose or show wrongly is rewritten in the file first."""

import re
from collections import Counter
from typing import NamedTuple

from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.native import document_of
from ods_agent.sources.formats.office.running_text import RunningText
from ods_agent.sources.formats.signs import (
    LEAST_SHIFT,
    LOWERED,
    RAISED,
    UNKNOWN,
    box,
    drawn,
    shown_by_field,
    sign_font,
)
from ods_agent.sources.formats.writing import numbered, paragraph, title_of

# The file is handled as Latin-1, in which every byte is a character.
_GROUPS = (
    "fonttbl|stylesheet|listtable|listtext|pntext|pn|pict|nonshppict|objdata|objclass|field|footnote"
    "|header[lrf]?|footer[lrf]?|annotation|atnauthor"
)
_GROUP = rf"\{{\s*(?:\\\*\s*)?\\(?P<group>{_GROUPS})(?![a-z])"
_CHARACTER = r"\\u(-?\d{1,6}) ?(?:\\'[\da-fA-F]{2}|\?)?|\\'([\da-fA-F]{2})|\\?([^\r\n])"
_TEXT = r"(?P<text>(?:[^\\{}]|\\u-?\d+ ?|\\[\\{}_~'-]|\\(?:e[nm]dash|[lr](?:dbl)?quote|bullet)\b ?)++)"
_TOKEN = re.compile(rf"{_GROUP}|{_TEXT}|\\(?P<word>[a-z]+)(?P<number>-?\d{{1,9}})? ?|\\.|[{{}}]", re.S)
_BRACE = re.compile(r"\\[\\{}]|[{}]")
_DEEPEST = 100  # groups in groups
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{\\\*[^{}]*\}|\s)*+([^\\{};]+)")
_CONTROL = re.compile(r"\\([\\{}])|\\[a-z]+-?\d* ?|\\\*|[{}\r\n]")


class _Look(NamedTuple):
    is_hidden: bool = False
    is_deleted: bool = False
    shift: str = ""
    font: str = ""


_PLAIN = _Look()


def read_rtf(url: str, body: bytes) -> Page:
    file = _File(body.decode("latin-1"))
    written = file.blocks(file.as_shown(file.source), has_titles=True)
    return blocks.page(url, title_of(written), blocks.margins(file.margins) + numbered(written), file.left_out)


class _File:
    def __init__(self, source: str) -> None:
        self.source = source
        self.left_out: Counter[Omission] = Counter()
        self.margins: dict[str, list[str]] = {"header": [], "footer": [], "comment": []}
        table = re.search(r"\{\\fonttbl", source)
        self._opening = source[: _end_of_group(source, table.start())] if table else r"{\rtf1"
        self._fonts = {int(key): font for key, name in _FONT.findall(self._opening) if (font := sign_font(name))}
        fonts = "".join(f"|f{key}(?!\\d)" for key in self._fonts)
        self._unusual = re.compile(rf"{_GROUP}|\\(?:\\|(?:v|deleted|super|sub|up|dn)(?![a-z]){fonts})")
        # A header for the first page, or for even ones, stays in the file when it is switched off.
        self._unused = {end for end, switch in (("f", r"\titlepg"), ("l", r"\facingp")) if switch not in source}
        self._seen: set[str] = set()
        self._author = ""

    def blocks(self, rtf: str, *, has_titles: bool = False) -> list[str]:
        document = document_of(rtf.encode("latin-1"), "rtf")
        return RunningText(document, self.left_out).blocks(document.blocks, has_titles=has_titles)

    def as_shown(self, rtf: str) -> str:
        """Plain text is skipped over. Only where it looks otherwise is it taken token by token."""
        kept, at, look, omitting = [], 0, _PLAIN, False
        outer: list[_Look] = []
        while token := (_TOKEN if outer or look != _PLAIN else self._unusual).search(rtf, at):
            omitting &= token.start() == at
            kept.append(rtf[at : token.start()])
            token = _TOKEN.match(rtf, token.start()) or token
            written, at = token[0], token.end()
            if name := token["group"]:
                end = _end_of_group(rtf, token.start())
                if (whole := self._group(name, rtf[token.start() : end], look)) is not None:
                    written, at = whole, end
                elif outer or look != _PLAIN:
                    outer.append(look)
            elif written == "{":
                outer.append(look)
            elif written == "}":
                look = outer.pop() if outer else _PLAIN
            elif token["word"]:
                look = self._changed(look, token["word"], int(token["number"]) if token["number"] else None)
            elif token["text"] and written.strip("\r\n"):
                if is_omitted := look.is_hidden or look.is_deleted:
                    self.left_out["hidden_text" if look.is_hidden else "deleted_text"] += not omitting
                written, omitting = "{}" if is_omitted else _shown(written, look), is_omitted
            kept.append(written)
        return "".join([*kept, rtf[at:]])

    def _changed(self, look: _Look, word: str, number: int | None) -> _Look:
        match word:
            case "plain":
                return _PLAIN
            case "v":
                return look._replace(is_hidden=number != 0)
            case "deleted":
                return look._replace(is_deleted=number != 0)
            case "f":
                return look._replace(font=self._fonts.get(number or 0, ""))
            case "super" | "sub" | "nosupersub":
                return look._replace(shift={"super": RAISED, "sub": LOWERED}.get(word, "") if number != 0 else "")
            case "up" | "dn" if number is None or number >= LEAST_SHIFT:
                return look._replace(shift=RAISED if word == "up" else LOWERED)
            case "up" | "dn" if not number:
                return look._replace(shift="")
        return look

    def _group(self, name: str, group: str, look: _Look) -> str | None:
        """What stands in its place, or None if it is to be read like any text."""
        is_omitted = look.is_hidden or look.is_deleted
        if name == "footnote":
            return "{}" if is_omitted else None
        if name == "field":
            return None if is_omitted or not (text := _field(group)) else _shown(_escaped(text), look._replace(font=""))
        if name == "pict":
            self.left_out["picture"] += 1
        elif name == "objclass":
            self.left_out["equation" if "Equation" in group else "embedded_object"] += 1
        elif name == "atnauthor":
            self._author = " ".join(self._inner(name, group))
        elif name == "annotation":
            words = " ".join(self._inner(name, group))
            self.margins["comment"].append(paragraph(f"{self._author}: {words}" if self._author else words))
        elif name[:6] in self.margins and group not in self._seen:
            self._seen.add(group)
            written = self._inner(name, group)
            if name[6:] in self._unused:
                self.left_out["hidden_text"] += bool(written)
            else:
                self.margins[name[:6]] += written
        elif name in ("fonttbl", "stylesheet", "listtable", "listtext", "pntext", "pn"):
            return group
        return "{}"

    def _inner(self, name: str, group: str) -> list[str]:
        return self.blocks(self._opening + "{" + self.as_shown(group.partition(name)[2]) + r"\par}")


def _shown(text: str, look: _Look) -> str:
    if look.font:
        text = _escaped(drawn(_unescaped(text), look.font))
    return text.join(map(_escaped, look.shift.split("{}"))) if look.shift else text


def _field(group: str) -> str:
    """What it shows, if that is not saved as its result."""
    code = group.partition(r"\fldrslt")[0]
    numbers = {name: int(number) for name, number in re.findall(r"\\ff(res|defres)(\d{1,3})", code)}
    chosen = numbers.get("defres", 0) if numbers.get("res", 25) == 25 else numbers["res"]  # 25: never changed
    if "FORMCHECKBOX" in code:
        return box(chosen == 1) if r"\formfield" in code else UNKNOWN
    if "FORMDROPDOWN" in code:
        entries = re.findall(r"\{\\\*\\ffl\b ?([^{}]*)\}", code)
        return _unescaped(entries[chosen]) if chosen < len(entries) else ""
    return shown_by_field(_CONTROL.sub(r"\1", code))


def _unescaped(rtf: str) -> str:
    found = re.findall(_CHARACTER, rtf)
    return "".join(char or chr(int(byte, 16) if byte else int(code) & 0xFFFF) for code, byte, char in found)


def _escaped(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]
    return r"{\uc0" + "".join(rf"\u{code - 0x10000 * (code > 0x7FFF)} " for code in units) + "}"


def _end_of_group(rtf: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(rtf, start):
        if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
            return brace.end()
        if depth > _DEEPEST:
            break
    raise ValueError("A group is never closed.")
