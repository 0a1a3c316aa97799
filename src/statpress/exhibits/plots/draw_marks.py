"""How each kind of mark is put on matplotlib axes."""

import math
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from statpress.exhibits import marks
from statpress.exhibits.plots import thinning
from statpress.exhibits.plots.thinning import Floats
from statpress.exhibits.style import COLOURS, DASHES

MOST_MARKERS = 200
MOST_NAMES = 12
# Faint marks share this many SVG paths, and darken where the paths overlap.
LAYERS = 16

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "ring": "o"}


@singledispatch
def draw_mark(mark: marks.Mark, axes: Axes) -> None:
    """Adds a mark's artists to the axes."""
    raise TypeError(f"{type(mark).__name__} is not a mark that can be drawn")


@draw_mark.register
def _points(mark: marks.Points, axes: Axes) -> None:
    x, y = _floats(mark.x), _floats(mark.y)
    if x.size > thinning.MOST_DOTS:
        rows = _shade_by_count(mark, x, y, axes)
        dots = replace(mark, x=x[rows], y=y[rows], size=min(4, mark.size), opacity=0.7)
        draw_mark(dots, axes)
    elif x.size > MOST_MARKERS and mark.shape == "circle":
        # A stroke of next to no length, with round caps, is a dot at a tenth of a marker's bytes.
        length = 1e-7 * (x if axes.get_xscale() == "log" else np.nanmax(x) - np.nanmin(x))
        ends = np.stack([x, x + length], axis=1), np.stack([y, y], axis=1)
        _layered(axes, ends[0], ends[1], **_style(mark) | {"label": ""}, linewidth=mark.size)
        axes.plot([], [], "o", **_style(mark))  # For the legend of `Plot.figure`.
    else:
        ring = mark.shape == "ring"
        axes.plot(
            x,
            y,
            **_style(mark),
            linestyle="none",
            marker=_MARKERS[mark.shape],
            markersize=mark.size,
            markerfacecolor="none" if ring else COLOURS[mark.colour],
            markeredgecolor=COLOURS[mark.colour if ring else "paper"],
            markeredgewidth=1.8 if ring else 0.5,
        )


@draw_mark.register
def _line(mark: marks.Line, axes: Axes) -> None:
    style: dict[str, Any] = _style(mark) | {
        "linewidth": mark.width,
        "linestyle": _dashes(mark.dash),
    }
    axes.plot(mark.x, mark.y, **style, drawstyle="steps-post" if mark.step else "default")


@draw_mark.register
def _fan(mark: marks.Fan, axes: Axes) -> None:
    ys, outline = thinning.drawn_curves(np.atleast_2d(_floats(mark.ys)))
    x, faint = _floats(mark.x), min(0.6, max(0.1, 2.5 / math.sqrt(len(ys) or 1)))
    for rows, opacity in [(ys, faint), (outline, 0.6)]:
        style = _style(mark, opacity * mark.opacity)
        _layered(axes, np.broadcast_to(x, rows.shape), rows, **style, linewidth=0.8)


@draw_mark.register
def _band(mark: marks.Band, axes: Axes) -> None:
    x, low, high = _floats(mark.x), _floats(mark.low), _floats(mark.high)
    step: Any = "post" if mark.step else None
    area = axes.fill_between(x, low, high, step=step)
    area.remove()
    # matplotlib writes a lone polygon as a marker, and on a phone markers are not stretched.
    outline = Path.make_compound_path(*area.get_paths())
    axes.add_artist(PathPatch(outline, **_style(mark, 0.18 * mark.opacity), linewidth=0))


@draw_mark.register
def _whiskers(mark: marks.Whiskers, axes: Axes) -> None:
    axes.plot(_pairs(mark.x, mark.x), _pairs(mark.low, mark.high), **_style(mark), linewidth=1.3)


@draw_mark.register
def _bins(mark: marks.Bins, axes: Axes) -> None:
    edges, heights = _floats(mark.edges), _floats(mark.heights)
    axes.stairs(heights, edges, fill=True, **_style(mark, 0.75 * mark.opacity), linewidth=0)
    if 1 < heights.size <= 100:
        x, tops = edges[1:-1], np.minimum(heights[:-1], heights[1:])
        axes.plot(_pairs(x, x), _pairs(0 * tops, tops), color=COLOURS["paper"], linewidth=0.8)


@draw_mark.register
def _bars(mark: marks.Bars, axes: Axes) -> None:
    positions = np.arange(len(mark.names))
    place, count = mark.place
    height = 0.68 / count
    middles = positions + height * (place - (count - 1) / 2)
    axes.barh(middles, _floats(mark.values), height=height, **_style(mark))
    axes.set_yticks(positions, mark.names)
    axes.yaxis.set_inverted(True)


@draw_mark.register
def _estimates(mark: marks.Estimates, axes: Axes) -> None:
    rows = np.arange(len(mark.names), dtype=float)
    style: dict[str, Any] = _style(mark) | {"label": ""}
    axes.plot(_pairs(mark.low, mark.high), _pairs(rows, rows), **style, linewidth=2)
    axes.plot(_floats(mark.x), rows, "o", **_style(mark), markersize=7)
    axes.set_yticks(rows, mark.names)
    axes.set_ylim(len(rows) - 0.5, -0.5)


@draw_mark.register
def _boxes(mark: marks.Boxes, axes: Axes) -> None:
    x, ys, style = _floats(mark.x)[:, None], np.atleast_2d(_floats(mark.ys)), _style(mark)
    # Each stroke lists its corners: a side of the box, and one of the five heights.
    for sides, heights, width in [
        ([-1, 1, 1, -1, -1], [1, 1, 3, 3, 1], 1.3),
        ([0, 0, np.nan, 0, 0], [0, 1, 2, 3, 4], 1.3),
        ([-1, 1], [2, 2], 3),
    ]:
        across = _joined(x + mark.width / 2 * np.array(sides))
        axes.plot(across, _joined(ys[:, heights]), **style, linewidth=width, solid_capstyle="butt")
        style["label"] = ""


@draw_mark.register
def _rug(mark: marks.Rug, axes: Axes) -> None:
    x = thinning.drawn_ticks(mark.x, log=axes.get_xscale() == "log")
    ticks = _pairs(x, x), np.tile([0, 0.035, np.nan], x.size)
    axes.plot(*ticks, transform=axes.get_xaxis_transform(), **_style(mark), linewidth=1)


@draw_mark.register
def _rule(mark: marks.Rule, axes: Axes) -> None:
    style = _style(mark) | {"linewidth": 1.3, "linestyle": _dashes(mark.dash)}
    if mark.x is not None:
        axes.axvline(mark.x, **style)
    if mark.y is not None:
        axes.axhline(mark.y, **style)


@draw_mark.register
def _note(mark: marks.Note, axes: Axes) -> None:
    """Notes wait until the limits are known; see `drawing`."""


@draw_mark.register
def _heatmap(mark: marks.Heatmap, axes: Axes) -> None:
    values = _floats(mark.values)
    low, high = np.nanmin(values), np.nanmax(values)
    strength = np.nan_to_num(0.06 + 0.5 * (values - low) / ((high - low) or 1))
    rows, columns = values.shape
    _tint(axes, np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5, strength, mark.colour)
    for row, texts in enumerate(mark.texts):
        for column, text in enumerate(texts):
            axes.text(column, row, text, ha="center", va="center")
    for row, column in mark.marked:
        outline = Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, clip_on=False)
        outline.set(edgecolor=COLOURS["orange"], linewidth=2.5)
        axes.add_patch(outline)
    for axis, names in [(axes.xaxis, mark.columns), (axes.yaxis, mark.rows)]:
        stride = math.ceil(len(names) / (MOST_NAMES if axis is axes.yaxis else MOST_NAMES // 2))
        axis.set_ticks(range(0, len(names), stride), names[::stride])
    axes.yaxis.set_inverted(True)


def _shade_by_count(mark: marks.Points, x: Floats, y: Floats, axes: Axes) -> thinning.Rows:
    """Draws small cells that darken with their count of points, and returns the outlying rows."""
    logs = [axes.get_xscale() == "log", axes.get_yscale() == "log"]
    scaled = (np.log(v) if log else v for v, log in zip([x, y], logs, strict=True))
    counts, edges, outlying = thinning.density_cells(*scaled)
    strength = np.where(counts, 0.45 + 0.55 * np.log1p(counts) / np.log1p(counts.max()), 0)
    across, up = (np.exp(edge) if log else edge for edge, log in zip(edges, logs, strict=True))
    # Otherwise the axes would end at the last cell, and cut the most extreme dots in half.
    axes.use_sticky_edges = False
    _tint(axes, across, up, strength.T, mark.colour)
    return outlying


def _tint(axes: Axes, x_edges: Any, y_edges: Any, strength: Floats, colour: str) -> None:
    """Draws cells of one colour and varying opacity, which read on any background."""
    pixels = np.empty((*strength.shape, 4))
    pixels[..., :3], pixels[..., 3] = to_rgb(COLOURS[colour]), strength
    axes.pcolormesh(x_edges, y_edges, pixels, rasterized=strength.size > 600, antialiased=False)


def _layered(axes: Axes, xs: Floats, ys: Floats, label: str, **style: Any) -> None:
    for layer in range(min(LAYERS, len(ys))):
        x, y = _joined(xs[layer::LAYERS]), _joined(ys[layer::LAYERS])
        name = label if layer == 0 else ""
        axes.plot(x, y, label=name, solid_capstyle="round", snap=False, **style)


def _joined(rows: Floats) -> Floats:
    """Joins the rows into one path, with a NaN for the gap after each."""
    return np.column_stack([rows, np.full(len(rows), np.nan)]).ravel()


def _pairs(starts: ArrayLike, ends: ArrayLike) -> Floats:
    return _joined(np.column_stack([starts, ends]))


def _style(mark: marks.Mark, opacity: float | None = None) -> dict[str, Any]:
    alpha = round(mark.opacity if opacity is None else opacity, 3)
    return {"color": COLOURS[mark.colour], "alpha": alpha, "label": mark.label}


def _dashes(dash: marks.Dash) -> Any:
    return (0, DASHES[dash]) if DASHES[dash] else "solid"


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=float)
