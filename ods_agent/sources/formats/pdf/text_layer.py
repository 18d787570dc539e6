"""The words of a PDF's page, and where they stand."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, repeat

import pypdfium2
from pypdfium2 import raw

from ods_agent.sources.formats.layout.lines import Line
from ods_agent.sources.formats.pdf import calls
from ods_agent.sources.formats.pdf.drawing import Drawing
from ods_agent.sources.formats.signs import meant, sign_font

_RISE = 0.15  # in font sizes, from which a character is raised or lowered
_SPACE = 0.3
_GAP = 0.8  # in font sizes: more than a space, and no more than lies between columns
# PDFium writes a hyphen at the end of a line as one of these two, and no line break after it.
_WORD = re.compile("[^\\s\x00\x02\ufffe\uffff]+[\x02\ufffe]?")
GONE = "\uffff"  # in place of a character that is left out
UNKNOWN = re.compile(
    "[\x00\ufffd\ue000-\uf0a6\uf0a8-\uf0b6\uf0b8-\uf8ff]"
)  # a font does not say what it is; bullets aside
_SIGN_FONT = re.compile(r"(?:\w{6}\+)?(?:open|standard)?(symbol|wingdings|webdings)\W?([23]?)(?:mt|ps)?\b")
_CODE = re.compile(r"[\w£§¨´»\uf020-\uf0ff]")  # what may stand for a sign of such a font
_SLASH = re.compile(r"/(?:(?<=\d/)|(?<=\d\r\n/))\s*\d")
_FRACTION = re.compile(r"(?:\^|\b)(\d+) ?⁄ ?(?=\d)")
_NUMBER_END = re.compile(r"(?<=.)\d(?!\d)|(?<=\d)[a-z]$")
_EXPONENT = re.compile(r"[-−–+]?(\d|[nx]\b)")
_MINUS = re.compile(r"(?<=\^)[−–]|\xad(?=\d)")  # some fonts give their hyphen as a soft one
# Fonts share a glyph between a character and the radical that looks like it, and many PDFs name the radical.
_RADICALS = dict(
    zip(
        "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳⼾",
        "母民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟户",
        strict=True,
    )
)
_COMPATIBLE = map(chr, (*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB07)))  # more radicals, and ligatures
PLAIN_FORMS = str.maketrans(
    {character: unicodedata.normalize("NFKC", character) for character in _COMPATIBLE}
    | _RADICALS
    | {"\uf0b7": "•", "\x02": "-", "\ufffe": "-"}
)


@dataclass(slots=True, eq=False)
class Word:
    text: str
    left: float  # these three as for a `Line`, along the direction of writing
    right: float
    y: float
    size: float
    start: int  # among the page's characters
    end: int
    origin: complex  # on the page
    turn: complex  # from the page's direction to that of writing
    handle: int  # of the object that draws it


def words_of(layer: pypdfium2.PdfTextPage, characters: str) -> list[Word]:
    text = calls.pointer(calls.address(layer.raw))
    box, matrix, point = (ctypes.c_float * 4)(), (ctypes.c_float * 6)(), (ctypes.c_double * 2)()
    to_box, to_matrix, to_x, to_y = ctypes.byref(box), ctypes.byref(matrix), ctypes.byref(point), ctypes.byref(point, 8)

    def origin_of(at: int) -> complex:
        calls.char_origin(text, at, to_x, to_y)
        return complex(point[0], point[1])

    def as_fraction(found: re.Match[str]) -> str:
        """A slash between a raised and a lowered number is that of a fraction."""
        at = found.start()
        above, slash, below = map(origin_of, (at - (3 if characters[at - 1] == "\n" else 1), at, found.end() - 1))
        is_one = above.imag - 0.3 > slash.imag > below.imag + 0.3 and above.real + 1 < slash.real < below.real
        return f"⁄{found[0][1:]}" if is_one else found[0]

    characters = _SLASH.sub(as_fraction, characters)
    words, last, style, turn, size = [], -1, ([0.0], 0.0), 1 + 0j, 1.0
    for found in _WORD.finditer(characters):
        start, end = found.span()
        if (handle := calls.object_of_char(text, start) or 0) != last:
            calls.char_matrix(text, start, to_matrix)
            if (its_style := (matrix[:4], calls.font_size(text, start))) != style:
                along = complex(matrix[0], matrix[1]) or 1
                turn = abs(along) / along  # so that turned text, too, runs from left to right
                style, size = its_style, max(1.0, abs(its_style[1] * complex(matrix[2], matrix[3])))
            last = handle
        calls.char_origin(text, start, to_x, to_y)
        origin = point[0] + point[1] * 1j
        at = origin * turn
        calls.char_box(text, end - 1, to_box)
        right = box[2] if turn == 1 else max((complex(box[x], box[y]) * turn).real for x, y in ((2, 1), (0, 3)))
        word = found[0]
        if not word.isalpha():
            for digit in _NUMBER_END.finditer(word):
                if abs((origin_of(start + digit.start()) * turn).imag - at.imag) > _RISE * size:
                    heights = [((origin_of(i) * turn).imag - at.imag) / size for i in range(start, end)]
                    word = _with_carets(word, heights)
                    break
        words.append(Word(word, at.real, right, -at.imag, size, start, end, origin, turn, handle))
    return words


def lines_of(words: list[Word], is_ruled: Callable[[float, float, float], bool]) -> list[Line]:
    """`is_ruled` says whether an upright line stands between two places at some height, as between close cells."""
    found: list[tuple[Line, list[str]]] = []
    last, texts = Line("", 0, 0, math.inf, 0), [""]
    for word in words:
        text, size, gap = word.text, word.size, word.left - last.right
        if _SPACE * size < gap < _GAP * size and word.turn == 1 and is_ruled(last.right, word.left, -word.y):
            gap = math.inf
        if word.y == last.y and 0 <= gap < _GAP * size and len(texts) > 1:  # nearly every word
            last.right = word.right
            texts.append(text)
        elif gap < _GAP * size and abs(word.y - last.y) < 0.5 * max(size, last.size) and word.right > last.left - size:
            is_raised = gap < 0.2 * size and last.y - word.y > _RISE * last.size
            if is_raised and (texts[-1][-1].isalnum() or "^" in texts[-1]) and _EXPONENT.match(text):
                text = texts.pop() + text if texts[-1][-1] in "-−–+" else f"{texts.pop()}^{text}"
            elif is_raised and texts[-1][-1].isdigit() and text in ("-", "−", "–"):
                text = f"{texts.pop()}^{text}"
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
            if len(texts) == 1 and not is_raised and len(text) > len(texts[0]):  # after a bullet or a footnote's mark
                last.y, last.size = word.y, size
            texts.append(text)
        else:
            last, texts = Line("", word.left, word.right, word.y, size), [text]
            found.append((last, texts))
    for line, texts in found:
        line.text = " ".join(texts)
        if not (line.text.isascii() and line.text.isprintable()):
            line.text = " ".join(text for text in texts if text != GONE)
            paired = line.text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
            line.text = _MINUS.sub("-", paired.translate(PLAIN_FORMS))
            if "⁄" in line.text:
                line.text = _FRACTION.sub(r" \1/", line.text)
    return [line for line, _ in found if line.text]


def characters_of(layer: pypdfium2.PdfTextPage, drawing: Drawing) -> str:
    """One for each of PDFium's positions. The text as a whole, which is quicker to get, may leave some out."""
    count = layer.count_chars()
    text: str = layer.get_text_range() if count > 0 else ""
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(layer.raw, at), 0x10FFFF)) for at in range(count))
    if not (names := {font: name for font in drawing.fonts if font and (name := _sign_font(font))}):
        return text
    # Programs give the signs of such a font as private characters, or as the letters that were typed: m for µ.
    fonts = map(calls.font_of, map(calls.pointer, drawing.objects))
    signs = {handle: names[font] for handle, font in zip(drawing.objects, fonts, strict=True) if font in names}
    handles = list(map(calls.object_of_char, repeat(calls.pointer(calls.address(layer.raw))), range(count)))
    characters = list(text)
    for at in compress(range(count), map(signs.get, handles)):
        if _CODE.match(text, at):
            characters[at] = meant(text[at], signs[handles[at]])
    return "".join(characters)


def _sign_font(font: int) -> str:
    name = ctypes.create_string_buffer(200)
    calls.font_name(calls.pointer(font), name, ctypes.c_size_t(len(name)))
    found = _SIGN_FONT.match(name.value.decode(errors="replace").lower())
    return sign_font(f"{found[1]} {found[2]}") if found else ""


def _with_carets(word: str, heights: list[float]) -> str:
    """Raised digits are an exponent or a footnote's mark, and no part of the number beside them."""
    written = word[0]
    for at in range(1, len(word)):
        step = heights[at] - heights[at - 1]
        if step > _RISE and heights[at] > _RISE and _EXPONENT.match(word, at):
            written += "^"
        elif abs(step) > _RISE and word[at - 1 : at + 1].isdigit():
            written += " "
        written += word[at]
    return written
