"""Least squares, or a grid of its penalties, in a cross-validation."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statpress.models.formula.identification import naming_columns, naming_fold
from statpress.models.formula.transforms import TransformState
from statpress.models.regression.fit import Fit
from statpress.models.regression.ols import fit_ols
from statpress.models.regression.penalised import fit_penalised
from statpress.models.regression.penalties import PenaltyGrid, PenaltyOptions
from statpress.models.validation.candidates import Candidate
from statpress.numerics.arrays import Floats, Indices
from statpress.numerics.penalised.elastic_net import solve_grid
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties
from statpress.numerics.validation.cv_scores import ErrorBlock
from statpress.numerics.validation.folds import Folds
from statpress.numerics.validation.held_out import held_out_errors


@dataclass(frozen=True, eq=False)
class PenalisedCandidate(Candidate):
    problem: PenalisedProblem
    options: PenaltyOptions
    grid: PenaltyGrid

    @property
    def axes(self) -> dict[str, list[Any]]:
        return {name: values.tolist() for name, values in self.grid.axes.items()}

    @property
    def method(self) -> str:
        if not self.grid.axes:
            return "Fitted by least squares."
        return f"In the penalty, {self.options.describe(self.design)}."

    def training_loss(self, points: Indices) -> Floats:
        if self.loss.name == "squared":
            return self._training_mse[points]
        fitted = self.problem.predict(self.problem.raw_x, self.solutions[points])
        return np.asarray(self.loss.of_errors(self.design.response[:, None] - fitted).mean(axis=0))

    def simplicity(self, points: Indices) -> list[Floats]:
        penalties = self.grid.penalties[points]
        return [self._training_mse[points], penalties.l1, penalties.l2] if self.grid.axes else []

    def edges(self, best: int, tied: Indices) -> dict[str, str]:
        if not self.grid.axes:
            return {}
        # Once every slope is zero, no heavier penalty differs; and no penalty has no mix.
        all_zero = not self.solutions[best].any()
        no_mix = all_zero or self.grid.penalties.unpenalised[best]
        edges = {}
        for name, values in self.grid.points.items():
            if values.min() == values.max() or (name == "l1_ratio" and no_mix):
                continue
            ceiling = 1 if name == "l1_ratio" else np.inf
            if values[tied].min() == values.min() > 0:
                edges[name] = "smaller"
            elif values[best] == values.max() < ceiling and not all_zero:
                edges[name] = "larger"
        return edges

    def fit(self, point: int) -> Fit:
        if not self.grid.axes:
            return fit_ols(self.design)
        return fit_penalised(self.design, self.problem, self.options, self.grid.at(point))

    @cached_property
    def solutions(self) -> Floats:
        return solve_grid(self.problem, self.grid.penalties)

    @cached_property
    def _training_mse(self) -> Floats:
        return self.problem.sse(self.solutions) / self.design.n

    @property
    def _must_relearn(self) -> bool:
        """Whether a transform learns something from the rows that could change a prediction.

        With an intercept, least squares is the same in any basis of a column's polynomials, and a
        standardised fit is the same whatever a column's origin and units.
        """
        learners, formula = self.design.stateful_variables, self.design.formula
        is_rescaled = self.options.standardize and all(v.function != "poly" for v in learners)
        is_invariant = (
            formula.intercept
            and (is_rescaled or self.grid.penalties.unpenalised.all())
            and all(variable.is_basis_of_column for variable in learners)
            and all(len(term) == 1 for term in formula.terms if learners & set(term))
        )
        return bool(learners) and not is_invariant

    def error_blocks(self) -> Iterator[ErrorBlock]:
        penalties, folds = self.grid.penalties, self.folds
        with naming_columns(self.design):
            # A fault in the whole table should not be blamed on a fold.
            if penalties.unpenalised.any():
                solve_grid(self.problem, penalties[penalties.unpenalised])
            if self._must_relearn:
                yield from self._relearnt(penalties, folds)
            else:
                yield from held_out_errors(self.problem, penalties, folds)

    def _relearnt(self, penalties: Penalties, folds: Folds) -> Iterator[ErrorBlock]:
        """Learn transforms in each fold. Folds that learn the same share a matrix."""
        alike: dict[bytes | int, tuple[TransformState, list[int]]] = {}
        for fold in range(len(folds)):
            with naming_fold(self.design, folds.held_out(fold)):
                memory = self.design.learnt_from(folds.training(fold))
            try:
                key: bytes | int = pickle.dumps(memory)
            except (pickle.PicklingError, TypeError, AttributeError):
                key = fold
            alike.setdefault(key, (memory, []))[1].append(fold)

        free = self.options.free_columns(self.design)
        for memory, chosen in alike.values():
            with naming_fold(self.design, folds.held_out(chosen[0])):
                x = self.design.matrix_with(memory)[:, free:]
            some = Folds(folds.held[chosen], folds.n)
            places = np.repeat(folds.starts[chosen] - some.starts, some.sizes)
            places += np.arange(len(places))
            problem = PenalisedProblem(x, self.design.response, self.problem.rules)
            for block in held_out_errors(problem, penalties, some):
                yield block._replace(places=places[block.places])
