"""A DOC file: its text, cited by paragraph, and its text boxes, headers, footers and comments."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, islice, pairwise
from struct import unpack_from

from ods_agent.core.records import Omission, Page
from ods_agent.sources.formats.office import blocks
from ods_agent.sources.formats.office.doc.looks import DocLook, Looks
from ods_agent.sources.formats.office.doc.streams import (
    AUTHORS,
    COMMENT_MARKS,
    COMMENT_TEXTS,
    HEADERS,
    Streams,
    in_text,
    strings_in,
)
from ods_agent.sources.formats.office.native import document_of
from ods_agent.sources.formats.office.running_text import RunningText
from ods_agent.sources.formats.signs import LOWERED, RAISED, UNKNOWN, box, drawn, shown_by_field, spelled
from ods_agent.sources.formats.writing import numbered, paragraph, title_of

_FIELD_WITHOUT_RESULT = re.compile("\x13([^\x13-\x15]*)\x14?\x15")
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*(?:\x14([^\x13-\x15]*))?\x15")
_OBJECT = re.compile("\x13 *EMBED +(Equation)?")
_NOTHING = "\x1f"  # a hyphen that shows only at the end of a line
_RARE = "`~¤¦¨¬¯´¸ÐÞðþÿýÝ¡¢¥ª«º»¿ÀÁÂÃÅÆÈÊËÌÍÎÏÒÓÔÕØÙÚÛ"
_PLAIN = DocLook()


def read_doc(url: str, body: bytes) -> Page:
    left_out: Counter[Omission] = Counter()
    front, signs, italic = "", {}, ""
    if (streams := Streams(body)).is_readable:
        text = _DocText(streams, left_out)
        front, signs, italic = text.front(), text.signs, RAISED
        body = streams.saved()
        del text
    del streams
    document = document_of(body, "doc")
    written = RunningText(document, left_out, italic=italic, signs=signs).blocks(document.blocks)
    left_out["deleted_text"] = max(left_out["deleted_text"], 0)
    return blocks.page(url, title_of(written), front + numbered(written), left_out)


class _DocText:
    """All of a file's text. Its symbols and form entries are written into the streams as plain characters."""

    def __init__(self, streams: Streams, left_out: Counter[Omission]) -> None:
        self._streams, self._left_out = streams, left_out
        self._pieces = streams.pieces()
        self._text = "".join(self._decoded(*piece) for piece in self._pieces)
        self._starts = [piece.start for piece in self._pieces]
        # Where the main text, footnotes, headers, macros, comments, endnotes, text boxes and headers' boxes end.
        self._ends = list(accumulate(unpack_from("<8I", streams.main, 0x4C)))
        self._aside: dict[int, str] = {}  # how characters after the main text are shown, if not as they are
        self._forms: dict[int, int] = {}
        self._spare = [char for char in reversed(_RARE) if char not in self._text]
        self._stand_ins: dict[str, str] = {}
        self._apply_looks()
        self._show_fields()
        self.signs = {ord(char): text for text, char in self._stand_ins.items()}
        left_out.update("equation" if is_one else "embedded_object" for is_one in _OBJECT.findall(self._text))
        left_out["macro"] += streams.has_macros

    def front(self) -> str:
        """What stands outside the main text. It comes first, so as to be under none of its headings."""
        _, notes, _, macros, _, endnotes, _, end = self._ends
        found: dict[str, list[str]] = {"header": [], "footer": [], "comment": []}
        for at, (start, stop) in enumerate(pairwise(self._streams.positions(HEADERS)[6:-1])):  # after the separators
            found["footer" if at % 6 in (2, 3, 5) else "header"] += self._paragraphs(notes + start, notes + stop)
        authors = dict(enumerate(name for name, _ in strings_in(self._streams.table(AUTHORS))))
        marks = self._streams.table(COMMENT_MARKS)
        count = len(marks) // 34
        for at, (start, stop) in enumerate(islice(pairwise(self._streams.positions(COMMENT_TEXTS)), count)):
            author = authors.get(unpack_from("<H", marks, 4 * count + 24 + 30 * at)[0])
            words = " ".join(self._paragraphs(macros + start, macros + stop))
            found["comment"].append(paragraph(f"{author}: {words}" if author else words))
        boxes = self._paragraphs(endnotes, end)
        self._left_out["drawing"] += max(self._text.count("\x08") - len(boxes), 0)
        return "".join(f"{block}\n\n" for block in boxes) + blocks.margins(found)

    def _paragraphs(self, start: int, stop: int) -> list[str]:
        text = "".join(self._aside.get(at, char) for at, char in enumerate(self._text[start:stop], start))
        for _ in range(5):  # fields lie in fields
            text = _FIELD_CODE.sub(r"\1", text)
        text = text.translate({0x07: "; ", 0x1E: "-", 0x1F: ""})
        return list(filter(None, (paragraph(spelled(line)) for line in text.split("\r"))))

    def _decoded(self, offset: int, width: int, start: int, end: int) -> str:
        """One character for each position, even where two make up a rare one."""
        data = self._streams.main[offset : offset + width * (end - start)]
        text = data.decode("cp1252" if width == 1 else "utf-16-le", "replace")
        return text if len(text) == end - start else re.sub("[^\0-\uffff]", rf"\g<0>{_NOTHING}", text)

    def _apply_looks(self) -> None:
        looks, by_offset, hidden_to = Looks(self._streams), sorted(self._pieces), -1
        # Runs share their properties, so all are read before any is rewritten.
        for start, end, listed, (look, changed) in [(*run, looks.of(bytes(run[2]))) for run in self._streams.runs()]:
            listed[: len(changed)] = changed
            for span in () if look == _PLAIN else in_text(by_offset, start, end):
                if look.is_hidden and self._text[span.start : span.stop].strip():
                    is_new = span.start != hidden_to
                    self._left_out["hidden_text"] += is_new
                    self._left_out["deleted_text"] -= is_new and span.start < self._ends[0]  # it is not counted twice
                    hidden_to = span.stop
                if look.data is not None:
                    self._forms[span.start] = look.data
                if look.font or look.symbol or look.is_lowered or span.stop > self._ends[0]:
                    self._show_run(span, look)

    def _show_run(self, span: range, look: DocLook) -> None:
        for at, char in enumerate(self._text[span.start : span.stop], span.start):
            if char > " " or (char == " " and look.is_omitted):
                shown = look.symbol or (drawn(char, look.font) if look.font else char)
                if (shown := LOWERED.format(shown) if look.is_lowered and shown.isdigit() else shown) != char:
                    self._write(at, shown)
                if at >= self._ends[0]:
                    self._aside[at] = "" if look.is_omitted else RAISED.format(shown) if look.is_raised else shown

    def _show_fields(self) -> None:
        data = self._streams.stream("Data") if "FORM" in self._text else b""
        for field in _FIELD_WITHOUT_RESULT.finditer(self._text):
            form = self._forms.get(field.start(1) + field[1].find("\x01"))
            if shown := shown_by_field(field[1]) if form is None or "FORM" not in field[1] else _entry(data, form):
                for at in range(*field.span()):
                    self._write(at, text := shown if at == field.start() else _NOTHING)
                    self._aside[at] = self._aside.get(field.start() + 1, text) and text

    def _write(self, at: int, text: str) -> None:
        """A position may have room for only one byte. A character that the file does not use then stands in."""
        offset, width, start, _ = self._pieces[bisect_right(self._starts, at) - 1]
        if len(text) > 1 or ord(text) > (0x7F if width == 1 else 0xFFFF):
            if text not in self._stand_ins and self._spare:
                self._stand_ins[text if len(self._spare) > 1 else UNKNOWN] = self._spare[-1]
                self._spare.pop()
            text = self._stand_ins.get(text) or self._stand_ins.get(UNKNOWN, "?")
        offset += width * (at - start)
        self._streams.main[offset : offset + width] = ord(text).to_bytes(width, "little")


def _entry(data: bytes, at: int) -> str:
    """The state of a form's box, or the choice made in its list."""
    if data[at + 68 : at + 72] != b"\xff" * 4:
        return UNKNOWN
    kind, chosen = data[at + 72] & 3, data[at + 72] >> 2 & 31
    _, at = next(strings_in(data, at + 78, gap=2))  # its name
    if chosen == 25:  # never changed
        (chosen,) = unpack_from("<H", data, at)
    if kind != 2:
        return box(chosen == 1) if kind == 1 else ""
    *_, (_, at) = islice(strings_in(data, at + 2, gap=2), 5)  # its format, help texts and macros
    entries = [entry for entry, _ in islice(strings_in(data, at + 6), unpack_from("<H", data, at + 2)[0])]
    return entries[chosen] if chosen < len(entries) else ""
