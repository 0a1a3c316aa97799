"""Draws panels with matplotlib. Lengths are pixels of the SVG at its natural size."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from statistics import fmean

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from statpress.exhibits.language import use_language
from statpress.exhibits.marks import Heatmap, Line, Mark, Note
from statpress.exhibits.plots.axes import LINE, AxesLayout, Ticks, choose_ticks
from statpress.exhibits.plots.draw_marks import draw_mark
from statpress.exhibits.plots.panel_frames import PanelFrames
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.plots.svg import layer_id, to_svg
from statpress.exhibits.plots.thinning import on_axes, thinning_notes
from statpress.exhibits.style import COLOURS, FONT, FONTS, MATPLOTLIBRC

WIDE, NARROW = (560, 330), (330, 270)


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
        ends = [mark.end_label for mark in layers if isinstance(mark, Line)]
        layout = AxesLayout(panel, across, up, ends, size)

        figure.set_size_inches(layout.width / 72, layout.height / 72)
        axes.set_position(layout.position())
        axes.apply_aspect()
        backdrop = layout.svg(axes, _grid(panel))
        _annotate(axes, layers, subject.frames, layout.inner)
        start, _, marks = to_svg(figure, shown=subject.shown).removesuffix("</svg>").partition(">")
        # On a phone, the theme makes a plot taller if its height means nothing and suits no rows.
        is_free = not (panel.equal_scales or panel.named_rows) and layout.is_level
        group = '<g class="stretchable">' if subject.wide and is_free else "<g>"
        return f"{start}>{group}{backdrop}{marks}</g></svg>"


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
        notes = [note for p in plot.panels for mark in p.marks for note in thinning_notes(mark, p)]
        notes += [panel.note for panel in plot.panels if panel.note]
        if notes:
            figure.supxlabel("\n".join(dict.fromkeys(notes)), fontsize="small")
        return figure


Layers = dict[Mark, list[int]]


def _layers(frames: Sequence[Panel]) -> Layers:
    """Returns each distinct mark once, in drawing order, with the frames that show it."""
    found: dict[tuple[int, bytes], tuple[Mark, list[int]]] = {}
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
            draw_mark(on_axes(mark, panel), axes)
    if any(isinstance(mark, Line) and mark.end_label for mark in layers):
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
    return "" if Heatmap in map(type, panel.marks) else "x" if panel.named_rows else "y"


def _annotate(axes: Axes, layers: Layers, frames: Sequence[Panel], height: float) -> None:
    """Writes the notes and the lines' end labels, whose places depend on the final limits."""
    to_axes = axes.transData + axes.transAxes.inverted()
    ends = {
        mark: height * min(1, max(0, to_axes.transform(mark.last_point())[1]))
        for mark in layers
        if isinstance(mark, Line) and mark.end_label
    }
    spread: dict[Line, float] = {}
    for index in range(len(frames)):
        spread |= _spread({m: y for m, y in ends.items() if index in layers[m]}, height)
    for depth, (mark, showing) in enumerate(layers.items(), start=len(layers)):
        if isinstance(mark, Note):
            side = -1 if to_axes.transform((mark.x, mark.y))[0] > 0.6 else 1
            text, where, frame_of = mark.text, (mark.x, mark.y), "data"
        elif isinstance(mark, Line) and mark.end_label:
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
                color=COLOURS[mark.colour if isinstance(mark, Line) else "ink"],
            )


def _spread(heights: dict[Line, float], ceiling: float) -> dict[Line, float]:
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
