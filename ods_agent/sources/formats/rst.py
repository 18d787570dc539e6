"""reStructuredText, rewritten line for line so that a citation can name one. Sphinx's directives need no Sphinx."""

import re
from itertools import pairwise

from ods_agent.core.records import Page
from ods_agent.core.text import columns, one_line, printable
from ods_agent.evidence.places import without_marks
from ods_agent.sources.formats import writing

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?")
_UNSEEN = re.compile(r"\.\.(?: (?!\[)|$)")  # a comment, a link's target or a substitution
_OPTION = re.compile(r"\s+:[\w -]+:(\s|$)")
_CODE = frozenset("code code-block sourcecode parsed-literal doctest testcode testoutput productionlist math".split())
_NOT_TEXT = frozenset("index toctree highlight currentmodule image include raw contents testsetup testcleanup".split())
_REMARKS = ("note", "warning", "caution", "danger", "important", "seealso", "author")
_GRID_BORDER, _SIMPLE_BORDER = re.compile(r"\+[-=+]+\+"), re.compile(r"=+( +=+)+")
_INLINE = re.compile(
    r"(?s)``(?P<code>.{1,300}?)``"
    r"|(?::[\w:.+-]{1,40}:)?`[~!]?(?P<text>[^`]{1,300}?)(?P<target>\s<[^`<>]+>)?`_{0,2}"
    r"|(?<![\w*\\])(?P<stars>\*\*?)(?P<stressed>[^\s*](?:[^*]{0,300}[^\s*])?)(?P=stars)(?![\w*])"
    r"| ?\[[#*\d][\w-]{0,40}\]_|\\(?: |(?P<escaped>\S))"
)


def read_rst(url: str, text: str) -> Page:
    lines = ["", *(line.rstrip().expandtabs() for line in printable(text).split("\n")), "", ""]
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
            heading = _plain(lines[at + style[1]].strip())
            outline[at + style[1]] = f"{'#' * min(6, styles.index(style) + 1)} {heading}"
            title, end = title or heading, at + style[1] + 2
        elif directive and directive[1] not in _NOT_TEXT:
            argument = directive[2] or ""
            while argument.endswith("\\") and lines[end]:
                argument, end = argument[:-1] + lines[end].strip(), end + 1
            while _OPTION.match(lines[end]) and _indent(lines[end]) > _indent(lines[at]):
                end += 1
            if directive[1] in _CODE and not lines[end]:
                end = _code(lines, outline, end, _end_of_indented(lines, end, _indent(lines[at])), argument)
            elif lines[at].endswith("\\"):  # a signature too long to label its body, as its name can
                margin = " " * _indent(lines[at])
                outline[at : at + 2] = [margin + argument.partition("(")[0], f"{margin}   {argument}"]
            else:
                outline[at] = " " * _indent(lines[at]) + _plain(_label(directive[1], argument))
        elif _UNSEEN.match(line):
            end = _end_of_indented(lines, end, _indent(lines[at]))
        elif _GRID_BORDER.fullmatch(line) or _SIMPLE_BORDER.fullmatch(line):
            end = _table(lines, outline, at)
        elif line.startswith(">>>") and not lines[at - 1]:
            while lines[end] or (end + 1 < len(lines) and lines[end + 1].lstrip().startswith(">>>")):
                end += 1
            end = _code(lines, outline, at - 1, end, "pycon")
        elif not _ADORNMENT.fullmatch(line) or line == "::":
            end = _paragraph(lines, outline, at)
        at = end
    return Page(url=url, title=title, text=without_marks("\n".join(outline[1:])), keeps_lines=True)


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
    while lines[end] and not _DIRECTIVE.fullmatch(lines[end].strip()):
        end += 1
    text = "\n".join(lines[at:end])
    shown = re.sub(r"(^|\s)::$|(?<=:):$", lambda found: found[1] or "", text)
    for number, line in enumerate(_plain(shown).split("\n"), at):
        outline[number] = " " * _indent(lines[number]) + re.sub(r"^(?:#\. |(?=#|```|~~~))", "- ", line.lstrip())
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


def _table(lines: list[str], outline: list[str], at: int) -> int:
    """A row of several lines moves to its first."""
    is_grid = "+" in lines[at]
    starts = [found.start() for found in re.finditer(r"\+(?!$)" if is_grid else "=+", lines[at])]
    rows: dict[int, list[str]] = {}
    end, in_row = at + 1, False
    while lines[end] or (not is_grid and not _is_border(lines[end - 1]) and any(lines[end : end + 2])):
        line = lines[end]
        if _is_border(line):
            in_row = False
            if "=" in line and lines[end + 1] and rows:
                outline[max(rows) + 1] = "| --- |"
        elif line:
            cells = line.strip("| ").split(" | ") if is_grid and not line.isascii() else _cut(line, starts)
            if in_row and (is_grid or not cells[0]):
                last = next(reversed(rows))
                rows[last] = [f"{above} {cell}" for above, cell in zip(rows[last], cells + [""] * 99, strict=False)]
            else:
                rows[end], in_row = cells, True
        end += 1
    for number, cells in rows.items():
        written = (one_line(_plain(cell)).replace("|", "\\|") for cell in cells)
        outline[number] = f"{' ' * starts[0]}| {' | '.join(written)} |"
    return end


def _cut(line: str, starts: list[int]) -> list[str]:
    return [line[start:end].strip("| ") for start, end in pairwise([*starts, len(line)])]


def _is_border(line: str) -> bool:
    return bool(re.fullmatch(r" *[+=-]{2}[+= -]*", line))


def _end_of_indented(lines: list[str], at: int, depth: int) -> int:
    """Just after the last line of what is indented deeper."""
    end = at
    while at < len(lines) and (not lines[at] or _indent(lines[at]) > depth):
        at += 1
        end = at if lines[at - 1] else end
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _plain(text: str) -> str:
    """Without inline markup, but with as many lines."""

    def bare(found: re.Match[str]) -> str:
        words = found["code"] or found["text"] or found["stressed"] or found["escaped"] or ""
        return words + "\n" * (found["target"] or "").count("\n")

    return _INLINE.sub(bare, text)
