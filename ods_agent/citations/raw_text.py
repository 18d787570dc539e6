"""Changing one claim in the Markdown that it was read from, and leaving every other character as it is."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from ods_agent.citations.author_year import WRITTEN, YEAR
from ods_agent.citations.inline_markdown import escape, without_emphasis
from ods_agent.citations.read_markdown import DraftPart, DraftSentence
from ods_agent.citations.source_list import OWN_FLAG, Cited
from ods_agent.core.text import HAN, one_line

Edit = tuple[int, int, str]  # from where to where in the Markdown, and what takes that place

_TOKEN = re.compile(rf"`[^`\n]+`|[^\W_{HAN}]+(?:(?:_|(?<=\d)[.,]|\.(?!\d))[^\W_{HAN}]+)*|\S")
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_LINK = rf"\[(?:[^\[\]]|\[\d+\])*\](?:{_TARGET}|\[[^\[\]]+\])"
_MARK = r"\\?[\[【［](?:\^[\w.:-]+|\d[\d,，、 –-]*)(?:†[^】\]]*)?\\?[\]】］]|<sup>[\d,， –-]+</sup>"
_ADDRESS = r"<https?:[^<>\s]*>|https?://[^\s<>()]*[^\s<>().,;]"
_BY_NAME = rf"[(（][^()（）\[\]]{{0,200}}?{YEAR}[^()（）\[\]]{{0,200}}[)）]"
_CITATION = re.compile(
    rf"[(（](?:{_LINK}|{_ADDRESS})[)）]|(?:{_MARK})(?!\()|{_LINK}|{_ADDRESS}|(?:{WRITTEN})?{_BY_NAME}"
)
_NO_WORDS = re.compile(rf"{OWN_FLAG.pattern}|(?<=\]){_TARGET}|{_MARK}|{_ADDRESS}|</?[a-z][^<>]*>|{_BY_NAME}")
_AFTER = re.compile(
    rf"(?:[*_†‡⁰¹²³⁴-⁹]*+(?:{OWN_FLAG.pattern}"
    r"|(?<=[.。])\d{1,3}\b"
    rf"|\s?(?:Sources?: )?(?!{WRITTEN})(?:{_CITATION.pattern})(?! [a-z])))*[*_†‡]*"
)
_BEFORE = re.compile(r"(?:[\s>\ufeff]|[-*+] |\d+[.)] |#+ |\[\^?[\w.:-]+\]:|<(?:aside|p|div)\b[^<>]*>)*")
_CLOSING = re.compile(r"(?:\s|</(?:aside|p|div)>|(?<!\\)\|)*\Z")
_MARKS_BELOW = re.compile(rf"\s*?[ \t]*((?:(?:{_MARK})[†‡]?)+)(?:{OWN_FLAG.pattern})?[ \t]*(?:\r\n?|\n|\Z)")


def edited(markdown: str, edits: Sequence[Edit]) -> str:
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [markdown[done:start], text]
        done = max(done, end)
    return "".join(pieces) + markdown[done:]


def line_starts(markdown: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", markdown)), len(markdown)]


def _plain(sentence: DraftSentence) -> str:
    return without_emphasis(" | ".join(sentence.cells)) if sentence.cells else sentence.text


class RawPart:
    """A paragraph, item, row or piece of code, with the place in the Markdown of each word of its plain text."""

    def __init__(self, markdown: str, starts: Sequence[int], part: DraftPart, cited: Cited) -> None:
        self._markdown, self._part, self._cited = markdown, part, cited
        self._starts = starts[part.lines.start : part.lines.stop + 1]
        self._start, self._end = self._starts[0], self._starts[-1]
        self._newline = found[0] if (found := re.search(r"\r\n?|\n", markdown[self._start :][:5000])) else "\n"
        self._opening = _end_of(_BEFORE, markdown, self._start, self._end)
        self._texts = [_plain(sentence) for sentence in part.sentences]
        self._places = [] if part.kind == "code" else self._aligned()

    def revise(self, own: int, new: Sequence[DraftSentence], cited_before: Sequence[int]) -> list[Edit]:
        """No edits if its words cannot be found."""
        cites = list(dict.fromkeys(number for sentence in new for number in sentence.cites))
        cites = cites if set(cites) != set(cited_before) or set(self._part.sentences[own].cites) - set(cites) else []
        if self._part.kind == "code":
            below = _MARKS_BELOW.match(self._markdown, self._end)
            marks = [(*below.span(1), "".join(self._written(n, below[1]) for n in cites))] if below and cites else []
            return [*self._code_edits(new[0].text), *marks]
        if not any(self._places[own]):
            return []
        start, end = self._span(own)
        flags = [(*found.span(), "") for found in OWN_FLAG.finditer(self._markdown, start, end)]
        text = " ".join(map(_plain, new))
        pairs = zip(_TOKEN.findall(self._texts[own]), self._places[own], strict=True)
        unplaced = {word for word, place in pairs if not place}
        # The writer may have changed words that stand for others here, as "the source" does for "Moss (2019)".
        can_be_traced = set(filter(str.isalnum, unplaced)) <= set(_TOKEN.findall(text))
        if self._part.kind != "row" and (len(new) > 1 or not can_be_traced):
            return [(start, end, " ".join(self._written_anew(own, new, cited_before)))]
        return [*self._word_edits(own, text), *flags, *(self._cite(own, cites) if cites else [])]

    def _written_anew(self, own: int, new: Sequence[DraftSentence], cited_before: Sequence[int]) -> Iterator[str]:
        like = next((found[0] for found in self._citations(own)), "")
        for sentence in new:
            words = sentence.text.rstrip(".。")
            marks = "".join(self._written(number, like) for number in sentence.cites or cited_before)
            yield f"{escape(words)} {marks}{sentence.text[len(words) :]}"

    def drop(self, dropped: Sequence[int]) -> list[Edit]:
        sentences, is_footnote = self._part.sentences, self._part.lines.start in self._cited.footnotes
        if len(dropped) == len(sentences) and not is_footnote:
            raw = self._markdown[self._start : self._end]
            below = _MARKS_BELOW.match(self._markdown, self._end) if self._part.kind == "code" else None
            tags = "" if self._part.kind == "code" else "".join(re.findall(r"\A\ufeff|</?aside[^<>]*>", raw))
            return [(self._start, below.end() if below else self._end, tags + self._newline * ("<" in tags))]
        edits = []
        for own in (own for own in dropped if any(self._places[own])):
            start, end = self._span(own)
            raw = self._markdown[start:end]
            # Emphasis may have opened in another sentence, and a closing mark or a footnote's address serves others.
            kept = "**" * (raw.count("**") % 2)
            if is_footnote or (own == len(sentences) - 1 and not any(other.cites for other in sentences[:own])):
                kept += "".join(f" {found[0]}" for found in self._citations(own))
            if set(range(own)) <= set(dropped):
                end = self._span(own + 1)[0] if own < len(sentences) - 1 and not is_footnote else end
            else:
                start = self._span(own - 1)[1]
            edits.append((start, end, kept))
        return edits

    def flag(self, own: int, words: str) -> list[Edit]:
        """In the place of any flag that it has."""
        if self._part.kind == "code":
            line = self._markdown[self._start : self._starts[1]]
            indent = re.split(r"[^\s>]", line)[0] if re.search("```|~~~", line) else ""
            if below := _MARKS_BELOW.match(self._markdown, self._end):
                return [(below.end(1), below.start() + len(below[0].rstrip()), f" {words}")]
            opening = "" if self._markdown[self._end - 1] in "\r\n" else self._newline
            return [(self._end, self._end, f"{opening}{indent}{words}{self._newline}")]
        start, end = self._span(own)
        flags = [(*found.span(), "") for found in OWN_FLAG.finditer(self._markdown, start, end)]
        return [*flags, (end, end, " " + (words.replace("|", "\\|") if self._part.kind == "row" else words))]

    def _aligned(self) -> list[list[tuple[int, int] | None]]:
        plain = " ".join(self._texts)

        def hidden(found: re.Match[str]) -> str:
            return found[0] if one_line(re.sub(r"[*\\]", "", found[0])) in plain else " " * len(found[0])

        raw = _NO_WORDS.sub(hidden, self._markdown[self._opening : self._end])
        raw = re.sub(r"(?m)^[ >]+", lambda found: " " * len(found[0]), raw)
        found = list(_TOKEN.finditer(raw))
        tokens = [_TOKEN.findall(text.lower()) for text in self._texts]
        wanted = [token for own in tokens for token in own]
        matcher = SequenceMatcher(None, wanted, [token[0].lower() for token in found], autojunk=len(found) > 2000)
        places: list[tuple[int, int] | None] = [None] * len(wanted)
        for at, there, size in matcher.get_matching_blocks():
            places[at : at + size] = [
                (self._opening + t.start(), self._opening + t.end()) for t in found[there:][:size]
            ]
        return [places[end - len(own) : end] for own, end in zip(tokens, accumulate(map(len, tokens)), strict=True)]

    def _span(self, own: int) -> tuple[int, int]:
        """A sentence with its citations."""
        closing = _CLOSING.search(self._markdown, max(self._opening, self._end - 200), self._end)
        limit = closing.start() if closing else self._end

        def end_of(at: int) -> int:
            ends = [place[1] for places in self._places[: at + 1] for place in places if place]
            following = next((place[0] for places in self._places[at + 1 :] for place in places if place), limit)
            is_last = at == len(self._places) - 1 and self._part.lines.start not in self._cited.footnotes
            return limit if is_last or not ends else _end_of(_AFTER, self._markdown, ends[-1], following)

        start = _end_of(re.compile(r"[\s>]*"), self._markdown, end_of(own - 1), limit) if own else self._opening
        return start, end_of(own)

    def _word_edits(self, own: int, text: str) -> Iterator[Edit]:
        places, old, new = self._places[own], _TOKEN.findall(self._texts[own]), list(_TOKEN.finditer(text))
        words = [token[0] for token in new]
        for change, first, last, begin, stop in SequenceMatcher(None, old, words, autojunk=False).get_opcodes():
            if change == "equal":
                continue
            put = text[new[begin].start() : new[stop - 1].end()] if begin < stop else ""
            put = put if self._part.kind == "row" and "|" in put else escape(put) if put else ""
            gone = [place for place in places[first:last] if place]
            before = next((place for place in reversed(places[:first]) if place), None)
            lead = text[new[begin - 1].end() : new[begin].start()] if 0 < begin < len(new) else ""
            trail = text[new[stop - 1].end() : new[stop].start()] if 0 < stop < len(new) else ""
            if not gone:
                at = before[1] if before else next(filter(None, places))[0]
                yield at, at, lead + put if before else put + trail
                continue
            start = gone[0][0]
            if before and self._markdown[before[0]] != "|" and not self._markdown[before[1] : start].strip(" "):
                start, put = before[1], lead + put if put else ""
            elif not first and self._markdown[start].islower() and put[1:2].islower():
                put = put[0].lower() + put[1:]  # it follows "Moss (2019) found that"
            # Links, marks, emphasis and line ends between the words stay.
            between = [self._markdown[one[1] : other[0]] for one, other in pairwise(gone)]
            end = gone[-1][1]
            kept = "".join(piece.rstrip(" ") if "\n" not in piece else piece for piece in between)
            if kept[-1:].isspace() or not (put or before):
                end += self._markdown[end : end + 1] == " "
            elif trail and self._markdown[end : end + 1].isalnum() and put:
                put += trail
            yield start, end, put + kept

    def _code_edits(self, code: str) -> Iterator[Edit]:
        old, new = self._texts[0].split("\n"), code.split("\n")
        starts = self._starts[bool(re.search("```|~~~", self._markdown[self._start : self._starts[1]])) :]
        at = next(at for at, line in enumerate(old) if line.strip())
        margin = re.split(r"[^\s>]", self._markdown[starts[at] : starts[at + 1]])[0]
        indent = margin[: len(margin) - len(re.split(r"[^\s>]", old[at])[0])]
        for change, first, last, begin, stop in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if change != "equal":
                yield starts[first], starts[last], "".join(indent + line + self._newline for line in new[begin:stop])

    def _citations(self, own: int) -> list[re.Match[str]]:
        found = _CITATION.finditer(self._markdown, *self._span(own))
        flags = [flag.span() for flag in OWN_FLAG.finditer(self._markdown, *self._span(own))]
        outside = (one for one in found if not any(start <= one.start() < end for start, end in flags))
        return [one for one in outside if one_line(one[0]) not in self._texts[own]]

    def _cite(self, own: int, cites: Sequence[int]) -> Iterator[Edit]:
        """Other sources, in the place and the style of the first citation."""
        found = self._citations(own)
        if not found:
            end = self._span(own)[1]
            yield end, end, " " + "".join(self._written(number, "") for number in cites)
        for at, one in enumerate(found):
            start, end = one.span()
            if link := re.search(rf"(?<=\]){_TARGET}", one[0]):  # its words may be the sentence's
                target = f"(<{self._cited.addresses[cites[min(at, len(cites) - 1)]]}>)"
                target = target if re.search(r"[\s()]", target[1:-1]) else f"({target[2:-2]})"
                yield start + link.start(), start + link.end(), target
                continue
            if one[0][0].isalpha() and not one[0].startswith("http"):
                if any(place and start <= place[0] < end for place in self._places[own]):
                    start += len(re.split("[(（]", one[0])[0])  # a name that ends the sentence
                elif not at and cites[0] in self._cited.names:
                    yield start, end, "{} ({})".format(*self._cited.names[cites[0]].rsplit(", ", 1))
                    continue
            yield start, end, "" if at else "".join(self._written(number, one[0]) for number in cites)

    def _written(self, number: int, like: str) -> str:
        label, name = self._cited.labels.get(number), self._cited.names.get(number)
        if name and not re.match(_MARK, like):
            return f"（{name.replace(', ', '，')}）" if "（" in like else f"({name})"
        if label:
            return f"【{label}】" if "【" in like else f"<sup>{label}</sup>" if "<sup" in like else f"[{label}]"
        return f"(<{self._cited.addresses[number]}>)"


def _end_of(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    return found.end() if (found := pattern.match(text, start, limit)) else start
