"""Several training sets side by side, ready to be solved for given signs.

Tall sets are held as Gram matrices. The others are held as their rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from statpress.numerics.arrays import Floats, Indices, Mask, blocks, each_times
from statpress.numerics.linear.positive_definite import INFINITE_RIDGE, solve_positive
from statpress.numerics.penalised.eigen_solve import EigenSolver
from statpress.numerics.penalised.pivoting import MaskPositions
from statpress.numerics.penalised.problem import PenalisedProblem, Scaling

FEW_COLUMNS = 12
# From this share of active columns, it is quicker to solve for the inactive ones.
NEARLY_ALL = 0.6
# An eigendecomposition costs about as much as this many solves.
SOLVES_PER_EIGH = 40


# In its own SDs. A set that lies further from the shared origin would lose digits to it.
FARTHEST = 30


class Batch(ABC):
    """Training sets solved together. `owners` gives each problem's set, and `target` is Zᵀy."""

    scaling: Scaling
    target: Floats
    # The length of the columns from which a Gram matrix is made, if it isn't held.
    depth = 0

    @abstractmethod
    def times_gram(self, owners: Indices, b: Floats) -> Floats: ...

    def gradient(self, owners: Indices, b: Floats, ridge: Floats) -> Floats:
        gradient = self.times_gram(owners, b)
        np.subtract(self.target[owners], gradient, out=gradient)
        gradient -= ridge * b
        return gradient

    def penalise(self, owners: Indices, l1: Floats, l2: Floats) -> tuple[Floats, Floats, Floats]:
        """Each problem's thresholds and ridges, and the smallest of its thresholds."""
        weights = self.scaling.weights
        threshold, ridge = weights[owners], (weights**2)[owners]
        threshold *= l1[:, None] / 2
        ridge *= l2[:, None]
        return threshold, ridge, l1 / 2 * weights.min(axis=1)[owners]

    @abstractmethod
    def _grams_of(self, owners: Indices, columns: Indices) -> Floats: ...

    def solve_some(
        self, wanted: Mask, owners: Indices, signs: Floats, threshold: Floats, ridge: Floats
    ) -> Floats:
        """The minimum if the coefficients have these signs, or NaN where it is ill determined.

        Problems that aren't `wanted` get zeros.
        """
        b = np.zeros(signs.shape)
        for which, cells, used in MaskPositions((signs != 0) & wanted[:, None]).groups(self.depth):
            own, columns = owners[which], cells % signs.shape[1]
            force = threshold.take(cells) * signs.take(cells)
            right = self.target.take(own[:, None] * signs.shape[1] + columns) - force
            matrices = self._grams_of(own, columns)
            np.einsum("bii->bi", matrices)[...] += np.where(used, ridge.take(cells), INFINITE_RIDGE)
            b.put(cells[used], solve_positive(matrices, right)[used])
        return b


class TallBatch(Batch):
    def __init__(self, scaling: Scaling, gram: Floats, target: Floats) -> None:
        self.scaling, self.gram, self.target = scaling, np.ascontiguousarray(gram), target
        self._eigen: EigenSolver | None = None

    def times_gram(self, owners: Indices, b: Floats) -> Floats:
        return each_times(b, owners, self.gram)

    def solve(self, owners: Indices, signs: Floats, threshold: Floats, ridge: Floats) -> Floats:
        """Solve every problem for its signs, as `solve_some` does."""
        if signs.shape[1] <= FEW_COLUMNS:
            return self._solve_whole(owners, signs, threshold, ridge)
        spectral = np.vecdot(signs, signs) >= NEARLY_ALL * signs.shape[1]
        if self._eigen is None and spectral.sum() >= SOLVES_PER_EIGH * len(self.gram):
            self._eigen = EigenSolver(self.gram, self.scaling.weights)
        if self._eigen is None:
            return self.solve_some(np.ones_like(spectral), owners, signs, threshold, ridge)
        l2 = ridge[:, 0] / self.scaling.weights[owners, 0] ** 2
        spectral &= self._eigen.resolves(owners, l2)
        b = self.solve_some(~spectral, owners, signs, threshold, ridge)
        owners, signs, threshold, l2 = (a[spectral] for a in (owners, signs, threshold, l2))
        right = self.target[owners] - threshold * signs
        b[spectral] = self._eigen.solve(owners, signs == 0, right, l2)
        return b

    def _solve_whole(
        self, owners: Indices, signs: Floats, threshold: Floats, ridge: Floats
    ) -> Floats:
        # Carrying the inactive columns along costs less than picking out the active ones.
        right = self.target[owners] - threshold * signs
        ridge = np.where(signs != 0, ridge, INFINITE_RIDGE)
        b, grams = np.empty(signs.shape), np.ascontiguousarray(self.gram.transpose(1, 2, 0))
        for some in blocks(len(b), grams[:, :, 0].size):
            matrices = grams.take(owners[some], axis=2).transpose(2, 0, 1)
            np.einsum("bii->bi", matrices)[...] += ridge[some]
            b[some] = solve_positive(matrices, right[some])
        b *= np.abs(signs)
        return b

    def _grams_of(self, owners: Indices, columns: Indices) -> Floats:
        width = self.gram.shape[1]
        starts = (owners[:, None] * width + columns) * width
        return np.asarray(self.gram.take(starts[:, :, None] + columns[:, None, :], mode="clip"))


class WideBatch(Batch):
    """Training sets with more columns than rows.

    Each of `problems` is made from its `rows` of `x`, and is held as its independent rows.

    Products with all of Z go through `x` itself, so that one matrix product serves every set.
    That keeps its digits if the batch `has_near_origins`, as a lone set always does.
    """

    def __init__(
        self, x: Floats, rows: Sequence[Indices], problems: Sequence[PenalisedProblem]
    ) -> None:
        self.scaling = Scaling.stacked(problem.scaling for problem in problems)
        self.target = np.array([problem.target for problem in problems])
        self.centre = problems[0].rules.centre
        self.ranks = self.scaling.rows.astype(np.intp) - self.centre
        self.depth = int(self.ranks.max(initial=1))
        self.columns = np.zeros((*self.target.shape, self.depth))
        self.y = np.zeros((len(problems), self.depth))
        self.trains = np.zeros((len(problems), len(x)), dtype=bool)
        for at, (own, problem) in enumerate(zip(rows, problems, strict=True)):
            both = problem.independent_rows().T
            self.columns[at, :, : both.shape[1]], self.y[at, : both.shape[1]] = both[:-1], both[-1]
            self.trains[at, own] = True
        # Unlike the mean, the median stays near the rows of a set that leaves an outlier out.
        origin = np.median(x[self.trains.any(axis=0)], axis=0) * self.centre
        self.x = x - origin
        self.factors = self.columns.any(axis=2) / self.scaling.norms
        offsets = (self.scaling.origin[:, :-1] - origin) * self.factors
        self.has_near_origins = np.abs(offsets).max() * np.sqrt(len(x)) <= FARTHEST

    def times_gram(self, owners: Indices, b: Floats) -> Floats:
        return self._times_z(owners, (b * self.factors[owners]) @ self.x.T)

    def correlations(self, owners: Indices, residuals: Floats) -> Floats:
        """Zᵀr, where r is on the independent rows."""
        rows = self.scaling.rows[owners, None]
        if self.centre:
            first = residuals.sum(axis=1, keepdims=True) / -(np.sqrt(rows) + 1)
            residuals = np.hstack([first, residuals])
        values = np.zeros((len(owners), len(self.x)))
        values[self.trains[owners]] = residuals[np.arange(residuals.shape[1]) < rows]
        return self._times_z(owners, values)

    def chosen(self, owners: Indices, columns: Indices) -> Floats:
        stacked = self.columns.reshape(self.target.size, self.depth)
        cells = owners * self.target.shape[1] + columns
        return np.asarray(stacked.take(cells, axis=0, mode="clip"))

    def _times_z(self, owners: Indices, values: Floats) -> Floats:
        """Overwrites `values`, which has a column for every row of `x`."""
        trains = self.trains[owners].astype(float)
        if self.centre:
            values -= (np.vecdot(values, trains) / self.scaling.rows[owners])[:, None]
        values *= trains
        products = values @ self.x
        products *= self.factors[owners]
        return products

    def _grams_of(self, owners: Indices, columns: Indices) -> Floats:
        chosen = self.chosen(owners[:, None], columns)
        return np.asarray(chosen @ chosen.transpose(0, 2, 1))
