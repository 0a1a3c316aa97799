"""A panel's ticks, grid and axis labels: where they go, and their SVG. Lengths are pixels.

matplotlib's own ticks can follow later changes to the axes, and take most of a plot's time.
"""

import datetime as dt
import math
import re
import textwrap
from collections.abc import Sequence
from html import escape
from importlib import import_module
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import (
    FixedLocator,
    Formatter,
    LogLocator,
    MaxNLocator,
    PercentFormatter,
    ScalarFormatter,
)

from statpress.exhibits.dates import as_days, as_moment
from statpress.exhibits.language import current_language, number_symbols
from statpress.exhibits.marks import Heatmap
from statpress.exhibits.numbers import GROUP_FROM, date, num, plain, power_of_ten
from statpress.exhibits.plots.plot import Panel
from statpress.exhibits.plots.thinning import Floats
from statpress.exhibits.style import COLOURS

# Characters that fit side by side, for each tick that the axis has room for.
ROOM = 6
TICK_LENGTH = 3.5
# Room for a character and a line of text, allowing for a phone, where the text is enlarged.
CHARACTER, LINE = 7.2, 17
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f]")


class Ticks(NamedTuple):
    values: list[float]
    labels: list[str]

    def wrapped(self, characters: int) -> "Ticks":
        return Ticks(self.values, [textwrap.fill(text, max(4, characters)) for text in self.labels])

    def extent(self) -> tuple[int, int]:
        """Returns the most characters in a line of a label, and the most lines."""
        labels = [text.split("\n") for text in self.labels] or [[""]]
        return max(len(line) for lines in labels for line in lines), max(map(len, labels))


def choose_ticks(axis: Axis, most: int, panel: Panel) -> Ticks:
    """Returns at most about `most` round ticks, unless a mark has named its own."""
    locator = axis.get_major_locator()
    if isinstance(locator, FixedLocator):
        values = list(locator())
        return Ticks(values, list(axis.get_major_formatter().format_ticks(values)))
    low, high = sorted(axis.get_view_interval())
    name = "x" if isinstance(axis, XAxis) else "y"
    if panel.has_dates(name):
        return _date_ticks(low, high, most, panel.values_along(name))
    values = _log_ticks(low, high, most) if axis.get_scale() == "log" else []
    if len(values) > 1:
        labels = _log_labels(values)
    else:
        # There is no model of 1.5 terms, nor a bin of 0.5 rows.
        is_whole = 2 <= high - low <= most and np.array_equal(
            drawn := panel.values_along(name), drawn.round()
        )
        for count in range(most, 1, -1):
            even = MaxNLocator(count, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high)
            labels = _even_labels(values := _within(even, low, high))
            if name == "y" or sum(map(len, labels)) <= most * ROOM:
                break
    return Ticks(values, labels)


def _date_ticks(low: float, high: float, most: int, drawn: Floats) -> Ticks:
    """Returns ticks at round times, labelled no more finely than they differ."""
    if 10 < high - low <= 75:
        # matplotlib would start again on each 1st. These are even, and fall on weekly data.
        first = math.floor(np.fmin.reduce(drawn, initial=high))
        values = _within(np.arange(low + (first - low) % 7, high + 1, 7).round(), low, high)
    else:
        dates: Any = import_module("matplotlib.dates")
        locator = dates.AutoDateLocator(dt.UTC, minticks=2, maxticks=12)
        ends = (as_moment(end).replace(tzinfo=dt.UTC) for end in (low, high))
        found = dates.num2date(locator.tick_values(*ends), dt.UTC)
        values = _within(as_days(found, "ticks"), low, high)
    moments = list(map(as_moment, values))
    if any(each.time() != dt.time() for each in moments):
        clock = "%H:%M:%S" if any(each.second for each in moments) else "%H:%M"
        labels = [f"{each:{clock}}\n{date(each.date(), short=True)}" for each in moments]
    elif any(each.day > 1 for each in moments):
        labels = [date(each, short=True) for each in moments]
    else:
        length = 7 if any(each.month > 1 for each in moments) else 4
        labels = [each.isoformat()[:length] for each in moments]
    widest = Ticks(values, labels).extent()[0]
    stride = max(1, math.ceil(len(labels) * max(widest, ROOM - 1) / (most * ROOM + 8)))
    return Ticks(values[::stride], labels[::stride])


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    decades = math.log10(high / low)
    multiples = (1,) if decades > 2.5 else (1, 3) if decades > 1.5 else (1, 2, 5)
    locator = LogLocator(subs=multiples, numticks=most + 2 if decades > 2.5 else 99)
    return _within(locator.tick_values(low, high), low, high)


def _within(values: object, low: float, high: float) -> list[float]:
    ticks = np.asarray(values, dtype=float)
    near = np.isclose(ticks, low, 1e-12, 0) | np.isclose(ticks, high, 1e-12, 0)
    return [float(tick) for tick in ticks[near | ((low <= ticks) & (ticks <= high))]]


def _log_labels(values: list[float]) -> list[str]:
    powers = np.log10(values)
    if np.allclose(powers, powers.round()) and (powers.min() < -3.5 or powers.max() > 6.5):
        return [power_of_ten(round(power)) for power in powers]
    return [_short(value, value) for value in values]


def _even_labels(values: list[float]) -> list[str]:
    step = values[1] - values[0] if len(values) > 1 else 1
    largest = max(map(abs, values), default=0)
    if largest < 1e-4 or (largest >= 1e6 and step > largest / 1000):
        return [_short(round(value / step) * step, largest) for value in values]
    decimals = max(0, -math.floor(math.log10(step * 1.001)))
    return [num(value, decimals, group=largest >= GROUP_FROM) for value in values]


def _short(value: float, beside: float) -> str:
    """Writes a value in the unit that suits the value `beside` it."""
    for power, suffix in [(9, "bn"), (6, "M")]:
        if value and 10**power <= abs(beside) < 10 ** (power + 4):
            # A billion is another number in most other languages.
            unit = suffix if current_language().startswith("en") else f"×{power_of_ten(power)}"
            return plain(value / 10**power) + unit
    return plain(value)


def localise_ticks(all_axes: Sequence[Axes]) -> None:
    """Gives matplotlib's own numbers on an author's axes the page's decimal sign."""
    sign = number_symbols().decimal
    for axis in (axis for axes in all_axes for axis in (axes.xaxis, axes.yaxis)):
        formatter = axis.get_major_formatter()
        if sign != "." and isinstance(formatter, ScalarFormatter | PercentFormatter):
            axis.set_major_formatter(_DecimalSignFormatter(formatter, sign))


class _DecimalSignFormatter(Formatter):
    def __init__(self, formatter: Formatter, sign: str) -> None:
        self._formatter, self._sign = formatter, sign

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._formatter(x, pos).replace(".", self._sign)

    def set_locs(self, locs: list[float]) -> None:
        self._formatter.set_locs(locs)

    def get_offset(self) -> str:
        return self._formatter.get_offset().replace(".", self._sign)


class AxesLayout:
    """The margins that hold a panel's labels, with `ends` at the right of axes `inner` high."""

    def __init__(
        self, panel: Panel, across: Ticks, up: Ticks, ends: Sequence[str], size: tuple[int, int]
    ) -> None:
        self.width = width = size[0]
        self._heading = textwrap.wrap(panel.y_label, int(width / CHARACTER))
        self._footing = textwrap.wrap(panel.x_label, int(width / CHARACTER) - 8)
        self._up = up.wrapped(int((width * 0.45 - 12) / CHARACTER))
        self._left = 12 + CHARACTER * self._up.extent()[0]
        self._right = min(width * 0.35, 14 + CHARACTER * max(map(len, ends), default=0))
        if panel.has_dates("x"):
            self._right = max(self._right, CHARACTER * across.extent()[0] / 2 - 10)

        # Names along the foot wrap, or lean if a word is wider than its column.
        is_grid = any(isinstance(mark, Heatmap) for mark in panel.marks)
        room = int((width - self._left - self._right) / max(1, len(across.labels)) / CHARACTER)
        is_named = is_grid or bool(panel.x_names)
        words = " ".join(across.labels).split()
        self._leaning = is_named and any(len(word) > room for word in words)
        self._across = across.wrapped(room) if is_named and not self._leaning else across
        longest, lines = self._across.extent()
        reach = round(0.6 * CHARACTER * longest) if self._leaning else 0
        self._left = max(self._left, min(width * 0.45, reach))
        self._bottom = 13 + reach + LINE * (lines + len(self._footing))

        bars = max((len(mark.names) for mark in panel.named_rows), default=0)
        row = LINE * max(self._up.extent()[1], len(panel.named_rows))
        self.inner = (row + 9) * bars or max(size[1] - 76, row * len(up.labels) if is_grid else 0)
        self.height = 12 + LINE * len(self._heading) + self.inner + self._bottom

    @property
    def is_level(self) -> bool:
        """Whether no label leans."""
        return not self._leaning

    def position(self) -> tuple[float, float, float, float]:
        """Returns the axes' left, bottom, width and height, as shares of the whole."""
        left, right = self._left / self.width, self._right / self.width
        return left, self._bottom / self.height, 1 - left - right, self.inner / self.height

    def svg(self, axes: Axes, grid: str) -> str:
        """Returns what lies behind the marks. `grid` is the axis whose ticks get lines, if any."""
        (left, bottom), (right, top) = ((x, self.height - y) for x, y in axes.bbox.get_points())
        x_start, y_start = axes.get_xlim()[0], axes.get_ylim()[0]
        xs = [axes.transData.transform((x, y_start))[0] for x in self._across.values]
        ys = [self.height - axes.transData.transform((x_start, y))[1] for y in self._up.values]

        lines = [(x, bottom, x, top) for x in xs] if grid == "x" else []
        lines += [(left, y, right, y) for y in ys] if grid == "y" else []
        ticks = [(x, bottom, x, bottom + TICK_LENGTH) for x in xs]
        parts = [
            f'<path d="M0 0H{self.width}V{self.height}H0z" style="fill: {COLOURS["paper"]}"/>',
            _strokes(lines, "grid"),
            _strokes([(left, bottom, right, bottom), *ticks], "grey"),
        ]
        for x, words in zip(xs, self._across.labels, strict=True):
            parts.append(self._below(x, bottom, words))
        for y, words in zip(ys, self._up.labels, strict=True):
            first = y + 4.3 - LINE * words.count("\n") / 2
            parts.append(_label(left - 5, first, words, "end", "faint"))
        # Level text above the axis is easier to read than text turned on its side.
        parts.append(_label(0, 13, "\n".join(self._heading), "start"))
        foot = self.height - 6 - LINE * (len(self._footing) - 1)
        parts.append(_label((left + right) / 2, foot, "\n".join(self._footing), "middle"))
        return "".join(parts)

    def _below(self, x: float, y: float, words: str) -> str:
        if not self._leaning:
            return _label(x, y + 20, words, "middle", "faint")
        turn = f"translate({x + 4:.1f} {y + 14:.1f}) rotate(-45)"
        return f'<g transform="{turn}">{_label(0, 0, words, "end", "faint")}</g>'


def _label(x: float, y: float, words: str, anchor: str, colour: str = "ink") -> str:
    """Returns lines of text whose first baseline is `y` from the top."""
    size = mpl.rcParams["font.size"]
    style = f"font-size: {size:g}px; text-anchor: {anchor}; fill: {COLOURS[colour]}"
    return "".join(
        f'<text style="{style}" x="{x:.1f}" y="{y + LINE * row:.1f}">{line}</text>'
        for row, line in enumerate(escape(_CONTROL.sub(" ", words), quote=False).split("\n"))
        if line
    )


def _strokes(ends: Sequence[tuple[float, float, float, float]], colour: str) -> str:
    path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*stroke) for stroke in ends)
    style = f"fill: none; stroke: {COLOURS[colour]}; stroke-width: 0.8; stroke-linecap: square"
    return f'<path d="{path}" style="{style}"/>' if path else ""
