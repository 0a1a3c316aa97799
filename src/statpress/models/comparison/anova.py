"""The analysis of variance of one fit, and the tests of nested fits."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.result import is_foreign
from statpress.models.adapters.anova_table import Anova, from_statsmodels
from statpress.models.adapters.dispatch import result
from statpress.models.adapters.statsmodels_fit import StatsmodelsFit
from statpress.models.regression.ols import OLS
from statpress.numerics.arrays import Floats

_SEQUENTIAL = "Each term is tested after those above it, so their order can matter."
_EQUAL_VARIANCES = "The tests assume equal variances, unlike the robust standard errors."


class _Nestable(NamedTuple):
    """A fit whose `misfit` is its SSE or deviance. `scale` is None if it is known to be 1."""

    formula: str
    family: str
    matrix: Floats
    rows: list[Any]
    df_resid: float
    misfit: float
    scale: float | None
    is_robust: bool


def anova(*fits: Any) -> Anova:
    """Give one fit's analysis of variance, or test each of several nested fits against the last.

    Parameters
    ----------
    *fits
        Least-squares fits, ours or statsmodels'. One gives R's sequential table. Several, from
        the smallest, give F tests; of statsmodels' generalised linear or discrete models, they
        give likelihood-ratio tests. They must be fitted to the same rows.

    Returns
    -------
    Anova
        Its `.f` and `.p` are those of the last test.

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> test = sp.anova(sp.ols("y ~ 1", data), sp.ols("y ~ x", data))
    >>> round(test.f, 2), round(test.p, 3)
    (4.5, 0.124)
    """
    fits = tuple(result(fit) if is_foreign(fit) else fit for fit in fits)
    if not fits:
        raise StatpressError("there are no fits", "pass one, or several that are nested")
    models = sorted(map(_read, fits), key=lambda model: -model.df_resid)
    notes = [_EQUAL_VARIANCES] if any(model.is_robust for model in models) else []
    if len(fits) > 1:
        return _nested(models, notes)
    if models[0].family or not (isinstance(fits[0], OLS) or hasattr(fits[0].fit.model, "formula")):
        hint = "pass a smaller fit as well, as in sp.anova(small, big)"
        raise StatpressError("only least squares from a formula has a table by term", hint)
    if isinstance(fits[0], OLS):
        rows = _sequential(fits[0])
    else:
        from statsmodels.stats.anova import anova_lm

        rows = from_statsmodels(anova_lm(fits[0].fit)).tidy()
    return Anova(rows, f"Analysis of variance: {models[0].formula}", [_SEQUENTIAL, *notes])


def _read(model: Any) -> _Nestable:
    if isinstance(model, OLS) and not model.is_exact:
        rows = [model.design.response, model.weights.to_numpy(), np.zeros(model.n)]
        figures = model.df_resid, model.sse, model.sigma**2
        return _Nestable(model.formula, "", model.design.matrix, rows, *figures, model.robust)
    kind = type(model.fit.model).__name__ if isinstance(model, StatsmodelsFit) else ""
    if kind not in ("OLS", "WLS", "GLM", "Logit", "Probit", "Poisson"):
        name = "an exact fit" if isinstance(model, OLS) else f"a {kind or type(model).__name__}"
        hint = "pass least-squares fits, or statsmodels' GLM, Logit, Probit or Poisson"
        raise StatpressError(f"{name} has no analysis of variance", hint)
    fit, own = model.fit, model.fit.model
    weights = getattr(own, "iweights", getattr(own, "weights", 1)) * np.ones(model.n)
    rows = [own.endog, weights, model.offset]
    family, scale = f"{model.family} {model.link}", None if fit.scale == 1 else fit.scale
    if kind in ("OLS", "WLS"):
        family, misfit, scale = "", fit.ssr, fit.scale
    elif kind == "GLM":
        misfit = fit.deviance
    else:
        from scipy.special import xlogy

        # The deviance is measured from a model that fits every count exactly.
        y, mean = own.endog, fit.predict()
        misfit = 2 * np.sum(xlogy(y, y / mean) - y + mean) if kind == "Poisson" else -2 * fit.llf
    is_robust = fit.cov_type != "nonrobust"
    return _Nestable(model.formula, family, own.exog, rows, fit.df_resid, misfit, scale, is_robust)


def _sequential(fit: OLS) -> pd.DataFrame:
    """Each column's sum of squares is the square of its entry in Qᵀy."""
    from scipy.special import fdtrc

    design, roots = fit.design, np.sqrt(fit.weights.to_numpy())
    both = np.column_stack([design.matrix, design.response])
    if design.intercept:
        both[:, 1:] -= both[:, 1:].mean(axis=0)
    effects = np.asarray(np.linalg.qr(both * roots[:, None], "r"))[:, -1]
    terms = design.term_columns
    df = np.array([*map(len, terms.values()), fit.df_resid], dtype=float)
    squares = np.array([*(np.sum(effects[columns] ** 2) for columns in terms.values()), fit.sse])
    f = np.append((squares / df)[:-1] / fit.sigma**2, np.nan)
    columns = {"term": [*terms, "Residual"], "df": df, "sum_sq": squares, "mean_sq": squares / df}
    return pd.DataFrame({**columns, "f": f, "p_value": fdtrc(df, fit.df_resid, f)})


def _nested(models: list[_Nestable], notes: list[str]) -> Anova:
    from scipy.special import chdtrc, fdtrc

    for small, big in pairwise(models):
        _require_nested(small, big)
    largest, names = models[-1], [f"Model {at + 1}" for at in range(len(models))]
    freedom, misfit = np.array([(model.df_resid, model.misfit) for model in models], dtype=float).T
    df, gain = -np.diff(freedom, prepend=np.nan), np.maximum(-np.diff(misfit, prepend=np.nan), 0)
    rows = {"term": names, "df_resid": freedom, "deviance" if largest.family else "sse": misfit}
    rows["df"] = df
    if largest.scale is None:
        title = "Likelihood-ratio tests of nested fits"
        rows |= {"chi2": gain, "p_value": chdtrc(df, gain)}
    else:
        title, f = "F tests of nested fits", gain / df / largest.scale
        rows |= {} if largest.family else {"sum_sq": gain}
        rows |= {"f": f, "p_value": fdtrc(df, largest.df_resid, f)}
    formulas = [f"{name}: {model.formula}." for name, model in zip(names, models, strict=True)]
    return Anova(pd.DataFrame(rows), title, [*formulas, *notes])


def _require_nested(small: _Nestable, big: _Nestable) -> None:
    pair = f"{small.formula!r} and {big.formula!r}"
    if len(small.matrix) != len(big.matrix):
        raise StatpressError(
            f"{pair} are fitted to different rows: {len(small.matrix)} and {len(big.matrix)}",
            "drop the rows with missing values first, as with data.dropna(subset=[...])",
        )
    if not all(map(np.array_equal, small.rows, big.rows)):
        cause = f"{pair} have different rows, responses, weights or offsets"
        raise StatpressError(cause, "fit both to one table, in the same way")
    if small.family != big.family:
        raise StatpressError(
            f"{pair} are different kinds of model", "give them one family and link"
        )
    basis = np.linalg.qr(big.matrix).Q
    outside = np.linalg.norm(small.matrix - basis @ (basis.T @ small.matrix), axis=0)
    is_within = (outside <= 1e-7 * np.linalg.norm(small.matrix, axis=0)).all()
    if small.df_resid == big.df_resid or not is_within:
        hint = "one must have all the other's terms and more; otherwise use sp.compare"
        raise StatpressError(f"{pair} are not nested", hint)
