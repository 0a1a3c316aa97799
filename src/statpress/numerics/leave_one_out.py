"""Leave-one-out errors in closed form, for least squares and for ridge.

When the fitted values are Hy and H doesn't depend on y, leaving out row i gives the error
eᵢ = rᵢ / (1 - Hᵢᵢ). The formula loses its digits as the leverage Hᵢᵢ nears 1, so those errors must
be found by refitting.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from statpress.numerics.arrays import BLOCK, Floats, blocks
from statpress.numerics.least_squares import LeastSquares, Unidentified, least_squares
from statpress.numerics.low_rank import Factors, factorised
from statpress.numerics.problem import Problem
from statpress.numerics.scaled_ridge import Corrections
from statpress.numerics.spectra import EIGEN_RANGE

SMALLEST_SLACK = 1e-4
# The smallest penalised eigenvalue, as a share of the largest, that the SVD resolves.
SVD_RANGE = 1e-14


class Deletions(NamedTuple):
    """For each row: its leverage, 1 - leverage, and its weighted error and the SSE without it."""

    leverage: Floats
    slack: Floats
    errors: Floats
    sse: Floats


def deletions(
    fit: LeastSquares, x: Floats, y: Floats, *, intercept: bool, weights: Floats | None = None
) -> Deletions:
    """NaN marks a row without which the coefficients are not determined."""
    every = np.ones(len(y)) if weights is None else weights
    leverage = np.minimum(fit.unit_variances(x) * every, 1)
    slack = trusted_slack(1 - leverage)
    errors = fit.residuals / slack
    total = fit.residuals @ fit.residuals
    sse = total - fit.residuals * errors
    for row in np.flatnonzero(~(sse >= SMALLEST_SLACK * total)):
        rest, own = np.arange(len(y)) != row, x[row : row + 1]
        try:
            refit = least_squares(x[rest], y[rest], intercept=intercept, weights=every[rest])
        except Unidentified:
            continue
        slack[row] = 1 / (1 + every[row] * refit.unit_variances(own)[0])
        errors[row] = np.sqrt(every[row]) * (y[row] - refit.predict(own)[0])
        sse[row] = refit.residuals @ refit.residuals
    return Deletions(leverage, slack, errors, sse)


def ridge_errors(problem: Problem, l2: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of rows, with a column for each penalty; NaN where a refit is needed.

    With X = USVᵀ, H = U diag(s² / (s² + l2)) Uᵀ, plus 1/n for a free intercept. So matrix
    products with U and with its squares give the residuals and leverages of every penalty.
    Standardising inside the fold adds corrections to both, and needs a problem that is not wide.
    """
    z, y, weights = problem.z, problem.y, problem.scaling.weights
    n, scaled = len(y), problem.rules.standardize
    if scaled:
        l2 = l2 * (n / (n - 1))
    squares, vectors, projected, scores = _decomposed(problem, l2.min())
    resolved = squares.min() + l2 >= SVD_RANGE * squares.max()
    if not resolved.any():
        yield from ((rows, np.full((len(y[rows]), len(l2)), np.nan)) for rows in blocks(n, len(l2)))
        return
    l2 = np.where(resolved, l2, l2.max())
    # Each direction's 1 / (s² + l2), as a share of its largest, is a mix of a few smooth curves.
    tops = 1 / (squares + l2.min())
    mixes, curves = factorised(1 / (squares[:, None] + l2) / tops[:, None])
    to_leverage, rotation = mixes * tops, vectors.T / weights
    to_fitted = to_leverage * projected
    corrections = Corrections(problem, squares, vectors, projected, l2) if scaled else None
    most_slack = 1 - problem.rules.centre / n
    # Corrections make many NumPy calls for each block, so they want larger blocks.
    for rows in blocks(n, max(len(l2), len(squares)), 8 * BLOCK if scaled else BLOCK):
        block = rotation @ z[rows].T if scores is None else scores[rows].T
        fitted, leverage = (
            Factors(to_fitted @ block, curves),
            Factors(to_leverage @ block**2, curves),
        )
        if corrections:
            fitted, leverage = corrections.add(rows, fitted, leverage, most_slack)
        errors = fitted.taken_from(y[rows])
        errors /= trusted_slack(leverage.taken_from(most_slack))
        errors[:, ~resolved] = np.nan
        yield rows, errors


def _decomposed(problem: Problem, least_l2: float) -> tuple[Floats, Floats, Floats, Floats | None]:
    """s², V and VᵀXᵀy; and US, if it can't be found accurately enough as XV."""
    weights = problem.scaling.weights
    if not problem.is_wide:
        squares, vectors = np.linalg.eigh(problem.gram / weights / weights[:, None])
        if squares[0] + least_l2 >= EIGEN_RANGE * squares[-1]:
            return squares, vectors, problem.target / weights @ vectors, None
    left, singular, right = np.linalg.svd(problem.z / weights, full_matrices=False)
    left *= singular
    return singular**2, right.T, problem.y @ left, left


def trusted_slack(slack: Floats) -> Floats:
    """1 - leverage, with NaN wherever it is too small to divide by."""
    return (
        slack if slack.min() > SMALLEST_SLACK else np.where(slack > SMALLEST_SLACK, slack, np.nan)
    )
