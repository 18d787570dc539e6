"""The words of a PDF's page, and where they stand."""

import ctypes
import re
import unicodedata

import pypdfium2
from pypdfium2 import raw

from ods_agent.sources.formats.layout.lines import Line

_GAP = 0.8  # in font sizes: more than a space, and no more than lies between columns
# PDFium writes a hyphen at the end of a line as one of these two, and no line break after it.
_WORD = re.compile("[^\\s\x00\x02\ufffe]+[\x02\ufffe]?")
_DIGITS = re.compile(r"(?<=\d)[-−]?\d")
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


def lines_of(layer: pypdfium2.PdfTextPage) -> list[Line]:
    handle = layer.raw
    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    found: list[tuple[Line, list[str]]] = []
    for word in _WORD.finditer(_characters(layer)):
        raw.FPDFText_GetMatrix(handle, word.start(), matrix)
        raw.FPDFText_GetCharOrigin(handle, word.start(), x, y)
        raw.FPDFText_GetLooseCharBox(handle, word.end() - 1, box)
        along = complex(matrix.a, matrix.b) or 1
        turn = abs(along) / along  # so that turned text, too, runs from left to right
        start = complex(x.value, y.value) * turn
        right = max((complex(box.right, box.top) * turn).real, (complex(box.left, box.bottom) * turn).real)
        size = max(1.0, abs(raw.FPDFText_GetFontSize(handle, word.start()) * complex(matrix.c, matrix.d)))
        text = _with_caret(handle, word) if _DIGITS.search(word[0]) else word[0]
        line = Line("", start.real, right, -start.imag, size)
        if found and line.is_level_with(last := found[-1][0]) and line.left - last.right < _GAP * size:
            words = found[-1][1]
            is_raised = size < 0.9 * last.size and line.y < last.y and line.left - last.right < 0.2 * size
            if is_raised and _DIGITS.match(words[-1][-1] + text, 1):
                text = f"{words.pop()}^{text}"
            last.left, last.right = min(last.left, line.left), max(last.right, right)
            if len(words) == 1 and len(word[0]) > len(words[0]):  # after a bullet or a footnote's mark
                last.y, last.size = line.y, size
            words.append(text)
        else:
            found.append((line, [text]))
    for line, words in found:
        paired = " ".join(words).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        line.text = paired.translate(PLAIN_FORMS)
    return [line for line, _ in found]


def _characters(layer: pypdfium2.PdfTextPage) -> str:
    """One for each of PDFium's positions. The text as a whole, which is quicker to get, may leave some out."""
    count = layer.count_chars()
    text: str = layer.get_text_range() if count > 0 else ""
    if len(text) == count:
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(layer.raw, at), 0x10FFFF)) for at in range(count))


def _with_caret(handle: object, word: re.Match[str]) -> str:
    """Smaller digits after a digit are an exponent or a footnote's mark, and no part of the number."""
    for digit in _DIGITS.finditer(word[0]):
        at = word.start() + digit.start()
        if raw.FPDFText_GetFontSize(handle, at) < 0.85 * raw.FPDFText_GetFontSize(handle, at - 1):
            return f"{word[0][: digit.start()]}^{word[0][digit.start() :]}"
    return word[0]
