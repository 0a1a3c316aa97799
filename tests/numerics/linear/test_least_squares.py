import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statpress.numerics.linear.least_squares import (
    UnidentifiedError,
    least_squares,
    residuals_and_gradient,
)
from tests.numerics.naive import awkward_data, exact, exact_least_squares


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def assert_exact(x, y, rtol, weights=None):
    coef = least_squares(x, y, intercept=True, weights=weights).coef
    np.testing.assert_allclose(coef, exact_least_squares(x, y, weights).astype(float), rtol=rtol)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(["plain", "correlated", "units", "far", "outlier", "rare"]),
    st.integers(6, 25),
    st.integers(1, 4),
    st.integers(0, 999),
)
def test_agrees_with_exact_arithmetic(kind, n, p, seed):
    x, y = awkward_data(kind, n, p, seed)
    assert_exact(with_ones(x), y, 1e-13)


@pytest.mark.parametrize(("start", "degree"), [(0, 5), (-9, 10), (1950, 4)])
def test_raw_polynomials_with_large_residuals(start, degree):
    t = np.linspace(start, start + (6 if start < 0 else 40), 41)
    y = t + 1e4 * np.random.default_rng(1).normal(size=41)
    assert_exact(np.vander(t, degree + 1, increasing=True), y, 1e-10)


def test_timestamps_are_not_mistaken_for_a_constant():
    assert_exact(with_ones(1.7e12 + np.arange(5.0)), np.array([2.0, 4, 5, 4, 5]), 1e-15)


def test_weights():
    x, y = awkward_data("far", 15, 3)
    assert_exact(with_ones(x), y, 1e-12, np.geomspace(1e-3, 1e3, 15))


@pytest.mark.parametrize("closeness", [1, 1e-3, 1e-7])
def test_large_tables_by_each_route(closeness):
    x, y = awkward_data("plain", 7000, 2)
    x[:, 1] = x[:, 0] + closeness * x[:, 1]
    assert_exact(with_ones(x), y, 1e-11)


@pytest.mark.parametrize("rows", [10, 50_000])
def test_names_just_the_columns_in_a_dependence(rows):
    x, y = awkward_data("units", rows, 5)
    x[:, 3] = 0.1 * x[:, 0] / x[:, 0].std() + 0.7 * x[:, 2]
    with pytest.raises(UnidentifiedError) as raised:
        least_squares(with_ones(x), y, intercept=True)
    assert raised.value.columns == (1, 3, 4)


def test_a_dependence_blurred_by_rounding_far_from_zero():
    x, y = awkward_data("plain", 20, 1)
    with pytest.raises(UnidentifiedError) as raised:
        least_squares(with_ones(np.hstack([x, x + 1e6])), y, intercept=True)
    assert raised.value.columns == (0, 1, 2)


@pytest.mark.parametrize("rows", [12, 6000])
def test_results_are_right_where_plain_arithmetic_gives_only_noise(rows):
    generator = np.random.default_rng(rows)
    x = generator.normal(size=(rows, 3)) * [1, 1e5, 1e-3]
    y = x @ [1e9, 3.3, -7.1] + generator.normal(size=rows)
    coef = np.linalg.lstsq(x, y)[0]
    true = exact(y) - exact(x) @ exact(coef)

    residuals, gradient = residuals_and_gradient(x, y, coef)

    np.testing.assert_allclose(residuals, true.astype(float), rtol=1e-15)
    np.testing.assert_allclose(gradient, (true @ exact(x)).astype(float), rtol=1e-13)
