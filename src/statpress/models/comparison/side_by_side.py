"""Several fits side by side in one table."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statpress.errors import StatpressError
from statpress.exhibits.formula_text import set_tex
from statpress.exhibits.marks import Bars
from statpress.exhibits.numbers import counted, listed, num, percent, pvalue, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result, is_foreign
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.adapters.dispatch import result
from statpress.models.formula.design import Design
from statpress.models.formula.transforms import TransformState
from statpress.models.regression.fit import Fit
from statpress.models.regression.fit_plots import overlaid_curves
from statpress.models.regression.inference import estimate
from statpress.models.regression.model import Model
from statpress.numerics.arrays import Floats, Indices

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


ERRORS = ["r2", "adj_r2", "mse", "gcv"]
LIKELIHOODS = {"log_likelihood": 1, "aic": -2, "bic": -2}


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
        return _comparable_statistics([fit for _, fit in self.models])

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
                own = _comparable_statistics(fits)[0].set_axis(places).reindex(frame.index)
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


def _comparable_statistics(models: Sequence[Model]) -> tuple[pd.DataFrame, list[str]]:
    """Return a row for each fit, with NaN where no number would be comparable, and notes.

    `n_compared` counts the rows that the statistics are of.
    """
    nothing = pd.DataFrame(np.nan, range(len(models)), ["n_compared", *ERRORS, *LIKELIHOODS])
    fits = [model for model in models if isinstance(model, Fit)]
    if len(fits) < len(models):
        return _across_libraries(models, nothing.assign(error_rate=np.nan))
    rows, notes = _shared_rows([fit.design for fit in fits]), []
    weights = [fit.weights.to_numpy()[own] for fit, own in zip(fits, rows, strict=True)]
    responses = [fit.design.response[own] for fit, own in zip(fits, rows, strict=True)]
    sources = [_source(fit.design)[own] for fit, own in zip(fits, rows, strict=True)]
    if not _all_equal(responses) and not _all_equal(sources):
        return nothing, ["The fits differ in their rows or response, so no statistic ranks them."]
    if any(fit.n > len(rows[0]) for fit in fits):
        try:
            fits = [f.refitted(f.design.part(own)) for f, own in zip(fits, rows, strict=True)]
        except StatpressError:
            return nothing, ["The fits differ in their rows, and share too few to be ranked."]
        notes.append("The fits differ in their rows, so each is refitted to be compared.")

    frame = pd.concat([fit.glance() for fit in fits], ignore_index=True)
    frame = frame.reindex(columns=nothing.columns).assign(n_compared=len(rows[0]))
    if not _all_equal(responses):
        frame[ERRORS] = np.nan
        jacobians = np.array([_log_jacobian(fit.design) for fit in fits])
        for name, factor in LIKELIHOODS.items():
            frame[name] += factor * jacobians
        if frame["aic"].count() < 2:
            frame[list(LIKELIHOODS)] = np.nan
            notes.append("The fits differ in their response, so no statistic ranks them.")
        else:
            column = fits[0].design.formula.response.columns[0]
            notes.append(f"AIC and BIC are on the scale of {column}, by each response's Jacobian.")
    elif not _all_equal(weights) or len({fit.design.intercept for fit in fits}) > 1:
        frame["mse"] = [np.mean(fit.residuals**2) for fit in fits]
        frame["r2"] = 1 - frame["mse"] / responses[0].var()
        freedom = np.array([getattr(fit, "df_resid", np.nan) for fit in fits])
        frame["adj_r2"] = 1 - (1 - frame["r2"]) * (len(rows[0]) - 1) / freedom
        notes.append(
            "To be comparable, every R² is about the mean, not about zero, and R² and MSE are "
            "unweighted. A fit's own summary may differ."
        )
    else:
        if not fits[0].design.intercept:
            notes.append("R² is about zero, since no fit has an intercept.")
        if (weights[0] != 1).any():
            notes.append("R² and MSE are weighted, alike in every fit.")
    return frame, notes


def _across_libraries(
    models: Sequence[Model], frame: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """Fill in the statistics by one definition, since each library has its own."""
    known = {at: rows for at, model in enumerate(models) if (rows := model.outcomes()) is not None}
    responses = [
        rows.reindex(columns=["observed", "repeats"], fill_value=1) for rows in known.values()
    ]
    if not _all_equal([np.asarray(rows) for rows in responses] or [np.empty(0)]):
        note = "The fits differ in their rows or response, so no statistic ranks them."
        return frame, [note] if known else []
    y, notes = next(iter(known.values()))["observed"].to_numpy(), []
    frame["n_compared"] = len(y)
    for at, rows in known.items():
        if "fitted" in rows:
            frame.loc[at, "mse"] = np.mean((y - rows["fitted"]) ** 2)
            if np.isin(y, [0, 1]).all():
                frame.loc[at, "error_rate"] = np.mean((rows["fitted"] > 0.5) != y)
    if frame["mse"].notna().any():
        frame["r2"] = 1 - frame["mse"] / y.var()
        notes.append(
            "R² is about the mean, and R² and MSE are unweighted, on the response's scale."
        )
    likelihoods = {at: each for at in known if (each := models[at].likelihood())}
    if len({each.is_discrete for each in likelihoods.values()}) > 1:
        notes.append("AIC can't compare a model of counts or classes with one of measurements.")
    elif likelihoods:
        for at, (value, parameters, _) in likelihoods.items():
            criteria = np.array([2, np.log(len(y))]) * parameters - 2 * value
            frame.loc[at, list(LIKELIHOODS)] = [value, *criteria]
        if not next(iter(likelihoods.values())).is_discrete:
            notes.append("No AIC or BIC counts the residual variance as a parameter.")
        if len(likelihoods) < len(known):
            notes.append("Only fits by maximum likelihood have an AIC and a BIC.")
    return frame, notes


def _shared_rows(designs: Sequence[Design]) -> list[Indices]:
    """Where each design has the rows that all have: by label, or by position if labels repeat."""
    labels = [design.index for design in designs]
    if not all(each.is_unique for each in labels):
        labels = [pd.Index(design.kept) for design in designs]
    elif _all_equal([design.response for design in designs]):
        labels = [pd.RangeIndex(design.n) for design in designs]
    shared = reduce(lambda left, right: left[left.isin(right)], labels)
    return [each.get_indexer(shared) for each in labels]


def _all_equal(arrays: Sequence[NDArray[np.floating]]) -> bool:
    return len(arrays[0]) > 0 and all(np.array_equal(arrays[0], each) for each in arrays)


def _source(design: Design) -> Floats:
    """The one numeric column that the response is computed from; otherwise NaN."""
    first, *others = (design.columns[name] for name in design.formula.response.columns)
    return first if isinstance(first, np.ndarray) and not others else np.full(design.n, np.nan)


def _log_jacobian(design: Design) -> float:
    """Σ log |dg/dy| for the response g(y), by central differences; NaN unless g is one to one."""
    response, y = design.formula.response, _source(design)
    state: TransformState = {}
    step = 1e-6 * np.where(y == 0, y.std(), np.abs(y))
    _, above, below = (
        np.asarray(response.evaluate({response.columns[0]: y + shift}, state), dtype=float)
        for shift in (0, step, -step)
    )
    slopes = (above - below) / (2 * step)
    is_monotone = np.isfinite(slopes).all() and ((slopes > 0).all() or (slopes < 0).all())
    return float(np.log(np.abs(slopes)).sum()) if is_monotone else np.nan
