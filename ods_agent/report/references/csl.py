"""A source in a CSL style, by citeproc-py. Where that falls short of the standard, this makes up for it."""

import re
from datetime import date
from types import SimpleNamespace
from typing import Any

from citeproc import Citation, CitationItem, CitationStylesBibliography, formatter
from citeproc.source.json import CiteProcJSON

from ods_agent.core.cite_styles import load_style
from ods_agent.core.records import Source
from ods_agent.core.text import is_web_address, one_line
from ods_agent.report.references.facts import kind_of, names_of, year_of


class Style:
    def __init__(self, name: str, italic: str) -> None:
        """`italic` is put on both sides of what is so."""
        self._italic = italic
        self._formatter = SimpleNamespace(**vars(formatter.plain) | {"Italic": lambda text: italic + text + italic})
        self._style = load_style(name)
        root = self._style.root
        self._stops_in_quotes = root.get_locale_option("punctuation-in-quote") == "true"
        for number in root.xpath_search("//cs:text[@variable='citation-number']"):  # the list has its own
            number.getparent().remove(number)
        for day in root.xpath_search("//cs:date[@variable][@form]"):  # the library drops a locale's delimiter
            day.set("delimiter", root.get_date(day.get("form")).get("delimiter", ""))

    def format(self, source: Source, day: date | None, *, url: str, doi: str) -> str:
        """With these in place of its address and its DOI."""
        entries = CiteProcJSON([_item(source, day, url, doi)])
        entries["1"] = _with_title_once(entries["1"])
        bibliography = CitationStylesBibliography(self._style, entries, self._formatter)
        bibliography.register(Citation([CitationItem("1")]))
        text = one_line(str(bibliography.bibliography()[0]))
        text = re.sub(rf"(?<=[?!])([{self._italic}”]?)\.|(?<=\.)([{self._italic}”])\.", r"\1\2", text)
        text = re.sub(r"(?<=[A-Za-zÀ-ž]), 等", ", et al", text)  # GB/T 7714 follows the language of the work
        text = re.sub(r"(?<=[A-Za-zÀ-ž\d)]): 卷 ", ": Vol. ", text)
        if not self._stops_in_quotes:
            return text
        return re.sub("”([,.])", r"\1”", re.sub("(?<=[?!]”),", "", text))


def _with_title_once(entry: Any) -> Any:
    """A title that stands in for the author is not repeated in its own place."""
    unsaid = [entry["title"]]

    class Entry(type(entry)):  # type: ignore[misc]
        def __getitem__(self, key: str) -> Any:
            return super().__getitem__(key) if key != "title" else unsaid.pop() if unsaid else None

    return Entry(**entry)


def _item(source: Source, day: date | None, url: str, doi: str) -> dict[str, Any]:
    kind, year = kind_of(source), year_of(source)
    is_online = is_web_address(source.url) and not source.doi
    issued = _date(source.published) if kind.csl == "webpage" else None
    item = {
        "id": "1",
        "type": kind.csl,
        "title": one_line(source.title),
        "author": [_name(*parts) for parts in names_of(source)],
        "issued": issued or (year and {"date-parts": [[year]]}),
        kind.csl_venue: one_line(source.venue),
        "volume": source.volume,
        "issue": source.issue,
        "page": source.pages,
        "DOI": source.doi and doi,
        "URL": is_online and url,
        "accessed": is_online and _date(source.read_on or day),
    }
    return {name: value for name, value in item.items() if value or name == "title"}


def _name(family: str, given: str) -> dict[str, str]:
    if not given[:1].isupper():  # it has no initial
        return {"literal": f"{given} {family}".strip()}
    # Initials that are written together would be taken for one name.
    return {"family": family, "given": " ".join(given) if re.fullmatch("[A-Z]{2,3}", given) else given}


def _date(day: date | None) -> dict[str, Any] | None:
    return {"date-parts": [[day.year, day.month, day.day]]} if day else None
