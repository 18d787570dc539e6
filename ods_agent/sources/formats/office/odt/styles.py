"""How an ODT's text looks, and how its lists count."""

import re
from itertools import chain
from typing import NamedTuple

from ods_agent.sources.formats.office.numerals import numeral
from ods_agent.sources.formats.office.packages import Element, local_name
from ods_agent.sources.formats.signs import LOWERED, RAISED, TICKS, drawn, sign_font

TEXT, STYLE, TABLE, DRAW, OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style", "table", "drawing", "office")
)
_DEEPEST = 30


class OdtLook(NamedTuple):
    is_hidden: bool = False
    is_struck: bool = False
    is_bold: bool = False
    shift: str = ""
    font: str = ""  # if it draws signs


class OdtStyles:
    def __init__(self, *holders: Element) -> None:
        found = list(chain(*holders))
        self._styles = {(each.get(f"{STYLE}family"), each.get(f"{STYLE}name")): each for each in found}
        self._lists = {each.get(f"{STYLE}name", ""): each for each in found if each.tag == f"{TEXT}list-style"}
        self.outline = next((each for each in found if each.tag == f"{TEXT}outline-style"), None)
        self._looks: dict[tuple[str, str | None, OdtLook], OdtLook] = {}

    def look(self, family: str, name: str | None, around: OdtLook) -> OdtLook:
        if not (look := self._looks.get((family, name, around))):
            look = around
            for style in reversed(self._lineage(family, name)):
                for properties in style.iterfind(f"{STYLE}text-properties"):
                    for key, setting in properties.items():
                        look = _changed(look, key.rpartition("}")[2], setting)
            self._looks[family, name, around] = look
        return look

    def inherited(self, name: str | None, attribute: str) -> str | None:
        """A setting of a paragraph's style."""
        settings = (style.get(STYLE + attribute) for style in self._lineage("paragraph", name))
        return next((setting for setting in settings if setting is not None), None)

    def list_style(self, name: str | None) -> Element | None:
        return self._lists.get(name or "")

    def _lineage(self, family: str, name: str | None) -> list[Element]:
        found: list[Element] = []
        while name and (style := self._styles.get((family, name))) is not None and len(found) < _DEEPEST:
            found.append(style)
            name = style.get(f"{STYLE}parent-style-name")
        return found


def _changed(look: OdtLook, key: str, setting: str) -> OdtLook:
    match key:
        case "display":
            return look._replace(is_hidden=setting == "none")
        case "text-line-through-style":
            return look._replace(is_struck=setting != "none")
        case "font-weight":
            return look._replace(is_bold=setting in ("bold", "600", "700", "800", "900"))
        case "font-name" | "font-family":  # a font that is declared twice gets a number
            return look._replace(font=sign_font(setting) or sign_font(re.sub(r"(?<=[a-z])\d$", "", setting)))
        case "text-position":
            is_level = re.match(r"-?\d(\.\d*)?%", setting)
            return look._replace(shift="" if is_level else LOWERED if setting.startswith(("sub", "-")) else RAISED)
    return look


class Count:
    """The numbers of one list, or of the headings."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._levels: dict[Element | None, dict[int, dict[str, str]]] = {None: {}}

    def next(self, style: Element | None, level: int, start: str | None) -> str:
        """The label of the next item. A bullet's is empty."""
        if style is not None and style not in self._levels:
            found = ({key.rpartition("}")[2]: text for key, text in each.items()} | _bullet(each) for each in style)
            self._levels[style] = {int(rules.get("level", 0)): rules for rules in found}
        levels = self._levels[style]
        last = self._numbers.get(level)
        self._numbers = {
            at: self._numbers.get(at, int(levels.get(at, {}).get("start-value", 1))) for at in range(1, level + 1)
        }
        if start or last is not None:
            self._numbers[level] = int(start) if start else (last or 0) + 1
        rules = levels.get(level, {})
        if not rules.get("num-format"):
            return rules.get("tick", "")
        written = {at: numeral(n, levels.get(at, {}).get("num-format", "")[:1]) for at, n in self._numbers.items()}
        if pattern := rules.get("num-list-format"):
            return re.sub(r"%(\d+)%", lambda at: written.get(int(at[1]), ""), pattern[:100])
        shown = ".".join(filter(None, list(written.values())[-int(rules.get("display-levels", 1)) :]))
        return f"{rules.get('num-prefix', '')[:50]}{shown}{rules.get('num-suffix', '')[:50]}".strip()


def _bullet(level: Element) -> dict[str, str]:
    """Only a box or a tick says something."""
    sign = level.get(f"{TEXT}bullet-char", "")
    for properties in level:
        if local_name(properties) == "text-properties" and (font := sign_font(properties.get(f"{STYLE}font-name"))):
            sign = drawn(sign, font)
    return {"tick": sign} if sign in TICKS else {}
