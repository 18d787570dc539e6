"""anydoc knows only bold, italic and crossed-out text, so other properties are rewritten in the file as those.

What is hidden or deleted becomes crossed out, and italics come to mean that a run is raised.
"""

from typing import NamedTuple

from ods_agent.sources.formats.office.doc.streams import Streams, properties_in
from ods_agent.sources.formats.signs import LEAST_SHIFT, drawn, sign_font

_DELETED, _ITALIC, _STRUCK, _HIDDEN, _TWICE_STRUCK = 0x0800, 0x0836, 0x0837, 0x083C, 0x2A53
_SHIFT, _POSITION, _STYLE, _FONT, _SYMBOL, _DATA = 0x2A48, 0x4845, 0x4A30, 0x4A4F, 0x6A09, 0x6A03
_OMITTING = (_DELETED, _STRUCK, _HIDDEN, _TWICE_STRUCK)


class DocLook(NamedTuple):
    is_hidden: bool = False
    is_omitted: bool = False
    is_raised: bool = False
    is_lowered: bool = False
    font: str = ""  # if it draws signs
    symbol: str = ""  # shown in place of the run's text
    data: int | None = None  # where a form's field is described


class Looks:
    def __init__(self, streams: Streams) -> None:
        self._fonts = dict(enumerate(map(sign_font, streams.fonts())))
        self._styles: dict[int, tuple[int, dict[int, bytes]]] = {}
        self._known: dict[bytes, tuple[DocLook, bytes]] = {}
        for number, base, listed in streams.styles():
            self._styles[number] = base, properties_in(bytes(listed[2:]))
            changed = _rewritten(self._styles[number][1])
            listed[: 2 + len(changed)] = len(changed).to_bytes(2, "little") + changed

    def of(self, listed: bytes) -> tuple[DocLook, bytes]:
        """A run's look, and its properties as they are to be rewritten, both after a byte for their size."""
        if listed not in self._known:
            found = properties_in(listed[1:])
            changed = _rewritten(found)
            style = _number(found, _STYLE)
            for _ in range(12):  # a style's bases may form a ring
                style, inherited = self._styles.get(style or 0xFFF, (0, {}))
                found = inherited | found
            self._known[listed] = self._look(found), bytes([len(changed)]) + changed
        return self._known[listed]

    def _look(self, found: dict[int, bytes]) -> DocLook:
        symbol = ""
        if _SYMBOL in found:
            code, font = divmod(_number(found, _SYMBOL), 0x10000)
            symbol = drawn(chr(code), self._fonts[font]) if self._fonts.get(font) else chr(code)
        return DocLook(
            bool(_number(found, _HIDDEN) & 1),
            any(_number(found, code) & 1 for code in _OMITTING),
            _is_raised(found),
            _number(found, _SHIFT) == 2 or 0x8000 <= _number(found, _POSITION) <= 0x10000 - LEAST_SHIFT,
            self._fonts.get(_number(found, _FONT), "") if _FONT in found else "",
            symbol,
            _number(found, _DATA) if _DATA in found else None,
        )


def _rewritten(found: dict[int, bytes]) -> bytes:
    """No longer than they were, since each new property takes the place of an old one."""
    kept = {code: setting for code, setting in found.items() if code not in (*_OMITTING, _ITALIC, _SHIFT, _POSITION)}
    if switches := [_number(found, code) & 1 for code in _OMITTING if code in found]:
        kept[_STRUCK] = bytes([max(switches)])
    if _SHIFT in found or _POSITION in found:
        kept[_ITALIC] = bytes([_is_raised(found)])
    return b"".join(code.to_bytes(2, "little") + setting for code, setting in kept.items())


def _is_raised(found: dict[int, bytes]) -> bool:
    return _number(found, _SHIFT) == 1 or LEAST_SHIFT <= _number(found, _POSITION) < 0x8000


def _number(found: dict[int, bytes], code: int) -> int:
    return int.from_bytes(found.get(code, b""), "little")
