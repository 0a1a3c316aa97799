"""Least squares, to nearly all the digits that the data determine.

Any triangle R with RᵀR ≈ XᵀX gives a first answer, and the step b += R⁻¹R⁻ᵀXᵀ(y - Xb) improves it.
The step's fixed point is the exact solution, however rough R is, so the accuracy is that of the
residuals and the gradient. R comes from Cholesky when X is well conditioned and otherwise from
QR; the residuals are compensated unless X is both large and well conditioned.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from statpress.numerics.arrays import Floats, Indices, blocks

# Condition numbers, of columns scaled to unit length.
WELL_CONDITIONED = 300.0
NEEDS_COMPENSATION = 1e4
DEPENDENT = 1e13
ALWAYS_COMPENSATED_SIZE = 20_000
MAX_REFINEMENTS = 10
_SPLITTER = 2.0**27 + 1


@dataclass(eq=False)
class UnidentifiedError(Exception):
    """The data don't determine the coefficients.

    `columns` are those in one exact dependence, or none if there are too few rows. `held_out`
    names the rows of a fold whose absence is to blame.
    """

    columns: tuple[int, ...] = ()
    held_out: Indices | None = None


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """A solution, whose `residuals` are multiplied by the square roots of any weights."""

    coef: Floats
    residuals: Floats
    triangle: Floats
    shift: Floats
    shifted_coef: Floats
    inverse: Floats

    def predict(self, x: Floats) -> Floats:
        return (x - self.shift if self.shift.any() else x) @ self.shifted_coef

    @property
    def root(self) -> Floats:
        """S with SSᵀ = (XᵀWX)⁻¹."""
        return _unshifted(self.inverse, self.shift)

    def whitened(self, x: Floats) -> Floats:
        """Rows in coordinates where the fitted matrix has orthonormal columns."""
        return (x - self.shift) @ self.inverse

    def unit_variances(self, x: Floats) -> Floats:
        """xᵀ(XᵀWX)⁻¹x for each row; times its weight, that is a fitted row's leverage."""
        variances = np.empty(len(x))
        for rows in blocks(*x.shape):
            white = self.whitened(x[rows])
            variances[rows] = np.einsum("ij,ij->i", white, white)
        return variances


def least_squares(
    x: Floats, y: Floats, *, intercept: bool, weights: Floats | None = None
) -> LeastSquares:
    """Solve least squares. With `intercept`, the first column of `x` is all ones."""
    if x.shape[0] < x.shape[1]:
        raise UnidentifiedError
    shift = _exact_shift(x) if intercept else np.zeros(x.shape[1])
    level = float(_exact_shift(y[:, None], first=0)[0]) if intercept else 0.0
    x, y = x - shift if shift.any() else x, y - level
    if weights is not None:
        x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)

    triangle, projected, condition = _factorise(x, y)
    unshifted_triangle = triangle + np.outer(triangle[:, 0], shift)
    _require_independent(unshifted_triangle)
    inverse = np.asarray(np.linalg.inv(triangle), dtype=float)
    coef = inverse @ projected
    compensate = x.size <= ALWAYS_COMPENSATED_SIZE or condition > NEEDS_COMPENSATION
    lengths = np.linalg.norm(triangle, axis=0)
    for _ in range(MAX_REFINEMENTS):
        if compensate:
            residuals, gradient = residuals_and_gradient(x, y, coef)
        else:
            residuals = y - x @ coef
            gradient = residuals @ x
        step = inverse @ (gradient @ inverse)
        coef = coef + step
        # A step leaves an error of about its own size, times condition², times rounding.
        moved = np.abs(step * lengths).max() / max(np.abs(coef * lengths).max(), 1e-300)
        if not compensate or moved <= max(4e-16, 1e-3 / condition**2):
            break
    residuals -= x @ step
    coef[0] += level
    return LeastSquares(
        _unshifted(coef, shift), residuals, unshifted_triangle, shift, coef, inverse
    )


def triangle_of(x: Floats, y: Floats) -> Floats:
    """R in the QR factorisation of [X y], by blocks of rows that fit in the cache."""
    width = x.shape[1] + 1
    triangle = np.empty((0, width))
    for rows in blocks(len(x), min(width, 1 + (1 << 13) // width)):
        block = np.column_stack([x[rows], y[rows]])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    return triangle


def _exact_shift(x: Floats, first: int = 1) -> Floats:
    """A value to subtract from each column that lies far from zero, such as one of years.

    Two doubles within a factor of two of each other subtract without rounding (Sterbenz), so
    this removes the worst cause of ill conditioning and changes nothing in the data.
    """
    shift = np.zeros(x.shape[1])
    sample = x[:64] * np.sign(x[0])
    for column in np.flatnonzero(sample.max(axis=0) < 2 * sample.min(axis=0)):
        low, high = x[:, column].min(), x[:, column].max()
        if column >= first and (high <= 2 * low or low >= 2 * high):
            shift[column] = (low + high) / 2
    return shift


def _unshifted(coef: Floats, shift: Floats) -> Floats:
    plain = coef.copy()
    plain[0] -= shift @ coef
    return plain


def _factorise(x: Floats, y: Floats) -> tuple[Floats, Floats, float]:
    """R, R⁻ᵀXᵀy and the condition number."""
    gram = x.T @ x
    lengths = np.sqrt(np.diag(gram))
    lengths[lengths == 0] = 1
    eigenvalues = np.linalg.eigvalsh(gram / lengths / lengths[:, None])
    if eigenvalues[-1] < WELL_CONDITIONED**2 * eigenvalues[0]:
        lower = np.asarray(np.linalg.cholesky(gram), dtype=float)
        projected = (y @ x) @ np.linalg.inv(lower.T)
        return lower.T, projected, float(np.sqrt(eigenvalues[-1] / eigenvalues[0]))
    both = triangle_of(x, y)[: x.shape[1]]
    singular = np.linalg.svd(both[:, :-1] / lengths, compute_uv=False)
    return both[:, :-1], both[:, -1], float(singular[0] / max(singular[-1], 1e-100))


def _require_independent(triangle: Floats) -> None:
    """Blames the first column that those before it determine, with the ones it needs."""
    lengths = np.linalg.norm(triangle, axis=0)
    unit = triangle / np.where(lengths > 0, lengths, 1)

    def dependent(count: int) -> bool:
        singular = np.linalg.svd(unit[:count, :count], compute_uv=False)
        return bool(singular[0] >= DEPENDENT * singular[-1])

    if dependent(len(unit)):
        count = bisect_left(range(len(unit)), True, lo=1, key=dependent)
        combination = np.abs(np.linalg.svd(unit[:count, :count])[2][-1])
        raise UnidentifiedError(tuple(np.flatnonzero(combination > 1e-10).tolist()))


def residuals_and_gradient(x: Floats, y: Floats, coef: Floats) -> tuple[Floats, Floats]:
    """r = y - X coef and Xᵀr, each rounded only once, at the end.

    The rounding error of a sum or a product of two doubles is itself a double, and a few more
    operations find it exactly (Knuth's two-sum, Dekker's product). Carrying these errors alongside
    keeps the digits that cancellation would otherwise leave as noise.
    """
    residuals = np.empty(len(y))
    sums, errors = [], np.zeros(len(coef))
    for rows in blocks(len(y), 4 * len(coef)):
        columns = x[rows].T
        products, lost = _two_product(columns, -coef[:, None])
        total, error = _total(np.vstack([y[rows], products]))
        high, low = _two_sum(total, error + lost.sum(axis=0))
        residuals[rows] = high
        products, lost = _two_product(columns, high)
        total, error = _total(products.T)
        sums.append(total)
        errors += error + lost.sum(axis=1) + columns @ low
    total, error = _total(np.array(sums))
    return residuals, total + (error + errors)


def _total(terms: Floats) -> tuple[Floats, Floats]:
    """The sum down the first axis, and its rounding error.

    Adding and removing a large power of two rounds every term to a common grid, on which they
    add up exactly. What the rounding left over is small, so its own sum is accurate enough.
    """
    _, exponents = np.frexp(np.abs(terms).max(axis=0) * (len(terms) + 2))
    anchor = np.ldexp(1.0, exponents)
    coarse = (terms + anchor) - anchor
    return coarse.sum(axis=0), (terms - coarse).sum(axis=0)


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _two_product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    spread = _SPLITTER * a
    high = spread - (spread - a)
    return high, a - high
