"""SciPy's hypothesis tests.

Most of their results keep only a statistic and a p-value. Degrees of freedom and the alternative
are recovered from those two, and are reported only if they give the same p-value again.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.numbers import num, plain, pvalue
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.adapters.null_distributions import (
    Null,
    chi_squared,
    f_distribution,
    normal,
    statistic_name,
    student,
)
from statpress.models.arguments import check_level
from statpress.models.regression.inference import estimate, level_name
from statpress.models.regression.model import Model

_NAMES = {
    "TtestResult": ("t test", "t"),
    "Ttest_indResult": ("t test", "t"),
    "LinregressResult": ("t test of a slope", "t"),
    "Chi2ContingencyResult": ("Chi-squared test of independence", "χ²"),
    "Power_divergenceResult": ("Chi-squared test of fit", "χ²"),
    "KruskalResult": ("Kruskal–Wallis test", "χ²"),
    "FriedmanchisquareResult": ("Friedman's test", "χ²"),
    "BartlettResult": ("Bartlett's test", "χ²"),
    "FlignerResult": ("Fligner–Killeen test", "χ²"),
    "NormaltestResult": ("D'Agostino and Pearson's test", "χ²"),
    "MedianTestResult": ("Mood's median test", "χ²"),
    "F_onewayResult": ("One-way analysis of variance", "F"),
    "LeveneResult": ("Levene's test", "F"),
    "MannwhitneyuResult": ("Mann–Whitney test", "U"),
    "WilcoxonResult": ("Wilcoxon signed-rank test", "W"),
    "RanksumsResult": ("Wilcoxon rank-sum test", "z"),
    "BinomTestResult": ("Exact binomial test", "Successes"),
    "PearsonRResult": ("Test of Pearson's correlation", "t"),
    "BarnardExactResult": ("Barnard's exact test", "Statistic"),
    "BoschlooExactResult": ("Boschloo's exact test", "Statistic"),
    "ShapiroResult": ("Shapiro–Wilk test", "W"),
    "KstestResult": ("Kolmogorov–Smirnov test", "D"),
    "PermutationTestResult": ("Permutation test", "Statistic"),
}
_SIDES = {
    "two-sided": "Two-sided.",
    "less": "One-sided: the lower tail.",
    "greater": "One-sided: the upper tail.",
}
MOST_DF = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class HypothesisTest(Model):
    """A test's `statistic` and `p`, and whatever else is known of it; the rest is None."""

    name: str
    symbol: str
    statistic: float
    p: float
    df: float | None = None
    df_resid: float | None = None
    estimate: float | None = None
    estimated: str = "Estimate"
    alternative: str | None = None
    _interval: Callable[[float], Any] | None = None
    _null: Null | None = None
    _notes: tuple[str, ...] = ()

    @property
    def coef(self) -> "pd.Series[float]":
        return pd.Series(
            {} if self.estimate is None else {self.estimated: self.estimate}, dtype=float
        )

    @property
    def description(self) -> str:
        return f"{self.name}."

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The estimate's confidence interval. A one-sided test's has one end open."""
        if self._interval is None:
            raise StatpressError("this test has no confidence interval", "try sp.bootstrap")
        low, high = self._interval(check_level(level))
        return float(low), float(high)

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        row: dict[str, Any] = {"estimate": self.estimate, "statistic": self.statistic}
        row |= {"df": self.df, "df_resid": self.df_resid, "p_value": self.p}
        if self._interval:
            row["conf_low"], row["conf_high"] = self.interval(level)
        return pd.DataFrame([{key: value for key, value in row.items() if value is not None}])

    def glance(self) -> pd.DataFrame:
        return self.tidy().assign(method=self.name, alternative=self.alternative)

    def summary(self, level: float = 0.95) -> FormattedTable:
        headings = {"estimate": self.estimated, "statistic": self.symbol, "p_value": "p"}
        headings |= {f"conf_{end}": f"{level_name(level)} {end}" for end in ("low", "high")}
        row = self.tidy(level).rename(columns=headings | {"df_resid": "Residual df"})
        digits: dict[Any, Any] = dict.fromkeys(row, estimate) | {"p": pvalue}
        for name in {"df", "Residual df", self.symbol} & set(row):
            digits[name] = statistic_name
        has_sides = self.alternative and self.symbol not in ("χ²", "F")
        notes = [*([_SIDES[str(self.alternative)]] if has_sides else []), *self._notes]
        return table(row, digits=digits, title=self.name, notes=[" ".join(notes)] if notes else [])

    def plot(self) -> Plot:
        """Draw the null distribution with its tail shaded.

        Where that isn't known, draw the size of a normal score that has the same p-value.
        """
        if self._null and self.alternative:
            return self._null.plot(self.statistic, self.p, self.alternative)
        from scipy import stats

        null = Null(stats.halfnorm(), "half-normal", "|z| with the same p-value")
        return null.plot(float(stats.halfnorm.isf(max(self.p, 1e-300))), self.p, "greater")

    def under(self, null: Null, **known: Any) -> "HypothesisTest":
        """Adopt this null distribution and what follows from it, if it gives the p-value."""
        statistic = known.get("statistic", self.statistic)
        tried = ["greater"] if self.symbol in ("χ²", "F") else list(_SIDES)
        gaps = {side: abs(null.tail(statistic, side) - self.p) for side in tried}
        sides = min(gaps, key=gaps.__getitem__)
        fits = gaps[sides] <= 1e-6 * self.p + 1e-300
        return replace(self, _null=null, alternative=sides, **known) if fits else self


def hypothesis_test(obj: Any, data: tuple[Any, ...]) -> HypothesisTest:
    kind = type(obj).__name__
    statistic = obj.slope / obj.stderr if kind == "LinregressResult" else obj.statistic
    if np.size(obj.pvalue) != 1 or np.size(statistic) != 1:
        raise StatpressError(f"this is {np.size(obj.pvalue)} tests, not one", "test one column")
    if np.isnan(statistic) or np.isnan(obj.pvalue):
        hint = 'look for constant data, or for missing values, which nan_policy="omit" leaves out'
        raise StatpressError("the test has no p-value", hint)
    name, symbol = _NAMES.get(kind, ("Test", "Statistic"))
    test = HypothesisTest(name, symbol, float(statistic), float(obj.pvalue))
    if (
        kind in _WITH_DATA
        and (data or kind == "BinomTestResult")
        and not hasattr(obj, "correlation")
    ):
        found = _WITH_DATA[kind](test, obj, *data)
        if data and not found.alternative:
            raise StatpressError(
                "these data don't give this test's result", "pass what it was given"
            )
        return found
    if kind == "TtestResult":
        return _t_test(test, obj)
    if hasattr(obj, "correlation"):
        return _correlation(test, obj)
    if kind == "LinregressResult":
        test = _with_t(replace(test, estimate=float(obj.slope), estimated="Slope"), test.statistic)
    elif kind == "Chi2ContingencyResult":
        least = obj.expected_freq.min()
        if least < 5:
            note = f"An expected count is only {num(least, 1)}, so p is a rough one."
            test = replace(test, _notes=(note,))
        return replace(test, df=float(obj.dof)).under(chi_squared(obj.dof))
    return _recovered(test)


def _t_test(test: HypothesisTest, obj: Any) -> HypothesisTest:
    # The interval at 50% is centred on the estimate, or if it is one-sided ends at it.
    ends = np.array(obj.confidence_interval(0.5))
    middle, df = float(ends[np.isfinite(ends)].mean()), float(obj.df)
    test = replace(test, df=df, estimate=float(f"{middle:.15g}"), _interval=obj.confidence_interval)
    name = test.name if df.is_integer() else "Welch's t test"
    return replace(test, name=name).under(student(df))


def _correlation(test: HypothesisTest, obj: Any) -> HypothesisTest:
    r, is_pearson = test.statistic, hasattr(obj, "confidence_interval")
    name = test.name if is_pearson else "Test of a correlation"
    test = replace(test, name=name, symbol="Correlation")
    if abs(r) == 1:
        return test
    df = np.arange(1.0, MOST_DF)
    if is_pearson:
        df = np.append(df[:2], _pearson_df(obj))
    found = _with_t(test, r * np.sqrt(df / (1 - r * r)), df)
    if not found.df:
        return test
    interval = obj.confidence_interval if is_pearson else None
    return replace(found, symbol="t", estimate=r, estimated="Correlation", _interval=interval)


def _pearson_df(obj: Any) -> int:
    """On Fisher's scale, an interval's end lies 1 / √(n - 3) from r for each normal deviate."""
    r, (low, high) = obj.statistic, obj.confidence_interval(0.9)
    deviates = NormalDist().inv_cdf(0.95 if low > -1 and high < 1 else 0.9)
    end = low if low > -1 else high
    return round((deviates / (math.atanh(end) - math.atanh(r))) ** 2) + 1 if end < 1 else 1


def _with_t(test: HypothesisTest, t: Any, df: Any = None) -> HypothesisTest:
    """Find the one whole number of degrees of freedom at which `t` has the test's p-value."""
    from scipy.special import stdtr

    t, df = np.broadcast_arrays(t, np.arange(1.0, MOST_DF) if df is None else df)
    tail = stdtr(df, -np.abs(t))
    matches = np.isclose([2 * tail, tail, 1 - tail], test.p, rtol=1e-9, atol=0).any(axis=0)
    if len(set(df[matches])) != 1:
        return test
    at = matches.argmax()
    return test.under(student(df[at]), df=float(df[at]), statistic=float(t[at]))


def _recovered(test: HypothesisTest) -> HypothesisTest:
    from scipy import special

    x, p = test.statistic, test.p
    if test.symbol == "t" and not test.df:
        return _with_t(test, x)
    if test.symbol == "z":
        return test.under(normal())
    if test.symbol == "χ²" and 0 < p < 1:
        df = np.arange(1.0, MOST_DF)
        df = df[np.isclose(special.chdtrc(df, x), p, rtol=1e-9, atol=0)]
        return test.under(chi_squared(df[0]), df=float(df[0])) if len(df) == 1 else test
    if test.symbol == "F" and 0 < p < 1:
        top, bottom = np.meshgrid(np.arange(1.0, 21), np.arange(1.0, 2001))
        at = np.isclose(special.fdtrc(top, bottom, x), p, rtol=1e-11, atol=0)
        if at.sum() == 1:
            pair = float(top[at][0]), float(bottom[at][0])
            return test.under(f_distribution(*pair), df=pair[0], df_resid=pair[1])
    return test


def _binomial(test: HypothesisTest, obj: Any, chance: float = 0.5) -> HypothesisTest:
    from scipy import stats

    test = replace(test, statistic=float(obj.k), estimate=obj.k / obj.n, estimated="Proportion")
    test = replace(test, _interval=obj.proportion_ci, _notes=(f"{num(obj.n, 0)} trials.",))
    name = f"binomial, {num(obj.n, 0)} trials at {plain(chance, 4)}"
    found = test.under(Null(stats.binom(obj.n, chance), name, "Successes"))
    return replace(found, alternative=obj.alternative) if found.alternative else test


def _fisher(test: HypothesisTest, obj: Any, counts: Any = None, *_: Any) -> HypothesisTest:
    from scipy import stats

    if np.shape(counts) != (2, 2):
        return test
    (a, b), (c, d) = counts = np.asarray(counts)
    null = Null(
        stats.hypergeom(a + b + c + d, a + b, a + c), "hypergeometric", "First cell's count"
    )
    found = test.under(null, statistic=float(a), name="Fisher's exact test", symbol="First cell")
    odds, sides = stats.contingency.odds_ratio(counts), found.alternative
    return replace(
        found,
        estimate=float(odds.statistic),
        estimated="Odds ratio",
        _interval=lambda level: odds.confidence_interval(level, sides),  # type: ignore[arg-type]
        _notes=("The odds ratio is the conditional estimate, as in R.",),
    )


def _mann_whitney(test: HypothesisTest, obj: Any, first: Any, second: Any = ()) -> HypothesisTest:
    from scipy import stats

    first, second = (pd.Series(np.asarray(each, dtype=float)).dropna() for each in (first, second))
    m, n, ranks = len(first), len(second), pd.concat([first, second]).rank()
    null = normal("U", m * n / 2, math.sqrt(m * n * ranks.var() / (m + n)))
    test = replace(test, estimate=test.statistic / max(1, m * n), estimated="P(first > second)")
    return _approximated(test, null, partial(stats.mannwhitneyu, first, second))


def _signed_rank(test: HypothesisTest, obj: Any, first: Any, second: Any = 0) -> HypothesisTest:
    from scipy import stats

    gaps = pd.Series(np.asarray(first, dtype=float) - np.asarray(second, dtype=float)).dropna()
    ranks = gaps[gaps != 0].abs().rank()
    null = normal("W", ranks.sum() / 2, math.sqrt((ranks**2).sum()) / 2)
    return _approximated(test, null, partial(stats.wilcoxon, gaps))


def _approximated(test: HypothesisTest, null: Null, again: Callable[..., Any]) -> HypothesisTest:
    """Adopt a null distribution that is only near the test's. Running it again finds its sides."""
    runs = {side: again(alternative=side) for side in _SIDES}
    gaps = {
        k: abs(run.pvalue - test.p) for k, run in runs.items() if run.statistic == test.statistic
    }
    return replace(test, _null=null, alternative=min(gaps, key=gaps.__getitem__, default=None))


_WITH_DATA: dict[str, Callable[..., HypothesisTest]] = {
    "BinomTestResult": _binomial,
    "SignificanceResult": _fisher,
    "MannwhitneyuResult": _mann_whitney,
    "WilcoxonResult": _signed_rank,
}
