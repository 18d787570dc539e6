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
