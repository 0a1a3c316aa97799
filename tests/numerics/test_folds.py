import numpy as np
import pytest

from statpress.numerics.folds import dealt, from_labels, leave_out, mse_and_se


def test_each_repeat_is_a_balanced_partition():
    folds = dealt(np.arange(11), 3, 2, np.random.default_rng(0))
    first, second = folds.held_rows.reshape(2, 11)
    assert sorted(first) == sorted(second) == list(range(11))
    assert list(first) != list(second)
    assert folds.sizes.tolist() == [4, 4, 3] * 2


def test_groups_are_never_split():
    groups = np.array([0, 1, 0, 2, 3, 3, 1, 4, 2])
    folds = dealt(groups, 3, 4, np.random.default_rng(0))
    for fold in range(12):
        assert not set(groups[folds.held_out(fold)]) & set(groups[folds.training(fold)])


def test_standard_error_weights_folds_by_size():
    # Squared errors 1, 9 | 4, 4, 16 have fold means 5 and 8, and the mean 6.8.
    errors = np.array([[1.0], [3], [2], [-2], [4]])
    mse, se = mse_and_se(errors, from_labels(np.array([[0, 0, 1, 1, 1]])))
    assert (mse[0], se[0] ** 2) == pytest.approx((6.8, (2 * 1.8**2 + 3 * 1.2**2) / 5))


def test_repeating_the_same_folds_does_not_shrink_the_standard_error():
    errors, labels = np.arange(6.0)[:, None], np.array([[0, 0, 1, 1, 2, 2]])
    twice = mse_and_se(np.vstack([errors] * 2), from_labels(np.vstack([labels] * 2)))
    np.testing.assert_allclose(twice, mse_and_se(errors, from_labels(labels)))


@pytest.mark.parametrize("held", [1, 2])
def test_leaving_rows_out_gives_the_standard_error_of_their_squared_errors(held):
    by_row, folds = np.array([1.0, -2, 3, 7]), leave_out(4, held)
    mse, se = mse_and_se(by_row[folds.held_rows, None], folds)
    assert (mse[0], se[0]) == pytest.approx((15.75, np.std(by_row**2, ddof=1) / 2))
