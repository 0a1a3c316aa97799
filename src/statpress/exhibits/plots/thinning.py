"""Which of a mark's rows are drawn one by one, and what the legend says of the rest."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from statpress.exhibits.marks import Fan, Mark, Points, Rug
from statpress.exhibits.numbers import num
from statpress.exhibits.plots.plot import Panel

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
M = TypeVar("M", bound=Mark)

# Marks beyond these counts add bytes, but nothing that the eye can see.
MOST_DOTS, MOST_CURVES, MOST_TICKS = 5000, 1000, 1000
# The grid that counts a crowd, and the most points in 9 by 9 cells that are still sparse.
CELLS, SPARSE = (160, 100), 12
OUTLIERS = 100


def thinning_notes(mark: Mark, panel: Panel) -> list[str]:
    """Returns a phrase for each way in which the mark is drawn other than row by row."""
    if not isinstance(mark, Points | Rug | Fan):
        return []
    notes, total, count = [], _count(mark), _count(on_axes(mark, panel))
    written = num(count, 0)
    if isinstance(mark, Points) and count > MOST_DOTS:
        notes.append(f"Shading shows the density of {written} points; outlying ones are dots")
    if isinstance(mark, Rug) and count > MOST_TICKS:
        notes.append(f"{written} ticks, merged where they overlap")
    if isinstance(mark, Fan) and count > MOST_CURVES:
        notes.append(f"{MOST_CURVES} of {written} curves are drawn, including the most extreme")
    if count < total:
        hidden = f"{num(total - count, 0)} of {num(total, 0)}"
        notes.append(f"Not shown, being missing or off the axes: {hidden}")
    return notes


def _count(mark: Points | Rug | Fan) -> int:
    return len(np.atleast_2d(mark.ys)) if isinstance(mark, Fan) else np.size(mark.x)


def on_axes(mark: M, panel: Panel) -> M:
    """Returns the mark without the points, ticks or curves that the panel has no place for."""
    kept: dict[str, Any] = {}
    if isinstance(mark, Fan) and np.size(mark.ys):
        ys = np.atleast_2d(mark.ys)
        kept["ys"] = ys[_meets(np.fmin.reduce(ys, axis=1), np.fmax.reduce(ys, axis=1), panel, "y")]
    elif isinstance(mark, Points | Rug):
        columns = {axis: np.ravel(getattr(mark, axis)) for axis in "xy" if hasattr(mark, axis)}
        # If their lengths differ, drawing gives the error.
        if len({values.size for values in columns.values()}) == 1:
            rows = np.all([_meets(v, v, panel, axis) for axis, v in columns.items()], axis=0)
            kept = {axis: values[rows] for axis, values in columns.items()}
    return replace(mark, **kept) if kept else mark


def _meets(least: Floats, greatest: Floats, panel: Panel, axis: str) -> NDArray[np.bool_]:
    """Whether each span reaches the part of the axis that is in view."""
    low, high = getattr(panel, f"{axis}_limits")
    meets: NDArray[np.bool_] = (least < np.inf) & (greatest > -np.inf)
    if getattr(panel, f"{axis}_log"):
        meets &= greatest > 0
    if low != high:
        slack = 1e-12 * max(abs(low or 0), abs(high or 0), 1e-3)
        low, high = sorted([-np.inf if low is None else low, np.inf if high is None else high])
        meets &= (greatest >= low - slack) & (least <= high + slack)
    return meets


def density_cells(x: Floats, y: Floats) -> tuple[Floats, list[Floats], Rows]:
    """Counts points in a grid. Returns the counts, the grid's edges and the outlying rows.

    Those are the rows with the fewest others near them, and the extremes of each axis.
    """
    edges = [np.histogram_bin_edges(v, count) for v, count in zip((x, y), CELLS, strict=True)]
    across, up = (
        np.minimum((v - edge[0]) / (edge[1] - edge[0]), len(edge) - 2).astype(np.intp)
        for v, edge in zip((x, y), edges, strict=True)
    )
    cells = across * CELLS[1] + up
    counts = np.bincount(cells, minlength=CELLS[0] * CELLS[1]).reshape(CELLS).astype(float)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 4), (9, 9)).sum(axis=(2, 3))
    neighbours = nearby.take(cells)
    isolated = lowest(neighbours, max(OUTLIERS, int((neighbours <= SPARSE).sum())))
    return counts, edges, np.union1d(isolated, [x.argmin(), x.argmax(), y.argmin(), y.argmax()])


def lowest(values: Floats, count: int) -> Rows:
    """Returns the rows of the `count` lowest values, in order, without sorting the rest."""
    count = min(count, len(values))
    rows = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return rows[np.argsort(values[rows], kind="stable")[:count]]


def drawn_curves(ys: Floats) -> tuple[Floats, Floats]:
    """Selects from many curves. Returns a mix of the extreme and the typical, and their outline."""
    if len(ys) <= MOST_CURVES:
        return ys, ys[:0]
    offsets = np.nan_to_num(ys - np.nanmedian(ys, axis=0))
    spread = np.abs(offsets).mean(axis=0)
    reach = (np.abs(offsets) / np.where(spread, spread, 1)).max(axis=1)
    outline = np.union1d(offsets.argmin(axis=0), offsets.argmax(axis=0))[:MOST_CURVES]
    reach[outline] = np.inf
    count = min(MOST_CURVES, len(outline) + OUTLIERS)
    extreme, rest = np.split(np.argsort(-reach, kind="stable"), [count])
    even = np.sort(rest)[np.linspace(0, len(rest) - 1, MOST_CURVES - count).astype(int)]
    return ys[np.union1d(extreme[len(outline) :], even)], ys[outline]


def drawn_ticks(x: ArrayLike, log: bool) -> Floats:
    """Returns a rug's values, less those within about half a pixel of another."""
    values = np.unique(np.asarray(x, dtype=float))
    if values.size <= MOST_TICKS:
        return values
    places = np.log(values) if log else values
    slots = np.floor((places - places[0]) / np.ptp(places) * MOST_TICKS)
    return values[np.unique(slots, return_index=True)[1]]
