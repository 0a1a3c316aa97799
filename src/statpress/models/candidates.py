"""One formula in a cross-validation: its held-out errors over the grid, and its full fits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statpress.errors import StatpressError
from statpress.models.design import Design
from statpress.models.fit import Fit
from statpress.models.identification import explaining, unfittable_fold
from statpress.models.ols import fit_ols
from statpress.models.penalised import fit_penalised
from statpress.models.penalties import Grid, Options
from statpress.numerics.arrays import Floats, blocks
from statpress.numerics.elastic_net import solve_grid
from statpress.numerics.folds import Folds, mse_and_se
from statpress.numerics.held_out import held_out_errors
from statpress.numerics.least_squares import Unidentified
from statpress.numerics.problem import Penalties, Problem

# Held-out errors, at eight bytes each.
ALWAYS_ROOM = 2**23


@dataclass(frozen=True, eq=False)
class Candidate:
    design: Design
    problem: Problem
    options: Options
    grid: Grid

    def scores(self, folds: Folds) -> tuple[Floats, Floats]:
        """Each penalty's MSE and its SE; a few at a time, if their errors outgrow the data."""
        room = max(ALWAYS_ROOM, 2 * self.design.matrix.size)
        slices = blocks(len(self.grid), len(folds.held_rows), room)
        mse, se = zip(
            *(mse_and_se(self.errors(folds, some), folds) for some in slices), strict=True
        )
        return np.concatenate(mse), np.concatenate(se)

    def errors(self, folds: Folds, points: slice = slice(None)) -> Floats:
        penalties = self.grid.penalties[points]
        with explaining(self.design):
            # A fault in the whole table should not be blamed on a fold.
            if penalties.unpenalised.any():
                solve_grid(self.problem, penalties[penalties.unpenalised])
            if not self._must_relearn:
                return held_out_errors(self.problem, penalties, folds)
            return np.concatenate(
                [self._relearnt(penalties, folds, fold) for fold in range(len(folds))]
            )

    def fit(self, point: int) -> Fit:
        if not self.grid.axes:
            return fit_ols(self.design)
        return fit_penalised(self.design, self.problem, self.options, self.grid.at(point))

    @cached_property
    def solutions(self) -> Floats:
        return solve_grid(self.problem, self.grid.penalties)

    @cached_property
    def training_mse(self) -> Floats:
        return self.problem.sse(self.solutions) / self.design.n

    @property
    def _must_relearn(self) -> bool:
        """Whether a transform learns something from the rows that could change a prediction.

        Least squares with an intercept is the same in any basis of a column's polynomials.
        """
        learners, formula = self.design.learners, self.design.formula
        if learners and formula.intercept and self.grid.penalties.unpenalised.all():
            alone = all(len(term) == 1 for term in formula.terms if learners & set(term))
            return not (alone and all(variable.is_basis_of_column for variable in learners))
        return bool(learners)

    def _relearnt(self, penalties: Penalties, folds: Folds, fold: int) -> Floats:
        held, rest = folds.held_out(fold), folds.training(fold)
        y, free = self.design.response, self.options.free_columns(self.design)
        try:
            x = self.design.matrix_learnt_from(rest)[:, free:]
            problem = Problem(x[rest], y[rest], self.problem.rules)
            return y[held, None] - problem.predict(x[held], solve_grid(problem, penalties))
        except Unidentified as fault:
            raise Unidentified(fault.columns, held) from None
        except StatpressError as error:
            error.cause = f"{unfittable_fold(self.design, held)}: {error.cause}"
            raise
