"""Several training sets side by side, ready to be solved for given signs.

Tall sets are held as Gram matrices, and wide ones as their rows, whichever is smaller.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks
from statpress.numerics.folds import PADDING
from statpress.numerics.pivoting import Marked
from statpress.numerics.positive_systems import solve_positive
from statpress.numerics.problem import Problem, Rules, Scaling, centred

# Subtracting a fold that holds nearly all of a column's variation would leave mostly rounding.
SMALLEST_SHARE = 1e-2
# A ridge that holds a coefficient at zero, more cheaply than blanking its row and column.
IMMOVABLE = 1e100
FEW_COLUMNS = 12


class Batch(ABC):
    """`owners` gives the training set of each problem, and `target` is each set's Zᵀy."""

    scaling: Scaling
    target: Floats

    @abstractmethod
    def times_gram(self, owners: Indices, b: Floats) -> Floats: ...

    @abstractmethod
    def _grams_of(self, owners: Indices, columns: Indices) -> Floats: ...

    def solve(self, owners: Indices, signs: Floats, threshold: Floats, ridge: Floats) -> Floats:
        """The minimum if the coefficients have these signs, or NaN where it is ill determined."""
        active = Marked(signs != 0)
        b = np.zeros(signs.shape)
        for which in self._similar_sizes(active.counts):
            count = active.counts[which[-1]]
            cells, used = active.first(count, which), np.arange(count) < active.counts[which, None]
            own, columns = owners[which], cells % signs.shape[1]
            force = threshold.take(cells) * signs.take(cells)
            right = self.target.take(own[:, None] * signs.shape[1] + columns) - force
            held = np.where(used, ridge.take(cells), IMMOVABLE)
            solved = self._solve_columns(own, columns, right, force, held)
            b.put(cells[used], solved[used])
        return b

    def _solve_columns(
        self,
        owners: Indices,
        columns: Indices,
        right: Floats,
        force: Floats,
        ridge: Floats,
    ) -> Floats:
        matrices = self._grams_of(owners, columns)
        np.einsum("bii->bi", matrices)[...] += ridge
        return solve_positive(matrices, right)

    def _footprint(self, count: int) -> int:
        return count * count

    def _similar_sizes(self, counts: Indices) -> Iterator[Indices]:
        """Problems in groups that fit the cache, each group ending with its largest."""
        order = np.argsort(counts, kind="stable")
        ascending = counts[order]
        stop = len(order)
        while stop and (largest := int(ascending[stop - 1])):
            start = max(0, stop - max(1, 2 * BLOCK // self._footprint(largest)))
            if largest > 16:
                start = max(start, int(np.searchsorted(ascending, 0.75 * largest)))
            yield order[start:stop]
            stop = start


class TallBatch(Batch):
    def __init__(self, scaling: Scaling, gram: Floats, target: Floats) -> None:
        self.scaling, self.gram, self.target = scaling, np.ascontiguousarray(gram), target

    def times_gram(self, owners: Indices, b: Floats) -> Floats:
        return _each_times(b, owners, self.gram)

    def solve(self, owners: Indices, signs: Floats, threshold: Floats, ridge: Floats) -> Floats:
        if signs.shape[1] > FEW_COLUMNS:
            return super().solve(owners, signs, threshold, ridge)
        # Carrying the inactive columns along costs less than picking out the active ones.
        right = self.target[owners] - threshold * signs
        ridge = np.where(signs != 0, ridge, IMMOVABLE)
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
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.scaling = _stacked(problems)
        self.target = np.array([problem.target for problem in problems])
        self.ranks = np.array([len(problem.compressed[1]) for problem in problems])
        self.columns = np.zeros((*self.target.shape, self.ranks.max()))
        self.y = np.zeros((len(problems), self.ranks.max()))
        for at, problem in enumerate(problems):
            z, y = problem.compressed
            self.columns[at, :, : len(y)], self.y[at, : len(y)] = z.T, y

    def times_gram(self, owners: Indices, b: Floats) -> Floats:
        return _each_times(b, owners, self.columns, self.columns.transpose(0, 2, 1))

    def _grams_of(self, owners: Indices, columns: Indices) -> Floats:
        chosen = self._chosen(owners, columns)
        return np.asarray(chosen @ chosen.transpose(0, 2, 1))

    def _chosen(self, owners: Indices, columns: Indices) -> Floats:
        sets, width, rank = self.columns.shape
        stacked = self.columns.reshape(sets * width, rank)
        return np.asarray(stacked.take(owners[:, None] * width + columns, axis=0, mode="clip"))

    def _footprint(self, count: int) -> int:
        return count * max(1, int(self.y.shape[1]))

    def _solve_columns(
        self,
        owners: Indices,
        columns: Indices,
        right: Floats,
        force: Floats,
        ridge: Floats,
    ) -> Floats:
        """With more columns than rows, solves for the residuals r, which is a smaller system.

        b = (Zᵀr - force) / ridge, so (I + Z Zᵀ / ridge) r = y + Z force / ridge.
        """
        arguments = owners, columns, right, force, ridge
        dual = (ridge[:, 0] > 0) & ((ridge < IMMOVABLE).sum(axis=1) > self.ranks[owners])
        if not dual.any():
            return super()._solve_columns(*arguments)
        b = np.empty(columns.shape)
        if not dual.all():
            b[~dual] = super()._solve_columns(*(each[~dual] for each in arguments))
            owners, columns, right, force, ridge = (each[dual] for each in arguments)
        reach = 1 / np.sqrt(ridge)
        chosen = self._chosen(owners, columns)
        chosen *= reach[:, :, None]
        matrices = chosen.transpose(0, 2, 1) @ chosen
        np.einsum("bii->bi", matrices)[...] += 1
        pushed = self.y[owners] + ((force * reach)[:, None, :] @ chosen)[:, 0]
        residuals = solve_positive(matrices, pushed)
        b[dual] = reach * ((chosen @ residuals[:, :, None])[:, :, 0] - force * reach)
        return b


def batch_of(problems: Sequence[Problem]) -> Batch:
    if any(problem.is_wide for problem in problems):
        return WideBatch(problems)
    grams = np.array([problem.gram for problem in problems])
    return TallBatch(_stacked(problems), grams, np.array([each.target for each in problems]))


class Downdater:
    """Finds each fold's Gram matrix by subtracting its held-out rows from the whole table's."""

    def __init__(self, x: Floats, y: Floats, rules: Rules) -> None:
        self.x, self.y, self.rules = x, y, rules
        self.both, self.means = centred(x, y)
        self.scatter = self.both.T @ self.both

    def without(self, held: Indices) -> TallBatch:
        present = held != PADDING
        rows = len(self.y) - present.sum(axis=1).astype(float)
        removed = self.both[held] * present[:, :, None]
        moved = -removed.sum(axis=1) / rows[:, None]
        scatter = self.scatter - removed.transpose(0, 2, 1) @ removed
        scatter -= _outer_squares(moved, rows)
        means = self.means + moved
        squares = np.einsum("bii->bi", scatter)
        for fold in np.flatnonzero((squares < SMALLEST_SHARE * np.diag(self.scatter)).any(axis=1)):
            kept = np.delete(np.arange(len(self.y)), held[fold][present[fold]])
            both, means[fold] = centred(self.x[kept], self.y[kept])
            scatter[fold] = both.T @ both
        scaling = Scaling.of(rows, means, squares, self.rules)
        if not self.rules.centre:
            scatter += _outer_squares(means, rows)
        norms = scaling.norms
        gram = scatter[:, :-1, :-1] / (norms[:, :, None] * norms[:, None, :])
        return TallBatch(scaling, gram, scatter[:, -1, :-1] / norms)


def _each_times(rows: Floats, owners: Indices, *factors: Floats) -> Floats:
    """Each row times its owner's matrices. Rows with the same owner are best kept together."""
    products = np.empty(rows.shape)
    edges = [*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(rows)]
    for start, stop in pairwise(edges):
        product = rows[start:stop]
        for matrices in factors:
            product = product.dot(matrices[owners[start]])
        products[start:stop] = product
    return products


def _outer_squares(vectors: Floats, factors: Floats) -> Floats:
    return (vectors * factors[:, None])[:, :, None] * vectors[:, None, :]


def _stacked(problems: Sequence[Problem]) -> Scaling:
    fields = zip(*(vars(problem.scaling).values() for problem in problems), strict=True)
    return Scaling(*map(np.array, fields))
