"""Many small least-squares fits at once, each to its own draw of rows.

Calling LAPACK for each draw spends nearly all its time on the call. Here every step of modified
Gram-Schmidt on [X y] is one array operation across all the draws; as a least-squares solver it is
as stable as Householder's QR (Björck, 1967). A ridge penalty is further rows, √l2 on the diagonal.
"""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks
from statpress.numerics.linear.positive_definite import solve_positive

# Floyd's method makes n² comparisons a draw, which pays while n is small.
FLOYD_UP_TO = 128
# A column counts as dependent when less than this share of its length is its own.
DEPENDENT = 1e-10


# Normal equations lose digits quickly, so only a column with this share of its own is trusted.
OWN_SHARE = 1e-3


def draw_rows(rng: np.random.Generator, total: int, n: int, draws: int, replace: bool) -> Indices:
    """`draws` x `n` positions below `total`. Every set is equally likely; its order is not."""
    if replace:
        return rng.integers(total, size=(n, draws), dtype=np.intp).T
    if n == total:
        return np.tile(np.arange(n), (draws, 1))
    if n > FLOYD_UP_TO:
        return np.array([rng.choice(total, n, replace=False) for _ in range(draws)])
    rows = np.empty((n, draws), dtype=np.int32)
    for filled, top in enumerate(range(total - n, total)):
        picks = rng.integers(top + 1, size=draws, dtype=np.int32)
        rows[filled] = np.where((rows[:filled] == picks).any(axis=0), top, picks)
    return rows.astype(np.intp).T


@dataclasses.dataclass(frozen=True, eq=False)
class Subsamples:
    """Ridge fits, or with `l2 = 0` least squares, to each row of `rows`.

    With `free_intercept` the first column of `matrix` is ones, and escapes the penalty.
    Whatever is computed for a draw that has no unique fit is NaN.
    """

    matrix: Floats
    response: Floats
    rows: Indices
    l2: float
    free_intercept: bool
    standardize: bool

    def coefficients(self) -> Floats:
        """A row for each draw."""
        (total, columns), n = self.matrix.shape, self.rows.shape[1]
        takes_much = n >= 16 and total <= min(columns, 8) * n
        if not (self.free_intercept and takes_much and total * (columns + 1) ** 2 <= 128 * BLOCK):
            return self._by_orthogonalising()
        coef = _by_counting(self.matrix, self.response, self.rows, self.l2, self.standardize)
        doubtful = np.isnan(coef[:, 0])
        coef[doubtful] = dataclasses.replace(self, rows=self.rows[doubtful])._by_orthogonalising()
        return coef

    def _by_orthogonalising(self) -> Floats:
        result = np.empty((self.matrix.shape[1], len(self.rows)))
        for block, _, r, means in self._factorised():
            slopes = _back_substitute(r, r[:, -1])
            result[int(self.free_intercept) :, block] = slopes
            if self.free_intercept:
                result[0, block] = means[-1] - (means[:-1] * slopes).sum(axis=0)
        return result.T

    def unit_errors(self) -> tuple[Floats, Floats]:
        """The standard errors if the noise had an SD of one, and the degrees of freedom used."""
        n = self.rows.shape[1]
        errors, used = np.empty((self.matrix.shape[1], len(self.rows))), np.empty(len(self.rows))
        for block, q, r, means in self._factorised():
            basis = q[:-1, :n]
            # Each coefficient is a weighted sum of the responses.
            weights = _back_substitute(r, basis)
            if self.free_intercept:
                first = 1 / n - np.einsum("jd,jid->id", means[:-1], weights)
                weights = np.concatenate([first[None], weights])
            errors[:, block] = np.sqrt(np.einsum("jid,jid->jd", weights, weights))
            used[block] = self.free_intercept + np.einsum("jid,jid->d", basis, basis)
        return errors.T, used

    def errors_inside(self, coefficients: Floats) -> Floats:
        """Each draw's mean squared error on its own rows."""
        errors = np.empty(len(self.rows))
        for block in blocks(len(self.rows), self.rows.shape[1] * self.matrix.shape[1]):
            rows = self.rows[block]
            fitted = np.einsum("dij,dj->di", self.matrix[rows], coefficients[block])
            errors[block] = np.mean((self.response[rows] - fitted) ** 2, axis=1)
        return errors

    def errors_outside(self, coefficients: Floats) -> Floats:
        """Each draw's mean squared error on the rows that it missed; NaN if it missed none."""
        errors = np.full(len(self.rows), np.nan)
        for block in blocks(len(self.rows), len(self.response)):
            squares = (self.response - coefficients[block] @ self.matrix.T) ** 2
            outside = np.ones(squares.shape, dtype=bool)
            np.put_along_axis(outside, self.rows[block], False, axis=1)
            counts = outside.sum(axis=1)
            np.divide((squares * outside).sum(axis=1), counts, errors[block], where=counts > 0)
        return errors

    def _factorised(self) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
        """For each block of draws: Q (column, row, draw), R (row, column, draw) and the means."""
        columns = [*self.matrix.T[int(self.free_intercept) :], self.response]
        n, p = self.rows.shape[1], len(columns) - 1
        height = n + (p if self.l2 else 0)
        for block in blocks(len(self.rows), height * (p + 1), 1 << 17):
            rows = self.rows[block].T
            q = _zeros_longest_axis_last(p + 1, height, rows.shape[1])
            data = q[:, :n]
            for target, column in zip(data, columns, strict=True):
                target[:] = column[rows]
            means = _centre(data) if self.free_intercept else np.zeros((p + 1, 1))
            if self.l2:
                scales = _spreads(data[:-1]) if self.standardize else 1
                q[np.arange(p), n + np.arange(p)] = math.sqrt(self.l2) * scales
            yield block, q, _orthogonalise(q), means


def _spreads(predictors: Floats) -> Floats:
    """Population SDs, with NaN for a constant column, which can't be standardised."""
    spreads = (predictors - predictors[:, :1]).std(axis=1)
    return np.where(spreads > 0, spreads, np.nan)


def _zeros_longest_axis_last(columns: int, rows: int, draws: int) -> Floats:
    """Indexed (column, row, draw), and laid out so that NumPy's inner loops are long."""
    if draws >= rows:
        return np.zeros((columns, rows, draws))
    return np.zeros((columns, draws, rows)).transpose(0, 2, 1)


def _centre(data: Floats) -> Floats:
    # Taking off the first row first leaves a constant column exactly zero.
    first = data[:, 0].copy()
    data -= first[:, None]
    means: Floats = data.mean(axis=1)
    data -= means[:, None]
    return first + means


def _orthogonalise(q: Floats) -> Floats:
    """Turns all but the last column of each draw into Q, and returns R with Qᵀy beside it."""
    p = len(q) - 1
    r = np.zeros((p, p + 1, q.shape[2]))
    least = DEPENDENT**2 * np.einsum("jid,jid->jd", q[:p], q[:p])
    for j in range(p):
        squares = np.einsum("id,id->d", q[j], q[j])
        r[j, j] = np.sqrt(np.where(squares > least[j], squares, np.nan))
        q[j] /= r[j, j]
        r[j, j + 1 :] = np.einsum("id,kid->kd", q[j], q[j + 1 :])
        if j + 1 < p:
            q[j + 1 :] -= r[j, j + 1 :, None] * q[j]
    return r


def _back_substitute(r: Floats, right: Floats) -> Floats:
    solution = np.empty_like(right)
    for j in reversed(range(len(r))):
        known = np.einsum("kd,k...d->...d", r[j, j + 1 : len(r)], solution[j + 1 :])
        solution[j] = (right[j] - known) / r[j, j]
    return solution


def _by_counting(
    matrix: Floats, response: Floats, rows: Indices, l2: float, standardize: bool
) -> Floats:
    """Fit each draw, or give NaN if it is ill conditioned. Column 0 is a free intercept.

    A sample's cross-products are the population rows' own, weighted by how often each was drawn.
    So one matrix product gives the normal equations of every draw, as suits the bootstrap.
    """
    both = np.column_stack([matrix, response])
    # Unlike the mean, the median stays near a sample that misses an outlier.
    origin = np.append(0, np.median(both[:, 1:], axis=0))
    both -= origin
    total, width = both.shape
    first, second = np.triu_indices(width)
    products, places = both[:, first] * both[:, second], np.empty((width, width), dtype=np.intp)
    places[first, second] = places[second, first] = np.arange(len(first))

    coef = np.empty((len(rows), width - 1))
    for some in blocks(len(rows), max(total, rows.shape[1], width**2), 4 * BLOCK):
        draws = len(rows[some])
        cells = rows[some] + total * np.arange(draws)[:, None]
        counts = np.bincount(cells.ravel("K"), minlength=draws * total).reshape(draws, total)
        sums = (counts @ products)[:, places]
        if l2:
            squares = np.einsum("bii->bi", sums)[:, 1:-1]
            squares += l2 * (
                _variances(sums[:, 0, 1:-1], squares, rows.shape[1]) if standardize else 1
            )
        coef[some] = solve_positive(sums[:, :-1, :-1], sums[:, -1, :-1], OWN_SHARE)
    coef[:, 0] += origin[-1] - coef @ origin[:-1]
    return coef


def _variances(sums: Floats, squares: Floats, n: int) -> Floats:
    about_mean = squares - sums * (sums / n)
    return np.where(about_mean > OWN_SHARE * squares, about_mean / n, np.nan)
