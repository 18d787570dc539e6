"""How a run looks and what part a paragraph plays, once the styles that they inherit from are applied."""

import re
from typing import NamedTuple

from ods_agent.core.records import Omission
from ods_agent.sources.formats import markup
from ods_agent.sources.formats.office.packages import Element
from ods_agent.sources.formats.signs import LEAST_SHIFT, LOWERED, RAISED, sign_font

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
_OFF = ("0", "false", "off")
_OF_RUNS = "rStyle b i vanish strike dstrike vertAlign position rFonts del moveFrom"
_OF_PARAGRAPHS = "pStyle outlineLvl numPr numId ilvl"
_KEPT = {W + name: name for name in f"{_OF_RUNS} {_OF_PARAGRAPHS}".split()}
_HEADING = re.compile(r"heading ?([1-9])|title", re.I)
_ROLE = re.compile(r"(?P<code>source ?code|html preformatted|code)|(?P<quote>(?:intense )?quote|block text)", re.I)
_CODE_STYLES = ("HTMLCode", "VerbatimChar")
_DEEPEST = 30

Settings = dict[str, str]


class WordLook(NamedTuple):
    omitted: Omission | None
    is_bold: bool
    form: str  # such as RAISED or LOWERED, or nothing
    font: str  # if it draws signs


class WordStyles:
    def __init__(self, styles: Element, *, with_markup: bool) -> None:
        self._look = _look_with_markup if with_markup else _look
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles.iterfind(f"{W}style")}
        self._defaults = settings_of(styles.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        usual = (key for key, style in self._styles.items() if style.get(f"{W}default", "0") not in _OFF)
        self.usual = next((key for key in usual if self._styles[key].get(f"{W}type") == "paragraph"), "")
        self._settings: dict[str, Settings] = {}
        self._looks: dict[tuple[object, ...], WordLook] = {}

    def settings(self, name: str, depth: int = 0) -> Settings:
        if name not in self._settings:
            found: Settings = {}
            if (style := self._styles.get(name)) is not None and depth < _DEEPEST:
                found |= self.settings(value(style, "basedOn"), depth + 1)
                found |= settings_of(style.find(f"{W}pPr")) | settings_of(style.find(f"{W}rPr"))
            shown_name = name if style is None else value(style, "name")
            if heading := _HEADING.fullmatch(shown_name):
                found["outlineLvl"] = str(int(heading[1] or 1) - 1)
            elif role := _ROLE.fullmatch(shown_name):
                found["role"] = str(role.lastgroup)
            self._settings[name] = found
        return self._settings[name]

    def look(self, around: tuple[str, str], properties: Element | None) -> WordLook:
        """`around` is the styles of the run's table and paragraph."""
        own = settings_of(properties)
        key = (around, *own.items())
        if not (look := self._looks.get(key)):
            settings = dict(self._defaults)
            for name in (*around, own.get("rStyle", "")):
                settings |= self.settings(name)
            look = self._looks[key] = self._look(settings | own)
        return look


def settings_of(properties: Element | None) -> Settings:
    found: Settings = {}
    for child in () if properties is None else properties:
        if not (name := _KEPT.get(child.tag)):  # type: ignore[arg-type]
            continue
        if name == "numPr":
            found |= settings_of(child)
        elif name != "rFonts":
            found[name] = child.get(VAL, "1")
        elif font := child.get(f"{W}ascii") or child.get(f"{W}asciiTheme") or child.get(f"{W}hAnsi"):
            found[name] = font
    return found


def _look(settings: Settings) -> WordLook:
    on = {name for name, setting in settings.items() if setting not in _OFF}
    is_deleted = not on.isdisjoint(("strike", "dstrike", "del", "moveFrom"))
    position = whole_number(settings.get("position"))
    shift = {"superscript": RAISED, "subscript": LOWERED}.get(settings.get("vertAlign", ""), "")
    return WordLook(
        "hidden_text" if "vanish" in on else "deleted_text" if is_deleted else None,
        "b" in on,
        shift or (RAISED if position >= LEAST_SHIFT else LOWERED if position <= -LEAST_SHIFT else ""),
        sign_font(settings.get("rFonts")),
    )


def _look_with_markup(settings: Settings) -> WordLook:
    """It does not count as bold, since a sentence that is taken for a title would go unchecked."""
    look = _look(settings)
    form = markup.SUPERSCRIPT if look.form == RAISED else look.form or "{}"
    if settings.get("rStyle") in _CODE_STYLES:
        form = markup.CODE.format(form)
    if settings.get("i", "0") not in _OFF:
        form = markup.ITALIC.format(form)
    return look._replace(is_bold=False, form=markup.BOLD.format(form) if look.is_bold else form)


def value(holder: Element, name: str, otherwise: str = "") -> str:
    """The `w:val` of a child. One that has none is switched on."""
    found = next(holder.iterchildren(W + name), None)
    return otherwise if found is None else found.get(VAL, "1")


def is_on(holder: Element, name: str) -> bool:
    return value(holder, name, "0") not in _OFF


def whole_number(text: str | None, otherwise: int = 0) -> int:
    found = re.match(r"-?\d{1,9}", text) if text else None
    return int(found[0]) if found else otherwise
