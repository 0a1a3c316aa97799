"""The paper, grid, baseline and axis labels of a finished panel, as SVG. Lengths are pixels.

matplotlib's own ticks can follow later changes to the axes, and take most of a plot's time.
"""

from collections.abc import Sequence
from html import escape

import matplotlib as mpl
from matplotlib.axes import Axes

from statpress.exhibits.style import COLOURS
from statpress.exhibits.ticks import Ticks

TICK_LENGTH = 3.5


def frame(axes: Axes, across: Ticks, up: Ticks, grid: str) -> str:
    """`grid` is the axis whose ticks get lines: "x", "y" or neither."""
    width, height = axes.figure.bbox.size
    (left, bottom), (right, top) = ((x, height - y) for x, y in axes.bbox.get_points())
    x_start, y_start = axes.get_xlim()[0], axes.get_ylim()[0]
    xs = [axes.transData.transform((x, y_start))[0] for x in across.values]
    ys = [height - axes.transData.transform((x_start, y))[1] for y in up.values]

    lines = [(x, bottom, x, top) for x in xs] if grid == "x" else []
    lines += [(left, y, right, y) for y in ys] if grid == "y" else []
    ticks = [(x, bottom, x, bottom + TICK_LENGTH) for x in xs]
    parts = [
        f'<path d="M0 0H{width:g}V{height:g}H0z" style="fill: {COLOURS["paper"]}"/>',
        _strokes(lines, "grid"),
        _strokes([(left, bottom, right, bottom), *ticks], "grey"),
    ]
    for x, words in zip(xs, across.labels, strict=True):
        parts.append(label(x, bottom + 20, words, "middle", "faint"))
    for y, words in zip(ys, up.labels, strict=True):
        parts.append(label(left - 5, y + 4.3, words, "end", "faint"))
    return "".join(parts)


def label(x: float, y: float, words: str, anchor: str, colour: str = "ink") -> str:
    """`y` is that of the baseline, from the top."""
    size = mpl.rcParams["font.size"]
    style = f"font-size: {size:g}px; text-anchor: {anchor}; fill: {COLOURS[colour]}"
    line = escape(" ".join(words.split()), quote=False)
    return f'<text style="{style}" x="{x:.1f}" y="{y:.1f}">{line}</text>'


def _strokes(ends: Sequence[tuple[float, float, float, float]], colour: str) -> str:
    path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*stroke) for stroke in ends)
    style = f"fill: none; stroke: {COLOURS[colour]}; stroke-width: 0.8; stroke-linecap: square"
    return f'<path d="{path}" style="{style}"/>' if path else ""
