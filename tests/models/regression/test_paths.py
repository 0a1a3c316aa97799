import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes
from sklearn.linear_model import enet_path

import statpress as sp
from tests.models.regression_data import five_points, survey


def test_a_ridge_path_keeps_the_order_given():
    path = sp.ridge_path("y ~ x", five_points(), l2=[10, 0, 50], standardize=False)
    assert path.coef["x"].to_dict() == pytest.approx({10: 0.3, 0: 0.6, 50: 0.1})
    assert path.df.tolist() == pytest.approx([1.5, 2, 7 / 6])
    assert path.gcv[0] == pytest.approx(5 * 2.4 / 9)
    assert path.predict({"x": [13]}).iloc[0].tolist() == pytest.approx([7, 10, 5])


def test_automatic_grids_span_the_whole_effect():
    data = survey()
    ridge, lasso = (call("y ~ a + b + c", data) for call in (sp.ridge_path, sp.lasso_path))
    assert ridge.df.iloc[0] < 1.03 < 3.97 < ridge.df.iloc[-1]
    assert lasso.df.iloc[[0, 1, -1]].tolist() == [1, 2, 4]
    assert set(lasso.knots["l1"]) <= set(lasso.coef.index)


def test_an_elastic_net_path_agrees_with_scikit_learn():
    data = survey()[["a", "b", "c", "y"]]
    path = sp.elastic_net_path("y ~ .", data, l1_ratio=0.5, standardize=False)
    x, y = (data - data.mean()).drop(columns="y"), data["y"] - data["y"].mean()
    peer = enet_path(x, y, l1_ratio=0.5, alphas=path.coef.index.to_numpy(), tol=1e-14)[1]
    assert_allclose(path.coef[["a", "b", "c"]], peer.T, atol=1e-8)


def test_the_diabetes_path_of_efron_and_others():
    data = load_diabetes(as_frame=True, scaled=False).frame
    knots = sp.lasso_path("target ~ .", data).knots
    numbers = data.columns.get_indexer(knots["term"]) + 1
    signed = np.where(knots["event"] == "enters", numbers, -numbers)
    assert signed.tolist() == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, -7, 7]


def test_paths_that_make_no_sense():
    data = five_points()
    with pytest.raises(sp.StatpressError, match="varies one penalty"):
        sp.elastic_net_path("y ~ x", data, l1=[1, 2], l2=[1, 2])
    with pytest.raises(sp.StatpressError, match="no coefficient to shrink"):
        sp.ridge_path("y ~ 1", data)
    with pytest.raises(sp.StatpressError, match="only the lasso's path has knots"):
        _ = sp.ridge_path("y ~ x", data).knots


def test_the_lesser_terms_of_a_wide_path_are_one_fan():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 31))).add_prefix("x")
    path = sp.ridge_path("x0 ~ .", data, [1, 2, 3], standardize=False)
    _, fan, *lines = path.plot().panels[0].marks
    others = path.coef.drop(columns=["Intercept", *(line.label for line in lines)])
    assert others.shape == (3, 20)
    assert_allclose(np.sort(fan.ys, axis=0), np.sort(others.T, axis=0))
