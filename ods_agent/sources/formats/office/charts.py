"""A DrawingML chart, as slides, documents and workbooks hold it: its titles, and its saved values as a table."""

import re
from contextlib import suppress
from typing import NamedTuple

from ods_agent.sources.formats import writing
from ods_agent.sources.formats.office.packages import Element, local_name, parsed
from ods_agent.sources.formats.sheets.numbers import shown
from ods_agent.sources.formats.signs import shifted, spelled

_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|general', re.I)
_MOST_COLUMNS = 30  # series that share few points would make a wider table mostly of gaps

Points = dict[int, str]  # by their index, since an empty point is not listed


class _Series(NamedTuple):
    axis: str  # the title of its categories
    categories: Points
    columns: list[tuple[str, Points]]


def chart_blocks(part: bytes) -> list[str]:
    """The blocks of an outline for a part such as `charts/chart1.xml`. None, if it has no saved values."""
    space = parsed(part or b"<missing/>")
    chart = _Chart(space)
    tables: list[_Series] = []
    for series in chart.series():
        if tables and tables[-1].categories == series.categories and len(tables[-1].columns) < _MOST_COLUMNS:
            tables[-1].columns.extend(series.columns)
        else:
            tables.append(series)
    rows = [row for table in tables for row in _table(table)]
    titles = [space.find("{*}chart/{*}title"), *space.iterfind("{*}chart/{*}plotArea/{*}axis/{*}title")]
    return list(filter(None, [*(writing.paragraph(_text(title)) for title in titles), *rows])) if rows else []


def _table(series: _Series) -> list[str]:
    filled = sorted({at for _, points in series.columns for at in points})
    names = series.categories or {at: str(at + 1) for at in filled}
    rows = [[names.get(at, ""), *(points.get(at, "") for _, points in series.columns)] for at in filled]
    header = [series.axis, *(name for name, _ in series.columns)]
    return writing.table([header, *rows], has_header=True) if rows else []


class _Chart:
    def __init__(self, space: Element) -> None:
        self._space = space
        self._from_1904 = _is_on(space.find("{*}date1904"))
        self._axes = {_value(axis, "{*}axId"): axis for axis in space.iter("{*}catAx", "{*}dateAx", "{*}valAx")}

    def series(self) -> list[_Series]:
        plots = self._space.iterfind("{*}chart/{*}plotArea/*")
        data = {data.get("id"): data for data in self._space.iterfind("{*}chartData/{*}data")}
        return [series for plot in plots for series in self._plot(plot)] + [
            self._newer(series, data[key])
            for series in self._space.iter("{*}series")
            if (key := _value(series, "{*}dataId")) in data and series.get("hidden") not in ("1", "true")
        ]

    def _plot(self, plot: Element) -> list[_Series]:
        across, up, *_ = [self._axes.get(axis.get("val", "")) for axis in plot.iterfind("{*}axId")] + [None, None]
        across_title, unit = (_text(axis.find("{*}title")) if axis is not None else "" for axis in (across, up))
        across_code = _own_format(across) or ("d" if across is not None and local_name(across) == "dateAx" else "")
        # An axis may round its marks, so it says only that values are percentages.
        is_percent = "%" in _LITERAL.sub("", _own_format(up)) and _value(plot, "{*}grouping") != "percentStacked"
        shared_labels, found = plot.find("{*}dLbls"), []
        for number, series in enumerate(plot.iterfind("{*}ser"), 1):
            parts = {local_name(part): part for part in series}
            labels, values = parts.get("dLbls", shared_labels), parts.get("val", parts.get("yVal"))
            name = _text(parts.get("tx")) or f"Series {number}"
            shows_shares = labels is not None and _is_on(labels.find("{*}showPercent"))
            shown = self._points(values, "" if shows_shares else _own_format(labels), "%" * is_percent)
            columns = [
                (f"{name} ({unit})" if unit and unit != name else name, shown),
                (f"{name} (size)", self._points(parts.get("bubbleSize"))),
                (f"{name} (%)", self._shares(values, _own_format(labels)) if shows_shares else {}),
                (f"{name} (label)", self._labels(series)),
            ]
            categories = self._points(parts.get("cat", parts.get("xVal")), otherwise=across_code)
            found.append(_Series(across_title, categories, [column for column in columns if column[1]]))
        return found

    def _newer(self, series: Element, data: Element) -> _Series:
        """Waterfalls, funnels and the other kinds of Office 2016."""
        name = _text(series.find("{*}tx")) or "Series"
        columns = [(name, self._points(values)) for values in data.iterfind("{*}numDim")]
        return _Series("", self._points(data.find("{*}strDim")), columns)

    def _labels(self, series: Element) -> Points:
        """What the author typed beside single points, or took from a range of cells."""
        typed = (label for label in series.iterfind("{*}dLbls/{*}dLbl") if label.find(".//{*}fld") is None)
        texts = {int(_value(label, "{*}idx") or 0): _text(label.find("{*}tx")) for label in typed}
        return self._points(series.find("{*}extLst//{*}datalabelsRange")) | {at: t for at, t in texts.items() if t}

    def _shares(self, values: Element | None, code: str) -> Points:
        with suppress(ValueError, ZeroDivisionError):
            sizes = {at: abs(float(text)) for at, text, _ in _listed(values)}
            total = sum(sizes.values())
            return {at: self._shown(str(size / total), code if "%" in code else "0%") for at, size in sizes.items()}
        return {}

    def _points(self, source: Element | None, chosen: str = "", otherwise: str = "") -> Points:
        """In the format that was `chosen` for them, or else their own, or else `otherwise`."""
        if source is None:
            return {}
        levels = list(source.iter("{*}lvl"))
        if next(source.iter("{*}numCache", "{*}numLit", "{*}numDim"), None) is not None:
            saved = source.findtext(".//{*}formatCode") or (levels[0].get("formatCode", "") if levels else "")
            fallback = saved if saved.lower() not in ("", "general") else otherwise
            return {at: self._shown(text, chosen or own or fallback) for at, text, own in _listed(source)}
        names, *groups = [{at: text for at, text, _ in _listed(level)} for level in levels or [source]]
        for group in groups:  # a group's name is listed only at its first point
            current = ""
            for at in sorted(names.keys() | group.keys()):
                current = group.get(at, current)
                names[at] = f"{current} {names.get(at, '')}".strip()
        return names

    def _shown(self, text: str, code: str) -> str:
        try:
            number = float(text)
        except ValueError:  # such as #N/A
            return text
        if code == "%":
            return f"{number * 100:.12g}%"
        if "d" in (letters := _LITERAL.sub("", code).lower()):  # the order of day and month follows the viewer
            code = "yyyy-mm-dd h:mm" if "h" in letters else "yyyy-mm-dd"
        return shown(number, code, from_1904=self._from_1904).strip()


def _listed(source: Element | None) -> list[tuple[int, str, str]]:
    """Each point's index, value and number format."""
    points = () if source is None else source.iter("{*}pt")
    return [
        (int(point.get("idx", 0)), text, point.get("formatCode", ""))
        for point in points
        if (text := (point[0].text if len(point) else point.text))
    ]


def _text(holder: Element | None) -> str:
    if holder is None:
        return ""
    words = []
    for node in holder.iter("{*}p", "{*}br", "{*}t", "{*}v"):
        look = node.getprevious() if local_name(node) == "t" else None
        if look is None:
            words.append(node.text or " " if local_name(node) == "t" else f" {node.text or ''}")
        elif look.get("strike", "noStrike") == "noStrike":
            words.append(shifted(node.text or "", look.get("baseline", "0")))
    return spelled("".join(words)).strip()


def _own_format(holder: Element | None) -> str:
    """The number format of an axis or of labels, unless they follow the cells."""
    found = None if holder is None else holder.find("{*}numFmt")
    code = "" if found is None or found.get("sourceLinked") in ("1", "true") else found.get("formatCode", "")
    return "" if code.lower() == "general" else code


def _value(holder: Element, path: str) -> str:
    found = holder.find(path)
    return "" if found is None else found.get("val", "")


def _is_on(flag: Element | None) -> bool:
    return flag is not None and flag.get("val", "1") in ("1", "true")
