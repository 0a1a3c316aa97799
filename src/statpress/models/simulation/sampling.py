"""A statistic's sampling distribution, seen by drawing many samples from a known population."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Mark, Rule
from statpress.exhibits.numbers import counted, num, percent, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import (
    Seed,
    check_choice,
    check_level,
    generator,
    true_or_false,
    whole_number,
)
from statpress.models.regression.inference import estimate, level_name, t_multiplier
from statpress.models.simulation.simulated import Simulated, histogram_of, intervals_plot
from statpress.models.simulation.statistic import (
    Function,
    Rows,
    Statistic,
    dropped_notes,
    function_name,
    read_draws,
    read_function,
    read_rows,
    sd,
    stream_name,
    take,
    variance,
)
from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks
from statpress.numerics.validation.subsamples import draw_rows

# The method of a SciPy distribution that each statistic estimates.
_PARAMETERS: dict[Function, str] = {np.mean: "mean", np.median: "median"}
_PARAMETERS |= {np.std: "std", sd: "std", np.var: "var", variance: "var"}

# Takes a generator, a count of draws and their size; returns rows, and each draw's positions.
Sampler = Callable[[np.random.Generator, int, int], tuple[Rows, Indices]]


def sampling_distribution(
    population: Any,
    statistic: Function | str = np.mean,
    n: int | None = None,
    draws: int = 2000,
    *,
    replace: bool = False,
    truth: float | None = None,
    interval: Callable[[Any], tuple[float, float]] | None = None,
    level: float = 0.95,
    seed: Seed | None = None,
) -> "SamplingDistribution":
    """Compute a statistic on many random samples of a population, to show how it varies.

    Parameters
    ----------
    population : array_like, DataFrame, SciPy distribution or callable
        Values or rows to draw from; a distribution, such as `stats.expon(scale=2)`; or a function
        that takes a NumPy generator and n, and returns a sample.
    statistic : callable or {"mean", "median", "sd", "variance"}
        Takes a sample, and returns one number.
    n, draws : int
        The size of each sample, and the number of samples.
    replace : bool
        Whether a value or row can be drawn twice. Without it, a sample that takes much of the
        population varies less than the usual formulas say.
    truth : float, optional
        What the statistic estimates. By default it is the statistic of all the values or rows, or
        a distribution's own mean, median, SD or variance.
    interval : callable, optional
        Takes a sample, and returns a confidence interval's two ends. A mean has the t interval.
    level : float
        Of the t intervals.
    seed : int or Generator, optional
        By default, the page's.

    Returns
    -------
    SamplingDistribution

    Examples
    --------
    >>> import statpress as sp
    >>> dice = sp.sampling_distribution([1, 2, 3, 4, 5, 6], "mean", n=12, replace=True, seed=1)
    >>> dice.truth, round(dice.se, 1)
    (3.5, 0.5)
    """
    function, level = read_function(statistic), check_level(level)
    size = whole_number(n, "n", "it counts the values of each sample, as in n=30")
    name, notes = function_name(function), []
    if hasattr(population, "rvs") or callable(population):
        sampler = _from_distribution(population)
        if truth is None and hasattr(population, "rvs") and function in _PARAMETERS:
            truth = getattr(population, _PARAMETERS[function])()
    else:
        rows, dropped = read_rows(population, "the population")
        sampler = _from_rows(rows, size, true_or_false(replace, "replace"))
        truth = Statistic(function, [rows]).observed if truth is None else truth
        name += f" of {rows.name}" if isinstance(rows, pd.Series) and rows.name is not None else ""
        scheme = "with" if replace else "without"
        notes = [f"Drawn {scheme} replacement from {num(len(rows), 0)}.", *dropped_notes(dropped)]
    source, positions = sampler(np.random.default_rng(0), 1, size)
    rng = generator(seed, stream_name("sampling", [take(source, positions[0])]))

    values = np.empty(read_draws(draws))
    has_t = function is np.mean and size > 1 and source.ndim == 1
    ends = np.empty((len(values), 2)) if interval or has_t else None
    for some in blocks(len(values), size, 4 * BLOCK):
        source, positions = sampler(rng, some.stop - some.start, size)
        values[some] = Statistic(function, [source], [positions[0]])(positions)
        if ends is not None and interval:
            ends[some] = [tuple(interval(take(source, rows))) for rows in positions]
        elif ends is not None:
            reach = t_multiplier(level, size - 1) * sd(np.asarray(source)[positions]) / size**0.5
            ends[some] = values[some, None] + np.outer(reach, [-1, 1])
    kind = "intervals" if interval else f"{level_name(level)} t intervals"
    truth = float(truth) if truth is not None and np.isfinite(truth) else None
    return SamplingDistribution(name, values, notes, size, truth, ends, kind)


def _from_rows(rows: Rows, n: int, replace: bool) -> Sampler:
    if n > len(rows) and not replace:
        cause = f"a sample of {n} can't be drawn without replacement from {len(rows)}"
        raise StatpressError(cause, "lower n, or set replace=True")

    def sampler(rng: np.random.Generator, draws: int, n: int) -> tuple[Rows, Indices]:
        # The statistic may depend on the order, and `draw_rows` makes only the sets random.
        return rows, rng.permuted(draw_rows(rng, len(rows), n, draws, replace), axis=1)

    return sampler


def _from_distribution(population: Any) -> Sampler:
    def sampler(rng: np.random.Generator, draws: int, n: int) -> tuple[Rows, Indices]:
        if hasattr(population, "rvs"):
            rows = population.rvs(size=draws * n, random_state=rng)
        else:
            samples = [population(rng, n) for _ in range(draws)]
            if any(np.shape(sample)[:1] != (n,) for sample in samples):
                hint = "write it like lambda rng, n: rng.normal(size=n)"
                raise StatpressError(f"the population didn't return a sample of {n}", hint)
            is_labelled = isinstance(samples[0], pd.Series | pd.DataFrame)
            rows = pd.concat(samples) if is_labelled else np.concatenate(samples)
        return rows, np.arange(draws * n).reshape(draws, n)

    return sampler


@dataclass(frozen=True, eq=False, repr=False)
class SamplingDistribution(Simulated):
    """A statistic in many samples of `n`, beside the `truth` that it estimates, if known."""

    n: int
    truth: float | None
    _ends: Floats | None
    _kind: str

    @property
    def mean(self) -> float:
        return float(self._defined.mean())

    @property
    def bias(self) -> float:
        return self.mean - self._known_truth

    @property
    def intervals(self) -> pd.DataFrame:
        """Each sample's confidence interval."""
        if self._ends is None:
            hint = "pass interval=, a function that takes a sample and returns the two ends"
            raise StatpressError(f"the {self.name} has no confidence intervals", hint)
        return pd.DataFrame(self._ends, self.values.index, ["conf_low", "conf_high"], copy=True)

    @property
    def coverage(self) -> float:
        """The share of the intervals that hold the truth."""
        low, high = self.intervals.to_numpy()[np.isfinite(self._values)].T
        return float(np.mean((low <= self._known_truth) & (self._known_truth <= high)))

    def tidy(self) -> pd.DataFrame:
        return super().tidy() if self._ends is None else super().tidy().join(self.intervals)

    def glance(self) -> pd.DataFrame:
        row = {"mean": self.mean, "std_error": self.se}
        if self.truth is not None:
            row = {"truth": self.truth, **row, "bias": self.bias}
            row |= {} if self._ends is None else {"coverage": self.coverage}
        return pd.DataFrame([row])

    def summary(self) -> FormattedTable:
        headings = {"truth": "Population", "std_error": "Std. error"}
        row = self.glance().rename(columns=lambda name: headings.get(name, name.capitalize()))
        digits: dict[Any, Any] = dict.fromkeys(row, estimate)
        notes = self._all_notes
        if "Coverage" in row:
            digits["Coverage"] = lambda share: percent(share, 1)
            notes = [*notes, f"Coverage is of {self._kind}."]
        return table(row, digits=digits, title=f"The {self.name} in {self._samples}", notes=notes)

    def plot(self, kind: Literal["histogram", "intervals"] = "histogram", count: int = 100) -> Plot:
        """Draw the statistic's histogram, or the first `count` "intervals" against the truth."""
        check_choice(kind, ("histogram", "intervals"), "plot")
        if kind == "intervals":
            rows = self.intervals.assign(estimate=self._values).dropna()
            return intervals_plot(rows, self._known_truth, self._kind, self._axis_label, count)
        marks: list[Mark] = [histogram_of(self._defined, self._samples)]
        alt = (
            f"A histogram of the {self.name} in {self._samples}. Its mean is {sig(self.mean)} and "
            f"its standard deviation {sig(self.se)}; {self._middle}."
        )
        if self.truth is not None:
            marks.append(Rule(x=self.truth, colour="orange", dash="solid", label="Population"))
            alt += f" The population's value is {sig(self.truth)}."
        return Plot([Panel(marks, x_label=self._axis_label, y_label="Samples")], alt)

    @property
    def _samples(self) -> str:
        return f"{counted(len(self._defined), 'sample')} of {num(self.n, 0)}"

    @property
    def _known_truth(self) -> float:
        if self.truth is None:
            raise StatpressError(f"the population's {self.name} is not known", "pass it as truth=")
        return self.truth
