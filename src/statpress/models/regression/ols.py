"""Ordinary and weighted least squares, with its inference and diagnostics."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError, suggest
from statpress.exhibits.numbers import num, sig
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.table import FormattedTable
from statpress.models.arguments import check_choice
from statpress.models.formula.columns import Data, as_frame, name_rows, row_values
from statpress.models.formula.design import Design, build_design
from statpress.models.formula.identification import (
    naming_columns,
    require_varying_response,
    too_few_rows,
)
from statpress.models.regression.fit import Fit, total_squares
from statpress.models.regression.fit_plots import BANDS, band_plot, design_effects, diagnostic_plots
from statpress.models.regression.inference import (
    least_squares_notes,
    level_name,
    t_multiplier,
    t_p_values,
    terms_table,
)
from statpress.models.regression.model import Likelihood
from statpress.numerics.arrays import Floats
from statpress.numerics.linear.least_squares import least_squares
from statpress.numerics.linear.linear_model import LinearModel

STANDARD_ERRORS = ("classical", "HC3")


def ols(
    formula: str,
    data: Data,
    *,
    weights: ArrayLike | None = None,
    se: Literal["classical", "HC3"] = "classical",
) -> "OLS":
    """Fit a linear model by least squares.

    The tests and intervals assume independent rows, and a formula chosen before seeing the data.

    Parameters
    ----------
    formula : str
        Such as "y ~ a + log(b)".
    data : DataFrame, dict of columns or list of rows
        Rows with a missing value in a column that the model uses are dropped and counted.
    weights : str or array_like, optional
        Inverse variances: a column's name, or one for each row. A Series is matched by label.
    se : {"classical", "HC3"}
        "HC3" gives standard errors, tests and intervals that allow unequal variances.

    Returns
    -------
    OLS

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.ols("y ~ x", data).coef.round(2).to_dict()
    {'Intercept': 2.2, 'x': 0.6}
    """
    if se not in STANDARD_ERRORS:
        raise StatpressError(f"there are no {se!r} standard errors", suggest(se, STANDARD_ERRORS))
    if weights is None:
        return fit_ols(build_design(formula, data), robust=se == "HC3")
    frame = as_frame(data)
    values = _read_weights(weights, frame)
    design = build_design(formula, frame, also_needed=[values])
    return fit_ols(design, values[design.kept], robust=se == "HC3")


def _read_weights(weights: ArrayLike, frame: pd.DataFrame) -> Floats:
    values = row_values(weights, frame, "weights")
    if not isinstance(values, np.ndarray):
        raise StatpressError("the weights are not numbers", "convert them with pd.to_numeric")
    if (bad := (values <= 0) | np.isinf(values)).any():
        raise StatpressError(
            f"the weight is not positive and finite in {name_rows(frame.index[bad])}",
            "to ignore rows, filter them out of the data",
        )
    return values


def fit_ols(design: Design, weights: Floats | None = None, *, robust: bool = False) -> "OLS":
    if design.n <= len(design.names):
        raise too_few_rows(design.n, design)
    require_varying_response(design)
    x, y, intercept = design.matrix, design.response, design.intercept
    with naming_columns(design):
        solution = least_squares(x, y, intercept=intercept, weights=weights)
    model = LinearModel(x, y, weights, intercept, solution, robust)
    if robust and (alone := np.isnan(model.deletions.errors)).any():
        raise StatpressError(
            f"HC3 is undefined, because leverage is 1 in {name_rows(design.index[alone])}",
            "remove the term that fits such a row alone, or use the classical errors",
        )
    return OLS(design, solution.coef, model)


@dataclass(frozen=True, eq=False, repr=False)
class OLS(Fit):
    """A least-squares fit, with its tests, intervals and diagnostics."""

    _model: LinearModel

    @property
    def method(self) -> str:
        return "Least squares" if self._model.weights is None else "Weighted least squares"

    @property
    def robust(self) -> bool:
        return self._model.robust

    @property
    def weights(self) -> "pd.Series[float]":
        weights = self._model.weights
        return super().weights if weights is None else self._by_row(weights, "weight")

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are only rounding, which makes the tests meaningless."""
        return self._model.is_exact

    @property
    def sse(self) -> float:
        """The sum of squared residuals, weighted if the fit is."""
        return self._model.sse

    @property
    def df_resid(self) -> int:
        return self._model.df_resid

    @property
    def df_model(self) -> int:
        return len(self._coef) - self.design.intercept

    @property
    def sigma(self) -> float:
        return self._model.sigma

    @property
    def se(self) -> "pd.Series[float]":
        return self._by_term(self._model.se, "std_error")

    @property
    def covariance(self) -> pd.DataFrame:
        terms, root = self.coef.index, self._model.covariance_root
        return pd.DataFrame(root @ root.T, index=terms, columns=terms)

    @property
    def t(self) -> "pd.Series[float]":
        return self._by_term(self._model.t, "statistic")

    @property
    def p(self) -> "pd.Series[float]":
        return self._by_term(t_p_values(self._model.t, self.df_resid), "p_value")

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.n - self.design.intercept) / self.df_resid

    @property
    def f(self) -> float:
        """The F statistic for every coefficient but the intercept being zero."""
        return self._model.wald(self._total_squares) / self.df_model if self.df_model else math.nan

    @property
    def f_p(self) -> float:
        from scipy.special import fdtrc

        return float(fdtrc(self.df_model, self.df_resid, self.f))

    @property
    def log_likelihood(self) -> float:
        return self._model.log_likelihood

    @property
    def aic(self) -> float:
        """Akaike's criterion, as in statsmodels. R counts σ too, and so is 2 higher."""
        return 2 * len(self._coef) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        return math.log(self.n) * len(self._coef) - 2 * self.log_likelihood

    @property
    def condition_number(self) -> float:
        """The design matrix's condition number, which depends on the data's units."""
        return self._model.condition_number

    @property
    def vif(self) -> "pd.Series[float]":
        return self._by_term(self._model.vif, "vif").iloc[int(self.design.intercept) :]

    @property
    def leverage(self) -> "pd.Series[float]":
        return self._by_row(self._model.deletions.leverage, "leverage")

    @property
    def standardized_residuals(self) -> "pd.Series[float]":
        return self._by_row(self._model.standardized, "standardized")

    @property
    def studentized_residuals(self) -> "pd.Series[float]":
        """Residuals over a σ estimated without their own row, as in R's rstudent."""
        return self._by_row(self._model.studentized, "studentized")

    @property
    def cooks_distance(self) -> "pd.Series[float]":
        return self._by_row(self._model.cooks_distance, "cooks_distance")

    def intervals(self, level: float = 0.95) -> pd.DataFrame:
        """A confidence interval for each coefficient."""
        return self.tidy(level).set_index("term")[["conf_low", "conf_high"]]

    def bands(
        self, data: Data, level: float = 0.95, *, weights: ArrayLike | None = None
    ) -> pd.DataFrame:
        """At each row, intervals for the mean (conf) and for one new observation (pred).

        A new observation has weight 1 unless `weights` says otherwise.
        """
        frame = as_frame(data)
        if weights is None or isinstance(weights, Real):
            weights = np.full(len(frame), 1 if weights is None else weights)
        given = _read_weights(weights, frame)
        return pd.DataFrame(self._bands(self.design.matrix_for(frame), level, given), frame.index)

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        se, t = self._model.se, self._model.t
        reach = t_multiplier(level, self.df_resid) * se
        columns = {"term": self.design.names, "estimate": self._coef, "std_error": se}
        tests = {"statistic": t, "p_value": t_p_values(t, self.df_resid)}
        ends = {"conf_low": self._coef - reach, "conf_high": self._coef + reach}
        return pd.DataFrame({**columns, **tests, **ends})

    def glance(self) -> pd.DataFrame:
        names = "n dropped r2 adj_r2 sigma mse f f_p df_model df_resid log_likelihood aic bic"
        return self._statistics([*names.split(), "condition_number"])

    def summary(self, level: float = 0.95) -> FormattedTable:
        terms = self.tidy(level)[["term", "estimate"] if self.is_exact else slice(None)]
        title = f"{self.method}: {self.formula}"
        return terms_table(terms, title, self._notes(), level, len(terms), statistic="t")

    def plot(
        self,
        band: Literal["confidence", "prediction", "both"] | None = None,
        level: float = 0.95,
        *,
        by: str | None = None,
        x: str | None = None,
    ) -> Plot:
        """Draw the fit along `x` for each group of `by`, in a `band` at this confidence `level`.

        The means of groups get their confidence intervals unasked.
        """
        if band is not None:
            check_choice(band, BANDS, "band")
        if self.design.only_predictor and not by:
            weighted = self._model.weights is not None
            if band is None:
                return super().plot(x=x)
            return band_plot(self.design, self.method, band, level, self._bands, weighted)
        kind = band or "confidence"

        def with_ends(matrix: Floats) -> Floats:
            bands = self._bands(matrix, level)
            return np.array(
                [bands[key] for key in ("fitted", f"{kind[:4]}_low", f"{kind[:4]}_high")]
            )

        effects = design_effects(self.design, self.method, with_ends, f"{level_name(level)} {kind}")
        if band == "both" or (band and not (by or x or effects.is_whole_in_one_plot)):
            raise StatpressError(
                "with several predictors, a plot has one band along one numeric predictor",
                'pass "confidence" or "prediction", and x=; fit.bands(data) gives them as a table',
            )
        if band or (effects.is_whole_in_one_plot and not effects.numeric):
            return effects.plot(x, by)
        return super().plot(by=by, x=x)

    def standard_errors(self) -> "pd.Series[float] | None":
        return None if self.is_exact else self.se

    def likelihood(self) -> Likelihood | None:
        return None if self.is_exact else Likelihood(self.log_likelihood, len(self._coef))

    def diagnostics(self) -> Plot:
        """Draw the four plots that check the model's assumptions."""
        if self.is_exact:
            raise StatpressError("the fit is exact, so it has no residuals to plot", "use .plot()")
        rows = pd.DataFrame(self._row_statistics(), index=self.design.index)
        return diagnostic_plots(rows.drop(columns="studentized"))

    def refitted(self, design: Design) -> "OLS":
        weights = self._model.weights
        if weights is not None:
            weights = weights[self.design.kept.searchsorted(design.kept)]
        return fit_ols(design, weights)

    @property
    def _qualifier(self) -> str:
        return " with HC3 standard errors" if self.robust else ""

    def _notes(self) -> list[str]:
        if self.is_exact:
            return [f"{self.design.rows_note} The fit is exact, so there is no error to estimate."]
        error, overall = least_squares_notes(row := self.glance().iloc[0], self.design.intercept)
        criteria = f"AIC {num(self.aic, 1)}, BIC {num(self.bic, 1)}."
        condition = f"Condition number {sig(row['condition_number'])}."
        notes = [f"{self.design.rows_note} {error}", overall, f"{criteria} {condition}"]
        if self.robust:
            notes.append("Standard errors, intervals and tests are HC3's, for unequal variances.")
        return notes

    def _bands(
        self, matrix: Floats, level: float, weights: Floats | float = 1.0
    ) -> dict[str, Floats]:
        fitted, variance = self._predicted(matrix), self._model.variance_of_mean(matrix)
        bands = {"fitted": fitted}
        for kind, noise in (("conf", 0), ("pred", self.sigma**2 / weights)):
            reach = t_multiplier(level, self.df_resid) * np.sqrt(variance + noise)
            bands |= {f"{kind}_low": fitted - reach, f"{kind}_high": fitted + reach}
        return bands

    def _predicted(self, matrix: Floats) -> Floats:
        return self._model.solution.predict(matrix)

    def _row_statistics(self) -> dict[str, Floats]:
        return super()._row_statistics() | {
            "leverage": self._model.deletions.leverage,
            "standardized": self._model.standardized,
            "studentized": self._model.studentized,
            "cooks_distance": self._model.cooks_distance,
        }

    @cached_property
    def _residuals(self) -> Floats:
        weights = self._model.weights
        return self._model.solution.residuals / (1 if weights is None else np.sqrt(weights))

    @cached_property
    def _fitted(self) -> Floats:
        return self.design.response - self._residuals

    @cached_property
    def _total_squares(self) -> float:
        return total_squares(self.design, self._model.weights)
