import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection as ms
from sklearn.linear_model import ElasticNet, LinearRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import statpress as sp
from tests.models.regression_data import five_points, survey

ABC = ["a", "b", "c"]


def test_leave_one_out_really_leaves_out():
    result = sp.cross_validate("y ~ x", five_points())
    assert result.errors[0].tolist() == pytest.approx([-2, 6 / 7, 1.25, -6 / 7, -0.5])
    assert (result.best["mse"], result.training_mse[0]) == pytest.approx((1.4563776, 0.48))
    assert result.fit().se["x"] == pytest.approx(0.08**0.5)


@pytest.mark.parametrize("folds", ["loo", 3])
def test_a_grid_scored_in_parts_gives_the_same_table(monkeypatch, folds):
    grid = {"l1": [0, 1, 5, 20], "l2": [0, 1, 10, 100], "folds": folds}
    whole = sp.cross_validate("y ~ a + b + c", survey(60), **grid)
    monkeypatch.setattr("statpress.numerics.validation.held_out.ALWAYS_ROOM", 1)
    parts = sp.cross_validate("y ~ a + b + c", survey(60), **grid)
    assert_allclose(parts.table, whole.table, rtol=1e-9)
    assert_allclose((parts.errors**2).mean(), parts.table["mse"], rtol=1e-9)


def test_scaling_never_sees_the_held_out_row():
    result = sp.cross_validate("y ~ x", five_points().assign(x=[1, 2, 3, 4, 100]), l2=1)
    assert result.predictions.iloc[-1, 0] == pytest.approx(58.35)


@pytest.mark.parametrize("folds", ["loo", 3])
def test_agrees_with_a_scikit_learn_pipeline(folds):
    data = survey(14)
    result = sp.cross_validate(
        "y ~ a + b + c", data, alpha=[1, 0.1], l1_ratio=[0.3, 1], folds=folds
    )
    for at, row in result.table.iterrows():
        net = ElasticNet(row["alpha"], l1_ratio=row["l1_ratio"], tol=1e-13)
        split = ms.PredefinedSplit(result.folds)
        peer = ms.cross_val_predict(
            make_pipeline(StandardScaler(), net), data[ABC], data["y"], cv=split
        )
        assert_allclose(result.predictions[at], peer)


@pytest.mark.parametrize("n", [3, 40])
def test_unscaled_ridge_agrees_with_ridge_cv(n):
    data, l2 = survey(n), [0.01, 1, 100]
    result = sp.cross_validate("y ~ a + b + c", data, l2=l2, standardize=False)
    peer = RidgeCV(l2, store_cv_results=True).fit(data[ABC], data["y"])
    assert_allclose(result.errors**2, peer.cv_results_, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "splitter"),
    [({"leave_out": 2}, ms.LeavePOut(2)), ({"groups": "g"}, ms.LeaveOneGroupOut())],
)
def test_other_schemes_agree_with_scikit_learn(options, splitter):
    data = survey(9)
    splits = splitter.split(data, groups=data["g"] if "groups" in options else None)
    scores = ms.cross_val_score(
        LinearRegression(), data[ABC], data["y"], cv=splits, scoring="neg_mean_squared_error"
    )
    result = sp.cross_validate("y ~ a + b + c", data, **options)
    assert result.best["mse"] == pytest.approx(-scores.mean())


def test_random_folds_follow_their_seed_and_keep_groups_whole():
    data = survey().assign(team=np.arange(40) // 4)

    def folds(seed):
        return sp.cross_validate("y ~ a", data, folds=3, groups="team", repeats=2, seed=seed).folds

    assert folds(1).equals(folds(np.random.default_rng(1)))
    assert not folds(1).equals(folds(2))
    assert folds(1).groupby(data["team"]).nunique().tolist() == [2] * 10


@pytest.mark.parametrize(
    ("right", "l2", "standardize"),
    [
        *((right, 0, True) for right in ["poly(a, 3)", "bs(a, df=5)", "I((a - mean(a))^2)"]),
        *((right, 2, True) for right in ["poly(a, 3)", "1", "scale(a) + center(b)", "scale(a):b"]),
        ("scale(a)", 2, False),
        ("0 + center(a)", 2, True),
    ],
)
def test_transforms_are_learnt_inside_each_fold(right, l2, standardize):
    data, formula = survey(14), f"y ~ {right}"
    options = {"l2": l2, "standardize": standardize}
    expected = [
        sp.ridge(formula, data.drop(index=row), **options).predict(data.loc[[row]]).item()
        for row in data.index
    ]
    assert_allclose(sp.cross_validate(formula, data, **options).predictions[0], expected)


def test_folds_that_learn_the_same_keep_their_own_rows():
    data, formula = survey(23), "y ~ I(a / max(a)) + I((b - min(b))^2)"
    result = sp.cross_validate(formula, data, l2=2, folds=5)
    for _, held in data.groupby(result.folds):
        expected = sp.ridge(formula, data.drop(index=held.index), 2).predict(held)
        assert_allclose(result.predictions.loc[held.index, 0], expected)


def test_formulas_are_compared_on_the_same_rows():
    data = survey()
    data.loc["r3", "b"] = np.nan
    result = sp.cross_validate(["y ~ 1", "y ~ a", "y ~ a + b"], data)
    rest = data["y"].drop("r3")
    assert result.table["mse"][0] == pytest.approx(rest.var() * 39 / 38)
    assert (result.best["formula"], result.fit().n) == ("y ~ a + b", 39)
    assert "dropping 1 row" in repr(result)


def test_the_one_se_choice_is_the_heaviest_penalty_within_reach():
    result = sp.cross_validate("y ~ a + b + c", survey(), l1="auto")
    table = result.table
    assert result.best["mse"] == table["mse"].min()
    within = table[table["mse"] <= result.best["mse"] + result.best["se"]]
    assert result.one_se["l1"] == within["l1"].max() > result.best["l1"]
    assert result.fit("one_se").l1 == result.one_se["l1"]


def test_ties_go_to_the_simpler_model():
    data = five_points()
    assert sp.cross_validate("y ~ x", data, l1=[500, 900, 700]).best["l1"] == 900
    exact = sp.cross_validate(["y ~ poly(x, 2)", "y ~ x"], data.eval("y = x / 10"))
    assert exact.best["formula"] == "y ~ x"


@pytest.mark.parametrize(
    ("grid", "edges"),
    [
        ({"l2": [50, 500]}, {"l2": "smaller"}),
        ({"l2": [0, 1e-3]}, {"l2": "larger"}),
        ({"l2": [0, 500]}, {}),
        ({"l1": [1e4, 1e5]}, {"l1": "smaller"}),
        ({"alpha": [0, 50], "l1_ratio": [0.2, 0.5]}, {}),
    ],
)
def test_an_edge_is_reported_only_if_the_grid_could_go_further(grid, edges):
    result = sp.cross_validate("y ~ a + b + c", survey(), **grid)
    assert result.edges == edges
    assert ("edge of the grid" in repr(result)) == bool(edges)


def test_a_two_way_grid_is_pivoted_with_its_minimum_marked():
    result = sp.cross_validate("y ~ a + b + c", survey(), l1=[90, 0, 30], l2=[40, 0])
    summary = result.summary()
    assert [column.heading for column in summary.columns] == ["l1", "40", "0"]
    assert summary.marked == {(1, 2)}
    assert float(summary.columns[2].cells[1]) == pytest.approx(result.best["mse"], rel=1e-3)
    assert list(result.plot().panels[0].marks[0].marked) == [(1, 1)]


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ rare", {}, "fold that holds out row 'e' can't be fitted: without it, rare is const"),
        ("y ~ rare", {"l2": [0, 1], "folds": [0, 0, 1, 2, 2]}, "holds out rows 'd' and 'e'"),
        ("y ~ poly(rare, 1)", {"l2": 1}, "holds out row 'e'.*only 1 different"),
        ("y ~ poly(x, 3)", {"leave_out": 2}, "too few rows: 3, for 4"),
        ("y ~ x + I(2 * x)", {}, "^the columns x and"),
        (["y ~ x", "log(y) ~ x"], {}, "can't be compared"),
        ("y ~ x", {"folds": 6}, "from 2 to 5"),
        ("y ~ x", {"folds": 1}, "from 2 to 5"),
        ("y ~ x", {"folds": "ten"}, "folds can't be 'ten'"),
        ("y ~ x", {"repeats": 3}, "same each time"),
        ("y ~ x", {"groups": [1] * 5}, "only one group"),
        ("y ~ x", {"alpha": [1, 2]}, "alpha alone"),
        ("y ~ x", {"l2": []}, "a list of numbers"),
    ],
)
def test_what_cannot_be_cross_validated(formula, options, message):
    data = five_points().assign(rare=[0, 0, 0, 0, 1]).set_axis(pd.Index(list("abcde")))
    with pytest.raises(sp.StatpressError, match=message):
        sp.cross_validate(formula, data, **options)
