"""Exact elastic-net solutions for a grid of penalties, on one training set or on many.

Pivoting does nearly all the work, from a good guess at the signs. Whatever it can't verify goes
to the safe solver.
"""

import numpy as np

from statpress.numerics.arrays import Floats, Indices
from statpress.numerics.penalised.active_set import Fallback, solve_active_set
from statpress.numerics.penalised.batches import TallBatch, WideBatch
from statpress.numerics.penalised.path_following import follow_paths
from statpress.numerics.penalised.pivoting import Which, pivot
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties, Scaling

# Up to this many columns, the safe solver is also the quicker for a single fit.
FEW_COLUMNS = 24
# The guess is looked at every few steps, and is good enough once few problems change a sign.
STEPS_PER_LOOK = 4
SETTLED = 0.1


def solve_grid(problem: PenalisedProblem, penalties: Penalties) -> Floats:
    """The coefficients b, with a row for each pair of penalties."""
    l1, l2 = penalties.for_rows(problem.scaling.rows)
    columns = problem.z.shape[1]
    b = np.zeros((len(penalties), columns))
    if (unpenalised := penalties.unpenalised).any():
        b[unpenalised] = solve_active_set(problem, 0, 0)
    rest = np.flatnonzero(~unpenalised)
    if len(rest) == 1 and columns <= FEW_COLUMNS:
        b[rest] = solve_active_set(problem, l1[rest[0]], l2[rest[0]])
    elif len(rest):

        def fallback(_: int, l1: float, l2: float, start: Floats | None) -> Floats:
            return solve_active_set(problem, l1, l2, start)

        b[rest] = solve_batch(_alone(problem), penalties[rest], fallback)[0]
    return b


def _alone(problem: PenalisedProblem) -> TallBatch | WideBatch:
    if problem.is_wide:
        return WideBatch(problem.raw_x, [np.arange(len(problem.y))], [problem])
    return TallBatch(Scaling.stacked([problem.scaling]), problem.gram[None], problem.target[None])


def solve_batch(batch: TallBatch | WideBatch, penalties: Penalties, fallback: Fallback) -> Floats:
    """b for every training set and pair of penalties, in that order of axes.

    `fallback(owner, l1, l2, start)` solves one problem safely.
    """
    shape = len(batch.target), len(penalties), batch.target.shape[1]
    if not batch.target.size:
        return np.empty(shape)
    if isinstance(batch, WideBatch):
        return follow_paths(batch, penalties, fallback)
    owners, points = np.indices(shape[:2]).reshape(2, -1)
    signs = _guess_by_descent(batch, penalties)
    return solve_wanted(batch, penalties, owners, points, signs, fallback).reshape(shape)


def solve_wanted(
    batch: TallBatch,
    penalties: Penalties,
    owners: Indices,
    points: Indices,
    signs: Floats,
    fallback: Fallback,
) -> Floats:
    """b for each (training set, penalties) cell, from a guess at its signs."""
    l1, l2 = penalties[points].for_rows(batch.scaling.rows[owners])
    threshold, ridge, smallest = batch.penalise(owners, l1, l2)

    def solve(which: Which, signs: Floats) -> tuple[Floats, Floats]:
        own, own_ridge = owners[which], ridge[which]
        b = batch.solve(own, signs, threshold[which], own_ridge)
        return b, batch.gradient(own, b, own_ridge)

    b = pivot(solve, signs, threshold, smallest, batch.scaling.size[owners])
    # Failures come in runs, so each starts from the last with the same kinds of penalty.
    starts: dict[tuple[bool, bool], Floats] = {}
    for at in np.flatnonzero(np.isnan(b[:, 0])):
        kind = l1[at] > 0, l2[at] > 0
        b[at] = starts[kind] = fallback(owners[at], l1[at], l2[at], starts.get(kind))
    return b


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
