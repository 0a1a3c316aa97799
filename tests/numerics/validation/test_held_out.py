import numpy as np
import pytest

from statpress.numerics.linear.least_squares import UnidentifiedError
from statpress.numerics.penalised.active_set import solve_active_set
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties, Preprocessing
from statpress.numerics.validation.cv_scores import error_table
from statpress.numerics.validation.folds import from_labels, leave_out, random_folds
from statpress.numerics.validation.held_out import held_out_errors
from tests.numerics import naive


def all_errors(problem, penalties, folds):
    return error_table(held_out_errors(problem, penalties, folds), folds, len(penalties))


def refitted(problem, penalties, folds):
    """Each fold from its own rows, by the safe solver, which is checked elsewhere."""
    x, y, errors = problem.raw_x, problem.raw_y, []
    for fold in range(len(folds)):
        held, rest = folds.held_out(fold), folds.training(fold)
        own, b = PenalisedProblem(x[rest], y[rest], problem.rules), [None]
        for l1, l2 in zip(*penalties.for_rows(len(rest)), strict=True):
            b.append(solve_active_set(own, l1, l2, b[-1]))
        errors.append(y[held, None] - own.predict(x[held], np.array(b[1:])))
    return np.concatenate(errors)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7 * np.median(abs(expected)))


@pytest.mark.parametrize(
    "rules", [Preprocessing(True, True), Preprocessing(True, False), Preprocessing(False, False)]
)
@pytest.mark.parametrize("kind", naive.KINDS)
def test_leave_one_out_agrees_with_exact_arithmetic(kind, rules):
    x, y = naive.awkward_data(kind, 8, 3)
    l1, l2 = np.array([0, 3, 0.4]), np.array([0.5, 0.2, 0])
    if kind == "dummies":
        l2[-1] = 0.01  # The lasso alone has many solutions here.
    found = all_errors(PenalisedProblem(x, y, rules), Penalties(l1, l2), leave_out(8, 1))
    for point in range(3):

        def fit(x, y, point=point):
            return naive.exact_elastic_net(x, y, l1[point], l2[point], **vars(rules))

        assert_close(found[:, point], naive.held_out_errors(x, y, np.arange(8)[:, None], fit))


@pytest.mark.parametrize("kind", ["plain", "correlated", "duplicate", "units", "outlier", "rare"])
@pytest.mark.parametrize(
    ("n", "p", "k", "standardize"),
    [
        # Corrections to the full fit, which need 50 rows if it is standardised.
        (20, 6, 20, False),
        (50, 4, 50, True),
        (17, 14, 17, False),
        # Tall folds side by side, and wide ones.
        (43, 20, 3, True),
        (43, 20, 3, False),
        (8, 20, 8, True),
        (17, 30, 3, False),
    ],
)
def test_fast_methods_agree_with_refitting(n, p, k, kind, standardize):
    problem = PenalisedProblem(*naive.awkward_data(kind, n, p), Preprocessing(True, standardize))
    alpha, ratio = np.tile([1, 0.05, 0.002], 3), np.repeat([1, 0.5, 0], 3)
    penalties = Penalties(2 * alpha * ratio, alpha * (1 - ratio), per_row=True)
    folds = (
        leave_out(n, 1) if k == n else random_folds(np.arange(n), k, 1, np.random.default_rng(0))
    )
    assert_close(all_errors(problem, penalties, folds), refitted(problem, penalties, folds))


@pytest.mark.parametrize("standardize", [False, True])
def test_work_split_into_many_blocks(standardize):
    n = 5000
    problem = PenalisedProblem(
        *naive.awkward_data("correlated", n, 30), Preprocessing(True, standardize)
    )
    penalties = Penalties(np.array([300, 3.0, 0]), np.array([0, 40, 40.0]))
    everyone = leave_out(n, 1)
    some = type(everyone)(everyone.held[::500], n)
    found = all_errors(problem, penalties, everyone)
    assert not np.isnan(found).any()
    assert_close(found[::500], refitted(problem, penalties, some))


def test_large_unequal_folds_are_predicted_in_blocks():
    problem = PenalisedProblem(*naive.awkward_data("plain", 9000, 3), Preprocessing(True, True))
    folds = from_labels(np.digitize(np.random.default_rng(0).random((1, 9000)), [0.01, 0.3]))
    penalties = Penalties(np.geomspace(1e3, 1, 20), np.ones(20))
    assert_close(all_errors(problem, penalties, folds), refitted(problem, penalties, folds))


def test_wide_folds_that_lie_far_apart():
    x, y = naive.awkward_data("plain", 16, 30)
    labels = np.arange(16) % 2
    problem = PenalisedProblem(x + 1e12 * labels[:, None], y, Preprocessing(True, True))
    penalties, folds = Penalties(np.array([4, 2, 1.0]), np.ones(3)), from_labels(labels[None])
    assert_close(all_errors(problem, penalties, folds), refitted(problem, penalties, folds))


def test_a_constant_column_keeps_its_weight_without_an_intercept():
    x, y = naive.awkward_data("plain", 60, 4)
    x[:, 1] = 2
    problem, folds = PenalisedProblem(x, y + 5, Preprocessing(False, True)), leave_out(60, 1)
    penalties = Penalties(np.array([3.0, 3.0, 0]), np.array([0, 2.0, 2.0]))
    assert_close(all_errors(problem, penalties, folds), refitted(problem, penalties, folds))


@pytest.mark.parametrize("held", [1, 2])
@pytest.mark.parametrize("far", [1e3, 1e9])
def test_least_squares_beside_a_far_row(far, held):
    x, y = np.array([[1], [2], [3], [4], [far]]), np.array([2.0, 4, 5, 4, 5])
    folds, none = leave_out(5, held), Penalties(np.zeros(1), np.zeros(1))
    found = all_errors(PenalisedProblem(x, y, Preprocessing(True, False)), none, folds)[:, 0]
    expected = naive.held_out_errors(x, y, folds.held, lambda *a: naive.exact_elastic_net(*a, 0, 0))
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_the_fold_that_loses_a_column_is_reported():
    problem = PenalisedProblem(*naive.awkward_data("rare", 9, 2), Preprocessing(True, False))
    with pytest.raises(UnidentifiedError) as raised:
        all_errors(problem, Penalties(np.zeros(1), np.zeros(1)), leave_out(9, 1))
    assert (raised.value.columns, raised.value.held_out.tolist()) == ((1,), [1])


@pytest.mark.parametrize("standardize", [False, True])
def test_one_training_row_predicts_its_own_response(standardize):
    problem = PenalisedProblem(np.eye(2), np.array([1.0, 4]), Preprocessing(True, standardize))
    found = all_errors(problem, Penalties(np.array([0, 1.0]), np.ones(2)), leave_out(2, 1))
    np.testing.assert_allclose(found, [[-3, -3], [3, 3]])
