"""The grid, baseline and tick labels of a finished panel.

matplotlib's own ticks can follow later changes to the axes, and take over half of a plot's time.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from statpress.exhibits.style import COLOURS
from statpress.exhibits.ticks import Ticks

TICK_LENGTH = 3.5


def draw_frame(axes: Axes, across: Ticks, up: Ticks, grid: str) -> None:
    """`grid` is the axis whose ticks get lines: "x", "y" or neither. Lengths are pixels."""
    axes.set_axis_off()
    (left, bottom), (right, top) = axes.bbox.get_points()
    xs = [axes.transData.transform((x, axes.get_ylim()[0]))[0] for x in across.values]
    ys = [axes.transData.transform((axes.get_xlim()[0], y))[1] for y in up.values]

    lines = [(x, bottom, x, top) for x in xs] if grid == "x" else []
    lines += [(left, y, right, y) for y in ys] if grid == "y" else []
    _strokes(axes, lines, "grid", depth=0)
    ticks = [(x, bottom, x, bottom - TICK_LENGTH) for x in xs]
    _strokes(axes, [(left, bottom, right, bottom), *ticks], "grey", depth=1)

    def write(x: float, y: float, text: str, align: Any) -> None:
        x, y = axes.transAxes.inverted().transform((x, y))
        axes.text(x, y, text, transform=axes.transAxes, ha=align, color=COLOURS["faint"])

    for x, label in zip(xs, across.labels, strict=True):
        write(x, bottom - 20, label, "center")
    for y, label in zip(ys, up.labels, strict=True):
        write(left - 5, y - 4.3, label, "right")


def _strokes(axes: Axes, ends: list[tuple[Any, Any, Any, Any]], colour: str, depth: int) -> None:
    points = np.array([[(x, y), (to_x, to_y), (np.nan, np.nan)] for x, y, to_x, to_y in ends])
    x, y = axes.transAxes.inverted().transform(points.reshape(-1, 2)).T
    style: dict[str, Any] = {"color": COLOURS[colour], "linewidth": 0.8, "clip_on": False}
    axes.add_artist(Line2D(x, y, transform=axes.transAxes, zorder=depth, **style))
