"""Several fits side by side in one table."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.formula_text import set_tex
from statpress.exhibits.marks import Bars
from statpress.exhibits.numbers import counted, listed, num, percent, pvalue, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result, is_foreign
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.adapters.dispatch import result
from statpress.models.comparison.comparable import comparable_statistics
from statpress.models.regression.fit import Fit, estimate
from statpress.models.regression.fit_plots import overlaid_curves
from statpress.models.regression.model import Model

PANELS = 6
_RANKING = ["r2", "adj_r2", "mse", "error_rate", "aic", "bic"]
_STATISTICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "n": ("Rows", partial(num, decimals=0)),
    "r2": ("R²", partial(num, decimals=4)),
    "adj_r2": ("Adjusted R²", partial(num, decimals=4)),
    "mse": ("Training MSE", estimate),
    "error_rate": ("Error rate", partial(percent, decimals=1)),
    "df": ("Effective df", num),
    "aic": ("AIC", partial(num, decimals=1)),
    "bic": ("BIC", partial(num, decimals=1)),
    "statistic": ("Test statistic", estimate),
    "p_value": ("p", pvalue),
}


def compare(*fits: Any, **named: Any) -> "Comparison":
    """Set fits side by side, with statistics that are made comparable.

    R² and training MSE always favour the larger model. To choose one, use `cross_validate`.

    Parameters
    ----------
    *fits, **named
        Our fits, and the models and tests that `result` takes.
        One by one, as a list, as a dictionary of names, or as keywords.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> both = sp.compare(Mean=sp.ols("y ~ 1", data), Line=sp.ols("y ~ x", data))
    >>> both.glance()["mse"].round(2).tolist()
    [1.2, 0.48]
    """
    models: list[tuple[str, Any]] = []
    for given in [*fits, named]:
        if isinstance(given, Mapping):
            models += [(str(name), fit) for name, fit in given.items()]
        else:
            for fit in given if type(given) in (list, tuple) else [given]:
                models.append((f"Model {len(models) + 1}", fit))
    models = [(name, result(fit) if is_foreign(fit) else fit) for name, fit in models]
    wrong = [type(fit).__name__ for _, fit in models if not isinstance(fit, Model)]
    if wrong or not models:
        raise StatpressError(
            f"only fits can be compared, not a {wrong[0]}" if wrong else "there are no fits",
            'pass results of sp.ols, sp.ridge and so on, as in sp.compare({"Line": line, ...})',
        )
    if len(dict(models)) < len(models):
        raise StatpressError("two of the fits have the same name", "rename one")
    return Comparison(tuple(models))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Named fits, side by side."""

    models: tuple[tuple[str, Model], ...]

    @property
    def coef(self) -> pd.DataFrame:
        """The coefficients by term and fit, with NaN where a fit lacks the term."""
        return pd.concat({name: fit.coef for name, fit in self.models}, axis=1, sort=False)

    def tidy(self) -> pd.DataFrame:
        return _stacked({name: fit.tidy() for name, fit in self.models})

    def glance(self) -> pd.DataFrame:
        """Return each fit's statistics, with those that rank fits made comparable, or else NaN."""
        own = _stacked({name: fit.glance() for name, fit in self.models})
        shared = self._comparable[0]
        wanted = [n for n in shared if n in own or n == "n_compared" or shared[n].notna().any()]
        return own.assign(**{str(name): shared[name] for name in wanted})

    def summary(self) -> FormattedTable:
        terms, statistics = self.coef.index.tolist(), self._statistic_rows()
        columns = [Column("", [*terms, *statistics], names_rows=True)]
        for at, (name, fit) in enumerate(self.models):
            estimates = _cells(fit.coef, terms, "{}") + [row[at] for row in statistics.values()]
            columns.append(Column("Estimate", estimates, numeric=True, group=name))
            if (se := fit.standard_errors()) is not None:
                errors = _cells(se.dropna(), terms, "({})") + [""] * len(statistics)
                columns.append(Column("(SE)", errors, numeric=True, group=name))
        return FormattedTable(
            columns, f"{counted(len(self.models), 'fit')} side by side", self._notes()
        )

    def plot(self) -> Plot:
        """The fitted curves, if they share their axes; otherwise a panel for each shared term."""
        curves = {set_tex(name): plot for name, fit in self.models if (plot := fit.curve())}
        axes = {(plot.panels[0].x_label, plot.panels[0].y_label) for plot in curves.values()}
        if len(axes) == 1 and len(curves) == len(self.models):
            return overlaid_curves(curves)
        coef = self.coef.rename(columns=set_tex)
        if coef.empty:
            raise StatpressError("these results have no estimates to draw", "plot them one by one")
        slopes = coef.drop(index="Intercept", errors="ignore") if len(coef) > 1 else coef
        sharing = slopes.notna().sum(axis=1).to_numpy()
        order = np.argsort(-sharing, kind="stable")[: (sharing >= min(2, sharing.max())).sum()]
        panels, ranges = [], []
        for term, row in slopes.iloc[order[:PANELS]].iterrows():
            present = row.dropna()
            bars = Bars(present.index.tolist(), present.to_numpy())
            panels.append(Panel([bars], title=str(term), x_label="Estimate"))
            ends = dict.fromkeys([sig(present.min()), sig(present.max())])
            ranges.append(f"{term}: {' to '.join(ends)}")
        if len(panels) < len(slopes):
            note = f"Estimate ({len(panels)} of {len(slopes)} terms shown)"
            panels[-1] = replace(panels[-1], x_label=note)
        return Plot(panels, f"Estimates under {listed(coef.columns, 'and')}. {'; '.join(ranges)}.")

    @cached_property
    def _comparable(self) -> tuple[pd.DataFrame, list[str]]:
        return comparable_statistics([fit for _, fit in self.models])

    def _statistic_rows(self) -> dict[str, list[str]]:
        """Write the rows under the coefficients. Only comparable numbers share one."""
        frame = self.glance()
        frame = frame.reindex(columns=[*_STATISTICS, "n_compared"]).astype(float)
        count = frame["n_compared"].iloc[0]
        where = f", on the {num(count, 0)} shared rows" if (frame["n"] > count).any() else ""
        rows = _written(frame, ["n", "df"] if where else ["n"], "")
        rows |= _written(frame, _RANKING if where else [*_RANKING, "df"], where)
        rows |= _written(frame, ["statistic", "p_value"], "")
        if not all(isinstance(fit, Fit) for _, fit in self.models):
            # Another library's model may be scored on rows that it wasn't fitted to.
            return {name.removeprefix("Training "): row for name, row in rows.items()}
        if where or frame["r2"].isna().any():
            alike: dict[bytes, list[int]] = {}
            for at, (_, fit) in enumerate(self.models):
                alike.setdefault(cast(Fit, fit).design.response.tobytes(), []).append(at)
            for places in alike.values():
                names, fits = zip(*(self.models[at] for at in places), strict=True)
                own = comparable_statistics(fits)[0].set_axis(places).reindex(frame.index)
                shown = ["r2", "mse"] if len(places) == 1 else _RANKING
                shown = [name for name in shown if where or name not in frame.dropna(axis=1)]
                rows |= _written(own, shown, f" of {listed(names, 'and')}")
        return rows

    def _notes(self) -> list[str]:
        return [f"{name}: {fit.description}" for name, fit in self.models] + self._comparable[1]


def _written(frame: pd.DataFrame, names: list[str], suffix: str) -> dict[str, list[str]]:
    return {
        heading + suffix: [write(value) if math.isfinite(value) else "" for value in frame[name]]
        for name, (heading, write) in _STATISTICS.items()
        if name in names and name in frame and frame[name].notna().any()
    }


def _cells(values: "pd.Series[float]", terms: list[str], shape: str) -> list[str]:
    return [shape.format(estimate(values[term])) if term in values.index else "" for term in terms]


def _stacked(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, names=["model"]).reset_index("model").reset_index(drop=True)
