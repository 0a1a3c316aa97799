"""One formula in a cross-validation, with the grid of models that are tried on it."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from statpress.errors import StatpressError
from statpress.models.adapters.scikit_learn import estimator_name
from statpress.models.formula.design import Design
from statpress.models.formula.identification import naming_columns, naming_fold
from statpress.models.formula.transforms import TransformState
from statpress.models.regression.fit import Fit
from statpress.models.regression.model import Model
from statpress.models.regression.ols import fit_ols
from statpress.models.regression.penalised import fit_penalised
from statpress.models.regression.penalties import PenaltyGrid, PenaltyOptions
from statpress.models.regression.subsets import SEARCHES, SubsetSearch
from statpress.models.validation.estimators import EstimatorGrid
from statpress.models.validation.losses import Loss
from statpress.numerics.arrays import Floats, Indices
from statpress.numerics.penalised.elastic_net import solve_grid
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties
from statpress.numerics.validation.cv_scores import ErrorBlock, error_table, mse_and_se
from statpress.numerics.validation.folds import Folds
from statpress.numerics.validation.held_out import held_out_errors


@dataclass(frozen=True, eq=False)
class Candidate(ABC):
    """A *point* is a position among the combinations of `axes`, the last varying fastest."""

    design: Design
    folds: Folds
    loss: Loss

    # Whether the error of every fit to all the rows is quick enough to show unasked.
    shows_training = True

    @property
    @abstractmethod
    def axes(self) -> dict[str, list[Any]]: ...

    @property
    @abstractmethod
    def method(self) -> str:
        """How the models are fitted, as a sentence."""

    @abstractmethod
    def fit(self, point: int) -> Model: ...

    @abstractmethod
    def training_loss(self, points: Indices) -> Floats: ...

    @abstractmethod
    def simplicity(self, points: Indices) -> list[Floats]:
        """Keys that are higher for a simpler model. Each breaks the ties of those before it."""

    @abstractmethod
    def error_blocks(self) -> Iterator[ErrorBlock]: ...

    def edges(self, best: int, tied: Indices) -> dict[str, str]:
        """Each axis that should go further than the `best` point, and which way."""
        return {}

    def __len__(self) -> int:
        return int(np.prod([len(values) for values in self.axes.values()]))

    def scores(self) -> tuple[Floats, Floats]:
        """Each point's mean loss and its SE."""
        return mse_and_se(self._root_losses(), self.folds, len(self))

    def losses(self) -> Floats:
        return error_table(self._root_losses(), self.folds, len(self)) ** 2

    def errors(self) -> Floats:
        return error_table(self.error_blocks(), self.folds, len(self))

    def predictions(self) -> Any:
        return self.design.response[self.folds.held_rows, None] - self.errors()

    def _root_losses(self) -> Iterator[ErrorBlock]:
        """Blocks whose squares are the losses, since it is squares that get pooled."""
        for block in self.error_blocks():
            is_squared = self.loss.name == "squared"
            yield block if is_squared else block._replace(errors=np.abs(block.errors) ** 0.5)

    def _each_fold(self) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Each fold's training rows and held-out rows, and the matrix as the former learn it."""
        for fold in range(len(self.folds)):
            rows, held = self.folds.training(fold), self.folds.held_out(fold)
            with naming_fold(self.design, held):
                matrix = self.design.training_matrix(rows)
            yield rows, held, matrix

    def _whole(self, table: Floats) -> Iterator[ErrorBlock]:
        yield ErrorBlock(np.arange(len(table)), np.arange(len(self)), table)


@dataclass(frozen=True, eq=False)
class SubsetCandidate(Candidate):
    """Least squares on each number of terms, which are chosen afresh in every fold."""

    search: SubsetSearch

    @property
    def axes(self) -> dict[str, list[Any]]:
        return {"size": list(range(self.search.largest + 1))}

    @property
    def method(self) -> str:
        return f"{SEARCHES[self.search.method]} is repeated in each fold; size counts its terms."

    def fit(self, point: int) -> Model:
        return self.search.fit(self._chosen[point])

    def training_loss(self, points: Indices) -> Floats:
        rows = np.arange(self.design.n)
        errors = self._errors_of(self._chosen, self.design.matrix, rows, rows)
        return np.asarray(self.loss.of_errors(errors).mean(axis=0)[points])

    def simplicity(self, points: Indices) -> list[Floats]:
        return [-points.astype(float)]

    def error_blocks(self) -> Iterator[ErrorBlock]:
        y = self.design.response
        errors = [
            self._errors_of(self.search.run(matrix[rows], y[rows]), matrix, rows, held)
            for rows, held, matrix in self._each_fold()
        ]
        return self._whole(np.vstack(errors))

    @cached_property
    def _chosen(self) -> list[list[int]]:
        return self.search.run(self.design.matrix, self.design.response)

    def _errors_of(
        self, subsets: list[list[int]], matrix: Floats, rows: Indices, held: Indices
    ) -> Floats:
        # Scaled, so that no column is lost for its units. One that is constant gets no slope.
        spread, y = np.ptp(matrix[rows], axis=0), self.design.response
        x = (matrix - matrix[rows].mean(axis=0)) / np.where(spread, spread, np.inf)
        y = y - y[rows].mean()
        chosen = (x[:, self.search.columns_of(terms)] for terms in subsets)
        return np.transpose(
            [y[held] - z[held] @ np.linalg.lstsq(z[rows], y[rows])[0] for z in chosen]
        )


@dataclass(frozen=True, eq=False)
class EstimatorCandidate(Candidate):
    """A scikit-learn estimator at each point of a grid."""

    grid: EstimatorGrid

    shows_training = False

    @property
    def axes(self) -> dict[str, list[Any]]:
        return self.grid.axes

    @property
    def method(self) -> str:
        return f"Fitted by {estimator_name(self.grid.model)}."

    def fit(self, point: int) -> Model:
        return self.grid.result(self.design, point)

    def training_loss(self, points: Indices) -> Floats:
        rows, y = np.arange(self.design.n), self.design.response
        found = self._predicted(self.design.matrix, rows, rows, points)
        return np.array([self.loss.of_rows(y, each).mean() for each in found])

    def simplicity(self, points: Indices) -> list[Floats]:
        known = self.grid.simplicity()
        return [self.training_loss(points) if known is None else known[points]]

    def edges(self, best: int, tied: Indices) -> dict[str, str]:
        edges = {}
        for name, values in self.axes.items():
            if len(values) > 2 and all(isinstance(value, Real) for value in values):
                chosen = {self.grid.points[point][name] for point in tied}
                # A count can't go below 1, nor a strength below 0, nor a mix above 1.
                if chosen == {min(values)} and min(values) > isinstance(min(values), int):
                    edges[name] = "smaller"
                elif chosen == {max(values)} and not name.endswith("ratio"):
                    edges[name] = "larger"
        return edges

    def error_blocks(self) -> Iterator[ErrorBlock]:
        if self.design.classes:
            hint = "use .losses or .predictions"
            raise StatpressError("a class can't be subtracted from another", hint)
        return self._whole(self.design.response[self.folds.held_rows, None] - self.predictions())

    def predictions(self) -> Any:
        if self.loss.name == "0-1":
            return np.array(self.design.classes)[self._held_out.argmax(axis=2).T]
        if len(self.design.classes) > 2:
            observed = self.design.response[self.folds.held_rows].astype(int)
            return self._held_out[:, np.arange(len(observed)), observed].T
        return self._held_out[:, :, -1].T

    def _root_losses(self) -> Iterator[ErrorBlock]:
        y = self.design.response[self.folds.held_rows]
        return self._whole(np.transpose([self.loss.of_rows(y, p) for p in self._held_out]) ** 0.5)

    @cached_property
    def _held_out(self) -> Floats:
        """The predictions by point, held-out row and class."""
        points = np.arange(len(self))
        found = [self._predicted(m, rows, held, points) for rows, held, m in self._each_fold()]
        return np.concatenate(found, axis=1)

    def _predicted(self, matrix: Floats, rows: Indices, held: Indices, points: Indices) -> Floats:
        design, grid = self.design, self.grid
        inputs = grid.inputs(design, matrix)
        new = inputs.take(held, axis=0)
        return np.array(
            [grid.predicted(design, grid.fitted(design, inputs, rows, p), new, p) for p in points]
        )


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
