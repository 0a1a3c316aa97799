"""Coefficients along a range of one penalty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits.marks import Fan, Line, Mark, Points, Rule, series_style
from statpress.exhibits.numbers import counted, listed, plain, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.formula.columns import Data, as_frame
from statpress.models.formula.design import Design, build_design
from statpress.models.formula.identification import naming_columns
from statpress.models.plots.grids import axis_order, point_name
from statpress.models.regression.fit import term_index
from statpress.models.regression.inference import estimate
from statpress.models.regression.penalised import method_name
from statpress.models.regression.penalties import AUTO, PenaltyGrid, PenaltyOptions, read_grid
from statpress.numerics.arrays import Floats, spaced
from statpress.numerics.penalised.degrees_of_freedom import degrees_of_freedom, gcv
from statpress.numerics.penalised.elastic_net import solve_grid
from statpress.numerics.penalised.lasso_knots import lasso_knots
from statpress.numerics.penalised.problem import PenalisedProblem

ROWS_SHOWN = 12
TERMS_SHOWN = 10
# Each knot costs a solve, so an automatic grid includes them only up to this many predictors.
KNOTS_IN_GRID = 50


def ridge_path(
    formula: str,
    data: Data,
    l2: ArrayLike = AUTO,
    *,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "CoefficientPath":
    """Fit ridge regression at each of several penalties.

    Parameters
    ----------
    formula, data
        As in `ols`.
    l2 : array_like or "auto"
        "auto" is 100 values that span all its effect.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    CoefficientPath

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.ridge_path("y ~ x", data, [0, 10], standardize=False).coef["x"].round(2).tolist()
    [0.6, 0.3]
    """
    return _path(formula, data, PenaltyOptions(standardize, penalize_intercept), l2=l2)


def lasso_path(
    formula: str,
    data: Data,
    l1: ArrayLike = AUTO,
    *,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "CoefficientPath":
    """Fit the lasso at each of several penalties.

    Parameters
    ----------
    formula, data
        As in `ols`.
    l1 : array_like or "auto"
        "auto" is 100 values and the knots, where the path bends.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    CoefficientPath

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.lasso_path("y ~ x", data, standardize=False).knots["l1"].round(2).tolist()
    [12.0]
    """
    return _path(formula, data, PenaltyOptions(standardize, penalize_intercept), l1=l1)


def elastic_net_path(
    formula: str,
    data: Data,
    *,
    l1: ArrayLike | None = None,
    l2: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    l1_ratio: ArrayLike | None = None,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "CoefficientPath":
    """Fit the elastic net along one penalty, with the other of its pair fixed.

    Parameters
    ----------
    formula, data
        As in `ols`.
    l1, l2, alpha, l1_ratio : float or array_like
        A number for one of a pair. For the other, a list, or nothing for an automatic grid.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    CoefficientPath

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.elastic_net_path("y ~ x", data, l1_ratio=0.5).coef.shape
    (100, 2)
    """
    if l1_ratio is not None:
        alpha = AUTO if alpha is None else alpha
    elif l1 is None and l2 is None and alpha is None:
        raise StatpressError("the path's mix of penalties is not given", "pass l1_ratio= or l2=")
    elif alpha is None:
        l1, l2 = (AUTO if each is None else each for each in (l1, l2))
    options = PenaltyOptions(standardize, penalize_intercept)
    return _path(formula, data, options, l1=l1, l2=l2, alpha=alpha, l1_ratio=l1_ratio)


def _path(
    formula: str, data: Data, options: PenaltyOptions, **given: ArrayLike | None
) -> "CoefficientPath":
    design = build_design(formula, data)
    problem = options.problem(design)
    if not problem.z.size:
        raise StatpressError(f"{formula!r} has no coefficient to shrink", "add a predictor")
    grid = read_grid(problem, **given)
    varying = [name for name, values in grid.axes.items() if len(values) > 1]
    if len(varying) > 1 or not grid.axes:
        raise StatpressError(
            "a path varies one penalty", "give a list for one, and a single number for the other"
        )
    is_automatic_lasso = list(given) == ["l1"] and isinstance(given["l1"], str)
    if is_automatic_lasso and len(design.names) <= KNOTS_IN_GRID:
        knots = [knot.l1 for knot in lasso_knots(problem)]
        beyond = [l1 / 2 for l1 in knots[-1:] if l1 < grid.axes["l1"][-1]]
        grid = PenaltyGrid({"l1": np.union1d(grid.axes["l1"], [*knots, *beyond])[::-1]})
    with naming_columns(design):
        b = solve_grid(problem, grid.penalties)
    return CoefficientPath(design, (varying or list(grid.axes))[0], options, grid, problem, b)


@dataclass(frozen=True, eq=False, repr=False)
class CoefficientPath(Result):
    """Fits along a range of one penalty, which `penalty` names."""

    design: Design
    penalty: str
    _options: PenaltyOptions
    _grid: PenaltyGrid
    _problem: PenalisedProblem
    _b: Floats

    @property
    def n(self) -> int:
        return self.design.n

    @property
    def coef(self) -> pd.DataFrame:
        """The coefficients in the data's units, with a row for each penalty."""
        values = self._problem.coefficients(self._b)
        return pd.DataFrame(values, index=self._index, columns=list(self.design.names))

    @property
    def df(self) -> "pd.Series[float]":
        return pd.Series(self._df, index=self._index, name="df", copy=True)

    @property
    def mse(self) -> "pd.Series[float]":
        """The training error."""
        return pd.Series(self._problem.sse(self._b) / self.n, index=self._index, name="mse")

    @property
    def gcv(self) -> "pd.Series[float]":
        scores = gcv(self._problem.sse(self._b), self._df, self.n)
        return pd.Series(scores, index=self._index, name="gcv")

    @property
    def knots(self) -> pd.DataFrame:
        """Each exact l1 at which a term enters or leaves the lasso, as l1 falls."""
        if self._grid.penalties.l2.any() or method_name(self._grid) == "Ridge":
            raise StatpressError("only the lasso's path has knots", "use sp.lasso_path")
        events = [
            (knot.l1, self._penalised_names[column], event)
            for knot in lasso_knots(self._problem)
            for event, columns in (("leaves", knot.leaving), ("enters", knot.entering))
            for column in columns
        ]
        return pd.DataFrame(events, columns=["l1", "term", "event"])

    def predict(self, data: Data) -> pd.DataFrame:
        """Predict each row of `data`, with a column for each penalty."""
        frame = as_frame(data)
        x = self.design.matrix_for(frame)[:, int(self._problem.rules.centre) :]
        return pd.DataFrame(self._problem.predict(x, self._b), frame.index, self._index)

    def tidy(self) -> pd.DataFrame:
        cells = pd.MultiIndex.from_product([self._index, term_index(self.design.names)])
        return pd.DataFrame({"estimate": self.coef.to_numpy().ravel()}, cells).reset_index()

    def summary(self) -> FormattedTable:
        count, scores = len(self._b), self.gcv
        lowest = int(scores.to_numpy().argmin())
        rows = np.union1d(spaced(count, ROWS_SHOWN), [lowest])
        shown = pd.concat(
            [self.coef.iloc[:, : TERMS_SHOWN + 1], self.df, scores.rename("GCV")], axis=1
        )
        shown = shown.iloc[rows].set_axis([plain(value, 4) for value in self._index[rows]])
        notes = [
            f"{self.design.rows_note} In the penalty, {self._options.describe(self.design)}.",
            f"GCV is lowest at {point_name({self.penalty: self._index[lowest]})}.",
        ]
        if len(rows) < count or len(self.design.names) > TERMS_SHOWN + 1:
            terms = len(self.design.names)
            notes.append(
                f"Showing {len(rows)} of {counted(count, 'penalty', 'penalties')}, "
                f"and {min(terms, TERMS_SHOWN + 1)} of {counted(terms, 'term')}."
            )
        fixed = {name: each[0] for name, each in self._grid.axes.items() if name != self.penalty}
        at = f" at {point_name(fixed)}" if fixed else ""
        title = f"{method_name(self._grid)} path{at}: {self.design.formula.text}"
        return table(shown.rename_axis(self.penalty), digits=estimate, title=title, notes=notes)

    def plot(self) -> Plot:
        """Draw each coefficient against the penalty: per SD, if several were standardised."""
        names, values = self._penalised_names, self._grid.axes[self.penalty]
        per_sd = self._options.standardize and len(names) > 1
        scaling = self._problem.scaling
        slopes = self._b * (scaling.weights if per_sd else 1 / scaling.norms)
        order, log = axis_order(values, self.penalty)
        x, slopes = values[order], slopes[order]
        largest = np.argsort(-np.abs(slopes).max(axis=0), kind="stable")
        marks: list[Mark] = [Rule(y=0, colour="grey", dash="dotted")]
        if len(others := largest[TERMS_SHOWN:]):
            marks.append(Fan(x, slopes.T[others], colour="grey", label="Other terms"))
        for place, at in enumerate(np.sort(largest[:TERMS_SHOWN])):
            colour, dash = series_style(place)
            marks.append(Line(x, slopes[:, at], colour=colour, dash=dash, label=names[at]))
        if len(x) == 1:
            marks.append(Points(x.repeat(len(others)), slopes[0, others], colour="grey"))
            marks += [Points(x, m.y, colour=m.colour) for m in marks if isinstance(m, Line)]
        x_label = self.penalty
        if len(x) < len(values):
            x_label += " (0 is not shown on this log scale)"
        moves = [
            f"{names[at]} goes from {sig(slopes[0, at])} to {sig(slopes[-1, at])}"
            for at in largest[:3]
        ]
        y_label = "Coefficient per SD" if per_sd else "Coefficient"
        alt = (
            f"{method_name(self._grid)} paths of {counted(len(names), 'coefficient')}"
            f"{', per SD' if per_sd else ''}. As {self.penalty} rises from {plain(x[0], 3)} "
            f"to {plain(x[-1], 3)}, {listed(moves, 'and')}."
        )
        return Plot([Panel(marks, x_label=x_label, y_label=y_label, x_log=log)], alt)

    @property
    def _index(self) -> "pd.Index[Any]":
        return pd.Index(self._grid.axes[self.penalty].copy(), name=self.penalty)

    @property
    def _penalised_names(self) -> tuple[str, ...]:
        return self.design.names[int(self._problem.rules.centre) :]

    @cached_property
    def _df(self) -> Floats:
        return degrees_of_freedom(self._problem, self._b, self._grid.penalties)
