"""Ways to split rows into folds, and the standard error that goes with each."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from statpress.numerics.arrays import Floats, Indices, blocks

PADDING = -1


@dataclass(frozen=True, eq=False)
class Folds:
    """Each row of `held` lists the rows that one fold holds out, padded to a common length.

    A table of held-out errors has a row for each entry of `held_rows`. The folds make `repeats`
    whole partitions of the `n` rows, one after another, unless they are `overlapping`.
    """

    held: Indices
    n: int
    repeats: int = 1
    overlapping: bool = False

    def __len__(self) -> int:
        return len(self.held)

    @property
    def sizes(self) -> Indices:
        return np.asarray((self.held != PADDING).sum(axis=1))

    @property
    def held_rows(self) -> Indices:
        return np.asarray(self.held[self.held != PADDING])

    @property
    def is_leave_one_out(self) -> bool:
        return self.held.shape == (self.n, 1) and bool((self.held[:, 0] == np.arange(self.n)).all())

    def held_out(self, fold: int) -> Indices:
        return np.asarray(self.held[fold][self.held[fold] != PADDING])

    def training(self, fold: int) -> Indices:
        return np.delete(np.arange(self.n), self.held_out(fold))


def leave_out(n: int, k: int) -> Folds:
    """Every set of k rows."""
    held = np.arange(n)[:, None] if k == 1 else np.array(list(combinations(range(n), k)))
    return Folds(held, n, overlapping=k > 1)


def from_labels(labels: Indices) -> Folds:
    """A fold for each of the labels 0, 1, ...; each row of `labels` is one repeat."""
    repeats, n = labels.shape
    folds = (labels + (labels.max() + 1) * np.arange(repeats)[:, None]).ravel()
    order, sizes = np.argsort(folds, kind="stable"), np.bincount(folds)
    held = np.full((len(sizes), sizes.max()), PADDING)
    held[np.arange(sizes.max()) < sizes[:, None]] = order % n
    return Folds(held, n, repeats)


def dealt(groups: Indices, k: int, repeats: int, generator: np.random.Generator) -> Folds:
    """k folds that keep each of the groups 0, 1, ... whole, and share them out at random."""
    hands = np.arange(groups.max() + 1) % k
    return from_labels(np.array([generator.permutation(hands)[groups] for _ in range(repeats)]))


def mse_and_se(errors: Floats, folds: Folds) -> tuple[Floats, Floats]:
    """The mean of all squared errors in each column, and its standard error.

    For a partition into K folds, se² is the variance of the folds' own means, weighted by their
    sizes, over K - 1. Repeats reuse the same rows, so their se² are averaged and not divided
    further. Overlapping folds are first averaged into one squared error for each row.
    """
    if folds.is_leave_one_out:
        return _mean_and_se_of_squares(errors)
    if folds.overlapping:
        by_row = errors[np.argsort(folds.held_rows, kind="stable")] ** 2
        by_row = by_row.reshape(folds.n, -1, errors.shape[1]).mean(axis=1)
        return _mean_and_se_of_squares(np.sqrt(by_row))
    sizes = folds.sizes
    totals = np.add.reduceat(errors**2, np.cumsum(sizes) - sizes)
    totals = totals.reshape(folds.repeats, -1, errors.shape[1])
    counts = sizes.reshape(folds.repeats, -1, 1)
    means = totals.sum(axis=1, keepdims=True) / folds.n
    variances = (counts * (totals / counts - means) ** 2).sum(axis=1) / folds.n
    return means.mean(axis=(0, 1)), np.sqrt(variances.mean(axis=0) / (counts.shape[1] - 1))


def _mean_and_se_of_squares(errors: Floats) -> tuple[Floats, Floats]:
    n = len(errors)
    mean = np.einsum("ij,ij->j", errors, errors) / n
    unit = np.where(mean > 0, mean, 1)
    spread = np.zeros(len(mean))
    for rows in blocks(*errors.shape):
        deviations = errors[rows] ** 2
        deviations -= mean
        deviations *= 1 / unit
        spread += np.einsum("ij,ij->j", deviations, deviations)
    return mean, unit * np.sqrt(spread / (n * (n - 1)))
