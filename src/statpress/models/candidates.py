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
from statpress.numerics.arrays import Floats
from statpress.numerics.elastic_net import solve_grid
from statpress.numerics.folds import Folds
from statpress.numerics.held_out import held_out_errors
from statpress.numerics.least_squares import Unidentified
from statpress.numerics.problem import Problem


@dataclass(frozen=True, eq=False)
class Candidate:
    design: Design
    problem: Problem
    options: Options
    grid: Grid

    def errors(self, folds: Folds) -> Floats:
        penalties = self.grid.penalties
        with explaining(self.design):
            # A fault in the whole table should not be blamed on a fold.
            if penalties.unpenalised.any():
                solve_grid(self.problem, penalties[penalties.unpenalised])
            if not self._must_relearn:
                return held_out_errors(self.problem, penalties, folds)
            return np.concatenate([self._relearnt(folds, fold) for fold in range(len(folds))])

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

    def _relearnt(self, folds: Folds, fold: int) -> Floats:
        held, rest = folds.held_out(fold), folds.training(fold)
        y, free = self.design.response, self.options.free_columns(self.design)
        try:
            x = self.design.matrix_learnt_from(rest)[:, free:]
            problem = Problem(x[rest], y[rest], self.problem.rules)
            return y[held, None] - problem.predict(
                x[held], solve_grid(problem, self.grid.penalties)
            )
        except Unidentified as fault:
            raise Unidentified(fault.columns, held) from None
        except StatpressError as error:
            error.cause = f"{unfittable_fold(self.design, held)}: {error.cause}"
            raise
