"""Solving wide problems along a path, with each one's signs extrapolated from the two before.

A *run* is one training set on one path of falling penalties. Each round solves for the signs
of every run. Those that pass the KKT check move on, and the others revise their signs and stay,
so none waits for another.
"""

import numpy as np
from numpy.typing import NDArray

from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks
from statpress.numerics.linear.positive_definite import solve_positive
from statpress.numerics.penalised.active_set import Fallback
from statpress.numerics.penalised.batches import WideBatch
from statpress.numerics.penalised.pivoting import MaskPositions, check_kkt
from statpress.numerics.penalised.problem import Penalties

# With K at hand, these systems are the quicker from this many active columns for each row.
BREAK_EVEN = 0.7
# With fewer columns than rows K is singular, so l2 must be this share of its largest term.
FIRM = 1e-3
END = -1


class DualSystems:
    """K and u for each of several runs, whose training sets are `owners`.

    They solve for the residuals r: the smaller system when many columns are active.
    On the active columns, b = (Zᵀr - threshold·sign) / ridge. Put that in r = y - Zb:

        (K + l2) r = l2 y + l1 u / 2,    K = Σ z zᵀ / w²,    u = Σ z sign / w,

    with sums over those columns. K and u are free of the penalties, so along a path they are
    kept, and changed only by the few columns whose signs change.
    """

    def __init__(self, batch: WideBatch, owners: Indices) -> None:
        self.batch, self.owners = batch, owners
        # u is the last row, so that one product updates both.
        self.sums = np.zeros((len(owners), batch.depth + 1, batch.depth))
        self.signs = np.zeros((len(owners), batch.target.shape[1]), dtype=np.int8)
        self.firm = FIRM / batch.scaling.weights.min(axis=1) ** 2

    def solve(
        self,
        runs: Indices,
        signs: Floats,
        threshold: Floats,
        ridge: Floats,
        l1: Floats,
        l2: Floats,
    ) -> Floats:
        """Solve for these signs, as `Batch.solve_some` does, by the quicker of the two systems."""
        batch, owners = self.batch, self.owners[runs]
        share = np.where(l2 > self.firm[owners], BREAK_EVEN, 1)
        by_rows = (l2 > 0) & (np.vecdot(signs, signs) > share * batch.ranks[owners])
        b = batch.solve_some(~by_rows, owners, signs, threshold, ridge)
        if not by_rows.any():
            return b
        runs, owners, signs, l2 = (a[by_rows] for a in (runs, owners, signs, l2[:, None]))
        self._update(runs, signs.astype(np.int8))
        residuals = l2 * batch.y[owners] + l1[by_rows, None] / 2 * self.sums[runs, -1]
        for some in blocks(len(runs), self.sums[0].size, 2 * BLOCK):
            matrices = self.sums[runs[some], :-1]
            np.einsum("bii->bi", matrices)[...] += l2[some]
            residuals[some] = solve_positive(matrices, residuals[some])
        own = batch.correlations(owners, residuals)
        own *= signs
        own -= threshold[by_rows]
        own *= signs
        own /= ridge[by_rows]
        b[by_rows] = own
        return b

    def forget(self, runs: Indices) -> None:
        """Starts their sums afresh, since a large column that has left leaves its rounding."""
        self.sums[runs], self.signs[runs] = 0, 0

    def _update(self, runs: Indices, signs: NDArray[np.int8]) -> None:
        from scipy.linalg.blas import dgemm

        old, self.signs[runs] = self.signs[runs], signs
        changed = MaskPositions(signs != old)
        now, was = signs.take(changed.cells), old.take(changed.cells)
        at, columns = np.divmod(changed.cells, signs.shape[1])
        owners = self.owners[runs[at]]
        vectors = self.batch.chosen(owners, columns)
        vectors /= self.batch.scaling.weights[owners, columns, None]
        factors = np.column_stack([vectors * (abs(now) - abs(was))[:, None], now - was])
        spans = np.column_stack([runs, changed.starts, changed.starts + changed.counts])
        # Transposed, each matrix is in the BLAS's order, and is added to where it lies.
        left, right, sums = vectors.T, factors.T, self.sums.transpose(0, 2, 1)
        for run, start, stop in spans[changed.counts > 0].tolist():
            dgemm(1.0, left[:, start:stop], right[:, start:stop], 1.0, sums[run], 0, 1, 1)


def follow_paths(batch: WideBatch, penalties: Penalties, fallback: Fallback) -> Floats:
    """b for every training set and pair of penalties, in that order of axes."""
    sets, columns = batch.target.shape
    result, paths = np.empty((sets, len(penalties), columns)), _paths(penalties)
    routes = np.full((len(paths), max(map(len, paths)) + 1), END)
    for route, path in zip(routes, paths, strict=True):
        route[: len(path)] = path
    for some in blocks(len(paths), batch.columns.size, 64 * BLOCK):
        _follow(batch, penalties, routes[some], fallback, result)
    return result


def _follow(
    batch: WideBatch, penalties: Penalties, routes: Indices, fallback: Fallback, result: Floats
) -> None:
    all_l1, all_l2 = penalties.for_rows(batch.scaling.rows[:, None])
    route, owners = np.indices((len(routes), len(result))).reshape(2, -1)
    systems, runs = DualSystems(batch, owners), np.arange(len(owners))
    steps, attempts = np.zeros_like(runs), np.ones_like(runs)
    # b + gradient is continuous along a path, and beyond the threshold just where b is not zero.
    # Over half the weights, it compares with l1 itself.
    reach = 2 / batch.scaling.weights
    last = (batch.target * reach)[owners]
    last_l1 = np.abs(last).max(axis=1)
    signs = _beyond(last, all_l1[owners, routes[route, 0]])
    while len(runs):
        points = routes[route, steps]
        l1, l2 = all_l1[owners, points], all_l2[owners, points]
        threshold, ridge, smallest = batch.penalise(owners, l1, l2)
        signs[smallest == 0] = 1
        b = systems.solve(runs, signs, threshold, ridge, l1, l2)
        gradient = batch.gradient(owners, b, ridge)
        room, size = np.where(l2 > 0, b.shape[1], batch.ranks[owners]), batch.scaling.size[owners]
        solved, again, revised = check_kkt(
            b, gradient, signs, threshold, smallest, size, attempts, room
        )
        moving = np.ones(len(b), dtype=bool)
        moving[again] = False
        if len(lost := np.flatnonzero(moving & ~solved)):
            for at in lost:
                start = result[owners[at], routes[route[at], steps[at] - 1]] if steps[at] else None
                b[at] = fallback(owners[at], l1[at], l2[at], start)
            gradient[lost] = batch.gradient(owners[lost], b[lost], ridge[lost])
            systems.forget(runs[lost])
        result[owners, points] = b

        steps, attempts = steps + moving, np.where(moving, 1, attempts + 1)
        now = np.add(b, gradient, out=gradient)
        now *= reach[owners]
        now[again], l1[again] = last[again], last_l1[again]
        next_l1 = all_l1[owners, routes[route, steps]]
        guess = np.subtract(now, last, out=last)
        guess *= ((next_l1 - l1) / np.where(l1 < last_l1, l1 - last_l1, np.inf))[:, None]
        guess += now
        last, last_l1, signs = now, l1, _beyond(guess, next_l1)
        signs[again] = revised
        if not (live := routes[route, steps] != END).all():
            runs, route, owners, steps, attempts, last, last_l1, signs = (
                a[live] for a in (runs, route, owners, steps, attempts, last, last_l1, signs)
            )


def _beyond(values: Floats, limits: Floats) -> Floats:
    above, below = values > limits[:, None], values < -limits[:, None]
    return np.asarray(above.view(np.int8) - below.view(np.int8), dtype=float)


def _paths(penalties: Penalties) -> list[list[int]]:
    """Runs of falling l1 that share an l2 or a mix, whichever needs fewer."""
    l1, l2 = penalties.l1, penalties.l2
    mixes = np.round(np.log(l1 + 1e-300) - np.log(l2 + 1e-300), 9)
    mixes = np.where(l1 == 0, -np.inf, np.where(l2 == 0, np.inf, mixes))
    shared = min(mixes, l2, key=lambda values: len(np.unique(values)))
    paths: dict[float, list[int]] = {}
    for point in np.lexsort((-l2, -l1)).tolist():
        paths.setdefault(shared[point], []).append(point)
    return list(paths.values())
