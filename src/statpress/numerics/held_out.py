"""The held-out errors of a grid of penalties, each by the quickest method that is exact for it."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from statpress.numerics.active_set import Rescue, solve_safely
from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks, keep_freed_memory
from statpress.numerics.batches import Batch, Downdater, TallBatch
from statpress.numerics.elastic_net import solve_batch, solve_grid, solve_wanted
from statpress.numerics.folds import PADDING, Folds
from statpress.numerics.least_squares import Unidentified, least_squares
from statpress.numerics.leave_one_out import deletions, ridge_errors
from statpress.numerics.problem import Penalties, Problem
from statpress.numerics.tableau import tableau_errors
from statpress.numerics.wide import WideBatch

# With fewer rows, each one moves the SDs too much for corrections to the full fit to settle.
FEW_ROWS = 50


def held_out_errors(problem: Problem, penalties: Penalties, folds: Folds) -> Floats:
    """y minus its prediction, with a row for each of `folds.held_rows` and a column a penalty."""
    keep_freed_memory()
    training = _TrainingSets(problem, folds)
    if not folds.is_leave_one_out or not problem.z.size:
        return training.refit(penalties, np.arange(len(folds)))

    unpenalised = penalties.unpenalised
    ridge = (penalties.l1 == 0) & ~unpenalised & (not training.rescales_much)
    shares = {
        _least_squares: unpenalised,
        _ridge: ridge,
        _elastic_net: ~unpenalised & ~ridge,
    }
    parts = [(at, method(training, penalties[at])) for method, at in shares.items() if at.any()]
    if len(parts) == 1:
        return parts[0][1]
    errors = np.empty((folds.n, len(penalties)))
    for at, part in parts:
        errors[:, at] = part
    return errors


class _TrainingSets:
    def __init__(self, problem: Problem, folds: Folds) -> None:
        self.whole, self.folds = problem, folds
        self.x, self.y = problem.raw_x, problem.raw_y
        fewest = folds.n - folds.held.shape[1]
        self.wide = self.x.shape[1] > fewest - problem.rules.centre
        self.rescales_much = problem.rules.standardize and (self.wide or folds.n < FEW_ROWS)
        self.problem = lru_cache(maxsize=1)(self._problem)

    def _problem(self, fold: int) -> Problem:
        rows = self.folds.training(fold)
        return Problem(self.x[rows], self.y[rows], self.whole.rules)

    def tall_batches(self, chosen: Indices, points: int) -> Iterator[tuple[Indices, TallBatch]]:
        """The chosen folds, a few at a time, each with room for `points` solutions."""
        if len(chosen):
            p, downdater = self.x.shape[1], Downdater(self.x, self.y, self.whole.rules)
            width = (p + 1) * (p + points + self.folds.held.shape[1])
            for some in blocks(len(chosen), width, 2 * BLOCK):
                yield chosen[some], downdater.without(self.folds.held[chosen[some]])

    def wide_batches(self, chosen: Indices, points: int) -> Iterator[tuple[Indices, WideBatch]]:
        n, p = self.x.shape
        for some in blocks(len(chosen), p * (n + points), 128 * BLOCK):
            folds = chosen[some]
            rows = [self.folds.training(fold) for fold in folds]
            batch = WideBatch(self.x, rows, [self._problem(fold) for fold in folds])
            if len(folds) == 1 or batch.close_knit:
                yield folds, batch
            else:
                for half in np.array_split(folds, 2):
                    yield from self.wide_batches(half, points)

    def rescuer(self, chosen: Indices) -> Rescue:
        def rescue(owner: int, l1: float, l2: float, start: Floats | None) -> Floats:
            try:
                return solve_safely(self.problem(chosen[owner]), l1, l2, start)
            except Unidentified as fault:
                raise Unidentified(fault.columns, self.folds.held_out(chosen[owner])) from None

        return rescue

    def refit(self, penalties: Penalties, chosen: Indices) -> Floats:
        """The errors of the chosen folds, by solving each one for every penalty."""
        parts = [np.empty((0, len(penalties)))]
        batches = self.wide_batches if self.wide else self.tall_batches
        for some, batch in batches(chosen, len(penalties)):
            held = self.folds.held[some]
            b = solve_batch(batch, penalties, self.rescuer(some))
            x, y = self.as_seen_by(batch, held)
            parts.append((y[:, :, None] - x @ b.transpose(0, 2, 1))[held != PADDING])
        return np.concatenate(parts)

    def as_seen_by(self, batch: Batch, held: Indices) -> tuple[Floats, Floats]:
        """Held-out rows, centred and scaled as their folds' training rows were."""
        origin, norms = batch.scaling.origin[:, None, :], batch.scaling.norms[:, None, :]
        return (self.x[held] - origin[:, :, :-1]) / norms, self.y[held] - origin[:, :, -1]


def _least_squares(training: _TrainingSets, penalties: Penalties) -> Floats:
    x, y, intercept = training.whole.with_intercept, training.y, training.whole.rules.centre
    fit = least_squares(x, y, intercept=intercept)
    errors = deletions(fit, x, y, intercept=intercept).errors[:, None]
    return np.tile(_completed(training, penalties[:1], errors), len(penalties))


def _ridge(training: _TrainingSets, penalties: Penalties) -> Floats:
    errors = ridge_errors(training.whole, penalties.for_rows(len(training.y) - 1)[1])
    return _completed(training, penalties, errors)


def _completed(training: _TrainingSets, penalties: Penalties, errors: Floats) -> Floats:
    if np.isnan(errors.sum()):
        missing = np.isnan(errors)
        # Apart, or one missing row and one missing penalty would have the whole table refitted.
        for part in (missing & (whole := missing.all(axis=0)), missing & ~whole):
            rows, points = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
            errors[np.ix_(rows, points)] = training.refit(penalties[points], rows)
    return errors


def _elastic_net(training: _TrainingSets, penalties: Penalties) -> Floats:
    n = len(training.y)
    if training.wide or training.rescales_much:
        return training.refit(penalties, np.arange(n))
    l1, l2 = penalties.for_rows(n - 1)
    whole = training.whole
    errors, unsolved = tableau_errors(whole, l1, l2, solve_grid(whole, Penalties(l1, l2)))

    rows = np.concatenate([each.rows for each in unsolved])
    points = np.concatenate([each.points for each in unsolved])
    order = np.argsort(rows * len(penalties) + points)
    rows, points = rows[order], points[order]
    signs = np.concatenate([each.signs for each in unsolved])[order]
    chosen = np.unique(rows)
    for some, batch in training.tall_batches(chosen, len(rows) // max(1, len(chosen))):
        cells = slice(*np.searchsorted(rows, [some[0], some[-1] + 1]))
        owners = np.searchsorted(some, rows[cells])
        rescue = training.rescuer(some)
        b = solve_wanted(batch, penalties, owners, points[cells], signs[cells], rescue)
        x, y = training.as_seen_by(batch, some[:, None])
        errors[rows[cells], points[cells]] = y[owners, 0] - np.einsum("ij,ij->i", x[owners, 0], b)
    return errors
