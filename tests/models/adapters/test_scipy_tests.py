"""SciPy's tests, against R 4.2.2's t.test, cor.test, chisq.test and the like on the same cars."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import statpress as sp
from statpress.exhibits.marks import Band, Bins, Rule
from tests.models.regression_data import cars, marks_of

CARS = cars()
A, B = (rows["price"] for _, rows in CARS.groupby("early"))
SIZES = [rows["price"] for _, rows in CARS.groupby("size")]
COUNTS = pd.crosstab(CARS["dear"], CARS["early"])
FULL = "estimate statistic df p_value conf_low conf_high"
CASES = {
    "Welch": (
        stats.ttest_ind(A, B, equal_var=False),
        FULL,
        [-0.1321698, -0.0666488097, 90.0514591, 0.947009038, -4.0718704, 3.80753078],
    ),
    "pooled, less": (
        stats.ttest_ind(A, B, alternative="less"),
        FULL,
        [-0.1321698, -0.0649746731, 91, 0.474168345, -np.inf, 3.24816239],
    ),
    "one sample": (
        stats.ttest_1samp(A, 18),
        FULL,
        [19.4528302, 1.01532871, 52, 0.314650209, 16.5815265, 22.3241339],
    ),
    "Pearson": (
        stats.pearsonr(CARS["price"], CARS["horsepower"]),
        FULL,
        [0.788217578, 12.2183251, 91, 6.83746374e-21, 0.69631396, 0.854691136],
    ),
    "Spearman": (
        stats.spearmanr(A[:20], B[:20]),
        "estimate df p_value",
        [0.23476298, 18, 0.319101911],
    ),
    "independence": (
        stats.chi2_contingency(pd.crosstab(CARS["size"], CARS["early"])),
        "statistic df p_value",
        [1.67306282, 2, 0.43321055],
    ),
    "fit": (
        stats.chisquare(CARS["size"].value_counts()),
        "statistic df p_value",
        [6.64516129, 2, 0.0360596544],
    ),
    "Kruskal": (stats.kruskal(*SIZES), "statistic df p_value", [62.5141354, 2, 2.6621222e-14]),
    "one way": (
        stats.f_oneway(*SIZES),
        "statistic df df_resid p_value",
        [68.1395131, 2, 90, 9.59222558e-19],
    ),
    "binomial": (
        stats.binomtest(7, 20, 0.2),
        "estimate p_value conf_low conf_high",
        [0.35, 0.0982217286, 0.153909205, 0.592188535],
    ),
    "Mann-Whitney": (stats.mannwhitneyu(A, B), "statistic p_value", [1008, 0.689408319]),
}


@pytest.mark.parametrize("name", CASES)
def test_numbers_are_rs(name):
    test, columns, expected = CASES[name]
    result = sp.result(test)
    assert_allclose(result.tidy().loc[0, columns.split()], expected, rtol=1e-6)
    assert sp.numbers.pvalue(test.pvalue) in repr(result)
    assert sp.numbers.pvalue(test.pvalue) in result.plot().alt


@pytest.mark.parametrize("name", [n for n in CASES if CASES[n][0].pvalue > 0.01])
def test_the_shaded_area_is_the_p_value(name):
    test = CASES[name][0]
    tails = marks_of(sp.result(test).plot(), Band)
    assert sum(np.trapezoid(t.high, t.x) for t in tails) == pytest.approx(test.pvalue, abs=2e-3)


@pytest.mark.parametrize("sides", ["two-sided", "less", "greater"])
def test_the_sides_are_recovered(sides):
    x, y = A[:20].to_numpy(), B[:20].to_numpy()
    for test, data in [
        (stats.ttest_rel(x, y, alternative=sides), ()),
        (stats.pearsonr(x, y, alternative=sides), ()),
        (stats.ranksums(x, y, alternative=sides), ()),
        (stats.mannwhitneyu(x, y, alternative=sides), (x, y)),
        (stats.wilcoxon(x, y, alternative=sides), (x, y)),
        (stats.fisher_exact(COUNTS, alternative=sides), (COUNTS,)),
    ]:
        assert sp.result(test, *data).alternative == sides


def test_exact_tests_draw_their_counts():
    fisher = sp.result(stats.fisher_exact(COUNTS), COUNTS)
    # R finds these by a rougher search.
    assert_allclose([fisher.estimate, *fisher.interval()], [1.138654, 0.434708, 2.96157], 1e-3)
    for result in (fisher, sp.result(stats.binomtest(7, 20, 0.2), 0.2)):
        assert marks_of(result.plot(), Bins)[1].heights.sum() == pytest.approx(result.p, abs=1e-3)


def test_what_is_not_known_is_not_claimed():
    assert sp.result(stats.kendalltau(A[:20], B[:20])).df is None
    assert "half-normal" in sp.result(stats.binomtest(7, 20, 0.2)).plot().alt
    far = sp.result(stats.ttest_1samp(A, -100)).plot()
    assert not marks_of(far, Rule) and "far off the axis" in far.panels[0].note
    with pytest.raises(sp.StatpressError, match="don't give this test's result"):
        sp.result(stats.mannwhitneyu(A, B), A, B + 3)


@pytest.mark.parametrize(
    "test", [stats.ttest_1samp([1, np.nan, 2], 0), stats.ttest_1samp(np.eye(3), 0)]
)
def test_no_single_p_value(test):
    with pytest.raises(sp.StatpressError, match=r"no p-value|3 tests"):
        sp.result(test)
    assert sp.result(test, strict=False) is test


@pytest.mark.parametrize(("k", "n", "p"), [(501_000, 10**6, 0.5), (150, 10**6, 1e-6)])
def test_a_binomial_test_of_many_trials_keeps_its_null_distribution(k, n, p):
    test = stats.binomtest(k, n, p)
    assert sp.result(test, p).plot().alt.startswith("The null distribution of Successes")
