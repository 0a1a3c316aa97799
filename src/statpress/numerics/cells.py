"""Sorted observations grouped by the cell of a lattice that each falls in.

Only occupied cells are kept, so a far outlier costs one cell. The step is a power of two, so
dividing by it is exact and an offset within a cell loses nothing, however far it is from zero.
"""

import math
from dataclasses import dataclass

import numpy as np

from statpress.numerics.arrays import Floats, Indices, blocks


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell c spans `step * [labels[c], labels[c] + 1)`.

    `moments[k, c]` sums the k-th powers of its observations' offsets from its middle, in steps.
    """

    step: float
    labels: Floats
    moments: Floats


def step_within(limit: float) -> float:
    """The largest power of two that is at most `limit`."""
    return math.ldexp(0.5, math.frexp(limit)[1])


def locate(values: Floats, step: float) -> tuple[Floats, Floats]:
    """Each value's cell, and its offset in steps from the middle of that cell."""
    offsets = values * (1 / step)
    labels = np.floor(offsets)
    offsets -= labels
    offsets -= 0.5
    return labels, offsets


def gather(ordered: Floats, step: float, terms: int) -> Cells:
    """The occupied cells of sorted values, with the moments 0 to `terms - 1` of each."""
    labels, moments = [], []
    for block in blocks(len(ordered), 2):
        label, offsets = locate(ordered[block], step)
        starts = _run_starts(label)
        sums = np.empty((terms, len(starts)))
        power = np.ones_like(offsets)
        for row in sums:
            np.add.reduceat(power, starts, out=row)
            power *= offsets
        labels.append(label[starts])
        moments.append(sums)
    # A cell that straddles two blocks has come out twice.
    label = np.concatenate(labels)
    starts = _run_starts(label)
    return Cells(step, label[starts], np.add.reduceat(np.hstack(moments), starts, axis=1))


def _run_starts(labels: Floats) -> Indices:
    return np.flatnonzero(np.concatenate(([True], labels[1:] != labels[:-1])))
