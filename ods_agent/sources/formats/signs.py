"""What a run's formatting says that its letters do not: that it is raised, or that its font draws other signs.

A reader puts marks around each raised or lowered run. `spelled` turns them into text once the paragraph is whole, so
that an exponent may be split over any number of runs.
"""

import re

RAISED = "\ufdd0{}\ufdd1"  # Unicode keeps these four characters for a program's own use
LOWERED = "\ufdd2{}\ufdd3"
UNKNOWN = "\ufffd"
TICKS = frozenset("☐☑☒✓✔✗✘")
LEAST_SHIFT = 4  # half points; a run is moved by less only to even out its line

_MARK = re.compile("[\ufdd0-\ufdd3\uf020-\uf0ff]")
_SHIFTED = re.compile("([\ufdd0\ufdd2])([^\ufdd0-\ufdd3]*)[\ufdd1\ufdd3]")
_FRACTION = re.compile("\ufdd0(\\d+)\ufdd1(?: ?[/⁄∕] ?\ufdd2|⁄)(\\d+)\ufdd3?")
# After an amount, 10 to 19 are more often a power or a footnote's number than cents.
_CENTS = re.compile("([$€£¥]\ufdd1?\\s?\\d[\\d,]{0,12})\ufdd0(?:\\.|(?!1))(\\d\\d)\ufdd1")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−﹣－", "-"))
_NUMBER = re.compile(r"[-+]?\d[\d.,-]*[-+]?")
_NO_POWER = re.compile(r"(?i:st|nd|rd|th|er|re|ère|ème|tm)|[eoa]|\W*")  # an ordinal's ending, or a sign such as ®
_LONGEST_POWER = 12

_SYMBOL = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
    + UNKNOWN * 33
    + "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_FONTS = {
    "symbol": dict(zip(map(chr, range(32, 255)), _SYMBOL, strict=True)),
    "wingdings": dict(zip(" JKLlnopqrx¡§¨Øßàáâçèéêðûüýþ", " ☺😐☹●■☐☐☐☐☒○▪☐➢←→↑↓←→↑↓⇨✗✓☒☑", strict=True)),
    "wingdings 2": dict(zip(" OPQRST£", " ✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": {" ": " "},
    "webdings": dict(zip(" acr", " ✓☐✗", strict=True)),
}


def sign_font(name: str | None) -> str:
    """The font's name if it draws signs in place of letters, and otherwise nothing."""
    name = (name or "").strip("'\" ").lower()
    return name if name in _FONTS else ""


def drawn(text: str, font: str) -> str:
    """What a `sign_font` shows for the text. Its codes are written as they are, or moved up by F000."""
    signs = _FONTS[font]
    return "".join(
        signs.get(chr(code & 0xFF), UNKNOWN) if (code := ord(char)) >> 8 in (0, 0xF0) else char for char in text
    )


def meant(text: str, font: str) -> str:
    """As `drawn`, where some of the text may be in Unicode already: a space or a sign that the font has stays."""
    signs = _FONTS[font].values()
    return "".join(char if char.isspace() or char in signs else drawn(char, font) for char in text)


def shifted(text: str, baseline: str) -> str:
    """A run of DrawingML, marked if it is raised or lowered."""
    return text if not baseline.strip("0.%") else (LOWERED if baseline[0] == "-" else RAISED).format(text)


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def spelled(text: str) -> str:
    """With 10^-3, 1 1/2 or $19.99 for what is marked as raised."""
    if text.isascii() or not _MARK.search(text):
        return text
    text = _FRACTION.sub(r" \1/\2", text.replace("\ufdd1\ufdd0", "").replace("\ufdd3\ufdd2", ""))
    text = _CENTS.sub(r"\1.\2", text)
    return _MARK.sub(lambda mark: UNKNOWN if mark[0] < "\ufdd0" else "", _SHIFTED.sub(_shifted, text))


def _shifted(run: re.Match[str]) -> str:
    words = run[2].strip()
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    gap = " " if run[2][-1:].isspace() or (after.isdigit() and words[-1:].isdigit()) else ""
    if run[1] == LOWERED[0]:  # H2O is clear as it is, but 101 in base 2 must not become 1012
        return f"_{words}{gap}" if before.isdigit() and words[:1].isdigit() else run[2]
    power = re.sub(r"^([-+]) ", r"\1", words.translate(_DASHES))
    if _NUMBER.fullmatch(power):
        return f"^{power}{gap}"
    if _NO_POWER.fullmatch(power) or not before.strip():
        return run[2]
    if len(power) > _LONGEST_POWER:
        return f" {run[2]}{gap}"
    return f"^{power}{gap}" if power.lstrip("-").isalnum() or power[0] in "([" else f"^({power}){gap}"


def shown_by_field(code: str) -> str:
    """The fields of Word whose text stands in their code, and not in a saved result."""
    if symbol := re.match(r"\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})", code, re.I):
        char = chr(int(symbol[1], 16 if "x" in symbol[1].lower() else 10))
        named = re.search(r'\\f\s*("[^"]*"|\w+)', code)
        return drawn(char, font) if (font := sign_font(named and named[1])) else char
    if equation := re.match(r"\s*EQ\s+(.*)", code, re.I):
        return " " + re.sub(r"\\[fF]\s*\(([^(),;]*)[,;]([^(),;]*)\)", r"(\1)/(\2)", equation[1]).strip() + " "
    button = re.match(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(.*)", code, re.I)
    return button[1].strip() if button else ""
