"""A formula is in a page up to three times: as TeX, as MathML and as glyphs. It is read once."""

import re

from lxml.html import HtmlElement

from ods_agent.core.text import one_line
from ods_agent.sources.formats.html.parsing import classes_of, replace_with_text

_WRAPPER = re.compile(r"katex|mwe-math-element|MathJax(_(Preview|Display|SVG|CHTML|SVG_Display))?|MJXc-display")
_PICTURE = frozenset("equation latex math tex".split())
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_LAYOUTS = {
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
    **dict.fromkeys(("msup", "mover"), "{}^{}"),
    **dict.fromkeys(("msub", "munder"), "{}_{}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{}^{}"),
}
_INVISIBLE_OPERATOR = re.compile("[\u2061-\u2064]")
_DEEPEST = 40


def write_out_formulas(tree: HtmlElement) -> None:
    for script in list(tree.iter("script")):
        if script.get("type", "").startswith("math/tex"):
            for drawn in script.itersiblings(preceding=True):
                if not _is_wrapper(drawn) or (drawn.tail or "").strip():
                    break
                replace_with_text(drawn, "")
            _write(script, script.text or "")
    for math in list(tree.iter("math")):
        tex = math.xpath("string(.//annotation[contains(@encoding, 'tex') or contains(@encoding, 'TeX')])")
        wrappers = [above for above in math.xpath("ancestor::*[position() < 5]") if _is_wrapper(above)]
        _write(wrappers[0] if wrappers else math, tex or math.get("alttext") or _linear(math, 0))
    for drawn in list(tree.iter("img", "mjx-container")):
        if drawn.tag != "img" or not _PICTURE.isdisjoint(classes_of(drawn)):
            _write(drawn, drawn.xpath("string(@alt | @aria-label | .//@data-latex)") or drawn.text_content())


def _is_wrapper(element: HtmlElement) -> bool:
    return element.tag == "mjx-container" or any(map(_WRAPPER.fullmatch, classes_of(element)))


def _write(element: HtmlElement, formula: str) -> None:
    text = one_line(_INVISIBLE_OPERATOR.sub("", formula))
    styled = _STYLED.fullmatch(text)
    replace_with_text(element, styled[1].strip() if styled else text)


def _linear(element: HtmlElement, depth: int) -> str:
    """MathML on one line, so that a half does not become 12."""
    if not len(element) or depth > _DEEPEST:
        return element.text_content().strip()
    parts = [_linear(child, depth + 1) for child in element if not str(child.tag).startswith("annotation")]
    layout = _LAYOUTS.get(str(element.tag), "")
    if layout and layout.count("{}") == len(parts):
        return layout.format(*(part if len(part) < 2 or part.isalnum() else f"({part})" for part in parts))
    if element.tag == "msqrt":
        return f"√({''.join(parts)})"
    if element.tag == "mfenced":
        return f"({', '.join(parts)})"
    return {"mtable": "; ", "mtr": " "}.get(str(element.tag), "").join(parts)
