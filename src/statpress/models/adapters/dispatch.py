"""Finds the adapter for another library's object. None of them imports its library."""

import sys
from typing import Any

from statpress.errors import StatpressError
from statpress.exhibits.result import Result, is_foreign
from statpress.models.adapters.anova_table import from_statsmodels
from statpress.models.adapters.coefficients import pairwise
from statpress.models.adapters.scikit_learn import EstimatorFit
from statpress.models.adapters.scipy_tests import hypothesis_test
from statpress.models.adapters.statsmodels_checks import UntrustedFit
from statpress.models.adapters.statsmodels_fit import StatsmodelsFit


def result(obj: Any, *data: Any, ratios: bool = False, strict: bool = True) -> Any:
    """Give a result of statsmodels, SciPy or scikit-learn our table, plot and alt text.

    A cell that ends with such an object is shown this way unasked.

    Parameters
    ----------
    obj
        A statsmodels regression, ANOVA table or Tukey's comparisons; a SciPy test; or a fitted
        scikit-learn model, pipeline or search.
    *data
        What `obj` doesn't keep. For scikit-learn, X and y to score it on. For SciPy, the samples
        of a rank test, the table of Fisher's, or the probability of a binomial test.
    ratios : bool
        Whether to give odds or rate ratios in place of the coefficients.
    strict : bool
        With False, an object that can't be shown is returned as it is. If it is a fit that didn't
        converge or has separated, its library's own output is returned, after a warning.

    Returns
    -------
    Result
        With `.tidy()`, `.glance()` and `.plot()`.

    Examples
    --------
    >>> import statpress as sp
    >>> from scipy import stats
    >>> test = sp.result(stats.ttest_1samp([2, 4, 5, 9], 1))
    >>> test.estimate, test.df, round(test.p, 3)
    (5.0, 3.0, 0.073)
    """
    try:
        adapted = _adapted(obj, data)
        if ratios and not hasattr(adapted, "with_ratios"):
            raise StatpressError(
                "only a model has ratios", "fit a logistic or a Poisson regression"
            )
        adapted = adapted.with_ratios() if ratios else adapted
        if not strict:
            adapted.summary()
        return adapted
    except UntrustedFit as error:
        if strict:
            raise
        print(f"Warning: {error.cause}. The numbers below can't be trusted.", file=sys.stderr)
        return obj.summary() if hasattr(obj, "summary") else obj
    except Exception:
        # A library has more kinds of object than we know, and a page must still show them.
        if strict:
            raise
        return obj


def _adapted(obj: Any, data: tuple[Any, ...]) -> Any:
    kind, library = type(obj).__name__, type(obj).__module__.partition(".")[0]
    if isinstance(obj, Result):
        return obj
    if hasattr(obj, "get_params") and hasattr(obj, "fit") and not isinstance(obj, type):
        return EstimatorFit.read(obj, *data)
    if library == "scipy" and hasattr(obj, "pvalue") and kind != "TukeyHSDResult":
        return hypothesis_test(obj, data)
    if data:
        raise StatpressError(f"a {kind} takes no data", "pass it alone")
    if kind.startswith("TukeyHSDResult"):
        return pairwise(obj)
    if library == "pandas" and is_foreign(obj):
        return from_statsmodels(obj)
    if library == "statsmodels" and kind == "AnovaResults":
        return from_statsmodels(obj.anova_table)
    if library == "statsmodels" and hasattr(obj, "params") and hasattr(obj, "model"):
        return StatsmodelsFit.read(obj)
    hint = "pass a fit of statsmodels or scikit-learn, or a test of SciPy"
    unfitted = library == "statsmodels" and hasattr(obj, "fit")
    raise StatpressError(f"a {kind} is not a result", "call its .fit()" if unfitted else hint)
