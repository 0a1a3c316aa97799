"""Counts of observations in bins."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from statpress.errors import StatpressError, suggest
from statpress.exhibits import english
from statpress.exhibits.marks import Bins
from statpress.exhibits.numbers import counted, finely, num, plain
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import positive, whole_number
from statpress.models.distributions.sample import Estimate, Sample, as_numbers, read_sample
from statpress.numerics.arrays import Floats
from statpress.numerics.density.bin_rules import RULES

MOST_BY_RULE = 1000
MOST_ON_REQUEST = 1_000_000
# Bins of this many rounding steps hold nearly equally many, wherever their edges fall.
EVEN_FROM_STEPS = 100


def histogram(
    x: ArrayLike, bins: int | str | ArrayLike | None = None, *, width: float | None = None
) -> "Histogram":
    """Count values in bins that hold their left edge; the last holds its right edge too.

    The picture depends on where the edges fall as well as on their number, so look at several.

    Parameters
    ----------
    x : array_like
        Missing values are left out and counted.
    bins : int, array_like or str, optional
        A count, the edges, or a rule: "auto", "sturges", "fd", "scott", "doane", "rice" or "sqrt".
        The default is "auto", with a width of whole rounding steps if the values are rounded.
    width : float, optional
        Instead, put the edges on its multiples.

    Returns
    -------
    Histogram

    Examples
    --------
    >>> import statpress as sp
    >>> sp.histogram([1, 2, 2, 7], width=5).counts.tolist()
    [3, 1]
    """
    sample = read_sample(x)
    notes: tuple[str, ...] = ()
    if width is not None:
        if bins is not None:
            raise StatpressError("both bins and width are given", "either one fixes the other")
        edges = _multiples(sample, positive(width, "width"))
    elif bins is None or isinstance(bins, str):
        edges, notes = _by_rule(sample, "auto" if bins is None else bins, is_default=bins is None)
    elif np.ndim(bins) == 0:
        edges = _equal_bins(sample, whole_number(bins, "bins", "to set their size, use width="))
    else:
        edges = _given_edges(sample, bins)
    if not np.all(edges[1:] > edges[:-1]):
        raise StatpressError(
            "the bins are too narrow to tell apart in numbers of this size",
            "use fewer bins, or subtract a round number from the values",
        )
    return Histogram(sample, edges, notes)


@dataclass(frozen=True, eq=False, repr=False)
class Histogram(Estimate):
    """The `counts` of a sample between `edges`."""

    _edges: Floats
    _notes: tuple[str, ...]

    @property
    def edges(self) -> Floats:
        return self._edges.copy()

    @property
    def counts(self) -> NDArray[np.intp]:
        starts = self._edges[1:-1] - _slack(self._edges)
        return np.diff(self._sample.ordered.searchsorted(starts), prepend=0, append=self.n)

    @property
    def density(self) -> Floats:
        """The heights at which the bars' areas sum to one."""
        return self.counts / (self.n * np.diff(self._edges))

    def tidy(self) -> pd.DataFrame:
        left, right = self._edges[:-1], self._edges[1:]
        return pd.DataFrame(
            {"left": left, "right": right, "count": self.counts, "density": self.density}
        )

    def plot(self, density: bool | None = None) -> Plot:
        """Bars of counts, or of density: the default for unequal bins, where counts mislead."""
        if density is None:
            widths = np.diff(self._edges)
            density = not np.allclose(widths / widths[0], 1, rtol=1e-3)
        counts = self.counts
        heights = self.density if density else counts
        tallest = np.flatnonzero(heights >= heights.max() * (1 - 1e-9))
        left, right = self._edges[tallest[0] : tallest[0] + 2]
        first, last, start, end = (
            finely(edge, right - left) for edge in (self._edges[0], self._edges[-1], left, right)
        )
        bar = "tallest bar" if len(tallest) == 1 else f"first of {len(tallest)} tallest bars"
        peak = f"The {bar}, from {start} to {end}, holds {num(counts[tallest[0]], 0)}."
        alt = (
            f"A histogram of {self._sample.phrase} in {counted(len(counts), 'bin')} from "
            f"{first} to {last}. {' '.join([peak, *self._rounding_notes()])}"
        )
        y_label = "Density" if density else "Count"
        panel = Panel([Bins(self.edges, heights)], x_label=self._sample.label, y_label=y_label)
        return Plot([panel], alt)

    def summary(self) -> FormattedTable:
        return table(
            self.tidy().set_axis(["From", "Up to", "Count", "Density"], axis=1),
            title=f"Histogram of {self._sample.phrase}",
            notes=[*self._notes, *self._rounding_notes(), *self._sample.notes],
        )

    def _rounding_notes(self) -> list[str]:
        """Say so if the author's bins span unequal shares of the possible values."""
        if (lattice := self._sample.lattice) is None:
            return []
        edges = (self._edges - lattice.origin) / lattice.step
        # The last bin holds its right edge too, which is no effect of rounding.
        shares = np.diff(np.ceil(edges - _slack(edges))) / np.diff(edges)
        if np.ptp(shares) < 0.1 or len(np.unique(self._sample.ordered)) > self.n / 2:
            return []
        return [
            f"The values are {plain(lattice.step, 4)} apart and the bins span unequal numbers of "
            "those steps, which makes false peaks."
        ]


def _by_rule(sample: Sample, rule: str, is_default: bool) -> tuple[Floats, tuple[str, ...]]:
    if rule not in RULES:
        raise StatpressError(f"there is no rule {rule!r} for bins", suggest(rule, RULES))
    sample.require_spread("bins", "give the edges, or a width")
    width, span = RULES[rule](sample.ordered), sample.high - sample.low
    notes: tuple[str, ...] = ()
    if span > width * MOST_BY_RULE:
        width = span / MOST_BY_RULE
        notes = (f"The {rule!r} rule asks for more than {MOST_BY_RULE} bins, and is held to that.",)
    lattice = sample.lattice
    if lattice and width <= lattice.step * (EVEN_FROM_STEPS if is_default else 1):
        origin, step = lattice
        steps = max(1, math.ceil(width / step) if notes else round(width / step))
        first, last = (round((end - origin) / step) for end in (sample.low, sample.high))
        edges = origin + step * (np.arange(first, last + steps + 1, steps) - 0.5)
        spans = f"Each bin spans {counted(steps, 'step')} of {plain(step, 4)}, the values' spacing."
        return edges, (*notes, spans)
    # A span of exactly seven widths must not round up to eight.
    count = math.ceil(span / width * (1 - 1e-12))
    return _equal_bins(sample, count), notes or (f"{counted(count, 'bin')}, by the {rule!r} rule.",)


def _equal_bins(sample: Sample, count: int) -> Floats:
    _refuse_too_many(count)
    sample.require_spread("bins", "give the edges, or a width")
    return np.linspace(sample.low, sample.high, count + 1)


def _multiples(sample: Sample, width: float) -> Floats:
    _refuse_too_many((sample.high - sample.low) / width)
    # In decimal, so that with a width of 0.1 the value 0.3 starts a bin.
    step = Decimal(repr(width))
    first, last = (math.floor(Decimal(repr(end)) / step) for end in (sample.low, sample.high))
    return np.array([float(k * step) for k in range(first, last + 2)])


def _given_edges(sample: Sample, bins: ArrayLike) -> Floats:
    edges = as_numbers(bins, "bins").copy()
    rising = edges.ndim == 1 and len(edges) > 1 and (edges[1:] > edges[:-1]).all()
    if not rising or not np.isfinite(edges).all():
        raise StatpressError(
            "the edges of bins must be two or more finite numbers, each above the last",
            "for example bins=[0, 10, 20, 50]",
        )
    low, high = edges[0] - _slack(edges), edges[-1] + _slack(edges)
    if outside := np.count_nonzero((sample.ordered < low) | (sample.ordered > high)):
        raise StatpressError(
            f"the bins run from {english.plain(edges[0])} to "
            f"{english.plain(edges[-1])}, and so miss "
            f"{english.counted(int(outside), 'value')}",
            f"the values run from {english.plain(sample.low)} to {english.plain(sample.high)}: "
            "widen the edges, or filter the values first",
        )
    return edges


def _slack(edges: Floats) -> float:
    """The distance within which a value is on an edge: 3 * 0.1 is a hair over 0.3."""
    return 1e-9 * float(np.diff(edges).min())


def _refuse_too_many(count: float) -> None:
    if count > MOST_ON_REQUEST:
        raise StatpressError(
            f"this makes more than {english.num(MOST_ON_REQUEST, 0)} bins",
            "use fewer, wider bins, or look for an outlier",
        )
