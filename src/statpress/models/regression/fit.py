"""What every fitted regression offers, whatever estimated it."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statpress.exhibits.plots.plot import Plot
from statpress.models.formula.columns import Data, as_frame
from statpress.models.formula.design import Design
from statpress.models.regression.fit_plots import (
    curve_plot,
    design_effects,
    observed_against_fitted,
)
from statpress.models.regression.model import Model
from statpress.numerics.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Model):
    """A fitted regression. Its Series and DataFrames are copies, so edits can't reach it."""

    design: Design
    _coef: Floats

    @property
    @abstractmethod
    def method(self) -> str:
        """The estimator's name, as it would start a title."""

    @abstractmethod
    def refitted(self, design: Design) -> "Fit":
        """Fit the same model to a design that has some of this one's rows."""

    @abstractmethod
    def _predicted(self, matrix: Floats) -> Floats: ...

    @property
    def formula(self) -> str:
        return self.design.formula.text

    @property
    def description(self) -> str:
        rows = f" {self.design.rows_note}" if self.dropped else ""
        return f"{self.formula}, by {self.method.lower()}{self._qualifier}.{rows}"

    @property
    def n(self) -> int:
        return self.design.n

    @property
    def dropped(self) -> int:
        """The number of rows left out for having a missing value."""
        return self.design.dropped

    @property
    def weights(self) -> "pd.Series[float]":
        return self._by_row(np.ones(self.n), "weight")

    @property
    def coef(self) -> "pd.Series[float]":
        return self._by_term(self._coef, "estimate")

    @property
    def fitted(self) -> "pd.Series[float]":
        return self._by_row(self._fitted, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        return self._by_row(self._residuals, "residual")

    @property
    def sse(self) -> float:
        return float(self._residuals @ self._residuals)

    @property
    def mse(self) -> float:
        """The training error, SSE / n."""
        return self.sse / self.n

    @property
    def r2(self) -> float:
        return 1 - self.sse / self._total_squares

    def predict(self, data: Data | None = None) -> "pd.Series[float]":
        """Predict each row's response, on the formula's scale; NaN where a predictor is missing."""
        if data is None:
            return self.fitted
        frame = as_frame(data)
        values = self._predicted(self.design.matrix_for(frame))
        return pd.Series(values, index=frame.index, name="fitted")

    def augment(self) -> pd.DataFrame:
        """The fitted rows, with what the fit says of each. A name already taken gains a _."""
        frame = self.design.frame.iloc[self.design.kept]
        for name, values in self._row_statistics().items():
            while name in frame.columns:
                name += "_"
            frame[name] = values
        return frame

    def plot(self, *, by: str | None = None, x: str | None = None) -> Plot:
        """Draw the fit over its data: along the predictor `x`, with a line for each group of `by`.

        With neither, and several predictors, draw the observed values against the fitted.
        """
        if by is None and x is None and (curve := self.curve()):
            return curve
        effects = design_effects(self.design, self.method, self._predicted)
        if by or x or (effects.is_whole_in_one_plot and not effects.numeric):
            return effects.plot(x, by)
        return observed_against_fitted(self.design.observed, self._fitted, self.method)

    def curve(self) -> Plot | None:
        if self.design.only_predictor is None:
            return None
        return curve_plot(self.design, self._predicted, self.method)

    def outcomes(self) -> pd.DataFrame:
        columns = {"observed": self.design.response, "fitted": self._fitted}
        return pd.DataFrame(columns, self.design.index)

    @property
    def _qualifier(self) -> str:
        """What follows the method's name in `description`."""
        return ""

    def _row_statistics(self) -> dict[str, Floats]:
        return {"fitted": self._fitted, "residual": self._residuals}

    @cached_property
    def _fitted(self) -> Floats:
        return self._predicted(self.design.matrix)

    @cached_property
    def _residuals(self) -> Floats:
        return self.design.response - self._fitted

    @cached_property
    def _total_squares(self) -> float:
        return total_squares(self.design)

    def _statistics(self, names: list[str]) -> pd.DataFrame:
        return pd.DataFrame([{name: getattr(self, name) for name in names}])

    def _by_term(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values, index=term_index(self.design.names), name=name, copy=True)

    def _by_row(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values, index=self.design.index, name=name, copy=True)


def term_index(names: tuple[str, ...]) -> "pd.Index[Any]":
    return pd.Index(names, name="term")


def total_squares(design: Design, weights: Floats | None = None) -> float:
    """Sum the squared response about its mean; or about zero, as in R, with no intercept."""
    y = design.response
    if design.intercept:
        y = y - y[0]
        y -= np.average(y, weights=weights)
    return float(y @ (y if weights is None else weights * y))
