"""The held-out errors of a grid of penalties, each by the quickest method that is exact for it."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from statpress.numerics.arrays import BLOCK, Floats, Indices, blocks, keep_freed_memory
from statpress.numerics.linear.influence import deletions
from statpress.numerics.linear.least_squares import UnidentifiedError, least_squares
from statpress.numerics.penalised.active_set import Fallback, solve_active_set
from statpress.numerics.penalised.batches import Batch, TallBatch, WideBatch
from statpress.numerics.penalised.elastic_net import solve_batch, solve_grid, solve_wanted
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties
from statpress.numerics.validation.cv_scores import ErrorBlock
from statpress.numerics.validation.downdating import Downdater
from statpress.numerics.validation.folds import PADDING, Folds
from statpress.numerics.validation.loo_elastic_net import elastic_net_errors
from statpress.numerics.validation.loo_ridge import ridge_errors

# With fewer rows, each one moves the SDs too much for corrections to the full fit to settle.
FEW_ROWS = 50
# Held-out errors that may be kept at once, however small the data.
ALWAYS_ROOM = 2**23


def held_out_errors(
    problem: PenalisedProblem, penalties: Penalties, folds: Folds
) -> Iterator[ErrorBlock]:
    """y minus its prediction, for each of `folds.held_rows` and each penalty."""
    keep_freed_memory()
    training = _TrainingSets(problem, penalties, folds)
    if not folds.is_leave_one_out or not problem.z.size:
        yield from training.refit(np.arange(len(folds)), np.arange(len(penalties)))
        return

    unpenalised = penalties.unpenalised
    ridge = (penalties.l1 == 0) & ~unpenalised & (not training.rescales_much)
    shares = {
        _least_squares: unpenalised,
        _ridge: ridge,
        _elastic_net: ~unpenalised & ~ridge,
    }
    for method, share in shares.items():
        if share.any():
            yield from method(training, np.flatnonzero(share))


class _TrainingSets:
    def __init__(self, problem: PenalisedProblem, penalties: Penalties, folds: Folds) -> None:
        self.whole, self.penalties, self.folds = problem, penalties, folds
        self.x, self.y = problem.raw_x, problem.raw_y
        fewest = folds.n - folds.held.shape[1]
        self.wide = self.x.shape[1] > fewest - problem.rules.centre
        self.rescales_much = problem.rules.standardize and (self.wide or folds.n < FEW_ROWS)
        self.problem = lru_cache(maxsize=1)(self._problem)

    def _problem(self, fold: int) -> PenalisedProblem:
        rows = self.folds.training(fold)
        return PenalisedProblem(self.x[rows], self.y[rows], self.whole.rules)

    @cached_property
    def _downdater(self) -> Downdater:
        return Downdater(self.x, self.y, self.whole.rules)

    def tall_batches(self, chosen: Indices, points: int) -> Iterator[tuple[Indices, TallBatch]]:
        """The chosen folds, a few at a time, each with room for `points` solutions."""
        p = self.x.shape[1]
        for some in blocks(
            len(chosen), (p + 1) * (p + points + self.folds.held.shape[1]), 2 * BLOCK
        ):
            yield chosen[some], self._downdater.without(self.folds.held[chosen[some]])

    def wide_batches(self, chosen: Indices, points: int) -> Iterator[tuple[Indices, WideBatch]]:
        n, p = self.x.shape
        for some in blocks(len(chosen), p * (n + points), 128 * BLOCK):
            folds = chosen[some]
            rows = [self.folds.training(fold) for fold in folds]
            batch = WideBatch(self.x, rows, [self._problem(fold) for fold in folds])
            if len(folds) == 1 or batch.has_near_origins:
                yield folds, batch
            else:
                for half in np.array_split(folds, 2):
                    yield from self.wide_batches(half, points)

    def fallback_for(self, chosen: Indices) -> Fallback:
        def fallback(owner: int, l1: float, l2: float, start: Floats | None) -> Floats:
            try:
                return solve_active_set(self.problem(chosen[owner]), l1, l2, start)
            except UnidentifiedError as fault:
                raise UnidentifiedError(fault.columns, self.folds.held_out(chosen[owner])) from None

        return fallback

    def refit(self, chosen: Indices, points: Indices) -> Iterator[ErrorBlock]:
        """The errors of the chosen folds, by solving each one at every point."""
        batches = self.wide_batches if self.wide else self.tall_batches
        offsets = np.arange(self.folds.held.shape[1])
        for some, batch in batches(chosen, len(points)):
            b = solve_batch(batch, self.penalties[points], self.fallback_for(some))
            for span in blocks(len(offsets), len(some) * max(b.shape[1:])):
                held = self.folds.held[some, span]
                x, y = self.scaled_rows(batch, held)
                errors = x @ b.transpose(0, 2, 1)
                np.subtract(y[:, :, None], errors, out=errors)
                if (real := held != PADDING).any():
                    places = self.folds.starts[some, None] + offsets[span]
                    yield ErrorBlock(places[real], points, errors[real])

    def scaled_rows(self, batch: Batch, held: Indices) -> tuple[Floats, Floats]:
        """Held-out rows, centred and scaled as their folds' training rows were."""
        origin, norms = batch.scaling.origin[:, None, :], batch.scaling.norms[:, None, :]
        return (self.x[held] - origin[:, :, :-1]) / norms, self.y[held] - origin[:, :, -1]


def _least_squares(training: _TrainingSets, points: Indices) -> Iterator[ErrorBlock]:
    x, y, intercept = training.whole.with_intercept, training.y, training.whole.rules.centre
    fit = least_squares(x, y, intercept=intercept)
    errors = deletions(fit, x, y, intercept=intercept).errors[:, None]
    for block in _completed(training, points[:1], [(slice(0, len(y)), errors)]):
        yield ErrorBlock(block.places, points, np.tile(block.errors, len(points)))


def _ridge(training: _TrainingSets, points: Indices) -> Iterator[ErrorBlock]:
    l2 = training.penalties[points].for_rows(len(training.y) - 1)[1]
    return _completed(training, points, ridge_errors(training.whole, l2))


def _completed(
    training: _TrainingSets, points: Indices, found: Iterable[tuple[slice, Floats]]
) -> Iterator[ErrorBlock]:
    """Blocks of rows, with their NaN errors refitted."""
    for span, errors in found:
        rows = np.arange(span.start, span.stop)
        if np.isnan(errors.min()):
            missing = np.isnan(errors)
            # Apart, or one missing row and one missing penalty would have the block refitted.
            for holes in (missing & (whole := missing.all(axis=0)), missing & ~whole):
                columns = np.flatnonzero(holes.any(axis=0))
                for block in training.refit(rows[holes.any(axis=1)], points[columns]):
                    errors[np.ix_(block.places - span.start, columns)] = block.errors
        yield ErrorBlock(rows, points, errors)


def _elastic_net(training: _TrainingSets, points: Indices) -> Iterator[ErrorBlock]:
    rows = np.arange(len(training.y))
    if training.wide or training.rescales_much:
        yield from training.refit(rows, points)
        return
    for some in blocks(len(points), len(rows), max(ALWAYS_ROOM, 2 * training.x.size)):
        yield ErrorBlock(rows, points[some], _corrected(training, training.penalties[points[some]]))


def _corrected(training: _TrainingSets, penalties: Penalties) -> Floats:
    l1, l2 = penalties.for_rows(len(training.y) - 1)
    whole = training.whole
    errors, unsolved = elastic_net_errors(whole, l1, l2, solve_grid(whole, Penalties(l1, l2)))

    rows = np.concatenate([each.rows for each in unsolved])
    points = np.concatenate([each.points for each in unsolved])
    order = np.argsort(rows * len(penalties) + points)
    rows, points = rows[order], points[order]
    signs = np.concatenate([each.signs for each in unsolved])[order]
    chosen = np.unique(rows)
    for some, batch in training.tall_batches(chosen, len(rows) // max(1, len(chosen))):
        cells = slice(*np.searchsorted(rows, [some[0], some[-1] + 1]))
        owners = np.searchsorted(some, rows[cells])
        fallback = training.fallback_for(some)
        b = solve_wanted(batch, penalties, owners, points[cells], signs[cells], fallback)
        x, y = training.scaled_rows(batch, some[:, None])
        errors[rows[cells], points[cells]] = y[owners, 0] - np.einsum("ij,ij->i", x[owners, 0], b)
    return errors
