import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import statpress as sp
from statpress.exhibits.marks import Bins, Whiskers
from tests.models.regression_data import cars, marks_of

CARS = cars()
PRICE = CARS["price"]
A, B = (rows["price"].to_numpy() for _, rows in CARS.groupby("early"))


# The SE and boot.ci's percentile and BCa intervals, from 200,000 draws by R's boot.
@pytest.mark.parametrize(
    ("statistic", "se", "ends"),
    [
        ("mean", 0.993258, [17.6333, 21.5215, 17.757, 21.7011]),
        ("sd", 1.12575, [7.4865, 11.8366, 8.0101, 12.9141]),
    ],
)
def test_the_bootstrap_is_rs(statistic, se, ends):
    boot = sp.bootstrap(PRICE, statistic, 100_000, seed=1)
    assert boot.se == pytest.approx(se, rel=0.01)
    assert_allclose([*boot.interval(method="percentile"), *boot.interval()], ends, atol=0.09 * se)


@pytest.mark.parametrize("statistic", [np.mean, np.median, lambda x: np.ptp(x) / np.mean(x)])
def test_it_is_scipys_from_the_same_generator(statistic):
    theirs = stats.bootstrap([A], statistic, n_resamples=700, rng=np.random.default_rng(3))
    ours = sp.bootstrap(A, statistic, 700, seed=3)
    assert_allclose(ours.values, theirs.bootstrap_distribution)
    assert_allclose(ours.interval(), theirs.confidence_interval)


def test_a_statistic_gets_what_it_was_written_for():
    same = [
        sp.bootstrap(PRICE, f, 50, seed=1).values for f in ("sd", lambda x: x.std(), pd.Series.std)
    ]
    assert_allclose(same[1:], [same[0]] * 2)
    rows = sp.bootstrap(CARS, lambda d: d["price"].corr(d["horsepower"]), 200, seed=1)
    pairs, r = (PRICE, CARS["horsepower"]), lambda x, y: np.corrcoef(x, y)[0, 1]
    theirs = stats.bootstrap(pairs, r, paired=True, n_resamples=200, rng=np.random.default_rng(1))
    assert_allclose(rows.interval(), theirs.confidence_interval)


def test_two_samples_are_drawn_apart():
    boot = sp.bootstrap((A, B), lambda a, b: a.mean() - b.mean(), 5000, seed=1)
    assert boot.se == pytest.approx(np.sqrt(A.var() / len(A) + B.var() / len(B)), rel=0.03)
    assert_allclose(boot.interval(), [-4.07, 3.81], atol=0.45)


def test_the_page_seeds_each_sample_differently():
    first, again, shifted = (sp.bootstrap(x, draws=500).values for x in (A, A, A + 1))
    assert first.equals(again) and abs(first.corr(shifted)) < 0.2


def test_gaps_and_degenerate_intervals_are_told():
    boot = sp.bootstrap([1, 1, 1, None, 1, 1, 2], "median", seed=1)
    assert "1 row with missing values" in repr(boot) and "by the percentile method" in repr(boot)
    with pytest.raises(sp.StatpressError, match="no BCa interval"):
        boot.interval()
    with pytest.raises(sp.StatpressError, match="one number"):
        sp.bootstrap(A, np.sort)


def difference(a, b, axis):
    return np.quantile(b, 0.5, axis) - np.quantile(a, 0.5, axis)


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
@pytest.mark.parametrize("statistic", [np.median, difference, lambda a, b: b.median() - a.median()])
def test_a_small_permutation_test_is_exact(statistic, alternative):
    rows = CARS.iloc[[0, 3, 9, 20, 50, 55, 60, 70, 80]].sample(frac=1, random_state=0)
    groups = [each["price"] for _, each in rows.groupby("early")]
    theirs = stats.permutation_test(groups, difference, alternative=alternative)
    ours = sp.permute("price ~ early", rows, statistic, alternative=alternative)
    assert ours.is_exact and [ours.observed, ours.p] == pytest.approx(
        [theirs.statistic, theirs.pvalue]
    )


def test_the_default_statistics_agree_with_the_classical_tests():
    rows = CARS.assign(third=list("abc") * 31, noise=np.sin(np.arange(93) * 3))
    for formula, theirs in [
        ("price ~ third", stats.f_oneway(*(each["price"] for _, each in rows.groupby("third")))),
        ("price ~ noise", stats.pearsonr(PRICE, rows["noise"])),
    ]:
        ours = sp.permute(formula, rows, draws=10_000, seed=1)
        assert ours.observed == pytest.approx(theirs.statistic)
        assert ours.p == pytest.approx(theirs.pvalue, abs=0.03)
    shares = sp.permute("early ~ dear", CARS, seed=1)
    assert shares.observed == pytest.approx(
        (CARS["early"] == "yes").groupby(CARS["dear"]).mean().diff()[1]
    )


def test_a_random_p_is_never_zero_and_the_plot_counts_its_tail():
    assert sp.permute("price ~ size", CARS, draws=99, seed=1).p == 0.01
    test = sp.permute("price ~ early", CARS, draws=999, alternative="greater", seed=1)
    every, tail = marks_of(test.plot(), Bins)
    assert every.heights.sum() == 999 and (tail.heights.sum() + 1) / 1000 == test.p
    assert tail.heights.sum() == (test.values >= B.mean() - A.mean() - 1e-9).sum()


@pytest.mark.parametrize(
    ("population", "options", "se"),
    [
        (stats.norm(PRICE.mean(), 2), {}, 2 / 20**0.5),
        (lambda rng, n: rng.normal(PRICE.mean(), 2, n), {"truth": PRICE.mean()}, 2 / 20**0.5),
        (PRICE, {"replace": True}, PRICE.std(ddof=0) / 20**0.5),
        (PRICE, {}, PRICE.std() * (1 / 20 - 1 / 93) ** 0.5),
    ],
)
def test_a_means_sampling_distribution(population, options, se):
    means = sp.sampling_distribution(population, np.mean, n=20, draws=10_000, seed=1, **options)
    assert means.truth == pytest.approx(PRICE.mean()) and abs(means.bias) < 0.04 * se
    assert means.se == pytest.approx(se, rel=0.03)
    if population is not PRICE:
        assert means.coverage == pytest.approx(0.95, abs=0.007)


def test_a_hundred_intervals():
    def interval(x):
        return stats.ttest_1samp(x, 0).confidence_interval(0.8)

    ours, given = (
        sp.sampling_distribution(stats.expon(), n=9, draws=120, seed=2, **options)
        for options in ({"level": 0.8}, {"interval": interval})
    )
    assert_allclose(ours.intervals, given.intervals)
    holding, missing = marks_of(ours.plot("intervals"), Whiskers)
    assert len(holding.x) + len(missing.x) == 100 and len(missing.x) > 5
    assert ((holding.low <= 1) & (holding.high >= 1)).all()
    assert ((missing.low > 1) | (missing.high < 1)).all()


def test_a_slopes_intervals():
    fits = sp.resample("price ~ horsepower", CARS, n=10, draws=100)
    holding, _ = marks_of(fits.plot("intervals"), Whiskers)
    assert len(holding.x) == round(100 * fits.coverage["horsepower"])
    own = sp.ols("price ~ horsepower", CARS.iloc[fits.rows[int(holding.x[0]) - 1]])
    assert_allclose([holding.low[0], holding.high[0]], own.intervals().loc["horsepower"])


def test_a_later_change_to_the_data_does_not_reach_the_interval():
    x = pd.Series([2.0, 4, 4, 5, 7, 9, 30])
    boot = sp.bootstrap(x, seed=0)
    before = boot.interval()
    x.iloc[-1] = 10
    assert boot.interval() == before


def test_the_displays_give_each_results_own_numbers():
    boot = sp.bootstrap([2, 4, 4, 5, 7, 9, 11], seed=0)
    assert boot.summary().columns[0].cells == ["6.000"] and "BCa method" in repr(boot)
    assert boot.glance().loc[0, "std_error"] == pytest.approx(boot.tidy()["statistic"].std())
    test = sp.permute("y ~ g", {"y": [1, 2, 3, 7, 8, 9], "g": list("aaabbb")})
    assert [column.cells[0] for column in test.summary().columns] == ["6.000", "1", "0.100"]
    census = sp.sampling_distribution([1, 2, 6], n=3, draws=10, seed=0)
    assert census.glance().iloc[0].tolist() == pytest.approx([3, 3, 0, 0, 1])
    assert "100.0%" in repr(census) and census.plot().alt.endswith("value is 3.00.")
