"""The things that a plot is made of. Each is data only; `drawing` turns them into ink.

A mark with a `label` appears in the plot's key. Labels are plain text, never TeX.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from datetime import date, timedelta
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statpress.errors import StatpressError, suggest
from statpress.exhibits.style import COLOURS

Colour = Literal["blue", "orange", "green", "purple", "sky", "gold", "grey", "ink"]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Shape = Literal["circle", "square", "diamond", "ring"]

_COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "gold", "sky", "ink")
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")


def series_style(index: int) -> tuple[Colour, Dash]:
    """A look for the index-th of several lines, told apart by dash as well as by colour."""
    return _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]


@dataclass(frozen=True, eq=False)
class Mark:
    _: KW_ONLY
    label: str = ""
    colour: Colour = "blue"
    opacity: float = 1.0

    def __post_init__(self) -> None:
        if self.colour not in COLOURS:
            raise StatpressError(f"{self.colour!r} is not a colour", suggest(self.colour, COLOURS))
        # Plain copies: later edits to the data can't reach them, and drawing needs no pandas.
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is ArrayLike or field.name in ("x", "y"):
                _refuse_times(value, f"{type(self).__name__}'s {field.name}")
            if field.type is ArrayLike:
                value = np.array(value, dtype=float, ndmin=1, order="C")
            elif field.type == Sequence[str]:
                value = [str(name) for name in value]
            object.__setattr__(self, field.name, value)

    def values_along(self, axis: str) -> NDArray[np.float64]:
        """The coordinates that the mark reaches on the "x" or the "y" axis."""
        names = ("x", "edges") if axis == "x" else ("y", "ys", "low", "high", "heights")
        arrays = [np.ravel(np.asarray(getattr(self, name, ()), dtype=float)) for name in names]
        return np.concatenate(arrays)


def _refuse_times(values: ArrayLike, name: str) -> None:
    """NumPy would turn them into counts of microseconds."""
    array = np.asarray(values)
    if array.dtype.kind in "mM" or isinstance(next(array.flat, None), date | timedelta):
        hint = "give numbers, such as the years or the days since the start; or use matplotlib"
        raise StatpressError(f"{name} has dates or times, which a mark can't draw", hint)


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """A scatter. `size` is a point's diameter in pixels."""

    x: ArrayLike
    y: ArrayLike
    size: float = 6.5
    shape: Shape = "circle"


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A curve; with `step`, a staircase that holds each y until the next x.

    `end_label` is written beside the right-hand end, clear of the other lines' labels.
    """

    x: ArrayLike
    y: ArrayLike
    width: float = 2.0
    dash: Dash = "solid"
    step: bool = False
    end_label: str = ""

    def last_point(self) -> tuple[float, float]:
        """The right-hand end."""
        x, y = np.asarray(self.x, dtype=float), np.asarray(self.y, dtype=float)
        last = np.argmax(np.where(np.isfinite(x) & np.isfinite(y), x, -np.inf))
        return float(x[last]), float(y[last])


@dataclass(frozen=True, eq=False)
class Fan(Mark):
    """Many faint curves over the same x: one for each row of `ys`."""

    x: ArrayLike
    ys: ArrayLike


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """A tinted area between two curves."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    step: bool = False


@dataclass(frozen=True, eq=False)
class Whiskers(Mark):
    """A vertical interval at each x."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike


@dataclass(frozen=True, eq=False)
class Bins(Mark):
    """Touching bars, with one more edge than there are heights."""

    edges: ArrayLike
    heights: ArrayLike


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A horizontal bar for each name, the first on top."""

    names: Sequence[str]
    values: ArrayLike


@dataclass(frozen=True, eq=False)
class Rug(Mark):
    """A tick on the x axis for each observation."""

    x: ArrayLike


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line right across the panel: vertical at `x`, or horizontal at `y`."""

    x: float | None = None
    y: float | None = None
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Note(Mark):
    """Text beside a point, on the side that faces the middle of the panel."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False)
class Heatmap(Mark):
    """A grid whose cells darken with `values`, the first row on top.

    `texts` are written in the cells, and the `marked` (row, column) cells are outlined. Many rows
    or columns get only some of their names.
    """

    values: ArrayLike
    rows: Sequence[str]
    columns: Sequence[str]
    texts: Sequence[Sequence[str]] = ()
    marked: Sequence[tuple[int, int]] = ()
