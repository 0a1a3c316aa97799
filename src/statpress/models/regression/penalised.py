"""Ridge, the lasso and the elastic net: one objective, SSE + l2 Σβ² + l1 Σ|β|."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits.numbers import num, plain
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.formula.columns import Data
from statpress.models.formula.design import Design, build_design
from statpress.models.formula.identification import naming_columns
from statpress.models.plots.grids import point_name
from statpress.models.regression.fit import Fit
from statpress.models.regression.inference import estimate
from statpress.models.regression.penalties import PenaltyGrid, PenaltyOptions, read_grid
from statpress.numerics.arrays import Floats
from statpress.numerics.penalised.degrees_of_freedom import (
    degrees_of_freedom,
    gcv,
    has_other_solutions,
)
from statpress.numerics.penalised.elastic_net import solve_grid
from statpress.numerics.penalised.problem import PenalisedProblem


def ridge(
    formula: str,
    data: Data,
    l2: float | None = None,
    *,
    alpha: float | None = None,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "PenalisedFit":
    """Fit ridge regression, which minimises SSE + l2 Σβ².

    Parameters
    ----------
    formula, data
        As in `ols`.
    l2 : float
        The penalty, which is the `alpha` of scikit-learn's Ridge. `alpha` itself is refused.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    PenalisedFit

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.ridge("y ~ x", data, l2=10, standardize=False).coef.round(2).tolist()
    [3.1, 0.3]
    """
    return _fit(formula, data, PenaltyOptions(standardize, penalize_intercept), l2=l2, alpha=alpha)


def lasso(
    formula: str,
    data: Data,
    l1: float | None = None,
    *,
    alpha: float | None = None,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "PenalisedFit":
    """Fit the lasso, which minimises SSE + l1 Σ|β|.

    Among correlated predictors it keeps one almost at random, so a zero is no sign of no effect.

    Parameters
    ----------
    formula, data
        As in `ols`.
    l1 : float
        The penalty. For the `alpha` of scikit-learn's Lasso, use `elastic_net` with `l1_ratio=1`.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    PenalisedFit

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.lasso("y ~ x", data, l1=4, standardize=False).coef.round(2).tolist()
    [2.8, 0.4]
    """
    return _fit(formula, data, PenaltyOptions(standardize, penalize_intercept), l1=l1, alpha=alpha)


def elastic_net(
    formula: str,
    data: Data,
    *,
    l1: float | None = None,
    l2: float | None = None,
    alpha: float | None = None,
    l1_ratio: float | None = None,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "PenalisedFit":
    """Fit the elastic net, which minimises SSE + l2 Σβ² + l1 Σ|β|.

    Parameters
    ----------
    formula, data
        As in `ols`.
    l1, l2 : float
        The penalties.
    alpha, l1_ratio : float
        Instead, on scikit-learn's scale: l1 = 2 n alpha l1_ratio, l2 = n alpha (1 - l1_ratio).
    standardize : bool
        Whether β is each slope times its predictor's SD, so that units don't decide which
        predictors shrink. The coefficients come back in the data's units either way.
    penalize_intercept : bool
        Needs `standardize=False`.

    Returns
    -------
    PenalisedFit

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.elastic_net("y ~ x", data, l1=4, l2=10, standardize=False).coef.round(2).tolist()
    [3.4, 0.2]
    """
    options = PenaltyOptions(standardize, penalize_intercept)
    return _fit(formula, data, options, l1=l1, l2=l2, alpha=alpha, l1_ratio=l1_ratio)


def _fit(
    formula: str, data: Data, options: PenaltyOptions, **given: ArrayLike | None
) -> "PenalisedFit":
    design = build_design(formula, data)
    problem = options.problem(design)
    grid = read_grid(problem, **given)
    if not grid.axes:
        name = next(iter(given))
        raise StatpressError("no penalty is given", f"pass one, such as {name}=1")
    if len(grid) > 1:
        raise StatpressError(
            "a fit takes one value of each penalty",
            "for several, use sp.ridge_path, sp.lasso_path or sp.cross_validate",
        )
    return fit_penalised(design, problem, options, grid)


def fit_penalised(
    design: Design, problem: PenalisedProblem, options: PenaltyOptions, grid: PenaltyGrid
) -> "PenalisedFit":
    with naming_columns(design):
        b = solve_grid(problem, grid.penalties)
    return PenalisedFit(design, problem.coefficients(b)[0], options, grid, problem, b)


def method_name(grid: PenaltyGrid) -> str:
    penalties = grid.penalties
    if penalties.l1.any() == penalties.l2.any() and len(grid.axes) > 1:
        return "Elastic net"
    return "Lasso" if penalties.l1.any() or list(grid.axes) == ["l1"] else "Ridge"


@dataclass(frozen=True, eq=False, repr=False)
class PenalisedFit(Fit):
    """A penalised fit. It has no standard errors, which its deliberate bias would belie."""

    _options: PenaltyOptions
    _grid: PenaltyGrid
    _problem: PenalisedProblem
    _b: Floats

    @property
    def method(self) -> str:
        return method_name(self._grid)

    @property
    def l1(self) -> float:
        return float(self._grid.penalties.for_rows(self.n)[0][0])

    @property
    def l2(self) -> float:
        return float(self._grid.penalties.for_rows(self.n)[1][0])

    @property
    def penalty(self) -> str:
        """The penalty as it was given: `l2 = 10`, or `alpha = 2 and l1_ratio = 0.5`."""
        return point_name({name: values[0] for name, values in self._grid.axes.items()})

    @cached_property
    def df(self) -> float:
        """Effective degrees of freedom, counting the intercept."""
        return float(degrees_of_freedom(self._problem, self._b, self._grid.penalties)[0])

    @property
    def gcv(self) -> float:
        """Generalised cross-validation's estimate of the error on new rows."""
        return float(gcv(np.array(self.sse), np.array(self.df), self.n))

    @property
    def objective(self) -> str:
        sums = ((self.l2, "Σβ²"), (self.l1, "Σ|β|"))
        terms = [f"{plain(weight)} {total}" for weight, total in sums if weight]
        if not terms:
            return "SSE"
        return f"{' + '.join(['SSE', *terms])}, where {self._options.describe(self.design)}"

    def tidy(self) -> pd.DataFrame:
        return self.coef.reset_index()

    def glance(self) -> pd.DataFrame:
        return self._statistics(["n", "dropped", "l1", "l2", "df", "r2", "mse", "gcv"])

    def summary(self) -> FormattedTable:
        errors = f"Training MSE {estimate(self.mse)}"
        if math.isfinite(self.gcv):
            errors += f", GCV {estimate(self.gcv)}"
        notes = [
            f"Minimises {self.objective}.",
            f"{self.design.rows_note} {num(self.df)} effective degrees of freedom. {errors}.",
        ]
        if self.l1 and not self.l2 and has_other_solutions(self._problem, self._b[0], self.l1):
            notes.append("Some predictors are dependent, so other coefficients may fit as well.")
        return table(
            self.coef.rename("Estimate").rename_axis("Term"),
            digits=estimate,
            title=f"{self.method} with {self.penalty}: {self.formula}",
            notes=notes,
        )

    def refitted(self, design: Design) -> "PenalisedFit":
        return fit_penalised(design, self._options.problem(design), self._options, self._grid)

    @property
    def _qualifier(self) -> str:
        return f" with {self.penalty}"

    def _predicted(self, matrix: Floats) -> Floats:
        return self._problem.predict(matrix[:, int(self._problem.rules.centre) :], self._b)[:, 0]
