"""The fast solver: guess the signs, solve, check the KKT conditions, and revise the guess.

This is block principal pivoting, on many problems at once. It is not certain to finish, so it
returns only answers that pass the check, and NaN for the rest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statpress.numerics.arrays import Floats, Indices, Mask
from statpress.numerics.problem import STATIONARY, allowance, gradient_scale

# The first rounds change every wrong sign. Later ones are cautious, to break cycles.
BOLD_ROUNDS = 5
ROUNDS = 30

Which = Indices | slice
SolveWithSigns = Callable[[Which, Floats], tuple[Floats, Floats]]


class Answers(NamedTuple):
    b: Floats
    gradient: Floats


def pivot(
    solve: SolveWithSigns,
    signs: Floats,
    threshold: Floats,
    smallest: Floats,
    size: Floats,
    *,
    room: Indices | None = None,
    rounds: int = ROUNDS,
) -> Answers:
    """Each row of `signs` and `threshold` is a problem; `smallest` is its least threshold.

    `solve(which, signs)` gives the coefficients and the gradients of those problems, with NaN
    where it can't. `room` is the number of coefficients that each can have active.
    """
    signs = signs.astype(float)
    signs[smallest == 0] = 1
    answers = b, gradient = Answers(*solve(slice(None), signs))
    pending, ones = np.arange(len(signs)), np.ones(signs.shape[1])
    solved = np.zeros(len(signs), dtype=bool)
    for attempt in range(1, rounds + 1):
        scale, active = gradient_scale(size, b), signs != 0
        miss = threshold * signs
        np.abs(np.subtract(gradient, miss, out=miss), out=miss)
        sound = np.einsum("ij,ij,ij->i", miss, signs, signs) <= STATIONARY * scale
        miss -= threshold
        entering = (miss > allowance(scale, smallest)[:, None]) & ~active
        leaving = signs * b < 0
        leaving[smallest == 0] = False
        wrong = np.zeros(len(signs), dtype=bool)
        wrong[np.flatnonzero(entering | leaving) // len(ones)] = True
        solved[pending] = sound & ~wrong

        again = np.flatnonzero(sound & wrong)
        if not len(again) or attempt == rounds:
            break
        pending, entering, leaving = pending[again], entering[again], leaving[again]
        signs, threshold, smallest, size = (a[again] for a in (signs, threshold, smallest, size))
        signs[leaving] = 0
        cautious = np.full(len(again), attempt > BOLD_ROUNDS)
        if room is not None:
            cautious |= ((signs != 0) | entering) @ ones > room[pending]
        if cautious.any():
            entering &= _worst_alone(entering, leaving, miss[again]) | ~cautious[:, None]
        signs += entering * np.sign(gradient[again])
        answers.b[pending], answers.gradient[pending] = b, gradient = solve(pending, signs)
    answers.b[~solved] = np.nan
    return answers


def _worst_alone(entering: Mask, leaving: Mask, excess: Floats) -> Mask:
    """The worst violator in each problem that has no coefficient to drop first."""
    worst = np.where(entering, excess, -np.inf).argmax(axis=1)
    chosen: Mask = np.arange(entering.shape[1]) == worst[:, None]
    return chosen & ~leaving.any(axis=1, keepdims=True)


class Marked:
    """The true cells of a mask, as positions in its flattened rows."""

    def __init__(self, mask: Mask) -> None:
        self.cells = np.flatnonzero(mask)
        self.counts = np.bincount(self.cells // mask.shape[1], minlength=len(mask))
        self.starts = np.cumsum(self.counts) - self.counts

    def first(self, count: int, rows: Indices) -> Indices:
        """`count` cells for each row. One that has fewer is padded with other rows' cells."""
        return self.cells.take(self.starts[rows, None] + np.arange(count), mode="clip")
