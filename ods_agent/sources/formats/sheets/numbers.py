"""A number as its format shows it, but never without its sign."""

import re
from functools import lru_cache

from xlfmt import format_value

# These built-in formats follow the settings of whoever opens the file, so they are shown in the unambiguous way.
LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
}
_SIGNED = re.compile(r"\D*[-−–(]|.*\d\s?[-−–]\s*$")
_LITERAL = r'"[^"]*"|[\\_*].'
_LOCALE = re.compile(rf"({_LITERAL})|\[\$-[^\]]*\]")
_NO_CODE = re.compile(rf"{_LITERAL}|\[(?![hms]+\])[^\]]*\]|general", re.I)
_DATE_PUNCTUATION = re.compile(rf"({_LITERAL}|\[[^\]]*\]|\.0)|([.,])")


def shown(value: float, code: str, *, from_1904: bool = False) -> str:
    try:
        text = str(format_value(value, _mended(code), date1904=from_1904)) if code.lower() != "general" else ""
    except (ValueError, TypeError, ArithmeticError):
        text = ""
    # With no format, the digits shown depend on the column's width. These are all that a spreadsheet keeps.
    return signed(text, value) if text.strip("# ") else f"{value:.15g}"


def in_full(value: float, code: str, *, from_1904: bool = False) -> str:
    """With no digit lost to its format, and nothing that could be read in two ways. Its currency stays."""
    text, letters = shown(value, code, from_1904=from_1904), _NO_CODE.sub("", code).lower()
    if re.search("[dy]", letters):
        return shown(value, "yyyy-mm-dd hh:mm:ss" if value % 1 else "yyyy-mm-dd", from_1904=from_1904)
    if re.search("[hs]", letters) or (value == int(value) and re.fullmatch(r"0{2,}|0+(?:[- ]0+)+", letters)):
        return text  # a time, or an identifier
    return written_in_full(value, "%" if "%" in letters else text)


def written_in_full(value: float, text: str) -> str:
    """`text` is how it is shown. Three decimals could pass for a thousand, so they get a fourth."""
    sign = found[0] if (found := re.search("[%$€£¥₹₩₽]", text)) else ""
    digits = re.sub(r"\.\d{3}$", r"\g<0>0", f"{value * 100 if sign == '%' else value:.15g}")
    return digits + sign


def shown_text(text: str, code: str) -> str:
    """A format may put words around a text, as in @" kg"."""
    last = code.rpartition(";")[2]
    return str(format_value(text, last)) if "@" in last and '"' in last else text


def signed(text: str, value: float) -> str:
    """A format may tell a loss by its colour alone."""
    is_unsigned = value < 0 and not _SIGNED.match(text) and re.search("[1-9]", text)
    return f"-{text.strip()}" if is_unsigned else text


@lru_cache(maxsize=256)
def _mended(code: str) -> str:
    """xlfmt takes the locale in [$-409] for a dollar sign, and drops the stops of dd.mm.yyyy."""
    code = _LOCALE.sub(r"\1", code)
    if re.search("[dmyhs]", _NO_CODE.sub("", code), re.I):
        return _DATE_PUNCTUATION.sub(lambda found: found[1] or f"\\{found[2]}", code)
    return code
