"""Source code, settings and logs. They keep their lines, and are cut where their indentation says that a part ends."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ods_agent.core.records import Page
from ods_agent.core.text import file_name, printable, shorten
from ods_agent.evidence.places import place_mark, without_marks
from ods_agent.language.sentences import LONGEST_SENTENCE
from ods_agent.sources.formats import writing
from ods_agent.sources.formats.detection import JSON_START, code_language, suffix_of

_WHOLE, _RUN, _PIECE = 1_800, 700, 240  # characters of a definition, of a run of lines, and of a part of a long line
_DEEPEST = 12
_SETTINGS = frozenset({"json", "yaml", "toml", "ini", "cfg"})  # where a value means nothing without the keys above it
_SECTION = re.compile(r"\[+[^\W\d][\w.:\"' -]*\]+\s*(#.*)?$")
_LEADS_IN = re.compile(r"\s*(#|//|/\*|\*|--|;|@|$)")  # comments and decorators belong to what follows
_GOES_ON = re.compile(r"\s*([)\]}]|(end|fi|done|esac|else|elif|except|finally)\b(?! *=|: *\S))")
_JSON_LINE = re.compile(
    r'(?:"(?:[^"\\]++|\\.)*+"?|[^"{}\[\],]++)*+[{\[,]|[}\]],?|(?:"(?:[^"\\]++|\\.)*+"?|[^"}\]]++)++'
)
_ESCAPED = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_WRAPPED = re.compile(rf".{{1,{_PIECE}}}(?:[\s,;，。]|$)|.{{{_PIECE}}}")


class _Line(NamedTuple):
    number: int
    text: str
    depth: int


_Path = tuple[str, ...]
_Part = tuple[_Path, list[_Line]]


def read_code(url: str, text: str) -> Page:
    is_log = suffix_of(url) in (".log", ".out")
    language = "" if is_log else code_language(url)
    if language not in _SETTINGS and JSON_START.match(text):
        language = "json"
    if language == "json":  # other alphabets are often written as escapes
        text = _ESCAPED.sub(lambda found: found[0] if found[0] == "\\\\" else json.loads(f'"{found[0]}"'), text)
    written = without_marks(printable(text)).split("\n")
    lines = [_Line(number, line.rstrip(), _depth(line)) for number, line in enumerate(written, 1) if line.strip()]
    title, outline = shorten(without_marks(file_name(url)), 160) or "/", []
    above: _Path | None = None
    for path, part in _parts(lines, (), 0 if language in _SETTINGS else _WHOLE, _RUN):
        for inner, number, code in _blocks(part, language):
            labels = () if is_log else (*path, *inner)
            if labels != above:
                outline += [f"# {title}", *([f"## {' › '.join(labels[-3:])}"] if labels else [])]
                above = labels
            outline += [place_mark(f"line {number}"), writing.code(code, language)]
    return Page(url=url, title=title, text="\n".join(outline))


def _depth(line: str) -> int:
    if _SECTION.match(line):
        return -1
    text = line.lstrip()
    # YAML may set a list level with its key.
    return len(line[: len(line) - len(text)].expandtabs(4)) + text.startswith("- ")


def _parts(lines: list[_Line], path: _Path, whole: int, run_size: int, level: int = 0) -> Iterator[_Part]:
    """A definition of up to `whole` characters is one part. A larger one is cut into its own, under its name."""
    run: list[_Line] = []
    size = 0
    for statement, opener in _statements(lines):
        length = sum(len(line.text) + 1 for line in statement)
        body = statement[opener + 1 :] if level < _DEEPEST else []
        new_paragraph = bool(run) and statement[0].number > run[-1].number + 1
        if run and (body or size + length > run_size or (new_paragraph and size > run_size / 2)):
            yield path, run
            run, size = [], 0
        if not body:
            run += statement
            size += length
            continue
        name = _name(statement[opener].text)
        inner = (*path, name) if name else path
        if length <= whole:
            yield inner, statement
            continue
        end = len(body)
        while end and body[end - 1].depth <= statement[opener].depth:
            end -= 1
        parts = list(_parts(body[:end], inner, whole, run_size, level + 1)) or [(inner, [])]
        parts[0][1][:0] = statement[: opener + 1]
        parts[-1][1].extend(body[end:])
        yield from parts
    if run:
        yield path, run


def _statements(lines: list[_Line]) -> Iterator[tuple[list[_Line], int]]:
    """Each line with the comments above it and all that is indented under it, and where among them it stands."""
    statement: list[_Line] = []
    opener: int | None = None
    for line in lines:
        if opener is not None:
            depth, lone_brace = statement[opener].depth, line.text.strip() == "{" and len(statement) == opener + 1
            goes_on = line.depth == depth and (lone_brace or _GOES_ON.match(line.text))
            if line.depth <= depth and not goes_on:
                yield statement, opener
                statement, opener = [], None
        elif statement and line.number > statement[-1].number + 1:
            yield statement, len(statement) - 1
            statement = []
        if opener is None and not _LEADS_IN.match(line.text):
            opener = len(statement)
        statement.append(line)
    if statement:
        yield statement, len(statement) - 1 if opener is None else opener


def _name(opener: str) -> str:
    name = shorten(re.sub(r"(?<=\w)\(.*", "", opener[:200]).strip(" \t-:={}[](,\"'"), 60)
    return without_marks(name) if re.search(r"\w", name) else ""


def _blocks(lines: list[_Line], language: str) -> Iterator[tuple[_Path, int, str]]:
    """The lines as they stand, but that one too long to quote comes in pieces, each with the number of the whole."""
    start, written, size = 0, list[str](), 0
    for line in lines:
        too_long = len(line.text) > LONGEST_SENTENCE
        blank = line.number - start - len(written)
        if written and (too_long or size > _WHOLE or blank > 3):
            yield (), start, "\n".join(written)
            written, size = [], 0
        if too_long:
            yield from ((path, line.number, piece) for path, piece in _pieces(line.text.strip(), language))
            continue
        if not written:
            start, blank = line.number, 0
        written += [*[""] * blank, line.text]
        size += len(line.text) + 1
    if written:
        yield (), start, "\n".join(written)


def _pieces(text: str, language: str) -> Iterator[tuple[_Path, str]]:
    """JSON on one line is cut as if it were indented."""
    lines, depth = [], 0
    for number, piece in enumerate(_JSON_LINE.findall(text) if language == "json" else [text]):
        depth -= piece.startswith(("}", "]"))
        lines.append(_Line(number, piece, depth))
        depth += piece.endswith(("{", "["))
    for path, part in _parts(lines, (), _PIECE, _PIECE):
        joined = "".join(line.text for line in part)
        for piece in _WRAPPED.findall(joined) if len(joined) > LONGEST_SENTENCE else [joined]:
            yield path, piece.strip()
