"""Charts as SVG, for a page or as a file. Dashes and markers tell lines apart, so they can be printed in grey."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple
from xml.etree import ElementTree

_FONT, _LEADING, _MARGIN = 12, 15, 8
_COLOURS = ("#059669", "#d55e00", "#2b83d0", "#b5569a")
_DASHES = ("none", "7 4", "2 3", "9 3 2 3")
_MARKERS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l4 5l-4 5l-4-5z",
    "m0 4.5l4.5-8h-9z",
)
_MOST_MARKERS = 25
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Axis(NamedTuple):
    """An axis from 0 to the first round number that is at least `most`."""

    label: str
    most: float
    format: str = "{:,.0f}"
    least_step: float = 1

    def ticks(self) -> list[float]:
        steps = (self.least_step * size * 10**power for power in count() for size in (1, 2, 5))
        step = next(step for step in steps if 5 * step >= self.most - 1e-9)
        return [step * number for number in range(max(math.ceil(self.most / step - 1e-9), 1) + 1)]


def share_axis(label: str) -> Axis:
    return Axis(label, 1, "{:.0%}", 0.2)


class Line(NamedTuple):
    name: str
    points: Sequence[tuple[float, float]]
    intervals: Sequence[tuple[float, float]] = ()
    """The low and high end for each point."""
    is_guide: bool = False
    """It is no data, and is drawn thin and without markers."""


class Band(NamedTuple):
    name: str
    low: float
    high: float


class LineChart(NamedTuple):
    title: str
    description: str
    x: Axis
    y: Axis
    lines: Sequence[Line]
    band: Band | None = None
    first_style: int = 0
    """Which colour and marker the first line has, so that it can match a line of another chart."""

    def svg(self, *, as_file: bool = False, height: int = 240) -> str:
        """Return the chart with a plot that is `height` tall. A file has a white ground and shows its title."""
        drawing, xs, ys = _Drawing(480, self.title, self.description, as_file), self.x.ticks(), self.y.ticks()
        left = 2 * _LEADING + _width(self.y.format.format(ys[-1]))
        right, top = drawing.width - 28, drawing.bottom + _MARGIN
        bottom = top + height

        def place(x: float, y: float) -> tuple[float, float]:
            return round(left + (right - left) * x / xs[-1], 1), round(bottom - height * y / ys[-1], 1)

        if self.band:
            drawing.band(left, place(0, self.band.high)[1], right, place(0, self.band.low)[1])
        for tick in ys:
            drawing.rule(f"M{left} {(y := place(0, tick)[1])}H{right}", faint=True)
            drawing.rule(f"M{left} {y}h-4")
            drawing.text(left - 7, y + 4, self.y.format.format(tick), "end")
        drawing.rule(f"M{left} {top}V{bottom}")
        label = drawing.text(-(top + bottom) / 2, _LEADING, self.y.label, "middle")
        label.set("transform", "rotate(-90)")
        drawing.x_axis(self.x, left, right, bottom)
        for style, line in enumerate(self.lines, self.first_style):
            places = [place(*point) for point in line.points]
            for (x, _), (low, high) in zip(line.points, line.intervals, strict=False):
                (at, start), (_, end) = place(x, low), place(x, high)
                drawing.add("path", d=f"M{at} {start}V{end}m-3 0h6M{at - 3:g} {start}h6", stroke=_colour(style))
            drawing.add("polyline", points=" ".join(f"{x},{y}" for x, y in places), **drawing.stroke(line, style))
            if not line.is_guide:
                drawing.markers(places if len(places) <= _MOST_MARKERS else places[-1:], style)
        self._draw_legend(drawing, left)
        return drawing.finished()

    def _draw_legend(self, drawing: "_Drawing", left: float) -> None:
        """A lone line needs no entry, since the axis names it."""
        entries: list[Line | Band] = [*(self.lines if len(self.lines) > 1 else ()), *filter(None, [self.band])]
        x, y = left, drawing.bottom + _LEADING
        for style, entry in enumerate(entries, self.first_style):
            if x > left and x + 36 + _width(entry.name) > drawing.width:
                x, y = left, drawing.bottom + _LEADING
            if isinstance(entry, Band):
                drawing.band(x, y - 9, x + 30, y + 1)
            else:
                drawing.add("path", d=f"M{x} {y - 4}h30", **drawing.stroke(entry, style))
                drawing.markers([] if entry.is_guide else [(x + 15, y - 4)], style)
            drawing.paragraph(x + 36, y, entry.name, drawing.width - x - 36)
            x += 36 + _width(entry.name) + 12


class Interval(NamedTuple):
    name: str
    estimate: float | None
    low: float
    high: float
    figures: str
    """What stands to the right of it."""


class IntervalChart(NamedTuple):
    """A row for each interval, with a dot at its estimate."""

    title: str
    description: str
    x: Axis
    rows: Sequence[Interval]

    def svg(self, *, as_file: bool = False) -> str:
        names = min(max(_width(row.name) for row in self.rows), 240)
        left, top = names + 2 * _MARGIN, self.x.ticks()[-1]
        right = left + 280
        width = right + 16 + max(_width(row.figures) for row in self.rows) + _MARGIN
        drawing = _Drawing(width, self.title, self.description, as_file)
        start = y = drawing.bottom + _MARGIN

        def place(x: float) -> float:
            return round(left + (right - left) * x / top, 1)

        for row in self.rows:
            end = drawing.paragraph(left - _MARGIN, y + _LEADING, row.name, names, "end") + _MARGIN
            middle, low, high = (y + end) / 2, place(row.low), place(row.high)
            drawing.rule(f"M{left} {middle}H{right}", faint=True)
            whiskers = f"M{low} {middle}H{high}m0-4v8M{low} {middle - 4}v8"
            drawing.add("path", d=whiskers, stroke=_colour(0), stroke_width=2)
            drawing.markers([] if row.estimate is None else [(place(row.estimate), middle)], 0)
            drawing.text(right + 16, middle + 4, row.figures)
            y = end
        for tick in self.x.ticks():
            drawing.rule(f"M{place(tick)} {start}V{y}", faint=True)
        drawing.x_axis(self.x, left, right, y)
        return drawing.finished()


Chart = LineChart | IntervalChart


class _Drawing:
    """An SVG element that grows downwards. On a page, it takes the colour of the text around it."""

    def __init__(self, width: float, title: str, description: str, as_file: bool) -> None:
        self.width, self.bottom, self._ink = width, 0.0, "#000" if as_file else "currentColor"
        self._root = ElementTree.Element("svg", {"class": "chart", "role": "img", "fill": "none"})
        self._root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": str(_FONT)}
        self.add("title").text, self.add("desc").text = _plain(title), _plain(description)
        if as_file:
            self._root.set("xmlns", "http://www.w3.org/2000/svg")
            self.add("rect", width="100%", height="100%", fill="#fff")
            for line in _wrapped(title, 0.9 * (width - 2 * _MARGIN)):
                self.text(_MARGIN, max(self.bottom, _MARGIN) + _LEADING, line).set("font-weight", "bold")
            self.bottom += _MARGIN

    def add(self, tag: str, **attributes: object) -> ElementTree.Element:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self._root, tag, named)

    def text(self, x: float, y: float, text: str, anchor: str = "start") -> ElementTree.Element:
        element = self.add("text", x=f"{x:g}", y=f"{y:g}", fill=self._ink, text_anchor=anchor)
        element.text, self.bottom = _plain(text), max(self.bottom, y)
        return element

    def paragraph(self, x: float, y: float, text: str, width: float, anchor: str = "start") -> float:
        """Write text on as many lines as it needs, and return the last one's baseline."""
        lines = list(_wrapped(text, width))
        for number, line in enumerate(lines):
            self.text(x, y + number * _LEADING, line, anchor)
        return y + (len(lines) - 1) * _LEADING

    def rule(self, path: str, *, faint: bool = False) -> None:
        self.add("path", d=path, stroke=self._ink, stroke_opacity=0.15 if faint else 0.7)

    def band(self, left: float, top: float, right: float, bottom: float) -> None:
        outline = f"M{left} {top}H{right}V{bottom}H{left}z"
        self.add("path", d=outline, fill="#e08a00", fill_opacity=0.25, stroke="#e08a00")

    def stroke(self, line: Line, style: int) -> dict[str, object]:
        if line.is_guide:
            return {"stroke": self._ink, "stroke_opacity": 0.6, "stroke_dasharray": "3 3"}
        return {"stroke": _colour(style), "stroke_width": 2, "stroke_dasharray": _DASHES[style % len(_DASHES)]}

    def markers(self, places: Sequence[tuple[float, float]], style: int) -> None:
        if places:
            shape = _MARKERS[style % len(_MARKERS)]
            self.add("path", d="".join(f"M{x} {y}{shape}" for x, y in places), fill=_colour(style))

    def x_axis(self, axis: Axis, left: float, right: float, y: float) -> None:
        ticks = axis.ticks()
        self.rule(f"M{left} {y}H{right}")
        for tick in ticks:
            self.rule(f"M{(x := round(left + (right - left) * tick / ticks[-1], 1))} {y}v4")
            self.text(x, y + 17, axis.format.format(tick), "middle")
        self.paragraph((left + right) / 2, y + 34, axis.label, right - left, "middle")
        self.bottom += 4

    def finished(self) -> str:
        width, height = math.ceil(self.width), math.ceil(self.bottom + _MARGIN)
        self._root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        return ElementTree.tostring(self._root, encoding="unicode")


def _colour(style: int) -> str:
    return _COLOURS[style % len(_COLOURS)]


def _plain(text: str) -> str:
    return " ".join(_NOT_IN_XML.sub(" ", text).split())


def _width(text: str) -> int:
    """Return a generous width for text, since the reader's font is not known."""

    def share_of_em(letter: str) -> float:
        if letter in "MW@%mw" or unicodedata.east_asian_width(letter) in "WF":
            return 1
        return 0.35 if letter in " ,.:;()fijlrt" else 0.62 if letter.isascii() and not letter.isupper() else 0.8

    return math.ceil(_FONT * sum(map(share_of_em, text)))


def _wrapped(text: str, width: float) -> Iterator[str]:
    """Yield the lines of a text. A word is broken only where it is wider than a whole line."""
    line = ""
    for letter in _plain(text):
        if line and _width(line + letter) > width:
            head, space, tail = line.rpartition(" ")
            done, line = (head, tail) if space and letter != " " else (line, "")
            yield done
        line = (line + letter).lstrip()
    yield line
