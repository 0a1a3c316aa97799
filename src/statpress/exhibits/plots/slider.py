"""A figure that the reader moves. Python computes every frame; the page only picks one."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from statpress.errors import StatpressError, suggest
from statpress.exhibits.formula_text import label_text
from statpress.exhibits.numbers import plain
from statpress.exhibits.plots.plot import Limits, Panel, Plot, have_same_axes
from statpress.exhibits.plots.user_figure import UserFigure, render_frames

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Drawn: TypeAlias = "Plot | Figure | Axes"
Value = TypeVar("Value")
MOST_FRAMES = 100


@dataclass(frozen=True, eq=False, repr=False)
class Slider:
    """The frames of a moving figure and its control. `values` and `readouts` have a text each."""

    frames: Sequence[Plot] | Sequence[UserFigure]
    label: str
    values: Sequence[str]
    readouts: Sequence[str]
    start: int
    button: bool

    def __repr__(self) -> str:
        return f"<Slider: {self.label}, {len(self.frames)} frames>"

    def _repr_svg_(self) -> str:
        return self.frames[self.start]._repr_svg_()


def slider(
    draw: Callable[[Value], "Drawn | tuple[Drawn, str]"],
    values: Iterable[Value],
    *,
    label: str,
    start: Value | None = None,
    button: bool = False,
) -> Slider:
    """Makes a figure that the reader moves, with a frame for each value and axes that keep still.

    Parameters
    ----------
    draw : callable
        Takes a value. Returns a plot or a new matplotlib figure, alone or paired with a read-out:
        a sentence with the frame's numbers.
    values : iterable
        From 1 to 100 of them.
    label : str
        The name of the control.
    start : optional
        The value shown first, in print and without JavaScript. By default, the first.
    button : bool
        Whether the control is a button that steps to the next frame.

    Returns
    -------
    Slider
        End a cell with it to show it.

    Examples
    --------
    >>> import statpress as sp
    >>> x = [1, 2, 2, 3, 5, 8]
    >>> sp.slider(lambda bins: sp.histogram(x, bins=bins).plot(), [2, 4, 8], label="Bins")
    <Slider: Bins, 3 frames>
    """
    values = list(values)
    if not 1 <= len(values) <= MOST_FRAMES:
        raise StatpressError(f"a slider takes 1 to {MOST_FRAMES} values, not {len(values)}")
    first = 0 if start is None else _position(start, values)
    pairs = [_drawn(draw(value)) for value in values]
    return Slider(
        _frames([figure for figure, _ in pairs]),
        label_text(label),
        [plain(float(value), 4) if isinstance(value, Real) else str(value) for value in values],
        [label_text(readout) for _, readout in pairs],
        first,
        button,
    )


def _drawn(frame: "Drawn | tuple[Drawn, str]") -> tuple[Any, str]:
    """Returns a frame and its read-out, and closes its figure, since pyplot warns of over 20."""
    drawn, readout = frame if isinstance(frame, tuple) else (frame, "")
    pyplot, figure = sys.modules.get("matplotlib.pyplot"), getattr(drawn, "figure", None)
    if pyplot and isinstance(figure, pyplot.Figure):
        pyplot.close(figure)
    return drawn, readout


def _position(start: Any, values: list[Any]) -> int:
    """Finds `start` among the values, even 0.3 in np.arange(0.1, 0.6, 0.1)."""
    for index, value in enumerate(values):
        are_floats = isinstance(value, float) and isinstance(start, int | float)
        if math.isclose(value, start, rel_tol=1e-12) if are_floats else value == start:
            return index
    raise StatpressError(f"start={start!r} is not among the values", suggest(start, values))


def _frames(figures: list[Any]) -> Sequence[Plot] | Sequence[UserFigure]:
    if all(isinstance(figure, Plot) for figure in figures):
        if len({len(plot.panels) for plot in figures}) > 1:
            raise StatpressError("every frame of a slider needs the same number of panels")
        by_place = map(_with_same_limits, zip(*(plot.panels for plot in figures), strict=True))
        by_frame = zip(figures, zip(*by_place, strict=True), strict=True)
        return [replace(plot, panels=list(panels)) for plot, panels in by_frame]
    if all(hasattr(figure, "figure") and not isinstance(figure, Plot) for figure in figures):
        return render_frames([figure.figure for figure in figures])
    raise StatpressError(
        "a slider's function must return a plot each time, or a matplotlib figure each time",
        "end it with `return fit.plot()` or `return fig`",
    )


def _with_same_limits(frames: Sequence[Panel]) -> Sequence[Panel]:
    if not have_same_axes(frames):
        return frames
    x = _widest([frame.x_limits for frame in frames])
    y = _widest([frame.y_limits for frame in frames])
    return [replace(frame, x_limits=x, y_limits=y) for frame in frames]


def _widest(limits: list[Limits]) -> Limits:
    lows, highs = zip(*limits, strict=True)
    return None if None in lows else min(lows), None if None in highs else max(highs)
