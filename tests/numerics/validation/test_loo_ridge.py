import numpy as np
import pytest

from statpress.numerics.penalised.problem import PenalisedProblem, Penalties, Preprocessing
from statpress.numerics.validation.cv_scores import error_table
from statpress.numerics.validation.folds import leave_out
from statpress.numerics.validation.held_out import held_out_errors
from statpress.numerics.validation.loo_ridge import factorised, ridge_errors
from tests.numerics import naive

L2 = np.geomspace(1e-3, 1e7, 41)


def data(kind, n, p):
    generator = np.random.default_rng(n)
    x, y = naive.awkward_data(kind, n, p)
    if kind == "heavy tails":
        x = generator.standard_t(1.5, size=(n, p))
    if kind == "powers":
        x = np.vander(generator.uniform(1, 2, n), p + 1, increasing=True)[:, 1:]
        y = np.sin(9 * x[:, 0]) + y / 20
    if kind == "constant":
        x[:, 1] = 3.3
    if kind == "far row":
        x[0], y[0] = 1e4 * x[0], 1e4 * y[0]
    return x, y


def refitted(x, y, row, penalties, centre):
    """One row's errors, by the SVD of its own training rows."""
    rest = np.arange(len(y)) != row
    scales = naive.penalty_scales(x[rest], standardize=True)
    if centre:
        # The medians go first, so that the means aren't rounded far from zero.
        x, y = x - np.median(x, axis=0), y - np.median(y)
        x, y = x - x[rest].mean(axis=0), y - y[rest].mean()
    left, singular, right = np.linalg.svd(x[rest] / scales, full_matrices=False)
    gains = singular / (singular**2 + penalties[:, None])
    return y[row] - gains * (y[rest] @ left) @ (right @ (x[row] / scales))


def assert_matches_refits(x, y, l2, centre=True):
    n = len(y)
    problem = PenalisedProblem(x, y, Preprocessing(centre, True))
    folds = leave_out(n, 1)
    found = error_table(held_out_errors(problem, Penalties(0 * l2, l2), folds), folds, len(l2))
    assert np.isfinite(found).all()
    typical = np.median(abs(found), axis=0)
    outlying = np.argsort((abs(x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9)).max(axis=1))[-5:]
    for row in [*outlying, 1, n // 2, n - 1]:
        expected = refitted(x, y, row, l2, centre)
        assert (abs(found[row] - expected) <= 1e-9 * np.maximum(typical, abs(expected))).all()


@pytest.mark.parametrize("kind", [*naive.KINDS, "heavy tails", "powers", "constant", "far row"])
@pytest.mark.parametrize(("n", "p"), [(50, 3), (60, 40), (2000, 12)])
def test_agrees_with_refitting(n, p, kind):
    assert_matches_refits(*data(kind, n, p), L2)


@pytest.mark.parametrize("kind", ["outlier", "heavy tails", "powers"])
def test_rows_in_several_blocks(kind):
    x, y = data(kind, 30_000, 5)
    assert_matches_refits(x[::-1], y[::-1], L2)


@pytest.mark.parametrize("kind", ["plain", "ties", "dummies", "constant", "outlier"])
def test_without_an_intercept(kind):
    assert_matches_refits(*data(kind, 300, 6), L2, centre=False)


@pytest.mark.parametrize(
    "l2", [[5.0], [5.0, 5.0], [1e4, 1e-2, 30.0], [1e-30, 1.0, 1e30], [1e-300], [1e300]]
)
def test_any_list_of_penalties(l2):
    assert_matches_refits(*data("plain", 200, 4), np.array(l2))


@pytest.mark.parametrize(("kind", "rows"), [("correlated", []), ("outlier", [0]), ("rare", [1])])
def test_only_rows_that_dominate_a_column_are_left_to_be_refitted(kind, rows):
    parts = ridge_errors(PenalisedProblem(*data(kind, 2000, 12), Preprocessing(True, True)), L2)
    errors = np.concatenate([errors for _, errors in parts])
    assert np.flatnonzero(np.isnan(errors).any(axis=1)).tolist() == rows


def test_smooth_curves_have_thin_factors_that_lose_only_rounding():
    squares = np.linspace(1, 10, 60)[:, None]
    table = squares / (squares + np.geomspace(1e-4, 1e6, 100))
    factors = factorised(table)
    assert len(factors.right) < 25
    np.testing.assert_allclose(factors.at([3, 70]), table.T[[3, 70]], rtol=0, atol=1e-13)
    more = factors.plus(squares.T, np.arange(100.0)[None])
    expected = squares - table - squares * np.arange(100)
    np.testing.assert_allclose(more.taken_from(squares[:, 0]), expected, rtol=0, atol=1e-12)
