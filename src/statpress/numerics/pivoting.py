"""The fast solver: guess the signs, solve, check the KKT conditions, and revise the guess.

This is block principal pivoting, on many problems at once. It is not certain to finish, so it
returns only answers that pass the check, and NaN for the rest.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from statpress.numerics.arrays import Floats, Indices
from statpress.numerics.problem import STATIONARY, gradient_scale, inactive_limit

# The first rounds change every wrong sign. Later ones are cautious, to break cycles.
BOLD_ROUNDS = 5
ROUNDS = 30

SolveWithSigns = Callable[[Indices, Floats], tuple[Floats, Floats]]


class Answers(NamedTuple):
    b: Floats
    gradient: Floats


def pivot(
    solve: SolveWithSigns,
    signs: Floats,
    threshold: Floats,
    size: Floats,
    *,
    room: Indices | None = None,
    rounds: int = ROUNDS,
) -> Answers:
    """Each row of `signs` and `threshold` is a problem.

    `solve(which, signs)` gives the coefficients and the gradients of those problems, with NaN
    where it can't. `room` is the number of coefficients that each can have active.
    """
    answers = Answers(np.full(signs.shape, np.nan), np.full(signs.shape, np.nan))
    pending = np.arange(len(signs))
    signs = np.where(threshold > 0, signs, 1.0)
    ones = np.ones(signs.shape[1])
    for attempt in range(rounds):
        if not len(pending):
            break
        b, gradient = solve(pending, signs)
        scale = gradient_scale(size, b)
        active = signs != 0
        miss = np.abs(gradient - threshold * signs)
        sound = (miss * active) @ ones <= STATIONARY * scale
        entering = (miss > inactive_limit(threshold, scale)) & ~active
        leaving = signs * b * threshold < 0
        wrong = (entering | leaving) @ ones > 0
        done = sound & ~wrong
        answers.b[pending[done]], answers.gradient[pending[done]] = b[done], gradient[done]

        again = np.flatnonzero(sound & wrong)
        pending, signs, threshold, size = (a[again] for a in (pending, signs, threshold, size))
        entering, leaving = entering[again], leaving[again]
        signs[leaving] = 0
        cautious = np.full(len(again), attempt >= BOLD_ROUNDS)
        if room is not None:
            cautious |= ((signs != 0) | entering) @ ones > room[pending]
        if cautious.any():
            worst = np.where(entering, miss[again] - threshold, -np.inf).argmax(axis=1)
            allowed = (np.arange(len(ones)) == worst[:, None]) & ~leaving.any(axis=1)[:, None]
            entering &= allowed | ~cautious[:, None]
        signs += entering * np.sign(gradient[again])
    return answers


def listed_first(chosen: Floats) -> tuple[Indices, Indices]:
    """For each row, the positions with its non-zero entries first; and how many those are."""
    return np.argsort(chosen == 0, axis=1, kind="stable"), np.count_nonzero(chosen, axis=1)


def each_times(rows: Floats, matrices: Floats, owners: Indices) -> Floats:
    """Each row times its owner's matrix. Rows with the same owner are best kept together."""
    products = np.empty((len(rows), matrices.shape[2]))
    edges = [*np.flatnonzero(np.diff(owners, prepend=-1)).tolist(), len(rows)]
    for start, stop in pairwise(edges):
        np.dot(rows[start:stop], matrices[owners[start]], out=products[start:stop])
    return products
