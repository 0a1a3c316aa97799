"""The marks that a plot is made of: points, lines, bars and so on. Each holds data only.

A mark with a `label` appears in the plot's legend. Labels may hold TeX between dollar signs,
and coordinates may be dates. pandas arguments are paired by their labels, and the rest by position.
"""

import sys
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statpress.errors import StatpressError, suggest
from statpress.exhibits.dates import as_days
from statpress.exhibits.formula_text import label_text, label_texts
from statpress.exhibits.style import COLOURS

Colour = Literal["blue", "orange", "green", "purple", "sky", "gold", "grey", "ink"]
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
Shape = Literal["circle", "square", "diamond", "ring"]

_COLOURS: tuple[Colour, ...] = ("blue", "orange", "green", "purple", "gold", "sky", "ink")
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")
_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "ring")
_ALONG = {"x": ("x", "edges"), "y": ("y", "ys", "low", "high", "heights")}


def series_shape(index: int) -> Shape:
    """Returns a shape for one of several groups of points, to go with its colour."""
    return _SHAPES[index % len(_SHAPES)]


def series_style(index: int) -> tuple[Colour, Dash]:
    """Returns a colour and a dash for one of several lines, so that either tells them apart."""
    return _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]


@dataclass(frozen=True, eq=False)
class Mark:
    """The base of all marks, with the keyword arguments that each one takes.

    Parameters
    ----------
    label : str
        The mark's name in the legend. Marks with the same label share an entry.
    colour : {"blue", "orange", "green", "purple", "sky", "gold", "grey", "ink"}
        "ink" is the colour of the page's text.
    opacity : float
        From 0 to 1.
    tex : bool
        Whether its texts may hold TeX. Names in a Series, an Index or an array never do.
    """

    _: KW_ONLY
    label: str = ""
    colour: Colour = "blue"
    opacity: float = 1.0
    tex: bool = field(default=True, repr=False)
    # The axes, of "x" and "y", on which the coordinates were given as dates.
    dated: frozenset[str] = field(default=frozenset(), repr=False)

    # Groups of arguments whose items go together, each with the axis that they lie along.
    _PAIRED: ClassVar[Sequence[dict[str, int]]] = ()

    def __post_init__(self) -> None:
        if self.colour not in COLOURS:
            raise StatpressError(f"{self.colour!r} is not a colour", suggest(self.colour, COLOURS))
        given = {each.name: getattr(self, each.name) for each in fields(self)}
        for axes in self._PAIRED:
            given |= _aligned(given, axes, type(self).__name__)
        for axis, names in _ALONG.items():
            for name in filter(given.__contains__, names):
                if (days := as_days(given[name], f"{type(self).__name__}'s {name}")) is not None:
                    given |= {name: days, "dated": given["dated"] | {axis}}
        # Plain copies: later edits to the data can't reach them, and drawing needs no pandas.
        for each in fields(self):
            value = given[each.name]
            if each.type is ArrayLike:
                if as_days(value, f"{type(self).__name__}'s {each.name}") is not None:
                    raise StatpressError(f"{type(self).__name__}'s {each.name} can't be dates")
                value = np.array(value, dtype=float, ndmin=1, order="C")
            elif each.type == Sequence[str]:
                value = label_texts(value, self.tex)
            elif each.name in ("label", "end_label", "text"):
                value = value and label_text(value, self.tex)
            given[each.name] = value
        # The texts are now plain, and a copy must not read them again.
        vars(self).update(given, tex=False)

    def values_along(self, axis: str) -> NDArray[np.float64]:
        """Returns the coordinates that the mark reaches on the "x" or the "y" axis."""
        arrays = [np.ravel(np.asarray(getattr(self, n, ()), dtype=float)) for n in _ALONG[axis]]
        return np.concatenate(arrays)


def _aligned(given: dict[str, Any], axes: dict[str, int], mark: str) -> dict[str, Any]:
    """Returns the pandas arguments among `axes`, each in the order of the first one's labels."""
    pd = sys.modules.get("pandas")
    labels = {
        name: given[name].axes[axis]
        for name, axis in axes.items()
        if pd and isinstance(given[name], pd.Series | pd.DataFrame) and given[name].ndim > axis
    }
    if not pd or not labels:
        return {}
    first, order = next(iter(labels.items()))
    unlabelled = [name for name in axes if name not in labels and np.ndim(given[name])]
    for name in unlabelled:
        # In `Bars(names, series)` or `Line(other.index, series)`, the items may be the labels.
        if name in ("names", "rows", "columns") or isinstance(given[name], pd.Index):
            items = pd.Index(given[name])
            counts_rows = isinstance(items, pd.RangeIndex) or isinstance(order, pd.RangeIndex)
            if not counts_rows and _is_reordering(items, order):
                first, order = name, items
                unlabelled.remove(name)
                break
    differing = [name for name, own in labels.items() if not own.equals(order)]
    for name in differing:
        if not _is_reordering(labels[name], order):
            cause = f"{mark}'s {first} and {name} have different or repeated row labels"
        elif unlabelled:
            cause = (
                f"{mark}'s {first} and {name} differ in order, and {unlabelled[0]} has no labels"
            )
        else:
            continue
        hint = f"take them from the same rows, or add `.to_numpy()` to {name} to pair by position"
        raise StatpressError(cause, hint)
    return {name: given[name].reindex(order, axis=axes[name]) for name in differing}


def _is_reordering(labels: Any, other: Any) -> bool:
    is_one_to_one = len(labels) == len(other) and labels.is_unique and other.is_unique
    return bool(is_one_to_one and labels.nlevels == other.nlevels and labels.isin(other).all())


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """A scatter. Over 5,000 points are shaded by density, and the outlying ones stay dots.

    Parameters
    ----------
    x, y : array_like
        Two Series are paired by label. To pair two sorted samples, give arrays.
    size : float
        A point's diameter in pixels.
    shape : {"circle", "square", "diamond", "ring"}

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"x": [3, 1, 2], "y": [30, 10, 20]})
    >>> Points(rows["x"].sort_values(), rows["y"]).y
    array([10., 20., 30.])
    """

    x: ArrayLike
    y: ArrayLike
    size: float = 6.5
    shape: Shape = "circle"

    _PAIRED = ({"x": 0, "y": 0},)


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """A curve through points, in the order of `x` as given.

    Parameters
    ----------
    x, y : array_like
    width : float
        In pixels.
    dash : {"solid", "dashed", "dotted", "dashdot"}
    step : bool
        Whether to draw a staircase that holds each y until the next x.
    end_label : str
        Text beside the right-hand end, clear of the other lines' labels.
    """

    x: ArrayLike
    y: ArrayLike
    width: float = 2.0
    dash: Dash = "solid"
    step: bool = False
    end_label: str = ""

    _PAIRED = ({"x": 0, "y": 0},)

    def last_point(self) -> tuple[float, float]:
        """Returns the right-hand end."""
        x, y = np.asarray(self.x, dtype=float), np.asarray(self.y, dtype=float)
        last = np.argmax(np.where(np.isfinite(x) & np.isfinite(y), x, -np.inf))
        return float(x[last]), float(y[last])


@dataclass(frozen=True, eq=False)
class Fan(Mark):
    """Faint curves over the same `x`, one for each row of `ys`.

    Of more than 1,000, the most extreme are drawn with an evenly spaced selection of the rest,
    so the tails look heavier than they are. The legend says so.
    """

    x: ArrayLike
    ys: ArrayLike

    _PAIRED = ({"x": 0, "ys": 1},)


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """A tinted area from `low` to `high` at each `x`; with `step`, between two staircases."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    step: bool = False

    _PAIRED = ({"x": 0, "low": 0, "high": 0},)


@dataclass(frozen=True, eq=False)
class Whiskers(Mark):
    """A vertical interval from `low` to `high` at each `x`."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike

    _PAIRED = ({"x": 0, "low": 0, "high": 0},)


@dataclass(frozen=True, eq=False)
class Bins(Mark):
    """A histogram's bars, with one more of the `edges` than there are `heights`.

    The heights go from left to right. A Series whose labels are intervals is put in their order.
    """

    edges: ArrayLike
    heights: ArrayLike

    def __post_init__(self) -> None:
        # `value_counts` puts the fullest bin first.
        labels = getattr(self.heights, "index", None)
        if "interval" in repr(getattr(labels, "dtype", "")):
            object.__setattr__(self, "heights", self.heights.sort_index())  # type: ignore[union-attr]
        super().__post_init__()


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A horizontal bar of length `values` for each of `names`, the first on top.

    Several sets of bars share their names' rows by `place`: (0, 2) is the first of two.
    """

    names: Sequence[str]
    values: ArrayLike
    place: tuple[int, int] = (0, 1)

    _PAIRED = ({"names": 0, "values": 0},)

    def values_along(self, axis: str) -> NDArray[np.float64]:
        return np.append(0.0, self.values) if axis == "x" else np.empty(0)


@dataclass(frozen=True, eq=False)
class Estimates(Mark):
    """A point at `x` within an interval from `low` to `high`, for each of `names` from the top."""

    names: Sequence[str]
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike

    _PAIRED = ({"names": 0, "x": 0, "low": 0, "high": 0},)

    def values_along(self, axis: str) -> NDArray[np.float64]:
        return np.ravel([self.x, self.low, self.high]) if axis == "x" else np.empty(0)


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """A box plot at each `x`. A row of `ys` has three quartiles between the whiskers' ends."""

    x: ArrayLike
    ys: ArrayLike
    width: float = 0.6


@dataclass(frozen=True, eq=False)
class Rug(Mark):
    """A tick on the x axis for each value of `x`. Over 1,000 are merged where they overlap."""

    x: ArrayLike


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """A line right across the panel: vertical at `x`, or horizontal at `y`."""

    x: float | None = None
    y: float | None = None
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Note(Mark):
    """`text` beside the point (`x`, `y`), on the side that faces the middle of the panel."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False)
class Heatmap(Mark):
    """A grid whose cells darken with their values, the first row on top. Missing ones are blank.

    Parameters
    ----------
    values : 2-D array_like
    rows, columns : sequence of str
        Their names. A large grid shows only some of them.
    texts : 2-D sequence of str
        What to write in the cells.
    marked : sequence of (int, int)
        The row and column of each cell to outline.
    """

    values: ArrayLike
    rows: Sequence[str]
    columns: Sequence[str]
    texts: Sequence[Sequence[str]] = ()
    marked: Sequence[tuple[int, int]] = ()

    _PAIRED = ({"rows": 0, "values": 0}, {"columns": 0, "values": 1})
