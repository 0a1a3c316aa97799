"""What the results of simulations share: a statistic's value in each draw, and their histogram."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Bins, Colour, Mark, Points, Rule, Shape, Whiskers
from statpress.exhibits.numbers import counted, num, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result
from statpress.models.arguments import whole_number
from statpress.models.distributions.histogram import histogram
from statpress.numerics.arrays import Floats, Mask
from statpress.numerics.density.rounding import rounding_lattice

BINS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Simulated(Result):
    """A statistic called `name`, in many draws. Those in which it is undefined are left out."""

    name: str
    _values: Floats
    _notes: list[str]

    def __post_init__(self) -> None:
        if len(self._defined) < 2:
            hint = "look for missing values, or for a division by zero"
            raise StatpressError(f"the {self.name} is undefined in the draws", hint)

    @property
    def draws(self) -> int:
        return len(self._values)

    @property
    def values(self) -> "pd.Series[float]":
        """The statistic in each draw."""
        index = pd.RangeIndex(self.draws, name="draw")
        return pd.Series(self._values, index, name=self.name, copy=True)

    @property
    def se(self) -> float:
        """The standard deviation of the statistic over the draws."""
        return float(self._defined.std(ddof=1))

    def tidy(self) -> pd.DataFrame:
        return self.values.rename("statistic").reset_index()

    @cached_property
    def _defined(self) -> Floats:
        return self._values[np.isfinite(self._values)]

    @property
    def _all_notes(self) -> list[str]:
        lost = counted(self.draws - len(self._defined), "draw")
        undefined = [f"The {self.name} is undefined in {lost}, which are left out."]
        return self._notes + (undefined if len(self._defined) < self.draws else [])

    @property
    def _axis_label(self) -> str:
        return self.name[0].upper() + self.name[1:]

    @property
    def _middle(self) -> str:
        low, high = np.quantile(self._defined, [0.025, 0.975])
        return f"95% of them lie between {sig(low)} and {sig(high)}"


def require_defined(observed: float, name: str) -> None:
    if not np.isfinite(observed):
        hint = "drop the rows with missing values first, as with .dropna()"
        raise StatpressError(f"the {name} of the data is {observed}", hint)


def histogram_of(values: Floats, label: str) -> Bins:
    """Bin simulated values. The means of whole numbers are evenly spaced, and need even bins."""
    if np.ptp(values) <= 1e-10 * np.abs(values).max():
        half = 0.01 * abs(values[0]) or 0.5
        return Bins([values[0] - half, values[0] + half], [len(values)], label=label)
    bins = histogram(values, None if rounding_lattice(np.sort(values)) else BINS)
    return Bins(bins.edges, bins.counts, label=label)


def intervals_plot(
    rows: pd.DataFrame, truth: float, kind: str, name: str, count: int, source: str = "Population"
) -> Plot:
    """Draw the first `count` samples' `estimate`, `conf_low` and `conf_high` against the truth."""
    rows = rows.head(whole_number(count, "count", "100 fit across a page"))
    middle, low, high = rows[["estimate", "conf_low", "conf_high"]].to_numpy().T
    holds, x = (low <= truth) & (truth <= high), np.arange(1, len(rows) + 1)
    marks: list[Mark] = [Rule(y=truth, colour="ink", dash="solid", label=source)]
    styles: list[tuple[Mask, str, Colour, Shape]] = [
        (holds, "Intervals that hold it", "blue", "circle"),
        (~holds, "Intervals that miss it", "orange", "diamond"),
    ]
    for chosen, words, colour, shape in styles:
        label = f"{words}: {num(chosen.sum(), 0)}"
        marks.append(Whiskers(x[chosen], low[chosen], high[chosen], colour=colour, label=label))
        size = 4 if shape == "circle" else 6
        marks.append(Points(x[chosen], middle[chosen], size, shape, colour=colour, label=label))
    alt = (
        f"The {kind} from {counted(len(rows), 'sample')}, against {sig(truth)}, the value in the "
        f"{source.lower()}. Of these, {num(holds.sum(), 0)} hold it and "
        f"{num((~holds).sum(), 0)} miss."
    )
    return Plot([Panel(marks, x_label=f"Samples, with their {kind}", y_label=name)], alt)
