"""Exact elastic-net solutions for a grid of penalties, on one training set or on many.

Pivoting does nearly all the work, from a good guess at the signs. Whatever it can't verify goes
to the safe solver.
"""

from collections.abc import Callable

import numpy as np

from statpress.numerics.active_set import solve_safely
from statpress.numerics.arrays import Floats, Indices
from statpress.numerics.batches import Batch, TallBatch, WideBatch, batch_of
from statpress.numerics.pivoting import Answers, Which, pivot
from statpress.numerics.problem import Penalties, Problem

# Up to this many columns, the safe solver is also the quicker for a single fit.
FEW_COLUMNS = 24
# The guess is looked at every few steps, and is good enough once few problems change a sign.
STEPS_PER_LOOK = 4
SETTLED = 0.1

Rescue = Callable[[int, float, float, Floats | None], Floats]


def solve_grid(problem: Problem, penalties: Penalties) -> Floats:
    """The coefficients b, with a row for each pair of penalties."""
    l1, l2 = penalties.for_rows(problem.scaling.rows)
    columns = problem.z.shape[1]
    b = np.zeros((len(penalties), columns))
    if (unpenalised := penalties.unpenalised).any():
        b[unpenalised] = solve_safely(problem, 0, 0)
    rest = np.flatnonzero(~unpenalised)
    if len(rest) == 1 and columns <= FEW_COLUMNS:
        b[rest] = solve_safely(problem, l1[rest[0]], l2[rest[0]])
    elif len(rest):

        def rescue(_: int, l1: float, l2: float, start: Floats | None) -> Floats:
            return solve_safely(problem, l1, l2, start)

        b[rest] = solve_batch(batch_of([problem]), penalties[rest], rescue)[0]
    return b


def solve_batch(batch: Batch, penalties: Penalties, rescue: Rescue) -> Floats:
    """b for every training set and pair of penalties, in that order of axes.

    `rescue(owner, l1, l2, start)` solves one problem safely.
    """
    shape = len(batch.target), len(penalties), batch.target.shape[1]
    if not batch.target.size:
        return np.empty(shape)
    if isinstance(batch, TallBatch):
        owners, points = np.indices(shape[:2]).reshape(2, -1)
        signs = _guess_by_descent(batch, penalties)
        return solve_wanted(batch, penalties, owners, points, signs, rescue).reshape(shape)
    return _follow_paths(batch, penalties, rescue)


def solve_wanted(
    batch: Batch,
    penalties: Penalties,
    owners: Indices,
    points: Indices,
    signs: Floats,
    rescue: Rescue,
) -> Floats:
    """b for each (training set, penalties) cell, from a guess at its signs."""
    l1, l2 = penalties[points].for_rows(batch.scaling.rows[owners])
    b = _pivot(batch, owners, l1, l2, signs).b
    # Failures come in runs, so each starts from the last with the same kinds of penalty.
    starts: dict[tuple[bool, bool], Floats] = {}
    for at in np.flatnonzero(np.isnan(b[:, 0])):
        kind = l1[at] > 0, l2[at] > 0
        b[at] = starts[kind] = rescue(owners[at], l1[at], l2[at], starts.get(kind))
    return b


def _pivot(batch: Batch, owners: Indices, l1: Floats, l2: Floats, signs: Floats) -> Answers:
    weights = batch.scaling.weights[owners]
    threshold, ridge = l1[:, None] / 2 * weights, l2[:, None] * weights**2

    def solve(which: Which, signs: Floats) -> tuple[Floats, Floats]:
        own, own_ridge = owners[which], ridge[which]
        b = batch.solve(own, signs, threshold[which], own_ridge)
        return b, batch.target[own] - batch.times_gram(own, b) - own_ridge * b

    room = None
    if isinstance(batch, WideBatch):
        room = np.where(l2 > 0, signs.shape[1], batch.ranks[owners])
    smallest = l1 / 2 * batch.scaling.weights.min(axis=1)[owners]
    return pivot(solve, signs, threshold, smallest, batch.scaling.size[owners], room=room)


def _guess_by_descent(batch: TallBatch, penalties: Penalties) -> Floats:
    """Signs after a few rough steps of ADMM, which costs one matrix product a step."""
    l1, l2 = penalties.for_rows(batch.scaling.rows[:, None])
    weights, size = batch.scaling.weights[:, None, :], batch.scaling.size[:, None, None]
    identity = np.eye(weights.shape[2])
    eigenvalues = np.linalg.eigvalsh(batch.gram[0])
    stiffness = np.sqrt(max(eigenvalues[0], 0.01) * max(eigenvalues[-1], 0.01))
    inverse = np.linalg.inv(batch.gram / stiffness + identity)
    # Peaceman-Rachford splitting: reflect through the data's term, then through the penalty's.
    reflection = (2 * inverse - identity).astype(np.float32)
    offset = (2 * batch.target[:, None, :] / (stiffness * size) @ inverse).astype(np.float32)
    bound = np.minimum(l1[:, :, None] / 2 * weights / (stiffness * size), 1e9).astype(np.float32)
    gain = (2 / (1 + l2[:, :, None] * weights**2 / stiffness)).astype(np.float32)
    point, below = offset + np.zeros_like(bound), -bound
    signs = np.zeros(point.shape, dtype=np.int8)
    # A solve costs the cube of the columns and a step their square, so more steps pay as they grow.
    for _ in range(1 + len(identity) // STEPS_PER_LOOK):
        for _ in range(STEPS_PER_LOOK):
            reflected = point - np.minimum(np.maximum(point, below), bound)
            reflected *= gain
            reflected -= point
            point = reflected @ reflection
            point += offset
        before, signs = signs, (point > bound).astype(np.int8) - (point < below)
        if np.count_nonzero(signs != before) < SETTLED * l1.size:
            break
    return signs.reshape(-1, len(identity)).astype(float)


def _follow_paths(batch: Batch, penalties: Penalties, rescue: Rescue) -> Floats:
    """Wide problems need a close guess, so each is extrapolated from the two before it."""
    sets, columns = batch.target.shape
    all_l1, all_l2 = penalties.for_rows(batch.scaling.rows[:, None])
    paths = _paths(penalties)
    result = np.empty((sets, len(penalties), columns))
    # b + gradient is continuous along a path, and beyond the threshold just where b is not zero.
    last = np.repeat(batch.target[:, None, :], len(paths), axis=1)
    largest = (2 * np.abs(batch.target) / batch.scaling.weights).max(axis=1, keepdims=True)
    last_l1 = largest * np.ones(len(paths))
    slope = np.zeros_like(last)
    for step in range(len(paths[0])):
        points = [path[step] for path in paths if step < len(path)]
        live = len(points)
        l1, l2 = all_l1[:, points], all_l2[:, points]
        last, last_l1, slope = last[:, :live], last_l1[:, :live], slope[:, :live]
        moved = (l1 - last_l1)[:, :, None]
        guess = last + slope * moved
        threshold = l1[:, :, None] / 2 * batch.scaling.weights[:, None, :]
        signs = ((guess > threshold).view(np.int8) - (guess < -threshold)).reshape(-1, columns)
        owners = np.repeat(np.arange(sets), live)
        b, gradient = _pivot(batch, owners, l1.ravel(), l2.ravel(), signs)
        for at in np.flatnonzero(np.isnan(b[:, 0])):
            owner, path = divmod(int(at), live)
            start = result[owner, paths[path][step - 1]] if step else None
            b[at] = rescue(owner, l1[owner, path], l2[owner, path], start)
            gradient[at] = batch.target[owner] - batch.times_gram(owners[[at]], b[[at]])[0]
            gradient[at] -= l2[owner, path] * batch.scaling.weights[owner] ** 2 * b[at]
        result[:, points] = b.reshape(sets, live, columns)
        now = (b + gradient).reshape(sets, live, columns)
        slope = (now - last) / np.where(moved < 0, moved, np.inf)
        last, last_l1 = now, l1
    return result


def _paths(penalties: Penalties) -> list[list[int]]:
    """Runs of falling l1 that share an l2 or a mix, whichever needs fewer; the longest first."""
    l1, l2 = penalties.l1, penalties.l2
    mixes = np.round(np.log(l1 + 1e-300) - np.log(l2 + 1e-300), 9)
    mixes = np.where(l1 == 0, -np.inf, np.where(l2 == 0, np.inf, mixes))
    shared = min(mixes, l2, key=lambda values: len(np.unique(values)))
    paths: dict[float, list[int]] = {}
    for point in np.lexsort((-l2, -l1)).tolist():
        paths.setdefault(shared[point], []).append(point)
    return sorted(paths.values(), key=len, reverse=True)
