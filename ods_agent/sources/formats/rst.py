"""reStructuredText, rewritten line for line so that a citation can name one. Sphinx's directives need no Sphinx."""

import re
from collections import Counter

from ods_agent.core.records import Omission, Page
from ods_agent.core.text import columns, printable
from ods_agent.evidence.places import without_marks
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.rst_inline import STRUCK, plain, substituted
from ods_agent.sources.formats.rst_tables import drawn_table, is_table_top, listed_table

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?")
_UNSEEN = re.compile(r"\.\.(?: (?!\[)|$)")  # a comment, a link's target or a substitution
_OPTION = re.compile(r"\s+:([\w -]+):(?:\s+|$)(.*)")
_COMMENT = re.compile(r"\.\.(?: +(?![\s_|])|$)")
_CODE = frozenset("code code-block sourcecode parsed-literal doctest testcode testoutput productionlist".split())
_NOT_TEXT = frozenset("index toctree highlight currentmodule contents testsetup testcleanup role".split())
_LEFT_OUT: dict[str, Omission] = {"image": "picture", "include": "other", "literalinclude": "other", "raw": "other"}
_LAYOUT = frozenset(
    """align class name width widths height scale target figwidth figclass header header-rows stub-columns delim
    emphasize-lines lineno-start dedent label module options""".split()
)
_REMARKS = ("note", "warning", "caution", "danger", "important", "seealso", "author")


def read_rst(url: str, text: str) -> Page:
    lines = ["", *(line.rstrip().expandtabs() for line in printable(text).split("\n")), "", ""]
    left_out: Counter[Omission] = Counter({"deleted_text": len(STRUCK.findall(text))})
    outline = [""] * len(lines)
    styles: list[tuple[str, bool]] = []  # a heading's level is the order in which its style first appears
    title, at = "", 1
    while at < len(lines) - 2:
        line, end = lines[at].strip(), at + 1
        directive = _DIRECTIVE.fullmatch(line)
        if not line:
            pass
        elif style := _heading_style(lines, at):
            styles += [] if style in styles else [style]
            heading = plain(lines[at + style[1]].strip())
            outline[at + style[1]] = f"{'#' * min(6, styles.index(style) + 1)} {heading}"
            title, end = title or heading, at + style[1] + 2
        elif directive and directive[1] in _LEFT_OUT:
            left_out[_LEFT_OUT[directive[1]]] += 1
            end = _end_of_indented(lines, end, _indent(lines[at]))
        elif directive and directive[1] not in _NOT_TEXT:
            argument = directive[2] or ""
            while argument.endswith("\\") and lines[end]:
                argument, end = argument[:-1] + lines[end].strip(), end + 1
            options = {}
            while (option := _OPTION.match(lines[end])) and _indent(lines[end]) > _indent(lines[at]):
                options[option[1]] = option[2]
                if option[1] not in _LAYOUT and option[2]:
                    outline[end] = " " * _indent(lines[end]) + plain(f"{option[1]}: {option[2]}")
                end += 1
            left_out["picture"] += directive[1] == "figure"
            left_out["other"] += "file" in options or "url" in options
            if directive[1] in ("list-table", "csv-table"):
                body, end = end, _end_of_indented(lines, end, _indent(lines[at]))
                outline[at] = " " * _indent(lines[at]) + plain(argument)
                listed_table(directive[1], lines, outline, range(body, end), options)
            elif directive[1] == "math":  # on one line, where a minus sign cannot pass for a bullet
                body, end = end, _end_of_indented(lines, end, _indent(lines[at]))
                formula = " ".join(" ".join([argument, *lines[body:end]]).split())
                outline[at] = f"{' ' * _indent(lines[at])}$${formula}$$"
            elif directive[1] in _CODE and not lines[end]:
                end = _code(lines, outline, end, _end_of_indented(lines, end, _indent(lines[at])), argument)
            elif lines[at].endswith("\\"):  # a signature too long to label its body, as its name can
                margin = " " * _indent(lines[at])
                outline[at : at + 2] = [margin + argument.partition("(")[0], f"{margin}   {argument}"]
            else:
                outline[at] = " " * _indent(lines[at]) + plain(_label(directive[1], argument))
        elif _UNSEEN.match(line):
            left_out["comment"] += not directive and bool(_COMMENT.match(line))
            end = _end_of_indented(lines, end, _indent(lines[at]))
        elif is_table_top(line):
            end = drawn_table(lines, outline, at)
        elif line.startswith(">>>") and not lines[at - 1]:
            while lines[end] or (end + 1 < len(lines) and lines[end + 1].lstrip().startswith(">>>")):
                end += 1
            end = _code(lines, outline, at - 1, end, "pycon")
        elif not _ADORNMENT.fullmatch(line) or line == "::":
            end = _paragraph(lines, outline, at)
        at = end
    written = without_marks(substituted("\n".join(outline[1:]), text))
    return Page(url=url, title=substituted(title, text), text=written, keeps_lines=True, left_out=+left_out)


def _heading_style(lines: list[str], at: int) -> tuple[str, bool] | None:
    """The character that underlines a title here, and whether it stands above the title too."""
    first, second, third = lines[at : at + 3]
    if _ADORNMENT.fullmatch(first):
        return (first[0], True) if second and third == first else None
    underlined = _ADORNMENT.fullmatch(second) and len(second) >= min(4, columns(first))
    return (second[0], False) if underlined and not _indent(first) else None


def _label(directive: str, argument: str) -> str:
    """What stands above a directive's body: the thing that it defines, or else its name, as in Warning."""
    if not argument:
        return f"{directive.capitalize()}:"
    is_remark = argument[0].isdigit() or directive.endswith(_REMARKS)
    return f"{directive.capitalize()}: {argument}" if is_remark else argument


def _paragraph(lines: list[str], outline: list[str], at: int) -> int:
    end = at + 1
    while lines[end] and not lines[end].lstrip().startswith(".. "):
        end += 1
    text = "\n".join(lines[at:end])
    shown = re.sub(r"(^|\s)::$|(?<=:):$", lambda found: found[1] or "", text)
    for number, line in enumerate(plain(shown).split("\n"), at):
        outline[number] = " " * _indent(lines[number]) + re.sub(
            r"^(?:#\. |\.\. (?=\[)|(?=#|```|~~~))", "- ", line.lstrip()
        )
    if not text.endswith("::") or lines[end]:
        return end
    depth = len(re.split(r"[^\s*+-]", lines[end - 1])[0])  # in a list item, that of its text
    return _code(lines, outline, end, _end_of_indented(lines, end, depth), "")


def _code(lines: list[str], outline: list[str], blank: int, end: int, language: str) -> int:
    """Its fences take the blank lines on either side."""
    code = lines[blank + 1 : end]
    if not any(code) or lines[end]:
        return blank + 1
    if outline[blank]:  # the fence that closes the code above: make one block of the two
        outline[blank : end + 1] = ["", *code, outline[blank]]
    else:
        margin = " " * min(_indent(line) for line in code if line)
        opening, *_, closing = writing.code("\n".join(code), language).split("\n")
        outline[blank : end + 1] = [margin + opening, *code, margin + closing]
    return end


def _end_of_indented(lines: list[str], at: int, depth: int) -> int:
    """Just after the last line of what is indented deeper."""
    end = at
    while at < len(lines) and (not lines[at] or _indent(lines[at]) > depth):
        at += 1
        end = at if lines[at - 1] else end
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
