"""A chart as inline SVG. Across it, places are percentages, so it fits any width while its letters keep their size."""

import math
from collections.abc import Iterator
from itertools import pairwise

from markupsafe import Markup

from ods_agent.core.text import columns, shorten
from ods_agent.report.results import COLOURS, Chart

_NARROWEST = 300  # pixels, at which all text must still fit
_LETTER, _LINE, _BAR, _PLOT = 7, 18, 14, 170  # pixels
_BESIDE, _WHOLE_LINE = 14, _NARROWEST // _LETTER - 2  # columns of a label


def svg_of(chart: Chart) -> Markup:
    key = []
    for at, series in enumerate(chart.series):
        key.append(_tag("circle", cx=5, cy=at * _LINE + 9, r=5, fill=f"#{COLOURS[at]}"))
        key.append(_text(shorten(series.name, _WHOLE_LINE), 16, at * _LINE + 9, font_weight=600))
    top = len(chart.series) * _LINE + 10
    shapes, bottom = _line(chart, top) if chart.times else _bars(chart, top)
    look = {"width": "100%", "height": bottom, "font_size": 12, "fill": "currentColor"}
    return _tag("svg", Markup().join(key + shapes), class_="chart", role="img", aria_label=chart.title, **look)


def _bars(chart: Chart, y: int) -> tuple[list[Markup], int]:
    """They lie flat, and a label that is too long to stand beside its bars stands above them."""
    widest = max(map(columns, chart.labels))
    left = _room(widest) if widest <= _BESIDE else 0.5
    width = 100 - left - _room(max(len(_figure(number)) for number in chart.numbers))
    low, high = min(0, *chart.numbers), max(0, *chart.numbers)
    zero, shapes = left - width * low / (high - low), []
    for row, label in enumerate(chart.labels):
        if widest <= _BESIDE:
            shapes.append(_text(label, 0, y + len(chart.series) * _BAR / 2))
        else:
            shapes.append(_text(_in_one_line(label), 0, y + _BAR / 2))
            y += _LINE - 2
        for colour, series in zip(COLOURS, chart.series, strict=False):
            length = width * ((value := series.values[row]) or 0) / (high - low)
            box = {"x": _across(zero + min(0, length)), "y": y, "width": _across(abs(length)), "height": _BAR - 1}
            shapes.append(_tag("rect", fill=f"#{colour}", **box))
            shapes.append(_text(_figure(value), _across(zero + max(0, length)), y + _BAR / 2, dx=4, font_size=11))
            y += _BAR
        shapes.append(_rule(zero, y - len(chart.series) * _BAR - 2, zero, y + 1, opacity=0.6))
        y += 6
    return shapes, y


def _line(chart: Chart, top: int) -> tuple[list[Markup], int]:
    """Its points stand as far apart as their dates. A NULL breaks it."""
    ticks, times, bottom = _ticks(min(chart.numbers), max(chart.numbers)), chart.times, top + _PLOT
    half = _room(max(map(len, chart.labels))) / 2
    left = max(half, _room(max(len(_figure(tick, 12)) for tick in ticks)))
    xs = [left + (100 - half - left) * (time - times[0]) / (times[-1] - times[0]) for time in times]

    def up(value: float) -> float:
        return round(bottom - _PLOT * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    shapes = []
    for tick in ticks:
        shapes.append(_rule(left, up(tick), xs[-1], up(tick), opacity=0.15 if tick else 0.6))
        shapes.append(_text(_figure(tick, 12), _across(left), up(tick), dx=-7, text_anchor="end", font_size=11))
    for at in _spaced(xs, 2 * half):
        shapes.append(_rule(xs[at], bottom, xs[at], bottom + 5, opacity=0.6))
        shapes.append(_text(chart.labels[at], _across(xs[at]), bottom + 15, text_anchor="middle", font_size=11))
    for colour, series in zip(COLOURS, chart.series, strict=False):
        points = [None if value is None else (x, up(value)) for x, value in zip(xs, series.values, strict=True)]
        shapes += [_rule(*a, *b, stroke=f"#{colour}", stroke_width=2) for a, b in pairwise(points) if a and b]
        shapes += [_tag("circle", cx=_across(x), cy=y, r=3, fill=f"#{colour}") for x, y in filter(None, points)]
    return shapes, bottom + 26


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that span these."""
    least = max(high - low, abs(high) * 1e-9) / 5
    power = 10.0 ** math.floor(math.log10(least))
    step = next((power * times for times in (1, 2, 5) if power * times >= least), power * 10)
    first = math.floor(low / step)
    return [step * at for at in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _spaced(xs: list[float], room: float) -> Iterator[int]:
    """The labels that have room, from the latest back."""
    free = math.inf
    for at in reversed(range(len(xs))):
        if xs[at] <= free:
            free = xs[at] - room
            yield at


def _in_one_line(label: str) -> str:
    """Its middle goes, since long labels often differ only at their ends."""
    if columns(label) <= _WHOLE_LINE:
        return label
    return shorten(label, _WHOLE_LINE - 14) + shorten(label[::-1], 15)[-2::-1]


def _figure(value: float | None, digits: int = 4) -> str:
    """The table beside it has every digit."""
    if value is None:
        return "NULL"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def _room(letters: int) -> float:
    return 100 * (letters * _LETTER + 10) / _NARROWEST


def _across(percent: float) -> str:
    return f"{percent:.2f}%"


def _rule(x1: float, y1: float, x2: float, y2: float, stroke: str = "currentColor", **look: object) -> Markup:
    return _tag("line", "", x1=_across(x1), y1=y1, x2=_across(x2), y2=y2, stroke=stroke, **look)


def _text(words: str, x: object, y: float, **look: object) -> Markup:
    return _tag("text", words, x=x, y=y + 4, **look)


def _tag(name: str, content: str = "", /, **attributes: object) -> Markup:
    """Whatever is not `Markup` is escaped."""
    pairs = (Markup(' {}="{}"').format(key.strip("_").replace("_", "-"), value) for key, value in attributes.items())
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup().join(pairs), content)
