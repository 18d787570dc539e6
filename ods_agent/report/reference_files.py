"""The cited sources for a reference manager, as BibTeX or RIS."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import count
from unicodedata import normalize
from urllib.parse import quote

from ods_agent.core.records import Source
from ods_agent.core.text import file_name, is_web_address, one_line
from ods_agent.language import say
from ods_agent.report.exports import NothingToSaveError
from ods_agent.report.references.entries import cautions_of
from ods_agent.report.references.facts import is_reference, kind_of, names_of, year_of
from ods_agent.report.sharing import SharedRun, scrubbed

_LATEX = {sign: f"\\{sign}" for sign in "%&#_$"} | {
    sign: f"\\text{name}{{}}"
    for sign, name in zip("\\{}~^", "backslash braceleft braceright asciitilde asciicircum".split(), strict=True)
}


def references_file(run: SharedRun, form: str) -> str:
    """`form` is bib or ris."""
    report, keys, entries = run.report, set[str](), list[str]()
    for source in report.marked_sources():
        if source.cited and is_reference(source):
            notes = [say(report.language, "retracted")] * source.retracted + cautions_of(source, report.language)
            url, day = "", None
            if is_web_address(source.url):
                url, day = quote(scrubbed(source.url), safe="%/:?#[]@!$&()*+,;="), source.read_on or report.day
            else:
                notes.append(file_name(source.url))
            source.title = run.pathless(source.title)
            entries += (_bibtex if form == "bib" else _ris)(source, _key(source, keys), url, day, "; ".join(notes))
    if not entries:
        raise NothingToSaveError(run.folder, "cites no source")
    return "\n".join(entries)


def _key(source: Source, taken: set[str]) -> str:
    """In ASCII, which every TeX takes."""
    name = normalize("NFKD", (names_of(source) or [(source.title, "")])[0][0]).lower()
    stem = (re.sub("[^a-z0-9]", "", name)[:20] or "source") + str(year_of(source) or "")
    taken.add(key := next(key for n in count(1) if (key := stem if n == 1 else f"{stem}-{n}") not in taken))
    return key


def _bibtex(source: Source, key: str, url: str, day: date | None, note: str) -> Iterator[str]:
    def name(family: str, given: str) -> str:
        """Braces keep a name whole, and a comma or an "and" within it from parting it."""
        parts = filter(None, map(_latex, (family, given)))
        return ", ".join(f"{{{p}}}" if not given or re.search(r"(?i),|\band\b", p) else p for p in parts)

    fields = {
        "author": " and ".join(name(*parts) for parts in names_of(source)),
        "title": f"{{{_latex(source.title)}}}",  # or a style would change its capitals
        kind_of(source).bibtex_venue: _latex(source.venue),
        "year": year_of(source),
        "volume": _latex(source.volume),
        "number": _latex(source.issue),
        "pages": re.sub(r"(?<=\w)[-–](?=\w)", "--", _latex(source.pages)),
        "doi": re.sub(r"[\\{}\s]", lambda sign: quote(sign[0]), source.doi),  # like the address, it is not LaTeX
        "url": url,
        "urldate": day,
        "note": _latex(note),
    }
    yield f"@{kind_of(source).bibtex}{{{key},"
    yield from (f"  {field} = {{{value}}}," for field, value in fields.items() if value)
    yield "}\n"


def _latex(text: str) -> str:
    """BibTeX counts even escaped braces, so only a pair may be written as such. Ligatures are kept apart."""
    pieces = re.split(r"\{([^{}]*)\}", one_line(text))
    escaped = ["".join(_LATEX.get(sign, sign) for sign in piece) for piece in pieces]
    text = "".join(f"\\{{{piece}\\}}" if at % 2 else piece for at, piece in enumerate(escaped))
    return re.sub(r"([-'])(?=\1)|[?!`](?=`)", r"\g<0>{}", text)


def _ris(source: Source, key: str, url: str, day: date | None, note: str) -> Iterator[str]:
    first, *last = re.split("[-–]+", source.pages, maxsplit=1)
    fields = [
        ("TY", kind_of(source).ris),
        ("ID", key),
        *(("AU", ", ".join(filter(None, parts))) for parts in names_of(source)),
        ("TI", source.title),
        (kind_of(source).ris_venue, source.venue),
        ("PY", year_of(source)),
        ("VL", source.volume),
        ("IS", source.issue),
        ("SP", first),
        ("EP", "".join(last)),
        ("DO", source.doi),
        ("UR", url),
        ("Y2", day and f"{day:%Y/%m/%d}"),
        ("N1", note),
    ]
    yield from (f"{tag}  - {one_line(str(value))}" for tag, value in fields if value)
    yield "ER  - \n"
