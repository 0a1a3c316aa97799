"""The sample course's analyses, against arithmetic by hand and against scikit-learn."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import statpress as sp
from analyses import density, ridge, sampling, validation
from tests.courses import REPOSITORY

SMALL = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "y": [2.0, 4, 5, 4, 5]})
FIVE = sampling.Population(SMALL, "x", "y", "x", "y")


def table(name):
    return pd.read_csv(REPOSITORY / "data" / f"{name}.csv")


def test_the_normal_equations_by_hand():
    gram, moments, solved = sampling.normal_equations(SMALL.x, SMALL.y)
    assert gram.tolist() == [[5, 15], [15, 55]] and moments.tolist() == [20, 66]
    assert solved == pytest.approx([2.2, 0.6])


def test_spread_and_errors_by_size_match_a_list_of_every_sample():
    slopes, outside = [], []
    for rows in itertools.combinations(range(5), 4):
        line = np.polyfit(SMALL.x[list(rows)], SMALL.y[list(rows)], 1)
        rest = SMALL.drop(list(rows))
        slopes.append(line[0])
        outside.append(((rest.y - np.polyval(line, rest.x)) ** 2).mean())
    found = sampling.by_sample_size(FIVE, [4, 5], draws=40_000)
    assert found.loc[4, ["SD of the slope", "Error outside"]].tolist() == pytest.approx(
        [np.std(slopes), np.mean(outside)], rel=0.03
    )
    assert found.loc[5].tolist() == pytest.approx([0.6, 0, 0.48, np.nan], nan_ok=True)


def test_the_shipped_cars_give_nearly_unbiased_slopes():
    cars = sampling.Population(table("cars"), "horsepower", "price", "", "")
    fits = cars.resample(7, 20_000)
    assert abs(fits.bias["horsepower"] / fits.population["horsepower"]) < 0.05


@pytest.mark.parametrize("l2", [0.1, 2, 100])
def test_the_scikit_learn_code_on_the_page_gives_our_fit(l2):
    sample = table("cars").iloc[[1, 5, 22, 25, 45, 66, 92]]
    ours = sp.ridge("price ~ horsepower", sample, l2=l2).coef
    assert ridge.with_scikit_learn(sample, "horsepower", "price", l2) == pytest.approx(tuple(ours))


def test_a_penalty_equal_to_n_quarters_the_variance():
    found = ridge.trade_off(FIVE, 4, 2000, [0, 4])
    assert found.loc[4, "Variance"] == pytest.approx(found.loc[0, "Variance"] / 4)
    assert found["Sum"].tolist() == pytest.approx(
        (found["Squared bias"] + found["Variance"]).tolist()
    )


def test_the_ridge_point_lies_on_both_the_circle_and_the_outer_contour():
    gram, centre = np.array([[1, 0.6], [0.6, 1]]), np.array([3, 0.5])
    *_, contour, circle, _, point = ridge.touching_contours(gram, centre, 1.5).panels[0].marks
    on_circle = np.column_stack([circle.x, circle.y])
    errors = np.einsum("ij,jk,ik->i", on_circle - centre, gram, on_circle - centre)
    assert on_circle[errors.argmin()] == pytest.approx([point.x[0], point.y[0]], abs=0.05)
    assert np.hypot(contour.x - point.x, contour.y - point.y).min() < 0.1


def test_only_a_penalised_intercept_feels_a_shift():
    found = ridge.slopes_after_shift(FIVE, SMALL, 10, 1000)
    design = np.column_stack([np.ones(5), SMALL.x])
    penalised = [
        Ridge(10, fit_intercept=False).fit(design, SMALL.y + s).coef_[1] for s in (0, 1000)
    ]
    assert found["Intercept free"].tolist() == pytest.approx([0.3, 0.3])
    assert found["Intercept penalised"].tolist() == pytest.approx(penalised)


def test_the_two_penalty_scales_give_one_fit():
    l1, l2 = validation.in_our_scale(0.2, 0.3, rows=5)
    theirs = ElasticNet(alpha=0.2, l1_ratio=0.3, tol=1e-12).fit(SMALL[["x"]], SMALL.y)
    ours = sp.elastic_net("y ~ x", SMALL, l1=l1, l2=l2, standardize=False)
    assert ours.coef["x"] == pytest.approx(theirs.coef_[0])


def test_scaling_inside_and_before_the_fold_match_pipelines():
    states = table("production").set_index("state")
    inputs, y = states.drop(columns="output"), states["output"]
    found = validation.scaled_inside_and_before(states, "output", list(inputs), 10)
    inside = cross_val_predict(
        make_pipeline(StandardScaler(), Ridge(10)), inputs, y, cv=LeaveOneOut()
    )
    before = cross_val_predict(
        Ridge(10), StandardScaler().fit_transform(inputs), y, cv=LeaveOneOut()
    )
    assert found.iloc[:, 1].to_numpy() == pytest.approx(inside)
    assert found.iloc[:, 2].to_numpy() == pytest.approx(before)


def test_a_gain_is_a_paired_t_statistic_and_shares_sum_to_one():
    before, after = pd.Series([3.0, -1, 2, 1]), pd.Series([1.0, 2, 1, 0])
    gain = validation.Gain.between(before, after)
    assert gain.mean / gain.se == pytest.approx(stats.ttest_rel(before**2, after**2).statistic)
    assert gain.rows_helped == 3
    assert validation.error_shares(before).tolist() == pytest.approx(
        [9 / 15, 4 / 15, 1 / 15, 1 / 15]
    )


def test_the_kernels_have_their_textbook_efficiencies():
    facts = density.kernel_facts()
    efficiencies = facts.loc[["Biweight", "Triangular", "Gaussian", "Uniform"], "Efficiency"]
    assert efficiencies.tolist() == pytest.approx([0.9939, 0.9859, 0.9512, 0.9295], abs=1e-4)
    assert facts.loc["Truncated Gaussian", "Half-width"] == pytest.approx(
        1 / stats.truncnorm(-1, 1).std()
    )


@pytest.mark.parametrize(("bandwidth", "peaks"), [(0.98, 2), (1.02, 1)])
def test_two_gaussians_merge_at_two_standard_deviations_apart(bandwidth, peaks):
    x = pd.Series([0.0, 2.0], name="x")
    assert density.count_peaks(sp.kde(x, bandwidth=bandwidth), x) == peaks


def test_the_bumps_add_up_to_the_estimate():
    x = table("observations")["x"]
    bumps, total = density.bandwidth_frame(x, 2)[0].panels[0].marks
    assert bumps.ys.sum(axis=0) == pytest.approx(total.y, abs=1e-8)
    assert bumps.ys.max() == pytest.approx(1 / (50 * 2 * math.sqrt(2 * math.pi)), rel=1e-3)
