"""Several training sets side by side, ready to be solved for given signs.

Tall sets are held as Gram matrices. `wide_batches` holds the others as their rows.
"""

from abc import ABC, abstractmethod

import numpy as np

from statpress.numerics.arrays import Floats, Indices, Mask, each_times
from statpress.numerics.linear.positive_definite import INFINITE_RIDGE, solve_positive
from statpress.numerics.penalised.eigen_solve import EigenSolver
from statpress.numerics.penalised.pivoting import MaskPositions
from statpress.numerics.penalised.problem import Scaling

# From this share of active columns, it is quicker to solve for the inactive ones.
NEARLY_ALL = 0.6
# An eigendecomposition costs about as much as this many solves.
SOLVES_PER_EIGH = 40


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

    def _grams_of(self, owners: Indices, columns: Indices) -> Floats:
        width = self.gram.shape[1]
        starts = (owners[:, None] * width + columns) * width
        return np.asarray(self.gram.take(starts[:, :, None] + columns[:, None, :], mode="clip"))
