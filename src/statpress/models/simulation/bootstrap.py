"""The bootstrap of any statistic, with SciPy's percentile and BCa intervals."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits.marks import Rule
from statpress.exhibits.numbers import counted, listed, num, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import Seed, check_choice, check_level, generator
from statpress.models.regression.inference import estimate, level_name
from statpress.models.simulation.simulated import Simulated, histogram_of, require_defined
from statpress.models.simulation.statistic import (
    Function,
    Statistic,
    dropped_notes,
    function_name,
    read_draws,
    read_function,
    read_rows,
    stream_name,
)
from statpress.numerics.arrays import BLOCK, Floats, blocks

Method = Literal["bca", "percentile"]
METHODS = {"bca": "BCa", "percentile": "percentile"}
# BCa takes the statistic once more for each row, so displays of larger samples do without it.
MOST_ROWS_FOR_BCA = 10_000


class Interval(NamedTuple):
    low: float
    high: float


def bootstrap(
    x: ArrayLike | pd.DataFrame | tuple[ArrayLike, ...],
    statistic: Function | str = np.mean,
    draws: int = 2000,
    *,
    seed: Seed | None = None,
) -> "Bootstrap":
    """Estimate how a statistic varies, by drawing samples from the sample with replacement.

    It assumes independent rows, does poorly on a handful of them, and fails for a maximum.

    Parameters
    ----------
    x : array_like, DataFrame or tuple of array_like
        A table is drawn by whole rows. A tuple holds independent samples, each drawn by itself.
        A sample's missing values are left out and counted.
    statistic : callable or {"mean", "median", "sd", "variance"}
        Takes what `x` is, or an argument for each sample of a tuple, and returns one number.
    draws : int
    seed : int or Generator, optional
        By default, the page's.

    Returns
    -------
    Bootstrap

    Examples
    --------
    >>> import statpress as sp
    >>> boot = sp.bootstrap([2, 4, 4, 5, 7, 9, 11], "mean", seed=1)
    >>> boot.estimate, round(boot.se, 1)
    (6.0, 1.1)
    """
    given = x if isinstance(x, tuple) and x and np.ndim(x[0]) else (x,)
    samples, dropped = zip(*(read_rows(each, "the sample") for each in given), strict=True)
    function = read_function(statistic)
    name, column = function_name(function), getattr(x, "name", None)
    name += f" of {column}" if isinstance(x, pd.Series) and column is not None else ""
    compute, sizes = Statistic(function, samples), tuple(map(len, samples))
    require_defined(compute.observed, name)
    rng = generator(seed, stream_name("bootstrap", samples) if seed is None else "")
    values = np.empty(read_draws(draws))
    for some in blocks(len(values), sum(sizes), BLOCK // 4):
        values[some] = compute(*(rng.integers(n, size=(some.stop - some.start, n)) for n in sizes))
    return Bootstrap(name, values, dropped_notes(sum(dropped)), compute, sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Simulated):
    """A statistic on the sample, and on each of the samples drawn from it."""

    _statistic: Statistic
    _sizes: tuple[int, ...]

    @property
    def estimate(self) -> float:
        """The statistic of the original sample."""
        return self._statistic.observed

    @property
    def bias(self) -> float:
        return float(self._defined.mean() - self.estimate)

    def interval(self, level: float = 0.95, method: Method = "bca") -> Interval:
        """A confidence interval. BCa corrects the middle share of the draws for bias and skew."""
        from scipy import stats

        check_choice(method, METHODS, "method")

        def statistic(*rows: Any, axis: int) -> Floats:
            many = [np.atleast_2d(each).astype(np.intp, copy=False) for each in rows]
            count = max(map(len, many))
            values = self._statistic(*(np.broadcast_to(m, (count, m.shape[1])) for m in many))
            return values.reshape(np.broadcast_shapes(*(each.shape[:-1] for each in rows)))

        drawn: Any = SimpleNamespace(bootstrap_distribution=self._defined)
        with warnings.catch_warnings(action="ignore"):
            low, high = stats.bootstrap(
                [np.arange(n) for n in self._sizes],
                statistic,
                n_resamples=0,
                batch=max(1, BLOCK // sum(self._sizes)),
                vectorized=True,
                confidence_level=check_level(level),
                method=method,
                bootstrap_result=drawn,
            ).confidence_interval
        if not math.isfinite(low + high):
            raise StatpressError(
                f"the {self.name} has no BCa interval, since leaving out a row doesn't vary it "
                "or all the draws lie to one side of it",
                'pass method="percentile"',
            )
        return Interval(float(low), float(high))

    def glance(self) -> pd.DataFrame:
        row = {"estimate": self.estimate, "bias": self.bias, "std_error": self.se}
        return pd.DataFrame([{**row, "n": sum(self._sizes), "draws": self.draws}])

    def summary(self, level: float = 0.95) -> FormattedTable:
        method, (low, high) = self._shown_interval(level, None)
        share = level_name(level)
        row = {"Estimate": self.estimate, "Bias": self.bias, "Std. error": self.se}
        note = f"The interval is by the {METHODS[method]} method."
        if method == "bca":
            ends = " to ".join(map(estimate, self.interval(level, "percentile")))
            note += f" The percentile interval is {ends}."
        sizes = listed([num(n, 0) for n in self._sizes], "and")
        return table(
            pd.DataFrame([row | {f"{share} low": low, f"{share} high": high}]),
            digits=estimate,
            title=f"Bootstrap of the {self.name}: {counted(self.draws, 'draw')} of {sizes} rows",
            notes=[note, *self._all_notes],
        )

    def plot(self, level: float = 0.95, method: Method | None = None) -> Plot:
        """Draw the histogram of the draws, with the estimate and its interval."""
        method, ends = self._shown_interval(level, method)
        label = f"{level_name(level)} {METHODS[method]} interval"
        marks = [
            histogram_of(self._defined, counted(len(self._defined), "bootstrap sample")),
            Rule(x=self.estimate, colour="orange", dash="solid", label="Original sample"),
            *(Rule(x=end, colour="ink", label=label) for end in ends),
        ]
        alt = (
            f"A histogram of the {self.name} in {marks[0].label}. In the original sample it is "
            f"{sig(self.estimate)}, with standard error {sig(self.se)}. The {label} runs from "
            f"{sig(ends.low)} to {sig(ends.high)}."
        )
        return Plot([Panel(marks, x_label=self._axis_label, y_label="Samples")], alt)

    def _shown_interval(self, level: float, method: Method | None) -> tuple[Method, Interval]:
        """The chosen interval; without a choice, BCa where there is one."""
        check_level(level)
        if method is None and sum(self._sizes) <= MOST_ROWS_FOR_BCA:
            with suppress(StatpressError):
                return "bca", self.interval(level)
        return method or "percentile", self.interval(level, method or "percentile")
