"""The DOIs in a report's text, however they are written, and the words that say which paper each stands for."""

import re
from collections.abc import Sized
from dataclasses import dataclass, replace
from html import unescape
from urllib.parse import unquote

from ods_agent.citations.author_year import may_be_entry
from ods_agent.citations.inline_markdown import ANY_ADDRESS
from ods_agent.core.doi import DOI, bare_doi
from ods_agent.core.errors import ErrorKind, OdsError
from ods_agent.core.keys import REDACTED

_MOST_DOIS = 600
_PLAIN = str.maketrans("‐‑–−", "----", "\u200b\u2060\xad")
_ESCAPE = re.compile(r"\\(?=[\W_])")
_RUN_TOGETHER = re.compile(r"(?<=[,;])(?=(?i:doi:|https?:|10\.\d{4,9}/))")
# No DOI ends at these places, so a space there was the end of a line.
_WRAPPED_START = re.compile(r"(?i)(?:\bdoi\.\s*org/\s*|\bdoi[:：]?\s*)10\.\s*\d{4,9}\s*/\s*|(?<=\s)10\.\d{4,9}/\s+")
_WRAPPED = re.compile(r"(10\.\d{4,9}/\S{1,200}[-(])\s+(?!https?:)(?=[A-Za-z\d])")
_REST = re.compile(r"[./_:;]?\s+(?!(?i:https?:|www\.|doi|pmid|pmc|arxiv|isbn)|10\.\d{4,9}/)[\w.(/-][!-~]{0,100}")
# A year, a word, a file's name, or a volume with its pages.
_NO_REST = re.compile(r"\W*(?:(?:19|20)\d\d(?:-\d\d-\d\d)?|\D*|.*\.[a-z]{2,4}|\S+[:,]\S+)\W*")
_TRAILING_MARKS = re.compile(r"[.,;]?(?:\[[^\[\]]*\])+$")
_PAGE_SUFFIX = re.compile(r"(?:v\d+)?(?:[./](?:full|abstract|e?pdf|html|meta|short))*$")
_AMOUNT = re.compile(r"[\d.]+/(?:[a-z]+|[\d.]{1,7})")  # such as 10.2500/share
_LABEL = re.compile(r"(?i)\bdoi(?:\.org/|\b)")


@dataclass(frozen=True)
class WrittenDoi:
    readings: tuple[str, ...]  # the likeliest first; there are two where it is unclear how far it goes
    words: str = ""  # of its entry
    source: int | None = None
    is_guess: bool = False  # it is part of a site's own address, which may only look like a DOI


def mended(text: str) -> str:
    """Without what Markdown, an address or the end of a line has done to its DOIs."""
    text = _RUN_TOGETHER.sub(" ", _ESCAPE.sub("", unescape(unquote(text))).translate(_PLAIN))
    return _WRAPPED.sub(
        r"\1", _WRAPPED_START.sub(lambda found: "".join(found[0].split()).replace("10.", " 10.", 1), text)
    )


def dois_in(text: str, source: int | None = None) -> list[WrittenDoi]:
    """`source` is the number of the entry that `text` is. Other text does not say which paper is meant."""
    text = mended(text)
    found: dict[str, WrittenDoi] = {}
    done = 0
    for match in DOI.finditer(text):
        before, after = text[max(0, match.start() - 300) : match.start()], text[match.end() : match.end() + 200]
        if REDACTED in match[0] or after.startswith(("…", "...")):
            continue
        address = re.search(r"(?:://|\bwww\.)[^\s<>\[\]]*$", before)
        is_labelled = bool(_LABEL.search(before[-12:]))
        written = _TRAILING_MARKS.sub("", match[0])
        doi = bare_doi(re.split("[?&]|#(?=.)", written)[0] if address or before.endswith("/ ") else written)
        if not doi or (source is None and not is_labelled and _AMOUNT.fullmatch(doi)):
            continue
        readings = [doi, _PAGE_SUFFIX.sub("", doi)] if address else _with_next_line(doi, after, source is not None)
        if doi not in found or found[doi].is_guess:
            words = found[doi].words if doi in found else text[done : match.start()]
            found[doi] = WrittenDoi(tuple(dict.fromkeys(readings)), words, source, bool(address))
        done = match.end()
        refuse_too_many(found)
    if source is None:
        return [replace(one, words="") for one in found.values()]
    if "](" in text:  # a link's words may be the start of its address
        found = {doi: one for doi, one in found.items() if not any(o != doi and o.startswith(doi) for o in found)}
    if len(found) == 1:
        return [replace(one, words=_words(text)) for one in found.values()]
    # Each is described by the words before it, unless those only lead on to a preprint, an erratum or the data.
    return [
        replace(one, words=_words(one.words) if at == 0 or may_be_entry(one.words.lstrip(" .,;>)")) else "")
        for at, one in enumerate(found.values())
    ]


def refuse_too_many(dois: Sized) -> None:
    if len(dois) > _MOST_DOIS:
        raise OdsError(ErrorKind.INVALID_INPUT, f"The report has over {_MOST_DOIS} DOIs. Check it in parts.")


def _with_next_line(doi: str, after: str, in_entry: bool) -> list[str]:
    """A PDF may break a DOI anywhere. A word or a year that follows one is never taken for its rest, nor sent."""
    rest = _REST.match(after)
    if not rest or _NO_REST.fullmatch(rest[0]) or not (in_entry or rest[0].endswith((")", ").", "),"))):
        return [doi]
    whole = bare_doi(doi + "".join(rest[0].split()))
    return [doi, whole] if after[rest.end() :].strip() else [whole, doi]


def _words(text: str) -> str:
    return _LABEL.sub("", ANY_ADDRESS.sub(" ", DOI.sub(" ", text)))[-2_000:]
