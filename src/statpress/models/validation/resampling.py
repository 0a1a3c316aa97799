"""How a fit varies from sample to sample, seen by drawing many samples from a known population."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits import english
from statpress.exhibits.numbers import counted, num, percent, plain
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import (
    Seed,
    check_choice,
    check_level,
    generator,
    non_negative,
    true_or_false,
    whole_number,
)
from statpress.models.formula.columns import Data, as_frame, row_values
from statpress.models.formula.design import Design, build_design
from statpress.models.formula.identification import naming_columns, require_varying_response
from statpress.models.regression.inference import estimate, level_name
from statpress.models.regression.penalties import PenaltyOptions
from statpress.models.simulation.simulated import intervals_plot
from statpress.models.validation.bias_variance import EstimatorResampling, resample_estimator
from statpress.models.validation.estimators import EstimatorGrid, Grid
from statpress.models.validation.losses import LossName
from statpress.models.validation.resampling_plots import resampling_plot
from statpress.numerics.arrays import Floats, Indices, Mask
from statpress.numerics.linear.least_squares import least_squares
from statpress.numerics.validation.subsamples import Subsamples, draw_rows

Numbers: TypeAlias = "pd.Series[float]"

# The positions alone take eight bytes each.
MOST_SAMPLED_ROWS = 500_000_000
HEADINGS = {"mean": "Mean", "bias": "Bias", "sd": "SD", "rmse": "Root MSE", "coverage": "Coverage"}


def resample(
    formula: str,
    population: Data,
    n: int | None = None,
    draws: int = 500,
    l2: float = 0,
    *,
    model: Any = None,
    grid: Grid | None = None,
    loss: LossName | None = None,
    truth: ArrayLike | None = None,
    replace: bool = False,
    seed: Seed = 0,
    standardize: bool = True,
    penalize_intercept: bool = False,
    level: float = 0.95,
) -> "Resampling | EstimatorResampling":
    """Fit a formula to many random samples of a table, to show how the estimates vary.

    Bias and error are measured against least squares on all the rows. Intervals assume an endless
    population, so without replacement they cover more often than their `level`.

    Parameters
    ----------
    formula, population
        As `formula` and `data` in `ols`.
    n, draws : int
        The rows in each sample, and the number of samples.
    l2 : float
        The ridge penalty. The same seed gives the same samples whatever it is.
    model, grid, loss : optional
        As in `cross_validate`. The result is then the bias and variance of the predictions.
    truth : str or array_like, optional
        With a `model`, each row's true mean, if it is known. It parts the bias from the noise.
    replace : bool
        Whether a row can be drawn twice. With no `n`, True gives the bootstrap.
    seed : int or Generator
    standardize, penalize_intercept : bool
        As in `elastic_net`.
    level : float
        Of the intervals.

    Returns
    -------
    Resampling, or with a model EstimatorResampling

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.resample("y ~ x", data, n=3, draws=100).coef.shape
    (100, 2)
    """
    if model is None and any(each is not None for each in (grid, loss, truth)):
        raise StatpressError("grid, loss and truth need a model", "pass a scikit-learn estimator")
    if model is not None and l2:
        raise StatpressError("l2 is for least squares", "set the model's own penalty")
    estimator = None if model is None else EstimatorGrid.read(model, grid, loss)
    frame = as_frame(population)
    means = [] if truth is None else [row_values(truth, frame, "truth")]
    classify = bool(estimator and estimator.classifies)
    design = build_design(formula, frame, also_needed=means, classify=classify)
    require_varying_response(design)
    options = PenaltyOptions(standardize, penalize_intercept)
    l2 = non_negative(l2, "l2", "for several penalties, call resample for each with the same seed")
    free_intercept = bool(options.free_columns(design)) if l2 else design.intercept
    replace = true_or_false(replace, "replace")
    size = _sample_size(design, n, replace, penalised=l2 > 0 or model is not None)
    draws = whole_number(draws, "draws", "500 is enough for a picture")
    if size * draws > MOST_SAMPLED_ROWS:
        raise StatpressError(
            f"{english.counted(draws, 'draw')} of "
            f"{english.counted(size, 'row')} would not fit in memory",
            f"keep draws times n under {english.num(MOST_SAMPLED_ROWS, 0)}",
        )
    rows = draw_rows(generator(seed), design.n, size, draws, replace)
    if estimator:
        return resample_estimator(
            design, estimator, rows, replace, *(m[design.kept] for m in means)
        )

    with naming_columns(design):
        target = least_squares(design.matrix, design.response, intercept=design.intercept).coef
    fits = Subsamples(design.matrix, design.response, rows, l2, free_intercept, standardize)
    # Every sample is then the population itself, and rounding must not pass for bias.
    is_census = size == design.n and not replace and not l2
    estimates = np.tile(target, (draws, 1)) if is_census else fits.coefficients()
    result = Resampling(design, fits, estimates, target, replace, check_level(level))
    if result.degenerate == draws:
        raise StatpressError(
            f"none of the {english.counted(draws, 'sample')} of "
            f"{english.counted(size, 'row')} has a unique fit",
            "a term is constant or repeats others in each of them: draw larger samples",
        )
    return result


@dataclass(frozen=True, eq=False, repr=False)
class Resampling(Result):
    """Fits to many samples. One with no unique fit is NaN by draw, and left out by term."""

    _design: Design
    _fits: Subsamples
    _estimates: Floats
    _target: Floats
    replace: bool
    level: float

    @property
    def n(self) -> int:
        return int(self._fits.rows.shape[1])

    @property
    def draws(self) -> int:
        return len(self._estimates)

    @property
    def l2(self) -> float:
        return self._fits.l2

    @property
    def dropped(self) -> int:
        return self._design.dropped

    @property
    def degenerate(self) -> int:
        return self.draws - int(np.count_nonzero(self._fitted))

    @property
    def rows(self) -> Indices:
        """Each draw's positions in the population's table, for `population.iloc`."""
        return self._design.kept[self._fits.rows]

    @property
    def coef(self) -> pd.DataFrame:
        return pd.DataFrame(self._estimates, self._draw_index, list(self._design.names), copy=True)

    @property
    def population(self) -> Numbers:
        return self._by_term(self._target, "population")

    @property
    def bias(self) -> Numbers:
        return self._by_term(self._misses.mean(axis=0), "bias")

    @property
    def variance(self) -> Numbers:
        """The variance, divided by the number of draws so that `mse` is `bias**2 + variance`."""
        return self._by_term((self._misses - self._misses[0]).var(axis=0), "variance")

    @property
    def sd(self) -> Numbers:
        return self._by_term(np.sqrt(self.variance.to_numpy()), "sd")

    @property
    def mse(self) -> Numbers:
        return self._by_term(np.mean(self._misses**2, axis=0), "mse")

    @property
    def coverage(self) -> Numbers:
        """The share of the draws whose t interval holds the population's coefficient."""
        return self._by_term(np.mean(np.abs(self._misses) <= self._margins, axis=0), "coverage")

    @property
    def error_inside(self) -> Numbers:
        """Each draw's mean squared error on the rows that it was fitted to."""
        return pd.Series(self._inside, self._draw_index, name="error_inside", copy=True)

    @property
    def error_outside(self) -> Numbers:
        """Each draw's mean squared error on the other rows; NaN for a draw that took them all."""
        if np.isnan(self._outside).all():
            raise StatpressError(
                f"every sample takes all {english.counted(self._design.n, 'row')} of the table, "
                "so there are none outside it to measure an error on",
                "draw smaller samples",
            )
        return pd.Series(self._outside, self._draw_index, name="error_outside", copy=True)

    def intervals(self, level: float | None = None) -> pd.DataFrame:
        """The middle share of the estimates: for the bootstrap, the percentile interval."""
        tail = (1 - (self.level if level is None else check_level(level))) / 2
        low, high = np.quantile(self._estimates[self._fitted], [tail, 1 - tail], axis=0)
        return pd.DataFrame({"conf_low": low, "conf_high": high}, index=self.population.index)

    def tidy(self) -> pd.DataFrame:
        """Summarise the estimates, with a row for each term."""
        columns = {
            "population": self.population,
            "mean": self.population + self.bias,
            "bias": self.bias,
            "sd": self.sd,
            "rmse": self.mse**0.5,
        }
        if self._has_intervals:
            columns["coverage"] = self.coverage
        return pd.DataFrame(columns).rename_axis("term").reset_index()

    def plot(
        self, kind: Literal["fits", "intervals"] = "fits", term: str | None = None, count: int = 100
    ) -> Plot:
        """Draw the samples' fits beside the fit to the whole table.

        Or draw the first `count` "intervals" for a `term`, by default the last.
        """
        check_choice(kind, ("fits", "intervals"), "plot")
        estimates = self._estimates[self._fitted]
        if kind == "intervals":
            check_choice(term := term or self._design.names[-1], self._design.names, "term")
            at = self._design.names.index(term)
            middle, reach = estimates[:, at], self._margins[:, at]
            rows = {"estimate": middle, "conf_low": middle - reach, "conf_high": middle + reach}
            name, label = f"{level_name(self.level)} t intervals", f"Coefficient of {term}"
            source = self._source.capitalize()
            return intervals_plot(pd.DataFrame(rows), self._target[at], name, label, count, source)
        label = f"Fits to {counted(len(estimates), 'sample')} of {num(self.n, 0)}"
        if self.degenerate:
            label += f" ({num(self.degenerate, 0)} more had none)"
        return resampling_plot(self._design, estimates, self._target, label, self._source)

    def summary(self) -> FormattedTable:
        method = f"Ridge fits (l2 = {plain(self.l2)})" if self.l2 else "Least-squares fits"
        scheme = "with" if self.replace else "without"
        notes = [f"{self._source.capitalize()}: {self._design.rows_note}"]
        if self.degenerate:
            notes.append(
                f"{counted(self.degenerate, 'degenerate draw')} had no unique fit; the figures are "
                f"for the other {num(self.draws - self.degenerate, 0)}."
            )
        if self._has_intervals:
            notes.append(
                f"Coverage is of {level_name(self.level)} t intervals"
                + ("." if self.replace else "; drawing without replacement inflates it.")
            )
        headings = {"population": self._source.capitalize(), **HEADINGS}
        shown = self.tidy().set_index("term").rename_axis("Term").rename(columns=headings)
        return table(
            shown,
            digits={
                k: partial(percent, decimals=1) if k == "Coverage" else estimate for k in shown
            },
            title=f"{method} of {self._design.formula.text} to {counted(self.draws, 'sample')} "
            f"of {counted(self.n, 'row')}, drawn {scheme} replacement",
            notes=notes,
        )

    @property
    def _source(self) -> str:
        """The table's name in displays. A bootstrap's table is itself a sample."""
        return "original data" if self.replace else "population"

    @property
    def _draw_index(self) -> pd.RangeIndex:
        return pd.RangeIndex(self.draws, name="draw")

    @property
    def _has_intervals(self) -> bool:
        return self.n > len(self._target) or bool(self.l2 and self.n > 1)

    def _by_term(self, values: Floats, name: str) -> Numbers:
        return pd.Series(values, list(self._design.names), name=name, copy=True)

    @cached_property
    def _fitted(self) -> Mask:
        return np.isfinite(self._estimates[:, 0])

    @cached_property
    def _misses(self) -> Floats:
        return self._estimates[self._fitted] - self._target

    @cached_property
    def _inside(self) -> Floats:
        return self._fits.errors_inside(self._estimates)

    @cached_property
    def _outside(self) -> Floats:
        return self._fits.errors_outside(self._estimates)

    @cached_property
    def _margins(self) -> Floats:
        """How far each t interval reaches on each side of its estimate."""
        from scipy.special import stdtrit

        if not self._has_intervals:
            raise StatpressError(
                f"samples of {english.counted(self.n, 'row')} leave no "
                "residuals to build intervals from",
                f"draw more than {english.counted(len(self._target), 'row')}",
            )
        unit_errors, used = (part[self._fitted] for part in self._fits.unit_errors())
        freedom = np.maximum(self.n - used, 1e-9) if self.l2 else self.n - len(self._target)
        noise = np.sqrt(self._inside[self._fitted] * self.n / freedom)
        return np.asarray((stdtrit(freedom, (1 + self.level) / 2) * noise)[:, None] * unit_errors)


def _sample_size(design: Design, n: int | None, replace: bool, penalised: bool) -> int:
    if n is None and not replace:
        raise StatpressError(
            "the size of the samples is missing", "give n, or replace=True for the bootstrap"
        )
    size = design.n if n is None else whole_number(n, "n", "it counts the rows of each sample")
    if size > design.n and not replace:
        raise StatpressError(
            f"a sample of {english.counted(size, 'row')} can't be drawn without replacement "
            f"from {design.rows_note.removesuffix('.')}",
            "lower n, or set replace=True",
        )
    if size < len(design.names) and not penalised:
        raise StatpressError(
            f"samples of {english.counted(size, 'row')} are too small to fit "
            f"{english.counted(len(design.names), 'coefficient')}",
            "raise n, or add a penalty with l2",
        )
    return size
