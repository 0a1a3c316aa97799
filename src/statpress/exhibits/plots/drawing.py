"""Draws panels with matplotlib. Lengths are pixels of the SVG at its natural size."""

import math
import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, singledispatch
from statistics import fmean
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from numpy.typing import ArrayLike

from statpress.exhibits import marks
from statpress.exhibits.language import use_language
from statpress.exhibits.plots import thinning
from statpress.exhibits.plots.axes import LINE, AxesLayout, Ticks, choose_ticks
from statpress.exhibits.plots.panel_frames import PanelFrames
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.plots.svg import layer_id, to_svg
from statpress.exhibits.plots.thinning import Floats
from statpress.exhibits.style import COLOURS, DASHES, FONT, FONTS, MATPLOTLIBRC

WIDE, NARROW = (560, 330), (330, 270)
MOST_MARKERS = 200
MOST_NAMES = 12
# Faint marks share this many SVG paths, and darken where the paths overlap.
FAINT_PATHS = 16

_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "ring": "o"}


@cache
def register_font() -> None:
    fontManager.addfont(FONTS / "sans.ttf")


@contextmanager
def default_style() -> Iterator[None]:
    """Applies our style alone, whatever the author's code or matplotlibrc has set."""
    register_font()
    with mpl.rc_context(_settings()), warnings.catch_warnings():
        # The reader's browser sets the text, in a font that has the glyph.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@cache
def _settings() -> "mpl.RcParams":
    settings = mpl.rc_params_from_file(MATPLOTLIBRC)
    settings.update({"text.parse_math": False})
    settings.update({"font.family": [FONT, "DejaVu Sans"], "ytick.alignment": "center"})
    return settings


def draw_panel_frames(subject: PanelFrames) -> str:
    """Returns the SVG of one panel, with a layer for whatever differs between its frames."""
    with default_style(), use_language(subject.language):
        panel = subject.frames[subject.shown]
        size = WIDE if subject.wide else NARROW
        figure, axes = pickle.loads(_blank())
        layers = _layers(subject.frames)
        across, up = _draw_panel(axes, panel, layers, len(subject.frames), size[0])
        ends = [mark.end_label for mark in layers if isinstance(mark, marks.Line)]
        layout = AxesLayout(panel, across, up, ends, size)

        figure.set_size_inches(layout.width / 72, layout.height / 72)
        axes.set_position(layout.position())
        axes.apply_aspect()
        backdrop = layout.svg(axes, _grid(panel))
        _annotate(axes, layers, subject.frames, layout.inner)
        start, _, body = to_svg(figure, shown=subject.shown).removesuffix("</svg>").partition(">")
        # On a phone, the theme makes a plot taller if its height means nothing and suits no rows.
        is_free = not (panel.equal_scales or panel.named_rows) and layout.is_level
        group = '<g class="stretchable">' if subject.wide and is_free else "<g>"
        return f"{start}>{group}{backdrop}{body}</g></svg>"


@cache
def _blank() -> bytes:
    """Returns a pickled figure with bare axes, which is quicker to load than to make."""
    figure = Figure(dpi=72, frameon=False)
    axes = figure.add_axes((0, 0, 1, 1))
    # With a place given, the empty title doesn't measure the ticks to find one.
    axes.set_title("", y=1)
    axes.set_axis_off()
    for axis in (axes.xaxis, axes.yaxis):
        axis.reset_ticks()
    return pickle.dumps((figure, axes))


def matplotlib_figure(plot: Plot) -> Figure:
    """Draws all the panels and the legend on one ordinary figure, for use outside a page."""
    with default_style(), use_language(plot.language):
        columns = min(2, len(plot.panels))
        rows = -(-len(plot.panels) // columns)
        size = (7, 4.4) if columns == 1 else (9, 3.7 * rows)
        figure = Figure(figsize=size, layout="constrained")
        for index, panel in enumerate(plot.panels, start=1):
            axes = figure.add_subplot(rows, columns, index)
            layers = _layers([panel])
            across, up = _draw_panel(axes, panel, layers, 1, (WIDE if columns == 1 else NARROW)[0])
            axes.set_xticks(*across)
            axes.set_yticks(*up)
            axes.minorticks_off()
            axes.xaxis.grid(_grid(panel) == "x")
            axes.yaxis.grid(_grid(panel) == "y")
            axes.set(title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
            _annotate(axes, layers, [panel], 220)
        legend = {
            name: handle
            for axes in figure.axes
            for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if legend:
            fitting = min(3, max(1, int(13 * size[0]) // (8 + max(map(len, legend)))))
            figure.legend(legend.values(), legend, loc="outside upper center", ncols=fitting)
        notes = [
            note
            for p in plot.panels
            for mark in p.marks
            for note in thinning.thinning_notes(mark, p)
        ]
        notes += [panel.note for panel in plot.panels if panel.note]
        if notes:
            figure.supxlabel("\n".join(dict.fromkeys(notes)), fontsize="small")
        return figure


Layers = dict[marks.Mark, list[int]]


def _layers(frames: Sequence[Panel]) -> Layers:
    """Returns each distinct mark once, in drawing order, with the frames that show it."""
    found: dict[tuple[int, bytes], tuple[marks.Mark, list[int]]] = {}
    for index, panel in enumerate(frames):
        for depth, mark in enumerate(panel.marks):
            content = pickle.dumps(mark) if len(frames) > 1 else b""
            found.setdefault((depth, content), (mark, []))[1].append(index)
    layers: Layers = {}
    for _, (mark, showing) in sorted(found.items(), key=lambda item: item[0][0]):
        layers.setdefault(mark, []).extend(showing)
    return layers


@contextmanager
def _layer(axes: Axes, depth: int, showing: list[int], frames: int) -> Iterator[None]:
    """Stacks whatever is drawn inside at `depth`, and tags it with the frames that show it."""
    before = set(axes.get_children())
    yield
    for count, artist in enumerate(a for a in axes.get_children() if a not in before):
        artist.set_zorder(2 + depth / 1e4)
        if len(set(showing)) < frames:
            artist.set_gid(layer_id(showing, f"{depth}-{count}"))


def _draw_panel(
    axes: Axes, panel: Panel, layers: Layers, frames: int, width: int
) -> tuple[Ticks, Ticks]:
    """Draws the marks, and returns the ticks that their limits call for."""
    if panel.x_log:
        axes.set_xscale("log", nonpositive="mask")
    if panel.y_log:
        axes.set_yscale("log", nonpositive="mask")
    for depth, (mark, showing) in enumerate(layers.items()):
        with _layer(axes, depth, showing, frames):
            draw_mark(thinning.on_axes(mark, panel), axes)
    if any(isinstance(mark, marks.Line) and mark.end_label for mark in layers):
        axes.set_xmargin(0.02)
    for name, limits in [("xlim", panel.x_limits), ("ylim", panel.y_limits)]:
        if limits[0] != limits[1]:
            axes.update({name: limits})
    if panel.equal_scales:
        axes.set_aspect("equal", adjustable="box", anchor="SW")
    if panel.x_names:
        axes.set_xticks(range(len(panel.x_names)), panel.x_names)
        axes.set_xlim(-0.6, len(panel.x_names) - 0.4)
    across = choose_ticks(axes.xaxis, 7 if width == WIDE[0] else 5, panel)
    return across, choose_ticks(axes.yaxis, 6, panel)


def _grid(panel: Panel) -> str:
    return "" if marks.Heatmap in map(type, panel.marks) else "x" if panel.named_rows else "y"


def _annotate(axes: Axes, layers: Layers, frames: Sequence[Panel], height: float) -> None:
    """Writes the notes and the lines' end labels, whose places depend on the final limits."""
    to_axes = axes.transData + axes.transAxes.inverted()
    ends = {
        mark: height * min(1, max(0, to_axes.transform(mark.last_point())[1]))
        for mark in layers
        if isinstance(mark, marks.Line) and mark.end_label
    }
    spread: dict[marks.Line, float] = {}
    for index in range(len(frames)):
        spread |= _spread({m: y for m, y in ends.items() if index in layers[m]}, height)
    for depth, (mark, showing) in enumerate(layers.items(), start=len(layers)):
        if isinstance(mark, marks.Note):
            side = -1 if to_axes.transform((mark.x, mark.y))[0] > 0.6 else 1
            text, where, frame_of = mark.text, (mark.x, mark.y), "data"
        elif isinstance(mark, marks.Line) and mark.end_label:
            side = 1
            text, where, frame_of = mark.end_label, (0.99, spread[mark] / height), "axes fraction"
        else:
            continue
        with _layer(axes, depth, showing, len(frames)):
            axes.annotate(
                text,
                where,
                (7 * side, 0),
                xycoords=frame_of,
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                color=COLOURS[mark.colour if isinstance(mark, marks.Line) else "ink"],
            )


def _spread(heights: dict[marks.Line, float], ceiling: float) -> dict[marks.Line, float]:
    """Moves labels apart, as little as keeps their order and a line's room between them."""
    order = sorted(heights, key=heights.__getitem__)
    gap = min(LINE - 2, ceiling / max(1, len(order)))
    # With each label's share of the gaps taken off, this is isotonic regression.
    pools: list[list[float]] = []
    for rank, line in enumerate(order):
        pools.append([heights[line] - rank * gap])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    highest = ceiling - gap * (len(order) - 1)
    bases = [min(highest, max(0, fmean(pool))) for pool in pools for _ in pool]
    return {line: bases[rank] + rank * gap for rank, line in enumerate(order)}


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
    for layer in range(min(FAINT_PATHS, len(ys))):
        x, y = _joined(xs[layer::FAINT_PATHS]), _joined(ys[layer::FAINT_PATHS])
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
